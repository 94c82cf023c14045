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

pub(crate) use grow::move_right;
pub use impurity::Impurity;
pub use model::TreeModel;
pub use prune::PruningStep;
use risk::authoring::Refitter;
use risk::{Dataset, Error, Learner, Setting, Simpler, Tunable};

use crate::checks::{Choices, count, non_negative};
use crate::classes::labelled_sample;
use nodes::Feature;
use prune::Pruning;
use ranks::{MAX_ROWS, Ranked};

/// Beyond ten leaves, each size that tuning tries is at least this much larger than the one before.
const SIZE_STEP: f64 = 1.1;

const SIZES: Choices = Choices::open("leaves", Simpler::Smaller);

/// A decision tree. Give it a number of [`leaves`](Self::leaves), have one [`tuned`](Tunable::tuned), or leave it
/// [`unpruned`](Self::unpruned). A categorical term is split by sets of its levels.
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
    impurity: Impurity,
    max_depth: Option<usize>,
    min_leaf: usize,
    min_split: usize,
    min_gain: f64,
    /// `None` keeps every leaf.
    leaves: Option<Choices>,
    pub(crate) candidates: Option<usize>,
}

impl Default for Tree {
    fn default() -> Self {
        let leaves = Some(SIZES);
        Self {
            impurity: Impurity::Gini,
            max_depth: None,
            min_leaf: 1,
            min_split: 2,
            min_gain: 0.0,
            leaves,
            candidates: None,
        }
    }
}

impl Tree {
    /// What the splits minimise, for classes.
    pub fn impurity(self, impurity: Impurity) -> Self {
        Self { impurity, ..self }
    }

    /// The most splits between the root and a leaf.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth: Some(max_depth), ..self }
    }

    /// The fewest rows in a leaf; 1 by default. Counts count as copies, and relative weights not at all.
    pub fn min_leaf(self, min_leaf: usize) -> Self {
        Self { min_leaf, ..self }
    }

    /// The fewest rows in a node that is split; 2 by default.
    pub fn min_split(self, min_split: usize) -> Self {
        Self { min_split, ..self }
    }

    /// The least that a split must gain, as a share of the root's impurity; 0 by default.
    pub fn min_gain(self, min_gain: f64) -> Self {
        Self { min_gain, ..self }
    }

    /// Prunes to at most this many leaves.
    pub fn leaves(self, leaves: usize) -> Self {
        self.leaf_grid([leaves])
    }

    /// The sizes to tune over, in place of those on the pruning path.
    pub fn leaf_grid(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        Self { leaves: Some(SIZES.of_counts(sizes)), ..self }
    }

    /// Keeps every leaf, so that there is nothing to tune.
    pub fn unpruned(self) -> Self {
        Self { leaves: None, ..self }
    }

    fn rank(&self, data: &Dataset<'_>) -> Result<Vec<Ranked>, Error> {
        labelled_sample(data)?;
        count("min_leaf", self.min_leaf, usize::MAX)?;
        non_negative("min_gain", self.min_gain)?;
        rank_features(data)
    }

    fn grow(&self, data: &Dataset<'_>) -> Result<TreeModel, Error> {
        grow::grow(self, data, &self.rank(data)?, 0)
    }
}

pub(crate) fn rank_features(data: &Dataset<'_>) -> Result<Vec<Ranked>, Error> {
    if data.nrows() > MAX_ROWS {
        return Err(Error::TooLarge {
            what: "rows in a tree",
            size: data.nrows(),
            limit: MAX_ROWS,
            remedy: "fit a sample of them",
        });
    }
    Ok(Ranked::all(Feature::all(data.schema()), data.try_x()?))
}

impl Learner for Tree {
    type Model = TreeModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<TreeModel, Error> {
        self.refitter(data)?(data, 0)
    }

    fn refitter<'a>(&'a self, data: &Dataset<'_>) -> Result<Refitter<'a, TreeModel>, Error> {
        let (size, features) = (self.leaves.as_ref().map(Choices::only_count).transpose()?, self.rank(data)?);
        Ok(Box::new(move |reweighted, seed| {
            let tree = grow::grow(self, reweighted, &features, seed)?;
            Ok(match size {
                Some(leaves) => tree.pruned(leaves),
                None => tree,
            })
        }))
    }
}

impl Tunable for Tree {
    fn has_choices(&self) -> bool {
        self.leaves.as_ref().is_some_and(Choices::is_open)
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let Some(leaves) = &self.leaves else { return Ok(vec![Setting::default()]) };
        leaves.grid(|| {
            let mut sizes: Vec<f64> =
                self.grow(data)?.pruning_path().iter().rev().map(|step| step.leaves as f64).collect();
            sizes.dedup_by(|next, kept| *next < SIZE_STEP * *kept);
            Ok(sizes)
        })
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<TreeModel>, Error> {
        let tree = self.grow(data)?;
        let Some(leaves) = &self.leaves else { return Ok(vec![tree; grid.len()]) };
        let pruning = Pruning::of(&tree);
        Ok(leaves.counts_in(grid, usize::MAX)?.into_iter().map(|leaves| pruning.at_most(leaves)).collect())
    }
}
