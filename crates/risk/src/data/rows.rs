//! A dataset as the kernels take it: rows in batches, or one sample in memory.

use core_linalg::{Failure, MatRef, Rows, Sample};

use super::{Dataset, Store, schema};
use crate::Error;

/// The rows as the [author of a learner](crate::authoring) needs them.
impl Dataset<'_> {
    /// Whether the predictors are read from their source on every pass, and not held.
    pub fn is_streamed(&self) -> bool {
        matches!(&self.x, Store::Streamed(stream) if !stream.is_loaded())
    }

    /// The predictors and weights, for a learner that needs no response.
    ///
    /// # Errors
    /// [`Error::Empty`], or [`Error::Missing`] if a value is missing.
    pub fn unlabelled_rows(&self) -> Result<Rows<'_>, Error> {
        if !(0..self.nrows()).any(|row| self.weight(row) > 0.0) {
            return Err(Error::Empty);
        }
        self.check_no_missing()?;
        Ok(self.predictors().with_outcomes(None, self.weights()))
    }

    /// The predictors, numeric response and weights.
    ///
    /// # Errors
    /// As [`Dataset::unlabelled_rows`]; [`Error::NeedsNumbers`] if the response holds classes.
    pub fn regression_rows(&self) -> Result<Rows<'_>, Error> {
        if !self.schema.classes().is_empty() {
            return Err(Error::NeedsNumbers { response: self.schema.response().to_owned() });
        }
        Ok(self.unlabelled_rows()?.with_outcomes(Some(self.y()?), self.weights()))
    }

    /// The predictors, class indices and weights.
    ///
    /// # Errors
    /// As [`Dataset::unlabelled_rows`] and [`Dataset::class_weights`]; [`Error::OneClass`].
    pub fn classification_rows(&self) -> Result<Rows<'_>, Error> {
        let (weights, rows) = (self.class_weights()?, self.unlabelled_rows()?);
        let present: Vec<usize> = (0..weights.len()).filter(|&class| weights[class] > 0.0).collect();
        if let [only] = present[..] {
            let (response, class) = (self.schema.response().to_owned(), self.schema.classes()[only].clone());
            return Err(Error::OneClass { response, class });
        }
        Ok(rows.with_outcomes(Some(self.y()?), self.weights()))
    }

    /// [`Dataset::unlabelled_rows`], all in memory.
    ///
    /// # Errors
    /// As that method; [`Error::Unreadable`] or [`Error::TooLarge`] if streamed rows cannot be held.
    pub fn unlabelled_sample(&self) -> Result<Sample<'_>, Error> {
        self.unlabelled_rows()?;
        Ok(Sample::new(self.load()?, None, self.weights()))
    }

    /// [`Dataset::regression_rows`], all in memory.
    ///
    /// # Errors
    /// As that method and [`Dataset::unlabelled_sample`].
    pub fn regression_sample(&self) -> Result<Sample<'_>, Error> {
        self.regression_rows()?;
        Ok(Sample::new(self.load()?, Some(self.y()?), self.weights()))
    }

    /// [`Dataset::classification_rows`], all in memory.
    ///
    /// # Errors
    /// As that method and [`Dataset::unlabelled_sample`].
    pub fn classification_sample(&self) -> Result<Sample<'_>, Error> {
        self.classification_rows()?;
        Ok(Sample::new(self.load()?, Some(self.y()?), self.weights()))
    }

    /// One pass. `visit` gets each batch of predictors and the number of its first row; rows in memory are one batch.
    ///
    /// # Errors
    /// The first of `visit`'s, with any row numbered as in these data; [`Error::Unreadable`].
    pub fn for_each_batch(
        &self,
        mut visit: impl FnMut(MatRef<'_, f64>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut own = None;
        let outcome = self.predictors().for_each(|batch, first| {
            let x = batch.consecutive().expect("no rows were chosen");
            own = visit(x, first).map_err(|error| error.within(first, x.nrows())).err();
            // Any failure ends the pass; it is the visitor's own error that is returned.
            own.as_ref().map_or(Ok(()), |error| Err(Failure::Unreadable { cause: error.to_string() }))
        });
        outcome.map_err(|failure| own.unwrap_or_else(|| self.schema.explain(failure)))
    }

    /// The predictors alone, with any missing values.
    pub(crate) fn predictors(&self) -> Rows<'_> {
        match &self.x {
            Store::Held(x) => Sample::new(x.view(), None, None).into(),
            Store::Streamed(stream) => stream.rows(),
        }
    }

    pub(crate) fn load(&self) -> Result<MatRef<'_, f64>, Error> {
        match &self.x {
            Store::Held(x) => Ok(x.view()),
            Store::Streamed(stream) => Ok(stream.load(&self.schema)?.as_ref()),
        }
    }

    pub(crate) fn check_no_missing(&self) -> Result<(), Error> {
        match self.has_missing.then(|| schema::find_cell(self.x(), f64::is_nan)).flatten() {
            Some((row, j)) => Err(Error::Missing { row, column: self.schema.columns()[j].clone() }),
            None => Ok(()),
        }
    }
}
