//! The loss that chose a model is too low. Repeating the choice inside each fold gives the true risk.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::LinearModel;

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "nested",
    title: "Nested cross-validation against the true risk",
    run,
};

const ROWS: usize = 60;
const COLUMNS: usize = 20;
const FOLDS: usize = 5;

/// The exact risk of a model that is linear in the columns, read off its forecasts at the origin and the unit rows.
fn exact_risk(truth: &LinearModel, model: &impl Model) -> Result<f64> {
    let at = model
        .predict(Matrix::from_fn(COLUMNS + 1, COLUMNS, |i, j| f64::from(i == j + 1)).as_ref())?;
    Ok(truth.exact_risk(
        at[0],
        &at[1..]
            .iter()
            .map(|value| value - at[0])
            .collect::<Vec<_>>(),
    )?)
}

fn study<L: Learner>(
    lab: &Lab,
    name: &str,
    learner: &L,
    own_loss: fn(&L::Model) -> f64,
) -> Result<[Check; 5]> {
    let truth = LinearModel::new(
        (0..COLUMNS)
            .map(|j| if j < 3 { 0.3 } else { 0.0 })
            .collect(),
        1.0,
    )?;
    let draws = lab.simulate(name, lab.repeats(2000, 1000), |random| {
        let sample = truth.draw(ROWS, random);
        let data = Dataset::new(sample.x, &sample.y)?;
        // Cross-validation estimates the risk of a fit to as many rows as a fold trains on.
        let shorter = learner.fit(&data.select(&(0..ROWS - ROWS / FOLDS).collect::<Vec<_>>()))?;
        let nested = cross_validate(learner, &data, &KFold::new(FOLDS))?
            .scores
            .loss();
        Ok((
            exact_risk(&truth, &shorter)?,
            nested,
            own_loss(&learner.fit(&data)?),
        ))
    })?;
    Ok([
        Check::estimate("true risk", draws.mean(|draw| draw.0)),
        Check::estimate("nested cross-validation", draws.mean(|draw| draw.1)),
        Check::estimate("the loss that made the choice", draws.mean(|draw| draw.2)),
        Check::theory("nested less true", 0.0, draws.mean(|draw| draw.1 - draw.0)),
        Check::positive(
            "true less the loss that chose",
            draws.mean(|draw| draw.0 - draw.2),
        ),
    ])
}

fn run(lab: &Lab) -> Result<Findings> {
    let folds = KFold::new(FOLDS);
    let lasso = Lasso::default()
        .lambda_grid((0..12).map(|step| 100.0 * 0.7_f64.powi(step)))
        .tuned(folds);
    let search = Search::new(Ols::default())
        .method(SearchMethod::Forward)
        .criterion(Criterion::cross_validation(folds));
    let design = format!(
        "{ROWS} rows of {COLUMNS} independent columns, three with slope 0.3, and noise of variance 1. Each method chooses by \
         {FOLDS}-fold cross-validation. The true risk is exact, for a fit to as many rows as a fold trains on."
    );
    Ok(Findings::new(design)
        .checks(
            "Tuned lasso",
            study(lab, "lasso", &lasso, |model| {
                model.tuning().chosen_point().loss
            })?,
        )
        .checks(
            "Forward search",
            study(lab, "search", &search, |model| {
                model.selection().chosen.score
            })?,
        ))
}
