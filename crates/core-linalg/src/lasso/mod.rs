//! The elastic-net path: minimise ‖y − Zb‖² + λ[α‖b‖₁ + (1 − α)‖b‖²] for descending λ, with α > 0.
//!
//! Write t = λα/2 and r = λ(1 − α). With g = Zᵀ(y − Zb), b is optimal when gⱼ − r·bⱼ = t·sign(bⱼ)
//! wherever bⱼ ≠ 0, and |gⱼ| ≤ t elsewhere. Cost: O(a² + ak) for each change in the set of a
//! non-zero coefficients. Invariant: every returned fit meets those conditions on every column.

mod active_set;
mod dual;
mod proximal;
mod quadratic;
mod screened;

use active_set::ActiveSet;
pub use proximal::proximal_step;
use quadratic::GramQuadratic;

use crate::kernels::largest_magnitude;
use crate::problem::Form;
use crate::{Failure, LinearPredictor, Problem};

/// Warm starts are cheap only while λ falls gently, so larger steps are taken in stages.
const GENTLE_RATIO: f64 = 0.8;

/// Below this share of the largest λ the active set has settled, and stages gain nothing.
const STAGE_FLOOR: f64 = 1e-8;

const NOT_CONVERGED: Failure = Failure::NotConverged {
    solver: "the lasso",
};

/// The penalty at one λ, as it appears in the optimality conditions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Penalty {
    pub threshold: f64,
    pub ridge: f64,
}

impl Penalty {
    /// An infinite λ admits no coefficient, whatever α is.
    pub fn new(lambda: f64, alpha: f64) -> Self {
        if lambda.is_infinite() {
            return Self {
                threshold: f64::INFINITY,
                ridge: 0.0,
            };
        }
        Self {
            threshold: lambda * alpha / 2.0,
            ridge: lambda * (1.0 - alpha),
        }
    }
}

/// The non-zero coefficients, as (column, value).
type Solution = Vec<(usize, f64)>;

impl Problem {
    /// The smallest λ at which the lasso sets every penalised coefficient to zero.
    pub fn lambda_max(&self) -> f64 {
        if self.has_signal() {
            2.0 * largest_magnitude(&self.cross())
        } else {
            0.0
        }
    }

    /// The elastic-net fit for each positive λ, in the order given; `alpha` is in (0, 1].
    ///
    /// # Errors
    /// [`Failure::NotConverged`] if a fit cannot be certified optimal.
    pub fn elastic_net(
        &self,
        alpha: f64,
        lambdas: &[f64],
    ) -> Result<Vec<LinearPredictor>, Failure> {
        let cross = self.cross();
        let top = if self.has_signal() {
            2.0 * largest_magnitude(&cross) / alpha
        } else {
            0.0
        };
        let stages = lambda_stages(top, lambdas);
        let penalties: Vec<Penalty> = stages
            .iter()
            .map(|&lambda| Penalty::new(lambda, alpha))
            .collect();
        let solutions = match &self.form {
            Form::Gram(products) => {
                let quadratic = GramQuadratic::new(products);
                let mut solver =
                    ActiveSet::new(self.squares(), products[(cross.len(), cross.len())]);
                let mut gradient = cross;
                let solve = |&penalty| {
                    solver
                        .solve(&quadratic, penalty, &mut gradient)
                        .map(|()| solver.solution())
                };
                penalties.iter().map(solve).collect::<Result<_, _>>()?
            }
            Form::Rows(rows) => screened::path(rows, self.squares(), cross, &penalties)?,
        };
        let predictor = |lambda: &f64| {
            let stage = stages.iter().position(|stage| stage == lambda);
            self.predictor(
                stage
                    .into_iter()
                    .flat_map(|stage| solutions[stage].iter().copied()),
            )
        };
        Ok(lambdas.iter().map(predictor).collect())
    }
}

/// The distinct `lambdas` below `top`, descending, with gentle stages between them.
pub fn lambda_stages(top: f64, lambdas: &[f64]) -> Vec<f64> {
    let mut wanted: Vec<f64> = lambdas
        .iter()
        .copied()
        .filter(|&lambda| lambda < top)
        .collect();
    wanted.sort_by(|a, b| b.total_cmp(a));
    wanted.dedup();
    let mut stages = Vec::new();
    let mut last = top;
    for lambda in wanted {
        while last.is_finite() && last * GENTLE_RATIO > lambda.max(top * STAGE_FLOOR) {
            last *= GENTLE_RATIO;
            stages.push(last);
        }
        stages.push(lambda);
        last = lambda;
    }
    stages
}
