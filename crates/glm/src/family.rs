//! The three families, each as one row's deviance and its first two derivatives in η.
//!
//! Invariant: a probability and its complement are each computed directly, so neither cancels in a tail.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use core_linalg::{dot, exp, ln_1p, vectorized};
use risk::Metric;
use serde::{Deserialize, Serialize};

/// A distribution for the response, with its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// Classes whose log odds are linear.
    Logistic,
    /// Two classes, with probability Φ(η).
    Probit,
    /// Counts whose log mean is linear.
    Poisson,
}

/// A badly misfitted row has a score but next to no information. The information is kept above this share of the score,
/// so that their ratio can be squared, and is still far too little to move a fit.
pub(crate) const INFORMATION_FLOOR: f64 = 1e-20;

/// One row at one η.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contribution {
    pub deviance: f64,
    /// ∂ℓ/∂η.
    pub score: f64,
    /// The Fisher information about η.
    pub information: f64,
}

/// Some rows at their η. The scores and the information are weighted.
pub(crate) struct Response {
    pub deviance: f64,
    pub scores: Vec<f64>,
    pub information: Vec<f64>,
}

#[inline(always)]
fn logistic(y: f64, eta: f64) -> Contribution {
    // The margin is positive when η is on the right side.
    let sign = 2.0 * y - 1.0;
    let margin = sign * eta;
    let odds = exp(-margin.abs());
    let likelier = 1.0 / (1.0 + odds);
    let (missed, shortfall) = if margin >= 0.0 {
        (odds * likelier, 0.0)
    } else {
        (likelier, -margin)
    };
    Contribution {
        deviance: 2.0 * (ln_1p(odds) + shortfall),
        score: sign * missed,
        information: odds * likelier * likelier,
    }
}

/// A row without weight may lie anywhere, so its η is not used.
#[inline(always)]
fn respond_by(
    y: &[f64],
    eta: &[f64],
    weights: &[f64],
    at: impl Fn(f64, f64) -> Contribution,
) -> Response {
    let y = &y[..weights.len()];
    let eta = &eta[..weights.len()];
    let [mut deviances, mut scores, mut information] = [(); 3].map(|()| vec![0.0; weights.len()]);
    let outputs = deviances.iter_mut().zip(&mut scores).zip(&mut information);
    for (((deviance, score), information), ((&y, &eta), &weight)) in
        outputs.zip(y.iter().zip(eta).zip(weights))
    {
        let row = at(y, if weight > 0.0 { eta } else { 0.0 });
        (*deviance, *score, *information) =
            (row.deviance, weight * row.score, weight * row.information);
    }
    Response {
        deviance: dot(&deviances, weights),
        scores,
        information,
    }
}

impl Family {
    pub(crate) fn respond(self, y: &[f64], eta: &[f64], weights: &[f64]) -> Response {
        match self {
            Self::Logistic => vectorized(
                #[inline(always)]
                || respond_by(y, eta, weights, logistic),
            ),
            _ => respond_by(y, eta, weights, |y, eta| self.at(y, eta)),
        }
    }

    pub(crate) fn at(self, y: f64, eta: f64) -> Contribution {
        match self {
            Self::Logistic => logistic(y, eta),
            Self::Probit => {
                let sign = 2.0 * y - 1.0;
                let (log_probability, hazard) = normal_tail(sign * eta);
                let (_, opposite) = normal_tail(-sign * eta);
                Contribution {
                    deviance: -2.0 * log_probability,
                    score: sign * hazard,
                    information: hazard * opposite,
                }
            }
            Self::Poisson => {
                let mean = eta.exp();
                let shortfall = if y > 0.0 { y * (y.ln() - eta) } else { 0.0 };
                Contribution {
                    deviance: 2.0 * (shortfall - y + mean),
                    score: y - mean,
                    information: mean,
                }
            }
        }
    }

    /// The mean response at η; for a class, its probability.
    pub(crate) fn mean(self, eta: f64) -> f64 {
        match self {
            Self::Logistic => 1.0 / (1.0 + (-eta).exp()),
            Self::Probit => libm::erfc(-eta * FRAC_1_SQRT_2) / 2.0,
            Self::Poisson => eta.exp(),
        }
    }

    pub(crate) fn usual_metric(self) -> Metric {
        if self == Self::Poisson {
            Metric::Mspe
        } else {
            Metric::LogLoss
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Logistic => "Logistic regression",
            Self::Probit => "Probit regression",
            Self::Poisson => "Poisson regression",
        }
    }
}

/// log Φ(z), and φ(z)/Φ(z).
fn normal_tail(z: f64) -> (f64, f64) {
    let log_density = -(z * z + TAU.ln()) / 2.0;
    if z < -30.0 {
        // Φ is about to underflow; Laplace's continued fraction for the ratio has converged by here.
        let hazard = (1..=8)
            .rev()
            .fold(-z, |tail, term| -z + f64::from(term) / tail);
        return (log_density - hazard.ln(), hazard);
    }
    let smaller = Family::Probit.mean(-z.abs());
    let log_probability = if z < 0.0 {
        smaller.ln()
    } else {
        (-smaller).ln_1p()
    };
    (log_probability, (log_density - log_probability).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_is_the_slope_of_the_log_likelihood_far_into_the_tails() {
        for family in [Family::Logistic, Family::Probit, Family::Poisson] {
            for (y, eta) in [
                (0.0, -2.0),
                (1.0, 0.3),
                (0.0, 8.0),
                (1.0, -30.0),
                (1.0, -200.0),
                (1.0, 7.0),
            ] {
                let slope =
                    (family.at(y, eta - 1e-5).deviance - family.at(y, eta + 1e-5).deviance) / 4e-5;
                let score = family.at(y, eta).score;
                assert!(
                    (score / slope - 1.0).abs() < 1e-6,
                    "{family:?} at {eta}: {score} is not {slope}"
                );
            }
        }
    }

    #[test]
    fn the_information_is_the_variance_of_the_score() {
        for (family, eta) in [
            (Family::Logistic, 1.3),
            (Family::Probit, -0.7),
            (Family::Probit, 9.0),
        ] {
            let variance = family.mean(eta) * family.at(1.0, eta).score.powi(2)
                + family.mean(-eta) * family.at(0.0, eta).score.powi(2);
            assert!((family.at(1.0, eta).information / variance - 1.0).abs() < 1e-12);
        }
    }
}
