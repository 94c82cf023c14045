//! What a model says about itself, in one shape for every model: a row a term, named statistics, and notes.

mod display;

mod rules;

use serde::{Serialize, Serializer};

pub use display::CoefficientTable;

pub use rules::TreeRule;

use crate::{Selection, Tuning, format_number, t_two_sided};

/// The name of the intercept's row.
pub const INTERCEPT: &str = "(intercept)";

/// A model's description. `Display` shows it on about one screen; `{:#}` lists every coefficient.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The kind of model and its parameters.
    pub title: String,
    /// A row for each column, the intercept first; empty for a model without coefficients.
    pub coefficients: Vec<Coefficient>,
    /// Figures about the whole fit.
    pub statistics: Vec<Statistic>,
    /// A tree's nodes, each before its children.
    pub rules: Vec<TreeRule>,
    /// Named figures for each round of boosting.
    pub curves: Vec<(&'static str, Vec<f64>)>,
    /// The curve that chose its parameters.
    pub tuning: Option<Tuning>,
    /// The search that chose its terms.
    pub selection: Option<Selection>,
    /// Whether its standard errors hold on dated or grouped rows, having been checked against them.
    pub allows_for_dependence: bool,
    /// Why some of its coefficients have no test, as a clause.
    pub untested: Option<String>,
    /// Sentences that a reader needs, such as which columns were aliased.
    pub notes: Vec<String>,
}

impl Summary {
    /// The coefficient of the term with this name.
    pub fn coefficient(&self, term: &str) -> Option<&Coefficient> {
        self.coefficients
            .iter()
            .find(|coefficient| coefficient.term == term)
    }

    /// The value of the statistic with this name, if it exists and is defined.
    pub fn statistic(&self, name: &str) -> Option<f64> {
        self.statistics
            .iter()
            .find(|statistic| statistic.name == name)?
            .value
    }
}

/// One term's coefficient.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Coefficient {
    /// The column's name, or [`INTERCEPT`].
    pub term: String,
    /// The class that it belongs to, in a model with coefficients for each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// In the original units; `None` when the column is aliased.
    pub estimate: Option<f64>,
    /// The estimate times the column's standard deviation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standardized: Option<f64>,
    /// Present in a model whose standard errors are valid.
    #[serde(flatten)]
    pub inference: Option<Inference>,
    /// Present in a logistic model with inference.
    #[serde(flatten)]
    pub odds: Option<OddsRatio>,
}

/// e to the power of a coefficient and of its interval. What is undefined or overflows is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct OddsRatio {
    /// The factor by which one more unit multiplies the odds.
    pub odds_ratio: Option<f64>,
    /// The interval's lower end.
    pub odds_ratio_low: Option<f64>,
    /// The interval's upper end.
    pub odds_ratio_high: Option<f64>,
}

impl Coefficient {
    /// The same row, read as a log odds ratio.
    pub fn with_odds_ratio(self) -> Self {
        let test = self.inference.unwrap_or_default();
        let exp = |value: Option<f64>| value.map(f64::exp).filter(|odds| odds.is_finite());
        let odds = OddsRatio {
            odds_ratio: exp(self.estimate),
            odds_ratio_low: exp(test.conf_low),
            odds_ratio_high: exp(test.conf_high),
        };
        Self {
            odds: Some(odds),
            ..self
        }
    }
}

/// A coefficient's standard error, test against zero and 95% interval. What is undefined is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Inference {
    /// The standard error.
    pub std_error: Option<f64>,
    /// The estimate over its standard error.
    pub statistic: Option<f64>,
    /// The two-sided p-value.
    pub p_value: Option<f64>,
    /// The interval's lower end.
    pub conf_low: Option<f64>,
    /// The interval's upper end.
    pub conf_high: Option<f64>,
}

/// Student's t distribution, ready to test many coefficients.
#[derive(Clone, Copy, Debug)]
pub struct WaldTest {
    df: f64,
    critical: f64,
}

impl WaldTest {
    /// With this many degrees of freedom; infinitely many give the normal.
    pub fn new(df: f64) -> Self {
        Self {
            df,
            critical: crate::t_critical(0.95, df),
        }
    }

    /// The inference for one estimate. With a standard error of 0, as in an exact fit, there is no test.
    pub fn infer(&self, estimate: f64, std_error: f64) -> Inference {
        let statistic = (std_error > 0.0).then(|| estimate / std_error);
        Inference {
            std_error: Some(std_error),
            statistic,
            p_value: statistic.map(|statistic| t_two_sided(statistic, self.df)),
            conf_low: Some(estimate - self.critical * std_error),
            conf_high: Some(estimate + self.critical * std_error),
        }
    }
}

/// A figure about a whole fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistic {
    /// Its key in JSON, such as `r_squared`.
    pub name: &'static str,
    /// Its name in prose, such as `R²`.
    pub label: &'static str,
    /// `None` where it is undefined.
    pub value: Option<f64>,
}

impl Statistic {
    /// A figure, which counts as undefined unless it is finite.
    pub fn new(name: &'static str, label: &'static str, value: impl Into<Option<f64>>) -> Self {
        Self {
            name,
            label,
            value: value.into().filter(|value| value.is_finite()),
        }
    }
}

/// A number that serialises as an integer when it is one, as a count should.
#[derive(Clone, Copy, Debug)]
pub struct Whole(pub f64);

impl Serialize for Whole {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < 1e15 {
            to.serialize_i64(self.0 as i64)
        } else {
            to.serialize_f64(self.0)
        }
    }
}
