//! An owned, dense, column-major matrix that serialises.
//!
//! faer's own `Mat` pads its columns and has no serde support; this one is a single slice.

use std::ops::{Index, IndexMut};

use faer::{MatMut, MatRef};
use rayon::prelude::*;
use serde::Serialize;

use crate::expect_length;

/// A dense matrix stored column by column.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

crate::checked_deserialize!(Matrix {
    rows,
    columns,
    values
});

/// Below this many cells, handing columns to other threads costs more than filling them.
const PARALLEL_CELLS: usize = 1 << 16;

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            values: vec![0.0; rows * columns],
        }
    }

    /// The matrix with these entries, column by column.
    ///
    /// # Panics
    /// If their number is not rows × columns.
    pub fn from_values(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self {
            rows,
            columns,
            values,
        }
    }

    /// The matrix whose entry (i, j) is `entry(i, j)`, called column by column.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for j in 0..columns {
            values.extend((0..rows).map(|i| entry(i, j)));
        }
        Self {
            rows,
            columns,
            values,
        }
    }

    /// The matrix whose column j is written by `fill(j, column)`, in parallel when it is large.
    pub fn fill_columns(
        rows: usize,
        columns: usize,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        let chunks = matrix
            .values
            .par_chunks_mut(rows.max(1))
            .with_min_len(PARALLEL_CELLS.div_ceil(rows.max(1)));
        chunks.enumerate().for_each(|(j, column)| {
            crate::checkpoint();
            fill(j, column);
        });
        matrix
    }

    /// A matrix with these columns.
    ///
    /// # Panics
    /// If they differ in length.
    pub fn from_columns(columns: &[impl AsRef<[f64]>]) -> Self {
        let rows = columns.first().map_or(0, |column| column.as_ref().len());
        assert!(
            columns.iter().all(|column| column.as_ref().len() == rows),
            "columns differ in length"
        );
        Self::from_fn(rows, columns.len(), |i, j| columns[j].as_ref()[i])
    }

    /// A copy of a view.
    pub fn from_view(view: MatRef<'_, f64>) -> Self {
        let mut matrix = Self::zeros(view.nrows(), view.ncols());
        matrix.as_mut().copy_from(view);
        matrix
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// A borrowed view.
    pub fn as_ref(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
    }

    /// A mutable view.
    pub fn as_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.rows, self.columns)
    }

    /// Column `j`.
    pub fn column(&self, j: usize) -> &[f64] {
        &self.values[j * self.rows..(j + 1) * self.rows]
    }

    /// Column `j`, to write to.
    pub fn column_mut(&mut self, j: usize) -> &mut [f64] {
        &mut self.values[j * self.rows..(j + 1) * self.rows]
    }

    /// A copy of row `i`.
    pub fn row(&self, i: usize) -> Vec<f64> {
        (0..self.columns).map(|j| self[(i, j)]).collect()
    }

    /// A copy of the diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        (0..self.rows.min(self.columns))
            .map(|i| self[(i, i)])
            .collect()
    }

    /// All entries, column by column.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All entries, column by column, to write to.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Appends a column.
    ///
    /// # Panics
    /// If its length is not the number of rows.
    pub fn push_column(&mut self, column: &[f64]) {
        assert_eq!(column.len(), self.rows);
        self.values.extend_from_slice(column);
        self.columns += 1;
    }

    /// The entries in the given rows and columns.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self::fill_columns(rows.len(), columns.len(), |j, out| {
            out.iter_mut()
                .zip(rows)
                .for_each(|(out, &i)| *out = self[(i, columns[j])]);
        })
    }

    /// Copies the lower triangle of a square matrix onto the upper.
    pub fn mirror_lower(&mut self) {
        // Tiles keep the strided side of the copy in cache.
        const TILE: usize = 32;
        let n = self.rows;
        for first_column in (0..n).step_by(TILE) {
            for first_row in (first_column..n).step_by(TILE) {
                for i in first_row..n.min(first_row + TILE) {
                    for j in first_column..i.min(first_column + TILE) {
                        self.values[i * n + j] = self.values[j * n + i];
                    }
                }
            }
        }
    }

    fn validate(&self) -> Result<(), String> {
        expect_length(
            "matrix entries",
            self.values.len(),
            self.rows.saturating_mul(self.columns),
        )
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        debug_assert!(i < self.rows);
        &self.values[j * self.rows + i]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        debug_assert!(i < self.rows);
        &mut self.values[j * self.rows + i]
    }
}
