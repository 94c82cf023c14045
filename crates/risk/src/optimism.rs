//! Why training error misleads: prediction risk − E(training error) = 2 Σ Cov(ŷᵢ, yᵢ) = 2σ²·df.
//!
//! The effective degrees of freedom df = Σ Cov(ŷᵢ, yᵢ)/σ² are estimated here for any learner, by
//! redrawing the noise. Cost: one fit a repeat. Invariant: each repeat has its own random stream.

use rand_distr::{Distribution, StandardNormal};
use rayon::prelude::*;

use crate::{Dataset, Error, Estimate, Learner, Model, random_stream};

/// A learner's errors at fixed predictors, each summed over the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optimism {
    /// Σ(y − ŷ)² on the response that was fitted.
    pub training_error: Estimate,
    /// The same sum, expected, on a fresh response at the same rows.
    pub prediction_risk: Estimate,
    /// The risk less the training error.
    pub optimism: Estimate,
    /// Σ Cov(ŷᵢ, yᵢ)/σ².
    pub effective_df: Estimate,
}

/// Refits `learner` to `repeats` responses, each the response of `truth` plus normal noise of standard deviation `sigma`.
///
/// A row of weight w has noise σ/√w and counts w times in every sum. On real data, pass a flexible
/// model's fitted values as the response of `truth`.
///
/// # Errors
/// [`Error::InvalidParameter`] unless `sigma` is positive and there are two repeats; the learner's errors.
pub fn simulate_optimism(
    learner: &impl Learner,
    truth: &Dataset<'_>,
    sigma: f64,
    repeats: usize,
    seed: u64,
) -> Result<Optimism, Error> {
    if !(sigma > 0.0 && sigma.is_finite()) {
        return Err(Error::parameter("sigma", sigma, "positive"));
    }
    let means = truth.y()?;
    let rows: Vec<usize> = (0..means.len())
        .filter(|&row| truth.weight(row) > 0.0)
        .collect();
    let repeat = |index: usize| {
        let mut generator = random_stream(seed, index as u64);
        let mut y = means.to_vec();
        for &row in &rows {
            let noise: f64 = StandardNormal.sample(&mut generator);
            y[row] += sigma * noise / truth.weight(row).sqrt();
        }
        let fitted = learner
            .fit(&truth.quiet().with_response(&y)?)?
            .predict(truth.try_x()?)?;
        let sum = |term: &dyn Fn(usize) -> f64| {
            rows.iter()
                .map(|&row| truth.weight(row) * term(row))
                .sum::<f64>()
        };
        let training = sum(&|row| (y[row] - fitted[row]).powi(2));
        let risk =
            sum(&|row| (means[row] - fitted[row]).powi(2)) + rows.len() as f64 * sigma * sigma;
        let df = sum(&|row| (fitted[row] - means[row]) * (y[row] - means[row])) / (sigma * sigma);
        Ok([training, risk, risk - training, df])
    };
    let results: Vec<Result<[f64; 4], Error>> = (0..repeats).into_par_iter().map(repeat).collect();
    let results: Vec<[f64; 4]> = results.into_iter().collect::<Result<_, _>>()?;
    let estimate = |at: usize| {
        Estimate::of(&results.iter().map(|result| result[at]).collect::<Vec<_>>())
            .ok_or_else(|| Error::parameter("repeats", repeats, "at least 2"))
    };
    Ok(Optimism {
        training_error: estimate(0)?,
        prediction_risk: estimate(1)?,
        optimism: estimate(2)?,
        effective_df: estimate(3)?,
    })
}
