//! The few rows that show what a sample of a column could miss: a rare value, a gap, and its least and greatest.

use crate::column::Cells;

/// Three values and a gap tell an empty, a constant and a two-valued column from any other.
const DISTINCT: usize = 4;

/// The witnesses of a column, none of which is needed if the `chosen` rows already show the same.
pub(super) fn of_column(cells: &Cells, chosen: &[usize]) -> Vec<usize> {
    match cells {
        Cells::Numbers(values) => {
            let bits = |row: usize| (!values[row].is_nan()).then(|| (values[row] + 0.0).to_bits());
            let mut rows = first_distinct(values.len(), chosen, bits);
            rows.extend(ends(
                values
                    .iter()
                    .map(|&value| value.is_finite().then_some(value)),
            ));
            rows.extend(values.iter().position(|value| !value.is_finite()));
            rows
        }
        Cells::Dates(dates) => ends(dates.micros.iter().copied()).collect(),
        Cells::Text(texts) => first_distinct(texts.iter().len(), chosen, |row| texts.get(row)),
        Cells::Lent(_) | Cells::Deferred(_) | Cells::Unsupported(_) => Vec::new(),
    }
}

fn first_distinct<T: PartialEq>(
    count: usize,
    chosen: &[usize],
    value: impl Fn(usize) -> T,
) -> Vec<usize> {
    let mut seen = Vec::new();
    let is_new = |&row: &usize| {
        let value = value(row);
        let is_new = !seen.contains(&value);
        seen.extend(is_new.then_some(value));
        is_new
    };
    chosen
        .iter()
        .copied()
        .chain(0..count)
        .filter(is_new)
        .take(DISTINCT)
        .collect()
}

/// The first rows with the least and the greatest value.
fn ends<T: PartialOrd + Copy>(
    values: impl Iterator<Item = Option<T>>,
) -> impl Iterator<Item = usize> {
    let mut present = values
        .enumerate()
        .filter_map(|(row, value)| Some((row, value?)));
    let widen = |[least, greatest]: [(usize, T); 2], next: (usize, T)| {
        [
            if next.1 < least.1 { next } else { least },
            if next.1 > greatest.1 { next } else { greatest },
        ]
    };
    let ends = present.next().map(|first| present.fold([first; 2], widen));
    ends.into_iter().flatten().map(|(row, _)| row)
}
