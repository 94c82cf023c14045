//! One model's place in a comparison.

use risk::{Estimate, Forecast, Tunable};

use crate::catalogue::{self, ModelSpec};
use crate::{AnyLearner, Assessment};

/// The name of the model that ignores its predictors.
pub const BASELINE: &str = catalogue::BASELINE.name;
/// The name of the weighted mean of the others.
pub const BLEND: &str = catalogue::BLEND.name;

/// One fitted model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranked {
    /// Its name.
    pub name: String,
    /// What it is in the catalogue, unless it is or holds a learner of your own.
    pub spec: Option<ModelSpec>,
    /// What was tuned and fitted, with the preprocessing.
    pub learner: AnyLearner,
    /// For the blend, each member's name and weight.
    pub members: Vec<(String, f64)>,
    /// It was tuned and scored by fits to one date in this many, which is 1 unless the rows are a large panel.
    pub stride: usize,
    /// Its fit and scores.
    pub assessment: Assessment,
    /// Its loss on the folds. That chose its setting and ranks it, so it is optimistic.
    pub fold_loss: f64,
    /// The standard error of that, given two folds.
    pub fold_std_error: Option<f64>,
    /// Its loss on the reserved rows, or else on the outer folds.
    pub honest_loss: Option<Estimate>,
    /// The baseline's loss there less its own. The noise that they share cancels, so this is known far better.
    pub gain: Option<Estimate>,
    /// Its forecast of each fold's test rows.
    pub(super) held_out: Vec<Forecast>,
}

impl Ranked {
    /// A model that has been assessed and cross-validated, with its loss on the folds and that loss's standard error.
    pub(super) fn new(
        name: &str,
        spec: Option<ModelSpec>,
        learner: AnyLearner,
        mut assessment: Assessment,
        (fold_loss, fold_std_error): (f64, Option<f64>),
    ) -> Self {
        // The folds of a model that chose by them flatter it, so they are not shown as a score.
        if assessment.summary.tuning.is_some()
            || assessment.summary.selection.is_some()
            || name == BLEND
        {
            assessment.cv = None;
        }
        Self {
            name: name.to_owned(),
            spec,
            learner,
            members: Vec::new(),
            stride: 1,
            assessment,
            fold_loss,
            fold_std_error,
            honest_loss: None,
            gain: None,
            held_out: Vec::new(),
        }
    }

    /// Its specification at the chosen setting, which has nothing left to tune.
    pub fn tuned_spec(&self) -> Option<ModelSpec> {
        let spec = self.spec.clone()?;
        Some(match &self.assessment.summary.tuning {
            Some(tuning) => spec.at(tuning.chosen()),
            None => spec,
        })
    }

    /// Its learner at the chosen setting.
    pub fn tuned_learner(&self) -> AnyLearner {
        match &self.assessment.summary.tuning {
            Some(tuning) => AnyLearner::new(self.learner.clone().at(tuning.chosen().clone())),
            None => self.learner.clone(),
        }
    }
}
