//! The spellings of a missing value.

/// Whether a trimmed cell is missing in any column. `Na` and `Nan` are left to sodium and to people.
pub(crate) fn is_missing(cell: &str) -> bool {
    matches!(
        cell,
        "" | "NA" | "na" | "NaN" | "nan" | "NAN" | "NaT" | "<NA>" | "\\N" | "?"
    ) || is_one_of(cell, &["n/a", "#n/a", "null"])
}

/// Whether a trimmed cell is missing among numbers or dates. Among text, `None` or `-` may be a real level.
pub(crate) fn is_missing_quantity(cell: &str) -> bool {
    const WORDS: &[&str] = &[
        "na", "n.a.", "nan", "-nan", "none", "missing", "-", "--", "–", "—", ".", "..",
    ];
    const SPREADSHEET_ERRORS: &[&str] = &[
        "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#n/a n/a",
    ];
    !cell.starts_with(|first: char| first.is_ascii_digit())
        && (is_missing(cell) || is_one_of(cell, WORDS) || is_one_of(cell, SPREADSHEET_ERRORS))
}

fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}
