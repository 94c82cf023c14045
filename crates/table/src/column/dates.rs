//! A column as dates, which means settling whether the day or the month comes first.

use super::{Cells, Column, Texts};
use crate::spelling::{
    Mark, from_serial, from_yyyymm, from_yyyymmdd, is_date, is_missing_quantity, name_key, parse_date, parse_number,
};
use crate::{DateOrder, Error};

type Numbering = fn(f64) -> Option<i64>;

/// Nothing but its name tells a spreadsheet's day count from a price.
fn is_called_date(name: &str) -> bool {
    let name = name_key(name);
    name.ends_with("日期") || name.rsplit([' ', '_', '.']).next() == Some("date")
}

/// Whether a column that begins with these numbers could stand for dates.
pub(crate) fn could_be_dates(name: &str, head: &[f64]) -> bool {
    let fits = |numbering: Numbering| head.iter().all(|&value| value.is_nan() || numbering(value).is_some());
    fits(from_yyyymmdd) || fits(from_yyyymm) || (fits(from_serial) && is_called_date(name))
}

impl Column<'_> {
    /// Microseconds since 1970.
    pub(crate) fn dates(&self) -> Result<Vec<Option<i64>>, Error> {
        match (&*self.cells, self.numbering()) {
            (Cells::Dates(dates), _) => Ok(dates.clone()),
            (Cells::Text(texts), None) => self.parse_dates(texts),
            (_, numbering) => Ok(self.plain_numbers().map(|value| numbering?(value?)).collect()),
        }
    }

    /// How the column's numbers stand for dates, if every one of them does.
    pub(super) fn numbering(&self) -> Option<Numbering> {
        let fits = |numbering: Numbering| self.plain_numbers().flatten().all(|value| numbering(value).is_some());
        let is_called_date = || is_called_date(self.origin.name(self.index));
        // A few round amounts or codes could pass for months, but not amounts that end in each of 01 to 12 and in nothing else.
        let has_every_month = || {
            let months = self.plain_numbers().flatten().fold(0_u16, |seen, value| seen | 1 << (value as u32 % 100));
            months.count_ones() == 12 || is_called_date()
        };
        if fits(from_yyyymmdd) {
            Some(from_yyyymmdd)
        } else if fits(from_yyyymm) && has_every_month() {
            Some(from_yyyymm)
        } else {
            (fits(from_serial) && is_called_date()).then_some(from_serial)
        }
    }

    /// `None` for a missing value, and NaN for a cell that is no number.
    fn plain_numbers(&self) -> impl Iterator<Item = Option<f64>> {
        (0..self.origin.lines.len()).map(|row| match &*self.cells {
            Cells::Numbers(values) => Some(values[row]).filter(|value| !value.is_nan()),
            Cells::Text(texts) if is_missing_quantity(texts.get(row)) => None,
            Cells::Text(texts) => {
                Some(parse_number(texts.get(row), Mark::Point).map_or(f64::NAN, |number| number.value))
            }
            Cells::Dates(_) | Cells::Deferred(_) | Cells::Unsupported(_) => Some(f64::NAN),
        })
    }

    fn parse_dates(&self, texts: &Texts) -> Result<Vec<Option<i64>>, Error> {
        let order = self.origin.dates.map_or_else(|| self.own_order(texts), Ok)?;
        let mut above = ("", None);
        let parse = |(row, cell)| {
            // A panel repeats each date many times over.
            if cell != above.0 {
                above = (cell, parse_date(cell, order));
            }
            match above.1 {
                None if is_date(cell) => Err(self.invalid(
                    row,
                    if order == DateOrder::DayFirst {
                        "a date with the day first"
                    } else {
                        "a date with the month first"
                    },
                    "use one order throughout the column, and check --dates",
                )),
                None if !is_missing_quantity(cell) => {
                    Err(self.invalid(row, "a date", "write it like 2024-01-31, empty it, or --drop the column"))
                }
                date => Ok(date),
            }
        };
        texts.iter().enumerate().map(parse).collect()
    }

    fn own_order(&self, texts: &Texts) -> Result<DateOrder, Error> {
        let (mut doubtful, mut above) = (None, "");
        for (row, cell) in texts.iter().enumerate().filter(|&(_, cell)| std::mem::replace(&mut above, cell) != cell) {
            match (parse_date(cell, DateOrder::DayFirst), parse_date(cell, DateOrder::MonthFirst)) {
                (Some(_), None) => return Ok(DateOrder::DayFirst),
                (None, Some(_)) => return Ok(DateOrder::MonthFirst),
                (day_first, month_first) if day_first != month_first => doubtful = doubtful.or(Some(row)),
                _ => {}
            }
        }
        match doubtful {
            Some(row) => Err(Error::AmbiguousDate { place: self.place(row), cell: self.show(row) }),
            None => Ok(DateOrder::DayFirst),
        }
    }
}
