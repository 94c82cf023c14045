//! The column that names a panel's entities, such as its tickers.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use risk::authoring::labels::distinct;

use super::design::{Values, Variable};
use super::keys::{ends_as_key, is_one_of, rows_by_level};
use crate::column::Labels;
use crate::origin::Origin;

/// A few entities may have a second row at a time, as after a correction.
const ONCE_A_TIME: f64 = 0.95;
/// Such entities are there at this share of the times or more, on average. With no second rows they may come and go as they like, so
/// long as they have two rows each.
const PRESENCE: f64 = 0.2;
/// A column of numbers must be named as an entity, since the hour also comes once a day.
const ENTITIES: [&str; 28] = [
    "permno", "gvkey", "secid", "sid", "cusip", "ticker", "symbol", "asset", "stock", "fund",
    "firm", "company", "bank", "plant", "store", "shop", "branch", "outlet", "product", "item",
    "sku", "entity", "unit", "country", "state", "county", "city", "代码",
];

pub(super) fn could_name_them(origin: &Origin, variable: &Variable<'_>) -> bool {
    matches!(variable.values, Values::Labels(_)) || is_named_as_them(origin.name(variable.column))
}

pub(super) fn is_named_as_them(name: &str) -> bool {
    ends_as_key(name) || is_one_of(name, &ENTITIES)
}

/// The first of the `candidates` whose every level has one row at each of these `times`.
pub(super) fn find<'v, 'a>(
    candidates: &[&'v Variable<'a>],
    times: &[Option<i64>],
) -> Option<&'v Variable<'a>> {
    let time_count = distinct(times).len();
    if times.len() < 2 * time_count {
        return None;
    }
    let names_entities = |variable: &&Variable<'_>| {
        // Fewer levels could not give a time's rows one each.
        let fewest = (ONCE_A_TIME * times.len() as f64 / time_count as f64) as usize;
        rows_by_level(&variable.values, fewest.max(2)).is_some_and(|entities| {
            let pairs: usize = entities
                .iter()
                .map(|rows| distinct(&rows.iter().map(|&row| times[row]).collect::<Vec<_>>()).len())
                .sum();
            let is_exact = pairs == times.len() && pairs >= 2 * entities.len();
            is_exact
                || pairs as f64
                    >= (ONCE_A_TIME * times.len() as f64)
                        .max(PRESENCE * (entities.len() * time_count) as f64)
        })
    };
    candidates.iter().copied().find(names_entities)
}

/// A label's number.
pub(super) fn key(label: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    label.hash(&mut hasher);
    hasher.finish()
}

/// A number for each row's entity, which is the same in any file that this program reads, and the name of each number.
pub(super) fn keys(values: &Values<'_>) -> (Vec<u64>, HashMap<u64, String>) {
    let of_labels = |labels: &Labels| {
        let hashes: Vec<u64> = labels.levels.iter().map(key).collect();
        let keys = labels
            .codes
            .iter()
            .map(|code| code.map_or(0, |code| hashes[code as usize]))
            .collect();
        (
            keys,
            hashes
                .into_iter()
                .zip(labels.levels.iter().cloned())
                .collect(),
        )
    };
    match values {
        Values::Labels(labels) => of_labels(labels),
        Values::Numbers(values) => of_labels(&Labels::of_numbers(values)),
        Values::Lent(_) | Values::Deferred(_) => {
            unreachable!("a column that has not been read has no levels to find")
        }
    }
}
