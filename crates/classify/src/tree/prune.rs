//! Cost-complexity pruning: cut, again and again, the branch that saves the least training error for each of its leaves.
//!
//! The error is the misclassified weight, or the squared error. Cost: O(nodes × depth).
//! Invariant: each tree on the way minimises error + α × leaves for some α, and holds all the later ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::TreeModel;
use super::nodes::Nodes;

/// Prices closer than this, relatively, are one price.
const TIE: f64 = 1e-10;

/// One subtree on the pruning path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PruningStep {
    /// The least price of a leaf at which this subtree is the best.
    pub alpha: f64,
    /// Its number of leaves.
    pub leaves: usize,
}

pub(super) struct Pruning<'a> {
    tree: &'a TreeModel,
    /// Each node that is cut, in order, with the tree that results.
    cuts: Vec<(usize, PruningStep)>,
}

impl<'a> Pruning<'a> {
    pub fn of(tree: &'a TreeModel) -> Self {
        let count = tree.nodes.count();
        // The error that the splits at and below each node save, and their number.
        let (mut saved, mut splits, mut parents) = (vec![0.0; count], vec![0_usize; count], vec![None; count]);
        for node in (0..count).rev() {
            if let Some([left, right]) = tree.nodes.children(node) {
                saved[node] = saving(tree, node, left, right) + saved[left] + saved[right];
                splits[node] = 1 + splits[left] + splits[right];
                (parents[left], parents[right]) = (Some(node), Some(node));
            }
        }
        // The bits of numbers that are not negative compare as the numbers do.
        let price = |saved: f64, splits: usize| (saved.max(0.0) / splits as f64).abs().to_bits();
        // Of branches at one price the deepest goes first, however the nodes happen to be numbered.
        let (mut by_depth, mut queue, mut cuts) = (vec![0], BinaryHeap::new(), Vec::new());
        for place in 0..count {
            let node = by_depth[place];
            by_depth.extend(tree.nodes.children(node).into_iter().flatten());
            queue.extend((splits[node] > 0).then(|| (Reverse(price(saved[node], splits[node])), place)));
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
            let lost = (saved[node], std::mem::take(&mut splits[node]));
            ancestors()
                .for_each(|above| (saved[above], splits[above]) = (saved[above] - lost.0, splits[above] - lost.1));
            cuts.push((node, PruningStep { alpha: f64::from_bits(alpha), leaves: splits[0] + 1 }));
        }
        Self { tree, cuts }
    }

    pub fn path(&self) -> Vec<PruningStep> {
        let whole = PruningStep { alpha: 0.0, leaves: self.tree.leaves() };
        let steps: Vec<PruningStep> = [whole].into_iter().chain(self.cuts.iter().map(|(_, step)| *step)).collect();
        steps.chunk_by(|a, b| b.alpha <= a.alpha * (1.0 + TIE)).map(|tied| tied[tied.len() - 1]).collect()
    }

    pub fn at_most(&self, leaves: usize) -> TreeModel {
        let (tree, mut is_cut) = (self.tree, vec![false; self.tree.nodes.count()]);
        if tree.leaves() > leaves {
            let before_the_last = self.cuts.partition_point(|(_, step)| step.leaves > leaves);
            self.cuts.iter().take(before_the_last + 1).for_each(|&(node, _)| is_cut[node] = true);
        }
        let (mut nodes, mut originals, mut at) = (Nodes::root(), vec![0], 0);
        while let Some(&original) = originals.get(at) {
            if let Some(children) = tree.nodes.children(original).filter(|_| !is_cut[original]) {
                nodes.split(at, tree.nodes.test(original));
                originals.extend(children);
            }
            at += 1;
        }
        let tallies = originals.into_iter().flat_map(|original| tree.tally(original)).copied().collect();
        TreeModel { schema: Arc::clone(&tree.schema), nodes, tallies }
    }
}

/// The training error that one split saves.
fn saving(tree: &TreeModel, node: usize, left: usize, right: usize) -> f64 {
    if tree.is_regression() {
        let gap = tree.prediction(left) - tree.prediction(right);
        return tree.weight(left) / tree.weight(node) * tree.weight(right) * gap * gap;
    }
    let class = |node: usize| tree.prediction(node) as usize;
    [left, right].into_iter().map(|child| tree.tally(child)[class(child)] - tree.tally(child)[class(node)]).sum()
}
