//! The driver's side of a cluster: the job's calls for work go to the objects of `_dask.py`, from the threads that run it.

use std::path::PathBuf;
use std::sync::Arc;

use job::Job;
use job::cluster::{Engine, Order, Piece, Workers};
use job::outsample::Error;
use job::outsample::risk::authoring::wire;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::data::Source;
use crate::errors;
use crate::options::Options;
use crate::outcome::Outcome;
use crate::workers::{self, QUIETLY, Showing};

/// The fields of a `_graphs.Order`.
pub type Described = (Vec<u8>, Vec<usize>, Option<Vec<String>>, Option<usize>);

/// A `_dask.Partitions`, and their number.
struct Partitions(Py<PyAny>, usize);

/// A `_tasks.Tasks`.
pub struct Tasks(pub Py<PyAny>);

fn describe(order: &Order) -> PyResult<Described> {
    Ok((
        order.to_message().map_err(errors::of_job)?,
        order.partitions(),
        order.columns(),
        order.shards(),
    ))
}

impl Engine for Partitions {
    fn partitions(&self) -> usize {
        self.1
    }

    fn run(&self, order: &Order) -> Result<Option<Vec<u8>>, Error> {
        let described = describe(order);
        let ask = |py: Python<'_>| {
            let answer: Option<PyBackedBytes> = self
                .0
                .call_method1(py, "answer", (described?,))?
                .extract(py)?;
            Ok(answer.map(|answer| answer.to_vec()))
        };
        let answer = Python::attach(|py| {
            ask(py).map_err(|exception| (errors::unsuited(py, &exception), exception))
        });
        answer.map_err(|(unsuited, exception)| match unsuited {
            Some(message) => Error::OnWorker { message },
            None => {
                workers::abandon(exception);
                Error::Cluster {
                    cause: "it was stopped".to_owned(),
                }
            }
        })
    }
}

impl Tasks {
    /// The driver's threads only wait, so it has enough to keep the tasks of every model of a comparison running.
    pub const AT_ONCE: usize = 16;
}

impl Workers for Tasks {
    fn brief(&self, message: Vec<u8>, rows: Vec<u8>) {
        if let Err(exception) =
            Python::attach(|py| self.0.call_method1(py, "brief", (message, rows)).map(drop))
        {
            workers::abandon(exception);
        }
    }

    fn run(&self, tasks: Vec<Vec<u8>>) -> Vec<Option<Vec<u8>>> {
        let count = tasks.len();
        let ask = |py: Python<'_>| -> PyResult<_> {
            let results: Vec<Option<PyBackedBytes>> =
                self.0.call_method1(py, "run", (tasks,))?.extract(py)?;
            Ok(results
                .iter()
                .map(|result| result.as_deref().map(<[u8]>::to_vec))
                .collect())
        };
        Python::attach(ask).unwrap_or_else(|exception| {
            workers::abandon(exception);
            vec![None; count]
        })
    }
}

/// The pieces of a folder of Parquet parts, each as a message.
#[pyfunction]
pub fn pieces(py: Python<'_>, folder: PathBuf) -> PyResult<Vec<Vec<u8>>> {
    workers::run(py, 0, &QUIETLY, move || {
        let pieces = Piece::list(&folder).map_err(|error| errors::of_job(error.into()))?;
        pieces
            .iter()
            .map(|piece| wire::encode(piece).map_err(errors::internal))
            .collect()
    })
}

/// The fields of a `_lazy_rows.ByRow`.
type Lazy = (
    Vec<u8>,
    Described,
    Vec<usize>,
    Vec<String>,
    Vec<(String, String)>,
);

/// As `run`, on a table that stays in its `partitions`. It also gives the way to any forecasts or scores.
#[pyfunction]
pub fn run_on_partitions<'py>(
    verb: &str,
    options: &str,
    partitions: Bound<'py, PyAny>,
    test: Option<Source>,
    all: bool,
    has_text_target: bool,
    progress: Showing<'py>,
) -> PyResult<(Outcome, Option<Lazy>)> {
    let py = partitions.py();
    let Options { values, threads } = Options::of_verb(options, verb)?;
    let job = Job::specify(verb, &values).map_err(errors::of_usage)?;
    let name: String = partitions.getattr("name")?.extract()?;
    let count = partitions.getattr("count")?.extract()?;
    let engine = Arc::new(Partitions(partitions.unbind(), count));
    let (outcome, by_row) = workers::run(py, threads, &progress, move || {
        let test = test.map(Source::into_data).transpose()?;
        job.run_on_partitions(&name, engine, test, &workers::report)
            .map_err(errors::of_job)
    })?;
    let lazy = |by_row: job::cluster::ByRow| -> PyResult<Lazy> {
        let message = wire::encode(&by_row).map_err(errors::internal)?;
        Ok((
            message,
            describe(&by_row.order)?,
            by_row.starts(),
            by_row.date_columns(),
            by_row.copies(),
        ))
    };
    Ok((
        Outcome::new(outcome, threads, all, has_text_target),
        by_row.map(lazy).transpose()?,
    ))
}
