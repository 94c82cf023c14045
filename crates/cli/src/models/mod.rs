//! The models that `fit` offers: one entry each, with its own options.

mod densities;
mod glm;
mod kernels;
pub mod knobs;
mod linear;
mod trees;

use clap::{Args, Command, Subcommand};
use outsample::prelude::*;
use table::Task;

use crate::Usage;
use crate::fit::{Fit, FitOptions, Recipe};

/// Makes `fit`'s subcommands, and what `compare` knows of them, from one entry each:
/// its name, its own options (or `()`), its task, and its recipe given those options and the common ones.
macro_rules! models {
    ($($(#[$about:meta])* $name:literal => $variant:ident($options:ty), $task:ident, $recipe:expr;)+) => {
        #[derive(Subcommand)]
        pub enum ModelCommand {
            $($(#[$about])* #[command(name = $name)] $variant(Fit<$options>),)+
        }

        impl ModelCommand {
            pub fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Self::$variant(fit) => fit.run(Task::$task, $recipe),)+
                }
            }
        }

        /// Each model's name, and its recipe when none of its own options is given.
        pub const MODELS: &[(&str, fn(&FitOptions) -> anyhow::Result<Recipe>)] =
            &[$(($name, |common| with_defaults::<$options>(common, $recipe)),)+];
    };
}

pub type MakeRecipe<O> = fn(&O, &FitOptions) -> Result<Recipe, Usage>;

fn with_defaults<O: Args>(common: &FitOptions, recipe: MakeRecipe<O>) -> anyhow::Result<Recipe> {
    let nothing_given = O::augment_args(Command::new("model")).try_get_matches_from(["model"])?;
    Ok(recipe(&O::from_arg_matches(&nothing_given)?, common)?)
}

models! {
    /// Least squares, with standard errors and tests
    "ols" => Ols(linear::OlsOptions), Regression, linear::ols;
    /// Ridge regression: shrinks every slope
    "ridge" => Ridge(linear::PenaltyOptions), Regression, |own, common| Ok(Recipe::linear(own.set(Ridge::default(), common)));
    /// The lasso: shrinks, and sets many slopes to zero
    "lasso" => Lasso(linear::PenaltyOptions), Regression, |own, common| Ok(Recipe::linear(own.set(Lasso::default(), common)));
    /// The elastic net: a mixture of ridge and the lasso
    "elastic-net" => ElasticNet(linear::ElasticNetOptions), Regression, linear::elastic_net;
    /// Regression on the leading principal components
    "pcr" => Pcr(linear::PcrOptions), Regression, linear::pcr;
    /// Logistic regression, with odds ratios; multinomial for more than two classes
    "logistic" => Logistic(glm::LogisticOptions), Classification, glm::logistic;
    /// Probit regression, for two classes
    "probit" => Probit(glm::GlmOptions), Classification, |own, common| own.recipe(Probit::default(), common);
    /// Poisson regression, for counts
    "poisson" => Poisson(glm::GlmOptions), Regression, |own, common| own.recipe(Poisson::default(), common);
    /// Linear discriminant analysis
    "lda" => Lda(densities::DiscriminantOptions), Classification, |own, _| own.recipe(Lda::shrinkage, Lda::priors);
    /// Quadratic discriminant analysis
    "qda" => Qda(densities::DiscriminantOptions), Classification, |own, _| own.recipe(Qda::shrinkage, Qda::priors);
    /// Fisher's discriminant, for two classes
    "fisher" => Fisher(densities::DiscriminantOptions), Classification, |own, _| own.recipe(Fisher::shrinkage, Fisher::priors);
    /// Fisher's discriminant with a kernel, for two classes
    "kernel-fisher" => KernelFisher(densities::KernelFisherOptions), Classification, densities::kernel_fisher;
    /// Naive Bayes: columns taken to be independent within each class
    "naive-bayes" => NaiveBayes(densities::NaiveBayesOptions), Classification, densities::naive_bayes;
    /// A decision tree, pruned by cross-validation
    "tree" => Tree(trees::TreeOptions), Either, trees::tree;
    /// Nearest neighbours
    "knn" => Knn(kernels::KnnOptions), Either, kernels::knn;
    /// A support vector machine
    "svm" => Svm(kernels::SvmOptions), Classification, kernels::svm;
    /// Trees on bootstrap samples
    "bagging" => Bagging(trees::ForestOptions), Either, trees::bagging;
    /// A random forest
    "forest" => Forest(trees::ForestOptions), Either, trees::forest;
    /// AdaBoost on stumps, or on deeper trees
    "adaboost" => AdaBoost(trees::AdaBoostOptions), Classification, trees::adaboost;
    /// Gradient-boosted trees, with early stopping
    "boosting" => Boosting(trees::BoostingOptions), Either, trees::boosting;
    /// A neural network with one hidden layer
    "network" => Network(kernels::NetworkOptions), Either, kernels::network;
}
