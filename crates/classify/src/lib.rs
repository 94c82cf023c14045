//! Classifiers, from the Bayes rule to kernels and ensembles. Trees, neighbours, bagging, gradient
//! boosting and the network also predict numbers.
//!
//! This one crate is enough: it re-exports the datasets, splitters and scores of [`risk`].
//!
//! ```
//! use classify::prelude::*;
//!
//! let x = Matrix::from_fn(300, 2, |i, j| ((i * i * (j + 1)) as f64).sin());
//! let inside: Vec<bool> = (0..300).map(|i| x[(i, 0)].hypot(x[(i, 1)]) < 1.0).collect();
//! let data = Dataset::classified(&x, &inside)?;
//! let line = cross_validate(&Lda::default(), &data, &KFold::new(5))?.scores.loss();
//! let forest = cross_validate(&Forest::default().trees(50), &data, &KFold::new(5))?.scores.loss();
//! assert!(forest < line / 2.0);
//! # Ok::<(), Error>(())
//! ```

mod bayes;
mod boosting;
mod checks;
mod classes;
mod discriminant;
mod ensemble;
mod kernel;
mod naive_bayes;
mod neighbors;
mod network;
mod points;
mod scaling;
mod svm;
mod tree;

pub use bayes::{BayesRule, CostModel, Costs, WithCosts};
pub use boosting::{Boosting, BoostingModel};
pub use discriminant::{
    Fisher, FisherModel, KernelFisher, KernelFisherModel, Lda, LdaModel, MAX_KERNEL_FISHER_ROWS, Qda, QdaModel,
    Shrinkage,
};
pub use ensemble::{AdaBoost, AdaBoostModel, BaggedModel, Bagging, Forest, OutOfBag};
pub use kernel::{CustomKernel, Kernel};
pub use naive_bayes::{Density, NaiveBayes, NaiveBayesModel};
pub use neighbors::{Knn, KnnModel};
pub use network::{Network, NetworkModel};
pub use risk::{self, Error};
pub use svm::{Machine, Svm, SvmModel};
pub use tree::{Impurity, PruningStep, Tree, TreeModel};

/// What most programs need.
pub mod prelude {
    pub use risk::prelude::*;

    pub use crate::{
        AdaBoost, Bagging, Boosting, Costs, Density, Fisher, Forest, Impurity, Kernel, KernelFisher, Knn, Lda,
        NaiveBayes, Network, Qda, Shrinkage, Svm, Tree,
    };
}
