//! What a model records of its standard errors, and how that is put to a reader.

use serde::{Deserialize, Serialize};

use super::Robust;
use crate::{Coefficient, Inference, ShortHistory, Statistic, WaldTest};

const SORTED: &str = "Neighbouring rows have similar residuals, but the table looks sorted and not like a series, so the standard errors ignore \
    that. If the rows are in order of time, give ⟨time⟩ or ⟨robust hac⟩.";

/// What a fit found out about its rows' dependence, or was told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependence {
    /// Nothing: the rows have too few dates and groups to tell, or it did not look.
    #[default]
    Unknown,
    /// The dates and groups show none.
    Absent,
    /// Neighbouring rows err together, but they have no dates and look like a sorted table, so nothing was changed.
    Sorted {},
    /// The errors are clustered by this many groups. Only a model saved in format 1 says it so.
    WithinGroups(u16),
    /// The errors are clustered by this many spans of time. Likewise.
    OverTime(u16),
    /// The errors are a sandwich's.
    Allowed(Box<Allowance>),
}

/// How some standard errors differ from a model's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    /// The method, in words that follow "the standard errors are".
    pub method: String,
    /// What in the rows called for it, unless it was asked for.
    pub reason: Option<String>,
    /// Whether it holds on these rows' dates and groups, having allowed for them or been checked against them.
    pub ties_rows: bool,
    /// The fewest clusters along any way of clustering.
    pub clusters: Option<usize>,
    /// The lags of a Newey–West or Driscoll–Kraay estimate.
    pub lags: Option<usize>,
    /// The degrees of freedom of each coefficient's test, 0 if it has none. With no entries, they are the model's own.
    pub dfs: Vec<usize>,
    /// Why some coefficients have no test.
    pub short_history: Option<ShortHistory>,
}

impl Allowance {
    /// Errors that allow each row its own variance, because they were asked for.
    pub fn by_row(robust: Robust) -> Self {
        Self {
            method: if robust == Robust::Hc3 { "HC3" } else { "HC1" }.to_owned(),
            ..Self::default()
        }
    }

    /// The same, because the relative weights are not precisions.
    pub fn for_sampling_weights(robust: Robust) -> Self {
        Self {
            reason: Some("Rows of more weight are not more precise".to_owned()),
            ..Self::by_row(robust)
        }
    }
}

impl From<Allowance> for Dependence {
    fn from(allowance: Allowance) -> Self {
        Self::Allowed(Box::new(allowance))
    }
}

impl Dependence {
    fn allowance(&self) -> Option<&Allowance> {
        if let Self::Allowed(allowance) = self {
            Some(allowance)
        } else {
            None
        }
    }

    fn clusters(&self) -> Option<usize> {
        match self {
            Self::WithinGroups(count) | Self::OverTime(count) => Some(usize::from(*count)),
            _ => self.allowance()?.clusters,
        }
    }

    /// This record, once the dates and groups have been looked at and have shown what was `found`.
    pub fn then(self, found: Self) -> Self {
        match (self, found) {
            (Self::Allowed(own), Self::Absent | Self::Sorted {}) => Allowance {
                ties_rows: true,
                ..*own
            }
            .into(),
            (own, Self::Unknown) => own,
            (_, found) => found,
        }
    }

    /// Whether the errors are not the model's own.
    pub fn changes_errors(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Absent | Self::Sorted {})
    }

    /// Whether the errors hold on dated or grouped rows.
    pub fn is_allowed_for(&self) -> bool {
        self.allowance()
            .map_or(*self != Self::Unknown, |allowance| allowance.ties_rows)
    }

    /// The fewest degrees of freedom of any test, if they are not the model's own.
    pub fn df(&self) -> Option<f64> {
        let fewest = match self.allowance() {
            Some(allowance) => *allowance.dfs.iter().min()?,
            None => self.clusters()?.saturating_sub(1),
        };
        Some(fewest.max(1) as f64)
    }

    /// Tests one equation's `rows` again, each on its own degrees of freedom. They are the intercept's, if it has one, and a row for
    /// each column, with an estimate unless that column is aliased.
    pub fn retest(&self, equation: usize, has_intercept: bool, rows: &mut [Coefficient]) {
        let Some(allowance) = self.allowance() else {
            return;
        };
        let (intercept, slopes) = rows.split_at_mut(usize::from(has_intercept));
        let mut estimated: Vec<&mut Coefficient> = slopes
            .iter_mut()
            .filter(|row| row.estimate.is_some())
            .collect();
        let dfs = allowance.dfs.iter().skip(equation * (estimated.len() + 1));
        estimated.extend(intercept);
        let mut tests = std::collections::HashMap::new();
        for (row, &df) in estimated.into_iter().zip(dfs) {
            let parts = row
                .estimate
                .zip(row.inference.and_then(|inference| inference.std_error))
                .filter(|_| df > 0);
            let infer = |(estimate, error)| {
                tests
                    .entry(df)
                    .or_insert_with(|| WaldTest::new(df as f64))
                    .infer(estimate, error)
            };
            row.inference = Some(parts.map_or_else(Inference::default, infer));
        }
    }

    /// The number of clusters or lags, if there are any.
    pub fn statistic(&self) -> Option<Statistic> {
        let lags = self
            .allowance()
            .and_then(|allowance| allowance.lags)
            .map(|lags| Statistic::new("lags", "lags", lags as f64));
        self.clusters()
            .map(|count| Statistic::new("clusters", "clusters", count as f64))
            .or(lags)
    }

    /// What to add to a model's title: the method, if it was asked for.
    pub fn title(&self) -> String {
        let requested = self
            .allowance()
            .filter(|allowance| allowance.reason.is_none());
        requested.map_or_else(String::new, |allowance| {
            format!("; its standard errors are {}", allowance.method)
        })
    }

    /// A sentence on why the errors are not the model's own, unless they were asked for.
    pub fn note(&self) -> Option<String> {
        let sentence = |reason: &str, method: &str| {
            format!(
                "{reason}, so the standard errors are {method}. There is then no test of the whole model."
            )
        };
        match self {
            Self::Unknown | Self::Absent => None,
            Self::Sorted {} => Some(SORTED.to_owned()),
            Self::WithinGroups(_) => Some(sentence(
                "The residuals are correlated within groups",
                "clustered by group",
            )),
            Self::OverTime(spans) => Some(sentence(
                "The residuals are correlated over time",
                &format!("clustered by period, in {spans} periods"),
            )),
            Self::Allowed(allowance) => allowance
                .reason
                .as_ref()
                .map(|reason| sentence(reason, &allowance.method)),
        }
    }

    /// Why some coefficients have no test, if that is so.
    pub fn untested(&self) -> Option<String> {
        Some(self.allowance()?.short_history?.to_string())
    }
}
