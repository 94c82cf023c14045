//! The verdicts on dated rows, which rest on a backtest over their whole history.
//!
//! Reserved rows are the last fifth of the dates, and overlapping labels may leave them a handful of independent periods. A backtest
//! judges four fifths, and makes every choice from earlier dates alone.

use risk::{AnyLearner, AnyModel, CrossSections, Dataset, Error, Learner, label_horizon};

use super::Comparison;
use crate::assessment::finish;
use crate::backtest::COARSE_STEPS;
use crate::{Backtest, Backtested, Entrant, Goal, Plan, Reason};

/// A backtest for a verdict refits eight times, which is about as often as the folds do.
const REFITS: usize = 8;

/// Whether a model can rank the rows of a date, and which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RankVerdict<'a> {
    /// Whether the backtest's forecasts are [shown to rank](crate::Performance::ranks).
    pub skill: bool,
    /// The backtest.
    pub backtested: Backtested,
    /// The rows that the final model is fitted to.
    rows: Dataset<'a>,
}

impl<'a> RankVerdict<'a> {
    pub(super) fn new(backtested: Backtested, plan: &Plan<'a>) -> Self {
        Self {
            skill: backtested.performance.ranks(),
            backtested,
            rows: plan.window_of(&plan.whole.quiet()),
        }
    }

    /// The model that all the dates prefer, unless none could be fitted at the last refit.
    pub fn chosen(&self) -> Option<&Entrant> {
        Some(&self.backtested.models[self.backtested.preferred?])
    }

    /// That model, fitted to all the rows. Its forecasts are scores that rank the rows of one date. See [`Compared::final_model`](crate::Compared::final_model).
    ///
    /// # Errors
    /// The learner's.
    pub fn final_model(&self, fills_gaps: bool) -> Result<AnyModel, Error> {
        finish(
            self.learner()?.fit(&self.rows)?,
            &self.rows,
            fills_gaps,
            || Ok(None),
        )
    }

    pub(super) fn learner(&self) -> Result<AnyLearner, Error> {
        let learner = self.chosen().and_then(Entrant::tuned_learner);
        learner.ok_or(Error::Lacks {
            what: "model that ranks them",
            remedy: "name other models",
        })
    }
}

impl Comparison {
    /// Answers only whether a model can rank the rows of a date.
    ///
    /// # Errors
    /// As [`Backtest::run`].
    pub fn rank_within_dates<'a>(&self, plan: &Plan<'a>) -> Result<RankVerdict<'a>, Error> {
        Ok(RankVerdict::new(self.backtest(plan, Goal::Rank)?, plan))
    }

    pub(super) fn backtest(&self, plan: &Plan<'_>, goal: Goal) -> Result<Backtested, Error> {
        let (backtest, data) = self.backtest_of(plan, goal)?;
        backtest.run_in(COARSE_STEPS, &data, &[])
    }

    /// A verdict's backtest, and its rows.
    pub(super) fn backtest_of<'a>(
        &self,
        plan: &Plan<'a>,
        goal: Goal,
    ) -> Result<(Backtest, Dataset<'a>), Error> {
        let data = if plan.reserves_unasked {
            &plan.whole
        } else {
            &plan.training
        };
        let overlap = label_horizon(&plan.training)?;
        let backtest = self.backtest_for(plan, data, overlap, goal)?;
        Ok((
            backtest,
            data.clone()
                .with_horizon(overlap.unwrap_or(1))
                .reporting_like(&plan.training),
        ))
    }

    /// The backtest of `data`, or of the rows whose cells they are, if the training rows' labels `overlap` so.
    pub(super) fn backtest_for(
        &self,
        plan: &Plan<'_>,
        data: &Dataset<'_>,
        overlap: Option<usize>,
        goal: Goal,
    ) -> Result<Backtest, Error> {
        let dates = CrossSections::of(data)?;
        // The folds' estimated gap is generous, and is no measure of the overlap that a test must allow for.
        let gap = if data.horizon().is_some() {
            plan.scheme().and_then(|scheme| scheme.gap())
        } else {
            overlap.or(Some(plan.lags()))
        };
        Ok(Backtest {
            cluster: self.cluster.clone(),
            candidates: self.candidates.clone(),
            preprocessing: self.preprocessing.clone(),
            goal: Some(goal),
            gap,
            window: plan.scheme().and_then(|scheme| scheme.window()),
            refit_every: Some((dates.count() - dates.usual_history()).div_ceil(REFITS)),
            metric: self
                .metric
                .filter(|_| goal == Goal::Level || data.schema().classes().is_empty()),
            seed: self.seed,
            ..Backtest::default()
        })
    }

    /// Whether the level's verdict is a backtest's. Rows that the caller reserved, nested folds and named ones are honoured as given.
    pub(super) fn backtests_level(&self, plan: &Plan<'_>) -> bool {
        plan.reserves_unasked
            && !self.nested
            && plan.training.is_dated()
            && plan.training.groups().is_none()
            && matches!(plan.folds, Some((_, Reason::Found { .. })))
    }

    /// `data` are the training rows, or their cells.
    pub(super) fn asks_for_ranks(&self, data: &Dataset<'_>) -> bool {
        !self.level_only
            && data.is_dated()
            && data.schema().classes().len() <= 2
            && CrossSections::of(data).is_ok_and(|dates| dates.is_panel())
    }
}
