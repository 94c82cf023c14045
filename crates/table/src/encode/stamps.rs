//! A daily panel whose rows are stamped within the day. Taken as they stand, each row would have a time of its own, and a gap of
//! twenty times would be a few hours.

use std::collections::HashSet;

use super::design::{Values, Variable};
use super::identifiers::{ends_as_key, rows_by_level};
use crate::origin::Origin;

/// A few entities may have a second row on a day, as after a correction.
const ONCE_A_DAY: f64 = 0.95;
/// An entity of a panel is there on at least this share of the days, on average.
const PRESENCE: f64 = 0.2;

/// The column of the entities, if each has one row on each of these `days`.
pub(super) fn daily_entities(
    origin: &Origin,
    predictors: &[Variable<'_>],
    days: &[Option<i64>],
) -> Option<usize> {
    let day_count = days.iter().collect::<HashSet<_>>().len();
    if days.len() < 2 * day_count {
        return None;
    }
    let names_entities = |variable: &&Variable<'_>| {
        // A number such as the hour also comes once a day.
        let could_name = matches!(variable.values, Values::Labels(_))
            || ends_as_key(origin.name(variable.column));
        could_name
            && rows_by_level(&variable.values, 2).is_some_and(|(entities, _)| {
                let pairs: usize = entities
                    .iter()
                    .map(|rows| {
                        rows.iter()
                            .map(|&row| days[row])
                            .collect::<HashSet<_>>()
                            .len()
                    })
                    .sum();
                pairs as f64
                    >= (ONCE_A_DAY * days.len() as f64)
                        .max(PRESENCE * (entities.len() * day_count) as f64)
            })
    };
    predictors
        .iter()
        .find(names_entities)
        .map(|variable| variable.column)
}
