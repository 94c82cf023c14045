//! Failures as the package's exceptions, with each option spelled as its keyword.

use std::fmt::Display;
use std::io;
use std::path::Path;

use job::outsample::{Error, SavedModelError};
use job::{Spelling, Usage, report, table};
use pyo3::{PyErr, Python, import_exception};

import_exception!(outsample._errors, OptionError);
import_exception!(outsample._errors, DataError);
import_exception!(outsample._errors, FileError);
import_exception!(outsample._errors, ModelError);
import_exception!(outsample._errors, ClusterError);
import_exception!(outsample._errors, InternalError);

/// A sentence of the libraries', as Python's users should read it.
pub fn spelled(message: impl Display) -> String {
    report::visible(&Spelling::Keywords.spell(&message.to_string())).to_string()
}

pub fn of_usage(usage: Usage) -> PyErr {
    OptionError::new_err(spelled(usage))
}

pub fn of_job(error: job::Error) -> PyErr {
    let message = spelled(&error);
    match error {
        job::Error::Usage(_) | job::Error::Table(table::Error::InvalidOption { .. }) => {
            OptionError::new_err(message)
        }
        job::Error::Table(table::Error::Io { .. }) => FileError::new_err(message),
        job::Error::Table(_) => DataError::new_err(message),
        job::Error::Model {
            cause: Error::OtherVersion { .. } | Error::Cluster { .. },
            ..
        } => ClusterError::new_err(message),
        _ => ModelError::new_err(message),
    }
}

/// The message of an exception that says only that some rows do not suit a model.
pub fn unsuited(py: Python<'_>, exception: &PyErr) -> Option<String> {
    exception
        .is_instance_of::<ModelError>(py)
        .then(|| exception.value(py).to_string())
}

pub fn of_saved(error: SavedModelError) -> PyErr {
    ModelError::new_err(spelled(error))
}

pub fn of_loading(path: &Path, error: SavedModelError) -> PyErr {
    let message = spelled(format!("cannot load {}: {error}", path.display()));
    match error {
        SavedModelError::Unreadable(_) => FileError::new_err(message),
        _ => ModelError::new_err(message),
    }
}

pub fn of_writing(path: &Path, cause: &io::Error) -> PyErr {
    FileError::new_err(spelled(format!(
        "cannot write {}: {cause}; check the path and its permissions",
        path.display()
    )))
}

pub fn of_data(message: impl Display) -> PyErr {
    DataError::new_err(spelled(message))
}

pub fn internal(cause: impl Display) -> PyErr {
    InternalError::new_err(format!(
        "outsample failed through a fault of its own ({cause}); please report it"
    ))
}
