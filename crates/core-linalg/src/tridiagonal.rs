//! The reduction A = QTQᵀ of a symmetric matrix, with T tridiagonal, and what follows from it.
//!
//! (A + λI)⁻¹b = Q(T + λI)⁻¹Qᵀb, and A's eigenvectors are Q times T's.
//! Cost: 4k³/3 once; then O(k²) for each shift or eigenvector. Invariant: Q is orthogonal.

use faer::diag::{Diag, DiagRef};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::{Mat, MatRef, Par};

use crate::bisection::largest_eigenvalues;
use crate::householder::Reduction;
use crate::inverse_iteration::eigenvectors;
use crate::{Failure, Matrix};

/// When at most one eigenvector in this many is wanted, they are found one by one.
const FEW_VECTORS: usize = 4;

/// Eigenvalues and leading eigenvectors of a symmetric matrix.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// All the eigenvalues, largest first.
    pub values: Vec<f64>,
    /// The leading eigenvectors, as columns of length 1.
    pub vectors: Matrix,
}

/// All the eigenvalues of a symmetric matrix, and the eigenvectors of the largest `vectors` of them.
///
/// # Errors
/// [`Failure::NotConverged`] if the iteration fails, as it does on NaN.
pub fn symmetric_eigen(matrix: MatRef<'_, f64>, vectors: usize) -> Result<Eigen, Failure> {
    if matrix.nrows() == 0 {
        return Ok(Eigen {
            values: Vec::new(),
            vectors: Matrix::default(),
        });
    }
    Tridiagonal::new(matrix).eigen(vectors.min(matrix.nrows()))
}

/// As [`symmetric_eigen`], but faster when few are wanted, since it may leave out the eigenvalues after those.
pub(crate) fn leading_eigen(matrix: MatRef<'_, f64>, wanted: usize) -> Result<Eigen, Failure> {
    if wanted == 0 || FEW_VECTORS * wanted > matrix.nrows() {
        return symmetric_eigen(matrix, wanted);
    }
    let reduced = Tridiagonal::new(matrix);
    let values = largest_eigenvalues(
        &reduced.reduction.diagonal,
        &reduced.reduction.subdiagonal,
        wanted,
    );
    match eigenvectors(
        &reduced.reduction.diagonal,
        &reduced.reduction.subdiagonal,
        &values,
    ) {
        Some(vectors) => Ok(reduced.lift(values, vectors)),
        None => reduced.eigen(wanted),
    }
}

/// The diagonal and subdiagonal of a tridiagonal matrix that is similar to a symmetric one with at least one row.
pub fn tridiagonal_form(matrix: MatRef<'_, f64>) -> [Vec<f64>; 2] {
    let Tridiagonal {
        scale,
        mut reduction,
    } = Tridiagonal::new(matrix);
    reduction.subdiagonal.pop();
    [reduction.diagonal, reduction.subdiagonal]
        .map(|entries| entries.iter().map(|entry| entry * scale).collect())
}

pub(crate) struct Tridiagonal {
    /// A is divided by this first, since the routines have absolute thresholds.
    scale: f64,
    reduction: Reduction,
}

impl Tridiagonal {
    /// Reduces a symmetric matrix with at least one row.
    pub fn new(matrix: MatRef<'_, f64>) -> Self {
        let scale = Some(matrix.norm_max())
            .filter(|&largest| largest > 0.0)
            .unwrap_or(1.0);
        Self {
            scale,
            reduction: Reduction::new(matrix, scale.recip()),
        }
    }

    /// (A + λI)⁻¹b as a column for each shift λ, and each tr((A + λI)⁻¹). Every A + λI must be positive definite.
    pub fn shifted_solves(&self, b: &[f64], shifts: &[f64]) -> (Matrix, Vec<f64>) {
        let side = b.len();
        let mut rotated = Matrix::from_fn(side, 1, |i, _| b[i] / self.scale);
        self.reduction.apply(rotated.as_mut(), true);
        let mut solutions = Matrix::zeros(side, shifts.len());
        let mut traces = Vec::with_capacity(shifts.len());
        for (index, shift) in shifts.iter().enumerate() {
            let solution = solutions.column_mut(index);
            solution.copy_from_slice(rotated.values());
            traces.push(self.solve_shifted(shift / self.scale, solution) / self.scale);
        }
        self.reduction.apply(solutions.as_mut(), false);
        (solutions, traces)
    }

    /// Solves (T + λI)x = b in place by T + λI = LDLᵀ, and returns the trace of the inverse,
    /// which is the derivative in λ of log det = Σ log Dᵢ.
    fn solve_shifted(&self, shift: f64, x: &mut [f64]) -> f64 {
        let mut multipliers = vec![0.0; x.len()];
        let mut pivot = self.reduction.diagonal[0] + shift;
        let mut slope = 1.0;
        let mut trace = 0.0;
        for i in 0..x.len() {
            trace += slope / pivot;
            let multiplier = self.reduction.subdiagonal[i] / pivot;
            let entry = x[i];
            (multipliers[i], x[i]) = (multiplier, entry / pivot);
            if i + 1 < x.len() {
                x[i + 1] -= multiplier * entry;
                pivot = self.reduction.diagonal[i + 1] + shift
                    - multiplier * self.reduction.subdiagonal[i];
                slope = 1.0 + multiplier * multiplier * slope;
            }
        }
        (1..x.len())
            .rev()
            .for_each(|i| x[i - 1] -= multipliers[i - 1] * x[i]);
        trace
    }

    fn eigen(&self, wanted: usize) -> Result<Eigen, Failure> {
        let side = self.reduction.diagonal.len();
        let mut ascending = Diag::zeros(side);
        let mut basis = Mat::zeros(side, side);
        let scratch = evd::self_adjoint_evd_scratch::<f64>(
            side,
            ComputeEigenvectors::Yes,
            Par::Seq,
            Default::default(),
        );
        evd::tridiagonal_self_adjoint_evd(
            DiagRef::from_slice(&self.reduction.diagonal),
            DiagRef::from_slice(&self.reduction.subdiagonal),
            ascending.as_mut(),
            Some(basis.as_mut()),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Failure::NotConverged {
            solver: "the eigendecomposition",
        })?;
        let vectors = Matrix::from_view(basis.as_ref().reverse_cols().subcols(0, wanted));
        Ok(self.lift((0..side).rev().map(|i| ascending[i]).collect(), vectors))
    }

    /// A's eigenvalues and eigenvectors from T's.
    fn lift(&self, values: Vec<f64>, mut vectors: Matrix) -> Eigen {
        self.reduction.apply(vectors.as_mut(), false);
        Eigen {
            values: values.iter().map(|value| value * self.scale).collect(),
            vectors,
        }
    }
}
