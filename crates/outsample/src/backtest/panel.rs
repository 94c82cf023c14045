//! The rows of a backtest: which have labels, and what is learned of them.

use std::ops::Range;
use std::sync::Arc;

use risk::{CrossSections, Dataset, Error, WithinDates};

use super::Goal;

/// So many rows show what kind of series the target is, and more would only cost time.
const TELLING_ROWS: usize = 500_000;

pub(super) struct Panel<'a> {
    /// The rows as they were given.
    pub data: &'a Dataset<'a>,
    /// The same with the response that is learned.
    pub target: Dataset<'a>,
    pub dates: Arc<CrossSections>,
    pub goal: Goal,
    /// Whether the dates have enough rows for their order to be scored.
    pub is_ranked: bool,
    /// Each row's weight, or 0 if it has no label.
    pub weights: Vec<f64>,
}

impl<'a> Panel<'a> {
    pub fn new(
        data: &'a Dataset<'a>,
        unlabelled: &[usize],
        dates: Arc<CrossSections>,
        goal: Goal,
    ) -> Result<Self, Error> {
        let mut weights: Vec<f64> = (0..data.nrows()).map(|row| data.weight(row)).collect();
        for &row in unlabelled {
            *weights
                .get_mut(row)
                .ok_or_else(|| Error::parameter("an unlabelled row", row, "one of the data's"))? =
                0.0;
        }
        let y = data.y()?;
        let target = match goal {
            Goal::Level => data.quiet(),
            Goal::Rank => {
                data.quiet()
                    .with_response(&WithinDates::target(y, Some(&weights), &dates))?
            }
        };
        Ok(Self {
            data,
            target,
            is_ranked: goal == Goal::Rank || dates.is_panel(),
            dates,
            goal,
            weights,
        })
    }

    /// The labelled rows of some dates, ascending.
    pub fn labelled(&self, dates: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut rows: Vec<usize> = dates
            .flat_map(|date| self.dates.rows(date))
            .copied()
            .filter(|&row| self.weights[row] > 0.0)
            .collect();
        rows.sort_unstable();
        rows
    }

    /// All the rows of some dates, ascending.
    pub fn rows(&self, dates: Range<usize>) -> Vec<usize> {
        let mut rows = self.dates.rows_during(dates).to_vec();
        rows.sort_unstable();
        rows
    }

    /// How many of the first dates are enough to show what kind of series the target is.
    pub fn early_dates(&self) -> usize {
        let count = self.dates.count();
        (1..count)
            .find(|&dates| self.dates.size_during(0..dates) >= TELLING_ROWS)
            .unwrap_or(count)
    }

    /// The number of classes that are forecast; 0 for a number.
    pub fn classes(&self) -> usize {
        self.target.schema().classes().len()
    }
}
