//! What would have been forecast on each date, by someone who refitted on a schedule and chose the model and its setting from the past.
//!
//! Cost: a path of fits for each model at each refit. Least squares merges the moments of blocks of dates, O(k³) a refit, and reads the
//! rows three times in all. Invariant: a forecast depends on no predictor of a later date, and on no label that had not yet ended.

mod choice;
mod gap;
mod on_parts;
mod outcome;
mod panel;
mod performance;
mod record;
mod schedule;
mod walk;

use std::sync::Arc;

pub use on_parts::BacktestedParts;
pub(crate) use on_parts::refuse_persistence;
pub use outcome::{Backtested, Entrant, Hindsight, Refit};
use panel::Panel;
pub use performance::{OverTime, Performance, SkillTest};
pub use record::Record;
use risk::{CrossSections, Dataset, Error, Metric};
use schedule::Schedule;
use serde::{Deserialize, Serialize};

use crate::catalogue::{Context, Entry};
use crate::tasks::Work;
use crate::{Candidate, Cluster, Preprocessing, Task};

/// The models that are tried unasked, the simplest first.
const USUAL: [&str; 3] = ["ridge", "lasso", "boosting"];
/// Boosting would stop early on folds of its own at every refit. In a backtest the past chooses among some rounds, for one fit's cost.
const FINE_STEPS: Steps = Steps {
    rounds: &[5, 10, 20, 40, 80, 160],
    learning_rate: 0.1,
};
/// A comparison runs two backtests beside its folds, and needs only their verdicts.
pub(crate) const COARSE_STEPS: Steps = Steps {
    rounds: &[5, 20, 60],
    learning_rate: 0.15,
};
const BOOSTING_LEAVES: u32 = 15;
const BOOSTING_MIN_LEAF: u32 = 20;
const QUANTILES: usize = 5;

/// How far boosting may go.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    rounds: &'static [u32],
    learning_rate: f64,
}

/// What forecasts are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// The target itself.
    Level,
    /// The order of the rows of one date. A forecast is then of the target less its date's mean.
    Rank,
}

/// A backtest. Lengths count distinct times, which are called dates.
///
/// ```
/// use outsample::prelude::*;
/// use outsample::sim::{FactorPanel, Random};
///
/// let panel = FactorPanel { assets: 50, dates: 300, factors: 4, horizon: 5, ic: 0.2 }.draw(&mut Random::new(0, 0));
/// let data = Dataset::new(&panel.x, &panel.y)?.with_times(&panel.times)?.with_entities(&panel.assets)?;
/// let result = Backtest { gap: Some(5), ..Backtest::default() }.run(&data, &[])?;
/// assert!(result.performance.ic.is_some_and(|ic| ic.mean > 0.1));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Backtest {
    /// The models, the simplest first, in place of ridge, the lasso and boosting.
    pub candidates: Option<Vec<Candidate>>,
    /// The steps ahead of every model.
    pub preprocessing: Preprocessing,
    /// By default, to rank if the data are a panel and the target is a number.
    pub goal: Option<Goal>,
    /// How many dates ahead a label reaches. By default the rows' label spans say, or else the earliest dates show it.
    pub gap: Option<usize>,
    /// The most dates to train on, in place of all the past.
    pub window: Option<usize>,
    /// The dates from one refit to the next; by default, a quarter of the history.
    pub refit_every: Option<usize>,
    /// The dates before the first forecast; by default, a fifth of them all.
    pub min_history: Option<usize>,
    /// The number of equal groups that each date's rows are sorted into, in place of 5.
    pub quantiles: Option<usize>,
    /// The loss to choose by, in place of the MSPE, or for classes the Brier score.
    pub metric: Option<Metric>,
    /// Other processes that make the refits of the catalogue's models. No result depends on them.
    pub cluster: Option<Cluster>,
    /// The seed of the models' random choices.
    pub seed: u64,
}

impl Backtest {
    /// Forecasts every row from the end of the history on. The `unlabelled` rows have no outcome yet, and their response is ignored.
    ///
    /// # Errors
    /// If the rows have no dates or too few, or no model could ever be fitted. A model's own error otherwise only leaves it out.
    pub fn run(&self, data: &Dataset<'_>, unlabelled: &[usize]) -> Result<Backtested, Error> {
        self.run_in(FINE_STEPS, data, unlabelled)
    }

    pub(crate) fn run_in(
        &self,
        steps: Steps,
        data: &Dataset<'_>,
        unlabelled: &[usize],
    ) -> Result<Backtested, Error> {
        self.on_course(steps, data, unlabelled, None, |course, candidates| {
            Backtested::new(&course, course.walk(candidates)?, self.quantiles())
        })
    }

    /// Does a task for the same backtest of the same rows in another process. It gives nothing if the work fails.
    pub fn work(
        &self,
        data: &Dataset<'_>,
        unlabelled: &[usize],
        Task(work): Task,
    ) -> Option<Vec<u8>> {
        self.work_in(FINE_STEPS, data, unlabelled, work)
    }

    pub(crate) fn work_in(
        &self,
        steps: Steps,
        data: &Dataset<'_>,
        unlabelled: &[usize],
        work: Work,
    ) -> Option<Vec<u8>> {
        let Work::Refits {
            model,
            refits,
            grid,
            ..
        } = work
        else {
            return None;
        };
        let refit = |course: walk::Course<'_>, candidates: &[Candidate]| {
            let candidate = candidates.iter().find(|candidate| candidate.name == model);
            course.work(candidate.ok_or(Error::Empty)?, refits, &grid)
        };
        self.on_course(steps, data, unlabelled, None, refit).ok()
    }

    /// Settles the goal, the gap, the schedule and the models, and does `work` with them. If `data` are cells, the `labels` are their rows'.
    fn on_course<T>(
        &self,
        steps: Steps,
        data: &Dataset<'_>,
        unlabelled: &[usize],
        labels: Option<&dyn gap::Labels>,
        work: impl FnOnce(walk::Course<'_>, &[Candidate]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let dates = Arc::new(CrossSections::of(data)?);
        let goal = self.goal_for(data, &dates)?;
        if self.quantiles() < 2 {
            return Err(Error::parameter(
                "quantiles",
                self.quantiles(),
                "at least 2",
            ));
        }
        let panel = Panel::new(data, unlabelled, dates, goal)?;
        let schedule = Schedule::new(
            self,
            &panel,
            gap::settle(self, &panel, labels.unwrap_or(&panel))?,
        )?;
        let candidates = self.candidates_for(&panel, &schedule, steps)?;
        let metric = self
            .metric
            .unwrap_or_else(|| Metric::proper_for(panel.target.schema()));
        work(
            walk::Course::new(self, &panel, &schedule, metric)?,
            &candidates,
        )
    }

    fn quantiles(&self) -> usize {
        self.quantiles.unwrap_or(QUANTILES)
    }

    fn goal_for(&self, data: &Dataset<'_>, dates: &CrossSections) -> Result<Goal, Error> {
        let classes = data.schema().classes().len();
        match self.goal {
            Some(Goal::Rank) if !dates.is_panel() => Err(Error::not_a_panel()),
            Some(Goal::Rank) if classes > 2 => Err(Error::NeedsNumbers {
                response: data.schema().response().to_owned(),
            }),
            Some(goal) => Ok(goal),
            // Assets that are listed later must not change what is forecast before.
            None if classes == 0 && dates.begins_as_panel(self.history_of(dates)) => Ok(Goal::Rank),
            None => Ok(Goal::Level),
        }
    }

    fn history_of(&self, dates: &CrossSections) -> usize {
        self.min_history.unwrap_or(dates.usual_history())
    }

    /// The catalogue's models are made afresh, for this goal and for the rows of the first refit.
    fn candidates_for(
        &self,
        panel: &Panel<'_>,
        schedule: &Schedule,
        steps: Steps,
    ) -> Result<Vec<Candidate>, Error> {
        let context = Context {
            for_classes: !panel.target.schema().classes().is_empty(),
            seed: self.seed,
            ..Context::default()
        };
        let rows = panel.dates.size_during(schedule.refits[1].train.clone());
        let named = |name: &str| {
            let mut spec = Entry::named(name)
                .ok()?
                .for_comparison(rows, context.for_classes);
            if name == "boosting" {
                spec = spec
                    .with("rounds", steps.rounds)
                    .with("learning-rate", steps.learning_rate)
                    .with("leaves", BOOSTING_LEAVES)
                    .with("min-leaf", BOOSTING_MIN_LEAF);
            }
            Candidate::of_spec(spec, &context)
        };
        let remade = |own: &Candidate| {
            own.spec
                .as_ref()
                .and_then(|spec| named(&spec.name))
                .unwrap_or_else(|| own.clone())
        };
        let candidates: Vec<Candidate> = match &self.candidates {
            Some(candidates) => candidates.iter().map(remade).collect(),
            None => USUAL.into_iter().filter_map(named).collect(),
        };
        Candidate::check_names(&candidates)?;
        Ok(candidates)
    }
}
