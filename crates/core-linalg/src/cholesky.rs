//! Symmetric positive definite solves through A = LLᵀ.
//!
//! Cost: k³/3 to factor, 2k² a solve. Invariant: each pivot is judged against its own diagonal
//! entry, so rescaling a column never changes the verdict.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::ReborrowMut;
use faer::{MatMut, MatRef, Par};

use crate::{Failure, Matrix};

/// The share of a diagonal entry that must be left at its pivot. Below it a solve keeps under five digits.
pub(crate) const PIVOT_FLOOR: f64 = 1e-11;

/// The Cholesky factor of a symmetric positive definite matrix.
#[derive(Clone, Debug)]
pub struct Cholesky {
    lower: Matrix,
}

impl Cholesky {
    /// Factors `matrix + shift·I`, reading the lower triangle.
    ///
    /// # Errors
    /// [`Failure::Singular`] at the first row that depends on those before it.
    pub fn new(matrix: MatRef<'_, f64>, shift: f64) -> Result<Self, Failure> {
        let side = matrix.nrows();
        let mut lower = Matrix::zeros(side, side);
        lower.as_mut().copy_from_triangular_lower(matrix);
        (0..side).for_each(|j| lower[(j, j)] += shift);
        let diagonal = lower.diagonal();
        let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(
            side,
            Par::Seq,
            Default::default(),
        ));
        let stack = MemStack::new(&mut memory);
        let outcome = cholesky_in_place(
            lower.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        );
        if let Err(LltError::NonPositivePivot { index }) = outcome {
            // An earlier pivot may have been positive only by rounding.
            Self::new(matrix.submatrix(0, 0, index, index), shift)?;
            return Err(Failure::Singular { pivot: index });
        }
        match (0..side).find(|&j| lower[(j, j)] * lower[(j, j)] < PIVOT_FLOOR * diagonal[j]) {
            Some(pivot) => Err(Failure::Singular { pivot }),
            None => Ok(Self { lower }),
        }
    }

    /// The solution of Ax = b.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = b.to_vec();
        self.solve_in_place(MatMut::from_column_major_slice_mut(&mut x, b.len(), 1));
        x
    }

    /// Replaces B by A⁻¹B.
    pub(crate) fn solve_in_place(&self, mut b: MatMut<'_, f64>) {
        self.whiten(b.rb_mut());
        solve_upper_triangular_in_place(self.lower.as_ref().transpose(), b, Par::Seq);
    }

    /// Replaces B by L⁻¹B, so that a column b has squared length bᵀA⁻¹b.
    pub(crate) fn whiten(&self, b: MatMut<'_, f64>) {
        solve_lower_triangular_in_place(self.lower.as_ref(), b, Par::Seq);
    }

    /// The upper triangular F with A⁻¹ = FFᵀ.
    pub fn inverse_factor(&self) -> Matrix {
        invert_upper(self.lower.as_ref().transpose())
    }

    /// Column `j` of L, from the diagonal down.
    pub(crate) fn column(&self, j: usize) -> &[f64] {
        &self.lower.column(j)[j..]
    }
}

pub(crate) fn invert_upper(upper: MatRef<'_, f64>) -> Matrix {
    let mut inverse = Matrix::zeros(upper.nrows(), upper.ncols());
    invert_upper_triangular(inverse.as_mut(), upper, Par::Seq);
    inverse
}
