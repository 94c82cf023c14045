//! Coded predictors that are made a batch at a time, from the file and from the columns that are held.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use risk::{MatRef, Matrix, Source};

use super::design::{Values, Variable};
use crate::column::Cells;
use crate::origin::Origin;
use crate::read::{Batches, Want};
use crate::{Error, RowNumbers};

/// A table's usable rows.
#[derive(Debug)]
pub(super) struct StreamedRows {
    rows: RowNumbers,
    /// For each empty row that is wanted, how many of the table's rows are above it.
    empty_rows: Vec<usize>,
    variables: Vec<Variable<'static>>,
    batches: Option<Arc<Batches>>,
    wants: Vec<Want>,
    file: String,
    table_rows: usize,
}

impl StreamedRows {
    pub(super) fn new(
        origin: &Origin,
        batches: Option<Arc<Batches>>,
        variables: Vec<Variable<'_>>,
        rows: &[usize],
        empty_rows: &[usize],
    ) -> Self {
        let mut wants = vec![Want::Nothing; origin.names.all.len()];
        let deferred = variables
            .iter()
            .filter(|variable| matches!(variable.values, Values::Deferred(_)));
        deferred.for_each(|variable| wants[variable.column] = Want::Numbers);
        Self {
            rows: rows.iter().copied().collect(),
            empty_rows: empty_rows.to_vec(),
            variables: variables.into_iter().map(Variable::into_owned).collect(),
            batches: batches.filter(|_| wants.contains(&Want::Numbers)),
            wants,
            file: origin.file.clone(),
            table_rows: origin.nrows(),
        }
    }

    /// The codes of these rows of the table. `batch` holds the file's columns from the table's row `first` on.
    fn matrix(&self, rows: &[usize], batch: &[Option<Cells>], first: usize) -> Matrix {
        let within: Vec<usize> = rows.iter().map(|row| row - first).collect();
        Matrix::fill_columns(rows.len(), self.ncols(), |j, codes| {
            let variable = &self.variables[j];
            match batch.get(variable.column) {
                Some(Some(Cells::Numbers(values))) => {
                    Values::Numbers(Cow::Borrowed(values)).write(&within, codes)
                }
                _ => variable.values.write(rows, codes),
            }
        })
    }

    /// The `matrix` of these `rows`, with the `empty` rows put back in their places.
    fn with_empty_rows(&self, matrix: Matrix, rows: &[usize], empty: &[usize]) -> Matrix {
        if empty.is_empty() {
            return matrix;
        }
        Matrix::fill_columns(rows.len() + empty.len(), self.ncols(), |j, codes| {
            codes.fill(self.variables[j].values.missing_code());
            for (position, (row, code)) in rows.iter().zip(matrix.column(j)).enumerate() {
                codes[position + empty.partition_point(|above| above <= row)] = *code;
            }
        })
    }
}

impl Source for StreamedRows {
    fn nrows(&self) -> usize {
        self.rows.len() + self.empty_rows.len()
    }

    fn ncols(&self) -> usize {
        self.variables.len()
    }

    fn read(
        &self,
        visit: &mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>,
    ) -> Result<(), String> {
        // A batch takes 8 MB, unless the table is so wide that too few rows would make matrix products slow.
        const BATCH_CELLS: usize = 1 << 20;
        let length = (BATCH_CELLS / self.ncols().max(1)).max(256);
        let mut usable = self.rows.iter().peekable();
        let mut empty = &self.empty_rows[..];
        let mut emit = |span: Range<usize>, batch: &[Option<Cells>]| loop {
            let rows: Vec<usize> = std::iter::from_fn(|| usable.next_if(|&row| row < span.end))
                .take(length)
                .collect();
            let Some(last) = rows.last() else {
                return ControlFlow::Continue(());
            };
            let among;
            (among, empty) = empty.split_at(empty.partition_point(|&above| above <= last + 1));
            visit(
                self.with_empty_rows(self.matrix(&rows, batch, span.start), &rows, among)
                    .as_ref(),
            )?;
        };
        let Some(batches) = &self.batches else {
            let _ = emit(0..self.table_rows, &[]);
            return Ok(());
        };
        let mut seen = 0;
        let mut is_stopped = false;
        let scan = batches.scan(&self.wants, &mut |scan| {
            let is_plain = |(cells, want): (&Option<Cells>, &Want)| {
                *want == Want::Nothing || matches!(cells, Some(Cells::Numbers(_)))
            };
            if !scan.columns.iter().zip(&self.wants).all(is_plain) {
                return ControlFlow::Break(());
            }
            seen += scan.lines.len();
            let flow = emit(seen - scan.lines.len()..seen, &scan.columns);
            is_stopped = flow.is_break();
            flow
        });
        scan.map_err(|error| error.to_string())?;
        if !is_stopped && seen != self.table_rows {
            return Err(Error::Changed {
                file: self.file.clone(),
            }
            .to_string());
        }
        Ok(())
    }
}
