//! A path of penalised fits with terms of many levels, for any loss and for least squares.
//!
//! Each λ starts from the line through the last two solutions. Cost: one solve a λ.
//! Invariant: the starting points change the time taken, and not the optimum.

use super::backfitting::NormalEquations;
use super::design::LevelDesign;
use crate::{Failure, LinearPredictor, Sample, dot, lambda_stages};

impl LevelDesign {
    /// The function at each positive λ, in the order given, plus `shift`.
    ///
    /// `start` is the unpenalised columns' fit, which the lasso leaves at `lambda_max`. `solve` moves coefficients to the
    /// optimum at a λ.
    ///
    /// # Errors
    /// Those of `solve`.
    pub fn path<E>(
        &self,
        start: &[f64],
        shift: f64,
        lambda_max: f64,
        alpha: f64,
        lambdas: &[f64],
        mut solve: impl FnMut(&mut [f64], f64) -> Result<(), E>,
    ) -> Result<Vec<LinearPredictor>, E> {
        let top = if alpha > 0.0 {
            lambda_max / alpha
        } else {
            f64::INFINITY
        };
        let mut predictors = vec![self.predictor(start, shift); lambdas.len()];
        let mut last = (top, start.to_vec());
        let mut before = (f64::INFINITY, start.to_vec());
        for lambda in lambda_stages(top, lambdas) {
            // A longer stride than the last one would magnify that one's errors.
            let stride = if before.0.is_finite() {
                ((last.0 - lambda) / (before.0 - last.0)).min(1.0)
            } else {
                0.0
            };
            let extrapolate = |(&last, &before): (&f64, &f64)| {
                let next = last + stride * (last - before);
                // The lasso's coefficients stop at zero.
                if alpha > 0.0 && next * last <= 0.0 {
                    0.0
                } else {
                    next
                }
            };
            let mut coefficients: Vec<f64> =
                last.1.iter().zip(&before.1).map(extrapolate).collect();
            solve(&mut coefficients, lambda)?;
            for (predictor, _) in predictors
                .iter_mut()
                .zip(lambdas)
                .filter(|(_, wanted)| **wanted == lambda)
            {
                *predictor = self.predictor(&coefficients, shift);
            }
            before = std::mem::replace(&mut last, (lambda, coefficients));
        }
        Ok(predictors)
    }
}

/// Penalised least squares on a [`LevelDesign`]: the counterpart of [`Problem`](crate::Problem).
pub struct LevelProblem<'a> {
    design: &'a LevelDesign,
    equations: NormalEquations<'a>,
    /// The unpenalised columns' fit to the centred response.
    start: Vec<f64>,
    centre: f64,
    lambda_max: f64,
}

impl<'a> LevelProblem<'a> {
    /// The tolerance for a model that is kept: ten times what a solve for one factor may leave as rounding.
    pub const FINE: f64 = 1e-11;

    /// The tolerance for a point on a tuning curve, whose standard error is thousands of times larger.
    pub const COARSE: f64 = 1e-7;

    /// From the rows that the design was made from.
    ///
    /// # Errors
    /// [`Failure::NotConverged`] or [`Failure::Singular`].
    pub fn new(design: &'a LevelDesign, rows: Sample<'_>) -> Result<Self, Failure> {
        let response = rows.predictors();
        let marginals = design.marginals();
        let centre = marginals.centre(marginals.width() - 1, design.intercept);
        let weights = rows.weights();
        let mut y = vec![0.0; rows.nrows()];
        // A constant response varies only by rounding, which no slope should chase.
        if marginals.norm(marginals.width() - 1, design.intercept) > 0.0 {
            rows.read_column(response, &mut y);
            y.iter_mut()
                .for_each(|value| *value = centre.deviation(*value));
        }
        let weighted: Vec<f64> = y
            .iter()
            .zip(&weights)
            .map(|(y, weight)| y * weight)
            .collect();
        let mut equations = NormalEquations::new(
            design,
            weights.clone(),
            &weighted,
            dot(&y, &weighted).sqrt(),
        );
        let mut start = design.constant(0.0);
        equations.minimize(&mut start, f64::INFINITY, 1.0, Self::FINE)?;
        let fitted = design.evaluate(&start);
        let scores: Vec<f64> = (0..y.len())
            .map(|row| weights[row] * (y[row] - fitted[row]))
            .collect();
        Ok(Self {
            design,
            equations,
            start,
            centre: centre.value(),
            lambda_max: design.lambda_max(&scores),
        })
    }

    /// The smallest λ at which the lasso sets every penalised coefficient to zero.
    pub fn lambda_max(&self) -> f64 {
        self.lambda_max
    }

    /// As [`Problem::squares`](crate::Problem::squares), in another order. An unpenalised term of many levels is not
    /// projected out of another such term.
    ///
    /// # Errors
    /// [`Failure::Singular`].
    pub fn squares(&mut self) -> Result<Vec<f64>, Failure> {
        self.equations.projected_squares()
    }

    /// The fit for each positive λ, in the order given; `alpha` is from 0 to 1. Only several factors need the `tolerance`.
    ///
    /// # Errors
    /// [`Failure::NotConverged`] or [`Failure::Singular`].
    pub fn elastic_net(
        &mut self,
        alpha: f64,
        lambdas: &[f64],
        tolerance: f64,
    ) -> Result<Vec<LinearPredictor>, Failure> {
        let solve = |coefficients: &mut [f64], lambda| {
            self.equations
                .minimize(coefficients, lambda, alpha, tolerance)
        };
        self.design.path(
            &self.start,
            self.centre,
            self.lambda_max,
            alpha,
            lambdas,
            solve,
        )
    }

    /// The diagonal of the ridge hat matrix. It is `None` with several terms of many levels, or if an unpenalised one
    /// explains an unpenalised column.
    pub fn ridge_hat_values(&mut self, lambda: f64) -> Option<Vec<f64>> {
        self.equations.ridge_hat_values(lambda)
    }
}
