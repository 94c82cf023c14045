//! The models that a comparison knows by name, and which of them it tries unasked.

use classify::prelude::*;
use glm::Logistic;
use linear::{ElasticNet, Lasso, Ols, Pcr, Ridge};

use super::cost::{Shape, duration};
use crate::{Folding, Plan, Preprocessing};

const FOR_NUMBERS: [&str; 8] = ["ols", "ridge", "lasso", "pcr", "tree", "knn", "forest", "boosting"];
const FOR_CLASSES: [&str; 10] =
    ["logistic", "ridge", "lasso", "lda", "qda", "naive-bayes", "tree", "knn", "forest", "boosting"];

const BOOSTING_ROUNDS: [usize; 12] = [3, 6, 10, 15, 22, 33, 50, 75, 110, 160, 230, 300];

/// The seconds of one core that a model may take unasked: this many, and more for each million cells.
const BUDGET: f64 = 30.0;
const BUDGET_PER_MILLION_CELLS: f64 = 7.0;

/// A learner with a name.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) name: String,
    pub(super) learner: AnyLearner,
}

impl Candidate {
    /// Any learner. One that predicts classes without probabilities counts as certain of each.
    pub fn new(name: impl Into<String>, learner: impl Tunable<Model: Into<AnyModel>> + 'static) -> Self {
        Self { name: name.into(), learner: AnyLearner::new(learner) }
    }

    /// A model that a comparison tries unasked, or `elastic-net` or `svm`, set up for data like these; `None` for any
    /// other name. For classes, the penalised names mean logistic regression.
    pub fn named(name: &str, data: &Dataset<'_>, folds: Folding, seed: u64) -> Option<Self> {
        let (rows, for_classes, logistic) = (data.nrows(), !data.schema().classes().is_empty(), Logistic::default());
        // Leaves of a few rows give poor probabilities and noisy means, and on many rows they are most of the work.
        let tree = Tree::default().min_leaf(5.max(rows / 2000));
        Some(match name {
            "ols" if for_classes => Self::new(name, RegressionRoute::new(Ols::default())),
            "pcr" if for_classes => Self::new(name, RegressionRoute::new(Pcr::default())),
            "ridge" if for_classes => Self::new(name, logistic.ridge()),
            "lasso" if for_classes => Self::new(name, logistic.lasso()),
            "elastic-net" if for_classes => Self::new(name, logistic.elastic_net(0.5)),
            "ols" => Self::new(name, Ols::default()),
            "pcr" => Self::new(name, Pcr::default()),
            "ridge" => Self::new(name, Ridge::default()),
            "lasso" => Self::new(name, Lasso::default()),
            "elastic-net" => Self::new(name, ElasticNet::default()),
            "logistic" => Self::new(name, logistic),
            "lda" => Self::new(name, Lda::default().shrinkage(Shrinkage::Auto)),
            "qda" => Self::new(name, Qda::default().shrinkage(Shrinkage::Auto)),
            "naive-bayes" => Self::new(name, NaiveBayes::default()),
            "tree" => Self::new(name, tree),
            "knn" => Self::new(name, Knn::default().seed(seed)),
            "svm" => Self::new(name, Svm::default().calibrated_on(folds)),
            "forest" => Self::new(name, Forest::new(if for_classes { Tree::default() } else { tree }).seed(seed)),
            "boosting" => {
                let boosting = Boosting::default().leaves(boosting_leaves(rows)).min_leaf((rows / 10).clamp(1, 20));
                Self::new(name, boosting.round_grid(BOOSTING_ROUNDS))
            }
            _ => return None,
        })
    }

    /// The models that suit a plan's data, and those that would be far too slow, with their reasons.
    ///
    /// # Errors
    /// If the rows cannot be folded or preprocessed.
    pub(super) fn usual(
        plan: &Plan<'_>,
        preprocessing: &Preprocessing,
        is_nested: bool,
        folds: Folding,
        seed: u64,
    ) -> Result<(Vec<Self>, super::LeftOut), Error> {
        let (data, scheme) = (&plan.training, plan.scheme().ok_or(Error::Empty)?);
        let (splits, schema) = (scheme.split(data)?, preprocessing.apply(&data.select(&[0]))?.0.schema().clone());
        let shape = Shape {
            rows: data.nrows() as f64,
            columns: schema.width() as f64,
            terms: schema.terms().len() as f64,
            classes: schema.classes().len() as f64,
            fits: 1.0 + splits.iter().map(|split| split.train_size() as f64).sum::<f64>() / data.nrows() as f64,
            folds: splits.count() as f64,
        };
        let budget = BUDGET + BUDGET_PER_MILLION_CELLS * shape.rows * shape.columns / 1e6;
        let (mut usual, mut slow) = (Vec::new(), Vec::new());
        for &name in if schema.classes().is_empty() { &FOR_NUMBERS[..] } else { &FOR_CLASSES[..] } {
            match shape.seconds(name) * if is_nested { shape.fits } else { 1.0 } {
                seconds if seconds <= budget => usual.extend(Self::named(name, data, folds, seed)),
                seconds => slow.push((
                    name.to_owned(),
                    format!("it would take roughly {} of one core; name it to run it anyway", duration(seconds)),
                )),
            }
        }
        Ok((usual, slow))
    }
}

pub(super) fn boosting_leaves(rows: usize) -> usize {
    if rows < 2000 { 6 } else { 31 }
}
