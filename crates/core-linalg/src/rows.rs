//! Rows of `[X y]` that are either in memory or read afresh, a batch at a time, on every pass.
//!
//! Invariant: a kernel sees the same rows in the same order either way, so its results agree to rounding.

use std::ops::{ControlFlow, Range};

use faer::MatRef;

use crate::{Failure, Matrix, Sample};

/// Predictors that can be read any number of times without being held.
pub trait Source: Send + Sync {
    /// The number of rows.
    fn nrows(&self) -> usize;

    /// The number of columns.
    fn ncols(&self) -> usize;

    /// Hands the rows to `visit` in order, a batch at a time, until it breaks.
    ///
    /// # Errors
    /// A sentence on why they could not be read.
    fn read(&self, visit: &mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>)
    -> Result<(), String>;
}

/// A [`Sample`] whose predictors may come from a [`Source`]. Every sample converts to one.
#[derive(Clone, Copy)]
pub struct Rows<'a>(Store<'a>);

#[derive(Clone, Copy)]
enum Store<'a> {
    Held(Sample<'a>),
    Streamed {
        source: &'a dyn Source,
        y: Option<&'a [f64]>,
        weights: Option<&'a [f64]>,
        chosen: Option<&'a [usize]>,
    },
}

impl<'a> From<Sample<'a>> for Rows<'a> {
    fn from(sample: Sample<'a>) -> Self {
        Self(Store::Held(sample))
    }
}

impl<'a> Rows<'a> {
    /// All the rows of a source, with no response and no weights.
    pub fn streamed(source: &'a dyn Source) -> Self {
        Self(Store::Streamed {
            source,
            y: None,
            weights: None,
            chosen: None,
        })
    }

    /// The same predictors with this response and these weights, each as long as the underlying rows.
    pub fn with_outcomes(self, y: Option<&'a [f64]>, weights: Option<&'a [f64]>) -> Self {
        Self(match self.0 {
            Store::Held(sample) => Store::Held(sample.with_outcomes(y, weights)),
            Store::Streamed { source, chosen, .. } => Store::Streamed {
                source,
                y,
                weights,
                chosen,
            },
        })
    }

    /// These ascending rows of the underlying data, in place of the current choice.
    pub fn with_rows(self, rows: &'a [usize]) -> Self {
        debug_assert!(rows.is_sorted());
        Self(match self.0 {
            Store::Held(sample) => Store::Held(sample.with_rows(rows)),
            Store::Streamed {
                source, y, weights, ..
            } => Store::Streamed {
                source,
                y,
                weights,
                chosen: Some(rows),
            },
        })
    }

    /// The rows as one sample, if they are in memory.
    pub fn held(&self) -> Option<Sample<'a>> {
        if let Store::Held(sample) = self.0 {
            Some(sample)
        } else {
            None
        }
    }

    /// The number of chosen rows.
    pub fn nrows(&self) -> usize {
        match self.0 {
            Store::Held(sample) => sample.nrows(),
            Store::Streamed { source, chosen, .. } => match chosen {
                Some(rows) => rows.len(),
                None => source.nrows(),
            },
        }
    }

    /// The number of predictors, which is also the position of the response.
    pub fn predictors(&self) -> usize {
        match self.0 {
            Store::Held(sample) => sample.predictors(),
            Store::Streamed { source, .. } => source.ncols(),
        }
    }

    /// The number of columns, the response included.
    pub fn width(&self) -> usize {
        match self.0 {
            Store::Held(sample) => sample.width(),
            Store::Streamed { source, y, .. } => source.ncols() + usize::from(y.is_some()),
        }
    }

    /// One pass. `visit` gets each batch and the position of its first row; rows in memory are one batch.
    ///
    /// # Errors
    /// The first of `visit`'s, or [`Failure::Unreadable`].
    pub fn for_each(
        &self,
        mut visit: impl FnMut(Sample<'_>, usize) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (source, y, weights, chosen) = match self.0 {
            Store::Held(sample) => return visit(sample, 0),
            Store::Streamed {
                source,
                y,
                weights,
                chosen,
            } => (source, y, weights, chosen),
        };
        let mut next_row = 0;
        let mut position = 0;
        let mut outcome = Ok(());
        let read = source.read(&mut |x| {
            crate::checkpoint();
            let span = next_row..next_row + x.nrows();
            next_row = span.end;
            if span.end > source.nrows() || x.ncols() != source.ncols() {
                return ControlFlow::Break(());
            }
            let cut = |values: &'a [f64]| &values[span.clone()];
            let batch = Sample::new(x, y.map(cut), weights.map(cut));
            let within = |rows: &[usize]| -> Vec<usize> {
                rows[position..]
                    .iter()
                    .take_while(|&&row| row < span.end)
                    .map(|row| row - span.start)
                    .collect()
            };
            let in_batch = chosen.map(within);
            let batch = in_batch
                .as_ref()
                .map_or(batch, |rows| batch.with_rows(rows));
            if batch.nrows() > 0 {
                outcome = visit(batch, position);
                position += batch.nrows();
            }
            if outcome.is_ok() && position < self.nrows() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        outcome?;
        read.map_err(|cause| Failure::Unreadable { cause })?;
        match position == self.nrows() {
            true => Ok(()),
            false => Err(Failure::Unreadable {
                cause: "their number or width has changed".to_owned(),
            }),
        }
    }

    /// As [`Sample::map_chunks`]. No run crosses the end of a batch, so some are shorter.
    ///
    /// # Errors
    /// [`Failure::Unreadable`].
    pub fn map_chunks<T: Send>(
        &self,
        length: usize,
        work: impl Fn(Sample<'_>, Range<usize>) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        let mut results = Vec::new();
        self.for_each(|batch, first| {
            results.extend(batch.map_chunks(length, |chunk, run| {
                work(chunk, first + run.start..first + run.end)
            }));
            Ok(())
        })?;
        Ok(results)
    }

    /// One number for each row, from `work` on each batch.
    ///
    /// # Errors
    /// [`Failure::Unreadable`].
    pub fn map_rows(&self, work: impl Fn(Sample<'_>) -> Vec<f64>) -> Result<Vec<f64>, Failure> {
        let mut values = Vec::with_capacity(self.nrows());
        self.for_each(|batch, _| {
            values.extend(work(batch));
            Ok(())
        })?;
        Ok(values)
    }

    /// A copy of some columns.
    ///
    /// # Errors
    /// [`Failure::Unreadable`].
    pub fn columns(&self, columns: &[usize]) -> Result<Matrix, Failure> {
        if let Store::Held(sample) = self.0 {
            return Ok(sample.columns(columns));
        }
        let mut copy = Matrix::zeros(self.nrows(), columns.len());
        if !columns.is_empty() {
            self.for_each(|batch, first| {
                for (at, &j) in columns.iter().enumerate() {
                    batch.read_column(j, &mut copy.column_mut(at)[first..first + batch.nrows()]);
                }
                Ok(())
            })?;
        }
        Ok(copy)
    }

    /// Runs `work` on all the rows at once, for a method that is about to copy them anyway.
    ///
    /// # Errors
    /// [`Failure::Unreadable`].
    pub fn gathered<T>(&self, work: impl FnOnce(Sample<'_>) -> T) -> Result<T, Failure> {
        let (weights, chosen) = match self.0 {
            Store::Held(sample) => return Ok(work(sample)),
            Store::Streamed {
                weights, chosen, ..
            } => (weights, chosen),
        };
        let all = self.columns(&(0..self.width()).collect::<Vec<_>>())?;
        let predictors = self.predictors();
        let pick = |weights: &[f64]| {
            (0..all.nrows())
                .map(|at| weights[chosen.map_or(at, |rows| rows[at])])
                .collect()
        };
        let weights: Option<Vec<f64>> = weights.map(pick);
        let y = (predictors < all.ncols()).then(|| all.column(predictors));
        Ok(work(Sample::new(
            all.as_ref().subcols(0, predictors),
            y,
            weights.as_deref(),
        )))
    }
}
