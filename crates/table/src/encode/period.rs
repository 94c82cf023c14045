//! Whole numbers that count a panel's periods, such as `date_id` or `year`.

use std::collections::HashSet;

use super::design::{Values, Variable};
use crate::origin::Origin;

/// Words that name a time whatever else the table holds.
const CERTAIN: [&str; 4] = ["date", "timestamp", "era", "日期"];

/// Words that may as well name a measurement or a season, the coarsest unit first.
const POSSIBLE: [&str; 14] =
    ["year", "fyear", "yr", "年份", "年", "quarter", "qtr", "month", "week", "day", "period", "wave", "time", "t"];

/// The predictor that orders the rows: one named as a date, or as a period in which each entity has one row.
pub(super) fn find<'v>(origin: &Origin, predictors: &'v [Variable<'_>]) -> Option<(usize, &'v [f64])> {
    let whole = |variable: &'v Variable<'_>| match &variable.values {
        Values::Numbers(values) if values.iter().all(|value| value.fract() == 0.0) => Some(&values[..]),
        _ => None,
    };
    let named = |words: &[&str]| {
        let mut found: Vec<(usize, usize, &[f64])> = (predictors.iter())
            .filter_map(|own| Some((rank_of(origin.name(own.column), words)?, own.column, whole(own)?)))
            .filter(|(.., values)| values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len() > 2)
            .collect();
        found.sort_by_key(|&(rank, ..)| rank);
        found
    };
    if let [(_, column, values)] = named(&CERTAIN)[..] {
        return Some((column, values));
    }
    let periods = named(&POSSIBLE);
    let &(_, column, coarsest) = periods.first()?;
    let names_entities = |variable: &'v Variable<'_>| {
        let keys: Vec<u64> = match &variable.values {
            Values::Labels(labels) => {
                labels.codes.iter().map(|code| code.map_or(0, |code| u64::from(code) + 1)).collect()
            }
            _ => whole(variable).unwrap_or_default().iter().map(|value| value.to_bits()).collect(),
        };
        let (entities, mut seen) = (keys.iter().collect::<HashSet<_>>().len(), HashSet::new());
        let when = |row: usize| periods.iter().map(|(.., values)| values[row].to_bits()).collect::<Vec<_>>();
        (2..=keys.len() / 2).contains(&entities) && (0..keys.len()).all(|row| seen.insert((keys[row], when(row))))
    };
    predictors.iter().any(names_entities).then_some((column, coarsest))
}

/// Whether [`find`] could need a table's columns of whole numbers.
pub(super) fn is_named_in(origin: &Origin) -> bool {
    origin.names.all.iter().any(|name| rank_of(name, &CERTAIN).or(rank_of(name, &POSSIBLE)).is_some())
}

/// The place among `words` of a name that is one of them, alone or with a word such as "id" or "fiscal".
fn rank_of(name: &str, words: &[&str]) -> Option<usize> {
    const BESIDE: [&str; 8] = ["id", "idx", "index", "no", "num", "fiscal", "trade", "交易"];
    let name: String = name.to_lowercase().chars().filter(|character| character.is_alphanumeric()).collect();
    let bare = BESIDE.iter().find_map(|word| name.strip_suffix(word).or(name.strip_prefix(word))).unwrap_or(&name);
    words.iter().position(|word| *word == bare)
}
