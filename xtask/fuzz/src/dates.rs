//! A date is read or refused, and reads back from its ISO spelling.

use crate::DateOrder::{DayFirst, MonthFirst, YearFirst};
use crate::spelling::*;

pub fn check(text: &str) {
    let cell = trim(text);
    let spelled = [DayFirst, MonthFirst, YearFirst].map(|order| parse_date(cell, order));
    assert_eq!(is_date(cell), spelled.iter().any(Option::is_some));
    if let [Some(one), Some(other), _] = spelled {
        assert_eq!(
            (one - other) % MICROS_PER_DAY,
            0,
            "the order changed the time of day"
        );
    }
    let numbered = [from_serial, from_yyyymm, from_yyyymmdd, from_compact_stamp]
        .map(|read| read(cell.parse().ok()?));
    for time in spelled.into_iter().chain(numbered).flatten() {
        let shown = show_date(time, None);
        assert!(
            parse_date(&shown, DayFirst).is_none_or(|again| again == time),
            "{shown} is another time"
        );
    }
}
