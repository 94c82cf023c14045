//! A column as dates, which means settling whether the day, the month or the year comes first.

use jiff::tz::TimeZone;

use super::{Cells, Column, Content, Texts};
use crate::spelling::{
    Mark, from_compact_stamp, from_serial, from_yyyymm, from_yyyymmdd, is_date,
    is_missing_quantity, is_zero_padded, name_key, parse_date, parse_number,
};
use crate::{DateOrder, Error};

type Numbering = fn(f64) -> Option<i64>;

const NUMBERINGS: [Numbering; 4] = [from_yyyymmdd, from_compact_stamp, from_yyyymm, from_serial];

/// How a column holds its dates. A few of its rows may not show this, so it is settled once for every partition.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) enum DateForm {
    Typed,
    /// By the one of the [`NUMBERINGS`] at this position.
    Numbered(usize),
    Written(DateOrder),
}

/// Nothing but its name tells a spreadsheet's day count from a price.
fn is_called_date(name: &str) -> bool {
    let name = name_key(name);
    name.ends_with("日期") || name.rsplit([' ', '_', '.']).next() == Some("date")
}

/// Under a name that suggests dates, how many digits in a row every cell must have to be taken for one.
fn digits_of_dates(name: &str) -> Option<usize> {
    match &name_key(name)[..] {
        _ if is_called_date(name) => Some(1),
        "datetime" | "timestamp" => Some(1),
        // These may as well hold a season or a time of day, so a year must show.
        "month" | "quarter" | "week" | "day" | "dt" | "ds" | "月份" | "季度" => Some(4),
        _ => None,
    }
}

/// Whether words under this name could be dates in an unknown spelling.
pub(crate) fn could_be_unknown_dates(name: &str) -> bool {
    digits_of_dates(name).is_some()
}

/// Whether a column that begins with these numbers could stand for dates.
pub(crate) fn could_be_dates(name: &str, head: &[f64]) -> bool {
    let fits = |numbering: Numbering| {
        head.iter()
            .all(|&value| value.is_nan() || numbering(value).is_some())
    };
    fits(from_yyyymmdd)
        || fits(from_compact_stamp)
        || fits(from_yyyymm)
        || (fits(from_serial) && is_called_date(name))
}

impl Column<'_> {
    /// Microseconds since 1970.
    pub(crate) fn dates(&self) -> Result<Vec<Option<i64>>, Error> {
        match (&*self.cells, self.numbering()) {
            (Cells::Dates(dates), _) => Ok(dates.micros.clone()),
            (Cells::Text(texts), None) => self.parse_dates(texts, self.order(texts)?),
            (_, numbering) => Ok(self
                .plain_numbers()
                .map(|value| numbering?(value?))
                .collect()),
        }
    }

    pub(crate) fn date_form(&self) -> Result<DateForm, Error> {
        let fits = |numbering: &Numbering| {
            self.plain_numbers()
                .flatten()
                .all(|value| numbering(value).is_some())
        };
        Ok(
            match (
                &*self.cells,
                self.numbering().and(NUMBERINGS.iter().position(fits)),
            ) {
                (_, Some(numbering)) => DateForm::Numbered(numbering),
                (Cells::Text(texts), None) => DateForm::Written(self.order(texts)?),
                _ => DateForm::Typed,
            },
        )
    }

    /// As [`Column::dates`], given their form.
    pub(crate) fn dates_in(&self, form: DateForm) -> Result<Vec<Option<i64>>, Error> {
        let numbering = match (&*self.cells, form) {
            (Cells::Dates(dates), _) => return Ok(dates.micros.clone()),
            (Cells::Text(texts), DateForm::Written(order)) => {
                return self.parse_dates(texts, order);
            }
            (_, DateForm::Numbered(numbering)) => NUMBERINGS[numbering],
            _ => |_| None,
        };
        let date = |(row, value): (usize, Option<f64>)| {
            let invalid = || {
                self.invalid(
                    row,
                    "a date like the column's others",
                    "mend or empty the cell",
                )
            };
            value
                .map(|value| numbering(value).ok_or_else(invalid))
                .transpose()
        };
        self.plain_numbers().enumerate().map(date).collect()
    }

    /// The time zone that the column declares.
    pub(crate) fn zone(&self) -> Option<TimeZone> {
        if let Cells::Dates(dates) = &*self.cells {
            dates.zone.clone()
        } else {
            None
        }
    }

    /// An error if a column is named as a time and has digits throughout, but is in no known spelling of a date.
    pub(crate) fn refuse_unknown_dates(&self) -> Result<(), Error> {
        let Some(digits) = digits_of_dates(self.origin.name(self.index)) else {
            return Ok(());
        };
        let Some(texts) = self.cells.as_text() else {
            return Ok(());
        };
        // Codes such as 01022024 have no order as numbers.
        let is_unknown = match self.content() {
            Content::Words => true,
            Content::Codes => texts
                .iter()
                .any(|cell| is_zero_padded(cell) && cell.len() >= "010224".len()),
            _ => false,
        };
        let has_digits = |cell: &str| {
            cell.split(|character: char| !character.is_ascii_digit())
                .any(|run| run.len() >= digits)
        };
        let mut present = texts
            .iter()
            .enumerate()
            .filter(|(_, cell)| !is_missing_quantity(cell));
        if is_unknown
            && present.clone().all(|(_, cell)| has_digits(cell))
            && let Some((row, cell)) = present.find(|(_, cell)| !is_date(cell))
        {
            return Err(Error::UnknownDate {
                place: self.place(row),
                cell: cell.to_owned(),
            });
        }
        Ok(())
    }

    /// How the column's numbers stand for dates, if every one of them does.
    pub(super) fn numbering(&self) -> Option<Numbering> {
        let fits = |numbering: Numbering| {
            self.plain_numbers()
                .flatten()
                .all(|value| numbering(value).is_some())
        };
        let is_called_date = || is_called_date(self.origin.name(self.index));
        // A few round amounts or codes could pass for months, but not amounts that end in each of 01 to 12 and in nothing else.
        let has_every_month = || {
            let months = self
                .plain_numbers()
                .flatten()
                .fold(0_u16, |seen, value| seen | 1 << (value as u32 % 100));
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
            Cells::Text(texts) => Some(
                parse_number(texts.get(row), Mark::Point).map_or(f64::NAN, |number| number.value),
            ),
            Cells::Dates(_) | Cells::Lent(_) | Cells::Deferred(_) | Cells::Unsupported(_) => {
                Some(f64::NAN)
            }
        })
    }

    fn order(&self, texts: &Texts) -> Result<DateOrder, Error> {
        self.origin
            .dates
            .map_or_else(|| self.shown_order(texts), Ok)
    }

    fn parse_dates(&self, texts: &Texts, order: DateOrder) -> Result<Vec<Option<i64>>, Error> {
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
                    "use one order throughout the column, and check ⟨dates⟩",
                )),
                None if !is_missing_quantity(cell) => Err(self.invalid(
                    row,
                    "a date",
                    "write it like 2024-01-31, empty it, or give the column to ⟨drop⟩",
                )),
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
        for (row, cell) in texts
            .iter()
            .enumerate()
            .filter(|&(_, cell)| std::mem::replace(&mut above, cell) != cell)
        {
            // Only a date that starts with at most two digits can depend on the order.
            if cell.bytes().take(3).filter(u8::is_ascii_digit).count() == 3 {
                continue;
            }
            let dates: Vec<Option<i64>> = readings
                .iter()
                .map(|reading| parse_date(cell, reading.order))
                .collect();
            // 31/04/24 is more likely a slip than a day in 2031, so it is no evidence that the year comes first.
            let is_slip = ["29", "30", "31"].iter().any(|day| cell.starts_with(day))
                && [DateOrder::DayFirst, DateOrder::MonthFirst]
                    .iter()
                    .all(|&order| parse_date(cell, order).is_none());
            if is_slip || dates.iter().all(Option::is_none) {
                continue;
            }
            readings = readings
                .into_iter()
                .zip(&dates)
                .filter_map(|(reading, date)| Some(reading.then((*date)?)))
                .collect();
            if let [only] = &readings[..] {
                return Ok(only.order);
            }
            if readings
                .iter()
                .any(|reading| reading.last != readings[0].last)
            {
                doubtful = doubtful.or(Some(row));
            }
        }
        let Some(row) = doubtful else {
            return Ok(readings[0].order);
        };
        // Beside a month's name, as in 02-Jan-24, nearly every program puts the day first.
        if texts
            .get(row)
            .trim_start_matches(|character: char| character.is_ascii_digit())
            .chars()
            .nth(1)
            .is_some_and(char::is_alphabetic)
        {
            let tidier = readings
                .iter()
                .find(|reading| reading.is_far_tidier_than(&readings[0]));
            return Ok(tidier.unwrap_or(&readings[0]).order);
        }
        // Swapping days and years scatters consecutive dates over decades, and out of order.
        if let [first, second] = &readings[..]
            && second.order == DateOrder::YearFirst
        {
            if first.is_far_tidier_than(second) {
                return Ok(first.order);
            } else if second.is_far_tidier_than(first) {
                return Ok(second.order);
            }
        }
        let orders = readings.iter().map(|reading| match reading.order {
            DateOrder::DayFirst => "⟨dates day-first⟩",
            DateOrder::MonthFirst => "⟨dates month-first⟩",
            DateOrder::YearFirst => "⟨dates year-first⟩",
        });
        let orders = orders.collect::<Vec<_>>().join(" or ");
        Err(Error::AmbiguousDate {
            place: self.place(row),
            cell: self.show(row),
            orders,
        })
    }
}

/// What a column's dates come to when they are read in one order.
struct Reading {
    order: DateOrder,
    last: Option<i64>,
    earliest: i64,
    latest: i64,
    /// How many dates are later than the one above, and how many earlier.
    rises: usize,
    falls: usize,
}

impl Reading {
    fn new(order: DateOrder) -> Self {
        Self {
            order,
            last: None,
            earliest: i64::MAX,
            latest: i64::MIN,
            rises: 0,
            falls: 0,
        }
    }

    fn then(self, date: i64) -> Self {
        Self {
            order: self.order,
            last: Some(date),
            earliest: self.earliest.min(date),
            latest: self.latest.max(date),
            rises: self.rises + usize::from(self.last.is_some_and(|last| date > last)),
            falls: self.falls + usize::from(self.last.is_some_and(|last| date < last)),
        }
    }

    /// Whether its dates are both closer together and better sorted. Either sign alone can mislead.
    fn is_far_tidier_than(&self, other: &Self) -> bool {
        // A panel steps back once for each entity, while shuffled rows do so about equally often in any reading.
        const MARGIN: usize = 4;
        self.span() < other.span() && MARGIN * self.reversals() < other.reversals()
    }

    /// The steps against the prevailing direction.
    fn reversals(&self) -> usize {
        self.rises.min(self.falls)
    }

    fn span(&self) -> i64 {
        self.latest - self.earliest
    }
}
