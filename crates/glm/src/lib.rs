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
mod on_parts;
mod penalized;
mod problem;

mod rate;
mod scores;
mod subsets;
mod summary;
mod warm_start;

pub use family::Family;
pub use learner::{Glm, Logistic, Poisson, Probit, link};
pub use model::GlmModel;
pub use penalized::PenalizedGlm;
pub use rate::{Rate, RateModel};
pub use risk::{self, Equation, Error, Robust};

/// What most programs need.
pub mod prelude {
    pub use risk::prelude::*;

    pub use crate::{Logistic, Poisson, Probit, Robust};
}
