//! Wasserman's exercise on the fuel economy of 82 cars. It has no printed answer, so the searches check one another.

use anyhow::Result;
use outsample::prelude::*;

use super::common::{read, same_terms};
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "cars",
    title: "Fuel economy",
    run,
};

const SOURCE: &str = "cars.csv is not shipped. docs/reproduction.md says where it comes from; give its folder with --data DIR.";

fn run(lab: &Lab) -> Result<Findings> {
    let Some(folder) = lab.data_folder() else {
        return Ok(Findings::not_run(SOURCE));
    };
    let data = read(&folder.join("cars.csv"), "MPG")?;
    let by = |method, criterion| {
        Search::new(Ols::default())
            .method(method)
            .criterion(criterion)
            .select(&data)
    };
    let (by_cp, by_bic) = best_by_refitting(&data)?;
    let (by_cp, by_bic): (Vec<&str>, Vec<&str>) = (names(&data, &by_cp), names(&data, &by_bic));
    Ok(Findings::new(
        "Miles per gallon on four predictors. What is expected comes from fitting all 16 subsets one by one.",
    )
    .checks(
        "Predictors kept",
        [
            same_terms("all subsets by Cp", &by_cp, &by(SearchMethod::Best, Criterion::Cp)?.names),
            same_terms("forward by Cp", &by_cp, &by(SearchMethod::Forward, Criterion::Cp)?.names),
            same_terms("backward by Cp", &by_cp, &by(SearchMethod::Backward, Criterion::Cp)?.names),
            same_terms("all subsets by BIC", &by_bic, &by(SearchMethod::Best, Criterion::Bic)?.names),
            same_terms("Zheng–Loh", &by_bic, &ZhengLoh::default().fit(&data)?.selection().names),
        ],
    )
    .checks("The best subset", [Check::shown("Cp", by(SearchMethod::Best, Criterion::Cp)?.chosen.score)]))
}

fn names<'a>(data: &'a Dataset, terms: &[usize]) -> Vec<&'a str> {
    terms
        .iter()
        .map(|&term| data.schema().terms()[term].name.as_str())
        .collect()
}

/// The best terms by Cp and by BIC, straight from the formulas.
fn best_by_refitting(data: &Dataset) -> Result<(Vec<usize>, Vec<usize>)> {
    let count = data.schema().terms().len();
    let n = data.nrows() as f64;
    let variance = Ols::default().fit(data)?.sigma()?.powi(2);
    let mut fits = Vec::new();
    for mask in 0..1_usize << count {
        let terms: Vec<usize> = (0..count).filter(|term| mask >> term & 1 == 1).collect();
        fits.push((Ols::default().fit(&data.select_terms(&terms))?.rss(), terms));
    }
    let best = |score: &dyn Fn(f64, f64) -> f64| {
        let scored = fits
            .iter()
            .map(|(rss, terms)| (score(*rss, terms.len() as f64), terms));
        scored
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, terms)| terms.clone())
            .unwrap_or_default()
    };
    Ok((
        best(&|rss, size| rss + 2.0 * size * variance),
        best(&|rss, size| n * rss.ln() + size * n.ln()),
    ))
}
