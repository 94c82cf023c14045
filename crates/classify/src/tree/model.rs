//! A fitted tree: its nodes, and what each leaf knows of its training rows.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, expect_length, first_non_finite};
use risk::{Dataset, Error, Forecast, Model, Schema, Statistic, Summary};
use serde::{Deserialize, Serialize, Serializer};

use super::nodes::Nodes;
use super::prune::{PruneBy, Pruning, PruningStep};
use super::rules::rules;
use super::stored::{ListedNodes, PackedNodes};
use super::tallied::TalliedTree;
use super::tallies::{PackedTallies, Tallies};
use crate::codes::{checked_codes, code_in_row, level_counts};
use crate::packed::Packed;

/// A fitted tree. Its probabilities are the class shares in a leaf, and of classes that tie it predicts the first.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct TreeModel {
    schema: Arc<Schema>,
    /// The schema's answer, which would otherwise take as long to get as one row takes to predict.
    has_levels: bool,
    nodes: Nodes,
    leaves: Tallies,
}

risk::model_kind!("tree", TreeModel);

impl TreeModel {
    /// The model of a whole tree.
    pub(super) fn unpruned(schema: &Arc<Schema>, tree: &TalliedTree) -> Self {
        Self::new(schema, tree.to_leaves(|_| false))
    }

    pub(super) fn new(schema: &Arc<Schema>, (nodes, leaves): (Nodes, Tallies)) -> Self {
        Self {
            schema: Arc::clone(schema),
            has_levels: schema.has_levels(),
            nodes,
            leaves,
        }
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.nodes.leaves()
    }

    /// The most splits between the root and a leaf.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.nodes.count()];
        for node in 0..depths.len() {
            self.nodes
                .children(node)
                .into_iter()
                .flatten()
                .for_each(|child| depths[child] = depths[node] + 1);
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// A number for the leaf that each row reaches.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    pub fn leaf_of_rows(&self, x: MatRef<'_, f64>) -> Result<Vec<usize>, Error> {
        let codes = checked_codes(&self.schema, x)?;
        let mut leaves = vec![0; x.nrows()];
        self.nodes
            .walk(codes.view(), false, |row, leaf| leaves[row] = leaf);
        Ok(leaves)
    }

    /// The predicted number, or index of the predicted class, for one row, without allocating.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    pub fn predict_row(&self, row: &[f64]) -> Result<f64, Error> {
        if row.len() != self.schema.width() || first_non_finite(row).is_some() {
            self.schema
                .check(MatRef::from_row_major_slice(row, 1, row.len()))?;
        }
        let leaf = if self.has_levels {
            self.nodes
                .leaf_of(|column| code_in_row(&self.schema, row, column))
        } else {
            self.nodes.leaf_of(|column| row[column])
        };
        Ok(self.prediction(leaf))
    }

    /// The nested subtrees that minimise training error + α × leaves, largest first.
    pub fn pruning_path(&self) -> Vec<PruningStep> {
        Pruning::of(&self.tallied(), PruneBy::ErrorRate).path()
    }

    /// The tree with its weakest links cut, until it has at most this many leaves, or one.
    pub fn pruned(&self, leaves: usize) -> Self {
        Self::new(
            &self.schema,
            Pruning::of(&self.tallied(), PruneBy::ErrorRate).at_most(leaves),
        )
    }

    fn tallied(&self) -> TalliedTree {
        TalliedTree::from_leaves(&self.nodes, &self.leaves)
    }

    fn is_regression(&self) -> bool {
        self.schema.classes().is_empty()
    }

    #[inline]
    fn prediction(&self, leaf: usize) -> f64 {
        self.leaves.prediction(self.nodes.leaf_number(leaf))
    }

    fn predict_codes(&self, codes: MatRef<'_, f64>, has_missing: bool) -> Vec<f64> {
        let mut values = vec![0.0; codes.nrows()];
        if !self.is_regression() && self.nodes.count() < codes.nrows() {
            // Finding the commonest class once a leaf is then cheaper than once a row.
            let of_node = |node| {
                if self.nodes.children(node).is_none() {
                    self.prediction(node)
                } else {
                    0.0
                }
            };
            let predictions: Vec<f64> = (0..self.nodes.count()).map(of_node).collect();
            self.nodes.walk(codes, has_missing, |row, leaf| {
                values[row] = predictions[leaf]
            });
        } else {
            self.nodes.walk(codes, has_missing, |row, leaf| {
                values[row] = self.prediction(leaf)
            });
        }
        values
    }

    fn forecast_codes(&self, codes: MatRef<'_, f64>, has_missing: bool) -> Result<Forecast, Error> {
        if self.is_regression() {
            return Ok(Forecast {
                values: self.predict_codes(codes, has_missing),
                probabilities: None,
            });
        }
        let mut shares = Matrix::zeros(codes.nrows(), self.schema.classes().len());
        self.nodes.walk(codes, has_missing, |row, leaf| {
            let entries = self.leaves.class_weights(self.nodes.leaf_number(leaf));
            let total: f64 = entries.iter().map(|&(_, weight)| weight).sum();
            entries
                .iter()
                .for_each(|&(class, weight)| shares[(row, class)] = weight / total);
        });
        Forecast::from_probabilities(shares)
    }
}

impl Model for TreeModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.forecast_codes(checked_codes(&self.schema, x)?.view(), false)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        Forecast::by_codes(&self.schema, data, |codes| {
            self.forecast_codes(codes, data.has_missing())
        })
    }

    fn predict(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        Ok(self.predict_codes(checked_codes(&self.schema, x)?.view(), false))
    }

    fn accepts_missing(&self) -> bool {
        true
    }

    fn summary(&self) -> Summary {
        let mut notes = Vec::new();
        if self.nodes.saw_missing() {
            notes.push(
                "Where a split does not mention missing values, they follow its heavier side."
                    .to_owned(),
            );
        }
        Summary {
            title: if self.is_regression() {
                "Regression tree"
            } else {
                "Classification tree"
            }
            .to_owned(),
            statistics: vec![
                Statistic::new("leaves", "leaves", self.leaves() as f64),
                Statistic::new("depth", "depth", self.depth() as f64),
            ],
            rules: rules(&self.schema, &self.tallied()),
            notes,
            ..Summary::default()
        }
    }
}

/// A tree in a file. Format 2 has `packed`, and format 1 has the other two.
#[derive(Serialize, Deserialize)]
struct Stored {
    schema: Arc<Schema>,
    packed: Option<Packed<(PackedNodes, PackedTallies)>>,
    #[serde(skip_serializing)]
    nodes: Option<ListedNodes>,
    /// For every node, the weight of each class, or its weight and mean.
    #[serde(skip_serializing)]
    tallies: Option<Vec<f64>>,
}

impl Serialize for TreeModel {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let packed = Packed((
            PackedNodes::pack(&self.nodes),
            PackedTallies::pack(&self.leaves),
        ));
        Stored {
            schema: Arc::clone(&self.schema),
            packed: Some(packed),
            nodes: None,
            tallies: None,
        }
        .serialize(to)
    }
}

impl TryFrom<Stored> for TreeModel {
    type Error = String;

    fn try_from(
        Stored {
            schema,
            packed,
            nodes,
            tallies,
        }: Stored,
    ) -> Result<Self, String> {
        match (packed, nodes, tallies) {
            (Some(Packed((nodes, leaves))), None, None) => {
                let nodes = nodes.unpack(&level_counts(&schema))?;
                let leaves = leaves.unpack()?;
                expect_length("leaves", leaves.count(), nodes.leaves())?;
                leaves.validate(schema.classes().len())?;
                Ok(Self::new(&schema, (nodes, leaves)))
            }
            (None, Some(nodes), Some(tallies)) => migrate(&schema, nodes, &tallies),
            _ => Err("a tree needs either `packed`, or `nodes` and `tallies`".to_owned()),
        }
    }
}

/// The tree that format 1 held.
fn migrate(schema: &Arc<Schema>, nodes: ListedNodes, listed: &[f64]) -> Result<TreeModel, String> {
    let (nodes, tally_of) = nodes.migrate(schema)?;
    let classes = schema.classes().len();
    let stride = if classes == 0 { 2 } else { classes };
    expect_length("node totals", listed.len(), nodes.count() * stride)?;
    let mut tallies = Tallies::new(classes);
    listed.chunks(stride).for_each(|tally| tallies.push(tally));
    tallies.validate(classes)?;
    Ok(TreeModel::unpruned(
        schema,
        &TalliedTree {
            nodes,
            tallies,
            tally_of,
        },
    ))
}
