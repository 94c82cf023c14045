//! The blend of a contest's models, and its place among them.

use std::time::Instant;

use risk::{AnyLearner, Dataset, Error, Forecast, mean_over_time};

use super::contest::{Contest, Entrant};
use super::weights::ErrorProducts;
use super::{BASELINE, BLEND, Ranked};
use crate::blend::mix;
use crate::catalogue::ModelSpec;
use crate::{Blend, BlendModel};

/// The blend is chosen only if its loss on the folds is below the best single model's by this many standard errors of their
/// difference. That model's loss is the lowest of several, and so already flatters it.
const BLEND_MARGIN: f64 = 0.5;

impl Contest<'_, '_> {
    /// The entrants, which are in order, with their blend in its place.
    pub fn with_blend(&self, entrants: Vec<Entrant>) -> Result<Vec<Ranked>, Error> {
        let blend = self.blend(&entrants)?;
        let mut ranking: Vec<Ranked> = entrants.into_iter().map(|entrant| entrant.ranked).collect();
        if let Some(blend) = blend {
            let first_allowed = usize::from(!self.is_clearly_better(&blend, &ranking[0])?);
            let place = ranking.partition_point(|ranked| ranked.fold_loss <= blend.fold_loss);
            ranking.insert(place.max(first_allowed), blend);
        }
        Ok(ranking)
    }

    /// The blend of the entrants, unless it would have only one member.
    fn blend(&self, entrants: &[Entrant]) -> Result<Option<Ranked>, Error> {
        let started = Instant::now();
        let data = &self.plan.training;
        let splits = self.plan.splits()?;
        let classes = data.schema().classes().len();
        let can_join = |Entrant { ranked, .. }: &&Entrant| {
            ranked.name != BASELINE
                && (classes == 0 || ranked.assessment.train.forecast.probabilities.is_some())
        };
        let entrants: Vec<&Entrant> = entrants.iter().filter(can_join).collect();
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
        let mut members: Vec<(f64, &Entrant)> = weights
            .into_iter()
            .zip(entrants)
            .filter(|(weight, _)| *weight > 0.0)
            .collect();
        if members.len() < 2 {
            return Ok(None);
        }
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mix_fold = |(fold, weights): (usize, Vec<f64>)| {
            mix(
                weights
                    .into_iter()
                    .zip(forecasts.iter().map(|of_member| of_member[fold].clone())),
                classes,
            )
        };
        let held_out = fold_weights
            .into_iter()
            .enumerate()
            .map(mix_fold)
            .collect::<Result<_, _>>()?;
        let specs: Option<Vec<ModelSpec>> = members
            .iter()
            .map(|(_, entrant)| entrant.ranked.tuned_spec())
            .collect();
        let spec = specs
            .map(|specs| ModelSpec::blend(members.iter().map(|(weight, _)| *weight).zip(&specs)));
        let learner = AnyLearner::new(Blend::new(
            members
                .iter()
                .map(|(weight, entrant)| (*weight, entrant.ranked.tuned_learner())),
        ));
        let model = BlendModel::new(
            data.schema(),
            members
                .iter()
                .map(|(weight, entrant)| (*weight, entrant.model.clone()))
                .collect(),
        )?;
        Ok(Some(Ranked {
            stride: members
                .iter()
                .map(|(_, entrant)| entrant.ranked.stride)
                .max()
                .unwrap_or(1),
            members: members
                .iter()
                .map(|(weight, entrant)| (entrant.ranked.name.clone(), *weight))
                .collect(),
            ..self.score(BLEND, spec, learner, model.into(), held_out, started)?
        }))
    }

    fn is_clearly_better(&self, blend: &Ranked, single: &Ranked) -> Result<bool, Error> {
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
        Ok(mean_over_time(&gains, &outcomes, self.plan.lags())
            .is_some_and(|gain| gain.mean > BLEND_MARGIN * gain.std_error))
    }
}
