//! A fitted model: forecasting with it, describing it, and reading it back.

use std::path::PathBuf;

use job::Predictions;
use job::estimator::Slopes;
use job::outsample::risk::Model as _;
use job::outsample::risk::authoring::Whole;
use job::outsample::{self, AnyModel};
use job::spec::{Forecasting, Reading};
use pyo3::prelude::*;

use crate::columns::{self, Output};
use crate::data::Source;
use crate::errors;
use crate::options::Options;
use crate::workers::{self, QUIETLY};

/// The columns that were copied through as text, the forecast's columns, and the notes.
type Forecast<'py> = (Vec<(String, Vec<String>)>, Vec<Output<'py>>, Vec<String>);

/// The (names, slopes, intercepts) of [`Slopes`].
type Equations = (Vec<String>, Vec<Vec<f64>>, Vec<f64>);

/// A fitted model.
#[pyclass(frozen, module = "outsample._native")]
pub struct Model(pub AnyModel);

/// Reads a saved model.
#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Model> {
    workers::run(py, 0, &QUIETLY, move || {
        outsample::load(&path)
            .map(Model)
            .map_err(|error| errors::of_loading(&path, error))
    })
}

/// Reads the text of a saved model.
#[pyfunction]
pub fn from_json(py: Python<'_>, json: String) -> PyResult<Model> {
    workers::run(py, 0, &QUIETLY, move || {
        outsample::from_json(json.as_bytes())
            .map(Model)
            .map_err(errors::of_saved)
    })
}

#[pymethods]
impl Model {
    /// The text of its saved file.
    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        self.take(py, 0, |model| {
            outsample::to_json(model).map_err(errors::of_saved)
        })
    }

    /// Its forecast of each row.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: Source,
        options: &str,
    ) -> PyResult<Forecast<'py>> {
        let options = Options::parse(options, &[Forecasting::OPTIONS, Reading::OPTIONS].concat())?;
        let reading: Reading = options.group(Reading::OPTIONS)?;
        let forecasting: Forecasting = options.group(Forecasting::OPTIONS)?;
        let (kept, forecast, notes) = self.take(py, options.threads, move |model| {
            let predict = |data| {
                let predictions = Predictions::new(model, data, &reading, &forecasting)?;
                let kept = predictions.kept()?.into_iter();
                Ok((
                    kept.map(|(name, cells)| (name.to_owned(), cells.collect()))
                        .collect(),
                    predictions.to_columns()?,
                    predictions.cautions().map(errors::spelled).collect(),
                ))
            };
            predict(data.into_data()?).map_err(errors::of_job)
        })?;
        Ok((kept, columns::outputs(py, forecast), notes))
    }

    /// The columns of its forecast, with no rows.
    fn empty_forecast<'py>(&self, py: Python<'py>, options: &str) -> PyResult<Vec<Output<'py>>> {
        let options = Options::parse(options, &[Forecasting::OPTIONS, Reading::OPTIONS].concat())?;
        let forecasting: Forecasting = options.group(Forecasting::OPTIONS)?;
        let empty = self.take(py, options.threads, move |model| {
            job::empty_forecast(model, &forecasting).map_err(errors::of_job)
        })?;
        Ok(columns::outputs(py, empty))
    }

    /// Its summary.
    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.take(py, 0, |model| {
            let lines: Vec<String> = model.to_string().lines().map(errors::spelled).collect();
            Ok(lines.join("\n"))
        })
    }

    /// The notes of its summary.
    fn notes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.take(py, 0, |model| {
            Ok(model.summary().notes.iter().map(errors::spelled).collect())
        })
    }

    /// The names of its predictors.
    fn features(&self) -> Vec<&str> {
        let terms = self.0.schema().terms().iter();
        terms.map(|term| term.name.as_str()).collect()
    }

    /// If it needs each date's rows together: their column, and whether all of a day's times are one date.
    fn whole_dates(&self) -> Option<(String, bool)> {
        job::whole_dates(&self.0)
    }

    /// Its coefficients on these features, if it has any.
    fn slopes(&self, py: Python<'_>, features: Vec<String>) -> PyResult<Option<Equations>> {
        let slopes = self.take(py, 0, move |model| Ok(Slopes::of(model, &features)))?;
        Ok(slopes.map(|all| (all.names, all.slopes, all.intercepts)))
    }

    /// The value that tuning chose for each option, by its keyword, as JSON.
    fn setting(&self, py: Python<'_>) -> PyResult<String> {
        self.take(py, 0, |model| {
            let tuning = model.summary().tuning;
            let values = tuning.iter().flat_map(|tuning| tuning.chosen().values());
            let by_keyword = values.map(|(name, value)| {
                (
                    job::Spelling::keyword(name),
                    serde_json::json!(Whole(value)),
                )
            });
            Ok(serde_json::Value::from_iter(by_keyword).to_string())
        })
    }
}

impl Model {
    fn take<T: Send + 'static>(
        &self,
        py: Python<'_>,
        threads: usize,
        part: impl FnOnce(&AnyModel) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let model = self.0.clone();
        workers::run(py, threads, &QUIETLY, move || part(&model))
    }
}
