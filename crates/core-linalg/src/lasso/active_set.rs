//! The elastic net at one λ, by exact steps on the set of non-zero coefficients.
//!
//! With their signs s fixed, the active coefficients solve (ZᵀZ + rI)b = Zᵀy − ts. The solver walks
//! toward that point, drops any coefficient that reaches zero on the way, then admits columns that
//! break the optimality conditions. Unlike coordinate descent it is not slowed by correlation.
//! Cost: O(a²) a change of set. Invariant: the objective never rises.

use std::cmp::Reverse;

use super::quadratic::Quadratic;
use super::{NOT_CONVERGED, Penalty, Solution};
use crate::growing_cholesky::GrowingCholesky;
use crate::{Cholesky, Failure};

/// How closely, relative to the threshold, the optimality conditions must hold.
const TOLERANCE: f64 = 1e-9;

/// A column with less than this share of its square left unexplained depends on the active ones.
const DEPENDENT: f64 = 1e-12;

#[derive(Clone)]
pub(super) struct ActiveSet {
    columns: Vec<usize>,
    coefficients: Vec<f64>,
    signs: Vec<f64>,
    /// Of the active block of ZᵀZ + ridge·I.
    factor: GrowingCholesky,
    ridge: f64,
    is_active: Vec<bool>,
    norms: std::sync::Arc<[f64]>,
    response_norm: f64,
}

impl ActiveSet {
    /// The empty set, given the diagonal of ZᵀZ and yᵀy.
    pub fn new(squares: Vec<f64>, response_squares: f64) -> Self {
        Self {
            columns: Vec::new(),
            coefficients: Vec::new(),
            signs: Vec::new(),
            factor: GrowingCholesky::default(),
            ridge: 0.0,
            is_active: vec![false; squares.len()],
            norms: squares.iter().map(|squares| squares.sqrt()).collect(),
            response_norm: response_squares.sqrt(),
        }
    }

    /// Starts an empty set from these non-zero coefficients.
    pub fn resume(
        &mut self,
        quadratic: &impl Quadratic,
        columns: Vec<usize>,
        coefficients: Vec<f64>,
        penalty: Penalty,
    ) {
        columns.iter().for_each(|&j| self.is_active[j] = true);
        self.signs = coefficients
            .iter()
            .map(|coefficient| coefficient.signum())
            .collect();
        (self.columns, self.coefficients) = (columns, coefficients);
        self.refactor(quadratic, penalty.ridge);
    }

    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    pub fn solution(&self) -> Solution {
        self.columns
            .iter()
            .copied()
            .zip(self.coefficients.iter().copied())
            .collect()
    }

    /// Moves to the optimum over the candidates. `gradient` holds Zᵀ(y − Zb) at the active columns
    /// before, and at all the candidates after.
    pub fn solve(
        &mut self,
        quadratic: &impl Quadratic,
        penalty: Penalty,
        gradient: &mut [f64],
    ) -> Result<(), Failure> {
        if penalty.ridge != self.ridge {
            self.refactor(quadratic, penalty.ridge);
        }
        let mut entering = Vec::new();
        for _ in 0..200 + 10 * quadratic.candidates().len() {
            crate::checkpoint();
            self.admit(quadratic, &entering, gradient);
            self.descend(self.imbalances(penalty, gradient));
            quadratic.gradient(&self.columns, &self.coefficients, gradient);
            let slack = self.slack(penalty);
            let is_balanced = self
                .imbalances(penalty, gradient)
                .iter()
                .zip(&self.columns)
                .all(|(gap, &j)| gap.abs() <= slack(j));
            // An unbalanced set takes another step first, which refines the last.
            entering = if is_balanced {
                self.violators(quadratic.candidates(), penalty, gradient)
            } else {
                Vec::new()
            };
            if is_balanced && entering.is_empty() {
                return Ok(());
            }
        }
        Err(NOT_CONVERGED)
    }

    /// The inactive columns among `candidates` that break |gⱼ| ≤ t, worst first.
    pub fn violators(
        &self,
        candidates: &[usize],
        penalty: Penalty,
        gradient: &[f64],
    ) -> Vec<usize> {
        let slack = self.slack(penalty);
        let excess = |j: usize| gradient[j].abs() - penalty.threshold;
        let mut violators: Vec<usize> = candidates
            .iter()
            .copied()
            .filter(|&j| excess(j) > slack(j) && !self.is_active[j])
            .collect();
        // Only the leading bits count, so that of two copies of a column the earlier enters, whatever their rounding.
        violators.sort_by_key(|&j| (Reverse((excess(j) / self.norms[j]).to_bits() >> 32), j));
        violators
    }

    /// How far a column's condition may be missed: the tolerance, and the rounding in its gradient.
    fn slack(&self, penalty: Penalty) -> impl Fn(usize) -> f64 {
        let fitted: f64 = self
            .columns
            .iter()
            .zip(&self.coefficients)
            .map(|(&j, b)| b.abs() * self.norms[j])
            .sum();
        let rounding = 16.0 * f64::EPSILON * (self.response_norm + fitted);
        move |j| TOLERANCE * penalty.threshold + rounding * self.norms[j]
    }

    /// gⱼ − r·bⱼ − t·sⱼ for each active column.
    fn imbalances(&self, penalty: Penalty, gradient: &[f64]) -> Vec<f64> {
        let terms = self.columns.iter().zip(&self.coefficients).zip(&self.signs);
        terms
            .map(|((&j, b), sign)| gradient[j] - penalty.ridge * b - penalty.threshold * sign)
            .collect()
    }

    /// Adds some violators at zero. Several at once save gradients; too many mostly leave again.
    fn admit(&mut self, quadratic: &impl Quadratic, violators: &[usize], gradient: &[f64]) {
        let room = 4 + self.columns.len() / 8;
        for (rank, &j) in violators.iter().take(room).enumerate() {
            let square = self.norms[j] * self.norms[j] + self.ridge;
            let mut row = self
                .factor
                .next_row(quadratic.products(&self.columns, j), square);
            let is_dependent = row.remainder <= DEPENDENT * square;
            if is_dependent && rank > 0 {
                continue;
            }
            // A dependent column can only replace an active one. A tiny pivot sends the step along
            // the direction that leaves the fit unchanged, until some coefficient reaches zero.
            row.remainder = row.remainder.max(DEPENDENT * square);
            self.factor.push(row);
            self.columns.push(j);
            self.coefficients.push(0.0);
            self.signs.push(gradient[j].signum());
            self.is_active[j] = true;
            if is_dependent {
                break;
            }
        }
    }

    /// Takes Newton steps, each as far as the signs allow, until one is taken whole.
    fn descend(&mut self, mut imbalances: Vec<f64>) {
        loop {
            let mut step = imbalances.clone();
            self.factor.solve(&mut step);
            // The share of the step at which each coefficient would reach zero.
            let reach = |at: usize| {
                if step[at] * self.signs[at] < 0.0 {
                    -self.coefficients[at] / step[at]
                } else {
                    f64::INFINITY
                }
            };
            let share = (0..step.len()).map(reach).fold(1.0, f64::min);
            let leaving: Vec<usize> = (0..step.len()).filter(|&at| reach(at) <= share).collect();
            crate::add_scaled(&mut self.coefficients, share, &step);
            imbalances
                .iter_mut()
                .for_each(|imbalance| *imbalance *= 1.0 - share);
            for &at in leaving.iter().rev() {
                self.is_active[self.columns.remove(at)] = false;
                self.coefficients.remove(at);
                self.signs.remove(at);
                self.factor.remove(at);
                imbalances.remove(at);
            }
            if share >= 1.0 {
                return;
            }
        }
    }

    /// Factors the active block for a new ridge term. If that is singular, the set starts afresh.
    fn refactor(&mut self, quadratic: &impl Quadratic, ridge: f64) {
        self.ridge = ridge;
        match Cholesky::new(quadratic.block(&self.columns).as_ref(), ridge) {
            Ok(factor) => self.factor = GrowingCholesky::from_factor(&factor, self.columns.len()),
            Err(_) => {
                self.factor = GrowingCholesky::default();
                self.is_active.fill(false);
                self.columns.clear();
                self.coefficients.clear();
                self.signs.clear();
            }
        }
    }
}
