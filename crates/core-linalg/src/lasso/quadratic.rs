//! The two ways to evaluate ‖y − Zb‖² for the active-set solver: from ZᵀZ, or from Z.
//!
//! A gradient costs O(ak) from cross-products and O(n(a + c)) from rows, with a active columns
//! among c candidates.

use crate::{Matrix, add_scaled, dot, gram};

pub(super) trait Quadratic {
    /// The columns that the solver may use.
    fn candidates(&self) -> &[usize];

    /// Writes Zᵀ(y − Zb) at the candidates.
    fn gradient(&self, active: &[usize], coefficients: &[f64], out: &mut [f64]);

    /// The products of column `j` with the active columns.
    fn products(&self, active: &[usize], j: usize) -> Vec<f64>;

    /// The products of the active columns with each other.
    fn block(&self, active: &[usize]) -> Matrix;
}

/// The cross-products of [Z y].
pub(super) struct GramQuadratic<'a> {
    products: &'a Matrix,
    all: Vec<usize>,
}

impl<'a> GramQuadratic<'a> {
    pub fn new(products: &'a Matrix) -> Self {
        Self {
            products,
            all: (0..products.ncols() - 1).collect(),
        }
    }
}

impl Quadratic for GramQuadratic<'_> {
    fn candidates(&self) -> &[usize] {
        &self.all
    }

    fn gradient(&self, active: &[usize], coefficients: &[f64], out: &mut [f64]) {
        let count = self.all.len();
        out.copy_from_slice(&self.products.column(count)[..count]);
        for (&j, coefficient) in active.iter().zip(coefficients) {
            add_scaled(out, -coefficient, &self.products.column(j)[..count]);
        }
    }

    fn products(&self, active: &[usize], j: usize) -> Vec<f64> {
        let column = self.products.column(j);
        active.iter().map(|&i| column[i]).collect()
    }

    fn block(&self, active: &[usize]) -> Matrix {
        self.products.select(active, active)
    }
}

/// The rows of [Z y], restricted to some columns.
pub(super) struct RowQuadratic<'a> {
    pub rows: &'a Matrix,
    pub candidates: &'a [usize],
}

/// y − Zb.
pub(super) fn residuals(rows: &Matrix, terms: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
    let mut residuals = rows.column(rows.ncols() - 1).to_vec();
    terms
        .into_iter()
        .for_each(|(j, coefficient)| add_scaled(&mut residuals, -coefficient, rows.column(j)));
    residuals
}

/// A copy of some columns.
pub(super) fn gather(rows: &Matrix, columns: &[usize]) -> Matrix {
    Matrix::fill_columns(rows.nrows(), columns.len(), |at, out| {
        out.copy_from_slice(rows.column(columns[at]))
    })
}

impl Quadratic for RowQuadratic<'_> {
    fn candidates(&self) -> &[usize] {
        self.candidates
    }

    fn gradient(&self, active: &[usize], coefficients: &[f64], out: &mut [f64]) {
        let residuals = residuals(
            self.rows,
            active.iter().copied().zip(coefficients.iter().copied()),
        );
        self.candidates
            .iter()
            .for_each(|&j| out[j] = dot(self.rows.column(j), &residuals));
    }

    fn products(&self, active: &[usize], j: usize) -> Vec<f64> {
        active
            .iter()
            .map(|&i| dot(self.rows.column(i), self.rows.column(j)))
            .collect()
    }

    fn block(&self, active: &[usize]) -> Matrix {
        gram(gather(self.rows, active).as_ref())
    }
}
