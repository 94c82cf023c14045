//! Predictors that stay in their source, and views of them that are worked out batch by batch.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use core_linalg::{MatRef, Matrix, Rows, Sample, Source};

use super::Schema;
use crate::Error;
use crate::transform::MAX_CELLS;

/// A mapping is given rows in pieces whose result has about this many cells, since it may widen them a hundredfold.
const MAPPED_CELLS: usize = 1 << 20;

type Visit<'v> = &'v mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>;

/// A source, and its rows once some method has needed them all at once.
pub(super) struct Stream {
    source: Box<dyn Source>,
    loaded: OnceLock<Matrix>,
}

impl Stream {
    fn new(source: impl Source + 'static) -> Arc<Self> {
        Arc::new(Self { source: Box::new(source), loaded: OnceLock::new() })
    }

    /// A source from outside, whose every batch is checked against `schema`.
    pub fn checked(source: impl Source + 'static, schema: Schema) -> Arc<Self> {
        Self::new(Checked { source, schema })
    }

    pub fn nrows(&self) -> usize {
        self.source.nrows()
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some()
    }

    pub fn rows(&self) -> Rows<'_> {
        let held = |matrix| Sample::new(Matrix::as_ref(matrix), None, None).into();
        self.loaded.get().map_or_else(|| Rows::streamed(&*self.source), held)
    }

    pub fn load(&self, schema: &Schema) -> Result<&Matrix, Error> {
        if let Some(matrix) = self.loaded.get() {
            return Ok(matrix);
        }
        let (size, limit) = (self.nrows().saturating_mul(schema.width()), MAX_CELLS);
        if size > limit {
            let remedy = "fit a linear or logistic model or LDA, which read in batches, or take a sample of the rows";
            return Err(Error::TooLarge { what: "cells in memory", size, limit, remedy });
        }
        schema.check_memory(self.nrows())?;
        // Reading inside `get_or_init` could deadlock, since a thread that waits for others takes on new work.
        let all = self.rows().columns(&(0..schema.width()).collect::<Vec<_>>());
        let all = all.map_err(|failure| schema.explain(failure))?;
        Ok(self.loaded.get_or_init(|| all))
    }

    /// A view of some distinct rows, in their own order.
    pub fn choose(self: &Arc<Self>, rows: &[usize]) -> Arc<Self> {
        let mut is_chosen = vec![false; self.nrows()];
        rows.iter().for_each(|&row| is_chosen[row] = true);
        Self::new(Chosen { whole: Arc::clone(self), is_chosen, count: rows.len() })
    }

    /// A view of each row as `map` makes it, `width` columns wide.
    pub fn map(
        self: &Arc<Self>,
        width: usize,
        map: impl Fn(MatRef<'_, f64>) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Self::new(Mapped { whole: Arc::clone(self), width, map })
    }
}

/// Hands each batch to `visit` with the number of its first row, until that breaks or fails.
fn read_numbered(
    source: &dyn Source,
    mut visit: impl FnMut(MatRef<'_, f64>, usize) -> Result<ControlFlow<()>, Error>,
) -> Result<(), String> {
    let (mut first, mut outcome) = (0, Ok(()));
    source.read(&mut |x| {
        first += x.nrows();
        visit(x, first - x.nrows()).unwrap_or_else(|error| {
            outcome = Err(error.to_string());
            ControlFlow::Break(())
        })
    })?;
    outcome
}

struct Checked<S> {
    source: S,
    schema: Schema,
}

impl<S: Source> Source for Checked<S> {
    fn nrows(&self) -> usize {
        self.source.nrows()
    }

    fn ncols(&self) -> usize {
        self.schema.width()
    }

    fn read(&self, visit: Visit<'_>) -> Result<(), String> {
        read_numbered(&self.source, |x, first| {
            Error::check_shape("rows", self.nrows(), self.nrows().max(first + x.nrows()))?;
            self.schema.check(x).map_err(|error| error.within(first, x.nrows()))?;
            Ok(visit(x))
        })
    }
}

struct Chosen {
    whole: Arc<Stream>,
    is_chosen: Vec<bool>,
    count: usize,
}

impl Source for Chosen {
    fn nrows(&self) -> usize {
        self.count
    }

    fn ncols(&self) -> usize {
        self.whole.source.ncols()
    }

    fn read(&self, visit: Visit<'_>) -> Result<(), String> {
        read_numbered(&*self.whole.source, |x, first| {
            let rows: Vec<usize> = (0..x.nrows()).filter(|row| self.is_chosen[first + row]).collect();
            let chosen = Sample::new(x, None, None).with_rows(&rows);
            Ok(visit(Matrix::fill_columns(rows.len(), x.ncols(), |j, out| chosen.read_column(j, out)).as_ref()))
        })
    }
}

struct Mapped<F> {
    whole: Arc<Stream>,
    width: usize,
    map: F,
}

impl<F: Fn(MatRef<'_, f64>) -> Result<Matrix, Error> + Send + Sync> Source for Mapped<F> {
    fn nrows(&self) -> usize {
        self.whole.nrows()
    }

    fn ncols(&self) -> usize {
        self.width
    }

    fn read(&self, visit: Visit<'_>) -> Result<(), String> {
        let length = (MAPPED_CELLS / self.width.max(1)).max(1024);
        read_numbered(&*self.whole.source, |x, first| {
            for start in (0..x.nrows()).step_by(length) {
                let piece = x.subrows(start, length.min(x.nrows() - start));
                let mapped = (self.map)(piece).map_err(|error| error.within(first + start, piece.nrows()))?;
                if visit(mapped.as_ref()).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }
}
