//! Each feature's values replaced by their ranks, once for a whole ensemble, and the sorting of a node's rows by them.
//!
//! Cost: O(n log n) a feature to rank, then O(m) to sort m rows. Invariant: equal values have equal ranks, and keep their order.

use core_linalg::{MatRef, ordered_bits, vectorized};
use rayon::prelude::*;
use risk::{Dataset, Error, Predictors};

use crate::codes::level_counts;

/// Up to this many rows, counting the smaller keys beats a radix sort.
const FEW: usize = 128;

/// A rank and a position among [`FEW`] must share 32 bits.
const MAX_RANKS: usize = 1 << 25;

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

/// Every coded column of some rows, ranked.
pub(crate) struct Features {
    pub ranked: Vec<Ranked>,
    /// The observations that each row stood for before any bootstrap repeated it.
    pub observations: Vec<f64>,
    /// The codes, if they had to be made from indicators, so that each tree need not make them again.
    converted: Option<Predictors<'static>>,
}

impl Features {
    pub fn of(data: &Dataset<'_>) -> Result<Self, Error> {
        let level_counts = level_counts(data.schema());
        let most_levels = level_counts.iter().flatten().copied().max().unwrap_or(0);
        for (what, size) in [
            ("rows in a tree", data.nrows()),
            ("levels in a tree", most_levels),
        ] {
            if size > MAX_RANKS {
                return Err(Error::TooLarge {
                    what,
                    size,
                    limit: MAX_RANKS,
                    remedy: "fit a sample of them",
                });
            }
        }
        let codes = data.codes()?;
        let rank = |(column, levels): (usize, Option<usize>)| match levels {
            Some(_) => Ranked::of_levels(codes.view(), column),
            None => Ranked::of_numbers(codes.view(), column),
        };
        let ranked = level_counts.into_par_iter().enumerate().map(rank).collect();
        let converted = match codes {
            Predictors::Shared(matrix) => Some(Predictors::Shared(matrix)),
            Predictors::Borrowed(_) | Predictors::Lent(_) => None,
        };
        Ok(Self {
            ranked,
            observations: (0..data.nrows()).map(|row| data.copies(row)).collect(),
            converted,
        })
    }

    /// The codes of `data`, which are the rows that were ranked.
    pub fn codes<'a>(&self, data: &'a Dataset<'_>) -> Result<Predictors<'a>, Error> {
        match &self.converted {
            Some(codes) => Ok(codes.clone()),
            None => data.codes(),
        }
    }
}

pub(crate) struct Ranked {
    pub is_categorical: bool,
    /// Each row's rank among the distinct values, or its level.
    pub ranks: Vec<u32>,
    pub largest: u32,
    /// If any number is missing, the rank that those share. It is the largest.
    pub missing_rank: Option<u32>,
    /// The rows in order of a numeric feature, which saves the sort at the root.
    pub order: Vec<Key>,
}

impl Ranked {
    fn of_levels(codes: MatRef<'_, f64>, column: usize) -> Self {
        let ranks: Vec<u32> = codes
            .col(column)
            .iter()
            .map(|&level| level as u32)
            .collect();
        let largest = ranks.iter().copied().max().unwrap_or(0);
        Self {
            is_categorical: true,
            ranks,
            largest,
            missing_rank: None,
            order: Vec::new(),
        }
    }

    pub fn of_numbers(codes: MatRef<'_, f64>, column: usize) -> Self {
        core_linalg::checkpoint();
        // NaN has many patterns of bits, and all must sort last, as one value.
        const MISSING: u64 = u64::MAX;
        let bits_of = |&value: &f64| {
            if value.is_nan() {
                MISSING
            } else {
                ordered_bits(value)
            }
        };
        let bits: Vec<u64> = codes.col(column).iter().map(bits_of).collect();
        // The leading bits order nearly every pair of values, so only their ties need a comparison sort.
        let mut order: Vec<Key> = bits
            .iter()
            .enumerate()
            .map(|(row, &bits)| key(rank_of(bits), row))
            .collect();
        radix_sort(&mut order, &mut Vec::new(), u32::MAX);
        for run in order
            .chunk_by_mut(|&a, &b| rank_of(a) == rank_of(b))
            .filter(|run| run.len() > 1)
        {
            run.sort_by_key(|&key| bits[position_of(key)]);
        }
        let mut ranks = vec![0; bits.len()];
        let mut rank = 0;
        let mut previous = order.first().map(|&key| bits[position_of(key)]);
        for entry in &mut order {
            let row = position_of(*entry);
            rank += u32::from(previous.replace(bits[row]) != Some(bits[row]));
            ranks[row] = rank;
            *entry = key(rank, row);
        }
        let missing_rank = (previous == Some(MISSING)).then_some(rank);
        Self {
            is_categorical: false,
            ranks,
            largest: rank,
            missing_rank,
            order,
        }
    }

    /// The positions in the ascending `rows`, in order of this feature.
    pub fn sort<'a>(
        &'a self,
        rows: &[u32],
        keys: &'a mut Vec<Key>,
        spare: &mut Vec<Key>,
    ) -> &'a [Key] {
        if rows.len() == self.order.len() {
            return &self.order;
        }
        if rows.len() <= FEW {
            return self.sort_few(rows, keys);
        }
        keys.clear();
        keys.extend(
            rows.iter()
                .enumerate()
                .map(|(position, &row)| key(self.ranks[row as usize], position)),
        );
        radix_sort(keys, spare, self.largest);
        keys
    }

    fn sort_few<'a>(&self, rows: &[u32], keys: &'a mut Vec<Key>) -> &'a [Key] {
        // Sixteen 32-bit keys fill the widest vector register.
        const ABREAST: usize = 16;
        keys.resize(keys.len().max(FEW), 0);
        vectorized(
            #[inline(always)]
            || {
                let mut short = [u32::MAX; FEW];
                for (position, (short, &row)) in (0..).zip(short.iter_mut().zip(rows)) {
                    *short = self.ranks[row as usize] * FEW as u32 + position;
                }
                for (group, lanes) in short
                    .as_chunks::<ABREAST>()
                    .0
                    .iter()
                    .take(rows.len().div_ceil(ABREAST))
                    .enumerate()
                {
                    let mut smaller = [0_u32; ABREAST];
                    for &other in &short[..rows.len()] {
                        smaller = std::array::from_fn(|lane| {
                            smaller[lane] + u32::from(other < lanes[lane])
                        });
                    }
                    for (position, (&short_key, place)) in
                        (ABREAST * group..rows.len()).zip(lanes.iter().zip(smaller))
                    {
                        keys[place as usize] = key(short_key / FEW as u32, position);
                    }
                }
            },
        );
        &keys[..rows.len()]
    }
}

/// A stable sort by rank, none of which is above `largest`.
fn radix_sort(keys: &mut Vec<Key>, spare: &mut Vec<Key>, largest: u32) {
    let bits = u32::BITS - largest.leading_zeros();
    // A digit's counters should not outnumber the keys by much.
    match bits.div_ceil(8) {
        0 | 1 => sort_by_digits::<1, 256>(keys, spare),
        2 => sort_by_digits::<2, 256>(keys, spare),
        _ if keys.len() >= 2048 && bits <= 22 => sort_by_digits::<2, 2048>(keys, spare),
        3 => sort_by_digits::<3, 256>(keys, spare),
        _ if keys.len() >= 2048 => sort_by_digits::<3, 2048>(keys, spare),
        _ => sort_by_digits::<4, 256>(keys, spare),
    }
}

fn sort_by_digits<const DIGITS: usize, const BASE: usize>(
    keys: &mut Vec<Key>,
    spare: &mut Vec<Key>,
) {
    let digit =
        |key: Key, place: usize| (key >> (32 + place as u32 * BASE.ilog2())) as usize % BASE;
    let mut counters = [[0_u32; BASE]; DIGITS];
    keys.iter()
        .for_each(|&key| (0..DIGITS).for_each(|place| counters[place][digit(key, place)] += 1));
    spare.resize(keys.len(), 0);
    for (place, counters) in counters.iter_mut().enumerate() {
        counters.iter_mut().fold(0, |start, counter| {
            start + std::mem::replace(counter, start)
        });
        let sorted = &mut spare[..];
        for &key in keys.iter() {
            let next = &mut counters[digit(key, place)];
            sorted[*next as usize] = key;
            *next += 1;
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
        let ranked = Ranked::of_numbers(Matrix::from_columns(&[&values]).as_ref(), 0);
        for step in [1, 2, 23, 24, 47, 400, 3000] {
            let rows: Vec<u32> = (0..3000).step_by(step).collect();
            let mut keys = Vec::new();
            let keys = ranked.sort(&rows, &mut keys, &mut Vec::new());
            let value = |at: usize| values[rows[at] as usize];
            let mut expected: Vec<usize> = (0..rows.len()).collect();
            expected.sort_by(|&a, &b| value(a).partial_cmp(&value(b)).unwrap());
            assert_eq!(
                keys.iter().map(|&key| position_of(key)).collect::<Vec<_>>(),
                expected
            );
            let ties_agree = |pair: &[Key]| {
                (rank_of(pair[0]) == rank_of(pair[1]))
                    == (value(position_of(pair[0])) == value(position_of(pair[1])))
            };
            assert!(keys.windows(2).all(ties_agree));
        }
    }
}
