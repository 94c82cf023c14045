//! The whole comparison repeated inside each fold, the choice of a model included.

use risk::{CrossValidation, Error, Forecast, Splits};

use super::Comparison;
use super::ranked::{BLEND, Ranked};
use crate::tasks::Work;
use crate::{Candidate, Plan};

/// For each split, each model's name and forecast, the best first.
pub(super) fn folds(
    comparison: &Comparison,
    candidates: &[Candidate],
    plan: &Plan<'_>,
    splits: &Splits,
) -> Result<Vec<Vec<(String, Forecast)>>, Error> {
    let data = &plan.training;
    splits.map_anywhere(data, "repeating the comparison in each fold", |split| {
        let (ranked, _) = data.on_rows(&split.train_rows(), |training| {
            let plan = plan.of_fold(training.clone(), data.select(&split.test_rows()));
            comparison.contest(&plan, None).rank(candidates)
        })?;
        Ok(ranked
            .into_iter()
            .filter_map(|ranked| Some((ranked.name, ranked.assessment.test?.forecast)))
            .collect())
    })
}

/// Gives each model its nested scores, and returns those of the procedure that picks one of the `candidates` afresh in each fold.
pub(super) fn run(
    comparison: &Comparison,
    candidates: &[Candidate],
    plan: &Plan<'_>,
    ranking: &mut [Ranked],
) -> Result<CrossValidation, Error> {
    let data = &plan.training;
    let mut splits = plan.outer_splits()?;
    // A worker can make only the catalogue's models.
    let models: Option<Vec<String>> = candidates
        .iter()
        .map(|candidate| candidate.spec.as_ref().map(|_| candidate.name.clone()))
        .collect();
    if let Some((cluster, models)) = comparison.cluster.clone().zip(models) {
        splits = splits.sent(move |tasks| {
            cluster.messages(tasks.iter().map(|fold| Work::OuterFold {
                models: models.clone(),
                fold: fold.clone(),
            }))
        });
    }
    let folds = folds(comparison, candidates, plan, &splits)?;

    for ranked in ranking {
        let in_fold = |fold: &Vec<(String, Forecast)>| {
            // Where the blend has one member, it is the winner.
            fold.iter()
                .find(|(name, _)| *name == ranked.name)
                .or(fold.first().filter(|_| ranked.name == BLEND))
                .map(|(_, forecast)| forecast.clone())
        };
        let forecasts: Option<Vec<Forecast>> = folds.iter().map(in_fold).collect();
        ranked.assessment.cv = forecasts
            .map(|forecasts| CrossValidation::of(data, &splits, &forecasts))
            .transpose()?;
    }
    let classes = data.schema().classes().len();
    let winners: Vec<Forecast> = folds
        .into_iter()
        .map(|mut fold| fold.swap_remove(0).1.with_probabilities(classes))
        .collect();
    CrossValidation::of(data, &splits, &winners)
}
