//! A fitted ridge, lasso or elastic-net model.

use core_linalg::Preparation;
use risk::authoring::list_names;
use risk::{
    Dataset, Equation, Error, Forecast, Learner, MatRef, Model, Schema, Statistic, Summary,
    format_number,
};
use serde::Serialize;

use super::prepared::Prepared;
use crate::as_equation::linear_model;
use crate::training::{Needs, TrainingSet};
use crate::{Ols, leave_one_out};

/// A fitted penalised regression. It dereferences to its [`Equation`].
///
/// It has no standard errors: shrinkage biases the slopes, so the usual intervals would not cover.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PenalizedModel {
    pub(super) equation: Equation,
    pub(super) lambda: f64,
    pub(super) alpha: f64,
    pub(super) preparation: Preparation,
    pub(super) effective_df: Option<f64>,
}

core_linalg::checked_deserialize!(PenalizedModel {
    equation,
    lambda,
    alpha,
    preparation,
    effective_df
});
linear_model!("penalized", PenalizedModel);

impl PenalizedModel {
    /// The strength of the penalty.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// The lasso's share of the penalty.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// For ridge, the trace of the hat matrix: 1 + Σ dⱼ/(dⱼ + λ). It is not computed with several terms of many levels.
    pub fn effective_df(&self) -> Option<f64> {
        self.effective_df
    }

    /// For ridge, the mean squared error of leaving out each observation of the rows that it was
    /// fitted to, without refitting and at their scaling.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] unless α = 0, since the lasso has no hat matrix; [`Error::FullLeverage`];
    /// [`Error::Unsupported`] with several terms of many levels.
    pub fn leave_one_out_mspe(&self, training: &Dataset<'_>) -> Result<f64, Error> {
        if self.alpha != 0.0 {
            return Err(Error::parameter(
                "alpha",
                self.alpha,
                "0 for the leave-one-out shortcut; cross-validate instead",
            ));
        }
        let fitted = self.forecast_for(training)?.values;
        if self.lambda == 0.0 {
            return Ols::default()
                .intercept(self.has_intercept())
                .fit(training)?
                .leave_one_out_mspe(training);
        }
        let rows = TrainingSet::of(
            training,
            Needs {
                takes_codes: true,
                ..Needs::CROSS_PRODUCTS
            },
        )?;
        let hat =
            Prepared::new(&rows, &self.preparation)?.ridge_hat_values(rows.sample(), self.lambda);
        let hat =
            hat.map_err(|failure| rows.schema.explain(failure))?
                .ok_or(Error::Unsupported {
                    what: "leave-one-out shortcut for these terms of many levels",
                    remedy: "cross-validate instead",
                })?;
        leave_one_out::mspe(training, fitted, &hat)
    }

    fn validate(&self) -> Result<(), String> {
        let is_sound = self.lambda >= 0.0
            && (0.0..=1.0).contains(&self.alpha)
            && self
                .preparation
                .unpenalized
                .iter()
                .all(|&j| j < self.equation.schema().width());
        if is_sound {
            Ok(())
        } else {
            Err("the penalty does not match its columns, or is out of range".to_owned())
        }
    }
}

impl Model for PenalizedModel {
    fn schema(&self) -> &Schema {
        self.equation.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.equation.evaluate(x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        crate::levels::forecast_for(&self.equation, data)
    }

    fn summary(&self) -> Summary {
        let lambda = format_number(self.lambda);
        let title = match self.alpha {
            0.0 => format!("Ridge regression, lambda = {lambda}"),
            1.0 => format!("Lasso, lambda = {lambda}"),
            alpha => format!("Elastic net, lambda = {lambda}, alpha = {alpha}"),
        };
        let mut statistics = vec![Statistic::new(
            "nonzero",
            "non-zero slopes",
            self.support().len() as f64,
        )];
        statistics.extend(
            self.effective_df
                .map(|df| Statistic::new("effective_df", "effective df", df)),
        );
        let free: Vec<&String> = self
            .preparation
            .unpenalized
            .iter()
            .map(|&j| &self.equation.schema().columns()[j])
            .collect();
        let mut notes = self.notes();
        notes.extend(list_names(&free).map(|names| format!("Not penalised: {names}.")));
        Summary {
            title,
            coefficients: self.coefficients(),
            statistics,
            notes,
            ..Summary::default()
        }
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        // The degrees of freedom are the hat matrix's trace, so they are known just when its diagonal can be had.
        if self.alpha != 0.0 || self.effective_df.is_none() {
            return Ok(Vec::new());
        }
        leave_one_out::as_statistic(self.leave_one_out_mspe(training))
    }
}
