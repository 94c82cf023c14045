//! Partial dependence: a model's mean forecast of some rows, as one term is set to each of several values in all of them.
//!
//! Cost: one forecast of a few hundred rows for each value. Invariant: for an additive model it is that term's own function,
//! plus a constant.

use core_linalg::Matrix;
use learn::means::weighted_mean;
use serde::Serialize;

use crate::{Dataset, Error, Model, Schema};

/// A curve's shape is a mean of differences within rows, so few rows fix it.
const ROWS: usize = 200;
/// The most quantiles of a number, or commonest levels, that a term is set to.
const VALUES: usize = 20;

/// How the forecast moves with one term.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartialDependence {
    /// The term's name.
    pub term: String,
    /// What it was set to.
    pub values: TermValues,
    /// The mean forecast at each value: one list for a number, and for classes one for each's probability.
    pub means: Vec<Vec<f64>>,
}

/// Some values of one term.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum TermValues {
    /// Quantiles, ascending.
    Numbers(Vec<f64>),
    /// Levels, the commonest first.
    Levels(Vec<String>),
}

/// The partial dependence of `model` on the term at this position, over the rows of `data`.
///
/// # Errors
/// As [`Model::forecast`]; [`Error::Unsupported`] for a term of several columns of numbers; [`Error::Empty`].
pub fn partial_dependence(
    model: &impl Model,
    data: &Dataset<'_>,
    term: usize,
) -> Result<PartialDependence, Error> {
    let schema = data.schema();
    let column = schema.coded_columns_of(term);
    if column.len() != 1 {
        return Err(Error::Unsupported {
            what: "partial dependence on a group of columns",
            remedy: "choose another term",
        });
    }
    let mut observed: Vec<f64> = data
        .codes()?
        .view()
        .col(column.start)
        .iter()
        .copied()
        .filter(|value| !value.is_nan())
        .collect();
    observed.sort_by(f64::total_cmp);
    let (codes, values) = match schema.terms()[term].levels() {
        Some(levels) => {
            let codes = commonest(&observed);
            let names = codes
                .iter()
                .map(|&code| levels[code as usize].clone())
                .collect();
            (codes, TermValues::Levels(names))
        }
        None => (
            quantiles(&observed),
            TermValues::Numbers(quantiles(&observed)),
        ),
    };
    let sample = data.thinned(ROWS);
    let mut rows = Matrix::from_view(sample.codes()?.view());
    let mut means = vec![Vec::new(); schema.classes().len().max(1)];
    for code in codes {
        rows.column_mut(column.start).fill(code);
        let outputs = model
            .forecast_for(&Dataset::coded(Schema::clone(schema), rows.clone(), None)?)?
            .into_outputs(schema.classes().len());
        for (output, means) in means.iter_mut().enumerate() {
            means
                .push(weighted_mean(outputs.column(output), sample.weights()).ok_or(Error::Empty)?);
        }
    }
    Ok(PartialDependence {
        term: schema.terms()[term].name.clone(),
        values,
        means,
    })
}

fn commonest(sorted: &[f64]) -> Vec<f64> {
    let mut runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.iter().take(VALUES).map(|run| run[0]).collect()
}

/// Every value if they are few, and otherwise the middles of equal parts of the rows.
fn quantiles(sorted: &[f64]) -> Vec<f64> {
    let mut values = sorted.to_vec();
    values.dedup();
    if values.len() > VALUES {
        values = (0..VALUES)
            .map(|part| sorted[(2 * part + 1) * sorted.len() / (2 * VALUES)])
            .collect();
        values.dedup();
    }
    values
}
