//! The models that `fit` offers: one entry each, with its own options.

mod glm;
mod linear;

use clap::Subcommand;
use outsample::AnyLearner;
use outsample::glm::{Poisson, Probit};
use outsample::linear::{Lasso, Ridge};
use outsample::risk::{Simpler, Sweep, Tunable};
use table::Task::{Classification, Regression};

use crate::fit::Fit;
use glm::{GlmOptions, LogisticOptions};
use linear::{ElasticNetOptions, OlsOptions, PcrOptions, PenaltyOptions};

#[derive(Subcommand)]
pub enum ModelCommand {
    /// Least squares, with standard errors and tests
    Ols(Fit<OlsOptions>),
    /// Ridge regression: shrinks every slope
    Ridge(Fit<PenaltyOptions>),
    /// The lasso: shrinks, and sets many slopes to zero
    Lasso(Fit<PenaltyOptions>),
    /// The elastic net: a mixture of ridge and the lasso
    ElasticNet(Fit<ElasticNetOptions>),
    /// Regression on the leading principal components
    Pcr(Fit<PcrOptions>),
    /// Logistic regression, with odds ratios; multinomial for more than two classes
    Logistic(Fit<LogisticOptions>),
    /// Probit regression, for two classes
    Probit(Fit<GlmOptions>),
    /// Poisson regression, for counts
    Poisson(Fit<GlmOptions>),
}

impl ModelCommand {
    pub fn run(self, seed: u64) -> anyhow::Result<()> {
        let (options, task, learner) = match &self {
            Self::Ols(Fit { model, options }) => (options, Regression, model.learner(options)),
            Self::Ridge(Fit { model, options }) => {
                (options, Regression, AnyLearner::new(model.set(Ridge::default(), options)))
            }
            Self::Lasso(Fit { model, options }) => {
                (options, Regression, AnyLearner::new(model.set(Lasso::default(), options)))
            }
            Self::ElasticNet(Fit { model, options }) => (options, Regression, model.learner(options)),
            Self::Pcr(Fit { model, options }) => (options, Regression, model.learner(options)),
            Self::Logistic(Fit { model, options }) => (options, Classification, model.learner(options)?),
            Self::Probit(Fit { model, options }) => {
                (options, Classification, model.learner(Probit::default(), options)?)
            }
            Self::Poisson(Fit { model, options }) => (options, Regression, model.learner(Poisson::default(), options)?),
        };
        let protocol = options.protocol(learner.has_choices(), seed)?;
        options.run(learner, task, &protocol)
    }
}

/// The learner at the only value of an option, or a sweep over its several values.
fn sweep(name: &'static str, values: &[f64], simpler: Simpler, make: impl Fn(f64) -> AnyLearner) -> AnyLearner {
    match values {
        &[only] => make(only),
        _ => AnyLearner::new(Sweep::new(name, values, simpler, make)),
    }
}

fn non_negative(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value >= 0.0)
        .ok_or("give a finite number that is not negative")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}
