//! Running a job, and taking from its outcome whatever the caller asks for.

use std::path::PathBuf;
use std::sync::Arc;

use job::outsample::risk::LentMatrix;
use job::report::Section;
use job::{Job, Spelling, View, report};

use pyo3::prelude::*;

use crate::cluster::Tasks;
use crate::columns::{self, Output, Positions};
use crate::data::{self, Source};
use crate::errors;
use crate::model::Model;
use crate::options::Options;
use crate::workers::{self, QUIETLY, Showing};

const CHANGED: &str = "the array has been changed since the job read it";

/// A table of results: its columns, the caller's row behind each of its rows, and the columns that repeat the caller's.
type ByRow<'py> = (
    Vec<Output<'py>>,
    Positions<'py>,
    Vec<(String, String, Positions<'py>)>,
);

/// A finished job.
#[pyclass(frozen, module = "outsample._native")]
pub struct Outcome {
    outcome: Arc<job::Outcome<'static>>,
    threads: usize,
    all: bool,
    /// That of the caller's array when the job ended, if the outcome still reads it.
    fingerprint: Option<u64>,
    /// Whether the caller holds the target as text.
    #[pyo3(get)]
    has_text_target: bool,
}

/// Runs `compare`, `backtest`, `pca` or a model of the catalogue, with the help of any `cluster`.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the Python function's")]
pub fn run(
    py: Python<'_>,
    verb: &str,
    options: &str,
    data: Source,
    test: Option<Source>,
    all: bool,
    progress: Showing<'_>,
    cluster: Option<Py<PyAny>>,
) -> PyResult<Outcome> {
    let Options { values, threads } = Options::of_verb(options, verb)?;
    let job = Job::specify(verb, &values).map_err(errors::of_usage)?;
    let cluster = cluster.filter(|_| job.has_tasks());
    let pool = if cluster.is_some() && threads == 0 {
        Tasks::AT_ONCE
    } else {
        threads
    };
    workers::run(py, pool, &progress, move || {
        let data = data.into_data()?;
        let target = job.target.target.as_deref();
        let has_text_target = target.is_some_and(|target| data::is_text(&data, target));
        let test = test.map(Source::into_data).transpose()?;
        let input = job.read(data, test).map_err(errors::of_job)?;
        let outcome = match cluster {
            Some(cluster) => job.run_with(input, Arc::new(Tasks(cluster)), &workers::report),
            None => job.run_on(input, &workers::report),
        };
        Ok(Outcome::new(
            outcome.map_err(errors::of_job)?,
            threads,
            all,
            has_text_target,
        ))
    })
}

fn fingerprint(outcome: &job::Outcome<'_>) -> Option<u64> {
    outcome.lent_matrix().map(LentMatrix::fingerprint)
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    py.detach(|| report::write_atomically(&path, |file| file.write_all(text.as_bytes())))
        .map_err(|cause| errors::of_writing(&path, &cause))
}

#[pymethods]
impl Outcome {
    /// Whether it still reads the caller's array.
    #[getter]
    fn reads_array(&self) -> bool {
        self.fingerprint.is_some()
    }

    /// The command's JSON.
    fn json(&self, py: Python<'_>) -> PyResult<String> {
        self.take(py, &QUIETLY, |outcome| {
            serde_json::to_string(&outcome.result()).map_err(errors::internal)
        })
    }

    /// What a reader should know.
    fn notes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.take(py, &QUIETLY, |outcome| {
            Ok(outcome.notes().iter().map(errors::spelled).collect())
        })
    }

    /// What the command prints.
    fn text(&self, py: Python<'_>) -> PyResult<String> {
        let view = self.view();
        self.take(py, &QUIETLY, move |outcome| {
            Ok(outcome.document(view).to_terminal(cli::PAGE_WIDTH))
        })
    }

    /// The report as a page, and as an element of one.
    fn html(&self, py: Python<'_>) -> PyResult<(String, String)> {
        let plain = self.view();
        let original = self.fingerprint;
        self.take(py, &QUIETLY, move |outcome| {
            let has_plots = fingerprint(outcome) == original;
            let caveat =
                Section::untitled().note(format!("There are no plots, because {CHANGED}."));
            let document = outcome
                .document(View { has_plots, ..plain })
                .sections((!has_plots).then_some(caveat));
            Ok((document.to_html(), document.to_html_element()))
        })
    }

    /// The model that the command would save.
    fn model(&self, py: Python<'_>, progress: Showing<'_>) -> PyResult<Model> {
        self.take(py, &progress, |outcome| {
            let model = outcome.final_model().map_err(errors::of_job)?;
            model
                .map(Model)
                .ok_or_else(|| errors::internal("this job has no model"))
        })
    }

    /// A backtest's forecasts, or the scores on principal components.
    fn by_row<'py>(&self, py: Python<'py>) -> PyResult<ByRow<'py>> {
        let original = self.fingerprint;
        let (columns, sources) = self.take(py, &QUIETLY, move |outcome| {
            let scores = outcome.scores().map_err(errors::of_job)?;
            if scores.is_some() && fingerprint(outcome) != original {
                return Err(errors::of_data(format!(
                    "there are no scores, because {CHANGED}; run pca again"
                )));
            }
            Ok((scores.or_else(|| outcome.forecasts()), outcome.sources()))
        })?;
        let copy = |(heading, column, rows)| (heading, column, columns::positions(py, rows));
        Ok((
            columns::outputs(py, columns.unwrap_or_default()),
            columns::positions(py, sources.rows),
            sources.copies.into_iter().map(copy).collect(),
        ))
    }
}

impl Outcome {
    pub fn new(
        outcome: job::Outcome<'static>,
        threads: usize,
        all: bool,
        has_text_target: bool,
    ) -> Self {
        Self {
            fingerprint: fingerprint(&outcome),
            outcome: Arc::new(outcome),
            threads,
            all,
            has_text_target,
        }
    }

    fn take<T: Send + 'static>(
        &self,
        py: Python<'_>,
        showing: &Showing<'_>,
        part: impl FnOnce(&job::Outcome<'static>) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let outcome = Arc::clone(&self.outcome);
        workers::run(py, self.threads, showing, move || part(&outcome))
    }

    fn view(&self) -> View {
        View {
            all: self.all,
            has_plots: false,
            spelling: Spelling::Keywords,
        }
    }
}
