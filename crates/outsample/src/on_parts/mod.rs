//! The [`Protocol`](crate::Protocol) on rows that stay in their partitions: the same folds, choices and scores, from passes over them.

mod assess;
mod plan;
pub(crate) mod tuning;

pub(crate) use assess::finish;
pub use plan::PartsPlan;

use crate::AnyModel;

/// A result for rows in partitions, and the model to save. That is made at once, while the partitions can still be reached.
#[derive(Clone, Debug)]
pub struct Finished<T> {
    /// The result.
    pub result: T,
    /// The model, ready for new rows.
    pub model: AnyModel,
}
