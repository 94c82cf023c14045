//! A set of splits, held as blocks: rows that share the same side in every split.
//!
//! Blocks keep leave-one-out at O(n) memory, and let a linear model summarise each block once.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::labels::{distinct, positions};
use crate::replay::Replay;
use crate::{Dataset, Error, Progress, wire};

/// Training and test rows for each of several splits. One side need not be the other's complement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splits {
    blocks: Arc<Blocks>,
    sides: Vec<Sides>,
    replay: Option<Arc<Replay>>,
}

#[derive(Debug, PartialEq, Eq)]
struct Blocks {
    of_row: Vec<u32>,
    /// The rows, block by block.
    rows: Vec<u32>,
    /// Where each block starts in `rows`, and then their number.
    bounds: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Sides {
    train: Vec<Range<usize>>,
    test: Vec<Range<usize>>,
}

/// One of a set of [`Splits`].
#[derive(Clone, Copy, Debug)]
pub struct Split<'a> {
    blocks: &'a Arc<Blocks>,
    sides: &'a Sides,
}

impl Splits {
    /// One split for each distinct label, testing on its rows and training on all the others.
    ///
    /// # Errors
    /// [`Error::NoTrainingRows`] if there is only one label.
    pub fn from_folds<F: Ord>(fold_of_row: &[F]) -> Result<Self, Error> {
        Self::from_numbered_folds(
            positions(fold_of_row, &distinct(fold_of_row))
                .map(|fold| fold as u32)
                .collect(),
        )
    }

    /// As [`Splits::from_folds`], for labels that count from 0 without a gap.
    ///
    /// # Errors
    /// As that function.
    pub fn from_numbered_folds(of_row: Vec<u32>) -> Result<Self, Error> {
        let folds = of_row.iter().max().map_or(0, |&last| last as usize + 1);
        if folds < 2 {
            return Err(Error::NoTrainingRows {
                fold: 1,
                remedy: "cross-validation needs at least two folds",
            });
        }
        let sides = |fold: usize| Sides {
            train: vec![0..fold, fold + 1..folds],
            test: std::iter::once(fold..fold + 1).collect(),
        };
        Ok(Self {
            blocks: Blocks::new(of_row, folds),
            sides: (0..folds).map(sides).collect(),
            replay: None,
        })
    }

    /// One split for each row, or for each group or time when the data have them.
    ///
    /// # Errors
    /// [`Error::Indivisible`].
    pub fn leave_one_out(data: &Dataset<'_>) -> Result<Self, Error> {
        let units = data.units();
        if units.sizes.len() < 2 {
            return Err(Error::Indivisible { units: units.name });
        }
        Self::from_numbered_folds(units.of_row)
    }

    /// These (training rows, test rows) pairs, out of `rows` rows.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] if there is no pair, a side is empty, or a row is unknown or listed twice in a pair.
    pub fn from_rows(rows: usize, pairs: &[(Vec<usize>, Vec<usize>)]) -> Result<Self, Error> {
        let invalid = |fault: String| {
            Error::parameter("splits", fault, "non-empty sets of distinct, existing rows")
        };
        if pairs.is_empty()
            || pairs
                .iter()
                .any(|(train, test)| train.is_empty() || test.is_empty())
        {
            return Err(invalid("empty".to_owned()));
        }
        // Each pair refines the blocks by side: unused, training or test.
        let mut of_row = vec![0; rows];
        let mut count = 1;
        for (train, test) in pairs {
            let mut side = vec![0; rows];
            for (row, mark) in train
                .iter()
                .map(|&row| (row, 1))
                .chain(test.iter().map(|&row| (row, 2)))
            {
                *side
                    .get_mut(row)
                    .filter(|side| **side == 0)
                    .ok_or_else(|| invalid(format!("wrong at row {row}")))? = mark;
            }
            let mut refined = vec![None; 3 * std::mem::take(&mut count)];
            for (block, side) in of_row.iter_mut().zip(side) {
                *block = *refined[3 * *block + side].get_or_insert_with(|| {
                    count += 1;
                    count - 1
                });
            }
        }
        let runs = |rows: &[usize]| {
            let mut is_member = vec![false; count];
            rows.iter().for_each(|&row| is_member[of_row[row]] = true);
            let members: Vec<usize> = (0..count).filter(|&block| is_member[block]).collect();
            members
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| run[0]..run[0] + run.len())
                .collect()
        };
        let sides = pairs
            .iter()
            .map(|(train, test)| Sides {
                train: runs(train),
                test: runs(test),
            })
            .collect();
        Ok(Self {
            blocks: Blocks::new(of_row.iter().map(|&block| block as u32).collect(), count),
            sides,
            replay: None,
        })
    }

    /// The number of splits, which is at least 1.
    pub fn count(&self) -> usize {
        self.sides.len()
    }

    /// The split at this position.
    ///
    /// # Panics
    /// If there is none.
    pub fn get(&self, index: usize) -> Split<'_> {
        Split {
            blocks: &self.blocks,
            sides: &self.sides[index],
        }
    }

    /// The splits, in order.
    pub fn iter(&self) -> impl Iterator<Item = Split<'_>> {
        (0..self.count()).map(|index| self.get(index))
    }

    /// The splits at these positions.
    ///
    /// # Panics
    /// If there are none, or one does not exist.
    pub fn subset(&self, positions: Range<usize>) -> Self {
        assert!(!positions.is_empty(), "there is always a split");
        Self {
            blocks: Arc::clone(&self.blocks),
            sides: self.sides[positions].to_vec(),
            replay: None,
        }
    }

    /// The same splits of other rows, which are in these blocks.
    pub fn of_blocks(&self, block_of_row: Vec<u32>) -> Self {
        Self {
            blocks: Blocks::new(block_of_row, self.block_count()),
            sides: self.sides.clone(),
            replay: None,
        }
    }

    pub(crate) fn replayed(&self, replay: Arc<Replay>) -> Self {
        Self {
            replay: Some(replay),
            ..self.clone()
        }
    }

    /// The same test rows, with only the training rows that `keep` holds for.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] if a split is left with none.
    pub fn training_on(&self, keep: impl Fn(usize) -> bool) -> Result<Self, Error> {
        let pair = |split: Split<'_>| {
            (
                split
                    .train_rows()
                    .into_iter()
                    .filter(|&row| keep(row))
                    .collect(),
                split.test_rows(),
            )
        };
        Self::from_rows(
            self.blocks.of_row.len(),
            &self.iter().map(pair).collect::<Vec<_>>(),
        )
    }

    /// The rows that every split trains on, ascending. Folds that walk forward share their first training rows.
    pub fn shared_training_rows(&self) -> Vec<usize> {
        let mut uses = vec![0; self.block_count()];
        self.sides
            .iter()
            .flat_map(|sides| sides.train.iter().cloned().flatten())
            .for_each(|block| uses[block] += 1);
        let shared: Vec<Range<usize>> = (0..uses.len())
            .filter(|&block| uses[block] == self.count())
            .map(|block| block..block + 1)
            .collect();
        self.blocks.rows_in(&shared)
    }

    /// The number of test rows in each split.
    pub fn test_sizes(&self) -> Vec<usize> {
        self.iter().map(|split| split.test_size()).collect()
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.blocks.bounds.len() - 1
    }

    /// Each row's block.
    pub fn block_of_row(&self) -> &[u32] {
        &self.blocks.of_row
    }

    /// Checks that these splits were made for as many rows as `data` has.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn check(&self, data: &Dataset<'_>) -> Result<(), Error> {
        Error::check_shape(
            "rows, as in the splits,",
            self.blocks.of_row.len(),
            data.nrows(),
        )
    }

    /// As [`Splits::map`], for work that is worth [sending](Splits::sent) to another process.
    ///
    /// # Errors
    /// As that method.
    pub fn map_anywhere<T: Send + Serialize + DeserializeOwned>(
        &self,
        data: &Dataset<'_>,
        stage: &'static str,
        work: impl Fn(Split<'_>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let one_fold = |fold: usize| wire::encode(&work(self.get(fold))?);
        let sent = self
            .replay
            .as_ref()
            .map(|replay| replay.next_loop(self.count(), one_fold));
        match sent.transpose()?.flatten() {
            Some(results) => results.iter().map(|result| wire::decode(result)).collect(),
            None => self.map(data, stage, work),
        }
    }

    /// Runs `work` on every split in parallel, reporting progress, and returns the results in order.
    ///
    /// # Errors
    /// The earliest split's error, as [`Error::InFold`] when there are several.
    pub fn map<T: Send>(
        &self,
        data: &Dataset<'_>,
        stage: &'static str,
        work: impl Fn(Split<'_>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.check(data)?;
        let total = self.count();
        let next = AtomicUsize::new(0);
        let finished = AtomicUsize::new(0);
        data.report(Progress {
            stage,
            done: 0,
            total,
        });
        // One queue for a few workers bounds how many folds' copies are alive; nested work stealing would not.
        let worker = |_| {
            let indices = std::iter::from_fn(|| {
                Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < total)
            });
            let run = |index: usize| {
                let result = work(self.get(index));
                if result.is_err() {
                    next.fetch_max(total, Ordering::Relaxed);
                }
                data.report(Progress {
                    stage,
                    done: finished.fetch_add(1, Ordering::Relaxed) + 1,
                    total,
                });
                (index, result)
            };
            indices.map(run).collect::<Vec<_>>()
        };
        // Streamed folds take turns, since each would have its own reader.
        let threads = if data.reads_source() {
            1
        } else {
            rayon::current_num_threads()
        };
        let workers = (0..total.min(threads)).into_par_iter().with_max_len(1);
        let mut results: Vec<_> = workers.flat_map_iter(worker).collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        let place = |index: usize, cause: Error| match total {
            1 => cause,
            folds => Error::InFold {
                fold: index + 1,
                folds,
                cause: Box::new(cause),
            },
        };
        results
            .into_iter()
            .map(|(index, result)| result.map_err(|cause| place(index, cause)))
            .collect()
    }
}

impl Blocks {
    fn new(of_row: Vec<u32>, count: usize) -> Arc<Self> {
        let mut bounds = vec![0; count + 1];
        of_row
            .iter()
            .for_each(|&block| bounds[block as usize + 1] += 1);
        (0..count).for_each(|block| bounds[block + 1] += bounds[block]);
        let mut rows = vec![0; of_row.len()];
        let mut next = bounds.clone();
        for (row, &block) in (0..).zip(&of_row) {
            rows[next[block as usize]] = row;
            next[block as usize] += 1;
        }
        Arc::new(Self {
            of_row,
            rows,
            bounds,
        })
    }

    fn rows_in(&self, runs: &[Range<usize>]) -> Vec<usize> {
        let members = runs
            .iter()
            .flat_map(|run| &self.rows[self.bounds[run.start]..self.bounds[run.end]]);
        let mut rows = Vec::with_capacity(self.size(runs));
        rows.extend(members.map(|&row| row as usize));
        // Each block is already in order, which the stable sort exploits.
        rows.sort();
        rows
    }

    fn size(&self, runs: &[Range<usize>]) -> usize {
        runs.iter()
            .map(|run| self.bounds[run.end] - self.bounds[run.start])
            .sum()
    }
}

impl Split<'_> {
    /// The training rows, ascending.
    pub fn train_rows(&self) -> Vec<usize> {
        self.blocks.rows_in(&self.sides.train)
    }

    /// The test rows, ascending.
    pub fn test_rows(&self) -> Vec<usize> {
        self.blocks.rows_in(&self.sides.test)
    }

    /// The number of training rows.
    pub fn train_size(&self) -> usize {
        self.blocks.size(&self.sides.train)
    }

    /// The number of test rows.
    pub fn test_size(&self) -> usize {
        self.blocks.size(&self.sides.test)
    }

    /// The runs of blocks that make up the training rows.
    pub fn train_blocks(&self) -> &[Range<usize>] {
        &self.sides.train
    }

    /// The runs of blocks that make up the test rows.
    pub fn test_blocks(&self) -> &[Range<usize>] {
        &self.sides.test
    }

    /// This split as a set of one.
    pub fn alone(&self) -> Splits {
        Splits {
            blocks: Arc::clone(self.blocks),
            sides: vec![self.sides.clone()],
            replay: None,
        }
    }
}
