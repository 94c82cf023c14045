//! A table's rows in blocks, and splits that are made of those blocks.

use std::sync::Arc;

use super::blocking::{Blocking, Rule};
use super::{Change, Parts};
use crate::shuffle::MOST_ROWS_LISTED;
use crate::{Error, Splits};

/// Each block has its own sums in every answer.
const MOST_BLOCKS: usize = 1 << 13;

/// The blocks that one fit trains on and is tested on, each ascending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    /// Its training blocks.
    pub train: Vec<usize>,
    /// Its test blocks. A final fit has none.
    pub test: Vec<usize>,
}

/// Rows in partitions, and their splits.
#[derive(Clone, Debug)]
pub struct Folded {
    /// The rows, in blocks.
    pub parts: Parts,
    /// The splits, in which each "row" is a block.
    pub splits: Splits,
}

impl Side {
    /// Whether the fit is only to be tested, and so needs no inference.
    pub fn is_fold(&self) -> bool {
        !self.test.is_empty()
    }

    /// The blocks that all of them train on.
    pub fn shared_training(sides: &[Self]) -> Vec<usize> {
        let is_shared = |block: &usize| {
            sides
                .iter()
                .all(|side| side.train.binary_search(block).is_ok())
        };
        sides
            .iter()
            .take(1)
            .flat_map(|side| side.train.iter().copied())
            .filter(is_shared)
            .collect()
    }
}

impl Folded {
    pub(super) fn new(parts: Parts, splits: &Splits) -> Self {
        Self {
            parts,
            splits: splits.of_blocks((0..splits.block_count() as u32).collect()),
        }
    }

    /// Each split's blocks.
    pub fn sides(&self) -> Vec<Side> {
        self.splits
            .iter()
            .map(|split| Side {
                train: split.train_rows(),
                test: split.test_rows(),
            })
            .collect()
    }

    /// The (training, test) rows of the first split.
    pub fn halves(&self) -> (Parts, Parts) {
        let split = self.splits.get(0);
        (
            self.parts.select(&split.train_rows()),
            self.parts.select(&split.test_rows()),
        )
    }
}

impl Parts {
    /// The side that trains on all these rows.
    pub fn whole(&self) -> Side {
        Side {
            train: self.blocks().to_vec(),
            test: Vec::new(),
        }
    }

    /// The rows of some ascending blocks. Rows that have not been divided are all in block 0.
    pub fn select(&self, blocks: &[usize]) -> Self {
        let mut parts = self.clone();
        if let Some((_, selected)) = &mut parts.division {
            *selected = blocks.to_vec();
        }
        parts
    }

    /// Whether a random split must [deal](Parts::deal) the rows, since they are too many to list.
    ///
    /// # Errors
    /// The engine's.
    pub fn must_be_dealt(&self) -> Result<bool, Error> {
        Ok(!self.outline.has_times_or_groups() && self.nrows()? > MOST_ROWS_LISTED)
    }

    /// Shuffles each class, and deals the rows round this many folds.
    ///
    /// # Errors
    /// The engine's; [`Error::TooLarge`].
    pub fn deal(&self, seed: u64, folds: usize) -> Result<Folded, Error> {
        let rule = Rule::Dealt {
            seed,
            before: self.rows_before()?,
            reserved: None,
        };
        let parts = self.divided(Blocking { count: folds, rule })?;
        Ok(Folded::new(
            parts,
            &Splits::from_numbered_folds((0..folds as u32).collect())?,
        ))
    }

    /// Shuffles each class, and tests on its first rows. `reserved` says how many, given the classes' sizes.
    ///
    /// # Errors
    /// The engine's.
    pub fn draw(
        &self,
        seed: u64,
        reserved: impl FnOnce(&[usize]) -> Vec<usize>,
    ) -> Result<Folded, Error> {
        let before = self.rows_before()?;
        let reserved = Some(reserved(&before[before.len() - 1]));
        let parts = self.divided(Blocking {
            count: 2,
            rule: Rule::Dealt {
                seed,
                before,
                reserved,
            },
        })?;
        Ok(Folded::new(
            parts,
            &Splits::from_numbered_folds(vec![0, 1])?.subset(1..2),
        ))
    }

    pub(super) fn divided(&self, blocking: Blocking) -> Result<Self, Error> {
        if blocking.count > MOST_BLOCKS {
            return Err(Error::TooLarge {
                what: "blocks of rows",
                size: blocking.count,
                limit: MOST_BLOCKS,
                remedy: "use fewer folds, or refit less often",
            });
        }
        let blocks = (0..blocking.count).collect();
        Ok(Self {
            division: Some((Arc::new(blocking), blocks)),
            ..self.undivided_if_whole().undivided()
        })
    }

    pub(super) fn blocks(&self) -> &[usize] {
        self.division
            .as_ref()
            .map_or(&[0], |(_, selected)| selected)
    }

    pub(super) fn block_count(&self) -> usize {
        self.division
            .as_ref()
            .map_or(1, |(blocking, _)| blocking.count)
    }

    pub(super) fn has_every_block(&self) -> bool {
        self.blocks().len() == self.block_count()
    }

    /// With the blocks that are not selected too, so that one answer by block serves every selection.
    pub(super) fn with_every_block(&self) -> Self {
        self.select(&(0..self.block_count()).collect::<Vec<_>>())
    }

    /// With the division made into changes. Later changes then see only the selected rows.
    pub(super) fn undivided(&self) -> Self {
        let mut parts = self.clone();
        if let Some((blocking, selected)) = parts.division.take() {
            parts.changes.push(Change::Divide(blocking));
            parts
                .changes
                .extend((!self.has_every_block()).then_some(Change::Keep(selected)));
        }
        parts
    }

    /// Without a division that selects nothing, so that a pass which ignores blocks is remembered whatever they are.
    pub(super) fn undivided_if_whole(&self) -> Self {
        Self {
            division: self.division.clone().filter(|_| !self.has_every_block()),
            ..self.clone()
        }
    }
}
