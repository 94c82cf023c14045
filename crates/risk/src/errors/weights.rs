//! Whether relative weights are precisions, as a model's own standard errors assume.
//!
//! If they are, a row's squared standardised residual w·r² has the same mean whatever its weight w. If they are sampling weights or
//! market values, it rises with w. This is Koenker's (1981) test of that. Cost: O(n).

use core_linalg::{Matrix, Moments, Sample};

use crate::{Dataset, Error};

/// The normal's upper 1% point.
const CRITICAL_VALUE: f64 = 2.326;

/// Whether the rows' relative weights are shown not to be precisions, given each row's w·r².
///
/// # Errors
/// As [`Moments::of`].
pub fn are_sampling_weights(
    data: &Dataset<'_>,
    squares: impl Fn(usize) -> f64,
) -> Result<bool, Error> {
    Ok(data.weights_are_relative() && show_sampling(&weight_moments(data, squares)?))
}

/// The moments of w and w·r², over the rows that have weight.
pub(super) fn weight_moments(
    data: &Dataset<'_>,
    squares: impl Fn(usize) -> f64,
) -> Result<Moments, Error> {
    let rows: Vec<usize> = (0..data.nrows())
        .filter(|&row| data.weight(row) > 0.0)
        .collect();
    let pairs = Matrix::from_fn(rows.len(), 2, |at, side| {
        if side == 0 {
            data.weight(rows[at])
        } else {
            squares(rows[at])
        }
    });
    Moments::of(Sample::new(pairs.as_ref(), None, None)).map_err(Error::unreadable)
}

pub(super) fn show_sampling(moments: &Moments) -> bool {
    let covariance = moments.covariance();
    // Equal weights differ from their mean by rounding alone.
    covariance[(0, 0)] > f64::EPSILON
        && moments.weight().sqrt() * covariance[(0, 1)]
            > CRITICAL_VALUE * covariance[(0, 0)].sqrt() * covariance[(1, 1)].sqrt()
}
