//! The models that `fit` offers: one entry each, with its own options.

mod densities;
mod glm;
mod kernels;
pub mod knobs;
mod linear;
mod trees;

use clap::Subcommand;
use outsample::AnyLearner;
use outsample::glm::{Poisson, Probit};
use outsample::linear::{Lasso, Ridge};
use outsample::risk::Tunable;
use table::Task::{Classification, Either, Regression};

use crate::Usage;
use crate::fit::Fit;
use densities::{DiscriminantOptions, KernelFisherOptions, NaiveBayesOptions};
use glm::{GlmOptions, LogisticOptions};
use kernels::{KnnOptions, NetworkOptions, SvmOptions};
use linear::{ElasticNetOptions, OlsOptions, PcrOptions, PenaltyOptions};
use trees::{AdaBoostOptions, BoostingOptions, ForestOptions, TreeOptions};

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
    /// Linear discriminant analysis
    Lda(Fit<DiscriminantOptions>),
    /// Quadratic discriminant analysis
    Qda(Fit<DiscriminantOptions>),
    /// Fisher's discriminant, for two classes
    Fisher(Fit<DiscriminantOptions>),
    /// Fisher's discriminant with a kernel, for two classes
    KernelFisher(Fit<KernelFisherOptions>),
    /// Naive Bayes: columns taken to be independent within each class
    NaiveBayes(Fit<NaiveBayesOptions>),
    /// A decision tree, pruned by cross-validation
    Tree(Fit<TreeOptions>),
    /// Nearest neighbours
    Knn(Fit<KnnOptions>),
    /// A support vector machine
    Svm(Fit<SvmOptions>),
    /// Trees on bootstrap samples
    Bagging(Fit<ForestOptions>),
    /// A random forest
    Forest(Fit<ForestOptions>),
    /// AdaBoost on stumps, or on deeper trees
    Adaboost(Fit<AdaBoostOptions>),
    /// Gradient-boosted trees, with early stopping
    Boosting(Fit<BoostingOptions>),
    /// A neural network with one hidden layer
    Network(Fit<NetworkOptions>),
}

impl ModelCommand {
    fn has_intercept(&self) -> bool {
        use ModelCommand::{ElasticNet, Lasso, Logistic, Ols, Pcr, Poisson, Probit, Ridge};
        matches!(self, Ols(_) | Ridge(_) | Lasso(_) | ElasticNet(_) | Pcr(_) | Logistic(_) | Probit(_) | Poisson(_))
    }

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
            Self::Lda(Fit { model, options }) => (options, Classification, model.lda()?),
            Self::Qda(Fit { model, options }) => (options, Classification, model.qda()?),
            Self::Fisher(Fit { model, options }) => (options, Classification, model.fisher()?),
            Self::KernelFisher(Fit { model, options }) => (options, Classification, model.learner(options)?),
            Self::NaiveBayes(Fit { model, options }) => (options, Classification, model.learner()),
            Self::Tree(Fit { model, options }) => (options, Either, model.learner()),
            Self::Knn(Fit { model, options }) => (options, Either, model.learner(options, seed)),
            Self::Svm(Fit { model, options }) => (options, Classification, model.learner(options, seed)?),
            Self::Bagging(Fit { model, options }) => (options, Either, model.bagging(seed)),
            Self::Forest(Fit { model, options }) => (options, Either, model.forest(seed)),
            Self::Adaboost(Fit { model, options }) => (options, Classification, model.learner()),
            Self::Boosting(Fit { model, options }) => (options, Either, model.learner(options, seed)),
            Self::Network(Fit { model, options }) => (options, Either, model.learner(options, seed)),
        };
        Usage::first_of([(
            !options.intercept() && !self.has_intercept(),
            "this model has no intercept to leave out; drop --no-intercept",
        )])?;
        let mut protocol = options.protocol(learner.has_choices(), seed)?;
        protocol.learner_splits = match &self {
            Self::Boosting(fit) => fit.model.stops_early(),
            Self::Svm(fit) => fit.model.calibrates(options),
            _ => false,
        };
        protocol.importances = matches!(&self, Self::Bagging(fit) | Self::Forest(fit) if fit.model.importance);
        options.run(learner, task, &protocol)
    }
}
