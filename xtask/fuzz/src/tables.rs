//! Any text is a table or an error, and the same one whether it is held or read in batches.

use table::{Format, Missing, Roles, Table};

pub fn check(bytes: &[u8]) {
    // Parquet and xlsx are other people's parsers.
    if bytes.starts_with(b"PAR1") || bytes.starts_with(b"PK") {
        return;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let missing = [Missing::Drop, Missing::Impute, Missing::Keep][bytes.len() % 3];
    let roles = Roles {
        target: Some("y".to_owned()),
        missing,
        ..Roles::default()
    };
    let [held, batched] = [None, Some(0)].map(|memory| {
        let encoded = Table::read(
            file.path(),
            &Format {
                memory,
                ..Format::default()
            },
        )
        .and_then(|table| table.encode(&roles));
        let data = encoded.map_err(|error| error.to_string()).ok()?.data;
        Some(format!(
            "{:?}",
            (data.schema(), data.y(), data.times(), data.x())
        ))
    });
    assert_eq!(held, batched);
}
