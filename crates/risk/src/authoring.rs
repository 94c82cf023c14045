//! What the author of a learner needs, and its users do not.
//!
//! A learner takes only [`Learner::fit`](crate::Learner::fit), a [`Model`](crate::Model) and a
//! [`model_kind!`](crate::model_kind). The rest is for fast paths, grids and inference.

/// The numerical kernels. Unlike the rest of this module, they may change in any release.
pub use ::core_linalg as kernels;
#[doc(hidden)]
pub use typetag;

pub use crate::any::schemas::with_schema_table;
pub use crate::any::{SavedMapping, SavedModel};
pub use crate::clusters::{Dependence, allow_for_dependence, variance_inflation};
pub use crate::data::FromMoments;
pub use crate::distribution::{chi_squared_upper_tail, f_upper_tail, normal_two_sided, t_critical, t_two_sided};
pub use crate::equation::ColumnFacts;
pub use crate::learner::{Refitter, held_out_by_refitting};
pub use crate::names::rejoin_names;
pub use crate::random::random_stream;
pub use crate::search::{
    Branch, Deviance, DropCost, HeldOutLoss, SubsetFit, SubsetFitter, full_inflation, tempering_note,
};
pub use crate::split::SharedSplitter;
pub use crate::summary::{WaldTest, Whole, list_names};
pub use crate::tune::{FoldLosses, Rule, fit_setting, losses_by_forecasting, losses_by_refitting, tune_step_by_step};
