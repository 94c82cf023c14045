//! The penalised optimum at each λ in turn, by proximal quasi-Newton steps on a working set.
//!
//! The curvature costs as much as many passes, so it is kept from one λ to the next, corrected along
//! each step taken, and recomputed only when progress slows. Cost: O(nm + m³) a step, for m working coefficients.
//! Invariant: at each solution no coefficient outside the working set wants to move.

use core_linalg::{
    LinearPredictor, Matrix, add_product, as_column, check_side, dot, product, proximal_step,
};
use risk::Error;

use super::design::Design;
use crate::dense::{Coordinate, Dense, State};
use crate::problem::Problem;

/// A warm start takes a few steps, and a cold one on nearly separated classes a few dozen.
pub(super) const MAX_STEPS: usize = 200;

/// After this many halvings a step is lost in the rounding of the point.
pub(super) const MAX_HALVINGS: i32 = 50;

/// A sum over the rows may rise by this share through rounding alone.
pub(super) const OBJECTIVE_ROUNDING: f64 = 1e-12;

/// A step whose mean square in η, weighted by the information, is below this is the last.
pub(super) const FINE: f64 = 1e-16;

/// The same for a fit that only gives a point on a tuning curve. The last step is still taken, so η is right to about 10⁻⁵.
pub(super) const COARSE: f64 = 1e-8;

/// A step must be this much smaller than the one before, or the curvature has gone stale.
const CONTRACTION: f64 = 0.05;

/// Up to this many coefficients, carrying them all is cheaper than growing the working set.
const SMALL: usize = 256;

pub(super) const NOT_CONVERGED: Error = Error::NotConverged {
    solver: "the penalised fit",
    remedy: "raise the penalty, standardise, or drop nearly identical columns",
};

pub(super) struct Path<'a> {
    problem: &'a Problem<'a>,
    design: &'a Design,
    dense: Dense<'a>,
    alpha: f64,
    /// The unpenalised coordinates, then the penalised ones in play.
    working: Vec<Coordinate>,
    free: usize,
    /// The others, with ∂ℓ/∂b at the last solution.
    resting: Vec<(Coordinate, f64)>,
    /// The point that `state` describes, which is one tiny step short of `solution`.
    point: Vec<f64>,
    state: State,
    curvature: Matrix,
    solution: Vec<f64>,
}

impl<'a> Path<'a> {
    /// The path at its start, with every penalised coefficient at zero.
    pub fn new(problem: &'a Problem<'a>, design: &'a Design, alpha: f64) -> Result<Self, Error> {
        let dense = Dense::new(
            problem,
            design
                .columns(problem)
                .map_err(|failure| problem.schema.explain(failure))?,
        );
        let cross = |equations: std::ops::Range<usize>, columns: std::ops::Range<usize>| {
            equations
                .flat_map(move |equation| columns.clone().map(move |column| (equation, column)))
        };
        // Without a penalty to tell the classes' equations apart, the first is the baseline.
        let working: Vec<Coordinate> = cross(
            usize::from(dense.equations > 1)..dense.equations,
            0..design.free(),
        )
        .collect();
        let resting = cross(0..dense.equations, design.free()..dense.columns.len())
            .map(|coordinate| (coordinate, 0.0))
            .collect();
        let mut point = vec![0.0; working.len()];
        // The constant column is 1/√(total weight).
        point.iter_mut().take(1).for_each(|level| {
            *level = problem.starting_level() * design.marginals().weight().sqrt()
        });
        let state = dense.evaluate(&working, &point);
        let curvature = dense.curvature(&state, &working);
        let solution = point.clone();
        let mut path = Self {
            problem,
            design,
            dense,
            alpha,
            free: working.len(),
            working,
            resting,
            point,
            state,
            curvature,
            solution,
        };
        path.descend(0.0, FINE)?;
        path.measure_resting();
        Ok(path)
    }

    /// At the start of the path, the smallest λ that keeps the lasso there.
    pub fn lambda_max(&self) -> f64 {
        2.0 * self
            .resting
            .iter()
            .map(|(_, slope)| slope.abs())
            .fold(0.0, f64::max)
    }

    /// The information in an average row and equation.
    pub fn mean_information(&self) -> f64 {
        self.state.information / self.design.marginals().weight() / self.dense.equations as f64
    }

    pub fn predictors(&self) -> Vec<LinearPredictor> {
        let mut coefficients = Matrix::zeros(self.dense.columns.len(), self.dense.equations);
        self.working
            .iter()
            .zip(&self.solution)
            .for_each(|(&(equation, column), &value)| coefficients[(column, equation)] = value);
        (0..self.dense.equations)
            .map(|equation| self.design.predictor(coefficients.column(equation)))
            .collect()
    }

    /// Moves to the optimum at a positive λ.
    pub fn solve(&mut self, lambda: f64, tolerance: f64) -> Result<(), Error> {
        let threshold = lambda * self.alpha / 2.0;
        self.admit(threshold)?;
        loop {
            self.descend(lambda, tolerance)?;
            self.measure_resting();
            if !self.admit(threshold)? {
                return Ok(());
            }
        }
    }

    fn measure_resting(&mut self) {
        let coordinates: Vec<Coordinate> = self
            .resting
            .iter()
            .map(|(coordinate, _)| *coordinate)
            .collect();
        if !coordinates.is_empty() {
            self.resting = coordinates
                .iter()
                .copied()
                .zip(self.dense.slope(&self.state, &coordinates))
                .collect();
        }
    }

    /// If some resting coefficient wants to move, brings it into play with the next most eager.
    fn admit(&mut self, threshold: f64) -> Result<bool, Error> {
        let eager = self
            .resting
            .iter()
            .filter(|(_, slope)| slope.abs() > threshold)
            .count();
        if eager == 0 {
            return Ok(false);
        }
        self.resting.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let is_small = self.working.len() + self.resting.len() <= SMALL;
        let wanted = if is_small || self.alpha == 0.0 {
            usize::MAX
        } else {
            eager.min(self.working.len() + 32) + 32
        };
        // Idle coefficients make room, and the next check wakes any that should not have left.
        let is_idle = |at: usize| {
            at >= self.free && self.point[at] == 0.0 && self.state.slope[at].abs() < 0.7 * threshold
        };
        let (idle, kept): (Vec<usize>, Vec<usize>) =
            (0..self.working.len()).partition(|&at| is_idle(at));
        let entering: Vec<(Coordinate, f64)> = self
            .resting
            .drain(..wanted.min(self.resting.len()))
            .collect();
        self.resting.extend(
            idle.iter()
                .map(|&at| (self.working[at], self.state.slope[at])),
        );
        self.point = kept
            .iter()
            .map(|&at| self.point[at])
            .chain(entering.iter().map(|_| 0.0))
            .collect();
        let stay = kept
            .iter()
            .map(|&at| (self.working[at], self.state.slope[at]));
        (self.working, self.state.slope) = stay.chain(entering).unzip();
        check_side(self.working.len()).map_err(|failure| self.problem.schema.explain(failure))?;
        self.curvature = self.dense.curvature(&self.state, &self.working);
        Ok(true)
    }

    /// Finds the optimum over the working set.
    fn descend(&mut self, lambda: f64, tolerance: f64) -> Result<(), Error> {
        let mut last_size = f64::INFINITY;
        let mut is_fresh = false;
        for _ in 0..MAX_STEPS {
            core_linalg::checkpoint();
            let target = proximal_step(
                &self.curvature,
                &self.state.slope,
                &self.point,
                self.free,
                (lambda, self.alpha),
            );
            let step = target.as_ref().ok().map(|target| {
                target
                    .iter()
                    .zip(&self.point)
                    .map(|(new, old)| new - old)
                    .collect::<Vec<_>>()
            });
            let pushed = step
                .as_ref()
                .map(|step| product(self.curvature.as_ref(), as_column(step)));
            let size = step
                .as_ref()
                .zip(pushed.as_ref())
                .map(|(step, pushed)| dot(step, pushed.values()) / self.state.information);
            match (target, step.zip(pushed), size) {
                (Ok(target), _, Some(size)) if size <= tolerance => {
                    self.solution = target;
                    return Ok(());
                }
                (_, Some((step, pushed)), Some(size))
                    if is_fresh || size < CONTRACTION * last_size =>
                {
                    let share = self
                        .search_along(&step, &pushed, lambda)
                        .ok_or(NOT_CONVERGED)?;
                    (last_size, is_fresh) = (if share < 1.0 { 0.0 } else { size }, false);
                }
                _ if is_fresh => break,
                _ => {
                    (self.curvature, is_fresh) =
                        (self.dense.curvature(&self.state, &self.working), true)
                }
            }
        }
        Err(NOT_CONVERGED)
    }

    /// Takes the step, halved until the objective does not rise, and returns the share taken. `pushed` is curvature × step.
    fn search_along(&mut self, step: &[f64], pushed: &Matrix, lambda: f64) -> Option<f64> {
        let objective = |state: &State, point: &[f64]| {
            let penalty = |b: &f64| self.alpha * b.abs() + (1.0 - self.alpha) * b * b;
            state.deviance + lambda * point[self.free..].iter().map(penalty).sum::<f64>()
        };
        let ceiling = objective(&self.state, &self.point)
            + OBJECTIVE_ROUNDING * (objective(&self.state, &self.point) + self.state.information);
        let (share, point, state) = (0..MAX_HALVINGS)
            .map(|halvings| 0.5_f64.powi(halvings))
            .find_map(|share| {
                let point: Vec<f64> = self
                    .point
                    .iter()
                    .zip(step)
                    .map(|(old, step)| old + share * step)
                    .collect();
                let state = self.dense.evaluate(&self.working, &point);
                (objective(&state, &point) <= ceiling).then_some((share, point, state))
            })?;
        // The BFGS correction makes the curvature exact along the step, which is where the next λ leads.
        let felt: Vec<f64> = self
            .state
            .slope
            .iter()
            .zip(&state.slope)
            .map(|(old, new)| (old - new) / share)
            .collect();
        let actual = dot(&felt, step);
        let assumed = dot(pushed.values(), step);
        if actual > 0.1 * assumed {
            add_product(
                self.curvature.as_mut(),
                actual.recip(),
                as_column(&felt),
                as_column(&felt).transpose(),
            );
            add_product(
                self.curvature.as_mut(),
                -assumed.recip(),
                pushed.as_ref(),
                pushed.as_ref().transpose(),
            );
        }
        (self.point, self.state) = (point, state);
        Some(share)
    }
}
