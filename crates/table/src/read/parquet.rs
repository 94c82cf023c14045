//! A Parquet file, decoded in parallel by groups of columns.

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType, FieldRef, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::{Contents, Rest, Scan, Want, damaged, guarded};
use crate::column::{Cells, Texts};
use crate::spelling::{EXACT_INTEGERS, MICROS_PER_DAY};
use crate::{Error, limits};

const KIND: &str = "Parquet file";

/// Each reader walks the whole schema, so one for each column would take quadratic time on a wide file.
const MOST_READERS: usize = 64;

/// A page often holds 131,072 numbers, and is unpacked again for each batch that touches it.
const BATCH_ROWS: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Parquet {
    path: PathBuf,
    file: String,
    metadata: ArrowReaderMetadata,
    pub(super) rows: usize,
    batch_rows: usize,
}

impl Parquet {
    /// Reads the footer. A file whose cells would pass `memory` bytes is scanned in batches, and any other in one.
    pub(super) fn open(path: &Path, file: &str, memory: usize) -> Result<Self, Error> {
        let handle = File::open(path).map_err(|cause| Error::Io { file: file.to_owned(), cause })?;
        // Without the writer's Arrow schema, dictionaries and every kind of string arrive as plain values.
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let load = || ArrowReaderMetadata::load(&handle, options).map_err(|cause| damaged(file, KIND, cause));
        let metadata = guarded(file, KIND, load)?;
        let rows = usize::try_from(metadata.metadata().file_metadata().num_rows());
        let (rows, width) = (rows.map_err(|cause| damaged(file, KIND, cause))?, metadata.schema().fields().len());
        limits::ROWS.check(file, rows)?;
        if rows == 0 || width == 0 {
            return Err(Error::Empty { file: file.to_owned() });
        }
        let is_large = rows.saturating_mul(8 * width) > memory;
        let batch_rows = if is_large { (memory / 64).clamp(64, BATCH_ROWS).min(rows) } else { rows };
        limits::check_shape(file, batch_rows, width)?;
        Ok(Self { path: path.to_owned(), file: file.to_owned(), metadata, rows, batch_rows })
    }

    pub(super) fn is_batched(&self) -> bool {
        self.batch_rows < self.rows
    }

    pub(super) fn header(&self) -> Vec<String> {
        self.metadata.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// Every column, as its own type.
    pub(super) fn wants(&self) -> Vec<Want> {
        let want = |field: &FieldRef| if field.data_type().is_numeric() { Want::Numbers } else { Want::Text };
        self.metadata.schema().fields().iter().map(want).collect()
    }

    pub(super) fn read(&self) -> Result<Contents, Error> {
        let mut cells = Vec::new();
        self.scan(&self.wants(), &mut |(columns, _)| {
            cells.extend(columns.into_iter().flatten());
            ControlFlow::Break(())
        })?;
        let (header, lines) = (self.header(), (1..=self.rows).collect());
        Ok(Contents { header, cells, lines, mark: None, rest: Rest::Nothing, notes: Vec::new() })
    }

    pub(super) fn scan(&self, wants: &[Want], visit: &mut dyn FnMut(Scan) -> ControlFlow<()>) -> Result<(), Error> {
        let (file, fields) = (&self.file, self.metadata.schema().fields());
        let wanted = (0..fields.len()).filter(|&column| wants[column] != Want::Nothing);
        let (supported, others): (Vec<usize>, Vec<usize>) =
            wanted.partition(|&column| is_supported(fields[column].data_type()));
        for first in (0..self.rows).step_by(self.batch_rows) {
            let rows = first..self.rows.min(first + self.batch_rows);
            let groups = supported.par_chunks(supported.len().div_ceil(MOST_READERS).max(1));
            let decoded: Vec<Result<Vec<Cells>, Error>> =
                guarded(file, KIND, || Ok(groups.map(|group| self.decode(rows.clone(), group, wants)).collect()))?;
            let decoded: Vec<Vec<Cells>> = decoded.into_iter().collect::<Result<_, _>>()?;
            let mut cells = vec![None; fields.len()];
            supported.iter().zip(decoded.into_iter().flatten()).for_each(|(&column, own)| cells[column] = Some(own));
            others
                .iter()
                .for_each(|&column| cells[column] = Some(Cells::Unsupported(describe(fields[column].data_type()))));
            if visit((cells, (rows.start + 1..=rows.end).collect())).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Each batch has readers of its own: one that stayed open would hold a page and a dictionary of every column.
    fn decode(&self, rows: Range<usize>, columns: &[usize], wants: &[Want]) -> Result<Vec<Cells>, Error> {
        let handle = File::open(&self.path).map_err(|cause| Error::Io { file: self.file.clone(), cause })?;
        let (mut groups, mut start, mut offset) = (Vec::new(), 0, rows.start);
        for (index, group) in self.metadata.metadata().row_groups().iter().enumerate() {
            let end = start + group.num_rows() as usize;
            if end <= rows.start {
                offset = rows.start - end;
            } else if start < rows.end {
                groups.push(index);
            }
            start = end;
        }
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), columns.iter().copied());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(handle, self.metadata.clone());
        // Each column of a batch is one buffer, which is taken over without a copy.
        let builder =
            builder.with_projection(mask).with_row_groups(groups).with_offset(offset).with_batch_size(rows.len());
        let read = || {
            let batch = builder.build()?.next().transpose()?;
            convert_batch(batch, rows.len(), columns, wants)
        };
        read().map_err(|cause| damaged(&self.file, KIND, cause))
    }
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

fn convert_batch(
    batch: Option<RecordBatch>,
    rows: usize,
    columns: &[usize],
    wants: &[Want],
) -> Result<Vec<Cells>, ArrowError> {
    let batch = batch.filter(|batch| batch.num_rows() == rows && batch.num_columns() == columns.len());
    let (_, arrays, _) = batch.ok_or_else(|| ArrowError::ParquetError("rows are missing".to_owned()))?.into_parts();
    arrays.into_iter().zip(columns).map(|(array, &column)| convert(array, wants[column])).collect()
}

fn convert(array: ArrayRef, want: Want) -> Result<Cells, ArrowError> {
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
            values if want == Want::Text || values.iter().any(|value| value.abs() >= EXACT_INTEGERS) => {
                Cells::Text(texts(&array)?)
            }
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
