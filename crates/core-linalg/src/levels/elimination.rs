//! The elastic net over the dense columns and one factor, with the factor's effects eliminated.
//!
//! Given the dense coefficients b, each level is a problem of its own: uₗ = soft(hₗ − cₗᵀb, tₗ)/(nₗ + rₗ), where nₗ is its
//! weight, cₗ its total of the dense columns and hₗ that of the response. What is left is convex and piecewise quadratic
//! in b, and its curvature is the Schur complement G − Σ cₗcₗᵀ/(nₗ + rₗ) over the levels that are not zero. Proximal
//! Newton steps minimise it, and are exact once those levels are known.
//! Cost: O(Lm + m³) a step, and O(m²) for each level that comes or goes. Invariant: the objective never rises.

use super::design::Factor;
use crate::lasso::Penalty;
use crate::{Failure, Matrix, add_scaled, as_column, dot, gram, product, proximal_step};

/// A warm start takes two to five steps. Many more mean that rounding has taken over.
const MAX_STEPS: usize = 500;

/// The cosine between a column and the residuals that counts as zero: the rounding of a sum over millions of levels.
const ROUNDING: f64 = 1e-12;

/// How closely, relative to the threshold, a dense column meets its condition. Each step is solved to a tenth of this.
const THRESHOLD_SLACK: f64 = 1e-8;

/// The share of G's diagonal that is added to the curvature, which is singular if the levels explain a dense column.
/// It is ten times the least pivot that a Cholesky factor accepts, and changes the steps but not where they end.
const DAMPING: f64 = 10.0 * crate::cholesky::PIVOT_FLOOR;

/// A line search ends when the slope is down to this share of its first value.
const FLAT_ENOUGH: f64 = 0.01;

pub(super) const NOT_CONVERGED: Failure = Failure::NotConverged {
    solver: "the penalised fit",
};

/// The dense columns' side of the problem.
#[derive(Clone, Copy)]
pub(super) struct DenseBlock<'a> {
    /// G.
    pub gram: &'a Matrix,
    /// Their products with the response, less whatever other factors explain.
    pub cross: &'a [f64],
    pub free: usize,
    pub response_norm: f64,
    /// Whether to take a step even from a slope that could be rounding, since under a slight ridge that can be far off.
    pub refine: bool,
}

/// One factor's rows of XᵀWX, and its penalty.
pub(super) struct FactorBlock {
    /// nₗ.
    pub weights: Vec<f64>,
    /// A row cₗ for each level.
    pub totals: Matrix,
    lambda: f64,
    alpha: f64,
    /// tₗ; infinite for a level that is held at zero.
    pub thresholds: Vec<f64>,
    /// 1/(nₗ + rₗ).
    pub inverses: Vec<f64>,
    /// Σ cₗcₗᵀ/(nₗ + rₗ) over the levels that are `counted`.
    explained: Matrix,
    counted: Vec<bool>,
}

impl FactorBlock {
    /// `weighted` is the dense columns times the rows' weights.
    pub fn new(factor: &Factor, weights: &[f64], weighted: &Matrix) -> Self {
        let levels = factor.scales.len();
        let mut totals = Matrix::zeros(levels, 0);
        (0..weighted.ncols())
            .for_each(|j| totals.push_column(&factor.totals(weighted.column(j).iter().copied())));
        Self {
            weights: factor.totals(weights.iter().copied()),
            totals,
            lambda: f64::INFINITY,
            alpha: 1.0,
            thresholds: vec![f64::INFINITY; levels],
            inverses: vec![0.0; levels],
            explained: Matrix::zeros(weighted.ncols(), weighted.ncols()),
            counted: vec![false; levels],
        }
    }

    pub fn set_penalty(&mut self, factor: &Factor, lambda: f64, alpha: f64) {
        let penalty = Penalty::new(lambda, alpha);
        if penalty.ridge != Penalty::new(self.lambda, self.alpha).ridge {
            self.explained.values_mut().fill(0.0);
            self.counted.fill(false);
        }
        self.lambda = lambda;
        self.alpha = alpha;
        for (level, &scale) in factor.scales.iter().enumerate() {
            let Some(scale) = scale else { continue };
            let curvature = self.weights[level] + penalty.ridge * scale * scale;
            if curvature.is_normal() {
                self.thresholds[level] = if scale > 0.0 {
                    penalty.threshold * scale
                } else {
                    0.0
                };
                self.inverses[level] = curvature.recip();
            }
        }
    }

    /// Moves the dense coefficients to the optimum, and writes the effects there. `cross` is hₗ.
    pub fn minimize(
        &mut self,
        dense: DenseBlock<'_>,
        cross: &[f64],
        coefficients: &mut [f64],
        effects: &mut [f64],
    ) -> Result<(), Failure> {
        let penalty = Penalty::new(self.lambda, self.alpha);
        // An infinite penalty holds the penalised coefficients at zero.
        let moving = if self.lambda.is_finite() {
            coefficients.len()
        } else {
            dense.free
        };
        for steps in 0..MAX_STEPS {
            crate::checkpoint();
            let mut residuals = cross.to_vec();
            self.add_totals(&mut residuals, -1.0, coefficients);
            let levels = effects
                .iter_mut()
                .zip(&residuals)
                .zip(self.thresholds.iter().zip(&self.inverses));
            levels.for_each(|((effect, &residual), (&threshold, inverse))| {
                *effect = soft(residual, threshold) * inverse
            });
            let slope_of = |j: usize| {
                dense.cross[j]
                    - dot(dense.gram.column(j), coefficients)
                    - dot(self.totals.column(j), effects)
            };
            let slope: Vec<f64> = (0..moving).map(slope_of).collect();
            let must_step = dense.refine && steps == 0 && moving > 0;
            if !must_step && is_optimal(dense, penalty, &slope, coefficients) {
                return Ok(());
            }

            let curvature = self.curvature(dense.gram, moving, |level| effects[level] != 0.0);
            let damped = Matrix::from_fn(moving, moving, |i, j| {
                curvature[(i, j)]
                    + if i == j {
                        DAMPING * dense.gram[(j, j)]
                    } else {
                        0.0
                    }
            });
            let lambda = if self.lambda.is_finite() {
                self.lambda
            } else {
                0.0
            };
            let target = proximal_step(
                &damped,
                &slope,
                &coefficients[..moving],
                dense.free,
                (lambda, self.alpha),
            )?;
            let mut step = vec![0.0; coefficients.len()];
            (0..moving).for_each(|j| step[j] = target[j] - coefficients[j]);

            // The absolute values count by their chord, which lies above them and keeps the slope continuous.
            let penalized = dense.free..moving;
            let penalty_slope = |j: usize| {
                penalty.threshold * (target[j].abs() - coefficients[j].abs())
                    + penalty.ridge * coefficients[j] * step[j]
            };
            let first_slope =
                penalized.clone().map(penalty_slope).sum::<f64>() - dot(&slope, &step[..moving]);
            let dense_curvature = dot(
                product(dense.gram.as_ref(), as_column(&step)).values(),
                &step,
            ) + penalized
                .map(|j| penalty.ridge * step[j] * step[j])
                .sum::<f64>();
            let mut pushes = vec![0.0; effects.len()];
            self.add_totals(&mut pushes, 1.0, &step);
            let share = line_search(first_slope, |share| {
                let relief = |level: usize| {
                    let residual = residuals[level] - share * pushes[level];
                    pushes[level]
                        * (soft(residual, self.thresholds[level]) * self.inverses[level]
                            - effects[level])
                };
                first_slope + share * dense_curvature + (0..effects.len()).map(relief).sum::<f64>()
            });
            if share == 1.0 {
                coefficients[..moving].copy_from_slice(&target);
            } else {
                add_scaled(coefficients, share, &step);
            }
        }
        Err(NOT_CONVERGED)
    }

    /// The Schur complement among the leading `side` dense columns, when these levels are free to move.
    pub fn curvature(
        &mut self,
        products: &Matrix,
        side: usize,
        is_active: impl Fn(usize) -> bool,
    ) -> Matrix {
        let changed =
            (0..self.counted.len()).filter(|&level| is_active(level) != self.counted[level]);
        let (leaving, entering): (Vec<usize>, Vec<usize>) =
            changed.partition(|&level| self.counted[level]);
        for (levels, sign) in [(leaving, -1.0), (entering, 1.0)] {
            let roots: Vec<f64> = levels
                .iter()
                .map(|&level| self.inverses[level].sqrt())
                .collect();
            let mut scaled = Matrix::zeros(levels.len(), self.totals.ncols());
            for j in 0..scaled.ncols() {
                let totals = self.totals.column(j);
                let entries = scaled.column_mut(j).iter_mut().zip(&levels).zip(&roots);
                entries.for_each(|((entry, &level), root)| *entry = totals[level] * root);
            }
            add_scaled(
                self.explained.values_mut(),
                sign,
                gram(scaled.as_ref()).values(),
            );
            levels
                .iter()
                .for_each(|&level| self.counted[level] = sign > 0.0);
        }
        Matrix::from_fn(side, side, |i, j| products[(i, j)] - self.explained[(i, j)])
    }

    /// Adds factor · cₗᵀb to each level's sum.
    fn add_totals(&self, sums: &mut [f64], factor: f64, coefficients: &[f64]) {
        for (j, &coefficient) in coefficients
            .iter()
            .enumerate()
            .filter(|(_, coefficient)| **coefficient != 0.0)
        {
            add_scaled(sums, factor * coefficient, self.totals.column(j));
        }
    }
}

/// Soft thresholding.
#[inline(always)]
fn soft(value: f64, threshold: f64) -> f64 {
    let excess = value.abs() - threshold;
    if excess > 0.0 {
        excess.copysign(value)
    } else {
        0.0
    }
}

/// Whether the dense coefficients that have a `slope` meet their optimality conditions.
fn is_optimal(
    dense: DenseBlock<'_>,
    penalty: Penalty,
    slope: &[f64],
    coefficients: &[f64],
) -> bool {
    let norm = |j: usize| dense.gram[(j, j)].sqrt();
    let fitted: f64 = coefficients
        .iter()
        .enumerate()
        .map(|(j, b)| b.abs() * norm(j))
        .sum();
    let rounding = ROUNDING * (dense.response_norm + fitted);
    slope
        .iter()
        .zip(coefficients)
        .enumerate()
        .all(|(j, (&slope, &b))| {
            let violation = if j < dense.free {
                slope.abs()
            } else if b == 0.0 {
                slope.abs() - penalty.threshold * (1.0 + THRESHOLD_SLACK)
            } else {
                (slope - penalty.ridge * b - penalty.threshold.copysign(b)).abs()
                    - THRESHOLD_SLACK * penalty.threshold
            };
            // Other factors can leave a product far larger than the response alone would.
            violation <= rounding * norm(j) + ROUNDING * dense.cross[j].abs()
        })
}

/// The share of a step, at most 1, at which a convex function is nearly flat, given its slope at 0 and at any share.
fn line_search(first_slope: f64, slope_at: impl Fn(f64) -> f64) -> f64 {
    let mut low = (0.0, first_slope);
    let mut high = (1.0, slope_at(1.0));
    // An exact Newton step ends on a slope of zero, give or take rounding.
    if first_slope >= 0.0 || high.1 <= -1e-6 * first_slope {
        return 1.0;
    }
    // Secants and halvings take turns, so 128 rounds exhaust the digits of the share.
    for round in 0..128 {
        let secant = (FLAT_ENOUGH / 2.0 * first_slope - low.1) / (high.1 - low.1);
        let share = low.0 + (high.0 - low.0) * if round % 2 == 0 { secant } else { 0.5 };
        let slope = slope_at(share);
        if slope > 0.0 {
            high = (share, slope);
        } else if slope < FLAT_ENOUGH * first_slope {
            low = (share, slope);
        } else {
            return share;
        }
    }
    low.0
}
