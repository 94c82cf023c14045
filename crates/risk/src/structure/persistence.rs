//! Whether the target is a level that persists, such as a price, and where its last known value is to be had.
//!
//! Any model beats the mean of such a target by copying that value, so the value is the baseline to beat.
//! Cost: one pass over the first rows of each column. Invariant: the value was known at the row's own time, so the overlapping
//! labels of a forward return are never taken for one.

use std::collections::HashSet;
use std::ops::ControlFlow;

use core_linalg::lagged_products;
use learn::labels::number_in_order;

use super::columns::scan_heads;
use crate::{Dataset, Error};

/// A value persists if copying it has under this share of the mean's squared error, as at a correlation of ¾.
const COPYING_ERROR: f64 = 0.5;
/// A column holds earlier targets if this share of some sampled rows do. The rest may be gaps, or have lost their earlier row.
const MATCHING: f64 = 0.8;
const SAMPLED_ROWS: usize = 100;
/// The longest horizon that is looked for: a year of trading days.
const LONGEST_LAG: usize = 260;
/// The changes of labels that overlap by H periods are correlated −½ at lag H. Half of that is taken as their mark.
const OVERLAP: f64 = -0.25;
const SHORTEST_SERIES: usize = 30;

/// Where a persistent target's last known value is.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Persistence {
    /// In the term with this name.
    Column(String),
    /// In the target of this many times before.
    Lag(usize),
}

impl Persistence {
    /// That of these rows, if they are ordered and their target is a number that persists. `gap` is the one that was declared.
    ///
    /// # Errors
    /// [`Error::Unreadable`].
    pub fn of(data: &Dataset<'_>, gap: Option<usize>) -> Result<Option<Self>, Error> {
        let Some(times) = data.times().filter(|_| data.schema().classes().is_empty()) else {
            return Ok(None);
        };
        let y = data.y()?;
        let (position_of_row, distinct) = number_in_order(times);
        if distinct.len() < SHORTEST_SERIES {
            return Ok(None);
        }
        if let Some(term) = lagged_copy(data, &position_of_row, distinct.len())? {
            return Ok(Some(Self::Column(data.schema().terms()[term].name.clone())));
        }
        if distinct.len() < y.len() {
            return Ok(None);
        }
        let mut series = vec![0.0; y.len()];
        position_of_row
            .iter()
            .zip(y)
            .for_each(|(&position, &value)| series[position] = value);
        let lag = gap.unwrap_or(1).max(1);
        let persists =
            lag < series.len() && copies_well(&series[..series.len() - lag], &series[lag..]);
        Ok((persists && (gap.is_some() || !overlaps(&series))).then_some(Self::Lag(lag)))
    }

    /// The last known value for each row of `rows`, whose earlier targets are in `history`. It is NaN where there is none.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`] or [`Error::Unreadable`].
    pub fn last_known(
        &self,
        rows: &Dataset<'_>,
        history: &[&Dataset<'_>],
    ) -> Result<Vec<f64>, Error> {
        let lag = match self {
            Self::Column(name) => {
                return Ok(rows
                    .head_of_terms(&[rows.schema().term(name)?], usize::MAX)?
                    .values()
                    .to_vec());
            }
            Self::Lag(lag) => *lag,
        };
        let mut known = Vec::new();
        for data in history {
            known.extend(
                data.times()
                    .unwrap_or_default()
                    .iter()
                    .copied()
                    .zip(data.y()?.iter().copied()),
            );
        }
        known.sort_by_key(|&(time, _)| time);
        known.dedup_by_key(|(time, _)| *time);
        let before = |row: usize| {
            let time = rows.times()?[row];
            Some(
                known[known
                    .partition_point(|&(earlier, _)| earlier < time)
                    .checked_sub(lag)?]
                .1,
            )
        };
        Ok((0..rows.nrows())
            .map(|row| before(row).unwrap_or(f64::NAN))
            .collect())
    }
}

/// Whether `earlier`, where it is present, forecasts `later` far better than the mean does.
fn copies_well(earlier: &[f64], later: &[f64]) -> bool {
    let mean = later.iter().sum::<f64>() / later.len() as f64;
    let pairs = || {
        earlier
            .iter()
            .zip(later)
            .filter(|(earlier, _)| !earlier.is_nan())
    };
    let copying: f64 = pairs()
        .map(|(earlier, later)| (later - earlier).powi(2))
        .sum();
    copying
        < COPYING_ERROR
            * pairs()
                .map(|(_, later)| (later - mean).powi(2))
                .sum::<f64>()
}

/// The first numeric term that holds the targets of a fixed number of times before, and forecasts the present ones.
fn lagged_copy(
    data: &Dataset<'_>,
    position_of_row: &[usize],
    length: usize,
) -> Result<Option<usize>, Error> {
    let y = data.y()?;
    // Single precision forgives a column that was saved with fewer digits.
    let key = |position: usize, value: f64| (position, (value as f32 + 0.0).to_bits());
    let mut targets = HashSet::new();
    scan_heads(data, |term, head| {
        if !copies_well(head, &y[..head.len()]) {
            return Ok(ControlFlow::Continue(()));
        }
        if targets.is_empty() {
            targets.extend(
                position_of_row
                    .iter()
                    .zip(y)
                    .map(|(&position, &value)| key(position, value)),
            );
        }
        let holds_lag = |lag: usize| {
            let rows = (0..head.len())
                .step_by(head.len().div_ceil(SAMPLED_ROWS))
                .filter(|&row| position_of_row[row] >= lag && !head[row].is_nan());
            let matches = rows
                .clone()
                .filter(|&row| targets.contains(&key(position_of_row[row] - lag, head[row])));
            matches.count() as f64 > MATCHING * rows.count() as f64
        };
        Ok(if (1..=LONGEST_LAG.min(length / 2)).any(holds_lag) {
            ControlFlow::Break(term)
        } else {
            ControlFlow::Continue(())
        })
    })
}

/// Whether the series looks like a sum over several periods to come, whose previous value is not yet known.
fn overlaps(series: &[f64]) -> bool {
    let changes: Vec<f64> = series.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let products = lagged_products(&changes, LONGEST_LAG.min(changes.len() / 4));
    products
        .iter()
        .skip(2)
        .any(|&product| product < OVERLAP * products[0])
}
