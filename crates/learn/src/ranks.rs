//! Ranks, with ties at their average, and Spearman's correlation. Weights count as copies.
//!
//! Cost: one sort, in one word of memory a row. Invariant: a correlation that is undefined is `None`, never NaN.

use core_linalg::ordered_bits;
use rayon::prelude::*;

use crate::CrossSections;

/// A scale from a sample keeps this many steps. Finer ones would be lost in the sample's own error.
const STEPS: f64 = 1024.0;

/// The rank of any value among a sample, as a share of its weight. It ranks rows that cannot be sorted together.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct RankScale {
    values: Vec<f64>,
    /// The shares below each value, and up to it.
    shares: Vec<[f64; 2]>,
}

impl RankScale {
    /// If the sample `is_whole`, its own values get their exact ranks.
    pub fn new(sample: &[f64], weights: Option<&[f64]>, is_whole: bool) -> Self {
        let weight = |row: &usize| weights.map_or(1.0, |weights| weights[*row]);
        let mut order: Vec<usize> = (0..sample.len()).collect();
        order.sort_unstable_by_key(|&row| (ordered_bits(sample[row]), row));
        let total: f64 = order.iter().map(weight).sum();
        let mut scale = Self {
            values: Vec::new(),
            shares: Vec::new(),
        };
        let mut below = 0.0;
        for tied in order.chunk_by(|&a, &b| sample[a] == sample[b]) {
            let through = below + tied.iter().map(weight).sum::<f64>();
            let shares = [below / total, through / total];
            if is_whole || (STEPS * shares[0]).floor() < (STEPS * shares[1]).floor() {
                scale.values.push(sample[tied[0]]);
                scale.shares.push(shares);
            }
            below = through;
        }
        scale
    }

    /// From 0 to 1. A value between two steps is midway.
    pub fn rank(&self, value: f64) -> f64 {
        let step = self.values.partition_point(|&known| known < value);
        let [below, through] = self.shares.get(step).copied().unwrap_or([1.0; 2]);
        if self.values.get(step) == Some(&value) {
            below.midpoint(through)
        } else {
            below.midpoint(
                step.checked_sub(1)
                    .map_or(0.0, |earlier| self.shares[earlier][1]),
            )
        }
    }
}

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
