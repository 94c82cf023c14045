//! The examples that the books work by hand, each put through the library on data built to match.

use std::f64::consts::FRAC_1_SQRT_2;

use anyhow::Result;
use outsample::classify::BayesRule;
use outsample::prelude::*;
use outsample::risk::authoring::{WaldTest, normal_two_sided};
use outsample::risk::{Coefficient, Likelihood};
use outsample::sim::EntityMeans;

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "worked-examples",
    title: "Worked examples",
    run,
};

/// Uncorrelated columns, each with mean 0 and standard deviation 1.
const CONTRASTS: [[f64; 4]; 2] = [[1.0, 1.0, -1.0, -1.0], [1.0, -1.0, 1.0, -1.0]];

fn run(_: &Lab) -> Result<Findings> {
    Ok(
        Findings::new("Figures that can be worked by hand, computed by the library.")
            .checks("Slope from the one row x = 1, y = 2", one_row()?)
            .checks("MSPE of a mean of 10 rows, σ² = 25", shrunken_mean()?)
            .checks("Standardised predictors", [standardized_prediction()?])
            .checks("Components at correlation 0.7", two_components()?)
            .checks(
                "Wald statistic at which a predictor enters, n = 500",
                entry_thresholds(),
            )
            .checks("Odds ratio at β = 0.7, SE 0.2", odds_ratio())
            .checks("N(0, 1) against N(1, 1)", bayes_rule()?)
            .checks("Costs, impurity and boosting", small_formulas()?),
    )
}

fn one_row() -> Result<Vec<Check>> {
    let data = Dataset::new(Matrix::from_columns(&[[1.0]]), &[2.0])?;
    let mut checks = Vec::new();
    for (lambda, slope) in [(0.5, 4.0 / 3.0), (1.0, 1.0), (3.0, 0.5)] {
        let model = Ridge::default()
            .intercept(false)
            .standardize(false)
            .lambda(lambda)
            .fit(&data)?;
        checks.push(Check::exact(
            format!("ridge, λ = {lambda}"),
            slope,
            model.slopes()[0],
        ));
    }
    for (lambda, slope) in [(0.5, 1.75), (1.0, 1.5), (5.0, 0.0)] {
        let model = Lasso::default()
            .intercept(false)
            .standardize(false)
            .lambda(lambda)
            .fit(&data)?;
        checks.push(Check::exact(
            format!("lasso, λ = {lambda}"),
            slope,
            model.slopes()[0],
        ));
    }
    Ok(checks)
}

fn shrunken_mean() -> Result<[Check; 3]> {
    const ROWS: usize = 10;
    const NOISE_SD: f64 = 5.0;
    // Ridge on a column of ones predicts ȳ·n/(n + λ). The risk is quadratic in ȳ, so its expectation is exactly its
    // average over the two samples whose means lie one standard error either side of μ.
    let mspe = |mean: f64, lambda: f64| -> Result<f64> {
        let truth = EntityMeans::new(vec![mean], NOISE_SD)?;
        let mut total = 0.0;
        for side in [-1.0, 1.0] {
            let y = [mean + side * NOISE_SD / (ROWS as f64).sqrt(); ROWS];
            let data = Dataset::new(Matrix::from_columns(&[[1.0; ROWS]]), &y)?;
            let model = Ridge::default()
                .intercept(false)
                .standardize(false)
                .lambda(lambda)
                .fit(&data)?;
            total += truth.exact_risk(&model.slopes())?;
        }
        Ok(total / 2.0)
    };
    Ok([
        Check::exact("ȳ, when μ = 2", 27.5, mspe(2.0, 0.0)?),
        Check::exact("ȳ/2, when μ = 2", 26.625, mspe(2.0, ROWS as f64)?),
        Check::exact("ȳ/2, when μ = 10", 50.625, mspe(10.0, ROWS as f64)?),
    ])
}

fn standardized_prediction() -> Result<Check> {
    let means = [0.60, 13.2];
    let sds = [0.28, 3.8];
    let slopes = [-48.7, 8.7];
    let mean_score = 750.1;
    let x = Matrix::from_fn(4, 2, |i, j| means[j] + sds[j] * CONTRASTS[j][i]);
    let y: Vec<f64> = (0..4)
        .map(|i| mean_score + slopes[0] * CONTRASTS[0][i] + slopes[1] * CONTRASTS[1][i])
        .collect();
    let model = Standardize
        .then(Ols::default())
        .fit(&Dataset::new(x, &y)?)?;
    let prediction = model.predict(MatRef::from_row_major_slice(&[0.52, 11.1], 1, 2))?[0];
    Ok(Check::printed(
        "prediction for the row (0.52, 11.1)",
        "759.2",
        prediction,
    ))
}

fn two_components() -> Result<[Check; 4]> {
    let correlation: f64 = 0.7;
    let mix = |i: usize| {
        correlation * CONTRASTS[0][i] + (1.0 - correlation.powi(2)).sqrt() * CONTRASTS[1][i]
    };
    let x = Matrix::from_columns(&[CONTRASTS[0], std::array::from_fn(mix)]);
    let pca = Pca::default().fit(&Dataset::unlabelled(x)?)?;
    // A component's sign is arbitrary, so it is turned to make its first weight positive.
    let second_weight =
        |component| pca.loadings()[(1, component)] * pca.loadings()[(0, component)].signum();
    Ok([
        Check::exact("first: variance", 1.7, pca.variances()[0]),
        Check::exact("first: weight on x₂", FRAC_1_SQRT_2, second_weight(0)),
        Check::exact("second: variance", 0.3, pca.variances()[1]),
        Check::exact("second: weight on x₂", -FRAC_1_SQRT_2, second_weight(1)),
    ])
}

fn entry_thresholds() -> [Check; 2] {
    // A predictor lowers the deviance by about W², so it enters when that passes the price of one more coefficient.
    let without = Likelihood::gaussian(500.0, 1, 500.0);
    let with = without.at(without.deviance, 2);
    [
        Check::printed("AIC", "1.41", (with.aic().0 - without.aic().0).sqrt()),
        Check::printed("BIC", "2.49", (with.bic().0 - without.bic().0).sqrt()),
    ]
}

fn odds_ratio() -> [Check; 3] {
    let inference = Some(WaldTest::new(f64::INFINITY).infer(0.7, 0.2));
    let row = Coefficient {
        estimate: Some(0.7),
        inference,
        ..Coefficient::default()
    };
    let odds = row.with_odds_ratio().odds.unwrap_or_default();
    [
        ("estimate", "2.01", odds.odds_ratio),
        ("lower end", "1.36", odds.odds_ratio_low),
        ("upper end", "2.98", odds.odds_ratio_high),
    ]
    .map(|(label, book, ours)| Check::printed(label, book, ours.unwrap_or(f64::NAN)))
}

fn bayes_rule() -> Result<[Check; 2]> {
    let schema =
        Schema::new(vec![Term::numeric("x")]).with_classes(vec!["0".to_owned(), "1".to_owned()]);
    let rule = BayesRule::new(schema, &[0.5, 0.5], |class, x: &[f64]| {
        -(x[0] - class as f64).powi(2) / 2.0
    })?;
    let grid = Matrix::from_fn(10_000, 1, |step, _| step as f64 / 1e4);
    let cut = rule
        .predict(grid.as_ref())?
        .partition_point(|&class| class == 0.0) as f64
        / 1e4;
    let error = (normal_two_sided(cut) + normal_two_sided(1.0 - cut)) / 4.0;
    Ok([
        Check::printed("cut", "0.500", cut),
        Check::printed("Bayes error", "0.309", error),
    ])
}

fn small_formulas() -> Result<[Check; 4]> {
    // The one possible stump is wrong on 3 of the 10 rows.
    let data = Dataset::classified(
        Matrix::from_fn(10, 1, |row, _| f64::from(row >= 5)),
        &[0, 0, 0, 0, 1, 1, 1, 1, 0, 0],
    )?;
    Ok([
        Check::exact(
            "threshold at costs 60 and 5",
            60.0 / 65.0,
            Costs::of_two(60.0, 5.0)?.threshold().unwrap_or(f64::NAN),
        ),
        Check::exact(
            "Gini of a 50/50 node",
            0.5,
            Impurity::Gini.of(&[50.0, 50.0]),
        ),
        Check::exact(
            "Gini of a 90/10 node",
            0.18,
            Impurity::Gini.of(&[90.0, 10.0]),
        ),
        Check::printed(
            "AdaBoost's α at L = 0.3",
            "0.847",
            AdaBoost::default().rounds(1).fit(&data)?.says()[0],
        ),
    ])
}
