//! Whether the target is a level that persists, such as a price, and where its last known value is to be had.
//!
//! Any model beats the mean of such a target by copying that value, so the value is the baseline to beat. How stale it is shows
//! in the predictors: one that rises and falls with the target of h times before proves that target to be known.
//! Cost: one sort, and a pass over a sample. Invariant: the overlapping labels of a forward return are never taken for a level.

use std::collections::HashSet;
use std::ops::ControlFlow;

use core_linalg::MatRef;
use learn::labels::number_in_order;

use super::columns::scan_heads;
use super::histories::{Histories, LONGEST_LAG, copying_error, entity};
use super::of_parts::histories;
use crate::parts::Parts;
use crate::{Dataset, Error, Kind};

/// A value persists if copying it has under this share of the mean's squared error, as at a correlation of ¾.
const COPYING_ERROR: f64 = 0.5;
/// Undated rows may only be sorted into like kinds, so unless a predictor says otherwise they must persist far more.
const UNDATED_COPYING_ERROR: f64 = 0.1;
/// A column shows an earlier target if it moves the same way, or always the other way, this often. Rounding spoils a few moves.
const AGREEMENT: f64 = 0.95;
/// The moves that are compared, and the fewest that count.
const COMPARED_MOVES: usize = 200;
const FEWEST_MOVES: usize = 20;

const FEWEST_ROWS: usize = 30;

/// Where a persistent target's last known value is.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Persistence {
    /// In the term with this name.
    Column(String),
    /// In the target of this many rows before, of the same [entity](Dataset::entities) if there are several.
    Lag(usize),
}

impl Persistence {
    /// That of these rows, if they are ordered and their target is a number that persists. `gap` is the one that was declared,
    /// which serves as the horizon unless a predictor shows another.
    ///
    /// # Errors
    /// [`Error::Unreadable`].
    pub fn of(data: &Dataset<'_>, gap: Option<usize>) -> Result<Option<Self>, Error> {
        let Some(times) = data
            .times()
            .filter(|_| data.schema().classes().is_empty() && data.nrows() >= FEWEST_ROWS)
        else {
            return Ok(None);
        };
        let (position_of_row, distinct) = number_in_order(times);
        if data.entities().is_none() && distinct.len() < times.len() {
            return Ok(exact_copy(data, &position_of_row, distinct.len())?.map(Self::Column));
        }
        let histories = Histories::of(data, times, data.y()?);
        if histories.copying_error(1) >= COPYING_ERROR {
            return Ok(None);
        }
        let found = match histories.shown_by_a_term(data)? {
            Some(found) => found,
            None if !data.is_dated() && histories.copying_error(1) >= UNDATED_COPYING_ERROR => {
                return Ok(None);
            }
            None if gap.is_none() && histories.overlap().is_some() => return Ok(None),
            None => (gap.unwrap_or(1).max(1), None),
        };
        let (lag, column) = found;
        Ok((histories.copying_error(lag) < COPYING_ERROR)
            .then(|| column.map_or(Self::Lag(lag), Self::Column)))
    }

    /// The same for rows in partitions.
    ///
    /// # Errors
    /// The engine's.
    pub fn of_parts(parts: &Parts, gap: Option<usize>) -> Result<Option<Self>, Error> {
        if parts.outline().times().is_none() || !parts.schema().classes().is_empty() {
            return Ok(None);
        }
        let sample = histories(parts)?;
        let data = &sample.data;
        let fades =
            |times| Ok(Histories::of(data, times, data.y()?).copying_error(1) >= COPYING_ERROR);
        // That settles it for most panels, and spares a pass over the predictors.
        if data.entities().and(data.times()).map(fades).transpose()? == Some(true) {
            return Ok(None);
        }
        let mut positions = sample.positions.clone();
        positions.sort_unstable();
        Self::of(&parts.rows_at(positions)?.data, gap)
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
        let place = |data: &Dataset<'_>, row: usize| Some((entity(data, row), data.times()?[row]));
        let mut known = Vec::new();
        for data in history {
            known.extend(
                data.y()?
                    .iter()
                    .enumerate()
                    .filter_map(|(row, &y)| Some((place(data, row)?, y))),
            );
        }
        known.sort_by_key(|&(place, _)| place);
        known.dedup_by_key(|(place, _)| *place);
        let before = |row: usize| {
            let own = place(rows, row)?;
            let ((entity, _), y) = known[known
                .partition_point(|&(earlier, _)| earlier < own)
                .checked_sub(lag)?];
            (entity == own.0).then_some(y)
        };
        Ok((0..rows.nrows())
            .map(|row| before(row).unwrap_or(f64::NAN))
            .collect())
    }
}

impl Histories {
    /// The shortest lag at which some term shows the target, and that term if it is the very value.
    fn shown_by_a_term(
        &self,
        data: &Dataset<'_>,
    ) -> Result<Option<(usize, Option<String>)>, Error> {
        let schema = data.schema();
        // Streamed rows can only be picked in order.
        let mut ascending = self.rows.clone();
        ascending.sort_unstable();
        let sample = data.select(&ascending).select(
            &self
                .rows
                .iter()
                .map(|row| ascending.partition_point(|other| other < row))
                .collect::<Vec<_>>(),
        );
        let codes = sample.codes()?;
        let column_of = |term: usize| codes.view().subcols(schema.coded_columns_of(term).start, 1);
        for lag in 1..=self.longest_lag() {
            let places: Vec<usize> = self
                .past(lag + 1)
                .filter(|&at| self.change(at - lag) != 0.0)
                .take(COMPARED_MOVES)
                .collect();
            let numeric = (0..schema.terms().len())
                .filter(|&term| schema.terms()[term].kind == Kind::Numeric);
            let shown: Vec<usize> = numeric
                .filter(|&term| self.moves_with(column_of(term), lag, &places))
                .collect();
            // The very value is as near the earlier target as rounding allows.
            let is_value = |&&term: &&usize| {
                let x = column_of(term);
                copying_error(self.past(lag).map(|at| (x[(at, 0)], self.y[at - lag])))
                    < 0.01 * self.copying_error(lag)
            };
            if !shown.is_empty() {
                return Ok(Some((
                    lag,
                    shown
                        .iter()
                        .find(is_value)
                        .map(|&term| schema.terms()[term].name.clone()),
                )));
            }
        }
        Ok(None)
    }

    fn moves_with(&self, x: MatRef<'_, f64>, lag: usize, places: &[usize]) -> bool {
        let products = places
            .iter()
            .map(|&at| (x[(at, 0)] - x[(at - 1, 0)]) * self.change(at - lag).signum());
        let [same, opposite] = [1.0, -1.0].map(|sign| {
            products
                .clone()
                .filter(|product| sign * product > 0.0)
                .count()
        });
        same + opposite >= FEWEST_MOVES.max(places.len() / 2)
            && same.max(opposite) as f64 >= AGREEMENT * (same + opposite) as f64
    }
}

/// In a panel whose entities are unknown, the term that best forecasts the target among those that hold the very targets of a
/// fixed number of times before.
fn exact_copy(
    data: &Dataset<'_>,
    position_of_row: &[usize],
    length: usize,
) -> Result<Option<String>, Error> {
    let y = data.y()?;
    // Single precision forgives a column that was saved with fewer digits.
    let key = |position: usize, value: f64| (position, (value as f32 + 0.0).to_bits());
    let mut targets = HashSet::new();
    let mut best = (COPYING_ERROR, None);
    scan_heads(data, |term, head| {
        let error = copying_error(head.iter().copied().zip(y.iter().copied()));
        if error < best.0 {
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
                    .step_by(head.len().div_ceil(COMPARED_MOVES))
                    .filter(|&row| position_of_row[row] >= lag && !head[row].is_nan());
                let matches = rows
                    .clone()
                    .filter(|&row| targets.contains(&key(position_of_row[row] - lag, head[row])));
                // The others may have lost their earlier row.
                5 * matches.count() > 4 * rows.count()
            };
            if (1..=LONGEST_LAG.min(length / 2)).any(holds_lag) {
                best = (error, Some(data.schema().terms()[term].name.clone()));
            }
        }
        Ok(ControlFlow::<()>::Continue(()))
    })?;
    Ok(best.1)
}
