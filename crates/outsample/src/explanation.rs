//! What a model of any kind relies on: each term's importance on rows that it has not seen, and the shape of the chief ones.

use risk::{
    AnyLearner, AnyModel, Dataset, Error, FinalModel, Learner, Model, PartialDependence, Splitter,
    Tunable, partial_dependence, permutation_importance,
};

use crate::{Assessment, Folding, Plan};

/// Held-out rows that are shuffled. More would sharpen a ranking little, and each costs a forecast for every term.
const SHUFFLED_ROWS: usize = 5000;
/// The most folds that are fitted to get them.
const MOST_FOLDS: usize = 5;
/// The terms whose partial dependence is traced, which is as many plots as can be taken in at once.
const TRACED_TERMS: usize = 6;

/// Which terms matter to a model, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Each term's [`permutation_importance`].
    pub importances: Vec<(String, f64)>,
    /// The partial dependence on the most important ones.
    pub partial_dependence: Vec<PartialDependence>,
}

impl Explanation {
    /// That of the model which `learner` gave on this plan. Its unseen rows are those left out of its bags, if it is bagged and
    /// the rows are independent; otherwise the reserved ones; and failing those, the last of the `folds`.
    ///
    /// # Errors
    /// The model's, or the learner's in a fold.
    pub fn of(
        assessment: &Assessment,
        learner: &AnyLearner,
        plan: &Plan<'_>,
        folds: Folding,
        seed: u64,
    ) -> Result<Self, Error> {
        let model = &assessment.model;
        let training = &plan.training;
        let named = |rises: Vec<f64>| {
            training
                .schema()
                .terms()
                .iter()
                .map(|term| term.name.clone())
                .zip(rises)
                .collect()
        };
        let out_of_bag = plan
            .rows_are_independent()
            .then(|| model.importances(&plan.window_of(training)));
        let importances: Vec<(String, f64)> = match (out_of_bag, &plan.test) {
            (Some(importances), _) if !matches!(importances, Err(Error::Unsupported { .. })) => {
                importances?
            }
            (_, Some(test)) if test.schema().terms().len() == training.schema().terms().len() => {
                named(on_unseen(model.clone(), training, test, seed)?)
            }
            _ => named(match &assessment.summary.tuning {
                Some(tuning) => on_folds(
                    &learner.clone().at(tuning.chosen().clone()),
                    training,
                    folds,
                    seed,
                )?,
                None => on_folds(learner, training, folds, seed)?,
            }),
        };
        let mut chief: Vec<&(String, f64)> =
            importances.iter().filter(|(_, rise)| *rise > 0.0).collect();
        chief.sort_by(|a, b| b.1.total_cmp(&a.1));
        let schema = training.schema();
        let sample = training.thinned(SHUFFLED_ROWS);
        let traced = chief
            .iter()
            .filter_map(|(name, _)| schema.term(name).ok())
            .filter(|&term| schema.coded_columns_of(term).len() == 1);
        Ok(Self {
            partial_dependence: traced
                .take(TRACED_TERMS)
                .map(|term| partial_dependence(model, &sample, term))
                .collect::<Result<_, _>>()?,
            importances,
        })
    }
}

fn on_unseen(
    model: AnyModel,
    training: &Dataset<'_>,
    unseen: &Dataset<'_>,
    seed: u64,
) -> Result<Vec<f64>, Error> {
    permutation_importance(
        &FinalModel::new(model, training, unseen.has_missing())?,
        &unseen.thinned(SHUFFLED_ROWS),
        seed,
    )
}

fn on_folds(
    learner: &impl Learner<Model = AnyModel>,
    data: &Dataset<'_>,
    folds: Folding,
    seed: u64,
) -> Result<Vec<f64>, Error> {
    let splits = folds.split_coarsely(data)?;
    let count = splits.count();
    let wanted = SHUFFLED_ROWS
        .div_ceil(splits.get(count - 1).test_size())
        .min(MOST_FOLDS)
        .min(count);
    let of_folds =
        splits
            .subset(count - wanted..count)
            .map(data, "measuring importances", |split| {
                let test = data.select(&split.test_rows());
                let rises = |training: &Dataset<'_>| {
                    on_unseen(learner.fit(training)?, training, &test, seed)
                };
                (test.total_weight() > 0.0)
                    .then(|| data.on_rows(&split.train_rows(), rises))
                    .transpose()
            })?;
    let of_folds: Vec<Vec<f64>> = of_folds.into_iter().flatten().collect();
    let mean =
        |term: usize| of_folds.iter().map(|rises| rises[term]).sum::<f64>() / of_folds.len() as f64;
    of_folds
        .first()
        .map(|first| (0..first.len()).map(mean).collect())
        .ok_or(Error::Empty)
}
