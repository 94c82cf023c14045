//! Logistic, probit and Poisson regression with real inference: Wald tests, odds ratios,
//! likelihood-ratio tests, Firth's correction, penalised paths and multinomial models.
//!
//! This one crate is enough: it re-exports the datasets, splitters, searches and scores of [`risk`].
//!
//! ```
//! use glm::prelude::*;
//!
//! let dose = Matrix::from_columns(&[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]);
//! let data = Dataset::classified(&dose, &["ill", "ill", "ill", "well", "well", "well"])?.with_names(["dose"])?;
//! // The dose splits the classes perfectly, so no maximum-likelihood estimate exists.
//! assert!(matches!(Logistic::default().fit(&data), Err(Error::Separation { .. })));
//! println!("{}", Logistic::default().firth(true).fit(&data)?);
//! # Ok::<(), Error>(())
//! ```

mod dense;
mod estimate;
mod family;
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
