//! The whole comparison repeated inside each fold, the choice of a model included.

use risk::{CrossValidation, Error, Forecast};

use super::ranked::{BLEND, Ranked};
use crate::Plan;

/// Gives each model its nested scores, and returns those of the procedure that picks one afresh in each fold.
/// `rank` fits the models on a fold's plan, and puts the best first.
pub(super) fn run(
    rank: impl Fn(&Plan<'_>) -> Result<Vec<Ranked>, Error> + Sync,
    plan: &Plan<'_>,
    ranking: &mut [Ranked],
) -> Result<CrossValidation, Error> {
    let data = &plan.training;
    let splits = plan.outer_splits()?;
    let folds: Vec<Vec<(String, Forecast)>> =
        splits.map(data, "repeating the comparison in each fold", |split| {
            let ranked = data.on_rows(&split.train_rows(), |training| {
                rank(&plan.of_fold(training.clone(), data.select(&split.test_rows())))
            })?;
            Ok(ranked
                .into_iter()
                .filter_map(|ranked| Some((ranked.name, ranked.assessment.test?.forecast)))
                .collect())
        })?;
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
