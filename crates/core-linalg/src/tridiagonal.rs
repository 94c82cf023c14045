//! The reduction A = QTQᵀ of a symmetric matrix, with T tridiagonal, and what follows from it.
//!
//! (A + λI)⁻¹b = Q(T + λI)⁻¹Qᵀb, and A's eigenvectors are Q times T's.
//! Cost: 4k³/3 once; then O(k²) for each shift or eigenvector. Invariant: Q is orthogonal.

use faer::diag::{Diag, DiagRef};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors, tridiag};
use faer::linalg::householder;
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Conj, Mat, MatMut, MatRef, Par};

use crate::bisection::largest_eigenvalues;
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
        return Ok(Eigen { values: Vec::new(), vectors: Matrix::default() });
    }
    Tridiagonal::new(matrix).eigen(vectors.min(matrix.nrows()))
}

/// As [`symmetric_eigen`], but faster when few are wanted, since it may leave out the eigenvalues after those.
pub(crate) fn leading_eigen(matrix: MatRef<'_, f64>, wanted: usize) -> Result<Eigen, Failure> {
    if wanted == 0 || FEW_VECTORS * wanted > matrix.nrows() {
        return symmetric_eigen(matrix, wanted);
    }
    let reduced = Tridiagonal::new(matrix);
    let values = largest_eigenvalues(&reduced.diagonal, &reduced.subdiagonal, wanted);
    match eigenvectors(&reduced.diagonal, &reduced.subdiagonal, &values) {
        Some(vectors) => Ok(reduced.lift(values, vectors)),
        None => reduced.eigen(wanted),
    }
}

pub(crate) struct Tridiagonal {
    /// A is divided by this first, since the routines have absolute thresholds.
    scale: f64,
    diagonal: Vec<f64>,
    /// Ends with a zero, as faer expects.
    subdiagonal: Vec<f64>,
    reflectors: Mat<f64>,
    reflector_blocks: Mat<f64>,
}

impl Tridiagonal {
    /// Reduces a matrix with at least one row, reading its lower triangle.
    pub fn new(matrix: MatRef<'_, f64>) -> Self {
        let side = matrix.nrows();
        let largest = matrix.norm_max();
        let scale = if largest > 0.0 { largest } else { 1.0 };
        let mut reflectors = matrix * faer::Scale(scale.recip());
        let mut reflector_blocks = Mat::zeros(recommended_block_size::<f64>(side, side), side - 1);
        if side > 1 {
            let mut memory =
                MemBuffer::new(tridiag::tridiag_in_place_scratch::<f64>(side, Par::Seq, Default::default()));
            let stack = MemStack::new(&mut memory);
            tridiag::tridiag_in_place(
                reflectors.as_mut(),
                reflector_blocks.as_mut(),
                Par::Seq,
                stack,
                Default::default(),
            );
        }
        let diagonal = (0..side).map(|i| reflectors[(i, i)]).collect();
        let subdiagonal = (1..side).map(|i| reflectors[(i, i - 1)]).chain([0.0]).collect();
        Self { scale, diagonal, subdiagonal, reflectors, reflector_blocks }
    }

    /// (A + λI)⁻¹b as a column for each shift λ, and each tr((A + λI)⁻¹). Every A + λI must be positive definite.
    pub fn shifted_solves(&self, b: &[f64], shifts: &[f64]) -> (Matrix, Vec<f64>) {
        let side = b.len();
        let mut rotated = Matrix::from_fn(side, 1, |i, _| b[i] / self.scale);
        self.apply_q(rotated.as_mut(), true);
        let mut solutions = Matrix::zeros(side, shifts.len());
        let mut traces = Vec::with_capacity(shifts.len());
        for (index, shift) in shifts.iter().enumerate() {
            let solution = solutions.column_mut(index);
            solution.copy_from_slice(rotated.values());
            traces.push(self.solve_shifted(shift / self.scale, solution) / self.scale);
        }
        self.apply_q(solutions.as_mut(), false);
        (solutions, traces)
    }

    /// Solves (T + λI)x = b in place by T + λI = LDLᵀ, and returns the trace of the inverse,
    /// which is the derivative in λ of log det = Σ log Dᵢ.
    fn solve_shifted(&self, shift: f64, x: &mut [f64]) -> f64 {
        let mut multipliers = vec![0.0; x.len()];
        let (mut pivot, mut slope, mut trace) = (self.diagonal[0] + shift, 1.0, 0.0);
        for i in 0..x.len() {
            trace += slope / pivot;
            let (multiplier, entry) = (self.subdiagonal[i] / pivot, x[i]);
            (multipliers[i], x[i]) = (multiplier, entry / pivot);
            if i + 1 < x.len() {
                x[i + 1] -= multiplier * entry;
                pivot = self.diagonal[i + 1] + shift - multiplier * self.subdiagonal[i];
                slope = 1.0 + multiplier * multiplier * slope;
            }
        }
        (1..x.len()).rev().for_each(|i| x[i - 1] -= multipliers[i - 1] * x[i]);
        trace
    }

    fn eigen(&self, wanted: usize) -> Result<Eigen, Failure> {
        let side = self.diagonal.len();
        let (mut ascending, mut basis) = (Diag::zeros(side), Mat::zeros(side, side));
        let scratch =
            evd::self_adjoint_evd_scratch::<f64>(side, ComputeEigenvectors::Yes, Par::Seq, Default::default());
        evd::tridiagonal_self_adjoint_evd(
            DiagRef::from_slice(&self.diagonal),
            DiagRef::from_slice(&self.subdiagonal),
            ascending.as_mut(),
            Some(basis.as_mut()),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Failure::NotConverged { solver: "the eigendecomposition" })?;
        let vectors = Matrix::from_view(basis.as_ref().reverse_cols().subcols(0, wanted));
        Ok(self.lift((0..side).rev().map(|i| ascending[i]).collect(), vectors))
    }

    /// A's eigenvalues and eigenvectors from T's.
    fn lift(&self, values: Vec<f64>, mut vectors: Matrix) -> Eigen {
        self.apply_q(vectors.as_mut(), false);
        Eigen { values: values.iter().map(|value| value * self.scale).collect(), vectors }
    }

    /// Replaces B by QB, or by QᵀB.
    fn apply_q(&self, b: MatMut<'_, f64>, transpose: bool) {
        let inner = self.diagonal.len() - 1;
        if inner == 0 {
            return;
        }
        let (reflectors, blocks) = (self.reflectors.submatrix(1, 0, inner, inner), self.reflector_blocks.as_ref());
        let mut memory = MemBuffer::new(householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<
            f64,
        >(inner, blocks.nrows(), b.ncols()));
        let apply = if transpose {
            householder::apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj
        } else {
            householder::apply_block_householder_sequence_on_the_left_in_place_with_conj
        };
        apply(reflectors, blocks, Conj::No, b.subrows_mut(1, inner), Par::Seq, MemStack::new(&mut memory));
    }
}
