//! What the detectors of row numbers, subjects and entities share: the names that keys go by, and each level's rows.

use super::design::Values;

/// Words that follow a thing's name to make that of its key.
const KEY_WORDS: [&str; 8] = ["id", "no", "nr", "num", "number", "code", "key", "idx"];

/// The words of a name, in lower case. `patientID` and `Patient id` both have two.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for character in name.chars() {
        if character.is_uppercase() && follows_lower {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase());
        follows_lower = character.is_lowercase();
    }
    spaced
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether a name ends as `stock_id` or `recordNo` does.
pub(super) fn ends_as_key(name: &str) -> bool {
    words(name)
        .last()
        .is_some_and(|word| KEY_WORDS.contains(&word.as_str()))
}

/// Whether a name is one of `things` and then a word such as "id", with or without a break between them.
pub(super) fn is_key_of(name: &str, things: &[&str]) -> bool {
    let name = words(name).concat();
    KEY_WORDS
        .iter()
        .filter_map(|word| name.strip_suffix(word))
        .any(|thing| things.contains(&thing))
}

pub(super) fn is_one_of(name: &str, things: &[&str]) -> bool {
    things.contains(&words(name).concat().as_str())
}

/// How many whole numbers the values span, if all that are present are whole.
pub(super) fn whole_range(values: &[f64]) -> Option<f64> {
    let widen = |(low, high): (f64, f64), &value: &f64| {
        (value.is_nan() || value.fract() == 0.0).then(|| (low.min(value), high.max(value)))
    };
    let (low, high) = values
        .iter()
        .try_fold((f64::INFINITY, f64::NEG_INFINITY), widen)?;
    Some(high - low + 1.0)
}

/// The rows of each level or whole number in order, if there are at least `fewest` of those.
pub(super) fn rows_by_level(values: &Values<'_>, fewest: usize) -> Option<Vec<Vec<usize>>> {
    let mut keys: Vec<(i64, usize)> = match values {
        Values::Labels(labels) if labels.levels.len() >= fewest => labels
            .codes
            .iter()
            .zip(0..)
            .filter_map(|(code, row)| Some((i64::from((*code)?), row)))
            .collect(),
        Values::Numbers(values)
            if whole_range(values).is_some_and(|range| range >= fewest as f64) =>
        {
            values
                .iter()
                .zip(0..)
                .filter(|(value, _)| !value.is_nan())
                .map(|(&value, row)| (value as i64, row))
                .collect()
        }
        _ => return None,
    };
    keys.sort_unstable();
    let runs = || keys.chunk_by(|a, b| a.0 == b.0);
    (runs().count() >= fewest).then(|| {
        runs()
            .map(|run| run.iter().map(|&(_, row)| row).collect())
            .collect()
    })
}
