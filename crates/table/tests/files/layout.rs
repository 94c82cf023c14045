//! Separators, encodings, headers and rows of text files.

use std::fmt::Write;

use super::*;

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    SHOPS
        .lines()
        .enumerate()
        .map(|(index, line)| change(index, line) + "\n")
        .collect()
}

#[test]
fn a_clean_file_gives_its_values() {
    let shops = encode(SHOPS, &target("sales")).unwrap();
    assert_eq!(
        shops.data.schema().columns(),
        ["area", "region=north", "region=south", "open=true"]
    );
    assert_eq!(column(&shops, 0), [85.5, 60.0, 72.25, 0.1]);
    assert_eq!(column(&shops, 1), [1.0, 0.0, 1.0, 0.0]);
    assert_eq!(shops.data.y().unwrap(), [1229.35, 21.0, 24.0, -3.0]);
    assert_eq!(
        times(&shops),
        ["2024-01-30", "2024-01-31", "2024-02-02", "2024-02-13"]
    );
    assert_eq!(shops.source_rows, [2, 3, 5, 6]);
    assert!(shops.locate(2).unwrap().ends_with(", line 5"));
}

#[test]
fn the_usual_separators_are_found() {
    for separator in [";", "\t", "|", ", ", " ; "] {
        assert_is_shops(SHOPS.replace(',', separator));
    }
    assert_is_shops(SHOPS.replace(',', ";").replace('.', ","));
    assert_is_shops(format!("sep=;\n{}", SHOPS.replace(',', ";")));
    assert_is_shops(each_line(|_, line| {
        format!("\"{}\"", line.replace(',', "\", \""))
    }));
}

#[test]
fn any_other_separator_can_be_named() {
    let with = |separator| {
        read_as(
            "a~b\n1~2\n",
            &Format {
                separator: Some(separator),
                ..Format::default()
            },
        )
    };
    assert_eq!(with(b'~').unwrap().names(), ["a", "b"]);
    assert_refused(with(b'"'), &["⟨separator⟩"]);
}

#[test]
fn a_lone_column_is_not_split() {
    assert_eq!(
        read("day\n2024/01/02\n2024/01/03\n")
            .unwrap()
            .text("day")
            .unwrap()
            .collect::<Vec<_>>(),
        ["2024/01/02", "2024/01/03"]
    );
}

#[test]
fn line_ends_and_blank_rows_change_only_the_line_numbers() {
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            assert_is_shops(SHOPS.replace('\n', end)).source_rows,
            [2, 3, 5, 6]
        );
        let gapped = SHOPS.replace("2024-02-02", "\n  \n,,,,\n2024-02-02") + ",,,,\n\n";
        assert_eq!(
            assert_is_shops(gapped.replace('\n', end)).source_rows,
            [2, 3, 8, 9]
        );
    }
    assert_is_shops(SHOPS.trim_end());
}

#[test]
fn a_trailing_separator_is_not_a_column() {
    assert_is_shops(each_line(|_, line| format!("{line},")));
    assert_is_shops(each_line(|index, line| {
        format!("{line}{}", if index == 0 { "," } else { "" })
    }));
    assert_is_shops(each_line(|index, line| {
        format!("{line}{}", if index > 0 { "," } else { "" })
    }));
}

#[test]
fn titles_above_the_header_are_skipped() {
    for title in [
        "Shops\n\n",
        "Shops,,,,\n,,,,\n",
        "Exported,2024-03-01\nRows,5\n",
        "# a, b, c\n",
        ",Site,,Trade,\n",
    ] {
        assert_noted(
            &assert_is_shops(format!("{title}{SHOPS}")).notes,
            &["column names on line"],
        );
    }
}

#[test]
fn unusual_headers_are_still_headers() {
    assert_eq!(
        read("Output\nland,2019,2020\nFiji,1.5,2\nPeru,3,4\n")
            .unwrap()
            .names(),
        ["land", "2019", "2020"]
    );
    assert_eq!(read("0,1,2\n1.5,2,3\n").unwrap().names(), ["0", "1", "2"]);
    assert_eq!(read("#,size\n1,2\n2,5\n").unwrap().names(), ["#", "size"]);
    assert_eq!(
        read(",a,b\nr,x,y\ns,x,z\n").unwrap().names(),
        ["(column 1)", "a", "b"]
    );
}

#[test]
fn the_index_of_pandas_or_r_is_left_out() {
    for name in [
        ",",
        "\"\",",
        "Unnamed: 0,",
        "...1,",
        "__null_dask_index__,",
        "",
    ] {
        let indexed = each_line(|index, line| {
            if index == 0 {
                format!("{name}{line}")
            } else {
                format!("{index},{line}")
            }
        });
        assert_noted(&assert_is_shops(indexed).notes, &["an identifier"]);
    }
}

#[test]
fn byte_order_marks_name_the_encoding() {
    let marked = format!("\u{feff}{SHOPS}");
    assert_is_shops(&marked);
    assert_is_shops(
        marked
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_is_shops(
        marked
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>(),
    );
}

#[test]
fn older_encodings_are_found_and_noted() {
    let chinese = (
        "销售地区,销售收入\n北京市,1\n上海市,2\n北京市,3\n",
        encoding_rs::GBK,
        "销售地区=北京市",
    );
    let french = (
        "région,coût\nété,1\nhiver,2\nété,3\n",
        encoding_rs::WINDOWS_1252,
        "région=été",
    );
    for (text, encoding, term) in [chinese, french] {
        let encoded = encode(encoding.encode(text).0, &Roles::default()).unwrap();
        assert_eq!(encoded.data.schema().columns()[0], term);
        assert_noted(&encoded.notes, &[encoding.name(), "⟨encoding⟩"]);
    }
}

#[test]
fn an_encoding_can_be_named() {
    let unmarked: Vec<u8> = SHOPS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let named = |label: &str| Format {
        encoding: Some(label.to_owned()),
        ..Format::default()
    };
    assert_refused(read(&unmarked), &["is not text", "⟨encoding⟩"]);
    assert_eq!(read_as(&unmarked, &named("utf-16le")).unwrap().nrows(), 5);
    assert_refused(read_as(b"a\n\xe9\n", &named("utf-8")), &["not valid UTF-8"]);
    assert_refused(
        read_as(SHOPS, &named("morse")),
        &["⟨encoding⟩ cannot be `morse`"],
    );
}

#[test]
fn a_broken_layout_is_named() {
    assert_refused(read(""), &["no rows"]);
    assert_refused(read("a,b\n\n"), &["no rows"]);
    assert_refused(read("5.1,3.5\n4.9,3\n"), &["add a row of names"]);
    assert_refused(read("a,b, a\n1,2,3\n"), &["columns 1 and 3", "`a`"]);
    assert_refused(
        read("a,b,c\n1,2,3\n\n4,5\n6,7,8\n"),
        &["line 4", "does not fit"],
    );
    assert_refused(
        read("a,b,c\n1,2,3\n4,5\n6,7,8\n"),
        &["line 3", "has 3 cells", "has 2"],
    );
    assert_refused(read("a,b\n1,2\n4,5,6\n6,7\n"), &["line 3", "has 3"]);
    assert_refused(read("a,b\n1,x\n2,\"y\n3,z\n"), &["line 3", "never closed"]);
    assert_refused(
        encode("shop,y\na,1\nb,2\nTotal,3\n", &target("y")),
        &["line 4", "totals"],
    );
    assert_refused(
        Table::read("no-such-file.csv".as_ref(), &Format::default()),
        &["cannot read no-such-file.csv"],
    );
}

/// Long enough to be read in several blocks. `late` is a cell far past those that the types are guessed from.
fn long_file(rows: usize, label: &str, late: &str) -> String {
    let mut text = String::from("x,label,y\n");
    for row in 0..rows {
        let x = if row == rows - 2 {
            late.to_owned()
        } else {
            row.to_string()
        };
        writeln!(
            text,
            "{x},\"{label}{}\",{row}.5{}",
            row % 3,
            if row % 1000 == 0 { "\n,," } else { "" }
        )
        .unwrap();
    }
    text
}

#[test]
fn blocks_join_up_on_any_number_of_threads() {
    const ROWS: usize = 40_000;
    let many_breaks = "a\n".repeat(20);
    for (label, threads) in [("plain", 1), ("plain", 3), (many_breaks.as_str(), 3)] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let encoded = pool
            .install(|| encode(long_file(ROWS, label, "\"39,998\""), &target("y")))
            .unwrap();
        assert_eq!(
            column(&encoded, 0),
            (0..ROWS).map(|row| row as f64).collect::<Vec<_>>()
        );
        assert_eq!(
            column(&encoded, 1),
            (0..ROWS)
                .map(|row| f64::from(row % 3 == 1))
                .collect::<Vec<_>>()
        );
        assert_eq!(
            encoded.data.y().unwrap(),
            (0..ROWS).map(|row| row as f64 + 0.5).collect::<Vec<_>>()
        );
        assert_eq!(
            encoded.source_rows.get(ROWS - 1).unwrap(),
            2 + (ROWS - 1) * label.split('\n').count() + ROWS / 1000
        );
    }
}

#[test]
fn a_late_fault_is_placed_exactly() {
    assert_refused(
        encode(long_file(40_000, "a", "oops"), &target("y")),
        &["line 40040, column `x`: `oops`"],
    );
    assert_refused(
        read(long_file(40_000, "a", "1,2")),
        &["line 40040", "has 4"],
    );
}

#[test]
fn limits_are_refusals() {
    assert_refused(
        read(format!("a,b\n1,{}\n", "x".repeat((1 << 20) + 1))),
        &["line 2", "1048576 bytes"],
    );
    let comma = Format {
        separator: Some(b','),
        ..Format::default()
    };
    assert_refused(
        read_as("a,".repeat(1_000_000), &comma),
        &["1000000 columns"],
    );
    let header: String = (0..50_000).map(|column| format!("x{column},")).collect();
    assert_refused(
        read_as(format!("{header}y\n{}", "1\n".repeat(50_000)), &comma),
        &["2000000000 cells"],
    );
}

#[test]
fn a_very_wide_file_is_split_like_a_narrow_one() {
    for separator in [",", ";", "\t"] {
        let row = |cell: &dyn Fn(usize) -> String| {
            (0..30_000).map(cell).collect::<Vec<_>>().join(separator) + "\n"
        };
        let text = row(&|column| format!("x{column}"))
            + &row(&|column| format!("-0.{column}1234567890123")).repeat(3);
        assert_eq!(read(text).unwrap().names().len(), 30_000, "{separator:?}");
    }
}
