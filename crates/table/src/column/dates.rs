//! A column as dates, which means settling whether the day, the month or the year comes first.

use jiff::tz::TimeZone;

use super::{Cells, Column, Content, Texts};
use crate::spelling::{
    Mark, from_compact_stamp, from_serial, from_yyyymm, from_yyyymmdd, is_date, is_missing_quantity, name_key,
    parse_date, parse_number,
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
    fits(from_yyyymmdd) || fits(from_compact_stamp) || fits(from_yyyymm) || (fits(from_serial) && is_called_date(name))
}

impl Column<'_> {
    /// Microseconds since 1970.
    pub(crate) fn dates(&self) -> Result<Vec<Option<i64>>, Error> {
        match (&*self.cells, self.numbering()) {
            (Cells::Dates(dates), _) => Ok(dates.micros.clone()),
            (Cells::Text(texts), None) => self.parse_dates(texts),
            (_, numbering) => Ok(self.plain_numbers().map(|value| numbering?(value?)).collect()),
        }
    }

    /// The time zone that the column declares.
    pub(crate) fn zone(&self) -> Option<TimeZone> {
        if let Cells::Dates(dates) = &*self.cells { dates.zone.clone() } else { None }
    }

    /// For words under a date's name: an error if they have digits, and so are dates in some unknown spelling.
    pub(crate) fn refuse_unknown_dates(&self) -> Result<(), Error> {
        let name = self.origin.name(self.index);
        let is_named = is_called_date(name) || matches!(&name_key(name)[..], "datetime" | "timestamp");
        let Some(texts) = self.cells.as_text().filter(|_| is_named && self.content() == Content::Words) else {
            return Ok(());
        };
        let present = || texts.iter().enumerate().filter(|(_, cell)| !is_missing_quantity(cell));
        let has_digits = present().all(|(_, cell)| cell.contains(|character: char| character.is_ascii_digit()));
        match present().find(|(_, cell)| has_digits && !is_date(cell)) {
            Some((row, cell)) => Err(Error::UnknownDate { place: self.place(row), cell: cell.to_owned() }),
            None => Ok(()),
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
        } else if fits(from_compact_stamp) {
            Some(from_compact_stamp)
        } else if fits(from_yyyymm) && has_every_month() {
            Some(from_yyyymm)
        } else {
            (fits(from_serial) && is_called_date()).then_some(from_serial)
        }
    }

    /// `None` for a missing value, and NaN for a cell that is no number.
    fn plain_numbers(&self) -> impl Iterator<Item = Option<f64>> {
        (0..self.origin.nrows()).map(|row| match &*self.cells {
            Cells::Numbers(values) => Some(values[row]).filter(|value| !value.is_nan()),
            Cells::Text(texts) if is_missing_quantity(texts.get(row)) => None,
            Cells::Text(texts) => {
                Some(parse_number(texts.get(row), Mark::Point).map_or(f64::NAN, |number| number.value))
            }
            Cells::Dates(_) | Cells::Deferred(_) | Cells::Unsupported(_) => Some(f64::NAN),
        })
    }

    fn parse_dates(&self, texts: &Texts) -> Result<Vec<Option<i64>>, Error> {
        let order = self.origin.dates.map_or_else(|| self.shown_order(texts), Ok)?;
        let mut above = ("", None);
        let parse = |(row, cell)| {
            // A panel repeats each date many times over.
            if cell != above.0 {
                above = (cell, parse_date(cell, order));
            }
            match above.1 {
                None if is_date(cell) => Err(self.invalid(
                    row,
                    match order {
                        DateOrder::DayFirst => "a date with the day first",
                        DateOrder::MonthFirst => "a date with the month first",
                        DateOrder::YearFirst => "a date with the year first",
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

    /// The one order that explains every date in the column.
    fn shown_order(&self, texts: &Texts) -> Result<DateOrder, Error> {
        let mut readings = vec![
            Reading::new(DateOrder::DayFirst),
            Reading::new(DateOrder::MonthFirst),
            Reading::new(DateOrder::YearFirst),
        ];
        let mut doubtful = None;
        let mut above = "";
        for (row, cell) in texts.iter().enumerate().filter(|&(_, cell)| std::mem::replace(&mut above, cell) != cell) {
            // Only a date that starts with at most two digits can depend on the order.
            if cell.bytes().take(3).filter(u8::is_ascii_digit).count() == 3 {
                continue;
            }
            let dates: Vec<Option<i64>> = readings.iter().map(|reading| parse_date(cell, reading.order)).collect();
            if dates.iter().all(Option::is_none) {
                continue;
            }
            readings =
                readings.into_iter().zip(&dates).filter_map(|(reading, date)| Some(reading.then((*date)?))).collect();
            if let [only] = &readings[..] {
                return Ok(only.order);
            }
            if readings.iter().any(|reading| reading.last != readings[0].last) {
                doubtful = doubtful.or(Some(row));
            }
        }
        let Some(row) = doubtful else { return Ok(readings[0].order) };
        // Swapping days and years scatters consecutive dates over decades, and out of order. Both signs must agree.
        if let [first, second] = &readings[..]
            && second.order == DateOrder::YearFirst
            && first.is_sorted() != second.is_sorted()
            && first.is_sorted() == (first.span() < second.span())
        {
            return Ok(if first.is_sorted() { first.order } else { second.order });
        }
        let orders = readings.iter().map(|reading| match reading.order {
            DateOrder::DayFirst => "--dates day-first",
            DateOrder::MonthFirst => "--dates month-first",
            DateOrder::YearFirst => "--dates year-first",
        });
        let orders = orders.collect::<Vec<_>>().join(" or ");
        Err(Error::AmbiguousDate { place: self.place(row), cell: self.show(row), orders })
    }
}

/// What a column's dates come to when they are read in one order.
struct Reading {
    order: DateOrder,
    last: Option<i64>,
    earliest: i64,
    latest: i64,
    rises: bool,
    falls: bool,
}

impl Reading {
    fn new(order: DateOrder) -> Self {
        Self { order, last: None, earliest: i64::MAX, latest: i64::MIN, rises: false, falls: false }
    }

    fn then(self, date: i64) -> Self {
        Self {
            order: self.order,
            last: Some(date),
            earliest: self.earliest.min(date),
            latest: self.latest.max(date),
            rises: self.rises || self.last.is_some_and(|last| date > last),
            falls: self.falls || self.last.is_some_and(|last| date < last),
        }
    }

    fn is_sorted(&self) -> bool {
        !(self.rises && self.falls)
    }

    fn span(&self) -> i64 {
        self.latest - self.earliest
    }
}
