//! Whole numbers that count a panel's periods, such as `date_id` or `year`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::design::{Values, Variable};
use crate::error::excerpt;
use crate::origin::Origin;

/// Words that name a time whatever else the table holds.
const CERTAIN: [&str; 4] = ["date", "timestamp", "era", "日期"];

/// Words that may as well name a measurement or a season, the coarsest unit first.
const POSSIBLE: [&str; 14] = [
    "year", "fyear", "yr", "年份", "年", "quarter", "qtr", "month", "week", "day", "period",
    "wave", "time", "t",
];

/// A predictor that is named as a time and holds whole numbers.
struct Counter<'v> {
    /// Its name's place among the words.
    rank: usize,
    column: usize,
    values: Cow<'v, [f64]>,
}

/// The predictor that orders the rows: one named as a date, or as a period in which each entity has one row.
pub(super) fn find<'v>(
    origin: &Origin,
    predictors: &[&'v Variable<'_>],
) -> Option<(usize, Cow<'v, [f64]>)> {
    if let Ok([only]) = <[Counter<'v>; 1]>::try_from(counters(origin, predictors, &CERTAIN)) {
        return Some((only.column, only.values));
    }
    let periods = counters(origin, predictors, &POSSIBLE);
    let coarsest = periods.first()?;
    let names_entities = |variable: &&Variable<'_>| {
        let keys: Vec<u64> = match &variable.values {
            Values::Labels(labels) => labels
                .codes
                .iter()
                .map(|code| code.map_or(0, |code| u64::from(code) + 1))
                .collect(),
            _ => whole_numbers(variable)
                .unwrap_or_default()
                .iter()
                .map(|value| value.to_bits())
                .collect(),
        };
        let entities = keys.iter().collect::<HashSet<_>>().len();
        let when = |row: usize| {
            periods
                .iter()
                .map(|period| period.values[row].to_bits())
                .collect::<Vec<_>>()
        };
        let mut seen = HashSet::new();
        // A panel has several entities, with two rows each on average.
        (2..=keys.len() / 2).contains(&entities)
            && (0..keys.len()).all(|row| seen.insert((keys[row], when(row))))
    };
    predictors
        .iter()
        .any(names_entities)
        .then(|| (coarsest.column, coarsest.values.clone()))
}

/// The predictors that are named by one of `words`, in the order of those.
fn counters<'v>(
    origin: &Origin,
    predictors: &[&'v Variable<'_>],
    words: &[&str],
) -> Vec<Counter<'v>> {
    let mut found = Vec::new();
    for variable in predictors {
        // Two values are a flag, such as before and after.
        if let Some(rank) = rank_of(origin.name(variable.column), words)
            && let Some(values) = whole_numbers(variable)
            && values
                .iter()
                .map(|value| value.to_bits())
                .collect::<HashSet<_>>()
                .len()
                > 2
        {
            found.push(Counter {
                rank,
                column: variable.column,
                values,
            });
        }
    }
    found.sort_by_key(|counter| counter.rank);
    found
}

/// Its values, if every row has a whole number. Labels count, since a year may be stored as text or a month as `01`.
fn whole_numbers<'v>(variable: &'v Variable<'_>) -> Option<Cow<'v, [f64]>> {
    match &variable.values {
        Values::Numbers(values) => values
            .iter()
            .all(|value| value.fract() == 0.0)
            .then(|| Cow::Borrowed(&values[..])),
        Values::Labels(labels) => {
            let numbers: Vec<i64> = labels
                .levels
                .iter()
                .map(|level| level.parse().ok())
                .collect::<Option<_>>()?;
            labels
                .codes
                .iter()
                .map(|&code| Some(numbers[code? as usize] as f64))
                .collect()
        }
        Values::Lent(_) | Values::Deferred(_) => None,
    }
}

/// Whether [`find`] could need a table's columns of whole numbers.
pub(super) fn is_named_in(origin: &Origin) -> bool {
    origin.names.all.iter().any(|name| is_period(name))
}

pub(super) fn is_period(name: &str) -> bool {
    rank_of(name, &CERTAIN)
        .or(rank_of(name, &POSSIBLE))
        .is_some()
}

/// What is said of a predictor that has been made the time.
pub(super) fn note(name: &str) -> String {
    format!(
        "`{}` counts periods, so it also acts as ⟨time⟩.",
        excerpt(name)
    )
}

/// The place among `words` of a name that is one of them, alone or with a word such as "id" or "fiscal".
fn rank_of(name: &str, words: &[&str]) -> Option<usize> {
    const BESIDE: [&str; 8] = ["id", "idx", "index", "no", "num", "fiscal", "trade", "交易"];
    let name: String = name
        .to_lowercase()
        .chars()
        .filter(|character| character.is_alphanumeric())
        .collect();
    let bare = BESIDE
        .iter()
        .find_map(|word| name.strip_suffix(word).or(name.strip_prefix(word)))
        .unwrap_or(&name);
    words.iter().position(|word| *word == bare)
}
