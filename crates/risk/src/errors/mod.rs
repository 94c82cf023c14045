//! Standard errors for rows that differ in variance or err together. Each is a sandwich: a sum of squares and products of ψ, the
//! influence of a row, a cluster or a date on a coefficient.
//!
//! `requested` gives a named method exactly. `unasked` gives what the rows' structure calls for.

mod clusters;
mod dependence;
mod in_memory;
mod on_parts;
mod requested;
mod unasked;
mod weights;

pub use clusters::Sandwich;
use core_linalg::StdErrors;
pub use dependence::{Allowance, Dependence};
pub use in_memory::{InMemory, Influences};
pub use on_parts::{OnParts, RowScores};
pub use requested::Robust;
pub use weights::are_sampling_weights;

use crate::Error;

/// What a fit's residuals show, wherever its rows are. Any method fails if the rows cannot be read.
pub trait Residuals {
    /// Does `work` with the influences of its clusters.
    fn with_sandwich<T>(&self, work: impl FnOnce(&dyn Sandwich) -> T) -> T;

    /// Each equation's HC1 or HC3 errors. HC3 gives [`Error::FullLeverage`] if a row decides a coefficient alone.
    fn errors_by_row(&self, robust: Robust, residual_df: f64) -> Result<Vec<StdErrors>, Error>;

    /// See [`are_sampling_weights`].
    fn has_sampling_weights(&self) -> Result<bool, Error>;

    /// The sum of the weighted, squared Pearson residuals.
    fn pearson(&self) -> Result<f64, Error>;

    /// The errors that the rows' clusterings or a [`Robust::Hac`] ask for, if either does. The fit has these `equations`, and
    /// `parameters` in all. It is an [`Error::InvalidParameter`] if both are asked for, or there are too few clusters or dates.
    fn requested_errors(
        &self,
        robust: Option<Robust>,
        equations: usize,
        parameters: f64,
    ) -> Result<Option<(Dependence, Vec<StdErrors>)>, Error> {
        self.with_sandwich(|rows| requested::requested_errors(rows, robust, equations, parameters))
    }

    /// The standard errors of each equation to report when no method is named, given the `usual` ones.
    fn allow_for_dependence(
        &self,
        usual: &[StdErrors],
    ) -> Result<(Dependence, Vec<StdErrors>), Error> {
        self.with_sandwich(|rows| unasked::allow_for_dependence(rows, usual))
    }
}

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
