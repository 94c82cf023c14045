//! A least-squares fit and its inference: σ̂² = RSS/(n − rank), Var(b) = σ̂²(XᵀWX)⁻¹.
//!
//! With counts, n is their sum. With relative weights each row is one observation of variance σ²/w, as in R.

use std::sync::Arc;

use core_linalg::{InverseGram, LeastSquares, Sample, StdErrors, expect_length};
use risk::authoring::{ColumnFacts, Dependence, t_critical, variance_inflation};
use risk::{
    Dataset, Equation, Error, Forecast, Interval, Learner, Likelihood, LowerIsBetter, MatRef,
    Model, Robust, Schema, Statistic, Summary,
};
use serde::Serialize;

use crate::as_equation::linear_model;
use crate::leave_one_out;

/// The operations that a leave-one-out error may spend on refits.
const REFIT_WORK: usize = 1 << 32;

/// A fitted least-squares regression. It dereferences to its [`Equation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OlsModel {
    pub(super) equation: Equation,
    pub(super) inverse: InverseGram,
    pub(super) robust: Option<Robust>,
    pub(super) dependence: Dependence,
    /// Robust or clustered errors, in place of the classical ones.
    pub(super) std_errors: Option<StdErrors>,
    rss: f64,
    /// The RSS of the intercept alone, or of zero without one.
    pub(super) null_rss: f64,
    pub(super) observations: f64,
    /// Σ log w over relative weights, which the likelihood needs.
    log_weights: f64,
    /// If the relative weights are precisions, the weight of a row whose variance is σ².
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) weight_unit: Option<f64>,
    /// The degrees of freedom that fixed effects took.
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) absorbed: usize,
}

core_linalg::checked_deserialize!(OlsModel {
    equation,
    inverse,
    robust,
    dependence,
    std_errors,
    rss,
    null_rss,
    observations,
    log_weights;
weight_unit,
absorbed
});
linear_model!("ols", OlsModel);

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl OlsModel {
    pub(super) fn new(
        data: &Dataset<'_>,
        fit: LeastSquares,
        intercept: bool,
        absorbed: usize,
    ) -> Result<Self, Error> {
        let columns = Arc::new(ColumnFacts::new(data.schema(), &fit.marginals, intercept));
        let relative_weights = data
            .weights()
            .filter(|_| data.weights_are_relative())
            .unwrap_or_default();
        Ok(Self {
            equation: Equation::new(columns, fit.predictor, intercept.then_some(fit.intercept))?,
            inverse: fit.inverse,
            robust: None,
            dependence: Dependence::Unknown,
            std_errors: None,
            weight_unit: data.weight_unit(),
            absorbed,
            rss: fit.rss,
            null_rss: fit.marginals.norm(data.ncols(), intercept).powi(2),
            observations: data.observations(),
            log_weights: relative_weights
                .iter()
                .filter(|&&weight| weight > 0.0)
                .map(|weight| weight.ln())
                .sum(),
        })
    }

    /// For a fit to made-up rows, with what they do not keep of the real rows' weights.
    pub(super) fn weighted_like(mut self, parts: &risk::parts::Parts) -> Result<Self, Error> {
        self.observations = parts.observations()?;
        if parts.outline().weights_are_relative() {
            self.log_weights = parts.totals()?.log_weights;
            self.weight_unit = parts.outline().weight_unit();
        }
        Ok(self)
    }

    pub(super) fn reported_errors(&self) -> Result<StdErrors, Error> {
        match &self.std_errors {
            Some(errors) => Ok(errors.clone()),
            None => self.classical_std_errors(),
        }
    }

    fn classical_std_errors(&self) -> Result<StdErrors, Error> {
        Ok(self.inverse.unit_errors().scaled(self.sigma()?))
    }

    pub(super) fn residuals(&self, data: &Dataset<'_>) -> Result<Vec<f64>, Error> {
        let residual = |(y, fitted): (&f64, f64)| if self.rss > 0.0 { y - fitted } else { 0.0 };
        Ok(data
            .y()?
            .iter()
            .zip(self.forecast_for(data)?.values)
            .map(residual)
            .collect())
    }

    /// The number of coefficients that were estimated, the intercept and any fixed effects included.
    pub fn rank(&self) -> usize {
        self.inverse.rank().saturating_add(self.absorbed)
    }

    /// The names of the columns that were left out as constant or dependent on earlier ones.
    pub fn aliased(&self) -> Vec<&str> {
        let names = self.equation.schema().columns().iter().enumerate();
        names
            .filter(|(j, _)| self.inverse.columns().binary_search(j).is_err())
            .map(|(_, name)| name.as_str())
            .collect()
    }

    /// The residual sum of squares.
    pub fn rss(&self) -> f64 {
        self.rss
    }

    /// The number of observations less the rank.
    pub fn residual_df(&self) -> f64 {
        self.observations - self.rank() as f64
    }

    /// The share of the response's variation that is explained, uncentred without an intercept; `None` if there is none.
    pub fn r_squared(&self) -> Option<f64> {
        (self.null_rss > 0.0).then(|| (1.0 - self.rss / self.null_rss).max(0.0))
    }

    /// The standard error of the regression, σ̂.
    ///
    /// # Errors
    /// [`Error::NoResidualDf`].
    pub fn sigma(&self) -> Result<f64, Error> {
        Ok((self.rss / self.checked_df()?).sqrt())
    }

    /// The standard error of the intercept, if there is one, and then of each slope; `None` for an aliased column.
    ///
    /// # Errors
    /// [`Error::NoResidualDf`].
    pub fn std_errors(&self) -> Result<Vec<Option<f64>>, Error> {
        Ok(self.by_coefficient(self.inverse.columns(), &self.reported_errors()?))
    }

    /// n·log(RSS/n) + 2·rank, the form of AIC that R's `step` prints; `None` for an exact fit.
    pub fn step_aic(&self) -> Option<LowerIsBetter> {
        let score =
            self.observations * (self.rss / self.observations).ln() + 2.0 * self.rank() as f64;
        (self.rss > 0.0).then_some(LowerIsBetter(score))
    }

    /// The diagonal of the hat matrix, for the rows that the model was fitted to. It sums to the rank.
    ///
    /// # Errors
    /// If `training` has other columns.
    pub fn hat_values(&self, training: &Dataset<'_>) -> Result<Vec<f64>, Error> {
        Error::check_shape("columns", self.schema().width(), training.ncols())?;
        let leverages = training
            .unlabelled_rows()?
            .map_rows(|batch| self.inverse.leverages(batch));
        let leverages = leverages.map_err(|failure| training.schema().explain(failure))?;
        Ok(leverages
            .into_iter()
            .enumerate()
            .map(|(row, leverage)| training.weight(row) * leverage)
            .collect())
    }

    /// The mean squared error of leaving out each observation of the rows that it was fitted to. Only a row that
    /// alone decides a coefficient, as the one row of a level does, needs a refit.
    ///
    /// # Errors
    /// [`Error::FullLeverage`] if the fit is saturated, or those refits would be slow.
    pub fn leave_one_out_mspe(&self, training: &Dataset<'_>) -> Result<f64, Error> {
        let mut fitted = self.forecast_for(training)?.values;
        let mut hat = self.hat_values(training)?;
        let lone = leave_one_out::indispensable_rows(training, &hat);
        if self.residual_df() >= 1.0
            && lone.len() * hat.len() * (training.ncols() + 4).pow(2) <= REFIT_WORK
        {
            for row in lone {
                let others: Vec<usize> = (0..hat.len()).filter(|&other| other != row).collect();
                let refit = crate::Ols::default()
                    .intercept(self.has_intercept())
                    .classical_errors(true)
                    .fit(&training.select(&others))?;
                (fitted[row], hat[row]) =
                    (refit.forecast_for(&training.select(&[row]))?.values[0], 0.0);
            }
        }
        leave_one_out::mspe(training, fitted, &hat)
    }

    /// ŷ ± t·σ̂·√(1/w + leverage), for rows of `x` with this `precision` w.
    fn intervals(
        &self,
        x: MatRef<'_, f64>,
        level: f64,
        precision: impl Fn(usize) -> f64,
    ) -> Result<Vec<Interval>, Error> {
        Interval::check_level(level)?;
        let unit = self.sigma()? * t_critical(level, self.residual_df());
        let interval = |(row, (prediction, leverage)): (usize, (f64, f64))| {
            let margin = unit * (precision(row).recip() + leverage).sqrt();
            if margin.is_finite() {
                Ok(Interval {
                    prediction,
                    low: prediction - margin,
                    high: prediction + margin,
                })
            } else {
                Err(Error::Overflow {
                    what: "the prediction interval".to_owned(),
                    row,
                })
            }
        };
        self.predict(x)?
            .into_iter()
            .zip(self.inverse.leverages(Sample::new(x, None, None)))
            .enumerate()
            .map(interval)
            .collect()
    }

    pub(super) fn checked_df(&self) -> Result<f64, Error> {
        if self.residual_df() > 1e-9 {
            Ok(self.residual_df())
        } else {
            Err(Error::NoResidualDf { rank: self.rank() })
        }
    }

    fn validate(&self) -> Result<(), String> {
        expect_length(
            "columns in the covariance",
            self.inverse.predictors(),
            self.equation.schema().width(),
        )?;
        if let Some(errors) = &self.std_errors {
            expect_length(
                "standard errors",
                errors.slopes.len(),
                self.inverse.columns().len(),
            )?;
        }
        let is_sound = self.rss >= 0.0 && self.null_rss >= 0.0 && self.observations > 0.0;
        if is_sound {
            Ok(())
        } else {
            Err("a sum of squares or the number of rows is negative".to_owned())
        }
    }
}

impl Model for OlsModel {
    fn schema(&self) -> &Schema {
        self.equation.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.equation.evaluate(x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        crate::levels::forecast_for(&self.equation, data)
    }

    /// For each row, ŷ ± t·σ̂·√(1 + leverage): the range that holds a new outcome of the mean weight with
    /// probability `level`, if the errors are normal.
    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        self.intervals(x, level, |_| 1.0)
    }

    /// If the training rows' relative weights were precisions, a row's own weight narrows or widens its interval.
    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        self.intervals(data.try_x()?, level, |row| {
            data.precision(row, self.weight_unit)
        })
    }

    fn summary(&self) -> Summary {
        super::summary::summarize(self)
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.checked_df()?;
        let mut plain = Likelihood::gaussian(self.rss, self.rank(), self.observations);
        if self.dependence.changes_errors() {
            plain.inflation =
                variance_inflation(&[self.reported_errors()?], &[self.classical_std_errors()?]);
        }
        Ok((self.rss > 0.0).then_some(Likelihood {
            log_likelihood: plain.log_likelihood + self.log_weights / 2.0,
            ..plain
        }))
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        leave_one_out::as_statistic(self.leave_one_out_mspe(training))
    }
}
