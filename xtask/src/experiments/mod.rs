//! The experiments, one to a module. They reach the library only through its public API.

mod common;
mod factors;
mod james_stein;
mod ols_inflation;
mod schools;
mod worked_examples;

use crate::frame::Experiment;

/// The suite, in the order that it runs.
pub const ALL: &[Experiment] = &[
    worked_examples::EXPERIMENT,
    ols_inflation::EXPERIMENT,
    james_stein::EXPERIMENT,
    factors::EXPERIMENT,
    schools::EXPERIMENT,
];
