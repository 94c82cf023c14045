//! Predictors that stay in their source, and views of them that are worked out batch by batch.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use core_linalg::{MatRef, Matrix, Rows, Sample, Source};

use super::Predictors;
use crate::Error;

/// The most cells that are laid out in memory at once (8 GB).
pub(crate) const MAX_CELLS: usize = 1 << 30;

/// A mapping is given rows in pieces whose result has about this many cells, since it may widen them a hundredfold.
const MAPPED_CELLS: usize = 1 << 20;

type Visit<'v> = &'v mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>;

/// A source, and its rows once some method has needed them all at once.
pub(super) struct Stream {
    source: Box<dyn Source>,
    loaded: OnceLock<Matrix>,
    /// Whether the first pass should keep the rows.
    is_kept: bool,
}

impl Stream {
    fn new(source: impl Source + 'static) -> Arc<Self> {
        Arc::new(Self {
            source: Box::new(source),
            loaded: OnceLock::new(),
            is_kept: false,
        })
    }

    /// A source from outside, whose every batch must pass `check`.
    pub fn checked(
        source: impl Source + 'static,
        check: impl Fn(MatRef<'_, f64>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Self::new(Checked { source, check })
    }

    /// As [`Stream::map`], of rows in memory.
    pub fn map_held(
        held: Predictors<'static>,
        width: usize,
        is_kept: bool,
        map: impl Fn(MatRef<'_, f64>, usize) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Arc<Self> {
        let source = Box::new(Mapped {
            whole: Self::new(held),
            width,
            map,
        });
        Arc::new(Self {
            source,
            loaded: OnceLock::new(),
            is_kept,
        })
    }

    /// Rows of this shape that give `error` whenever they are read.
    pub fn failed(rows: usize, columns: usize, error: &Error) -> Arc<Self> {
        Self::new(Failed {
            rows,
            columns,
            cause: error.to_string(),
        })
    }

    pub fn nrows(&self) -> usize {
        self.source.nrows()
    }

    pub fn is_held(&self) -> bool {
        self.is_kept || self.loaded.get().is_some()
    }

    pub fn rows(&self) -> Rows<'_> {
        // Rows that there is no memory to keep can still be read in batches.
        match self.is_held().then(|| self.load()) {
            Some(Ok(matrix)) => Sample::new(matrix.as_ref(), None, None).into(),
            _ => Rows::streamed(&*self.source),
        }
    }

    pub fn load(&self) -> Result<&Matrix, Error> {
        if let Some(matrix) = self.loaded.get() {
            return Ok(matrix);
        }
        let width = self.source.ncols();
        let size = self.nrows().saturating_mul(width);
        if size > MAX_CELLS {
            let remedy = "fit a linear or logistic model or LDA, which read in batches, leave out columns with many levels, \
or take a sample of the rows";
            return Err(Error::TooLarge {
                what: "cells in memory",
                size,
                limit: MAX_CELLS,
                remedy,
            });
        }
        core_linalg::check_memory(size).map_err(Error::unreadable)?;
        // Reading inside `get_or_init` could deadlock, since a thread that waits for others takes on new work.
        let all = Rows::streamed(&*self.source)
            .columns(&(0..width).collect::<Vec<_>>())
            .map_err(Error::unreadable)?;
        Ok(self.loaded.get_or_init(|| all))
    }

    /// A view of some distinct rows, in their own order.
    pub fn choose(self: &Arc<Self>, rows: &[usize]) -> Arc<Self> {
        let mut is_chosen = vec![false; self.nrows()];
        rows.iter().for_each(|&row| is_chosen[row] = true);
        Self::new(Chosen {
            whole: Arc::clone(self),
            is_chosen,
            count: rows.len(),
        })
    }

    /// A view of each row as `map` makes it, `width` columns wide.
    pub fn map(
        self: &Arc<Self>,
        width: usize,
        map: impl Fn(MatRef<'_, f64>, usize) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Self::new(Mapped {
            whole: Arc::clone(self),
            width,
            map,
        })
    }
}

/// Hands each batch to `visit` with the number of its first row, until that breaks or fails.
fn read_numbered(
    source: &dyn Source,
    mut visit: impl FnMut(MatRef<'_, f64>, usize) -> Result<ControlFlow<()>, Error>,
) -> Result<(), String> {
    let mut first = 0;
    let mut outcome = Ok(());
    source.read(&mut |x| {
        first += x.nrows();
        visit(x, first - x.nrows()).unwrap_or_else(|error| {
            outcome = Err(error.to_string());
            ControlFlow::Break(())
        })
    })?;
    outcome
}

struct Failed {
    rows: usize,
    columns: usize,
    cause: String,
}

impl Source for Failed {
    fn nrows(&self) -> usize {
        self.rows
    }

    fn ncols(&self) -> usize {
        self.columns
    }

    fn read(&self, _: Visit<'_>) -> Result<(), String> {
        Err(self.cause.clone())
    }
}

impl Source for Predictors<'_> {
    fn nrows(&self) -> usize {
        self.view().nrows()
    }

    fn ncols(&self) -> usize {
        self.view().ncols()
    }

    fn read(&self, visit: Visit<'_>) -> Result<(), String> {
        let _ = visit(self.view());
        Ok(())
    }
}

struct Checked<S, F> {
    source: S,
    check: F,
}

impl<S: Source, F: Fn(MatRef<'_, f64>) -> Result<(), Error> + Send + Sync> Source
    for Checked<S, F>
{
    fn nrows(&self) -> usize {
        self.source.nrows()
    }

    fn ncols(&self) -> usize {
        self.source.ncols()
    }

    fn read(&self, visit: Visit<'_>) -> Result<(), String> {
        read_numbered(&self.source, |x, first| {
            Error::check_shape("rows", self.nrows(), self.nrows().max(first + x.nrows()))?;
            (self.check)(x).map_err(|error| error.within(first, x.nrows()))?;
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
            let rows: Vec<usize> = (0..x.nrows())
                .filter(|row| self.is_chosen[first + row])
                .collect();
            let chosen = Sample::new(x, None, None).with_rows(&rows);
            Ok(visit(
                Matrix::fill_columns(rows.len(), x.ncols(), |j, out| chosen.read_column(j, out))
                    .as_ref(),
            ))
        })
    }
}

struct Mapped<F> {
    whole: Arc<Stream>,
    width: usize,
    map: F,
}

impl<F: Fn(MatRef<'_, f64>, usize) -> Result<Matrix, Error> + Send + Sync> Source for Mapped<F> {
    fn nrows(&self) -> usize {
        self.whole.nrows()
    }

    fn ncols(&self) -> usize {
        self.width
    }

    fn read(&self, visit: Visit<'_>) -> Result<(), String> {
        let length = (MAPPED_CELLS / self.width.max(1)).max(256);
        read_numbered(&*self.whole.source, |x, first| {
            for start in (0..x.nrows()).step_by(length) {
                let piece = x.subrows(start, length.min(x.nrows() - start));
                let mapped = (self.map)(piece, first + start)
                    .map_err(|error| error.within(first + start, piece.nrows()))?;
                if visit(mapped.as_ref()).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }
}
