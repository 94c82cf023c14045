//! What the protocol reports about one model.

use std::time::Instant;

use risk::{
    AnyLearner, AnyModel, CrossValidation, Dataset, Error, FinalModel, Forecast, Model,
    PartialDependence, Scores, Statistic, Summary, Tunable,
};
use serde::Serialize;

use crate::{Caveat, Explanation, Plan, Reason};

/// A fitted model and everything measured about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assessment {
    /// The model, fitted to all the training rows, or to the latest window of them.
    pub model: AnyModel,
    /// Its summary, with the diagnostics where they are fair estimates of out-of-sample error.
    pub summary: Summary,
    /// Errors estimated by leaving out single rows; see [`Model::diagnostics`](risk::Model::diagnostics). They are optimistic
    /// after tuning or a search. They would leak on ordered or grouped rows, which therefore have none.
    pub diagnostics: Vec<Statistic>,
    /// Reasons to read it with care.
    pub caveats: Vec<Caveat>,
    /// Each term's importance, if that was asked for.
    pub importances: Option<Vec<(String, f64)>>,
    /// With the importances, the partial dependence on the chief terms.
    pub partial_dependence: Vec<PartialDependence>,
    /// The scheme, if anything was split.
    pub validation: Option<Validation>,
    /// Scores on the rows that it was fitted to, which flatter it.
    pub train: Scored,
    /// Cross-validation of the whole procedure.
    pub cv: Option<CrossValidation>,
    /// Scores on the reserved rows.
    pub test: Option<Scored>,
    /// Where the time went.
    pub seconds: Seconds,
    /// The mean response of the rows that it was fitted to, which out-of-sample R² is measured against.
    pub(crate) training_mean: f64,
}

impl Assessment {
    /// Adds the importances and the partial dependence.
    pub fn explain(&mut self, explanation: Explanation) {
        self.importances = Some(explanation.importances);
        self.partial_dependence = explanation.partial_dependence;
    }

    /// The model that `learner` gave on this plan, as a [`FinalModel`] if that adds anything. Its intervals come from the folds or the
    /// reserved rows. If it `fills_gaps`, every new row gets a forecast.
    ///
    /// # Errors
    /// The learner's in a fold.
    pub fn final_model(
        &self,
        learner: &AnyLearner,
        plan: &Plan<'_>,
        fills_gaps: bool,
    ) -> Result<AnyModel, Error> {
        let data = &plan.training;
        let held_out = || {
            if let Some(cv) = &self.cv {
                return Ok(Some((cv.forecast.clone(), data.select_outcomes(&cv.rows))));
            }
            if let Some(tuning) = &self.summary.tuning {
                let splits = plan.splits()?;
                let forecasts = learner.held_out_at(data, splits, tuning.chosen())?;
                return Ok(Some((
                    Forecast::concat(&forecasts),
                    plan.held_out_outcomes(splits),
                )));
            }
            let reserved = self.test.as_ref().map(|scored| scored.forecast.clone());
            Ok(reserved.zip(plan.test.clone()))
        };
        finish(
            self.model.clone(),
            &plan.window_of(data),
            fills_gaps,
            held_out,
        )
    }

    /// Scores reserved rows. `model` is the assessed one or, if `test` has only the terms that a search kept, the model of those.
    ///
    /// # Errors
    /// [`Error::InTest`].
    pub fn score_test(
        &mut self,
        model: &AnyModel,
        training: &Dataset<'_>,
        test: &Dataset<'_>,
    ) -> Result<(), Error> {
        let completing;
        let mut model = model;
        if needs_stand_ins(model, test) {
            completing = FinalModel::new(self.model.clone(), training, test.has_missing())?
                .around(model.clone())?
                .into();
            model = &completing;
        }
        let in_test = |cause| Error::InTest {
            cause: Box::new(cause),
        };
        let started = Instant::now();
        let forecast = model.forecast_for(test).map_err(in_test)?;
        self.seconds.predict = started.elapsed().as_secs_f64();
        self.test = Some(Scored::new(forecast, test, self.training_mean).map_err(in_test)?);
        self.caveats.extend(Caveat::of_test(training, test));
        Ok(())
    }
}

/// `model` of the rows that it was `fitted` to, ready for new ones. `held_out` gives a forecast of unseen rows, and those rows.
pub(crate) fn finish<'a>(
    model: AnyModel,
    fitted: &Dataset<'_>,
    fills_gaps: bool,
    held_out: impl FnOnce() -> Result<Option<(Forecast, Dataset<'a>)>, Error>,
) -> Result<AnyModel, Error> {
    finish_with(model, fills_gaps, held_out, |model| {
        FinalModel::new(model, fitted, fills_gaps)
    })
}

/// The same, where `with_stand_ins` knows those rows.
pub(crate) fn finish_with<'a>(
    model: AnyModel,
    fills_gaps: bool,
    held_out: impl FnOnce() -> Result<Option<(Forecast, Dataset<'a>)>, Error>,
    with_stand_ins: impl FnOnce(AnyModel) -> Result<FinalModel, Error>,
) -> Result<AnyModel, Error> {
    let needs_errors =
        model.schema().classes().is_empty() && !FinalModel::has_own_intervals(&model);
    let held_out = if needs_errors { held_out()? } else { None };
    if held_out.is_none()
        && !model.schema().has_levels()
        && (model.accepts_missing() || !fills_gaps)
    {
        return Ok(model);
    }
    let model = with_stand_ins(model)?;
    Ok(match held_out {
        Some((forecast, outcomes)) => model.with_held_out(&forecast, &outcomes)?,
        None => model,
    }
    .into())
}

/// Whether rows like `test` may have levels or gaps that the model cannot take as they are.
pub(crate) fn needs_stand_ins(model: &AnyModel, test: &Dataset<'_>) -> bool {
    test.schema().has_levels() || (test.has_missing() && !model.accepts_missing())
}

impl Scored {
    pub(crate) fn new(
        forecast: Forecast,
        data: &Dataset<'_>,
        training_mean: f64,
    ) -> Result<Self, Error> {
        Ok(Self {
            rows: data.nrows(),
            scores: Scores::of(&forecast, data, training_mean)?,
            forecast,
        })
    }
}

/// Scores, and how many rows they are over.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scored {
    /// The number of rows.
    pub rows: usize,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// What was scored. Of rows in partitions, it is the forecast of their sample.
    #[serde(skip)]
    pub forecast: Forecast,
}

/// How the rows were split, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// See [`Scheme::name`](risk::Scheme::name).
    pub scheme: &'static str,
    /// The number of folds; `None` if rows were only reserved.
    pub folds: Option<usize>,
    /// The times or rows left out between training and test rows.
    pub gap: usize,
    /// The most times or rows that a fold, and the final model, is trained on.
    pub window: Option<usize>,
    /// How rows were reserved from the data: `"latest"` or `"random"`.
    pub reserved: Option<&'static str>,
    /// Why this scheme.
    pub reason: Reason,
}

/// Wall-clock time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Seconds {
    /// From the data to the fitted model and its inference: expansion, folds, tuning and refit.
    pub fit: f64,
    /// Predicting the reserved rows.
    pub predict: f64,
    /// All other scoring. When no rows are split, it includes settling their structure.
    pub score: f64,
}
