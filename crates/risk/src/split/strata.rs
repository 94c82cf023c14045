//! The order in which a random split deals out its units.

use learn::Units;
use learn::shuffle::{MOST_ROWS_LISTED, Shuffle};
use rand::seq::SliceRandom;

use crate::{Dataset, random_stream};

/// The units in random order, in one list for each class (a unit's most common), or one list without classes.
pub(super) fn shuffled_strata(units: &Units, data: &Dataset<'_>, seed: u64) -> Vec<Vec<u32>> {
    if data.nrows() > MOST_ROWS_LISTED && !data.has_times_or_groups() {
        return strata_of_many_rows(data, seed);
    }
    let mut order: Vec<u32> = (0..units.sizes.len() as u32).collect();
    order.shuffle(&mut random_stream(seed, 0));
    let (Ok(y), classes @ 1..) = (data.y(), data.schema().classes().len()) else {
        return vec![order];
    };
    let member = |row: usize| (units.of_row[row], y[row] as u32, data.size(row));
    let mut members: Vec<(u32, u32, usize)> = (0..y.len()).map(member).collect();
    members.sort_unstable();
    let commonest = |unit: &[(u32, u32, usize)]| {
        let runs = unit.chunk_by(|a, b| a.1 == b.1);
        runs.max_by_key(|run| run.iter().map(|member| member.2).sum::<usize>())
            .unwrap_or(unit)[0]
            .1
    };
    let class_of_unit: Vec<u32> = members.chunk_by(|a, b| a.0 == b.0).map(commonest).collect();
    let mut strata = vec![Vec::new(); classes];
    order
        .into_iter()
        .for_each(|unit| strata[class_of_unit[unit as usize] as usize].push(unit));
    strata
}

/// The same for rows that are each a unit, in the order that the workers of a cluster give them.
fn strata_of_many_rows(data: &Dataset<'_>, seed: u64) -> Vec<Vec<u32>> {
    let classes = data.schema().classes().len();
    let y = data.y().ok().filter(|_| classes > 0);
    let mut strata = vec![Vec::new(); classes.max(1)];
    for row in 0..data.nrows() {
        strata[y.map_or(0, |y| y[row] as usize)].push(row as u32);
    }
    let shuffled = |(class, rows): (usize, Vec<u32>)| {
        let shuffle = Shuffle::new(seed, class, rows.len());
        let mut order = vec![0; rows.len()];
        rows.into_iter()
            .enumerate()
            .for_each(|(item, row)| order[shuffle.place(item)] = row);
        order
    };
    strata.into_iter().enumerate().map(shuffled).collect()
}
