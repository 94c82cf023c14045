#![doc = include_str!("../README.md")]

mod average;
mod criterion;
mod exact;
mod incumbents;
mod on_parts;
mod scorer;
mod search;
mod selected;
mod space;
mod stepwise;

pub use average::{AveragedModel, Averaging};
pub use criterion::Criterion;
use incumbents::{Goal, Incumbents};
pub use learn;
use learn::{
    Action, Branch, Deviance, DropCost, HeldOutLoss, Selection, Step, Subset, SubsetFit,
    SubsetFitter,
};
use scorer::Scorer;
pub use scorer::{full_inflation, tempering_note};
pub use search::{DEFAULT_WORK_LIMIT, Search, SearchMethod};
pub use selected::SelectedModel;
use space::Space;
