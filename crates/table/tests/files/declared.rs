//! A type that a Parquet file declares is believed.

use std::sync::Arc;

use ::parquet::data_type::{Int96, Int96Type};
use ::parquet::file::metadata::KeyValue;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use arrow_schema::{DataType, Field, Schema, TimeUnit};

use super::parquet::{array, plain, write_batch};
use super::*;

fn rising(rows: usize) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(
        (0..rows).map(|row| row as f64 + 0.5),
    ))
}

/// A file with this column `x`, beside a target `y`.
fn beside_y(x: ArrayRef) -> Vec<u8> {
    let y = rising(x.len());
    plain(vec![("x", x), ("y", y)])
}

fn counts(values: &[i64], kind: &DataType) -> ArrayRef {
    arrow_cast::cast(&Int64Array::from(values.to_vec()), kind).unwrap()
}

fn keys(bytes: &[u8]) -> Vec<String> {
    let file = saved(bytes);
    text(&Table::read(file.path(), &Format::default()).unwrap(), "x")
}

fn columns(bytes: &[u8]) -> Vec<String> {
    encode(bytes, &target("y"))
        .unwrap()
        .data
        .schema()
        .columns()
        .to_vec()
}

#[test]
fn keys_keep_their_day_their_digits_and_their_zeros() {
    let shanghai = DataType::Timestamp(TimeUnit::Millisecond, Some("Asia/Shanghai".into()));
    assert_eq!(
        keys(&beside_y(counts(&[1_704_124_800_000], &shanghai))),
        ["2024-01-02T00:00:00+08:00"]
    );
    let cases = [
        ("1234567890123456789", DataType::Decimal128(19, 0)),
        ("12.50", DataType::Decimal128(9, 2)),
        ("000002", DataType::Utf8),
        ("0.1", DataType::Float32),
        (
            "2024-01-02T09:30:00.000000001",
            DataType::Timestamp(TimeUnit::Nanosecond, None),
        ),
    ];
    for (cell, kind) in cases {
        assert_eq!(keys(&beside_y(array(&[cell, ""], &kind))), [cell, ""]);
    }
}

#[test]
fn a_period_is_the_time() {
    let period = [
        ("ARROW:extension:name", "pandas.period"),
        ("ARROW:extension:metadata", r#"{"freq": "Q-DEC"}"#),
    ];
    let period: std::collections::HashMap<_, _> = period
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .into();
    let x = Field::new("x", DataType::Int64, true).with_metadata(period);
    let schema = Arc::new(Schema::new(vec![
        x,
        Field::new("y", DataType::Float64, true),
    ]));
    let batch = RecordBatch::try_new(
        schema,
        vec![counts(&[216, 217], &DataType::Int64), rising(2)],
    )
    .unwrap();
    let file = write_batch(&batch, WriterProperties::default());
    assert_eq!(
        times(&encode(&file, &target("y")).unwrap()),
        ["2024-01-01", "2024-04-01"]
    );
    assert_eq!(keys(&file), ["2024Q1", "2024Q2"]);
}

#[test]
fn a_duration_is_a_number_of_days_in_any_unit() {
    let units = [
        TimeUnit::Second,
        TimeUnit::Millisecond,
        TimeUnit::Microsecond,
        TimeUnit::Nanosecond,
    ];
    for (unit, power) in units.into_iter().zip(0..) {
        let day = 86_400 * 1000_i64.pow(power);
        let file = beside_y(counts(&[day / 2, -3 * day], &DataType::Duration(unit)));
        assert_eq!(column(&encode(file, &target("y")).unwrap(), 0), [0.5, -3.0]);
    }
    let printed = with_x(&[
        "0 days 12:00:00",
        "-3 days +00:00:00",
        "-1 days +18:00:00.000000",
    ]);
    assert_eq!(
        column(&encode(printed, &target("y")).unwrap(), 0),
        [0.5, -3.0, -0.25]
    );
}

#[test]
fn strings_and_categories_that_look_like_numbers_are_labels() {
    let cells = ["10", "20", "10", "20"];
    let categories = DataType::Dictionary(Box::new(DataType::Int8), Box::new(DataType::Utf8));
    for kind in [DataType::Utf8, categories] {
        let file = beside_y(array(&cells, &kind));
        assert_eq!(columns(&file), ["x=20"]);
        let numeric = encode(
            &file,
            &Roles {
                numeric: names(&["x"]),
                ..target("y")
            },
        )
        .unwrap();
        assert_eq!(column(&numeric, 0), [10.0, 20.0, 10.0, 20.0]);
    }
    assert_eq!(
        columns(&beside_y(array(
            &["1E3", "1000", "1E3", "1000"],
            &DataType::Utf8
        ))),
        ["x=1E3"]
    );
    assert_eq!(
        columns(&beside_y(array(&["DE", "NA", "DE"], &DataType::Utf8))),
        ["x=NA"]
    );
}

#[test]
fn a_category_of_numbers_is_known_from_the_note_that_pandas_leaves() {
    let batch = RecordBatch::try_from_iter([
        ("x", counts(&[10, 20, 10], &DataType::Int64)),
        ("y", rising(3)),
    ])
    .unwrap();
    let note = r#"{"columns": [{"field_name": "x", "pandas_type": "categorical", "metadata": {"ordered": false}}]}"#;
    let notes = vec![KeyValue::new("pandas".to_owned(), note.to_owned())];
    let file = write_batch(
        &batch,
        WriterProperties::builder()
            .set_key_value_metadata(Some(notes))
            .build(),
    );
    assert_eq!(columns(&file), ["x=20"]);
}

#[test]
fn an_int96_stamp_may_lie_beyond_2262() {
    let schema = Arc::new(parse_message_type("message spark { required int96 x; }").unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let stamps = [2_460_312, 5_373_484].map(|julian_day| Int96::from(vec![0, 0, julian_day]));
    column
        .typed::<Int96Type>()
        .write_batch(&stamps, None, None)
        .unwrap();
    column.close().unwrap();
    group.close().unwrap();
    assert_eq!(
        keys(&writer.into_inner().unwrap()),
        ["2024-01-02", "9999-12-31"]
    );
}

#[test]
fn single_precision_levels_match_their_text() {
    let roles = Roles {
        categorical: names(&["x"]),
        ..target("y")
    };
    let trained = encode(beside_y(array(&["0.1", "0.2"], &DataType::Float32)), &roles).unwrap();
    assert_eq!(trained.data.schema().columns(), ["x=0.2"]);
    let table = read("x\n0.2\n0.1\n0.20000000298023224\n").unwrap();
    let found = table.predictors(trained.data.schema(), false).unwrap();
    assert_eq!(
        (matrix(&found).values(), found.notes),
        (&[1.0, 0.0, 1.0][..], vec![])
    );
}

#[test]
fn a_duration_is_refused_by_a_model_that_does_not_know_its_unit() {
    let durations = || beside_y(counts(&[3600, 7200], &DataType::Duration(TimeUnit::Second)));
    let fitted = encode(durations(), &target("y")).unwrap();
    let schema = fitted.data.schema();
    assert_eq!(schema.durations().len(), 1);
    assert!(read(durations()).unwrap().predictors(schema, false).is_ok());
    let unitless = risk::Schema::new(schema.terms().to_vec());
    let refused = read(durations()).unwrap().predictors(&unitless, false);
    assert_refused(refused, &["holds durations", "fit the model again"]);
}
