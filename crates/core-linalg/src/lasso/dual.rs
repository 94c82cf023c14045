//! The elastic net when more coefficients are non-zero than there are rows, by Newton's method on the residuals θ.
//!
//! bⱼ(θ) = soft(zⱼᵀθ, t)/r, and θ minimises φ = ½‖θ‖² − yᵀθ + (r/2)‖b(θ)‖², whose gradient is θ − y + Zb(θ).
//! Cost: O(nk + n²a) a step, where the active-set method would need O(a³).
//! Invariant: φ is quadratic while no sign changes, so a whole step that changes none is exact.

use super::quadratic::{gather, residuals};
use super::{NOT_CONVERGED, Penalty, Solution};
use crate::{Cholesky, Failure, Matrix, add_scaled, as_column, dot, gram, product};

/// Newton's method takes a few steps from a warm start, so this only stops an iteration that has stalled.
const MAX_STEPS: usize = 200;

/// Solves the remaining penalties, starting from `start`.
pub(super) fn finish_path(
    rows: &Matrix,
    mut solutions: Vec<Solution>,
    start: Solution,
    penalties: &[Penalty],
) -> Result<Vec<Solution>, Failure> {
    crate::failure::check_side(rows.nrows())?;
    let mut theta = residuals(rows, start);
    for &penalty in &penalties[solutions.len()..] {
        solutions.push(solve(rows, penalty, &mut theta)?);
    }
    Ok(solutions)
}

fn solve(rows: &Matrix, penalty: Penalty, theta: &mut [f64]) -> Result<Solution, Failure> {
    let count = rows.ncols() - 1;
    let correlate = |vector: &[f64]| {
        product(
            rows.as_ref().subcols(0, count).transpose(),
            as_column(vector),
        )
    };
    let soft =
        |score: f64| (score.abs() - penalty.threshold).max(0.0).copysign(score) / penalty.ridge;
    let coefficients = |scores: &[f64]| -> Solution {
        scores
            .iter()
            .map(|&score| soft(score))
            .enumerate()
            .filter(|&(_, b)| b != 0.0)
            .collect()
    };
    let mut scores = correlate(theta).values().to_vec();
    for _ in 0..MAX_STEPS {
        crate::checkpoint();
        let current = coefficients(&scores);
        let active: Vec<usize> = current.iter().map(|&(j, _)| j).collect();
        let mut descent = residuals(rows, current.iter().copied());
        add_scaled(&mut descent, -1.0, theta);
        let hessian = Cholesky::new(
            gram(gather(rows, &active).as_ref().transpose()).as_ref(),
            penalty.ridge,
        )?;
        let step: Vec<f64> = hessian
            .solve(&descent)
            .iter()
            .map(|entry| entry * penalty.ridge)
            .collect();
        let changes = correlate(&step);

        // The slope of φ along the step rises with the share taken, so bisection finds the minimum.
        let at_start = dot(theta, &step) - dot(rows.column(count), &step);
        let curvature = dot(&step, &step);
        let slope = |share: f64| {
            let moved = scores
                .iter()
                .zip(changes.values())
                .map(|(score, change)| change * soft(score + share * change));
            at_start + share * curvature + moved.sum::<f64>()
        };
        let keeps_signs = scores.iter().zip(changes.values()).all(|(&score, change)| {
            let before = soft(score);
            let after = soft(score + change);
            before * after > 0.0
                || (before - after).abs() * penalty.ridge <= 1e-10 * penalty.threshold
        });
        let share = if keeps_signs || slope(1.0) <= 0.0 {
            1.0
        } else {
            bisect(slope)
        };
        add_scaled(theta, share, &step);
        add_scaled(&mut scores, share, changes.values());
        if keeps_signs {
            return Ok(coefficients(&scores));
        }
    }
    Err(NOT_CONVERGED)
}

/// Where an increasing function crosses zero in (0, 1).
fn bisect(function: impl Fn(f64) -> f64) -> f64 {
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..30 {
        let middle = (low + high) / 2.0;
        if function(middle) <= 0.0 {
            low = middle
        } else {
            high = middle
        }
    }
    high
}
