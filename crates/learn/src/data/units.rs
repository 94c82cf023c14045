//! The units that a random split must keep whole: rows joined by a shared time or group.

use super::Dataset;
use crate::labels::number_in_order;

/// Rows that share a time or a group. Numbers are 32 bits wide, since the rows of a streamed file are held nowhere else.
#[derive(Clone, Debug)]
pub struct Units {
    /// Each row's unit. Units are numbered by time, or else by their first row.
    pub of_row: Vec<u32>,
    /// The rows in each.
    pub sizes: Vec<u32>,
    /// What to call them in a message.
    pub name: &'static str,
}

impl Dataset<'_> {
    /// The units that a random split must keep whole.
    pub fn units(&self) -> Units {
        let by_time = || {
            self.times().map_or_else(
                || (0..self.nrows()).collect(),
                |times| number_in_order(times).0,
            )
        };
        let narrow = |units: Vec<usize>| units.iter().map(|&unit| unit as u32).collect();
        let of_row: Vec<u32> = match (self.times(), self.groups()) {
            (None, None) => (0..self.nrows() as u32).collect(),
            (_, None) => narrow(by_time()),
            (_, Some(groups)) => narrow(join(&by_time(), groups)),
        };
        let mut sizes = vec![0; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
        // Cells may stand for more rows than 32 bits can count, and only their proportions matter.
        let scale =
            1 + (0..self.nrows()).map(|row| self.size(row)).sum::<usize>() / u32::MAX as usize * 2;
        for (row, &unit) in of_row.iter().enumerate() {
            sizes[unit as usize] += self.size(row).div_ceil(scale) as u32;
        }
        let name = match (self.times().filter(|_| self.is_dated()), self.groups()) {
            (None, None) => "rows",
            (Some(_), None) => "distinct times",
            (None, Some(_)) => "groups",
            (Some(_), Some(_)) => "sets of rows that share no time and no group",
        };
        Units {
            of_row,
            sizes,
            name,
        }
    }
}

/// Merges the units that share a group, by union–find, and numbers the results by their first unit.
fn join(unit_of_row: &[usize], groups: &[usize]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut unit: usize) -> usize {
        while parents[unit] != unit {
            parents[unit] = parents[parents[unit]];
            unit = parents[unit];
        }
        unit
    }
    let mut parents: Vec<usize> = (0..unit_of_row.len()).collect();
    let mut first_unit = vec![None; groups.iter().max().map_or(0, |last| last + 1)];
    for (&unit, &group) in unit_of_row.iter().zip(groups) {
        let a = root(&mut parents, unit);
        let b = root(&mut parents, *first_unit[group].get_or_insert(unit));
        parents[a.max(b)] = a.min(b);
    }
    number_in_order(
        &unit_of_row
            .iter()
            .map(|&unit| root(&mut parents, unit))
            .collect::<Vec<_>>(),
    )
    .0
}
