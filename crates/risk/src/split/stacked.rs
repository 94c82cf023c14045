//! Recovering the dates of a panel that is stacked entity by entity and has no date column.
//!
//! Folds of consecutive rows would put every date on both sides. A column that all the entities share gives the dates
//! away, by running through one sequence again and again. Cost: O(k) short scans, then O(n) for that column.

use core_linalg::Matrix;

use super::serial::subtract_trend;
use crate::labels::number_in_order;
use crate::score::ranks;
use crate::{Dataset, Error};

/// A run of this many values, nearly all different, does not recur by chance.
const WINDOW: usize = 10;
const LEAST_DIFFERENT: usize = 8;

/// A shorter cycle is more likely a season, such as the hour of the day.
pub(super) const SHORTEST_HISTORY: usize = 30;

const PROBES: usize = 7;
const SCANNED_ROWS: usize = 50_000;

/// Columns whose first rows are copied together.
const SCANNED_COLUMNS: usize = 16;

/// How much more the response must vary between dates than within them, as an F ratio, for a regular column to count.
const SHARED_SHOCKS: f64 = 2.0;

/// A column that shows the dates, and each row's date.
pub(super) fn recover_dates(data: &Dataset<'_>) -> Result<Option<(String, Vec<i64>)>, Error> {
    let (x, first_rows): (_, Vec<usize>) = (data.predictors(), (0..data.nrows().min(SCANNED_ROWS)).collect());
    let (explain, mut heads, mut unaligned) = (|failure| data.schema().explain(failure), Matrix::default(), None);
    for (j, name) in data.schema().columns().iter().enumerate() {
        if j % SCANNED_COLUMNS == 0 {
            let columns: Vec<usize> = (j..data.ncols().min(j + SCANNED_COLUMNS)).collect();
            heads = x.with_rows(&first_rows).columns(&columns).map_err(explain)?;
        }
        let head = heads.column(j % SCANNED_COLUMNS);
        let found: Vec<(&[f64], usize)> = (0..PROBES).filter_map(|probe| recurrence(head, probe)).collect();
        if 2 * found.len() < PROBES {
            continue;
        }
        let most =
            |holds: fn(&[f64]) -> bool| 2 * found.iter().filter(|(window, _)| holds(window)).count() > found.len();
        let (period, is_market_data) = (found[0].1, most(zigzags));
        let column = x.columns(&[j]).map_err(explain)?;
        let column = column.values();
        let times: Vec<i64> = if column[period..].iter().zip(column).all(|(later, earlier)| later == earlier) {
            (0..x.nrows()).map(|row| (row % period) as i64).collect()
        } else if most(|window| window.is_sorted()) && !column.iter().any(|value| value.is_nan()) {
            ranks(column, None).into_iter().map(|rank| (2.0 * rank) as i64).collect()
        } else {
            unaligned = unaligned.or(is_market_data.then_some(name));
            continue;
        };
        // A counter or a smooth cycle may as well be a dose or a season, whose effect on the response is smooth too.
        if is_market_data || shares_shocks(data.y()?, &times) {
            return Ok(Some((name.clone(), times)));
        }
    }
    unaligned.map_or(Ok(None), |name| Err(Error::UndatedPanel { column: name.clone() }))
}

/// A window of the values, and the distance to its nearest recurrence, if that is as long as a history.
fn recurrence(values: &[f64], probe: usize) -> Option<(&[f64], usize)> {
    let start = values.len().checked_sub(WINDOW)? * probe / PROBES;
    let window = &values[start..start + WINDOW];
    if (0..WINDOW).filter(|&at| !window[..at].contains(&window[at])).count() < LEAST_DIFFERENT {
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
    window.windows(3).filter(|three| (three[1] - three[0]) * (three[2] - three[1]) < 0.0).count() > 2
}

/// Whether the rows of one date move together, beyond a smooth trend.
fn shares_shocks(y: &[f64], times: &[i64]) -> bool {
    let (values, (date_of_row, dates)) = (ranks(y, None), number_in_order(times));
    let (mut counts, mut means) = (vec![0.0; dates.len()], vec![0.0; dates.len()]);
    date_of_row.iter().for_each(|&date| counts[date] += 1.0);
    date_of_row.iter().zip(&values).for_each(|(&date, value)| means[date] += value / counts[date]);
    let within: f64 = date_of_row.iter().zip(&values).map(|(&date, value)| (value - means[date]).powi(2)).sum();
    subtract_trend(&mut means);
    let between: f64 = means.iter().zip(&counts).map(|(mean, count)| count * mean * mean).sum();
    between / dates.len() as f64 > SHARED_SHOCKS * within / (y.len() - dates.len()) as f64
}
