//! The elastic net over the dense columns and any number of factors, by backfitting.
//!
//! A sweep solves for each factor in turn, together with the dense columns, so that neither the intercept nor a column
//! that is constant within levels slows it. One factor needs one sweep. Cost: O(nq + Lm) a sweep, for q factors.
//! Invariant: an accelerated sweep is kept only if it does not raise the objective.

use super::anderson::Anderson;
use super::design::LevelDesign;
use super::elimination::{DenseBlock, FactorBlock, NOT_CONVERGED};
use crate::products::row_squares;
use crate::{Cholesky, Failure, Matrix, add_scaled, as_column, dot, product};

/// Crossed factors take tens of sweeps and nested ones hundreds, so this many mean that the iteration has stalled.
const MAX_SWEEPS: usize = 20_000;

/// The objective is a sum over the rows, and is known to about this share of the response's sum of squares.
const OBJECTIVE_ROUNDING: f64 = 1e-13;

/// Where some levels add up to others, the lasso can trade their effects without changing the fit. If their penalties
/// tie to within this share, sweeps would creep along that trade for thousands of rounds, and either end will do.
const NEAR_TIE: f64 = 1e-3;

/// Looking for such a tie costs about a sweep, so it is done once in this many.
const SWEEPS_PER_TIE_CHECK: usize = 8;

/// Where some levels add up to others only the ridge term decides between them, so the error is a sweep's move divided by
/// the share that it shrinks. Sweeps go on past the tolerance while the error could be this many times larger.
const MOST_AMPLIFICATION: f64 = 1e3;

/// That aim may lie below rounding, so it is given up after a few times the accelerator's memory.
const POLISHING_SWEEPS: usize = 30;

/// XᵀWX and XᵀWz for a [`LevelDesign`], without the blocks between factors, which are applied from the rows.
pub struct NormalEquations<'a> {
    design: &'a LevelDesign,
    weights: Vec<f64>,
    /// Among the dense columns.
    gram: Matrix,
    blocks: Vec<FactorBlock>,
    cross: Vec<f64>,
    response_norm: f64,
}

impl<'a> NormalEquations<'a> {
    /// For minimising Σw(z − η)², given each row's w and wz. Tolerances are relative to `response_norm`, about √Σwz².
    pub fn new(
        design: &'a LevelDesign,
        weights: Vec<f64>,
        weighted_response: &[f64],
        response_norm: f64,
    ) -> Self {
        let mut weighted = design.dense.clone();
        for j in 0..weighted.ncols() {
            weighted
                .column_mut(j)
                .iter_mut()
                .zip(&weights)
                .for_each(|(value, weight)| *value *= weight);
        }
        let mut gram = product(design.dense.as_ref().transpose(), weighted.as_ref());
        gram.mirror_lower();
        let blocks = design
            .factors
            .iter()
            .map(|factor| FactorBlock::new(factor, &weights, &weighted))
            .collect();
        Self {
            design,
            weights,
            gram,
            blocks,
            cross: design.products(weighted_response),
            response_norm,
        }
    }

    /// Moves the coefficients to the optimum under the elastic-net penalty. An infinite λ fits the unpenalised columns
    /// alone, from coefficients that are zero elsewhere. Sweeps end when one moves the fit by under `tolerance`.
    ///
    /// # Errors
    /// [`Failure::NotConverged`] or [`Failure::Singular`].
    pub fn minimize(
        &mut self,
        coefficients: &mut [f64],
        lambda: f64,
        alpha: f64,
        tolerance: f64,
    ) -> Result<(), Failure> {
        self.set_penalty(lambda, alpha);
        if let [block] = &mut self.blocks[..] {
            let (cross, level_cross) = self.cross.split_at(self.gram.ncols());
            let (slopes, effects) = coefficients.split_at_mut(self.gram.ncols());
            let dense = DenseBlock {
                gram: &self.gram,
                cross,
                free: self.design.free,
                response_norm: self.response_norm,
                refine: false,
            };
            return block.minimize(dense, level_cross, slopes, effects);
        }

        // A sweep begins by solving for the dense columns and the first factor, so the other factors are its state.
        let state = self.design.factors[1].effects.start;
        let inverses = self.blocks[1..].iter().flat_map(|block| &block.inverses);
        let norms: Vec<f64> = inverses
            .map(|&inverse| {
                if inverse > 0.0 {
                    inverse.sqrt().recip()
                } else {
                    0.0
                }
            })
            .collect();
        let limit = (tolerance * self.response_norm).powi(2);
        let aim = limit
            * (MOST_AMPLIFICATION * self.least_shrinkage(alpha))
                .min(1.0)
                .powi(2);
        // The sweep at which the tolerance was met.
        let mut polishing: Option<usize> = None;
        let mut anderson = Anderson::default();
        let mut objective = f64::INFINITY;
        let mut proposal: Option<Vec<f64>> = None;
        for sweeps in 1..=MAX_SWEEPS {
            crate::checkpoint();
            let mut start = coefficients.to_vec();
            let is_accelerated = proposal.is_some();
            if let Some(proposal) = proposal.take() {
                start[state..].copy_from_slice(&proposal);
            }
            let mut end = start.clone();
            let reached = match self.sweep(&mut end, polishing.is_some()) {
                Ok(squares) => squares + self.design.penalty(&end, lambda, alpha),
                // A wild proposal is refused like any other that does not pay.
                Err(_) if is_accelerated => f64::INFINITY,
                Err(failure) => return Err(failure),
            };
            let is_no_worse =
                reached <= objective + OBJECTIVE_ROUNDING * self.response_norm.powi(2);
            if is_accelerated && !is_no_worse {
                anderson = Anderson::default();
                continue;
            }
            objective = reached;
            coefficients.copy_from_slice(&end);
            let moves: Vec<f64> = (state..end.len())
                .map(|at| (end[at] - start[at]) * norms[at - state])
                .collect();
            let moved = dot(&moves, &moves);
            match polishing {
                Some(since) if moved <= aim || sweeps >= since + POLISHING_SWEEPS => return Ok(()),
                None if moved <= limit && aim == limit => return Ok(()),
                None if moved <= limit => {
                    polishing = Some(sweeps);
                    anderson = Anderson::default();
                    continue;
                }
                _ => {}
            }
            if alpha == 1.0
                && sweeps % SWEEPS_PER_TIE_CHECK == 0
                && self.is_near_tie(coefficients, limit)?
            {
                return Ok(());
            }
            proposal = anderson.propose(&end[state..], &moves);
        }
        Err(NOT_CONVERGED)
    }

    /// The least share by which the ridge term shrinks a penalised level; 1 if there is no such term.
    fn least_shrinkage(&self, alpha: f64) -> f64 {
        let mut least: f64 = 1.0;
        for (block, factor) in self.blocks.iter().zip(&self.design.factors) {
            for (level, scale) in factor.scales.iter().enumerate() {
                if alpha < 1.0 && scale.is_some_and(|scale| scale > 0.0) {
                    least = least.min(1.0 - block.weights[level] * block.inverses[level]);
                }
            }
        }
        least
    }

    fn set_penalty(&mut self, lambda: f64, alpha: f64) {
        for (block, factor) in self.blocks.iter_mut().zip(&self.design.factors) {
            block.set_penalty(factor, lambda, alpha);
        }
    }

    /// Solves for each factor in turn, and returns Σw(z − η)² − Σwz² at the end.
    fn sweep(&mut self, coefficients: &mut [f64], refine: bool) -> Result<f64, Failure> {
        let width = self.gram.ncols();
        let push = |cross: &mut [f64], sign: f64, block: &FactorBlock, effects: &[f64]| {
            (0..width).for_each(|j| cross[j] += sign * dot(block.totals.column(j), effects));
        };
        // Each row's sum of effects, and the dense columns' products with the response less those sums.
        let mut sums = vec![0.0; self.weights.len()];
        let mut cross = self.cross[..width].to_vec();
        for (block, factor) in self.blocks.iter().zip(&self.design.factors).skip(1) {
            factor.add_effects(&mut sums, 1.0, &coefficients[factor.effects.clone()]);
            push(
                &mut cross,
                -1.0,
                block,
                &coefficients[factor.effects.clone()],
            );
        }
        for (index, (block, factor)) in self.blocks.iter_mut().zip(&self.design.factors).enumerate()
        {
            let (slopes, effects) = coefficients.split_at_mut(width);
            let effects = &mut effects[factor.effects.start - width..factor.effects.end - width];
            if index > 0 {
                factor.add_effects(&mut sums, -1.0, effects);
                push(&mut cross, 1.0, block, effects);
            }
            let mut level_cross = factor.totals(
                sums.iter()
                    .zip(&self.weights)
                    .map(|(sum, weight)| -sum * weight),
            );
            add_scaled(&mut level_cross, 1.0, &self.cross[factor.effects.clone()]);
            let dense = DenseBlock {
                gram: &self.gram,
                cross: &cross,
                free: self.design.free,
                response_norm: self.response_norm,
                refine,
            };
            block.minimize(dense, &level_cross, slopes, effects)?;
            factor.add_effects(&mut sums, 1.0, effects);
            push(&mut cross, -1.0, block, effects);
        }
        let (slopes, effects) = coefficients.split_at(width);
        let dense_squares = dot(
            product(self.gram.as_ref(), as_column(slopes)).values(),
            slopes,
        );
        sums.iter_mut().for_each(|sum| *sum *= *sum);
        Ok(dense_squares + dot(&sums, &self.weights)
            - 2.0 * (dot(&cross, slopes) + dot(&self.cross[width..], effects)))
    }

    /// Whether one more sweep would only trade effects whose penalties nearly tie, changing Σwη² by under `limit`.
    fn is_near_tie(&mut self, coefficients: &[f64], limit: f64) -> Result<bool, Failure> {
        let mut change = coefficients.to_vec();
        self.sweep(&mut change, false)?;
        add_scaled(&mut change, -1.0, coefficients);
        let is_slight = self
            .blocks
            .iter()
            .zip(&self.design.factors)
            .all(|(block, factor)| {
                change[factor.effects.clone()]
                    .iter()
                    .enumerate()
                    .all(|(level, change)| {
                        let is_free = block.thresholds[level] == 0.0;
                        is_free
                            || change.abs() * block.weights[level]
                                <= NEAR_TIE * block.thresholds[level]
                    })
            });
        let squares = || {
            self.design
                .evaluate(&change)
                .iter()
                .zip(&self.weights)
                .map(|(eta, w)| w * eta * eta)
                .sum::<f64>()
        };
        Ok(is_slight && squares() <= limit)
    }

    /// The diagonal of the ridge hat matrix; `None` with several factors, whose inverse has no such structure.
    pub(super) fn ridge_hat_values(&mut self, lambda: f64) -> Option<Vec<f64>> {
        self.set_penalty(lambda, 0.0);
        let [block] = &mut self.blocks[..] else {
            return None;
        };
        let dense = &self.design.dense;
        let codes = &self.design.factors[0].codes;
        let inverses = block.inverses.clone();
        let mut curvature =
            block.curvature(&self.gram, dense.ncols(), |level| inverses[level] > 0.0);
        (self.design.free..dense.ncols()).for_each(|j| curvature[(j, j)] += lambda);
        // A row's leverage is its level's, plus that of what its level leaves of its dense columns.
        let mut remainders = dense.clone();
        for j in 0..dense.ncols() {
            let means: Vec<f64> = block
                .totals
                .column(j)
                .iter()
                .zip(&inverses)
                .map(|(total, inverse)| total * inverse)
                .collect();
            self.design.factors[0].add_effects(remainders.column_mut(j), -1.0, &means);
        }
        Cholesky::new(curvature.as_ref(), 0.0)
            .ok()?
            .whiten(remainders.as_mut().transpose_mut());
        let rows = row_squares(&remainders)
            .into_iter()
            .zip(codes)
            .zip(&self.weights);
        Some(
            rows.map(|((leverage, &code), weight)| weight * (leverage + inverses[code as usize]))
                .collect(),
        )
    }

    /// Each penalised column's sum of squares, as standardised, less what the unpenalised dense columns explain.
    /// A dense column also loses what the largest unpenalised factor explains.
    pub(super) fn projected_squares(&mut self) -> Result<Vec<f64>, Failure> {
        self.set_penalty(f64::INFINITY, 1.0);
        let free: Vec<usize> = (0..self.design.free).collect();
        let width = self.gram.ncols();
        // `cross` has a column for each of the `squares`, with its products with the unpenalised dense columns.
        let project =
            |products: &Matrix, cross: &Matrix, squares: Vec<f64>| -> Result<Vec<f64>, Failure> {
                let (kept, factor) = crate::problem::independent(&products.select(&free, &free))?;
                let mut whitened = cross.select(&kept, &(0..squares.len()).collect::<Vec<_>>());
                factor.whiten(whitened.as_mut());
                let explained = |at: usize| dot(whitened.column(at), whitened.column(at));
                Ok(squares
                    .iter()
                    .enumerate()
                    .map(|(at, squares)| (squares - explained(at)).max(0.0))
                    .collect())
            };
        let products = match self
            .blocks
            .iter_mut()
            .find(|block| block.thresholds.contains(&0.0))
        {
            Some(block) => {
                let thresholds = block.thresholds.clone();
                block.curvature(&self.gram, width, |level| thresholds[level] == 0.0)
            }
            None => self.gram.clone(),
        };
        let mut squares = project(&products, &products, products.diagonal())?;
        for block in &self.blocks {
            let cross = Matrix::from_view(block.totals.as_ref().subcols(0, free.len()).transpose());
            squares.extend(project(&self.gram, &cross, block.weights.clone())?);
        }
        Ok(self
            .design
            .penalized()
            .map(|(at, _, scale)| squares[at] / (scale * scale))
            .collect())
    }
}
