//! The experiments, one to a module. They reach the library only through its public API.

mod cars;
mod classifiers;
mod common;
mod consistency;
mod coris_classifiers;
mod coris_logistic;
mod coverage;
mod crime;
mod daily_direction;
mod ensembles;
mod factors;
mod james_stein;
mod kernels;
mod lda_logistic;
mod leakage;
mod nested;
mod ols_inflation;
mod optimism;
mod panels;
mod schools;
mod skill;
mod ten_factors;
mod traps;
mod worked_examples;

use crate::frame::Experiment;

/// The suite, in the order that it runs.
pub const ALL: &[Experiment] = &[
    worked_examples::EXPERIMENT,
    ols_inflation::EXPERIMENT,
    james_stein::EXPERIMENT,
    factors::EXPERIMENT,
    schools::EXPERIMENT,
    optimism::EXPERIMENT,
    ten_factors::EXPERIMENT,
    consistency::EXPERIMENT,
    crime::EXPERIMENT,
    cars::EXPERIMENT,
    coris_logistic::EXPERIMENT,
    daily_direction::EXPERIMENT,
    lda_logistic::EXPERIMENT,
    classifiers::EXPERIMENT,
    leakage::EXPERIMENT,
    coris_classifiers::EXPERIMENT,
    ensembles::EXPERIMENT,
    kernels::EXPERIMENT,
    coverage::EXPERIMENT,
    nested::EXPERIMENT,
    skill::EXPERIMENT,
    panels::EXPERIMENT,
];
