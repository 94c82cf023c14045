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

/// The name of a place or a firm seldom has more words than this.
const NAME_WORDS: usize = 4;

/// A row that is not blank.
pub(super) struct Row {
    pub(super) cells: Vec<String>,
    pub(super) follows_blank: bool,
}

/// The position of the first note among the last `rows` of a table.
pub(super) fn find(rows: &[Row], width: usize, starts_with_quantity: bool) -> Option<usize> {
    // It is short of cells, or has a word where the other rows have a number or a date.
    let is_misplaced =
        |row: &Row| row.cells.len() < width || (starts_with_quantity && is_word(&row.cells[0]));
    // It has only words, and either fills at most half of the columns or is misplaced.
    let is_sparse = |row: &Row| {
        width > 1
            && row.filled().all(is_word)
            && (2 * row.filled().count() <= width || is_misplaced(row))
    };
    let is_announced = |row: &Row| {
        let opening = name_key(row.first());
        // A column of remarks may say "Note: …" too, beside the row's other values.
        let stands_alone = row.filled().count() == 1 || is_misplaced(row) || is_sparse(row);
        stands_alone && OPENINGS.iter().any(|word| opening.starts_with(word))
    };
    let is_note = |row: &Row| {
        let is_sentence = row.first().contains([' ', ':', '：', '。']);
        // A name such as `New York`, alone on its row below an empty one, is still a row.
        let is_long = row.first().split_whitespace().count() > NAME_WORDS
            || row.first().contains([':', '：', '。']);
        is_announced(row)
            || (is_misplaced(row) && (row.follows_blank || is_sentence))
            || (row.follows_blank && is_long)
    };
    let first_candidate = match rows
        .iter()
        .rposition(|row| !is_sparse(row) && !is_announced(row))
    {
        Some(last_data) => last_data + 1,
        None => 0,
    };
    (first_candidate..rows.len()).find(|&at| is_note(&rows[at]))
}

fn is_word(cell: &str) -> bool {
    !is_number(cell) && !is_date(cell) && !is_missing_quantity(cell)
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    fn first(&self) -> &str {
        self.filled().next().unwrap_or_default()
    }

    pub(super) fn note(&self, file: &str) -> String {
        format!(
            "Skipped the note under the table in {file}, which begins `{}`.",
            excerpt(self.first())
        )
    }
}
