//! Conformal prediction intervals: a forecast, give or take a quantile of the errors made on held-out rows.
//!
//! Of n absolute errors, the ⌈p(n + 1)⌉-th smallest covers a new one with probability at least p, if the rows are exchangeable.
//! Cost: one sort. Invariant: keeping fewer errors only widens an interval.

use serde::{Deserialize, Serialize};

use crate::{Dataset, Error, Forecast, Interval, Metric};

/// With one more, a round number, so that the usual levels fall exactly on a kept error.
const MOST_KEPT: usize = 999;

/// Of m errors, ascending, the i-th from 1 covers a new one with probability i/(m + 1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldOutErrors(Vec<f64>);

impl HeldOutErrors {
    /// With them, the [`Dataset::weight_unit`] if they are scaled to rows of that weight.
    pub fn of(forecast: &Forecast, outcomes: &Dataset<'_>) -> Result<(Self, Option<f64>), Error> {
        let mut errors = Metric::Mae.by_row(forecast, outcomes)?;
        let unit = outcomes
            .weight_unit()
            .filter(|_| shrink_with_weight(&errors, outcomes));
        errors
            .iter_mut()
            .enumerate()
            .for_each(|(row, error)| *error *= outcomes.precision(row, unit).sqrt());
        let mut rows: Vec<usize> = (0..errors.len())
            .filter(|&row| outcomes.weight(row) > 0.0)
            .collect();
        rows.sort_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        let count = outcomes.observations();
        let kept = MOST_KEPT.min(count as usize);
        let mut quantiles = Vec::with_capacity(kept);
        let mut below = 0.0;
        for row in rows {
            below += outcomes.copies(row);
            while quantiles.len() < kept
                && below * (kept + 1) as f64 >= (quantiles.len() + 1) as f64 * (count + 1.0)
            {
                quantiles.push(errors[row]);
            }
        }
        Ok((Self(quantiles), unit))
    }

    /// Half the width of an interval at this level.
    pub fn margin(&self, level: f64) -> Result<f64, Error> {
        Interval::check_level(level)?;
        let places = (self.0.len() + 1) as f64;
        // 0.95 × 1000 is a little over 950 in binary.
        let rank = (level * places - 1e-9).ceil().max(1.0) as usize;
        self.0.get(rank - 1).copied().ok_or_else(|| {
            let highest = (1e3 * (1.0 - places.recip())).floor() / 1e3;
            Error::parameter(
                "level",
                level,
                format!("at most {highest}, which is as far as the model's held-out errors reach"),
            )
        })
    }

    pub fn validate(&self) -> Result<(), String> {
        if self.0.is_sorted() && self.0.iter().all(|&error| error >= 0.0) {
            Ok(())
        } else {
            Err("the held-out errors are not ascending sizes".to_owned())
        }
    }
}

/// Whether normal errors of variance σ²/w are likelier than ones of a single variance.
fn shrink_with_weight(errors: &[f64], outcomes: &Dataset<'_>) -> bool {
    let rows = || (0..errors.len()).filter(|&row| outcomes.weight(row) > 0.0);
    let plain: f64 = rows().map(|row| errors[row].powi(2)).sum();
    let weighted: f64 = rows()
        .map(|row| outcomes.weight(row) * errors[row].powi(2))
        .sum();
    let log_weights: f64 = rows().map(|row| outcomes.weight(row).ln()).sum();
    (weighted / plain).ln() < log_weights / rows().count() as f64
}
