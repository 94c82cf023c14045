//! Ordinary least squares: minimise Σw(y − b₀ − xᵀb)², with classical or heteroskedasticity-robust inference.
//!
//! Cost: O(nk²). Invariant: a column that depends on earlier ones is aliased, and the fit is that of the others.

mod errors;
mod model;
mod subsets;
mod summary;

use errors::{OfRows, Scoring};
use risk::authoring::{FromMoments, OnParts, Residuals, SubsetFitter};
use risk::parts::{Parts, Path, Side, fit_by_moments};
use risk::{Dataset, Error, Forecast, Learner, Robust, Setting, Splits, Tunable};

pub use model::OlsModel;
pub(crate) use subsets::OlsSubsets;

use crate::FixedEffects;
use crate::training::{Needs, TrainingSet};

/// Least squares, with an intercept unless told otherwise.
///
/// Its standard errors are the classical ones, unless the rows' dates, groups, entities or weights call for others, which
/// the summary then names. A method that is [asked for](Ols::robust), or [clusters](Dataset::clustered_by), are used just as given.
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
    pub(crate) robust: Option<Robust>,
    classical_errors: bool,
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

    /// Reports these standard errors in place of the classical ones. Nothing in the rows overrides them.
    ///
    /// ```
    /// use linear::prelude::*;
    ///
    /// let data = Dataset::new(Matrix::from_columns(&[[0.0, 1.0, 2.0, 3.0, 4.0]]), &[0.0, 1.1, 1.7, 3.9, 3.0])?;
    /// assert!(Ols::default().robust(Robust::Hc3).fit(&data)?.to_string().contains("HC3"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn robust(self, robust: Robust) -> Self {
        Self {
            robust: Some(robust),
            ..self
        }
    }

    /// The same regression with a fixed effect for each level of these categorical terms.
    pub fn absorb(self, terms: impl IntoIterator<Item = impl Into<String>>) -> FixedEffects {
        FixedEffects {
            ols: self,
            terms: terms.into_iter().map(Into::into).collect(),
        }
    }

    /// Whether to keep the classical standard errors, as R does, even where the rows refute them.
    pub fn classical_errors(self, classical_errors: bool) -> Self {
        Self {
            classical_errors,
            ..self
        }
    }
}

impl Ols {
    /// The fit to rows from which fixed effects have taken `absorbed` degrees of freedom. Of those, the ones that are `nested` in
    /// clusters cost clustered errors nothing.
    pub(crate) fn fit_within(
        &self,
        data: &Dataset<'_>,
        absorbed: usize,
        nested: usize,
    ) -> Result<OlsModel, Error> {
        let fit = TrainingSet::of(data, Needs::CROSS_PRODUCTS)?.least_squares(self.intercept)?;
        let model = OlsModel::new(data, fit, self.intercept, absorbed)?;
        if !self.may_change_errors(&model, data) {
            return Ok(model);
        }
        self.with_errors(model.clone(), data, &OfRows::new(&model, data)?, nested)
    }

    fn fit_whole(&self, parts: &Parts) -> Result<OlsModel, Error> {
        let outline = parts.outline();
        let rows = parts.made_up_rows()?;
        let fit = TrainingSet::of(&rows, Needs::CROSS_PRODUCTS)?.least_squares(self.intercept)?;
        let model = OlsModel::new(&rows, fit, self.intercept, outline.means_removed())?
            .weighted_like(parts)?;
        if !self.may_change_errors(&model, outline) {
            return Ok(model);
        }
        let residuals = OnParts::new(parts, Scoring(model.clone()), &model.inverse);
        self.with_errors(model, outline, &residuals, 0)
    }

    fn is_requested(&self, data: &Dataset<'_>) -> bool {
        self.robust.is_some() || !(self.classical_errors || data.clusterings().is_empty())
    }

    fn may_change_errors(&self, model: &OlsModel, data: &Dataset<'_>) -> bool {
        let may_be_refuted = data.has_times_or_groups() || data.weights_are_relative();
        self.is_requested(data)
            || (may_be_refuted && !self.classical_errors && model.sigma().is_ok())
    }

    fn with_errors(
        &self,
        model: OlsModel,
        data: &Dataset<'_>,
        residuals: &impl Residuals,
        nested: usize,
    ) -> Result<OlsModel, Error> {
        if self.is_requested(data) {
            model.with_requested_errors(residuals, self.robust, nested)
        } else {
            model.with_errors_to_suit(residuals)
        }
    }
}

impl Learner for Ols {
    type Model = OlsModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<OlsModel, Error> {
        self.fit_within(data, data.means_removed(), 0)
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        crate::path::held_out(data, splits, Needs::CROSS_PRODUCTS, |training| {
            Ok(training.least_squares(self.intercept)?.predictor)
        })
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<OlsModel>>, Error> {
        match sides {
            [side] if !side.is_fold() => {
                Ok(vec![Path::of(self.fit_whole(&parts.select(&side.train))?)])
            }
            _ => fit_by_moments(parts, sides, |rows| {
                Ok(vec![Self::default().intercept(self.intercept).fit(rows)?])
            }),
        }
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
