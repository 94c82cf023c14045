//! A few cells far from all the others in their column: a slip of the keys, or a code such as 9999 for "unknown".
//!
//! One of them can ruin a linear fit, or the score of a good one. A long tail has no such gap in it, and is left alone.

use rayon::prelude::*;
use risk::Fence;

use super::design::{Values, Variable};

use crate::origin::Origin;
use crate::spelling::show_number;

/// How many times farther from the median than every ordinary value an extreme one is. A tail as heavy as Zipf's has such a gap
/// once in a hundred columns. A number that is all nines needs less.
const GAP: f64 = 100.0;
const GAP_OF_NINES: f64 = 5.0;
/// One row in this many may be a slip, and one in this many a code, which is always the same value.
const ROWS_TO_A_SLIP: usize = 200;
const ROWS_TO_A_CODE: usize = 5;
/// With fewer distinct ordinary values, their range says too little to show a slip. A code shows among any.
const FEWEST_DISTINCT: usize = 20;

/// Makes the extreme values of these variables missing, and gives the range of each that had some.
pub(super) fn mask_predictors(
    origin: &Origin,
    variables: &mut [Variable<'_>],
    notes: &mut Vec<String>,
) -> Vec<Fence> {
    let fences: Vec<Option<Fence>> = variables
        .par_iter()
        .map(|variable| fence(origin, variable, true))
        .collect();
    for (variable, fence) in variables.iter_mut().zip(&fences) {
        notes.extend(
            fence
                .as_ref()
                .and_then(|fence| mask(origin, variable, fence)),
        );
    }
    fences.into_iter().flatten().collect()
}

/// The same, for codes alone. A huge target may be the very thing that is to be predicted.
pub(super) fn mask_target(
    origin: &Origin,
    target: &mut Variable<'_>,
    notes: &mut Vec<String>,
) -> Option<Fence> {
    let fence = fence(origin, target, false)?;
    notes.extend(mask(origin, target, &fence));
    Some(fence)
}

fn fence(origin: &Origin, variable: &Variable<'_>, finds_slips: bool) -> Option<Fence> {
    let Values::Numbers(values) = &variable.values else {
        return None;
    };
    let (low, high) = believable(values, finds_slips)?;
    Some(Fence {
        term: origin.name(variable.column).to_owned(),
        low,
        high,
    })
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
    let others = match rows.len() - 1 {
        0 => String::new(),
        1 => ", as does one more like it".to_owned(),
        more => format!(", as do {more} more like it"),
    };
    Some(format!(
        "{place} is {value}. That is far from the column's other values, so it counts as missing{others}. To use such values as they are, fit with ⟨extremes keep⟩."
    ))
}

/// A range that leaves out the extreme values. It reaches nearly to a code, and halfway in ratio to a slip.
fn believable(values: &[f64], finds_slips: bool) -> Option<(f64, f64)> {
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
        let ratio = distance(nearest) / distance(present[extremes]);
        let is_code =
            || ratio > GAP_OF_NINES && present[..extremes].iter().all(|&value| is_nines(value));
        let is_few = extremes <= 1 + count / ROWS_TO_A_SLIP || present[0] == nearest;
        ratio.is_finite() && ((finds_slips && is_few && ratio > GAP) || is_code())
    };
    let extremes = (1..=most).rfind(is_gap)?;
    let nearest = present[extremes - 1];
    let mut ordinary = present.split_off(extremes);
    let reach = if is_nines(nearest) {
        0.999 * distance(nearest)
    } else {
        let reach = distance(nearest).sqrt() * distance(ordinary[0]).sqrt();
        ordinary.sort_unstable_by(f64::total_cmp);
        ordinary.dedup();
        Some(reach).filter(|_| ordinary.len() >= FEWEST_DISTINCT)?
    };
    Some((median - reach, median + reach)).filter(|(low, high)| (high - low).is_finite())
}

/// 99, −999, 9999.9 and the like, but not a price such as 99.99.
fn is_nines(value: f64) -> bool {
    let digits = value.abs().to_string();
    let whole = digits.strip_suffix(".9").unwrap_or(&digits);
    whole.len() >= 2 && whole.bytes().all(|digit| digit == b'9')
}
