#![doc = include_str!("../README.md")]

mod bayes;
mod boosting;
mod checks;
mod classes;
mod codes;
mod discriminant;
mod ensemble;
mod inner_folds;
mod kernel;
mod level_bias;
mod naive_bayes;
mod neighbors;
mod network;
mod packed;
mod points;
mod scaling;
mod svm;
mod tree;

pub use bayes::{BayesRule, CostModel, Costs, WithCosts};
pub use boosting::{Boosting, BoostingModel};
pub use discriminant::{
    Fisher, FisherModel, KernelFisher, KernelFisherModel, Lda, LdaModel, Qda, QdaModel, Shrinkage,
};
pub use ensemble::{AdaBoost, AdaBoostModel, BaggedModel, Bagging, Forest, OutOfBag};
pub use kernel::{CustomKernel, Kernel};
pub use naive_bayes::{Density, NaiveBayes, NaiveBayesModel};
pub use neighbors::{Knn, KnnModel};
pub use network::{Network, NetworkModel};
pub use risk::{self, Error};
pub use svm::{Machine, Svm, SvmModel};
pub use tree::{Impurity, PruneBy, PruningStep, Tree, TreeModel};

/// What most programs need.
pub mod prelude {
    pub use risk::prelude::*;

    pub use crate::{
        AdaBoost, Bagging, Boosting, Costs, Density, Fisher, Forest, Impurity, Kernel,
        KernelFisher, Knn, Lda, NaiveBayes, Network, PruneBy, Qda, Shrinkage, Svm, Tree,
    };
}
