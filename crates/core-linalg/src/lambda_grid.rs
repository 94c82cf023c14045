//! The default grid of λ: evenly spaced in logarithm, from a model near the mean to one near least squares.
//!
//! Cost: O(k). Invariant: the values descend.

/// As many values as glmnet takes: over four decades, neighbours differ by a tenth.
const SIZE: usize = 100;

/// The grid for penalised columns with these sums of `squares` over so many `rows`, when the lasso
/// is empty from `lambda_max` up. `solvable` raises a ridge penalty until it stands clear of rounding.
pub fn lambda_grid(
    squares: &[f64],
    rows: usize,
    lambda_max: f64,
    alpha: f64,
    solvable: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let squares: Vec<f64> = squares
        .iter()
        .copied()
        .filter(|&squares| squares > 0.0)
        .collect();
    let trace = squares.iter().sum::<f64>();
    let smallest = squares.iter().copied().fold(f64::INFINITY, f64::min);
    let (top, bottom) = if alpha == 0.0 {
        // Ridge acts when λ is near an eigenvalue, and those sum to the trace.
        (
            100.0 * trace,
            solvable(smallest * (2e-8 * squares.len() as f64).max(1e-5)),
        )
    } else {
        let top = lambda_max / alpha.max(1e-3);
        // A wide fit starts to interpolate long before λ reaches zero.
        let depth = if squares.len() < rows { 1e-4 } else { 1e-2 };
        let imbalance = (smallest / squares.iter().copied().fold(0.0, f64::max)).sqrt();
        // The squared part of the penalty does not scale with the response, so it sets a floor of its own.
        (top, depth * (top * imbalance).min(smallest / (1.0 - alpha)))
    };
    if top > 0.0 && bottom / top > 0.0 {
        (0..SIZE)
            .map(|step| top * (bottom / top).powf(step as f64 / (SIZE - 1) as f64))
            .collect()
    } else {
        // With nothing to explain, or nothing to explain it with, every λ gives the same model.
        vec![1.0]
    }
}
