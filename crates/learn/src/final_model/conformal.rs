//! Conformal prediction intervals: a forecast, give or take a quantile of the errors made on held-out rows.
//!
//! Of n absolute errors, the ⌈p(n + 1)⌉-th smallest covers a new one with probability at least p, if the rows are exchangeable.
//! The errors are first divided by a scale, where weights or counts make some rows surer than others.
//! Cost: one sort. Invariant: keeping fewer errors only widens an interval.

use serde::{Deserialize, Serialize};

use crate::{Dataset, Error, Forecast, Interval, Metric};

/// With one more, a round number, so that the usual levels fall exactly on a kept error.
const MOST_KEPT: usize = 999;

/// Of m errors, ascending, the i-th from 1 covers a new one with probability i/(m + 1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldOutErrors(Vec<f64>);

impl HeldOutErrors {
    /// With them, how they were scaled.
    pub fn of(forecast: &Forecast, outcomes: &Dataset<'_>) -> Result<(Self, Spread), Error> {
        let mut errors = Metric::Mae.by_row(forecast, outcomes)?;
        let spread = Spread::likeliest(&errors, &forecast.values, outcomes)?;
        errors.iter_mut().enumerate().for_each(|(row, error)| {
            *error /= spread.scale(forecast.values[row], Some((outcomes, row)))
        });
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
        Ok((Self(quantiles), spread))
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

/// How the size of an error differs from row to row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Spread {
    /// It does not.
    #[default]
    Even,
    /// The variance is σ²/w, for relative weights that are given in this unit.
    Precisions(f64),
    /// The variance of a count is σ² times its forecast, which is taken to be at least this.
    Counts(f64),
}

impl Spread {
    /// The one under which these errors, were they normal, are likeliest.
    fn likeliest(errors: &[f64], forecasts: &[f64], outcomes: &Dataset<'_>) -> Result<Self, Error> {
        let least = forecasts.iter().copied().fold(f64::INFINITY, f64::min);
        let are_counts = least > 0.0 && outcomes.y()?.iter().all(|&y| y >= 0.0 && y.fract() == 0.0);
        let rows = || (0..errors.len()).filter(|&row| outcomes.weight(row) > 0.0);
        let deviance = |spread: &Self| {
            let scale = |row: usize| spread.scale(forecasts[row], Some((outcomes, row)));
            let squares: f64 = rows()
                .map(|row| outcomes.copies(row) * (errors[row] / scale(row)).powi(2))
                .sum();
            outcomes.observations() * squares.ln()
                + 2.0
                    * rows()
                        .map(|row| outcomes.copies(row) * scale(row).ln())
                        .sum::<f64>()
        };
        let others = outcomes
            .weight_unit()
            .map(Self::Precisions)
            .into_iter()
            .chain(are_counts.then_some(Self::Counts(least)));
        Ok(others.fold(Self::Even, |best, other| {
            if deviance(&other) < deviance(&best) {
                other
            } else {
                best
            }
        }))
    }

    /// The size of the error at a forecast, against that of the stored ones. `row` is the row that was forecast, if it is known.
    fn scale(self, forecast: f64, row: Option<(&Dataset<'_>, usize)>) -> f64 {
        match self {
            Self::Even => 1.0,
            Self::Precisions(unit) => row.map_or(1.0, |(data, row)| {
                data.precision(row, Some(unit)).sqrt().recip()
            }),
            Self::Counts(least) => forecast.max(least).max(0.0).sqrt(),
        }
    }

    /// Each forecast, give or take its share of the margin. `data` holds the rows, if they are known.
    pub fn intervals(
        self,
        forecast: Forecast,
        margin: f64,
        data: Option<&Dataset<'_>>,
    ) -> Vec<Interval> {
        let interval = |(row, prediction): (usize, f64)| {
            let margin = margin * self.scale(prediction, data.map(|data| (data, row)));
            let floor = if let Self::Counts(_) = self {
                prediction.min(0.0)
            } else {
                f64::NEG_INFINITY
            };
            Interval {
                prediction,
                low: (prediction - margin).max(floor),
                high: prediction + margin,
            }
        };
        forecast
            .values
            .into_iter()
            .enumerate()
            .map(interval)
            .collect()
    }

    pub fn is_even(&self) -> bool {
        *self == Self::Even
    }
}
