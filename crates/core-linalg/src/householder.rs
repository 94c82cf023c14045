//! Householder's reduction QᵀAQ = T of a symmetric matrix, with Q the product of reflections I − uuᵀ.
//!
//! A reflection changes A by −vwᵀ − wvᵀ. That is put off to the sweep that multiplies A by the next u, so each step
//! reads the lower triangle once, in square tiles that lie end to end. Cost: 4n³/3.
//! Invariant: the vectors are zero at every finished column, which therefore keeps its u and changes nothing.
//!
//! faer has this routine. On an AMD EPYC with AVX2 it took 2.3 to 2.7 times as long at side 100, and 1.3 to 1.9 times
//! at 400 and 1000, in two runs of `cargo bench -p outsample-core-linalg --bench tridiagonal`.

use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
};
use faer::{MatMut, MatRef, Par};
use pulp::{Arch, Simd};

use crate::{Matrix, add_product, add_scaled, dot, gram, product};

/// A tile's column is one cache line, and the widest vector register.
const SIDE: usize = 8;

/// Reflections that are applied together, as matrix products.
const BLOCK: usize = 32;

/// Beside entries of about 1, a column whose squares sum to less is already reduced.
const NEGLIGIBLE: f64 = 1e-200;

/// Column by column.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile([[f64; SIDE]; SIDE]);

pub(crate) struct Reduction {
    pub diagonal: Vec<f64>,
    /// Ends with a zero.
    pub subdiagonal: Vec<f64>,
    /// For each `SIDE` columns, their tiles from the diagonal down.
    panels: Vec<Vec<Tile>>,
}

impl Reduction {
    /// Reduces `factor` times a matrix, reading its lower triangle. The product's entries must be at most about 1.
    pub fn new(matrix: MatRef<'_, f64>, factor: f64) -> Self {
        let side = matrix.nrows();
        let count = matrix.nrows().div_ceil(SIDE);
        let mut panels: Vec<Vec<Tile>> = (0..count)
            .map(|panel| vec![Tile([[0.0; SIDE]; SIDE]); count - panel])
            .collect();
        let [mut v, mut w, mut u, mut p] = [(); 4].map(|()| vec![0.0; count * SIDE]);
        for j in 0..side {
            let top = j - j % SIDE;
            (top..j).for_each(|i| u[i] = factor * matrix[(j, i)]);
            u[j..]
                .iter_mut()
                .zip(matrix.col(j).subrows(j, side - j).iter())
                .for_each(|(place, entry)| *place = factor * entry);
            store(&mut panels, j, &u);
        }
        let mut diagonal = Vec::new();
        let mut subdiagonal = Vec::new();
        for k in 0..side {
            crate::checkpoint();
            load(&panels, k, &mut u);
            add_scaled(&mut u[k..], -w[k], &v[k..]);
            add_scaled(&mut u[k..], -v[k], &w[k..]);
            diagonal.push(u[k]);
            u[..=k].fill(0.0);
            subdiagonal.push(reflect(&mut u[k + 1..]));
            store(&mut panels, k, &u);
            (v[k], w[k]) = (0.0, 0.0);
            p.fill(0.0);
            sweep(&mut panels, (k + 1) / SIDE, [&v, &w, &u], &mut p);
            p[..=k].fill(0.0);
            let along = dot(&p, &u);
            add_scaled(&mut p, -along / 2.0, &u);
            (v, w, u, p) = (u, p, v, w);
        }
        Self {
            diagonal,
            subdiagonal,
            panels,
        }
    }

    /// Replaces B by QB, or by QᵀB.
    pub fn apply(&self, mut b: MatMut<'_, f64>, transpose: bool) {
        let side = self.diagonal.len();
        let mut u = vec![0.0; self.panels.len() * SIDE];
        let blocks = side.div_ceil(BLOCK);
        for first in
            (0..blocks).map(|block| BLOCK * if transpose { block } else { blocks - 1 - block })
        {
            let mut normals = Matrix::zeros(side - first, 0);
            for k in first..side.min(first + BLOCK) {
                load(&self.panels, k, &mut u);
                u[..=k].fill(0.0);
                normals.push_column(&u[first..side]);
            }
            // The block is I − UR⁻¹Uᵀ, where R is the upper triangle of UᵀU with a unit diagonal.
            let rows = b.as_mut().subrows_mut(first, side - first);
            let mut shares = product(normals.as_ref().transpose(), rows.as_ref());
            let solve = if transpose {
                solve_unit_lower_triangular_in_place
            } else {
                solve_unit_upper_triangular_in_place
            };
            solve(gram(normals.as_ref()).as_ref(), shares.as_mut(), Par::Seq);
            add_product(rows, -1.0, normals.as_ref(), shares.as_ref());
        }
    }
}

/// Copies column j, from the top of its panel down, to the same places in `column`.
fn load(panels: &[Vec<Tile>], j: usize, column: &mut [f64]) {
    let places = &mut column.as_chunks_mut().0[j / SIDE..];
    places
        .iter_mut()
        .zip(&panels[j / SIDE])
        .for_each(|(place, tile)| *place = tile.0[j % SIDE]);
}

fn store(panels: &mut [Vec<Tile>], j: usize, column: &[f64]) {
    let places = &column.as_chunks().0[j / SIDE..];
    panels[j / SIDE]
        .iter_mut()
        .zip(places)
        .for_each(|(tile, place)| tile.0[j % SIDE] = *place);
}

/// Turns x into the u that reflects it onto its first axis, and returns where it lands.
fn reflect(x: &mut [f64]) -> f64 {
    let Some((&mut first, rest)) = x.split_first_mut() else {
        return 0.0;
    };
    let squares = dot(rest, rest);
    if squares < NEGLIGIBLE {
        x.fill(0.0);
        return first;
    }
    let length = (first * first + squares).sqrt().copysign(first);
    x[0] += length;
    let factor = (length * x[0]).sqrt().recip();
    x.iter_mut().for_each(|entry| *entry *= factor);
    -length
}

/// A −= vwᵀ + wvᵀ and then p += Au, on the panels from `first` on.
#[pulp::with_simd(sweep = Arch::new())]
#[inline(always)]
fn sweep_with<S: Simd>(
    simd: S,
    panels: &mut [Vec<Tile>],
    first: usize,
    vectors: [&[f64]; 3],
    p: &mut [f64],
) {
    let [v, w, u] = vectors.map(|vector| vector.as_chunks::<SIDE>().0);
    let p = p.as_chunks_mut::<SIDE>().0;
    for (panel, tiles) in panels.iter_mut().enumerate().skip(first) {
        let panel_v = v[panel];
        let panel_w = w[panel];
        let panel_u = u[panel];
        let panel_p = p[panel];
        let mut sums = [simd.splat_f64s(0.0); SIDE];
        let rows = v[panel..]
            .iter()
            .zip(&w[panel..])
            .zip(u[panel..].iter().zip(&mut p[panel..]));
        for (tile, ((v, w), (u, p))) in tiles.iter_mut().zip(rows) {
            let v = S::as_simd_f64s(v).0;
            let w = S::as_simd_f64s(w).0;
            let u = S::as_simd_f64s(u).0;
            for (part, p) in S::as_mut_simd_f64s(p).0.iter_mut().enumerate() {
                let v = simd.neg_f64s(v[part]);
                let w = simd.neg_f64s(w[part]);
                let u = u[part];
                let mut total = *p;
                for j in 0..SIDE {
                    let entry = &mut S::as_mut_simd_f64s(&mut tile.0[j]).0[part];
                    let half = simd.mul_add_e_f64s(v, simd.splat_f64s(panel_w[j]), *entry);
                    *entry = simd.mul_add_e_f64s(w, simd.splat_f64s(panel_v[j]), half);
                    sums[j] = simd.mul_add_e_f64s(*entry, u, sums[j]);
                    total = simd.mul_add_e_f64s(*entry, simd.splat_f64s(panel_u[j]), total);
                }
                *p = total;
            }
        }
        // The tile on the diagonal is stored whole, so its rows' sums would count it twice.
        for j in 0..SIDE {
            p[panel][j] = panel_p[j] + simd.reduce_sum_f64s(sums[j]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reflections_are_orthogonal_and_give_back_the_matrix() {
        for (side, rank) in [(1, 1), (2, 2), (7, 0), (8, 8), (9, 2), (33, 33), (70, 70)] {
            let matrix = gram(
                Matrix::from_fn(rank, side, |i, j| {
                    ((i * i + 3 * j * j + i * j + 1) as f64).sin()
                })
                .as_ref(),
            );
            let reduction = Reduction::new(matrix.as_ref(), 1.0 / 70.0);
            let mut rebuilt = Matrix::from_fn(side, side, |i, j| match i.abs_diff(j) {
                0 => 70.0 * reduction.diagonal[i],
                1 => 70.0 * reduction.subdiagonal[i.min(j)],
                _ => 0.0,
            });
            let is_matrix = |found: &Matrix| {
                found
                    .values()
                    .iter()
                    .zip(matrix.values())
                    .all(|(a, b)| (a - b).abs() < 1e-12)
            };
            reduction.apply(rebuilt.as_mut(), false);
            reduction.apply(rebuilt.as_mut().transpose_mut(), false);
            assert!(is_matrix(&rebuilt), "side {side}");
            [true, false]
                .into_iter()
                .for_each(|transpose| reduction.apply(rebuilt.as_mut(), transpose));
            assert!(is_matrix(&rebuilt), "side {side}, there and back");
        }
    }
}
