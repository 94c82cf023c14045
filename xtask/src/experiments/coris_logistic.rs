//! Wasserman's logistic regression of heart disease on nine risk factors, and the backward search that follows it.

use anyhow::Result;
use outsample::prelude::*;
use outsample::risk::INTERCEPT;
use report::Plot;

use super::common::{packaged, same_terms};
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "coris-logistic",
    title: "Heart disease by logistic regression",
    run,
};

const FAMILY_HISTORY: &str = "famhist=Present";

/// Each term's estimate and standard error, recomputed with R's `glm`.
const BOOK_TABLE: [(&str, &str, &str); 10] = [
    (INTERCEPT, "-6.1507", "1.3083"),
    ("sbp", "0.0065", "0.0057"),
    ("tobacco", "0.0794", "0.0266"),
    ("ldl", "0.1739", "0.0597"),
    ("adiposity", "0.0186", "0.0293"),
    (FAMILY_HISTORY, "0.9254", "0.2279"),
    ("typea", "0.0396", "0.0123"),
    ("obesity", "-0.0629", "0.0442"),
    ("alcohol", "0.0001", "0.0045"),
    ("age", "0.0452", "0.0121"),
];

fn run(_: &Lab) -> Result<Findings> {
    let data = packaged("coris.csv", "chd")?.into_classes()?;
    let model = Logistic::default().fit(&data)?;
    let summary = model.summary();
    let row = |term: &str| summary.coefficient(term).cloned().unwrap_or_default();
    let printed = |label: String, book: &str, ours: Option<f64>| {
        Check::printed(label, book, ours.unwrap_or(f64::NAN))
    };
    let table = BOOK_TABLE
        .into_iter()
        .flat_map(|(term, estimate, std_error)| {
            let ours = row(term).inference.and_then(|test| test.std_error);
            [
                printed(term.to_owned(), estimate, row(term).estimate),
                printed(format!("{term}: SE"), std_error, ours),
            ]
        });
    let odds_ratio = row(FAMILY_HISTORY).odds.and_then(|odds| odds.odds_ratio);

    let backward = Search::new(Logistic::default())
        .method(SearchMethod::Backward)
        .criterion(Criterion::Aic);
    let stepped = backward.select(&data)?;
    let exact = backward.method(SearchMethod::Best).select(&data)?;
    let kept = ["tobacco", "ldl", "famhist", "typea", "age"];
    Ok(
        Findings::new("Coronary heart disease in 462 South African men.")
            .checks(
                "Coefficients",
                table.chain([printed(
                    "family history: odds ratio".to_owned(),
                    "2.5",
                    odds_ratio,
                )]),
            )
            .checks(
                "Selection by AIC",
                [
                    same_terms("backward", &kept, &stepped.names),
                    same_terms("all subsets", &kept, &exact.names),
                    Check::printed("its AIC", "487.69", stepped.chosen.score),
                ],
            )
            .note("The figures to match were recomputed with R's `glm` and `step`.")
            .plots(held_out_plots(&data)?),
    )
}

fn held_out_plots(data: &Dataset) -> Result<Vec<Plot>> {
    let validated = cross_validate(&Logistic::default(), data, &KFold::new(10))?;
    let plots = [figures::roc, figures::calibration].map(|plot| {
        plot(
            &validated.forecast,
            &data.select(&validated.rows),
            "held-out folds",
        )
    });
    Ok(plots.into_iter().flatten().collect())
}
