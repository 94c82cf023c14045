//! Scores for a numeric forecast: MSPE, R² = 1 − Σ(y − ŷ)²/Σ(y − ȳ_train)², and the rank correlation.
//!
//! Cost: O(n log n). Invariant: a score that is undefined is `None`, never NaN.

use learn::ranks::correlations_by_date;
use serde::Serialize;

use super::{mean_and_sd, rank_correlation, weighted_mean_of};
use crate::{CrossSections, Dataset, Error, Schema};

/// How well numbers were predicted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegressionScores {
    /// The mean squared prediction error.
    pub mspe: f64,
    /// Its square root, in the units of the response.
    pub root_mspe: f64,
    /// The share of the training mean's squared error that the model removes; negative when it does worse.
    pub r2: Option<f64>,
    /// The information coefficient: Spearman's correlation of forecast and outcome.
    pub ic: Option<f64>,
    /// The information coefficient within each time, when times have several rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ic_by_date: Option<DatedIc>,
}

/// The information coefficient computed separately at each time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DatedIc {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation, with divisor n − 1.
    pub sd: Option<f64>,
    /// The number of times at which it is defined.
    pub dates: usize,
    /// Its value at each of them, in order of time.
    #[serde(skip)]
    pub each: Vec<f64>,
}

impl RegressionScores {
    pub(super) fn of(
        predictions: &[f64],
        data: &Dataset<'_>,
        training_mean: impl Fn(usize) -> f64,
    ) -> Result<Self, Error> {
        let y = data.y()?;
        let mean_square = |centre: &dyn Fn(usize) -> f64| {
            weighted_mean_of(
                y.len(),
                |row| (y[row] - centre(row)).powi(2),
                data.weights(),
            )
            .ok_or(Error::Empty)
        };
        let mspe = mean_square(&|row| predictions[row])?;
        let baseline = mean_square(&training_mean)?;
        let by_date = data
            .times()
            .map(|times| ic_of_each_date(predictions, y, data.weights(), times));
        Ok(Self {
            ic: rank_correlation(predictions, y, data.weights()),
            ..Self::of_means(
                data.schema(),
                [mspe, baseline],
                data.response_mean()?,
                by_date.unwrap_or_default(),
            )?
        })
    }

    /// From the mean squared errors of the forecast and of the training mean, the mean outcome, and each date's IC. It has no pooled IC.
    pub(super) fn of_means(
        schema: &Schema,
        [mspe, baseline]: [f64; 2],
        mean: f64,
        by_date: Vec<f64>,
    ) -> Result<Self, Error> {
        if !(mspe + baseline).is_finite() {
            return Err(Error::Magnitude {
                column: schema.response().to_owned(),
            });
        }
        let varies = baseline.sqrt() > 4.0 * f64::EPSILON * mean.abs();
        Ok(Self {
            mspe,
            root_mspe: mspe.sqrt(),
            r2: varies.then(|| 1.0 - mspe / baseline),
            ic: None,
            ic_by_date: mean_and_sd(&by_date).map(|(mean, sd)| DatedIc {
                mean,
                sd,
                dates: by_date.len(),
                each: by_date,
            }),
        })
    }
}

/// Spearman's correlation, with ties at their average rank; `None` if either side is constant.
///
/// # Errors
/// [`Error::Shape`] or [`Error::NonFinite`].
pub fn information_coefficient(
    predictions: &[f64],
    outcomes: &[f64],
) -> Result<Option<f64>, Error> {
    Error::check_shape("predictions", outcomes.len(), predictions.len())?;
    for (column, values) in [("predictions", predictions), ("outcomes", outcomes)] {
        if let Some(row) = core_linalg::first_non_finite(values) {
            return Err(Error::NonFinite {
                row,
                column: column.to_owned(),
                value: values[row],
            });
        }
    }
    Ok(rank_correlation(predictions, outcomes, None))
}

/// At the dates where it is defined.
pub(super) fn ic_of_each_date(
    predictions: &[f64],
    y: &[f64],
    weights: Option<&[f64]>,
    times: &[i64],
) -> Vec<f64> {
    correlations_by_date(predictions, y, weights, &CrossSections::new(times))
        .into_iter()
        .flatten()
        .collect()
}
