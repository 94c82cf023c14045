//! The largest eigenvalues of a tridiagonal matrix T: as many lie below x as T − xI has negative pivots.
//!
//! Cost: O(np) for each of about fifty halvings, with all p intervals halved side by side.
//! Invariant: each value is within a few roundings of T's largest entry.

use crate::vectorized;

/// Eigenvalues that are bisected together, so that their divisions overlap in the processor.
const ABREAST: usize = 32;
const HALVINGS: usize = 56;

/// Keeps a zero pivot from meeting a zero, which would give NaN.
const LEAST_SQUARE: f64 = 1e-100;

/// The `wanted` largest, in descending order. `off` holds the entries beside the diagonal, and then a zero.
pub(crate) fn largest_eigenvalues(diagonal: &[f64], off: &[f64], wanted: usize) -> Vec<f64> {
    let largest = |values: &[f64]| {
        values
            .iter()
            .fold(0.0, |largest: f64, value| largest.max(value.abs()))
    };
    let radius = largest(diagonal) + 2.0 * largest(off);
    let mut values = Vec::new();
    let squares: Vec<f64> = std::iter::once(&0.0)
        .chain(off)
        .map(|off| (off * off).max(LEAST_SQUARE))
        .collect();
    vectorized(
        #[inline(always)]
        || {
            for first in (0..wanted).step_by(ABREAST) {
                let mut middles = [0.0; ABREAST];
                let mut reach = radius;
                for _ in 0..HALVINGS {
                    let mut pivots = [1.0; ABREAST];
                    let mut above = [0_usize; ABREAST];
                    for (entry, square) in diagonal.iter().zip(&squares) {
                        for lane in 0..ABREAST {
                            // A zero pivot makes the next infinite, which counts rightly and then passes.
                            pivots[lane] = entry - middles[lane] - square / pivots[lane];
                            above[lane] += usize::from(pivots[lane].is_sign_positive());
                        }
                    }
                    reach /= 2.0;
                    for lane in 0..ABREAST {
                        middles[lane] += if above[lane] > first + lane {
                            reach
                        } else {
                            -reach
                        };
                    }
                }
                values.extend(middles);
            }
        },
    );
    values.truncate(wanted);
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn second_differences_and_a_diagonal_have_their_known_values() {
        let mut off = vec![-1.0; 100];
        off[99] = 0.0;
        for (j, value) in (0..).zip(largest_eigenvalues(&[2.0; 100], &off, 70)) {
            assert!(
                (value - 2.0 - 2.0 * (f64::from(j + 1) * std::f64::consts::PI / 101.0).cos()).abs()
                    < 4e-15
            );
        }
        let found = largest_eigenvalues(&[0.0, 4.0, 2.0, 0.0, 4.0], &[0.0; 5], 4);
        assert!(
            found
                .iter()
                .zip([4.0, 4.0, 2.0, 0.0])
                .all(|(found, exact)| (found - exact).abs() < 1e-15)
        );
    }
}
