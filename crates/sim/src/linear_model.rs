//! The Gaussian linear model y = β₀ + xᵀβ + σε, with x ~ N(0, Σ) and ε ~ N(0, 1).
//!
//! The predictor b₀ + xᵀb has risk σ² + (b₀ − β₀)² + dᵀΣd, where d = b − β.
//! Cost: O(nk) to draw n rows and O(k) for a risk, each times k when Σ is dense.
//! Invariant: no predictor's risk is below σ².

use crate::error::{check_finite, check_length, check_sd, require};
use crate::vector::{add_scaled, difference};
use crate::{Covariance, Error, Random, Sample};

/// A linear regression with Gaussian predictors and noise. The [crate's example](crate) uses one.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearModel {
    intercept: f64,
    slopes: Vec<f64>,
    noise_sd: f64,
    covariance: Covariance,
}

impl LinearModel {
    /// A model with no intercept and independent standard normal predictors.
    ///
    /// # Errors
    /// If a value is not finite, or `noise_sd` is negative.
    pub fn new(slopes: Vec<f64>, noise_sd: f64) -> Result<Self, Error> {
        check_finite("each slope", &slopes)?;
        check_sd("noise_sd", noise_sd)?;
        Ok(Self {
            intercept: 0.0,
            covariance: Covariance::identity(slopes.len()),
            slopes,
            noise_sd,
        })
    }

    /// Sets the intercept.
    ///
    /// # Errors
    /// If it is not finite.
    pub fn with_intercept(self, intercept: f64) -> Result<Self, Error> {
        check_finite("the intercept", &[intercept])?;
        Ok(Self { intercept, ..self })
    }

    /// Sets the covariance of the predictors.
    ///
    /// # Errors
    /// If its size is not the number of slopes.
    pub fn with_covariance(self, covariance: Covariance) -> Result<Self, Error> {
        check_length(
            "predictors in the covariance",
            self.slopes.len(),
            covariance.predictors(),
        )?;
        Ok(Self { covariance, ..self })
    }

    /// The true slopes β.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    /// Draws independent rows.
    pub fn draw(&self, rows: usize, random: &mut Random) -> Sample {
        let x = self.covariance.draw(rows, random);
        let mut oracle = vec![self.intercept; rows];
        for (j, &slope) in self.slopes.iter().enumerate() {
            add_scaled(&mut oracle, slope, x.column(j));
        }
        Sample::with_noise(x, oracle, self.noise_sd, random)
    }

    /// The expected squared error of `intercept + x·slopes` on a new row.
    ///
    /// # Errors
    /// Unless there is one slope for each predictor.
    pub fn exact_risk(&self, intercept: f64, slopes: &[f64]) -> Result<f64, Error> {
        check_length("slopes", self.slopes.len(), slopes.len())?;
        let from_slopes = self
            .covariance
            .variance_of(&difference(slopes, &self.slopes));
        Ok(self.oracle_risk() + (intercept - self.intercept).powi(2) + from_slopes)
    }

    /// The risk of [`Sample::oracle`]: σ².
    pub fn oracle_risk(&self) -> f64 {
        self.noise_sd.powi(2)
    }

    /// The expected risk of least squares without an intercept on `rows` rows: (σ² + β₀²)(1 + k/(n − k − 1)).
    ///
    /// # Errors
    /// Unless there are at least k + 2 rows.
    pub fn least_squares_risk_without_intercept(&self, rows: usize) -> Result<f64, Error> {
        let n = rows as f64;
        let k = self.slopes.len() as f64;
        require(
            n > k + 1.0,
            "rows",
            "at least 2 more than the predictors",
            n,
        )?;
        Ok((self.oracle_risk() + self.intercept.powi(2)) * (1.0 + k / (n - k - 1.0)))
    }
}
