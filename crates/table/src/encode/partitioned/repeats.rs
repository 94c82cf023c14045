//! Whether a column's values repeat among all the rows, which an excerpt cannot show if there are many of them.
//!
//! The values with the least hashes are a random sample of the distinct ones, and every partition agrees on it. Their rows are counted exactly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::column::Cells;
use crate::encode::entities;

const SAMPLED: usize = 512;
/// A row number has a value of its own in nine rows of ten.
const DISTINCT_SHARE: f64 = 0.9;

/// The rows of each sampled value, by its hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Repeats(BTreeMap<u64, usize>);

impl Repeats {
    pub fn of(cells: &Cells) -> Self {
        let mut repeats = Self::default();
        match cells {
            Cells::Numbers(values) => values
                .iter()
                .filter(|value| !value.is_nan())
                .for_each(|value| repeats.count(entities::key(&value.to_bits()), 1)),
            Cells::Text(texts) => texts
                .iter()
                .filter(|cell| !cell.is_empty())
                .for_each(|cell| repeats.count(entities::key(cell), 1)),
            _ => {}
        }
        repeats
    }

    pub fn add(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|(&hash, &rows)| self.count(hash, rows));
    }

    pub fn are_many(&self) -> bool {
        (self.0.len() as f64) < DISTINCT_SHARE * self.0.values().sum::<usize>() as f64
    }

    fn count(&mut self, hash: u64, rows: usize) {
        if self.0.len() < SAMPLED
            || self
                .0
                .last_key_value()
                .is_some_and(|(&last, _)| hash <= last)
        {
            *self.0.entry(hash).or_default() += rows;
            if self.0.len() > SAMPLED {
                self.0.pop_last();
            }
        }
    }
}
