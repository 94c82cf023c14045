//! Whether relative weights are precisions, as a model's own standard errors assume.
//!
//! If they are, a row's squared standardised residual w·r² has the same mean whatever its weight w. If they are sampling weights or
//! market values, it rises with w. This is Koenker's (1981) test of that. Cost: O(n).

use crate::Dataset;

/// The normal's upper 1% point.
const CRITICAL_VALUE: f64 = 2.326;

/// Whether the rows' relative weights are shown not to be precisions, given each row's w·r².
pub fn are_sampling_weights(data: &Dataset<'_>, squares: impl Fn(usize) -> f64) -> bool {
    if !data.weights_are_relative() {
        return false;
    }
    let pairs: Vec<[f64; 2]> = (0..data.nrows())
        .filter(|&row| data.weight(row) > 0.0)
        .map(|row| [data.weight(row), squares(row)])
        .collect();
    let count = pairs.len() as f64;
    let means = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
    let product = |a: usize, b: usize| -> f64 {
        pairs
            .iter()
            .map(|pair| (pair[a] - means[a]) * (pair[b] - means[b]))
            .sum()
    };
    // Equal weights differ from their mean by rounding alone.
    product(0, 0) > f64::EPSILON * count
        && count.sqrt() * product(0, 1)
            > CRITICAL_VALUE * product(0, 0).sqrt() * product(1, 1).sqrt()
}
