//! The covariance of Gaussian predictors, held as Σ = UᵀU with U upper triangular.
//!
//! For standard normal Z the rows of ZU have covariance Σ, and dᵀΣd = ‖Ud‖².
//! Cost: O(k³) to factor, then O(n) for each non-zero of U to draw n rows. The identity stores nothing.
//! Invariant: the diagonal of U is positive.

use crate::error::{check_finite, check_length, require};
use crate::vector::{add_scaled, dot, squared_norm};
use crate::{Error, Matrix, Random};

/// Differences below this share of a variance are taken for rounding error.
const ROUNDING: f64 = 1e-12;

/// A positive definite covariance matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    predictors: usize,
    /// U, or `None` for the identity.
    factor: Option<Matrix>,
}

impl Covariance {
    /// Any covariance matrix.
    ///
    /// # Errors
    /// If it is not square, finite, symmetric and positive definite.
    pub fn new(matrix: &Matrix) -> Result<Self, Error> {
        let predictors = matrix.nrows();
        check_length("columns in the covariance", predictors, matrix.ncols())?;
        check_finite("each covariance", matrix.values())?;
        let mut factor = Matrix::zeros(predictors, predictors);
        for j in 0..predictors {
            for i in 0..j {
                if (matrix[(i, j)] - matrix[(j, i)]).abs()
                    > ROUNDING * matrix[(i, i)].sqrt() * matrix[(j, j)].sqrt()
                {
                    return Err(Error::NotSymmetric { row: j, column: i });
                }
                let explained = dot(&factor.column(i)[..i], &factor.column(j)[..i]);
                factor[(i, j)] = (matrix[(i, j)] - explained) / factor[(i, i)];
            }
            let variance_left = matrix[(j, j)] - squared_norm(&factor.column(j)[..j]);
            if variance_left.is_nan() || variance_left <= ROUNDING * matrix[(j, j)] {
                return Err(Error::NotPositiveDefinite { predictor: j });
            }
            factor[(j, j)] = variance_left.sqrt();
        }
        Ok(Self {
            predictors,
            factor: Some(factor),
        })
    }

    /// Independent predictors of unit variance.
    pub fn identity(predictors: usize) -> Self {
        Self {
            predictors,
            factor: None,
        }
    }

    /// Unit variances, and no correlation except between predictors `first` and `second`.
    ///
    /// # Errors
    /// Unless they are two different predictors and the correlation is strictly between −1 and 1.
    pub fn correlated_pair(
        predictors: usize,
        first: usize,
        second: usize,
        correlation: f64,
    ) -> Result<Self, Error> {
        if first == second || first.max(second) >= predictors {
            return Err(Error::Pair {
                first,
                second,
                predictors,
            });
        }
        let is_pair = |i, j| (i, j) == (first, second) || (j, i) == (first, second);
        Self::unit_variances(predictors, correlation, |i, j| {
            if is_pair(i, j) { correlation } else { 0.0 }
        })
    }

    /// Unit variances, and the same correlation between every two predictors.
    ///
    /// # Errors
    /// Unless the correlation is strictly between −1/(k − 1) and 1.
    pub fn equicorrelated(predictors: usize, correlation: f64) -> Result<Self, Error> {
        Self::unit_variances(predictors, correlation, |_, _| correlation)
    }

    /// Unit variances, and correlation ρ^|i − j| between predictors i and j, as in an AR(1) process.
    ///
    /// # Errors
    /// Unless the correlation ρ is strictly between −1 and 1.
    pub fn autoregressive(predictors: usize, correlation: f64) -> Result<Self, Error> {
        Self::unit_variances(predictors, correlation, |i, j| {
            correlation.powi(i.abs_diff(j) as i32)
        })
    }

    fn unit_variances(
        size: usize,
        correlation: f64,
        entry: impl Fn(usize, usize) -> f64,
    ) -> Result<Self, Error> {
        require(
            correlation.abs() < 1.0,
            "the correlation",
            "strictly between −1 and 1",
            correlation,
        )?;
        Self::new(&Matrix::from_fn(size, size, |i, j| {
            if i == j { 1.0 } else { entry(i, j) }
        }))
    }

    pub(crate) fn predictors(&self) -> usize {
        self.predictors
    }

    /// Independent rows from N(0, Σ).
    pub(crate) fn draw(&self, rows: usize, random: &mut Random) -> Matrix {
        let independent = random.normal_matrix(rows, self.predictors);
        let Some(factor) = &self.factor else {
            return independent;
        };
        let mut x = Matrix::zeros(rows, self.predictors);
        for j in 0..self.predictors {
            for i in 0..=j {
                add_scaled(x.column_mut(j), factor[(i, j)], independent.column(i));
            }
        }
        x
    }

    /// Σ⁻¹d.
    pub(crate) fn solve(&self, d: &[f64]) -> Vec<f64> {
        let (mut x, Some(factor)) = (d.to_vec(), &self.factor) else {
            return d.to_vec();
        };
        for j in 0..x.len() {
            x[j] = (x[j] - dot(&factor.column(j)[..j], &x[..j])) / factor[(j, j)];
        }
        for j in (0..x.len()).rev() {
            let solved = x[j] / factor[(j, j)];
            x[j] = solved;
            add_scaled(&mut x[..j], -solved, &factor.column(j)[..j]);
        }
        x
    }

    /// dᵀΣd, the variance of the predictors combined with weights d.
    pub(crate) fn variance_of(&self, weights: &[f64]) -> f64 {
        let Some(factor) = &self.factor else {
            return squared_norm(weights);
        };
        let mut product = vec![0.0; self.predictors];
        for (j, &weight) in weights.iter().enumerate() {
            add_scaled(&mut product, weight, &factor.column(j)[..=j]);
        }
        squared_norm(&product)
    }
}
