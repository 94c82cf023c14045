//! Some of a dataset's rows or terms, or other predictors for the same rows.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample};

use super::{Annotations, Dataset, Schema, Store};
use crate::Error;

impl Dataset<'_> {
    /// Some rows, with their weights, dates and groups: a copy or, for ascending rows of streamed data, a view.
    /// It reports no progress.
    ///
    /// # Panics
    /// If a row does not exist.
    pub fn select(&self, rows: &[usize]) -> Dataset<'static> {
        let (schema, outcomes) = (Arc::clone(&self.schema), self.select_outcomes(rows));
        if let Store::Streamed(stream) = &self.x
            && self.is_streamed()
            && (rows.is_sorted_by(|a, b| a < b) || self.load().is_err())
        {
            return Dataset { x: Store::Streamed(stream.choose(rows)), schema, ..outcomes };
        }
        let chosen = Sample::new(self.x(), None, None).with_rows(rows);
        let x = Matrix::fill_columns(rows.len(), self.ncols(), |j, column| chosen.read_column(j, column));
        let has_missing = self.has_missing && x.values().iter().any(|value| value.is_nan());
        Dataset { x: Store::Held(x.into()), schema, has_missing, ..outcomes }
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
        let (mut masked, mut weights): (_, Arc<[f64]>) =
            (self.quiet(), std::iter::repeat_n(0.0, self.nrows()).collect());
        let own = Arc::make_mut(&mut weights);
        rows.iter().for_each(|&row| own[row] = self.weight(row));
        masked.annotations.weights = Some(weights);
        work(&masked)
    }

    /// Runs `work` on a copy of some rows. An error about a row gives its number in these data, not in the copy.
    ///
    /// # Errors
    /// Those of `work`.
    pub fn on_rows<T>(&self, rows: &[usize], work: impl FnOnce(&Dataset<'_>) -> Result<T, Error>) -> Result<T, Error> {
        work(&self.select(rows)).map_err(|error| error.among(rows))
    }

    /// As [`Dataset::select`] without the predictors, which scoring does not need.
    pub(crate) fn select_outcomes(&self, rows: &[usize]) -> Dataset<'static> {
        fn pick<T: Copy>(values: &Option<Arc<[T]>>, rows: &[usize]) -> Option<Arc<[T]>> {
            values.as_ref().map(|values| rows.iter().map(|&row| values[row]).collect())
        }
        let own = &self.annotations;
        Dataset {
            x: Store::Held(Matrix::zeros(rows.len(), 0).into()),
            y: pick(&self.y, rows),
            schema: Arc::new(self.schema.with_terms(Vec::new())),
            has_missing: false,
            annotations: Annotations {
                weights: pick(&own.weights, rows),
                weights_are_relative: own.weights_are_relative,
                times: pick(&own.times, rows),
                label_ends: pick(&own.label_ends, rows),
                groups: pick(&own.groups, rows),
                folds: pick(&own.folds, rows),
            },
            progress: None,
        }
    }

    /// The terms at these positions, copied unless they are streamed, with everything else shared.
    ///
    /// # Panics
    /// If a term does not exist.
    pub fn select_terms(&self, terms: &[usize]) -> Self {
        let schema = self.schema.with_terms(terms.iter().map(|&term| self.schema.terms()[term].clone()).collect());
        let (schema, columns) = (Arc::new(schema), self.schema.columns_of_all(terms));
        let project = move |x: MatRef<'_, f64>| Sample::new(x, None, None).columns(&columns);
        let x = match &self.x {
            Store::Streamed(stream) if self.is_streamed() && !terms.is_empty() => {
                let x = Store::Streamed(stream.map(schema.width(), move |x| Ok(project(x))));
                return Self { x, schema, ..self.clone() };
            }
            _ if terms.is_empty() => Matrix::zeros(self.nrows(), 0),
            _ => project(self.x()),
        };
        let has_missing = self.has_missing && x.values().iter().any(|value| value.is_nan());
        Self { x: Store::Held(x.into()), schema, has_missing, ..self.clone() }
    }

    /// The same rows with the predictors that `map` makes, which are checked against `schema`.
    pub(crate) fn mapped(
        &self,
        schema: Arc<Schema>,
        map: impl Fn(MatRef<'_, f64>) -> Result<Matrix, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let output = Arc::clone(&schema);
        let checked = move |x: MatRef<'_, f64>| {
            let mapped = map(x)?;
            Error::check_shape("rows from the transform", x.nrows(), mapped.nrows())?;
            output.check(mapped.as_ref()).map(|()| mapped)
        };
        let x = match &self.x {
            Store::Streamed(stream) if self.is_streamed() => Store::Streamed(stream.map(schema.width(), checked)),
            _ => Store::Held(checked(self.x())?.into()),
        };
        Ok(Self { x, schema, has_missing: false, ..self.clone() })
    }
}
