//! Lagged products cₗ = Σ xₜxₜ₊ₗ of a series, as the Fourier transform of its power spectrum.
//!
//! The series is cut into blocks as long as the largest lag, so a block meets only itself and the next.
//! Cost: O(n log L) for L lags, in O(L) memory. Invariant: blocks are padded with zeros, so no product wraps around.

use faer::c64;

/// Σ xₜxₜ₊ₗ for each lag l from 0 to `max_lag`.
pub fn lagged_products(series: &[f64], max_lag: usize) -> Vec<f64> {
    crate::checkpoint();
    let block = (max_lag + 1).next_power_of_two();
    let size = 2 * block;
    let twiddles: Vec<c64> = (0..block)
        .map(|i| c64::cis(-std::f64::consts::TAU * i as f64 / size as f64))
        .collect();
    let [mut current, mut previous, mut total] = [(); 3].map(|()| vec![c64::ZERO; size]);
    for values in series.chunks(block) {
        current.fill(c64::ZERO);
        current
            .iter_mut()
            .zip(values)
            .for_each(|(entry, &value)| entry.re = value);
        // The two halves of the round trip undo each other's bit-reversed order, so neither sorts.
        forward(&mut current, &twiddles, 1);
        // A delay of one block negates the odd frequencies, which that order puts in the second half.
        for (at, ((total, current), previous)) in
            total.iter_mut().zip(&current).zip(&previous).enumerate()
        {
            *total += current.norm_sqr()
                + previous.conj() * if at < block { *current } else { -*current };
        }
        std::mem::swap(&mut current, &mut previous);
    }
    inverse(&mut total, &twiddles, 1);
    total[..=max_lag]
        .iter()
        .map(|value| value.re / size as f64)
        .collect()
}

fn forward(values: &mut [c64], twiddles: &[c64], stride: usize) {
    if values.len() < 2 {
        return;
    }
    let (first, second) = values.split_at_mut(values.len() / 2);
    for ((a, b), twiddle) in first
        .iter_mut()
        .zip(second.iter_mut())
        .zip(twiddles.iter().step_by(stride))
    {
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
    for ((a, b), twiddle) in first
        .iter_mut()
        .zip(second)
        .zip(twiddles.iter().step_by(stride))
    {
        let turned = *b * twiddle.conj();
        (*a, *b) = (*a + turned, *a - turned);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_transform_equals_direct_sums() {
        for (length, lags) in [(1, 0), (2, 1), (31, 15), (64, 32), (100, 7), (100, 10)] {
            let series: Vec<f64> = (0..length).map(|t| ((t * t) as f64).sin()).collect();
            for (lag, found) in super::lagged_products(&series, lags)
                .into_iter()
                .enumerate()
            {
                let direct: f64 = series.iter().zip(&series[lag..]).map(|(a, b)| a * b).sum();
                assert!((found - direct).abs() < 1e-11, "length {length}, lag {lag}");
            }
        }
    }
}
