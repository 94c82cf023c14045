//! Ridge, lasso and elastic net: minimise SSR + λ[α Σ|b| + (1 − α) Σb²] on standardised predictors.
//!
//! The intercept is never penalised, and λ is not rescaled by n. Cost: one pass for the moments,
//! then a whole path for about the price of one fit. Invariant: λ = 0 is least squares.

mod model;

use std::marker::PhantomData;
use std::sync::Arc;

use core_linalg::{LinearPredictor, Preparation, Problem, lambda_grid};
use risk::authoring::ColumnFacts;
use risk::{Dataset, Equation, Error, Schema, Setting};

pub use model::PenalizedModel;

use crate::part::{GramLimit, Part};
use crate::path::{LinearPath, learner_from_path};

/// The lasso touches few columns, so past this many their cross-products cost more than they save.
const LASSO_GRAM_LIMIT: GramLimit = GramLimit(4096);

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
        Self { lambdas: Some(lambdas.into_iter().collect()), ..self }
    }

    /// Whether to fit an intercept. Without one the columns are scaled but not centred.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Whether to penalise the slopes of standardised columns, as is the default, or of the columns as they are.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Leaves these terms out of the penalty.
    pub fn unpenalized(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { unpenalized: terms.into_iter().map(Into::into).collect(), ..self }
    }

    fn preparation(&self, schema: &Schema) -> Result<Preparation, Error> {
        if !(0.0..=1.0).contains(&self.alpha) {
            return Err(Error::parameter("alpha", self.alpha, "between 0 and 1"));
        }
        let unpenalized = schema.columns_named(&self.unpenalized)?;
        Ok(Preparation { intercept: self.intercept, standardize: self.standardize, unpenalized })
    }

    /// The predictor at each setting, with its effective degrees of freedom where those are exact.
    fn solve(
        &self,
        part: &Part<'_>,
        problem: &Problem,
        grid: &[Setting],
    ) -> Result<Vec<(LinearPredictor, Option<f64>)>, Error> {
        let lambdas: Vec<f64> = grid.iter().map(Setting::get_lambda).collect::<Result<_, _>>()?;
        let positive: Vec<f64> = lambdas.iter().copied().filter(|&lambda| lambda > 0.0).collect();
        let fits: Result<Vec<_>, _> = if self.alpha == 0.0 {
            problem
                .ridge(&positive)
                .map(|fits| fits.into_iter().map(|fit| (fit.predictor, Some(fit.effective_df))).collect())
        } else {
            problem.elastic_net(self.alpha, &positive).map(|fits| fits.into_iter().map(|fit| (fit, None)).collect())
        };
        let mut fits = fits.map_err(|failure| part.schema.explain(failure))?;
        for position in (0..lambdas.len()).filter(|&position| lambdas[position] == 0.0) {
            let fit = part.least_squares(self.intercept)?;
            fits.insert(position, (fit.predictor, Some(fit.inverse.rank() as f64)));
        }
        Ok(fits)
    }
}

impl<P: Penalty> LinearPath for Penalized<P> {
    fn gram_limit(&self) -> GramLimit {
        if self.alpha == 0.0 { GramLimit::ANY } else { LASSO_GRAM_LIMIT }
    }

    fn only_setting(&self) -> Result<Setting, Error> {
        match self.lambdas.as_deref() {
            Some(&[lambda]) => Setting::lambda(lambda),
            _ => Err(Error::Untuned { name: "lambda" }),
        }
    }

    fn grid_for(&self, part: &Part<'_>) -> Result<Vec<Setting>, Error> {
        let preparation = self.preparation(part.schema)?;
        match &self.lambdas {
            Some(lambdas) => lambdas.iter().copied().map(Setting::lambda).collect(),
            None => {
                let problem = part.problem(&preparation)?;
                let grid = lambda_grid(
                    &problem.squares(),
                    problem.marginals().rows(),
                    problem.lambda_max(),
                    self.alpha,
                    |lambda| problem.solvable_lambda(lambda),
                );
                grid.into_iter().map(Setting::lambda).collect()
            }
        }
    }

    fn predictors(&self, part: &Part<'_>, grid: &[Setting]) -> Result<Vec<LinearPredictor>, Error> {
        let problem = part.problem(&self.preparation(part.schema)?)?;
        Ok(self.solve(part, &problem, grid)?.into_iter().map(|(predictor, _)| predictor).collect())
    }

    fn models(&self, schema: &Arc<Schema>, part: &Part<'_>, grid: &[Setting]) -> Result<Vec<PenalizedModel>, Error> {
        let preparation = self.preparation(schema)?;
        let problem = part.problem(&preparation)?;
        let columns = Arc::new(ColumnFacts::of_problem(schema, &problem, self.intercept));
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
        self.solve(part, &problem, grid)?.into_iter().zip(grid).map(model).collect()
    }
}

learner_from_path!(impl<P: Penalty> for Penalized<P>, PenalizedModel, has_choices: |this| this.only_setting().is_err());
