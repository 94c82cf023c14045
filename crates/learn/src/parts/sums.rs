//! Sums of a few numbers for each of some keys, such as dates, which merge across partitions.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::labels::{distinct, positions};

/// The most keys, which is over forty years of minutes in which an exchange is open.
const MOST_KEYS: usize = 1 << 22;
/// The most numbers (512 MB).
const MOST_NUMBERS: usize = 1 << 26;

/// For each of some ascending keys, as many sums.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sums<K> {
    keys: Vec<K>,
    width: usize,
    values: Vec<f64>,
    /// If they are kept, the least and the greatest of a number that each key's rows have.
    spans: Vec<[usize; 2]>,
}

impl<K: Ord + Copy> Sums<K> {
    /// `add` adds one row to its key's sums.
    pub fn by_key(key_of_row: &[K], width: usize, add: impl Fn(usize, &mut [f64])) -> Self {
        let keys = distinct(key_of_row);
        let mut values = vec![0.0; keys.len() * width];
        for (row, at) in positions(key_of_row, &keys).enumerate() {
            add(row, &mut values[at * width..][..width]);
        }
        Self::new(keys.into_iter().copied().collect(), width, values)
    }

    /// From ascending keys, and their sums key by key.
    pub fn new(keys: Vec<K>, width: usize, values: Vec<f64>) -> Self {
        Self {
            keys,
            width,
            values,
            spans: Vec::new(),
        }
    }

    pub(super) fn with_spans(mut self, key_of_row: &[K], number: impl Fn(usize) -> usize) -> Self {
        let mut spans = vec![[usize::MAX, 0]; self.keys.len()];
        for (row, at) in positions(key_of_row, &self.keys.iter().collect::<Vec<_>>()).enumerate() {
            spans[at] = [spans[at][0].min(number(row)), spans[at][1].max(number(row))];
        }
        self.spans = spans;
        self
    }

    /// The keys.
    pub fn keys(&self) -> &[K] {
        &self.keys
    }

    /// The sums of the key at this position.
    pub fn of(&self, at: usize) -> &[f64] {
        &self.values[at * self.width..][..self.width]
    }

    /// One sum of every key.
    pub fn column(&self, j: usize) -> Vec<f64> {
        (0..self.keys.len()).map(|at| self.of(at)[j]).collect()
    }

    pub(super) fn span(&self, at: usize) -> [usize; 2] {
        self.spans[at]
    }

    /// The sums over the rows of both.
    ///
    /// # Errors
    /// [`Error::TooLarge`].
    pub fn merge(self, other: Self) -> Result<Self, Error> {
        let mut merged = Self::new(Vec::new(), self.width, Vec::new());
        let mut next = [0; 2];
        let sides = [&self, &other];
        while let Some(side) = (0..2)
            .filter(|&side| next[side] < sides[side].keys.len())
            .min_by_key(|&side| sides[side].keys[next[side]])
        {
            merged.add(sides[side], next[side]);
            next[side] += 1;
        }
        let limit = MOST_KEYS.min(MOST_NUMBERS / self.width.max(1));
        if merged.keys.len() > limit {
            return Err(Error::TooLarge {
                what: "distinct times, groups or clusters",
                size: merged.keys.len(),
                limit,
                remedy: "use coarser ones, such as times that are rounded down to the minute",
            });
        }
        Ok(merged)
    }

    /// Adds one of another's keys, which is no lower than any so far.
    fn add(&mut self, other: &Self, at: usize) {
        if self.keys.last() != Some(&other.keys[at]) {
            self.keys.push(other.keys[at]);
            self.values.extend_from_slice(other.of(at));
            self.spans.extend(other.spans.get(at));
            return;
        }
        let start = self.values.len() - self.width;
        self.values[start..]
            .iter_mut()
            .zip(other.of(at))
            .for_each(|(sum, more)| *sum += more);
        if let Some((span, [least, greatest])) =
            self.spans.last_mut().zip(other.spans.get(at).copied())
        {
            *span = [span[0].min(least), span[1].max(greatest)];
        }
    }
}
