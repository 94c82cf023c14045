//! The one pass over the rows that gives every block its moments.
//!
//! Rows are read a window at a time, sorted by block on the way into a buffer, and centred there.
//! Shuffled folds therefore read memory once and in order, like contiguous ones.
//! Cost: nk² multiply-adds. Invariant: segments and windows depend on the data's shape alone.

use std::ops::Range;

use rayon::prelude::*;

use super::Moments;
use super::means::{Means, centre};
use crate::{Matrix, Sample, add_gram_lower, chunk_rows};

/// Each segment holds its own moments, so their number is capped. It is fixed, so that the thread count changes no bit.
const MAX_SEGMENTS: usize = 32;

/// Caps the buffer when there are many blocks.
const MAX_WINDOW_CHUNKS: usize = 16;

/// A block's share of a segment: the means of each of its chunks, and their products about those means.
#[derive(Default)]
struct Partial {
    chunks: Vec<Means>,
    products: Matrix,
}

pub(super) fn summarize(
    sample: Sample<'_>,
    block_of_row: Option<&[u32]>,
    blocks: usize,
) -> Vec<Moments> {
    let width = sample.width();
    let window = blocks.max(chunk_rows(width) * blocks.clamp(1, MAX_WINDOW_CHUNKS));
    // Each segment holds its own products; together they stay under an eighth of the data.
    let segments = (sample.nrows() / (8 * blocks * width).max(window)).clamp(1, MAX_SEGMENTS);
    let partials = sample.map_chunks(
        sample.nrows().div_ceil(segments).max(1),
        |segment, positions| {
            let mut partials: Vec<Partial> = (0..blocks).map(|_| Partial::default()).collect();
            let mut buffer = Matrix::zeros(window.min(segment.nrows()), width);
            for start in (0..segment.nrows()).step_by(window) {
                let rows = segment.slice(start..segment.nrows().min(start + window));
                match block_of_row {
                    Some(block_of_row) => {
                        let (order, runs) =
                            sort_by_block(rows, &block_of_row[positions.start + start..], blocks);
                        add_window(rows.with_rows(&order), &runs, &mut buffer, &mut partials);
                    }
                    None => add_window(
                        rows,
                        std::slice::from_ref(&(0..rows.nrows())),
                        &mut buffer,
                        &mut partials,
                    ),
                }
            }
            partials
        },
    );
    let mut by_block: Vec<Vec<Partial>> = (0..blocks).map(|_| Vec::new()).collect();
    for segment in partials {
        by_block
            .iter_mut()
            .zip(segment)
            .for_each(|(block, partial)| block.push(partial));
    }
    by_block
        .into_par_iter()
        .map(|partials| finish(partials, width))
        .collect()
}

/// The window's rows in block order, and where each block lies among them.
fn sort_by_block(
    window: Sample<'_>,
    block_of_row: &[u32],
    blocks: usize,
) -> (Vec<usize>, Vec<Range<usize>>) {
    let block_of_row = &block_of_row[..window.nrows()];
    let mut runs = vec![0..0; blocks];
    block_of_row
        .iter()
        .for_each(|&block| runs[block as usize].end += 1);
    let mut start = 0;
    for run in &mut runs {
        (*run, start) = (start..start, start + run.end);
    }
    let mut order = vec![0; window.nrows()];
    for (position, &block) in block_of_row.iter().enumerate() {
        let run = &mut runs[block as usize];
        order[run.end] = window.row_at(position);
        run.end += 1;
    }
    (order, runs)
}

fn add_window(
    window: Sample<'_>,
    runs: &[Range<usize>],
    buffer: &mut Matrix,
    partials: &mut [Partial],
) {
    let weights = window.weights();
    let width = window.width();
    let roots: Option<Vec<f64>> = window
        .is_weighted()
        .then(|| weights.iter().map(|weight| weight.sqrt()).collect());
    let mut chunks: Vec<_> = runs
        .iter()
        .map(|run| Means::start(&weights[run.clone()], width))
        .collect();
    for j in 0..width {
        let column = &mut buffer.column_mut(j)[..window.nrows()];
        window.read_column(j, column);
        for (run, (means, shares)) in runs
            .iter()
            .zip(&mut chunks)
            .filter(|(run, _)| !run.is_empty())
        {
            means.columns[j] = centre(&mut column[run.clone()], shares);
        }
        if let Some(roots) = &roots {
            column
                .iter_mut()
                .zip(roots)
                .for_each(|(value, root)| *value *= root);
        }
    }
    let buffer = buffer.as_ref();
    partials
        .par_iter_mut()
        .zip(runs)
        .zip(chunks)
        .for_each(|((partial, run), (means, _))| {
            if means.rows == 0 {
                return;
            }
            if partial.chunks.is_empty() {
                partial.products = Matrix::zeros(width, width);
            }
            add_gram_lower(
                partial.products.as_mut(),
                buffer.subrows(run.start, run.len()),
            );
            partial.chunks.push(means);
        });
}

fn finish(partials: Vec<Partial>, width: usize) -> Moments {
    let mut chunks = Vec::new();
    let mut total: Option<Matrix> = None;
    for partial in partials
        .into_iter()
        .filter(|partial| !partial.chunks.is_empty())
    {
        chunks.extend(partial.chunks);
        match &mut total {
            Some(total) => crate::add_scaled(total.values_mut(), 1.0, partial.products.values()),
            None => total = Some(partial.products),
        }
    }
    Moments::pool(
        &chunks.iter().collect::<Vec<_>>(),
        total.unwrap_or_else(|| Matrix::zeros(width, width)),
    )
}
