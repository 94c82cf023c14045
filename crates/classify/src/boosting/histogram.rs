//! Sums of the gradient and curvature in each bin.
//!
//! Cost: O(mk) to fill for m rows. Invariant: the order of each sum depends on the rows alone.

use core_linalg::vectorized;
use rayon::prelude::*;

use super::bins::{BINS, Bins, GROUP};

/// Rows × groups below which sharing work between threads costs more than it saves.
const PARALLEL_WORK: usize = 1 << 14;
/// From this many rows, work is shared out in two halves of them, since a few groups do not divide evenly among threads.
pub(super) const HALVED_ROWS: usize = 1 << 13;

/// Minus the gradient, the curvature, the copies, and padding to fill a vector register.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Sums(pub [f64; 4]);

impl Sums {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    #[inline(always)]
    pub fn less(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }

    #[inline(always)]
    pub fn gradient(self) -> f64 {
        self.0[0]
    }

    #[inline(always)]
    pub fn curvature(self) -> f64 {
        self.0[1]
    }

    #[inline(always)]
    pub fn copies(self) -> f64 {
        self.0[2]
    }

    pub fn total(all: &[Self]) -> Self {
        all.iter()
            .fold(Self::default(), |total, &sums| total.plus(sums))
    }

    /// The sum of the squared gradients, were each entry's shared evenly among its copies.
    pub fn squares(all: &[Self]) -> f64 {
        all.iter()
            .filter(|sums| sums.copies() > 0.0)
            .map(|sums| sums.gradient().powi(2) / sums.copies())
            .sum()
    }
}

/// Each lane's bins, end to end.
pub(super) struct Histogram(Vec<Sums>);

impl Histogram {
    pub fn new(bins: &Bins) -> Self {
        Self(vec![Sums::default(); bins.starts[bins.starts.len() - 1]])
    }

    /// The number of its bins.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn of_feature(&self, bins: &Bins, feature: usize) -> &[Sums] {
        &self.0[bins.starts[feature]..bins.starts[feature + 1]]
    }

    /// Replaces the sums by those of these rows, each of which has its entry in `values`.
    pub fn fill(&mut self, bins: &Bins, rows: &[u32], values: &[Sums]) {
        let work = rows.len() * bins.groups.len() + self.size() / GROUP;
        let mut rest = &mut self.0[..];
        let groups = bins.groups.iter().enumerate().map(|(group, bytes)| {
            let starts = &bins.starts[GROUP * group..][..=GROUP];
            let sums = rest
                .split_off_mut(..starts[GROUP] - starts[0])
                .expect("the lanes make up the histogram");
            (
                sums,
                std::array::from_fn(|lane| starts[lane] - starts[0]),
                bytes,
            )
        });
        let fill_group =
            |(sums, starts, bytes): (&mut [Sums], [usize; GROUP], &Vec<[u8; GROUP]>)| {
                if rows.len() < HALVED_ROWS {
                    return tally(sums, starts, bytes, rows, values);
                }
                let mut later = sums.to_vec();
                let middle = rows.len() / 2;
                rayon::join(
                    || tally(sums, starts, bytes, &rows[..middle], values),
                    || {
                        tally(
                            &mut later,
                            starts,
                            bytes,
                            &rows[middle..],
                            &values[middle..],
                        )
                    },
                );
                sums.iter_mut()
                    .zip(later)
                    .for_each(|(bin, later)| *bin = bin.plus(later));
            };
        if work < PARALLEL_WORK {
            groups.for_each(fill_group);
        } else {
            groups
                .collect::<Vec<_>>()
                .into_par_iter()
                .for_each(fill_group);
        }
    }

    /// Leaves the sums of the rows that `part` does not have.
    pub fn subtract(&mut self, part: &Self) {
        vectorized(
            #[inline(always)]
            || {
                self.0
                    .iter_mut()
                    .zip(&part.0)
                    .for_each(|(bin, part)| *bin = bin.less(*part))
            },
        );
    }
}

fn tally(
    sums: &mut [Sums],
    starts: [usize; GROUP],
    bytes: &[[u8; GROUP]],
    rows: &[u32],
    values: &[Sums],
) {
    sums.fill(Sums::default());
    vectorized(
        #[inline(always)]
        move || {
            // Where every lane is full, constant starts spare the checks of bounds.
            if sums.len() == GROUP * BINS {
                add_rows(
                    sums,
                    std::array::from_fn(|lane| lane * BINS),
                    bytes,
                    rows,
                    values,
                );
            } else {
                add_rows(sums, starts, bytes, rows, values);
            }
        },
    );
}

#[inline(always)]
fn add_rows(
    sums: &mut [Sums],
    starts: [usize; GROUP],
    bytes: &[[u8; GROUP]],
    rows: &[u32],
    values: &[Sums],
) {
    for (&row, &value) in rows.iter().zip(values) {
        for (start, bin) in starts.into_iter().zip(bytes[row as usize]) {
            let sum = &mut sums[start + usize::from(bin)];
            *sum = sum.plus(value);
        }
    }
}
