//! Sigma points: a few rows with the same weight, means and cross-products as the real rows behind some moments.
//!
//! With C = Σ rᵢrᵢᵀ over m vectors, they are the 2m rows x̄ ± √(m/W)·rᵢ, each of weight W/2m. Cost: O(k³) a part.
//! Invariant: a column that depends on earlier ones in the whole does so in these rows too, to rounding.

use super::Moments;
use crate::problem::independent;
use crate::{Failure, Matrix, product, symmetric_eigen};

impl Moments {
    /// For each of some parts with weight, equally many sigma points, which share its weight equally.
    ///
    /// # Errors
    /// [`Failure::Magnitude`] or [`Failure::NotConverged`].
    pub fn sigma_points(parts: &[&Self]) -> Result<Vec<Matrix>, Failure> {
        let whole = Self::merge(parts);
        let marginals = whole.marginals()?;
        let varying = marginals.informative(whole.width(), true);
        let sds: Vec<f64> = varying.iter().map(|&j| marginals.sd(j)).collect();
        let products = whole.scaled_products(&varying, &sds, true);
        // The square root of rounding error would pass for signal, so dependent columns are made from the others.
        let (kept, factor) = independent(&products)?;
        let mut regressions = products.select(&kept, &(0..varying.len()).collect::<Vec<_>>());
        factor.solve_in_place(regressions.as_mut());
        let (basis, scales): (Vec<usize>, Vec<f64>) =
            kept.iter().map(|&at| (varying[at], sds[at])).unzip();

        let rows_of = |part: &&Self| {
            let roots = square_root(&part.scaled_products(&basis, &scales, true))?;
            let count = basis.len().max(1);
            let spread = (count as f64 / part.weight()).sqrt();
            let standardized = Matrix::from_fn(2 * count, basis.len(), |row, at| {
                let offset = part.mean_less(basis[at], whole.mean(basis[at])) / scales[at];
                offset + [spread, -spread][row % 2] * roots[(at, row / 2)]
            });
            let dependent = product(standardized.as_ref(), regressions.as_ref());
            let value =
                |row: usize, j: usize| match (basis.binary_search(&j), varying.binary_search(&j)) {
                    (Ok(at), _) => whole.mean(j) + scales[at] * standardized[(row, at)],
                    (_, Ok(at)) => whole.mean(j) + sds[at] * dependent[(row, at)],
                    _ => whole.mean(j),
                };
            Ok(Matrix::from_fn(2 * count, whole.width(), value))
        };
        parts.iter().map(rows_of).collect()
    }
}

/// A matrix R with RRᵀ equal to a positive semidefinite one. A column without variance gets none from rounding.
fn square_root(products: &Matrix) -> Result<Matrix, Failure> {
    let side = products.ncols();
    let eigen = symmetric_eigen(products.as_ref(), side)?;
    let entry = |i: usize, j: usize| eigen.vectors[(i, j)] * eigen.values[j].max(0.0).sqrt();
    Ok(Matrix::from_fn(side, side, |i, j| {
        if products[(i, i)] > 0.0 {
            entry(i, j)
        } else {
            0.0
        }
    }))
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Sample;

    /// One date of a panel: a row for each of twelve entities, with three numbers, the entities' indicators and a response.
    #[test]
    fn the_points_of_fewer_rows_than_columns_have_their_moments() {
        let mut generator = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..3000 {
            let values: Vec<f64> = (0..12 * 15).map(|_| generator.random()).collect();
            let cell = |i: usize, j: usize| match j {
                3..14 => f64::from(i == j - 2),
                _ => values[15 * i + j],
            };
            let moments_of = |x: &Matrix| Moments::of(Sample::new(x.as_ref(), None, None)).unwrap();
            let moments = moments_of(&Matrix::from_fn(12, 15, cell));
            let points = Moments::sigma_points(&[&moments]).unwrap();
            let found = moments_of(&points[0]).covariance();
            for (found, expected) in found.values().iter().zip(moments.covariance().values()) {
                assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
            }
        }
    }
}
