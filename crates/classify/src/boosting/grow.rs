//! One boosting tree, grown by always splitting the leaf that scores the most.
//!
//! Only the smaller child's histogram is filled; its sibling's is the parent's less that.
//! Cost: O(nk log leaves). Invariant: each leaf's rows are one ascending run of each list of rows.

use std::ops::Range;

use rand::Rng;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::bins::GROUP;
use super::histogram::{HALVED_ROWS, Histogram, Sums};
use super::split::{Split, Splitter};
use crate::tree::move_right;
use crate::tree::nodes::Nodes;

/// Two histograms of this many bins take long enough to be searched side by side.
const PARALLEL_BINS: usize = 1 << 12;

pub(super) struct Leaf {
    pub node: usize,
    /// Its place in each of [`Grower::rows`].
    pub runs: [Range<usize>; 2],
    pub total: Sums,
    plan: Option<(Split, Histogram)>,
}

/// Holds the buffers that every tree reuses.
#[derive(Default)]
pub(super) struct Grower {
    /// The rows that the tree is fitted to, and those that only follow it: unsampled or held out.
    pub rows: [Vec<u32>; 2],
    spare_rows: [Vec<u32>; 2],
    gathered: Vec<Sums>,
    spare_histograms: Vec<Histogram>,
}

impl Grower {
    /// The tree for its rows, which have these gradients, and its leaves.
    pub fn grow(
        &mut self,
        splitter: Splitter<'_>,
        values: &[Sums],
        generator: &mut Xoshiro256PlusPlus,
    ) -> (Nodes, Vec<Leaf>) {
        let mut nodes = Nodes::root();
        let runs = self.rows.each_ref().map(|rows| 0..rows.len());
        let histogram = self.histogram(splitter, runs[0].clone(), values);
        let total = match splitter.bins.features.len() {
            0 => self.rows[0].iter().fold(Sums::default(), |total, &row| {
                total.plus(values[row as usize])
            }),
            _ => Sums::total(histogram.of_feature(splitter.bins, 0)),
        };
        let split = splitter.best_split(&histogram, total, generator.next_u64());
        let mut leaves = vec![Leaf {
            node: 0,
            runs,
            total,
            plan: self.plan(split, histogram),
        }];
        while leaves.len() < splitter.settings.leaves {
            core_linalg::checkpoint();
            let scores = leaves
                .iter()
                .enumerate()
                .filter_map(|(at, leaf)| Some((at, leaf.plan.as_ref()?.0.score)));
            let Some((at, _)) = scores.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            let mut parent = leaves.swap_remove(at);
            let (split, histogram) = parent.plan.take().expect("it had a score");
            let mut children = self.divide(splitter, &parent, &split, &histogram, &mut nodes);
            if leaves.len() + 2 == splitter.settings.leaves {
                self.spare_histograms.push(histogram);
            } else {
                self.plan_children(splitter, &mut children, histogram, values, generator);
            }
            leaves.extend(children);
        }
        self.spare_histograms.extend(
            leaves
                .iter_mut()
                .filter_map(|leaf| Some(leaf.plan.take()?.1)),
        );
        (nodes, leaves)
    }

    /// Splits a leaf and its rows. The child with fewer comes first.
    fn divide(
        &mut self,
        splitter: Splitter<'_>,
        parent: &Leaf,
        split: &Split,
        histogram: &Histogram,
        nodes: &mut Nodes,
    ) -> [Leaf; 2] {
        let (test, goes_right, left_total) = splitter.describe(histogram, split, parent.total);
        let bytes = &splitter.bins.groups[split.feature / GROUP][..];
        let lane = split.feature % GROUP;
        let side = |row: u32| goes_right[usize::from(bytes[row as usize][lane])];
        let middles = [0, 1].map(|list| {
            let run = parent.runs[list].clone();
            run.start + partition(&mut self.rows[list][run], &mut self.spare_rows, side)
        });
        let [left, right] = nodes.split(parent.node, &test);
        let mut children = [
            Leaf {
                node: left,
                runs: [0, 1].map(|list| parent.runs[list].start..middles[list]),
                total: left_total,
                plan: None,
            },
            Leaf {
                node: right,
                runs: [0, 1].map(|list| middles[list]..parent.runs[list].end),
                total: parent.total.less(left_total),
                plan: None,
            },
        ];
        children.sort_by_key(|child| child.runs[0].len());
        children
    }

    /// Finds each child's best split, given its parent's histogram.
    fn plan_children(
        &mut self,
        splitter: Splitter<'_>,
        [small, large]: &mut [Leaf; 2],
        mut larger: Histogram,
        values: &[Sums],
        generator: &mut Xoshiro256PlusPlus,
    ) {
        let smaller = self.histogram(splitter, small.runs[0].clone(), values);
        let seeds = [generator.next_u64(), generator.next_u64()];
        let of_smaller = || splitter.best_split(&smaller, small.total, seeds[0]);
        let mut of_larger = || {
            larger.subtract(&smaller);
            splitter.best_split(&larger, large.total, seeds[1])
        };
        let splits = if smaller.size() < PARALLEL_BINS {
            (of_larger(), of_smaller())
        } else {
            rayon::join(of_larger, of_smaller)
        };
        large.plan = self.plan(splits.0, larger);
        small.plan = self.plan(splits.1, smaller);
    }

    /// A leaf that cannot be split gives its histogram back.
    fn plan(&mut self, split: Option<Split>, histogram: Histogram) -> Option<(Split, Histogram)> {
        if split.is_none() {
            self.spare_histograms.push(histogram);
            return None;
        }
        split.map(|split| (split, histogram))
    }

    /// The histogram of a run of the fitted rows.
    fn histogram(
        &mut self,
        splitter: Splitter<'_>,
        run: Range<usize>,
        values: &[Sums],
    ) -> Histogram {
        let mut histogram = self
            .spare_histograms
            .pop()
            .unwrap_or_else(|| Histogram::new(splitter.bins));
        let rows = &self.rows[0][run];
        if rows.len() == values.len() {
            histogram.fill(splitter.bins, rows, values);
            return histogram;
        }
        let value = |&row: &u32| values[row as usize];
        if rows.len() < HALVED_ROWS {
            self.gathered.clear();
            self.gathered.extend(rows.iter().map(value));
        } else {
            rows.par_iter()
                .with_min_len(HALVED_ROWS / 4)
                .map(value)
                .collect_into_vec(&mut self.gathered);
        }
        histogram.fill(splitter.bins, rows, &self.gathered);
        histogram
    }
}

/// [`move_right`], on two halves at once when the rows are many.
fn partition(
    rows: &mut [u32],
    [spare, other]: &mut [Vec<u32>; 2],
    goes_right: impl Fn(u32) -> bool + Sync,
) -> usize {
    if rows.len() < HALVED_ROWS {
        return move_right(rows, spare, goes_right);
    }
    let middle = rows.len() / 2;
    let (early, late) = rows.split_at_mut(middle);
    let (first, second) = rayon::join(
        || move_right(early, spare, &goes_right),
        || move_right(late, other, &goes_right),
    );
    // The first half's right rows are still in its spare list.
    rows.copy_within(middle..middle + second, first);
    rows[first + second..middle + second].copy_from_slice(&spare[..middle - first]);
    first + second
}
