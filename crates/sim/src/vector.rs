//! Plain loops over slices. The truth that the fast kernels are judged by should not depend on them.

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn squared_norm(a: &[f64]) -> f64 {
    dot(a, a)
}

pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Adds `weight` times `values` to `sum`. Skipping a zero weight makes sparse designs cheap.
pub(crate) fn add_scaled(sum: &mut [f64], weight: f64, values: &[f64]) {
    if weight != 0.0 {
        sum.iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum += weight * value);
    }
}
