//! The terminal rendering, as a reader sees it.

use report::{Column, Document, Plot, Section, Series, Table};
use unicode_width::UnicodeWidthStr;

fn lines(table: Table, width: usize) -> Vec<String> {
    Section::untitled()
        .table(table)
        .to_terminal(width)
        .lines()
        .map(String::from)
        .collect()
}

#[test]
fn wide_characters_stay_aligned() {
    let table = Table::new([Column::left("term"), Column::right("b")])
        .rows([["市盈率", "1.5"], ["size", "-10.25"]]);
    assert_eq!(
        lines(table, 80),
        [
            "term         b",
            "──────────────",
            "市盈率     1.5",
            "size    -10.25"
        ]
    );
}

#[test]
fn text_wraps_and_numbers_do_not() {
    let table = Table::new([Column::left(""), Column::right("")])
        .row(["a rather long description", "1.5 ± 0.2"]);
    assert_eq!(
        lines(table, 24),
        ["a rather long  1.5 ± 0.2", "description"]
    );
}

#[test]
fn a_table_too_wide_continues_under_its_row_names() {
    let table = Table::new([Column::left("x"), Column::right("a"), Column::right("b")])
        .row(["r", "1.2345", "6.7890"]);
    assert_eq!(
        lines(table, 12),
        [
            "x       a",
            "─────────",
            "r  1.2345",
            "",
            "x       b",
            "─────────",
            "r  6.7890"
        ]
    );
}

#[test]
fn every_width_is_respected_and_keeps_numbers_whole() {
    let columns = [
        Column::left("term"),
        Column::right("standard error"),
        Column::right("t"),
        Column::left("remark"),
    ];
    let table = Table::new(columns)
        .caption("Coefficients in the original units of the predictors")
        .row([
            "expenditure_per_pupil×share_of_english_learners",
            "-1.2345e-10",
            "1,234.5",
            "kept at λ=4527.125 only",
        ])
        .row(["过去十二个月的累计收益率减去最近一个月", "0.5"]);
    let section = Section::new("Fit")
        .paragraph("The error on the reserved rows is 38.8512 against 64.3644 for least squares.")
        .note("A selected predictor is not thereby a cause, nor a dropped one harmless.")
        .facts([(
            "Validation",
            "walk-forward, five folds, with a gap of 20 dates",
        )])
        .table(table);
    let document = Document::new("Lasso on the schools").section(section);
    for width in 0..130 {
        let text = document.to_terminal(width);
        assert!(
            text.lines()
                .all(|line| line.width() <= width.max(28) && !line.ends_with(' ')),
            "{width}:\n{text}"
        );
        for number in ["-1.2345e-10", "1,234.5", "4527.125", "38.8512"] {
            assert!(
                text.contains(number),
                "{number} is cut at width {width}:\n{text}"
            );
        }
    }
}

#[test]
fn notes_hang_and_plots_leave_no_trace() {
    let plot = Plot::new("Curve").series(Series::line([(0.0, 1.0)]));
    let document = Document::new("Title")
        .subtitle("Subtitle")
        .section(Section::new("Plots").plot(plot.clone()))
        .section(
            Section::new("Text")
                .note("one two three")
                .plot(plot)
                .preformatted("a\n  b\n"),
        );
    assert_eq!(
        document.to_terminal(16),
        "Title\nSubtitle\n\nText\n  Note: one two\n        three\n\n  a\n    b\n"
    );
}
