//! The best split of one node on one feature.
//!
//! Missing numbers are tried on each side of every threshold, and alone against the rest.
//! Ordering levels by their mean finds the best set for a number or two classes (Breiman and others, 1984). For more
//! classes every set of up to ten levels is tried, and beyond that the order of each class's share.
//! A column of many levels is charged what it would [gain by chance](crate::level_bias).
//! Cost: O(m) for m rows. Invariant: of splits that tie to rounding, the first wins, whatever the order of the rows.

use super::impurity::{Impurity, Measure, Row, Tally};
use super::nodes::Missing;
use super::ranks::{Key, Ranked, position_of, rank_of};
use super::scan::{LEAST_SHARE, best_cut};
use crate::level_bias::{FEW_LEVELS, gain_by_chance};

/// Ten levels have 511 splits, and each further level doubles them.
const MAX_EXHAUSTIVE_LEVELS: usize = 10;

/// How far a split of many levels must pass chance. A tree tries hundreds of nodes, and pruning would be the last to undo one.
const LEVEL_DEVIATIONS: f64 = 2.5;
/// Gains closer than this share of a node's impurity differ only by rounding.
const TIE: f64 = 1e-12;

pub(super) struct Split {
    pub gain: f64,
    pub cut: Cut,
}

pub(super) enum Cut {
    /// The last row on the left and the first on the right. Unless `missing` is learned, it is settled later.
    Between {
        below: u32,
        above: u32,
        missing: Missing,
    },
    /// Missing numbers go right, and all others left.
    Presence,
    /// The ascending levels that go right.
    Levels(Vec<u32>),
}

/// The rows of a node, ready to be split.
pub(super) struct Node<'a> {
    pub rows: &'a [u32],
    pub values: &'a [Row],
    /// Each row's weight and weighted value.
    pub pairs: &'a [[f64; 2]],
    /// See [`Features::observations`](super::ranks::Features::observations).
    pub observations: &'a [f64],
    pub total: &'a Tally,
    pub weighted_impurity: f64,
    pub measure: Measure,
    pub min_leaf: f64,
}

#[derive(Default)]
pub(super) struct SearchBuffers {
    keys: Vec<Key>,
    spare: Vec<Key>,
    level_tallies: Vec<Tally>,
}

impl Node<'_> {
    /// Whether `gain` is better than `best` by more than rounding.
    pub fn beats(&self, gain: f64, best: Option<f64>) -> bool {
        best.is_none_or(|best| gain > best + TIE * self.weighted_impurity)
    }

    pub fn best_on(&self, ranked: &Ranked, buffers: &mut SearchBuffers) -> Option<Split> {
        let SearchBuffers {
            keys,
            spare,
            level_tallies,
        } = buffers;
        let keys = ranked.sort(self.rows, keys, spare);
        if ranked.is_categorical {
            return self.best_levels(keys, level_tallies, ranked.largest as usize >= FEW_LEVELS);
        }
        let present = match ranked.missing_rank {
            Some(missing) => keys.partition_point(|&key| rank_of(key) < missing),
            None => keys.len(),
        };
        if present == keys.len() {
            let (gain, at) = self.scan(keys)?;
            return Some(Split {
                gain,
                cut: self.cut_after(keys, at, Missing::DefaultLeft),
            });
        }
        self.best_with_missing(keys, present, spare)
    }

    /// The best split of sorted rows, of which only the first `present` have a number.
    fn best_with_missing(
        &self,
        keys: &[Key],
        present: usize,
        rotated: &mut Vec<Key>,
    ) -> Option<Split> {
        let missing_right = self.scan(keys).map(|(gain, at)| {
            let cut = if at + 1 == present {
                Cut::Presence
            } else {
                self.cut_after(keys, at, Missing::LearnedRight)
            };
            Split { gain, cut }
        });
        rotated.clear();
        rotated.extend(keys[present..].iter().chain(&keys[..present]));
        if let Some((gain, at)) = self.scan(rotated)
            && self.beats(gain, missing_right.as_ref().map(|split| split.gain))
        {
            let parts_missing = at + 1 == keys.len() - present;
            let cut = if parts_missing {
                Cut::Presence
            } else {
                self.cut_after(rotated, at, Missing::LearnedLeft)
            };
            return Some(Split { gain, cut });
        }
        missing_right
    }

    fn cut_after(&self, keys: &[Key], at: usize, missing: Missing) -> Cut {
        Cut::Between {
            below: self.rows[position_of(keys[at])],
            above: self.rows[position_of(keys[at + 1])],
            missing,
        }
    }

    /// The best (gain, last position on the left) of rows in this order.
    fn scan(&self, keys: &[Key]) -> Option<(f64, usize)> {
        match (self.measure, &self.total.sums[..]) {
            (None, &[sum]) => self.scan_sums(keys, sum, 1.0),
            // For two classes, Gini's index is twice the variance of the label.
            (Some(Impurity::Gini), &[_, sum]) => self.scan_sums(keys, sum, 2.0),
            _ => self.scan_tallies(keys),
        }
    }

    fn admits(&self, copies: f64, weight: f64) -> bool {
        let fills_both = (copies >= self.min_leaf) & (self.total.copies - copies >= self.min_leaf);
        fills_both & (self.total.weight - weight > LEAST_SHARE * self.total.weight)
    }

    /// As [`Node::scan`], for a gain of `factor` × the fall in the sum of squares.
    fn scan_sums(&self, keys: &[Key], total_sum: f64, factor: f64) -> Option<(f64, usize)> {
        let copies = |at: usize| self.values[position_of(keys[at])].copies;
        let mut first = 0;
        let mut last = keys.len() - 1;
        let mut on_left = copies(first);
        let mut on_right = copies(last);
        while on_left < self.min_leaf && first < last {
            first += 1;
            on_left += copies(first);
        }
        while on_right < self.min_leaf && first < last {
            last -= 1;
            on_right += copies(last);
        }
        let scale = factor / self.total.weight;
        let tie = TIE * self.weighted_impurity / scale;
        let (value, at) = best_cut(
            keys,
            self.pairs,
            [self.total.weight, total_sum],
            first..last,
            tie,
        )?;
        Some((scale * value, at))
    }

    fn scan_tallies(&self, keys: &[Key]) -> Option<(f64, usize)> {
        let mut left = Tally::empty(self.total.sums.len());
        let mut best = None;
        for (at, pair) in keys.windows(2).enumerate() {
            left.add_row(self.values[position_of(pair[0])]);
            if rank_of(pair[0]) != rank_of(pair[1]) {
                self.consider(&left, &mut best, || at);
            }
        }
        best
    }

    fn consider<T>(&self, left: &Tally, best: &mut Option<(f64, T)>, describe: impl FnOnce() -> T) {
        if self.admits(left.copies, left.weight) {
            let gain = self.total.gain(left, self.measure);
            if self.beats(gain, best.as_ref().map(|best| best.0)) {
                *best = Some((gain, describe()));
            }
        }
    }

    /// The best set of levels, given the rows in order of level. Only the node's levels cost anything.
    fn best_levels(&self, keys: &[Key], tallies: &mut Vec<Tally>, has_many: bool) -> Option<Split> {
        let width = self.total.sums.len();
        let mut levels = Vec::new();
        for run in keys.chunk_by(|&a, &b| rank_of(a) == rank_of(b)) {
            if levels.len() == tallies.len() {
                tallies.push(Tally::empty(width));
            }
            let tally = &mut tallies[levels.len()];
            tally.clear();
            run.iter()
                .for_each(|&key| tally.add_row(self.values[position_of(key)]));
            levels.push(rank_of(run[0]));
        }
        let tallies = &tallies[..levels.len()];
        let (gain, on_left) = if width > 2 && levels.len() <= MAX_EXHAUSTIVE_LEVELS {
            self.try_every_set(tallies)
        } else {
            self.try_orders(tallies)
        }?;
        let gain = gain
            - if has_many {
                self.chance_gain(keys, tallies)
            } else {
                0.0
            };
        if has_many && gain < 0.0 {
            return None;
        }
        let left_weight: f64 = tallies
            .iter()
            .zip(&on_left)
            .filter(|(_, is_left)| **is_left)
            .map(|(tally, _)| tally.weight)
            .sum();
        let left_is_lighter = 2.0 * left_weight < self.total.weight;
        let lighter = levels
            .into_iter()
            .zip(on_left)
            .filter(|&(_, is_left)| is_left == left_is_lighter);
        Some(Split {
            gain,
            cut: Cut::Levels(lighter.map(|(level, _)| level).collect()),
        })
    }

    /// What the best set of these levels would gain if they did not matter. The noise is measured within the levels.
    fn chance_gain(&self, keys: &[Key], tallies: &[Tally]) -> f64 {
        let (within, share) = match self.measure {
            Some(Impurity::UnweightedGini) => return 0.0,
            Some(impurity) => (
                tallies
                    .iter()
                    .map(|tally| tally.weight * impurity.of(&tally.sums))
                    .sum(),
                self.share_of_one_order(),
            ),
            None => (
                self.weighted_impurity
                    - tallies
                        .iter()
                        .map(|tally| tally.sums[0].powi(2) / tally.weight)
                        .sum::<f64>(),
                1.0,
            ),
        };
        // The weight that fitting a level's mean uses up: 1, or more if its rows were repeated by a bootstrap.
        let squared_weight = |&key: &Key| {
            self.values[position_of(key)].weight.powi(2)
                / self.observations[self.rows[position_of(key)] as usize]
        };
        let runs = keys.chunk_by(|&a, &b| rank_of(a) == rank_of(b));
        let used: f64 = runs
            .zip(tallies)
            .map(|(run, tally)| run.iter().map(squared_weight).sum::<f64>() / tally.weight)
            .sum();
        let per_level = used / tallies.len() as f64;
        // With about a row to a level nothing is left to measure the noise by, so the node's own variance counts for one more row.
        let variance = self.weighted_impurity / (self.total.weight - per_level);
        let left_over = self.total.weight - used + per_level;
        let noise = (within.max(0.0) + per_level * variance) / left_over;
        // That estimate has an error of its own, as the denominator of an F ratio has.
        let deviations = LEVEL_DEVIATIONS * (1.0 + used / left_over).sqrt();
        share * noise * per_level * gain_by_chance(tallies.len() as f64 - 1.0, deviations)
    }

    /// The share of the classes' variance that ordering the levels by one class can capture.
    fn share_of_one_order(&self) -> f64 {
        let present = || self.total.sums.iter().filter(|&&weight| weight > 0.0);
        let variances = || present().map(|weight| weight * (self.total.weight - weight));
        let classes = present().count() as f64;
        variances().fold(0.0, f64::max) / variances().sum::<f64>() * classes / (classes - 1.0)
    }

    fn try_every_set(&self, tallies: &[Tally]) -> Option<(f64, Vec<bool>)> {
        let mut best = None;
        let mut left = Tally::empty(self.total.sums.len());
        for set in 1..1_usize << (tallies.len() - 1) {
            let holds = |at: usize| set >> at & 1 == 1;
            left.clear();
            (0..tallies.len())
                .filter(|&at| holds(at))
                .for_each(|at| left.add(&tallies[at]));
            self.consider(&left, &mut best, || (0..tallies.len()).map(holds).collect());
        }
        best
    }

    fn try_orders(&self, tallies: &[Tally]) -> Option<(f64, Vec<bool>)> {
        let width = self.total.sums.len();
        let mut best = None;
        let mut best_order = Vec::new();
        let mut left = Tally::empty(width);
        // Of two classes, either one's order is the other's reversed.
        for class in usize::from(width == 2)..width {
            let means = tallies.iter().map(|tally| tally.sums[class] / tally.weight);
            let mut order: Vec<(usize, f64)> = means.enumerate().collect();
            order.sort_by(|a, b| a.1.total_cmp(&b.1));
            left.clear();
            for (count, &(at, _)) in (1..tallies.len()).zip(&order) {
                left.add(&tallies[at]);
                self.consider(&left, &mut best, || (class, count));
            }
            if best.is_some_and(|(_, (best_class, _))| best_class == class) {
                best_order = order;
            }
        }
        let (gain, (_, count)) = best?;
        let mut on_left = vec![false; tallies.len()];
        best_order[..count]
            .iter()
            .for_each(|&(at, _)| on_left[at] = true);
        Some((gain, on_left))
    }
}
