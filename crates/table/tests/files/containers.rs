//! Tables in archives, in folders of parts, and in Arrow batches.

use std::io::{Cursor, Write};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::DataType::{self, Float64, Null, Utf8};
use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::parquet::{array, plain};
use super::*;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[&str]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in members {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(SHOPS.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn gzip_is_unpacked_to_its_end() {
    assert_is_shops(gzip(SHOPS));
    assert_is_shops([gzip(&SHOPS[..70]), gzip(&SHOPS[70..])].concat());
    assert_refused(read(&gzip(SHOPS)[..90]), &["not a readable gzip file"]);
    assert_refused(read(b"BZh91AY&SY,a\n,b"), &["unpack it"]);
}

#[test]
fn a_zip_archive_may_hold_one_table() {
    assert_is_shops(zip(&["export/shops.csv", "__MACOSX/export/._shops.csv"]));
    assert_refused(
        read(zip(&["a.csv", "b.csv"])),
        &["several files", "`a.csv` and `b.csv`"],
    );
}

fn part(rows: std::ops::Range<usize>) -> Vec<u8> {
    let cells: Vec<String> = rows.map(|row| row.to_string()).collect();
    let values = array(
        &cells.iter().map(String::as_str).collect::<Vec<_>>(),
        &Float64,
    );
    plain(vec![("x", values.clone()), ("y", values)])
}

fn folder(files: &[(&str, Vec<u8>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

fn encode_folder(path: &Path, format: &Format) -> Result<Encoded, Error> {
    Table::read(path, format)?.encode(&target("y"))
}

#[test]
fn a_folder_of_parts_is_one_table_with_its_keys() {
    let folder = folder(&[
        ("_SUCCESS", Vec::new()),
        ("city=New%20York/.part.2.parquet.crc", b"crc".to_vec()),
        ("city=New%20York/part.1.parquet", part(0..0)),
        ("city=New%20York/part.2.parquet", part(0..100)),
        ("city=New%20York/part.10.parquet", part(100..150)),
        ("city=Rome/000000_0", part(150..300)),
        (
            "city=__HIVE_DEFAULT_PARTITION__/part.0.parquet",
            part(300..301),
        ),
    ]);
    let held = encode_folder(folder.path(), &Format::default());
    let streamed = encode_folder(folder.path(), &in_batches());
    assert!(streamed.as_ref().unwrap().data.is_streamed());
    assert_eq!(batches::describe(&held), batches::describe(&streamed));
    let streamed = streamed.unwrap();
    assert_eq!(streamed.data.schema().columns(), ["x", "city=Rome"]);
    assert_eq!(
        column(&streamed, 0),
        (0..300).map(f64::from).collect::<Vec<_>>()
    );
    assert_eq!(
        column(&streamed, 1),
        (0..300)
            .map(|row| f64::from(row >= 150))
            .collect::<Vec<_>>()
    );
    assert!(
        streamed
            .locate(101)
            .unwrap()
            .ends_with("part.10.parquet, row 2")
    );
    assert_eq!(
        text(&Table::read(folder.path(), &in_batches()).unwrap(), "city")[0],
        "New York"
    );
}

#[test]
fn parts_must_agree_in_their_columns_but_not_in_their_order() {
    let with = |name: &str, cell: &str, kind: &DataType| {
        let x = if *kind == Null {
            arrow_array::new_null_array(kind, 1)
        } else {
            array(&[cell], kind)
        };
        let second = plain(vec![("y", array(&["7"], &Float64)), (name, x)]);
        encode_folder(
            folder(&[("1.parquet", part(0..3)), ("2.parquet", second)]).path(),
            &Format::default(),
        )
    };
    assert_eq!(
        column(&with("x", "9", &DataType::Int32).unwrap(), 0),
        [0.0, 1.0, 2.0, 9.0]
    );
    assert_eq!(with("x", "", &Null).unwrap().rows.dropped, 1);
    assert_refused(with("x", "nine", &Utf8), &["2.parquet", "the type of `x`"]);
    assert_refused(with("z", "9", &Float64), &["2.parquet", "column `x`"]);
}

#[test]
fn a_folder_that_is_not_plain_parts_is_refused() {
    let refusal = |files| Table::read(folder(files).path(), &Format::default());
    assert_refused(
        refusal(&[("a.csv", SHOPS.into())][..]),
        &["without Parquet files"],
    );
    let delta = [
        ("_delta_log/0.json", Vec::new()),
        ("part-0.parquet", part(0..3)),
    ];
    assert_refused(
        Table::read(folder(&delta).path(), &Format::default()),
        &["Delta"],
    );
}

#[test]
fn arrow_batches_are_a_table() {
    let labels = DataType::Dictionary(Box::new(DataType::Int8), Box::new(Utf8));
    let batch = |codes: &[&str], y: &[&str]| {
        RecordBatch::try_from_iter_with_nullable([
            ("code", array(codes, &labels), true),
            ("y", array(y, &Float64), true),
        ])
        .unwrap()
    };
    let batches = vec![
        batch(&["0", "10", "20"], &["0", "1", "2"]).slice(1, 2),
        batch(&["20", ""], &["3", "5"]),
    ];
    let table = Table::from_batches("frame", batches.clone(), &Format::default()).unwrap();
    assert_eq!(text(&table, "code"), ["10", "20", "20", ""]);
    let encoded = table.encode(&target("y")).unwrap();
    assert_eq!(encoded.data.schema().columns(), ["code=20"]);
    assert_eq!(column(&encoded, 0), [0.0, 1.0, 1.0]);
    assert_eq!(encoded.data.y().unwrap(), [1.0, 2.0, 3.0]);

    let uneven = vec![batches[0].clone(), batches[1].project(&[0]).unwrap()];
    assert_refused(
        Table::from_batches("frame", uneven, &Format::default()),
        &["batch 2"],
    );
    assert_refused(
        Table::from_batches("frame", Vec::new(), &Format::default()),
        &["no rows"],
    );
}
