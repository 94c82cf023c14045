//! Ridge, lasso and elastic net: minimise SSR + λ[α Σ|b| + (1 − α) Σb²] on standardised predictors.
//!
//! The intercept is never penalised, and λ is not rescaled by n. Cost: one pass for the moments,
//! then a whole path for about the price of one fit. Invariant: λ = 0 is least squares.

mod model;
mod prepared;

use std::marker::PhantomData;
use std::sync::Arc;

use core_linalg::{Failure, LevelProblem, LinearPredictor, MAX_SQUARE_SIDE, Preparation};
use risk::{Dataset, Equation, Error, Schema, Setting};

pub use model::PenalizedModel;
use prepared::{Fit, Prepared};

use crate::path::{LinearPath, learner_from_path};
use crate::training::{Needs, TrainingSet};

/// The lasso touches few columns, so past this many their cross-products cost more than they save.
const LASSO_GRAM_LIMIT: usize = 4096;

/// Ridge regression: the penalty is λ Σb², as in scikit-learn's `Ridge(alpha = λ)`.
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_columns(&[[-1.0, 1.0, -1.0, 1.0]]);
/// let data = Dataset::new(&x, &[0.0, 4.0, 2.0, 6.0])?;
/// let model = Ridge::default().lambda(4.0).fit(&data)?;
/// assert!((model.slopes()[0] - 1.0).abs() < 1e-12); // half of least squares, as λ = Σx²
/// # Ok::<(), Error>(())
/// ```
pub type Ridge = Penalized<penalty::Squares>;

/// The lasso: the penalty is λ Σ|b|, as in scikit-learn's `Lasso(alpha = λ/2n)`.
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_fn(60, 5, |i, j| ((i * (j + 2) * 7) % 11) as f64);
/// let y: Vec<f64> = (0..60).map(|i| 3.0 * x[(i, 1)] + (i as f64).sin()).collect();
/// let model = Lasso::default().tuned(KFold::new(5)).one_se(true).fit(&Dataset::new(&x, &y)?)?;
/// assert_eq!(model.support(), [1]);
/// # Ok::<(), Error>(())
/// ```
pub type Lasso = Penalized<penalty::Absolutes>;

/// The elastic net, which mixes the two penalties; α is 0.5 unless set.
///
/// ```
/// use linear::prelude::*;
///
/// // The lasso would pick one of two identical columns; the elastic net shares between them.
/// let x = Matrix::from_columns(&[[1.0, 2.0, 3.0, 4.0]; 2]);
/// let slopes = ElasticNet::default().lambda(1.0).fit(&Dataset::new(&x, &[2.0, 4.0, 6.0, 8.0])?)?.slopes();
/// assert!(slopes[0] > 0.0 && (slopes[0] - slopes[1]).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
pub type ElasticNet = Penalized<penalty::Mixed>;

/// The kinds of penalty, which tell [`Ridge`], [`Lasso`] and [`ElasticNet`] apart.
pub mod penalty {
    /// A kind of penalty.
    pub trait Penalty: Send + Sync {
        /// Its default share α of absolute values.
        const ALPHA: f64;
    }

    /// Σb².
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Squares;

    /// Σ|b|.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Absolutes;

    /// α Σ|b| + (1 − α) Σb².
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Mixed;

    impl Penalty for Squares {
        const ALPHA: f64 = 0.0;
    }

    impl Penalty for Absolutes {
        const ALPHA: f64 = 1.0;
    }

    impl Penalty for Mixed {
        const ALPHA: f64 = 0.5;
    }
}
use penalty::Penalty;

/// Penalised least squares. Give it a [`lambda`](Self::lambda), or have one chosen by
/// [`tuned`](risk::Tunable::tuned): no value is right for all data, so there is no default.
#[derive(Clone, Debug, PartialEq)]
pub struct Penalized<P> {
    lambdas: Option<Vec<f64>>,
    alpha: f64,
    intercept: bool,
    standardize: bool,
    unpenalized: Vec<String>,
    penalty: PhantomData<P>,
}

impl<P: Penalty> Default for Penalized<P> {
    fn default() -> Self {
        Self {
            lambdas: None,
            alpha: P::ALPHA,
            intercept: true,
            standardize: true,
            unpenalized: Vec::new(),
            penalty: PhantomData,
        }
    }
}

impl ElasticNet {
    /// The lasso's share of the penalty, from 0 (ridge) to 1 (lasso).
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }
}

impl<P: Penalty> Penalized<P> {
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

    /// Whether to fit an intercept. Without one the columns are scaled but not centred.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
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

    fn preparation(&self, schema: &Schema) -> Result<Preparation, Error> {
        if !(0.0..=1.0).contains(&self.alpha) {
            return Err(Error::parameter("alpha", self.alpha, "between 0 and 1"));
        }
        let unpenalized = schema.columns_named(&self.unpenalized)?;
        Ok(Preparation {
            intercept: self.intercept,
            standardize: self.standardize,
            unpenalized,
        })
    }

    /// The fit at each setting: from `path` where λ is positive, and by least squares where it is 0.
    fn solve(
        &self,
        training: &TrainingSet<'_>,
        grid: &[Setting],
        path: impl FnOnce(&[f64]) -> Result<Vec<Fit>, Failure>,
    ) -> Result<Vec<Fit>, Error> {
        let lambdas: Vec<f64> = grid
            .iter()
            .map(Setting::get_lambda)
            .collect::<Result<_, _>>()?;
        let positive: Vec<f64> = lambdas
            .iter()
            .copied()
            .filter(|&lambda| lambda > 0.0)
            .collect();
        let mut fits = path(&positive).map_err(|failure| training.schema.explain(failure))?;
        for position in (0..lambdas.len()).filter(|&position| lambdas[position] == 0.0) {
            let fit = training.least_squares(self.intercept)?;
            fits.insert(position, (fit.predictor, Some(fit.inverse.rank() as f64)));
        }
        Ok(fits)
    }
}

impl<P: Penalty> LinearPath for Penalized<P> {
    fn needs(&self) -> Needs {
        Needs {
            gram_limit: if self.alpha == 0.0 {
                MAX_SQUARE_SIDE
            } else {
                LASSO_GRAM_LIMIT
            },
            takes_codes: true,
        }
    }

    fn only_setting(&self) -> Result<Setting, Error> {
        match self.lambdas.as_deref() {
            Some(&[lambda]) => Setting::lambda(lambda),
            _ => Err(Error::Untuned { name: "lambda" }),
        }
    }

    fn grid_for(&self, training: &TrainingSet<'_>) -> Result<Vec<Setting>, Error> {
        let preparation = self.preparation(training.schema)?;
        match &self.lambdas {
            Some(lambdas) => lambdas.iter().copied().map(Setting::lambda).collect(),
            None => {
                let grid = Prepared::new(training, &preparation)?.default_grid(self.alpha);
                let grid = grid.map_err(|failure| training.schema.explain(failure))?;
                grid.into_iter().map(Setting::lambda).collect()
            }
        }
    }

    fn further(&self, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        if self.lambdas.is_none() {
            best.weaker_penalties(grid)
        } else {
            Vec::new()
        }
    }

    fn predictors(
        &self,
        training: &TrainingSet<'_>,
        grid: &[Setting],
    ) -> Result<Vec<LinearPredictor>, Error> {
        let prepared = Prepared::new(training, &self.preparation(training.schema)?)?;
        // A lone setting gives held-out forecasts, which must be those of the model itself.
        let tolerance = if grid.len() > 1 {
            LevelProblem::COARSE
        } else {
            LevelProblem::FINE
        };
        let fits = self.solve(training, grid, |lambdas| {
            prepared.path(self.alpha, lambdas, tolerance)
        })?;
        Ok(fits.into_iter().map(|(predictor, _)| predictor).collect())
    }

    fn models(
        &self,
        schema: &Arc<Schema>,
        training: &TrainingSet<'_>,
        grid: &[Setting],
    ) -> Result<Vec<PenalizedModel>, Error> {
        let preparation = self.preparation(schema)?;
        let prepared = Prepared::new(training, &preparation)?;
        let columns = Arc::new(prepared.column_facts(schema, self.intercept));
        let model = |((predictor, effective_df), setting): ((LinearPredictor, _), &Setting)| {
            let intercept = self.intercept.then(|| predictor.intercept());
            Ok(PenalizedModel {
                equation: Equation::new(Arc::clone(&columns), predictor, intercept)?,
                lambda: setting.get("lambda")?,
                alpha: self.alpha,
                preparation: preparation.clone(),
                effective_df,
            })
        };
        let fits = self.solve(training, grid, |lambdas| {
            prepared.path_with_df(self.alpha, lambdas)
        })?;
        fits.into_iter().zip(grid).map(model).collect()
    }
}

learner_from_path!(impl<P: Penalty> for Penalized<P>, PenalizedModel, has_choices: |this| this.only_setting().is_err());
