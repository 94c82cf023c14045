//! A sample of each entity's target over time, and the mark that overlapping labels leave on it.
//!
//! A label that sums the next h periods gains one period and loses another at each step. So its changes are correlated −½ at lag h, and
//! not at all at any other lag. Cost: one pass and the sort of a sample.

use core_linalg::{hash_word, lagged_products};

use super::columns::SCANNED_ROWS;
use crate::{CrossSections, Dataset, Error, WithinDates};

/// The longest horizon that is looked for: a year of trading days.
pub(super) const LONGEST_LAG: usize = 260;
/// Half of the −½ is taken as the mark, if it is also this many standard errors from 0. Hundreds of lags are tried.
const OVERLAP: f64 = -0.25;
const STANDARD_ERRORS: f64 = 3.5;
/// A change is held within this quantile of their sizes, since one crash would otherwise decide every product.
const CLIPPED_AT: f64 = 0.95;
/// Overlapping labels are correlated ½ or more with the one before. A target under this is not taken for them.
const LEAST_CORRELATION: f64 = 0.3;

/// Whole histories, one after another, each in order of time.
pub(super) struct Histories {
    pub rows: Vec<usize>,
    pub y: Vec<f64>,
    /// How many rows of its own history come before each.
    age: Vec<usize>,
}

/// How many dates each label spans, if that was declared or the labels show that they overlap.
///
/// # Errors
/// [`Error::Lacks`] if the rows have no response.
pub fn label_horizon(data: &Dataset<'_>) -> Result<Option<usize>, Error> {
    if data.horizon().is_some() {
        return Ok(data.horizon());
    }
    let y = data.y()?;
    let Some(times) = data.times() else {
        return Ok(Histories::of_series(y.to_vec()).overlap());
    };
    let dates = CrossSections::new(times);
    if data.entities().is_none() {
        let mean = |rows: &[usize]| rows.iter().map(|&row| y[row]).sum::<f64>() / rows.len() as f64;
        return Ok(Histories::of_series(
            (0..dates.count())
                .map(|date| mean(dates.rows(date)))
                .collect(),
        )
        .overlap());
    }
    // Without what a date's rows share, each entity is evidence of its own.
    let centred = dates
        .is_panel()
        .then(|| WithinDates::centred(y, None, &dates));
    Ok(Histories::of(data, times, centred.as_deref().unwrap_or(y)).overlap())
}

pub(super) fn entity(data: &Dataset<'_>, row: usize) -> u64 {
    data.entities().map_or(0, |entities| entities[row])
}

/// The rows of the first few entities' histories. `place` orders an entity's rows of one time.
pub(super) fn sampled_rows(
    data: &Dataset<'_>,
    times: &[i64],
    place: impl Fn(usize) -> usize,
) -> Vec<usize> {
    let key = |&row: &usize| (hash_word(0, entity(data, row)), times[row], place(row));
    let mut rows: Vec<usize> = (0..times.len()).collect();
    if rows.len() > SCANNED_ROWS {
        rows.select_nth_unstable_by_key(SCANNED_ROWS, key);
        rows.truncate(SCANNED_ROWS);
    }
    rows.sort_unstable_by_key(key);
    rows
}

impl Histories {
    pub fn of(data: &Dataset<'_>, times: &[i64], y: &[f64]) -> Self {
        let rows = sampled_rows(data, times, |row| row);
        Self {
            y: rows.iter().map(|&row| y[row]).collect(),
            age: rows
                .chunk_by(|&a, &b| entity(data, a) == entity(data, b))
                .flat_map(|history| 0..history.len())
                .collect(),
            rows,
        }
    }

    pub fn of_series(mut y: Vec<f64>) -> Self {
        y.truncate(SCANNED_ROWS);
        Self {
            rows: (0..y.len()).collect(),
            age: (0..y.len()).collect(),
            y,
        }
    }

    /// The places that have this many earlier rows of their own.
    pub fn past(&self, lag: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.y.len()).filter(move |&at| self.age[at] >= lag)
    }

    pub fn change(&self, at: usize) -> f64 {
        self.y[at] - self.y[at - 1]
    }

    pub fn longest_lag(&self) -> usize {
        LONGEST_LAG.min(self.age.iter().max().map_or(0, |oldest| oldest / 2))
    }

    /// The squared error of taking the target of `lag` rows before for each, over that of taking their mean.
    pub fn copying_error(&self, lag: usize) -> f64 {
        copying_error(self.past(lag).map(|at| (self.y[at - lag], self.y[at])))
    }

    /// The number of periods that the target sums, if it looks like such a sum.
    pub fn overlap(&self) -> Option<usize> {
        let longest = self.longest_lag();
        if longest < 2 || self.copying_error(1) > 2.0 * (1.0 - LEAST_CORRELATION) {
            return None;
        }
        let mut sizes: Vec<f64> = self.past(1).map(|at| self.change(at).abs()).collect();
        let place = (CLIPPED_AT * sizes.len() as f64) as usize;
        let limit = *sizes.select_nth_unstable_by(place, f64::total_cmp).1;
        let mut products = vec![0.0; longest + 2];
        let mut pairs = vec![0.0; longest + 2];
        let places: Vec<usize> = self.past(1).collect();
        for history in places.chunk_by(|a, b| a + 1 == *b) {
            let changes: Vec<f64> = history
                .iter()
                .map(|&at| self.change(at).max(-limit).min(limit))
                .collect();
            for (lag, product) in lagged_products(&changes, (longest + 1).min(changes.len() - 1))
                .into_iter()
                .enumerate()
            {
                products[lag] += product;
                pairs[lag] += (changes.len() - lag) as f64;
            }
        }
        let correlation = |lag: usize| products[lag] / pairs[lag] / (products[0] / pairs[0]);
        // A cycle turns the changes round too, but over a run of lags.
        let is_marked = |&lag: &usize| {
            correlation(lag) < OVERLAP.min(-STANDARD_ERRORS / pairs[lag].sqrt())
                && correlation(lag) < correlation(lag - 1) + correlation(lag + 1)
        };
        (2..=longest)
            .filter(is_marked)
            .min_by(|&a, &b| correlation(a).total_cmp(&correlation(b)))
    }
}

/// The squared error of taking the first of each pair for the second, over that of taking their mean.
pub(super) fn copying_error(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let pairs = pairs.filter(|(earlier, _)| !earlier.is_nan());
    let mean = pairs.clone().map(|(_, later)| later).sum::<f64>() / pairs.clone().count() as f64;
    let copying: f64 = pairs
        .clone()
        .map(|(earlier, later)| (later - earlier).powi(2))
        .sum();
    // No pairs, or no spread, show nothing.
    (copying / pairs.map(|(_, later)| (later - mean).powi(2)).sum::<f64>()).min(f64::MAX)
}
