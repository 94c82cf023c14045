//! What the best split of a column's levels gains by chance alone.
//!
//! Ordering L levels by their means and cutting in the middle captures about 2/π of their sum of squares, which for noise is
//! σ²χ² with L − 1 degrees of freedom. A threshold gains only a few σ², so unless that is allowed for, a column of many
//! levels wins every split whether or not it matters. Cost: O(1).

use std::f64::consts::FRAC_2_PI;

/// Up to this many levels, the gain by chance is about that of a column of numbers, and the search is CART's own.
pub(crate) const FEW_LEVELS: usize = 10;

/// The gain to be expected of noise with this many degrees of freedom, plus this many standard deviations, in units of σ². One
/// degree is free, as it is for any other column.
pub(crate) fn gain_by_chance(degrees: f64, deviations: f64) -> f64 {
    let extra = (degrees - 1.0).max(0.0);
    FRAC_2_PI * (extra + deviations * (2.0 * extra).sqrt())
}
