//! A 95% interval must hold the truth in 95% of samples.

use anyhow::{Context, Result};
use outsample::prelude::*;
use outsample::risk::INTERCEPT;
use outsample::sim::{Covariance, LinearModel, LogitModel, OverlappingLabels, Random};

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "coverage",
    title: "Whether 95% intervals cover 95%",
    run,
};

const LEVEL: f64 = 0.95;
/// Clustered and quasi-Poisson intervals are approximate, so they are held to a bound and not to the level.
const MOST_MISSES: f64 = 0.1;

/// 1 if the fitted model's interval for this term holds `truth`. An interval that is withheld counts as a miss.
fn covers(learner: &impl Learner, data: &Dataset, term: &str, truth: f64) -> Result<f64> {
    let summary = learner.fit(data)?.summary();
    let test = summary
        .coefficient(term)
        .and_then(|row| row.inference)
        .context("there is no interval")?;
    Ok(f64::from(
        test.conf_low <= Some(truth) && Some(truth) <= test.conf_high,
    ))
}

fn independent_rows(lab: &Lab) -> Result<Vec<Check>> {
    let repeats = lab.repeats(10_000, 4000);
    let ols = Ols::default();
    let linear = LinearModel::new(vec![1.0, -0.5, 0.0], 2.0)?.with_intercept(3.0)?;
    let linear = linear.with_covariance(Covariance::autoregressive(3, 0.7)?)?;
    let small = lab.simulate("least squares", repeats, |random| {
        let sample = linear.draw(10, random);
        let fresh = linear.draw(1, random);
        let data = Dataset::new(sample.x, &sample.y)?;
        let range = ols
            .fit(&data)?
            .prediction_intervals(fresh.x.as_ref(), LEVEL)?[0];
        let holds_outcome = f64::from((range.low..=range.high).contains(&fresh.y[0]));
        Ok([
            covers(&ols, &data, INTERCEPT, 3.0)?,
            covers(&ols, &data, "x1", -0.5)?,
            holds_outcome,
        ])
    })?;
    let uneven = lab.simulate("uneven noise", repeats, |random| {
        let x = random.normal_matrix(500, 1);
        let y: Vec<f64> = x.values().iter().map(|x| x + x * random.normal()).collect();
        let data = Dataset::new(x, &y)?;
        Ok([
            covers(&ols.robust(Robust::Hc3), &data, "x0", 1.0)?,
            covers(&ols, &data, "x0", 1.0)?,
        ])
    })?;
    let logit = LogitModel::new(3, |x: &[f64]| -0.5 + 0.8 * x[0] - 0.4 * x[1]);
    let logistic = lab.simulate("logistic", repeats, |random| {
        let sample = logit.draw(1000, random);
        let data = Dataset::new(sample.x, &sample.y)?.into_classes()?;
        let logistic = Logistic::default();
        Ok([
            covers(&logistic, &data, INTERCEPT, -0.5)?,
            covers(&logistic, &data, "x0", 0.8)?,
        ])
    })?;
    Ok(vec![
        Check::theory(
            "OLS on 10 rows: intercept",
            LEVEL,
            small.mean(|covers| covers[0]),
        ),
        Check::theory(
            "OLS on 10 rows: slope",
            LEVEL,
            small.mean(|covers| covers[1]),
        ),
        Check::theory(
            "OLS on 10 rows: a new outcome",
            LEVEL,
            small.mean(|covers| covers[2]),
        ),
        Check::theory(
            "HC3 on 500 rows of uneven noise",
            LEVEL,
            uneven.mean(|covers| covers[0]),
        ),
        Check::estimate(
            "for contrast, the classical interval there",
            uneven.mean(|covers| covers[1]),
        ),
        Check::theory(
            "logistic on 1000 rows: intercept",
            LEVEL,
            logistic.mean(|covers| covers[0]),
        ),
        Check::theory(
            "logistic on 1000 rows: slope",
            LEVEL,
            logistic.mean(|covers| covers[1]),
        ),
    ])
}

fn dated(
    assets: usize,
    days: usize,
    horizon: usize,
    random: &mut Random,
) -> Result<Dataset<'static>> {
    let sample = OverlappingLabels {
        features: 2,
        horizon,
    }
    .draw_panel(assets, days, random);
    Ok(Dataset::new(sample.x, &sample.y)?.with_times(
        &(0..assets * days)
            .map(|row| (row % days) as i64)
            .collect::<Vec<_>>(),
    )?)
}

fn grouped(random: &mut Random) -> Result<Dataset<'static>> {
    let (groups, levels, shocks): (Vec<usize>, _, _) = (
        (0..400).map(|row| row / 8).collect(),
        random.normals(50, 1.0),
        random.normals(50, 1.0),
    );
    let x = Matrix::from_fn(groups.len(), 1, |row, _| {
        levels[groups[row]] + random.normal()
    });
    let y: Vec<f64> = groups
        .iter()
        .map(|&group| shocks[group] + random.normal())
        .collect();
    Ok(Dataset::new(x, &y)?.with_groups(&groups)?)
}

/// The predictor and the noise each have a part that lasts within a firm, and one of this size that a year's firms share.
fn firms(years: usize, shared: f64, random: &mut Random) -> Result<Dataset<'static>> {
    const FIRMS: usize = 100;
    let rows = 0..FIRMS * years;
    let [x, y] = [(); 2].map(|()| {
        let of_firm = random.normals(FIRMS, 1.0);
        let of_year = random.normals(years, shared);
        rows.clone()
            .map(|row| of_firm[row % FIRMS] + of_year[row / FIRMS] + random.normal())
            .collect::<Vec<f64>>()
    });
    let times: Vec<i64> = rows.clone().map(|row| (row / FIRMS) as i64).collect();
    let entities: Vec<u64> = rows.map(|row| (row % FIRMS) as u64).collect();
    Ok(Dataset::new(Matrix::from_columns(&[x]), &y)?
        .with_times(&times)?
        .with_entities(&entities)?)
}

fn surveyed(random: &mut Random) -> Result<Dataset<'static>> {
    let weights: Vec<f64> = random.normals(500, 1.0).into_iter().map(f64::exp).collect();
    Ok(
        Dataset::new(random.normal_matrix(500, 1), &random.normals(500, 1.0))?
            .with_weights(&weights)?,
    )
}

/// Geometric counts of mean about 9.5, whose variance is ten times that.
fn overdispersed(random: &mut Random) -> Result<Dataset<'static>> {
    let y: Vec<f64> = random
        .uniforms(200)
        .iter()
        .map(|draw| (-10.0 * (1.0 - draw).ln()).floor())
        .collect();
    Ok(Dataset::new(random.normal_matrix(200, 1), &y)?)
}

/// How often the default interval, and then the classical one, misses a slope of 0.
fn misses<L: Learner>(
    lab: &Lab,
    label: &str,
    learners: [L; 2],
    draw: impl Fn(&mut Random) -> Result<Dataset<'static>> + Sync,
) -> Result<[Check; 2]> {
    let hits = lab.simulate(label, lab.repeats(8000, 500), |random| {
        let data = draw(random)?;
        Ok([
            covers(&learners[0], &data, "x0", 0.0)?,
            covers(&learners[1], &data, "x0", 0.0)?,
        ])
    })?;
    let missed = hits.mean(|covers| 1.0 - covers[0]);
    Ok([
        if lab.is_quick() {
            Check::estimate(label, missed)
        } else {
            Check::below(label, MOST_MISSES, missed)
        },
        Check::estimate(
            "the same, with classical errors",
            hits.mean(|covers| 1.0 - covers[1]),
        ),
    ])
}

fn run(lab: &Lab) -> Result<Findings> {
    let ols = [false, true].map(|classical| Ols::default().classical_errors(classical));
    let logistic = [false, true].map(|classical| Logistic::default().classical_errors(classical));
    let poisson = [false, true].map(|classical| Poisson::default().classical_errors(classical));
    let direction = |data: Dataset<'static>| {
        let up: Vec<f64> = data.y()?.iter().map(|&y| f64::from(y > 0.0)).collect();
        Ok(data.with_response(&up)?.into_classes()?)
    };
    let dependent = [
        misses(lab, "OLS, a dated series of 3000 days", ols, |random| {
            dated(1, 3000, 10, random)
        })?,
        misses(lab, "OLS, 4 assets over 1500 days", ols, |random| {
            dated(4, 1500, 10, random)
        })?,
        misses(lab, "OLS, one year of 20-day labels", ols, |random| {
            dated(1, 250, 20, random)
        })?,
        misses(
            lab,
            "OLS, 100 firms over 12 years, with a firm effect",
            ols,
            |random| firms(12, 0.0, random),
        )?,
        misses(
            lab,
            "OLS, over 30 years, with a year effect too",
            ols,
            |random| firms(30, 0.6, random),
        )?,
        misses(lab, "OLS, 500 rows with sampling weights", ols, surveyed)?,
        misses(lab, "logistic, the same", logistic, |random| {
            direction(surveyed(random)?)
        })?,
        misses(lab, "OLS, 50 groups of 8", ols, grouped)?,
        misses(
            lab,
            "logistic, a dated series of 3000 days",
            logistic,
            |random| direction(dated(1, 3000, 10, random)?),
        )?,
        misses(
            lab,
            "Poisson, 200 overdispersed counts",
            poisson,
            overdispersed,
        )?,
    ];
    let design = "Each repeat draws a sample from a known model, fits it, and asks whether an interval holds the true coefficient or \
                  a new outcome. In the second table the rows break the classical assumptions: labels overlap by 10 or 20 days beside \
                  persistent features, a group or a firm shares half its noise, the weights are not precisions, or counts vary ten times too much.";
    Ok(Findings::new(design)
        .checks("Share that cover", independent_rows(lab)?)
        .checks("Share that miss", dependent.into_iter().flatten()))
}
