//! Discriminant analysis: normal classes with one covariance or several, and Fisher's projections.

mod covariance;
mod fisher;
mod kernel_fisher;
mod lda;
mod on_parts;
mod qda;

pub use covariance::Shrinkage;
pub use fisher::{Fisher, FisherModel};
pub use kernel_fisher::{KernelFisher, KernelFisherModel};
pub use lda::{Lda, LdaModel};
pub use qda::{Qda, QdaModel};

/// Defines a learner whose parameters are priors and a shrinkage.
macro_rules! gaussian_learner {
    ($(#[$doc:meta])* $name:ident, $priors:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            priors: Option<Vec<f64>>,
            shrinkage: super::Shrinkage,
        }

        impl $name {
            #[doc = concat!("A prior for each class, in place of ", $priors, ".")]
            pub fn priors(self, priors: impl IntoIterator<Item = f64>) -> Self {
                Self { priors: Some(priors.into_iter().collect()), ..self }
            }

            /// How to shrink the covariance; by default, not at all.
            pub fn shrinkage(self, shrinkage: super::Shrinkage) -> Self {
                Self { shrinkage, ..self }
            }
        }

        impl risk::Tunable for $name {}
    };
}
use gaussian_learner;
