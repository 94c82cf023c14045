//! With overlapping labels and slow features, shuffled folds find skill in pure noise.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::OverlappingLabels;
use report::{Plot, Series};

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "leakage",
    title: "Leakage",
    run,
};

const DAYS: usize = 3000;
const HORIZON: usize = 20;
const REPEATS: usize = 100;

fn run(lab: &Lab) -> Result<Findings> {
    let knn = Knn::default().standardize(false).neighbors(5);
    let ols = Ols::default();
    let forward = WalkForward::new(5);
    let draws = lab.simulate("series", REPEATS, |random| {
        let sample = OverlappingLabels {
            features: 3,
            horizon: HORIZON,
        }
        .draw(DAYS, random);
        let data = Dataset::new(&sample.x, &sample.y)?;
        Ok([
            r_squared(&knn, &data, &KFold::new(5))?,
            r_squared(&knn, &data, &forward.gap(HORIZON))?,
            r_squared(&knn, &data, &forward)?,
            r_squared(&knn, &data, &SafeDefault::default())?,
            r_squared(&ols, &data, &KFold::new(5))?,
            r_squared(&ols, &data, &forward.gap(HORIZON))?,
        ])
    })?;
    let mean = |at: usize| draws.mean(|draw| draw[at]);
    let cloud = Series::points(draws.iter().map(|draw| (draw[0], draw[1])));
    let plot = Plot::new("R² of 5-NN on noise")
        .x_label("shuffled folds")
        .y_label("walk-forward with a gap")
        .series(cloud);
    let design = format!(
        "{DAYS} days of three persistent features, and a label that sums the next {HORIZON} returns, which are pure noise; \
         {REPEATS} times. Each figure is the mean of the folds' R², each about its own mean."
    );
    Ok(Findings::new(design)
        .checks(
            "5-NN",
            [
                Check::one_draw("shuffled", "0.484", mean(0), 0.0),
                Check::below("walk-forward, gap 20", 0.0, mean(1)).book("-0.761"),
                Check::below("walk-forward, no gap", 0.0, mean(2)),
                Check::below("our default folds", 0.0, mean(3)),
            ],
        )
        .checks(
            "Least squares",
            [Check::positive("shuffled", mean(4)), Check::below("walk-forward, gap 20", 0.0, mean(5))],
        )
        .note("Without a gap only a fold's first few rows can leak. A rigid model is fooled less, but is fooled.")
        .plots([plot.horizontal_line(0.0, "the most that is true")]))
}

fn r_squared(learner: &impl Learner, data: &Dataset, splitter: &impl Splitter) -> Result<f64> {
    let splits = splitter.split(data)?;
    let mut total = 0.0;
    for (split, forecast) in splits.iter().zip(learner.held_out(data, &splits)?) {
        let test = data.select(&split.test_rows());
        let scores = Scores::of(&forecast, &test, test.response_mean()?)?;
        total += scores
            .regression()
            .and_then(|scores| scores.r2)
            .unwrap_or(f64::NAN);
    }
    Ok(total / splits.count() as f64)
}
