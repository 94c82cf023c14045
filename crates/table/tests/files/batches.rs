//! A file that is read in batches gives what the same file gives whole.

use std::fmt::Write;
use std::sync::Arc;

use ::parquet::arrow::ArrowWriter;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use table::Missing;

use super::*;

const ROWS: usize = 3000;

fn in_batches() -> Format {
    Format { memory: Some(0), ..Format::default() }
}

fn describe(outcome: &Result<Encoded, Error>) -> Result<String, String> {
    let Encoded { data, rows, notes, source_rows, .. } = outcome.as_ref().map_err(ToString::to_string)?;
    let x = Matrix::from_view(data.x());
    let sides = (data.y().ok(), data.weights(), data.times(), data.groups(), data.folds());
    Ok(format!("{rows:?} {notes:?} {source_rows:?} {:?} {x:?} {sides:?}", data.schema()))
}

/// What the whole file gives, having checked that its batches give the same.
pub fn encode_both_ways(bytes: &[u8], roles: &Roles) -> Result<Encoded, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let [whole, batched] =
        [Format::default(), in_batches()].map(|format| Table::read(file.path(), &format)?.encode(roles));
    assert!(describe(&whole) == describe(&batched), "{:.300?} is not {:.300?}", describe(&batched), describe(&whole));
    whole
}

/// Many batches of a file whose column `late` has this cell near its end.
fn ending_in(cell: &str) -> String {
    (0..ROWS).fold("date,note,late,gappy,flag,y\n".to_owned(), |mut text, row| {
        let late = if row == ROWS - 9 { cell.to_owned() } else { format!("{}.25", row % 97) };
        let gappy = if row % 50 == 7 { String::new() } else { (row * row % 31).to_string() };
        let (date, note) = (20240101 + row / 200, ["plain", "\"two\nlines\"", "\"a, b\""][row % 3]);
        writeln!(text, "{date},{note},{late},{gappy},{},{}{}", row % 2, row % 13, ["\n", ""][1.min(row % 700)])
            .unwrap();
        text
    })
}

#[test]
fn a_surprise_in_a_late_batch_changes_the_column_as_it_would_in_the_whole() {
    for cell in ["1", "", "NA", "\"1,234.5\"", "$5", "é"] {
        for missing in [Missing::Drop, Missing::Impute] {
            let outcome = encode(ending_in(cell), &Roles { missing, ..target("y") });
            assert_eq!(outcome.is_ok(), cell != "é", "{cell}");
        }
    }
    for cell in ["word", "inf", "1,2", "\"open", "\"0,5\""] {
        assert!(encode(ending_in(cell), &target("y")).is_err(), "{cell}");
    }
    let roles =
        Roles { categorical: names(&["gappy"]), drop: names(&["note"]), fold: Some("flag".into()), ..target("y") };
    assert_eq!(encode(ending_in("1"), &roles).unwrap().rows.dropped, 60);
}

#[test]
fn large_whole_numbers_late_in_a_parquet_file_keep_their_digits() {
    let columns: [(&str, ArrayRef); 4] = [
        ("id", Arc::new(Int64Array::from_iter_values((0..ROWS as i64).map(|row| row + (row / 2999) * i64::MAX / 2)))),
        ("x", Arc::new(Float64Array::from_iter((0..ROWS).map(|row| (row % 11 > 0).then_some(row as f64 / 7.0))))),
        ("side", Arc::new(StringArray::from_iter_values((0..ROWS).map(|row| ["buy", "sell"][row / 5 % 2])))),
        ("y", Arc::new(Float64Array::from_iter_values((0..ROWS).map(|row| (row as f64).sin())))),
    ];
    let (batch, file) = (RecordBatch::try_from_iter(columns).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let mut writer = ArrowWriter::try_new(file.as_file(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    let trained = encode(std::fs::read(&file).unwrap(), &target("y")).unwrap();
    let table = Table::read(file.path(), &in_batches()).unwrap();
    assert_eq!(table.text("id").unwrap().last().unwrap(), (2999 + i64::MAX / 2).to_string());
    assert_eq!(matrix(&table.predictors(trained.data.schema(), false).unwrap()), Matrix::from_view(trained.data.x()));
    assert_eq!(
        describe(&table.encode_like(&trained)),
        describe(&Table::read(file.path(), &Format::default()).unwrap().encode_like(&trained))
    );
}

#[test]
fn a_file_that_changes_between_passes_is_an_error() {
    let (file, text) = (tempfile::NamedTempFile::new().unwrap(), ending_in("1"));
    for changed in [text[..text.find("20240110").unwrap()].to_owned(), ending_in("word")] {
        std::fs::write(&file, &text).unwrap();
        let data = Table::read(file.path(), &in_batches()).unwrap().encode(&target("y")).unwrap().data;
        assert!(data.is_streamed());
        std::fs::write(&file, changed).unwrap();
        assert!(data.regression_sample().unwrap_err().to_string().contains("changed while it was being read"));
    }
}
