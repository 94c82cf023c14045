//! How a model was estimated, and standard errors for data that refute the model's own variance:
//! overdispersed counts, and rows that err together.
//!
//! Overdispersed counts get quasi-Poisson errors, √(Σw(y − μ)²/μ ÷ df) times the model's. Cost: up to three passes.
//! Invariant: the estimates do not change.

use core_linalg::{InverseGram, Matrix, StdErrors, softmax};
use risk::authoring::{
    Dependence, allow_for_dependence, chi_squared_upper_tail, variance_inflation,
};
use risk::{Dataset, Error, Likelihood, format_number};
use serde::{Deserialize, Serialize};

use crate::Family;
use crate::estimate::{Curvature, Estimate};
use crate::problem::Problem;

/// Counts are overdispersed if they vary this many times too much, and chance would do so this rarely.
const LEAST_DISPERSION: f64 = 1.25;
const FALSE_ALARM: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Estimation {
    Likelihood(LikelihoodFit),
    Penalized {
        lambda: f64,
        alpha: f64,
        unpenalized: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LikelihoodFit {
    pub firth: bool,
    /// The columns that are not aliased.
    pub columns: Vec<usize>,
    pub std_errors: Vec<StdErrors>,
    /// For overdispersed counts, their variance over their mean.
    pub dispersion: Option<f64>,
    pub dependence: Dependence,
    pub fit: Likelihood,
    pub null: Likelihood,
    pub steps: usize,
    /// The covariance of the coefficients, for two classes. A model from format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inverse_information: Option<Box<InverseGram>>,
}

impl LikelihoodFit {
    /// Changes the standard errors as far as the rows require.
    pub fn adjust(
        &mut self,
        data: &Dataset<'_>,
        problem: &Problem<'_>,
        estimate: &Estimate,
    ) -> Result<(), Error> {
        let is_linked = data.times().is_some() || data.groups().is_some();
        if !is_linked && problem.family != Family::Poisson {
            return Ok(());
        }
        let etas = estimate
            .predictors
            .iter()
            .map(|predictor| problem.x.map_rows(|batch| predictor.predict_sample(batch)));
        let etas: Vec<Vec<f64>> = etas
            .collect::<Result<_, _>>()
            .map_err(|failure| problem.schema.explain(failure))?;
        if let (Family::Poisson, df @ 1.0..) = (problem.family, self.residual_df()) {
            let term = |row: usize| {
                problem.weight(row) * (problem.y[row] - etas[0][row].exp()).powi(2)
                    / etas[0][row].exp()
            };
            let pearson: f64 = problem.rows().map(term).sum();
            let is_evident = pearson > LEAST_DISPERSION * df
                && chi_squared_upper_tail(pearson, df) < FALSE_ALARM;
            // Relative weights have no unit, so they leave the scale of the variance to be estimated.
            self.dispersion = Some(pearson / df)
                .filter(|ratio| ratio.is_normal() && (is_evident || data.weights_are_relative()));
            self.std_errors[0] = self.std_errors[0].scaled(self.dispersion.map_or(1.0, f64::sqrt));
        }
        if is_linked {
            let scores = scores(problem, etas);
            let influence = |cluster_of_row: &[u16], clusters| {
                estimate
                    .curvature
                    .influence(problem, &scores, cluster_of_row, clusters)
            };
            (self.dependence, self.std_errors) =
                allow_for_dependence(data, &self.std_errors, influence)?;
        }
        self.fit.inflation = variance_inflation(&self.std_errors, &estimate.std_errors);
        Ok(())
    }

    /// The degrees of freedom of its Wald tests; infinitely many while the model's own variance stands.
    pub fn test_df(&self) -> f64 {
        self.dependence
            .df()
            .or(self.dispersion.map(|_| self.residual_df().max(1.0)))
            .unwrap_or(f64::INFINITY)
    }

    fn residual_df(&self) -> f64 {
        self.fit.observations - self.fit.rank as f64
    }

    /// Sentences on why the errors are not the model's own.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let quasi = self.dispersion.map(|dispersion| {
            let dispersion = format_number(dispersion);
            format!("The variance is {dispersion} times the mean, so the standard errors are quasi-Poisson's.")
        });
        self.dependence.note().or(quasi).into_iter()
    }
}

/// For each equation, the slope of each row's weighted log-likelihood in its η.
fn scores(problem: &Problem<'_>, mut etas: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    if let [eta] = &etas[..] {
        return vec![problem.respond(0..eta.len(), eta).scores];
    }
    for (row, &y) in problem.y.iter().enumerate() {
        let mut chances: Vec<f64> = [0.0]
            .into_iter()
            .chain(etas.iter().map(|eta| eta[row]))
            .collect();
        softmax(&mut chances);
        for (class, equation) in (1..).zip(&mut etas) {
            equation[row] = problem.weight(row) * (f64::from(y as usize == class) - chances[class]);
        }
    }
    etas
}

impl Curvature {
    /// A row for each cluster, with the Newton step that its scores alone would take.
    fn influence(
        &self,
        problem: &Problem<'_>,
        scores: &[Vec<f64>],
        cluster_of_row: &[u16],
        clusters: usize,
    ) -> Result<Matrix, Error> {
        let rank = self.basis.rank();
        let mut sums = Vec::new();
        for equation in scores {
            let block = self
                .basis
                .cluster_sums(problem.x, equation, cluster_of_row, clusters);
            sums.extend_from_slice(
                block
                    .map_err(|failure| problem.schema.explain(failure))?
                    .values(),
            );
        }
        let mut steps = Matrix::from_values(clusters, rank * scores.len(), sums);
        if let Some(information) = &self.information {
            let solved: Vec<Vec<f64>> = (0..clusters)
                .map(|cluster| information.solve(&steps.row(cluster)))
                .collect();
            steps = Matrix::from_fn(clusters, steps.ncols(), |cluster, at| solved[cluster][at]);
        }
        let of_equation = |at: usize| {
            self.basis
                .coefficients(steps.as_ref().subcols(at * rank, rank))
                .values()
                .to_vec()
        };
        let values: Vec<f64> = (0..scores.len()).flat_map(of_equation).collect();
        Ok(Matrix::from_values(
            clusters,
            values.len() / clusters,
            values,
        ))
    }
}
