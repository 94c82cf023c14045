//! How a model was estimated, and standard errors for data that refute the model's own variance:
//! overdispersed counts, sampling weights, and rows that err together.
//!
//! Overdispersed counts get quasi-likelihood errors, √(Pearson's χ² ÷ df) times the model's. The others get a sandwich's.
//! Cost: a few passes. Invariant: the estimates do not change.

use core_linalg::{InverseGram, StdErrors};
use risk::authoring::{
    Allowance, Dependence, Residuals, chi_squared_upper_tail, variance_inflation,
};
use risk::{Dataset, Error, Likelihood, Robust, format_number};
use serde::{Deserialize, Serialize};

use crate::Family;
use crate::estimate::Estimate;
use crate::problem::Problem;

/// Counts are overdispersed if they vary this many times too much, and chance would do so this rarely.
const LEAST_DISPERSION: f64 = 1.25;
const FALSE_ALARM: f64 = 1e-3;

/// Which standard errors were asked for. The default is those that suit the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Errors {
    pub is_classical: bool,
    pub robust: Option<Robust>,
}

impl Errors {
    fn are_requested(self, data: &Dataset<'_>) -> bool {
        self.robust.is_some() || !(self.is_classical || data.clusterings().is_empty())
    }

    /// Whether those of a fit to rows like these could be other than the model's own.
    pub fn may_change(self, data: &Dataset<'_>) -> bool {
        let may_be_refuted = data.schema().classes().is_empty()
            || data.has_times_or_groups()
            || data.weights_are_relative();
        self.are_requested(data) || (may_be_refuted && !self.is_classical)
    }
}

/// The model that fits every count exactly, where the rows that are fitted only stand for the counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Saturated {
    pub log_likelihood: f64,
    /// Its deviance on those rows.
    pub deviance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Estimation {
    Likelihood(LikelihoodFit),
    Penalized {
        lambda: f64,
        alpha: f64,
        unpenalized: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LikelihoodFit {
    pub firth: bool,
    /// The columns that are not aliased.
    pub columns: Vec<usize>,
    pub std_errors: Vec<StdErrors>,
    /// For overdispersed counts, their variance over their mean.
    pub dispersion: Option<f64>,
    pub dependence: Dependence,
    pub fit: Likelihood,
    pub null: Likelihood,
    pub steps: usize,
    /// The covariance of the coefficients, for two classes. A model from format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inverse_information: Option<Box<InverseGram>>,
}

impl LikelihoodFit {
    /// With the model's own standard errors.
    pub fn new(
        problem: &Problem<'_>,
        estimate: &Estimate,
        firth: bool,
        observations: f64,
        saturated: Option<Saturated>,
    ) -> Self {
        let mut null = problem.null_likelihood(observations);
        let mut deviance = estimate.deviance;
        if let Some(saturated) = saturated {
            deviance = (deviance - saturated.deviance).max(0.0);
            null.deviance = (null.deviance - saturated.deviance).max(0.0);
            null.log_likelihood = saturated.log_likelihood - null.deviance / 2.0;
        }
        Self {
            firth,
            columns: estimate.columns.clone(),
            std_errors: estimate.std_errors.clone(),
            dispersion: None,
            dependence: Dependence::Unknown,
            fit: null.at(deviance, estimate.rank(problem.intercept)),
            null,
            steps: estimate.steps,
            inverse_information: (problem.classes.len() == 2)
                .then(|| Box::new(estimate.curvature.basis.clone())),
        }
    }

    /// Changes the standard errors to those that were asked for, or else as far as the rows of `data` require.
    pub fn adjust(
        &mut self,
        data: &Dataset<'_>,
        scores: &impl Residuals,
        estimate: &Estimate,
        errors: Errors,
    ) -> Result<(), Error> {
        if errors.are_requested(data) {
            self.request(scores, errors.robust)?;
        } else {
            self.suit(data, scores)?;
        }
        self.fit.inflation = variance_inflation(&self.std_errors, &estimate.std_errors);
        Ok(())
    }

    fn request(&mut self, scores: &impl Residuals, robust: Option<Robust>) -> Result<(), Error> {
        if self.residual_df() <= 0.0 {
            return Err(Error::NoResidualDf {
                rank: self.fit.rank,
            });
        }
        let requested =
            scores.requested_errors(robust, self.std_errors.len(), self.fit.rank as f64)?;
        if let Some(found) = requested {
            (self.dependence, self.std_errors) = found;
        } else if let Some(robust) = robust {
            self.std_errors = scores.errors_by_row(robust, self.residual_df())?;
            self.dependence = Allowance::by_row(robust).into();
        }
        Ok(())
    }

    fn suit(&mut self, data: &Dataset<'_>, scores: &impl Residuals) -> Result<(), Error> {
        let df = self.residual_df();
        if df >= 1.0 && scores.has_sampling_weights()? {
            self.std_errors = scores.errors_by_row(Robust::Hc1, df)?;
            self.dependence = Allowance::for_sampling_weights(Robust::Hc1).into();
        } else if df >= 1.0 && data.schema().classes().is_empty() {
            let pearson = scores.pearson()?;
            let is_evident = pearson > LEAST_DISPERSION * df
                && chi_squared_upper_tail(pearson, df) < FALSE_ALARM;
            // Relative weights have no unit, so they leave the scale of the variance to be estimated.
            self.dispersion = Some(pearson / df)
                .filter(|ratio| ratio.is_normal() && (is_evident || data.weights_are_relative()));
            self.std_errors[0] = self.std_errors[0].scaled(self.dispersion.map_or(1.0, f64::sqrt));
        }
        let (found, errors) = scores.allow_for_dependence(&self.std_errors)?;
        self.dependence = std::mem::take(&mut self.dependence).then(found);
        self.std_errors = errors;
        Ok(())
    }

    /// The degrees of freedom of its Wald tests; infinitely many while the model's own variance stands.
    pub fn test_df(&self) -> f64 {
        self.dependence
            .df()
            .or(self.dispersion.map(|_| self.residual_df().max(1.0)))
            .unwrap_or(f64::INFINITY)
    }

    fn residual_df(&self) -> f64 {
        self.fit.observations - self.fit.rank as f64
    }

    /// A sentence on why the errors are not the model's own.
    pub fn note(&self, family: Family) -> Option<String> {
        let quasi = self.dispersion.map(|dispersion| {
            let dispersion = format_number(dispersion);
            match family {
                Family::Poisson => format!("The variance is {dispersion} times the mean, so the standard errors are quasi-Poisson's."),
                _ => format!("The variance is {dispersion} times the binomial's, so the standard errors are quasi-binomial."),
            }
        });
        self.dependence.note().or(quasi)
    }
}
