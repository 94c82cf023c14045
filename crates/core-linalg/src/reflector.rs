//! Householder reflections, and the QR factorisation that is made of them.
//!
//! H = I − vvᵀ/(vᵀv/2). A run of reflections is I − VTVᵀ, so most of a QR is matrix products
//! (Elmroth and Gustavson, 2000). Cost: 2mk² for m rows and k columns.
//! Invariant: row j of R belongs to column j, however little is left of that column. faer's QR
//! skips a nearly dependent column at a tolerance of its own, which would be a second rank decision.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};

use crate::{Matrix, add_product, add_scaled, dot, product};

/// Columns whose reflections are applied to the rest together.
const PANEL: usize = 32;

/// A Householder reflection.
pub(crate) struct Reflector {
    normal: Vec<f64>,
    /// 2/vᵀv, or 0 for the identity.
    factor: f64,
}

impl Reflector {
    /// The reflection that moves all of a vector into one coordinate. For a zero vector it is the identity.
    pub fn onto(vector: &[f64], coordinate: usize) -> Self {
        let mut normal = vector.to_vec();
        normal[coordinate] += dot(vector, vector).sqrt().copysign(vector[coordinate]);
        let squares = dot(&normal, &normal);
        Self {
            factor: if squares.is_normal() {
                2.0 / squares
            } else {
                0.0
            },
            normal,
        }
    }

    pub fn reflect(&self, vector: &mut [f64]) {
        add_scaled(
            vector,
            -dot(vector, &self.normal) * self.factor,
            &self.normal,
        );
    }
}

/// The square R of A = QR. A must have at least as many rows as columns.
pub(crate) fn upper_triangle(mut matrix: Matrix) -> Matrix {
    let width = matrix.ncols();
    for first in (0..width).step_by(PANEL) {
        let count = PANEL.min(width - first);
        let (mut panel, rest) = matrix
            .as_mut()
            .get_mut(first.., first..)
            .split_at_col_mut(count);
        let mut normals = Matrix::zeros(panel.nrows(), count);
        let mut mixing = Matrix::zeros(count, count);
        factor_panel(panel.rb_mut(), normals.as_mut(), mixing.as_mut());
        reflect_all(normals.as_ref(), mixing.as_ref(), rest);
    }
    Matrix::from_fn(
        width,
        width,
        |i, j| if i <= j { matrix[(i, j)] } else { 0.0 },
    )
}

/// Leaves R in the panel's upper triangle, and fills the zeroed V and T.
fn factor_panel(panel: MatMut<'_, f64>, mut normals: MatMut<'_, f64>, mut mixing: MatMut<'_, f64>) {
    if panel.ncols() == 1 {
        let column = panel
            .col_mut(0)
            .try_as_col_major_mut()
            .expect("a matrix is column-major")
            .as_slice_mut();
        let reflector = Reflector::onto(column, 0);
        reflector.reflect(column);
        normals.copy_from(crate::as_column(&reflector.normal));
        mixing[(0, 0)] = reflector.factor;
        return;
    }
    let half = panel.ncols() / 2;
    let (left, mut right) = panel.split_at_col_mut(half);
    let (mut left_normals, mut right_normals) = normals.split_at_col_mut(half);
    let (mut left_mixing, joint, _, mut right_mixing) = mixing.split_at_mut(half, half);
    factor_panel(left, left_normals.rb_mut(), left_mixing.rb_mut());
    reflect_all(left_normals.rb(), left_mixing.rb(), right.rb_mut());
    factor_panel(
        right.get_mut(half.., ..),
        right_normals.rb_mut().get_mut(half.., ..),
        right_mixing.rb_mut(),
    );
    let overlap = product(left_normals.rb().transpose(), right_normals.rb());
    add_product(
        joint,
        -1.0,
        product(left_mixing.rb(), overlap.as_ref()).as_ref(),
        right_mixing.rb(),
    );
}

/// target ← (I − VTᵀVᵀ)·target.
fn reflect_all(normals: MatRef<'_, f64>, mixing: MatRef<'_, f64>, target: MatMut<'_, f64>) {
    let along = product(normals.transpose(), target.rb());
    add_product(
        target,
        -1.0,
        normals,
        product(mixing.transpose(), along.as_ref()).as_ref(),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gram;

    #[test]
    fn the_triangle_keeps_the_cross_products_even_of_dependent_columns() {
        for (rows, width) in [(1, 1), (5, 5), (40, 7), (150, 70)] {
            let source = |i: usize, j: usize| ((i * i + 3) as f64 * (j + 1) as f64).sin();
            let matrix = Matrix::from_fn(rows, width, |i, j| match j % 5 {
                2 => source(i, j - 1) + source(i, j - 2) + 1e-14 * source(i, j),
                3 => 0.0,
                _ => source(i, j),
            });
            let expected = gram(matrix.as_ref());
            let found = gram(upper_triangle(matrix).as_ref());
            let errors = found
                .values()
                .iter()
                .zip(expected.values())
                .map(|(a, b)| (a - b).abs());
            assert!(errors.fold(0.0, f64::max) < 1e-13 * rows as f64);
        }
    }
}
