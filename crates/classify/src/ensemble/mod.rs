//! Ensembles of any learner: bagging and forests average fits to resampled rows, and AdaBoost reweights them.

mod adaboost;
mod bagged;
mod bagging;
mod bags;
mod members;
mod vote_shares;

pub use adaboost::{AdaBoost, AdaBoostModel};
pub use bagged::{BaggedModel, OutOfBag};
pub use bagging::{Bagging, Forest};
