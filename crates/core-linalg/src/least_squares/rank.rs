//! The one rank decision: whether a column of length 1 depends on some others.
//!
//! It does if what they leave of it is under 10⁻¹⁰, or could be the rounding of the values involved.
//! Cost: O(1). Invariant: the decision does not depend on units or offsets.

/// A total that was written to ten digits or more is its parts' sum, and a slope fitted to its rounding would be over
/// 10¹⁰ standard deviations. Real columns stay well above: NIST's Filip, the hardest certified problem, leaves 6·10⁻⁸.
const ALIASED_BELOW: f64 = 1e-10;

/// How many roundings of the columns involved may be left over in a dependent column.
pub(super) const ROUNDINGS: f64 = 32.0;

/// `remainder` is the length that the others leave, and `rounding` the error that the dependence may inherit from its terms.
pub(super) fn is_aliased(remainder: f64, rounding: f64) -> bool {
    remainder <= ALIASED_BELOW || is_lost(remainder, rounding)
}

/// Whether the remainder is nothing but rounding error, so that no solve could use it.
pub(super) fn is_lost(remainder: f64, rounding: f64) -> bool {
    remainder <= (ROUNDINGS * rounding).min(0.5)
}
