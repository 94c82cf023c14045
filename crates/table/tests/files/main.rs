//! Every test writes the files that it reads.

mod batches;
mod codes;
mod containers;
mod damage;
mod dates;
mod declared;
mod empty_rows;
mod exports;
mod layout;
mod lent;
mod matching;
mod numbers;
mod parquet;
mod roles;
mod screening;
mod workbook;

use risk::Matrix;
use table::{Encoded, EncodedRows, Error, Format, Roles, Table};
use tempfile::NamedTempFile;

/// A clean file with a column of each kind, which the other formats and dialects must equal.
const SHOPS: &str = "\
date,area,region,open,sales
2024-01-30,85.5,north,true,1229.35
2024-01-31,60,south,false,21
2024-02-01,,south,true,25.5
2024-02-02,72.25,north,false,24
2024-02-13,0.1,east,true,-3
";

fn read_as(bytes: impl AsRef<[u8]>, format: &Format) -> Result<Table, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    std::fs::write(&path, bytes).unwrap();
    Table::read(&path, format)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    read_as(bytes, &Format::default())
}

fn target(name: &str) -> Roles {
    Roles {
        target: Some(name.to_owned()),
        ..Roles::default()
    }
}

fn encode(bytes: impl AsRef<[u8]>, roles: &Roles) -> Result<Encoded, Error> {
    batches::encode_both_ways(bytes.as_ref(), roles)
}

/// The rows to predict, with a 0/1 column for each level after the first.
fn matrix(predictors: &EncodedRows) -> Matrix {
    let data = predictors.data.as_ref().unwrap();
    assert_eq!(data.nrows(), predictors.rows.len());
    Matrix::from_view(data.try_x().unwrap())
}

fn text(table: &Table, column: &str) -> Vec<String> {
    table.text(column).unwrap().collect()
}

/// A file that lasts as long as the value, since a table may go back to it.
fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn in_batches() -> Format {
    Format {
        memory: Some(0),
        ..Format::default()
    }
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// A file whose column `x` holds these cells, beside a target `y`.
fn with_x(cells: &[&str]) -> String {
    let rows = cells
        .iter()
        .enumerate()
        .map(|(row, cell)| format!("\"{cell}\",{row}\n"));
    format!("x,y\n{}", rows.collect::<String>())
}

fn column(encoded: &Encoded, index: usize) -> Vec<f64> {
    encoded.data.x().col(index).iter().copied().collect()
}

fn times(encoded: &Encoded) -> Vec<String> {
    encoded
        .data
        .times()
        .unwrap()
        .iter()
        .map(|&time| encoded.show_time(time).unwrap())
        .collect()
}

#[track_caller]
fn assert_is_shops(bytes: impl AsRef<[u8]>) -> Encoded {
    let found = encode(bytes, &target("sales")).unwrap();
    let clean = encode(SHOPS, &target("sales")).unwrap();
    assert_eq!(found.data.schema(), clean.data.schema());
    assert_eq!(found.data.x(), clean.data.x());
    assert_eq!(
        (found.data.y(), found.data.times(), found.rows),
        (clean.data.y(), clean.data.times(), clean.rows)
    );
    found
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{parts:?} are not all in: {message}"
    );
}

#[track_caller]
fn assert_noted(notes: &[String], parts: &[&str]) {
    let has_all = |note: &String| parts.iter().all(|part| note.contains(part));
    assert!(
        notes.iter().any(has_all),
        "{parts:?} are not all in one of {notes:?}"
    );
}
