//! Generalised linear models by maximum likelihood.

use std::marker::PhantomData;

use risk::authoring::SubsetFitter;
use risk::parts::{Parts, Path, Side};
use risk::{Dataset, Error, Forecast, Learner, Metric, Robust, Setting, Splits, Tunable};

use crate::estimate::Estimate;
use crate::inference::{Errors, LikelihoodFit};
use crate::problem::Problem;
use crate::rate::{FitsRates, Rates};
use crate::scores::Scores;
use crate::subsets::GlmSubsets;
use crate::{Family, GlmModel, PenalizedGlm, Rate, on_parts};

/// Enough to keep a separating slope finite, and under a twentieth of the information in one typical row.
const SLIGHT_RIDGE: f64 = 0.01;

/// Logistic regression; multinomial, against the first class, when there are more than two.
///
/// ```
/// use glm::prelude::*;
///
/// // 3 of 4 exposed fall ill, and 1 of 3 others: an odds ratio of 6.
/// let exposed = Matrix::from_columns(&[[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]]);
/// let data = Dataset::classified(&exposed, &[1, 1, 1, 0, 1, 0, 0])?;
/// let model = Logistic::default().fit(&data)?;
/// assert!((model.equations()[0].slopes()[0].exp() - 6.0).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
pub type Logistic = Glm<link::Logit>;

/// Probit regression, for two classes.
///
/// ```
/// use glm::prelude::*;
///
/// let exposed = Matrix::from_columns(&[[1.0, 1.0, 1.0, 1.0, 0.0, 0.0]]);
/// let model = Probit::default().fit(&Dataset::classified(&exposed, &[1, 1, 1, 0, 1, 0])?)?;
/// assert!((model.equations()[0].slopes()[0] - 0.6745).abs() < 1e-4); // the normal's upper quartile
/// # Ok::<(), Error>(())
/// ```
pub type Probit = Glm<link::Normal>;

/// Poisson regression, for counts.
///
/// ```
/// use glm::prelude::*;
///
/// let x = Matrix::from_columns(&[[0.0, 0.0, 1.0, 1.0]]);
/// let model = Poisson::default().fit(&Dataset::new(&x, &[1.0, 3.0, 4.0, 8.0])?)?;
/// assert!((model.predict(x.as_ref())?[3] - 6.0).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
pub type Poisson = Glm<link::Log>;

/// The links, which tell [`Logistic`], [`Probit`] and [`Poisson`] apart.
pub mod link {
    use crate::Family;

    /// A link and the family that goes with it.
    pub trait Link: Send + Sync {
        /// That family.
        const FAMILY: Family;
    }

    /// The log odds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Logit;

    /// The normal quantile.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Normal;

    /// The logarithm.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Log;

    impl Link for Logit {
        const FAMILY: Family = Family::Logistic;
    }

    impl Link for Normal {
        const FAMILY: Family = Family::Probit;
    }

    impl Link for Log {
        const FAMILY: Family = Family::Poisson;
    }
}
use link::Link;

/// A generalised linear model, without a penalty unless one is asked for.
///
/// Where no maximum of the likelihood exists, fitting gives [`Error::Separation`].
///
/// Its standard errors come from the Fisher information unless the data refute that. Counts that are overdispersed, or
/// have relative weights, get quasi-Poisson errors. Sampling weights, dates, groups and entities may call for a sandwich's.
/// The summary says so. A method that is [asked for](Glm::robust), or [clusters](Dataset::clustered_by), are used just as given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glm<L> {
    intercept: bool,
    firth: bool,
    errors: Errors,
    ridge_if_separated: bool,
    link: PhantomData<L>,
}

impl<L> Default for Glm<L> {
    fn default() -> Self {
        Self {
            intercept: true,
            firth: false,
            errors: Errors::default(),
            ridge_if_separated: false,
            link: PhantomData,
        }
    }
}

impl Logistic {
    /// Whether to maximise ℓ + ½·log det(XᵀWX), which is finite under separation and less biased. It needs two classes.
    pub fn firth(self, firth: bool) -> Self {
        Self { firth, ..self }
    }
}

impl<L: Link> Glm<L> {
    /// Whether to fit an intercept. Without one, a categorical term needs [`risk::AllLevels`].
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Whether to keep the Fisher information's standard errors, as R's `glm` does, even where the data refute them.
    pub fn classical_errors(self, classical_errors: bool) -> Self {
        Self {
            errors: Errors {
                is_classical: classical_errors,
                ..self.errors
            },
            ..self
        }
    }

    /// Reports these sandwich standard errors, whatever the rows show.
    pub fn robust(self, robust: Robust) -> Self {
        Self {
            errors: Errors {
                robust: Some(robust),
                ..self.errors
            },
            ..self
        }
    }

    /// This model for a count out of the numeric term named `size`: an exposure for Poisson regression, and otherwise a number of trials.
    pub fn out_of(self, size: impl Into<String>) -> Rate<Self> {
        Rate::new(size.into(), self)
    }

    /// Fits the rows of `data`, or those that stand for its `rates`.
    fn fit_rows(&self, data: &Dataset<'_>, rates: Option<&Rates>) -> Result<GlmModel, Error> {
        let rows = rates.map_or(data, |rates| &rates.rows);
        let problem = Problem::new(rows, L::FAMILY, self.intercept)?;
        let estimate = match Estimate::of(&problem, self.firth, None) {
            Err(Error::Separation { .. }) if self.ridge_if_separated => {
                return PenalizedGlm::new(L::FAMILY, self.intercept, 0.0)
                    .lambda(SLIGHT_RIDGE)
                    .fit(rows);
            }
            estimate => estimate?,
        };
        let mut inference = LikelihoodFit::new(
            &problem,
            &estimate,
            self.firth,
            data.observations(),
            rates.map(|rates| rates.saturated),
        );
        if self.errors.may_change(data) {
            inference.adjust(
                data,
                &Scores::new(data, &problem, &estimate)?,
                &estimate,
                self.errors,
            )?;
        }
        GlmModel::from_estimate(rows.schema(), &problem, estimate, inference)
    }

    /// Whether separated outcomes get a slight ridge penalty, and so no standard errors, in place of an error.
    pub fn ridge_if_separated(self, ridge_if_separated: bool) -> Self {
        Self {
            ridge_if_separated,
            ..self
        }
    }

    /// This model with the ridge penalty, which takes the place of any Firth correction.
    pub fn ridge(self) -> PenalizedGlm {
        self.elastic_net(0.0)
    }

    /// This model with the lasso penalty.
    pub fn lasso(self) -> PenalizedGlm {
        self.elastic_net(1.0)
    }

    /// This model with a penalty of which the lasso's share is `alpha`.
    pub fn elastic_net(self, alpha: f64) -> PenalizedGlm {
        PenalizedGlm::new(L::FAMILY, self.intercept, alpha)
    }
}

impl<L: Link> Learner for Glm<L> {
    type Model = GlmModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<GlmModel, Error> {
        self.fit_rows(data, None)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<GlmModel>>, Error> {
        if self.firth {
            return Err(Error::NeedsRows {
                what: "Firth's correction",
            });
        }
        let fit =
            |side| on_parts::fit(parts, side, L::FAMILY, self.intercept, self.errors).map(Path::of);
        sides.iter().map(fit).collect()
    }

    fn usual_metric(&self, _: &Dataset<'_>) -> Metric {
        L::FAMILY.usual_metric()
    }

    /// A rare level can separate one fold's training rows though not the whole. That fold is forecast with a slight ridge.
    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        let plain = Self {
            errors: Errors {
                is_classical: true,
                robust: None,
            },
            ridge_if_separated: true,
            ..*self
        };
        risk::authoring::held_out_by_refitting(data, splits, |rows| {
            data.on_weighted_rows(rows, |training| plain.fit(training))
        })
    }

    fn subset_fitter<'a>(
        &'a self,
        data: &'a Dataset<'_>,
    ) -> Result<Option<Box<dyn SubsetFitter + 'a>>, Error> {
        // Firth's estimate does not minimise the deviance, so a larger model's is no bound.
        Ok(if self.firth {
            None
        } else {
            Some(Box::new(GlmSubsets::new(data, L::FAMILY, self.intercept)?))
        })
    }
}

impl<L: Link> Tunable for Glm<L> {}

impl<L: Link> FitsRates for Glm<L> {
    fn family(&self) -> Family {
        L::FAMILY
    }

    fn fit_rates(&self, data: &Dataset<'_>, rates: &Rates) -> Result<GlmModel, Error> {
        self.fit_rows(data, Some(rates))
    }
}
