//! Counts out of a size n: Poisson events over an exposure, or successes out of trials. The mean count is n·μ(xᵀb).
//!
//! Each is an ordinary fit in disguise. With an exposure, the rate y/n has weight n. With trials, a row becomes its successes and its
//! failures. Cost: that fit's. Invariant: the estimates, deviance and likelihood are those of R's `glm` with an offset or two columns.

use std::sync::Arc;

use risk::{
    Dataset, Error, Forecast, Kind, Learner, Likelihood, MatRef, Model, Schema, Setting, Summary,
    Tunable,
};
use serde::Serialize;

use crate::inference::Saturated;
use crate::{Family, GlmModel};

/// A model of a count out of a size that is one of the terms; made by [`Glm::out_of`](crate::Glm::out_of).
///
/// ```
/// use glm::prelude::*;
///
/// let years = Matrix::from_columns(&[[1.0, 4.0]]);
/// let data = Dataset::new(&years, &[3.0, 7.0])?.with_names(["years"])?;
/// let model = Poisson::default().out_of("years").fit(&data)?;
/// assert!((model.predict(years.as_ref())?[1] - 8.0).abs() < 1e-9); // 10 events in 5 years
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rate<L> {
    size: String,
    learner: L,
}

/// The rows that stand for some counts and their sizes.
pub struct Rates {
    /// With the other terms: one for each count over an exposure, and two for each count of successes.
    pub(crate) rows: Dataset<'static>,
    pub(crate) saturated: Saturated,
}

/// A generalised linear model that [`Rate`] can hold.
pub trait FitsRates: Tunable<Model = GlmModel> {
    fn family(&self) -> Family;

    fn fit_rates(&self, data: &Dataset<'_>, rates: &Rates) -> Result<GlmModel, Error>;
}

/// x·log(y), which is 0 at x = 0.
fn times_log(x: f64, y: f64) -> f64 {
    if x > 0.0 { x * y.ln() } else { 0.0 }
}

fn log_factorial(count: f64) -> f64 {
    libm::lgamma(count + 1.0)
}

/// The values of the size's term, none of which may be negative.
fn sizes(data: &Dataset<'_>, term: usize) -> Result<Vec<f64>, Error> {
    let sizes = data.head_of_terms(&[term], usize::MAX)?.values().to_vec();
    match sizes.iter().position(|size| size.is_nan() || *size < 0.0) {
        Some(row) => Err(Error::InvalidValue {
            row,
            column: data.schema().terms()[term].name.clone(),
            value: sizes[row],
            requirement: "an exposure or a number of trials must be 0 or more; mend or drop that row",
        }),
        None => Ok(sizes),
    }
}

fn is_one_number(schema: &Schema, term: usize) -> bool {
    schema
        .terms()
        .get(term)
        .is_some_and(|term| matches!(term.kind, Kind::Numeric | Kind::TwoValued))
}

impl<L: FitsRates> Rate<L> {
    pub(crate) fn new(size: String, learner: L) -> Self {
        Self { size, learner }
    }

    fn term(&self, schema: &Schema) -> Result<usize, Error> {
        Some(schema.term(&self.size)?)
            .filter(|&term| is_one_number(schema, term))
            .ok_or_else(|| Error::parameter("the size", &self.size, "a column of numbers"))
    }

    fn rates(&self, data: &Dataset<'_>) -> Result<Rates, Error> {
        data.regression_rows()?;
        let term = self.term(data.schema())?;
        let sizes = sizes(data, term)?;
        let y = data.y()?;
        let is_poisson = self.learner.family() == Family::Poisson;
        let (is_possible, requirement): (fn(f64, f64) -> bool, _) = if is_poisson {
            (
                |count, size| count == 0.0 || (count > 0.0 && size > 0.0),
                "a count cannot be negative, nor above 0 with no exposure; mend or drop that row",
            )
        } else {
            (
                |count, size| count.fract() == 0.0 && (0.0..=size).contains(&count),
                "successes are a whole number from 0 to the trials; mend that row, or multiply a share by its trials",
            )
        };
        if let Some(row) = (0..y.len()).find(|&row| !is_possible(y[row], sizes[row])) {
            return Err(Error::InvalidValue {
                row,
                column: data.schema().response().to_owned(),
                value: y[row],
                requirement,
            });
        }
        let others = data.select_terms(&data.schema().terms_besides(&[term]));
        if is_poisson {
            over_exposures(&others, y, &sizes)
        } else {
            out_of_trials(&others, y, &sizes)
        }
    }

    fn model(&self, data: &Dataset<'_>, rate: GlmModel) -> Result<RateModel, Error> {
        Ok(RateModel {
            schema: Arc::clone(data.schema()),
            size: self.term(data.schema())?,
            rate,
        })
    }
}

fn over_exposures(data: &Dataset<'_>, y: &[f64], sizes: &[f64]) -> Result<Rates, Error> {
    let all: Vec<usize> = (0..y.len()).collect();
    let rates: Vec<f64> = y
        .iter()
        .zip(sizes)
        .map(|(&count, size)| if count > 0.0 { count / size } else { 0.0 })
        .collect();
    let weights: Vec<f64> = all
        .iter()
        .map(|&row| data.weight(row) * sizes[row])
        .collect();
    let log_likelihood = all
        .iter()
        .map(|&row| data.weight(row) * (times_log(y[row], y[row]) - y[row] - log_factorial(y[row])))
        .sum();
    Ok(Rates {
        rows: data
            .select(&all)
            .with_response(&rates)?
            .standing_for(data.schema(), &weights),
        saturated: Saturated {
            log_likelihood,
            deviance: 0.0,
        },
    })
}

fn out_of_trials(data: &Dataset<'_>, y: &[f64], sizes: &[f64]) -> Result<Rates, Error> {
    let mut saturated = Saturated {
        log_likelihood: 0.0,
        deviance: 0.0,
    };
    let mut weights = Vec::with_capacity(2 * y.len());
    for (row, (&successes, &trials)) in y.iter().zip(sizes).enumerate() {
        let outcomes = [trials - successes, successes];
        let of_sequence: f64 = outcomes
            .iter()
            .map(|&count| times_log(count, count / trials))
            .sum();
        let orders = log_factorial(trials) - outcomes.map(log_factorial).iter().sum::<f64>();
        saturated.log_likelihood += data.weight(row) * (of_sequence + orders);
        saturated.deviance -= 2.0 * data.weight(row) * of_sequence;
        weights.extend(outcomes.map(|count| data.weight(row) * count));
    }
    let doubled: Vec<usize> = (0..2 * y.len()).map(|row| row / 2).collect();
    let classes: Vec<f64> = (0..doubled.len()).map(|row| (row % 2) as f64).collect();
    let schema = Arc::new(
        Schema::clone(data.schema()).with_classes(vec!["failure".to_owned(), "success".to_owned()]),
    );
    Ok(Rates {
        rows: data
            .select(&doubled)
            .with_response(&classes)?
            .standing_for(&schema, &weights),
        saturated,
    })
}

impl<L: FitsRates> Learner for Rate<L> {
    type Model = RateModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<RateModel, Error> {
        self.model(data, self.learner.fit_rates(data, &self.rates(data)?)?)
    }
}

impl<L: FitsRates> Tunable for Rate<L> {
    fn has_choices(&self) -> bool {
        self.learner.has_choices()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.learner.grid(&self.rates(data)?.rows)
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        self.learner.beyond(data, grid, best)
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<RateModel>, Error> {
        if grid == [Setting::default()] {
            return Ok(vec![self.fit(data)?]);
        }
        self.learner
            .fit_path(&self.rates(data)?.rows, grid)?
            .into_iter()
            .map(|rate| self.model(data, rate))
            .collect()
    }
}

/// A fitted [`Rate`]. It forecasts the mean count: the row's size times its rate or its chance of success.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RateModel {
    schema: Arc<Schema>,
    /// The size's term.
    size: usize,
    rate: GlmModel,
}

core_linalg::checked_deserialize!(RateModel { schema, size, rate });
risk::model_kind!("rate", RateModel);

impl RateModel {
    /// The model of one unit of exposure, or of one trial. It takes the other terms.
    pub fn inner(&self) -> &GlmModel {
        &self.rate
    }

    fn validate(&self) -> Result<(), String> {
        let others = self
            .schema
            .select_terms(&self.schema.terms_besides(&[self.size]));
        let is_sound = is_one_number(&self.schema, self.size)
            && others.terms() == self.rate.schema().terms()
            && self.schema.classes().is_empty()
            && matches!(self.rate.schema().classes().len(), 0 | 2);
        if is_sound {
            Ok(())
        } else {
            Err("the rate does not match the terms".to_owned())
        }
    }
}

impl Model for RateModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        risk::authoring::forecast_as_dataset(self, x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.schema.check_codes_match(data.schema())?;
        let forecast = self
            .rate
            .forecast_for(&data.select_terms(&self.schema.terms_besides(&[self.size])))?;
        let rates = forecast
            .probabilities
            .as_ref()
            .map_or(&forecast.values[..], |chances| chances.column(1));
        Forecast::from_values(
            sizes(data, self.size)?
                .iter()
                .zip(rates)
                .map(|(size, rate)| size * rate)
                .collect(),
        )
    }

    fn summary(&self) -> Summary {
        let mut summary = self.rate.summary();
        let size = &self.schema.terms()[self.size].name;
        summary.notes.insert(0, match self.rate.family() {
            Family::Poisson => format!("The coefficients are for the log of the rate for each unit of `{size}`. A forecast is that rate times the row's `{size}`."),
            _ => format!("A forecast is the number of successes expected out of the row's `{size}`. Where that is 1, it is the probability."),
        });
        summary
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.rate.likelihood()
    }
}
