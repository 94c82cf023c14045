//! Sums of the gradient and curvature in each bin, and the best split that they show.
//!
//! A leaf with sums G and H takes the value G/H and lowers the loss by G²/2H.
//! Cost: O(mk) to fill for m rows, O(256k) to search. Invariant: the order of each sum depends on the rows alone.

use core_linalg::vectorized;
use rayon::prelude::*;

use super::bins::{BINS, Binned, Bins, GROUP, LAST_BIN};
use crate::tree::nodes::{ALL_PRESENT, Missing, Test};

/// Rows × groups below which sharing work between threads costs more than it saves.
const PARALLEL_WORK: usize = 1 << 13;

/// From this many rows, work is shared out in two halves of them, since a few groups do not divide evenly among threads.
pub(super) const HALVED_ROWS: usize = 1 << 13;

/// A leaf with less curvature than this would take a wild step.
const LEAST_CURVATURE: f64 = 1e-3;

/// Levels are ordered by G/(H + this), so that a rare one does not go to an end by chance.
const LEVEL_SMOOTHING: f64 = 10.0;

/// Gains this close, relatively, differ only by rounding.
const TIE: f64 = 1e-10;

/// A bin with fewer copies than this is empty, but for what rounding left when a sibling was subtracted.
const EMPTY: f64 = 1e-9;

/// Minus the gradient, the curvature, the copies, and padding to fill a vector register.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Sums(pub [f64; 4]);

impl Sums {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    #[inline(always)]
    pub fn less(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }

    /// The Newton step.
    pub fn step(self) -> f64 {
        self.0[0] / self.0[1].max(LEAST_CURVATURE)
    }

    pub fn copies(self) -> f64 {
        self.0[2]
    }
}

pub(super) struct Histogram(Vec<[[Sums; BINS]; GROUP]>);

pub(super) struct Split {
    pub gain: f64,
    pub feature: usize,
    pub left: Sums,
    cut: Cut,
}

#[derive(Clone, Copy)]
enum Cut {
    /// This many bins, in the feature's order, go left. Any missing numbers go right.
    After(usize),
    /// The same, with the missing numbers on the left.
    AfterMissingAnd(usize),
    /// Missing numbers go right, and all others left.
    Presence,
}

/// The search for the best split of one leaf.
struct Search {
    total: Sums,
    min_leaf: f64,
    to_beat: f64,
    best: Option<Split>,
}

impl Search {
    #[inline(always)]
    fn consider(&mut self, feature: usize, left: Sums, cut: Cut) {
        let [gradient, curvature, copies, _] = left.0;
        let [total_gradient, total_curvature, ..] = self.total.0;
        let [_, right_curvature, right_copies, _] = self.total.less(left).0;
        // The gain is excess²/denominator, and most cuts can be dismissed without dividing.
        let excess = gradient * total_curvature - total_gradient * curvature;
        let denominator = curvature * right_curvature * total_curvature;
        if excess * excess > self.to_beat * denominator
            && copies.min(right_copies) >= self.min_leaf
            && curvature.min(right_curvature) >= LEAST_CURVATURE
        {
            let gain = excess * excess / denominator;
            self.best = Some(Split {
                gain,
                feature,
                left,
                cut,
            });
            self.to_beat = gain * (1.0 + TIE);
        }
    }

    /// Considers the cut after each of these bins, with `left` on the left from the start.
    #[inline(always)]
    fn scan(
        &mut self,
        feature: usize,
        mut left: Sums,
        bins: impl Iterator<Item = Sums>,
        cut: impl Fn(usize) -> Cut,
    ) {
        for (at, bin) in bins.enumerate() {
            left = left.plus(bin);
            self.consider(feature, left, cut(at + 1));
        }
    }
}

impl Histogram {
    pub fn new(bins: &Bins) -> Self {
        Self(vec![[[Sums::default(); BINS]; GROUP]; bins.groups.len()])
    }

    /// Replaces the sums by those of these rows, each of which has its entry in `values`.
    pub fn fill(&mut self, bins: &Bins, rows: &[u32], values: &[Sums]) {
        let groups = self
            .0
            .par_iter_mut()
            .zip(&bins.groups)
            .with_min_len(PARALLEL_WORK.div_ceil(rows.len() + BINS));
        groups.for_each(|(sums, bytes)| {
            if rows.len() < HALVED_ROWS {
                return tally(sums, bytes, rows, values);
            }
            let mut later = [[Sums::default(); BINS]; GROUP];
            let middle = rows.len() / 2;
            rayon::join(
                || tally(sums, bytes, &rows[..middle], values),
                || tally(&mut later, bytes, &rows[middle..], &values[middle..]),
            );
            sums.as_flattened_mut()
                .iter_mut()
                .zip(later.as_flattened())
                .for_each(|(bin, later)| *bin = bin.plus(*later));
        });
    }

    /// The sums of all its rows, if there is any feature.
    pub fn total(&self) -> Option<Sums> {
        Some(
            self.0.first()?[0]
                .iter()
                .fold(Sums::default(), |total, &bin| total.plus(bin)),
        )
    }

    /// Leaves the sums of the rows that `part` does not have.
    pub fn subtract(&mut self, part: &Self) {
        let whole = self.0.as_flattened_mut().as_flattened_mut();
        let part = part.0.as_flattened().as_flattened();
        vectorized(
            #[inline(always)]
            || {
                whole
                    .iter_mut()
                    .zip(part)
                    .for_each(|(bin, part)| *bin = bin.less(*part))
            },
        );
    }

    pub fn best_split(&self, bins: &Bins, total: Sums, min_leaf: f64) -> Option<Split> {
        let mut search = Search {
            total,
            min_leaf,
            to_beat: 0.0,
            best: None,
        };
        for (feature, (binned, sums)) in bins.features.iter().zip(self.0.as_flattened()).enumerate()
        {
            match binned {
                Binned::Number {
                    thresholds,
                    has_missing,
                } => {
                    let numbers = || sums[..thresholds.len()].iter().copied();
                    if *has_missing && sums[LAST_BIN].copies() > EMPTY {
                        // This comes first, to win its tie with any threshold beyond all of the leaf's numbers.
                        search.consider(feature, total.less(sums[LAST_BIN]), Cut::Presence);
                        search.scan(feature, Sums::default(), numbers(), Cut::After);
                        search.scan(feature, sums[LAST_BIN], numbers(), Cut::AfterMissingAnd);
                    } else {
                        search.scan(feature, Sums::default(), numbers(), Cut::After);
                    }
                }
                Binned::Levels(levels) => {
                    let ordered = level_order(levels, sums).into_iter().map(|bin| sums[bin]);
                    search.scan(feature, Sums::default(), ordered, Cut::After);
                }
            }
        }
        search.best
    }

    /// The split's test, whether each bin goes right, and the sums of the rows that go left.
    pub fn describe(
        &self,
        bins: &Bins,
        split: &Split,
        total: Sums,
    ) -> (Test<'static>, [bool; BINS], Sums) {
        let column = split.feature;
        let sums = &self.0.as_flattened()[column];
        let count = match split.cut {
            Cut::After(count) | Cut::AfterMissingAnd(count) => count,
            Cut::Presence => LAST_BIN,
        };
        let (thresholds, has_missing) = match &bins.features[column] {
            Binned::Number {
                thresholds,
                has_missing,
            } => (thresholds, *has_missing),
            Binned::Levels(levels) => return describe_levels(split, count, levels, sums, total),
        };
        let missing = match split.cut {
            Cut::AfterMissingAnd(_) => Missing::LearnedLeft,
            _ if has_missing && sums[LAST_BIN].copies() > EMPTY => Missing::LearnedRight,
            _ => Missing::to_heavier(split.left.copies(), total.less(split.left).copies()),
        };
        let mut goes_right = std::array::from_fn(|bin| bin >= count);
        if has_missing {
            goes_right[LAST_BIN] = missing.goes_right();
        }
        let threshold = if let Cut::Presence = split.cut {
            ALL_PRESENT
        } else {
            thresholds[count - 1]
        };
        (
            Test::Above {
                column,
                threshold,
                missing,
            },
            goes_right,
            split.left,
        )
    }
}

/// [`Histogram::describe`] for a split after the first `count` levels in their order.
fn describe_levels(
    split: &Split,
    count: usize,
    level_of_bin: &[u32],
    sums: &[Sums; BINS],
    total: Sums,
) -> (Test<'static>, [bool; BINS], Sums) {
    let order = level_order(level_of_bin, sums);
    let (first, rest) = order.split_at(count);
    // The lighter side is the one listed, unless it holds the rarest levels, which share a bin.
    let lists_first = sums[LAST_BIN].copies() > 0.0 || 2.0 * split.left.copies() < total.copies();
    let listed = if lists_first { first } else { rest };
    let left = if lists_first {
        total.less(split.left)
    } else {
        split.left
    };
    let mut goes_right = [false; BINS];
    listed.iter().for_each(|&bin| goes_right[bin] = true);
    let mut levels: Vec<u32> = listed.iter().map(|&bin| level_of_bin[bin]).collect();
    levels.sort_unstable();
    (
        Test::Among {
            column: split.feature,
            levels: levels.into(),
        },
        goes_right,
        left,
    )
}

fn tally(sums: &mut [[Sums; BINS]; GROUP], bytes: &[[u8; GROUP]], rows: &[u32], values: &[Sums]) {
    sums.as_flattened_mut().fill(Sums::default());
    vectorized(
        #[inline(always)]
        || {
            for (&row, &value) in rows.iter().zip(values) {
                for (sums, bin) in sums.iter_mut().zip(bytes[row as usize]) {
                    sums[usize::from(bin)] = sums[usize::from(bin)].plus(value);
                }
            }
        },
    );
}

/// The bins that hold rows, by their smoothed steps.
fn level_order(levels: &[u32], sums: &[Sums; BINS]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..levels.len())
        .filter(|&bin| sums[bin].copies() > EMPTY)
        .collect();
    let step = |bin: usize| sums[bin].0[0] / (sums[bin].0[1] + LEVEL_SMOOTHING);
    order.sort_by(|&a, &b| step(a).total_cmp(&step(b)));
    order
}
