//! A column of text as numbers, which means settling its decimal mark.
//!
//! The user's word comes first, then a cell that only one mark can explain, then the other columns.

use rayon::prelude::*;

use super::{Column, Content, Texts, text_content};
use crate::Error;
use crate::spelling::{Mark, Marks, is_missing_quantity, is_number, mark_of, parse_number};

/// The marks that these columns of text show.
pub(crate) fn marks_shown<'a>(columns: impl ParallelIterator<Item = &'a Texts>) -> Marks {
    let numeric = columns.filter(|texts| text_content(texts) == Content::Numbers);
    let shown: Vec<Mark> = numeric.filter_map(first_mark).collect();
    Marks {
        point: shown.contains(&Mark::Point),
        comma: shown.contains(&Mark::Comma),
    }
}

fn first_mark(texts: &Texts) -> Option<Mark> {
    texts.iter().find_map(mark_of)
}

impl Column<'_> {
    /// The decimal mark, or else the first row whose value depends on it.
    pub(super) fn mark(&self, texts: &Texts) -> Result<Mark, usize> {
        if let Some(mark) = self.origin.decimal.or_else(|| first_mark(texts)) {
            return Ok(mark);
        }
        let depends =
            |cell: &str| parse_number(cell, Mark::Point) != parse_number(cell, Mark::Comma);
        let doubtful = match self.origin.marks {
            Marks {
                point: true,
                comma: false,
            } => None,
            Marks {
                point: false,
                comma: true,
            } => return Ok(Mark::Comma),
            Marks {
                point: true,
                comma: true,
            } => texts.iter().position(depends),
            // With no sign of a decimal comma anywhere, 1.234 means what it means to every program.
            Marks {
                point: false,
                comma: false,
            } => texts
                .iter()
                .position(|cell| !cell.contains('.') && depends(cell)),
        };
        if let Some(row) = doubtful {
            Err(row)
        } else {
            Ok(Mark::Point)
        }
    }

    pub(super) fn parse_numbers(
        &self,
        texts: &Texts,
        remedy: &'static str,
    ) -> Result<Vec<f64>, Error> {
        let mark = self.mark(texts).map_err(|row| Error::AmbiguousNumber {
            place: self.place(row),
            cell: self.show(row),
        })?;
        let mut in_percent = None;
        let parse = |(row, cell)| match parse_number(cell, mark) {
            // Beside 5%, a bare 5 could mean either 5 or 0.05.
            Some(number)
                if number.value != 0.0
                    && *in_percent.get_or_insert(number.is_percentage) != number.is_percentage =>
            {
                Err(self.invalid(
                    row,
                    "written like the cells above it",
                    "give a percent sign to all or to none",
                ))
            }
            Some(number) => Ok(number.value),
            None if is_missing_quantity(cell) => Ok(f64::NAN),
            None if is_number(cell) => {
                let expected = match mark {
                    Mark::Point => "a number with a decimal point",
                    Mark::Comma => "a number with a decimal comma",
                };
                Err(self.invalid(
                    row,
                    expected,
                    "use one decimal mark throughout the column, and check ⟨decimal⟩",
                ))
            }
            None => Err(self.invalid(row, "a number", remedy)),
        };
        texts.iter().enumerate().map(parse).collect()
    }
}
