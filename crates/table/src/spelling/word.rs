//! When two spellings of a name or a level are the same.

use unicode_normalization::UnicodeNormalization;

/// A cell without its padding, which fixed-width exports make of NULs.
pub(crate) fn trim(cell: &str) -> &str {
    cell.trim_matches(|character: char| {
        character.is_whitespace() || matches!(character, '\0' | '\u{feff}')
    })
}

/// What is left of a name without its case, spacing, character widths and way of storing accents.
pub(crate) fn name_key(name: &str) -> String {
    let folded = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().collect::<String>().to_lowercase()
    };
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// As [`name_key`], also without a closing full stop.
pub(crate) fn level_key(level: &str) -> String {
    let mut key = name_key(level);
    if key
        .strip_suffix('.')
        .is_some_and(|rest| rest.ends_with(char::is_alphabetic))
    {
        key.pop();
    }
    key
}

/// Whether a cell is what a spreadsheet writes beside its sums.
pub(crate) fn is_total(cell: &str) -> bool {
    matches!(
        name_key(cell).trim_end_matches(':'),
        "total" | "totals" | "grand total" | "合计" | "总计"
    )
}
