//! Recovering the dates of a panel that is stacked entity by entity and has no date column.
//!
//! Folds of consecutive rows would put every date on both sides. A column that all the entities share gives the dates
//! away, by running through one sequence again and again. Cost: O(k) short scans, then O(n) for that column.

use std::ops::ControlFlow;

use super::columns::scan_heads;

use super::serial::subtract_trend;
use crate::score::ranks;
use crate::{Dataset, Error};
use learn::labels::number_in_order;

/// A run of this many values, nearly all different, does not recur by chance.
const WINDOW: usize = 10;
const LEAST_DIFFERENT: usize = 8;

/// A shorter cycle is more likely a season, such as the hour of the day.
pub(super) const SHORTEST_HISTORY: usize = 30;

/// Windows tried along a column. Most must recur, so that one stuck stretch decides nothing.
const PROBES: usize = 7;

/// How much more the response must vary between dates than within them, as an F ratio, for a regular column to count.
const SHARED_SHOCKS: f64 = 2.0;

/// A column that shows the dates, and each row's date unless the assets' histories do not line up.
type Recovered = (String, Option<Vec<i64>>);

pub(super) fn recover_dates(data: &Dataset<'_>) -> Result<Option<Recovered>, Error> {
    let mut unaligned = None;
    let aligned = scan_heads(data, |term, head| {
        let found: Vec<(&[f64], usize)> = (0..PROBES)
            .filter_map(|probe| recurrence(head, probe))
            .collect();
        if 2 * found.len() < PROBES {
            return Ok(ControlFlow::Continue(()));
        }
        let most = |holds: fn(&[f64]) -> bool| {
            2 * found.iter().filter(|(window, _)| holds(window)).count() > found.len()
        };
        let name = &data.schema().terms()[term].name;
        let period = found[0].1;
        let is_market_data = most(zigzags);
        let column = data.head_of_terms(&[term], usize::MAX)?;
        let column = column.values();
        let times: Vec<i64> = if column[period..]
            .iter()
            .zip(column)
            .all(|(later, earlier)| later == earlier)
        {
            (0..data.nrows()).map(|row| (row % period) as i64).collect()
        } else if most(|window| window.is_sorted()) && !column.iter().any(|value| value.is_nan()) {
            ranks(column, None)
                .into_iter()
                .map(|rank| (2.0 * rank) as i64)
                .collect()
        } else {
            if is_market_data {
                unaligned.get_or_insert((name.clone(), None));
            }
            return Ok(ControlFlow::Continue(()));
        };
        // A counter or a smooth cycle may as well be a dose or a season, whose effect on the response is smooth too.
        let shows_dates = is_market_data || shares_shocks(data.y()?, &times);
        Ok(if shows_dates {
            ControlFlow::Break((name.clone(), Some(times)))
        } else {
            ControlFlow::Continue(())
        })
    })?;
    Ok(aligned.or(unaligned))
}

/// A window of the values, and the distance to its nearest recurrence, if that is as long as a history.
fn recurrence(values: &[f64], probe: usize) -> Option<(&[f64], usize)> {
    let start = values.len().checked_sub(WINDOW)? * probe / PROBES;
    let window = &values[start..start + WINDOW];
    if (0..WINDOW)
        .filter(|&at| !window[..at].contains(&window[at]))
        .count()
        < LEAST_DIFFERENT
    {
        return None;
    }
    let places = values
        .windows(WINDOW)
        .enumerate()
        .filter(|&(at, other)| other[0] == window[0] && at != start && other == window);
    places
        .map(|(at, _)| at.abs_diff(start))
        .min()
        .filter(|&period| period >= SHORTEST_HISTORY)
        .map(|period| (window, period))
}

fn zigzags(window: &[f64]) -> bool {
    window
        .windows(3)
        .filter(|three| (three[1] - three[0]) * (three[2] - three[1]) < 0.0)
        .count()
        > 2
}

/// Whether the rows of one date move together, beyond a smooth trend.
fn shares_shocks(y: &[f64], times: &[i64]) -> bool {
    let (values, (date_of_row, dates)) = (ranks(y, None), number_in_order(times));
    let mut counts = vec![0.0; dates.len()];
    let mut means = vec![0.0; dates.len()];
    date_of_row.iter().for_each(|&date| counts[date] += 1.0);
    date_of_row
        .iter()
        .zip(&values)
        .for_each(|(&date, value)| means[date] += value / counts[date]);
    let within: f64 = date_of_row
        .iter()
        .zip(&values)
        .map(|(&date, value)| (value - means[date]).powi(2))
        .sum();
    subtract_trend(&mut means);
    let between: f64 = means
        .iter()
        .zip(&counts)
        .map(|(mean, count)| count * mean * mean)
        .sum();
    between / dates.len() as f64 > SHARED_SHOCKS * within / (y.len() - dates.len()) as f64
}
