//! Checked data: predictors, a response, and whatever else must follow a row into a fold.

mod annotate;
mod construct;
mod schema;

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample};

pub(crate) use annotate::number_in_order;
pub use schema::{Kind, Schema, Term};

use crate::{Error, Progress};

/// Rows of finite predictors with their response, weights, dates and groups.
///
/// It borrows or shares its matrix, so cloning is cheap. It is checked once, when made.
///
/// ```
/// use risk::prelude::*;
///
/// let x = MatRef::from_row_major_slice(&[1.0, 0.5, 2.0, 0.1, 3.0, 0.9], 3, 2);
/// let data = Dataset::new(x, &[1.0, 2.0, 4.0])?.with_names(["size", "value"])?.with_times(&[1, 1, 2])?;
/// assert_eq!(data.select(&[2]).times(), Some(&[2][..]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset<'a> {
    x: Predictors<'a>,
    y: Option<Arc<[f64]>>,
    schema: Arc<Schema>,
    has_missing: bool,
    annotations: Annotations,
    progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// A matrix that a [`Dataset`] borrows or owns; made from a `MatRef`, a `&Matrix` or a `Matrix`.
#[derive(Clone, Debug)]
pub enum Predictors<'a> {
    /// Someone else's memory, row- or column-major.
    Borrowed(MatRef<'a, f64>),
    /// The dataset's own, shared among its clones.
    Shared(Arc<Matrix>),
}

#[derive(Clone, Debug, Default)]
struct Annotations {
    weights: Option<Arc<[f64]>>,
    weights_are_relative: bool,
    times: Option<Arc<[i64]>>,
    label_ends: Option<Arc<[i64]>>,
    groups: Option<Arc<[usize]>>,
    folds: Option<Arc<[usize]>>,
}

impl<'a> Dataset<'a> {
    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.x().nrows()
    }

    /// The number of predictor columns.
    pub fn ncols(&self) -> usize {
        self.schema.width()
    }

    /// The predictors.
    pub fn x(&self) -> MatRef<'_, f64> {
        self.x.view()
    }

    /// The response: numbers, or indices into the schema's classes.
    ///
    /// # Errors
    /// [`Error::Lacks`] if there is none.
    pub fn y(&self) -> Result<&[f64], Error> {
        self.y.as_deref().ok_or(Error::Lacks { what: "response", remedy: "make them with `Dataset::new`" })
    }

    /// What the columns mean.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The rows' weights, if they have any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.annotations.weights.as_deref()
    }

    /// The weight of one row; 1 when there are none.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    /// The observations that one row stands for: its count, or 1 if it has any relative weight.
    pub fn copies(&self, row: usize) -> f64 {
        if self.weights_are_relative() { f64::from(self.weight(row) > 0.0) } else { self.weight(row) }
    }

    /// Whether the weights are relative, so that each row is one observation, and not counts of copies.
    pub fn weights_are_relative(&self) -> bool {
        self.annotations.weights_are_relative
    }

    /// The sample size for inference: the sum of the counts, or the number of rows of positive weight.
    pub fn observations(&self) -> f64 {
        match self.weights() {
            None => self.nrows() as f64,
            Some(weights) if self.weights_are_relative() => {
                weights.iter().filter(|&&weight| weight > 0.0).count() as f64
            }
            Some(counts) => counts.iter().sum(),
        }
    }

    /// Each row's time.
    pub fn times(&self) -> Option<&[i64]> {
        self.annotations.times.as_deref()
    }

    /// The last time that each row's label depends on.
    pub fn label_ends(&self) -> Option<&[i64]> {
        self.annotations.label_ends.as_deref()
    }

    /// Each row's group, numbered in sorted order.
    pub fn groups(&self) -> Option<&[usize]> {
        self.annotations.groups.as_deref()
    }

    /// Each row's given fold, numbered in sorted order.
    pub fn folds(&self) -> Option<&[usize]> {
        self.annotations.folds.as_deref()
    }

    /// The weighted mean of the response.
    ///
    /// # Errors
    /// [`Error::Lacks`] or [`Error::Empty`].
    pub fn response_mean(&self) -> Result<f64, Error> {
        crate::score::weighted_mean(self.y()?, self.weights()).ok_or(Error::Empty)
    }

    /// The predictors and weights, for a learner that needs no response.
    ///
    /// # Errors
    /// [`Error::Empty`], or [`Error::Missing`] if a value is missing.
    pub fn unlabelled_sample(&self) -> Result<Sample<'_>, Error> {
        self.check_complete()?;
        Ok(Sample::new(self.x(), None, self.weights()))
    }

    /// The predictors, numeric response and weights.
    ///
    /// # Errors
    /// As [`Dataset::unlabelled_sample`]; [`Error::NeedsNumbers`] if the response holds classes.
    pub fn regression_sample(&self) -> Result<Sample<'_>, Error> {
        if !self.schema.classes().is_empty() {
            return Err(Error::NeedsNumbers { response: self.schema.response().to_owned() });
        }
        self.check_complete()?;
        Ok(Sample::new(self.x(), Some(self.y()?), self.weights()))
    }

    /// The predictors, class indices and weights.
    ///
    /// # Errors
    /// As [`Dataset::unlabelled_sample`] and [`Dataset::class_weights`]; [`Error::OneClass`].
    pub fn classification_sample(&self) -> Result<Sample<'_>, Error> {
        let weights = self.class_weights()?;
        self.check_complete()?;
        let present: Vec<usize> = (0..weights.len()).filter(|&class| weights[class] > 0.0).collect();
        if let [only] = present[..] {
            let (response, class) = (self.schema.response().to_owned(), self.schema.classes()[only].clone());
            return Err(Error::OneClass { response, class });
        }
        Ok(Sample::new(self.x(), Some(self.y()?), self.weights()))
    }

    /// The total weight of each class. In a fold, a class may have none.
    ///
    /// # Errors
    /// [`Error::NeedsClasses`] if the response is a number.
    pub fn class_weights(&self) -> Result<Vec<f64>, Error> {
        if self.schema.classes().is_empty() {
            return Err(Error::NeedsClasses { response: self.schema.response().to_owned() });
        }
        let mut totals = vec![0.0; self.schema.classes().len()];
        self.y()?.iter().enumerate().for_each(|(row, &class)| totals[class as usize] += self.weight(row));
        Ok(totals)
    }

    /// A copy of some rows, with their weights, dates and groups. It reports no progress.
    ///
    /// # Panics
    /// If a row does not exist.
    pub fn select(&self, rows: &[usize]) -> Dataset<'static> {
        let chosen = Sample::new(self.x(), None, None).with_rows(rows);
        let x = Matrix::fill_columns(rows.len(), self.ncols(), |j, column| chosen.read_column(j, column));
        let has_missing = self.has_missing && x.values().iter().any(|value| value.is_nan());
        Dataset { x: x.into(), schema: Arc::clone(&self.schema), has_missing, ..self.select_outcomes(rows) }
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
            x: Matrix::zeros(rows.len(), 0).into(),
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

    /// A copy of the terms at these positions, with everything else shared.
    ///
    /// # Panics
    /// If a term does not exist.
    pub fn select_terms(&self, terms: &[usize]) -> Self {
        let x = self.schema.project(terms, self.x());
        let schema = self.schema.with_terms(terms.iter().map(|&term| self.schema.terms()[term].clone()).collect());
        let has_missing = self.has_missing && x.values().iter().any(|value| value.is_nan());
        Self { has_missing, ..self.with_predictors(x, Arc::new(schema)) }
    }

    /// The same rows with finite predictors that a transform has made.
    pub(crate) fn with_predictors(&self, x: Matrix, schema: Arc<Schema>) -> Self {
        Self { x: x.into(), schema, has_missing: false, ..self.clone() }
    }

    /// Tells the progress callback, if there is one.
    pub fn report(&self, progress: Progress) {
        if let Some(callback) = self.progress {
            callback(progress);
        }
    }

    /// The same data without the progress callback, for work inside a step that is already reported.
    pub fn quiet(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    /// The same data with the progress callback of `other`.
    pub fn reporting_like(self, other: &Self) -> Self {
        Self { progress: other.progress, ..self }
    }

    pub(crate) fn check_no_missing(&self) -> Result<(), Error> {
        match self.has_missing.then(|| schema::find_cell(self.x(), f64::is_nan)).flatten() {
            Some((row, j)) => Err(Error::Missing { row, column: self.schema.columns()[j].clone() }),
            None => Ok(()),
        }
    }

    fn check_complete(&self) -> Result<(), Error> {
        if !(0..self.nrows()).any(|row| self.weight(row) > 0.0) {
            return Err(Error::Empty);
        }
        self.check_no_missing()
    }
}

impl std::fmt::Debug for Dataset<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dataset").field("rows", &self.nrows()).field("schema", &self.schema).finish_non_exhaustive()
    }
}
