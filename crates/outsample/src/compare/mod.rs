//! Which model, and how well will it really do? Tune each on the same folds, choose by them, and score once on rows
//! that took no part in that.
//!
//! On dated rows the verdict comes from a backtest instead, and a panel is also asked whether its dates' rows can be ranked.
//!
//! Invariant: the reserved rows reach no model of the ranking, nor the choice among them, nor, on ordered rows, the gap.

mod blending;
mod candidates;
mod contest;
mod delegate;
mod heat;
mod history;
mod nested;
mod on_parts;
mod ranked;
mod verdict;
mod weights;

use classify::Costs;
use contest::Contest;
use delegate::Delegate;
pub use history::RankVerdict;
pub use ranked::{BASELINE, BLEND, Ranked};
use risk::{
    AnyModel, Dataset, Error, Forecast, Learner, Metric, Progress, SafeDefault, TunedModel,
};
pub use verdict::{Conclusion, Evidence, Verdict};

use crate::assessment::finish;
use crate::backfill::is_one_number;
use crate::catalogue::ModelSpec;
use crate::meter::Meter;
use crate::{
    Backfill, Backtested, Candidate, Cluster, Folding, Goal, Omission, Plan, Preprocessing,
    Reserved,
};

/// The share of the rows that is reserved by default.
const RESERVED: f64 = 0.2;

/// With fewer rows than this, under 50 would be reserved, and their loss would be uncertain by over a fifth. The folds are nested instead.
const SMALL_TABLE: usize = 250;

/// From this many rows, shuffled folds are five. Ten would train on an eighth more rows, and cost over twice as much.
const LARGE_TABLE: usize = 500;
const FOLDS_OF_A_LARGE_TABLE: usize = 5;
/// About the time of a verdict's backtest, over that of trying the models on the folds.
const BACKTEST_SHARE: f64 = 0.2;

/// A comparison of models. The default picks them to suit the data, on folds that are safe for ordered rows.
///
/// ```
/// use outsample::prelude::*;
/// use outsample::sim::{LinearModel, Random};
///
/// let sample = LinearModel::new(vec![1.0, 0.0, -0.5], 1.0)?.draw(400, &mut Random::new(0, 0));
/// let data = Dataset::new(&sample.x, &sample.y)?;
/// let candidates = vec![Candidate::new("ridge", Ridge::default()), Candidate::new("my tree", Tree::default())];
/// let result = Comparison { candidates: Some(candidates), ..Comparison::default() }.run(&data, None)?;
/// assert_eq!((result.chosen().name.as_str(), result.verdict.skill), ("ridge", true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The models, in place of those that suit the target and would not be far too slow.
    pub candidates: Option<Vec<Candidate>>,
    /// The steps ahead of every model.
    pub preprocessing: Preprocessing,
    /// Where the folds come from.
    pub folds: Folding,
    /// Whether to cross-validate the tuning and the choice, and judge by that, even when rows are reserved.
    pub nested: bool,
    /// Whether each model takes its simplest setting within one standard error of its best.
    pub one_se: bool,
    /// The loss to tune and choose by, in place of the MSPE, or for classes the Brier score.
    pub metric: Option<Metric>,
    /// Whether to leave out the question of ranking the rows of a date, which a panel is otherwise asked too.
    pub level_only: bool,
    /// The predictor that the rows' times were taken from, if one was. The final model is then a [`Backfill`].
    pub period: Option<String>,
    /// What each mistake costs. Every model then predicts the class of least expected cost.
    pub costs: Option<Costs>,
    /// Other processes that fit the catalogue's models, their folds and their refits. No result depends on them.
    pub cluster: Option<Cluster>,
    /// The seed of the reserved rows and of the usual models.
    pub seed: u64,
}

/// What a comparison found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compared<'a> {
    /// How the rows were divided.
    pub plan: Plan<'a>,
    /// The loss that tuned and ranked the models.
    pub metric: Metric,
    /// The models that were fitted, their blend and the baseline, best first by their folds. Of two that tie, the earlier listed
    /// wins, and the blend is first only if it is clearly the best.
    pub ranking: Vec<Ranked>,
    /// The others, each with the reason.
    pub left_out: Vec<(String, Omission)>,
    /// How the choice did on rows that had no part in it.
    pub verdict: Verdict,
    /// The backtest that the verdict rests on, if it does.
    pub backtested: Option<Backtested>,
    /// On a panel, whether the rows of a date can be ranked, or why that could not be asked.
    pub within_dates: Option<Result<RankVerdict<'a>, Error>>,
    /// Given a [`period`](Comparison::period) and skill, the model that shuffled folds prefer. It answers for new rows from before
    /// the last period, and the verdict says nothing of it.
    pub earlier: Option<Ranked>,
    comparison: Comparison,
}

impl Compared<'_> {
    /// The model that the folds prefer. It is the baseline if nothing beats that.
    pub fn chosen(&self) -> &Ranked {
        &self.ranking[0]
    }

    /// The ranking verdict, if its model is the [final one](Compared::final_model). It is when the level shows no skill, unless neither
    /// does and the target is a class or a level that persists, for which a score that only ranks would be no use.
    pub fn final_ranking(&self) -> Option<&RankVerdict<'_>> {
        let ranks = self
            .within_dates
            .as_ref()?
            .as_ref()
            .ok()
            .filter(|ranks| ranks.chosen().is_some())?;
        let is_return =
            self.plan.whole.schema().classes().is_empty() && self.verdict.last_known.is_none();
        (!self.verdict.skill && (ranks.skill || is_return)).then_some(ranks)
    }

    /// What to fit for the [final model](Compared::final_model), unless it holds a learner of your own.
    pub fn final_spec(&self) -> Option<ModelSpec> {
        if let Some(ranks) = self.final_ranking() {
            return ranks.chosen()?.tuned_spec();
        }
        let chosen = self.chosen().tuned_spec()?;
        match self.comparison.period.as_ref().zip(self.earlier.as_ref()) {
            Some((period, earlier)) => Some(chosen.backfilled(period, &earlier.tuned_spec()?)),
            None => Some(chosen),
        }
    }

    /// The chosen model at its chosen setting, fitted again to all the rows that were divided. It is a
    /// [`FinalModel`](risk::FinalModel) where that adds anything: if it `fills_gaps`, every new row gets a forecast. On a
    /// panel it may be the [ranking model](Compared::final_ranking).
    ///
    /// # Errors
    /// The learner's.
    pub fn final_model(&self, fills_gaps: bool) -> Result<AnyModel, Error> {
        if let Some(ranks) = self.final_ranking() {
            return ranks.final_model(fills_gaps);
        }
        let chosen = self.chosen();
        let rows = self.plan.window_of(&self.plan.whole);
        let model = if let Some((period, earlier)) =
            self.comparison.period.clone().zip(self.earlier.as_ref())
        {
            let backfill = Backfill {
                period,
                earlier: earlier.tuned_learner(),
                later: chosen.tuned_learner(),
            };
            self.comparison.deciding(backfill.fit(&rows)?.into())?
        } else if self.plan.draws_reserved_rows() || chosen.stride > 1 {
            let model = chosen.tuned_learner().fit(&rows)?;
            self.comparison
                .deciding(match chosen.assessment.summary.tuning.clone() {
                    Some(tuning) => TunedModel::new(tuning, model).into(),
                    None => model,
                })?
        } else {
            chosen.assessment.model.clone()
        };
        let held_out = || {
            Ok(Some((
                Forecast::concat(&chosen.held_out),
                self.plan.held_out_outcomes(self.plan.splits()?),
            )))
        };
        finish(model, &rows, fills_gaps, held_out)
    }
}

impl Comparison {
    /// Compares the models. With no word on what to reserve, it takes a fifth of the rows, or nests the folds of a small table.
    ///
    /// # Errors
    /// If the rows cannot be divided, or not even the baseline can be scored. A model's own error only leaves it out.
    /// [`Error::DuplicateName`] if two candidates share a name, or one is called [`BASELINE`] or [`BLEND`].
    pub fn run<'a>(
        &self,
        data: &Dataset<'a>,
        reserved: Option<Reserved<'a>>,
    ) -> Result<Compared<'a>, Error> {
        self.run_on(self.plan(data, reserved)?)
    }

    /// Divides the data as [`Comparison::run`] would.
    ///
    /// # Errors
    /// The splitter's.
    pub fn plan<'a>(
        &self,
        data: &Dataset<'a>,
        reserved: Option<Reserved<'a>>,
    ) -> Result<Plan<'a>, Error> {
        let usual = if data.nrows() < SMALL_TABLE {
            Reserved::Nothing
        } else {
            Reserved::Fraction(RESERVED)
        };
        let folds = self.folds_for(data.nrows());
        let mut plan = Plan::new(data, reserved.unwrap_or(usual), Some(folds), self.seed)?;
        plan.reserves_unasked = reserved.is_none() && plan.draws_reserved_rows();
        Ok(plan)
    }

    fn folds_for(&self, rows: usize) -> Folding {
        match self.folds {
            Folding::Safe(default) if rows >= LARGE_TABLE => {
                Folding::Safe(default.shuffled_folds(FOLDS_OF_A_LARGE_TABLE))
            }
            folds => folds,
        }
    }

    fn is_nested(&self, plan: &Plan<'_>) -> bool {
        self.nested || plan.test.is_none()
    }

    fn metric_for(&self, data: &Dataset<'_>) -> Metric {
        self.metric
            .unwrap_or_else(|| Metric::proper_for(data.schema()))
    }

    fn contest<'c, 'a>(
        &'c self,
        plan: &'c Plan<'a>,
        delegate: Option<Delegate>,
    ) -> Contest<'c, 'a> {
        Contest {
            comparison: self,
            plan,
            metric: self.metric_for(&plan.training),
            delegate,
        }
    }

    /// Compares the models on data that are already divided.
    ///
    /// # Errors
    /// As [`Comparison::run`].
    pub fn run_on<'a>(&self, plan: Plan<'a>) -> Result<Compared<'a>, Error> {
        let data = &plan.training;
        let is_nested = self.is_nested(&plan);
        // The splits are made here, so that every copy of the plan shares them.
        plan.splits().map_err(|error| plan.renumber(error))?;
        if !data.schema().classes().is_empty() {
            data.check_outcomes()?;
        }
        self.costs
            .as_ref()
            .map(|costs| costs.check(data.schema()))
            .transpose()?;
        let metric = self.metric_for(data);
        let (candidates, too_slow) = candidates::for_plan(self, &plan, is_nested)?;
        let rank = |plan: &Plan<'_>, candidates: &[Candidate], is_for_earlier_rows: bool| {
            let delegate = self
                .cluster
                .as_ref()
                .map(|cluster| Delegate::new(cluster, is_for_earlier_rows));
            self.contest(plan, delegate).rank(candidates)
        };
        let shuffled = self.plan_for_earlier_rows(&plan).transpose()?;
        // The unit is one contest. A nested one has a contest for each fold, on nearly all the rows.
        let repeats = if is_nested {
            plan.splits()?.count() as f64
        } else {
            0.0
        };
        let backtests_level = self.backtests_level(&plan);
        let asks_for_ranks = self.asks_for_ranks(data);
        let backtests = f64::from(backtests_level) + f64::from(asks_for_ranks);
        let mut meter = Meter::new(
            data,
            1.0 + repeats + f64::from(shuffled.is_some()) + BACKTEST_SHARE * backtests,
        );
        let (mut ranking, mut left_out) = meter
            .during(None, 1.0, |report| {
                rank(&plan.with_progress(report), &candidates, false)
            })
            .map_err(|error| plan.renumber(error))?;
        // Whether a model is dropped is part of the choice, so each outer fold settles that afresh.
        let has_failed = |name: &String| {
            left_out
                .iter()
                .any(|(failed, why)| failed == name && !matches!(why, Omission::Hopeless { .. }))
        };
        let sound: Vec<Candidate> = candidates
            .into_iter()
            .filter(|candidate| !has_failed(&candidate.name))
            .collect();
        let outer = is_nested
            .then(|| {
                meter.during(None, repeats, |report| {
                    nested::run(self, &sound, &plan.with_progress(report), &mut ranking)
                })
            })
            .transpose()
            .map_err(|error| plan.renumber(error))?;
        // Where the dates are too few for a backtest, or none of its models can be fitted, the reserved rows still give a verdict.
        let backtest = |report: &(dyn Fn(Progress) + Sync)| {
            self.backtest(&plan.with_progress(report), Goal::Level).ok()
        };
        let backtested = backtests_level
            .then(|| meter.during(None, BACKTEST_SHARE, backtest))
            .flatten();
        let verdict = verdict::judge(&plan, outer, backtested.as_ref(), metric, &mut ranking)?;
        let backtest = |report: &(dyn Fn(Progress) + Sync)| {
            self.backtest(&plan.with_progress(report), Goal::Rank)
        };
        let within_dates = asks_for_ranks.then(|| {
            Ok(RankVerdict::new(
                meter.during(None, BACKTEST_SHARE, backtest)?,
                &plan,
            ))
        });
        left_out.extend(too_slow);
        let mut earlier = None;
        if let Some(shuffled) = shuffled.filter(|_| verdict.skill) {
            earlier = meter
                .during(None, 1.0, |report| {
                    rank(&shuffled.with_progress(report), &sound, true)
                })?
                .0
                .into_iter()
                .find(|ranked| ranked.name != BASELINE);
        }
        Ok(Compared {
            plan,
            metric,
            ranking,
            left_out,
            verdict,
            backtested,
            within_dates,
            earlier,
            comparison: self.clone(),
        })
    }

    /// All the rows in shuffled folds, if their period is a predictor and the default folds walked forward through it.
    fn plan_for_earlier_rows<'a>(&self, plan: &Plan<'a>) -> Option<Result<Plan<'a>, Error>> {
        let schema = plan.whole.schema();
        let is_default = matches!(self.folds, Folding::Safe(default) if !default.declares_order());
        let term = schema.term(self.period.as_ref()?).ok()?;
        let folds = Folding::Safe(
            SafeDefault::default()
                .seed(self.seed)
                .shuffled_folds(FOLDS_OF_A_LARGE_TABLE),
        );
        (is_default && is_one_number(schema, term)).then(|| {
            Plan::new(
                &plan.whole.clone().undated(),
                Reserved::Nothing,
                Some(folds),
                self.seed,
            )
        })
    }

    /// The model, deciding by any costs.
    fn deciding(&self, model: AnyModel) -> Result<AnyModel, Error> {
        match &self.costs {
            Some(costs) => Ok(costs.applied_to(model)?.into()),
            None => Ok(model),
        }
    }
}
