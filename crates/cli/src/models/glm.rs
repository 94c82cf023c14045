//! The options of the generalised linear models.

use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::glm::link::Link;
use outsample::glm::{Glm, Logistic, PenalizedGlm};
use outsample::risk::Simpler;

use super::knobs::{share, sweep};
use super::linear::{ErrorOptions, PenaltyOptions};
use crate::Usage;
use crate::fit::{FitOptions, Recipe};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct GlmOptions {
    /// Shrink the slopes
    #[arg(long, value_name = "KIND")]
    penalty: Option<PenaltyName>,

    /// The lasso's share of the elastic net, or a list to tune over [default: 0.5]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = share, allow_negative_numbers = true)]
    alpha: Option<Vec<f64>>,

    #[command(flatten)]
    errors: ErrorOptions,
    #[command(flatten)]
    strength: PenaltyOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PenaltyName {
    Ridge,
    Lasso,
    ElasticNet,
}

impl GlmOptions {
    pub fn recipe<L: Link + Copy + 'static>(&self, glm: Glm<L>, options: &FitOptions) -> Result<Recipe, Usage> {
        let PenaltyOptions { lambda, unpenalized } = &self.strength;
        Usage::first_of([
            (
                self.penalty.is_none() && (lambda.is_some() || !unpenalized.is_empty()),
                "--lambda and --unpenalized need --penalty",
            ),
            (
                self.alpha.is_some() && self.penalty != Some(PenaltyName::ElasticNet),
                "--alpha needs --penalty elastic-net",
            ),
            (
                self.errors.classical_errors && self.penalty.is_some(),
                "a penalised model has no standard errors; drop --classical-errors",
            ),
        ])?;
        let glm = glm.intercept(options.intercept()).classical_errors(self.errors.classical_errors);
        let alphas = match self.penalty {
            None => return Ok(Recipe::linear(glm)),
            Some(PenaltyName::Ridge) => &[0.0],
            Some(PenaltyName::Lasso) => &[1.0],
            Some(PenaltyName::ElasticNet) => self.alpha.as_deref().unwrap_or(&[0.5]),
        };
        Ok(Recipe::linear(sweep("alpha", alphas, Simpler::Larger, |alpha| {
            let penalized = glm.elastic_net(alpha).standardize(options.standardize()).unpenalized(unpenalized);
            AnyLearner::new(lambda.clone().into_iter().fold(penalized, PenalizedGlm::lambda_grid))
        })))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct LogisticOptions {
    /// Firth's correction, which gives finite estimates even when the classes are separated
    #[arg(long, conflicts_with = "penalty")]
    firth: bool,

    #[command(flatten)]
    glm: GlmOptions,
}

pub fn logistic(own: &LogisticOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    own.glm.recipe(Logistic::default().firth(own.firth), common)
}
