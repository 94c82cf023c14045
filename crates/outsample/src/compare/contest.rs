//! Trying each candidate on a plan's folds, and putting them in order.
//!
//! Invariant: the order rests on the folds alone. The reserved rows are only scored.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use rayon::prelude::*;
use risk::authoring::{Rule, fit_setting};
use risk::{
    AnyLearner, AnyModel, CrossSections, CrossValidation, Dataset, Error, Forecast, Learner,
    Metric, Progress, Setting, Splits, Trial, Tunable, TunedModel,
};

use super::delegate::Delegate;
use super::{Comparison, Ranked, heat};
use crate::candidate::LeftOut;
use crate::catalogue::ModelSpec;
use crate::meter::Meter;
use crate::{Candidate, Omission, Plan, Protocol};

/// About the share of a model's time that its folds take. The rest is its fit to all the training rows, and its scores.
const FOLDS_SHARE: f64 = 0.75;

pub(super) struct Contest<'c, 'a> {
    pub comparison: &'c Comparison,
    pub plan: &'c Plan<'a>,
    pub metric: Metric,
    pub delegate: Option<Delegate>,
}

/// A ranked model, and its fit before any costs.
pub(super) struct Entrant {
    pub ranked: Ranked,
    pub model: AnyModel,
}

impl Contest<'_, '_> {
    /// The fitted models, best first, and the others with their reasons. The first candidate is the baseline.
    pub fn rank(&self, candidates: &[Candidate]) -> Result<(Vec<Ranked>, LeftOut), Error> {
        if self.delegate.is_some() {
            self.work_ahead(candidates);
        }
        let mut meter = Meter::new(
            &self.plan.training,
            candidates.iter().map(Candidate::likely_seconds).sum(),
        );
        let mut entrants = vec![
            self.enter(&candidates[0], None, &mut meter)?
                .map_err(|_| Error::Empty)?,
        ];
        let mut left_out = Vec::new();
        // Those that must run in any case go first, so that the others have a leader to face.
        let mut others: Vec<&Candidate> = candidates[1..].iter().collect();
        others.sort_by_key(|candidate| candidate.may_be_dropped);
        for candidate in others {
            let leader = entrants
                .iter()
                .map(|entrant| &entrant.ranked)
                .min_by(|a, b| a.fold_loss.total_cmp(&b.fold_loss));
            // A learner may be the user's own, and its fault must not cost the others.
            let outcome = match catch_unwind(AssertUnwindSafe(|| {
                self.enter(candidate, leader, &mut meter)
            })) {
                Ok(Ok(outcome)) => outcome,
                Ok(Err(error)) => Err(Omission::Failed(self.plan.renumber(error))),
                Err(_) => Err(Omission::Panicked),
            };
            // An interrupt unwinds too, and must go on doing so.
            core_linalg::checkpoint();
            match outcome {
                Ok(entrant) => entrants.push(entrant),
                Err(omission) => left_out.push((candidate.name.clone(), omission)),
            }
        }
        let listed_at = |name: &String| {
            candidates
                .iter()
                .position(|candidate| candidate.name == *name)
        };
        left_out.sort_by_key(|(name, _)| listed_at(name));
        put_in_order(&mut entrants, candidates);
        Ok((self.with_blend(entrants)?, left_out))
    }

    /// Has the workers do, side by side, all that waits for no other model. The delegate keeps their results.
    fn work_ahead(&self, candidates: &[Candidate]) {
        let data = &self.plan.training;
        data.report(Progress {
            stage: "waiting for the workers",
            done: 0,
            total: 1,
        });
        candidates.par_iter().with_max_len(1).for_each(|candidate| {
            let learner = self.learner(candidate);
            if candidate.may_be_dropped
                && self
                    .heat(candidate, &learner)
                    .is_ok_and(|heat| heat.is_some())
            {
                return;
            }
            // Any error comes again in its turn.
            if let Ok(Ok(trial)) = self.trial(candidate, &learner, None, &data.quiet()) {
                let _ = self.fit(
                    candidate,
                    &learner,
                    trial.tuning.as_ref().map(|tuning| tuning.chosen()),
                    &data.quiet(),
                );
            }
        });
    }

    pub fn learner(&self, candidate: &Candidate) -> AnyLearner {
        self.comparison
            .preprocessing
            .ahead_of(&candidate.recipe, &self.plan.whole)
    }

    /// Tries a candidate on the folds and, unless it is dropped, fits and scores it.
    fn enter(
        &self,
        candidate: &Candidate,
        leader: Option<&Ranked>,
        meter: &mut Meter<'_>,
    ) -> Result<Result<Entrant, Omission>, Error> {
        let started = Instant::now();
        let learner = self.learner(candidate);
        let leader = leader.filter(|_| candidate.may_be_dropped);
        let trial = meter.during(
            Some(&candidate.name),
            FOLDS_SHARE * candidate.likely_seconds(),
            |report| {
                self.trial(
                    candidate,
                    &learner,
                    leader,
                    &self.plan.training.clone().with_progress(report),
                )
            },
        );
        let rest = (1.0 - FOLDS_SHARE) * candidate.likely_seconds();
        let Trial { tuning, forecasts } = match trial? {
            Ok(trial) => trial,
            Err(omission) => {
                meter.skip(rest);
                return Ok(Err(omission));
            }
        };
        let model = meter.during(Some(&candidate.name), rest, |report| {
            let setting = tuning.as_ref().map(|tuning| tuning.chosen());
            self.fit(
                candidate,
                &learner,
                setting,
                &self.plan.training.clone().with_progress(report),
            )
        })?;
        let model = match tuning {
            Some(tuning) => TunedModel::new(tuning, model).into(),
            None => model,
        };
        let ranked = self.score(
            &candidate.name,
            candidate.spec.clone(),
            learner,
            model.clone(),
            forecasts,
            started,
        )?;
        Ok(Ok(Entrant {
            ranked: Ranked {
                stride: candidate.stride,
                ..ranked
            },
            model,
        }))
    }

    /// The model of all the training rows, which are `data`.
    pub fn fit(
        &self,
        candidate: &Candidate,
        learner: &AnyLearner,
        setting: Option<&Setting>,
        data: &Dataset<'_>,
    ) -> Result<AnyModel, Error> {
        if let Some(model) = self
            .delegate
            .as_ref()
            .and_then(|delegate| delegate.fit(candidate, setting))
        {
            return Ok(model);
        }
        let mut rows = self.plan.window_of(data);
        if candidate.stride > 1 {
            let is_kept = one_date_in(candidate.stride, &rows)?;
            rows = rows.select(
                &(0..rows.nrows())
                    .filter(|&row| is_kept[row])
                    .collect::<Vec<_>>(),
            );
        }
        let rows = rows.reporting_like(data);
        match setting {
            Some(setting) => fit_setting(learner, &rows, setting),
            None => learner.fit(&rows),
        }
    }

    /// Those of the folds at these positions, with the training rows that the candidate takes.
    pub fn splits(&self, candidate: &Candidate, folds: Range<usize>) -> Result<Splits, Error> {
        let splits = self.plan.splits()?;
        if candidate.stride == 1 {
            return Ok(splits.subset(folds));
        }
        let is_kept = one_date_in(candidate.stride, &self.plan.training)?;
        // A window that is shorter than the stride needs all its dates.
        Ok(splits
            .training_on(|row| is_kept[row])
            .as_ref()
            .unwrap_or(splits)
            .subset(folds))
    }

    fn trial_on(
        &self,
        candidate: &Candidate,
        learner: &AnyLearner,
        folds: Range<usize>,
        one_se: bool,
        data: &Dataset<'_>,
    ) -> Result<Trial, Error> {
        let rule = Rule {
            metric: Some(self.metric),
            one_se,
        };
        let splits = self.splits(candidate, folds.clone())?;
        let here = |splits: &Splits| learner.trial(data, splits, rule);
        match &self.delegate {
            Some(delegate) => delegate.trial(candidate, folds, rule, &splits, here),
            None => here(&splits),
        }
    }

    /// The positions of the last few folds, and the learner on them, if a heat suits the contest.
    fn heat(
        &self,
        candidate: &Candidate,
        learner: &AnyLearner,
    ) -> Result<Option<(Range<usize>, Trial)>, Error> {
        // The heat judges squared errors, which say little of a loss that only classifies or orders.
        let suits_heat = matches!(self.metric, Metric::Mspe | Metric::Brier | Metric::LogLoss);
        let last = heat::positions(self.plan.splits()?).filter(|_| suits_heat);
        let run = |last: Range<usize>| {
            Ok((
                last.clone(),
                self.trial_on(candidate, learner, last, false, &self.plan.training.quiet())?,
            ))
        };
        last.map(run).transpose()
    }

    /// The learner on all the folds, unless a first heat against a `leader` shows that to be a waste.
    fn trial(
        &self,
        candidate: &Candidate,
        learner: &AnyLearner,
        leader: Option<&Ranked>,
        data: &Dataset<'_>,
    ) -> Result<Result<Trial, Omission>, Error> {
        let splits = self.plan.splits()?;
        let on = |folds: Range<usize>| {
            self.trial_on(candidate, learner, folds, self.comparison.one_se, data)
        };
        let heat = leader
            .map(|_| self.heat(candidate, learner))
            .transpose()?
            .flatten();
        let Some((leader, (last, heat))) = leader.zip(heat) else {
            return on(0..splits.count()).map(Ok);
        };

        let outcomes = self.plan.held_out_outcomes(&splits.subset(last.clone()));
        let [own, leading] =
            [&heat.forecasts, &leader.held_out[last.clone()]].map(Forecast::concat);
        if heat::is_hopeless(&own, &leading, &outcomes, self.plan.lags())? {
            return Ok(Err(Omission::Hopeless {
                folds: last.len(),
                leader: leader.name.clone(),
                ratio: self.metric.total(&own, &outcomes)?
                    / self.metric.total(&leading, &outcomes)?,
            }));
        }
        if heat.tuning.is_some() {
            return on(0..splits.count()).map(Ok);
        }
        let mut trial = on(0..last.start)?;
        trial.forecasts.extend(heat.forecasts);
        Ok(Ok(trial))
    }

    /// Scores a fitted model, which has these forecasts of the folds.
    pub fn score(
        &self,
        name: &str,
        spec: Option<ModelSpec>,
        learner: AnyLearner,
        model: AnyModel,
        held_out: Vec<Forecast>,
        started: Instant,
    ) -> Result<Ranked, Error> {
        let data = &self.plan.training;
        let splits = self.plan.splits()?;
        let model = self.comparison.deciding(model)?;
        let decide = |forecast: Forecast| match &self.comparison.costs {
            Some(costs) => costs.decide(forecast),
            None => Ok(forecast),
        };
        let held_out: Vec<Forecast> = held_out.into_iter().map(decide).collect::<Result<_, _>>()?;
        let cv = CrossValidation::of(data, splits, &held_out)?;
        let fold_loss = cv.loss_by(self.metric, data, splits)?;
        let mut assessment = Protocol {
            learner_splits: true,
            ..Protocol::default()
        }
        .judge(&learner, model, self.plan, started)?;
        assessment.cv = Some(cv);
        Ok(Ranked {
            held_out,
            ..Ranked::new(name, spec, learner, assessment, fold_loss)
        })
    }
}

/// Puts the best on the folds first. The baseline is first to begin with, and the earlier candidate wins a tie.
pub(super) fn put_in_order(entrants: &mut [Entrant], candidates: &[Candidate]) {
    // A model that has shrunk to the baseline differs from it only by rounding, and must not pass it.
    let floor = entrants[0].ranked.fold_loss;
    let key = |Entrant { ranked, .. }: &Entrant| {
        let loss = if (ranked.fold_loss - floor).abs() <= 1e-9 * floor {
            floor
        } else {
            ranked.fold_loss
        };
        (
            loss,
            candidates
                .iter()
                .position(|candidate| candidate.name == ranked.name),
        )
    };
    entrants.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(&key(b).1)));
}

/// Whether each row is of the first date, or of every `stride`-th after it.
fn one_date_in(stride: usize, data: &Dataset<'_>) -> Result<Vec<bool>, Error> {
    Ok(CrossSections::of(data)?
        .of_row()
        .iter()
        .map(|&date| (date as usize).is_multiple_of(stride))
        .collect())
}
