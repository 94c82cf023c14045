//! A Parquet file, decoded in parallel by groups of columns.

use std::fs::File;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::{Contents, damaged};
use crate::column::{Cells, Texts};
use crate::spelling::{EXACT_INTEGERS, MICROS_PER_DAY};
use crate::{Error, limits};

pub(super) const KIND: &str = "Parquet file";

/// Each reader walks the whole schema, so one for each column would take quadratic time on a wide file.
const MOST_READERS: usize = 64;

pub(super) fn read(path: &Path, file: &str) -> Result<Contents, Error> {
    let open = || File::open(path).map_err(|cause| Error::Io { file: file.to_owned(), cause });
    // Without the writer's Arrow schema, dictionaries and every kind of string arrive as plain values.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let metadata = ArrowReaderMetadata::load(&open()?, options).map_err(|cause| damaged(file, KIND, cause))?;
    let fields = metadata.schema().fields();
    let rows =
        usize::try_from(metadata.metadata().file_metadata().num_rows()).map_err(|cause| damaged(file, KIND, cause))?;
    limits::check_shape(file, rows, fields.len())?;
    if rows == 0 {
        return Err(Error::Empty { file: file.to_owned() });
    }

    let supported: Vec<usize> = (0..fields.len()).filter(|&column| is_supported(fields[column].data_type())).collect();
    let groups = supported.par_chunks(supported.len().div_ceil(MOST_READERS).max(1));
    let decoded: Vec<Result<Vec<Cells>, Error>> = groups
        .map(|group| decode(open()?, &metadata, group, rows).map_err(|cause| damaged(file, KIND, cause)))
        .collect();
    let mut cells: Vec<Cells> = fields.iter().map(|field| Cells::Unsupported(describe(field.data_type()))).collect();
    for (&column, decoded) in
        supported.iter().zip(decoded.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten())
    {
        cells[column] = decoded;
    }
    let header = fields.iter().map(|field| field.name().clone()).collect();
    Ok(Contents { header, cells, lines: (1..=rows).collect(), body: None, notes: Vec::new() })
}

fn is_supported(kind: &DataType) -> bool {
    use DataType::{Boolean, Date32, Null, Time32, Time64, Timestamp, Utf8};
    kind.is_numeric() || matches!(kind, Null | Boolean | Utf8 | Date32 | Timestamp(..) | Time32(_) | Time64(_))
}

fn describe(kind: &DataType) -> String {
    match kind {
        DataType::Interval(_) => "intervals",
        _ if kind.is_nested() => "lists or records",
        _ => "binary values",
    }
    .to_owned()
}

fn decode(
    handle: File,
    metadata: &ArrowReaderMetadata,
    columns: &[usize],
    rows: usize,
) -> Result<Vec<Cells>, ArrowError> {
    let mask = ProjectionMask::roots(metadata.parquet_schema(), columns.iter().copied());
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(handle, metadata.clone());
    // In a single batch each column is one buffer, which is taken over without a copy.
    let batch = builder.with_projection(mask).with_batch_size(rows).build()?.next().transpose()?;
    let batch = batch.filter(|batch| batch.num_rows() == rows && batch.num_columns() == columns.len());
    let (_, arrays, _) = batch.ok_or_else(|| ArrowError::ParquetError("rows are missing".to_owned()))?.into_parts();
    arrays.into_iter().map(convert).collect()
}

fn convert(array: ArrayRef) -> Result<Cells, ArrowError> {
    Ok(match array.data_type().clone() {
        DataType::Date32 => dates(&array, |days| days.saturating_mul(MICROS_PER_DAY))?,
        DataType::Timestamp(unit, _) => dates(&array, |ticks| match unit {
            TimeUnit::Second => ticks.saturating_mul(1_000_000),
            TimeUnit::Millisecond => ticks.saturating_mul(1_000),
            TimeUnit::Microsecond => ticks,
            TimeUnit::Nanosecond => ticks.div_euclid(1_000),
        })?,
        kind if kind.is_floating() => Cells::Numbers(numbers(array)?),
        kind if kind.is_integer() => match numbers(array.clone())? {
            values if values.iter().any(|value| value.abs() >= EXACT_INTEGERS) => Cells::Text(texts(&array)?),
            values => Cells::Numbers(values),
        },
        // Dividing a decimal by its scale would round twice.
        kind if kind.is_numeric() => {
            Cells::Numbers(texts(&array)?.iter().map(|cell| fast_float2::parse(cell).unwrap_or(f64::NAN)).collect())
        }
        _ => Cells::Text(texts(&array)?),
    })
}

fn numbers(array: ArrayRef) -> Result<Vec<f64>, ArrowError> {
    let doubles = cast(&array, &DataType::Float64)?.as_primitive::<Float64Type>().clone();
    drop(array);
    let (_, buffer, nulls) = doubles.into_parts();
    let mut values = Vec::from(buffer);
    if let Some(nulls) = nulls {
        values.iter_mut().zip(&nulls).filter(|(_, is_present)| !is_present).for_each(|(value, _)| *value = f64::NAN);
    }
    Ok(values)
}

fn dates(array: &dyn Array, to_micros: impl Fn(i64) -> i64) -> Result<Cells, ArrowError> {
    let ticks = cast(array, &DataType::Int64)?;
    Ok(Cells::Dates(ticks.as_primitive::<Int64Type>().iter().map(|ticks| ticks.map(&to_micros)).collect()))
}

fn texts(array: &dyn Array) -> Result<Texts, ArrowError> {
    Ok(cast(array, &DataType::Utf8)?.as_string::<i32>().iter().map(Option::unwrap_or_default).collect())
}
