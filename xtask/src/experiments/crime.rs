//! Wasserman's backward search by AIC on the crime rates of 47 US states.

use anyhow::{Context, Result};
use outsample::prelude::*;
use outsample::risk::INTERCEPT;

use super::common::{packaged, same_terms};
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "crime",
    title: "Crime in 1960",
    run,
};

const BOOK_STEPS: [(&str, &str); 4] = [
    ("Pop", "308.92"),
    ("South", "307.91"),
    ("Labor", "306.36"),
    ("Wealth", "306.16"),
];
const BOOK_EQUATION: [(&str, &str); 7] = [
    (INTERCEPT, "-565.116"),
    ("Age", "1.2445"),
    ("Education", "0.7546"),
    ("Expend", "0.8681"),
    ("Males", "0.3392"),
    ("U1", "-0.8620"),
    ("U2", "2.3103"),
];

fn run(_: &Lab) -> Result<Findings> {
    let data = packaged("crime.csv", "Crime")?;
    let full = Ols::default().fit(&data)?;
    let start = full.step_aic().context("the full model has no AIC")?.0;
    // The book prints the AIC of R's `step`, which differs from `AIC()` by a constant.
    let shift = start
        - full
            .likelihood()?
            .context("the full model has no likelihood")?
            .aic()
            .0;
    let model = Search::new(Ols::default())
        .method(SearchMethod::Backward)
        .criterion(Criterion::Aic)
        .fit(&data)?;
    let steps = model.selection().steps.as_deref().unwrap_or_default();

    let dropped: Vec<String> = steps.iter().map(|step| step.term.clone()).collect();
    let mut trace = vec![Check::printed("full model", "310.37", start)];
    trace.extend(BOOK_STEPS.iter().zip(steps).map(|((_, aic), step)| {
        Check::printed(format!("drop {}", step.term), aic, step.score + shift)
    }));
    trace.push(same_terms(
        "dropped, in order",
        &BOOK_STEPS.map(|(term, _)| term),
        &dropped,
    ));
    let summary = model.summary();
    let estimate = |term: &str| {
        summary
            .coefficient(term)
            .and_then(|row| row.estimate)
            .unwrap_or(f64::NAN)
    };
    Ok(
        Findings::new("Backward search from ten predictors, by n·log(RSS/n) + 2|S|.")
            .checks("AIC", trace)
            .checks(
                "The chosen equation",
                BOOK_EQUATION.map(|(term, book)| Check::printed(term, book, estimate(term))),
            )
            .plots(figures::search_trace(&summary)),
    )
}
