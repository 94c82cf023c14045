//! The dual problem by decomposition: optimise the rows that most violate their conditions, then update the others' slopes.
//!
//! The working set's kernel is the only cache, so memory is O(nk) plus 8 MB. Rows that have settled at a limit are set
//! aside, and brought up to date before the end. Cost: O(nk) for each variable that moves in a round.
//! Invariant: at the solution no two rows violate the optimality conditions by more than the tolerance.

use core_linalg::{MatRef, Matrix};
use risk::Error;

use super::smo::Variables;
use crate::kernel::ScaledKernel;
use crate::points::Points;

/// Rows optimised together. Their kernel matrix takes 8 MB, about what a processor's last cache holds.
const WORKING_SET: usize = 1024;

/// In units of the margin, as in LIBSVM.
const TOLERANCE: f64 = 1e-3;

/// Solving one working set to the end is wasted, since the other rows will move it again.
const STEPS_PER_ROUND: usize = 20 * WORKING_SET;

/// The steps allowed: this many for each row, and at least [`LEAST_STEPS`].
const STEPS_PER_ROW: usize = 200;
const LEAST_STEPS: usize = 5_000_000;

/// A hard margin narrower than this share of the rows' spread counts as none.
const NARROWEST_MARGIN: f64 = 1e-4;

pub(super) const NOT_CONVERGED: Error = Error::NotConverged {
    solver: "the support vector machine",
    remedy: "standardise the columns, or lower the cost",
};

pub(super) struct Solution {
    /// αy for each row.
    pub beta: Vec<f64>,
    pub offset: f64,
    /// βᵀKβ.
    pub squared_norm: f64,
}

struct Solver<'a> {
    kernel: &'a ScaledKernel,
    x: MatRef<'a, f64>,
    signs: &'a [f64],
    variables: Variables,
    active: Vec<usize>,
    /// Rows set aside, each lot with β as it was when their slopes were last right.
    shelved: Vec<(Vec<usize>, Vec<f64>)>,
}

/// Solves for rows with these signs, and each α at most its cost; infinite costs make a hard margin.
pub(super) fn solve(
    kernel: &ScaledKernel,
    x: MatRef<'_, f64>,
    signs: &[f64],
    costs: &[f64],
) -> Result<Solution, Error> {
    let limits = signs
        .iter()
        .zip(costs)
        .map(|(sign, cost)| ((sign * cost).min(0.0), (sign * cost).max(0.0)))
        .collect();
    let variables = Variables {
        beta: vec![0.0; signs.len()],
        slope: signs.to_vec(),
        limits,
    };
    let mut solver = Solver {
        kernel,
        x,
        signs,
        variables,
        active: (0..signs.len()).collect(),
        shelved: Vec::new(),
    };
    let mut working = Vec::new();
    let mut block = Matrix::default();
    let mut steps = 0;
    while steps < LEAST_STEPS.max(STEPS_PER_ROW * signs.len()) {
        core_linalg::checkpoint();
        let (highest, lowest) = solver.variables.extremes(&solver.active);
        if highest - lowest < TOLERANCE {
            if solver.shelved.is_empty() {
                return Ok(solver.finish(highest, lowest));
            }
            solver.unshelve();
            continue;
        }
        solver.shelve(highest, lowest);
        let chosen = solver.choose(&working);
        if chosen != working {
            block = kernel.matrix(&Points::new(x, &chosen), x, &chosen)?;
            working = chosen;
        }
        // Solving a small part finely is wasted while the rest still move.
        let fineness = if working.len() == solver.active.len() {
            0.0
        } else {
            0.1 * (highest - lowest)
        };
        let mut part = solver.variables.select(&working);
        steps +=
            part.optimize(&block, fineness.max(0.9 * TOLERANCE), STEPS_PER_ROUND) + WORKING_SET;
        let before = solver.variables.beta.clone();
        working
            .iter()
            .zip(part.beta)
            .for_each(|(&row, beta)| solver.variables.beta[row] = beta);
        solver.update(&solver.active.clone(), &before);
        if costs[0].is_infinite() {
            solver.check_separable(&block)?;
        }
        if core_linalg::first_non_finite(&solver.variables.slope).is_some() {
            break;
        }
    }
    Err(NOT_CONVERGED)
}

impl Solver<'_> {
    /// The worst violators on each side, after the free rows of the last set, which stop the solver from zigzagging.
    fn choose(&self, last: &[usize]) -> Vec<usize> {
        let variables = &self.variables;
        if self.active.len() <= WORKING_SET {
            return self.active.clone();
        }
        let mut is_chosen = vec![false; self.signs.len()];
        let is_free = |row: &usize| variables.can_rise(*row) && variables.can_fall(*row);
        let mut chosen: Vec<usize> = last
            .iter()
            .rev()
            .copied()
            .filter(is_free)
            .take(WORKING_SET / 2)
            .collect();
        chosen.reverse();
        let each = (WORKING_SET - chosen.len()) / 2;
        for (direction, can) in [
            (-1.0, Variables::can_rise as fn(&Variables, usize) -> bool),
            (1.0, Variables::can_fall),
        ] {
            chosen.iter().for_each(|&row| is_chosen[row] = true);
            let open = self
                .active
                .iter()
                .filter(|&&row| !is_chosen[row] && can(variables, row));
            let mut ranked: Vec<(f64, usize)> = open
                .map(|&row| (direction * variables.slope[row], row))
                .collect();
            if ranked.len() > each {
                ranked.select_nth_unstable_by(each, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            }
            chosen.extend(ranked.into_iter().take(each).map(|(_, row)| row));
        }
        chosen
    }

    /// Brings these rows' slopes up to date from when β was `before`.
    fn update(&mut self, rows: &[usize], before: &[f64]) {
        let beta = &self.variables.beta;
        let (moved, changes): (Vec<usize>, Vec<f64>) = (0..beta.len())
            .filter(|&row| beta[row] != before[row])
            .map(|row| (row, beta[row] - before[row]))
            .unzip();
        let sums = self
            .kernel
            .sums(&Points::new(self.x, &moved), &changes, self.x, rows);
        rows.iter()
            .zip(sums)
            .for_each(|(&row, sum)| self.variables.slope[row] -= sum);
    }

    /// Sets aside the rows that no other could now pair with, once they are many.
    fn shelve(&mut self, highest: f64, lowest: f64) {
        let variables = &self.variables;
        let could_move = |&row: &usize| {
            (variables.can_rise(row) && variables.slope[row] >= lowest)
                || (variables.can_fall(row) && variables.slope[row] <= highest)
        };
        let (moving, settled): (Vec<usize>, Vec<usize>) =
            self.active.iter().copied().partition(could_move);
        // Only close to the optimum do settled rows tend to stay so.
        if self.active.len() > WORKING_SET
            && highest - lowest < 1.0
            && 4 * settled.len() > self.active.len()
        {
            self.shelved.push((settled, variables.beta.clone()));
            self.active = moving;
        }
    }

    fn unshelve(&mut self) {
        for (rows, before) in std::mem::take(&mut self.shelved) {
            self.update(&rows, &before);
        }
        self.active = (0..self.signs.len()).collect();
    }

    fn squared_norm(&self) -> f64 {
        let Variables { beta, slope, .. } = &self.variables;
        (0..beta.len())
            .map(|row| beta[row] * (self.signs[row] - slope[row]))
            .sum()
    }

    /// Any feasible β bounds the margin by ‖w‖/Σα, which falls without limit when the classes overlap.
    fn check_separable(&self, block: &Matrix) -> Result<(), Error> {
        let total: f64 = self.variables.beta.iter().map(|beta| beta.abs()).sum();
        let spread = (0..block.nrows())
            .map(|at| block[(at, at)] + block[(0, 0)] - 2.0 * block[(at, 0)])
            .fold(0.0, f64::max);
        let is_open = self.squared_norm() > (NARROWEST_MARGIN * total).powi(2) * spread;
        if is_open {
            Ok(())
        } else {
            Err(Error::Inseparable)
        }
    }

    fn finish(self, highest: f64, lowest: f64) -> Solution {
        let variables = &self.variables;
        let free: Vec<usize> = (0..self.signs.len())
            .filter(|&row| variables.can_rise(row) && variables.can_fall(row))
            .collect();
        let offset = match free.len() {
            0 => highest.midpoint(lowest),
            count => free.iter().map(|&row| variables.slope[row]).sum::<f64>() / count as f64,
        };
        Solution {
            offset,
            squared_norm: self.squared_norm(),
            beta: self.variables.beta,
        }
    }
}
