//! One model's place in a comparison.

use risk::Estimate;

use crate::catalogue::ModelSpec;
use crate::{AnyLearner, Assessment};

/// The name of the model that ignores its predictors.
pub const BASELINE: &str = "baseline";

/// One fitted model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranked {
    /// Its name.
    pub name: String,
    /// What it is in the catalogue, unless it is a learner of your own.
    pub spec: Option<ModelSpec>,
    /// What was tuned and fitted, with the preprocessing.
    pub learner: AnyLearner,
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
}
