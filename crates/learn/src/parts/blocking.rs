//! A rule by which a worker tells the block of each of its rows.

use serde::{Deserialize, Serialize};

use super::Part;
use super::cells::{Key, keys_of};
use crate::shuffle::Shuffle;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Blocking {
    pub count: usize,
    pub rule: Rule,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Rule {
    /// Each run of cells that share a block: its first key, and that block.
    Cells {
        by_fold: bool,
        runs: Vec<(Key, u32)>,
    },
    /// The block at each place in the table.
    Rows(Vec<u32>),
    /// Each class is [shuffled](Shuffle), and dealt in that order.
    Dealt {
        seed: u64,
        /// The rows of each class that come before each partition, and then in all.
        before: Vec<Vec<usize>>,
        /// How many rows of each class go to block 1, and not to block 0. Without it, they go round the blocks.
        reserved: Option<Vec<usize>>,
    },
}

impl Blocking {
    pub fn blocks_of(&self, part: &Part) -> Vec<u32> {
        match &self.rule {
            Rule::Cells { by_fold, runs } => {
                let block = |key: &Key| {
                    runs[runs
                        .partition_point(|(first, _)| first <= key)
                        .saturating_sub(1)]
                    .1
                };
                let keys = keys_of(part, *by_fold);
                keys.chunk_by(|a, b| a == b)
                    .flat_map(|same| std::iter::repeat_n(block(&same[0]), same.len()))
                    .collect()
            }
            Rule::Rows(blocks) => part.positions.iter().map(|&row| blocks[row]).collect(),
            Rule::Dealt {
                seed,
                before,
                reserved,
            } => {
                let sizes = &before[before.len() - 1];
                let shuffles: Vec<Shuffle> = (0..sizes.len())
                    .map(|class| Shuffle::new(*seed, class, sizes[class]))
                    .collect();
                let dealt_earlier: Vec<usize> = (0..sizes.len())
                    .map(|class| sizes[..class].iter().sum())
                    .collect();
                let mut seen = before[part.index].clone();
                let block = |class: usize| {
                    let place = shuffles[class].place(seen[class]);
                    seen[class] += 1;
                    match reserved {
                        Some(reserved) => u32::from(place < reserved[class]),
                        None => ((dealt_earlier[class] + place) % self.count) as u32,
                    }
                };
                part.strata().into_iter().map(block).collect()
            }
        }
    }
}
