//! Every estimated coefficient adds to the error of a prediction: MSPE ≈ σ²(1 + k/n), and worse as k nears n.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::{EntityMeans, LinearModel};
use report::{Plot, Series};

use crate::frame::{Check, Experiment, Findings, Lab, Mean};

pub const EXPERIMENT: Experiment = Experiment {
    name: "ols-inflation",
    title: "The price of estimating coefficients",
    run,
};

const ROWS: usize = 500;
const BOOK_MSPE: [(usize, &str); 4] = [
    (10, "1.022"),
    (100, "1.245"),
    (200, "1.661"),
    (400, "4.964"),
];
const ENTITIES: usize = 50;

fn run(lab: &Lab) -> Result<Findings> {
    let repeats = lab.repeats(200, 60);
    let mut checks = Vec::new();
    let mut simulated = Vec::new();
    for (predictors, book) in BOOK_MSPE {
        let label = format!("k = {predictors}");
        let truth = LinearModel::new(lab.random(&label).normals(predictors, 0.1), 1.0)?;
        let risks = lab.simulate(&label, repeats, |random| {
            let sample = truth.draw(ROWS, random);
            let model = Ols::default()
                .intercept(false)
                .fit(&Dataset::new(&sample.x, &sample.y)?)?;
            Ok(truth.exact_risk(model.intercept(), &model.slopes())?)
        })?;
        let mspe = risks.mean(|&risk| risk);
        checks.push(
            Check::theory(
                label,
                truth.least_squares_risk_without_intercept(ROWS)?,
                mspe,
            )
            .book(book),
        );
        simulated.push((predictors as f64, mspe));
    }
    let design = format!(
        "Least squares on n = {ROWS} rows of k standard normal predictors, with σ = 1 and no intercept, {repeats} times. \
         Then the means of {ENTITIES} entities over T periods, as a regression on their indicators."
    );
    Ok(Findings::new(design)
        .checks("MSPE against σ²(1 + k/(n − k − 1))", checks)
        .checks(
            "MSPE against σ²(1 + 1/T)",
            [
                entity_means(lab, 2)?,
                entity_means(lab, 5)?,
                entity_means(lab, 10)?,
            ],
        )
        .plots([plot(&simulated)?]))
}

fn entity_means(lab: &Lab, periods: usize) -> Result<Check> {
    let label = format!("T = {periods}");
    let truth = EntityMeans::new(lab.random(&label).normals(ENTITIES, 1.0), 1.0)?;
    let indicators = Matrix::from_fn(ENTITIES * periods, ENTITIES, |row, entity| {
        f64::from(row / periods == entity)
    });
    let risks = lab.simulate(&label, 400, |random| {
        let panel = truth.draw(periods, random);
        let model = Ols::default()
            .intercept(false)
            .fit(&Dataset::new(&indicators, panel.values())?)?;
        Ok(truth.exact_risk(&model.slopes())?)
    })?;
    Ok(Check::theory(
        label,
        truth.sample_mean_risk(periods)?,
        risks.mean(|&risk| risk),
    ))
}

fn plot(simulated: &[(f64, Mean)]) -> Result<Plot> {
    let counts = (0..=410).step_by(10);
    let exact = |k| {
        Ok((
            k as f64,
            LinearModel::new(vec![0.0; k], 1.0)?.least_squares_risk_without_intercept(ROWS)?,
        ))
    };
    let points = Series::points(simulated.iter().map(|(k, mspe)| (*k, mspe.value)));
    Ok(Plot::new(format!("Least squares on {ROWS} rows"))
        .x_label("predictors, k")
        .y_label("MSPE")
        .series(Series::line(counts.clone().map(exact).collect::<Result<Vec<_>>>()?).label("exact"))
        .series(
            Series::line(counts.map(|k| (k as f64, 1.0 + k as f64 / ROWS as f64))).label("1 + k/n"),
        )
        .series(
            points
                .error_bars(simulated.iter().map(|(_, mspe)| mspe.tolerance()))
                .label("simulated"),
        ))
}
