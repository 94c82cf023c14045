//! What a cluster's tasks call. Each takes one thread, since the scheduler decides how many run at once.

use std::sync::Arc;

use job::cluster::{self, ByRow, Order, Parcel, Partition};
use job::outsample::risk::Progress;
use job::outsample::risk::authoring::wire;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::columns::{self, Output, Positions};
use crate::data::Source;
use crate::errors;
use crate::workers::{self, QUIETLY, Showing};

/// A partition: the message of a piece of a file, or some rows.
#[derive(FromPyObject)]
pub enum Rows {
    Piece(PyBackedBytes),
    Source(Source),
}

impl Rows {
    fn into_partition(self) -> PyResult<Partition> {
        Ok(match self {
            Self::Piece(message) => Partition::Piece(
                wire::decode(&message).map_err(|error| errors::of_job(error.into()))?,
            ),
            Self::Source(source) => Partition::Data(source.into_data()?),
        })
    }
}

fn on_one_thread<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, job::Error> + Send + 'static,
) -> PyResult<T> {
    workers::run(py, 1, &QUIETLY, move || work().map_err(errors::of_job))
}

/// Each parcel's shard, whether it is an answer, and its message.
#[pyfunction]
pub fn map_partition(
    py: Python<'_>,
    order: PyBackedBytes,
    index: usize,
    rows: Rows,
) -> PyResult<Vec<(usize, bool, Vec<u8>)>> {
    workers::run(py, 1, &QUIETLY, move || {
        let order = Order::from_message(&order).map_err(errors::of_job)?;
        let parcels = order
            .map(index, rows.into_partition()?)
            .map_err(errors::of_job)?;
        Ok(parcels
            .into_iter()
            .map(|parcel| (parcel.shard, parcel.is_answer, parcel.message))
            .collect())
    })
}

/// The answer for one shard's parcels.
#[pyfunction]
pub fn finish(
    py: Python<'_>,
    order: PyBackedBytes,
    parcels: Vec<(bool, PyBackedBytes)>,
) -> PyResult<Option<Vec<u8>>> {
    let parcel = |(is_answer, message): (bool, PyBackedBytes)| Parcel {
        shard: 0,
        is_answer,
        message: message.to_vec(),
    };
    let parcels: Vec<Parcel> = parcels.into_iter().map(parcel).collect();
    on_one_thread(py, move || Order::from_message(&order)?.finish(&parcels))
}

/// One answer for several.
#[pyfunction]
pub fn merge(
    py: Python<'_>,
    order: PyBackedBytes,
    answers: Vec<PyBackedBytes>,
) -> PyResult<Option<Vec<u8>>> {
    on_one_thread(py, move || {
        Order::from_message(&order)?
            .merge(&answers.iter().map(|answer| &answer[..]).collect::<Vec<_>>())
    })
}

/// The columns of results in one answer, and their rows' positions.
#[pyfunction]
pub fn by_row(
    py: Python<'_>,
    message: PyBackedBytes,
    answer: Option<PyBackedBytes>,
) -> PyResult<(Vec<Output<'_>>, Positions<'_>)> {
    let (outputs, rows) = on_one_thread(py, move || {
        wire::decode::<ByRow>(&message)?.rows(answer.as_deref())
    })?;
    Ok((columns::outputs(py, outputs), columns::positions(py, rows)))
}

/// Each usable row's position in its partition, and the number of the table's rows before that.
#[pyfunction]
pub fn places(
    py: Python<'_>,
    by_row: PyBackedBytes,
    index: usize,
    rows: Rows,
) -> PyResult<(Positions<'_>, usize)> {
    let places = workers::run(py, 1, &QUIETLY, move || {
        let by_row: ByRow = wire::decode(&by_row).map_err(|error| errors::of_job(error.into()))?;
        by_row
            .places(index, rows.into_partition()?)
            .map_err(errors::of_job)
    })?;
    Ok((columns::positions(py, places.rows), places.earlier_rows))
}

/// A worker's copy of a job and its rows.
#[pyclass(frozen, module = "outsample._native")]
pub struct Session(Arc<cluster::Session>);

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python<'_>, message: PyBackedBytes, rows: PyBackedBytes) -> PyResult<Self> {
        on_one_thread(py, move || {
            cluster::Session::open(&message, &rows).map(Arc::new)
        })
        .map(Self)
    }

    /// A task's result, unless its model fails. `check` is called now and then, and stops the work by raising.
    fn work(&self, task: PyBackedBytes, check: Bound<'_, PyAny>) -> PyResult<Option<Vec<u8>>> {
        let session = Arc::clone(&self.0);
        workers::run(check.py(), 1, &Showing::Function(check), move || {
            workers::report(Progress {
                stage: "",
                done: 0,
                total: 1,
            });
            session.work(&task).map_err(errors::of_job)
        })
    }
}
