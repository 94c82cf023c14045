//! A Cholesky factor A = LLᵀ that follows a changing set of columns.
//!
//! Cost: O(a²) to append, remove or solve, at size a. Each column of L is its own vector, so every
//! inner loop is contiguous. Invariant: the diagonal of L stays positive.

use pulp::{Arch, Simd};

use crate::kernels::{add_scaled_with, dot_with, rotate};
use crate::{Cholesky, dot, vectorized};

#[derive(Clone, Debug, Default)]
pub(crate) struct GrowingCholesky {
    /// Column j of L, from the diagonal down.
    columns: Vec<Vec<f64>>,
}

/// The next row of L, before it is accepted.
pub(crate) struct NextRow {
    entries: Vec<f64>,
    /// What the existing columns leave unexplained of the new diagonal entry.
    pub remainder: f64,
}

impl GrowingCholesky {
    pub fn from_factor(factor: &Cholesky, side: usize) -> Self {
        Self {
            columns: (0..side).map(|j| factor.column(j).to_vec()).collect(),
        }
    }

    /// The row for a new column with these products against the existing ones, and this square.
    pub fn next_row(&self, mut products: Vec<f64>, square: f64) -> NextRow {
        forward(&self.columns, &mut products);
        NextRow {
            remainder: square - dot(&products, &products),
            entries: products,
        }
    }

    /// Accepts a row whose remainder is positive.
    pub fn push(&mut self, row: NextRow) {
        self.columns
            .iter_mut()
            .zip(row.entries)
            .for_each(|(column, entry)| column.push(entry));
        self.columns.push(vec![row.remainder.sqrt()]);
    }

    /// Removes a row and column of A: the later columns absorb the removed one by rotations.
    pub fn remove(&mut self, position: usize) {
        let mut removed = self.columns.remove(position);
        let (earlier, later) = self.columns.split_at_mut(position);
        for (j, column) in earlier.iter_mut().enumerate() {
            column.remove(position - j);
        }
        vectorized(
            #[inline(always)]
            || {
                for (step, column) in later.iter_mut().enumerate() {
                    let rest = &mut removed[step + 1..];
                    let length = (column[0] * column[0] + rest[0] * rest[0]).sqrt();
                    let cos = column[0] / length;
                    let sin = rest[0] / length;
                    rotate(column, rest, cos, sin);
                }
            },
        );
    }

    /// Replaces b by A⁻¹b.
    pub fn solve(&self, b: &mut [f64]) {
        forward(&self.columns, b);
        backward(&self.columns, b);
    }
}

#[pulp::with_simd(forward = Arch::new())]
#[inline(always)]
fn forward_with<S: Simd>(simd: S, columns: &[Vec<f64>], b: &mut [f64]) {
    for (j, column) in columns.iter().enumerate() {
        b[j] /= column[0];
        let factor = -b[j];
        add_scaled_with(simd, &mut b[j + 1..], factor, &column[1..]);
    }
}

#[pulp::with_simd(backward = Arch::new())]
#[inline(always)]
fn backward_with<S: Simd>(simd: S, columns: &[Vec<f64>], b: &mut [f64]) {
    for (j, column) in columns.iter().enumerate().rev() {
        b[j] = (b[j] - dot_with(simd, &column[1..], &b[j + 1..])) / column[0];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Matrix, gram};

    #[test]
    fn appending_and_removing_equals_factoring_afresh() {
        let matrix = gram(
            Matrix::from_fn(40, 21, |i, j| ((i * 31 + j * j * 17 + i * j) as f64).sin()).as_ref(),
        );
        let mut factor = GrowingCholesky::default();
        let mut members = Vec::new();
        for j in 0..21 {
            factor.push(factor.next_row(
                members.iter().map(|&i| matrix[(i, j)]).collect(),
                matrix[(j, j)],
            ));
            members.push(j);
        }
        for position in [20, 0, 7, 7] {
            factor.remove(position);
            members.remove(position);
            let mut solution: Vec<f64> = members.iter().map(|&j| j as f64 - 5.0).collect();
            let expected = Cholesky::new(matrix.select(&members, &members).as_ref(), 0.0)
                .unwrap()
                .solve(&solution);
            factor.solve(&mut solution);
            assert!(
                solution
                    .iter()
                    .zip(&expected)
                    .all(|(found, expected)| (found - expected).abs() < 1e-10)
            );
        }
    }
}
