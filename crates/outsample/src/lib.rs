//! Statistical learning that tells the truth about out-of-sample error: every crate together.
//!
//! On top of the crates that it re-exports, this one adds learners and models chosen at run time,
//! the saved-model file, the [`Protocol`] that judges one learner, and the [`Comparison`] that chooses among many.
//!
//! ```
//! use outsample::prelude::*;
//! use outsample::sim::{LinearModel, Random};
//!
//! let sample = LinearModel::new(vec![1.0, 0.0, -0.5], 1.0)?.draw(300, &mut Random::new(0, 0));
//! let data = Dataset::new(&sample.x, &sample.y)?;
//! let result = Protocol::default().assess(&AnyLearner::new(Ridge::default()), &data, Reserved::Fraction(0.2))?;
//! assert_eq!(result.test.map(|test| test.rows), Some(60));
//!
//! let loaded = AnyModel::from_json(result.model.to_json()?.as_bytes())?;
//! assert_eq!(loaded.predict(data.x())?, result.model.predict(data.x())?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod any_learner;
mod any_model;
mod caveats;
mod compare;
mod plan;
mod preprocessing;
mod protocol;
mod saved;

pub use any_learner::AnyLearner;
pub use any_model::AnyModel;
pub use compare::{BASELINE, Candidate, Compared, Comparison, Evidence, MODEL_NAMES, Ranked, Verdict};
pub use plan::{Folding, Plan, Reserved};
pub use preprocessing::Preprocessing;
pub use protocol::{Assessment, Protocol, Scored, Seconds, Validation};
pub use risk::Error;
pub use saved::{FORMAT_VERSION, SavedModelError};
pub use {classify, core_linalg, glm, linear, risk, sim};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct ReadmeExamples;

/// What most programs need.
pub mod prelude {
    pub use classify::prelude::*;
    pub use glm::{Logistic, Poisson, Probit};
    pub use linear::prelude::*;

    pub use crate::{AnyLearner, AnyModel, Candidate, Comparison, Folding, Protocol, Reserved};
}
