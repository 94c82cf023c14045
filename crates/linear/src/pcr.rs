//! Principal components regression: least squares on the first p components of the training rows.
//!
//! Cost: one eigendecomposition a fold serves every p. Invariant: p = 0 is the mean, and p = k is least squares.

use std::sync::Arc;

use core_linalg::{LinearPredictor, Preparation, Problem};
use risk::authoring::ColumnFacts;
use risk::{
    Dataset, Equation, Error, Forecast, MatRef, Model, Schema, Setting, Simpler, Statistic, Summary,
};
use serde::{Deserialize, Serialize};

use crate::as_equation::linear_model;
use crate::path::{LinearPath, learner_from_path};
use crate::training::{Needs, TrainingSet};

/// The default grid tries every count up to this one, and then steps of a tenth.
const EVERY_COUNT_UP_TO: usize = 100;

/// Principal components regression. Give it a number of [`components`](Self::components), or have
/// one chosen by [`tuned`](risk::Tunable::tuned).
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_columns(&[[1.0, 2.0, 3.0, 4.0], [1.0, 3.0, 2.0, 4.0]]);
/// let model = Pcr::default().components(1).fit(&Dataset::new(&x, &[2.0, 5.0, 5.0, 8.0])?)?;
/// assert!(model.slopes().iter().all(|slope| (slope - 1.0).abs() < 1e-12));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Pcr {
    counts: Option<Vec<usize>>,
    preparation: Preparation,
}

impl Default for Pcr {
    fn default() -> Self {
        Self {
            counts: None,
            preparation: Preparation {
                intercept: true,
                standardize: true,
                unpenalized: Vec::new(),
            },
        }
    }
}

impl Pcr {
    /// The number of components to regress on.
    pub fn components(self, count: usize) -> Self {
        self.component_grid([count])
    }

    /// The numbers of components to tune over, in place of all from none to as many as the data have.
    pub fn component_grid(self, counts: impl IntoIterator<Item = usize>) -> Self {
        Self {
            counts: Some(counts.into_iter().collect()),
            ..self
        }
    }

    /// Whether to fit an intercept. Without one the components are those of the uncentred columns.
    pub fn intercept(self, intercept: bool) -> Self {
        Self {
            preparation: Preparation {
                intercept,
                ..self.preparation
            },
            ..self
        }
    }

    /// Whether to take the components of the correlation matrix, as is the default, or of the covariance matrix.
    pub fn standardize(self, standardize: bool) -> Self {
        Self {
            preparation: Preparation {
                standardize,
                ..self.preparation
            },
            ..self
        }
    }

    /// The predictor at each setting, with the number of components that it really uses.
    fn solve(
        &self,
        training: &TrainingSet<'_>,
        problem: &Problem,
        grid: &[Setting],
    ) -> Result<Vec<(LinearPredictor, usize)>, Error> {
        let counts: Vec<usize> = grid
            .iter()
            .map(|setting| match self.counts {
                Some(_) => count_of(setting, training.schema),
                // A step ahead of this one may give a fold fewer columns than the grid was made for.
                None => Ok(training
                    .schema
                    .width()
                    .min(setting.get("components")? as usize)),
            })
            .collect::<Result<_, _>>()?;
        // With every component, QR keeps digits that the cross-products have lost.
        let columns = problem.columns().len();
        let wants_all = counts.iter().any(|&count| count >= columns)
            && columns + problem.unpenalized_rank() <= problem.marginals().rows();
        let whole = wants_all
            .then(|| training.least_squares(self.preparation.intercept))
            .transpose()?;
        // Least squares would drop the later of two dependent columns, where components share between them.
        let whole = whole.filter(|fit| fit.inverse.columns().len() == columns);
        let is_whole = |count: usize| whole.is_some() && count >= columns;
        let partial: Vec<usize> = counts
            .iter()
            .map(|&count| if is_whole(count) { 0 } else { count })
            .collect();
        let (predictors, rank) = problem
            .component_regressions(&partial)
            .map_err(|failure| training.schema.explain(failure))?;
        let fit = |(predictor, count): (LinearPredictor, usize)| match &whole {
            Some(fit) if is_whole(count) => (fit.predictor.clone(), columns),
            _ => (predictor, count.min(rank)),
        };
        Ok(predictors.into_iter().zip(counts).map(fit).collect())
    }
}

fn setting(count: usize) -> Setting {
    Setting::new("components", count as f64, Simpler::Smaller)
}

fn count_of(setting: &Setting, schema: &Schema) -> Result<usize, Error> {
    let count = setting.get("components")?;
    if count.fract() == 0.0 && (0.0..=schema.width() as f64).contains(&count) {
        Ok(count as usize)
    } else {
        Err(Error::parameter(
            "components",
            count,
            format!(
                "a whole number up to {}, the number of columns",
                schema.width()
            ),
        ))
    }
}

impl LinearPath for Pcr {
    fn needs(&self) -> Needs {
        Needs::CROSS_PRODUCTS
    }

    fn only_setting(&self) -> Result<Setting, Error> {
        match self.counts.as_deref() {
            Some(&[count]) => Ok(setting(count)),
            _ => Err(Error::Untuned { name: "components" }),
        }
    }

    fn grid_for(&self, training: &TrainingSet<'_>) -> Result<Vec<Setting>, Error> {
        let most = training.schema.width().min(training.sample().nrows() - 1);
        let next = |&count: &usize| {
            (count < most).then(|| {
                most.min(
                    count
                        + if count < EVERY_COUNT_UP_TO {
                            1
                        } else {
                            count / 10
                        },
                )
            })
        };
        let counts = self
            .counts
            .clone()
            .unwrap_or_else(|| std::iter::successors(Some(0), next).collect());
        counts
            .into_iter()
            .map(setting)
            .map(|setting| count_of(&setting, training.schema).map(|_| setting))
            .collect()
    }

    fn predictors(
        &self,
        training: &TrainingSet<'_>,
        grid: &[Setting],
    ) -> Result<Vec<LinearPredictor>, Error> {
        Ok(self
            .solve(training, &training.problem(&self.preparation)?, grid)?
            .into_iter()
            .map(|(predictor, _)| predictor)
            .collect())
    }

    fn models(
        &self,
        schema: &Arc<Schema>,
        training: &TrainingSet<'_>,
        grid: &[Setting],
    ) -> Result<Vec<PcrModel>, Error> {
        let problem = training.problem(&self.preparation)?;
        let columns = Arc::new(ColumnFacts::of_problem(
            schema,
            &problem,
            self.preparation.intercept,
        ));
        let model = |(predictor, components): (LinearPredictor, usize)| {
            let intercept = self.preparation.intercept.then(|| predictor.intercept());
            Ok(PcrModel {
                equation: Equation::new(Arc::clone(&columns), predictor, intercept)?,
                components,
            })
        };
        self.solve(training, &problem, grid)?
            .into_iter()
            .map(model)
            .collect()
    }
}

learner_from_path!(impl for Pcr, PcrModel, has_choices: |this| this.only_setting().is_err());

/// A fitted principal components regression, as slopes on the original columns. It dereferences to its [`Equation`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcrModel {
    equation: Equation,
    components: usize,
}

linear_model!("pcr", PcrModel);

impl PcrModel {
    /// The number of components used, which is fewer than was asked for if the training rows have no more.
    pub fn components(&self) -> usize {
        self.components
    }
}

impl Model for PcrModel {
    fn schema(&self) -> &Schema {
        self.equation.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.equation.evaluate(x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        crate::levels::forecast_for(&self.equation, data)
    }

    fn summary(&self) -> Summary {
        Summary {
            title: format!(
                "Principal components regression, components = {}",
                self.components
            ),
            coefficients: self.coefficients(),
            statistics: vec![Statistic::new(
                "components",
                "components",
                self.components as f64,
            )],
            notes: self.notes(),
            ..Summary::default()
        }
    }
}
