//! Minimising a smooth function by limited-memory BFGS, with a backtracking line search.
//!
//! Cost: about one evaluation a step. Invariant: the value never rises.

use std::collections::VecDeque;

use core_linalg::{add_scaled, dot};

/// The past steps that estimate the curvature. Ten is the usual number, and more gain little.
const MEMORY: usize = 10;

/// A guard against a descent that never ends; slow progress stops one long before.
const MAX_STEPS: usize = 10_000;

/// Armijo's condition, with its usual constant: a step must gain this share of what the slope predicts.
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// These shorten a step to 10⁻¹² of itself, where its gain is lost in rounding.
const MAX_HALVINGS: i32 = 40;

/// A network's loss creeps down long valleys for ever, so it has converged once this many steps gain under [`SLOW`] of it.
const WINDOW: usize = 10;
const SLOW: f64 = 2e-4;

pub(super) struct Minimum {
    pub point: Vec<f64>,
    pub value: f64,
    pub steps: usize,
}

/// Descends from `point` until progress is slow, or the value is below `good_enough`; `None` if the steps run out.
pub(super) fn minimize(
    evaluate: impl Fn(&[f64]) -> (f64, Vec<f64>),
    mut point: Vec<f64>,
    good_enough: f64,
) -> Option<Minimum> {
    let (mut value, mut gradient) = evaluate(&point);
    let mut history = VecDeque::new();
    let mut values = Vec::new();
    for steps in 0..MAX_STEPS {
        core_linalg::checkpoint();
        values.push(value);
        let is_slow = steps >= WINDOW && values[steps - WINDOW] - value <= SLOW * value;
        if is_slow || value <= good_enough || gradient.iter().all(|&slope| slope == 0.0) {
            return Some(Minimum {
                point,
                value,
                steps,
            });
        }
        let direction = direction(&gradient, &history);
        let slope_along = dot(&direction, &gradient);
        let found = (0..MAX_HALVINGS)
            .map(|halvings| 0.5_f64.powi(halvings))
            .find_map(|share| {
                let trial: Vec<f64> = point
                    .iter()
                    .zip(&direction)
                    .map(|(start, step)| start + share * step)
                    .collect();
                let (trial_value, trial_gradient) = evaluate(&trial);
                (trial_value <= value + SUFFICIENT_DECREASE * share * slope_along).then_some((
                    trial,
                    trial_value,
                    trial_gradient,
                ))
            });
        let Some((next, next_value, next_gradient)) = found else {
            history.clear();
            continue;
        };
        let difference = |new: &[f64], old: &[f64]| {
            new.iter()
                .zip(old)
                .map(|(new, old)| new - old)
                .collect::<Vec<f64>>()
        };
        let step = difference(&next, &point);
        let change = difference(&next_gradient, &gradient);
        // Only a step along which the slope rose keeps the estimated curvature positive.
        if dot(&step, &change) > 1e-10 * dot(&change, &change) {
            history.truncate(MEMORY - 1);
            history.push_front((step, change));
        }
        point = next;
        value = next_value;
        gradient = next_gradient;
    }
    None
}

/// The quasi-Newton direction from the (step, change in gradient) pairs, latest first.
fn direction(gradient: &[f64], history: &VecDeque<(Vec<f64>, Vec<f64>)>) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::new();
    for (step, change) in history {
        let share = dot(step, &direction) / dot(step, change);
        add_scaled(&mut direction, -share, change);
        shares.push(share);
    }
    let scale = match history.front() {
        Some((step, change)) => dot(step, change) / dot(change, change),
        None => dot(gradient, gradient).sqrt().recip(),
    };
    direction.iter_mut().for_each(|value| *value *= scale);
    for ((step, change), share) in history.iter().zip(shares).rev() {
        let correction = share - dot(change, &direction) / dot(step, change);
        add_scaled(&mut direction, correction, step);
    }
    direction
}
