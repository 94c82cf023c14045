//! Training error understates prediction risk by 2|S|σ², whether or not the subset S is the true one.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::LinearModel;

use super::ten_factors;
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "optimism",
    title: "The optimism of training error",
    run,
};

fn run(lab: &Lab) -> Result<Findings> {
    let truth = ten_factors::sparse_truth(10)?;
    let repeats = lab.repeats(4000, 1000);
    let check = |label: &str, rows, kept| optimism(lab, &truth, label, (rows, kept), repeats);
    let design = format!(
        "Least squares on the first few of ten factors, three of which matter, with σ = 1, {repeats} times. Optimism is \
         the squared error expected on a fresh response at the same rows, less the training error, each summed."
    );
    Ok(Findings::new(design).checks(
        "Optimism against 2|S|σ²",
        [
            check("one factor, n = 200", 200, 1)?,
            check("the true three, n = 200", 200, 3)?.book("7.8"),
            check("the true three, n = 2000", 2000, 3)?.book("9.0"),
            check("all ten, n = 200", 200, 10)?,
        ],
    ))
}

fn optimism(
    lab: &Lab,
    truth: &LinearModel,
    label: &str,
    (rows, kept): (usize, usize),
    repeats: usize,
) -> Result<Check> {
    let gaps = lab.simulate(label, repeats, |random| {
        let sample = truth.draw(rows, random);
        let data = Dataset::new(sample.x.as_ref().subcols(0, kept), &sample.y)?;
        let model = Ols::default().fit(&data)?;
        let squares = |values: &[f64]| -> f64 {
            values
                .iter()
                .zip(&sample.oracle)
                .map(|(a, b)| (a - b).powi(2))
                .sum()
        };
        // The noise's own sum of squares has mean nσ². Using it in place of that mean cancels most of the variance.
        Ok(squares(&model.predict(data.x())?) + squares(&sample.y) - model.rss())
    })?;
    Ok(Check::theory(
        label,
        2.0 * (kept + 1) as f64 * truth.oracle_risk(),
        gaps.mean(|&gap| gap),
    ))
}
