//! A design matrix that is made a batch at a time, from the file and from the columns that are held.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use rayon::prelude::*;
use risk::{MatRef, Matrix, Source};

use super::design::{Values, Variable};
use crate::column::Cells;
use crate::origin::Origin;
use crate::read::{Batches, Want};
use crate::{Error, RowNumbers};

/// Each level of a categorical term is a column, so a batch of the file may make several matrices of this size.
const BATCH_CELLS: usize = 1 << 20;

/// A table's usable rows, laid out as a model expects them. Read them as a [`Source`]; there may be none.
#[derive(Debug)]
pub struct EncodedRows {
    /// Their positions among the table's rows, from 0.
    pub rows: RowNumbers,
    /// Sentences on missing values and unseen levels.
    pub notes: Vec<String>,
    variables: Vec<Variable<'static>>,
    batches: Option<Arc<Batches>>,
    wants: Vec<Want>,
    file: String,
    table_rows: usize,
}

impl EncodedRows {
    pub(super) fn new(
        origin: &Origin,
        batches: Option<Arc<Batches>>,
        variables: Vec<Variable<'_>>,
        rows: &[usize],
    ) -> Self {
        let mut wants = vec![Want::Nothing; origin.names.all.len()];
        let deferred = variables.iter().filter(|own| matches!(own.values, Values::Deferred(_)));
        deferred.for_each(|own| wants[own.column] = Want::Numbers);
        Self {
            rows: rows.iter().copied().collect(),
            notes: Vec::new(),
            variables: variables.into_iter().map(Variable::into_owned).collect(),
            batches: batches.filter(|_| wants.contains(&Want::Numbers)),
            wants,
            file: origin.file.clone(),
            table_rows: origin.lines.len(),
        }
    }

    /// The matrix of these rows of the table. `batch` holds the file's columns from the table's row `first` on.
    fn matrix(&self, rows: &[usize], batch: &[Option<Cells>], first: usize) -> Matrix {
        let (mut matrix, within): (_, Vec<usize>) =
            (Matrix::zeros(rows.len(), self.ncols()), rows.iter().map(|row| row - first).collect());
        let shares = super::design::share_out(&mut matrix, &self.variables);
        self.variables.par_iter().zip(shares).for_each(|(variable, columns)| match batch.get(variable.column) {
            Some(Some(Cells::Numbers(values))) => {
                Variable { column: variable.column, values: Values::Numbers(Cow::Borrowed(values)) }
                    .write(&within, columns);
            }
            _ => variable.write(rows, columns),
        });
        matrix
    }
}

impl Source for EncodedRows {
    fn nrows(&self) -> usize {
        self.rows.len()
    }

    fn ncols(&self) -> usize {
        self.variables.iter().map(Variable::width).sum()
    }

    fn read(&self, visit: &mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>) -> Result<(), String> {
        let (mut usable, length) = (self.rows.iter().peekable(), (BATCH_CELLS / self.ncols().max(1)).max(256));
        let mut emit = |span: Range<usize>, batch: &[Option<Cells>]| loop {
            let rows: Vec<usize> = std::iter::from_fn(|| usable.next_if(|&row| row < span.end)).take(length).collect();
            if rows.is_empty() {
                return ControlFlow::Continue(());
            }
            visit(self.matrix(&rows, batch, span.start).as_ref())?;
        };
        let Some(batches) = &self.batches else {
            let _ = emit(0..self.table_rows, &[]);
            return Ok(());
        };
        let (mut seen, mut is_stopped) = (0, false);
        let scan = batches.scan(&self.wants, &mut |(batch, lines)| {
            let is_plain = |(cells, want): (&Option<Cells>, &Want)| {
                *want == Want::Nothing || matches!(cells, Some(Cells::Numbers(_)))
            };
            if !batch.iter().zip(&self.wants).all(is_plain) {
                return ControlFlow::Break(());
            }
            seen += lines.len();
            let flow = emit(seen - lines.len()..seen, &batch);
            is_stopped = flow.is_break();
            flow
        });
        let changed = (!is_stopped && seen != self.table_rows).then(|| Error::Changed { file: self.file.clone() });
        scan.err().or(changed).map_or(Ok(()), |error| Err(error.to_string()))
    }
}
