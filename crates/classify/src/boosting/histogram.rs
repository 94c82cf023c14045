//! Sums of the gradient and curvature in each bin, and the best split that they show.
//!
//! A leaf with sums G and H takes the value G/H and lowers the loss by G²/2H.
//! Cost: O(mk) to fill for m rows, O(256k) to search. Invariant: the order of each sum depends on the rows alone.

use core_linalg::vectorized;
use rayon::prelude::*;

use super::bins::{BINS, Binned, Bins, GROUP};
use crate::tree::nodes::{Feature, LevelSet, Test};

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
    /// The number of bins, in the feature's order, that go left.
    count: usize,
}

impl Histogram {
    pub fn new(bins: &Bins) -> Self {
        Self(vec![[[Sums::default(); BINS]; GROUP]; bins.groups.len()])
    }

    /// Replaces the sums by those of these rows, each of which has its entry in `values`.
    pub fn fill(&mut self, bins: &Bins, rows: &[u32], values: &[Sums]) {
        let groups = self.0.par_iter_mut().zip(&bins.groups).with_min_len(PARALLEL_WORK.div_ceil(rows.len() + BINS));
        groups.for_each(|(sums, bytes)| {
            if rows.len() < HALVED_ROWS {
                return tally(sums, bytes, rows, values);
            }
            let (mut later, middle) = ([[Sums::default(); BINS]; GROUP], rows.len() / 2);
            rayon::join(
                || tally(sums, bytes, &rows[..middle], values),
                || tally(&mut later, bytes, &rows[middle..], &values[middle..]),
            );
            sums.as_flattened_mut()
                .iter_mut()
                .zip(later.as_flattened())
                .for_each(|(own, later)| *own = own.plus(*later));
        });
    }

    /// The sums of all its rows, if there is any feature.
    pub fn total(&self) -> Option<Sums> {
        Some(self.0.first()?[0].iter().fold(Sums::default(), |total, &bin| total.plus(bin)))
    }

    /// Leaves the sums of the rows that `part` does not have.
    pub fn subtract(&mut self, part: &Self) {
        let (own, part) = (self.0.as_flattened_mut().as_flattened_mut(), part.0.as_flattened().as_flattened());
        vectorized(
            #[inline(always)]
            || own.iter_mut().zip(part).for_each(|(own, part)| *own = own.less(*part)),
        );
    }

    pub fn best_split(&self, bins: &Bins, total: Sums, min_leaf: f64) -> Option<Split> {
        let mut best: Option<Split> = None;
        let mut to_beat = 0.0;
        for (feature, (binned, sums)) in bins.features.iter().zip(self.0.as_flattened()).enumerate() {
            let mut left = Sums::default();
            let mut try_after = |(at, sums): (usize, &Sums)| {
                left = left.plus(*sums);
                let ([pull, curvature, copies, _], [_, rest, other_copies, _]) = (left.0, total.less(left).0);
                let (excess, spread) = (pull * total.0[1] - total.0[0] * curvature, curvature * rest * total.0[1]);
                if excess * excess > to_beat * spread
                    && copies.min(other_copies) >= min_leaf
                    && curvature.min(rest) >= LEAST_CURVATURE
                {
                    let gain = excess * excess / spread;
                    (best, to_beat) = (Some(Split { gain, feature, left, count: at + 1 }), gain * (1.0 + TIE));
                }
            };
            match binned.feature {
                Feature::Number(_) => sums[..binned.thresholds.len()].iter().enumerate().for_each(try_after),
                Feature::Levels(_) => {
                    level_order(binned, sums).into_iter().enumerate().for_each(|(at, bin)| try_after((at, &sums[bin])))
                }
            }
        }
        best
    }

    /// The split's test, whether each bin goes right, and the sums of the rows that go left.
    pub fn describe(&self, bins: &Bins, split: &Split, total: Sums) -> (Test, [bool; BINS], Sums) {
        let (binned, sums) = (&bins.features[split.feature], &self.0.as_flattened()[split.feature]);
        let columns = match &binned.feature {
            &Feature::Number(column) => {
                let test = Test::Above { column, threshold: binned.thresholds[split.count - 1] };
                return (test, std::array::from_fn(|bin| bin >= split.count), split.left);
            }
            Feature::Levels(columns) => columns.clone(),
        };
        let order = level_order(binned, sums);
        let (first, rest) = order.split_at(split.count);
        // The lighter side is the one listed, unless it holds the rarest levels, which have no bins of their own.
        let lists_first = sums[BINS - 1].copies() > 0.0 || 2.0 * split.left.copies() < total.copies();
        let (listed, left) = if lists_first { (first, total.less(split.left)) } else { (rest, split.left) };
        let (mut goes_right, mut levels): (_, Vec<u32>) =
            ([false; BINS], listed.iter().map(|&bin| binned.levels[bin]).collect());
        listed.iter().for_each(|&bin| goes_right[bin] = true);
        levels.sort_unstable();
        (Test::Among(LevelSet { columns, levels }), goes_right, left)
    }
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
fn level_order(binned: &Binned, sums: &[Sums; BINS]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..binned.levels.len()).filter(|&bin| sums[bin].copies() > 1e-9).collect();
    let step = |bin: usize| sums[bin].0[0] / (sums[bin].0[1] + LEVEL_SMOOTHING);
    order.sort_by(|&a, &b| step(a).total_cmp(&step(b)));
    order
}
