//! A series with nothing to predict, on which shuffled folds seem to find a great deal.
//!
//! The features are persistent AR(1) processes, and each label is the sum of the next few independent returns.
//! Cost: O(nk). Invariant: the labels are independent of the features, so no true R² is above 0.

use crate::{Matrix, Random, Sample};

/// Persistent features beside overlapping labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverlappingLabels {
    /// The number of features.
    pub features: usize,
    /// The number of returns in a label.
    pub horizon: usize,
}

/// A feature's autocorrelation from one day to the next, which gives it a half-life of about 140 days.
const PERSISTENCE: f64 = 0.995;
/// About √(1 − PERSISTENCE²), so that a feature's variance is about 1.
const SHOCK_SD: f64 = 0.1;
const RETURN_SD: f64 = 0.01;

impl OverlappingLabels {
    /// Draws a panel, stacked asset by asset. All but the last feature are market-wide, as is half the returns' variance.
    pub fn draw_panel(&self, assets: usize, days: usize, random: &mut Random) -> Sample {
        let market = self.draw(days, random);
        let specific: Vec<Sample> = (0..assets).map(|_| self.draw(days, random)).collect();
        let source = |row: usize, j: usize| {
            if j + 1 < self.features {
                &market
            } else {
                &specific[row / days]
            }
        };
        let x = Matrix::from_fn(assets * days, self.features, |row, j| {
            source(row, j).x[(row % days, j)]
        });
        let label = |row: usize| {
            (market.y[row % days] + specific[row / days].y[row % days])
                * std::f64::consts::FRAC_1_SQRT_2
        };
        Sample {
            x,
            y: (0..assets * days).map(label).collect(),
            oracle: vec![0.0; assets * days],
        }
    }

    /// Draws consecutive days. The features have φ = 0.995 and shocks of sd 0.1, and the returns have sd 0.01.
    pub fn draw(&self, days: usize, random: &mut Random) -> Sample {
        let mut level = 0.0;
        let x = Matrix::from_fn(days, self.features, |day, _| {
            let shock = SHOCK_SD * random.normal();
            level = if day == 0 {
                shock / (1.0 - PERSISTENCE * PERSISTENCE).sqrt()
            } else {
                PERSISTENCE * level + shock
            };
            level
        });
        let returns = random.normals(days + self.horizon, RETURN_SD);
        Sample {
            x,
            y: (0..days)
                .map(|day| returns[day..day + self.horizon].iter().sum())
                .collect(),
            oracle: vec![0.0; days],
        }
    }
}
