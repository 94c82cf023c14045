//! (XᵀWX)⁻¹ in factored, centred form, and the leverages and variances that follow from it.
//!
//! With centres c and an upper triangular F, a row x has leverage base + ‖Fᵀ(x − c)‖², where base
//! is 1/Σw with an intercept and 0 without. Cost: O(k²) a row; the n × n hat matrix is never formed.
//! Invariant: over the fitted rows, Σ wᵢ·leverageᵢ is the rank.

use faer::Par;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::predictor::check_columns;
use crate::products::{product_with_upper, row_squares};
use crate::{
    Failure, LinearPredictor, Marginals, MatRef, Matrix, Rows, Sample, as_column, centred_dots,
    chunk_rows, dot, expect_length, product,
};

/// The inverse of a design's weighted Gram matrix, over the columns that are not aliased.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InverseGram {
    predictors: usize,
    columns: Vec<usize>,
    centres: Vec<f64>,
    base: f64,
    factor: Matrix,
}

crate::checked_deserialize!(InverseGram {
    predictors,
    columns,
    centres,
    base,
    factor
});

/// The standard error of each coefficient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StdErrors {
    /// Of the intercept; 0 if there is none.
    pub intercept: f64,
    /// Of the slopes of [`InverseGram::columns`].
    pub slopes: Vec<f64>,
}

impl StdErrors {
    /// Each one times `factor`.
    pub fn scaled(&self, factor: f64) -> Self {
        Self {
            intercept: factor * self.intercept,
            slopes: self.slopes.iter().map(|error| factor * error).collect(),
        }
    }
}

impl InverseGram {
    /// From the inverse factor of `columns` centred and scaled to length 1.
    pub(crate) fn from_scaled(
        marginals: &Marginals,
        intercept: bool,
        columns: Vec<usize>,
        mut factor: Matrix,
    ) -> Self {
        let norms: Vec<f64> = columns
            .iter()
            .map(|&j| marginals.norm(j, intercept))
            .collect();
        for position in 0..columns.len() {
            factor
                .column_mut(position)
                .iter_mut()
                .zip(&norms)
                .for_each(|(entry, norm)| *entry /= norm);
        }
        let centres = columns
            .iter()
            .map(|&j| marginals.centre(j, intercept).value())
            .collect();
        let base = if intercept {
            marginals.weight().recip()
        } else {
            0.0
        };
        Self {
            predictors: marginals.width() - 1,
            columns,
            centres,
            base,
            factor,
        }
    }

    /// The number of columns in the design, aliased ones included.
    pub fn predictors(&self) -> usize {
        self.predictors
    }

    /// The columns that are not aliased, ascending.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The number of coefficients, the intercept included.
    pub fn rank(&self) -> usize {
        self.columns.len() + usize::from(self.base > 0.0)
    }

    /// xᵀ(XᵀWX)⁻¹x for each row: the leverage of one copy of it.
    pub fn leverages(&self, sample: Sample<'_>) -> Vec<f64> {
        let chunks = sample.map_chunks(chunk_rows(self.columns.len()), |chunk, _| {
            row_squares(&self.whitened(chunk))
        });
        chunks
            .into_iter()
            .flatten()
            .map(|squares| self.base + squares)
            .collect()
    }

    /// The square roots of the diagonal of (XᵀWX)⁻¹.
    pub fn unit_errors(&self) -> StdErrors {
        let at_zero = product(as_column(&self.centres).transpose(), self.factor.as_ref());
        StdErrors {
            intercept: (self.base + dot(at_zero.values(), at_zero.values())).sqrt(),
            slopes: self
                .factor
                .as_ref()
                .row_iter()
                .map(|row| row.norm_l2())
                .collect(),
        }
    }

    /// The square roots of the diagonal of the sandwich (XᵀWX)⁻¹ (Σ sᵢ²xᵢxᵢᵀ) (XᵀWX)⁻¹, with one s for each row.
    ///
    /// # Errors
    /// [`Failure::Unreadable`].
    pub fn sandwich_errors(&self, rows: Rows<'_>, scores: &[f64]) -> Result<StdErrors, Failure> {
        let chunks = rows.map_chunks(chunk_rows(self.columns.len()), |chunk, positions| {
            // Row i of `influence` is how each coefficient moves with yᵢ.
            let mut influence =
                self.influences(self.whitened(chunk).as_ref(), &vec![1.0; chunk.nrows()]);
            let spread = |j: usize| {
                let column = influence.column_mut(j);
                column
                    .iter_mut()
                    .zip(&scores[positions.clone()])
                    .for_each(|(entry, score)| *entry *= score);
                as_column(column).norm_l2()
            };
            (0..=self.columns.len()).map(spread).collect::<Vec<f64>>()
        })?;
        let total = |j: usize| {
            chunks
                .iter()
                .fold(0.0_f64, |total, chunk| total.hypot(chunk[j]))
        };
        Ok(StdErrors {
            intercept: total(self.columns.len()),
            slopes: (0..self.columns.len()).map(total).collect(),
        })
    }

    /// A row for each cluster, holding Σ sᵢxᵢ over its rows in the basis of [`InverseGram::orthonormal_rows`].
    ///
    /// # Errors
    /// [`Failure::Unreadable`].
    pub fn cluster_sums(
        &self,
        rows: Rows<'_>,
        scores: &[f64],
        cluster_of_row: &[u32],
        clusters: usize,
    ) -> Result<Matrix, Failure> {
        let mut sums = Matrix::zeros(clusters, self.columns.len());
        let mut totals = vec![0.0; clusters];
        scores
            .iter()
            .zip(cluster_of_row)
            .for_each(|(score, &cluster)| totals[cluster as usize] += score);
        rows.for_each(|batch, first| {
            sums.values_mut()
                .par_chunks_mut(clusters)
                .enumerate()
                .for_each_init(Vec::new, |scratch, (at, sums)| {
                    let values = batch.column(self.columns[at], scratch).iter();
                    for ((value, score), &cluster) in
                        values.zip(&scores[first..]).zip(&cluster_of_row[first..])
                    {
                        sums[cluster as usize] += score * (value - self.centres[at]);
                    }
                });
            Ok(())
        })?;
        let constant: Vec<f64> = totals
            .iter()
            .filter(|_| self.base > 0.0)
            .map(|total| total * self.base.sqrt())
            .collect();
        let whitened = product_with_upper(sums.as_ref(), self.factor.as_ref());
        Ok(Matrix::from_values(
            clusters,
            self.rank(),
            [&constant, whitened.values()].concat(),
        ))
    }

    /// For each row of coordinates in that basis, the slopes and then the intercept of the same function.
    pub fn coefficients(&self, coordinates: MatRef<'_, f64>) -> Matrix {
        let (constant, whitened) = coordinates.split_at_col(usize::from(self.base > 0.0));
        let totals: Vec<f64> = constant
            .row_iter()
            .map(|row| row.iter().map(|entry| entry / self.base.sqrt()).sum())
            .collect();
        self.influences(whitened, &totals)
    }

    /// The moves of the slopes and then the intercept, given rows of Fᵀ Σ s(x − c) and each Σ s.
    fn influences(&self, whitened: MatRef<'_, f64>, totals: &[f64]) -> Matrix {
        let mut moves = product(whitened, self.factor.as_ref().transpose());
        let through_slopes = product(moves.as_ref(), as_column(&self.centres));
        let intercept = totals
            .iter()
            .zip(through_slopes.values())
            .map(|(total, shift)| self.base * total - shift);
        moves.push_column(&intercept.collect::<Vec<_>>());
        moves
    }

    /// log det(XᵀWX), the intercept's column included.
    pub fn log_determinant(&self) -> f64 {
        let slopes: f64 = self
            .factor
            .diagonal()
            .iter()
            .map(|entry| -2.0 * entry.abs().ln())
            .sum();
        if self.base > 0.0 {
            slopes - self.base.ln()
        } else {
            slopes
        }
    }

    /// The rows in a basis that is orthonormal under W, the constant first: [`InverseGram::rank`] columns.
    pub fn orthonormal_rows(&self, sample: Sample<'_>) -> Matrix {
        let constant = vec![self.base.sqrt(); if self.base > 0.0 { sample.nrows() } else { 0 }];
        Matrix::from_values(
            sample.nrows(),
            self.rank(),
            [&constant, self.whitened(sample).values()].concat(),
        )
    }

    /// The function with these coefficients in the basis of [`InverseGram::orthonormal_rows`].
    pub fn predictor(&self, coefficients: &[f64]) -> LinearPredictor {
        let (constant, rest) = coefficients.split_at(usize::from(self.base > 0.0));
        let slopes = product(self.factor.as_ref(), as_column(rest));
        let terms = (0..self.columns.len())
            .map(|at| (self.columns[at], self.centres[at], slopes.values()[at]));
        LinearPredictor::new(
            self.predictors,
            constant.iter().sum::<f64>() * self.base.sqrt(),
            terms,
        )
    }

    /// Σr·(x − c) for each column, and then Σr. Those of several blocks add up.
    pub fn residual_products(&self, block: Sample<'_>, residuals: &[f64]) -> Vec<f64> {
        let mut products = block.with_centred(&self.columns, &self.centres, |columns| {
            centred_dots(columns, residuals)
        });
        products.push(residuals.iter().sum());
        products
    }

    /// The function (XᵀWX)⁻¹Xᵀr, given [`InverseGram::residual_products`], and its Σwf(x)².
    pub fn regress(&self, products: &[f64]) -> (LinearPredictor, f64) {
        let total = products[self.columns.len()];
        let products = &products[..self.columns.len()];
        let (level, slopes) = self.solve(total, products);
        let terms = (0..slopes.len()).map(|at| (self.columns[at], self.centres[at], slopes[at]));
        (
            LinearPredictor::new(self.predictors, level, terms),
            level * total + dot(&slopes, products),
        )
    }

    /// Σwf(x)² over the fitted rows.
    pub(crate) fn squared_length(&self, function: &LinearPredictor) -> f64 {
        let slopes = function.slopes();
        let mut whitened = Matrix::from_fn(self.columns.len(), 1, |at, _| slopes[self.columns[at]]);
        solve_upper_triangular_in_place(self.factor.as_ref(), whitened.as_mut(), Par::Seq);
        let constant = if self.base > 0.0 {
            function.level().powi(2) / self.base
        } else {
            0.0
        };
        constant + dot(whitened.values(), whitened.values())
    }

    /// The least-squares change in (level at the centres, slopes) for these sums of w·r and w·r·(x − c).
    pub(crate) fn solve(&self, residual_sum: f64, products: &[f64]) -> (f64, Vec<f64>) {
        let whitened = product(self.factor.as_ref().transpose(), as_column(products));
        (
            self.base * residual_sum,
            product(self.factor.as_ref(), whitened.as_ref())
                .values()
                .to_vec(),
        )
    }

    fn whitened(&self, chunk: Sample<'_>) -> Matrix {
        product_with_upper(
            chunk.centred(&self.columns, &self.centres).as_ref(),
            self.factor.as_ref(),
        )
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("centres", self.centres.len(), self.columns.len())?;
        expect_length(
            "rows in the covariance factor",
            self.factor.nrows(),
            self.columns.len(),
        )?;
        expect_length(
            "columns in the covariance factor",
            self.factor.ncols(),
            self.columns.len(),
        )?;
        if self.base < 0.0 {
            return Err("the intercept's variance is negative".to_owned());
        }
        check_columns(&self.columns, self.predictors)
    }
}
