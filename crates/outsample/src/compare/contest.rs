//! Trying each candidate on a plan's folds, and putting them in order.
//!
//! Invariant: the order rests on the folds alone. The reserved rows are only scored.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use risk::authoring::{Rule, fit_setting};
use risk::{
    AnyLearner, AnyModel, CrossSections, CrossValidation, Dataset, Error, Forecast, Learner,
    Metric, Trial, Tunable, TunedModel,
};

use super::{BLEND, Comparison, Ranked, heat};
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
}

/// A ranked model, and its fit before any costs.
pub(super) struct Entrant {
    pub ranked: Ranked,
    pub model: AnyModel,
}

impl Contest<'_, '_> {
    /// The fitted models, best first, and the others with their reasons. The first candidate is the baseline.
    pub fn rank(&self, candidates: &[Candidate]) -> Result<(Vec<Ranked>, LeftOut), Error> {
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
        // A model that has shrunk to the baseline differs from it only by rounding, and must not pass it.
        let floor = entrants[0].ranked.fold_loss;
        let key = |Entrant { ranked, .. }: &Entrant| {
            (
                if (ranked.fold_loss - floor).abs() <= 1e-9 * floor {
                    floor
                } else {
                    ranked.fold_loss
                },
                listed_at(&ranked.name),
            )
        };
        entrants.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(&key(b).1)));
        Ok((self.with_blend(entrants)?, left_out))
    }

    /// Tries a candidate on the folds and, unless it is dropped, fits and scores it.
    fn enter(
        &self,
        candidate: &Candidate,
        leader: Option<&Ranked>,
        meter: &mut Meter<'_>,
    ) -> Result<Result<Entrant, Omission>, Error> {
        let started = Instant::now();
        let learner = self
            .comparison
            .preprocessing
            .ahead_of(&candidate.recipe, &self.plan.whole);
        let leader = leader.filter(|_| candidate.may_be_dropped);
        let trial = meter.during(
            Some(&candidate.name),
            FOLDS_SHARE * candidate.likely_seconds(),
            |report| {
                self.trial(
                    &learner,
                    candidate.stride,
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
            let mut rows = self.plan.window_of(&self.plan.training);
            if candidate.stride > 1 {
                let is_kept = one_date_in(candidate.stride, &rows)?;
                rows = rows.select(
                    &(0..rows.nrows())
                        .filter(|&row| is_kept[row])
                        .collect::<Vec<_>>(),
                );
            }
            let rows = rows.with_progress(report);
            match tuning {
                Some(tuning) => fit_setting(&learner, &rows, tuning.chosen())
                    .map(|model| TunedModel::new(tuning, model).into()),
                None => learner.fit(&rows),
            }
        })?;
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

    /// The learner on all the folds, unless a first heat against a `leader` shows that to be a waste.
    fn trial(
        &self,
        learner: &AnyLearner,
        stride: usize,
        leader: Option<&Ranked>,
        data: &Dataset<'_>,
    ) -> Result<Result<Trial, Omission>, Error> {
        let mut splits = self.plan.splits()?;
        let thinned;
        if stride > 1 {
            let is_kept = one_date_in(stride, data)?;
            // A window that is shorter than the stride needs all its dates.
            thinned = splits
                .training_on(|row| is_kept[row])
                .unwrap_or_else(|_| splits.clone());
            splits = &thinned;
        }
        let rule = Rule {
            metric: Some(self.metric),
            one_se: self.comparison.one_se,
        };
        // The heat judges squared errors, which say little of a loss that only classifies or orders.
        let suits_heat = matches!(self.metric, Metric::Mspe | Metric::Brier | Metric::LogLoss);
        let Some((leader, last)) = leader.filter(|_| suits_heat).zip(heat::positions(splits))
        else {
            return learner.trial(data, splits, rule).map(Ok);
        };
        let heat_splits = splits.subset(last.clone());
        let heat = learner.trial(
            &data.quiet(),
            &heat_splits,
            Rule {
                one_se: false,
                ..rule
            },
        )?;
        let outcomes = self.plan.held_out_outcomes(&heat_splits);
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
            return learner.trial(data, splits, rule).map(Ok);
        }
        let mut trial = learner.trial(data, &splits.subset(0..last.start), rule)?;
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
        let (fold_loss, fold_std_error) = cv.loss_by(self.metric, data, splits)?;
        let mut assessment = Protocol {
            learner_splits: true,
            ..Protocol::default()
        }
        .judge(&learner, model, self.plan, started)?;
        // The folds of a model that chose by them flatter it, so they are not shown as a score.
        let chose = assessment.summary.tuning.is_some()
            || assessment.summary.selection.is_some()
            || name == BLEND;
        assessment.cv = (!chose).then_some(cv);
        Ok(Ranked {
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
            held_out,
        })
    }
}

/// Whether each row is of the first date, or of every `stride`-th after it.
fn one_date_in(stride: usize, data: &Dataset<'_>) -> Result<Vec<bool>, Error> {
    Ok(CrossSections::of(data)?
        .of_row()
        .iter()
        .map(|&date| (date as usize).is_multiple_of(stride))
        .collect())
}
