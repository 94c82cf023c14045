//! Matrix products. faer's generic routines compile here, once, and not in every caller.
//!
//! Cost: 2mnk for a product, half that for a Gram matrix. Invariant: work is cut into pieces by
//! shape alone and no two pieces share an output entry, so the thread count changes no bit.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::ReborrowMut;
use faer::{Accum, MatMut, MatRef, Par};

use crate::Matrix;

/// Multiply-adds below which a product is not worth sharing between threads.
const PARALLEL_WORK: usize = 1 << 25;

/// The product A·B.
pub fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Matrix {
    let mut result = Matrix::zeros(a.nrows(), b.ncols());
    add_product(result.as_mut(), 1.0, a, b);
    result
}

/// target += factor · A·B.
pub fn add_product(target: MatMut<'_, f64>, factor: f64, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    crate::checkpoint();
    let (rows, columns) = target.shape();
    if rows * columns * a.ncols() < PARALLEL_WORK || rows.max(columns) < 256 {
        matmul(target, Accum::Add, a, b, factor, Par::Seq);
    } else if rows >= columns {
        let (top, bottom) = target.split_at_row_mut(half(rows));
        let (a_top, a_bottom) = a.split_at_row(half(rows));
        rayon::join(
            || add_product(top, factor, a_top, b),
            || add_product(bottom, factor, a_bottom, b),
        );
    } else {
        let cut = half(columns);
        let (left, right) = target.split_at_col_mut(cut);
        let (b_left, b_right) = b.split_at_col(cut);
        rayon::join(
            || add_product(left, factor, a, b_left),
            || add_product(right, factor, a, b_right),
        );
    }
}

/// The Gram matrix AᵀA.
pub fn gram(a: MatRef<'_, f64>) -> Matrix {
    let mut result = Matrix::zeros(a.ncols(), a.ncols());
    add_gram_lower(result.as_mut(), a);
    result.mirror_lower();
    result
}

/// Adds AᵀA to the lower triangle of `target`.
pub fn add_gram_lower(mut target: MatMut<'_, f64>, a: MatRef<'_, f64>) {
    crate::checkpoint();
    let side = a.ncols();
    if side * side * a.nrows() / 2 < PARALLEL_WORK || side < 256 {
        let lower = BlockStructure::TriangularLower;
        let full = BlockStructure::Rectangular;
        triangular::matmul(
            target,
            lower,
            Accum::Add,
            a.transpose(),
            full,
            a,
            full,
            1.0,
            Par::Seq,
        );
        return;
    }
    let (left, right) = a.split_at_col(half(side));
    let (top_left, _, bottom_left, bottom_right) =
        target.rb_mut().split_at_mut(half(side), half(side));
    rayon::join(
        || {
            rayon::join(
                || add_gram_lower(top_left, left),
                || add_gram_lower(bottom_right, right),
            )
        },
        || add_product(bottom_left, 1.0, right.transpose(), left),
    );
}

/// The product A·U for an upper triangular U, at half the cost.
pub(crate) fn product_with_upper(a: MatRef<'_, f64>, upper: MatRef<'_, f64>) -> Matrix {
    let mut result = Matrix::zeros(a.nrows(), upper.ncols());
    let triangle = BlockStructure::TriangularUpper;
    let full = BlockStructure::Rectangular;
    triangular::matmul(
        result.as_mut(),
        full,
        Accum::Replace,
        a,
        full,
        upper,
        triangle,
        1.0,
        Par::Seq,
    );
    result
}

/// The squared length of each row.
pub(crate) fn row_squares(matrix: &Matrix) -> Vec<f64> {
    let mut sums = vec![0.0; matrix.nrows()];
    for j in 0..matrix.ncols() {
        sums.iter_mut()
            .zip(matrix.column(j))
            .for_each(|(sum, value)| *sum += value * value);
    }
    sums
}

/// A slice as a one-column matrix.
pub fn as_column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// About half, on a boundary that suits the register tiles.
fn half(length: usize) -> usize {
    (length / 2).next_multiple_of(32)
}
