//! Standard errors for rows that differ in variance or err together. Each is a sandwich: a sum of squares and products of ψ, the
//! influence of a row, a cluster or a date on a coefficient.
//!
//! `requested` gives a named method exactly. `unasked` gives what the rows' structure calls for.

mod clusters;
mod dependence;
mod requested;
mod unasked;
mod weights;

pub use clusters::Influences;
use core_linalg::StdErrors;
pub use dependence::{Allowance, Dependence};
pub use requested::{Robust, requested_errors};
pub use unasked::allow_for_dependence;
pub use weights::are_sampling_weights;

/// The mean ratio of the slopes' variances to their `classical` ones, after Rao and Scott; without slopes, the intercepts'.
pub fn variance_inflation(reported: &[StdErrors], classical: &[StdErrors]) -> f64 {
    let entries = |errors: &StdErrors| {
        if errors.slopes.is_empty() {
            vec![errors.intercept]
        } else {
            errors.slopes.clone()
        }
    };
    let pairs = reported
        .iter()
        .flat_map(entries)
        .zip(classical.iter().flat_map(entries));
    let ratios: Vec<f64> = pairs
        .map(|(reported, classical)| (reported / classical).powi(2))
        .filter(|ratio| ratio.is_normal())
        .collect();
    if ratios.is_empty() {
        1.0
    } else {
        ratios.iter().sum::<f64>() / ratios.len() as f64
    }
}
