//! The job that fits a comparison's chosen model again.

use outsample::Goal;

use outsample::risk::Task;

use table::Missing;

use crate::spec::Extremes;
use crate::{Action, Input, Job, ModelSpec};

impl Job {
    /// The `fit` that gives the model which this comparison saves.
    pub(crate) fn refit(
        &self,
        model: ModelSpec,
        goal: Option<Goal>,
        input: &Input,
    ) -> Option<Self> {
        let schema = input.training.data.schema();
        let regresses = model.build(&self.context(false)).ok()?.task == Task::Regression;
        let mut job = Self {
            action: Action::Fit(model),
            ..self.clone()
        };
        job.target.goal = goal;
        if job.ranks() {
            job.target.costs = None;
        } else if regresses && !schema.classes().is_empty() {
            job.target.task = Some(Task::Classification);
        }
        if !schema.fences().is_empty() {
            job.columns.extremes = Some(Extremes::Missing);
        }
        // A model for inference does not do these unasked.
        if !job.predicts() {
            job.columns.missing.get_or_insert(Missing::Keep);
            job.columns
                .drop
                .extend_from_slice(&input.training.identifiers);
            job.columns
                .categorical
                .extend(input.training.kept_entity.clone());
        }
        job.validation.test_fraction = None;
        job.validation.nested = false;
        job.validation.one_se = false;
        job.validation.metric = None;
        job.validation.importance = false;
        Some(job)
    }
}
