//! The rows of each date.

use std::ops::Range;

use super::Dataset;
use crate::Error;
use crate::labels::{distinct, positions};

/// With fewer rows a date, a rank correlation takes only a few values.
const FEWEST_TO_RANK: usize = 5;

/// One date in this many comes before anything is judged, which leaves four fifths of a history to judge on.
const HISTORY_SHARE: usize = 5;

/// Rows arranged by their distinct times, which are called dates and numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CrossSections {
    times: Vec<i64>,
    of_row: Vec<u32>,
    /// The rows, date by date.
    rows: Vec<usize>,
    /// Where each date starts in `rows`, and then their number.
    bounds: Vec<usize>,
    /// The same in the rows that these [stand for](Dataset::size).
    sizes_before: Vec<usize>,
}

impl CrossSections {
    /// Those of rows with these times.
    pub fn new(times: &[i64]) -> Self {
        let known = distinct(times);
        let of_row: Vec<u32> = positions(times, &known).map(|date| date as u32).collect();
        let mut bounds = vec![0; known.len() + 1];
        of_row
            .iter()
            .for_each(|&date| bounds[date as usize + 1] += 1);
        (0..known.len()).for_each(|date| bounds[date + 1] += bounds[date]);
        let mut rows = vec![0; times.len()];
        let mut next = bounds.clone();
        for (row, &date) in of_row.iter().enumerate() {
            rows[next[date as usize]] = row;
            next[date as usize] += 1;
        }
        Self {
            times: known.into_iter().copied().collect(),
            of_row,
            rows,
            sizes_before: bounds.clone(),
            bounds,
        }
    }

    /// Those of dated rows.
    ///
    /// # Errors
    /// [`Error::Lacks`] if they have no times.
    pub fn of(data: &Dataset<'_>) -> Result<Self, Error> {
        let mut dates = data.times().map(Self::new).ok_or(Error::Lacks {
            what: "dates",
            remedy: "name the column that holds them with ⟨time⟩, and see that it has more than one",
        })?;
        for date in 0..dates.count() {
            let size: usize = dates.rows(date).iter().map(|&row| data.size(row)).sum();
            dates.sizes_before[date + 1] = dates.sizes_before[date] + size;
        }
        Ok(dates)
    }

    /// The number of dates.
    pub fn count(&self) -> usize {
        self.times.len()
    }

    /// How many of the first dates are only learned from, and never judged on, unless that is said.
    pub fn usual_history(&self) -> usize {
        self.count() / HISTORY_SHARE
    }

    /// Each date's time, ascending.
    pub fn times(&self) -> &[i64] {
        &self.times
    }

    /// Each row's date.
    pub fn of_row(&self) -> &[u32] {
        &self.of_row
    }

    /// The rows of one date, ascending.
    pub fn rows(&self, date: usize) -> &[usize] {
        self.rows_during(date..date + 1)
    }

    /// The rows of some dates, date by date.
    pub fn rows_during(&self, dates: Range<usize>) -> &[usize] {
        &self.rows[self.bounds[dates.start]..self.bounds[dates.end]]
    }

    /// The number of rows that some dates [stand for](Dataset::size).
    pub fn size_during(&self, dates: Range<usize>) -> usize {
        self.sizes_before[dates.end] - self.sizes_before[dates.start]
    }

    /// The last date whose time is not after `time`, or the first date if there is none.
    pub fn date_at(&self, time: i64) -> usize {
        self.times
            .partition_point(|&known| known <= time)
            .saturating_sub(1)
    }

    /// The median number of rows a date.
    pub fn typical_size(&self) -> usize {
        self.median_size(self.count())
    }

    fn median_size(&self, dates: usize) -> usize {
        let mut sizes: Vec<usize> = self
            .sizes_before
            .windows(2)
            .take(dates)
            .map(|ends| ends[1] - ends[0])
            .collect();
        sizes.sort_unstable();
        sizes.get(sizes.len() / 2).copied().unwrap_or(0)
    }

    /// Whether a typical date has enough rows to rank.
    pub fn is_panel(&self) -> bool {
        self.begins_as_panel(self.count())
    }

    /// The same, of this many of the first dates.
    pub fn begins_as_panel(&self, dates: usize) -> bool {
        self.median_size(dates.max(1)) >= FEWEST_TO_RANK
    }
}
