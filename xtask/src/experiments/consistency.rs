//! AIC is not consistent: it takes a needless parameter 15.7% of the time, however many rows there are.

use anyhow::Result;
use outsample::prelude::*;
use outsample::risk::Likelihood;
use outsample::risk::authoring::chi_squared_upper_tail;

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "consistency",
    title: "AIC is not consistent",
    run,
};

const REPEATS: usize = 20_000;

fn run(lab: &Lab) -> Result<Findings> {
    let mut by_aic = Vec::new();
    let mut by_bic = Vec::new();
    for rows in [10, 100, 1000] {
        let label = format!("n = {rows}");
        let picks = lab.simulate(&label, REPEATS, |random| {
            let y = random.normals(rows, 1.0);
            let rss = Ols::default()
                .fit(&Dataset::new(Matrix::zeros(rows, 0), &y)?)?
                .rss();
            let zero = zero_mean(&y);
            let fitted = zero.at(rss, 1);
            Ok([
                fitted.aic().beats(zero.aic()),
                fitted.bic().beats(zero.bic()),
            ]
            .map(f64::from))
        })?;
        let exact = |penalty: f64| chi_squared_upper_tail(penalty, 1.0);
        by_aic.push(Check::theory(&label, exact(2.0), picks.mean(|pick| pick[0])).book("0.157"));
        by_bic.push(Check::theory(
            &label,
            exact((rows as f64).ln()),
            picks.mean(|pick| pick[1]),
        ));
    }
    let design = format!(
        "Draws from N(0, 1), {REPEATS} times. The share of them in which N(θ, 1) is preferred."
    );
    Ok(Findings::new(design)
        .checks("AIC against P(χ²₁ > 2)", by_aic)
        .checks("BIC against P(χ²₁ > log n)", by_bic))
}

/// The likelihood of N(0, 1), which has no parameter.
fn zero_mean(y: &[f64]) -> Likelihood {
    let deviance = y.iter().map(|y| y * y).sum::<f64>();
    let observations = y.len() as f64;
    let log_likelihood = -(deviance + observations * std::f64::consts::TAU.ln()) / 2.0;
    Likelihood {
        log_likelihood,
        deviance,
        rank: 0,
        inflation: 1.0,
        estimates_variance: false,
        observations,
    }
}
