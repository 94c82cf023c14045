//! Penalised generalised linear models: minimise −2ℓ + λ[α Σ|b| + (1 − α) Σb²] on standardised predictors.
//!
//! Intercepts are never penalised. With more than two classes each has its own slopes, so that the
//! result does not depend on which comes first. Cost: a few passes over the rows for each λ.
//! Invariant: λ = 0 is the maximum-likelihood fit.

mod design;
mod level_path;
mod path;

use std::sync::Arc;

use core_linalg::{LinearPredictor, Marginals, Preparation, lambda_grid, lambda_stages};
use risk::authoring::{ColumnFacts, FoldLosses};
use risk::authoring::{fits_by_codes, layout};
use risk::{Dataset, Error, Forecast, Learner, Metric, Setting, Splits, Tunable};

use crate::estimate::Estimate;
use crate::inference::Estimation;
use crate::problem::Problem;
use crate::rate::{FitsRates, Rate, Rates};
use crate::{Family, GlmModel};
use design::Design;
use level_path::LevelPath;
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
        Self {
            family,
            intercept,
            alpha,
            lambdas: None,
            standardize: true,
            unpenalized: Vec::new(),
        }
    }

    /// The strength of the penalty.
    pub fn lambda(self, lambda: f64) -> Self {
        self.lambda_grid([lambda])
    }

    /// The strengths to tune over, in place of 100 chosen from the data.
    pub fn lambda_grid(self, lambdas: impl IntoIterator<Item = f64>) -> Self {
        Self {
            lambdas: Some(lambdas.into_iter().collect()),
            ..self
        }
    }

    /// Whether to penalise the slopes of standardised columns, as is the default, or of the columns as they are.
    pub fn standardize(self, standardize: bool) -> Self {
        Self {
            standardize,
            ..self
        }
    }

    /// Leaves these terms out of the penalty.
    pub fn unpenalized(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            unpenalized: terms.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// As [`Glm::out_of`](crate::Glm::out_of).
    pub fn out_of(self, size: impl Into<String>) -> Rate<Self> {
        Rate::new(size.into(), self)
    }

    fn preparation(&self, problem: &Problem<'_>) -> Result<Preparation, Error> {
        if !(0.0..=1.0).contains(&self.alpha) {
            return Err(Error::parameter("alpha", self.alpha, "between 0 and 1"));
        }
        let unpenalized = problem.schema.columns_named(&self.unpenalized)?;
        Ok(Preparation {
            intercept: self.intercept,
            standardize: self.standardize,
            unpenalized,
        })
    }

    fn dense_design(
        &self,
        problem: &Problem<'_>,
        preparation: Preparation,
    ) -> Result<Design, Error> {
        Design::new(
            problem,
            preparation.unpenalized,
            self.standardize,
            self.alpha == 0.0,
        )
    }

    fn default_grid(&self, data: &Dataset<'_>, problem: &Problem<'_>) -> Result<Vec<f64>, Error> {
        let preparation = self.preparation(problem)?;
        let grid = |squares: Vec<f64>, top| {
            lambda_grid(
                &squares,
                problem.rows().count(),
                top,
                self.alpha,
                |lambda| lambda,
            )
        };
        if let Some(path) = LevelPath::of(data, problem, &preparation)? {
            let squares = path
                .design
                .squares()
                .iter()
                .map(|squares| path.mean_information * squares)
                .collect();
            return Ok(grid(squares, path.lambda_max));
        }
        let design = self.dense_design(problem, preparation)?;
        let path = Path::new(problem, &design, self.alpha)?;
        Ok(grid(
            design.squares(path.mean_information()),
            path.lambda_max(),
        ))
    }

    /// The equations at each positive λ, in the order given, and what the rows showed about the columns.
    fn solve(
        &self,
        data: &Dataset<'_>,
        problem: &Problem<'_>,
        lambdas: &[f64],
        tolerance: f64,
    ) -> Result<(Vec<Vec<LinearPredictor>>, ColumnFacts), Error> {
        let preparation = self.preparation(problem)?;
        let facts =
            |marginals: &Marginals| ColumnFacts::new(data.schema(), marginals, self.intercept);
        if let Some(path) = LevelPath::of(data, problem, &preparation)? {
            let fits = path
                .solve(lambdas, self.alpha, tolerance)?
                .into_iter()
                .map(|predictor| vec![predictor]);
            return Ok((fits.collect(), facts(path.design.marginals())));
        }
        let design = self.dense_design(problem, preparation)?;
        let mut path = Path::new(problem, &design, self.alpha)?;
        let mut fits = vec![path.predictors(); lambdas.len()];
        let top = if self.alpha > 0.0 {
            path.lambda_max() / self.alpha
        } else {
            f64::INFINITY
        };
        for stage in lambda_stages(top, lambdas) {
            path.solve(stage, tolerance)?;
            for (fit, _) in fits
                .iter_mut()
                .zip(lambdas)
                .filter(|(_, lambda)| **lambda == stage)
            {
                *fit = path.predictors();
            }
        }
        Ok((fits, facts(design.marginals())))
    }

    fn path_within(
        &self,
        tolerance: f64,
        data: &Dataset<'_>,
        grid: &[Setting],
    ) -> Result<Vec<GlmModel>, Error> {
        let problem = Problem::new(data, self.family, self.intercept)?;
        let lambdas: Vec<f64> = grid
            .iter()
            .map(Setting::get_lambda)
            .collect::<Result<_, _>>()?;
        let positive: Vec<f64> = lambdas
            .iter()
            .copied()
            .filter(|&lambda| lambda > 0.0)
            .collect();
        let (mut fits, facts) = self.solve(data, &problem, &positive, tolerance)?;
        for position in (0..lambdas.len()).filter(|&position| lambdas[position] == 0.0) {
            fits.insert(position, Estimate::of(&problem, false, None)?.predictors);
        }
        let facts = Arc::new(facts);
        let model = |(predictors, lambda)| {
            let estimation = Estimation::Penalized {
                lambda,
                alpha: self.alpha,
                unpenalized: self.unpenalized.clone(),
            };
            GlmModel::new(&problem, &facts, predictors, estimation)
        };
        fits.into_iter().zip(lambdas).map(model).collect()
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
        self.lambdas
            .as_ref()
            .is_none_or(|lambdas| lambdas.len() != 1)
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let problem = Problem::new(data, self.family, self.intercept)?;
        let lambdas = match &self.lambdas {
            Some(lambdas) => lambdas.clone(),
            None => self.default_grid(data, &problem)?,
        };
        lambdas.into_iter().map(Setting::lambda).collect()
    }

    fn beyond(&self, _: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        if self.lambdas.is_none() {
            best.weaker_penalties(grid)
        } else {
            Vec::new()
        }
    }

    fn held_out_at(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        setting: &Setting,
    ) -> Result<Vec<Forecast>, Error> {
        risk::authoring::held_out_by_refitting(data, splits, |rows| {
            data.on_weighted_rows(rows, |training| {
                risk::authoring::fit_setting(self, training, setting)
            })
        })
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
            let layout = layout(test.schema());
            if fits_by_codes(test, &layout)? {
                test.check_no_missing()?;
                let codes = test.codes()?;
                return models
                    .iter()
                    .map(|model| metric.total(&model.forecast_codes(&layout, codes.view())?, test))
                    .collect();
            }
            models
                .iter()
                .map(|model| {
                    metric.total(&model.forecast_checked(test.unlabelled_sample()?)?, test)
                })
                .collect()
        };
        let fit = |rows: &[usize]| {
            data.on_weighted_rows(rows, |training| {
                self.path_within(path::COARSE, training, grid)
            })
        };
        risk::authoring::losses_by_forecasting(data, splits, grid.len(), metric, fit, score)
    }
}

impl FitsRates for PenalizedGlm {
    fn family(&self) -> Family {
        self.family
    }

    fn fit_rates(&self, _: &Dataset<'_>, rates: &Rates) -> Result<GlmModel, Error> {
        self.fit(&rates.rows)
    }
}
