//! Columns that repeat another up to sign, shift and scale.
//!
//! Such columns have the same size of projection on any direction, so sorting by one projection
//! brings them together. Cost: one pass over the problem, and a sort.

use crate::problem::Form;
use crate::{Matrix, Problem, dot};

/// Correlations this close to ±1 cannot be told from it.
const CLOSENESS: f64 = 1e-13;

/// The most that the projections of columns so close can differ.
const PROJECTION_GAP: f64 = 1e-6;

impl Problem {
    /// Each penalised column that is perfectly correlated with an earlier one, as (column, earlier one).
    pub fn duplicates(&self) -> Vec<(usize, usize)> {
        let norms: Vec<f64> = self
            .squares()
            .iter()
            .map(|squares| squares.sqrt())
            .collect();
        let (Form::Gram(matrix) | Form::Rows(matrix)) = &self.form;
        let pairs = find(matrix, &norms, matches!(self.form, Form::Gram(_)));
        pairs
            .into_iter()
            .map(|(copy, first)| (self.columns()[copy], self.columns()[first]))
            .collect()
    }
}

/// The (copy, first) pairs among the columns of these lengths, given their rows or their cross-products.
pub(crate) fn find(matrix: &Matrix, norms: &[f64], is_gram: bool) -> Vec<(usize, usize)> {
    let unit = |i: usize| {
        if is_gram {
            norms
                .get(i)
                .filter(|norm| **norm > 0.0)
                .map_or(0.0, |norm| norm.recip())
        } else {
            1.0
        }
    };
    let direction: Vec<f64> = (0..matrix.nrows())
        .map(|i| ((i + 1) as f64).powf(1.5).sin() * unit(i))
        .collect();
    let mut order: Vec<(f64, usize)> = (0..norms.len())
        .filter(|&j| norms[j] > 0.0)
        .map(|j| (dot(matrix.column(j), &direction).abs() / norms[j], j))
        .collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));

    let product = |i: usize, j: usize| {
        if is_gram {
            matrix[(i, j)]
        } else {
            dot(matrix.column(i), matrix.column(j))
        }
    };
    let repeats =
        |i: usize, j: usize| (product(i, j) / norms[i] / norms[j]).abs() >= 1.0 - CLOSENESS;
    let mut pairs = Vec::new();
    for run in order.chunk_by(|a, b| b.0 - a.0 < PROJECTION_GAP && repeats(a.1, b.1)) {
        let first = run.iter().map(|&(_, j)| j).min().unwrap_or_default();
        pairs.extend(
            run.iter()
                .filter(|&&(_, j)| j != first)
                .map(|&(_, j)| (j, first)),
        );
    }
    pairs.sort_unstable();
    pairs
}
