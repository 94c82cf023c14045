//! xlsx workbooks.

use rust_xlsxwriter::{ExcelDateTime, Workbook};

use super::*;

/// Each sheet from comma-separated text, with numbers, booleans and dates as such, starting at B3.
pub(super) fn write(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let as_date = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy");
    for (name, text) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (line, row) in text.lines().zip(2..) {
            for (cell, column) in line.split(',').zip(1..) {
                match (
                    cell.parse::<f64>(),
                    cell.parse::<bool>(),
                    ExcelDateTime::parse_from_str(cell),
                ) {
                    (Ok(number), _, _) => sheet.write(row, column, number),
                    (_, Ok(boolean), _) => sheet.write(row, column, boolean),
                    (_, _, Ok(date)) => sheet.write_with_format(row, column, &date, &as_date),
                    _ => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_sheet_gives_the_clean_result_with_its_own_row_numbers() {
    assert_eq!(
        assert_is_shops(write(&[("Shops", SHOPS)])).source_rows,
        [4, 5, 7, 8]
    );
    let untidy = format!(
        "Shops of 2024\n\n{}",
        SHOPS.replace(",,", ",n/a,").replace(",60,", ", 60 ,")
    );
    assert_eq!(
        assert_is_shops(write(&[("Shops", &untidy)])).source_rows,
        [6, 7, 9, 10]
    );
}

#[test]
fn the_first_sheet_with_rows_is_read_unless_another_is_named() {
    let file = write(&[
        ("Cover", "Our shops"),
        ("Shops", SHOPS),
        ("Staff", "age\n30\n"),
    ]);
    assert_noted(&assert_is_shops(&file).notes, &["sheet `Shops`", "⟨sheet⟩"]);
    assert_refused(
        encode(&file, &target("wage_bill")),
        &["no column", "⟨sheet⟩"],
    );
    let sheet = |name: &str| {
        read_as(
            &file,
            &Format {
                sheet: Some(name.into()),
                ..Format::default()
            },
        )
    };
    assert_eq!(sheet("staff").unwrap().names(), ["age"]);
    assert_refused(sheet("Stock"), &["⟨sheet⟩", "`Cover`, `Shops` and `Staff`"]);
}

#[test]
fn a_true_number_among_text_is_never_taken_for_thousands() {
    let file = write(&[("Data", "x,y\n1.234,1\nn/a,2\n2.125,3\n")]);
    assert_eq!(
        column(&encode(&file, &target("y")).unwrap(), 0),
        [1.234, 2.125]
    );
    let commas = read_as(
        &file,
        &Format {
            decimal: Some(','),
            ..Format::default()
        },
    )
    .unwrap();
    assert_refused(commas.encode(&target("y")), &["row 4", "⟨decimal⟩"]);
}

#[test]
fn a_cell_merged_over_rows_holds_its_value_in_each() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["date", "firm", "y"]).unwrap();
    for (first, date) in [(1, "2024-01-02"), (3, "2024-01-03")] {
        sheet
            .merge_range(
                first,
                0,
                first + 1,
                0,
                date,
                &rust_xlsxwriter::Format::new(),
            )
            .unwrap();
    }
    sheet
        .write_column(1, 1, ["a", "b", "a", "b"])
        .unwrap()
        .write_column(1, 2, [1, 2, 3, 5])
        .unwrap();
    let encoded = encode(workbook.save_to_buffer().unwrap(), &target("y")).unwrap();
    assert_eq!(
        times(&encoded),
        ["2024-01-02", "2024-01-02", "2024-01-03", "2024-01-03"]
    );
}

#[test]
fn the_row_that_pandas_leaves_for_the_name_of_its_index_is_no_row() {
    let rows = "2024-01-02,1,2,3\n2024-01-03,4,5,6\n2024-01-04,7,8,9\n2024-01-05,1,5,9\n";
    for (index, first) in [("date", "date"), ("", "(column 1)")] {
        for groups in [",in,,out", ",all,,"] {
            let table = read(write(&[(
                "Data",
                &format!("{groups}\n,x,z,y\n{index}\n{rows}"),
            )]))
            .unwrap();
            assert_eq!(table.names(), [first, "x", "z", "y"]);
            assert_eq!(table.nrows(), 4);
        }
    }
}

#[test]
fn a_sheet_has_notes_and_second_tables_as_text_does() {
    let noted = assert_is_shops(write(&[("Shops", &format!("{SHOPS}\n\n数据来源：Wind"))]));
    assert_noted(&noted.notes, &["note under the table"]);
    assert_refused(
        read(write(&[("Shops", &format!("{SHOPS}\n{SHOPS}"))])),
        &["row 10", "second table"],
    );
}

#[test]
fn a_stray_word_is_placed_by_its_row() {
    assert_refused(
        encode(write(&[("Data", "x,y\n1,1\n2,2\nten,3\n")]), &target("y")),
        &["row 6, column `x`: `ten`"],
    );
}

#[test]
fn a_stray_cell_far_from_the_table_is_refused_before_the_sheet_is_laid_out() {
    for (row, limit) in [
        (6000, "30000000 empty cells"),
        (1_000_000, "100000000 cells"),
    ] {
        let mut workbook = Workbook::new();
        workbook
            .add_worksheet()
            .write(0, 0, "y")
            .unwrap()
            .write(row, 16_000, 1.0)
            .unwrap();
        assert_refused(
            encode(workbook.save_to_buffer().unwrap(), &target("y")),
            &[limit, "stray cell"],
        );
    }
}
