//! The moments of any run of blocks, from a tree of merges.
//!
//! With a few folds the tree is just its leaves. With thousands, as in leave-one-out, a run needs
//! O(log blocks) nodes. Invariant: which nodes are merged depends on the runs alone.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::Moments;

/// The children of a node. More would lengthen each merge, and fewer would store more nodes.
const FAN_OUT: usize = 16;

/// Blocks' moments, ready to be merged in runs.
#[derive(Clone, Debug)]
pub struct MomentTree {
    /// The blocks, then merges of `FAN_OUT` of them, and so on.
    levels: Vec<Vec<Moments>>,
}

impl MomentTree {
    /// The tree over these blocks, which have one width.
    pub fn new(blocks: Vec<Moments>) -> Self {
        let mut levels = vec![blocks];
        while let Some(top) = levels.last().filter(|top| top.len() > FAN_OUT) {
            levels.push(
                top.par_chunks(FAN_OUT)
                    .map(|nodes| Moments::merge(&nodes.iter().collect::<Vec<_>>()))
                    .collect(),
            );
        }
        Self { levels }
    }

    /// The moments of all the blocks in these runs.
    ///
    /// # Panics
    /// If the runs hold no block, or one that does not exist.
    pub fn merge(&self, runs: &[Range<usize>]) -> Cow<'_, Moments> {
        let mut nodes = Vec::new();
        runs.iter()
            .for_each(|run| self.cover(0, run.clone(), &mut nodes));
        match nodes[..] {
            [only] => Cow::Borrowed(only),
            _ => Cow::Owned(Moments::merge(&nodes)),
        }
    }

    fn cover<'a>(&'a self, level: usize, run: Range<usize>, nodes: &mut Vec<&'a Moments>) {
        let parents = run.start.div_ceil(FAN_OUT)..run.end / FAN_OUT;
        if parents.is_empty() || level + 1 == self.levels.len() {
            return nodes.extend(&self.levels[level][run]);
        }
        nodes.extend(&self.levels[level][run.start..parents.start * FAN_OUT]);
        self.cover(level + 1, parents.clone(), nodes);
        nodes.extend(&self.levels[level][parents.end * FAN_OUT..run.end]);
    }
}
