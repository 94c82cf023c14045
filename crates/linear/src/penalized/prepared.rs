//! A training set prepared for the penalised solvers: from its 0/1 columns or, with many levels, from its codes.
//!
//! Invariant: both forms pose the same problem, and have the same default grid.

use std::sync::Arc;

use core_linalg::{
    Failure, LevelDesign, LevelProblem, LinearPredictor, Preparation, Problem, Rows, Sample,
    lambda_grid,
};
use risk::authoring::ColumnFacts;
use risk::{Error, Schema};

use crate::training::TrainingSet;

/// A predictor, with its effective degrees of freedom where those are exact.
pub(super) type Fit = (LinearPredictor, Option<f64>);

pub(super) enum Prepared<'a> {
    Dense(Problem),
    Levels(LevelDesign, Sample<'a>),
}

impl<'a> Prepared<'a> {
    pub fn new(training: &'a TrainingSet<'_>, preparation: &Preparation) -> Result<Self, Error> {
        Ok(match training.level_design(preparation)? {
            Some((design, rows)) => Self::Levels(design, rows),
            None => Self::Dense(training.problem(preparation)?),
        })
    }

    pub fn default_grid(&self, alpha: f64) -> Result<Vec<f64>, Failure> {
        match self {
            Self::Dense(problem) => {
                let solvable = |lambda| problem.solvable_lambda(lambda);
                Ok(lambda_grid(
                    &problem.squares(),
                    problem.marginals().rows(),
                    problem.lambda_max(),
                    alpha,
                    solvable,
                ))
            }
            Self::Levels(design, rows) => {
                let mut problem = LevelProblem::new(design, *rows)?;
                Ok(lambda_grid(
                    &problem.squares()?,
                    design.marginals().rows(),
                    problem.lambda_max(),
                    alpha,
                    |lambda| lambda,
                ))
            }
        }
    }

    /// The fit at each positive λ, with the degrees of freedom only where they cost nothing more.
    pub fn path(&self, alpha: f64, lambdas: &[f64], tolerance: f64) -> Result<Vec<Fit>, Failure> {
        let predictors = match self {
            Self::Dense(problem) if alpha == 0.0 => {
                let fits = problem.ridge(lambdas)?;
                return Ok(fits
                    .into_iter()
                    .map(|fit| (fit.predictor, Some(fit.effective_df)))
                    .collect());
            }
            Self::Dense(problem) => problem.elastic_net(alpha, lambdas)?,
            Self::Levels(design, rows) => {
                LevelProblem::new(design, *rows)?.elastic_net(alpha, lambdas, tolerance)?
            }
        };
        Ok(predictors
            .into_iter()
            .map(|predictor| (predictor, None))
            .collect())
    }

    /// The fit at each positive λ, as a model keeps it.
    pub fn path_with_df(&self, alpha: f64, lambdas: &[f64]) -> Result<Vec<Fit>, Failure> {
        let mut fits = self.path(alpha, lambdas, LevelProblem::FINE)?;
        if let Self::Levels(design, rows) = self
            && alpha == 0.0
        {
            let mut problem = LevelProblem::new(design, *rows)?;
            for ((_, df), &lambda) in fits.iter_mut().zip(lambdas) {
                *df = problem.ridge_hat_values(lambda).map(|hat| hat.iter().sum());
            }
        }
        Ok(fits)
    }

    /// The diagonal of the ridge hat matrix, for the training set's `rows`, if it can be had without levels² of work.
    pub fn ridge_hat_values(
        &self,
        rows: Rows<'_>,
        lambda: f64,
    ) -> Result<Option<Vec<f64>>, Failure> {
        match self {
            Self::Dense(problem) => problem.ridge_hat_values(rows, lambda).map(Some),
            Self::Levels(design, codes) => {
                Ok(LevelProblem::new(design, *codes)?.ridge_hat_values(lambda))
            }
        }
    }

    /// Duplicate columns are looked for only in the dense form, whose cross-products show them.
    pub fn column_facts(&self, schema: &Arc<Schema>, intercept: bool) -> ColumnFacts {
        match self {
            Self::Dense(problem) => ColumnFacts::of_problem(schema, problem, intercept),
            Self::Levels(design, _) => ColumnFacts::new(schema, design.marginals(), intercept),
        }
    }
}
