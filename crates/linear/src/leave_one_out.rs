//! Leave-one-out error from one fit: the mean of (eᵢ/(1 − hᵢ))², hᵢ being the leverage of what is left out.
//!
//! Cost: O(n) given the hat values. Invariant: it equals n refits, at fixed scaling for ridge.

use risk::{Dataset, Error, Statistic};

/// A hat value this close to 1 is 1, to the accuracy that it is known.
const FULL: f64 = 1.0 - 1e-10;

/// The share of a row that is one observation: all of it, or one of its copies.
pub(crate) fn observation_share(data: &Dataset<'_>, row: usize) -> f64 {
    if data.weights_are_relative() {
        1.0
    } else {
        data.weight(row).recip().min(1.0)
    }
}

/// Each residual as it would be had its observation been left out. `hat` is the hat matrix's diagonal.
pub(crate) fn deleted_residuals(
    data: &Dataset<'_>,
    mut residuals: Vec<f64>,
    hat: &[f64],
    (what, remedy): (&'static str, &'static str),
) -> Result<Vec<f64>, Error> {
    for (row, residual) in residuals.iter_mut().enumerate() {
        match hat[row] * observation_share(data, row) {
            FULL.. => return Err(Error::FullLeverage { row, what, remedy }),
            leverage => *residual /= 1.0 - leverage,
        }
    }
    Ok(residuals)
}

/// The rows that no shortcut can leave out.
pub(crate) fn indispensable_rows(data: &Dataset<'_>, hat: &[f64]) -> Vec<usize> {
    (0..hat.len())
        .filter(|&row| hat[row] * observation_share(data, row) >= FULL)
        .collect()
}

pub(crate) fn mspe(data: &Dataset<'_>, mut fitted: Vec<f64>, hat: &[f64]) -> Result<f64, Error> {
    fitted
        .iter_mut()
        .zip(data.y()?)
        .for_each(|(fitted, y)| *fitted = y - *fitted);
    let deleted = deleted_residuals(
        data,
        fitted,
        hat,
        (
            "the leave-one-out error",
            "drop that row, or cross-validate",
        ),
    )?;
    let sum = |term: &dyn Fn(usize) -> f64| {
        (0..deleted.len())
            .map(|row| data.weight(row) * term(row))
            .sum::<f64>()
    };
    Ok(sum(&|row| deleted[row] * deleted[row]) / sum(&|_| 1.0))
}

/// The error as a statistic, which a row of leverage 1 leaves undefined.
pub(crate) fn as_statistic(mspe: Result<f64, Error>) -> Result<Vec<Statistic>, Error> {
    let value = match mspe {
        Err(Error::FullLeverage { .. }) => None,
        other => Some(other?),
    };
    Ok(vec![Statistic::new(
        "loo_mspe",
        "leave-one-out MSPE",
        value,
    )])
}
