//! Trees for classes and for numbers: grown greedily, then pruned by cost-complexity.

mod grow;
mod impurity;
mod model;
pub(crate) mod nodes;
mod prune;
pub(crate) mod ranks;
mod rules;
mod scan;
mod split;
pub(crate) mod stored;
mod tallied;
mod tallies;

pub(crate) use grow::move_right;
pub use impurity::Impurity;
pub use model::TreeModel;
pub use prune::{PruneBy, PruningStep};
use risk::authoring::Refitter;
use risk::{Dataset, Error, Learner, Metric, Setting, Simpler, Tunable};

use crate::checks::{Choices, count, non_negative};
use grow::{Growth, grow};
use prune::Pruning;
use ranks::Features;
use tallied::TalliedTree;

/// Beyond ten leaves, each size that tuning tries is at least this much larger than the one before. Closer sizes differ
/// by less than the noise of cross-validation, and each costs a forecast in every fold.
const SIZE_STEP: f64 = 1.1;

const SIZES: Choices = Choices::open("leaves", Simpler::Smaller);

/// A decision tree. Give it a number of [`leaves`](Self::leaves), have one [`tuned`](Tunable::tuned), or leave it
/// [`unpruned`](Self::unpruned). A categorical term is split by sets of its levels, and each split learns where
/// missing numbers go.
///
/// ```
/// use classify::prelude::*;
///
/// let age = Matrix::from_columns(&[[20.0, 30.0, 40.0, 50.0]]);
/// let data = Dataset::classified(&age, &["no", "no", "yes", "yes"])?.with_names(["age"])?;
/// assert!(Tree::default().unpruned().fit(&data)?.to_string().contains("age ≤ 35"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    growth: Growth,
    /// `None` keeps every leaf.
    leaves: Option<Choices>,
    prune_by: Option<PruneBy>,
}

impl Default for Tree {
    fn default() -> Self {
        let growth = Growth {
            impurity: Impurity::Gini,
            max_depth: None,
            min_leaf: None,
            min_split: 2,
            min_gain: 0.0,
            candidates: None,
        };
        Self {
            growth,
            leaves: Some(SIZES),
            prune_by: None,
        }
    }
}

impl Tree {
    /// What the splits minimise, for classes.
    pub fn impurity(self, impurity: Impurity) -> Self {
        Self {
            growth: Growth {
                impurity,
                ..self.growth
            },
            ..self
        }
    }

    /// The most splits between the root and a leaf.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self {
            growth: Growth {
                max_depth: Some(max_depth),
                ..self.growth
            },
            ..self
        }
    }

    /// The fewest rows in a leaf; 1 by default, and 5 in a forest for a number. Counts count as copies, and relative weights not at all.
    pub fn min_leaf(self, min_leaf: usize) -> Self {
        Self {
            growth: Growth {
                min_leaf: Some(min_leaf),
                ..self.growth
            },
            ..self
        }
    }

    /// The fewest rows in a node that is split; 2 by default.
    pub fn min_split(self, min_split: usize) -> Self {
        Self {
            growth: Growth {
                min_split,
                ..self.growth
            },
            ..self
        }
    }

    /// The least that a split must gain, as a share of the root's impurity; 0 by default.
    pub fn min_gain(self, min_gain: f64) -> Self {
        Self {
            growth: Growth {
                min_gain,
                ..self.growth
            },
            ..self
        }
    }

    /// Prunes to at most this many leaves.
    pub fn leaves(self, leaves: usize) -> Self {
        self.leaf_grid([leaves])
    }

    /// The sizes to tune over, in place of those on the pruning path.
    pub fn leaf_grid(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        Self {
            leaves: Some(SIZES.of_counts(sizes)),
            ..self
        }
    }

    /// The loss that a tree for classes is pruned and tuned by. By default it is the Brier score, or the error rate if sizes are given.
    pub fn prune_by(self, loss: PruneBy) -> Self {
        Self {
            prune_by: Some(loss),
            ..self
        }
    }

    /// Keeps every leaf, so that there is nothing to tune.
    pub fn unpruned(self) -> Self {
        Self {
            leaves: None,
            ..self
        }
    }

    /// Draws this many features at each split, as in a forest, whose leaves have `usual_leaf` rows unless the tree says otherwise.
    pub(crate) fn in_forest(self, candidates: usize, usual_leaf: usize) -> Self {
        Self {
            growth: Growth {
                candidates: Some(candidates),
                min_leaf: self.growth.min_leaf.or(Some(usual_leaf)),
                ..self.growth
            },
            ..self
        }
    }

    fn pruning_loss(&self) -> PruneBy {
        self.prune_by.unwrap_or(if self.leaves == Some(SIZES) {
            PruneBy::Brier
        } else {
            PruneBy::ErrorRate
        })
    }

    fn rank(&self, data: &Dataset<'_>) -> Result<Features, Error> {
        data.check_outcomes()?;
        count("min_leaf", self.growth.min_leaf.unwrap_or(1), usize::MAX)?;
        non_negative("min_gain", self.growth.min_gain)?;
        Features::of(data)
    }

    fn grow(&self, data: &Dataset<'_>) -> Result<TalliedTree, Error> {
        grow(&self.growth, data, &self.rank(data)?, 0)
    }
}

impl Learner for Tree {
    type Model = TreeModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<TreeModel, Error> {
        self.refitter(data)?(data, 0)
    }

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        match self.pruning_loss() {
            PruneBy::Brier => Metric::proper_for(data.schema()),
            PruneBy::ErrorRate => Metric::usual_for(data.schema()),
        }
    }

    fn refitter<'a>(&'a self, data: &Dataset<'_>) -> Result<Refitter<'a, TreeModel>, Error> {
        let size = self.leaves.as_ref().map(Choices::only_count).transpose()?;
        let features = self.rank(data)?;
        Ok(Box::new(move |reweighted, seed| {
            let tree = grow(&self.growth, reweighted, &features, seed)?;
            Ok(match size {
                Some(leaves) => TreeModel::new(
                    reweighted.schema(),
                    Pruning::of(&tree, self.pruning_loss()).at_most(leaves),
                ),
                None => TreeModel::unpruned(reweighted.schema(), &tree),
            })
        }))
    }
}

impl Tunable for Tree {
    fn has_choices(&self) -> bool {
        self.leaves.as_ref().is_some_and(Choices::is_open)
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let Some(leaves) = &self.leaves else {
            return Ok(vec![Setting::default()]);
        };
        leaves.grid(|| {
            let mut sizes: Vec<f64> = Pruning::of(&self.grow(data)?, self.pruning_loss())
                .path()
                .iter()
                .rev()
                .map(|step| step.leaves as f64)
                .collect();
            sizes.dedup_by(|next, kept| *next < SIZE_STEP * *kept);
            Ok(sizes)
        })
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<TreeModel>, Error> {
        let tree = self.grow(data)?;
        let Some(leaves) = &self.leaves else {
            return Ok(vec![TreeModel::unpruned(data.schema(), &tree); grid.len()]);
        };
        let pruning = Pruning::of(&tree, self.pruning_loss());
        let sizes = leaves.counts_in(grid, usize::MAX)?;
        Ok(sizes
            .into_iter()
            .map(|leaves| TreeModel::new(data.schema(), pruning.at_most(leaves)))
            .collect())
    }
}
