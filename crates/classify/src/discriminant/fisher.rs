//! Fisher's discriminant: project on w = S_W⁻¹(x̄₀ − x̄₁), and cut midway between the projected means.
//!
//! Cost: O(nk² + k³). Invariant: w maximises the Rayleigh quotient (wᵀ(x̄₀ − x̄₁))²/wᵀS_W w.

use core_linalg::{MatRef, dot};
use risk::{Dataset, Equation, Error, Forecast, Learner, Model, Schema, Statistic, Summary};
use serde::Serialize;

use super::covariance::Classes;
use crate::classes::{log_priors, only_two};

super::gaussian_learner! {
    /// The direction that best parts two classes. It assumes no distribution, and so gives no probabilities.
    ///
    /// ```
    /// use classify::prelude::*;
    ///
    /// let x = Matrix::from_columns(&[[-1.0, 1.0, 2.0, 4.0]]);
    /// let model = Fisher::default().fit(&Dataset::classified(&x, &[0, 0, 1, 1])?)?;
    /// assert!((model.rayleigh_quotient() - 9.0).abs() < 1e-12);
    /// # Ok::<(), Error>(())
    /// ```
    Fisher, "equal ones; they move the cut as in LDA"
}

/// How far given priors move the cut toward the later class, in log odds.
pub(super) fn prior_shift(data: &Dataset<'_>, priors: Option<&[f64]>) -> Result<f64, Error> {
    only_two(data)?;
    if priors.is_none() {
        return Ok(0.0);
    }
    let log_priors = log_priors(data, priors)?;
    Ok(log_priors[0] - log_priors[1])
}

/// The first class where the projection is not negative, and the second elsewhere.
pub(super) fn cut_at_zero(projection: Vec<f64>) -> Result<Forecast, Error> {
    Forecast::from_values(
        projection
            .into_iter()
            .map(|value| f64::from(value < 0.0))
            .collect(),
    )
}

impl Learner for Fisher {
    type Model = FisherModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<FisherModel, Error> {
        let shift = prior_shift(data, self.priors.as_deref())?;
        let mut classes = Classes::new(data, self.shrinkage)?;
        let pooled = classes.pooled()?;
        let contrast = classes.contrast(0, 1);
        let direction = pooled.solve(&contrast);
        let projection = classes.equation(classes.function(shift, [0, 1], &direction))?;
        Ok(FisherModel {
            projection,
            rayleigh_quotient: dot(&direction, &contrast),
            notes: classes.notes(),
        })
    }
}

/// A fitted Fisher discriminant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FisherModel {
    projection: Equation,
    rayleigh_quotient: f64,
    notes: Vec<String>,
}

core_linalg::checked_deserialize!(FisherModel {
    projection,
    rayleigh_quotient,
    notes
});
risk::model_kind!("fisher", FisherModel);

impl FisherModel {
    /// The projection less the cut: its slopes are w, and it is positive on the first class's side.
    pub fn projection(&self) -> &Equation {
        &self.projection
    }

    /// The quotient at w, which is the squared Mahalanobis distance between the means.
    pub fn rayleigh_quotient(&self) -> f64 {
        self.rayleigh_quotient
    }

    fn validate(&self) -> Result<(), String> {
        core_linalg::expect_length("classes", self.schema().classes().len(), 2)
    }
}

impl Model for FisherModel {
    fn schema(&self) -> &Schema {
        self.projection.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        cut_at_zero(self.projection.evaluate(x)?.values)
    }

    fn summary(&self) -> Summary {
        let meaning = format!(
            "The projection is positive on the side of `{}`.",
            self.schema().classes()[0]
        );
        Summary {
            title: "Fisher's discriminant".to_owned(),
            coefficients: self.projection.coefficients(),
            statistics: vec![Statistic::new(
                "rayleigh_quotient",
                "Rayleigh quotient",
                self.rayleigh_quotient,
            )],
            notes: [meaning]
                .into_iter()
                .chain(self.notes.iter().cloned())
                .collect(),
            ..Summary::default()
        }
    }
}
