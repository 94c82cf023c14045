//! One Parquet file, decoded in parallel by groups of columns.

use std::collections::HashMap;
use std::io::BufReader;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use rayon::prelude::*;

use super::declared::{Declared, nanoseconds, pandas_columns};
use super::folder::Key;
use super::input::{Input, Reader};
use super::{Want, arrays, damaged, guarded};
use crate::Error;
use crate::column::Cells;

const KIND: &str = "Parquet file";
/// Each reader walks the whole schema, so one for each column would take quadratic time on a wide file.
const MOST_READERS: usize = 64;

#[derive(Debug)]
pub(super) struct Part {
    pub(super) input: Input,
    metadata: ArrowReaderMetadata,
    pub(super) rows: usize,
    /// In the table's order.
    pub(super) columns: Vec<(String, Place)>,
}

/// Where a part keeps one of the table's columns.
#[derive(Debug)]
pub(super) enum Place {
    Stored {
        position: usize,
        declared: Declared,
    },
    /// In the name of a folder above it.
    Key(String),
}

impl Part {
    pub(super) fn open(input: Input, keys: Vec<Key>) -> Result<Self, Error> {
        let metadata = guarded(&input.name, KIND, || {
            load_metadata(&input).map_err(|cause| explain(&input, cause))
        })?;
        let footer = metadata.metadata().file_metadata();
        let rows = usize::try_from(footer.num_rows())
            .map_err(|cause| damaged(&input.name, KIND, cause))?;
        let notes = footer.key_value_metadata();
        // A writer's schema that cannot be parsed leaves the types that Parquet itself records.
        let schema = guarded(&input.name, KIND, || {
            Ok(parquet_to_arrow_schema(footer.schema_descr(), notes).ok())
        })?;
        let schema = schema.as_ref().unwrap_or(metadata.schema());
        let pandas = notes
            .into_iter()
            .flatten()
            .find(|note| note.key == "pandas")
            .and_then(|note| note.value.as_deref());
        let pandas = pandas.map(pandas_columns).unwrap_or_default();
        let pandas: HashMap<_, _> = pandas
            .iter()
            .map(|column| (column.field_name.as_ref(), column))
            .collect();

        let mut columns = Vec::new();
        for (position, (field, stored)) in schema
            .fields()
            .iter()
            .zip(metadata.schema().fields())
            .enumerate()
        {
            let mut declared = Declared::of(field);
            if let Some(column) = pandas.get(&Some(field.name())) {
                declared = declared.refined(column);
            }
            match (&mut declared, stored.data_type()) {
                (Declared::Timestamp { tick, .. }, DataType::Timestamp(unit, _)) => {
                    *tick = nanoseconds(*unit)
                }
                (Declared::Timestamp { tick, .. }, DataType::Date32) => {
                    *tick = 86_400 * nanoseconds(TimeUnit::Second)
                }
                _ => {}
            }
            columns.push((field.name().clone(), Place::Stored { position, declared }));
        }
        let keys = keys
            .into_iter()
            .filter(|(name, _)| schema.column_with_name(name).is_none());
        columns.extend(keys.map(|(name, value)| (name, Place::Key(value))));
        Ok(Self {
            input,
            metadata,
            rows,
            columns,
        })
    }

    pub(super) fn read(
        &self,
        rows: Range<usize>,
        wants: &[Want],
    ) -> Result<Vec<Option<Cells>>, Error> {
        let mut cells = vec![None; wants.len()];
        let mut stored = Vec::new();
        for column in (0..wants.len()).filter(|&column| wants[column] != Want::Nothing) {
            match &self.columns[column].1 {
                Place::Key(value) => {
                    cells[column] = Some(Cells::Text(
                        std::iter::repeat_n(value, rows.len()).collect(),
                    ))
                }
                Place::Stored {
                    declared: Declared::Unsupported(kind),
                    ..
                } => cells[column] = Some(Cells::Unsupported(kind)),
                Place::Stored { position, declared } => stored.push((*position, column, declared)),
            }
        }
        stored.sort_by_key(|(position, ..)| *position);
        let read_group = |group: &[(usize, usize, &Declared)]| {
            let positions: Vec<usize> = group.iter().map(|(position, ..)| *position).collect();
            let decoded = self
                .decode(rows.clone(), &positions)
                .map_err(|cause| explain(&self.input, cause))?;
            let convert = |(array, &(_, column, declared))| {
                (column, arrays::cells(array, declared, wants[column]))
            };
            Ok(decoded
                .into_iter()
                .zip(group)
                .map(convert)
                .collect::<Vec<_>>())
        };
        let groups = stored.par_chunks(stored.len().div_ceil(MOST_READERS).max(1));
        let groups: Vec<Result<_, Error>> = guarded(&self.input.name, KIND, || {
            Ok(groups.map(read_group).collect())
        })?;
        for group in groups {
            group?
                .into_iter()
                .for_each(|(column, converted)| cells[column] = Some(converted));
        }
        Ok(cells)
    }

    /// Each batch has readers of its own: one that stayed open would hold a page and a dictionary of every column.
    fn decode(&self, rows: Range<usize>, positions: &[usize]) -> Result<Vec<ArrayRef>, ArrowError> {
        let mut groups = Vec::new();
        let mut start = 0;
        let mut offset = rows.start;
        for (index, group) in self.metadata.metadata().row_groups().iter().enumerate() {
            let end = start + group.num_rows() as usize;
            if end <= rows.start {
                offset = rows.start - end;
            } else if start < rows.end {
                groups.push(index);
            }
            start = end;
        }
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), positions.iter().copied());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.input.clone(),
            self.metadata.clone(),
        );
        // Each column of a batch is one buffer, which is taken over without a copy.
        let builder = builder
            .with_projection(mask)
            .with_row_groups(groups)
            .with_offset(offset)
            .with_batch_size(rows.len());
        let batch = builder.build()?.next().transpose()?;
        let batch = batch.filter(|batch| {
            batch.num_rows() == rows.len() && batch.num_columns() == positions.len()
        });
        Ok(batch
            .ok_or_else(|| ArrowError::ParquetError("rows are missing".to_owned()))?
            .into_parts()
            .1)
    }
}

fn load_metadata(input: &Input) -> Result<ArrowReaderMetadata, ParquetError> {
    // Without the writer's Arrow schema, dictionaries and every kind of string arrive as plain values.
    let plain = ArrowReaderMetadata::load(
        input,
        ArrowReaderOptions::new().with_skip_arrow_metadata(true),
    )?;
    // Spark's INT96 stamps would overflow nanoseconds after 2262, and 9999-12-31 is a common "no end".
    let roots = plain.parquet_schema().root_schema().get_fields();
    let is_int96 = |position: usize| {
        roots[position].is_primitive() && roots[position].get_physical_type() == Type::INT96
    };
    if !(0..roots.len()).any(is_int96) {
        return Ok(plain);
    }
    let mut fields: Vec<Field> = plain
        .schema()
        .fields()
        .iter()
        .map(|field| Field::clone(field))
        .collect();
    for (_, field) in fields
        .iter_mut()
        .enumerate()
        .filter(|&(position, _)| is_int96(position))
    {
        field.set_data_type(DataType::Timestamp(TimeUnit::Microsecond, None));
    }
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    ArrowReaderMetadata::try_new(Arc::clone(plain.metadata()), options)
}

/// A file that has been replaced looks damaged to the decoder, so that is ruled out first.
fn explain(input: &Input, cause: impl ToString) -> Error {
    input
        .read_at(0, &mut [])
        .err()
        .unwrap_or_else(|| damaged(&input.name, KIND, cause))
}

impl Length for Input {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Input {
    type T = BufReader<Reader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self
            .slice(start, length)
            .map_err(|error| ParquetError::External(error.into()))?;
        if bytes.len() < length {
            return Err(ParquetError::EOF(
                "a page runs past the end of the file".to_owned(),
            ));
        }
        Ok(bytes.into())
    }
}
