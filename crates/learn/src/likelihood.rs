//! Information criteria from a maximised log-likelihood ℓ with d parameters and n observations.
//!
//! Cost: O(1). Invariant: each score's type says which way is better.

use serde::{Deserialize, Serialize};

use crate::{Error, chi_squared_upper_tail};

/// A score on which the lower model is the better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LowerIsBetter(pub f64);

/// A score on which the higher model is the better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HigherIsBetter(pub f64);

impl LowerIsBetter {
    /// Whether this is the better score.
    pub fn beats(self, other: Self) -> bool {
        self.0 < other.0
    }
}

impl HigherIsBetter {
    /// Whether this is the better score.
    pub fn beats(self, other: Self) -> bool {
        self.0 > other.0
    }
}

/// A fitted model's log-likelihood, with what its criteria need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Likelihood {
    /// ℓ.
    pub log_likelihood: f64,
    /// The deviance, which in a Gaussian model is the residual sum of squares.
    pub deviance: f64,
    /// The number of coefficients, the intercept included.
    pub rank: usize,
    /// Whether the model is Gaussian, with σ as one more parameter.
    pub estimates_variance: bool,
    /// n.
    pub observations: f64,
    /// How many times too small the model's own variances are, on dependent rows or overdispersed counts; otherwise 1.
    pub inflation: f64,
}

/// A test of a model against a larger one that contains it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LikelihoodRatio {
    /// Twice the gain in log-likelihood.
    pub statistic: f64,
    /// The number of added coefficients.
    pub df: usize,
    /// From the χ² distribution.
    pub p_value: f64,
}

impl Likelihood {
    /// For normal errors at the maximum-likelihood variance RSS/n.
    pub fn gaussian(rss: f64, rank: usize, observations: f64) -> Self {
        let log_likelihood =
            -observations / 2.0 * ((std::f64::consts::TAU * rss / observations).ln() + 1.0);
        Self {
            log_likelihood,
            deviance: rss,
            rank,
            estimates_variance: true,
            observations,
            inflation: 1.0,
        }
    }

    /// The likelihood of another model of the same kind on the same rows.
    pub fn at(&self, deviance: f64, rank: usize) -> Self {
        let loss = if self.estimates_variance {
            self.observations * (deviance / self.deviance).ln()
        } else {
            deviance - self.deviance
        };
        Self {
            log_likelihood: self.log_likelihood - loss / 2.0,
            deviance,
            rank,
            ..*self
        }
    }

    /// The quasi-likelihood ℓ/inflation, whose criteria do not overstate the evidence. Searches use it.
    pub fn tempered(&self) -> Self {
        Self {
            log_likelihood: self.log_likelihood / self.inflation,
            inflation: 1.0,
            ..*self
        }
    }

    /// d: the coefficients, and σ if it is estimated.
    pub fn parameters(&self) -> usize {
        self.rank + usize::from(self.estimates_variance)
    }

    /// −2ℓ + 2d, as R's `AIC()`.
    pub fn aic(&self) -> LowerIsBetter {
        LowerIsBetter(-2.0 * self.wasserman_aic().0)
    }

    /// −2ℓ + d·log n, as R's `BIC()`.
    pub fn bic(&self) -> LowerIsBetter {
        LowerIsBetter(-2.0 * self.wasserman_bic().0)
    }

    /// ℓ − d, the form of AIC in Wasserman's *All of Statistics*.
    pub fn wasserman_aic(&self) -> HigherIsBetter {
        HigherIsBetter(self.log_likelihood - self.parameters() as f64)
    }

    /// ℓ − (d/2)·log n, the form of BIC in that book.
    pub fn wasserman_bic(&self) -> HigherIsBetter {
        HigherIsBetter(
            self.log_likelihood - self.parameters() as f64 / 2.0 * self.observations.ln(),
        )
    }

    /// Mallows' Cp = deviance + 2·rank·σ², for a noise variance from [`Likelihood::noise_variance`] of the full model.
    pub fn cp(&self, noise_variance: f64) -> LowerIsBetter {
        LowerIsBetter(self.deviance + 2.0 * self.rank as f64 * noise_variance)
    }

    /// RSS/(n − rank) in a Gaussian model, and 1 in one whose mean fixes its variance.
    pub fn noise_variance(&self) -> f64 {
        if self.estimates_variance {
            self.deviance / (self.observations - self.rank as f64)
        } else {
            1.0
        }
    }

    /// Tests this model against a `larger` one that contains it.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] unless that one has more coefficients and as many observations.
    pub fn test_against(&self, larger: &Self) -> Result<LikelihoodRatio, Error> {
        if larger.rank <= self.rank || larger.observations != self.observations {
            let found = format!("of rank {} on {} rows", larger.rank, larger.observations);
            return Err(Error::parameter(
                "the larger model",
                found,
                format!("of rank above {}, on the same rows", self.rank),
            ));
        }
        let statistic = (2.0 * (larger.log_likelihood - self.log_likelihood)).max(0.0);
        let df = larger.rank - self.rank;
        Ok(LikelihoodRatio {
            statistic,
            df,
            p_value: chi_squared_upper_tail(statistic, df as f64),
        })
    }
}

/// Each model's posterior probability, proportional to exp(−BIC/2).
pub fn posterior_weights(bics: &[LowerIsBetter]) -> Vec<f64> {
    let best = bics.iter().map(|bic| bic.0).fold(f64::INFINITY, f64::min);
    let odds: Vec<f64> = bics
        .iter()
        .map(|bic| ((best - bic.0) / 2.0).exp())
        .collect();
    let total: f64 = odds.iter().sum();
    odds.iter().map(|odds| odds / total).collect()
}
