//! Cross-validation and tuning for every method whose fits are linear predictors, on shared fold moments.
//!
//! Cost: O(nk²) once, then a path for each fold. Invariant: the curve is that of plain refits.

use std::sync::Arc;

use core_linalg::LinearPredictor;
use risk::authoring::{FoldLosses, Rule, choose_growing};
use risk::{Dataset, Error, Forecast, Metric, Schema, Setting, Splits, Tunable, Tuning};

use crate::training::{Folds, Needs, TrainingSet};

/// A method with a linear predictor at each setting of a grid.
pub(crate) trait LinearPath: Tunable {
    fn needs(&self) -> Needs;

    /// The one setting to fit without tuning.
    fn only_setting(&self) -> Result<Setting, Error>;

    fn grid_for(&self, training: &TrainingSet<'_>) -> Result<Vec<Setting>, Error>;

    /// See [`Tunable::beyond`].
    fn further(&self, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        let _ = (grid, best);
        Vec::new()
    }

    fn predictors(
        &self,
        training: &TrainingSet<'_>,
        grid: &[Setting],
    ) -> Result<Vec<LinearPredictor>, Error>;

    fn models(
        &self,
        schema: &Arc<Schema>,
        training: &TrainingSet<'_>,
        grid: &[Setting],
    ) -> Result<Vec<Self::Model>, Error>;
}

/// Implements `Learner`, `FromMoments` and `Tunable` for a [`LinearPath`], given when it has something to tune.
macro_rules! learner_from_path {
    (impl$(<$parameter:ident : $bound:path>)? for $learner:ty, $model:ty, has_choices: |$this:ident| $has_choices:expr) => {
        impl$(<$parameter: $bound>)? risk::Learner for $learner {
            type Model = $model;

            fn fit(&self, data: &Dataset<'_>) -> Result<$model, Error> {
                risk::authoring::fit_setting(self, data, &self.only_setting()?)
            }

            fn held_out(&self, data: &Dataset<'_>, splits: &risk::Splits) -> Result<Vec<risk::Forecast>, Error> {
                risk::Tunable::held_out_at(self, data, splits, &self.only_setting()?)
            }

            fn fit_parts(
                &self,
                parts: &risk::parts::Parts,
                sides: &[risk::parts::Side],
                grid: &[Setting],
            ) -> Result<Vec<risk::parts::Path<$model>>, Error> {
                risk::parts::fit_by_moments(parts, sides, |rows| risk::Tunable::fit_path(self, rows, grid))
            }
        }

        impl$(<$parameter: $bound>)? risk::authoring::FromMoments for $learner {}

        impl$(<$parameter: $bound>)? risk::Tunable for $learner {
            fn has_choices(&self) -> bool {
                let $this = self;
                $has_choices
            }

            fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
                self.grid_for(&TrainingSet::of(data, self.needs())?)
            }

            fn grid_of_parts(&self, parts: &risk::parts::Parts) -> Result<Vec<Setting>, Error> {
                self.grid(&parts.made_up_rows()?)
            }

            fn beyond(&self, _: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
                self.further(grid, best)
            }

            fn held_out_at(&self, data: &Dataset<'_>, splits: &risk::Splits, setting: &Setting) -> Result<Vec<risk::Forecast>, Error> {
                let setting = std::slice::from_ref(setting);
                $crate::path::held_out(data, splits, self.needs(), |training| Ok(self.predictors(training, setting)?.remove(0)))
            }

            fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<$model>, Error> {
                self.models(data.schema(), &TrainingSet::of(data, self.needs())?, grid)
            }

            fn losses(
                &self,
                data: &Dataset<'_>,
                splits: &risk::Splits,
                grid: &[Setting],
                metric: risk::Metric,
            ) -> Result<Vec<risk::authoring::FoldLosses>, Error> {
                $crate::path::losses(self, data, splits, grid, metric)
            }

            fn tune(&self, data: &Dataset<'_>, splits: &risk::Splits, rule: risk::authoring::Rule) -> Result<(risk::Tuning, $model), Error> {
                $crate::path::tune(self, data, splits, rule)
            }
        }
    };
}
pub(crate) use learner_from_path;

pub(crate) fn held_out(
    data: &Dataset<'_>,
    splits: &Splits,
    limit: Needs,
    fit: impl Fn(&TrainingSet<'_>) -> Result<LinearPredictor, Error> + Sync,
) -> Result<Vec<Forecast>, Error> {
    let folds = Folds::new(data, splits, limit)?;
    splits.map(data, "cross-validating", |split| {
        let predictions = folds.test_predictions(split, &fit(&folds.training(split))?)?;
        Forecast::from_values(predictions).map_err(|error| error.among(&split.test_rows()))
    })
}

pub(crate) fn losses(
    method: &impl LinearPath,
    data: &Dataset<'_>,
    splits: &Splits,
    grid: &[Setting],
    metric: Metric,
) -> Result<Vec<FoldLosses>, Error> {
    if metric != Metric::Mspe {
        return risk::authoring::losses_by_refitting(method, data, splits, grid, metric);
    }
    squared_losses(
        method,
        data,
        splits,
        &Folds::new(data, splits, method.needs())?,
        grid,
    )
}

/// The grid, the folds and the refit all come from one pass over the rows.
pub(crate) fn tune<P: LinearPath>(
    method: &P,
    data: &Dataset<'_>,
    splits: &Splits,
    rule: Rule,
) -> Result<(Tuning, P::Model), Error> {
    if rule.metric.is_some_and(|metric| metric != Metric::Mspe) {
        return risk::authoring::tune_step_by_step(method, data, splits, rule);
    }
    let folds = Folds::new(data, splits, method.needs())?;
    let whole = folds.whole();
    let grid = method.grid_for(&whole)?;
    let losses = |grid: &[Setting]| squared_losses(method, data, splits, &folds, grid);
    let tuning = choose_growing(method, data, grid, losses, Metric::Mspe, rule.one_se)?;
    let model = method
        .models(data.schema(), &whole, std::slice::from_ref(tuning.chosen()))?
        .remove(0);
    Ok((tuning, model))
}

fn squared_losses(
    method: &impl LinearPath,
    data: &Dataset<'_>,
    splits: &Splits,
    folds: &Folds<'_>,
    grid: &[Setting],
) -> Result<Vec<FoldLosses>, Error> {
    splits.map(data, "tuning", |split| {
        let (totals, weight) =
            folds.test_errors(split, &method.predictors(&folds.training(split), grid)?)?;
        Ok(FoldLosses { weight, totals })
    })
}
