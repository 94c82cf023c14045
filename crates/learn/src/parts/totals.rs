//! The number of a table's rows, their weight and their mean outcome.
//!
//! Cost: one pass for all the selections of one division, which reads no predictor.

use core_linalg::add_scaled;
use serde::{Deserialize, Serialize};

use super::{Part, Parts, Pass};
use crate::Error;

/// Sums over some rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Totals {
    /// Their number.
    pub rows: usize,
    /// The number of those with positive weight.
    pub weighed_rows: usize,
    /// Their weight.
    pub weight: f64,
    /// The sum of the positive weights' logarithms.
    pub log_weights: f64,
    /// The weighted sum of a numeric response, or the weight of each class.
    outcomes: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Counting {
    blocks: usize,
}

crate::pass_kind!("totals", Counting);

#[derive(Serialize, Deserialize)]
struct Counts {
    by_block: Vec<Totals>,
    /// Each partition that has rows, with the number of each class in each block.
    by_partition: Vec<(usize, Vec<usize>)>,
}

impl Totals {
    fn zero(classes: usize) -> Self {
        Self {
            rows: 0,
            weighed_rows: 0,
            weight: 0.0,
            log_weights: 0.0,
            outcomes: vec![0.0; classes.max(1)],
        }
    }

    fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.weighed_rows += other.weighed_rows;
        self.weight += other.weight;
        self.log_weights += other.log_weights;
        add_scaled(&mut self.outcomes, 1.0, &other.outcomes);
    }

    /// The mean response, or each class's share.
    ///
    /// # Errors
    /// [`Error::Empty`] if no row has weight.
    pub fn means(&self) -> Result<Vec<f64>, Error> {
        let means = self.outcomes.iter().map(|total| total / self.weight);
        (self.weight > 0.0)
            .then(|| means.collect())
            .ok_or(Error::Empty)
    }
}

impl Pass for Counting {
    type Answer = Counts;

    fn map(&self, part: &Part) -> Result<Counts, Error> {
        let data = &part.data;
        let classes = data.schema().classes().len();
        let numbers = data.y().ok().filter(|_| classes == 0);
        let mut by_block = vec![Totals::zero(classes); self.blocks];
        let mut rows = vec![0; self.blocks * classes.max(1)];
        for (row, class) in part.strata().into_iter().enumerate() {
            let block = if self.blocks > 1 {
                part.blocks[row] as usize
            } else {
                0
            };
            let weight = data.weight(row);
            let totals = &mut by_block[block];
            totals.rows += 1;
            totals.weighed_rows += usize::from(weight > 0.0);
            totals.weight += weight;
            if weight > 0.0 && weight != 1.0 {
                totals.log_weights += weight.ln();
            }
            totals.outcomes[class] += weight * numbers.map_or(1.0, |y| y[row]);
            rows[block * classes.max(1) + class] += 1;
        }
        Ok(Counts {
            by_block,
            by_partition: vec![(part.index, rows)],
        })
    }

    fn merge(&self, mut earlier: Counts, later: Counts) -> Result<Counts, Error> {
        earlier
            .by_block
            .iter_mut()
            .zip(&later.by_block)
            .for_each(|(totals, more)| totals.add(more));
        earlier.by_partition.extend(later.by_partition);
        Ok(earlier)
    }
}

impl Parts {
    /// The sums over these rows.
    ///
    /// # Errors
    /// The engine's.
    pub fn totals(&self) -> Result<Totals, Error> {
        let parts = self.undivided_if_whole();
        let counts = parts.counts()?;
        let mut totals = Totals::zero(self.schema().classes().len());
        parts
            .blocks()
            .iter()
            .for_each(|&block| totals.add(&counts.by_block[block]));
        Ok(totals)
    }

    /// See [`Dataset::observations`](crate::Dataset::observations).
    ///
    /// # Errors
    /// The engine's.
    pub fn observations(&self) -> Result<f64, Error> {
        if self.outline.weights().is_none() {
            return Ok(self.nrows()? as f64);
        }
        let totals = self.totals()?;
        Ok(if self.outline.weights_are_relative() {
            totals.weighed_rows as f64
        } else {
            totals.weight
        })
    }

    /// The rows of each class that come before each partition, and then in all.
    pub(super) fn rows_before(&self) -> Result<Vec<Vec<usize>>, Error> {
        let parts = self.selection().undivided_if_whole();
        let strata = self.schema().classes().len().max(1);
        let mut before = vec![vec![0; strata]];
        for (index, rows) in &parts.counts()?.by_partition {
            let mut so_far = before[before.len() - 1].clone();
            before.resize(index + 1, so_far.clone());
            for block in parts.blocks() {
                so_far
                    .iter_mut()
                    .zip(&rows[block * strata..])
                    .for_each(|(count, more)| *count += more);
            }
            before.push(so_far);
        }
        Ok(before)
    }

    fn counts(&self) -> Result<std::sync::Arc<Counts>, Error> {
        self.outcomes().with_every_block().recall(Counting {
            blocks: self.block_count(),
        })
    }
}
