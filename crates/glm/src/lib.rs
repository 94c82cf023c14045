#![doc = include_str!("../README.md")]

mod dense;
mod estimate;
mod family;
mod inference;
mod irls;
mod learner;
mod model;
mod motion;
mod multinomial;
mod newton;
mod penalized;
mod problem;

mod subsets;
mod summary;
mod warm_start;

pub use family::Family;
pub use learner::{Glm, Logistic, Poisson, Probit, link};
pub use model::GlmModel;
pub use penalized::PenalizedGlm;
pub use risk::{self, Equation, Error};

/// What most programs need.
pub mod prelude {
    pub use risk::prelude::*;

    pub use crate::{Logistic, Poisson, Probit};
}
