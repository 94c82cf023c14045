//! One boosting tree, grown by always splitting the leaf that gains the most.
//!
//! Only the smaller child's histogram is filled; its sibling's is the parent's less that.
//! Cost: O(nk log leaves). Invariant: each leaf's rows are one ascending run of `rows`.

use std::ops::Range;

use rayon::prelude::*;

use super::bins::{Bins, GROUP};
use super::histogram::{HALVED_ROWS, Histogram, Split, Sums};
use crate::tree::move_right;
use crate::tree::nodes::Nodes;

pub(super) struct Leaf {
    pub node: usize,
    pub run: Range<usize>,
    pub total: Sums,
    plan: Option<(Split, Histogram)>,
}

/// Holds the buffers that every tree reuses.
pub(super) struct Grower {
    bins: Bins,
    max_leaves: usize,
    min_leaf: f64,
    pub rows: Vec<u32>,
    spare_rows: [Vec<u32>; 2],
    gathered: Vec<Sums>,
    spare_histograms: Vec<Histogram>,
}

impl Grower {
    pub fn new(bins: Bins, max_leaves: usize, min_leaf: usize) -> Self {
        Self {
            bins,
            max_leaves,
            min_leaf: min_leaf as f64,
            rows: Vec::new(),
            spare_rows: Default::default(),
            gathered: Vec::new(),
            spare_histograms: Vec::new(),
        }
    }

    /// The tree for rows with these gradients, and its leaves.
    pub fn grow(&mut self, values: &[Sums]) -> (Nodes, Vec<Leaf>) {
        self.rows.clear();
        self.rows.extend(0..values.len() as u32);
        let mut nodes = Nodes::root();
        let mut histogram = self.histogram();
        histogram.fill(&self.bins, &self.rows, values);
        let total = histogram.total().unwrap_or_else(|| {
            values
                .iter()
                .fold(Sums::default(), |total, &row| total.plus(row))
        });
        let mut leaves = vec![self.leaf(
            (0, 0..values.len(), total),
            self.best_split(&histogram, total),
            histogram,
        )];
        while leaves.len() < self.max_leaves {
            let gains = leaves
                .iter()
                .enumerate()
                .filter_map(|(at, leaf)| Some((at, leaf.plan.as_ref()?.0.gain)));
            let Some((at, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            let parent = leaves.swap_remove(at);
            let is_last = leaves.len() + 2 == self.max_leaves;
            leaves.extend(
                self.split(parent, &mut nodes, values, is_last)
                    .into_iter()
                    .flatten(),
            );
        }
        self.spare_histograms.extend(
            leaves
                .iter_mut()
                .filter_map(|leaf| Some(leaf.plan.take()?.1)),
        );
        (nodes, leaves)
    }

    fn split(
        &mut self,
        parent: Leaf,
        nodes: &mut Nodes,
        values: &[Sums],
        is_last: bool,
    ) -> Option<[Leaf; 2]> {
        let Leaf {
            node,
            run,
            total,
            plan,
        } = parent;
        let (split, mut larger) = plan?;
        let (test, goes_right, left_total) = larger.describe(&self.bins, &split, total);
        let bytes = &self.bins.groups[split.feature / GROUP];
        let lane = split.feature % GROUP;
        let side = |row: u32| goes_right[usize::from(bytes[row as usize][lane])];
        let middle = run.start + partition(&mut self.rows[run.clone()], &mut self.spare_rows, side);
        let [left, right] = nodes.split(node, &test);
        let mut children = [
            (left, run.start..middle, left_total),
            (right, middle..run.end, total.less(left_total)),
        ];
        children.sort_by_key(|(_, run, _)| run.len());
        let [small, large] = children;
        if is_last {
            self.spare_histograms.push(larger);
            return Some([small, large].map(|(node, run, total)| Leaf {
                node,
                run,
                total,
                plan: None,
            }));
        }
        let mut smaller = self.histogram();
        let rows = &self.rows[small.1.clone()];
        let gather = rows
            .par_iter()
            .with_min_len(HALVED_ROWS / 4)
            .map(|&row| values[row as usize]);
        gather.collect_into_vec(&mut self.gathered);
        smaller.fill(&self.bins, rows, &self.gathered);
        let of_larger = || {
            larger.subtract(&smaller);
            self.best_split(&larger, large.2)
        };
        let (second, first) = rayon::join(of_larger, || self.best_split(&smaller, small.2));
        Some([
            self.leaf(small, first, smaller),
            self.leaf(large, second, larger),
        ])
    }

    fn best_split(&self, histogram: &Histogram, total: Sums) -> Option<Split> {
        (total.copies() >= 2.0 * self.min_leaf)
            .then(|| histogram.best_split(&self.bins, total, self.min_leaf))?
    }

    fn leaf(
        &mut self,
        (node, run, total): (usize, Range<usize>, Sums),
        split: Option<Split>,
        histogram: Histogram,
    ) -> Leaf {
        if let Some(split) = split {
            return Leaf {
                node,
                run,
                total,
                plan: Some((split, histogram)),
            };
        }
        self.spare_histograms.push(histogram);
        Leaf {
            node,
            run,
            total,
            plan: None,
        }
    }

    fn histogram(&mut self) -> Histogram {
        self.spare_histograms
            .pop()
            .unwrap_or_else(|| Histogram::new(&self.bins))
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
