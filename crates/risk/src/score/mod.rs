//! Losses and scores: how good a forecast is, given what happened. Weights count as copies throughout.

mod classification;
mod curves;
mod metric;
mod regression;
mod skill;

use core_linalg::ordered_bits;
use rayon::prelude::*;
use serde::Serialize;

pub use classification::ClassificationScores;
pub use curves::{CalibrationBin, RocPoint, calibration, roc_curve};
pub use metric::Metric;
pub(crate) use regression::rank_correlation;
pub use regression::{DatedIc, RegressionScores, information_coefficient};
pub use skill::{agreement, mean_over_time};

use crate::{Dataset, Error, Forecast, Model};

/// The scores of a forecast, by the kind of response.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Scores {
    /// For a number.
    Regression(RegressionScores),
    /// For a class.
    Classification(ClassificationScores),
}

impl Scores {
    /// Scores a forecast of `data`. Out-of-sample R² compares it with predicting `training_mean`.
    ///
    /// # Errors
    /// [`Error::Shape`], [`Error::Empty`], or [`Error::Magnitude`] if the errors overflow.
    pub fn of(forecast: &Forecast, data: &Dataset<'_>, training_mean: f64) -> Result<Self, Error> {
        Self::against(forecast, data, |_| training_mean)
    }

    /// As [`Scores::of`], with a training mean for each row.
    pub(crate) fn against(
        forecast: &Forecast,
        data: &Dataset<'_>,
        training_mean: impl Fn(usize) -> f64,
    ) -> Result<Self, Error> {
        check_forecast(forecast, data)?;
        if data.schema().classes().is_empty() {
            RegressionScores::of(&forecast.values, data, training_mean).map(Self::Regression)
        } else {
            ClassificationScores::of(forecast, data).map(Self::Classification)
        }
    }

    /// The regression scores, if the response is a number.
    pub fn regression(&self) -> Option<&RegressionScores> {
        match self {
            Self::Regression(scores) => Some(scores),
            Self::Classification(_) => None,
        }
    }

    /// The classification scores, if the response is a class.
    pub fn classification(&self) -> Option<&ClassificationScores> {
        match self {
            Self::Regression(_) => None,
            Self::Classification(scores) => Some(scores),
        }
    }

    /// The MSPE or the error rate.
    pub fn loss(&self) -> f64 {
        match self {
            Self::Regression(scores) => scores.mspe,
            Self::Classification(scores) => scores.error_rate,
        }
    }
}

/// Scores on `test` a model that was fitted to `training`. Pass the same data twice for the training error.
///
/// # Errors
/// As [`Model::forecast`] and [`Scores::of`].
pub fn evaluate(model: &impl Model, training: &Dataset<'_>, test: &Dataset<'_>) -> Result<Scores, Error> {
    if model.schema().classes() != test.schema().classes() {
        let (own, other) = (model.schema().classes(), test.schema().classes());
        return Err(Error::parameter(
            "the test data's list of classes",
            format!("{other:?}"),
            format!("the model's, {own:?}"),
        ));
    }
    let (own, other) = (model.schema().columns(), test.schema().columns());
    if let Some((name, _)) = other.iter().zip(own).find(|(name, expected)| name != expected && own.contains(name)) {
        return Err(Error::parameter(
            "the test data's order of columns",
            format!("different at `{name}`"),
            "the model's",
        ));
    }
    Scores::of(&model.forecast_for(test)?, test, training.response_mean()?)
}

fn check_forecast(forecast: &Forecast, data: &Dataset<'_>) -> Result<(), Error> {
    let classes = data.schema().classes().len();
    Error::check_shape("predictions", data.nrows(), forecast.values.len())?;
    if let Some(probabilities) = &forecast.probabilities {
        Error::check_shape("rows of probabilities", data.nrows(), probabilities.nrows())?;
        Error::check_shape("columns of probabilities", classes, probabilities.ncols())?;
    }
    let is_valid = |value: &f64| if classes == 0 { value.is_finite() } else { (0.0..classes as f64).contains(value) };
    match forecast.values.iter().position(|value| !is_valid(value)) {
        Some(row) => Err(Error::InvalidValue {
            row,
            column: "prediction".to_owned(),
            value: forecast.values[row],
            requirement: "it must be a finite number, or the index of a class",
        }),
        None => Ok(()),
    }
}

/// The weighted mean, or `None` without any weight. It is exact for a constant.
pub(crate) fn weighted_mean(values: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    weighted_mean_of(values.len(), |row| values[row], weights)
}

fn weighted_mean_of(count: usize, value: impl Fn(usize) -> f64, weights: Option<&[f64]>) -> Option<f64> {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let origin = value((0..count).find(|&row| weight(row) > 0.0)?);
    let total: f64 = (0..count).map(weight).sum();
    Some(origin + (0..count).map(|row| weight(row) / total * (value(row) - origin)).sum::<f64>())
}

/// The mean and the standard deviation with divisor n − 1, which needs two values.
pub(crate) fn mean_and_sd(values: &[f64]) -> Option<(f64, Option<f64>)> {
    let mean = weighted_mean(values, None)?;
    let deviations: Vec<f64> = values.iter().map(|value| value - mean).collect();
    let length = core_linalg::as_column(&deviations).norm_l2();
    Some((mean, (values.len() > 1).then(|| length / ((values.len() - 1) as f64).sqrt())))
}

/// For each value, the weight below it plus half the weight tied with it: its average rank, less ½.
pub(crate) fn ranks(values: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    for_each_rank(values, weights, |row, rank| ranks[row] = rank);
    ranks
}

/// Gives `visit` each (row, rank) of [`ranks`], the lowest first, in one word of memory a row.
pub(crate) fn for_each_rank(values: &[f64], weights: Option<&[f64]>, mut visit: impl FnMut(usize, f64)) {
    // A key is a value's leading bits and then its row, so only keys that begin alike need the values again.
    let mask = values.len().next_power_of_two() as u64 - 1;
    let row_of = |key: &u64| (key & mask) as usize;
    let mut keys: Vec<u64> = values.iter().zip(0..).map(|(&value, row)| ordered_bits(value) & !mask | row).collect();
    keys.par_sort_unstable();
    let mut below = 0.0;
    for alike in keys.chunk_by_mut(|a, b| a & !mask == b & !mask) {
        alike.sort_unstable_by_key(|key| (ordered_bits(values[row_of(key)]), *key));
        for tied in alike.chunk_by(|a, b| values[row_of(a)] == values[row_of(b)]) {
            let weight: f64 = tied.iter().map(|key| weights.map_or(1.0, |weights| weights[row_of(key)])).sum();
            tied.iter().for_each(|key| visit(row_of(key), below + weight / 2.0));
            below += weight;
        }
    }
}
