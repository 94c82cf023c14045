//! Ordinary least squares: minimise Σw(y − b₀ − xᵀb)², with classical or heteroskedasticity-robust inference.
//!
//! Cost: O(nk²). Invariant: a column that depends on earlier ones is aliased, and the fit is that of the others.

mod model;
mod subsets;
mod summary;

use risk::authoring::{FromMoments, SubsetFitter};
use risk::{Dataset, Error, Forecast, Learner, Splits, Tunable};
use serde::{Deserialize, Serialize};

pub use model::OlsModel;
pub(crate) use subsets::OlsSubsets;

use crate::training::{Needs, TrainingSet};

/// Least squares, with an intercept unless told otherwise.
///
/// Its standard errors are the classical ones, unless the rows have dates or groups and these show that the rows err
/// together. They are then clustered, and the summary says so.
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_columns(&[[0.0, 1.0, 2.0, 3.0, 4.0]]);
/// let model = Ols::default().fit(&Dataset::new(&x, &[1.1, 2.9, 5.2, 6.8, 9.0])?)?;
/// assert!((model.slopes()[0] - 1.97).abs() < 1e-12);
/// println!("{model}");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ols {
    pub(crate) intercept: bool,
    robust: Option<Robust>,
    classical_errors: bool,
}

/// Standard errors that allow each row its own variance.
///
/// ```
/// use linear::prelude::*;
///
/// let data = Dataset::new(Matrix::from_columns(&[[0.0, 1.0, 2.0, 3.0, 4.0]]), &[0.0, 1.1, 1.7, 3.9, 3.0])?;
/// assert!(Ols::default().robust(Robust::Hc3).fit(&data)?.to_string().contains("HC3"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Robust {
    /// Squared residuals, scaled by n/(n − rank).
    Hc1,
    /// Squared leave-one-out residuals, which is safer in small samples.
    Hc3,
}

impl Default for Ols {
    fn default() -> Self {
        Self {
            intercept: true,
            robust: None,
            classical_errors: false,
        }
    }
}

impl Ols {
    /// Whether to fit an intercept. Without one, a categorical term needs [`risk::AllLevels`].
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Reports these standard errors in place of the classical ones. They too give way to clustered ones.
    pub fn robust(self, robust: Robust) -> Self {
        Self {
            robust: Some(robust),
            ..self
        }
    }

    /// Whether to keep the classical or robust standard errors, as R does, even where dates or groups refute them.
    pub fn classical_errors(self, classical_errors: bool) -> Self {
        Self {
            classical_errors,
            ..self
        }
    }
}

impl Learner for Ols {
    type Model = OlsModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<OlsModel, Error> {
        let mut model = OlsModel::new(
            data,
            TrainingSet::of(data, Needs::CROSS_PRODUCTS)?.least_squares(self.intercept)?,
            self.intercept,
        )?;
        let is_linked = data.times().is_some() || data.groups().is_some();
        let may_cluster = is_linked && !self.classical_errors && model.sigma().is_ok();
        if self.robust.is_none() && !may_cluster {
            return Ok(model);
        }
        let residuals = model.residuals(data)?;
        if let Some(robust) = self.robust {
            model = model.with_robust_errors(data, &residuals, robust)?;
        }
        if may_cluster {
            model.allowing_for_dependence(data, &residuals)
        } else {
            Ok(model)
        }
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        crate::path::held_out(data, splits, Needs::CROSS_PRODUCTS, |training| {
            Ok(training.least_squares(self.intercept)?.predictor)
        })
    }

    fn subset_fitter<'a>(
        &'a self,
        data: &'a Dataset<'_>,
    ) -> Result<Option<Box<dyn SubsetFitter + 'a>>, Error> {
        Ok(Some(Box::new(OlsSubsets::new(data, self.intercept)?)))
    }
}

impl Tunable for Ols {}

impl FromMoments for Ols {
    fn check_moments_suffice(&self) -> Result<(), Error> {
        if self.robust.is_some() {
            Err(Error::NeedsRows {
                what: "robust standard errors",
            })
        } else {
            Ok(())
        }
    }
}
