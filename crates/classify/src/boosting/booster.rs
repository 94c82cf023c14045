//! Gradient boosting in progress: each round fits a tree to the gradient and curvature of the loss, for each score.
//!
//! A number has one score, under squared error. Two classes have one, the log odds, and more have one each, under log loss.
//! Cost: O(nk log leaves) a tree. Invariant: `scores` holds the model's own scores of the training rows.

use std::sync::Arc;

use core_linalg::{Matrix, softmax};
use rayon::prelude::*;
use risk::{Dataset, Error};

use super::bins::Bins;
use super::grow::{Grower, Leaf};
use super::histogram::Sums;
use super::model::{BoostingModel, Stage};
use crate::classes::{Targets, squash};

/// The longest Newton step in log odds. Longer ones come from rows that were all but certain, and wrong.
const LONGEST_STEP: f64 = 10.0;

/// Rows in one job for a thread: enough to outweigh handing it over, and few enough to stay in cache.
const CHUNK: usize = 4096;

/// How each tree is grown and added; see the methods of [`Boosting`](crate::Boosting).
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub learning_rate: f64,
    pub leaves: usize,
    pub min_leaf: usize,
}

pub(super) struct Booster {
    pub model: BoostingModel,
    rate: f64,
    grower: Grower,
    /// See [`Targets`].
    targets: Vec<f64>,
    unit: f64,
    /// Each row's (weight, copies).
    sizes: Vec<(f64, f64)>,
    /// A column for each score; a number's is in the units of `targets`.
    scores: Matrix,
    gradients: Vec<Sums>,
}

impl Booster {
    pub fn new(settings: &Settings, data: &Dataset<'_>) -> Result<Self, Error> {
        let Targets {
            classes,
            values: targets,
            level,
            unit,
        } = Targets::of(data)?;
        let baselines: Vec<f64> = match classes.first() {
            None => vec![level],
            Some(&first) => {
                let weights = data.class_weights()?;
                let scored = &classes[usize::from(classes.len() == 2)..];
                scored
                    .iter()
                    .map(|&class| (weights[class] / weights[first]).ln())
                    .collect()
            }
        };
        let rows = data.nrows();
        Ok(Self {
            rate: settings.learning_rate,
            grower: Grower::new(Bins::new(data)?, settings.leaves, settings.min_leaf),
            targets,
            unit,
            sizes: (0..rows)
                .map(|row| (data.weight(row), data.copies(row)))
                .collect(),
            scores: Matrix::from_fn(rows, baselines.len(), |_, score| {
                if classes.is_empty() {
                    0.0
                } else {
                    baselines[score]
                }
            }),
            gradients: vec![Sums::default(); rows],
            model: BoostingModel::constant(Arc::clone(data.schema()), classes, baselines),
        })
    }

    /// Adds a tree for each score.
    pub fn round(&mut self) {
        let probabilities = (self.scores.ncols() > 1).then(|| self.probabilities());
        let longest = if self.model.classes.is_empty() {
            f64::INFINITY
        } else {
            LONGEST_STEP
        };
        for score in 0..self.scores.ncols() {
            self.differentiate(score, probabilities.as_ref());
            let (nodes, leaves) = self.grower.grow(&self.gradients);
            let mut values = vec![0.0; nodes.count()];
            let scores = self.scores.column_mut(score);
            let step = |leaf: &Leaf| self.rate * leaf.total.step().clamp(-longest, longest);
            // A leaf's rows ascend, so its share of a stretch of scores is one run.
            scores
                .par_chunks_mut(8 * CHUNK)
                .zip(0..u32::MAX)
                .for_each(|(scores, stretch)| {
                    let first = stretch * 8 * CHUNK as u32;
                    for (rows, step) in leaves
                        .iter()
                        .map(|leaf| (&self.grower.rows[leaf.run.clone()], step(leaf)))
                    {
                        let [start, end] = [first, first + scores.len() as u32]
                            .map(|edge| rows.partition_point(|&row| row < edge));
                        rows[start..end]
                            .iter()
                            .for_each(|&row| scores[(row - first) as usize] += step);
                    }
                });
            leaves
                .iter()
                .for_each(|leaf| values[leaf.node] = step(leaf) * self.unit);
            self.model.stages.push(Stage::new(&nodes, &values));
        }
    }

    /// A column for each row.
    fn probabilities(&self) -> Matrix {
        Matrix::fill_columns(self.scores.ncols(), self.scores.nrows(), |row, scores| {
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(class, score)| *score = self.scores[(row, class)]);
            softmax(scores);
        })
    }

    fn differentiate(&mut self, score: usize, probabilities: Option<&Matrix>) {
        let is_binary = self.model.classes.len() == 2;
        self.gradients
            .par_chunks_mut(CHUNK)
            .enumerate()
            .with_min_len(4)
            .for_each(|(chunk, gradients)| {
                let rows = chunk * CHUNK..chunk * CHUNK + gradients.len();
                let mut fitted = self.scores.column(score)[rows.clone()].to_vec();
                if let Some(probabilities) = probabilities {
                    fitted
                        .iter_mut()
                        .zip(rows.clone())
                        .for_each(|(fitted, row)| *fitted = probabilities[(score, row)]);
                } else if is_binary {
                    squash(&mut fitted);
                }
                let facts = self.targets[rows.clone()].iter().zip(&self.sizes[rows]);
                for ((gradient, fitted), (&target, &(weight, copies))) in
                    gradients.iter_mut().zip(fitted).zip(facts)
                {
                    let target = if probabilities.is_some() {
                        f64::from(target as usize == score)
                    } else {
                        target
                    };
                    let curvature = if self.model.classes.is_empty() {
                        1.0
                    } else {
                        fitted * (1.0 - fitted)
                    };
                    *gradient = Sums([weight * (target - fitted), weight * curvature, copies, 0.0]);
                }
            });
    }
}
