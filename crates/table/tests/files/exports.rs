//! What other programs write above and below a table.

use super::*;

fn held_and_streamed(text: &str) -> [Table; 2] {
    let file = saved(text);
    [Format::default(), in_batches()].map(|format| Table::read(file.path(), &format).unwrap())
}

#[track_caller]
fn assert_shape(text: &str, names: &[&str], rows: usize) {
    for table in held_and_streamed(text) {
        assert_eq!(table.names(), names);
        assert_eq!(table.nrows(), rows);
    }
}

#[test]
fn notes_under_the_table_are_skipped() {
    let notes = [
        "Source: survey\n",
        "Source: World Bank, 2020\n",
        "\nCopyright 2024 The Shops\n",
        ",,,,\n数据来源：Wind,,,,\n",
        "\nFigures are provisional\nand may be revised\n",
    ];
    for note in notes {
        assert_noted(
            &assert_is_shops(format!("{SHOPS}{note}")).notes,
            &["note under the table"],
        );
    }
}

#[test]
fn a_last_row_with_gaps_is_not_a_note() {
    let rows = "city,a,b\nRome,1,2\nOslo,3,4\nLima,5,6\n";
    for last in ["New York,,", "Note: late,,7", ",Note: late,7"] {
        assert_shape(&format!("{rows}{last}\n"), &["city", "a", "b"], 4);
    }
    assert_shape(&format!("{rows},,\nNew York,,\n"), &["city", "a", "b"], 5);
}

#[test]
fn a_header_of_several_rows_gives_one_name_a_column() {
    let rows = "2024-01-02,1.5,20\n2024-01-03,2.5,30\n2024-01-04,3.5,40\n2024-01-05,4.5,50\n";
    let cases = [
        (
            "Price,Close,Volume\nTicker,AAPL,AAPL\nDate,,\n",
            ["Date", "Close", "Volume"],
        ),
        (
            "Price,Close,Close\nTicker,AAPL,MSFT\nDate,,\n",
            ["Date", "AAPL", "MSFT"],
        ),
        ("day,mass,length\n,kg,m\n", ["day", "mass", "length"]),
    ];
    for (header, names) in cases {
        assert_shape(&format!("{header}{rows}"), &names, 4);
    }
    let grouped = format!(
        ",a,a,b,b\n,min,max,min,max\nkey,,,,\n{}",
        "k,1,2,3,4\n".repeat(5)
    );
    assert_shape(&grouped, &["key", "a_min", "a_max", "b_min", "b_max"], 5);
}

#[test]
fn a_first_row_with_words_for_gaps_is_not_part_of_the_header() {
    let rows = "Rome,1,2\nOslo,3,4\nLima,5,6\nRome,7,8\n";
    for first in ["Paris,closed,closed", "Rome,closed,shut"] {
        assert_shape(
            &format!("city,a,b\n{first}\n{rows}"),
            &["city", "a", "b"],
            5,
        );
    }
    assert_shape(
        &format!(",x,x\n,a,b\nRome,,\n{rows}"),
        &["(column 1)", "a", "b"],
        5,
    );
}

#[test]
fn the_table_that_r_writes_is_split_at_spaces() {
    let file = "\"x\" \"town\" \"y\"\n\"1\" 1.5 \"New York\" 2\n\"2\" NA \"Rome\" 3\n\"3\" 4 \"a \\\"b\\\"\" 5\n";
    let encoded = encode(file, &target("y")).unwrap();
    assert_eq!(encoded.data.schema().columns(), ["x", "town=New York"]);
    assert_eq!(column(&encoded, 0), [1.5, 4.0]);
    assert_eq!(text(&read(file).unwrap(), "town")[2], "a \"b\"");
    assert_shape("Order date\n30 Jan 2024\n31 Jan 2024\n", &["Order date"], 2);
}

#[test]
fn a_second_table_is_never_mixed_in() {
    let cases = [
        (format!("{SHOPS}{SHOPS}"), "line 7"),
        (format!("{SHOPS}\n{SHOPS}"), "line 8"),
        (format!("{SHOPS}\nyear,total\n2024,5\n"), "line 8"),
        (
            "land,2019,2020\nFiji,1.5,2\nPeru,3,4\n\nland,2021,2022\nFiji,5,6\n".to_owned(),
            "line 5",
        ),
        ("x,y\na,b\nc,d\nx,y\na,d\n".to_owned(), "line 4"),
    ];
    for (text, line) in cases {
        assert_refused(encode(text, &Roles::default()), &[line, "second table"]);
    }
}

#[test]
fn a_row_of_gaps_after_a_blank_line_is_not_a_second_table() {
    assert_shape(
        "day,a,b\n2024-01-01,1,2\n2024-01-02,3,4\n\n2024-01-03,shut,closed\n2024-01-04,5,6\n",
        &["day", "a", "b"],
        4,
    );
    assert_is_shops(SHOPS.replace('\n', "\n\n"));
}
