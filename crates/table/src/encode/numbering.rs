//! A column that only numbers the rows. Where the file is sorted by the target, or holds copies, it gives the answer away.

use std::collections::HashSet;

use super::keys::{ends_as_key, is_one_of, whole_range};

/// Fewer rows than this can all differ, or run in order, by chance.
const FEWEST_ROWS: usize = 30;
/// The share of the rows that must fit the pattern. The rest may be blank, repeated or out of place.
const MOST: f64 = 0.9;
const ROW_WORDS: [&str; 12] = [
    "row", "rowid", "index", "record", "case", "obs", "serial", "seq", "uid", "pk", "序号", "编号",
];

/// Whether these could be the first values of such a column.
pub(super) fn could_number_rows(values: &[f64]) -> bool {
    let distinct = || {
        values
            .iter()
            .map(|value| value.to_bits())
            .collect::<HashSet<_>>()
            .len()
    };
    whole_range(values).is_some() && distinct() as f64 >= MOST * values.len() as f64
}

/// Whether whole numbers nearly all differ, and either count up or down the file or are named as a key.
pub(super) fn numbers_rows(name: &str, values: &[f64]) -> bool {
    values.len() >= FEWEST_ROWS
        && could_number_rows(values)
        && (ends_as_key(name) || is_one_of(name, &ROW_WORDS) || runs(values))
}

/// Whether the values keep one direction, by steps of 1 at least half the time. Rows may have been filtered out.
fn runs(values: &[f64]) -> bool {
    let share = |holds: &dyn Fn(f64) -> bool| {
        values
            .windows(2)
            .filter(|pair| holds(pair[1] - pair[0]))
            .count() as f64
            / values.len() as f64
    };
    [1.0, -1.0]
        .into_iter()
        .any(|sign| share(&|step| sign * step > 0.0) >= MOST && share(&|step| step == sign) >= 0.5)
}
