//! Vector kernels, with the instruction set picked at run time.
//!
//! Cost: one pass each. Invariant: the order of every sum depends on the length alone, never on
//! alignment or threads, so results repeat bit for bit on one machine.

use pulp::{Arch, Simd};

/// Runs `work` compiled for the best vector instructions of this processor.
///
/// Mark the closure, and whatever it calls, `#[inline(always)]`: only inlined code is recompiled.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// Σ aᵢbᵢ.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch_dot(a, b)
}

/// target += factor · source.
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    dispatch_add_scaled(target, factor, source);
}

#[pulp::with_simd(dispatch_dot = Arch::new())]
#[inline(always)]
pub(crate) fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    let (a, a_tail) = S::as_simd_f64s(a);
    let (b, b_tail) = S::as_simd_f64s(b);
    let (a_fours, a_rest) = a.as_chunks::<4>();
    let (b_fours, b_rest) = b.as_chunks::<4>();
    // Four running sums hide the latency of the multiply-add.
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f64s(a[lane], b[lane], sums[lane]);
        }
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        sums[0] = simd.mul_add_e_f64s(*a, *b, sums[0]);
    }
    sums[1] = simd.mul_add_e_f64s(
        simd.partial_load_f64s(a_tail),
        simd.partial_load_f64s(b_tail),
        sums[1],
    );
    simd.reduce_sum_f64s(simd.add_f64s(
        simd.add_f64s(sums[0], sums[1]),
        simd.add_f64s(sums[2], sums[3]),
    ))
}

#[pulp::with_simd(dispatch_add_scaled = Arch::new())]
#[inline(always)]
pub(crate) fn add_scaled_with<S: Simd>(simd: S, target: &mut [f64], factor: f64, source: &[f64]) {
    assert_eq!(target.len(), source.len());
    let factor = simd.splat_f64s(factor);
    let (target, target_tail) = S::as_mut_simd_f64s(target);
    let (source, source_tail) = S::as_simd_f64s(source);
    for (target, source) in target.iter_mut().zip(source) {
        *target = simd.mul_add_e_f64s(factor, *source, *target);
    }
    let tail = simd.mul_add_e_f64s(
        factor,
        simd.partial_load_f64s(source_tail),
        simd.partial_load_f64s(target_tail),
    );
    simd.partial_store_f64s(target_tail, tail);
}

/// The plane rotation (a, b) ← (cos·a + sin·b, cos·b − sin·a).
#[inline(always)]
pub(crate) fn rotate(a: &mut [f64], b: &mut [f64], cos: f64, sin: f64) {
    for (a, b) in a.iter_mut().zip(b) {
        (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
    }
}

/// The largest absolute value, or 0 when there is none.
#[pulp::with_simd(largest_magnitude = Arch::new())]
#[inline(always)]
pub(crate) fn largest_magnitude_with<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let (values, tail) = S::as_simd_f64s(values);
    let mut largest = simd.abs_f64s(simd.partial_load_f64s(tail));
    for value in values {
        largest = simd.max_f64s(largest, simd.abs_f64s(*value));
    }
    simd.reduce_max_f64s(largest)
}

/// Bits that compare as the numbers do.
#[inline]
pub fn ordered_bits(value: f64) -> u64 {
    // Adding zero turns −0 into 0.
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { !bits } else { bits | 1 << 63 }
}

/// The position of the first NaN or infinity.
pub fn first_non_finite(values: &[f64]) -> Option<usize> {
    // A scan without an early exit vectorises; the search runs only on bad data.
    let all_finite = vectorized(
        #[inline(always)]
        || {
            values
                .iter()
                .fold(true, |all, value| all & value.is_finite())
        },
    );
    if all_finite {
        None
    } else {
        values.iter().position(|value| !value.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_equal_plain_loops_at_every_length() {
        for length in 0..80 {
            // Small integers, so that every order of summation is exact.
            let a: Vec<f64> = (0..length).map(|i| f64::from(i * 7 % 11 - 8)).collect();
            let b: Vec<f64> = (0..length).map(|i| f64::from(i * 5 % 13 - 6)).collect();
            assert_eq!(
                dot(&a, &b),
                a.iter().zip(&b).map(|(a, b)| a * b).sum::<f64>()
            );
            assert_eq!(
                largest_magnitude(&a),
                a.iter().fold(0.0, |top, a| a.abs().max(top))
            );
            let mut sum = a.clone();
            add_scaled(&mut sum, 3.0, &b);
            assert_eq!(
                sum,
                a.iter()
                    .zip(&b)
                    .map(|(a, b)| a + 3.0 * b)
                    .collect::<Vec<_>>()
            );
        }
    }

    #[test]
    fn the_first_bad_value_is_found() {
        assert_eq!(first_non_finite(&[1.0, f64::MAX]), None);
        assert_eq!(first_non_finite(&[1.0, f64::INFINITY, f64::NAN]), Some(1));
    }
}
