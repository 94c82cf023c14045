//! Tail probabilities and quantiles for inference, accurate far into the tails and at any degrees of freedom.
//!
//! Cost: O(1), and some sixty tails for a quantile. Invariant: a small tail is never found by subtracting from 1.

use statrs::function::beta::beta_reg;
use statrs::function::gamma::gamma_ur;

/// Past this many degrees of freedom the incomplete beta function loses digits, and the t
/// distribution is taken from the normal with its first correction, whose error is O(1/df²).
const LARGE_DF: f64 = 1e6;

/// P(|Z| > |z|) for a standard normal.
pub fn normal_two_sided(z: f64) -> f64 {
    libm::erfc(z.abs() / std::f64::consts::SQRT_2)
}

/// P(|T| > |t|) for Student's t with `df` > 0 degrees of freedom; infinitely many give the normal.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    if df > LARGE_DF {
        normal_two_sided(t * (1.0 - 0.25 / df) / (1.0 + t * t / (2.0 * df)).sqrt())
    } else {
        f_upper_tail(t * t, 1.0, df)
    }
}

/// P(F > f) for Fisher's F with these positive degrees of freedom.
pub fn f_upper_tail(f: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    let ratio = numerator_df * f / denominator_df;
    if ratio.is_nan() || ratio <= 0.0 {
        1.0
    } else if f < 1.0 {
        // Near zero, 1/(1 + ratio) would round away the ratio.
        1.0 - beta_reg(
            numerator_df / 2.0,
            denominator_df / 2.0,
            ratio / (1.0 + ratio),
        )
    } else {
        beta_reg(
            denominator_df / 2.0,
            numerator_df / 2.0,
            1.0 / (1.0 + ratio),
        )
    }
}

/// P(X > x) for χ² with `df` > 0 degrees of freedom.
pub fn chi_squared_upper_tail(x: f64, df: f64) -> f64 {
    if x > 0.0 {
        gamma_ur(df / 2.0, x.min(f64::MAX) / 2.0)
    } else {
        1.0
    }
}

/// The t with P(|T| ≤ t) = `level`, by bisection on the tail, since the library's quantile is wrong at large df.
pub fn t_critical(level: f64, df: f64) -> f64 {
    let is_short = |t: f64| t_two_sided(t, df) > 1.0 - level;
    let mut low = 0.0;
    let mut high = 2.0;
    while is_short(high) && high < 1e150 {
        (low, high) = (high, 2.0 * high);
    }
    for _ in 0..55 {
        let middle = low.midpoint(high);
        if is_short(middle) {
            low = middle
        } else {
            high = middle
        }
    }
    low.midpoint(high)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!(
            (found / expected - 1.0).abs() < tolerance,
            "{found} is not {expected}"
        );
    }

    #[test]
    fn tails_match_their_closed_forms() {
        for t in [1e-6, 0.3, 2.0, 50.0, 1e8] {
            assert_near(t_two_sided(t, 1.0), 2.0 / PI * (1.0 / t).atan(), 1e-11);
            assert_near(f_upper_tail(t, 2.0, 6.0), (1.0 + t / 3.0).powi(-3), 1e-11);
        }
        assert_near(chi_squared_upper_tail(50.0, 2.0), (-25.0_f64).exp(), 1e-11);
        assert_eq!(t_two_sided(0.0, 5.0), 1.0);
        assert_eq!(t_two_sided(f64::INFINITY, 5.0), 0.0);
    }

    #[test]
    fn critical_values_hold_from_one_degree_of_freedom_to_the_normal() {
        assert_near(t_critical(0.95, 1.0), (0.475 * PI).tan(), 1e-11);
        let z: f64 = 1.959_963_984_540_054;
        for df in [1e5, 1e6, 1.1e6, 1e7, f64::INFINITY] {
            assert_near(t_critical(0.95, df), z + (z.powi(3) + z) / (4.0 * df), 1e-8);
        }
    }
}
