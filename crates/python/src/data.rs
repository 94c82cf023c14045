//! The caller's table: a path, an Arrow stream or a NumPy matrix, with any columns that were given beside it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};
use job::Data;
use job::outsample::risk::{Lender, LentMatrix, MatRef};
use job::table::KEY_MARK;
use numpy::{PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::columns::Column;
use crate::errors;

/// A `_table.Source`, with nothing left in it that needs the GIL.
pub struct Source {
    name: String,
    body: Body,
    columns: Vec<(FieldRef, ArrayRef)>,
}

enum Body {
    Path(PathBuf),
    Stream(RecordBatchStreamReader),
    Matrix(Array, Vec<String>),
}

/// A NumPy matrix, kept alive.
struct Array {
    _owner: Py<PyArray2<f64>>,
    view: MatRef<'static, f64>,
}

impl Lender for Array {
    fn view(&self) -> MatRef<'_, f64> {
        self.view
    }
}

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        type Fields<'py> = (
            String,
            Bound<'py, PyAny>,
            Vec<String>,
            Vec<(String, Column<'py>, bool)>,
        );
        let (name, body, names, columns): Fields<'py> = source.extract()?;
        let body = if let Ok(array) = body.cast::<PyArray2<f64>>() {
            Body::Matrix(Array::new(array)?, names)
        } else if let Ok(capsule) = body.cast::<PyCapsule>() {
            Body::Stream(stream(&name, capsule)?)
        } else {
            Body::Path(body.extract()?)
        };
        let field = |(name, column, is_key): (String, Column<'py>, bool)| {
            let values = column.to_arrow();
            let mark = is_key.then(|| (KEY_MARK.to_owned(), String::new()));
            let field = Field::new(name, values.data_type().clone(), true);
            (
                Arc::new(field.with_metadata(HashMap::from_iter(mark))),
                values,
            )
        };
        Ok(Self {
            name,
            body,
            columns: columns.into_iter().map(field).collect(),
        })
    }
}

impl Array {
    fn new(array: &Bound<'_, PyArray2<f64>>) -> PyResult<Self> {
        const CELL: isize = size_of::<f64>() as isize;
        let (&[rows, columns], &[down, across]) = (array.shape(), array.strides()) else {
            return Err(errors::internal("a matrix without two axes"));
        };
        if !array.is_aligned() {
            return Err(errors::internal("a matrix that is not aligned"));
        }
        #[expect(
            unsafe_code,
            reason = "NumPy's own guard borrows the GIL, which is released while fitting"
        )]
        // SAFETY: NumPy vouches for the shape and strides of an aligned array, and will not move or free one that we refer
        // to. The view is lent only as long as that reference. As with NumPy's own routines, the caller must not write
        // to the array from another thread meanwhile.
        let view = unsafe {
            MatRef::from_raw_parts(array.data(), rows, columns, down / CELL, across / CELL)
        };
        Ok(Self {
            _owner: array.clone().unbind(),
            view,
        })
    }
}

fn stream(name: &str, capsule: &Bound<'_, PyCapsule>) -> PyResult<RecordBatchStreamReader> {
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    #[expect(unsafe_code, reason = "the Arrow C stream interface is a raw pointer")]
    // SAFETY: a capsule of this name holds an `ArrowArrayStream`, which this moves out and marks as released.
    let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) };
    reader.map_err(|cause| unreadable(name, &cause))
}

fn unreadable(name: &str, cause: &ArrowError) -> PyErr {
    errors::of_data(format!(
        "{name} could not be read through Arrow ({cause}); give it plain columns of numbers, text or dates"
    ))
}

impl Source {
    /// Reads a stream to its end, or looks through a matrix.
    pub fn into_data(self) -> PyResult<Data> {
        let Self {
            name,
            body,
            columns,
        } = self;
        Ok(match body {
            Body::Path(path) => Data::Path(path),
            Body::Stream(reader) => Data::Batches {
                batches: reader
                    .collect::<Result<Vec<_>, _>>()
                    .and_then(|batches| with_columns(batches, &columns))
                    .map_err(|cause| unreadable(&name, &cause))?,
                name,
            },
            Body::Matrix(array, names) => Data::Matrix {
                others: (!columns.is_empty())
                    .then(|| {
                        let (fields, arrays): (Vec<_>, _) = columns.into_iter().unzip();
                        RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)
                    })
                    .transpose()
                    .map_err(|cause| unreadable(&name, &cause))?,
                matrix: LentMatrix::new(array),
                names,
                name,
            },
        })
    }
}

/// Each batch with its share of the further `columns`.
fn with_columns(
    batches: Vec<RecordBatch>,
    columns: &[(FieldRef, ArrayRef)],
) -> Result<Vec<RecordBatch>, ArrowError> {
    let mut first = 0;
    let widen = |batch: RecordBatch| {
        let rows = batch.num_rows();
        let mut fields = batch.schema_ref().fields().to_vec();
        let mut arrays = batch.columns().to_vec();
        for (field, column) in columns {
            fields.push(Arc::clone(field));
            arrays.push(column.slice(first, rows));
        }
        first += rows;
        let schema = Schema::new(fields).with_metadata(batch.schema_ref().metadata().clone());
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        RecordBatch::try_new_with_options(Arc::new(schema), arrays, &options)
    };
    batches.into_iter().map(widen).collect()
}

/// Whether the caller holds this column as text, whatever it spells.
pub fn is_text(data: &Data, column: &str) -> bool {
    let batch = match data {
        Data::Batches { batches, .. } => batches.first(),
        Data::Matrix { others, .. } => others.as_ref(),
        Data::Path(_) => None,
    };
    let values = batch.and_then(|batch| batch.column_by_name(column));
    values.is_some_and(|values| match values.data_type() {
        DataType::Dictionary(_, levels) => levels.is_string(),
        other => other.is_string(),
    })
}
