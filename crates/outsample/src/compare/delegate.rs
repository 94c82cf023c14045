//! A contest's work as [tasks](crate::Task): how they are asked for, and how a worker does them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use risk::authoring::replay::FoldTask;
use risk::authoring::{Rule, wire};
use risk::{AnyModel, Error, Setting, Splits, Trial, Tunable};

use super::candidates::{self, FAVOURITE};
use super::{Comparison, nested};
use crate::backtest::COARSE_STEPS;
use crate::tasks::{Named, Work};
use crate::{Candidate, Cluster, Plan, Task};

/// A batch of tasks, and their results.
type Results = HashMap<Vec<u8>, Option<Vec<Vec<u8>>>>;

/// Sends one contest's work to a cluster, and asks for nothing twice.
#[derive(Clone)]
pub(super) struct Delegate {
    cluster: Cluster,
    is_for_earlier_rows: bool,
    results: Arc<Mutex<Results>>,
}

impl Delegate {
    pub fn new(cluster: &Cluster, is_for_earlier_rows: bool) -> Self {
        Self {
            cluster: cluster.clone(),
            is_for_earlier_rows,
            results: Arc::default(),
        }
    }

    /// The candidate's model of all the training rows, unless that is to be fitted here.
    pub fn fit(&self, candidate: &Candidate, setting: Option<&Setting>) -> Option<AnyModel> {
        let work = Work::Fit {
            entrant: self.named(candidate)?,
            setting: setting.cloned(),
        };
        wire::decode(self.messages(vec![work])?.first()?).ok()
    }

    /// The candidate's trial on `splits`, which are the folds at these positions. `here` runs it in this process.
    pub fn trial(
        &self,
        candidate: &Candidate,
        folds: Range<usize>,
        rule: Rule,
        splits: &Splits,
        here: impl Fn(&Splits) -> Result<Trial, Error>,
    ) -> Result<Trial, Error> {
        let Some(entrant) = self.named(candidate) else {
            return here(splits);
        };
        let work = move |fold: Option<FoldTask>| Work::Trial {
            entrant: entrant.clone(),
            folds: folds.clone(),
            rule,
            fold,
        };
        // Least squares' folds share one pass, and boosting's advance together until their pooled loss stops falling.
        if candidate.recipe.is_least_squares || candidate.name == FAVOURITE {
            return match self.messages(vec![work(None)]) {
                Some(messages) => wire::decode(&messages[0]),
                None => here(splits),
            };
        }
        let delegate = self.clone();
        here(&splits.sent(move |tasks| {
            delegate.messages(tasks.iter().cloned().map(Some).map(&work).collect())
        }))
    }

    /// A worker can make only the catalogue's models.
    fn named(&self, candidate: &Candidate) -> Option<Named> {
        candidate.spec.as_ref().map(|_| Named {
            model: candidate.name.clone(),
            is_for_earlier_rows: self.is_for_earlier_rows,
        })
    }

    fn messages(&self, works: Vec<Work>) -> Option<Vec<Vec<u8>>> {
        let batch = wire::encode(&works).ok()?;
        let results = || self.results.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = results().get(&batch) {
            return known.clone();
        }
        let messages = self.cluster.messages(works);
        results().insert(batch, messages.clone());
        messages
    }
}

impl Comparison {
    /// Does a task for the same comparison on the same plan in another process. It gives nothing if the work fails.
    pub fn work(&self, plan: &Plan<'_>, Task(work): Task) -> Option<Vec<u8>> {
        let (candidates, _) = candidates::for_plan(self, plan, self.is_nested(plan)).ok()?;
        let candidate = |name: &str| candidates.iter().find(|candidate| candidate.name == name);
        let plan_of = |entrant: &Named| {
            if entrant.is_for_earlier_rows {
                self.plan_for_earlier_rows(plan)?.ok()
            } else {
                Some(plan.clone())
            }
        };
        match work {
            Work::Trial {
                entrant,
                folds,
                rule,
                fold,
            } => {
                let plan = plan_of(&entrant)?;
                let contest = self.contest(&plan, None);
                let candidate = candidate(&entrant.model)?;
                let splits = contest.splits(candidate, folds).ok()?;
                let trial = |splits: &Splits| {
                    contest
                        .learner(candidate)
                        .trial(&plan.training, splits, rule)
                };
                match fold {
                    Some(fold) => fold.work(&splits, trial),
                    None => wire::encode(&trial(&splits).ok()?).ok(),
                }
            }
            Work::Fit { entrant, setting } => {
                let plan = plan_of(&entrant)?;
                let contest = self.contest(&plan, None);
                let candidate = candidate(&entrant.model)?;
                wire::encode(
                    &contest
                        .fit(
                            candidate,
                            &contest.learner(candidate),
                            setting.as_ref(),
                            &plan.training,
                        )
                        .ok()?,
                )
                .ok()
            }
            Work::OuterFold { models, fold } => {
                let sound: Vec<Candidate> = models
                    .iter()
                    .filter_map(|name| candidate(name).cloned())
                    .collect();
                fold.work(&plan.outer_splits().ok()?, |splits| {
                    nested::folds(self, &sound, plan, splits)
                })
            }
            Work::Refits { goal, .. } => {
                let (backtest, data) = self.backtest_of(plan, goal).ok()?;
                backtest.work_in(COARSE_STEPS, &data, &[], work)
            }
        }
    }
}
