//! Means and their standard errors.

/// The weighted mean, or `None` without any weight. It is exact for a constant.
pub fn weighted_mean(values: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    weighted_mean_of(values.len(), |row| values[row], weights)
}

/// As [`weighted_mean`], of the values at rows `0..count`.
pub fn weighted_mean_of(
    count: usize,
    value: impl Fn(usize) -> f64,
    weights: Option<&[f64]>,
) -> Option<f64> {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let origin = value((0..count).find(|&row| weight(row) > 0.0)?);
    let total: f64 = (0..count).map(weight).sum();
    Some(
        origin
            + (0..count)
                .map(|row| weight(row) / total * (value(row) - origin))
                .sum::<f64>(),
    )
}

/// The mean and the standard deviation with divisor n − 1, which needs two values.
pub fn mean_and_sd(values: &[f64]) -> Option<(f64, Option<f64>)> {
    let mean = weighted_mean(values, None)?;
    let deviations: Vec<f64> = values.iter().map(|value| value - mean).collect();
    let length = core_linalg::as_column(&deviations).norm_l2();
    Some((
        mean,
        (values.len() > 1).then(|| length / ((values.len() - 1) as f64).sqrt()),
    ))
}

/// sd(fold losses, divisor m − 1)/√m, which needs two folds.
pub fn standard_error(fold_losses: &[f64]) -> Option<f64> {
    Some(mean_and_sd(fold_losses)?.1? / (fold_losses.len() as f64).sqrt())
}
