//! The James–Stein estimator of k normal means: (1 − (k − 2)σ²/‖z‖²)·z, or with k − 3 about their grand mean.
//!
//! Cost: O(k). Invariant: its expected total squared error is below kσ², whatever the true means.

use std::fmt;

use core_linalg::{as_column, first_non_finite};
use risk::{Error, format_number};
use serde::{Deserialize, Serialize};

/// Shrinks noisy measurements of several means together. By default it takes the positive part, toward zero.
///
/// ```
/// use linear::JamesStein;
///
/// let shrunk = JamesStein::default().shrink(&[2.0, -2.0, 0.0, 0.0], 1.0)?;
/// assert!((shrunk.factor - 0.75).abs() < 1e-12);
/// # Ok::<(), linear::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JamesStein {
    positive_part: bool,
    toward_grand_mean: bool,
}

/// James–Stein estimates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShrunkMeans {
    /// target + factor·(z − target), for each measurement z.
    pub estimates: Vec<f64>,
    /// The share of each distance from the target that is kept.
    pub factor: f64,
    /// Zero, or the grand mean.
    pub target: f64,
}

impl Default for JamesStein {
    fn default() -> Self {
        Self {
            positive_part: true,
            toward_grand_mean: false,
        }
    }
}

impl JamesStein {
    /// Whether to stop at the target and never overshoot it, which always lowers the risk.
    pub fn positive_part(self, positive_part: bool) -> Self {
        Self {
            positive_part,
            ..self
        }
    }

    /// Whether to shrink toward the measurements' own mean and not zero.
    pub fn toward_grand_mean(self, toward_grand_mean: bool) -> Self {
        Self {
            toward_grand_mean,
            ..self
        }
    }

    /// Shrinks independent measurements that each have this noise variance.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] for under 3 measurements (4 toward their mean) or a negative variance; [`Error::NonFinite`].
    pub fn shrink(&self, measurements: &[f64], variance: f64) -> Result<ShrunkMeans, Error> {
        let count = measurements.len();
        let spent = 2 + usize::from(self.toward_grand_mean);
        if count <= spent {
            return Err(Error::parameter(
                "the number of means",
                count,
                format!("at least {} for shrinkage to help", spent + 1),
            ));
        }
        if !(variance >= 0.0 && variance.is_finite()) {
            return Err(Error::parameter(
                "variance",
                variance,
                "finite and not negative",
            ));
        }
        if let Some(row) = first_non_finite(measurements) {
            return Err(Error::NonFinite {
                row,
                column: "measurements".to_owned(),
                value: measurements[row],
            });
        }
        let target = if self.toward_grand_mean {
            measurements.iter().map(|z| z / count as f64).sum()
        } else {
            0.0
        };
        let distances: Vec<f64> = measurements.iter().map(|z| z - target).collect();
        let length = as_column(&distances).norm_l2();
        let plain = if length > 0.0 {
            1.0 - (count - spent) as f64 * (variance.sqrt() / length).powi(2)
        } else {
            0.0
        };
        let factor = if self.positive_part {
            plain.max(0.0)
        } else {
            plain
        };
        let estimates = risk::Forecast::from_values(
            distances
                .iter()
                .map(|distance| target + factor * distance)
                .collect(),
        )?
        .values;
        Ok(ShrunkMeans {
            estimates,
            factor,
            target,
        })
    }
}

impl fmt::Display for ShrunkMeans {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.estimates.len();
        let target = format_number(self.target);
        let factor = format_number(self.factor);
        writeln!(
            f,
            "James–Stein estimates of {count} means: each keeps {factor} of its distance from {target}"
        )
    }
}
