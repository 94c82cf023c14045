//! On normal classes, LDA and logistic regression estimate the same slopes, and agree with each other far more than with the truth.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::{Covariance, NormalClasses};

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "lda-logistic",
    title: "LDA against logistic regression",
    run,
};

const ROWS: usize = 4000;
const REPEATS: usize = 300;

fn run(lab: &Lab) -> Result<Findings> {
    let truth = NormalClasses::new(vec![0.3, -0.2], Covariance::equicorrelated(2, 0.5)?)?;
    let slopes = truth.log_odds_slopes();
    let fits = lab.simulate("fits", REPEATS, |random| {
        let sample = truth.draw(ROWS, random);
        let data = Dataset::new(&sample.x, &sample.y)?.into_classes()?;
        Ok([
            Lda::default().fit(&data)?.log_odds()[0].slopes(),
            Logistic::default().fit(&data)?.equations()[0].slopes(),
        ])
    })?;
    let mut checks = vec![
        Check::printed("Σ⁻¹(μ₁ − μ₀): first", "0.533", slopes[0]),
        Check::printed("second", "-0.467", slopes[1]),
    ];
    for (at, name) in ["LDA", "logistic"].into_iter().enumerate() {
        checks.extend((0..2).map(|j| {
            Check::theory(
                format!("{name}: slope {}", j + 1),
                slopes[j],
                fits.mean(|fit| fit[at][j]),
            )
        }));
    }
    let distance = |a: &[f64], b: &[f64]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let apart = fits.mean(|[lda, logistic]| distance(lda, logistic));
    let astray = fits.mean(|[lda, _]| distance(lda, &slopes));
    checks.push(Check::estimate("distance from the truth", astray));
    checks.push(Check::below(
        "distance from each other, as a share of that",
        0.1,
        fits.mean(|[lda, logistic]| distance(lda, logistic) / astray.value),
    ));
    checks.push(Check::estimate("distance from each other", apart));
    let design = format!(
        "{ROWS} rows of two normal classes, with means (0.3, −0.2) apart and correlation 0.5, {REPEATS} times."
    );
    Ok(Findings::new(design).checks("Slopes of the log odds", checks))
}
