//! A dataset as the kernels take it: rows in batches, or one sample in memory.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Rows, Sample};

use super::{Dataset, Schema, Store, schema};
use crate::Error;

/// The rows as the author of a learner needs them.
impl Dataset<'_> {
    /// Whether the predictors come a batch at a time on every pass: from a file, or as indicators too many to hold.
    pub fn is_streamed(&self) -> bool {
        self.x.stream().is_some()
    }

    /// Whether even the [codes](Dataset::codes) come from a source on every pass.
    pub fn reads_source(&self) -> bool {
        self.is_streamed()
            && self
                .codes
                .as_ref()
                .is_none_or(|codes| codes.stream().is_some())
    }

    /// As [`Dataset::classification_rows`] or [`Dataset::regression_rows`], whichever the response calls for, checking
    /// all but the predictors. It is for a learner that takes [codes](Dataset::codes), gaps and all.
    ///
    /// # Errors
    /// As those methods, but never [`Error::Missing`].
    pub fn check_outcomes(&self) -> Result<(), Error> {
        let outcomes = self.select_terms(&[]);
        if self.schema.classes().is_empty() {
            outcomes.regression_rows()
        } else {
            outcomes.classification_rows()
        }
        .map(drop)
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
        Ok(self.x.rows().with_outcomes(None, self.weights()))
    }

    /// The predictors, numeric response and weights.
    ///
    /// # Errors
    /// As [`Dataset::unlabelled_rows`]; [`Error::NeedsNumbers`] if the response holds classes.
    pub fn regression_rows(&self) -> Result<Rows<'_>, Error> {
        if !self.schema.classes().is_empty() {
            return Err(Error::NeedsNumbers {
                response: self.schema.response().to_owned(),
            });
        }
        Ok(self
            .unlabelled_rows()?
            .with_outcomes(Some(self.y()?), self.weights()))
    }

    /// The predictors, class indices and weights.
    ///
    /// # Errors
    /// As [`Dataset::unlabelled_rows`] and [`Dataset::class_weights`]; [`Error::OneClass`].
    pub fn classification_rows(&self) -> Result<Rows<'_>, Error> {
        let weights = self.class_weights()?;
        let rows = self.unlabelled_rows()?;
        let present: Vec<usize> = (0..weights.len())
            .filter(|&class| weights[class] > 0.0)
            .collect();
        if let [only] = present[..] {
            let response = self.schema.response().to_owned();
            let class = self.schema.classes()[only].clone();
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
        Ok(Sample::new(self.try_x()?, None, self.weights()))
    }

    /// [`Dataset::regression_rows`], all in memory.
    ///
    /// # Errors
    /// As that method and [`Dataset::unlabelled_sample`].
    pub fn regression_sample(&self) -> Result<Sample<'_>, Error> {
        self.regression_rows()?;
        Ok(Sample::new(self.try_x()?, Some(self.y()?), self.weights()))
    }

    /// [`Dataset::classification_rows`], all in memory.
    ///
    /// # Errors
    /// As that method and [`Dataset::unlabelled_sample`].
    pub fn classification_sample(&self) -> Result<Sample<'_>, Error> {
        self.classification_rows()?;
        Ok(Sample::new(self.try_x()?, Some(self.y()?), self.weights()))
    }

    /// One pass. `visit` gets each batch of predictors and the number of its first row; rows in memory are one batch.
    ///
    /// # Errors
    /// The first of `visit`'s, with any row numbered as in these data; [`Error::Unreadable`].
    pub fn for_each_batch(
        &self,
        visit: impl FnMut(MatRef<'_, f64>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.x.for_each(visit)
    }

    /// As [`Dataset::for_each_batch`], with the predictors as [codes](Dataset::codes).
    ///
    /// # Errors
    /// As that method.
    pub fn for_each_coded_batch(
        &self,
        mut visit: impl FnMut(MatRef<'_, f64>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match &self.codes {
            Some(codes) => codes.for_each(visit),
            None if self.schema.has_levels() => self
                .x
                .for_each(|x, first| visit(self.schema.codes(x).as_ref(), first)),
            None => self.x.for_each(visit),
        }
    }

    /// As [`Dataset::for_each_batch`], with each batch's predictors as a dataset in memory. Held data are one batch.
    ///
    /// # Errors
    /// As that method.
    pub fn for_each_part(
        &self,
        mut visit: impl FnMut(&Dataset<'_>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.reads_source() {
            return visit(self, 0);
        }
        self.codes
            .as_ref()
            .unwrap_or(&self.x)
            .for_each(|batch, first| {
                let (x, codes) = match self.codes {
                    Some(_) => {
                        Store::Held(Matrix::from_view(batch).into()).with_indicators(&self.schema)
                    }
                    None => (Store::Held(batch.into()), None),
                };
                let schema = Arc::clone(&self.schema);
                let annotations = self
                    .annotations
                    .select(&(first..first + batch.nrows()).collect::<Vec<_>>());
                visit(
                    &Dataset {
                        x,
                        codes,
                        y: None,
                        schema,
                        has_missing: self.has_missing,
                        annotations,
                        progress: None,
                    },
                    first,
                )
            })
    }

    /// A copy of the first `rows` rows of some terms, which must each be one column of numbers.
    ///
    /// # Errors
    /// [`Error::Unreadable`].
    pub fn head_of_terms(&self, terms: &[usize], rows: usize) -> Result<Matrix, Error> {
        let layout = if self.codes.is_some() {
            Schema::coded_columns_of
        } else {
            Schema::columns_of
        };
        let columns: Vec<usize> = terms
            .iter()
            .map(|&term| layout(&self.schema, term).start)
            .collect();
        let first_rows: Vec<usize> = (0..rows.min(self.nrows())).collect();
        self.codes
            .as_ref()
            .unwrap_or(&self.x)
            .rows()
            .with_rows(&first_rows)
            .columns(&columns)
            .map_err(Error::unreadable)
    }

    /// Checks that no predictor is missing.
    ///
    /// # Errors
    /// [`Error::Missing`] or [`Error::Unreadable`].
    pub fn check_no_missing(&self) -> Result<(), Error> {
        if !self.has_missing {
            return Ok(());
        }
        self.for_each_coded_batch(|codes, _| match schema::find_cell(codes, f64::is_nan) {
            Some((row, j)) => Err(Error::Missing {
                row,
                column: self.schema.as_coded().columns()[j].clone(),
            }),
            None => Ok(()),
        })
    }
}
