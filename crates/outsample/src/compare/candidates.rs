//! The models that a comparison knows by name, which of them it tries unasked, and roughly what each costs.
//!
//! Costs are formulas in the data's shape, not timings, so the same data always meet the same models.

use classify::prelude::*;
use glm::Logistic;
use linear::{ElasticNet, Lasso, Ols, Pcr, Ridge};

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
    pub(super) name: &'static str,
    pub(super) learner: AnyLearner,
}

impl Candidate {
    /// Any learner. One that predicts classes without probabilities counts as certain of each.
    pub fn new(name: &'static str, learner: impl Tunable<Model: Into<AnyModel>> + 'static) -> Self {
        Self { name, learner: AnyLearner::new(learner) }
    }

    /// A model that a comparison tries unasked, or `elastic-net` or `svm`, set up for data like these; `None` for any
    /// other name. For classes, the penalised names mean logistic regression.
    pub fn named(name: &'static str, data: &Dataset<'_>, folds: Folding, seed: u64) -> Option<Self> {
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
                    name,
                    format!("it would take roughly {} of one core; name it to run it anyway", duration(seconds)),
                )),
            }
        }
        Ok((usual, slow))
    }
}

fn boosting_leaves(rows: usize) -> usize {
    if rows < 2000 { 6 } else { 31 }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.0} seconds"),
        ..6000.0 => format!("{:.0} minutes", seconds / 60.0),
        _ => format!("{:.0} hours", seconds / 3600.0),
    }
}

struct Shape {
    rows: f64,
    columns: f64,
    /// What a tree can split on.
    terms: f64,
    classes: f64,
    /// The rows fitted over all the folds and the refit, as a multiple of `rows`.
    fits: f64,
    folds: f64,
}

impl Shape {
    /// The time on one core to tune and refit, from each method's cost and its measured nanoseconds for a unit of work.
    fn seconds(&self, name: &str) -> f64 {
        let &Self { rows: n, columns: k, terms, classes, fits, folds } = self;
        let (side, depth, equations) = (n.min(k), n.log2().max(1.0), if classes > 2.0 { classes } else { 1.0 });
        let (products, factors, lookups) = (n * k * side, folds * side.powi(3), (k - terms) * n);
        let nanoseconds = match name {
            "ols" => 0.05 * fits * products,
            "ridge" | "pcr" | "lasso" if classes == 0.0 => {
                0.1 * products + 0.2 * factors + 50.0 * fits * n * k * f64::from(k > n)
            }
            "ridge" | "lasso" => {
                let (dense, m) = (if name == "ridge" { side } else { side.min(500.0) } * equations, equations * k);
                fits * (n * (250.0 * m + 10_000.0 + 0.5 * dense * dense)) + folds * 4.0 * dense.powi(3)
            }
            "logistic" => fits * (products * equations * equations + 10.0 * n * k * equations),
            "lda" | "qda" => 0.15 * fits * n * k * k + 0.1 * folds * classes * k.powi(3),
            "naive-bayes" => 10.0 * fits * n * k,
            "tree" => (fits + 1.0) * (10.0 * n * terms * depth + 20.0 * lookups),
            "knn" if k <= 6.0 => 60_000.0 * fits * n,
            "knn" => 2.0 * n * (n * (0.08 * k + 0.5) + 30_000.0),
            "forest" => 200.0 * (fits * n * depth * (10.0 * terms.sqrt() + 20.0) + 10.0 * lookups),
            _ => {
                let bins = folds * boosting_leaves(n as usize) as f64 * terms * 1000.0;
                300.0 * equations * (fits * n * (1.5 * terms + 30.0) + bins + 2.0 * lookups)
            }
        };
        nanoseconds / 1e9
    }
}
