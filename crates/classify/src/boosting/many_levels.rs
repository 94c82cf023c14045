//! A categorical column with more levels than there are bins. It enters the model twice.
//!
//! The trees split on each level's mean target. A training row sees only the mean of the rows before it in a random order, so
//! its own target never leaks into it (Prokhorenkova and others, 2018). Each level also has a random effect, which every round
//! moves toward τ²z/(τ²H + σ²), for a level whose partial residuals sum to z with curvature H.
//! Cost: O(n) a round. Invariant: levels that differ by no more than chance have τ² = 0, and no effect.

use rand::seq::SliceRandom;
use risk::Dataset;
use risk::authoring::random_stream;
use serde::{Deserialize, Serialize};

use super::histogram::Sums;
use crate::classes::Targets;

/// A level's mean starts as this many rows at the overall mean.
const PRIOR_ROWS: f64 = 5.0;

/// What a fitted model keeps of the column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LevelTable {
    pub column: usize,
    /// For each level, the number that the trees split on.
    pub means: Vec<f64>,
    /// For each score, each level's effect.
    pub effects: Vec<Vec<f64>>,
}

pub(super) struct ManyLevels {
    pub column: usize,
    /// The training rows, and then any held-out ones.
    pub level_of_row: Vec<u32>,
    pub means: Vec<f64>,
}

impl ManyLevels {
    /// The column, and the mean that each row sees.
    pub fn new(
        column: usize,
        levels: usize,
        level_of_row: Vec<u32>,
        training: &Dataset<'_>,
        targets: &Targets,
        seed: u64,
    ) -> (Self, Vec<f64>) {
        // Of several classes, the commonest speaks for all. Each still has its own effects.
        let weights = training.class_weights().unwrap_or_default();
        let commonest = (0..targets.classes.len())
            .max_by(|&a, &b| weights[targets.classes[a]].total_cmp(&weights[targets.classes[b]]));
        let centred = |row: usize| match commonest {
            Some(class) => {
                f64::from(targets.values[row] as usize == class)
                    - weights[targets.classes[class]] / weights.iter().sum::<f64>()
            }
            None => targets.values[row],
        };
        let mut order: Vec<usize> = (0..training.nrows()).collect();
        order.shuffle(&mut random_stream(seed, column as u64));
        let mut sums = vec![[0.0, PRIOR_ROWS]; levels];
        let mut seen = vec![0.0; training.nrows()];
        for row in order {
            let [sum, weight] = &mut sums[level_of_row[row] as usize];
            seen[row] = *sum / *weight;
            *sum += training.weight(row) * centred(row);
            *weight += training.weight(row);
        }
        let means: Vec<f64> = sums.iter().map(|[sum, weight]| sum / weight).collect();
        seen.extend(
            level_of_row[training.nrows()..]
                .iter()
                .map(|&level| means[level as usize]),
        );
        (
            Self {
                column,
                level_of_row,
                means,
            },
            seen,
        )
    }

    /// The whole step from the levels' present `effects` to their best ones, given each training row's gradient.
    pub fn step(&self, gradients: &[Sums], effects: &[f64]) -> Vec<f64> {
        let mut of_level = vec![Sums::default(); effects.len()];
        for (row, &level) in gradients.iter().zip(&self.level_of_row) {
            of_level[level as usize] = of_level[level as usize].plus(*row);
        }
        let total = Sums::total(&of_level);
        let seen = || {
            of_level
                .iter()
                .zip(effects)
                .filter(|(sums, _)| sums.curvature() > 0.0)
        };
        let levels = seen().count() as f64;
        let within = Sums::squares(gradients) - Sums::squares(&of_level);
        let noise =
            within.max(0.0) / (total.copies() - levels) * total.copies() / total.curvature();
        let partial = |sums: &Sums, effect: f64| sums.gradient() + sums.curvature() * effect;
        let between: f64 = seen()
            .map(|(sums, &effect)| partial(sums, effect).powi(2) / sums.curvature())
            .sum();
        // With a level to each row the noise is unknown, and so NaN or infinite, which leaves no excess.
        let spread =
            (between - noise * (levels + (2.0 * levels).sqrt())).max(0.0) / total.curvature();
        let best = |sums: &Sums, effect: f64| {
            if spread > 0.0 && sums.curvature() > 0.0 {
                spread * partial(sums, effect) / (spread * sums.curvature() + noise)
            } else {
                0.0
            }
        };
        of_level
            .iter()
            .zip(effects)
            .map(|(sums, &effect)| best(sums, effect) - effect)
            .collect()
    }
}
