//! The options of the methods that work on standardised rows: neighbours, kernels and the network.

use clap::{Args, ValueEnum};
use outsample::AnyLearner;
use outsample::classify::{Kernel, Knn, Network, Svm};
use outsample::risk::Simpler::{Larger, Smaller};

use super::knobs::{Knob, count, finite, non_negative, positive, turn};
use crate::Usage;
use crate::fit::{FitOptions, Recipe};

#[derive(Args)]
pub struct KernelOptions {
    /// The similarity between two rows
    #[arg(long, value_name = "KIND", default_value = "rbf")]
    kernel: KernelName,

    /// The kernel's scale [default: 1/k on standardised columns]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = positive)]
    gamma: Vec<f64>,

    /// The polynomial kernel's degree [default: 3]
    #[arg(long, value_name = "D,…", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(1..))]
    kernel_degree: Vec<u8>,

    /// The constant in the polynomial or sigmoid kernel [default: 1]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = finite, allow_negative_numbers = true)]
    kernel_offset: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum KernelName {
    Rbf,
    Linear,
    Polynomial,
    Sigmoid,
}

#[derive(Clone, Copy)]
struct Shape {
    gamma: Option<f64>,
    degree: u8,
    offset: f64,
}

impl KernelOptions {
    /// `make` at each kernel and γ.
    pub fn each(&self, make: &dyn Fn(Kernel, Option<f64>) -> AnyLearner) -> Result<AnyLearner, Usage> {
        use KernelName::{Linear, Polynomial, Rbf, Sigmoid};
        Usage::first_of([
            (self.kernel == Linear && !self.gamma.is_empty(), "the linear kernel has no --gamma"),
            (self.kernel != Polynomial && !self.kernel_degree.is_empty(), "--kernel-degree needs --kernel polynomial"),
            (
                matches!(self.kernel, Rbf | Linear) && !self.kernel_offset.is_empty(),
                "--kernel-offset needs --kernel polynomial or sigmoid",
            ),
        ])?;
        let degrees: Vec<f64> = self.kernel_degree.iter().copied().map(f64::from).collect();
        let knobs = [
            Knob::number("gamma", &self.gamma, Smaller, |shape, gamma| Shape { gamma: Some(gamma), ..shape }),
            Knob::number("kernel-degree", &degrees, Smaller, |shape, degree| Shape { degree: degree as u8, ..shape }),
            Knob::number("kernel-offset", &self.kernel_offset, Larger, |shape, offset| Shape { offset, ..shape }),
        ];
        Ok(turn(Shape { gamma: None, degree: 3, offset: 1.0 }, &knobs, &|Shape { gamma, degree, offset }| {
            let kernel = match self.kernel {
                Rbf => Kernel::Rbf,
                Linear => Kernel::Linear,
                Polynomial => Kernel::Polynomial { degree, offset },
                Sigmoid => Kernel::Sigmoid { offset },
            };
            make(kernel, gamma)
        }))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct SvmOptions {
    /// The price of a row inside the margin [default: tuned]
    #[arg(long, value_name = "C,…", value_delimiter = ',', value_parser = positive)]
    cost: Option<Vec<f64>>,

    /// Allow no row inside the margin
    #[arg(long, conflicts_with = "cost")]
    hard_margin: bool,

    /// Give probabilities, calibrated on the folds; --costs implies it
    #[arg(long)]
    probabilities: bool,

    #[command(flatten)]
    kernel: KernelOptions,
}

pub fn svm(own: &SvmOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let mut svm = own.cost.clone().into_iter().fold(Svm::default().standardize(common.standardize()), Svm::cost_grid);
    if own.hard_margin {
        svm = svm.hard_margin();
    }
    let learner_splits = own.probabilities || common.has_costs();
    if learner_splits {
        svm = svm.calibrated_on(common.folding());
    }
    let at =
        |kernel, gamma: Option<f64>| AnyLearner::new(gamma.into_iter().fold(svm.clone().kernel(kernel), Svm::gamma));
    Ok(Recipe { learner_splits, ..Recipe::new(own.kernel.each(&at)?) })
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct KnnOptions {
    /// The number of neighbours [default: tuned]
    #[arg(long, value_name = "K,…", value_delimiter = ',', value_parser = count)]
    neighbors: Option<Vec<usize>>,
}

pub fn knn(own: &KnnOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let knn = Knn::default().standardize(common.standardize()).seed(common.seed);
    Ok(Recipe::new(own.neighbors.clone().into_iter().fold(knn, Knn::neighbor_grid)))
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct NetworkOptions {
    /// The number of hidden units [default: tuned]
    #[arg(long, value_name = "P,…", value_delimiter = ',', value_parser = count)]
    hidden: Option<Vec<usize>>,

    /// The factor on the sum of squared weights, which is added to the summed loss [default: 0.5]
    #[arg(long, value_name = "X,…", value_delimiter = ',', value_parser = non_negative)]
    decay: Vec<f64>,

    /// The number of random starts, of which the best is kept [default: 3]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = count)]
    starts: Vec<usize>,
}

pub fn network(own: &NetworkOptions, common: &FitOptions) -> Result<Recipe, Usage> {
    let network = Network::default().standardize(common.standardize()).seed(common.seed);
    let knobs = [
        Knob::number("decay", &own.decay, Larger, Network::decay),
        Knob::count("starts", &own.starts, Smaller, Network::starts),
    ];
    Ok(Recipe::new(turn(own.hidden.clone().into_iter().fold(network, Network::hidden_grid), &knobs, &AnyLearner::new)))
}
