//! Lower bounds on squared distances, in single precision: ‖p − q‖² = ‖p‖² − 2p·q + ‖q‖², about a typical point.
//!
//! The two lengths are shrunk by a share s that covers all rounding. Since ‖p‖² ≤ 2‖q‖² + 2d², the true d² is then at
//! most (bound + 6s‖q‖²)/(1 − 4s). Cost: a quarter of that of the exact distances.

use core_linalg::Matrix;
use rayon::prelude::*;

use super::nearest::Slack;
use crate::points::{LANES, Lanes};

/// Queries screened together, which share the reading of a block. More would not fit in sixteen registers.
pub(super) const ABREAST: usize = 3;

/// Longer squared lengths could overflow.
const LONGEST: f64 = 1e30;

/// Covers whatever underflows.
const FLOOR: f64 = 1e-30;

/// With more columns, rounding leaves the bounds too loose to be of use.
const MAX_WIDTH: usize = 10_000;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Column([f32; LANES]);

#[derive(Clone, Debug)]
pub(super) struct Screen {
    /// For each block of points, their shrunken squared lengths and then their columns.
    columns: Vec<Column>,
    centres: Vec<f64>,
    share: f64,
}

/// Some queries: −2q, column by column, and each one's squared length.
pub(super) struct Probes {
    values: Vec<[f32; ABREAST]>,
    lengths: [f64; ABREAST],
}

impl Screen {
    /// `None` if the points do not suit single precision.
    pub fn new(x: &Matrix) -> Option<Self> {
        let width = Some(x.ncols()).filter(|&width| width <= MAX_WIDTH)?;
        let rows = x.nrows();
        let centres: Vec<f64> = (0..width).map(|j| rough_median(x.column(j))).collect();
        let share = (width + 8) as f64 * f64::from(f32::EPSILON);
        let mut columns = vec![Column([0.0; LANES]); rows.div_ceil(LANES) * (width + 1)];
        let fits = columns
            .par_chunks_mut(width + 1)
            .enumerate()
            .all(|(block, columns)| {
                let mut lengths = [0.0; LANES];
                for (j, column) in columns[1..].iter_mut().enumerate() {
                    for ((coordinate, length), value) in column
                        .0
                        .iter_mut()
                        .zip(&mut lengths)
                        .zip(&x.column(j)[block * LANES..])
                    {
                        *coordinate = (value - centres[j]) as f32;
                        *length += (value - centres[j]).powi(2);
                    }
                }
                columns[0].0 = lengths.map(|length| (length * (1.0 - share)) as f32);
                lengths.iter().all(|&length| length <= LONGEST)
            });
        fits.then_some(Self {
            columns,
            centres,
            share,
        })
    }

    /// `None` if a query does not suit single precision.
    pub fn probe(&self, queries: [&[f64]; ABREAST]) -> Option<Probes> {
        let centred = |j: usize| queries.map(|query| query[j] - self.centres[j]);
        let values = (0..self.centres.len())
            .map(|j| centred(j).map(|value| (-2.0 * value) as f32))
            .collect();
        let lengths: [f64; ABREAST] = std::array::from_fn(|at| {
            (0..self.centres.len())
                .map(|j| centred(j)[at].powi(2))
                .sum()
        });
        lengths
            .iter()
            .all(|&length| length <= LONGEST)
            .then_some(Probes { values, lengths })
    }

    /// How far one query's true distances can be above their bounds.
    pub fn slack(&self, probes: &Probes, query: usize) -> Slack {
        Slack {
            added: 6.0 * self.share * probes.lengths[query] + 2.0 * FLOOR,
            factor: 1.0 / (1.0 - 4.0 * self.share),
        }
    }

    /// Gives `visit` each query's bounds for a block, unless they are all above its limit.
    #[inline(always)]
    pub fn scan(
        &self,
        block: usize,
        probes: &Probes,
        limits: [f64; ABREAST],
        mut visit: impl FnMut(usize, &Lanes),
    ) {
        let columns = &self.columns[block * (self.centres.len() + 1)..][..=self.centres.len()];
        let [mut first, mut second, mut third] = [columns[0].0; ABREAST];
        for (column, values) in columns[1..].iter().zip(&probes.values) {
            add_multiple(&mut first, column, values[0]);
            add_multiple(&mut second, column, values[1]);
            add_multiple(&mut third, column, values[2]);
        }
        // As columns they are stored on cache lines, wherever the caller's stack happens to lie.
        for (at, Column(sums)) in
            std::hint::black_box([Column(first), Column(second), Column(third)])
                .iter()
                .enumerate()
        {
            let rest = probes.lengths[at] * (1.0 - self.share) - FLOOR;
            let limit = ((limits[at] - rest) as f32).next_up();
            if sums.iter().fold(false, |any, &sum| any | (sum <= limit)) {
                let mut bounds = [0.0; LANES];
                bounds
                    .iter_mut()
                    .zip(sums)
                    .for_each(|(bound, &sum)| *bound = (f64::from(sum) + rest).max(0.0));
                visit(at, &bounds);
            }
        }
    }
}

/// An outlier would drag a mean far from all the other points, and so loosen every bound.
fn rough_median(values: &[f64]) -> f64 {
    let mut some: Vec<f64> = values
        .iter()
        .step_by(values.len() / 100 + 1)
        .copied()
        .collect();
    some.sort_by(f64::total_cmp);
    some[some.len() / 2]
}

#[inline(always)]
fn add_multiple(sums: &mut [f32; LANES], column: &Column, factor: f32) {
    for (sum, coordinate) in sums.iter_mut().zip(&column.0) {
        *sum = coordinate.mul_add(factor, *sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_hold_the_exact_distances_whatever_the_scale() {
        let points = |gulf: f64, scale: f64| {
            Matrix::from_fn(LANES, 40, |i, j| {
                gulf * (i % 2) as f64 + scale * ((i * i * (j + 1)) as f64).sin()
            })
        };
        for x in [
            (0.0, 1.0),
            (1e3, 1.0),
            (1e9, 1.0),
            (0.0, 1e-25),
            (0.0, 1e13),
        ]
        .map(|(gulf, scale)| points(gulf, scale))
        {
            let screen = Screen::new(&x).unwrap();
            let mut visits = 0;
            for query in (0..LANES).map(|row| x.row(row)) {
                let probes = screen.probe([&query; ABREAST]).unwrap();
                screen.scan(0, &probes, [0.0; ABREAST], |at, bounds| {
                    let Slack { added, factor } = screen.slack(&probes, at);
                    for (row, &bound) in bounds.iter().enumerate() {
                        let exact: f64 = x
                            .row(row)
                            .iter()
                            .zip(&query)
                            .map(|(a, b)| (a - b).powi(2))
                            .sum();
                        assert!(bound <= exact && exact <= (bound + added) * factor);
                    }
                    visits += 1;
                });
            }
            assert_eq!(visits, LANES * ABREAST, "each query is one of the points");
        }
        assert!(Screen::new(&points(0.0, 1e100)).is_none());
    }
}
