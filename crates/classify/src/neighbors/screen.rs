//! A quick test, in single precision, that no point of a block is near a query: ‖p − q‖² = ‖p‖² − 2p·q + ‖q‖².
//!
//! Cost: a quarter of that of the exact distances. Invariant: the lengths are shrunk by more than rounding could add,
//! so a block that fails holds no point within the bound.

use core_linalg::Matrix;

use crate::points::LANES;

/// Queries tested together, which share the reading of a block. More would not fit in sixteen registers.
pub(super) const ABREAST: usize = 3;

/// Longer squared lengths could overflow, and become NaN, which fails no test.
const LONGEST: f64 = 1e30;

/// Covers whatever underflows.
const FLOOR: f64 = 1e-30;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Column([f32; LANES]);

/// For each block of points, their shrunken squared lengths and then their columns.
#[derive(Clone, Debug, Default)]
pub(super) struct Screen {
    columns: Vec<Column>,
    width: usize,
}

/// Some queries: −2q, column by column, and each one's shrunken squared length.
pub(super) struct Probes {
    values: Vec<[f32; ABREAST]>,
    lengths: [f64; ABREAST],
}

fn slack(width: usize) -> f64 {
    (width + 8) as f64 * f64::from(f32::EPSILON)
}

fn shrunken_length(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let (width, squares) = (values.len(), values.map(|value| value * value).sum::<f64>());
    if squares <= LONGEST { squares * (1.0 - slack(width)) } else { f64::NAN }
}

impl Screen {
    pub fn new(x: &Matrix) -> Self {
        let (width, mut columns) = (x.ncols(), Vec::new());
        for start in (0..x.nrows()).step_by(LANES) {
            let column = |value: &dyn Fn(usize) -> f64| {
                Column(std::array::from_fn(|lane| value((start + lane).min(x.nrows() - 1)) as f32))
            };
            columns.push(column(&|row| shrunken_length((0..width).map(|j| x[(row, j)]))));
            columns.extend((0..width).map(|j| column(&|row| x[(row, j)])));
        }
        Self { columns, width }
    }

    /// Whether each query could have a point of this block within its bound.
    #[inline(always)]
    pub fn admits(&self, block: usize, probes: &Probes, bounds: [f64; ABREAST]) -> [bool; ABREAST] {
        let columns = &self.columns[block * (self.width + 1)..][..=self.width];
        let [mut first, mut second, mut third] = [columns[0].0; ABREAST];
        for (column, values) in columns[1..].iter().zip(&probes.values) {
            add_multiple(&mut first, column, values[0]);
            add_multiple(&mut second, column, values[1]);
            add_multiple(&mut third, column, values[2]);
        }
        let mut verdicts = [false; ABREAST];
        for (at, sums) in std::hint::black_box([first, second, third]).iter().enumerate() {
            let limit = (bounds[at] * (1.0 + slack(self.width)) + FLOOR - probes.lengths[at]) as f32;
            verdicts[at] = !sums.iter().fold(true, |are_far, &sum| are_far & (sum > limit));
        }
        verdicts
    }
}

#[inline(always)]
fn add_multiple(sums: &mut [f32; LANES], column: &Column, factor: f32) {
    for (sum, own) in sums.iter_mut().zip(&column.0) {
        *sum = own.mul_add(factor, *sum);
    }
}

impl Probes {
    pub fn new(queries: [&[f64]; ABREAST]) -> Self {
        let values = (0..queries[0].len()).map(|j| queries.map(|query| (-2.0 * query[j]) as f32)).collect();
        Self { values, lengths: queries.map(|query| shrunken_length(query.iter().copied())) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_passes_at_its_exact_distance_whatever_the_scale_and_fails_well_short_of_it() {
        for (offset, scale) in [(0.0, 1.0), (1e3, 1.0), (1e9, 1.0), (0.0, 1e-25), (0.0, 1e14), (0.0, 1e100)] {
            let x = Matrix::from_fn(LANES + 60, 40, |i, j| offset + scale * ((i * i * (j + 1)) as f64).sin());
            let screen = Screen::new(&x);
            for query in (LANES..x.nrows()).map(|row| x.row(row)) {
                let distance = |row: usize| x.row(row).iter().zip(&query).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
                let nearest = (0..LANES).map(distance).fold(f64::INFINITY, f64::min);
                let [exact, short, _] =
                    screen.admits(0, &Probes::new([&query; ABREAST]), [nearest, 0.99 * nearest, 0.0]);
                assert!(exact && (!short || (offset, scale) != (0.0, 1.0)), "{offset} + {scale}·x");
            }
        }
    }
}
