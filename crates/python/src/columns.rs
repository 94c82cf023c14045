//! Single columns: from NumPy to Arrow on the way in, and from forecasts to NumPy on the way out.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, DurationMicrosecondArray, Float64Array, Int64Array, LargeStringArray,
    TimestampMicrosecondArray,
};
use job::ForecastColumn;
use numpy::datetime::{Datetime, Timedelta, units::Microseconds};
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

/// NumPy's "not a time".
const NAT: i64 = i64::MIN;

/// What `_columns.readable` gives.
#[derive(FromPyObject)]
pub enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Whole(PyReadonlyArray1<'py, i64>),
    Truths(PyReadonlyArray1<'py, bool>),
    Instants(PyReadonlyArray1<'py, Datetime<Microseconds>>),
    Durations(PyReadonlyArray1<'py, Timedelta<Microseconds>>),
    Texts(Vec<Option<String>>),
}

/// A (heading, values, labels that the values index).
pub type Output<'py> = (String, Bound<'py, PyArray1<f64>>, Vec<String>);

/// Row numbers, as NumPy indexes by them.
pub type Positions<'py> = Bound<'py, PyArray1<i64>>;

impl Column<'_> {
    pub fn to_arrow(&self) -> ArrayRef {
        match self {
            Self::Numbers(array) => Arc::new(Float64Array::from(values(array))),
            Self::Whole(array) => Arc::new(Int64Array::from(values(array))),
            Self::Truths(array) => Arc::new(BooleanArray::from(values(array))),
            Self::Instants(array) => Arc::new(TimestampMicrosecondArray::from(ticks(array))),
            Self::Durations(array) => Arc::new(DurationMicrosecondArray::from(ticks(array))),
            Self::Texts(texts) => Arc::new(LargeStringArray::from_iter(texts)),
        }
    }
}

pub fn values<T: Element + Copy>(array: &PyReadonlyArray1<'_, T>) -> Vec<T> {
    array.as_array().to_vec()
}

fn ticks<T: Element + Copy + Into<i64>>(array: &PyReadonlyArray1<'_, T>) -> Vec<Option<i64>> {
    let present = |value: T| Some(value.into()).filter(|&ticks| ticks != NAT);
    values(array).into_iter().map(present).collect()
}

pub fn outputs(py: Python<'_>, columns: Vec<ForecastColumn>) -> Vec<Output<'_>> {
    let output = |column: ForecastColumn| {
        (
            column.heading,
            PyArray1::from_vec(py, column.values),
            column.classes,
        )
    };
    columns.into_iter().map(output).collect()
}

pub fn positions(py: Python<'_>, rows: Vec<usize>) -> Positions<'_> {
    PyArray1::from_vec(py, rows.into_iter().map(|row| row as i64).collect())
}
