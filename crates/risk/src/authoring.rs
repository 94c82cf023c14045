//! What the author of a learner needs, and its users do not.
//!
//! A learner takes only [`Learner::fit`](crate::Learner::fit), a [`Model`](crate::Model) and a
//! [`model_kind!`](crate::model_kind). The rest is for fast paths, grids and inference.

/// The numerical kernels. Unlike the rest of this module, they may change in any release.
pub use ::core_linalg as kernels;
pub use learn::parts::sigma_points;
#[doc(hidden)]
pub use learn::typetag;
pub use learn::{
    Branch, ColumnFacts, Deviance, DropCost, FoldLosses, FromMoments, HeldOutLoss, Refitter, Rule,
    SavedMapping, SavedModel, SharedSplitter, SubsetFit, SubsetFitter, WaldTest, Whole,
    chi_squared_upper_tail, choose_growing, f_upper_tail, fit_setting, forecast_as_dataset,
    held_out_by_refitting, list_names, losses_by_forecasting, losses_by_refitting,
    normal_two_sided, random_stream, rejoin_names, t_critical, t_two_sided, trial_step_by_step,
    tune_step_by_step, with_schema_table,
};
pub use learn::{labels, means, pass_kind, ranks, replay, wire};
pub use search::{full_inflation, tempering_note};

pub use crate::errors::{
    Allowance, Dependence, InMemory, Influences, OnParts, Residuals, RowScores, Sandwich,
    are_sampling_weights, variance_inflation,
};
pub use crate::importance::rises_when_shuffled;
pub use crate::levels::{fits_by_codes, layout};
