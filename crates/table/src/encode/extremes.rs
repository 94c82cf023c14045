//! A few cells far from all the others in their column: a slip of the keys, or a code such as 9999 for "unknown".
//!
//! One of them can ruin a linear fit, or the score of a good one. A long tail has no such gap in it, and is left alone.

use rayon::prelude::*;
use risk::Fence;

use super::design::{Values, Variable};
use crate::error::{count_rows, excerpt};
use crate::origin::Origin;
use crate::spelling::show_number;

/// How many times farther from the median than every ordinary value an extreme one is. A tail as heavy as Zipf's has such a gap
/// once in a hundred columns. A number that is all nines needs less.
const GAP: f64 = 100.0;
const GAP_OF_NINES: f64 = 5.0;
/// One row in this many may be a slip, and one in this many a code, which is always the same value.
const ROWS_TO_A_SLIP: usize = 200;
const ROWS_TO_A_CODE: usize = 5;
/// With fewer distinct ordinary values, their range says too little.
const FEWEST_DISTINCT: usize = 20;

/// Makes the extreme values of these variables missing, and gives the range of each that had some.
pub(super) fn find_and_mask(
    origin: &Origin,
    variables: &mut [Variable<'_>],
    notes: &mut Vec<String>,
) -> Vec<Fence> {
    let fence = |Variable { column, values }: &Variable<'_>| {
        let Values::Numbers(values) = values else {
            return None;
        };
        let (low, high) = believable(values)?;
        Some(Fence {
            term: origin.name(*column).to_owned(),
            low,
            high,
        })
    };
    let fences: Vec<Option<Fence>> = variables.par_iter().map(fence).collect();
    for (variable, fence) in variables.iter_mut().zip(&fences) {
        notes.extend(
            fence
                .as_ref()
                .and_then(|fence| mask(origin, variable, fence)),
        );
    }
    fences.into_iter().flatten().collect()
}

/// Makes the values outside the fence missing, and says so if there are any.
pub(super) fn mask(origin: &Origin, variable: &mut Variable<'_>, fence: &Fence) -> Option<String> {
    let Values::Numbers(values) = &mut variable.values else {
        return None;
    };
    let rows: Vec<usize> = (0..values.len())
        .filter(|&row| values[row] < fence.low || values[row] > fence.high)
        .collect();
    let first = *rows.first()?;
    let value = show_number(values[first]);
    rows.iter().for_each(|&row| values.to_mut()[row] = f64::NAN);
    let place = origin.place(first, variable.column);
    Some(match rows.len() - 1 {
        0 => format!(
            "{place} is {value}. That is far from the column's other values, so it counts as missing."
        ),
        more => format!(
            "{place} is {value}. That is far from the other values of `{}`, so it counts as missing, as do those in {} more.",
            excerpt(&fence.term),
            count_rows(more)
        ),
    })
}

/// A range that reaches halfway, in ratio, across the gap between the ordinary values and the extreme ones.
fn believable(values: &[f64]) -> Option<(f64, f64)> {
    let mut present: Vec<f64> = values
        .iter()
        .copied()
        .filter(|value| value.is_finite())
        .collect();
    let count = present.len();
    if count < FEWEST_DISTINCT {
        return None;
    }
    let median = *present.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    let distance = |value: f64| (value - median).abs();
    let farther = |a: &f64, b: &f64| distance(*b).total_cmp(&distance(*a));
    let most = count / ROWS_TO_A_CODE;
    present.select_nth_unstable_by(most, farther);
    present[..most].sort_unstable_by(farther);
    let is_gap = |&extremes: &usize| {
        let nearest = present[extremes - 1];
        let is_few = extremes <= 1 + count / ROWS_TO_A_SLIP || present[0] == nearest;
        let is_past = |gap: f64| distance(nearest) > gap * distance(present[extremes]);
        is_few && is_past(GAP_OF_NINES) && (is_past(GAP) || is_nines(nearest))
    };
    let extremes = (1..=most).rfind(is_gap)?;
    let reach = distance(present[extremes - 1]).sqrt() * distance(present[extremes]).sqrt();
    let mut ordinary = present.split_off(extremes);
    ordinary.sort_unstable_by(f64::total_cmp);
    ordinary.dedup();
    Some((median - reach, median + reach))
        .filter(|(low, high)| ordinary.len() >= FEWEST_DISTINCT && (high - low).is_finite())
}

/// 99, −999, 9999.9 and the like.
fn is_nines(value: f64) -> bool {
    value.abs() >= 99.0
        && value
            .abs()
            .to_string()
            .bytes()
            .all(|digit| matches!(digit, b'9' | b'.'))
}
