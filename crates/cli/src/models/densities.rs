//! The options of the classifiers that model each class: the discriminants and naive Bayes.

use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::classify::{Density, Fisher, KernelFisher, Lda, NaiveBayes, Qda, Shrinkage};
use outsample::risk::Simpler::Larger;

use super::kernels::KernelOptions;
use super::knobs::{Knob, finite, positive, turn};
use crate::Usage;
use crate::fit::FitOptions;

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
    fn each(&self, make: &dyn Fn(Shrinkage) -> AnyLearner) -> Result<AnyLearner, Usage> {
        let Some(shares) = amounts(&self.shrinkage)? else { return Ok(make(Shrinkage::Auto)) };
        Usage::first_of([(shares.iter().any(|&share| share > 1.0), "--shrinkage is a share, from 0 to 1")])?;
        Ok(turn(
            Shrinkage::None,
            &[Knob::number("shrinkage", &shares, Larger, |_, share| Shrinkage::Fixed(share))],
            make,
        ))
    }

    pub fn lda(&self) -> Result<AnyLearner, Usage> {
        self.each(&|shrinkage| AnyLearner::new(self.priors.set(Lda::default().shrinkage(shrinkage), Lda::priors)))
    }

    pub fn qda(&self) -> Result<AnyLearner, Usage> {
        self.each(&|shrinkage| AnyLearner::new(self.priors.set(Qda::default().shrinkage(shrinkage), Qda::priors)))
    }

    pub fn fisher(&self) -> Result<AnyLearner, Usage> {
        self.each(&|shrinkage| AnyLearner::new(self.priors.set(Fisher::default().shrinkage(shrinkage), Fisher::priors)))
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

impl KernelFisherOptions {
    pub fn learner(&self, options: &FitOptions) -> Result<AnyLearner, Usage> {
        let fisher = self.priors.set(KernelFisher::default().standardize(options.standardize()), KernelFisher::priors);
        let fisher = amounts(&self.shrinkage)?.into_iter().fold(fisher, KernelFisher::shrinkage_grid);
        self.kernel.each(&|kernel, gamma| {
            AnyLearner::new(gamma.into_iter().fold(fisher.clone().kernel(kernel), KernelFisher::gamma))
        })
    }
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

impl NaiveBayesOptions {
    pub fn learner(&self) -> AnyLearner {
        let bayes = NaiveBayes::default().density(match self.density {
            DensityName::Gaussian => Density::Gaussian,
            DensityName::Kernel => Density::Kernel,
            DensityName::Multinomial => Density::Multinomial,
        });
        let knobs = [Knob::number("smoothing", &self.smoothing, Larger, NaiveBayes::smoothing)];
        turn(self.priors.set(bayes, NaiveBayes::priors), &knobs, &AnyLearner::new)
    }
}
