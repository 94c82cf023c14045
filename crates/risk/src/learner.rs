//! The two traits that everything is built from: a learner is parameters, a model is what it fits.

use core_linalg::{MatRef, Matrix, first_non_finite};

use crate::{Dataset, Error, Likelihood, Metric, Schema, Splits, Statistic, SubsetFitter, Summary};

/// A way to fit a model. Fitting does not change it, so one learner serves every fold.
pub trait Learner: Send + Sync {
    /// What it fits.
    type Model: Model;

    /// Fits a model to all of `data`.
    ///
    /// # Errors
    /// If a parameter is out of range, the data do not suit the method, or its solver does not converge.
    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error>;

    /// The loss that it is judged on in tuning and searches, unless told otherwise.
    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        Metric::usual_for(data.schema())
    }

    /// A way to fit subsets of the terms that is faster than refitting, if it has one.
    ///
    /// # Errors
    /// As [`Learner::fit`].
    fn subset_fitter<'a>(&'a self, data: &'a Dataset<'_>) -> Result<Option<Box<dyn SubsetFitter + 'a>>, Error> {
        let _ = data;
        Ok(None)
    }

    /// A way to fit these rows again and again under other weights, as ensembles do. A learner overrides this to share
    /// the work that the weights do not touch, or to use the seed.
    ///
    /// # Errors
    /// As [`Learner::fit`].
    fn refitter<'a>(&'a self, data: &Dataset<'_>) -> Result<Refitter<'a, Self::Model>, Error> {
        let _ = data;
        Ok(Box::new(|reweighted, _| self.fit(reweighted)))
    }

    /// For each split, the forecast of its test rows by a model fitted to its training rows.
    ///
    /// A learner overrides this only to reach the same answer faster.
    ///
    /// # Errors
    /// The first fold's error, as [`Error::InFold`].
    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        held_out_by_refitting(data, splits, |rows| data.on_rows(rows, |training| self.fit(training)))
    }
}

/// The plain way to get [`Learner::held_out`]: `fit` a model to each split's training rows, and forecast with it.
///
/// # Errors
/// The first fold's error, as [`Error::InFold`].
pub fn held_out_by_refitting<M: Model>(
    data: &Dataset<'_>,
    splits: &Splits,
    fit: impl Fn(&[usize]) -> Result<M, Error> + Sync,
) -> Result<Vec<Forecast>, Error> {
    splits.map(data, "cross-validating", |split| match fit(&split.train_rows()) {
        Ok(model) => data.on_rows(&split.test_rows(), |test| model.forecast_for(test)),
        Err(error) => Forecast::of_lone_class(data, split.test_size(), error),
    })
}

/// Fits the rows that it was made for, given them with other weights and a seed; see [`Learner::refitter`].
pub type Refitter<'a, M> = Box<dyn Fn(&Dataset<'_>, u64) -> Result<M, Error> + Sync + 'a>;

/// A fitted model. It is immutable, and a row's forecast does not depend on the rows beside it.
pub trait Model: Send + Sync {
    /// The columns that it takes, and the response that it forecasts.
    fn schema(&self) -> &Schema;

    /// Its forecast for each row of `x`.
    ///
    /// # Errors
    /// [`Error::Shape`], [`Error::NonFinite`] or [`Error::Overflow`].
    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error>;

    /// Its forecast for each row of `data`, which is read in batches if it is streamed.
    ///
    /// # Errors
    /// As [`Model::forecast`]; [`Error::Unreadable`].
    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        if !data.is_streamed() {
            return self.forecast(data.x());
        }
        let mut all = Forecast { values: Vec::with_capacity(data.nrows()), probabilities: None };
        data.for_each_batch(|x, first| {
            let Forecast { values, probabilities } = self.forecast(x)?;
            all.values.extend(values);
            if let Some(own) = probabilities {
                let table = all.probabilities.get_or_insert_with(|| Matrix::zeros(data.nrows(), own.ncols()));
                table.as_mut().subrows_mut(first, own.nrows()).copy_from(own.as_ref());
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// The predicted number, or index of the predicted class, for each row of `x`.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    fn predict(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        Ok(self.forecast(x)?.values)
    }

    /// Its coefficients, statistics and notes.
    fn summary(&self) -> Summary;

    /// Its maximised log-likelihood; `None` if it has none, or an unbounded one as in an exact fit.
    ///
    /// # Errors
    /// [`Error::NoResidualDf`] if the noise cannot be estimated.
    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        Ok(None)
    }

    /// Statistics that need another pass over the rows that it was fitted to, such as a leave-one-out error.
    ///
    /// # Errors
    /// If `training` does not match the model.
    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        let _ = training;
        Ok(Vec::new())
    }
}

/// What a model says about some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// For each row, the predicted number or the index of the predicted class.
    pub values: Vec<f64>,
    /// A row for each row and a column for each of the schema's classes, from a model that has probabilities.
    pub probabilities: Option<Matrix>,
}

impl Forecast {
    /// Predictions without probabilities.
    ///
    /// # Errors
    /// [`Error::Overflow`] if one is not finite.
    pub fn from_values(values: Vec<f64>) -> Result<Self, Error> {
        match first_non_finite(&values) {
            Some(row) => Err(Error::Overflow { what: "the prediction".to_owned(), row }),
            None => Ok(Self { values, probabilities: None }),
        }
    }

    /// The class with the highest score in each row, the first on a tie.
    ///
    /// # Errors
    /// [`Error::Overflow`] if a score is not finite.
    pub fn from_class_scores(scores: &Matrix) -> Result<Self, Error> {
        if let Some(cell) = first_non_finite(scores.values()) {
            return Err(Error::Overflow { what: "the prediction".to_owned(), row: cell % scores.nrows() });
        }
        let (mut values, mut highest) = (vec![0.0; scores.nrows()], vec![f64::NEG_INFINITY; scores.nrows()]);
        for class in 0..scores.ncols() {
            for ((value, highest), &score) in values.iter_mut().zip(&mut highest).zip(scores.column(class)) {
                // Arithmetic, since a branch here could not be predicted.
                *value += f64::from(score > *highest) * (class as f64 - *value);
                *highest = highest.max(score);
            }
        }
        Ok(Self { values, probabilities: None })
    }

    /// Class probabilities, predicting the most probable class.
    ///
    /// # Errors
    /// As [`Forecast::from_class_scores`].
    pub fn from_probabilities(probabilities: Matrix) -> Result<Self, Error> {
        Ok(Self { values: Self::from_class_scores(&probabilities)?.values, probabilities: Some(probabilities) })
    }

    /// A class's probability for one row. A model without probabilities counts as certain.
    pub fn probability(&self, row: usize, class: usize) -> f64 {
        self.probabilities.as_ref().map_or(f64::from(self.values[row] as usize == class), |all| all[(row, class)])
    }

    /// The same forecast with [`Forecast::probability`] of each of this many classes, if there are any.
    pub fn with_probabilities(self, classes: usize) -> Self {
        let probabilities = (classes > 0)
            .then(|| Matrix::from_fn(self.values.len(), classes, |row, class| self.probability(row, class)));
        Self { probabilities, ..self }
    }

    /// The forecast of a fold that could not be fitted because its training rows hold one class of
    /// several: that class, for certain. Any other error is passed on.
    pub(crate) fn of_lone_class(data: &Dataset<'_>, rows: usize, error: Error) -> Result<Self, Error> {
        let Error::OneClass { class, .. } = error.cause() else {
            return Err(error);
        };
        data.classification_rows()?;
        let classes = data.schema().classes();
        Self::from_probabilities(Matrix::from_fn(rows, classes.len(), |_, index| f64::from(classes[index] == *class)))
    }

    /// The forecasts one after another.
    pub(crate) fn concat(parts: &[Self]) -> Self {
        let values: Vec<f64> = parts.iter().flat_map(|part| part.values.iter().copied()).collect();
        let tables: Option<Vec<&Matrix>> = parts.iter().map(|part| part.probabilities.as_ref()).collect();
        let probabilities = tables.filter(|tables| !tables.is_empty()).map(|tables| {
            Matrix::fill_columns(values.len(), tables[0].ncols(), |class, column| {
                column
                    .iter_mut()
                    .zip(tables.iter().flat_map(|table| table.column(class)))
                    .for_each(|(out, p)| *out = *p);
            })
        });
        Self { values, probabilities }
    }
}

/// How far some long work has come; see [`Dataset::with_progress`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being done, such as `"tuning"`.
    pub stage: &'static str,
    /// Steps finished.
    pub done: usize,
    /// Steps in this stage.
    pub total: usize,
}

/// Implements `Display` for a model as its [`Summary`]; `{:#}` lists every coefficient.
#[macro_export]
macro_rules! display_as_summary {
    ($name:ident $(<$($parameter:ident : $bound:path),+>)?) => {
        impl$(<$($parameter: $bound),+>)? ::core::fmt::Display for $name$(<$($parameter),+>)? {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&$crate::Model::summary(self), f)
            }
        }
    };
}
