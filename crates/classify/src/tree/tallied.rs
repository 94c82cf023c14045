//! A tree with a tally at every node, as pruning and printing need. A fitted model keeps only those of its leaves.

use super::nodes::{Missing, Nodes, Test};
use super::tallies::Tallies;

pub(super) struct TalliedTree {
    pub nodes: Nodes,
    pub tallies: Tallies,
    /// For each node, the position of its tally.
    pub tally_of: Vec<usize>,
}

impl TalliedTree {
    /// Sums the leaves' tallies up to the root. That gives those of the growing tree, but for rounding.
    pub fn from_leaves(nodes: &Nodes, leaves: &Tallies) -> Self {
        let mut tallies = leaves.clone();
        let mut tally_of = vec![0; nodes.count()];
        for node in (0..nodes.count()).rev() {
            if let Some([left, right]) = nodes.children(node) {
                tally_of[node] = tallies.count();
                tallies.push_sum(tally_of[left], tally_of[right]);
            } else {
                tally_of[node] = nodes.leaf_number(node);
            }
        }
        Self {
            nodes: nodes.clone(),
            tallies,
            tally_of,
        }
    }

    /// The nodes that remain when each that `is_cut` becomes a leaf, and the tallies of the leaves.
    pub fn to_leaves(&self, is_cut: impl Fn(usize) -> bool) -> (Nodes, Tallies) {
        let order = self.nodes.preorder(&is_cut);
        let mut leaves = Vec::with_capacity(order.len().div_ceil(2));
        let tests = order.iter().map(|&node| {
            let test = if is_cut(node) {
                None
            } else {
                self.settled_test(node)
            };
            if test.is_none() {
                leaves.push(self.tally_of[node]);
            }
            test
        });
        let nodes = Nodes::from_preorder(order.len(), tests).expect("the top of a tree is a tree");
        (nodes, self.tallies.select(&leaves))
    }

    /// A node's test, with missing numbers sent to its heavier side if it saw none.
    fn settled_test(&self, node: usize) -> Option<Test<'_>> {
        let [left, right] = self.nodes.children(node)?;
        let mut test = self.nodes.test(node)?;
        if let Test::Above { missing, .. } = &mut test
            && !missing.is_learned()
        {
            *missing = Missing::to_heavier(self.weight(left), self.weight(right));
        }
        Some(test)
    }

    pub fn is_regression(&self) -> bool {
        matches!(self.tallies, Tallies::Means { .. })
    }

    pub fn weight(&self, node: usize) -> f64 {
        self.tallies.weight(self.tally_of[node])
    }

    /// The node's mean, or its commonest class.
    pub fn prediction(&self, node: usize) -> f64 {
        self.tallies.prediction(self.tally_of[node])
    }

    pub fn class_weight(&self, node: usize, class: usize) -> f64 {
        let entries = self.tallies.class_weights(self.tally_of[node]);
        entries
            .binary_search_by_key(&class, |entry| entry.0)
            .map_or(0.0, |at| entries[at].1)
    }
}
