//! A call's keywords, which arrive as one JSON object by the options' names.

use job::catalogue::Parameter;
use job::spec::{self, THREADS};
use pyo3::PyResult;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::errors;

pub struct Options {
    /// Those of the job.
    pub values: Map<String, Value>,
    /// The size of the thread pool; 0 for all the cores.
    pub threads: usize,
}

impl Options {
    pub fn parse(json: &str, known: &[Parameter]) -> PyResult<Self> {
        let mut values: Map<String, Value> = serde_json::from_str(json).map_err(|cause| {
            errors::of_usage(job::Usage(format!("an option is not valid: {cause}")))
        })?;
        for option in known {
            if let Some(value) = values.get_mut(&option.name()) {
                *value = option.loosened(value);
            }
        }
        let threads = spec::value_of(&THREADS, &values).map_err(errors::of_usage)?;
        values.shift_remove(&THREADS.name());
        Ok(Self {
            values,
            threads: threads.unwrap_or_default(),
        })
    }

    /// Those of the job with this verb.
    pub fn of_verb(json: &str, verb: &str) -> PyResult<Self> {
        Self::parse(json, &spec::options_of(verb).map_err(errors::of_usage)?)
    }

    pub fn group<T: DeserializeOwned>(&self, options: &[Parameter]) -> PyResult<T> {
        spec::gather(options, &self.values).map_err(errors::of_usage)
    }
}
