//! Bagging: fit a learner to many bootstrap samples, and average the fits.
//!
//! A forest bags trees that each see a fresh draw of the features at every split. Cost: one fit a bag.
//! Invariant: each bag has its own random stream, so the thread count changes no bit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use risk::{Dataset, Error, Learner, Progress, Tunable};

use super::bagged::BaggedModel;
use super::bags::{Bag, fingerprint};
use crate::checks::{MAX_MEMBERS, count};
use crate::tree::{Tree, TreeModel};

/// The fewest rows in a leaf of a forest for a number. Smaller leaves mostly fit the noise.
const LEAF_FOR_NUMBERS: usize = 5;
/// A small table gets leaves small enough to make this many.
const FEWEST_LEAVES: usize = 40;

/// Bootstrap aggregation of any learner.
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_fn(40, 1, |i, _| i as f64);
/// let data = Dataset::classified(&x, &(0..40).map(|i| i >= 20).collect::<Vec<_>>())?;
/// let model = Bagging::new(Lda::default()).bags(25).fit(&data)?;
/// assert!(model.out_of_bag(&data)?.loss < Some(0.2));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Bagging<L> {
    learner: L,
    bags: usize,
    seed: u64,
}

impl<L: Learner> Bagging<L> {
    /// 200 bootstrap fits of `learner`.
    pub fn new(learner: L) -> Self {
        Self {
            learner,
            bags: 200,
            seed: 0,
        }
    }

    /// The number of bootstrap samples.
    pub fn bags(self, bags: usize) -> Self {
        Self { bags, ..self }
    }

    /// The seed that draws them.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl<L: Learner> Learner for Bagging<L> {
    type Model = BaggedModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        data.check_outcomes()?;
        // Every bag reads the rows, so streamed ones are brought into memory once.
        data.codes()?;
        let total = count("the number of bags", self.bags, MAX_MEMBERS)?;
        let finished = AtomicUsize::new(0);
        let refit = self.learner.refitter(data)?;
        let member = |number: usize| {
            core_linalg::checkpoint();
            let bag = Bag::draw(data, self.seed, number)?;
            let model = refit(&bag.apply(data)?, bag.seed);
            data.report(Progress {
                stage: "bagging",
                done: finished.fetch_add(1, Ordering::Relaxed) + 1,
                total,
            });
            model
        };
        let members: Vec<Result<L::Model, Error>> = (0..total)
            .into_par_iter()
            .with_max_len(1)
            .map(member)
            .collect();
        let members = members.into_iter().collect::<Result<_, _>>()?;
        Ok(BaggedModel {
            schema: Arc::clone(data.schema()),
            members,
            seed: self.seed,
            fingerprint: fingerprint(data)?,
            candidates: None,
        })
    }
}

impl<L: Learner> Tunable for Bagging<L> {}

/// A random forest, for classes or a number.
///
/// ```
/// use classify::prelude::*;
///
/// let x = Matrix::from_fn(200, 3, |i, j| ((i * i * (j + 1)) as f64).sin());
/// let data = Dataset::new(&x, &x.column(1).iter().map(|x| x * x).collect::<Vec<_>>())?;
/// let importance = Forest::default().trees(30).fit(&data)?.importances(&data)?;
/// assert!(importance[1].1 > importance[2].1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    bagging: Bagging<Tree>,
    candidates: Option<usize>,
}

impl Default for Forest {
    fn default() -> Self {
        Self::new(Tree::default())
    }
}

impl Forest {
    /// 200 trees grown as `tree` says, and not pruned.
    pub fn new(tree: Tree) -> Self {
        Self {
            bagging: Bagging::new(tree.unpruned()),
            candidates: None,
        }
    }

    /// The number of trees.
    pub fn trees(self, trees: usize) -> Self {
        Self {
            bagging: self.bagging.bags(trees),
            ..self
        }
    }

    /// The number of features drawn at each split, in place of ⌊√k⌋ for classes and ⌈k/2⌉ for a number. A categorical term is one feature.
    pub fn candidates(self, candidates: usize) -> Self {
        Self {
            candidates: Some(candidates),
            ..self
        }
    }

    /// The seed that draws the rows and the candidates.
    pub fn seed(self, seed: u64) -> Self {
        Self {
            bagging: self.bagging.seed(seed),
            ..self
        }
    }
}

impl Learner for Forest {
    type Model = BaggedModel<TreeModel>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        let features = data.schema().coded_width().max(1);
        // A vote only needs each tree to lean the right way. A mean keeps the bias of every split that missed the columns that matter.
        let (usual, leaf) = match data.schema().classes() {
            [] => (
                features.div_ceil(2),
                (data.observations() as usize / FEWEST_LEAVES).clamp(1, LEAF_FOR_NUMBERS),
            ),
            _ => (features.isqrt(), 1),
        };
        let candidates = count("candidates", self.candidates.unwrap_or(usual), features)?;
        let bagging = Bagging {
            learner: self.bagging.learner.clone().in_forest(candidates, leaf),
            ..self.bagging
        };
        Ok(BaggedModel {
            candidates: Some(candidates),
            ..bagging.fit(data)?
        })
    }
}

impl Tunable for Forest {}
