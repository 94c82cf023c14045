//! The models that `fit` offers: one entry each, with its own options.

use clap::{Args, Subcommand, ValueEnum};
use outsample::AnyLearner;
use outsample::linear::penalty::Penalty;
use outsample::linear::{ElasticNet, Lasso, Ols, Pcr, Penalized, Ridge, Robust};
use outsample::risk::{Simpler, Sweep};
use table::Task;

use crate::fit::{Fit, FitOptions};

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
}

impl ModelCommand {
    pub fn run(self, seed: u64) -> anyhow::Result<()> {
        let (options, task, learner) = match &self {
            Self::Ols(Fit { model, options }) => (options, Task::Regression, model.learner(options)),
            Self::Ridge(Fit { model, options }) => {
                (options, Task::Regression, AnyLearner::new(model.set(Ridge::default(), options)))
            }
            Self::Lasso(Fit { model, options }) => {
                (options, Task::Regression, AnyLearner::new(model.set(Lasso::default(), options)))
            }
            Self::ElasticNet(Fit { model, options }) => (options, Task::Regression, model.learner(options)),
            Self::Pcr(Fit { model, options }) => (options, Task::Regression, model.learner(options)),
        };
        options.run(learner, task, seed)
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

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct OlsOptions {
    /// Standard errors that allow each row its own variance
    #[arg(long, value_name = "KIND")]
    robust: Option<RobustName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum RobustName {
    Hc1,
    Hc3,
}

impl OlsOptions {
    fn learner(&self, options: &FitOptions) -> AnyLearner {
        let ols = Ols::default().intercept(options.intercept());
        AnyLearner::new(match self.robust {
            Some(RobustName::Hc1) => ols.robust(Robust::Hc1),
            Some(RobustName::Hc3) => ols.robust(Robust::Hc3),
            None => ols,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct PenaltyOptions {
    /// The penalty's strength, or a list to tune over [default: tuned over 100 values]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = non_negative, allow_negative_numbers = true)]
    lambda: Option<Vec<f64>>,

    /// Predictors to leave out of the penalty
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    unpenalized: Vec<String>,
}

impl PenaltyOptions {
    fn set<P: Penalty>(&self, learner: Penalized<P>, options: &FitOptions) -> Penalized<P> {
        let learner =
            learner.intercept(options.intercept()).standardize(options.standardize()).unpenalized(&self.unpenalized);
        self.lambda.clone().into_iter().fold(learner, Penalized::lambdas)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ElasticNetOptions {
    /// The lasso's share of the penalty, or a list to tune over
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = share, default_value = "0.5", allow_negative_numbers = true)]
    alpha: Vec<f64>,

    #[command(flatten)]
    penalty: PenaltyOptions,
}

impl ElasticNetOptions {
    fn learner(&self, options: &FitOptions) -> AnyLearner {
        let at = |alpha| AnyLearner::new(self.penalty.set(ElasticNet::default().alpha(alpha), options));
        sweep("alpha", &self.alpha, Simpler::Larger, at)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct PcrOptions {
    /// The number of components, or a list to tune over [default: tuned]
    #[arg(long, value_name = "P,…", value_delimiter = ',')]
    components: Option<Vec<usize>>,
}

impl PcrOptions {
    fn learner(&self, options: &FitOptions) -> AnyLearner {
        let pcr = Pcr::default().intercept(options.intercept()).standardize(options.standardize());
        AnyLearner::new(self.components.clone().into_iter().fold(pcr, Pcr::component_grid))
    }
}
