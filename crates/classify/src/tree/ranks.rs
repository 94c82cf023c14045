//! Each feature's values replaced by their ranks, once for a whole ensemble, and the sorting of a node's rows by them.
//!
//! Cost: O(n log n) a feature to rank, then O(m) to sort m rows. Invariant: equal values have equal ranks, and keep their order.

use core_linalg::{MatRef, vectorized};
use rayon::prelude::*;

use super::nodes::{Feature, level};

/// Up to this many rows, counting the smaller keys beats a radix sort.
const FEW: usize = 64;

/// A rank and a position among [`FEW`] must share 31 bits.
pub(crate) const MAX_ROWS: usize = 1 << 25;

const MAX_DIGIT_BITS: u32 = 11;

/// A rank in the high half, and a position in the low.
pub(crate) type Key = u64;

pub(crate) fn rank_of(key: Key) -> u32 {
    (key >> 32) as u32
}

pub(crate) fn position_of(key: Key) -> usize {
    key as u32 as usize
}

fn key(rank: u32, position: usize) -> Key {
    u64::from(rank) << 32 | position as u64
}

pub(crate) struct Ranked {
    pub feature: Feature,
    /// Each row's rank among the distinct values, or its level.
    pub ranks: Vec<u32>,
    /// The rows in order of a numeric feature, which saves the sort at the root.
    pub order: Vec<u32>,
}

impl Ranked {
    pub fn all(features: Vec<Feature>, x: MatRef<'_, f64>) -> Vec<Self> {
        features.into_par_iter().map(|feature| Self::new(feature, x)).collect()
    }

    fn new(feature: Feature, x: MatRef<'_, f64>) -> Self {
        let j = match &feature {
            Feature::Number(j) => *j,
            Feature::Levels(columns) => {
                let ranks = (0..x.nrows()).map(|row| level(x, row, columns)).collect();
                return Self { feature, ranks, order: Vec::new() };
            }
        };
        // The leading bits order nearly every pair of values, so only their ties need a comparison sort.
        let bits: Vec<u64> = x.col(j).iter().map(|&value| ordered_bits(value)).collect();
        let mut keys: Vec<Key> = bits.iter().enumerate().map(|(row, &bits)| key(rank_of(bits), row)).collect();
        radix_sort(&mut keys, &mut Vec::new(), u32::MAX);
        for run in keys.chunk_by_mut(|&a, &b| rank_of(a) == rank_of(b)).filter(|run| run.len() > 1) {
            run.sort_by_key(|&key| bits[position_of(key)]);
        }
        let (mut ranks, mut rank, mut last) = (vec![0; bits.len()], 0, keys.first().map(|&key| bits[position_of(key)]));
        for row in keys.iter().map(|&key| position_of(key)) {
            rank += u32::from(last.replace(bits[row]) != Some(bits[row]));
            ranks[row] = rank;
        }
        Self { feature, ranks, order: keys.into_iter().map(|key| key as u32).collect() }
    }

    /// Fills `keys` with the positions in the ascending `rows`, in order of this feature.
    pub fn sort(&self, rows: &[u32], keys: &mut Vec<Key>, spare: &mut Vec<Key>) {
        keys.clear();
        if rows.len() == self.order.len() {
            return keys.extend(self.order.iter().map(|&row| key(self.ranks[row as usize], row as usize)));
        }
        if rows.len() <= FEW {
            return self.sort_few(rows, keys);
        }
        keys.extend(rows.iter().enumerate().map(|(position, &row)| key(self.ranks[row as usize], position)));
        radix_sort(keys, spare, self.ranks[self.order[self.order.len() - 1] as usize]);
    }

    fn sort_few(&self, rows: &[u32], keys: &mut Vec<Key>) {
        let mut short = [i32::MAX; FEW];
        for (position, (short, &row)) in short.iter_mut().zip(rows).enumerate() {
            *short = (self.ranks[row as usize] as usize * FEW + position) as i32;
        }
        keys.resize(rows.len(), 0);
        vectorized(
            #[inline(always)]
            || {
                for (group, owns) in short.as_chunks::<8>().0.iter().take(rows.len().div_ceil(8)).enumerate() {
                    let mut smaller = [0_u32; 8];
                    for &other in &short[..rows.len()] {
                        smaller = std::array::from_fn(|lane| smaller[lane] + u32::from(other < owns[lane]));
                    }
                    for (position, (&own, place)) in (8 * group..rows.len()).zip(owns.iter().zip(smaller)) {
                        keys[place as usize] = key(own as u32 / FEW as u32, position);
                    }
                }
            },
        );
    }
}

/// Bits that compare as the numbers do.
fn ordered_bits(value: f64) -> u64 {
    // Adding zero turns −0 into 0.
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { !bits } else { bits | 1 << 63 }
}

/// A stable sort by rank, none of which is above `largest`.
fn radix_sort(keys: &mut Vec<Key>, spare: &mut Vec<Key>, largest: u32) {
    let bits = u32::BITS - largest.leading_zeros();
    // A digit's counters should not outnumber the keys by much.
    let passes = bits.div_ceil((keys.len().max(1).ilog2() + 2).clamp(4, MAX_DIGIT_BITS));
    let width = bits.div_ceil(passes.max(1));
    spare.resize(keys.len(), 0);
    let mut counters = Vec::new();
    for pass in 0..passes {
        let digit = |key: Key| (key >> (32 + pass * width)) as usize & ((1 << width) - 1);
        counters.clear();
        counters.resize(1 << width, 0_u32);
        keys.iter().for_each(|&key| counters[digit(key)] += 1);
        counters.iter_mut().fold(0, |start, counter| start + std::mem::replace(counter, start));
        for &key in keys.iter() {
            let place = &mut counters[digit(key)];
            spare[*place as usize] = key;
            *place += 1;
        }
        std::mem::swap(keys, spare);
    }
}

#[cfg(test)]
mod tests {
    use core_linalg::Matrix;

    use super::*;

    #[test]
    fn every_way_to_sort_equals_a_stable_comparison_sort() {
        let values: Vec<f64> = (0..3000_u32)
            .map(|i| [-1.0, 1e-9, 0.0][i as usize % 3] * f64::from(i * i % 701) + f64::from(i % 2))
            .collect();
        let ranked = Ranked::new(Feature::Number(0), Matrix::from_columns(&[&values]).as_ref());
        for step in [1, 2, 40, 47, 400, 3000] {
            let (rows, mut keys): (Vec<u32>, _) = ((0..3000).step_by(step).collect(), Vec::new());
            ranked.sort(&rows, &mut keys, &mut Vec::new());
            let (value, mut expected): (_, Vec<usize>) =
                (|at: usize| values[rows[at] as usize], (0..rows.len()).collect());
            expected.sort_by(|&a, &b| value(a).partial_cmp(&value(b)).unwrap());
            assert_eq!(keys.iter().map(|&key| position_of(key)).collect::<Vec<_>>(), expected);
            let ties_agree = |pair: &[Key]| {
                (rank_of(pair[0]) == rank_of(pair[1])) == (value(position_of(pair[0])) == value(position_of(pair[1])))
            };
            assert!(keys.windows(2).all(ties_agree));
        }
    }
}
