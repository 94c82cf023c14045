//! The weights and times of rows to forecast, read as the training rows' were.

use risk::SideColumns;

use super::side::{Side, Weighting};
use crate::column::Column;
use crate::table::Need;
use crate::{Error, Table};

impl Table {
    /// Each row's relative weight, NaN where it has none; `None` unless the model had weights and this table has that column.
    ///
    /// # Errors
    /// If a weight is negative, or no number.
    pub fn weights(&self, sides: &SideColumns) -> Result<Option<Vec<f64>>, Error> {
        let Some(index) = sides
            .weights
            .as_ref()
            .and_then(|name| self.origin.names.find(name))
        else {
            return Ok(None);
        };
        let mut side = Side::default();
        side.read_weights(&self.origin, self.column(index)?, Weighting::Relative)?;
        Ok(side.weights().map(|weights| {
            self.origin
                .with_empty_rows()
                .map(|row| row.map_or(f64::NAN, |row| weights[row]))
                .collect()
        }))
    }

    /// Each row's time, if it has one; `None` unless the model had a time column.
    ///
    /// # Errors
    /// If this table lacks that column, or a cell is no time.
    pub fn times(&self, sides: &SideColumns) -> Result<Option<Vec<Option<i64>>>, Error> {
        let Some(name) = &sides.time else {
            return Ok(None);
        };
        let mut side = Side::default();
        side.read_times(self.column(self.origin.require(
            name,
            "for the dates, within which the model transforms its predictors",
        )?)?)?;
        if let Some(days) = side.days().filter(|_| sides.counts_days) {
            side.count_days(days);
        }
        Ok(side.times().map(|times| {
            self.origin
                .with_empty_rows()
                .map(|row| times[row?])
                .collect()
        }))
    }

    fn column(&self, index: usize) -> Result<Column<'_>, Error> {
        let mut needs = vec![Need::Nothing; self.cells.len()];
        needs[index] = Need::Values;
        Column::new(
            &self.origin,
            index,
            self.cells[index].or_fetched(self.fetch(&needs)?.swap_remove(index)),
        )
    }
}
