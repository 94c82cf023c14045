//! A second table under the first, which shows as a row of names among the data.

use std::collections::HashSet;

use rayon::prelude::*;

use super::Want;
use crate::Error;
use crate::column::{Cells, Content, Deferred, Texts, text_content};
use crate::origin::Origin;
use crate::spelling::{is_date, is_missing_quantity, is_number};

/// A second table's names are at most this many rows below the blank one that ends the first: a title may come between.
const TITLE_ROWS: usize = 3;

/// The columns of words that [`refuse`] must see, among those that have been left in the file.
pub(super) fn wants(origin: &Origin, cells: &[Cells]) -> Vec<Want> {
    let is_left = |cells: &Cells| matches!(cells, Cells::Deferred(Deferred::Words));
    // Without a blank row, a second table has only its names to show, and those would be in every column.
    let has_no_numbers = !cells.iter().any(Cells::is_parsed);
    let has_blank_rows = origin.lines.numbers.skips().next().is_some();
    let is_wanted = |column: usize| {
        is_left(&cells[column]) && (has_no_numbers || (column == 0 && has_blank_rows))
    };
    (0..cells.len())
        .map(|column| {
            if is_wanted(column) {
                Want::Text
            } else {
                Want::Nothing
            }
        })
        .collect()
}

pub(super) fn refuse(origin: &Origin, cells: &[Cells]) -> Result<(), Error> {
    let texts: Vec<(usize, &Texts)> = cells
        .iter()
        .enumerate()
        .filter_map(|(column, cells)| Some((column, cells.as_text()?)))
        .collect();
    let quantities: Vec<&Texts> = texts
        .par_iter()
        .map(|(_, texts)| *texts)
        .filter(|texts| text_content(texts) != Content::Words)
        .collect();
    let lines = &origin.lines.numbers;
    let after_blank: HashSet<usize> = lines
        .skips()
        .flat_map(|row| row..lines.len().min(row + TITLE_ROWS))
        .collect();

    let has_quantity = |row: usize| {
        quantities
            .iter()
            .any(|texts| is_number(texts.get(row)) || is_date(texts.get(row)))
            || cells.iter().any(|cells| match cells {
                Cells::Numbers(values) => !values[row].is_nan(),
                Cells::Deferred(Deferred::Numbers { gaps, .. }) => {
                    gaps.binary_search(&row).is_err()
                }
                _ => false,
            })
    };
    let repeats_name = |row: usize, column: usize| {
        cells[column]
            .as_text()
            .is_some_and(|texts| texts.get(row) == origin.name(column))
    };
    let is_heading = |&row: &usize| {
        let repeated = texts
            .iter()
            .filter(|(column, _)| repeats_name(row, *column))
            .count();
        // A repeated word, such as `n.d.` in every column, marks gaps. Names differ.
        let words: HashSet<&str> = quantities
            .iter()
            .map(|texts| texts.get(row))
            .filter(|cell| is_name(cell))
            .collect();
        // One sign alone is a stray word, which is reported only if its column is used.
        let signs = words.len() + repeated + usize::from(after_blank.contains(&row));
        signs >= 2 && !has_quantity(row)
    };
    let first_heading = |texts: &&Texts| {
        (1..lines.len())
            .filter(|&row| is_name(texts.get(row)))
            .find(is_heading)
    };
    let mut headings: Vec<usize> = quantities.par_iter().filter_map(first_heading).collect();

    // Names need not stand out as words among numbers: they may be years, or the table may be all words.
    if cells.len() > 1 && cells[0].as_text().is_some() {
        let is_repeated_header = |&row: &usize| {
            let repeats_all = || {
                texts.len() == cells.len()
                    && (1..cells.len()).all(|column| repeats_name(row, column))
            };
            repeats_name(row, 0) && (after_blank.contains(&row) || repeats_all())
        };
        headings.extend((0..lines.len()).find(is_repeated_header));
    }
    match headings.into_iter().min().and_then(|row| lines.get(row)) {
        Some(number) => Err(Error::SecondTable {
            file: origin.file.clone(),
            unit: origin.lines.unit,
            number,
        }),
        None => Ok(()),
    }
}

fn is_name(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic)
        && !is_missing_quantity(cell)
        && !is_number(cell)
        && !is_date(cell)
}
