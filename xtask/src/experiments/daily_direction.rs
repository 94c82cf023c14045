//! Will the market rise tomorrow? A weak logistic signal, its standard errors, and the choice of features.

use anyhow::{Context, Result};
use outsample::prelude::*;
use outsample::risk::Summary;
use outsample::sim::LogitModel;

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "daily-direction",
    title: "Daily direction",
    run,
};

const ROWS: usize = 1500;
const REPEATS: usize = 1000;
/// The intercept, then the slopes.
const TRUTH: [f64; 6] = [0.05, 0.20, -0.15, 0.0, 0.0, 0.0];

fn run(lab: &Lab) -> Result<Findings> {
    let truth = LogitModel::new(5, |x: &[f64]| {
        TRUTH[0] + x.iter().zip(&TRUTH[1..]).map(|(x, b)| x * b).sum::<f64>()
    });
    let fits = lab.simulate("fits", REPEATS, |random| {
        let sample = truth.draw(ROWS, random);
        let data = Dataset::new(&sample.x, &sample.y)?.into_classes()?;
        let full = Logistic::default().fit(&data)?;
        let real = Logistic::default().fit(&data.select_terms(&[0, 1]))?;
        let (all, two) = full
            .likelihood()?
            .zip(real.likelihood()?)
            .context("a fit has no likelihood")?;
        Ok((
            full.summary(),
            [all.aic().0 - two.aic().0, all.bic().0 - two.bic().0],
        ))
    })?;
    let estimate =
        |summary: &Summary, at: usize| summary.coefficients[at].estimate.unwrap_or(f64::NAN);
    let test =
        |summary: &Summary, at: usize| summary.coefficients[at].inference.unwrap_or_default();
    let over_terms = |figure: &dyn Fn(&Summary, usize) -> f64| {
        fits.mean(|(summary, _)| {
            (0..TRUTH.len()).map(|at| figure(summary, at)).sum::<f64>() / TRUTH.len() as f64
        })
    };
    let covers = |summary: &Summary, at: usize| {
        let inference = test(summary, at);
        let truth = Some(TRUTH[at]);
        f64::from(inference.conf_low < truth && truth < inference.conf_high)
    };
    let slope = |at: usize| fits.mean(|(summary, _)| estimate(summary, at));
    let steps = fits.mean(|(summary, _)| summary.statistic("iterations").unwrap_or(f64::NAN));
    let std_error = over_terms(&|summary, at| test(summary, at).std_error.unwrap_or(f64::NAN));
    let design = format!(
        "{ROWS} days of five standard normal features, of which two move the odds of a rise, {REPEATS} times."
    );
    Ok(Findings::new(design)
        .checks(
            "Logistic regression",
            [
                Check::theory("first slope", TRUTH[1], slope(1)),
                Check::theory("second slope", TRUTH[2], slope(2)),
                Check::below("IRLS steps", 5.0, steps).book("4"),
                Check::estimate("standard error", std_error).book("0.053"),
                Check::theory("coverage of the 95% intervals", 0.95, over_terms(&covers)),
            ],
        )
        .checks(
            "The two real features against all five",
            [
                Check::positive("margin by AIC", fits.mean(|(_, [aic, _])| *aic)),
                Check::positive("margin by BIC", fits.mean(|(_, [_, bic])| *bic)),
                Check::positive(
                    "share preferred by BIC less AIC's",
                    fits.mean(|(_, [aic, bic])| f64::from(*bic > 0.0) - f64::from(*aic > 0.0)),
                ),
            ],
        ))
}
