//! The extension behind the Python package. It carries tables and options to the `job` crate, and results back.

mod catalogue;
mod cluster;
mod columns;
mod data;
mod errors;
mod estimator;
mod model;
mod on_worker;
mod options;
mod outcome;
mod workers;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::catalogue::describe;
    #[pymodule_export]
    use super::cluster::{pieces, run_on_partitions};
    #[pymodule_export]
    use super::estimator::{are_counts, estimate, gives_probabilities, split, split_count};
    #[pymodule_export]
    use super::model::{Model, from_json, load};
    #[pymodule_export]
    use super::on_worker::{Session, by_row, finish, map_partition, merge, places};
    #[pymodule_export]
    use super::outcome::{Outcome, run, write};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and gives its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| cli::main(words))
    }
}
