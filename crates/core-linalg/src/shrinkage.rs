//! Ledoit–Wolf shrinkage of a covariance matrix S toward m·I, m being its mean variance.
//!
//! The intensity is min(1, b²/d²), with d² = ‖S − mI‖² and b² = Σw‖xxᵀ − S‖²/(Σw)² over centred rows.
//! Cost: O(nk²). Invariant: the trace is unchanged.

use crate::products::row_squares;
use crate::{Failure, Matrix, Moments, Sample, chunk_rows, dot};

/// A covariance matrix shrunk toward a multiple of the identity.
#[derive(Clone, Debug)]
pub struct ShrunkCovariance {
    /// (1 − intensity)·S + intensity·m·I.
    pub covariance: Matrix,
    /// Between 0 (the sample covariance) and 1 (its mean variance alone).
    pub intensity: f64,
}

/// The Ledoit–Wolf estimate of the covariance of the sample's columns. Weights count as copies.
///
/// # Errors
/// [`Failure::Magnitude`] or [`Failure::TooLarge`].
pub fn ledoit_wolf(sample: Sample<'_>) -> Result<ShrunkCovariance, Failure> {
    let moments = Moments::of(sample)?;
    let marginals = moments.marginals()?;
    let width = sample.width();
    let weight = moments.weight();
    let mut covariance = moments.covariance();
    let mean_variance = covariance.diagonal().iter().sum::<f64>() / width as f64;
    if mean_variance <= 0.0 || mean_variance.is_nan() {
        return Ok(ShrunkCovariance {
            covariance: Matrix::zeros(width, width),
            intensity: 0.0,
        });
    }
    // Fourth powers are taken in units of the mean variance, where they cannot overflow.
    let (columns, centres): (Vec<usize>, Vec<f64>) =
        (0..width).map(|j| (j, marginals.mean(j))).unzip();
    let fourth_powers = sample.map_chunks(chunk_rows(width), |chunk, _| {
        let lengths = row_squares(&chunk.centred(&columns, &centres));
        dot(
            &lengths
                .iter()
                .map(|squares| (squares / mean_variance).powi(2))
                .collect::<Vec<_>>(),
            &chunk.weights(),
        )
    });
    let intensity = shrinkage_intensity(&covariance, weight, fourth_powers.iter().sum());
    covariance
        .values_mut()
        .iter_mut()
        .for_each(|entry| *entry *= 1.0 - intensity);
    (0..width).for_each(|j| covariance[(j, j)] += intensity * mean_variance);
    Ok(ShrunkCovariance {
        covariance,
        intensity,
    })
}

/// The intensity for centred rows of this covariance and weight, given their Σw(‖x‖²/m)².
pub fn shrinkage_intensity(covariance: &Matrix, weight: f64, fourth_powers: f64) -> f64 {
    let width = covariance.ncols() as f64;
    let mean_variance = covariance.diagonal().iter().sum::<f64>() / width;
    let size: f64 = covariance
        .values()
        .iter()
        .map(|entry| (entry / mean_variance).powi(2))
        .sum();
    let noise = (fourth_powers / weight - size) / weight;
    let distance = size - width;
    if distance > 0.0 {
        (noise / distance).clamp(0.0, 1.0)
    } else {
        0.0
    }
}
