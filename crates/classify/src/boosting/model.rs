//! A fitted gradient-boosting model: a constant and a sum of trees for each score.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample, expect_length};
use risk::{Dataset, Error, Forecast, Model, Schema, Statistic, Summary};
use serde::{Deserialize, Serialize, Serializer};

use super::many_levels::LevelTable;
use super::trend::Trend;
use crate::classes::{check_present_or_none, from_outputs, outputs_for};
use crate::codes::{checked_codes, level_counts, term_of_code};
use crate::packed::{Numbers, Packed};
use crate::tree::nodes::{Nodes, WALKING_ROWS};
use crate::tree::stored::{ListedNodes, PackedNodes};

/// A fitted gradient-boosting model.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct BoostingModel {
    schema: Arc<Schema>,
    /// The classes that the training rows had; none for a number.
    classes: Vec<usize>,
    baselines: Vec<f64>,
    /// Round by round, a tree for each score.
    stages: Vec<Stage>,
    /// The columns of more levels than there are bins.
    level_tables: Vec<LevelTable>,
    trend: Option<Trend>,
    pub(super) held_out_losses: Vec<f64>,
    /// The most leaves in a tree and the learning rate, if it stopped early.
    pub(super) size_and_rate: Option<(usize, f64)>,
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
    pub(super) fn new(
        schema: Arc<Schema>,
        classes: Vec<usize>,
        baselines: Vec<f64>,
        stages: Vec<Stage>,
        level_tables: Vec<LevelTable>,
        trend: Option<Trend>,
    ) -> Self {
        Self {
            trend,
            schema,
            classes,
            baselines,
            stages,
            level_tables,
            held_out_losses: Vec::new(),
            size_and_rate: None,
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

    /// Each score of each of these rows.
    fn scores(&self, codes: MatRef<'_, f64>, has_missing: bool) -> Vec<Vec<f64>> {
        let mut scores: Vec<Vec<f64>> = self
            .baselines
            .iter()
            .map(|&baseline| vec![baseline; codes.nrows()])
            .collect();
        if let Some(trend) = self.trend {
            scores[0]
                .iter_mut()
                .zip(trend.values(codes))
                .for_each(|(score, line)| *score += line);
        }
        let mut with_means = (!self.level_tables.is_empty()).then(|| Matrix::from_view(codes));
        for table in &self.level_tables {
            let levels = with_means
                .iter_mut()
                .flat_map(|codes| codes.column_mut(table.column));
            for (row, code) in levels.enumerate() {
                let level = *code as usize;
                *code = table.means[level];
                scores
                    .iter_mut()
                    .zip(&table.effects)
                    .for_each(|(scores, effects)| scores[row] += effects[level]);
            }
        }
        let codes = with_means.as_ref().map_or(codes, Matrix::as_ref);
        for (index, stage) in self.stages.iter().enumerate() {
            core_linalg::checkpoint();
            let scores = &mut scores[index % self.baselines.len()];
            stage.nodes.walk(codes, has_missing, |row, leaf| {
                scores[row] += stage.values[leaf]
            });
        }
        scores
    }

    fn forecast_codes(&self, codes: MatRef<'_, f64>, has_missing: bool) -> Result<Forecast, Error> {
        let blocks = Sample::new(codes, None, None).map_chunks(WALKING_ROWS, |_, rows| {
            self.scores(codes.subrows(rows.start, rows.len()), has_missing)
        });
        let whole = |score: usize| {
            blocks
                .iter()
                .flat_map(|block| &block[score])
                .copied()
                .collect()
        };
        from_outputs(
            &self.schema,
            &self.classes,
            &(0..self.baselines.len()).map(whole).collect::<Vec<_>>(),
        )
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
        if let Some((leaves, rate)) = self.size_and_rate {
            summary.statistics.extend([
                Statistic::new("leaves", "leaves in a tree", leaves as f64),
                Statistic::new("learning_rate", "learning rate", rate),
            ]);
        }
        if let Some(trend) = self.trend {
            let term = &self.schema.terms()[term_of_code(&self.schema, trend.column)].name;
            summary.notes.push(format!("The trees start from a straight line in `{term}`, which carries its trend past the training rows."));
        }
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

/// The model in a file. Format 2 has `packed`, and format 1 has `stages` and nothing that has a default.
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    size_and_rate: Option<(usize, f64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    level_tables: Vec<LevelTable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trend: Option<Trend>,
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
            size_and_rate: self.size_and_rate,
            trend: self.trend,
            level_tables: self.level_tables.clone(),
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
            size_and_rate,
            level_tables,
            trend,
            packed,
            stages,
        } = stored;
        check_present_or_none(&schema, &classes)?;
        expect_length("baselines", baselines.len(), outputs_for(classes.len()))?;
        let mut level_counts = level_counts(&schema);
        if trend.is_some_and(|trend| level_counts.get(trend.column) != Some(&None)) {
            return Err("the trend is not in a column of numbers".to_owned());
        }
        for table in &level_tables {
            // The trees take such a column for one of numbers.
            let levels = level_counts
                .get_mut(table.column)
                .and_then(Option::take)
                .ok_or("a table's column has no levels")?;
            expect_length("lists of effects", table.effects.len(), baselines.len())?;
            table
                .effects
                .iter()
                .chain([&table.means])
                .try_for_each(|values| expect_length("levels", values.len(), levels))?;
        }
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
            (None, Some(trees)) if level_tables.is_empty() => {
                trees.into_iter().map(migrate).collect()
            }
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
            level_tables,
            trend,
            size_and_rate,
            held_out_losses,
            lacked_folds,
            accepts_missing,
        })
    }
}
