//! The two traits that everything is built from: a learner is parameters, a model is what it fits.

use core_linalg::{MatRef, Matrix};

use crate::parts::{Parts, Path, Side};
use crate::{
    Dataset, Error, Forecast, Interval, Likelihood, Metric, Schema, Setting, Splits, Statistic,
    SubsetFitter, Summary,
};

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
    fn subset_fitter<'a>(
        &'a self,
        data: &'a Dataset<'_>,
    ) -> Result<Option<Box<dyn SubsetFitter + 'a>>, Error> {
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
        held_out_by_refitting(data, splits, |rows| {
            data.on_rows(rows, |training| self.fit(training))
        })
    }

    /// For each side, the models of its training rows, which stay in their partitions. There is one for each setting of the `grid`,
    /// which comes from [`Tunable::grid_of_parts`](crate::Tunable::grid_of_parts).
    ///
    /// # Errors
    /// As [`Learner::fit`]; [`Error::NeedsRows`] unless the learner overrides it.
    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        grid: &[Setting],
    ) -> Result<Vec<Path<Self::Model>>, Error> {
        let _ = (parts, sides, grid);
        Err(Error::NeedsRows {
            what: Error::THIS_MODEL,
        })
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
    splits.map_anywhere(data, "cross-validating", |split| {
        match fit(&split.train_rows()) {
            Ok(model) => data.on_rows(&split.test_rows(), |test| model.forecast_for(test)),
            Err(error) => Forecast::of_lone_class(data, split.test_size(), error),
        }
    })
}

/// [`Model::forecast`] for a model of a number whose own work is done in [`Model::forecast_for`].
///
/// # Errors
/// As those methods.
pub fn forecast_as_dataset(model: &impl Model, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
    model.schema().check(x)?;
    if x.nrows() == 0 {
        return Forecast::from_values(Vec::new());
    }
    model.forecast_for(&Dataset::from_schema(model.schema().clone(), x, None)?)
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

    /// Its forecast for each row of `data`, which is read in batches if it is streamed. A model that takes
    /// [codes](Dataset::codes) overrides this, and one that holds other models passes it on.
    ///
    /// # Errors
    /// As [`Model::forecast`]; [`Error::Unreadable`].
    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        if !data.is_streamed() {
            return self.forecast(data.try_x()?);
        }
        let mut all = Forecast {
            values: Vec::with_capacity(data.nrows()),
            probabilities: None,
        };
        data.for_each_batch(|x, first| {
            let Forecast {
                values,
                probabilities,
            } = self.forecast(x)?;
            all.values.extend(values);
            if let Some(of_batch) = probabilities {
                let table = all
                    .probabilities
                    .get_or_insert_with(|| Matrix::zeros(data.nrows(), of_batch.ncols()));
                table
                    .as_mut()
                    .subrows_mut(first, of_batch.nrows())
                    .copy_from(of_batch.as_ref());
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

    /// The forecast that it makes of these class probabilities: the most probable class, unless it decides by costs.
    ///
    /// # Errors
    /// [`Error::Overflow`].
    fn decide(&self, probabilities: Matrix) -> Result<Forecast, Error> {
        Forecast::from_probabilities(probabilities)
    }

    /// For each row of `x`, the range that holds a new outcome with probability `level`. For two classes, it is a confidence
    /// interval of the later one's probability.
    ///
    /// # Errors
    /// As [`Model::forecast`]; [`Error::InvalidParameter`]; [`Error::Unsupported`] unless it is least squares, unpenalised
    /// logistic or probit regression, or a [`FinalModel`](crate::FinalModel) that knows its held-out errors.
    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        let _ = (x, level);
        Err(Interval::unsupported(self.schema()))
    }

    /// [`Model::prediction_intervals`] for each row of `data`.
    ///
    /// # Errors
    /// As that method.
    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        self.prediction_intervals(data.try_x()?, level)
    }

    /// Whether it fills in missing values, so that its input may hold NaN.
    fn accepts_missing(&self) -> bool {
        false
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

    /// Each term's `permutation_importance` on the training rows that parts of the
    /// model did not see. That presumes independent rows.
    ///
    /// # Errors
    /// If `training` does not match the model; [`Error::Unsupported`] unless it is bagged.
    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        let _ = training;
        Err(Error::Unsupported {
            what: "importances",
            remedy: "only bagging and forests give them",
        })
    }
}

/// A learner whose fit depends on the rows only through their moments.
pub trait FromMoments: Learner {
    /// Checks that its settings need nothing more.
    ///
    /// # Errors
    /// [`Error::NeedsRows`].
    fn check_moments_suffice(&self) -> Result<(), Error> {
        Ok(())
    }
}
