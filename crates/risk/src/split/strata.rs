//! The order in which a random split deals out its units.

use learn::Units;
use rand::seq::SliceRandom;

use crate::{Dataset, random_stream};

/// The units in random order, in one list for each class (a unit's most common), or one list without classes.
pub(super) fn shuffled_strata(units: &Units, data: &Dataset<'_>, seed: u64) -> Vec<Vec<u32>> {
    let mut order: Vec<u32> = (0..units.sizes.len() as u32).collect();
    order.shuffle(&mut random_stream(seed, 0));
    let (Ok(y), classes @ 1..) = (data.y(), data.schema().classes().len()) else {
        return vec![order];
    };
    let mut pairs: Vec<(u32, u32)> = units
        .of_row
        .iter()
        .zip(y)
        .map(|(&unit, &class)| (unit, class as u32))
        .collect();
    pairs.sort_unstable();
    let commonest = |unit: &[(u32, u32)]| {
        unit.chunk_by(|a, b| a == b)
            .max_by_key(|run| run.len())
            .unwrap_or(unit)[0]
            .1
    };
    let class_of_unit: Vec<u32> = pairs.chunk_by(|a, b| a.0 == b.0).map(commonest).collect();
    let mut strata = vec![Vec::new(); classes];
    order
        .into_iter()
        .for_each(|unit| strata[class_of_unit[unit as usize] as usize].push(unit));
    strata
}
