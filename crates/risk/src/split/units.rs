//! The units that a random split must keep whole: rows joined by a shared time or group.

use rand::seq::SliceRandom;

use crate::labels::number_in_order;
use crate::{Dataset, random_stream};

/// Numbers are 32 bits wide, since the rows of a streamed file are held nowhere else.
pub(super) struct Units {
    /// Units are numbered by time, or else by their first row.
    pub of_row: Vec<u32>,
    pub sizes: Vec<u32>,
    /// What to call them in a message.
    pub name: &'static str,
}

impl Units {
    pub fn of(data: &Dataset<'_>) -> Self {
        let by_time = || data.times().map_or_else(|| (0..data.nrows()).collect(), |times| number_in_order(times).0);
        let narrow = |units: Vec<usize>| units.iter().map(|&unit| unit as u32).collect();
        let of_row: Vec<u32> = match (data.times(), data.groups()) {
            (None, None) => (0..data.nrows() as u32).collect(),
            (_, None) => narrow(by_time()),
            (_, Some(groups)) => narrow(join(&by_time(), groups)),
        };
        let mut sizes = vec![0; of_row.iter().max().map_or(0, |&last| last as usize + 1)];
        of_row.iter().for_each(|&unit| sizes[unit as usize] += 1);
        let name = match (data.times(), data.groups()) {
            (None, None) => "rows",
            (Some(_), None) => "distinct times",
            (None, Some(_)) => "groups",
            (Some(_), Some(_)) => "sets of rows that share no time and no group",
        };
        Self { of_row, sizes, name }
    }

    /// The units in random order, in one list for each class (a unit's most common), or one list without classes.
    pub fn shuffled_strata(&self, data: &Dataset<'_>, seed: u64) -> Vec<Vec<u32>> {
        let mut order: Vec<u32> = (0..self.sizes.len() as u32).collect();
        order.shuffle(&mut random_stream(seed, 0));
        let (Ok(y), classes @ 1..) = (data.y(), data.schema().classes().len()) else { return vec![order] };
        let mut pairs: Vec<(u32, u32)> =
            self.of_row.iter().zip(y).map(|(&unit, &class)| (unit, class as u32)).collect();
        pairs.sort_unstable();
        let commonest =
            |unit: &[(u32, u32)]| unit.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).unwrap_or(unit)[0].1;
        let class_of_unit: Vec<u32> = pairs.chunk_by(|a, b| a.0 == b.0).map(commonest).collect();
        let mut strata = vec![Vec::new(); classes];
        order.into_iter().for_each(|unit| strata[class_of_unit[unit as usize] as usize].push(unit));
        strata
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
        let (a, b) = (root(&mut parents, unit), root(&mut parents, *first_unit[group].get_or_insert(unit)));
        parents[a.max(b)] = a.min(b);
    }
    number_in_order(&unit_of_row.iter().map(|&unit| root(&mut parents, unit)).collect::<Vec<_>>()).0
}
