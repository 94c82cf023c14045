//! Which of the last rows of a file or sheet are notes under the table, such as its source or copyright.
//!
//! A row that merely has gaps must not be taken for one, so a note needs a telling first word or two other signs.

use crate::error::excerpt;
use crate::spelling::{is_date, is_missing_quantity, is_number, name_key};

const OPENINGS: [&str; 12] = [
    "source:",
    "sources:",
    "data source",
    "note:",
    "notes:",
    "copyright ",
    "©",
    "(c) ",
    "数据来源",
    "资料来源",
    "来源:",
    "注:",
];

/// A row that is not blank.
pub(super) struct Row {
    pub(super) cells: Vec<String>,
    pub(super) follows_blank: bool,
}

/// The position of the first note among the last `rows` of a table.
pub(super) fn find(rows: &[Row], width: usize, starts_with_quantity: bool) -> Option<usize> {
    let is_misplaced = |row: &Row| row.cells.len() < width || (starts_with_quantity && !row.cells[0].is_empty());
    let is_sparse =
        |row: &Row| width > 1 && row.filled().all(is_word) && (2 * row.filled().count() <= width || is_misplaced(row));
    let is_announced = |row: &Row| {
        let opening = name_key(row.first());
        let is_full = width > 1 && row.filled().count() == width && !is_misplaced(row);
        !is_full && OPENINGS.iter().any(|word| opening.starts_with(word))
    };
    let is_note = |row: &Row| {
        let is_sentence = row.first().contains([' ', ':', '：', '。']);
        is_announced(row)
            || [is_misplaced(row), row.follows_blank, is_sentence].iter().filter(|&&sign| sign).count() >= 2
    };
    let last_data = rows.iter().rposition(|row| !is_sparse(row) && !is_announced(row));
    (last_data.map_or(0, |last| last + 1)..rows.len()).find(|&at| is_note(&rows[at]))
}

fn is_word(cell: &str) -> bool {
    !is_number(cell) && !is_date(cell) && !is_missing_quantity(cell)
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    fn first(&self) -> &str {
        self.filled().next().unwrap_or_default()
    }

    pub(super) fn note(&self, file: &str) -> String {
        format!("Skipped the note under the table in {file}, which begins `{}`.", excerpt(self.first()))
    }
}
