//! eˣ and log(1 + x) in a form that the compiler can vectorise, and the softmax.
//!
//! With x = n·log 2 + r, eˣ = 2ⁿ·eʳ, and a Taylor polynomial serves for |r| ≤ ½·log 2.
//! Cost: about twenty operations, without a branch. Invariant: within 2 units in the last place for |x| ≤ 708.

use std::f64::consts::{LN_2, LOG2_E};

/// What is left of log 2 after [`LN_2`].
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;

/// Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64 + 1023.0;

/// 1/n! from n = 0 to 13.
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut n = 1;
    while n < 14 {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// eˣ, with x clamped to ±708 so that it is neither zero nor infinite. Call it inside [`vectorized`](crate::vectorized).
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let x = x.clamp(-708.0, 708.0);
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let n = shifted - ROUNDER;
    let r = n.mul_add(-LN_2_REST, n.mul_add(-LN_2, x));
    let mut sum = TAYLOR[13];
    for term in TAYLOR[..13].iter().rev() {
        sum = sum.mul_add(r, *term);
    }
    sum * f64::from_bits(shifted.to_bits() << 52)
}

/// log(1 + x) for x from 0 to 1, as 2·artanh(x/(2 + x)). Call it inside [`vectorized`](crate::vectorized).
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let ratio = x / (2.0 + x);
    let mut sum = 0.0_f64;
    for term in (0..17).rev() {
        sum = sum.mul_add(ratio * ratio, 2.0 / f64::from(2 * term + 1));
    }
    sum * ratio
}

/// Turns log probabilities, known up to a constant, into probabilities, and returns the log of their normaliser.
pub fn softmax(values: &mut [f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    values
        .iter_mut()
        .for_each(|value| *value = (*value - largest).exp());
    let total: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    largest + total.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_1p_equals_the_standard_library() {
        for x in (1..=10_000)
            .map(|step| f64::from(step) / 1e4)
            .chain([1e-300, 1e-9])
        {
            assert!(
                (ln_1p(x) / x.ln_1p() - 1.0).abs() <= 3.0 * f64::EPSILON,
                "at {x}"
            );
        }
    }

    #[test]
    fn exp_equals_the_standard_library() {
        for x in (-70_800..=70_800)
            .map(|step| f64::from(step) / 100.0)
            .chain([1e-300, -1e-9])
        {
            assert!(
                (exp(x) / x.exp() - 1.0).abs() <= 2.0 * f64::EPSILON,
                "at {x}"
            );
        }
        assert!(
            exp(f64::NEG_INFINITY) < 1e-300
                && exp(f64::INFINITY).is_finite()
                && exp(f64::NAN).is_nan()
        );
    }
}
