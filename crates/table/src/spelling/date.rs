//! Dates and times, as microseconds since 1970. A time with an offset is moved to UTC.

use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, fmt::strtime};

use crate::DateOrder;

pub(crate) const MICROS_PER_DAY: i64 = 86_400_000_000;
const MICROS_PER_MINUTE: i64 = 60_000_000;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

pub(super) const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
pub(super) const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

pub(crate) fn is_date(cell: &str) -> bool {
    [
        DateOrder::DayFirst,
        DateOrder::MonthFirst,
        DateOrder::YearFirst,
    ]
    .into_iter()
    .any(|order| parse_date(cell, order).is_some())
}

/// Reads a trimmed cell. `order` matters only for three parts that do not start with a whole year.
pub(crate) fn parse_date(cell: &str, order: DateOrder) -> Option<i64> {
    /// No date is longer, even with its weekday, nanoseconds and zone, so long text is turned away at once.
    const LONGEST: usize = 64;
    if cell.len() > LONGEST {
        return None;
    }
    // An offset has already said all that a zone's name in brackets does.
    let cell = cell
        .split_once('[')
        .filter(|_| cell.ends_with(']'))
        .map_or(cell, |(stamp, _)| stamp);
    let Some(colon) = cell.find(':') else {
        return parse_day(cell, order).or_else(|| parse_without_colon(cell, order));
    };
    let day = cell[..colon].trim_end_matches(|character: char| character.is_ascii_digit());
    let usual = || {
        Some(
            parse_day(day.trim_end_matches(['T', ' ', ',', '_', '-']), order)?
                + parse_clock(&cell[day.len()..])?,
        )
    };
    // SAS and web servers put a colon between the day and the time.
    let after_colon = || Some(parse_day(&cell[..colon], order)? + parse_clock(&cell[colon + 1..])?);
    // C's `ctime` puts the year last.
    let year_last = || {
        let (clock, year) = cell[day.len()..].rsplit_once(' ')?;
        Some(parse_day(&format!("{day}{year}"), order)? + parse_clock(clock)?)
    };
    usual().or_else(after_colon).or_else(year_last)
}

/// `20240102T093000`, Oracle's `02-JAN-24 09.30.00 AM`, or a week as pandas prints it: `2024-01-01/2024-01-07`.
fn parse_without_colon(cell: &str, order: DateOrder) -> Option<i64> {
    const CLOCKS: [&str; 8] = [
        "%H%M%S%.f",
        "%H-%M-%S",
        "%H%M",
        "%H.%M.%S%.f",
        "%H.%M",
        "%I.%M.%S%.f %p",
        "%H时%M分%S秒",
        "%H时%M分",
    ];
    if let Some((start, end)) = cell.split_once('/')
        && parse_day(end, order).is_some()
    {
        return parse_day(start, order);
    }
    let cell = cell.trim_end_matches('Z');
    let without_half_day = cell.trim_end_matches(" AM").trim_end_matches(" PM");
    let gap = without_half_day.rfind(['T', ' ', '_'])?;
    let day = parse_day(&cell[..gap], order)?;
    let time = CLOCKS.iter().find_map(|format| {
        strtime::parse(format, &cell[gap + 1..])
            .ok()?
            .to_time()
            .ok()
    })?;
    Some(day + time.duration_since(Time::midnight()).as_micros() as i64)
}

/// An integer such as 20240131093000, or 202401310930.
pub(crate) fn from_compact_stamp(value: f64) -> Option<i64> {
    let value = if value < 1e12 { 100.0 * value } else { value };
    let day = from_yyyymmdd((value / 1e6).floor()).filter(|_| value.fract() == 0.0)?;
    let clock = (value % 1e6) as i32;
    let time = Time::new(
        (clock / 10_000) as i8,
        (clock / 100 % 100) as i8,
        (clock % 100) as i8,
        0,
    )
    .ok()?;
    Some(day + time.duration_since(Time::midnight()).as_micros() as i64)
}

/// An integer such as 20240131. The years are bounded so that few amounts pass for dates.
pub(crate) fn from_yyyymmdd(value: f64) -> Option<i64> {
    if !(1800_0000.0..2200_0000.0).contains(&value) || value.fract() != 0.0 {
        return None;
    }
    let value = value as i32;
    midnight(value / 10_000, value / 100 % 100, value % 100)
}

/// An integer such as 202401.
pub(crate) fn from_yyyymm(value: f64) -> Option<i64> {
    (value.fract() == 0.0).then(|| from_yyyymmdd(100.0 * value + 1.0))?
}

/// A spreadsheet's count of days, between 1927 and 2119.
pub(crate) fn from_serial(value: f64) -> Option<i64> {
    const SERIAL_OF_1970: f64 = 25_569.0;
    (1e4..8e4)
        .contains(&value)
        .then(|| ((value - SERIAL_OF_1970) * 86_400e3).round() as i64 * 1_000)
}

/// The ISO spelling, on the clock of any zone, and without the time at midnight.
pub(crate) fn show_date(micros: i64, zone: Option<&TimeZone>) -> String {
    let offset = offset_seconds(micros, zone);
    show_instant(
        1000 * i128::from(micros) + 1_000_000_000 * i128::from(offset),
        None,
    )
}

/// How far a zone's clocks are ahead of UTC at an instant.
pub(crate) fn offset_seconds(micros: i64, zone: Option<&TimeZone>) -> i64 {
    match (zone, Timestamp::from_microsecond(micros)) {
        (Some(zone), Ok(moment)) => zone.to_offset(moment).seconds().into(),
        _ => 0,
    }
}

/// As [`show_date`], to the nanosecond. In a zone it has its time and offset, so that it names both its day and its instant.
pub(crate) fn show_instant(nanoseconds: i128, zone: Option<&TimeZone>) -> String {
    if let Some(zone) = zone
        && let Ok(moment) = Timestamp::from_nanosecond(nanoseconds)
    {
        return moment
            .display_with_offset(zone.to_offset(moment))
            .to_string();
    }
    match SignedDuration::try_from_nanos_i128(nanoseconds)
        .and_then(|since| EPOCH.checked_add(since).ok())
    {
        Some(moment) if moment.time() == Time::midnight() => moment.date().to_string(),
        Some(moment) => moment.to_string(),
        None => format!(
            "{} days from 1970",
            nanoseconds / 1000 / i128::from(MICROS_PER_DAY)
        ),
    }
}

pub(super) fn midnight(year: i32, month: i32, day: i32) -> Option<i64> {
    let date = Date::new(
        year.try_into().ok()?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    )
    .ok()?;
    Some(date.duration_since(EPOCH.date()).as_secs() * 1_000_000)
}

#[derive(Clone, Copy)]
enum Part {
    /// One or two digits.
    Short(i32),
    Year(i32),
    MonthName(i32),
    /// The letter of a period of this many months: M, Q or H.
    Months(i32),
    /// The letter W.
    Week,
}

fn parse_day(text: &str, order: DateOrder) -> Option<i64> {
    use Part::{MonthName, Months, Short, Week, Year};
    if text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return from_yyyymmdd(text.parse().ok()?);
    }
    let (parts, count) = split(text)?;
    // As in C and POSIX, a two-digit year lies between 1969 and 2068.
    let century = |year| year + if year < 69 { 2000 } else { 1900 };
    let in_order = |year, first, second| match order {
        DateOrder::DayFirst => midnight(year, second, first),
        DateOrder::MonthFirst => midnight(year, first, second),
        DateOrder::YearFirst => None,
    };
    match parts[..count] {
        [Year(year), Short(month) | MonthName(month), Short(day)]
        | [Short(day), MonthName(month), Year(year)]
        | [MonthName(month), Short(day), Year(year)] => midnight(year, month, day),
        [Short(year), MonthName(month), Short(day)] if order == DateOrder::YearFirst => {
            midnight(century(year), month, day)
        }
        [Short(day), MonthName(month), Short(year)]
        | [MonthName(month), Short(day), Short(year)] => midnight(century(year), month, day),
        [Short(first), Short(second), Year(year)] => in_order(year, first, second),
        [Short(year), Short(month), Short(day)]
            if text.contains('年') || (order == DateOrder::YearFirst && text.len() >= 8) =>
        {
            midnight(century(year), month, day)
        }
        // Shorter forms, such as 1.2.3 and 1-2-3, are more often versions or codes.
        [Short(first), Short(second), Short(year)]
            if text.len() >= if text.contains('/') { 6 } else { 8 } =>
        {
            in_order(century(year), first, second)
        }
        [MonthName(month), Year(year)] | [Year(year), MonthName(month)] => midnight(year, month, 1),
        [Year(year), Short(month)] | [Short(month), Year(year)]
            if text.contains(['-', '/', '年']) =>
        {
            midnight(year, month, 1)
        }
        // A spreadsheet's `Jan-15` is a month. With a space, it is more often a day without its year.
        [MonthName(month), Short(year)]
            if !text.contains(' ') && text.ends_with(&format!("{year:02}")) =>
        {
            midnight(century(year), month, 1)
        }
        [Year(year), Months(length), Short(number)]
        | [Months(length), Short(number), Year(year)]
        | [Short(number), Months(length @ 3..), Year(year)] => {
            midnight(year, length * (number - 1) + 1, 1)
        }
        [Months(3), Short(number), Short(year)]
        | [Short(number @ 1..=4), Months(3), Short(year)]
            if text.ends_with(&format!("{year:02}")) =>
        {
            midnight(century(year), 3 * number - 2, 1)
        }
        [Year(year), Week, Short(week)] => {
            let monday = ISOWeekDate::new(year as i16, week as i8, Weekday::Monday)
                .ok()?
                .date();
            midnight(
                monday.year().into(),
                monday.month().into(),
                monday.day().into(),
            )
        }
        _ => None,
    }
}

/// Up to three parts and their count; `None` if anything in `text` has no place in a date.
fn split(text: &str) -> Option<([Part; 3], usize)> {
    let mut parts = [Part::Week; 3];
    let mut count = 0;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_same_kind = if first.is_ascii_digit() {
            u8::is_ascii_digit
        } else {
            u8::is_ascii_alphabetic
        };
        let (token, after) = rest.split_at(rest.bytes().take_while(is_same_kind).count());
        rest = after;
        let abbreviates = |name: &&str| {
            token.len() >= 3
                && name
                    .get(..token.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(token))
        };
        let part = match token {
            "" if count > 0 || first == ',' || first == ' ' => {
                rest = rest.strip_prefix(['-', '/', '.', '_', ' ', ',', '\'', '年', '月', '日'])?;
                continue;
            }
            "st" | "nd" | "rd" | "th" => continue,
            "M" | "m" => Part::Months(1),
            "Q" | "q" => Part::Months(3),
            "H" | "h" => Part::Months(6),
            "W" | "w" => Part::Week,
            _ if first.is_ascii_digit() && token.len() <= 2 => Part::Short(token.parse().ok()?),
            _ if first.is_ascii_digit() && token.len() == 4 => Part::Year(
                token
                    .parse()
                    .ok()
                    .filter(|year| (1500..2500).contains(year) || *year == 9999)?,
            ),
            _ if WEEKDAYS.iter().any(abbreviates) => continue,
            _ => Part::MonthName(MONTHS.iter().position(abbreviates)? as i32 + 1),
        };
        *parts.get_mut(count)? = part;
        count += 1;
    }
    Some((parts, count))
}

/// The microseconds from midnight UTC to a time such as `9:30 PM` or `21:30:00.5+08:00`.
fn parse_clock(text: &str) -> Option<i64> {
    let text = text
        .trim_end_matches('Z')
        .trim_end_matches("UTC")
        .trim_end_matches("GMT");
    // An abbreviation such as CST names several zones, so the time stays as it is on its clock, which keeps the order.
    let is_abbreviation =
        |word: &str| word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let text = match text.rsplit_once(' ') {
        Some((clock, word)) if is_abbreviation(word) => clock,
        _ => text,
    };
    let (clock, zone) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let is_twelve_hour = clock.trim_end().ends_with(['M', 'm']);
    let formats = if is_twelve_hour {
        ["%I:%M:%S%.f %p", "%I:%M %p"]
    } else {
        ["%H:%M:%S%.f", "%H:%M"]
    };
    let time = formats.iter().find_map(|format| {
        strtime::parse(format, clock.trim_end())
            .ok()?
            .to_time()
            .ok()
    })?;
    Some(
        time.duration_since(Time::midnight()).as_micros() as i64
            - offset_minutes(zone)? * MICROS_PER_MINUTE,
    )
}

/// From an offset such as `+08:00`.
pub(crate) fn offset_minutes(zone: &str) -> Option<i64> {
    if zone.is_empty() {
        return Some(0);
    }
    let digits = zone.replace(':', "");
    let offset = i64::from(digits.parse::<i16>().ok()?);
    Some(if digits.len() <= "+hh".len() {
        offset * 60
    } else {
        offset / 100 * 60 + offset % 100
    })
}
