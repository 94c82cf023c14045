//! Two classes whose log odds are any function of independent standard normal predictors.
//!
//! Cost: O(nk) to draw n rows. Invariant: a sample's `oracle` is each row's true probability of class 1.

use crate::{Random, Sample};

/// A binary outcome with P(y = 1 | x) = 1/(1 + e^−f(x)).
///
/// ```
/// let coin = sim::LogitModel::new(2, |_: &[f64]| 0.0);
/// assert_eq!(coin.draw(3, &mut sim::Random::new(0, 0)).oracle, [0.5; 3]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LogitModel<F> {
    predictors: usize,
    log_odds: F,
}

impl<F: Fn(&[f64]) -> f64> LogitModel<F> {
    /// The model whose log odds at a row are `log_odds(row)`.
    pub fn new(predictors: usize, log_odds: F) -> Self {
        Self {
            predictors,
            log_odds,
        }
    }

    /// Draws independent rows, with y either 0 or 1.
    pub fn draw(&self, rows: usize, random: &mut Random) -> Sample {
        let x = random.normal_matrix(rows, self.predictors);
        let mut row = vec![0.0; self.predictors];
        let probability = |i: usize| {
            row.iter_mut()
                .enumerate()
                .for_each(|(j, value)| *value = x[(i, j)]);
            1.0 / (1.0 + (-(self.log_odds)(&row)).exp())
        };
        let oracle: Vec<f64> = (0..rows).map(probability).collect();
        let y = oracle
            .iter()
            .map(|&probability| f64::from(random.uniform() < probability))
            .collect();
        Sample { x, y, oracle }
    }
}
