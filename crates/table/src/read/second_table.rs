//! A second table under the first, which shows as a row of names among the data.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::Error;
use crate::column::{Cells, Content, Deferred, Texts, text_content};
use crate::origin::Origin;
use crate::spelling::{is_date, is_missing_quantity, is_number};

/// A second table's names are at most this many rows below the blank one that ends the first: a title may come between.
const TITLE_ROWS: usize = 3;

pub(super) fn refuse(origin: &Origin, cells: &[Cells]) -> Result<(), Error> {
    let texts: Vec<(usize, &Texts)> =
        cells.iter().enumerate().filter_map(|(column, cells)| Some((column, cells.as_text()?))).collect();
    let quantities: Vec<&Texts> =
        texts.par_iter().map(|(_, texts)| *texts).filter(|texts| text_content(texts) != Content::Words).collect();
    let lines = &origin.lines.numbers;
    let after_blank: HashSet<usize> = lines.skips().flat_map(|row| row..lines.len().min(row + TITLE_ROWS)).collect();

    let has_number = |row: usize| {
        quantities.iter().any(|texts| is_number(texts.get(row)))
            || cells.iter().any(|cells| match cells {
                Cells::Numbers(values) => !values[row].is_nan(),
                Cells::Deferred(Deferred::Numbers { gaps, .. }) => gaps.binary_search(&row).is_err(),
                _ => false,
            })
    };
    let is_heading = |&row: &usize| {
        let repeated = texts.iter().filter(|(column, texts)| texts.get(row) == origin.name(*column)).count();
        // A repeated word, such as `n.d.` in every column, marks gaps. Names differ.
        let words: HashSet<&str> = quantities.iter().map(|texts| texts.get(row)).filter(|cell| is_name(cell)).collect();
        let signs = words.len() + repeated + usize::from(after_blank.contains(&row));
        signs >= 2 && !has_number(row) && (!words.is_empty() || repeated == cells.len())
    };
    // Numbers may be names, such as years, but then the first column's name is repeated beside them.
    let repeats_first_name = |row: &usize| cells[0].as_text().is_some_and(|texts| texts.get(*row) == origin.name(0));
    let with_words = |texts: &&Texts| (0..lines.len()).filter(|&row| is_name(texts.get(row))).find(is_heading);
    let headings = quantities.par_iter().filter_map(with_words).collect::<Vec<_>>();
    match headings.into_iter().chain(after_blank.iter().copied().filter(repeats_first_name)).min() {
        Some(row) => Err(Error::SecondTable {
            file: origin.file.clone(),
            unit: origin.lines.unit,
            number: lines.get(row).unwrap_or_default(),
        }),
        None => Ok(()),
    }
}

fn is_name(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && !is_missing_quantity(cell) && !is_number(cell) && !is_date(cell)
}
