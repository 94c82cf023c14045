//! Products with columns that are centred as they are read, so that no centred copy is needed.
//!
//! Cost: one pass. Four columns are read side by side, which keeps more of the memory system busy.
//! Invariant: the centre is subtracted first, so a large offset costs no digits.

use pulp::{Arch, Simd};

use crate::vectorized;

/// Columns that share one pass over the rows, few enough that their sums stay in registers.
const ABREAST: usize = 4;

/// A column, and the value to subtract from it.
pub type Centred<'a> = (&'a [f64], f64);

/// target += Σ slopeⱼ·(xⱼ − cⱼ).
pub fn add_centred(target: &mut [f64], columns: &[Centred<'_>], slopes: &[f64]) {
    #[inline(always)]
    fn add<const N: usize>(target: &mut [f64], columns: &[Centred<'_>; N], slopes: &[f64; N]) {
        let columns = columns.map(|(values, centre)| (&values[..target.len()], centre));
        for (row, target) in target.iter_mut().enumerate() {
            for ((values, centre), slope) in columns.iter().zip(slopes) {
                *target = (values[row] - centre).mul_add(*slope, *target);
            }
        }
    }
    assert_eq!(columns.len(), slopes.len());
    let (columns, last_columns) = columns.as_chunks();
    let (slopes, last_slopes) = slopes.as_chunks();
    vectorized(
        #[inline(always)]
        || {
            for (columns, slopes) in columns.iter().zip(slopes) {
                add::<ABREAST>(target, columns, slopes);
            }
            for (&column, &slope) in last_columns.iter().zip(last_slopes) {
                add(target, &[column], &[slope]);
            }
        },
    );
}

/// Σᵢ (xᵢⱼ − cⱼ)·rᵢ for each column.
pub fn centred_dots(columns: &[Centred<'_>], residuals: &[f64]) -> Vec<f64> {
    dispatch_dots(columns, residuals)
}

#[pulp::with_simd(dispatch_dots = Arch::new())]
#[inline(always)]
fn dots_with<S: Simd>(simd: S, columns: &[Centred<'_>], residuals: &[f64]) -> Vec<f64> {
    let (body, tail) = S::as_simd_f64s(residuals);
    let mut dots = Vec::with_capacity(columns.len() + ABREAST);
    for group in columns.chunks(ABREAST) {
        let group: [Centred<'_>; ABREAST] = std::array::from_fn(|at| group[at % group.len()]);
        let mut sums = [simd.splat_f64s(0.0); ABREAST];
        let mut centres = [simd.splat_f64s(0.0); ABREAST];
        let mut bodies = [body; ABREAST];
        for at in 0..ABREAST {
            (centres[at], bodies[at]) = (
                simd.splat_f64s(group[at].1),
                &S::as_simd_f64s(group[at].0).0[..body.len()],
            );
        }
        for (row, residual) in body.iter().enumerate() {
            for at in 0..ABREAST {
                sums[at] = simd.mul_add_e_f64s(
                    simd.sub_f64s(bodies[at][row], centres[at]),
                    *residual,
                    sums[at],
                );
            }
        }
        for (sum, (values, centre)) in sums.into_iter().zip(group) {
            let rest = values[residuals.len() - tail.len()..]
                .iter()
                .zip(tail)
                .map(|(value, residual)| (value - centre) * residual);
            dots.push(simd.reduce_sum_f64s(sum) + rest.sum::<f64>());
        }
    }
    dots.truncate(columns.len());
    dots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;

    #[test]
    fn both_equal_plain_loops_at_every_shape() {
        for (rows, width) in (0..20).flat_map(|rows| (0..10).map(move |width| (rows, width))) {
            // Small integers, so that every order of summation is exact.
            let x = Matrix::from_fn(rows, width, |i, j| ((i * 7 + j * j) % 11) as f64);
            let columns: Vec<Centred<'_>> = (0..width).map(|j| (x.column(j), j as f64)).collect();
            let slopes: Vec<f64> = (0..width).map(|j| 3.0 - j as f64).collect();
            let mut sums = vec![1.0; rows];
            add_centred(&mut sums, &columns, &slopes);
            let plain = |i: usize| {
                1.0 + (0..width)
                    .map(|j| slopes[j] * (x[(i, j)] - j as f64))
                    .sum::<f64>()
            };
            assert_eq!(sums, (0..rows).map(plain).collect::<Vec<_>>());
            let plain = |j: usize| {
                (0..rows)
                    .map(|i| sums[i] * (x[(i, j)] - j as f64))
                    .sum::<f64>()
            };
            assert_eq!(
                centred_dots(&columns, &sums),
                (0..width).map(plain).collect::<Vec<_>>()
            );
        }
    }
}
