//! Information criteria from a maximised log-likelihood ℓ with d parameters and n observations.

/// A fitted model's log-likelihood, with what its criteria need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Likelihood {
    /// ℓ.
    pub log_likelihood: f64,
    /// d, which counts σ in a Gaussian model.
    pub parameters: usize,
    /// n.
    pub observations: f64,
}

impl Likelihood {
    /// For normal errors at the maximum-likelihood variance RSS/n, with `rank` coefficients.
    pub fn gaussian(rss: f64, rank: usize, observations: f64) -> Self {
        let log_likelihood = -observations / 2.0 * ((std::f64::consts::TAU * rss / observations).ln() + 1.0);
        Self { log_likelihood, parameters: rank + 1, observations }
    }

    /// −2ℓ + 2d, as R's `AIC()`. Lower is better.
    pub fn aic(&self) -> f64 {
        -2.0 * self.log_likelihood + 2.0 * self.parameters as f64
    }

    /// −2ℓ + d·log n, as R's `BIC()`. Lower is better.
    pub fn bic(&self) -> f64 {
        -2.0 * self.log_likelihood + self.parameters as f64 * self.observations.ln()
    }
}
