//! Parquet, in the types that pandas, Polars and DuckDB write.

use std::sync::Arc;

use ::parquet::arrow::ArrowWriter;
use ::parquet::basic::Compression;
use ::parquet::file::properties::WriterProperties;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, TimeUnit};

use super::*;

pub(super) fn array(cells: &[&str], kind: &DataType) -> ArrayRef {
    let texts: StringArray = cells
        .iter()
        .map(|cell| (!cell.is_empty()).then_some(*cell))
        .collect();
    arrow_cast::cast(&texts, kind).unwrap()
}

fn write(columns: Vec<(&str, ArrayRef)>, compression: Compression) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_max_row_group_row_count(Some(2));
    write_batch(&batch, properties.build())
}

/// In one group of rows.
pub(super) fn plain(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let columns = columns
        .into_iter()
        .map(|(name, values)| (name, values, true));
    write_batch(
        &RecordBatch::try_from_iter_with_nullable(columns).unwrap(),
        WriterProperties::default(),
    )
}

pub(super) fn write_batch(batch: &RecordBatch, properties: WriterProperties) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub(super) fn shops(
    date: DataType,
    number: DataType,
    text: DataType,
    compression: Compression,
) -> Vec<u8> {
    let rows: Vec<Vec<&str>> = SHOPS
        .lines()
        .map(|line| line.split(',').collect())
        .collect();
    let kinds = [date, number.clone(), text, DataType::Boolean, number];
    let column = |(index, kind)| {
        (
            rows[0][index],
            array(
                &rows[1..].iter().map(|row| row[index]).collect::<Vec<_>>(),
                kind,
            ),
        )
    };
    let index = (
        "__index_level_0__",
        array(&["0", "1", "5", "7", "8"], &DataType::Int64),
    );
    write(
        kinds
            .iter()
            .enumerate()
            .map(column)
            .chain([index])
            .collect(),
        compression,
    )
}

#[test]
fn every_writers_types_give_the_clean_result() {
    use DataType::*;
    let dictionary = Dictionary(Box::new(Int8), Box::new(Utf8));
    let utc = Timestamp(TimeUnit::Microsecond, Some("+00:00".into()));
    let pandas = shops(
        Timestamp(TimeUnit::Nanosecond, None),
        Float64,
        dictionary,
        Compression::SNAPPY,
    );
    assert_eq!(assert_is_shops(pandas).source_rows, [1, 2, 4, 5]);
    assert_is_shops(shops(
        Date32,
        Float64,
        Utf8View,
        Compression::ZSTD(Default::default()),
    ));
    assert_is_shops(shops(
        utc,
        Decimal128(9, 2),
        LargeUtf8,
        Compression::GZIP(Default::default()),
    ));
    assert_is_shops(shops(
        Timestamp(TimeUnit::Millisecond, None),
        Decimal128(38, 20),
        Utf8,
        Compression::LZ4_RAW,
    ));
    assert_is_shops(shops(
        Utf8,
        Utf8,
        Utf8,
        Compression::BROTLI(Default::default()),
    ));
}

#[test]
fn narrow_numbers_widen_and_long_integers_stay_whole() {
    let small = ("small", array(&["200", "", "3"], &DataType::UInt8));
    let single = ("single", array(&["0.5", "1", "2"], &DataType::Float32));
    let id = (
        "id",
        array(&["9007199254740993", "1", ""], &DataType::Int64),
    );
    let file = saved(plain(vec![small, single, id]));
    let table = Table::read(file.path(), &Format::default()).unwrap();
    assert_eq!(
        table.text("id").unwrap().collect::<Vec<_>>(),
        ["9007199254740993", "1", ""]
    );
    let encoded = table
        .encode(&Roles {
            drop: names(&["id"]),
            ..Roles::default()
        })
        .unwrap();
    assert_eq!(
        [column(&encoded, 0), column(&encoded, 1)],
        [[200.0, 3.0], [0.5, 2.0]]
    );
}

#[test]
fn faults_matter_only_in_columns_that_are_used() {
    let numbers = array(&["1", "inf"], &DataType::Float64);
    let lists = arrow_cast::cast(&numbers, &DataType::new_list(DataType::Float64, true)).unwrap();
    let y: ArrayRef = Arc::new(StringArray::from(vec!["a", "b"]));
    let file = write(
        vec![("tags", lists), ("x", numbers), ("y", y)],
        Compression::UNCOMPRESSED,
    );
    let without = |dropped| {
        encode(
            &file,
            &Roles {
                drop: names(dropped),
                ..target("y")
            },
        )
    };
    assert_refused(without(&[]), &["`tags` holds lists", "⟨drop⟩"]);
    assert_noted(
        &without(&["tags"]).unwrap().notes,
        &["infinite values of `x`"],
    );
    assert_eq!(
        without(&["tags", "x"]).unwrap().data.y().unwrap(),
        [0.0, 1.0]
    );
}

#[test]
fn a_file_without_rows_is_empty() {
    assert_refused(
        read(write(
            vec![("x", array(&[], &DataType::Float64))],
            Compression::SNAPPY,
        )),
        &["no rows"],
    );
}
