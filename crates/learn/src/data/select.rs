//! Some of a dataset's rows or terms, or other predictors for the same rows.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample};

use super::annotations::pick;
use super::{Dataset, Schema, Store};
use crate::Error;

impl Dataset<'_> {
    /// Some rows, with their weights, dates and groups: a copy or, for ascending rows of streamed data, a view.
    /// It reports no progress.
    ///
    /// # Panics
    /// If a row does not exist.
    pub fn select(&self, rows: &[usize]) -> Dataset<'static> {
        let (x, codes) = match &self.codes {
            Some(codes) => codes
                .select(rows, self.schema.coded_width())
                .with_indicators(&self.schema),
            None => (self.x.select(rows, self.ncols()), None),
        };
        let has_missing = self.has_missing && !codes.as_ref().unwrap_or(&x).is_complete();
        Dataset {
            x,
            codes,
            schema: Arc::clone(&self.schema),
            has_missing,
            ..self.select_outcomes(rows)
        }
    }

    /// As [`Dataset::on_rows`] without the copy, for work that passes cheaply over rows of no weight: unless the rows
    /// are few, `work` gets all the data with no weight on the others.
    ///
    /// # Errors
    /// Those of `work`.
    pub fn on_weighted_rows<T>(
        &self,
        rows: &[usize],
        work: impl FnOnce(&Dataset<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if 5 * rows.len() <= self.nrows() {
            return self.on_rows(rows, work);
        }
        let mut weights = vec![0.0; self.nrows()];
        rows.iter().for_each(|&row| weights[row] = self.weight(row));
        let mut masked = self.quiet();
        masked.annotations.weights = Some(weights.into());
        work(&masked)
    }

    /// Runs `work` on a copy of some rows. An error about a row gives its number in these data, not in the copy.
    ///
    /// # Errors
    /// Those of `work`.
    pub fn on_rows<T>(
        &self,
        rows: &[usize],
        work: impl FnOnce(&Dataset<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        work(&self.select(rows)).map_err(|error| error.among(rows))
    }

    /// As [`Dataset::select`] without the predictors, which scoring does not need.
    pub fn select_outcomes(&self, rows: &[usize]) -> Dataset<'static> {
        Dataset {
            x: Store::Held(Matrix::zeros(rows.len(), 0).into()),
            codes: None,
            y: self.y.as_ref().map(|y| pick(y, rows)),
            schema: Arc::new(self.schema.with_terms(Vec::new())),
            has_missing: false,
            annotations: self.annotations.select(rows),
            progress: None,
        }
    }

    /// The terms at these positions, copied unless they are streamed, with everything else shared.
    ///
    /// # Panics
    /// If a term does not exist.
    pub fn select_terms(&self, terms: &[usize]) -> Self {
        let schema = Arc::new(self.schema.select_terms(terms));
        let columns = match self.codes {
            Some(_) => terms
                .iter()
                .flat_map(|&term| self.schema.coded_columns_of(term))
                .collect(),
            None => self.schema.columns_of_all(terms),
        };
        let width = columns.len();
        let project = move |x: MatRef<'_, f64>, _| Ok(Sample::new(x, None, None).columns(&columns));
        let chosen = match terms {
            [] => Store::Held(Matrix::zeros(self.nrows(), 0).into()),
            _ => self
                .codes
                .as_ref()
                .unwrap_or(&self.x)
                .map(width, project)
                .unwrap_or_else(|error| Store::failed(self.nrows(), width, &error)),
        };
        let has_missing = self.has_missing && !chosen.is_complete();
        let (x, codes) = if self.codes.is_some() {
            chosen.with_indicators(&schema)
        } else {
            (chosen, None)
        };
        Self {
            x,
            codes,
            schema,
            has_missing,
            ..self.clone()
        }
    }

    /// An evenly spaced sample of at most this many rows.
    pub fn thinned(&self, most: usize) -> Self {
        let rows = self.nrows();
        if rows <= most {
            return self.quiet();
        }
        self.select(&(0..most).map(|at| at * rows / most).collect::<Vec<_>>())
    }

    /// The same rows with the complete codes that `map` makes of their codes, which are those of `schema`.
    pub(crate) fn with_mapped_codes(
        &self,
        schema: Arc<Schema>,
        map: impl Fn(MatRef<'_, f64>) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        self.with_placed_codes(schema, move |codes, _| map(codes))
    }

    /// The same rows with other values in the same columns. Those of a categorical term need no longer be 0 or 1.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::NonFinite`].
    pub fn with_columns(&self, x: Matrix) -> Result<Self, Error> {
        Error::check_shape("rows", self.nrows(), x.nrows())?;
        self.schema.check(x.as_ref())?;
        Ok(Self {
            x: Store::Held(x.into()),
            codes: None,
            has_missing: false,
            ..self.clone()
        })
    }

    /// The same rows with other [codes](Dataset::codes) of the same terms, which may have gaps.
    pub(crate) fn with_codes(&self, codes: Matrix) -> Self {
        let codes = Store::Held(codes.into());
        let has_missing = !codes.is_complete();
        let (x, codes) = codes.with_indicators(&self.schema);
        Self {
            x,
            codes,
            has_missing,
            ..self.clone()
        }
    }

    /// As [`Dataset::with_mapped_codes`], for a `map` that is also told the number of the first row that it is given.
    pub(crate) fn with_placed_codes(
        &self,
        schema: Arc<Schema>,
        map: impl Fn(MatRef<'_, f64>, usize) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let width = schema.coded_width();
        let codes = match &self.codes {
            Some(codes) => codes.map(width, map)?,
            None if !self.schema.has_levels() => self.x.map(width, map)?,
            None => {
                let input = Arc::clone(&self.schema);
                self.x
                    .map(width, move |x, first| map(input.codes(x).as_ref(), first))?
            }
        };
        let (x, codes) = codes.with_indicators(&schema);
        Ok(Self {
            x,
            codes,
            schema,
            has_missing: false,
            ..self.clone()
        })
    }

    /// Whether it was given as codes, and has a categorical term.
    pub(crate) fn is_coded(&self) -> bool {
        self.codes.is_some()
    }

    /// The same rows with the predictors that `map` makes, which are checked against `schema`.
    pub(crate) fn mapped(
        &self,
        schema: Arc<Schema>,
        map: impl Fn(MatRef<'_, f64>) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let output = Arc::clone(&schema);
        let checked = move |x: MatRef<'_, f64>, _| {
            let mapped = map(x)?;
            Error::check_shape("rows from the transform", x.nrows(), mapped.nrows())?;
            output.check(mapped.as_ref()).map(|()| mapped)
        };
        Ok(Self {
            x: self.x.map(schema.width(), checked)?,
            codes: None,
            schema,
            has_missing: false,
            ..self.clone()
        })
    }
}
