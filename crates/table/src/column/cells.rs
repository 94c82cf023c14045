//! How a column is stored between reading and encoding.

use crate::spelling::trim;

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// Microseconds since 1970.
    Dates(Vec<Option<i64>>),
    /// Anything not yet known to be numbers or dates.
    Text(Texts),
    /// A column of a large file that has been left there.
    Deferred(Deferred),
    /// A Parquet type, such as a list, that is an error only if the column is used.
    Unsupported(String),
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
    pub(crate) fn append(&mut self, other: Self) -> Option<()> {
        match (self, other) {
            (Self::Numbers(own), Self::Numbers(other)) => own.extend(other),
            (Self::Dates(own), Self::Dates(other)) => own.extend(other),
            (Self::Text(own), Self::Text(other)) => own.append(&other),
            _ => return None,
        }
        Some(())
    }
}

/// Trimmed cells, end to end in one string.
#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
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
