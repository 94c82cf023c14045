//! The units that a random split must keep whole: rows joined by a shared time or group.

use rand::seq::SliceRandom;

use crate::data::number_in_order;
use crate::{Dataset, random_stream};

pub(super) struct Units {
    /// Units are numbered by time, or else by their first row.
    pub of_row: Vec<usize>,
    pub sizes: Vec<usize>,
    /// What to call them in a message.
    pub name: &'static str,
}

impl Units {
    pub fn of(data: &Dataset<'_>) -> Self {
        let mut of_row = data.times().map_or_else(|| (0..data.nrows()).collect(), |times| number_in_order(times).0);
        if let Some(groups) = data.groups() {
            of_row = join(&of_row, groups);
        }
        let mut sizes = vec![0; of_row.iter().max().map_or(0, |last| last + 1)];
        of_row.iter().for_each(|&unit| sizes[unit] += 1);
        let name = match (data.times(), data.groups()) {
            (None, None) => "rows",
            (Some(_), None) => "distinct times",
            (None, Some(_)) => "groups",
            (Some(_), Some(_)) => "sets of rows that share no time and no group",
        };
        Self { of_row, sizes, name }
    }

    /// The units in random order, in one list for each class (a unit's most common), or one list without classes.
    pub fn shuffled_strata(&self, data: &Dataset<'_>, seed: u64) -> Vec<Vec<usize>> {
        let classes = data.schema().classes().len();
        let mut class_of_unit = vec![0; self.sizes.len()];
        if let (Ok(y), true) = (data.y(), classes > 0) {
            let mut pairs: Vec<(usize, usize)> =
                self.of_row.iter().zip(y).map(|(&unit, &class)| (unit, class as usize)).collect();
            pairs.sort_unstable();
            for unit in pairs.chunk_by(|a, b| a.0 == b.0) {
                let commonest = unit.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).unwrap_or(unit);
                class_of_unit[unit[0].0] = commonest[0].1;
            }
        }
        let mut order: Vec<usize> = (0..self.sizes.len()).collect();
        order.shuffle(&mut random_stream(seed, 0));
        let mut strata = vec![Vec::new(); classes.max(1)];
        order.into_iter().for_each(|unit| strata[class_of_unit[unit]].push(unit));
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
