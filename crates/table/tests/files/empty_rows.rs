//! A row whose cells are all empty is no observation, but keeps its place among the rows to predict.

use super::*;

/// Checks, held and streamed, that `a` has these cells and that a model of it sees them in the same places.
#[track_caller]
fn assert_places(bytes: impl AsRef<[u8]>, expected: &[&str]) {
    let trained = encode("a,y\n1,2\n3,5\n", &target("y")).unwrap();
    let file = saved(bytes);
    for format in [Format::default(), in_batches()] {
        let table = Table::read(file.path(), &format).unwrap();
        assert_eq!(table.nrows(), expected.len());
        assert_eq!(text(&table, "a"), expected);

        let complete = table.predictors(trained.data.schema(), false).unwrap();
        let filled = (0..expected.len()).filter(|&row| !expected[row].is_empty());
        assert!(complete.rows.iter().eq(filled));

        let all = matrix(&table.predictors(trained.data.schema(), true).unwrap());
        let show = |value: &f64| {
            if value.is_nan() {
                String::new()
            } else {
                value.to_string()
            }
        };
        assert_eq!(all.values().iter().map(show).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_first_a_middle_and_the_last_row_may_be_empty() {
    for end in ["\n", "\r\n", "\r"] {
        let file = "a,b\n,\n,\n1,2\n,\n3,4\n,\n".replace('\n', end);
        assert_places(&file, &["", "", "1", "", "3", ""]);
        assert_places(file.trim_end(), &["", "", "1", "", "3", ""]);
        assert_eq!(encode(&file, &target("b")).unwrap().rows.read, 2);
    }
}

#[test]
fn a_blank_line_is_no_row_in_a_table_of_several_columns() {
    assert_places("a,b\n\n1,2\n\n3,4\n\n\n", &["1", "3"]);
}

#[test]
fn with_one_column_every_line_is_a_row() {
    for end in ["\n", "\r\n"] {
        // As Polars writes it, and as pandas does.
        for file in [
            "a\n\n1\n\n3\n\n",
            "a\n\"\"\n1\n\"\"\n3\n\"\"\n",
            "a\n\"\"\n1\n\"\"\n3\n\"\"",
        ] {
            assert_places(file.replace('\n', end), &["", "1", "", "3", ""]);
        }
        assert_places("a\n1\n3\n".replace('\n', end), &["1", "3"]);
    }
}

#[test]
fn empty_rows_keep_their_places_across_batches() {
    let is_empty = |row: usize| row < 5000 || row.is_multiple_of(3) || row > 8990;
    let cells: Vec<String> = (0..9000)
        .map(|row| {
            if is_empty(row) {
                String::new()
            } else {
                row.to_string()
            }
        })
        .collect();
    let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
    assert_places(format!("a\n{}\n", cells.join("\n")), &cells);
    assert_places(format!("a,b\n{},\n", cells.join(",\n")), &cells);
}

#[test]
fn a_sheet_keeps_its_empty_rows_above_the_last_filled_one() {
    assert_places(
        workbook::write(&[("New", "a,b\n\n1,2\n\n3,4\n")]),
        &["", "1", "", "3"],
    );
}
