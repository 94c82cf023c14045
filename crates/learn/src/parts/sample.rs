//! The few rows that are brought to one place: an evenly spaced sample, the first rows, or rows that are named.
//!
//! Invariant: the sample is the one that [`Dataset::thinned`] takes of the same rows in memory.

use core_linalg::add_scaled;
use serde::{Deserialize, Serialize};

use super::change::{Forecaster, forecast};
use super::{Part, Parts, Pass, Request};
use crate::Error;
use crate::final_model::{LevelWeights, level_weights};
use crate::transform::SAMPLED_ROWS;

/// An evenly spaced sample of some rows.
#[derive(Debug)]
pub struct Sampled {
    /// The sample.
    pub rows: Part,
    /// Whether it is all of them.
    pub is_whole: bool,
    /// Over all the rows.
    pub(crate) level_weights: LevelWeights,
}

/// Which rows are wanted.
#[derive(Serialize, Deserialize)]
enum Picking {
    /// Those before this place in the table.
    Before(usize),
    /// Those at these ascending places.
    At(Vec<usize>),
    /// `most` of them at even steps, given how many come before each partition, and then in all.
    Evenly { most: usize, before: Vec<usize> },
}

crate::pass_kind!("sample", Picking);

#[derive(Serialize, Deserialize)]
struct Picked {
    pieces: Vec<Part>,
    level_weights: LevelWeights,
}

impl Pass for Picking {
    type Answer = Picked;

    fn map(&self, part: &Part) -> Result<Picked, Error> {
        let all = 0..part.nrows();
        let rows: Vec<usize> = match self {
            Self::Before(end) => all.filter(|&row| part.positions[row] < *end).collect(),
            Self::At(places) => {
                let ends = [part.positions.iter().min(), part.positions.iter().max()];
                let places = &places[places.partition_point(|place| Some(place) < ends[0])..];
                let places = &places[..places.partition_point(|place| Some(place) <= ends[1])];
                all.filter(|&row| places.binary_search(&part.positions[row]).is_ok())
                    .collect()
            }
            Self::Evenly { most, before } => {
                let first = before[part.index];
                let steps = evenly(*most, before[before.len() - 1])
                    .filter_map(|row| row.checked_sub(first));
                steps.take_while(|row| all.contains(row)).collect()
            }
        };
        Ok(Picked {
            pieces: Vec::from_iter((!rows.is_empty()).then(|| part.select(&rows))),
            level_weights: level_weights(&part.data)?,
        })
    }

    fn merge(&self, mut earlier: Picked, later: Picked) -> Result<Picked, Error> {
        earlier.pieces.extend(later.pieces);
        for ((_, weights), (_, more)) in earlier.level_weights.iter_mut().zip(&later.level_weights)
        {
            add_scaled(weights, 1.0, more);
        }
        Ok(earlier)
    }
}

/// Gives the rows themselves, and so is for an engine to map and not to merge.
#[derive(Serialize, Deserialize)]
struct Collecting;

crate::pass_kind!("rows", Collecting);

impl Pass for Collecting {
    type Answer = Part;

    fn map(&self, part: &Part) -> Result<Part, Error> {
        let mut order: Vec<usize> = (0..part.nrows()).collect();
        order.sort_by_key(|&row| part.positions[row]);
        Ok(part.select(&order))
    }

    fn merge(&self, earlier: Part, later: Part) -> Result<Part, Error> {
        Part::concat(vec![earlier, later])
    }
}

fn evenly(most: usize, rows: usize) -> impl Iterator<Item = usize> {
    let count = most.min(rows);
    (0..count).map(move |at| at * rows / count)
}

impl Parts {
    /// The most rows in a [sample](Parts::sample).
    pub const SAMPLED_ROWS: usize = SAMPLED_ROWS;

    /// The request whose answers, left unmerged, are these rows as [`Part`]s.
    pub fn collecting(&self) -> Request {
        self.request(Collecting)
    }

    /// The sample from which medians, rank scales, intervals and plots are taken.
    ///
    /// # Errors
    /// The engine's.
    pub fn sample(&self) -> Result<Sampled, Error> {
        self.thinned(SAMPLED_ROWS)
    }

    /// An evenly spaced sample of at most this many rows.
    ///
    /// # Errors
    /// The engine's.
    pub fn thinned(&self, most: usize) -> Result<Sampled, Error> {
        let rows = self.nrows()?;
        let picking = if rows <= most {
            Picking::Before(self.table.rows)
        } else if self.is_whole_table() {
            Picking::At(evenly(most, rows).collect())
        } else {
            let before = self
                .rows_before()?
                .iter()
                .map(|classes| classes.iter().sum())
                .collect();
            let picking = Picking::Evenly { most, before };
            // A shard does not know its rows' order among those that are selected.
            if self.is_regrouped() {
                Picking::At(self.selection().picked(picking)?.0.positions)
            } else {
                picking
            }
        };
        let (sample, level_weights) = self.picked(picking)?;
        Ok(Sampled {
            rows: sample,
            is_whole: rows <= most,
            level_weights,
        })
    }

    /// Those of the rows that are among the table's first `count`.
    ///
    /// # Errors
    /// The engine's; [`Error::Empty`].
    pub fn head(&self, count: usize) -> Result<Part, Error> {
        let end = count.min(self.table.rows);
        let mut early = self.undivided_if_whole();
        // A date's later rows bear on its first.
        if !self.is_regrouped() {
            early.end = end;
        }
        Ok(early.picked(Picking::Before(end))?.0)
    }

    /// The rows at these ascending places in the table.
    ///
    /// # Errors
    /// As [`Parts::head`].
    pub fn rows_at(&self, positions: Vec<usize>) -> Result<Part, Error> {
        Ok(self.picked(Picking::At(positions))?.0)
    }

    fn picked(&self, picking: Picking) -> Result<(Part, LevelWeights), Error> {
        let picked = self.recall(picking)?;
        let mut rows = Part::concat(picked.pieces.clone())?;
        if !rows.positions.is_sorted() {
            let mut order: Vec<usize> = (0..rows.nrows()).collect();
            order.sort_unstable_by_key(|&row| rows.positions[row]);
            rows = rows.select(&order);
        }
        rows.data = self.annotate(rows.data);
        Ok((rows, picked.level_weights.clone()))
    }
}

impl Sampled {
    /// What [`Parts::forecast`] makes of the sample, if any of its rows are in the forecasters' blocks.
    ///
    /// # Errors
    /// The models'.
    pub fn forecast(&self, forecasters: &[Forecaster]) -> Result<Option<Part>, Error> {
        forecast(forecasters, &self.rows)
    }
}
