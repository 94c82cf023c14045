//! Gradient boosting in progress: each round fits a tree to the gradient and curvature of the loss, for each score.
//!
//! A number has one score, under squared error. Two classes have one, the log odds, and more have one each, under log loss.
//! Cost: O(nk log leaves) a tree. Invariant: `scores` holds the model's own scores of the held-out rows.

use std::sync::Arc;

use core_linalg::{Matrix, softmax};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use risk::{Dataset, Error, Forecast, Schema};

use super::bins::Bins;
use super::grow::{Grower, Leaf};
use super::histogram::Sums;
use super::many_levels::{LevelTable, ManyLevels};
use super::model::{BoostingModel, Stage};
use super::settings::Settings;
use super::split::{LEAST_CURVATURE, Splitter};
use super::trend::Trend;
use crate::classes::{Targets, from_outputs, squash};
use crate::tree::move_right;

/// The longest Newton step in log odds. Longer ones come from rows that were all but certain, and wrong.
const LONGEST_STEP: f64 = 10.0;
/// Rows in one job for a thread: enough to outweigh handing it over, and few enough to stay in cache.
const CHUNK: usize = 4096;
/// The part of a row's chance of being sampled that does not depend on its gradient. It bounds the weight of a sampled row.
const EVEN_PART: f64 = 1.0 / 3.0;

/// Some rows, ready to be boosted at any size and rate.
pub(super) struct Prepared {
    schema: Arc<Schema>,
    bins: Bins,
    targets: Targets,
    /// Each training row's (weight, copies).
    sizes: Vec<(f64, f64)>,
    /// The training and held-out rows together.
    rows: usize,
    /// The constant that each score starts from.
    baselines: Vec<f64>,
    /// With its value at each held-out row. The targets are what it leaves.
    trend: Option<(Trend, Vec<f64>)>,
}

pub(super) struct Booster<'a> {
    data: &'a Prepared,
    settings: Settings,
    grower: Grower,
    generator: Xoshiro256PlusPlus,
    /// A column for each score, without its baseline if that is a number's. It is in the units of the targets.
    scores: Matrix,
    gradients: Vec<Sums>,
    /// For each column of many levels, for each score, each level's effect.
    effects: Vec<Vec<Vec<f64>>>,
    /// The trees, unless there are held-out rows, whose scores are then all that is wanted.
    stages: Vec<Stage>,
}

impl Prepared {
    pub fn new(
        settings: &Settings,
        training: &Dataset<'_>,
        held_out: Option<&Dataset<'_>>,
    ) -> Result<Self, Error> {
        let mut trend = None;
        let mut detrended = training.clone();
        if settings.starts_from_trend
            && let Some(line) = Trend::of(training)?
        {
            let rest: Vec<f64> = line
                .values(training.codes()?.view())
                .zip(training.y()?)
                .map(|(line, y)| y - line)
                .collect();
            detrended = detrended.with_response(&rest)?;
            let held_codes = held_out.map(Dataset::codes).transpose()?;
            trend = Some((
                line,
                held_codes
                    .iter()
                    .flat_map(|codes| line.values(codes.view()))
                    .collect(),
            ));
        }
        let targets = Targets::of(&detrended)?;
        let baselines = match targets.classes.first() {
            None => vec![targets.level],
            Some(&first) => {
                let weights = training.class_weights()?;
                let scored = &targets.classes[usize::from(targets.classes.len() == 2)..];
                scored
                    .iter()
                    .map(|&class| (weights[class] / weights[first]).ln())
                    .collect()
            }
        };
        Ok(Self {
            schema: Arc::clone(training.schema()),
            bins: Bins::new(settings, training, &targets, held_out)?,
            targets,
            sizes: (0..training.nrows())
                .map(|row| (training.weight(row), training.copies(row)))
                .collect(),
            rows: training.nrows() + held_out.map_or(0, Dataset::nrows),
            baselines,
            trend,
        })
    }

    fn is_regression(&self) -> bool {
        self.targets.classes.is_empty()
    }
}

impl<'a> Booster<'a> {
    pub fn new(settings: &Settings, data: &'a Prepared) -> Self {
        let scores = data.baselines.len();
        Self {
            data,
            settings: *settings,
            grower: Grower::default(),
            generator: Xoshiro256PlusPlus::seed_from_u64(settings.seed),
            scores: Matrix::from_fn(data.rows, scores, |_, score| {
                if data.is_regression() {
                    0.0
                } else {
                    data.baselines[score]
                }
            }),
            gradients: vec![Sums::default(); data.sizes.len()],
            effects: data
                .bins
                .many_levels
                .iter()
                .map(|column| vec![vec![0.0; column.means.len()]; scores])
                .collect(),
            stages: Vec::new(),
        }
    }

    /// The model after the rounds so far.
    pub fn model(&self) -> BoostingModel {
        let unit = self.data.targets.unit;
        let table = |(column, effects): (&ManyLevels, &Vec<Vec<f64>>)| LevelTable {
            column: column.column,
            means: column.means.clone(),
            effects: effects
                .iter()
                .map(|effects| effects.iter().map(|effect| effect * unit).collect())
                .collect(),
        };
        BoostingModel::new(
            Arc::clone(&self.data.schema),
            self.data.targets.classes.clone(),
            self.data.baselines.clone(),
            self.stages.clone(),
            self.data
                .bins
                .many_levels
                .iter()
                .zip(&self.effects)
                .map(table)
                .collect(),
            self.data.trend.as_ref().map(|(line, _)| *line),
        )
    }

    /// That model's forecast of the held-out rows.
    pub fn held_out(&self) -> Result<Forecast, Error> {
        let Targets {
            classes,
            level,
            unit,
            ..
        } = &self.data.targets;
        let outputs = |score| {
            self.scores.column(score)[self.gradients.len()..]
                .iter()
                .map(|score| level + unit * score)
                .collect()
        };
        let mut outputs: Vec<Vec<f64>> = (0..self.scores.ncols()).map(outputs).collect();
        if let Some((_, line)) = &self.data.trend {
            core_linalg::add_scaled(&mut outputs[0], 1.0, line);
        }
        from_outputs(&self.data.schema, classes, &outputs)
    }

    /// Moves each score's level effects, and adds a tree to each.
    pub fn round(&mut self) {
        for column in 0..self.effects.len() {
            self.for_each_score(|booster, score| booster.move_effects(column, score));
        }
        self.for_each_score(Self::add_tree);
    }

    /// Does `step` with each score's gradients, all taken at the present scores.
    fn for_each_score(&mut self, step: impl Fn(&mut Self, usize)) {
        let probabilities = (self.scores.ncols() > 1).then(|| self.probabilities());
        for score in 0..self.scores.ncols() {
            self.differentiate(score, probabilities.as_ref());
            step(self, score);
        }
    }

    /// The part of a Newton step that is taken.
    fn shrunk(&self, step: f64) -> f64 {
        self.settings.learning_rate
            * if self.data.is_regression() {
                step
            } else {
                step.clamp(-LONGEST_STEP, LONGEST_STEP)
            }
    }

    fn move_effects(&mut self, column: usize, score: usize) {
        let levels = &self.data.bins.many_levels[column];
        let steps = levels.step(&self.gradients, &self.effects[column][score]);
        let steps: Vec<f64> = steps.into_iter().map(|step| self.shrunk(step)).collect();
        core_linalg::add_scaled(&mut self.effects[column][score], 1.0, &steps);
        for (score, &level) in self
            .scores
            .column_mut(score)
            .iter_mut()
            .zip(&levels.level_of_row)
        {
            *score += steps[level as usize];
        }
    }

    fn add_tree(&mut self, score: usize) {
        let splitter = Splitter {
            bins: &self.data.bins,
            settings: &self.settings.clone(),
            variance: self.variance(),
        };
        self.sample_rows();
        let (nodes, leaves) = self
            .grower
            .grow(splitter, &self.gradients, &mut self.generator);
        let step = |leaf: &Leaf| {
            self.shrunk(
                leaf.total.gradient()
                    / (leaf.total.curvature() + self.settings.l2).max(LEAST_CURVATURE),
            )
        };
        let steps: Vec<f64> = leaves.iter().map(step).collect();
        // A leaf's rows ascend, so its share of a stretch of scores is one run.
        self.scores
            .column_mut(score)
            .par_chunks_mut(8 * CHUNK)
            .zip(0..u32::MAX)
            .for_each(|(scores, stretch)| {
                let first = stretch * 8 * CHUNK as u32;
                for (leaf, step) in leaves.iter().zip(&steps) {
                    for (rows, run) in self.grower.rows.iter().zip(&leaf.runs) {
                        let rows = &rows[run.clone()];
                        let [start, end] = [first, first + scores.len() as u32]
                            .map(|edge| rows.partition_point(|&row| row < edge));
                        rows[start..end]
                            .iter()
                            .for_each(|&row| scores[(row - first) as usize] += step);
                    }
                }
            });
        if self.data.rows == self.gradients.len() {
            let mut values = vec![0.0; nodes.count()];
            leaves
                .iter()
                .zip(steps)
                .for_each(|(leaf, step)| values[leaf.node] = step * self.data.targets.unit);
            self.stages.push(Stage::new(&nodes, &values));
        }
    }

    /// The gain that one degree of freedom of noise brings: the squared gradient for each unit of curvature.
    fn variance(&self) -> f64 {
        // A few thousand rows measure it well enough.
        let rows = self
            .gradients
            .iter()
            .step_by(self.gradients.len().div_ceil(CHUNK))
            .filter(|row| row.copies() > 0.0);
        let add = |(squares, curvature), row: &Sums| {
            (
                squares + row.gradient().powi(2) / row.copies(),
                curvature + row.curvature(),
            )
        };
        let (squares, curvature) = rows.fold((0.0, LEAST_CURVATURE), add);
        squares / curvature
    }

    /// Lists the rows for the next tree. A row's chance grows with its gradient, which is then divided by that chance, so the
    /// sums are unbiased and vary less than under an even draw (Ibragimov and Gusev, 2019).
    fn sample_rows(&mut self) {
        let training_rows = self.gradients.len() as u32;
        let [fitted, others] = &mut self.grower.rows;
        fitted.clear();
        fitted.extend(0..training_rows);
        let share = self.settings.row_share;
        let mut kept = fitted.len();
        if share < 1.0 {
            let mean = self
                .gradients
                .iter()
                .map(|row| row.gradient().abs())
                .sum::<f64>()
                / f64::from(training_rows);
            let slope = share * (1.0 - EVEN_PART) / mean.max(f64::MIN_POSITIVE);
            let is_left_out: Vec<bool> = self
                .gradients
                .iter_mut()
                .map(|Sums([gradient, curvature, ..])| {
                    let chance = (share * EVEN_PART + slope * gradient.abs()).min(1.0);
                    let weight = chance.recip();
                    *gradient *= weight;
                    *curvature *= weight;
                    self.generator.random::<f64>() >= chance
                })
                .collect();
            kept = move_right(fitted, others, |row| is_left_out[row as usize]);
        }
        others.clear();
        others.extend(
            fitted
                .drain(kept..)
                .chain(training_rows..self.data.rows as u32),
        );
    }

    /// A column for each training row.
    fn probabilities(&self) -> Matrix {
        Matrix::fill_columns(self.scores.ncols(), self.gradients.len(), |row, scores| {
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(class, score)| *score = self.scores[(row, class)]);
            softmax(scores);
        })
    }

    fn differentiate(&mut self, score: usize, probabilities: Option<&Matrix>) {
        let data = self.data;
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
                } else if !data.is_regression() {
                    squash(&mut fitted);
                }
                let facts = data.targets.values[rows.clone()]
                    .iter()
                    .zip(&data.sizes[rows]);
                for ((gradient, fitted), (&target, &(weight, copies))) in
                    gradients.iter_mut().zip(fitted).zip(facts)
                {
                    let target = if probabilities.is_some() {
                        f64::from(target == score as f64)
                    } else {
                        target
                    };
                    let curvature = if data.is_regression() {
                        1.0
                    } else {
                        fitted * (1.0 - fitted)
                    };
                    *gradient = Sums([weight * (target - fitted), weight * curvature, copies, 0.0]);
                }
            });
    }
}
