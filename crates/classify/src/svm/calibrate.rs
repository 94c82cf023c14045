//! Probabilities from decision values: Platt's logistic curve, fitted to held-out values against slightly softened labels.
//!
//! Cost: one machine a fold. Invariant: a probability never falls as the decision value rises.

use core_linalg::Matrix;
use glm::Logistic;
use risk::{Dataset, Error, Learner};
use serde::{Deserialize, Serialize};

/// The later class's log odds, as a line in the decision value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sigmoid {
    intercept: f64,
    slope: f64,
}

pub(super) struct HeldOut {
    pub value: f64,
    pub is_later: bool,
    pub weight: f64,
}

impl Sigmoid {
    pub fn fit(rows: &[HeldOut]) -> Result<Self, Error> {
        let total = |side: bool| {
            rows.iter()
                .filter(|row| row.is_later == side)
                .map(|row| row.weight)
                .sum::<f64>()
        };
        let earlier = total(false);
        let later = total(true);
        if earlier == 0.0 || later == 0.0 {
            return Err(Error::Lacks {
                what: "held-out rows of some class to calibrate on",
                remedy: "add rows of the rarest class, or do without probabilities",
            });
        }
        // Each row counts mostly for its own class and a little for the other, so the fit exists even if they separate.
        let target = |row: &HeldOut| {
            if row.is_later {
                (later + 1.0) / (later + 2.0)
            } else {
                1.0 / (earlier + 2.0)
            }
        };
        let weights: Vec<f64> = rows
            .iter()
            .flat_map(|row| [1.0 - target(row), target(row)].map(|share| share * row.weight))
            .collect();
        let labels: Vec<usize> = (0..weights.len()).map(|at| at % 2).collect();
        let data = Dataset::classified(
            Matrix::from_fn(weights.len(), 1, |at, _| rows[at / 2].value),
            &labels,
        )?
        .with_weights(&weights)?;
        let model = Logistic::default().fit(&data)?;
        Ok(
            match (
                model.equations()[0].intercept(),
                model.equations()[0].slopes()[0],
            ) {
                (intercept, slope) if slope > 0.0 => Self { intercept, slope },
                _ => Self {
                    intercept: ((later + 1.0) / (earlier + 1.0)).ln(),
                    slope: 0.0,
                },
            },
        )
    }

    pub fn log_odds(self, value: f64) -> f64 {
        self.intercept + self.slope * value
    }
}
