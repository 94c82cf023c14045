//! Sequential minimal optimisation on a working set whose kernel is in memory, choosing each pair by second-order gain
//! (Fan, Chen and Lin, 2005).
//!
//! With β = αy the dual is: maximise βᵀy − ½βᵀKβ within a box, with Σβ = 0. Its slope is y − Kβ.
//! Cost: O(q) a step. Invariant: Σβ is unchanged, and β stays in its box.

use core_linalg::{Matrix, vectorized};

/// Stands in for a curvature that is not positive, as a sigmoid kernel's can be.
const LEAST_CURVATURE: f64 = 1e-12;

/// The doubles in the widest vector register.
const LANES: usize = 8;

/// Some dual variables.
#[derive(Clone, Default)]
pub(super) struct Variables {
    pub beta: Vec<f64>,
    pub slope: Vec<f64>,
    /// Each one's (lower, upper) limit.
    pub limits: Vec<(f64, f64)>,
}

impl Variables {
    pub fn can_rise(&self, at: usize) -> bool {
        self.beta[at] < self.limits[at].1
    }

    pub fn can_fall(&self, at: usize) -> bool {
        self.beta[at] > self.limits[at].0
    }

    /// The steepest slope among these that can rise, and the lowest among those that can fall. At the optimum the first is no higher.
    pub fn extremes(&self, among: &[usize]) -> (f64, f64) {
        let slopes = |can: fn(&Self, usize) -> bool| {
            among
                .iter()
                .filter(move |&&at| can(self, at))
                .map(|&at| self.slope[at])
        };
        (
            slopes(Self::can_rise).fold(f64::NEG_INFINITY, f64::max),
            slopes(Self::can_fall).fold(f64::INFINITY, f64::min),
        )
    }

    pub fn select(&self, chosen: &[usize]) -> Self {
        let (beta, slope, limits) = chosen
            .iter()
            .map(|&at| (self.beta[at], self.slope[at], self.limits[at]))
            .collect();
        Self {
            beta,
            slope,
            limits,
        }
    }

    /// Steps until the extremes are within `tolerance`, or `most` steps are taken, and returns their number.
    pub fn optimize(&mut self, kernel: &Matrix, tolerance: f64, most: usize) -> usize {
        let count = self.beta.len();
        let diagonal = kernel.diagonal();
        // Adding 0 or −∞ in place of a test keeps the scans free of branches.
        let mask = |can: bool| if can { 0.0 } else { f64::NEG_INFINITY };
        let (mut rise_masks, mut fall_masks): (Vec<f64>, Vec<f64>) = (0..count)
            .map(|at| (mask(self.can_rise(at)), mask(self.can_fall(at))))
            .unzip();
        let mut scores = vec![f64::NEG_INFINITY; count.next_multiple_of(LANES)];
        vectorized(
            #[inline(always)]
            || {
                for steps in 0..most {
                    for ((score, slope), mask) in
                        scores.iter_mut().zip(&self.slope).zip(&rise_masks)
                    {
                        *score = slope + mask;
                    }
                    let highest = largest(&scores);
                    let up = place_of(&scores, highest);
                    for ((score, slope), mask) in
                        scores.iter_mut().zip(&self.slope).zip(&fall_masks)
                    {
                        *score = highest - slope + mask;
                    }
                    if largest(&scores) < tolerance {
                        return steps;
                    }
                    let up_diagonal = diagonal[up];
                    let row = kernel.column(up);
                    let curvature = |other: f64, shared: f64| {
                        let curvature = up_diagonal + other - 2.0 * shared;
                        if curvature > LEAST_CURVATURE * up_diagonal.abs() {
                            curvature
                        } else {
                            LEAST_CURVATURE * up_diagonal.abs() + f64::MIN_POSITIVE
                        }
                    };
                    for ((gap, &other), &shared) in scores.iter_mut().zip(&diagonal).zip(row) {
                        *gap = *gap * gap.abs() / curvature(other, shared);
                    }
                    let down = place_of(&scores, largest(&scores));
                    let step = self.shift(
                        up,
                        down,
                        (highest - self.slope[down]) / curvature(diagonal[down], row[down]),
                    );
                    for ((slope, raised), lowered) in
                        self.slope.iter_mut().zip(row).zip(kernel.column(down))
                    {
                        *slope -= step * (raised - lowered);
                    }
                    for at in [up, down] {
                        rise_masks[at] = mask(self.can_rise(at));
                        fall_masks[at] = mask(self.can_fall(at));
                    }
                }
                most
            },
        )
    }

    /// Moves up to `wanted` from one variable to another, landing exactly on a limit that stops it.
    fn shift(&mut self, up: usize, down: usize, wanted: f64) -> f64 {
        let ceiling = self.limits[up].1;
        let floor = self.limits[down].0;
        let headroom = ceiling - self.beta[up];
        let legroom = self.beta[down] - floor;
        let step = wanted.min(headroom).min(legroom);
        self.beta[up] = if step == headroom {
            ceiling
        } else {
            self.beta[up] + step
        };
        self.beta[down] = if step == legroom {
            floor
        } else {
            self.beta[down] - step
        };
        step
    }
}

#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let mut tops = [f64::NEG_INFINITY; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        for (top, &value) in tops.iter_mut().zip(chunk) {
            *top = if value > *top { value } else { *top };
        }
    }
    tops.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

#[inline(always)]
fn place_of(values: &[f64], wanted: f64) -> usize {
    for (index, chunk) in values.as_chunks::<LANES>().0.iter().enumerate() {
        if chunk
            .iter()
            .fold(false, |any, &value| any | (value == wanted))
        {
            return index * LANES + chunk.iter().position(|&value| value == wanted).unwrap_or(0);
        }
    }
    0
}
