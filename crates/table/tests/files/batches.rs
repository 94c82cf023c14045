//! A file that is read in batches gives what the same file gives whole.

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ::parquet::arrow::ArrowWriter;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use table::Missing;

use super::*;

const ROWS: usize = 3000;

pub fn describe(outcome: &Result<Encoded, Error>) -> Result<String, String> {
    let Encoded {
        data,
        rows,
        notes,
        source_rows,
        ..
    } = outcome.as_ref().map_err(ToString::to_string)?;
    let x = Matrix::from_view(data.x());
    let sides = (
        data.y().ok(),
        data.weights(),
        data.times(),
        data.groups(),
        data.folds(),
    );
    Ok(format!(
        "{rows:?} {notes:?} {source_rows:?} {:?} {x:?} {sides:?}",
        data.schema()
    ))
}

/// What the whole file gives, having checked that its batches give the same.
pub fn encode_both_ways(bytes: &[u8], roles: &Roles) -> Result<Encoded, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let [whole, batched] = [Format::default(), in_batches()]
        .map(|format| Table::read(file.path(), &format)?.encode(roles));
    assert!(
        describe(&whole) == describe(&batched),
        "{:.300?} is not {:.300?}",
        describe(&batched),
        describe(&whole)
    );
    whole
}

/// Many batches of a file whose column `late` has this cell near its end.
fn ending_in(cell: &str) -> String {
    (0..ROWS).fold(
        "date,note,late,gappy,flag,y\n".to_owned(),
        |mut text, row| {
            let late = if row == ROWS - 9 {
                cell.to_owned()
            } else {
                format!("{}.25", row % 97)
            };
            let gappy = if row % 50 == 7 {
                String::new()
            } else {
                (row * row % 31).to_string()
            };
            let date = 20240101 + row / 200;
            let note = ["plain", "\"two\nlines\"", "\"a, b\""][row % 3];
            writeln!(
                text,
                "{date},{note},{late},{gappy},{},{}{}",
                row % 2,
                row % 13,
                ["\n", ""][1.min(row % 700)]
            )
            .unwrap();
            text
        },
    )
}

#[test]
fn a_surprise_in_a_late_batch_changes_the_column_as_it_would_in_the_whole() {
    for cell in ["1", "", "NA", "\"1,234.5\"", "$5", "inf", "é"] {
        for missing in [Missing::Drop, Missing::Impute, Missing::Keep] {
            let outcome = encode(
                ending_in(cell),
                &Roles {
                    missing,
                    ..target("y")
                },
            );
            assert_eq!(outcome.is_ok(), cell != "é", "{cell}");
        }
    }
    for cell in ["word", "1,2", "\"open", "\"0,5\""] {
        assert!(encode(ending_in(cell), &target("y")).is_err(), "{cell}");
    }
    let roles = Roles {
        categorical: names(&["gappy"]),
        drop: names(&["note"]),
        fold: Some("flag".into()),
        ..target("y")
    };
    assert_eq!(encode(ending_in("1"), &roles).unwrap().rows.dropped, 60);
}

#[test]
fn large_whole_numbers_late_in_a_parquet_file_keep_their_digits() {
    let columns: [(&str, ArrayRef); 4] = [
        (
            "id",
            Arc::new(Int64Array::from_iter_values(
                (0..ROWS as i64).map(|row| row + (row / 2999) * i64::MAX / 2),
            )),
        ),
        (
            "x",
            Arc::new(Float64Array::from_iter(
                (0..ROWS).map(|row| (row % 11 > 0).then_some(row as f64 / 7.0)),
            )),
        ),
        (
            "side",
            Arc::new(StringArray::from_iter_values(
                (0..ROWS).map(|row| ["buy", "sell"][row / 5 % 2]),
            )),
        ),
        (
            "y",
            Arc::new(Float64Array::from_iter_values(
                (0..ROWS).map(|row| (row as f64).sin()),
            )),
        ),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = ArrowWriter::try_new(file.as_file(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    let trained = encode(std::fs::read(&file).unwrap(), &target("y")).unwrap();
    let table = Table::read(file.path(), &in_batches()).unwrap();
    assert_eq!(
        table.text("id").unwrap().last().unwrap(),
        (2999 + i64::MAX / 2).to_string()
    );
    assert_eq!(
        matrix(&table.predictors(trained.data.schema(), false).unwrap()),
        Matrix::from_view(trained.data.x())
    );
    assert_eq!(
        describe(&table.encode_like(&trained)),
        describe(
            &Table::read(file.path(), &Format::default())
                .unwrap()
                .encode_like(&trained)
        )
    );
}

/// Many batches, as text and as Parquet. The shift `y` changes the target but not the number of rows.
fn versions(y: usize) -> [Vec<u8>; 2] {
    let text = (0..ROWS).fold("x,y\n".to_owned(), |text, row| {
        text + &format!("{}.5,{}\n", row % 7, (row + y) % 9)
    });
    let column = |shift: usize| -> ArrayRef {
        Arc::new(Float64Array::from_iter_values(
            (0..ROWS).map(|row| ((row + shift) % ROWS) as f64),
        ))
    };
    [
        text.into_bytes(),
        parquet::plain(vec![("x", column(0)), ("y", column(y))]),
    ]
}

#[test]
fn a_file_that_changes_between_passes_is_an_error() {
    for (before, after) in versions(1).iter().zip(versions(2)) {
        for is_replaced in [false, true] {
            let file = saved(before);
            let modified = SystemTime::now() - Duration::from_secs(60);
            file.as_file().set_modified(modified).unwrap();
            let data = Table::read(file.path(), &in_batches())
                .unwrap()
                .encode(&target("y"))
                .unwrap()
                .data;
            assert!(data.is_streamed());
            if is_replaced {
                let other = saved(&after);
                // As `cp -p` leaves it. Only Unix tells such a copy apart.
                if cfg!(unix) {
                    other.as_file().set_modified(modified).unwrap();
                }
                other.persist(file.path()).unwrap();
            } else {
                std::fs::write(&file, &after).unwrap();
            }
            assert!(
                data.regression_sample()
                    .unwrap_err()
                    .to_string()
                    .contains("changed while it was being read")
            );
        }
    }
}

#[test]
fn keeping_gaps_leaves_a_large_file_on_disk() {
    let file = saved(ending_in("1"));
    let with = |missing| {
        Table::read(file.path(), &in_batches())
            .unwrap()
            .encode(&Roles {
                missing,
                ..target("y")
            })
    };
    let kept = with(Missing::Keep).unwrap();
    assert!(kept.data.is_streamed());
    assert!(!with(Missing::Impute).unwrap().data.is_streamed());
    assert_eq!(kept.rows.used, ROWS);
    assert_eq!(
        column(&kept, 3)
            .iter()
            .filter(|value| value.is_nan())
            .count(),
        60
    );
}
