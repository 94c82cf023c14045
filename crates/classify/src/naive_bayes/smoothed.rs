//! A Gaussian kernel density estimate, with Silverman's bandwidth h = 0.9·min(sd, IQR/1.34)·n^(−1/5).
//!
//! Values within h/8 of each other are merged at their mean, which moves the density by about a part in a thousand.
//! Cost: O(n log n) to fit, and about a hundred terms a query. Invariant: the log density stays finite far into the tails.

use serde::{Deserialize, Serialize};

/// In bandwidths. Merging values this close moves the density by about a part in a thousand.
const MERGED_WITHIN: f64 = 1.0 / 8.0;

/// A term this far below the nearest, in logarithm, is lost in rounding.
const NEGLIGIBLE: f64 = 40.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Smoothed {
    bandwidth: f64,
    /// Ascending (centre, share of the weight).
    bumps: Vec<(f64, f64)>,
}

impl Smoothed {
    /// From (value, weight) pairs with this positive standard deviation.
    pub fn new(mut values: Vec<(f64, f64)>, sd: f64) -> Self {
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = values.iter().map(|(_, weight)| weight).sum();
        let quantile = |share: f64| {
            let mut running = values.iter().scan(0.0, |below, &(value, weight)| {
                *below += weight;
                Some((value, *below))
            });
            running
                .find(|&(_, below)| below >= share * total)
                .map_or(0.0, |(value, _)| value)
        };
        let robust = (quantile(0.75) - quantile(0.25)) / 1.34;
        let bandwidth =
            0.9 * if robust > 1e-6 * sd {
                sd.min(robust)
            } else {
                sd
            } * total.powf(-0.2);
        let mut bumps = Vec::new();
        let mut rest = &values[..];
        while let Some(&(first, _)) = rest.first() {
            let (near, far) = rest.split_at(
                rest.partition_point(|(value, _)| value - first <= MERGED_WITHIN * bandwidth),
            );
            let weight: f64 = near.iter().map(|(_, weight)| weight).sum();
            bumps.push((
                first
                    + near
                        .iter()
                        .map(|(value, part)| part / weight * (value - first))
                        .sum::<f64>(),
                weight / total,
            ));
            rest = far;
        }
        Self { bandwidth, bumps }
    }

    /// Less ½·log 2π, which every class shares.
    pub fn log_density(&self, value: f64) -> f64 {
        let exponent = |centre: f64| ((value - centre) / self.bandwidth).powi(2) / 2.0;
        let (below, above) = self
            .bumps
            .split_at(self.bumps.partition_point(|&(centre, _)| centre < value));
        let nearest = below
            .last()
            .into_iter()
            .chain(above.first())
            .map(|&(centre, _)| exponent(centre))
            .fold(f64::INFINITY, f64::min);
        let term = |&(centre, share): &(f64, f64)| {
            (exponent(centre) - nearest < NEGLIGIBLE)
                .then(|| share * (nearest - exponent(centre)).exp())
        };
        let sum: f64 = below
            .iter()
            .rev()
            .map_while(term)
            .chain(above.iter().map_while(term))
            .sum();
        sum.ln() - nearest - self.bandwidth.ln()
    }
}
