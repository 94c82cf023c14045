//! What `outsample.sklearn` calls.

use job::estimator::{self, Kind, RowPairs};
use job::spec::Validation;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::columns::{self, Positions};
use crate::data::Source;
use crate::errors;
use crate::model::Model;
use crate::options::Options;
use crate::workers::{self, QUIETLY};

/// The training rows and the test rows of each split.
type Pairs<Rows> = Vec<(Rows, Rows)>;

/// Fits a model and judges nothing. The target holds indices into `classes`, if they are given. Gives the model and the notes.
#[pyfunction]
pub fn estimate(
    py: Python<'_>,
    verb: &str,
    options: &str,
    data: Source,
    classes: Option<Vec<String>>,
    splits: Option<Pairs<PyReadonlyArray1<'_, usize>>>,
) -> PyResult<(Model, Vec<String>)> {
    let kind = Kind::named(verb, classes.is_some()).map_err(errors::of_usage)?;
    let Options { values, threads } = Options::of_verb(options, verb)?;
    let rows = |(train, test): &(_, _)| (columns::values(train), columns::values(test));
    let splits: Option<RowPairs> = splits.map(|splits| splits.iter().map(rows).collect());
    workers::run(py, threads, &QUIETLY, move || {
        let classes = classes.unwrap_or_default();
        let estimated = kind
            .fit(&values, data.into_data()?, classes, splits.as_ref())
            .map_err(errors::of_job)?;
        let notes = estimated.notes.iter().map(errors::spelled).collect();
        Ok((Model(estimated.model), notes))
    })
}

/// Whether these weights count copies of rows.
#[pyfunction]
pub fn are_counts(weights: PyReadonlyArray1<'_, f64>) -> bool {
    estimator::are_counts(&columns::values(&weights))
}

/// Whether a classifier with these options gives probabilities.
#[pyfunction]
pub fn gives_probabilities(verb: &str, options: &str) -> PyResult<bool> {
    let kind = Kind::named(verb, true).map_err(errors::of_usage)?;
    Ok(kind.gives_probabilities(&Options::of_verb(options, verb)?.values))
}

/// The splits that `fit` would make with these options, and whether the rows have times.
#[pyfunction]
pub fn split<'py>(
    py: Python<'py>,
    options: &str,
    data: Source,
) -> PyResult<(Pairs<Positions<'py>>, bool)> {
    let Options { values, threads } = Options::of_verb(options, job::catalogue::BASELINE.name)?;
    let (splits, has_times) = workers::run(py, threads, &QUIETLY, move || {
        estimator::split(&values, data.into_data()?).map_err(errors::of_job)
    })?;
    let pair = |(train, test)| (columns::positions(py, train), columns::positions(py, test));
    Ok((splits.into_iter().map(pair).collect(), has_times))
}

/// The number of those splits, if it does not depend on the data.
#[pyfunction]
pub fn split_count(options: &str) -> PyResult<Option<usize>> {
    let validation: Validation =
        Options::parse(options, Validation::OPTIONS)?.group(Validation::OPTIONS)?;
    Ok(validation.split_count())
}
