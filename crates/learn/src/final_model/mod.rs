//! A model made ready for new rows, which may have gaps or levels that it never saw, and whose forecasts need intervals.
//!
//! Invariant: a complete row of known levels gets just the forecast of the model inside.

mod conformal;
mod stand_ins;

use conformal::{HeldOutErrors, Spread};
use core_linalg::{MatRef, Matrix};
use serde::Serialize;
use stand_ins::{DRAWS, StandIns};
pub(crate) use stand_ins::{LevelWeights, level_weights};

use crate::parts::Parts;
use crate::{
    AnyModel, Dataset, Error, Forecast, Interval, Likelihood, Model, Schema, Statistic, Summary,
};

/// The cells of the completed rows that are held at once: 8 MB.
const COMPLETED_CELLS: usize = 1 << 20;

/// A fitted model that forecasts a row with an [unseen level](Dataset::with_unseen_levels), or one that no training row
/// had, as the mean over the training rows' levels. It can also fill gaps, and give conformal prediction intervals.
///
/// ```
/// use risk::prelude::*;
/// use risk::FinalModel;
///
/// let y: Vec<f64> = (0..99).map(f64::from).collect();
/// let data = Dataset::new(Matrix::zeros(99, 0), &y)?;
/// let held_out = cross_validate(&Baseline, &data, &LeaveOneOut)?;
/// let model = FinalModel::new(Baseline.fit(&data)?.into(), &data, true)?
///     .with_held_out(&held_out.forecast, &data.select(&held_out.rows))?;
/// let interval = model.intervals_for(&data, 0.9)?[0];
/// assert_eq!((interval.low.round(), interval.high.round()), (4.0, 94.0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FinalModel {
    model: AnyModel,
    fills_gaps: bool,
    stand_ins: StandIns,
    errors: Option<HeldOutErrors>,
    #[serde(skip_serializing_if = "Spread::is_even")]
    spread: Spread,
}

core_linalg::checked_deserialize!(FinalModel {
    model,
    fills_gaps,
    stand_ins,
errors;
    spread
});
crate::model_kind!("final", FinalModel);

impl FinalModel {
    /// `model`, which was fitted to `training`. If it `fills_gaps`, a missing number that the model would refuse takes the
    /// training median.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::Unreadable`].
    pub fn new(model: AnyModel, training: &Dataset<'_>, fills_gaps: bool) -> Result<Self, Error> {
        Self::with_levels(model, training, &level_weights(training)?, fills_gaps)
    }

    /// The same for a model that was fitted to rows in partitions.
    ///
    /// # Errors
    /// As [`Parts::sample`].
    pub fn of_parts(model: AnyModel, training: &Parts, fills_gaps: bool) -> Result<Self, Error> {
        let sample = training.sample()?;
        Self::with_levels(model, &sample.rows.data, &sample.level_weights, fills_gaps)
    }

    fn with_levels(
        model: AnyModel,
        training: &Dataset<'_>,
        weights: &LevelWeights,
        fills_gaps: bool,
    ) -> Result<Self, Error> {
        model.schema().check_codes_match(training.schema())?;
        let fills_gaps = fills_gaps && !model.accepts_missing();
        Ok(Self {
            model,
            fills_gaps,
            stand_ins: StandIns::of(training, weights, fills_gaps)?,
            errors: None,
            spread: Spread::Even,
        })
    }

    /// Gives a model of a number intervals, unless it has its own, from a `forecast` of `outcomes` that it was not fitted to.
    ///
    /// # Errors
    /// [`Error::Shape`]; [`Error::InvalidParameter`] for classes.
    pub fn with_held_out(self, forecast: &Forecast, outcomes: &Dataset<'_>) -> Result<Self, Error> {
        let (errors, spread) = HeldOutErrors::of(forecast, outcomes)?;
        Ok(Self {
            errors: Some(errors),
            spread,
            ..self
        })
    }

    /// The model inside.
    pub fn inner(&self) -> &AnyModel {
        &self.model
    }

    /// The same around `part`, which gives this model's forecasts from some of its terms.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`] if it has others.
    pub fn around(&self, part: AnyModel) -> Result<Self, Error> {
        Ok(Self {
            stand_ins: self.stand_ins.of_part(self.schema(), part.schema())?,
            model: part,
            ..self.clone()
        })
    }

    /// Whether a model has intervals that need no held-out errors.
    pub fn has_own_intervals(model: &AnyModel) -> bool {
        let no_rows = Matrix::zeros(0, model.schema().width());
        model.prediction_intervals(no_rows.as_ref(), 0.5).is_ok()
    }

    /// `evaluate` of each row of `data`, with its gaps filled. A row with unseen levels gets `merge` of its completions'.
    fn by_row(
        &self,
        data: &Dataset<'_>,
        evaluate: impl Fn(&Dataset<'_>) -> Result<Matrix, Error>,
        merge: impl Fn(usize, &[f64]) -> f64,
    ) -> Result<Matrix, Error> {
        let schema = self.schema();
        schema.check_codes_match(data.schema())?;
        let evaluate = |codes: Matrix, like: &Dataset<'_>| {
            evaluate(&Dataset::coded(schema.clone(), codes, None)?.weighted_like(like))
        };
        let mut all = Matrix::zeros(0, 0);
        data.for_each_part(|part, first| {
            let codes = self.stand_ins.filled(part.codes()?.view());
            let mut outputs = evaluate(codes.clone(), part)?;
            let marked = part.unseen_levels().unwrap_or_default();
            let unseen = self.stand_ins.unseen(schema, &codes, marked);
            for rows in unseen.chunks(COMPLETED_CELLS.div_ceil(DRAWS * codes.ncols().max(1))) {
                let sources: Vec<usize> = rows.iter().flat_map(|&(row, _)| [row; DRAWS]).collect();
                let completed = evaluate(
                    self.stand_ins.completions(&codes, rows),
                    &part.select_outcomes(&sources),
                )?;
                for j in 0..outputs.ncols() {
                    for (&(row, _), draws) in rows.iter().zip(completed.column(j).chunks(DRAWS)) {
                        outputs[(row, j)] = merge(j, draws);
                    }
                }
            }
            if first == 0 {
                all = Matrix::zeros(data.nrows(), outputs.ncols());
            }
            all.as_mut()
                .subrows_mut(first, part.nrows())
                .copy_from(outputs.as_ref());
            Ok(())
        })?;
        Ok(all)
    }

    fn needs_stand_ins(&self, data: &Dataset<'_>) -> bool {
        data.unseen_levels().is_some()
            || self.stand_ins.has_absent_levels()
            || (data.has_missing() && !self.model.accepts_missing())
    }

    /// The rows of a bare matrix, if some may have gaps or levels that only this can replace.
    fn incomplete<'a>(&self, x: MatRef<'a, f64>) -> Result<Option<Dataset<'a>>, Error> {
        let may_have_absent_levels = x.nrows() > 0 && self.stand_ins.has_absent_levels();
        (may_have_absent_levels || (self.fills_gaps && x.has_nan()))
            .then(|| Dataset::incomplete(self.schema().clone(), x, None))
            .transpose()
    }

    /// The margin of a conformal interval, if those are what it gives.
    fn margin(&self, level: f64) -> Result<Option<f64>, Error> {
        let errors = self
            .errors
            .as_ref()
            .filter(|_| !Self::has_own_intervals(&self.model));
        errors.map(|errors| errors.margin(level)).transpose()
    }

    fn validate(&self) -> Result<(), String> {
        self.stand_ins.validate(self.schema())?;
        self.errors.as_ref().map_or(Ok(()), HeldOutErrors::validate)
    }
}

fn mean(draws: &[f64]) -> f64 {
    draws.iter().map(|draw| draw / DRAWS as f64).sum()
}

impl Model for FinalModel {
    fn schema(&self) -> &Schema {
        self.model.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        match self.incomplete(x)? {
            Some(data) => self.forecast_for(&data),
            None => self.model.forecast(x),
        }
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        if !self.needs_stand_ins(data) {
            return self.model.forecast_for(data);
        }
        let classes = self.schema().classes().len();
        let evaluate =
            |rows: &Dataset<'_>| Ok(self.model.forecast_for(rows)?.into_outputs(classes));
        let outputs = self.by_row(data, evaluate, |_, draws| mean(draws))?;
        let no_rows = Matrix::zeros(0, self.schema().width());
        match self.model.forecast(no_rows.as_ref())?.probabilities {
            Some(_) => self.decide(outputs),
            None => Ok(Forecast {
                probabilities: None,
                ..Forecast::from_outputs(outputs, classes)?
            }),
        }
    }

    fn decide(&self, probabilities: Matrix) -> Result<Forecast, Error> {
        self.model.decide(probabilities)
    }

    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        match (self.margin(level)?, self.incomplete(x)?) {
            (Some(margin), _) => Ok(self.spread.intervals(self.forecast(x)?, margin, None)),
            (None, Some(data)) => self.intervals_for(&data, level),
            (None, None) => self.model.prediction_intervals(x, level),
        }
    }

    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        if let Some(margin) = self.margin(level)? {
            return Ok(self
                .spread
                .intervals(self.forecast_for(data)?, margin, Some(data)));
        }
        if !self.needs_stand_ins(data) {
            return self.model.intervals_for(data, level);
        }
        let evaluate = |rows: &Dataset<'_>| {
            let intervals = self.model.intervals_for(rows, level)?;
            Ok(Matrix::from_fn(intervals.len(), 3, |row, j| {
                [
                    intervals[row].prediction,
                    intervals[row].low,
                    intervals[row].high,
                ][j]
            }))
        };
        // An unseen level could be like any that was seen, so its interval spans all of theirs.
        let merge = |j: usize, draws: &[f64]| match j {
            0 => mean(draws),
            1 => draws.iter().copied().fold(f64::INFINITY, f64::min),
            _ => draws.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        };
        let ends = self.by_row(data, evaluate, merge)?;
        let interval = |row: usize| Interval {
            prediction: ends[(row, 0)],
            low: ends[(row, 1)],
            high: ends[(row, 2)],
        };
        Ok((0..data.nrows()).map(interval).collect())
    }

    fn accepts_missing(&self) -> bool {
        self.model.accepts_missing() || self.fills_gaps
    }

    fn summary(&self) -> Summary {
        self.model.summary()
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.model.likelihood()
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        self.model.diagnostics(training)
    }

    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        self.model.importances(training)
    }
}
