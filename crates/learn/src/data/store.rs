//! A matrix that is either held or read from a source, with the operations that treat the two alike.

use std::sync::Arc;

use core_linalg::{Failure, MatRef, Matrix, Rows, Sample};

use super::{Predictors, Schema, Stream};
use crate::Error;

/// Indicators of up to this many cells (128 MB) are simply laid out, as are any within [`HELD_WIDENING`].
const HELD_CELLS: usize = 1 << 24;
/// Indicators that take no more than this many times the memory of their codes.
const HELD_WIDENING: usize = 8;

#[derive(Clone)]
pub(super) enum Store<'a> {
    Held(Predictors<'a>),
    Streamed(Arc<Stream>),
}

impl Store<'static> {
    /// Rows of this shape whose `error` comes out when they are used.
    pub fn failed(rows: usize, width: usize, error: &Error) -> Self {
        Self::Streamed(Stream::failed(rows, width, error))
    }

    /// A dataset's (indicators, codes), given its codes. Indicators are made when they are wanted: whole if they are
    /// small, and otherwise a block at a time.
    pub fn with_indicators(self, schema: &Schema) -> (Self, Option<Self>) {
        if !schema.has_levels() {
            return (self, None);
        }
        let layout = schema.clone();
        let expand = move |codes: MatRef<'_, f64>, _| Ok(layout.indicators(codes));
        let is_small = self.nrows().saturating_mul(schema.width()) <= HELD_CELLS
            || schema.width() <= HELD_WIDENING * schema.coded_width();
        let indicators = match &self {
            Self::Held(codes) => Stream::map_held(codes.clone(), schema.width(), is_small, expand),
            Self::Streamed(codes) => codes.map(schema.width(), expand),
        };
        (Self::Streamed(indicators), Some(self))
    }
}

impl Store<'_> {
    pub fn nrows(&self) -> usize {
        match self {
            Self::Held(x) => x.view().nrows(),
            Self::Streamed(stream) => stream.nrows(),
        }
    }

    /// The stream, if every pass must go through it.
    pub fn stream(&self) -> Option<&Arc<Stream>> {
        match self {
            Self::Streamed(stream) if !stream.is_held() => Some(stream),
            _ => None,
        }
    }

    pub fn load(&self) -> Result<MatRef<'_, f64>, Error> {
        match self {
            Self::Held(x) => Ok(x.view()),
            Self::Streamed(stream) => Ok(stream.load()?.as_ref()),
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::Held(x) => Sample::new(x.view(), None, None).into(),
            Self::Streamed(stream) => stream.rows(),
        }
    }

    /// One pass; see [`Dataset::for_each_batch`](super::Dataset::for_each_batch).
    pub fn for_each(
        &self,
        mut visit: impl FnMut(MatRef<'_, f64>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut visitor_error = None;
        let outcome = self.rows().for_each(|batch, first| {
            let x = batch.consecutive().expect("no rows were chosen");
            visitor_error = visit(x, first)
                .map_err(|error| error.within(first, x.nrows()))
                .err();
            // Any failure ends the pass; it is the visitor's own error that is returned.
            visitor_error.as_ref().map_or(Ok(()), |error| {
                Err(Failure::Unreadable {
                    cause: error.to_string(),
                })
            })
        });
        outcome.map_err(|failure| visitor_error.unwrap_or_else(|| Error::unreadable(failure)))
    }

    /// A copy of some rows or, for ascending rows of a stream, a view.
    pub fn select(&self, rows: &[usize], width: usize) -> Store<'static> {
        if let Some(stream) = self.stream().filter(|_| rows.is_sorted_by(|a, b| a < b)) {
            return Store::Streamed(stream.choose(rows));
        }
        match self.load() {
            Ok(x) => {
                let chosen = Sample::new(x, None, None).with_rows(rows);
                Store::Held(
                    Matrix::fill_columns(rows.len(), width, |j, column| {
                        chosen.read_column(j, column)
                    })
                    .into(),
                )
            }

            Err(error) => Store::failed(rows.len(), width, &error),
        }
    }

    /// What `map` makes of each row, which is `width` columns: a copy or, of a stream, a view. It is given some rows and
    /// the number of the first.
    pub fn map(
        &self,
        width: usize,
        map: impl Fn(MatRef<'_, f64>, usize) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Result<Store<'static>, Error> {
        Ok(match self.stream() {
            Some(stream) => Store::Streamed(stream.map(width, map)),
            None => Store::Held(map(self.load()?, 0)?.into()),
        })
    }

    /// Whether it is known to hold no NaN.
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::Held(x) if !x.view().has_nan())
    }
}
