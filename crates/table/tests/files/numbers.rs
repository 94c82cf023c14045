//! The spellings of numbers and of missing values.

use proptest::prelude::*;

use super::*;

fn values(cells: &[&str]) -> Result<Vec<f64>, Error> {
    Ok(column(&encode(with_x(cells), &target("y"))?, 0))
}

#[test]
fn decorated_numbers_are_read() {
    let cases: [(&[&str], &[f64]); 9] = [
        (
            &["1,234.5", "12", "1,234,567", "12,34,567"],
            &[1234.5, 12.0, 1_234_567.0, 1_234_567.0],
        ),
        (&["1.234,5", "1.234", "-0,5"], &[1234.5, 1234.0, -0.5]),
        (
            &["1 234,5", "1\u{a0}234", "1\u{202f}234,25"],
            &[1234.5, 1234.0, 1234.25],
        ),
        (&["1'234.5", "1’000"], &[1234.5, 1000.0]),
        (&["1.1%", "0", "-7 %"], &[0.011, 0.0, -0.07]),
        (
            &["$1,200.50", "-$3", "($4.25)", "5 €"],
            &[1200.5, -3.0, -4.25, 5.0],
        ),
        (&["１２．５", "−3", "+4"], &[12.5, -3.0, 4.0]),
        (&["1,5E-3", "2e2"], &[0.0015, 200.0]),
        (&["1e300", ".5", "5."], &[1e300, 0.5, 5.0]),
    ];
    for (cells, expected) in cases {
        assert_eq!(values(cells).unwrap(), expected);
    }
}

#[test]
fn other_columns_settle_a_doubtful_mark() {
    let x = |text| column(&encode(text, &target("y")).unwrap(), 0);
    assert_eq!(x("x;y\n1,234;0.5\n2,500;1\n"), [1234.0, 2500.0]);
    assert_eq!(x("x;y\n1,234;0,5\n2,500;1\n"), [1.234, 2.5]);
    assert_eq!(x("x;y\n1.234;0,5\n2.000;1\n"), [1234.0, 2000.0]);
    assert_eq!(x("x;y\n1.234;5\n2.000;1\n"), [1.234, 2.0]);
    assert_refused(
        encode("x;z;y\n1.234;0.5;0,5\n2.000;1;1\n", &target("y")),
        &["`1.234`", "⟨decimal ,⟩"],
    );
}

#[test]
fn a_mark_that_nothing_settles_needs_the_option() {
    assert_refused(
        values(&["12", "1,234"]),
        &["line 3, column `x`", "`1,234`", "⟨decimal ,⟩"],
    );
    let with = |mark, cell| {
        let table = read_as(
            with_x(&["12", cell]),
            &Format {
                decimal: Some(mark),
                ..Format::default()
            },
        )?;
        Ok(column(&table.encode(&target("y"))?, 0)[1])
    };
    assert_eq!(with('.', "1,234").unwrap(), 1234.0);
    assert_eq!(with(',', "1,234").unwrap(), 1.234);
    assert_eq!(with(',', "1.234").unwrap(), 1234.0);
    assert_refused(with(',', "1.5"), &["`1.5`", "decimal comma"]);
    assert_refused(with(';', "1"), &["⟨decimal⟩ cannot be"]);
}

#[test]
fn mixed_spellings_are_refused() {
    assert_refused(
        values(&["1.5", "2,5"]),
        &["line 3", "`2,5`", "decimal point"],
    );
    assert_refused(values(&["5%", "6"]), &["line 3", "percent sign"]);
}

#[test]
fn a_stray_word_is_an_error_and_never_a_level() {
    assert_refused(
        values(&["1", "2", "about 3", "4"]),
        &["line 4, column `x`", "`about 3`", "⟨categorical⟩"],
    );
    let measured: Vec<String> = (0..20).map(|row| format!("{row}.5")).collect();
    let mostly_words: Vec<&str> = measured
        .iter()
        .map(String::as_str)
        .chain(["trace"; 50])
        .collect();
    assert_refused(values(&mostly_words), &["line 22", "`trace`"]);
    assert_refused(values(&["1", "2", "\u{1b}[31m"]), &["`\\u{1b}[31m`"]);
    let dropped = Roles {
        drop: names(&["x"]),
        ..target("y")
    };
    assert_eq!(
        encode(with_x(&["1", "2", "oops"]), &dropped)
            .unwrap()
            .rows
            .used,
        3
    );
}

#[test]
fn an_infinite_predictor_is_missing_and_an_infinite_target_an_error() {
    for cell in ["inf", "-Infinity", "1e999"] {
        let file = with_x(&["1", cell, "3"]);
        let encoded = encode(&file, &target("y")).unwrap();
        assert_eq!(column(&encoded, 0), [1.0, 3.0]);
        assert_noted(&encoded.notes, &["infinite values of `x`"]);
        for roles in [
            Roles {
                missing: table::Missing::Error,
                ..target("y")
            },
            target("x"),
        ] {
            assert_refused(encode(&file, &roles), &["line 3, column `x`", "infinite"]);
        }
    }
}

#[test]
fn chinese_units_scale_their_numbers() {
    let cells = ["1.5万", "2.35亿", "-3 万", "1.2万亿", "800", "4億元"];
    assert_eq!(
        values(&cells).unwrap(),
        [1.5e4, 2.35e8, -3e4, 1.2e12, 800.0, 4e8]
    );
}

#[test]
fn the_usual_spellings_are_missing() {
    for cell in [
        "", " ", "NA", "N/A", "NaN", "-nan", "NULL", "None", "<NA>", "\\N", "?", "-", ".", "#N/A",
        "#DIV/0!",
    ] {
        assert_eq!(values(&["1", cell, "3"]).unwrap(), [1.0, 3.0], "{cell}");
    }
    let words = encode(with_x(&["None", "Brick", "NA", "-", "Brick"]), &target("y")).unwrap();
    assert_eq!(words.data.schema().columns(), ["x=Brick", "x=None"]);
    assert_eq!(words.rows.dropped, 1);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn every_double_is_read_exactly(
        doubles in prop::collection::vec(prop::num::f64::NORMAL, 1..40),
        comma: bool,
    ) {
        let spell =
            |value: &f64| format!("{value:.16e}").replace('.', if comma { "," } else { "." });
        let cells: Vec<String> = doubles.iter().map(spell).collect();
        let roles = Roles {
            features: Some(names(&["x"])),
            ..target("y")
        };
        let encoded = encode(
            with_x(&cells.iter().map(String::as_str).collect::<Vec<_>>()),
            &roles,
        )
        .unwrap();
        prop_assert_eq!(column(&encoded, 0), doubles);
    }
}

#[test]
fn a_minus_sign_may_come_last() {
    assert_eq!(
        column(
            &encode(with_x(&["0.25-", "1,200.5-", "3"]), &target("y")).unwrap(),
            0
        ),
        [-0.25, -1200.5, 3.0]
    );
}

#[test]
fn a_long_exponent_after_a_decimal_comma_is_read_alike_among_plain_and_decorated_cells() {
    assert_eq!(values(&[",0e0622222", "1,5"]).unwrap(), [0.0, 1.5]);
    assert_eq!(values(&[",0e0622222", "1,5 €"]).unwrap(), [0.0, 1.5]);
}
