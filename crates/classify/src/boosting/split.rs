//! The best split that a leaf's histogram shows.
//!
//! A leaf with sums G and H takes the value G/(H + λ), and a split gains the rise in ΣG²/(H + λ). A split's score is the root of
//! its gain, plus any noise. Cost: O(bins). Invariant: of splits that tie to rounding, the first wins.

use std::sync::LazyLock;

use core_linalg::vectorized;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::bins::{BINS, Binned, Bins};
use super::histogram::{Histogram, Sums};
use super::settings::Settings;
use crate::level_bias::{FEW_LEVELS, gain_by_chance};
use crate::tree::nodes::{ALL_PRESENT, Missing, Test};

/// A leaf with less curvature than this would take a wild step.
pub(super) const LEAST_CURVATURE: f64 = 1e-3;
/// Levels are ordered by their excess gradient over H + this, so that a rare one does not go to an end by chance.
const LEVEL_SMOOTHING: f64 = 2.0;
/// How far a split of many levels must pass chance. One that does so by luck takes only a small step.
const LEVEL_DEVIATIONS: f64 = 1.0;
/// Scores this close, relatively, differ only by rounding.
const TIE: f64 = 1e-10;
/// A bin with fewer copies than this is empty, but for what rounding left when a sibling was subtracted.
const EMPTY: f64 = 1e-9;

/// Uniform numbers of mean 0 and variance 1. A scan takes a stretch from a random place, which is far quicker than drawing.
static NOISE: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
    (0..8 * BINS)
        .map(|_| 3_f64.sqrt() * generator.random_range(-1.0..1.0))
        .collect()
});

pub(super) struct Split {
    pub score: f64,
    pub feature: usize,
    left: Sums,
    cut: Cut,
}

#[derive(Clone, Copy)]
enum Cut {
    /// This many bins, in the feature's order, go left. Any missing numbers go right.
    After(usize),
    /// The same, with the missing numbers on the left.
    AfterMissingAnd(usize),
}

/// What the searches of one tree share.
#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    pub bins: &'a Bins,
    pub settings: &'a Settings,
    /// The gain that one degree of freedom of noise brings, σ².
    pub variance: f64,
}

/// The search of one leaf.
struct Search<'a> {
    splitter: Splitter<'a>,
    total: Sums,
    generator: Xoshiro256PlusPlus,
    best: Option<Split>,
    /// The gradient, curvature and copies on the left of each cut, and the copies in the bin just before it.
    lefts: [[f64; BINS]; 4],
    scores: [i64; BINS],
}

impl Splitter<'_> {
    pub fn best_split(self, histogram: &Histogram, total: Sums, seed: u64) -> Option<Split> {
        if total.copies() < 2.0 * self.settings.min_leaf as f64 {
            return None;
        }
        let mut search = Search {
            splitter: self,
            total,
            generator: Xoshiro256PlusPlus::seed_from_u64(seed),
            best: None,
            lefts: [[0.0; BINS]; 4],
            scores: [0; BINS],
        };
        let features = self.bins.features.len();
        let mut wanted = (self.settings.column_share * features as f64).ceil() as usize;
        for feature in 0..features {
            // Each is taken with the chance that leaves every set of that size equally likely.
            if search.generator.random_range(0..features - feature) < wanted {
                wanted -= 1;
                search.try_feature(feature, histogram.of_feature(self.bins, feature));
            }
        }
        search.best
    }

    /// The split's test, whether each bin goes right, and the sums of the rows that go left.
    pub fn describe(
        self,
        histogram: &Histogram,
        split: &Split,
        total: Sums,
    ) -> (Test<'static>, [bool; BINS], Sums) {
        let column = split.feature;
        let sums = histogram.of_feature(self.bins, column);
        let (Cut::After(count) | Cut::AfterMissingAnd(count)) = split.cut;
        let (thresholds, has_missing) = match &self.bins.features[column] {
            Binned::Number {
                thresholds,
                has_missing,
            } => (thresholds, *has_missing),
            Binned::Levels(levels) => return describe_levels(split, count, levels, sums, total),
        };
        let spare_bin = thresholds.len() + 1;
        let missing = match split.cut {
            Cut::AfterMissingAnd(_) => Missing::LearnedLeft,
            _ if has_missing && sums[spare_bin].copies() > EMPTY => Missing::LearnedRight,
            _ => Missing::to_heavier(split.left.copies(), total.less(split.left).copies()),
        };
        // A cut after the leaf's last number parts the rows that have one from those that do not.
        let parts_missing = sums[count..spare_bin]
            .iter()
            .all(|bin| bin.copies() <= EMPTY);
        let count = if parts_missing { spare_bin } else { count };
        let goes_right = std::array::from_fn(|bin| {
            if bin == spare_bin {
                missing.goes_right()
            } else {
                bin >= count
            }
        });
        let threshold = thresholds.get(count - 1).copied().unwrap_or(ALL_PRESENT);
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

impl Search<'_> {
    fn try_feature(&mut self, feature: usize, sums: &[Sums]) {
        // A number that fills every bin has no spare one, but no cut follows its last either.
        let (&spare, sums) = sums.split_last().expect("every feature has a bin");
        match &self.splitter.bins.features[feature] {
            Binned::Number { has_missing, .. } => {
                self.scan(feature, Sums::default(), sums, 0.0, Cut::After);
                if *has_missing && spare.copies() > EMPTY {
                    self.scan(feature, spare, sums, 0.0, Cut::AfterMissingAnd);
                }
            }
            Binned::Levels(levels) => {
                let ordered: Vec<Sums> = level_order(sums, self.total)
                    .into_iter()
                    .map(|bin| sums[bin])
                    .collect();
                let degrees = if levels.len() > FEW_LEVELS {
                    ordered.len() as f64 - 1.0
                } else {
                    0.0
                };
                self.scan(
                    feature,
                    Sums::default(),
                    &ordered,
                    self.splitter.variance * gain_by_chance(degrees, LEVEL_DEVIATIONS),
                    Cut::After,
                );
            }
        }
    }

    /// Considers the cut after each of these bins, with `start` on the left of them all, and `discount` off its gain.
    fn scan(
        &mut self,
        feature: usize,
        start: Sums,
        bins: &[Sums],
        discount: f64,
        cut: fn(usize) -> Cut,
    ) {
        let Settings {
            l2,
            min_leaf,
            split_noise,
            ..
        } = *self.splitter.settings;
        let min_leaf = min_leaf as f64 - EMPTY;
        let Sums([total_gradient, total_curvature, total_copies, _]) = self.total;
        let unsplit = total_gradient.powi(2) / (total_curvature + l2);
        let to_beat = unsplit * (1.0 + TIE) + discount;
        let noise = &NOISE[self.generator.random_range(0..NOISE.len() - BINS)..][..bins.len()];
        let noise_size = split_noise * self.splitter.variance.sqrt();
        let [gradients, curvatures, copies, added] = &mut self.lefts;
        let scores = &mut self.scores;
        let largest = vectorized(
            #[inline(always)]
            || {
                // With the length known here, neither loop checks its bounds.
                let count = bins.len().min(noise.len()).min(BINS);
                let mut left = start;
                for (at, &bin) in bins[..count].iter().enumerate() {
                    left = left.plus(bin);
                    gradients[at] = left.gradient();
                    curvatures[at] = left.curvature();
                    copies[at] = left.copies();
                    added[at] = bin.copies();
                }
                // The bits of positive numbers compare as they do, and a maximum of integers vectorises.
                let mut largest = -1;
                for at in 0..count {
                    let right_gradient = total_gradient - gradients[at];
                    let right_curvature = total_curvature - curvatures[at];
                    let [on_left, on_right] = [curvatures[at] + l2, right_curvature + l2];
                    let fit = (gradients[at].powi(2) * on_right + right_gradient.powi(2) * on_left)
                        / (on_left * on_right);
                    let is_cut = (fit > to_beat)
                        & (added[at] > EMPTY)
                        & (copies[at] >= min_leaf)
                        & (total_copies - copies[at] >= min_leaf)
                        & (curvatures[at] >= LEAST_CURVATURE)
                        & (right_curvature >= LEAST_CURVATURE);
                    let score = (fit - to_beat).sqrt() + noise_size * noise[at];
                    scores[at] = score.to_bits() as i64 | (i64::from(is_cut) - 1);
                    largest = largest.max(scores[at]);
                }
                largest
            },
        );
        let score = f64::from_bits(largest as u64);
        if largest < 0
            || self
                .best
                .as_ref()
                .is_some_and(|best| score <= best.score * (1.0 + TIE))
        {
            return;
        }
        let least = (score * (1.0 - TIE)).to_bits() as i64;
        self.best = scores[..bins.len()]
            .iter()
            .position(|&score| score >= least)
            .map(|at| Split {
                score,
                feature,
                left: Sums([gradients[at], curvatures[at], copies[at], 0.0]),
                cut: cut(at + 1),
            });
    }
}

/// [`Splitter::describe`] for a split after the first `count` levels in their order.
fn describe_levels(
    split: &Split,
    count: usize,
    level_of_bin: &[u32],
    sums: &[Sums],
    total: Sums,
) -> (Test<'static>, [bool; BINS], Sums) {
    let order = level_order(&sums[..level_of_bin.len()], total);
    let (first, rest) = order.split_at(count);
    // The lighter side is the one listed, so that a level which the leaf never saw follows the majority.
    let (listed, left) = if 2.0 * split.left.copies() < total.copies() {
        (first, total.less(split.left))
    } else {
        (rest, split.left)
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

/// The bins that hold rows, by how far their steps are from the leaf's.
fn level_order(sums: &[Sums], total: Sums) -> Vec<usize> {
    let step = total.gradient() / total.curvature().max(LEAST_CURVATURE);
    let excess = |bin: &Sums| {
        (bin.gradient() - step * bin.curvature()) / (bin.curvature() + LEVEL_SMOOTHING)
    };
    let present = sums
        .iter()
        .enumerate()
        .filter(|(_, bin)| bin.copies() > EMPTY);
    let mut keys: Vec<(u64, usize)> = present
        .map(|(at, bin)| (core_linalg::ordered_bits(excess(bin)), at))
        .collect();
    keys.sort_unstable();
    keys.into_iter().map(|(_, at)| at).collect()
}
