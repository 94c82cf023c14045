//! Ridge solutions: b(λ) = (ZᵀZ + λI)⁻¹Zᵀy = Zᵀ(ZZᵀ + λI)⁻¹y, whichever side is smaller.
//!
//! Cost: with m the smaller side, one O(m³) reduction serves a whole grid, at O(m²) a λ.
//! Invariant: component j of the least-squares fit is shrunk by dⱼ/(dⱼ + λ).

use faer::MatRef;

use crate::cholesky::PIVOT_FLOOR;
use crate::failure::check_side;
use crate::problem::Form;
use crate::products::{product_with_upper, row_squares};
use crate::tridiagonal::Tridiagonal;
use crate::{
    Cholesky, Failure, LinearPredictor, Matrix, Problem, Rows, Sample, chunk_rows, dot, gram,
    product,
};

/// A reduction costs about as much as this many Cholesky factors with their inverses.
const FACTORS_PER_REDUCTION: usize = 4;

/// The reduction mixes columns, so its error is relative to the trace. A Cholesky factor's is
/// relative to each column, and takes over for any λ under this share of the trace.
const REDUCTION_FLOOR: f64 = 1e-8;

/// The ridge fit at one λ.
#[derive(Clone, Debug)]
pub struct RidgeFit {
    /// The fitted function.
    pub predictor: LinearPredictor,
    /// The trace of the hat matrix, the intercept included.
    pub effective_df: f64,
}

impl Problem {
    /// The fit that minimises ‖y − Zb‖² + λ‖b‖², for each positive λ.
    ///
    /// # Errors
    /// [`Failure::Singular`] if a λ is lost in the rounding of collinear columns; [`Failure::TooLarge`].
    pub fn ridge(&self, lambdas: &[f64]) -> Result<Vec<RidgeFit>, Failure> {
        let (coefficients, dfs) = match &self.form {
            Form::Gram(_) => shifted_solves(self.matrix(), &self.cross(), lambdas)?,
            Form::Rows(rows) => {
                let (duals, dfs) = shifted_solves(
                    self.kernel()?.as_ref(),
                    rows.column(rows.ncols() - 1),
                    lambdas,
                )?;
                (product(self.matrix().transpose(), duals.as_ref()), dfs)
            }
        };
        let fit = |(index, df): (usize, f64)| RidgeFit {
            predictor: self.predictor(coefficients.column(index).iter().copied().enumerate()),
            effective_df: self.unpenalized_rank() as f64 + df,
        };
        Ok(dfs.into_iter().enumerate().map(fit).collect())
    }

    /// The first of λ, 10λ, 100λ, … that stands well clear of rounding error in these columns.
    pub fn solvable_lambda(&self, mut lambda: f64) -> f64 {
        // No column can be collinear enough to swamp this share of the trace.
        let safe = 10.0 * PIVOT_FLOOR * self.squares().iter().sum::<f64>();
        let is_solvable = |lambda: f64| {
            matches!(self.form, Form::Gram(_))
                && Cholesky::new(self.matrix(), lambda / 100.0).is_ok()
        };
        while lambda > 0.0 && lambda < safe && !is_solvable(lambda) {
            lambda *= 10.0;
        }
        lambda
    }

    /// The diagonal of the ridge hat matrix, for the `rows` that the problem was made from.
    ///
    /// # Errors
    /// As [`Problem::ridge`].
    pub fn ridge_hat_values(&self, rows: Rows<'_>, lambda: f64) -> Result<Vec<f64>, Failure> {
        if let Form::Rows(_) = self.form {
            let inverse_diagonal =
                row_squares(&Cholesky::new(self.kernel()?.as_ref(), lambda)?.inverse_factor());
            let (_, free_hat) = rows.gathered(|sample| self.frame.rows_and_free_hat(sample))?;
            return Ok(free_hat
                .iter()
                .zip(inverse_diagonal)
                .map(|(free, entry)| free + 1.0 - lambda * entry)
                .collect());
        }
        let inverse = Cholesky::new(self.matrix(), lambda)?.inverse_factor();
        let of_chunk = |chunk: Sample<'_>| {
            let (rows, mut hat) = self.frame.rows_and_free_hat(chunk);
            let whitened =
                product_with_upper(rows.as_ref().subcols(0, inverse.ncols()), inverse.as_ref());
            crate::add_scaled(&mut hat, 1.0, &row_squares(&whitened));
            hat
        };
        rows.map_rows(|batch| {
            batch
                .map_chunks(chunk_rows(inverse.ncols()), |chunk, _| of_chunk(chunk))
                .concat()
        })
    }

    /// ZZᵀ, for a problem in row form.
    pub(crate) fn kernel(&self) -> Result<Matrix, Failure> {
        check_side(self.matrix().nrows())?;
        Ok(gram(self.matrix().transpose()))
    }
}

/// (A + λI)⁻¹b as a column for each λ, and each tr(A(A + λI)⁻¹).
fn shifted_solves(
    matrix: MatRef<'_, f64>,
    b: &[f64],
    lambdas: &[f64],
) -> Result<(Matrix, Vec<f64>), Failure> {
    let side = matrix.nrows();
    let floor = REDUCTION_FLOOR * matrix.diagonal().column_vector().sum();
    let mut reducible: Vec<f64> = lambdas
        .iter()
        .copied()
        .filter(|&lambda| lambda >= floor)
        .collect();
    if reducible.len() <= FACTORS_PER_REDUCTION || side == 0 {
        reducible.clear();
    }
    let reduced =
        (!reducible.is_empty()).then(|| Tridiagonal::new(matrix).shifted_solves(b, &reducible));
    let mut solutions = Matrix::zeros(side, 0);
    let mut dfs = Vec::new();
    let mut next = 0;
    for &lambda in lambdas {
        let inverse_trace = match &reduced {
            Some((columns, traces)) if lambda >= floor => {
                solutions.push_column(columns.column(next));
                next += 1;
                traces[next - 1]
            }
            _ => {
                let factor = Cholesky::new(matrix, lambda)?;
                solutions.push_column(&factor.solve(b));
                let inverse = factor.inverse_factor();
                dot(inverse.values(), inverse.values())
            }
        };
        dfs.push((side as f64 - lambda * inverse_trace).max(0.0));
    }
    Ok((solutions, dfs))
}
