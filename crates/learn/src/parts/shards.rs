//! Regrouping a table's rows into shards, so that each date, or each cluster, is whole in one.
//!
//! A shard is a run of keys. One whose rows are all in one partition is worked on where it lies, so a table that is sorted by date sends
//! only the dates at its partitions' edges. Invariant: the shards depend on the partitions alone, and not on the workers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Label, Part, Parts, Pass, Sums};
use crate::Error;

/// A shard that is gathered from several partitions has about this many cells at most (64 MB).
const MOST_CELLS: usize = 1 << 23;
/// What a row carries besides its predictors, in cells.
const OVERHEAD: usize = 8;
/// A run that one partition owns is a shard by itself if it is at least this share of a gathered one.
const LEAST_OWNED: usize = 16;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Shards {
    label: Label,
    /// Each one's first key, and whether one partition has all its rows.
    runs: Vec<(u64, bool)>,
}

/// How the sets of one label are spread over the partitions.
#[derive(Debug, Serialize, Deserialize)]
pub struct Spread(Sums<u64>);

#[derive(Serialize, Deserialize)]
struct Spreading(Label);

crate::pass_kind!("spread", Spreading);

impl Pass for Spreading {
    type Answer = Spread;

    fn map(&self, part: &Part) -> Result<Spread, Error> {
        let keys = part.keys(&self.0).ok_or(Error::Lacks {
            what: "dates",
            remedy: "name the column that holds them with ⟨time⟩",
        })?;
        let sums = Sums::by_key(&keys, 2, |row, sums| {
            sums[0] += 1.0;
            sums[1] += part.data.weight(row);
        });
        Ok(Spread(sums.with_spans(&keys, |_| part.index)))
    }

    fn merge(&self, earlier: Spread, later: Spread) -> Result<Spread, Error> {
        earlier.0.merge(later.0).map(Spread)
    }
}

impl Spread {
    /// The keys of the sets that have weight, ascending.
    pub fn weighed_keys(&self) -> Vec<u64> {
        let keys = self.0.keys().iter().zip(self.0.column(1));
        keys.filter(|&(_, weight)| weight > 0.0)
            .map(|(&key, _)| key)
            .collect()
    }

    /// Each shard's first key, and whether it is owned, for rows of this many cells.
    fn runs(&self, width: usize) -> Vec<(u64, bool)> {
        let sums = &self.0;
        let sets: Vec<usize> = (0..sums.keys().len()).collect();
        let rows = |sets: &[usize]| {
            sets.iter()
                .map(|&set| sums.of(set)[0] as usize)
                .sum::<usize>()
        };
        let owner =
            |&set: &usize| Some(sums.span(set)[0]).filter(|&first| first == sums.span(set)[1]);
        let partitions = sets
            .iter()
            .map(|&set| sums.span(set)[1] + 1)
            .max()
            .unwrap_or(1);
        let most = (MOST_CELLS / width).min(rows(&sets).div_ceil(partitions));

        let mut runs = Vec::new();
        // The rows of the shard that is being gathered, if one is.
        let mut gathered = None;
        for run in sets.chunk_by(|a, b| owner(a) == owner(b)) {
            if owner(&run[0]).is_some() && LEAST_OWNED * rows(run) >= most {
                runs.push((sums.keys()[run[0]], true));
                gathered = None;
                continue;
            }
            for &set in run {
                let so_far = gathered.filter(|&so_far| so_far < most);
                runs.extend(so_far.is_none().then(|| (sums.keys()[set], false)));
                gathered = Some(so_far.unwrap_or(0) + rows(&[set]));
            }
        }
        runs
    }
}

impl Shards {
    pub fn count(&self) -> usize {
        self.runs.len()
    }

    /// Each shard that has some of these rows, whether it has no others, and those rows.
    pub fn cut(&self, part: Part) -> Vec<(usize, bool, Part)> {
        let mut rows = vec![Vec::new(); self.count()];
        let mut row = 0;
        for same in part
            .keys(&self.label)
            .unwrap_or_default()
            .chunk_by(|a, b| a == b)
        {
            let shard = self
                .runs
                .partition_point(|&(first, _)| first <= same[0])
                .saturating_sub(1);
            rows[shard].extend(row..row + same.len());
            row += same.len();
        }
        let piece = |(shard, rows): (usize, &Vec<usize>)| {
            (
                shard,
                self.runs[shard].1,
                Part {
                    index: shard,
                    ..part.select(rows)
                },
            )
        };
        rows.iter()
            .enumerate()
            .filter(|(_, rows)| !rows.is_empty())
            .map(piece)
            .collect()
    }
}

impl Parts {
    /// How the sets of a label, which the rows must have, are spread.
    ///
    /// # Errors
    /// The engine's; [`Error::TooLarge`].
    pub fn spread(&self, label: &Label) -> Result<Arc<Spread>, Error> {
        self.selection()
            .undivided_if_whole()
            .recall(Spreading(label.clone()))
    }

    /// The same rows, regrouped so that a pass sees each set of this label whole, and the sets in order.
    ///
    /// # Errors
    /// As [`Parts::spread`]; [`Error::NeedsRows`] if they have been regrouped by another.
    pub fn with_whole(&self, label: &Label) -> Result<Self, Error> {
        match self.shards() {
            Some(shards) if shards.label == *label => Ok(self.clone()),
            Some(_) => Err(Error::NeedsRows {
                what: "clustering that many ways, along with work within dates,",
            }),
            None => {
                // One set of shards serves every selection of the table's rows.
                let table = self.without(|change| {
                    !matches!(
                        change,
                        Change::Number(_) | Change::Times(_) | Change::Copies(_)
                    )
                });
                let spread = Self {
                    division: None,
                    ..table
                }
                .spread(label)?;
                let runs = spread.runs(self.schema().coded_width() + OVERHEAD);
                Ok(self.with(Change::Regroup(Arc::new(Shards {
                    label: label.clone(),
                    runs,
                }))))
            }
        }
    }

    pub(super) fn shards(&self) -> Option<&Shards> {
        self.changes.iter().find_map(|change| {
            if let Change::Regroup(shards) = change {
                Some(&**shards)
            } else {
                None
            }
        })
    }

    pub(super) fn is_regrouped(&self) -> bool {
        self.shards().is_some()
    }
}
