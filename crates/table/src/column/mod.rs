//! One column, read as numbers, dates or labels once it is known to be wanted.

mod cells;
mod dates;
mod labels;
mod lent;
mod numbers;

use std::borrow::Cow;
use std::collections::HashSet;

pub(crate) use cells::{Cells, Dates, Deferred, Texts, Typing};
pub(crate) use dates::{DateForm, could_be_dates, could_be_unknown_dates};
pub(crate) use labels::{Labels, LevelIndex, Spellings};
pub(crate) use lent::LentColumn;
pub(crate) use numbers::marks_shown;

use crate::origin::Origin;
use crate::spelling::{
    MICROS_PER_DAY, is_date, is_missing_quantity, is_number, is_zero_padded, show_date, show_number,
};
use crate::{Error, Place};

/// It owns its cells when the table is being consumed, so that they are freed as soon as they are used.
pub(crate) struct Column<'a> {
    origin: &'a Origin,
    index: usize,
    cells: Cow<'a, Cells>,
}

/// What most of a column's cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Nothing,
    Numbers,
    /// Numbers that stand for dates, such as 20240131.
    NumberedDates,
    Dates,
    /// Numbers that name things, such as 000002.
    Codes,
    Words,
}

impl Content {
    pub(crate) fn is_dates(self) -> bool {
        matches!(self, Self::Dates | Self::NumberedDates)
    }
}

impl<'a> Column<'a> {
    pub(crate) fn new(
        origin: &'a Origin,
        index: usize,
        cells: Cow<'a, Cells>,
    ) -> Result<Self, Error> {
        if let Cells::Unsupported(kind) = &*cells {
            return Err(Error::UnsupportedType {
                file: origin.file.clone(),
                column: origin.name(index).to_owned(),
                kind,
            });
        }
        Ok(Self {
            origin,
            index,
            cells,
        })
    }

    pub(crate) fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn place(&self, row: usize) -> Box<Place> {
        self.origin.place(row, self.index)
    }

    /// One cell as text.
    pub(crate) fn show(&self, row: usize) -> String {
        match &*self.cells {
            Cells::Numbers(values) if !values[row].is_nan() => show_number(values[row]),
            Cells::Dates(dates) => dates.micros[row]
                .map(|micros| show_date(micros, dates.zone.as_ref()))
                .unwrap_or_default(),
            Cells::Text(texts) => texts.get(row).to_owned(),
            Cells::Numbers(_) | Cells::Lent(_) | Cells::Deferred(_) | Cells::Unsupported(_) => {
                String::new()
            }
        }
    }

    /// Whether its cells have been read, and are not still in the file or the caller's matrix.
    pub(crate) fn is_held(&self) -> bool {
        !matches!(*self.cells, Cells::Deferred(_) | Cells::Lent(_))
    }

    pub(crate) fn content(&self) -> Content {
        let content = match &*self.cells {
            Cells::Numbers(values) if values.iter().any(|value| !value.is_nan()) => {
                Content::Numbers
            }
            Cells::Dates(dates) if dates.micros.iter().any(Option::is_some) => Content::Dates,
            Cells::Text(texts) => text_content(texts),
            Cells::Lent(_) | Cells::Deferred(Deferred::Numbers { .. }) => return Content::Numbers,
            Cells::Deferred(Deferred::Words) => Content::Words,
            _ => Content::Nothing,
        };
        if matches!(content, Content::Numbers | Content::Codes) && self.numbering().is_some() {
            Content::NumberedDates
        } else {
            content
        }
    }

    pub(crate) fn as_lent(&self) -> Option<&LentColumn> {
        if let Cells::Lent(column) = &*self.cells {
            Some(column)
        } else {
            None
        }
    }

    /// The rows without a value, if the column's numbers are still in the file.
    pub(crate) fn deferred_gaps(&self) -> Option<&[usize]> {
        if let Cells::Deferred(Deferred::Numbers { gaps, .. }) = &*self.cells {
            Some(gaps)
        } else {
            None
        }
    }

    /// Finite numbers, with NaN where one is missing. A date counts the days since 1970.
    /// `remedy` is offered for a cell that is no number.
    pub(crate) fn into_numbers(
        self,
        content: Content,
        remedy: &'static str,
    ) -> Result<Cow<'a, [f64]>, Error> {
        let origin = self.origin;
        let index = self.index;
        let values = self.into_extended_numbers(content, remedy)?;
        match first_infinite(&values) {
            Some(row) => Err(Error::Infinite {
                place: origin.place(row, index),
                cell: show_number(values[row]),
            }),
            None => Ok(values),
        }
    }

    /// As [`Column::into_numbers`], but they may be infinite.
    pub(crate) fn into_extended_numbers(
        self,
        content: Content,
        remedy: &'static str,
    ) -> Result<Cow<'a, [f64]>, Error> {
        let values = match &*self.cells {
            Cells::Numbers(values) => Cow::Borrowed(&values[..]),
            Cells::Text(texts) if content != Content::Dates => {
                self.parse_numbers(texts, remedy)?.into()
            }
            _ => self.dates()?.into_iter().map(days).collect(),
        };
        if let Cow::Owned(parsed) = values {
            return Ok(parsed.into());
        }
        Ok(match self.cells {
            Cow::Owned(Cells::Numbers(values)) => values.into(),
            Cow::Borrowed(Cells::Numbers(values)) => values.into(),
            _ => Cow::default(),
        })
    }

    fn invalid(&self, row: usize, expected: &'static str, remedy: &'static str) -> Error {
        Error::InvalidCell {
            place: self.place(row),
            cell: self.show(row),
            expected,
            remedy,
        }
    }
}

/// A date as the days since 1970, or NaN.
pub(crate) fn days(date: Option<i64>) -> f64 {
    date.map_or(f64::NAN, |micros| micros as f64 / MICROS_PER_DAY as f64)
}

pub(crate) fn first_infinite(values: &[f64]) -> Option<usize> {
    // Not stopping early lets the common, clean case vectorise.
    let has_any = values
        .iter()
        .fold(false, |found, value| found | value.is_infinite());
    has_any.then(|| values.iter().position(|value| value.is_infinite()))?
}

/// Judged on a spread of cells: reading the column then finds any that disagree.
pub(crate) fn text_content(texts: &Texts) -> Content {
    /// Enough to tell a majority, and few enough to try each as a date in every order.
    const JUDGED: usize = 2_000;
    /// More distinct numbers than this are measurements, however often a word stands among them.
    const FEW: usize = 10;
    let every = |step: usize| {
        (0..texts.iter().len())
            .step_by(step)
            .map(|row| texts.get(row))
            .filter(|cell| !is_missing_quantity(cell))
    };
    // Some of a long column's cells are enough to draw from, unless it is nearly empty. An odd step misses no short cycle.
    let mut present = every((texts.iter().len() / (50 * JUDGED)) | 1);
    let mut count = present.clone().count();
    if count < JUDGED {
        present = every(1);
        count = present.clone().count();
    }
    if count == 0 {
        return Content::Nothing;
    }
    let judged: Vec<&str> = present.step_by(count.div_ceil(JUDGED)).collect();
    let distinct = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
    let prevails = |is_of_kind: fn(&str) -> bool| {
        let (alike, others): (Vec<&str>, Vec<&str>) =
            judged.iter().partition(|cell| is_of_kind(cell));
        alike.len() > others.len() || distinct(&alike) > distinct(&others).max(FEW)
    };
    if prevails(is_number) {
        let are_codes = match texts.typing {
            Typing::Inferred => texts.iter().any(is_zero_padded),
            // Fractions that mostly differ could serve as no levels: they are measurements that were stored as text.
            Typing::Strings => {
                2 * distinct(&judged) <= judged.len()
                    || !judged.iter().any(|cell| cell.contains(['.', ',']))
            }
            Typing::Levels => true,
        };
        if are_codes {
            Content::Codes
        } else {
            Content::Numbers
        }
    } else if prevails(is_date) {
        Content::Dates
    } else {
        Content::Words
    }
}
