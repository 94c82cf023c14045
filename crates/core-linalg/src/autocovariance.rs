//! Lagged products cₗ = Σ xₜxₜ₊ₗ of a series, as the Fourier transform of its power spectrum.
//!
//! Cost: O(n log n) for all lags together. Invariant: the series is padded with zeros, so no
//! product wraps around its end.

use faer::c64;

/// Σ xₜxₜ₊ₗ for each lag l from 0 to `max_lag`.
pub fn lagged_products(series: &[f64], max_lag: usize) -> Vec<f64> {
    let size = (series.len() + max_lag + 1).next_power_of_two();
    let twiddles: Vec<c64> = (0..size / 2).map(|i| c64::cis(-std::f64::consts::TAU * i as f64 / size as f64)).collect();
    let mut values = vec![c64::ZERO; size];
    values.iter_mut().zip(series).for_each(|(value, &entry)| value.re = entry);
    // The two halves of the round trip undo each other's bit-reversed order, so neither sorts.
    forward(&mut values, &twiddles, 1);
    values.iter_mut().for_each(|value| *value = c64::from(value.norm_sqr()));
    inverse(&mut values, &twiddles, 1);
    values[..=max_lag].iter().map(|value| value.re / size as f64).collect()
}

fn forward(values: &mut [c64], twiddles: &[c64], stride: usize) {
    if values.len() < 2 {
        return;
    }
    let (first, second) = values.split_at_mut(values.len() / 2);
    for ((a, b), twiddle) in first.iter_mut().zip(second.iter_mut()).zip(twiddles.iter().step_by(stride)) {
        (*a, *b) = (*a + *b, (*a - *b) * twiddle);
    }
    forward(first, twiddles, 2 * stride);
    forward(second, twiddles, 2 * stride);
}

fn inverse(values: &mut [c64], twiddles: &[c64], stride: usize) {
    if values.len() < 2 {
        return;
    }
    let (first, second) = values.split_at_mut(values.len() / 2);
    inverse(first, twiddles, 2 * stride);
    inverse(second, twiddles, 2 * stride);
    for ((a, b), twiddle) in first.iter_mut().zip(second).zip(twiddles.iter().step_by(stride)) {
        let turned = *b * twiddle.conj();
        (*a, *b) = (*a + turned, *a - turned);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_transform_equals_direct_sums() {
        for length in [1, 2, 31, 64, 100] {
            let series: Vec<f64> = (0..length).map(|t| ((t * t) as f64).sin()).collect();
            for (lag, found) in super::lagged_products(&series, length / 2).into_iter().enumerate() {
                let direct: f64 = series.iter().zip(&series[lag..]).map(|(a, b)| a * b).sum();
                assert!((found - direct).abs() < 1e-11, "length {length}, lag {lag}");
            }
        }
    }
}
