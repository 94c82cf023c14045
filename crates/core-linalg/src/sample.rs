//! A borrowed view of some weighted rows of `[X y]`.

use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

use crate::{Centred, Matrix};

/// Predictors, an optional response as one more column, optional weights, and a choice of rows.
///
/// Values must be finite and weights non-negative; `risk::Dataset` checks that once for everyone.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    x: MatRef<'a, f64>,
    y: Option<&'a [f64]>,
    weights: Option<&'a [f64]>,
    rows: Choice<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Choice<'a> {
    Run { start: usize, end: usize },
    List(&'a [usize]),
}

impl<'a> Sample<'a> {
    /// All rows of `x`.
    ///
    /// # Panics
    /// If `y` or `weights` has another length than `x` has rows.
    pub fn new(x: MatRef<'a, f64>, y: Option<&'a [f64]>, weights: Option<&'a [f64]>) -> Self {
        assert!(
            [y, weights]
                .iter()
                .flatten()
                .all(|values| values.len() == x.nrows()),
            "lengths differ"
        );
        Self {
            x,
            y,
            weights,
            rows: Choice::Run {
                start: 0,
                end: x.nrows(),
            },
        }
    }

    /// These rows of the underlying matrix, in place of the current choice.
    pub fn with_rows(self, rows: &'a [usize]) -> Self {
        let start = rows.first().copied().unwrap_or(0);
        let is_run = rows
            .iter()
            .enumerate()
            .all(|(position, &row)| row == start + position);
        Self {
            rows: if is_run {
                Choice::Run {
                    start,
                    end: start + rows.len(),
                }
            } else {
                Choice::List(rows)
            },
            ..self
        }
    }

    /// The same predictors and choice of rows, with this response and these weights.
    pub(crate) fn with_outcomes(self, y: Option<&'a [f64]>, weights: Option<&'a [f64]>) -> Self {
        Self {
            rows: self.rows,
            ..Self::new(self.x, y, weights)
        }
    }

    /// The chosen rows' predictors, if those rows are consecutive.
    pub fn consecutive(&self) -> Option<MatRef<'a, f64>> {
        match self.rows {
            Choice::Run { start, end } => Some(self.x.subrows(start, end - start)),
            Choice::List(_) => None,
        }
    }

    /// A run of the chosen rows, by position.
    pub fn slice(self, positions: Range<usize>) -> Self {
        let rows = match self.rows {
            Choice::Run { start, .. } => Choice::Run {
                start: start + positions.start,
                end: start + positions.end,
            },
            Choice::List(rows) => Choice::List(&rows[positions]),
        };
        Self { rows, ..self }
    }

    /// The number of chosen rows.
    pub fn nrows(&self) -> usize {
        match self.rows {
            Choice::Run { start, end } => end - start,
            Choice::List(rows) => rows.len(),
        }
    }

    /// The number of predictors, which is also the position of the response.
    pub fn predictors(&self) -> usize {
        self.x.ncols()
    }

    /// The number of columns, the response included.
    pub fn width(&self) -> usize {
        self.x.ncols() + usize::from(self.y.is_some())
    }

    /// Whether the rows carry weights.
    pub(crate) fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    /// The weight of each chosen row.
    pub fn weights(&self) -> Vec<f64> {
        let mut chosen = vec![1.0; self.nrows()];
        if let Some(weights) = self.weights {
            self.gather(weights, &mut chosen);
        }
        chosen
    }

    /// The row of the underlying matrix at a position.
    pub(crate) fn row_at(&self, position: usize) -> usize {
        match self.rows {
            Choice::Run { start, .. } => start + position,
            Choice::List(rows) => rows[position],
        }
    }

    /// Copies the chosen rows of column `j` of `[X y]`.
    pub fn read_column(&self, j: usize, out: &mut [f64]) {
        if let Some(column) = self.whole_column(j) {
            return self.gather(column, out);
        }
        let column = self.x.col(j);
        match self.rows {
            Choice::Run { start, end } => out
                .iter_mut()
                .zip(column.subrows(start, end - start).iter())
                .for_each(|(out, value)| *out = *value),
            Choice::List(rows) => out
                .iter_mut()
                .zip(rows)
                .for_each(|(out, &row)| *out = column[row]),
        }
    }

    /// The chosen rows of column `j`: borrowed where they lie together, otherwise copied to `scratch`.
    pub fn column<'s>(&'s self, j: usize, scratch: &'s mut Vec<f64>) -> &'s [f64] {
        if let Some(column) = self.borrow_column(j) {
            return column;
        }
        scratch.resize(self.nrows(), 0.0);
        self.read_column(j, scratch);
        scratch
    }

    /// The chosen rows of column `j`, if they lie together in memory.
    pub fn borrow_column(&self, j: usize) -> Option<&'a [f64]> {
        match self.rows {
            Choice::Run { start, end } => Some(&self.whole_column(j)?[start..end]),
            Choice::List(_) => None,
        }
    }

    /// Runs `work` on these (column, centre) pairs, which are copied only if they do not lie together in memory.
    pub(crate) fn with_centred<T>(
        &self,
        columns: &[usize],
        centres: &[f64],
        work: impl FnOnce(&[Centred<'_>]) -> T,
    ) -> T {
        let pair = |(&j, &centre): (&usize, &f64)| Some((self.borrow_column(j)?, centre));
        if let Some(borrowed) = columns
            .iter()
            .zip(centres)
            .map(pair)
            .collect::<Option<Vec<_>>>()
        {
            return work(&borrowed);
        }
        let copy = self.columns(columns);
        work(
            &centres
                .iter()
                .enumerate()
                .map(|(at, &centre)| (copy.column(at), centre))
                .collect::<Vec<_>>(),
        )
    }

    /// A copy of some columns.
    pub fn columns(&self, columns: &[usize]) -> Matrix {
        if self.is_row_major() && columns.iter().all(|&j| j < self.predictors()) {
            return self.transposed(columns);
        }
        Matrix::fill_columns(self.nrows(), columns.len(), |position, out| {
            self.read_column(columns[position], out)
        })
    }

    /// Runs `work` on the predictors of a block that fits in cache, which is first copied if it is row-major. That pays when
    /// its columns are read more than once.
    pub fn by_column<T>(&self, work: impl FnOnce(Sample<'_>) -> T) -> T {
        if !self.is_row_major() {
            return work(*self);
        }
        let copy = self.transposed(&(0..self.predictors()).collect::<Vec<_>>());
        work(Sample::new(copy.as_ref(), None, None))
    }

    fn is_row_major(&self) -> bool {
        self.x.row_stride() != 1 && self.x.col_stride() == 1
    }

    /// Some predictors of a row-major sample. Eight rows at a time are read from start to end, and fill a cache line of each column.
    fn transposed(&self, columns: &[usize]) -> Matrix {
        const LINE: usize = 8;
        /// The columns that one thread takes.
        const PANEL: usize = 128;
        let rows = self.nrows();
        let mut copy = Matrix::zeros(rows, columns.len());
        let row = |position: usize| {
            let row = self.x.row(self.row_at(position)).try_as_row_major();
            row.expect("the sample is row-major").as_slice()
        };
        let fill = |(panel, columns): (&mut [f64], &[usize])| {
            let whole = rows - rows % LINE;
            for first in (0..whole).step_by(LINE) {
                let tile: [&[f64]; LINE] = std::array::from_fn(|offset| row(first + offset));
                for (out, &j) in panel.chunks_exact_mut(rows).zip(columns) {
                    for (out, row) in out[first..first + LINE].iter_mut().zip(tile) {
                        *out = row[j];
                    }
                }
            }
            for position in whole..rows {
                for (out, &j) in panel.chunks_exact_mut(rows).zip(columns) {
                    out[position] = row(position)[j];
                }
            }
        };
        copy.values_mut()
            .par_chunks_mut(PANEL * rows.max(1))
            .zip(columns.par_chunks(PANEL))
            .with_min_len((1 << 11) / (rows + 1) + 1)
            .for_each(fill);
        copy
    }

    /// A copy of some columns, each less its centre.
    pub(crate) fn centred(&self, columns: &[usize], centres: &[f64]) -> Matrix {
        Matrix::fill_columns(self.nrows(), columns.len(), |position, out| {
            self.read_column(columns[position], out);
            out.iter_mut().for_each(|value| *value -= centres[position]);
        })
    }

    /// Applies `work` to consecutive runs of `length` rows in parallel, and returns the results in order.
    ///
    /// `work` also receives the run's positions.
    pub fn map_chunks<T: Send>(
        &self,
        length: usize,
        work: impl Fn(Self, Range<usize>) -> T + Sync,
    ) -> Vec<T> {
        let rows = self.nrows();
        (0..rows.div_ceil(length))
            .into_par_iter()
            .map(|chunk| chunk * length..rows.min((chunk + 1) * length))
            .inspect(|_| crate::checkpoint())
            .map(|positions| work(self.slice(positions.clone()), positions))
            .collect()
    }

    fn whole_column(&self, j: usize) -> Option<&'a [f64]> {
        if j == self.x.ncols() {
            Some(self.y.expect("the sample has a response"))
        } else {
            self.x
                .col(j)
                .try_as_col_major()
                .map(|column| column.as_slice())
        }
    }

    fn gather(&self, column: &[f64], out: &mut [f64]) {
        match self.rows {
            Choice::Run { start, end } => out.copy_from_slice(&column[start..end]),
            Choice::List(rows) => out
                .iter_mut()
                .zip(rows)
                .for_each(|(out, &row)| *out = column[row]),
        }
    }
}

/// How many rows of this width to work on at once: few enough to stay in cache, enough to feed a matrix product.
pub fn chunk_rows(width: usize) -> usize {
    ((1 << 16) / width.max(1)).clamp(256, 1024)
}
