//! Rows that are copies of one another, as after a bad join. Split apart, each would predict its twin.
//!
//! Rows of coarse values coincide by chance and are separate observations, so only those with a finely measured column
//! count. Cost: O(nk + n log n).

use std::collections::HashSet;

use rayon::prelude::*;

use crate::{Dataset, Error};

const BLOCK_ROWS: usize = 1024;

/// With fewer distinct rows, no column can show that it is finely measured.
const FEWEST_DISTINCT: usize = 30;

/// The number of repeats and each row's first copy, if at least one row in a hundred is a repeat.
pub(super) fn find(data: &Dataset<'_>) -> Result<Option<(usize, Vec<usize>)>, Error> {
    let (x, y) = (data.x(), data.y()?);
    let mix = |hash: u64, value: f64| (hash.rotate_left(23) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut order: Vec<(u64, usize)> = y.iter().map(|&y| mix(0, y)).zip(0..).collect();
    order.par_chunks_mut(BLOCK_ROWS).for_each(|block| {
        for column in x.col_iter() {
            block.iter_mut().for_each(|(hash, row)| *hash = mix(*hash, column[*row]));
        }
    });
    order.par_sort_unstable();
    let are_equal =
        |a: usize, b: usize| y[a] == y[b] && x.col_iter().all(|column| column[a].to_bits() == column[b].to_bits());
    let mut first: Vec<usize> = (0..y.len()).collect();
    for pair in order.windows(2).filter(|pair| pair[0].0 == pair[1].0 && are_equal(pair[0].1, pair[1].1)) {
        first[pair[1].1] = first[pair[0].1];
    }
    let distinct = (0..y.len()).filter(|&row| first[row] == row).count();
    let is_fine = |j: usize| 2 * x.col(j).iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len() >= distinct;
    let repeats = y.len() - distinct;
    Ok((100 * repeats >= y.len() && distinct >= FEWEST_DISTINCT && (0..x.ncols()).any(is_fine))
        .then_some((repeats, first)))
}
