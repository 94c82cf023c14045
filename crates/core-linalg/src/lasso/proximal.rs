//! One proximal Newton step: minimise ½(b − p)ᵀH(b − p) − gᵀ(b − p) + ½λ[α‖b‖₁ + (1 − α)‖b‖²] near a point p.
//!
//! The leading coordinates carry no penalty, and are eliminated first.
//! Cost: O(m³) for m coordinates. Invariant: the result meets that quadratic's optimality conditions.

use super::Penalty;
use super::active_set::ActiveSet;
use super::quadratic::{GramQuadratic, Quadratic};
use crate::{Cholesky, Failure, Matrix, add_product, as_column, product};

/// The minimiser, for curvature H and slope g at `point`, with the first `free` coordinates unpenalised.
///
/// # Errors
/// [`Failure::Singular`] if the free coordinates are collinear; [`Failure::NotConverged`].
pub fn proximal_step(
    curvature: &Matrix,
    slope: &[f64],
    point: &[f64],
    free: usize,
    (lambda, alpha): (f64, f64),
) -> Result<Vec<f64>, Failure> {
    let count = point.len() - free;
    let penalty = Penalty::new(lambda, alpha);
    let (free_block, coupling, _, penalized_block) = curvature.as_ref().split_at(free, free);
    let mut fits = Matrix::from_view(coupling);
    fits.push_column(&slope[..free]);
    Cholesky::new(free_block, 0.0)?.solve_in_place(fits.as_mut());

    // The Schur complement, with the linear term as one more column.
    let mut products = Matrix::zeros(count + 1, count + 1);
    products
        .as_mut()
        .submatrix_mut(0, 0, count, count)
        .copy_from(penalized_block);
    products.column_mut(count)[..count].copy_from_slice(&slope[free..]);
    add_product(
        products.as_mut().subrows_mut(0, count),
        -1.0,
        coupling.transpose(),
        fits.as_ref(),
    );
    let at_point = product(
        products.as_ref().submatrix(0, 0, count, count),
        as_column(&point[free..]),
    );
    crate::add_scaled(
        &mut products.column_mut(count)[..count],
        1.0,
        at_point.values(),
    );

    let penalized = if alpha == 0.0 {
        Cholesky::new(
            products.as_ref().submatrix(0, 0, count, count),
            penalty.ridge,
        )?
        .solve(&products.column(count)[..count])
    } else {
        solve_from(&products, &point[free..], penalty)?
    };
    let moves: Vec<f64> = penalized
        .iter()
        .zip(&point[free..])
        .map(|(new, old)| old - new)
        .chain([1.0])
        .collect();
    let free_steps = product(fits.as_ref(), as_column(&moves));
    Ok(point
        .iter()
        .zip(free_steps.values())
        .map(|(old, step)| old + step)
        .chain(penalized)
        .collect())
}

fn solve_from(products: &Matrix, start: &[f64], penalty: Penalty) -> Result<Vec<f64>, Failure> {
    let count = start.len();
    let quadratic = GramQuadratic::new(products);
    let squares: Vec<f64> = (0..count).map(|j| products[(j, j)].max(0.0)).collect();
    let explained = |j: usize| {
        if squares[j] > 0.0 {
            products[(j, count)].powi(2) / squares[j]
        } else {
            0.0
        }
    };
    let response_squares = (0..count).map(explained).fold(0.0, f64::max);
    let (columns, coefficients): (Vec<usize>, Vec<f64>) = start
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, b)| b != 0.0)
        .unzip();
    let mut gradient = vec![0.0; count];
    quadratic.gradient(&columns, &coefficients, &mut gradient);
    let mut solver = ActiveSet::new(squares, response_squares);
    solver.resume(&quadratic, columns, coefficients, penalty);
    solver.solve(&quadratic, penalty, &mut gradient)?;
    let mut solution = vec![0.0; count];
    solver
        .solution()
        .into_iter()
        .for_each(|(j, coefficient)| solution[j] = coefficient);
    Ok(solution)
}
