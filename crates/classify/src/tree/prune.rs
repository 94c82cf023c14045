//! Cost-complexity pruning: cut, again and again, the branch that saves the least training error for each of its leaves.
//!
//! The error is the squared error of the number or of the probabilities, or the misclassified weight.
//! Cost: O(nodes × depth).
//! Invariant: each tree on the way minimises error + α × leaves for some α, and holds all the later ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::nodes::Nodes;
use super::tallied::TalliedTree;
use super::tallies::Tallies;

/// Values of α closer than this, relatively, differ only by the rounding of the sums behind them.
const TIE: f64 = 1e-10;

/// The training error that pruning a tree for classes weighs against its leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PruneBy {
    /// The Brier score, which values a split that changes the risk even if the commonest class stays the same.
    Brier,
    /// The misclassified weight, as in rpart and the textbooks.
    ErrorRate,
}

/// One subtree on the pruning path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PruningStep {
    /// The least price of a leaf at which this subtree is the best.
    pub alpha: f64,
    /// Its number of leaves.
    pub leaves: usize,
}

pub(super) struct Pruning<'a> {
    tree: &'a TalliedTree,
    /// Each node that is cut, in order, with the tree that results.
    cuts: Vec<(usize, PruningStep)>,
}

impl<'a> Pruning<'a> {
    pub fn of(tree: &'a TalliedTree, loss: PruneBy) -> Self {
        let count = tree.nodes.count();
        // The error that the splits at and below each node save, and their number.
        let mut saved = vec![0.0; count];
        let mut splits = vec![0_usize; count];
        let mut parents = vec![None; count];
        for node in (0..count).rev() {
            if let Some([left, right]) = tree.nodes.children(node) {
                saved[node] = saving(tree, loss, node, [left, right]) + saved[left] + saved[right];
                splits[node] = 1 + splits[left] + splits[right];
                parents[left] = Some(node);
                parents[right] = Some(node);
            }
        }
        // The bits of numbers that are not negative compare as the numbers do.
        let price = |saved: f64, splits: usize| (saved.max(0.0) / splits as f64).abs().to_bits();
        // Of branches at one price the deepest goes first, however the nodes happen to be numbered.
        let mut by_depth = vec![0];
        let mut queue = BinaryHeap::new();
        let mut cuts = Vec::new();
        for place in 0..count {
            let node = by_depth[place];
            by_depth.extend(tree.nodes.children(node).into_iter().flatten());
            if splits[node] > 0 {
                queue.push((Reverse(price(saved[node], splits[node])), place));
            }
        }
        while let Some((Reverse(alpha), place)) = queue.pop() {
            let node = by_depth[place];
            let ancestors = || std::iter::successors(parents[node], |&above| parents[above]);
            if ancestors().any(|above| splits[above] == 0) {
                continue;
            }
            // A cut only raises the prices above it, so they can be brought up to date as they come to the front.
            if price(saved[node], splits[node]) > alpha {
                queue.push((Reverse(price(saved[node], splits[node])), place));
                continue;
            }
            let lost_splits = std::mem::take(&mut splits[node]);
            for above in ancestors() {
                saved[above] -= saved[node];
                splits[above] -= lost_splits;
            }
            cuts.push((
                node,
                PruningStep {
                    alpha: f64::from_bits(alpha),
                    leaves: splits[0] + 1,
                },
            ));
        }
        Self { tree, cuts }
    }

    pub fn path(&self) -> Vec<PruningStep> {
        let whole = PruningStep {
            alpha: 0.0,
            leaves: self.tree.nodes.leaves(),
        };
        let steps: Vec<PruningStep> = [whole]
            .into_iter()
            .chain(self.cuts.iter().map(|(_, step)| *step))
            .collect();
        steps
            .chunk_by(|a, b| b.alpha <= a.alpha * (1.0 + TIE))
            .map(|tied| tied[tied.len() - 1])
            .collect()
    }

    /// The largest tree on the way that has at most this many leaves, or else the root alone.
    pub fn at_most(&self, leaves: usize) -> (Nodes, Tallies) {
        let mut is_cut = vec![false; self.tree.nodes.count()];
        if self.tree.nodes.leaves() > leaves {
            let before_the_last = self.cuts.partition_point(|(_, step)| step.leaves > leaves);
            self.cuts
                .iter()
                .take(before_the_last + 1)
                .for_each(|&(node, _)| is_cut[node] = true);
        }
        self.tree.to_leaves(|node| is_cut[node])
    }
}

/// The training error that one split saves.
fn saving(tree: &TalliedTree, loss: PruneBy, node: usize, [left, right]: [usize; 2]) -> f64 {
    let squares = |gap: f64| tree.weight(left) / tree.weight(node) * tree.weight(right) * gap * gap;
    if tree.is_regression() {
        return squares(tree.prediction(left) - tree.prediction(right));
    }
    if loss == PruneBy::Brier {
        let share =
            |child: usize, class: usize| tree.class_weight(child, class) / tree.weight(child);
        let classes = tree.tallies.class_weights(tree.tally_of[node]).iter();
        return classes
            .map(|&(class, _)| squares(share(left, class) - share(right, class)) / 2.0)
            .sum();
    }
    let class = |node: usize| tree.prediction(node) as usize;
    let gained = |child: usize| {
        tree.class_weight(child, class(child)) - tree.class_weight(child, class(node))
    };
    gained(left) + gained(right)
}
