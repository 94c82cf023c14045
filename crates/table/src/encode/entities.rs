//! The column that names a panel's entities, such as its tickers.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use risk::CrossSections;
use risk::authoring::labels::distinct;

use super::design::{Values, Variable};
use super::keys::{ends_as_key, is_one_of, rows_by_level};
use crate::column::Labels;
use crate::origin::Origin;

/// A few entities may have a second row at a time, as after a correction.
const ONCE_A_TIME: f64 = 0.95;
/// An entity is there at this share of the times or more, on average.
const PRESENCE: f64 = 0.2;
/// Entities keep their levels if their early means are correlated this much with later ones, and by three standard errors.
const LASTING: f64 = 0.5;
const STANDARD_ERRORS: f64 = 3.0;
/// A column of numbers must be named as an entity, since the hour also comes once a day.
const ENTITIES: [&str; 12] = [
    "permno", "gvkey", "secid", "sid", "cusip", "ticker", "symbol", "asset", "stock", "firm",
    "store", "代码",
];

pub(super) fn could_name_them(origin: &Origin, variable: &Variable<'_>) -> bool {
    let name = origin.name(variable.column);
    matches!(variable.values, Values::Labels(_)) || ends_as_key(name) || is_one_of(name, &ENTITIES)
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
            pairs as f64
                >= (ONCE_A_TIME * times.len() as f64)
                    .max(PRESENCE * (entities.len() * time_count) as f64)
        })
    };
    candidates.iter().copied().find(names_entities)
}

/// A number for each row's entity, which is the same in any file, and the name of each number.
pub(super) fn keys(values: &Values<'_>) -> (Vec<u64>, HashMap<u64, String>) {
    let hash = |label: &String| {
        let mut hasher = DefaultHasher::new();
        label.hash(&mut hasher);
        hasher.finish()
    };
    let of_labels = |labels: &Labels| {
        let hashes: Vec<u64> = labels.levels.iter().map(hash).collect();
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
        Values::Deferred(_) => {
            unreachable!("a column that is still in the file has no levels to find")
        }
    }
}

/// Whether each entity keeps a level of the target of its own, as a shop does and a stock's return does not. Only the earliest fifth
/// of the dates is read, or six of them, so that no row that will judge a model has a say.
pub(super) fn keep_their_levels(keys: &[u64], times: &[Option<i64>], target: &Values<'_>) -> bool {
    let value = |row: usize| match target {
        Values::Numbers(values) => Some(values[row]).filter(|value| !value.is_nan()),
        Values::Labels(labels) => labels.codes[row].map(|code| f64::from(code == 0)),
        Values::Deferred(_) => None,
    };
    let dates = CrossSections::new(
        &times
            .iter()
            .map(|time| time.unwrap_or(i64::MAX))
            .collect::<Vec<_>>(),
    );
    let early = (dates.count() / 5).max(6.min(dates.count() / 2));
    // A third of those dates lies between the two spans, so that overlapping labels do not tie them.
    let span = (early / 3).max(1).min(early / 2);
    let means = [0..span, early - span..early].map(|during| {
        let mut totals: HashMap<u64, [f64; 2]> = HashMap::new();
        for &row in dates.rows_during(during) {
            if let Some(value) = value(row) {
                let [sum, count] = totals.entry(keys[row]).or_default();
                *sum += value;
                *count += 1.0;
            }
        }
        totals
    });
    let both = means[0].iter().filter_map(|(key, first)| {
        Some((
            first[0] / first[1],
            means[1].get(key).map(|last| last[0] / last[1])?,
        ))
    });
    let (first, last): (Vec<f64>, Vec<f64>) = both.unzip();
    let bar = LASTING.max(STANDARD_ERRORS / (first.len() as f64).sqrt());
    risk::authoring::ranks::rank_correlation(&first, &last, None)
        .is_some_and(|correlation| correlation > bar)
}
