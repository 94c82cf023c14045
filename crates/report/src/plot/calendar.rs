//! Ticks at round dates: the starts of years, months, days, hours or minutes.

use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, Span};

use super::axis::MOST_TICKS;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const SECONDS_A_DAY: f64 = 86_400.0;
const DAYS_A_MONTH: f64 = 30.4;

/// The steps to choose among, the shortest first.
const MINUTES: [i64; 10] = [1, 5, 15, 60, 180, 720, 1440, 2880, 10_080, 20_160];
const MONTHS: [i64; 11] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 6000];

/// Each tick's day and label, for an axis between these days since 1970; `None` beyond the calendar's range.
pub(super) fn ticks(low: f64, high: f64) -> Option<Vec<(f64, String)>> {
    let least_days = (high - low) / MOST_TICKS as f64;
    let start = EPOCH
        .checked_add(SignedDuration::try_from_secs_f64(low * SECONDS_A_DAY).ok()?)
        .ok()?;
    let (first, step, format) = match MINUTES
        .into_iter()
        .find(|&minutes| minutes as f64 / 1440.0 >= least_days)
    {
        Some(minutes) => {
            let past = start
                .duration_since(EPOCH)
                .as_secs()
                .rem_euclid(60 * minutes);
            let first = start
                .with()
                .subsec_nanosecond(0)
                .build()
                .ok()?
                .checked_sub(SignedDuration::from_secs(past))
                .ok()?;
            (
                first,
                Span::new().minutes(minutes),
                if minutes < 720 {
                    "%H:%M"
                } else if minutes < 1440 {
                    "%-d %b %H:%M"
                } else {
                    "%-d %b"
                },
            )
        }
        None => {
            let months = MONTHS
                .into_iter()
                .find(|&months| months as f64 * DAYS_A_MONTH >= least_days)?;
            let year = start.year() - start.year().rem_euclid((months / 12).max(1) as i16);
            (
                DateTime::new(year, 1, 1, 0, 0, 0, 0).ok()?,
                Span::new().months(months),
                if months < 12 { "%b %Y" } else { "%Y" },
            )
        }
    };
    let tick = |moment: DateTime| {
        (
            moment.duration_since(EPOCH).as_secs_f64() / SECONDS_A_DAY,
            moment.strftime(format).to_string(),
        )
    };
    Some(
        first
            .series(step)
            .map(tick)
            .skip_while(|(day, _)| *day < low)
            .take_while(|(day, _)| *day <= high)
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_fall_on_round_dates() {
        // Day 18,628 is 1 January 2021.
        let labels = |days: f64| {
            ticks(18_627.9, 18_628.0 + days)
                .unwrap()
                .into_iter()
                .map(|(_, label)| label)
                .collect::<Vec<_>>()
        };
        assert_eq!(labels(1500.0), ["2021", "2022", "2023", "2024", "2025"]);
        assert_eq!(
            labels(130.0),
            ["Jan 2021", "Feb 2021", "Mar 2021", "Apr 2021", "May 2021"]
        );
        assert_eq!(labels(4.5), ["1 Jan", "2 Jan", "3 Jan", "4 Jan", "5 Jan"]);
        assert_eq!(labels(0.3), ["00:00", "03:00", "06:00"]);
        assert_eq!(ticks(18_627.9, 20_000.0).unwrap()[1].0, 18_809.0); // 1 July
        assert_eq!(ticks(0.0, 1e12), None);
    }
}
