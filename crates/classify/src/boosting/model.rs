//! A fitted gradient-boosting model: a constant and a sum of trees for each score.

use std::sync::Arc;

use core_linalg::{MatRef, Sample, expect_length};
use risk::{Error, Forecast, Model, Schema, Statistic, Summary};
use serde::{Deserialize, Serialize};

use crate::classes::{check_present_or_none, from_outputs, outputs_for};
use crate::tree::nodes::{Nodes, WALKING_ROWS};

/// A fitted gradient-boosting model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BoostingModel {
    pub(super) schema: Arc<Schema>,
    /// The classes that the training rows had; none for a number.
    pub(super) classes: Vec<usize>,
    pub(super) baselines: Vec<f64>,
    /// Round by round, a tree for each score.
    pub(super) stages: Vec<Stage>,
    pub(super) held_out_losses: Vec<f64>,
}

core_linalg::checked_deserialize!(BoostingModel { schema, classes, baselines, stages, held_out_losses });
risk::model_kind!("boosting", BoostingModel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stage {
    pub nodes: Nodes,
    pub values: Vec<f64>,
}

impl BoostingModel {
    /// The number of rounds.
    pub fn rounds(&self) -> usize {
        self.stages.len() / self.baselines.len()
    }

    /// The losses by which early stopping chose the rounds, from none onward; empty if their number was given.
    pub fn held_out_losses(&self) -> &[f64] {
        &self.held_out_losses
    }

    pub(super) fn first_rounds(&self, rounds: usize) -> Self {
        let mut shorter = self.clone();
        shorter.stages.truncate(rounds * self.baselines.len());
        shorter
    }

    pub(super) fn starting_scores(&self, rows: usize) -> Vec<Vec<f64>> {
        self.baselines.iter().map(|&baseline| vec![baseline; rows]).collect()
    }

    /// Adds the trees from round `first` on.
    pub(super) fn add_rounds(&self, first: usize, x: MatRef<'_, f64>, scores: &mut [Vec<f64>]) {
        for (index, stage) in self.stages.iter().enumerate().skip(first * scores.len()) {
            let scores = &mut scores[index % self.baselines.len()];
            stage.nodes.walk(x, |row, leaf| scores[row] += stage.values[leaf]);
        }
    }

    pub(super) fn forecast_from(&self, scores: &[Vec<f64>]) -> Result<Forecast, Error> {
        from_outputs(&self.schema, &self.classes, scores)
    }

    fn validate(&self) -> Result<(), String> {
        check_present_or_none(&self.schema, &self.classes)?;
        expect_length("baselines", self.baselines.len(), outputs_for(self.classes.len()))?;
        expect_length("trees", self.stages.len(), self.rounds() * self.baselines.len())?;
        self.stages.iter().try_for_each(|stage| {
            expect_length("values in a tree", stage.values.len(), stage.nodes.count())?;
            stage.nodes.validate(self.schema.width())
        })
    }
}

impl Model for BoostingModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema.check(x)?;
        let blocks = Sample::new(x, None, None).map_chunks(WALKING_ROWS, |_, rows| {
            let mut scores = self.starting_scores(rows.len());
            self.add_rounds(0, x.subrows(rows.start, rows.len()), &mut scores);
            scores
        });
        let whole = |score: usize| blocks.iter().flat_map(|block| &block[score]).copied().collect();
        self.forecast_from(&(0..self.baselines.len()).map(whole).collect::<Vec<_>>())
    }

    fn summary(&self) -> Summary {
        let stopped = !self.held_out_losses.is_empty();
        Summary {
            title: "Gradient boosting".to_owned(),
            statistics: vec![Statistic::new("iterations", "rounds", self.rounds() as f64)],
            curves: stopped.then(|| ("held_out_loss", self.held_out_losses.clone())).into_iter().collect(),
            notes: stopped
                .then(|| {
                    if self.stages.is_empty() {
                        "No round helped on the held-out folds, so the model is a constant."
                    } else {
                        "Early stopping chose the number of rounds on held-out folds."
                    }
                    .to_owned()
                })
                .into_iter()
                .collect(),
            ..Summary::default()
        }
    }
}
