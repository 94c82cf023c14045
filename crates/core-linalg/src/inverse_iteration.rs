//! Eigenvectors of a tridiagonal matrix T for known eigenvalues: solving (T − λI)x = b magnifies b's part along λ's vector.
//!
//! Cost: O(np²) for p vectors, against O(n³) for them all.
//! Invariant: the vectors are orthonormal and each has a residual at rounding level, or none is returned.

use crate::{Matrix, add_scaled, dot};

/// From an accurate eigenvalue two or three steps converge. If this many do not, the full decomposition takes over.
const MAX_STEPS: usize = 6;

/// The vectors for these eigenvalues. `off` holds the entries beside the diagonal, and then a zero.
pub(crate) fn eigenvectors(diagonal: &[f64], off: &[f64], values: &[f64]) -> Option<Matrix> {
    let side = diagonal.len();
    let rounding = f64::EPSILON
        * diagonal
            .iter()
            .zip(off)
            .map(|(entry, off)| entry.abs() + 2.0 * off.abs())
            .fold(0.0, f64::max);
    let mut vectors = Matrix::zeros(side, 0);
    for (index, &value) in values.iter().enumerate() {
        crate::checkpoint();
        let factors = Factors::new(diagonal, off, value, rounding);
        // Any start will do that is not orthogonal to the answer, and equal eigenvalues need different ones.
        let mut x: Vec<f64> = (1..=side)
            .map(|i| ((i * i * (2 * index + 1)) as f64 * 0.618_033_988_749_895).fract() - 0.5)
            .collect();
        let mut is_settled = |step: usize| {
            factors.solve(&mut x);
            for earlier in (0..index).map(|earlier| vectors.column(earlier)) {
                let share = dot(&x, earlier);
                add_scaled(&mut x, -share, earlier);
            }
            let factor = dot(&x, &x).sqrt().recip();
            x.iter_mut().for_each(|entry| *entry *= factor);
            let beside = |i: usize| if i + 1 < side { off[i] * x[i + 1] } else { 0.0 } + if i > 0 { off[i - 1] * x[i - 1] } else { 0.0 };
            let is_small =
                |i: usize| ((diagonal[i] - value) * x[i] + beside(i)).abs() <= 32.0 * rounding;
            step > 0
                && (0..side).all(is_small)
                && (0..index).all(|earlier| dot(&x, vectors.column(earlier)).abs() < 1e-14)
        };
        (0..MAX_STEPS).find(|&step| is_settled(step))?;
        vectors.push_column(&x);
    }
    Some(vectors)
}

/// T − λI after elimination with row swaps.
struct Factors {
    /// Each row of the upper triangle, from the diagonal on, with the reciprocal in place of the first entry.
    upper: Vec<[f64; 3]>,
    /// For each row but the last: whether it swapped with the next, and its multiplier.
    steps: Vec<(bool, f64)>,
}

impl Factors {
    /// The matrix is singular by design, so a pivot below `least` is raised to that.
    fn new(diagonal: &[f64], off: &[f64], shift: f64, least: f64) -> Self {
        let raised = |[pivot, second, third]: [f64; 3]| {
            [pivot.abs().max(least).copysign(pivot), second, third]
        };
        let mut upper = Vec::new();
        let mut steps = Vec::new();
        let mut row = [diagonal[0] - shift, off[0], 0.0];
        for i in 1..diagonal.len() {
            let below = [off[i - 1], diagonal[i] - shift, off[i]];
            let swaps = below[0].abs() > row[0].abs();
            let (pivot, other) = if swaps {
                (raised(below), row)
            } else {
                (raised(row), below)
            };
            let multiplier = other[0] / pivot[0];
            row = [
                other[1] - multiplier * pivot[1],
                other[2] - multiplier * pivot[2],
                0.0,
            ];
            upper.push(pivot);
            steps.push((swaps, multiplier));
        }
        upper.push(raised(row));
        upper.iter_mut().for_each(|row| row[0] = row[0].recip());
        Self { upper, steps }
    }

    fn solve(&self, x: &mut [f64]) {
        for (i, &(swaps, multiplier)) in self.steps.iter().enumerate() {
            x.swap(i, i + usize::from(swaps));
            x[i + 1] -= multiplier * x[i];
        }
        let mut next = 0.0;
        let mut after = 0.0;
        for (x, [reciprocal, second, third]) in x.iter_mut().zip(&self.upper).rev() {
            *x = (*x - third * after - second * next) * reciprocal;
            (next, after) = (*x, next);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn second_differences_have_sine_waves() {
        let mut off = vec![-1.0; 40];
        let angle = |j: usize| (40 - j) as f64 * PI / 41.0;
        off[39] = 0.0;
        let values: Vec<f64> = (0..8).map(|j| 2.0 - 2.0 * angle(j).cos()).collect();
        let vectors = eigenvectors(&[2.0; 40], &off, &values).unwrap();
        for j in 0..8 {
            let wave: Vec<f64> = (1..=40)
                .map(|i| (f64::from(i) * angle(j)).sin() * (2.0_f64 / 41.0).sqrt())
                .collect();
            assert!((dot(&wave, vectors.column(j)).abs() - 1.0).abs() < 1e-13);
        }
    }

    #[test]
    fn equal_eigenvalues_get_different_vectors_and_a_false_one_gets_none() {
        let vectors = eigenvectors(&[3.0, 1.0, 3.0, 3.0], &[0.0; 4], &[3.0; 3]).unwrap();
        assert!((0..3).all(|j| vectors[(1, j)].abs() < 1e-14
            && dot(vectors.column(j), vectors.column((j + 1) % 3)).abs() < 1e-14));
        assert!(eigenvectors(&[3.0, 1.0], &[0.0; 2], &[2.0]).is_none());
    }
}
