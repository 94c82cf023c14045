//! The blend of a contest's models, and its place among them.

use std::sync::Arc;
use std::time::Instant;

use risk::{AnyLearner, AnyModel, Dataset, Error, Estimate, Forecast, Schema, mean_over_time};

use super::contest::{Contest, Entrant};
use super::weights::ErrorProducts;
use super::{BASELINE, BLEND, Ranked};
use crate::blend::mix;
use crate::catalogue::ModelSpec;
use crate::{Blend, BlendModel};

/// The blend is chosen only if its loss on the folds is below the best single model's by this many standard errors of their
/// difference. That model's loss is the lowest of several, and so already flatters it.
const BLEND_MARGIN: f64 = 0.5;

/// A blend of some entrants, not yet scored.
pub(super) struct Mixture {
    pub spec: Option<ModelSpec>,
    pub learner: AnyLearner,
    pub model: AnyModel,
    pub members: Vec<(String, f64)>,
    pub stride: usize,
}

impl Entrant {
    pub fn can_join_a_blend(&self) -> bool {
        let assessment = &self.ranked.assessment;
        let is_of_numbers = assessment.train.scores.regression().is_some();
        self.ranked.name != BASELINE
            && (is_of_numbers || assessment.train.forecast.probabilities.is_some())
    }
}

impl Mixture {
    /// That of the entrants with these weights, unless it would have only one member.
    pub fn of(
        schema: &Arc<Schema>,
        weights: Vec<f64>,
        entrants: &[&Entrant],
    ) -> Result<Option<Self>, Error> {
        let mut members: Vec<(f64, &Entrant)> = weights
            .into_iter()
            .zip(entrants.iter().copied())
            .filter(|(weight, _)| *weight > 0.0)
            .collect();
        if members.len() < 2 {
            return Ok(None);
        }
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        let specs: Option<Vec<ModelSpec>> = members
            .iter()
            .map(|(_, entrant)| entrant.ranked.tuned_spec())
            .collect();
        let learners = members
            .iter()
            .map(|(weight, entrant)| (*weight, entrant.ranked.tuned_learner()));
        let models = members
            .iter()
            .map(|(weight, entrant)| (*weight, entrant.model.clone()));
        Ok(Some(Self {
            spec: specs.map(|specs| {
                ModelSpec::blend(members.iter().map(|(weight, _)| *weight).zip(&specs))
            }),
            learner: AnyLearner::new(Blend::new(learners)),
            model: BlendModel::new(schema, models.collect())?.into(),
            members: members
                .iter()
                .map(|(weight, entrant)| (entrant.ranked.name.clone(), *weight))
                .collect(),
            stride: members
                .iter()
                .map(|(_, entrant)| entrant.ranked.stride)
                .max()
                .unwrap_or(1),
        }))
    }
}

/// Where a blend goes in a ranking, given its `gain` on the first.
pub(super) fn place_of(blend: &Ranked, gain: Option<Estimate>, ranking: &[Ranked]) -> usize {
    let is_clearly_better = gain.is_some_and(|gain| gain.mean > BLEND_MARGIN * gain.std_error);
    ranking
        .partition_point(|ranked| ranked.fold_loss <= blend.fold_loss)
        .max(usize::from(!is_clearly_better))
}

impl Contest<'_, '_> {
    /// The entrants, which are in order, with their blend in its place.
    pub fn with_blend(&self, entrants: Vec<Entrant>) -> Result<Vec<Ranked>, Error> {
        let blend = self.blend(&entrants)?;
        let mut ranking: Vec<Ranked> = entrants.into_iter().map(|entrant| entrant.ranked).collect();
        if let Some(blend) = blend {
            ranking.insert(
                place_of(&blend, self.gain(&blend, &ranking[0])?, &ranking),
                blend,
            );
        }
        Ok(ranking)
    }

    /// The blend of the entrants, unless it would have only one member.
    fn blend(&self, entrants: &[Entrant]) -> Result<Option<Ranked>, Error> {
        let started = Instant::now();
        let data = &self.plan.training;
        let splits = self.plan.splits()?;
        let entrants: Vec<&Entrant> = entrants
            .iter()
            .filter(|entrant| entrant.can_join_a_blend())
            .collect();
        if entrants.len() < 2 || splits.count() < 2 {
            return Ok(None);
        }

        let outcomes: Vec<Dataset<'_>> = splits
            .iter()
            .map(|split| data.select_outcomes(&split.test_rows()))
            .collect();
        let forecasts: Vec<&[Forecast]> = entrants
            .iter()
            .map(|entrant| &entrant.ranked.held_out[..])
            .collect();
        let (weights, fold_weights) = ErrorProducts::of(&forecasts, &outcomes)?.weights();
        let Some(Mixture {
            spec,
            learner,
            model,
            members,
            stride,
        }) = Mixture::of(data.schema(), weights, &entrants)?
        else {
            return Ok(None);
        };
        let mix_fold = |(fold, weights): (usize, Vec<f64>)| {
            let of_members = forecasts.iter().map(|of_member| of_member[fold].clone());
            mix(
                weights.into_iter().zip(of_members),
                data.schema().classes().len(),
            )
        };
        let held_out = fold_weights
            .into_iter()
            .enumerate()
            .map(mix_fold)
            .collect::<Result<_, _>>()?;
        Ok(Some(Ranked {
            stride,
            members,
            ..self.score(BLEND, spec, learner, model, held_out, started)?
        }))
    }

    fn gain(&self, blend: &Ranked, single: &Ranked) -> Result<Option<Estimate>, Error> {
        let splits = self.plan.splits()?;
        let outcomes = self.plan.held_out_outcomes(splits);
        let classes = outcomes.schema().classes().len();
        let losses = |ranked: &Ranked| {
            self.metric.by_row_of_folds(
                &Forecast::concat(&ranked.held_out).with_probabilities(classes),
                &outcomes,
                &splits.test_sizes(),
            )
        };
        let gains: Vec<f64> = losses(single)?
            .iter()
            .zip(losses(blend)?)
            .map(|(single, blend)| single - blend)
            .collect();
        Ok(mean_over_time(&gains, &outcomes, self.plan.lags()))
    }
}
