//! The options of the linear regressions.

use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::linear::penalty::Penalty;
use outsample::linear::{ElasticNet, Ols, Pcr, Penalized, Robust};
use outsample::risk::Simpler;

use super::knobs::{non_negative, share, sweep};
use crate::Usage;
use crate::fit::{FitOptions, Recipe};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct OlsOptions {
    /// Standard errors that allow each row its own variance
    #[arg(long, value_name = "KIND")]
    robust: Option<RobustName>,
    #[command(flatten)]
    errors: ErrorOptions,
}

#[derive(Args)]
pub struct ErrorOptions {
    /// Keep R's standard errors even where dates, groups or overdispersion show them to be too small
    #[arg(long)]
    pub classical_errors: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum RobustName {
    Hc1,
    Hc3,
}

pub fn ols(own: &OlsOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let ols = Ols::default().intercept(common.intercept()).classical_errors(own.errors.classical_errors);
    Ok(Recipe::linear(match own.robust {
        Some(RobustName::Hc1) => ols.robust(Robust::Hc1),
        Some(RobustName::Hc3) => ols.robust(Robust::Hc3),
        None => ols,
    }))
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct PenaltyOptions {
    /// The penalty's strength, or a list to tune over [default: tuned over 100 values]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = non_negative, allow_negative_numbers = true)]
    pub lambda: Option<Vec<f64>>,

    /// Predictors to leave out of the penalty
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub unpenalized: Vec<String>,
}

impl PenaltyOptions {
    pub fn set<P: Penalty>(&self, learner: Penalized<P>, options: &FitOptions) -> Penalized<P> {
        let learner =
            learner.intercept(options.intercept()).standardize(options.standardize()).unpenalized(&self.unpenalized);
        self.lambda.clone().into_iter().fold(learner, Penalized::lambda_grid)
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

pub fn elastic_net(own: &ElasticNetOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let at = |alpha| AnyLearner::new(own.penalty.set(ElasticNet::default().alpha(alpha), common));
    Ok(Recipe::linear(sweep("alpha", &own.alpha, Simpler::Larger, at)))
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct PcrOptions {
    /// The number of components, or a list to tune over [default: tuned]
    #[arg(long, value_name = "P,…", value_delimiter = ',')]
    components: Option<Vec<usize>>,
}

pub fn pcr(own: &PcrOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let pcr = Pcr::default().intercept(common.intercept()).standardize(common.standardize());
    Ok(Recipe::linear(own.components.clone().into_iter().fold(pcr, Pcr::component_grid)))
}
