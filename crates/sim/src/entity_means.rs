//! A panel in which each entity has its own mean: yᵢₜ = μᵢ + σεᵢₜ, with independent standard normal ε.
//!
//! Predicting entity i by mᵢ has risk σ² + mean((mᵢ − μᵢ)²). When mᵢ is its average over T periods, that risk has
//! expectation σ²(1 + 1/T), however many entities there are. Cost: O(1) for each value drawn.
//! Invariant: there is at least one entity.

use crate::error::{check_finite, check_length, check_sd, require};
use crate::vector::{difference, squared_norm};
use crate::{Error, Matrix, Random};

/// Entities with fixed means, observed with noise in every period.
///
/// ```
/// let panel = sim::EntityMeans::new(vec![2.0], 5.0)?;
/// assert_eq!(panel.sample_mean_risk(10)?, 27.5);
/// # Ok::<(), sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct EntityMeans {
    means: Vec<f64>,
    noise_sd: f64,
}

impl EntityMeans {
    /// The panel with these true means.
    ///
    /// # Errors
    /// If there are none, a value is not finite, or `noise_sd` is negative.
    pub fn new(means: Vec<f64>, noise_sd: f64) -> Result<Self, Error> {
        require(
            !means.is_empty(),
            "the number of entities",
            "at least 1",
            0.0,
        )?;
        check_finite("each mean", &means)?;
        check_sd("noise_sd", noise_sd)?;
        Ok(Self { means, noise_sd })
    }

    /// Draws a matrix with a row for each period and a column for each entity.
    pub fn draw(&self, periods: usize, random: &mut Random) -> Matrix {
        Matrix::from_fn(periods, self.means.len(), |_, entity| {
            self.means[entity] + self.noise_sd * random.normal()
        })
    }

    /// The expected squared error of these predictions in a new period, averaged over the entities.
    ///
    /// # Errors
    /// Unless there is one prediction for each entity.
    pub fn exact_risk(&self, predictions: &[f64]) -> Result<f64, Error> {
        check_length("predictions", self.means.len(), predictions.len())?;
        Ok(self.noise_sd.powi(2)
            + squared_norm(&difference(predictions, &self.means)) / self.means.len() as f64)
    }

    /// The expected risk of predicting each entity by its own average over `periods` periods.
    ///
    /// # Errors
    /// If there are no periods.
    pub fn sample_mean_risk(&self, periods: usize) -> Result<f64, Error> {
        require(periods > 0, "periods", "at least 1", 0.0)?;
        let variance = self.noise_sd.powi(2);
        Ok(variance + variance / periods as f64)
    }
}
