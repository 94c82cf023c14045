//! Rows placed on a line of distinct times, and the purge that every ordered splitter shares.
//!
//! Invariant: no training row's label span, widened by the gap, touches the test rows' window, and
//! none shares a group with a test row.

use std::ops::Range;

use crate::{Dataset, Error};
use learn::labels::number_in_order;

pub(super) struct Timeline<'a> {
    /// Each row's position among the distinct times; its own position when there are no times.
    starts: Vec<usize>,
    /// The last position that each row's label reaches.
    ends: Vec<usize>,
    groups: Option<&'a [usize]>,
    pub length: usize,
    /// What to call the positions in a message.
    pub name: &'static str,
}

impl<'a> Timeline<'a> {
    pub fn of(data: &'a Dataset<'_>, gap: usize) -> Self {
        let positions: Vec<i64> = (0..data.nrows() as i64).collect();
        let (starts, distinct) = number_in_order(data.times().unwrap_or(&positions));
        let reach = |row: usize| {
            data.label_ends().map_or(0, |ends| {
                distinct.partition_point(|time| **time <= ends[row]) - 1
            })
        };
        let ends = starts
            .iter()
            .enumerate()
            .map(|(row, start)| start.saturating_add(gap).max(reach(row)))
            .collect();
        let name = if data.is_dated() {
            "distinct times"
        } else {
            "rows"
        };
        Self {
            starts,
            ends,
            groups: data.groups(),
            length: distinct.len(),
            name,
        }
    }

    /// The rows at the last `count` positions, unless that is all of them.
    pub fn latest(&self, count: usize) -> Option<Vec<usize>> {
        (count < self.length).then(|| {
            (0..self.starts.len())
                .filter(|&row| self.starts[row] >= self.length - count)
                .collect()
        })
    }

    /// The (training, test) rows that test on `test` and train on what survives of `train`.
    ///
    /// The embargo drops that many more positions after the purged window. `fold` counts from 0.
    pub fn purge(
        &self,
        fold: usize,
        train: Range<usize>,
        test: Range<usize>,
        embargo: usize,
    ) -> Result<(Vec<usize>, Vec<usize>), Error> {
        self.purge_around(fold, train, &[test], embargo)
    }

    /// As [`Timeline::purge`], for test rows in several spans.
    pub fn purge_around(
        &self,
        fold: usize,
        train: Range<usize>,
        tests: &[Range<usize>],
        embargo: usize,
    ) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let rows = || 0..self.starts.len();
        let test_rows: Vec<usize> = rows()
            .filter(|&row| tests.iter().any(|test| test.contains(&self.starts[row])))
            .collect();
        let closed = |test: &Range<usize>| {
            let ends = test_rows
                .iter()
                .filter(|&&row| test.contains(&self.starts[row]))
                .map(|&row| self.ends[row]);
            (test.start, ends.max().unwrap_or(0).saturating_add(embargo))
        };
        let closed: Vec<(usize, usize)> = tests.iter().map(closed).collect();
        let is_clear = |row: usize| {
            closed
                .iter()
                .all(|&(from, until)| self.ends[row] < from || self.starts[row] > until)
        };
        let mut train_rows: Vec<usize> = rows()
            .filter(|&row| train.contains(&self.starts[row]) && is_clear(row))
            .collect();
        let mut remedy = "the gap takes them all, so use other folds, a longer window or more rows";
        if let (Some(groups), false) = (self.groups, train_rows.is_empty()) {
            let tested: std::collections::HashSet<usize> =
                test_rows.iter().map(|&row| groups[row]).collect();
            train_rows.retain(|&row| !tested.contains(&groups[row]));
            remedy =
                "every group has test rows too, as in a panel, so give its times and no groups";
        }
        if train_rows.is_empty() {
            Err(Error::NoTrainingRows {
                fold: fold + 1,
                remedy,
            })
        } else {
            Ok((train_rows, test_rows))
        }
    }
}
