//! Which of the first rows of a file or sheet holds the column names.
//!
//! It is the first row, unless that is much emptier than the table and a row of names follows.

use std::collections::HashSet;

use crate::Error;
use crate::error::count_rows;
use crate::spelling::{Mark, is_date, is_missing_quantity, is_number, parse_number};

pub(super) struct Header {
    /// Its position among the rows that are not blank. At least one row follows it.
    pub(super) row: usize,
    pub(super) names: Vec<String>,
}

/// Whether [`find`] should be shown another row, after this many rows and cells.
pub(super) fn wants_more(rows: usize, cells: usize) -> bool {
    rows < 3 || (rows < 200 && cells < 100_000)
}

/// Finds the header among the trimmed cells of the first rows that are not blank.
pub(super) fn find(top: &[Vec<String>], file: &str) -> Result<Header, Error> {
    if top.len() < 2 {
        return Err(Error::Empty { file: file.to_owned() });
    }
    let data = &top[top.len() / 2..];
    let mut widths: Vec<usize> = data.iter().map(|row| filled(row)).collect();
    widths.sort_unstable();
    let width = widths[widths.len() / 2];

    let titles = top[..top.len() - 1].iter().take_while(|row| is_title(row, width)).count();
    let row = if titles + 1 < top.len() && holds_names(&top[titles], data) { titles } else { titles.saturating_sub(1) };
    let mut names = top[row].clone();
    if are_measurements(&names) {
        return Err(Error::NoHeader { file: file.to_owned() });
    }
    let below = &top[row + 1..];
    if has_row_names(&names, below) {
        names.insert(0, String::new());
    }
    // A separator at the end of the header alone must not make every row seem short.
    while names.last().is_some_and(String::is_empty) && below.iter().any(|row| row.len() < names.len()) {
        names.pop();
    }
    Ok(Header { row, names })
}

impl Header {
    pub(super) fn note(&self, file: &str, unit: &str, number: usize) -> Option<String> {
        let skipped = count_rows(self.row);
        (self.row > 0).then(|| format!("{file} has its column names on {unit} {number}; skipped {skipped} above."))
    }
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// A title, a detail of the export such as "Source, survey", a comment, or a row of group names.
fn is_title(row: &[String], width: usize) -> bool {
    let is_comment = row.first().is_some_and(|cell| cell.starts_with("# "));
    let heads_an_index = matches!(row, [first, rest @ ..] if first.is_empty() && filled(rest) == rest.len());
    filled(row) < width && !heads_an_index && (is_comment || filled(row) <= (width / 2).max(2))
}

fn is_quantity(cell: &str) -> bool {
    is_number(cell) || is_date(cell)
}

/// Names may be numbers, such as years, but then some word stands above a column of numbers.
fn holds_names(row: &[String], data: &[Vec<String>]) -> bool {
    let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let heads_numbers = |column: usize| data.iter().any(|row| row.get(column).is_some_and(|cell| is_quantity(cell)));
    let is_word = |cell: &str| !is_missing_quantity(cell) && !is_quantity(cell);
    row.iter().enumerate().any(|(column, cell)| is_word(cell) && heads_numbers(column))
        || row.iter().all(|cell| is_year(cell) || !is_quantity(cell))
}

/// All numbers, and not rising integers such as years or the positions that pandas names columns by.
fn are_measurements(names: &[String]) -> bool {
    let values = names.iter().filter(|name| !name.is_empty()).map(|name| {
        parse_number(name, Mark::Point).or_else(|| parse_number(name, Mark::Comma)).map(|number| number.value)
    });
    values
        .collect::<Option<Vec<f64>>>()
        .is_some_and(|values| !(values.is_sorted_by(|a, b| a < b) && values.iter().all(|value| value.fract() == 0.0)))
}

/// R's `write.table` gives its column of row names no cell in the header.
fn has_row_names(names: &[String], below: &[Vec<String>]) -> bool {
    let mut seen = HashSet::new();
    let is_row_name = |cell: &str| cell.parse::<u64>().is_ok() || !is_number(cell);
    names.len() > 1
        && below.iter().all(|row| row.len() == names.len() + 1 && is_row_name(&row[0]) && seen.insert(&row[0]))
        && below.iter().any(|row| !row[names.len()].is_empty())
}
