//! Which model, and how well will it really do? Tune each on the same folds, choose by them, and score once on rows
//! that took no part in that.
//!
//! Invariant: the reserved rows reach no model, nor the choice among them, nor, on ordered rows, the gap.

mod candidates;
mod nested;
mod ranked;
mod verdict;

use std::panic::{AssertUnwindSafe, catch_unwind};

use candidates::LeftOut;
pub use candidates::{Candidate, Omission};
pub use ranked::{BASELINE, Ranked};
use risk::{CrossValidation, Dataset, Error, Learner, Metric, Progress};
pub use verdict::{Conclusion, Evidence, Verdict};

use crate::{Folding, Plan, Preprocessing, Protocol, Reserved};

/// The share of the rows that is reserved by default.
const RESERVED: f64 = 0.2;

/// With fewer rows than this, under 50 would be reserved, and their loss would be uncertain by over a fifth. The folds are nested instead.
const SMALL_TABLE: usize = 250;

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
    /// Whether to cross-validate the tuning and the choice even when rows are reserved.
    pub nested: bool,
    /// Whether each model takes its simplest setting within one standard error of its best.
    pub one_se: bool,
    /// The loss to tune and choose by, in place of the MSPE, or for classes the Brier score.
    pub metric: Option<Metric>,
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
    /// The models that were fitted and the baseline, best first by their folds. Of two that tie, the earlier listed wins.
    pub ranking: Vec<Ranked>,
    /// The others, each with the reason.
    pub left_out: Vec<(String, Omission)>,
    /// How the choice did on rows that had no part in it.
    pub verdict: Verdict,
}

impl Compared<'_> {
    /// The model that the folds prefer. It is the baseline if nothing beats that.
    pub fn chosen(&self) -> &Ranked {
        &self.ranking[0]
    }
}

impl Comparison {
    /// Compares the models. With no word on what to reserve, it takes a fifth of the rows, or nests the folds of a small table.
    ///
    /// # Errors
    /// If the rows cannot be divided, or not even the baseline can be scored. A model's own error only leaves it out.
    /// [`Error::DuplicateName`] if two candidates share a name, or one is called [`BASELINE`].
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
        Plan::new(data, reserved.unwrap_or(usual), Some(self.folds), self.seed)
    }

    /// Compares the models on data that are already divided.
    ///
    /// # Errors
    /// As [`Comparison::run`].
    pub fn run_on<'a>(&self, plan: Plan<'a>) -> Result<Compared<'a>, Error> {
        let data = &plan.training;
        let is_nested = self.nested || plan.test.is_none();
        let for_classes = !data.schema().classes().is_empty();
        if for_classes {
            data.check_outcomes()?;
        }
        let metric = self.metric.unwrap_or(if for_classes {
            Metric::Brier
        } else {
            Metric::Mspe
        });
        let (candidates, mut left_out) = match &self.candidates {
            Some(candidates) => (candidates.clone(), Vec::new()),
            None => Candidate::usual(&plan, &self.preprocessing, is_nested, self.folds, self.seed)?,
        };
        let candidates: Vec<Candidate> = [Candidate::new(BASELINE, risk::Baseline)]
            .into_iter()
            .chain(candidates)
            .collect();
        let mut names = std::collections::HashSet::new();
        if let Some(repeat) = candidates
            .iter()
            .find(|candidate| !names.insert(&candidate.name))
        {
            return Err(Error::DuplicateName {
                name: repeat.name.clone(),
            });
        }
        let (mut ranking, failed) = self
            .rank(&candidates, &plan, metric)
            .map_err(|error| plan.renumber(error))?;
        left_out.splice(0..0, failed);
        let was_fitted =
            |candidate: &Candidate| ranking.iter().any(|ranked| ranked.name == candidate.name);
        let fitted: Vec<Candidate> = candidates.into_iter().filter(was_fitted).collect();
        let rank_in_fold = |fold: &Plan<'_>| Ok(self.rank(&fitted, fold, metric)?.0);
        let outer = is_nested
            .then(|| nested::run(rank_in_fold, &plan, &mut ranking))
            .transpose()
            .map_err(|error| plan.renumber(error))?;
        let verdict = verdict::judge(&plan, outer, metric, &mut ranking)?;
        Ok(Compared {
            plan,
            metric,
            ranking,
            left_out,
            verdict,
        })
    }

    /// The fitted models, best first, and the others with their reasons.
    fn rank(
        &self,
        candidates: &[Candidate],
        plan: &Plan<'_>,
        metric: Metric,
    ) -> Result<(Vec<Ranked>, LeftOut), Error> {
        let mut ranking = Vec::new();
        let mut failed = Vec::new();
        for candidate in candidates {
            // A learner may be the user's own, and its fault must not cost the others.
            match catch_unwind(AssertUnwindSafe(|| self.fit(candidate, plan, metric))) {
                Ok(Ok(ranked)) => ranking.push(ranked),
                Ok(Err(error)) if ranking.is_empty() => return Err(error),
                Ok(Err(error)) => failed.push((
                    candidate.name.clone(),
                    Omission::Failed(plan.renumber(error)),
                )),
                Err(panic) if ranking.is_empty() => std::panic::resume_unwind(panic),
                Err(_) => failed.push((candidate.name.clone(), Omission::Panicked)),
            }
        }
        // A model that has shrunk to the baseline differs from it only by rounding, and must not pass it.
        let floor = ranking[0].fold_loss;
        let key = |ranked: &Ranked| {
            if (ranked.fold_loss - floor).abs() <= 1e-9 * floor {
                floor
            } else {
                ranked.fold_loss
            }
        };
        ranking.sort_by(|a, b| key(a).total_cmp(&key(b)));
        Ok((ranking, failed))
    }

    fn fit(&self, candidate: &Candidate, plan: &Plan<'_>, metric: Metric) -> Result<Ranked, Error> {
        let report = |progress: Progress<'_>| {
            plan.training.report(Progress {
                stage: &candidate.name,
                ..progress
            })
        };
        let plan = &plan.with_progress(&report);
        let learner = self
            .preprocessing
            .for_model(candidate.takes_missing)
            .then(candidate.learner.clone());
        let protocol = Protocol {
            cross_validate: true,
            one_se: self.one_se,
            metric: Some(metric),
            ..Protocol::default()
        };
        let assessment = protocol.run(&learner, plan)?;
        let data = &plan.training;
        let splits = plan.splits()?;
        let (fold_loss, fold_std_error) = match (&assessment.summary.tuning, &assessment.cv) {
            (Some(tuning), _) => (tuning.chosen_point().loss, tuning.chosen_point().std_error),
            (None, Some(cv)) => cv.loss_by(metric, data, splits)?,
            // A search has no curve of its own, so it is repeated in each fold.
            (None, None) => CrossValidation::of(data, splits, &learner.held_out(data, splits)?)?
                .loss_by(metric, data, splits)?,
        };
        Ok(Ranked {
            name: candidate.name.clone(),
            spec: candidate.spec.clone(),
            learner,
            assessment,
            fold_loss,
            fold_std_error,
            honest_loss: None,
            gain: None,
        })
    }
}
