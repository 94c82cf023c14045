#![doc = include_str!("../README.md")]

mod backtest;
mod dependence;
mod forecasts;
mod models;
mod time_axis;
mod validation;

pub use backtest::{cumulative_gain, cumulative_spread, ic_over_time, quantile_bars};
pub use dependence::partial_dependence;
pub use forecasts::{calibration, predicted_against_actual, roc};
pub use models::{
    coefficient_intervals, coefficient_path, largest_first, rounds, scree, search_trace, tree,
};
pub use time_axis::TimeAxis;
pub use validation::{cv_curves, folds_in_time, ranking};
pub use {outsample, report};

/// The most rows in a plot of named things.
const MOST_NAMES: usize = 20;

/// At most about `most` of the items, evenly spaced, with both ends.
fn thinned<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    let last = items.len().saturating_sub(1);
    items
        .into_iter()
        .enumerate()
        .filter(move |(at, _)| at % step == 0 || *at == last)
        .map(|(_, item)| item)
}
