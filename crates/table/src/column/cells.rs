//! How a column is stored between reading and encoding.

use std::borrow::Cow;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::LentColumn;
use crate::spelling::{show_number, trim};

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    Dates(Dates),
    /// Anything not yet known to be numbers or dates.
    Text(Texts),
    Lent(LentColumn),
    /// A column of a large file that has been left there.
    Deferred(Deferred),
    /// An Arrow type, such as a list, that is an error only if the column is used.
    Unsupported(&'static str),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dates {
    /// Microseconds since 1970, in UTC.
    pub(crate) micros: Vec<Option<i64>>,
    /// The zone whose days they belong to.
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub(crate) zone: Option<TimeZone>,
}

/// What one look through a large file showed of a column.
#[derive(Clone, Debug)]
pub(crate) enum Deferred {
    /// Plain, finite numbers.
    Numbers {
        /// The first of them.
        head: Vec<f64>,
        /// The rows that have none.
        gaps: Vec<usize>,
        has_fraction: bool,
    },
    Words,
}

impl Cells {
    /// Adds the next batch of the same column.
    pub(crate) fn append(&mut self, next: Self) -> Option<()> {
        match (&mut *self, next) {
            (Self::Numbers(values), Self::Numbers(next)) => values.extend(next),
            (Self::Dates(dates), Self::Dates(next)) => dates.micros.extend(next.micros),
            (Self::Text(texts), Self::Text(next)) => texts.append(&next),
            // Whole numbers are text in a batch where some are too long for a double.
            (Self::Text(texts), Self::Numbers(next)) => texts.append(&Texts::of_numbers(&next)),
            (Self::Numbers(values), next @ Self::Text(_)) => {
                *self = Self::Text(Texts::of_numbers(values));
                self.append(next)?;
            }
            (Self::Unsupported(_), Self::Unsupported(_)) => {}
            _ => return None,
        }
        Some(())
    }

    /// The cells at these rows; `None` gives a missing one.
    pub(crate) fn gather(self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(
                rows.map(|row| row.map_or(f64::NAN, |row| values[row]))
                    .collect(),
            ),
            Self::Dates(Dates { micros, zone }) => Self::Dates(Dates {
                micros: rows.map(|row| micros[row?]).collect(),
                zone,
            }),
            Self::Text(texts) => Self::Text(
                Texts::exactly(rows.map(|row| row.map(|row| texts.get(row)))).typed(texts.typing),
            ),
            other => other,
        }
    }

    /// These cells, unless the column has been read again.
    pub(crate) fn or_fetched(&self, fetched: Option<Self>) -> Cow<'_, Self> {
        if let Some(fetched) = fetched {
            Cow::Owned(fetched)
        } else {
            Cow::Borrowed(self)
        }
    }

    pub(crate) fn as_text(&self) -> Option<&Texts> {
        if let Self::Text(texts) = self {
            Some(texts)
        } else {
            None
        }
    }

    /// Whether it has been read as numbers, which loses their spelling.
    pub(crate) fn is_parsed(&self) -> bool {
        matches!(
            self,
            Self::Numbers(_) | Self::Deferred(Deferred::Numbers { .. })
        )
    }
}

/// What a file says about a column of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Typing {
    /// Nothing, so the cells must tell.
    #[default]
    Inferred,
    Strings,
    /// They are the levels of a factor.
    Levels,
}

/// Cells, end to end in one string.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<usize>,
    pub(crate) typing: Typing,
}

impl Texts {
    /// These cells with their padding; `None` is an empty one.
    pub(crate) fn exactly(cells: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut texts = Self::default();
        for cell in cells {
            texts
                .joined
                .push_str(cell.as_ref().map_or("", AsRef::as_ref));
            texts.ends.push(texts.joined.len());
        }
        texts
    }

    fn of_numbers(values: &[f64]) -> Self {
        Self::exactly(
            values
                .iter()
                .map(|&value| (!value.is_nan()).then(|| show_number(value))),
        )
    }

    pub(crate) fn typed(self, typing: Typing) -> Self {
        Self { typing, ..self }
    }

    pub(crate) fn trimmed(self) -> Self {
        if self.iter().all(|cell| trim(cell).len() == cell.len()) {
            self
        } else {
            self.iter().collect()
        }
    }

    /// Adds a cell, trimmed.
    pub(crate) fn push(&mut self, cell: &str) {
        self.joined.push_str(trim(cell));
        self.ends.push(self.joined.len());
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let offset = self.joined.len();
        self.joined.push_str(&other.joined);
        self.ends.extend(other.ends.iter().map(|end| offset + end));
    }

    pub(crate) fn get(&self, row: usize) -> &str {
        &self.joined[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut texts = Self::default();
        cells.into_iter().for_each(|cell| texts.push(cell.as_ref()));
        texts
    }
}
