//! The normal-means problem: estimate θ from one draw z ~ N(θ, σ²I), under the loss ‖θ̂ − θ‖².
//!
//! z itself has risk kσ². The plain James–Stein estimate has risk σ²(k − (k − 2)²·E[1/(k − 2 + 2J)]), where J is
//! Poisson with mean ‖θ‖²/2σ². Cost: O(k), plus O(‖θ‖/σ) terms of that expectation.
//! Invariant: for k ≥ 3 the second risk is between 2σ² and the first.

use crate::error::{check_finite, check_length, require};
use crate::vector::{difference, squared_norm};
use crate::{Error, Random};

/// Fixed means, each observed once with independent Gaussian noise.
///
/// ```
/// let problem = sim::NormalMeans::new(vec![0.0; 10], 1.0)?;
/// assert_eq!((problem.unshrunk_risk(), problem.james_stein_risk()?), (10.0, 2.0));
/// # Ok::<(), sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NormalMeans {
    means: Vec<f64>,
    noise_sd: f64,
}

impl NormalMeans {
    /// The problem with true means θ.
    ///
    /// # Errors
    /// If a value is not finite, or `noise_sd` is not positive.
    pub fn new(means: Vec<f64>, noise_sd: f64) -> Result<Self, Error> {
        check_finite("each mean", &means)?;
        require(
            noise_sd.is_finite() && noise_sd > 0.0,
            "noise_sd",
            "finite and positive",
            noise_sd,
        )?;
        Ok(Self { means, noise_sd })
    }

    /// Draws one observation of each mean.
    pub fn draw(&self, random: &mut Random) -> Vec<f64> {
        self.means
            .iter()
            .map(|mean| mean + self.noise_sd * random.normal())
            .collect()
    }

    /// The squared distance of an estimate from the true means, summed over them.
    ///
    /// # Errors
    /// Unless there is one estimate for each mean.
    pub fn loss(&self, estimates: &[f64]) -> Result<f64, Error> {
        check_length("estimates", self.means.len(), estimates.len())?;
        Ok(squared_norm(&difference(estimates, &self.means)))
    }

    /// The expected loss of taking the observations as they are.
    pub fn unshrunk_risk(&self) -> f64 {
        self.means.len() as f64 * self.noise_sd.powi(2)
    }

    /// The expected loss of (1 − (k − 2)σ²/‖z‖²)·z. That of its positive part is lower.
    ///
    /// # Errors
    /// If there are fewer than three means.
    pub fn james_stein_risk(&self) -> Result<f64, Error> {
        let count = self.means.len() as f64;
        require(
            count >= 3.0,
            "the number of means",
            "at least 3 for James–Stein",
            count,
        )?;
        let rate = self
            .means
            .iter()
            .map(|mean| (mean / self.noise_sd).powi(2))
            .sum::<f64>()
            / 2.0;
        let saving = (count - 2.0).powi(2) * expected_reciprocal(count - 2.0, rate);
        Ok(self.noise_sd.powi(2) * (count - saving))
    }
}

/// E[1/(offset + 2J)] for J ~ Poisson(rate).
fn expected_reciprocal(offset: f64, rate: f64) -> f64 {
    // Here J is its mean to a part in 10⁵, and replacing it so changes the risk by less than rounding does.
    if rate > 1e10 {
        return 1.0 / (offset + 2.0 * rate);
    }
    // Weights relative to the first term kept, because e^−rate underflows. The tails dropped hold less than 10⁻²⁰.
    let reach = 10.0 * rate.sqrt() + 30.0;
    let mut weight = 1.0;
    let mut total = 0.0;
    let mut sum = 0.0;
    for j in (rate - reach).max(0.0) as u64..=(rate + reach) as u64 {
        total += weight;
        sum += weight / (offset + 2.0 * j as f64);
        weight *= rate / (j + 1) as f64;
    }
    sum / total
}
