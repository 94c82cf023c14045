//! A fitted gradient-boosting model: a constant and a sum of trees for each score.

use std::sync::Arc;

use core_linalg::{MatRef, Sample, expect_length};
use risk::{Dataset, Error, Forecast, Model, Schema, Statistic, Summary};
use serde::{Deserialize, Serialize, Serializer};

use crate::classes::{check_present_or_none, from_outputs, outputs_for};
use crate::codes::{checked_codes, level_counts};
use crate::packed::{Numbers, Packed};
use crate::tree::nodes::{Nodes, WALKING_ROWS};
use crate::tree::stored::{ListedNodes, PackedNodes};

/// A fitted gradient-boosting model.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct BoostingModel {
    schema: Arc<Schema>,
    /// The classes that the training rows had; none for a number.
    pub(super) classes: Vec<usize>,
    baselines: Vec<f64>,
    /// Round by round, a tree for each score.
    pub(super) stages: Vec<Stage>,
    pub(super) held_out_losses: Vec<f64>,
    /// Whether it was to stop early, but its rows allowed no fold.
    pub(super) lacked_folds: bool,
    /// False for a model from format 1, which did not record the heavier side of each split.
    accepts_missing: bool,
}

risk::model_kind!("boosting", BoostingModel);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stage {
    nodes: Nodes,
    /// For each node, so that a walk needs no further look-up; 0 unless it is a leaf.
    values: Vec<f64>,
}

impl Stage {
    /// This tree with these values for its nodes, numbered as they will be after saving and loading.
    pub fn new(nodes: &Nodes, values: &[f64]) -> Self {
        let order = nodes.preorder(|_| false);
        let renumbered =
            Nodes::from_preorder(order.len(), order.iter().map(|&node| nodes.test(node)));
        Self::from_leaves(
            renumbered.expect("it was a tree"),
            &leaf_values(nodes, values),
        )
    }

    fn from_leaves(nodes: Nodes, leaves: &[f64]) -> Self {
        let value = |node| {
            if nodes.children(node).is_none() {
                leaves[nodes.leaf_number(node)]
            } else {
                0.0
            }
        };
        Self {
            values: (0..nodes.count()).map(value).collect(),
            nodes,
        }
    }
}

/// The values of the leaves, from left to right.
fn leaf_values(nodes: &Nodes, values: &[f64]) -> Vec<f64> {
    let leaves = nodes
        .preorder(|_| false)
        .into_iter()
        .filter(|&node| nodes.children(node).is_none());
    leaves.map(|leaf| values[leaf]).collect()
}

impl BoostingModel {
    /// The model before any round.
    pub(super) fn constant(schema: Arc<Schema>, classes: Vec<usize>, baselines: Vec<f64>) -> Self {
        Self {
            schema,
            classes,
            baselines,
            stages: Vec::new(),
            held_out_losses: Vec::new(),
            lacked_folds: false,
            accepts_missing: true,
        }
    }

    /// The number of rounds.
    pub fn rounds(&self) -> usize {
        self.stages.len() / self.baselines.len()
    }

    /// The losses by which early stopping chose the rounds, from none onward. They are empty if the number was given,
    /// or no rows could be held out.
    pub fn held_out_losses(&self) -> &[f64] {
        &self.held_out_losses
    }

    pub(super) fn first_rounds(&self, rounds: usize) -> Self {
        let mut shorter = self.clone();
        shorter.stages.truncate(rounds * self.baselines.len());
        shorter
    }

    pub(super) fn starting_scores(&self, rows: usize) -> Vec<Vec<f64>> {
        self.baselines
            .iter()
            .map(|&baseline| vec![baseline; rows])
            .collect()
    }

    /// Adds the trees from round `first` on.
    pub(super) fn add_rounds(
        &self,
        first: usize,
        codes: MatRef<'_, f64>,
        has_missing: bool,
        scores: &mut [Vec<f64>],
    ) {
        for (index, stage) in self.stages.iter().enumerate().skip(first * scores.len()) {
            let scores = &mut scores[index % self.baselines.len()];
            stage.nodes.walk(codes, has_missing, |row, leaf| {
                scores[row] += stage.values[leaf]
            });
        }
    }

    pub(super) fn forecast_from(&self, scores: &[Vec<f64>]) -> Result<Forecast, Error> {
        from_outputs(&self.schema, &self.classes, scores)
    }

    fn forecast_codes(&self, codes: MatRef<'_, f64>, has_missing: bool) -> Result<Forecast, Error> {
        let blocks = Sample::new(codes, None, None).map_chunks(WALKING_ROWS, |_, rows| {
            let mut scores = self.starting_scores(rows.len());
            self.add_rounds(
                0,
                codes.subrows(rows.start, rows.len()),
                has_missing,
                &mut scores,
            );
            scores
        });
        let whole = |score: usize| {
            blocks
                .iter()
                .flat_map(|block| &block[score])
                .copied()
                .collect()
        };
        self.forecast_from(&(0..self.baselines.len()).map(whole).collect::<Vec<_>>())
    }
}

impl Model for BoostingModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.forecast_codes(checked_codes(&self.schema, x)?.view(), false)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        if !self.accepts_missing {
            data.check_no_missing()?;
        }
        Forecast::by_codes(&self.schema, data, |codes| {
            self.forecast_codes(codes, data.has_missing())
        })
    }

    fn accepts_missing(&self) -> bool {
        self.accepts_missing
    }

    fn summary(&self) -> Summary {
        let mut summary = Summary {
            title: "Gradient boosting".to_owned(),
            statistics: vec![Statistic::new("iterations", "rounds", self.rounds() as f64)],
            ..Summary::default()
        };
        if self.lacked_folds {
            let rounds = self.rounds();
            summary.notes.push(format!(
                "The rows were too few for the folds that early stopping needs, so it ran a fixed {rounds} rounds."
            ));
        }
        if !self.held_out_losses.is_empty() {
            summary
                .curves
                .push(("held_out_loss", self.held_out_losses.clone()));
            let note = if self.stages.is_empty() {
                "No round helped on the held-out folds, so the model is a constant."
            } else {
                "Early stopping chose the number of rounds on held-out folds."
            };
            summary.notes.push(note.to_owned());
        }
        summary
    }
}

/// The model in a file. Format 2 has `packed`, and format 1 has `stages` and neither flag.
#[derive(Serialize, Deserialize)]
struct Stored {
    schema: Arc<Schema>,
    classes: Vec<usize>,
    baselines: Vec<f64>,
    held_out_losses: Vec<f64>,
    #[serde(default)]
    lacked_folds: bool,
    #[serde(default)]
    accepts_missing: bool,
    /// Each tree, with the values of its leaves.
    packed: Option<Packed<Vec<(PackedNodes, Numbers)>>>,
    #[serde(skip_serializing)]
    stages: Option<Vec<ListedStage>>,
}

#[derive(Deserialize)]
struct ListedStage {
    nodes: ListedNodes,
    values: Vec<f64>,
}

impl Serialize for BoostingModel {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let pack = |Stage { nodes, values }: &Stage| {
            (
                PackedNodes::pack(nodes),
                Numbers::pack(&leaf_values(nodes, values)),
            )
        };
        let stored = Stored {
            schema: Arc::clone(&self.schema),
            classes: self.classes.clone(),
            baselines: self.baselines.clone(),
            held_out_losses: self.held_out_losses.clone(),
            lacked_folds: self.lacked_folds,
            accepts_missing: self.accepts_missing,
            packed: Some(Packed(self.stages.iter().map(pack).collect())),
            stages: None,
        };
        stored.serialize(to)
    }
}

impl TryFrom<Stored> for BoostingModel {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let Stored {
            schema,
            classes,
            baselines,
            held_out_losses,
            lacked_folds,
            accepts_missing,
            packed,
            stages,
        } = stored;
        check_present_or_none(&schema, &classes)?;
        expect_length("baselines", baselines.len(), outputs_for(classes.len()))?;
        let level_counts = level_counts(&schema);
        let unpack = |(nodes, leaves): (PackedNodes, Numbers)| {
            let nodes = nodes.unpack(&level_counts)?;
            let leaves = leaves.unpack()?;
            expect_length("values in a tree", leaves.len(), nodes.leaves())?;
            Ok(Stage::from_leaves(nodes, &leaves))
        };
        let migrate = |ListedStage { nodes, values }| {
            let (nodes, listed_at) = nodes.migrate(&schema)?;
            expect_length("values in a tree", values.len(), nodes.count())?;
            Ok(Stage::new(
                &nodes,
                &listed_at
                    .into_iter()
                    .map(|at| values[at])
                    .collect::<Vec<_>>(),
            ))
        };
        let stages: Vec<Stage> = match (packed, stages) {
            (Some(Packed(trees)), None) => trees.into_iter().map(unpack).collect(),
            (None, Some(trees)) => trees.into_iter().map(migrate).collect(),
            _ => Err("a boosting model needs either `packed` or `stages`".to_owned()),
        }?;
        expect_length(
            "trees",
            stages.len(),
            stages.len() / baselines.len() * baselines.len(),
        )?;
        Ok(Self {
            schema,
            classes,
            baselines,
            stages,
            held_out_losses,
            lacked_folds,
            accepts_missing,
        })
    }
}
