//! Penalised generalised linear models: minimise −2ℓ + λ[α Σ|b| + (1 − α) Σb²] on standardised predictors.
//!
//! Intercepts are never penalised. With more than two classes each has its own slopes, so that the
//! result does not depend on which comes first. Cost: a few passes over the rows for each λ.
//! Invariant: λ = 0 is the maximum-likelihood fit.

mod design;
mod path;

use std::sync::Arc;

use core_linalg::{LinearPredictor, lambda_grid, lambda_stages};
use risk::authoring::{ColumnFacts, FoldLosses};
use risk::{Dataset, Error, Learner, Metric, Setting, Splits, Tunable};

use crate::estimate::Estimate;
use crate::model::Estimation;
use crate::problem::Problem;
use crate::{Family, GlmModel};
use design::Design;
use path::Path;

/// A penalised model, made by [`Glm::ridge`](crate::Glm::ridge), [`lasso`](crate::Glm::lasso) or
/// [`elastic_net`](crate::Glm::elastic_net). Give it a [`lambda`](Self::lambda), or have one [`tuned`](Tunable::tuned).
///
/// ```
/// use glm::prelude::*;
///
/// let x = Matrix::from_fn(200, 5, |i, j| ((i * i * (j + 1)) as f64).sin());
/// let up: Vec<bool> = (0..200).map(|i| x[(i, 3)] + 0.5 * (i as f64).cos() > 0.0).collect();
/// let lasso = Logistic::default().lasso().tuned(KFold::new(5)).one_se(true);
/// assert_eq!(lasso.fit(&Dataset::classified(&x, &up)?)?.equations()[0].support(), [3]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PenalizedGlm {
    family: Family,
    intercept: bool,
    alpha: f64,
    lambdas: Option<Vec<f64>>,
    standardize: bool,
    unpenalized: Vec<String>,
}

impl PenalizedGlm {
    pub(crate) fn new(family: Family, intercept: bool, alpha: f64) -> Self {
        Self { family, intercept, alpha, lambdas: None, standardize: true, unpenalized: Vec::new() }
    }

    /// The strength of the penalty.
    pub fn lambda(self, lambda: f64) -> Self {
        self.lambda_grid([lambda])
    }

    /// The strengths to tune over, in place of 100 chosen from the data.
    pub fn lambda_grid(self, lambdas: impl IntoIterator<Item = f64>) -> Self {
        Self { lambdas: Some(lambdas.into_iter().collect()), ..self }
    }

    /// Whether to penalise the slopes of standardised columns, as is the default, or of the columns as they are.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Leaves these terms out of the penalty.
    pub fn unpenalized(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { unpenalized: terms.into_iter().map(Into::into).collect(), ..self }
    }

    fn design(&self, problem: &Problem<'_>) -> Result<Design, Error> {
        if !(0.0..=1.0).contains(&self.alpha) {
            return Err(Error::parameter("alpha", self.alpha, "between 0 and 1"));
        }
        let free = problem.schema.columns_named(&self.unpenalized)?;
        Design::new(problem, free, self.standardize, self.alpha == 0.0)
    }

    fn path_within(&self, tolerance: f64, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<GlmModel>, Error> {
        let problem = Problem::new(data, self.family, self.intercept)?;
        let lambdas: Vec<f64> = grid.iter().map(Setting::get_lambda).collect::<Result<_, _>>()?;
        let design = self.design(&problem)?;
        let mut path = Path::new(&problem, &design, self.alpha)?;
        let empty = path.predictors();
        let positive: Vec<f64> = lambdas.iter().copied().filter(|&lambda| lambda > 0.0).collect();
        let stages =
            lambda_stages(if self.alpha > 0.0 { path.lambda_max() / self.alpha } else { f64::INFINITY }, &positive);
        let fits: Vec<Vec<LinearPredictor>> = stages
            .iter()
            .map(|&lambda| path.solve(lambda, tolerance).map(|()| path.predictors()))
            .collect::<Result<_, _>>()?;

        let facts = Arc::new(ColumnFacts::new(data.schema(), design.marginals(), self.intercept));
        let model = |&lambda: &f64| {
            let predictors = match stages.iter().position(|&stage| stage == lambda) {
                Some(stage) => fits[stage].clone(),
                None if lambda == 0.0 => Estimate::of(&problem, false, None)?.predictors,
                None => empty.clone(),
            };
            GlmModel::new(
                &problem,
                &facts,
                predictors,
                Estimation::Penalized { lambda, alpha: self.alpha, unpenalized: self.unpenalized.clone() },
            )
        };
        lambdas.iter().map(model).collect()
    }
}

impl Learner for PenalizedGlm {
    type Model = GlmModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<GlmModel, Error> {
        match self.lambdas.as_deref() {
            Some(&[lambda]) => risk::authoring::fit_setting(self, data, &Setting::lambda(lambda)?),
            _ => Err(Error::Untuned { name: "lambda" }),
        }
    }

    fn usual_metric(&self, _: &Dataset<'_>) -> Metric {
        self.family.usual_metric()
    }
}

impl Tunable for PenalizedGlm {
    fn has_choices(&self) -> bool {
        self.lambdas.as_ref().is_none_or(|lambdas| lambdas.len() != 1)
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let problem = Problem::new(data, self.family, self.intercept)?;
        let lambdas = match &self.lambdas {
            Some(lambdas) => lambdas.clone(),
            None => {
                let design = self.design(&problem)?;
                let path = Path::new(&problem, &design, self.alpha)?;
                lambda_grid(
                    &design.squares(path.mean_information()),
                    problem.rows().count(),
                    path.lambda_max(),
                    self.alpha,
                    |lambda| lambda,
                )
            }
        };
        lambdas.into_iter().map(Setting::lambda).collect()
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<GlmModel>, Error> {
        self.path_within(path::FINE, data, grid)
    }

    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        let score = |models: Vec<GlmModel>, test: &Dataset<'_>| {
            models.iter().map(|model| metric.total(&model.forecast_checked(test.unlabelled_sample()?)?, test)).collect()
        };
        let fit =
            |rows: &[usize]| data.on_weighted_rows(rows, |training| self.path_within(path::COARSE, training, grid));
        risk::authoring::losses_by_forecasting(data, splits, grid.len(), metric, fit, score)
    }
}
