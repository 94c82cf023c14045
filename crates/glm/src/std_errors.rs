//! Standard errors for data that refute the model's own variance: overdispersed counts, and rows that err together.
//!
//! Overdispersed counts get quasi-Poisson errors, √(Σw(y − μ)²/μ ÷ df) times the model's. Cost: up to three passes.
//! Invariant: the estimates do not change.

use risk::authoring::{allow_for_dependence, chi_squared_upper_tail};
use risk::{Dataset, Error, Likelihood};

use crate::Family;
use crate::estimate::Estimate;
use crate::model::LikelihoodFit;
use crate::problem::Problem;

impl LikelihoodFit {
    /// Widens the standard errors of one equation as far as the rows require.
    pub fn widen(&mut self, data: &Dataset<'_>, problem: &Problem<'_>, estimate: &Estimate) -> Result<(), Error> {
        let Some(inverse) = estimate.inverse.as_ref().filter(|_| !self.firth) else { return Ok(()) };
        let respond = || {
            let eta = problem.x.map_rows(|batch| estimate.predictors[0].predict_sample(batch));
            Ok(problem.respond(0..problem.y.len(), &eta.map_err(|failure| problem.schema.explain(failure))?))
        };
        if problem.family == Family::Poisson && is_overdispersed(&self.fit) {
            let response = respond()?;
            let terms =
                response.scores.iter().zip(&response.information).filter(|(_, information)| **information > 0.0);
            let pearson: f64 = terms.map(|(score, information)| score / information * score).sum();
            self.dispersion = Some(pearson / self.residual_df()).filter(|own| (1.0..f64::INFINITY).contains(own));
        }
        let own = self.std_errors[0].scaled(self.dispersion.map_or(1.0, f64::sqrt));
        (self.dependence, self.std_errors[0]) = allow_for_dependence(data, inverse, own, || Ok(respond()?.scores))?;
        Ok(())
    }

    /// The degrees of freedom of its Wald tests; infinitely many while the model's own variance stands.
    pub fn test_df(&self) -> f64 {
        self.dependence.df().or(self.dispersion.map(|_| self.residual_df().max(1.0))).unwrap_or(f64::INFINITY)
    }

    fn residual_df(&self) -> f64 {
        self.fit.observations - self.fit.rank as f64
    }

    /// Sentences on why the errors are not the model's own.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let overdispersed = self.dispersion.map(|dispersion| {
            format!(
                "The counts vary {dispersion:.1} times as much as Poisson counts, so the standard errors are quasi-Poisson's. \
                 AIC and BIC make no such allowance."
            )
        });
        self.dependence.note().or(overdispersed).into_iter()
    }
}

fn is_overdispersed(fit: &Likelihood) -> bool {
    let df = fit.observations - fit.rank as f64;
    df >= 1.0 && fit.deviance > 1.25 * df && chi_squared_upper_tail(fit.deviance, df) < 1e-3
}
