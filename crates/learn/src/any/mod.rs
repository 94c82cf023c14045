//! Learners and models whose type is chosen at run time.
//!
//! No list of them exists. Each model's own module names its kind with [`model_kind!`](crate::model_kind), and that
//! is all that it takes, in this workspace or outside it, to be compared, saved and loaded.

mod learner;
mod mapping;
mod model;

pub use learner::AnyLearner;
pub use mapping::{AnyMapping, SavedMapping};
pub use model::{AnyModel, SavedModel};
