//! The triangle R of √W·[X y] = QR, by row blocks, and the rank decision made on it.
//!
//! Cost: 2nk², in memory for one block. Invariant: RᵀR is the design's cross-products, and R is
//! as accurate as the columns themselves because those products are never formed.

use faer::MatRef;

use super::Design;
use crate::reflector::{Reflector, upper_triangle};
use crate::{Failure, Matrix, Rows, Sample, add_scaled, chunk_rows, dot};

/// Each segment leaves a triangle to merge, so their number is capped. It is fixed, so that the thread count changes no bit.
const MAX_SEGMENTS: usize = 16;

/// The triangle of the centred columns, each scaled to length 1.
pub(super) fn triangle(rows: Rows<'_>, design: &Design) -> Result<Matrix, Failure> {
    let width = design.columns.len();
    let block = chunk_rows(width).max(4 * width);
    let mut merged = None;
    rows.for_each(|batch, _| {
        let triangles = batch.map_chunks(
            batch.nrows().div_ceil(MAX_SEGMENTS).max(2 * block),
            |segment, _| {
                (0..segment.nrows())
                    .step_by(block)
                    .fold(Matrix::zeros(0, width), |upper, start| {
                        let rows = scaled_rows(
                            segment.slice(start..segment.nrows().min(start + block)),
                            design,
                        );
                        stack_and_reduce(upper.as_ref(), rows.as_ref())
                    })
            },
        );
        let all = merged.take().into_iter().chain(triangles);
        merged = all.reduce(|upper: Matrix, next| stack_and_reduce(upper.as_ref(), next.as_ref()));
        Ok(())
    })?;
    Ok(merged.unwrap_or_else(|| Matrix::zeros(width, width)))
}

pub(super) fn scaled_rows(block: Sample<'_>, design: &Design) -> Matrix {
    let roots: Vec<f64> = block.weights().iter().map(|weight| weight.sqrt()).collect();
    Matrix::fill_columns(block.nrows(), design.columns.len(), |position, out| {
        let j = design.columns[position];
        let factor = design.norms[position].recip();
        let centre = design.marginals.centre(j, design.intercept);
        block.read_column(j, out);
        out.iter_mut()
            .zip(&roots)
            .for_each(|(value, root)| *value = centre.deviation(*value) * factor * root);
    })
}

/// The square triangle of one matrix stacked on another.
fn stack_and_reduce(top: MatRef<'_, f64>, bottom: MatRef<'_, f64>) -> Matrix {
    let width = top.ncols();
    let rows = width.max(top.nrows() + bottom.nrows());
    let mut stacked = Matrix::zeros(rows, width);
    stacked.as_mut().subrows_mut(0, top.nrows()).copy_from(top);
    stacked
        .as_mut()
        .subrows_mut(top.nrows(), bottom.nrows())
        .copy_from(bottom);
    upper_triangle(stacked)
}

/// The independent columns, their triangle, and the response's coefficients on them.
pub(super) struct Reduced {
    pub kept: Vec<usize>,
    pub upper: Matrix,
    pub slopes: Vec<f64>,
}

/// Walks the columns in order, skipping each one that `is_dependent(remainder, rounding)` on those already kept.
pub(super) fn drop_dependent(
    mut r: Matrix,
    design: &Design,
    is_dependent: fn(f64, f64) -> bool,
) -> Reduced {
    let response = r.ncols() - 1;
    let mut kept: Vec<usize> = Vec::new();
    for j in 0..response {
        crate::checkpoint();
        let rank = kept.len();
        let rest = &r.column(j)[rank..=j];
        let remainder = dot(rest, rest).sqrt();
        // The dependence xⱼ = Σaᵢxᵢ holds only as well as every term in it was rounded.
        let shares = back_substitute(&r, &kept, j);
        let inherited: f64 = kept
            .iter()
            .zip(shares)
            .map(|(&i, share)| share.abs() * design.coarseness(i))
            .sum();
        if !is_dependent(remainder, design.coarseness(j) + inherited) {
            gather(&mut r, rank, j);
            kept.push(j);
        }
    }
    let rows: Vec<usize> = (0..kept.len()).collect();
    Reduced {
        upper: r.select(&rows, &kept),
        slopes: back_substitute(&r, &kept, response),
        kept,
    }
}

/// The coefficients of column `target` on the kept columns.
fn back_substitute(r: &Matrix, kept: &[usize], target: usize) -> Vec<f64> {
    let mut shares = r.column(target)[..kept.len()].to_vec();
    for (row, &j) in kept.iter().enumerate().rev() {
        shares[row] /= r[(row, j)];
        let factor = -shares[row];
        add_scaled(&mut shares[..row], factor, &r.column(j)[..row]);
    }
    shares
}

/// Gathers rows `rank..=j` of column j into the first of them.
fn gather(r: &mut Matrix, rank: usize, j: usize) {
    if rank < j {
        let reflector = Reflector::onto(&r.column(j)[rank..=j], 0);
        (j..r.ncols()).for_each(|later| reflector.reflect(&mut r.column_mut(later)[rank..=j]));
        r.column_mut(j)[rank + 1..].fill(0.0);
    }
}
