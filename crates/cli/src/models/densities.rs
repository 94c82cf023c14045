//! The options of the classifiers that model each class: the discriminants and naive Bayes.

use clap::{Args, ValueEnum};
use outsample::classify::{Density, KernelFisher, NaiveBayes, Shrinkage};
use outsample::risk::Simpler::Larger;
use outsample::risk::{AnyLearner, AnyModel, Tunable};

use super::kernels::KernelOptions;
use super::knobs::{Knob, finite, positive, turn};
use crate::Usage;
use crate::fit::{FitOptions, Recipe};

#[derive(Args)]
struct PriorOptions {
    /// A prior for each class, in their order [default: their shares of the rows; equal for Fisher's rules]
    #[arg(long, value_name = "P0,P1,…", value_delimiter = ',', value_parser = positive)]
    priors: Option<Vec<f64>>,
}

impl PriorOptions {
    fn set<L>(&self, learner: L, priors: fn(L, Vec<f64>) -> L) -> L {
        self.priors.clone().into_iter().fold(learner, priors)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct DiscriminantOptions {
    #[command(flatten)]
    priors: PriorOptions,

    /// Shrink the covariance: by a share from 0 to 1, or by Ledoit and Wolf's estimate
    #[arg(long, value_name = "auto|X,…", value_delimiter = ',', value_parser = shrinkage)]
    shrinkage: Vec<Shrinkage>,
}

fn shrinkage(text: &str) -> Result<Shrinkage, &'static str> {
    match finite(text) {
        Ok(amount) if amount >= 0.0 => Ok(Shrinkage::Fixed(amount)),
        _ if text == "auto" => Ok(Shrinkage::Auto),
        _ => Err("give `auto`, or a number that is not negative"),
    }
}

/// The numbers in a list; `None` for `auto`.
fn amounts(list: &[Shrinkage]) -> Result<Option<Vec<f64>>, Usage> {
    Usage::first_of([(
        list.len() > 1 && list.contains(&Shrinkage::Auto),
        "--shrinkage takes `auto` or numbers, not both",
    )])?;
    Ok(list.iter().map(|own| if let Shrinkage::Fixed(amount) = own { Some(*amount) } else { None }).collect())
}

impl DiscriminantOptions {
    /// The recipe of the learner that has these two setters.
    pub fn recipe<L>(&self, shrink: fn(L, Shrinkage) -> L, priors: fn(L, Vec<f64>) -> L) -> Result<Recipe, Usage>
    where
        L: Default + Tunable<Model: Into<AnyModel>> + 'static,
    {
        let make = |shrinkage| AnyLearner::new(self.priors.set(shrink(L::default(), shrinkage), priors));
        let Some(shares) = amounts(&self.shrinkage)? else { return Ok(Recipe::new(make(Shrinkage::Auto))) };
        Usage::first_of([(shares.iter().any(|&share| share > 1.0), "--shrinkage is a share, from 0 to 1")])?;
        let knobs = [Knob::number("shrinkage", &shares, Larger, |_, share| Shrinkage::Fixed(share))];
        Ok(Recipe::new(turn(Shrinkage::None, &knobs, &make)))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct KernelFisherOptions {
    #[command(flatten)]
    priors: PriorOptions,

    /// What is added to the diagonal of the scatter matrix; `auto` tunes it
    #[arg(long, value_name = "auto|X,…", value_delimiter = ',', value_parser = shrinkage, default_value = "auto")]
    shrinkage: Vec<Shrinkage>,

    #[command(flatten)]
    kernel: KernelOptions,
}

pub fn kernel_fisher(own: &KernelFisherOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let fisher = own.priors.set(KernelFisher::default().standardize(common.standardize()), KernelFisher::priors);
    let fisher = amounts(&own.shrinkage)?.into_iter().fold(fisher, KernelFisher::shrinkage_grid);
    let at = |kernel, gamma: Option<f64>| {
        AnyLearner::new(gamma.into_iter().fold(fisher.clone().kernel(kernel), KernelFisher::gamma))
    };
    Ok(Recipe::new(own.kernel.each(&at)?))
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct NaiveBayesOptions {
    /// How a numeric column is distributed within a class
    #[arg(long, value_name = "KIND", default_value = "gaussian")]
    density: DensityName,

    /// What is added to the count of each level or multinomial column [default: 1]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = positive)]
    smoothing: Vec<f64>,

    #[command(flatten)]
    priors: PriorOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum DensityName {
    Gaussian,
    Kernel,
    Multinomial,
}

pub fn naive_bayes(own: &NaiveBayesOptions, _: &FitOptions) -> Result<Recipe, Usage> {
    let bayes = NaiveBayes::default().density(match own.density {
        DensityName::Gaussian => Density::Gaussian,
        DensityName::Kernel => Density::Kernel,
        DensityName::Multinomial => Density::Multinomial,
    });
    let knobs = [Knob::number("smoothing", &own.smoothing, Larger, NaiveBayes::smoothing)];
    Ok(Recipe::new(turn(own.priors.set(bayes, NaiveBayes::priors), &knobs, &AnyLearner::new)))
}
