//! Rows laid out in blocks, column by column within each, so that one row meets a whole block in vector registers.
//!
//! Cost: O(k) a pair. Invariant: each pair's sum runs over the columns in order, subtracting before it squares, so a
//! distance has the same bits in any batch and loses nothing to a large offset.

use core_linalg::MatRef;
use rayon::prelude::*;

/// Points in a block. Their sums fill several vector registers, which hides the wait for each multiplication.
pub(crate) const LANES: usize = 32;

/// One number for each point of a block.
pub(crate) type Lanes = [f64; LANES];

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Column(Lanes);

/// The last block is padded with copies of the last point.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    columns: Vec<Column>,
    width: usize,
    count: usize,
}

impl Points {
    pub fn new(x: MatRef<'_, f64>, rows: &[usize]) -> Self {
        let column = |block: &[usize], j| {
            Column(std::array::from_fn(|lane| {
                x[(block[lane.min(block.len() - 1)], j)]
            }))
        };
        let blocks: Vec<&[usize]> = rows.chunks(LANES).collect();
        let width = x.ncols();
        let places = (0..blocks.len() * width)
            .into_par_iter()
            .with_min_len(1 << 12);
        let columns = places
            .map(|at| column(blocks[at / width], at % width))
            .collect();
        Self {
            columns,
            width: x.ncols(),
            count: rows.len(),
        }
    }

    pub fn all(x: MatRef<'_, f64>) -> Self {
        Self::new(x, &(0..x.nrows()).collect::<Vec<_>>())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn blocks(&self) -> usize {
        self.count.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[Column] {
        &self.columns[block * self.width..][..self.width]
    }
}

/// Some rows, each one slice.
pub(crate) struct Queries {
    values: Vec<f64>,
    width: usize,
}

impl Queries {
    pub fn new(x: MatRef<'_, f64>, rows: impl Iterator<Item = usize>) -> Self {
        Self {
            values: rows
                .flat_map(|row| (0..x.ncols()).map(move |j| x[(row, j)]))
                .collect(),
            width: x.ncols(),
        }
    }

    #[inline(always)]
    pub fn row(&self, at: usize) -> &[f64] {
        &self.values[at * self.width..][..self.width]
    }
}

/// One point of a block.
pub(crate) fn point(block: &[Column], lane: usize) -> Vec<f64> {
    block.iter().map(|column| column.0[lane]).collect()
}

#[inline(always)]
pub(crate) fn squared_distances(block: &[Column], row: &[f64]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (column, &value) in block.iter().zip(row) {
        for (sum, &coordinate) in sums.iter_mut().zip(&column.0) {
            *sum = (coordinate - value).mul_add(coordinate - value, *sum);
        }
    }
    sums
}

/// One lane of [`squared_distances`].
#[inline(always)]
pub(crate) fn squared_distance(block: &[Column], lane: usize, row: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (column, &value) in block.iter().zip(row) {
        sum = (column.0[lane] - value).mul_add(column.0[lane] - value, sum);
    }
    sum
}

#[inline(always)]
pub(crate) fn products(block: &[Column], row: &[f64]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (column, &value) in block.iter().zip(row) {
        for (sum, &coordinate) in sums.iter_mut().zip(&column.0) {
            *sum = coordinate.mul_add(value, *sum);
        }
    }
    sums
}
