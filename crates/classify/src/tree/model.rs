//! A fitted tree: its nodes, and what each knows of its training rows.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, expect_length, first_non_finite};
use risk::{Error, Forecast, Model, Schema, Statistic, Summary};
use serde::Serialize;

use super::nodes::Nodes;
use super::prune::{Pruning, PruningStep};

/// A fitted tree. Its probabilities are the class shares in a leaf, and of classes that tie it predicts the first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TreeModel {
    pub(super) schema: Arc<Schema>,
    pub(super) nodes: Nodes,
    /// For each node, the weight of each class, or its weight and mean.
    pub(super) tallies: Vec<f64>,
}

core_linalg::checked_deserialize!(TreeModel { schema, nodes, tallies });
risk::model_kind!("tree", TreeModel);

impl TreeModel {
    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.nodes.leaves()
    }

    /// The most splits between the root and a leaf.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.nodes.count()];
        for node in 0..depths.len() {
            self.nodes.children(node).into_iter().flatten().for_each(|child| depths[child] = depths[node] + 1);
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// A number for the leaf that each row reaches.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    pub fn leaf_of_rows(&self, x: MatRef<'_, f64>) -> Result<Vec<usize>, Error> {
        self.schema.check(x)?;
        let mut leaves = vec![0; x.nrows()];
        self.nodes.walk(x, |row, leaf| leaves[row] = leaf);
        Ok(leaves)
    }

    /// The predicted number, or index of the predicted class, for one row, without allocating.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    pub fn predict_row(&self, row: &[f64]) -> Result<f64, Error> {
        let x = MatRef::from_row_major_slice(row, 1, row.len());
        if row.len() != self.schema.width() || first_non_finite(row).is_some() {
            self.schema.check(x)?;
        }
        Ok(self.prediction(self.nodes.leaf_of(x)))
    }

    /// The nested subtrees that minimise training error + α × leaves, largest first.
    pub fn pruning_path(&self) -> Vec<PruningStep> {
        Pruning::of(self).path()
    }

    /// The tree with its weakest links cut, until it has at most this many leaves, or one.
    pub fn pruned(&self, leaves: usize) -> Self {
        Pruning::of(self).at_most(leaves)
    }

    fn stride(&self) -> usize {
        if self.is_regression() { 2 } else { self.schema.classes().len() }
    }

    pub(super) fn is_regression(&self) -> bool {
        self.schema.classes().is_empty()
    }

    pub(super) fn tally(&self, node: usize) -> &[f64] {
        &self.tallies[node * self.stride()..][..self.stride()]
    }

    pub(super) fn weight(&self, node: usize) -> f64 {
        if self.is_regression() { self.tally(node)[0] } else { self.tally(node).iter().sum() }
    }

    /// The node's mean, or its commonest class.
    pub(super) fn prediction(&self, node: usize) -> f64 {
        let tally = self.tally(node);
        match self.is_regression() {
            true => tally[1],
            false => {
                (1..tally.len()).fold(0, |best, class| if tally[class] > tally[best] { class } else { best }) as f64
            }
        }
    }

    fn validate(&self) -> Result<(), String> {
        self.nodes.validate(self.schema.width())?;
        expect_length("node totals", self.tallies.len(), self.nodes.count() * self.stride())?;
        let has_weight = (0..self.nodes.count()).all(|node| self.weight(node) > 0.0)
            && (self.is_regression() || self.tallies.iter().all(|&weight| weight >= 0.0));
        if has_weight { Ok(()) } else { Err("a node's weight is not positive".to_owned()) }
    }
}

impl Model for TreeModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        if self.is_regression() {
            return Ok(Forecast { values: self.predict(x)?, probabilities: None });
        }
        self.schema.check(x)?;
        let (classes, mut shares) = (self.stride(), Matrix::zeros(x.nrows(), self.stride()));
        self.nodes.walk(x, |row, leaf| {
            let tally = &self.tallies[leaf * classes..][..classes];
            let weight: f64 = tally.iter().sum();
            tally.iter().enumerate().for_each(|(class, own)| shares[(row, class)] = own / weight);
        });
        Forecast::from_probabilities(shares)
    }

    fn predict(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        self.schema.check(x)?;
        let mut values = vec![0.0; x.nrows()];
        if self.nodes.count() < x.nrows() {
            let of_node: Vec<f64> = (0..self.nodes.count()).map(|node| self.prediction(node)).collect();
            self.nodes.walk(x, |row, leaf| values[row] = of_node[leaf]);
        } else {
            self.nodes.walk(x, |row, leaf| values[row] = self.prediction(leaf));
        }
        Ok(values)
    }

    fn summary(&self) -> Summary {
        Summary {
            title: if self.is_regression() { "Regression tree" } else { "Classification tree" }.to_owned(),
            statistics: vec![
                Statistic::new("leaves", "leaves", self.leaves() as f64),
                Statistic::new("depth", "depth", self.depth() as f64),
            ],
            rules: super::rules::rules(self),
            ..Summary::default()
        }
    }
}
