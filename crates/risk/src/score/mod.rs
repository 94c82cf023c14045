//! Losses and scores: how good a forecast is, given what happened. Weights count as copies throughout.

mod classification;
mod curves;

mod gains;
mod judging;
mod losses;
mod regression;
mod skill;

use serde::Serialize;

pub use classification::ClassificationScores;
pub use curves::{CalibrationBin, RocPoint, Threshold, calibration, roc_curve, thresholds};
pub use gains::Gains;
pub use judging::{Judged, Judging};
use learn::means::{mean_and_sd, weighted_mean, weighted_mean_of};
pub(crate) use learn::ranks::{for_each_rank, rank_correlation, ranks};
use learn::{Metric, check_forecast};
pub use losses::losses_of_parts;
pub use regression::{DatedIc, RegressionScores, information_coefficient};
pub use skill::{Estimate, clark_west_terms, error_without_skill, mean_over_time};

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
    ///
    /// # Errors
    /// As that function.
    pub fn against(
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
pub fn evaluate(
    model: &impl Model,
    training: &Dataset<'_>,
    test: &Dataset<'_>,
) -> Result<Scores, Error> {
    if model.schema().classes() != test.schema().classes() {
        let fitted = model.schema().classes();
        let other = test.schema().classes();
        return Err(Error::parameter(
            "the test data's list of classes",
            format!("{other:?}"),
            format!("the model's, {fitted:?}"),
        ));
    }
    let fitted = model.schema().columns();
    let other = test.schema().columns();
    if let Some((name, _)) = other
        .iter()
        .zip(fitted)
        .find(|(name, expected)| name != expected && fitted.contains(name))
    {
        return Err(Error::parameter(
            "the test data's order of columns",
            format!("different at `{name}`"),
            "the model's",
        ));
    }
    Scores::of(&model.forecast_for(test)?, test, training.response_mean()?)
}
