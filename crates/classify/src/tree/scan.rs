//! The best cut of sorted rows under squared error: it maximises (S·W − T·w)²/(w·(W − w)), where the left side has
//! weight w and sum S, and the whole has W and T.
//!
//! Cost: O(m). Running sums are taken a stretch at a time, and that stretch's cuts are then judged side by side.
//! Invariant: of cuts that tie to within `tie`, the first wins.

use std::ops::Range;

use core_linalg::vectorized;

use super::ranks::{Key, position_of, rank_of};

/// Cuts judged side by side. Their sums take 3 kB, which stays in the fastest cache.
const STRETCH: usize = 128;

/// A side with less than this share of the weight is lost in the rounding of the total.
pub(super) const LEAST_SHARE: f64 = 1e-13;

/// The best (value, last position on the left) among the `allowed` positions. `pairs` holds each row's weight and
/// weighted value, and `total` their sums.
pub(super) fn best_cut(
    keys: &[Key],
    pairs: &[[f64; 2]],
    total: [f64; 2],
    allowed: Range<usize>,
    tie: f64,
) -> Option<(f64, usize)> {
    vectorized(
        #[inline(always)]
        || {
            let add = |sums: [f64; 2], key: &Key| {
                [
                    sums[0] + pairs[position_of(*key)][0],
                    sums[1] + pairs[position_of(*key)][1],
                ]
            };
            let mut left = keys[..allowed.start].iter().fold([0.0; 2], add);
            let mut best = None;
            let mut lefts = [[0.0; 2]; STRETCH];
            let mut values = [0_i64; STRETCH];
            for start in allowed.clone().step_by(STRETCH) {
                let count = STRETCH.min(allowed.end - start);
                let current = &keys[start..][..count];
                let next = &keys[start + 1..][..count];
                let values = &mut values[..count];
                for (sums, key) in lefts.iter_mut().zip(current) {
                    left = add(left, key);
                    *sums = left;
                }
                // The bits of non-negative numbers compare as they do, and a maximum of integers vectorises.
                let mut largest = -1;
                for ((value, [weight, sum]), (current, next)) in
                    values.iter_mut().zip(&lefts).zip(current.iter().zip(next))
                {
                    let excess = sum * total[0] - total[1] * weight;
                    let rest = total[0] - weight;
                    let is_cut = (rank_of(*current) != rank_of(*next))
                        & (rest > LEAST_SHARE * total[0])
                        & (weight * rest > 0.0);
                    *value = (excess * excess / (weight * rest)).to_bits() as i64
                        | (i64::from(is_cut) - 1);
                    largest = largest.max(*value);
                }
                let top = f64::from_bits(largest as u64);
                if largest >= 0 && best.is_none_or(|(best, _)| top > best + tie) {
                    let least = (top - tie).max(0.0).to_bits() as i64;
                    best = values
                        .iter()
                        .position(|&value| value >= least)
                        .map(|at| (top, start + at));
                }
            }
            best
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cut_is_that_of_trying_each_from_scratch() {
        for count in [2_usize, 9, 128, 129, 300, 700] {
            let keys: Vec<Key> = (0..count)
                .map(|at| ((at * 2 / 3) << 32 | (count - 1 - at)) as Key)
                .collect();
            let pairs: Vec<[f64; 2]> = (0..count)
                .map(|row| [1.0 + (row % 3) as f64, ((row * row) as f64).sin()])
                .collect();
            let sums = |keys: &[Key]| {
                [0, 1].map(|part| {
                    keys.iter()
                        .map(|&key| pairs[position_of(key)][part])
                        .sum::<f64>()
                })
            };
            let explained = |keys: &[Key]| sums(keys)[1].powi(2) / sums(keys)[0];
            let fit = |at: &usize| explained(&keys[..=*at]) + explained(&keys[at + 1..]);
            let cuts =
                (count / 5..count - 1).filter(|&at| rank_of(keys[at]) != rank_of(keys[at + 1]));
            let found = best_cut(&keys, &pairs, sums(&keys), count / 5..count - 1, 1e-9);
            assert_eq!(
                found.map(|(_, at)| at),
                cuts.max_by(|a, b| fit(a).total_cmp(&fit(b))),
                "{count} rows"
            );
        }
    }
}
