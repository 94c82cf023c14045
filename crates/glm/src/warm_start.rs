//! A starting point for a tall problem: the fit to a thin sample, improved by steps that borrow the sample's curvature.
//!
//! Cost: O(nk) a step, against Newton's O(nk²). Invariant: it only proposes a point, which Newton's method then checks.

use core_linalg::{InverseGram, LinearPredictor, add_scaled, chunk_rows};

use crate::irls::Irls;
use crate::newton::CONVERGED;
use crate::problem::Problem;

/// The sample has one row in this many, when that leaves plenty for each coefficient.
const THINNING: usize = 16;

/// Caps the sample, which is a copy.
const MOST_CELLS: usize = 1 << 22;

/// With fewer columns, a Newton step costs little more than a borrowed one.
const FEWEST_COLUMNS: usize = 16;

/// A step must be this much smaller than the one before, in mean square, to be worth another.
const CONTRACTION: f64 = 0.05;

pub(crate) fn find(problem: &Problem<'_>) -> Option<LinearPredictor> {
    let count = problem.y.len();
    let width = problem.x.predictors();
    let thinning = THINNING.max(count * width / MOST_CELLS);
    if count / thinning < 2000.max(40 * width) {
        return None;
    }
    // Short runs read memory efficiently, and an odd period does not lock on to a pattern in the rows.
    let starts = (0..count).step_by(64 * thinning - 3);
    let rows: Vec<usize> = starts
        .flat_map(|start| start..count.min(start + 64))
        .collect();
    let x = problem
        .x
        .with_rows(&rows)
        .columns(&(0..width).collect::<Vec<_>>())
        .ok()?;
    let (y, weights): (Vec<f64>, Vec<f64>) = rows
        .iter()
        .map(|&row| (problem.y[row], problem.weight(row)))
        .unzip();
    let thinned = Problem {
        y: y.into(),
        weights: Some(&weights),
        ..problem.with_predictors(x.as_ref())
    };
    let fit = Irls::fit(&thinned, false, find(&thinned)).ok()?;
    // Reading streamed rows costs more than any arithmetic on them, so there the fewest passes win.
    if width < FEWEST_COLUMNS || fit.inverse.columns().len() < width || problem.x.held().is_none() {
        return Some(fit.predictor);
    }
    improve(
        problem,
        fit.predictor,
        &fit.inverse,
        thinned.sum(|_| 1.0) / problem.sum(|_| 1.0),
    )
}

/// `inverse` is that of a sample with this `share` of the weight.
fn improve(
    problem: &Problem<'_>,
    mut point: LinearPredictor,
    inverse: &InverseGram,
    share: f64,
) -> Option<LinearPredictor> {
    let mut last_size = f64::INFINITY;
    loop {
        let blocks = problem
            .x
            .map_chunks(chunk_rows(point.predictors()), |block, rows| {
                block.by_column(|block| {
                    let response = problem.respond(rows, &point.evaluate_block(block));
                    (
                        inverse.residual_products(block, &response.scores),
                        response.information.iter().sum::<f64>(),
                    )
                })
            });
        let (products, information) =
            blocks
                .ok()?
                .into_iter()
                .reduce(|(mut products, information), (block, more)| {
                    add_scaled(&mut products, 1.0, &block);
                    (products, information + more)
                })?;
        let (step, squares) = inverse.regress(&products);
        let size = share * squares / information;
        if size.is_nan() || size >= last_size {
            return Some(point);
        }
        point = point.plus(share, &step);
        // The next step would be about size²/last_size.
        if size > CONTRACTION * last_size
            || size <= CONVERGED
            || (last_size.is_finite() && size * size <= CONVERGED * last_size / 4.0)
        {
            return Some(point);
        }
        last_size = size;
    }
}
