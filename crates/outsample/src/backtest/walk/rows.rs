//! A walk that fits each refit's own rows, as any learner can.

use risk::{AnyModel, Dataset, Error, Model, Progress};

use super::{Course, Fitter, InMemory, Walk, write};
use crate::backtest::schedule::Dates;
use crate::{AnyLearner, Candidate};

/// A model that was not asked for is fitted to every second or third date, and so on, so as to have about this many rows at most.
/// Neighbouring dates of a large panel mostly repeat one another.
const MOST_ROWS_UNASKED: usize = 100_000;

pub(super) struct ByRows<'c, 'a> {
    course: &'c Course<'a>,
    rows: &'c Dataset<'a>,
    learner: AnyLearner,
}

impl<'c, 'a> ByRows<'c, 'a> {
    pub fn new(course: &'c Course<'a>, candidate: &Candidate) -> Result<Self, Error> {
        let preprocessing = &course.backtest.preprocessing;
        let rows = if preprocessing.keeps_linear(&candidate.recipe) {
            course.linear()?
        } else {
            &course.panel.target
        };
        // A file is read once, and not at every refit.
        rows.codes()?;
        Ok(Self {
            course,
            rows,
            learner: preprocessing.ahead_of(&candidate.recipe, rows),
        })
    }

    pub fn walk(
        &self,
        candidate: &Candidate,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Walk, Error> {
        let Course {
            panel, schedule, ..
        } = self.course;
        let walk = self.course.run(
            candidate,
            &InMemory::new(self.course, candidate, self),
            report,
            |position, model, outputs| {
                let rows = panel.rows(schedule.refits[position].test.clone());
                write(
                    self.rows.on_rows(&rows, |test| model.forecast_for(test))?,
                    rows.into_iter(),
                    panel.classes(),
                    outputs,
                );
                Ok(())
            },
        )?;
        Ok(Walk {
            is_thinned: schedule.refits.iter().any(|refit| self.stride(refit) > 1),
            ..walk
        })
    }

    fn stride(&self, refit: &Dates) -> usize {
        let rows = self
            .course
            .panel
            .dates
            .rows_during(refit.train.clone())
            .len();
        if self.course.backtest.candidates.is_some() {
            1
        } else {
            rows.div_ceil(MOST_ROWS_UNASKED).max(1)
        }
    }
}

impl Fitter for ByRows<'_, '_> {
    const SHARES_WORK: bool = false;

    fn training(&self, refit: &Dates) -> Result<Dataset<'_>, Error> {
        let rows = self
            .course
            .panel
            .labelled(refit.train.clone().rev().step_by(self.stride(refit)));
        if rows.is_empty() {
            return Err(Error::Empty);
        }
        // A learner that makes folds of its own leaves the backtest's gap, and not one that later rows suggested.
        self.rows
            .select(&rows)
            .with_order(self.course.schedule.order())
            .with_weights_rescaled()
    }

    fn learner(&self) -> &AnyLearner {
        &self.learner
    }

    fn losses(&self, models: &[AnyModel], block: usize) -> Result<Vec<f64>, Error> {
        let rows = self
            .course
            .panel
            .labelled(self.course.schedule.dates_of(block));
        if rows.is_empty() {
            return Ok(vec![0.0; models.len()]);
        }
        self.rows.on_rows(&rows, |test| {
            models
                .iter()
                .map(|model| self.course.loss(model.forecast_for(test)?, test))
                .collect()
        })
    }
}
