//! Rows that are copies of one another, as after a bad join. Split apart, each would predict its twin.
//!
//! Rows of coarse values coincide by chance and are separate observations, so only those with a finely measured column
//! count. A column that gives each row a whole number of its own is passed over. Cost: O(nk + n log n).

use std::collections::HashMap;
use std::ops::ControlFlow;

use core_linalg::hash_number;
use rayon::prelude::*;

use super::columns::{SCANNED_ROWS, scan_heads};
use crate::{Dataset, Error};

const BLOCK_ROWS: usize = 1024;

/// With fewer distinct rows, no column can show that it is finely measured.
const FEWEST_DISTINCT: usize = 30;

/// The number of repeats and each row's first copy, if at least one row in a hundred is a repeat.
pub(super) fn find(data: &Dataset<'_>) -> Result<Option<(usize, Vec<usize>)>, Error> {
    let mut hashes: Vec<u64> = data.y()?.iter().map(|&y| hash_number(0, y)).collect();
    let has_many_repeats =
        |hashes: &[u64]| 100 * (hashes.len() - count_distinct(hashes.to_vec())) >= hashes.len();
    if !has_many_repeats(&hashes) {
        return Ok(None);
    }
    let numbering = numbering_terms(data)?;
    let skipped: Vec<usize> = numbering
        .iter()
        .map(|&term| data.schema().coded_columns_of(term).start)
        .collect();
    data.for_each_coded_batch(|x, first| {
        hashes[first..first + x.nrows()]
            .par_chunks_mut(BLOCK_ROWS)
            .enumerate()
            .for_each(|(block, hashes)| {
                let columns = x
                    .subrows(block * BLOCK_ROWS, hashes.len())
                    .col_iter()
                    .enumerate();
                for (_, column) in columns.filter(|(j, _)| !skipped.contains(j)) {
                    hashes
                        .iter_mut()
                        .zip(column.iter())
                        .for_each(|(hash, &value)| *hash = hash_number(*hash, value));
                }
            });
        Ok(())
    })?;
    if !has_many_repeats(&hashes)
        || !has_fine_column(data, &numbering, &hashes[..hashes.len().min(SCANNED_ROWS)])?
    {
        return Ok(None);
    }
    // Two different rows with one hash would only share a fold, which does no harm.
    let mut first_with = HashMap::new();
    let first = hashes
        .iter()
        .enumerate()
        .map(|(row, hash)| *first_with.entry(hash).or_insert(row))
        .collect();
    Ok(Some((hashes.len() - first_with.len(), first)))
}

/// The terms whose first rows are whole numbers that nearly all differ.
fn numbering_terms(data: &Dataset<'_>) -> Result<Vec<usize>, Error> {
    let mut terms = Vec::new();
    scan_heads(data, |term, head| {
        let is_whole = head
            .iter()
            .all(|value| value.is_nan() || value.fract() == 0.0);
        if is_whole
            && 100 * count_distinct(head.iter().map(|value| value.to_bits()).collect())
                >= 99 * head.len()
        {
            terms.push(term);
        }
        Ok(ControlFlow::<()>::Continue(()))
    })?;
    Ok(terms)
}

/// Whether some column alone, other than those `numbering` the rows, tells apart half of the distinct rows among the first, which have these hashes.
fn has_fine_column(data: &Dataset<'_>, numbering: &[usize], hashes: &[u64]) -> Result<bool, Error> {
    let distinct = count_distinct(hashes.to_vec());
    let visit = |term, head: &[f64]| {
        let is_fine = !numbering.contains(&term)
            && 2 * count_distinct(head.iter().map(|value| value.to_bits()).collect()) >= distinct;
        Ok(if is_fine {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    };
    Ok(distinct >= FEWEST_DISTINCT && scan_heads(data, visit)?.is_some())
}

fn count_distinct(mut keys: Vec<u64>) -> usize {
    keys.par_sort_unstable();
    keys.chunk_by(|a, b| a == b).count()
}
