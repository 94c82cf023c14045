//! Ranks, with ties at their average, and Spearman's correlation. Weights count as copies.
//!
//! Cost: one sort, in one word of memory a row. Invariant: a correlation that is undefined is `None`, never NaN.

use core_linalg::ordered_bits;
use rayon::prelude::*;

use crate::CrossSections;

/// For each value, the weight below it plus half the weight tied with it: its average rank, less ½.
pub fn ranks(values: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
    core_linalg::checkpoint();
    let mut ranks = vec![0.0; values.len()];
    for_each_rank(values, weights, |row, rank| ranks[row] = rank);
    ranks
}

/// Gives `visit` each (row, rank) of [`ranks`], the lowest first, in one word of memory a row.
pub fn for_each_rank(values: &[f64], weights: Option<&[f64]>, mut visit: impl FnMut(usize, f64)) {
    // A key is a value's leading bits and then its row, so only keys that begin alike need the values again.
    let mask = values.len().next_power_of_two() as u64 - 1;
    let row_of = |key: &u64| (key & mask) as usize;
    let mut keys: Vec<u64> = values
        .iter()
        .zip(0..)
        .map(|(&value, row)| ordered_bits(value) & !mask | row)
        .collect();
    keys.par_sort_unstable();
    let mut below = 0.0;
    for alike in keys.chunk_by_mut(|a, b| a & !mask == b & !mask) {
        alike.sort_unstable_by_key(|key| (ordered_bits(values[row_of(key)]), *key));
        for tied in alike.chunk_by(|a, b| values[row_of(a)] == values[row_of(b)]) {
            let weight: f64 = tied
                .iter()
                .map(|key| weights.map_or(1.0, |weights| weights[row_of(key)]))
                .sum();
            tied.iter()
                .for_each(|key| visit(row_of(key), below + weight / 2.0));
            below += weight;
        }
    }
}

/// Spearman's correlation; `None` if either side is constant.
pub fn rank_correlation(a: &[f64], b: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    let mean = weights.map_or(a.len() as f64, |weights| weights.iter().sum()) / 2.0;
    let a = ranks(a, weights);
    let mut cross = 0.0;
    let mut a_squares = 0.0;
    let mut b_squares = 0.0;
    for_each_rank(b, weights, |row, b| {
        let weight = weights.map_or(1.0, |weights| weights[row]);
        let a = a[row] / mean - 1.0;
        let b = b / mean - 1.0;
        (cross, a_squares, b_squares) = (
            cross + weight * a * b,
            a_squares + weight * a * a,
            b_squares + weight * b * b,
        );
    });
    (a_squares > 0.0 && b_squares > 0.0)
        .then(|| (cross / a_squares.sqrt() / b_squares.sqrt()).clamp(-1.0, 1.0))
}

/// [`rank_correlation`] among the rows of each date.
pub fn correlations_by_date(
    a: &[f64],
    b: &[f64],
    weights: Option<&[f64]>,
    dates: &CrossSections,
) -> Vec<Option<f64>> {
    let at_date = |date: usize| {
        let rows = Some(dates.rows(date)).filter(|rows| rows.len() > 1)?;
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        rank_correlation(&pick(a), &pick(b), weights.map(pick).as_deref())
    };
    (0..dates.count()).into_par_iter().map(at_date).collect()
}
