//! The best split of one node on one feature.
//!
//! Ordering levels by their mean finds the best set for a number or two classes (Breiman and others, 1984). For more
//! classes every set of up to ten levels is tried, and beyond that the order of each class's share.
//! Cost: O(m) for m rows. Invariant: of splits that tie to rounding, the first wins, whatever the order of the rows.

use super::impurity::{Impurity, Measure, Row, Tally};
use super::nodes::Feature;
use super::ranks::{Key, Ranked, position_of, rank_of};
use super::scan::{LEAST_SHARE, best_cut};

const MAX_EXHAUSTIVE_LEVELS: usize = 10;

/// Gains closer than this share of a node's impurity differ only by rounding.
const TIE: f64 = 1e-12;

pub(super) struct Split {
    pub gain: f64,
    pub cut: Cut,
}

pub(super) enum Cut {
    /// The last row on the left, and the first on the right.
    Between(u32, u32),
    /// The ascending levels that go right.
    Levels(Vec<u32>),
}

/// The rows of a node, ready to be split.
pub(super) struct Node<'a> {
    pub rows: &'a [u32],
    pub values: &'a [Row],
    /// Each row's weight and weighted value.
    pub pairs: &'a [[f64; 2]],
    pub total: &'a Tally,
    /// Weight × impurity.
    pub mass: f64,
    pub measure: Measure,
    pub min_leaf: f64,
}

#[derive(Default)]
pub(super) struct Sorting {
    keys: Vec<Key>,
    spare: Vec<Key>,
}

impl Node<'_> {
    /// Whether `gain` is better than `best` by more than rounding.
    pub fn beats(&self, gain: f64, best: Option<f64>) -> bool {
        best.is_none_or(|best| gain > best + TIE * self.mass)
    }

    pub fn best_on(&self, ranked: &Ranked, Sorting { keys, spare }: &mut Sorting) -> Option<Split> {
        if let Feature::Levels(_) = ranked.feature {
            return self.best_levels(ranked);
        }
        let keys = ranked.sort(self.rows, keys, spare);
        let (gain, at) = match (self.measure, &self.total.sums[..]) {
            (None, &[sum]) => self.scan_sums(keys, sum, 1.0),
            // For two classes, Gini's index is twice the variance of the label.
            (Some(Impurity::Gini), &[_, sum]) => self.scan_sums(keys, sum, 2.0),
            _ => self.scan_tallies(keys),
        }?;
        Some(Split { gain, cut: Cut::Between(self.rows[position_of(keys[at])], self.rows[position_of(keys[at + 1])]) })
    }

    fn admits(&self, copies: f64, weight: f64) -> bool {
        let fills_both = (copies >= self.min_leaf) & (self.total.copies - copies >= self.min_leaf);
        fills_both & (self.total.weight - weight > LEAST_SHARE * self.total.weight)
    }

    /// The best (gain, last position on the left), for a gain of `factor` × the fall in the sum of squares.
    fn scan_sums(&self, keys: &[Key], total_sum: f64, factor: f64) -> Option<(f64, usize)> {
        let (mut first, mut last, scale) = (0, keys.len() - 1, factor / self.total.weight);
        let copies = |at: usize| self.values[position_of(keys[at])].copies;
        let (mut on_left, mut on_right) = (copies(first), copies(last));
        while on_left < self.min_leaf && first < last {
            first += 1;
            on_left += copies(first);
        }
        while on_right < self.min_leaf && first < last {
            last -= 1;
            on_right += copies(last);
        }
        let best = best_cut(keys, self.pairs, [self.total.weight, total_sum], first..last, TIE * self.mass / scale);
        best.map(|(value, at)| (scale * value, at))
    }

    fn scan_tallies(&self, keys: &[Key]) -> Option<(f64, usize)> {
        let (mut left, mut best) = (Tally::empty(self.total.sums.len()), None);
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

    fn best_levels(&self, ranked: &Ranked) -> Option<Split> {
        let (width, mut by_level) = (self.total.sums.len(), std::collections::BTreeMap::new());
        for (&row, &value) in self.rows.iter().zip(self.values) {
            by_level.entry(ranked.ranks[row as usize]).or_insert_with(|| Tally::empty(width)).add_row(value);
        }
        let (levels, tallies): (Vec<u32>, Vec<Tally>) = by_level.into_iter().unzip();
        let (gain, on_left) = if width > 2 && levels.len() <= MAX_EXHAUSTIVE_LEVELS {
            self.try_every_set(&tallies)
        } else {
            self.try_orders(&tallies)
        }?;
        let left_weight: f64 =
            tallies.iter().zip(&on_left).filter(|(_, is_left)| **is_left).map(|(tally, _)| tally.weight).sum();
        let left_is_lighter = 2.0 * left_weight < self.total.weight;
        let lighter = levels.into_iter().zip(on_left).filter(|&(_, is_left)| is_left == left_is_lighter);
        Some(Split { gain, cut: Cut::Levels(lighter.map(|(level, _)| level).collect()) })
    }

    fn try_every_set(&self, tallies: &[Tally]) -> Option<(f64, Vec<bool>)> {
        let mut best = None;
        for set in 1..1_usize << (tallies.len() - 1) {
            let (mut left, holds) = (Tally::empty(self.total.sums.len()), |at: usize| set >> at & 1 == 1);
            (0..tallies.len()).filter(|&at| holds(at)).for_each(|at| left.add(&tallies[at]));
            self.consider(&left, &mut best, || (0..tallies.len()).map(holds).collect());
        }
        best
    }

    fn try_orders(&self, tallies: &[Tally]) -> Option<(f64, Vec<bool>)> {
        let (width, mut best) = (self.total.sums.len(), None);
        let order_by = |class: usize| {
            let (mut order, mean): (Vec<usize>, _) =
                ((0..tallies.len()).collect(), |at: usize| tallies[at].sums[class] / tallies[at].weight);
            order.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
            order
        };
        for class in usize::from(width == 2)..width {
            let mut left = Tally::empty(width);
            for (count, at) in (1..tallies.len()).zip(order_by(class)) {
                left.add(&tallies[at]);
                self.consider(&left, &mut best, || (class, count));
            }
        }
        let ((gain, (class, count)), mut on_left) = (best?, vec![false; tallies.len()]);
        order_by(class).into_iter().take(count).for_each(|at| on_left[at] = true);
        Some((gain, on_left))
    }
}
