//! The linear soft margin by Mehrotra's interior-point method: minimise ½‖w‖² + Σcᵢξᵢ with yᵢ(wᵀxᵢ + b) + ξᵢ − 1 = sᵢ ≥ 0, ξᵢ ≥ 0.
//!
//! Eliminating each row's variables leaves one system in (w, b) a step, as in Ferris and Munson (2002).
//! Cost: O(nk²) a step, and a few dozen steps whatever the cost. Invariant: α, c − α, s and ξ stay positive.

use core_linalg::{Cholesky, Matrix, Sample, add_scaled, chunk_rows, dot, gram};
use rayon::prelude::*;
use risk::Error;

use super::dual::NOT_CONVERGED;

/// An interior-point method takes tens of steps, so one that passes this is not converging.
const MAX_STEPS: usize = 300;

/// The duality gap, as a share of the objective, at which to stop; and the one to accept if rounding ends the descent first.
const CONVERGED: f64 = 1e-10;
const ACCEPTABLE: f64 = 1e-6;

/// One row's variables, or a step in them. `slack` pairs with `alpha`, and `hinge` with `room`, which is c − α.
#[derive(Clone, Copy, Default)]
struct Row {
    alpha: f64,
    room: f64,
    slack: f64,
    hinge: f64,
}

impl Row {
    fn moved(self, share: f64, step: Self) -> Self {
        Self {
            alpha: self.alpha + share * step.alpha,
            room: self.room + share * step.room,
            slack: self.slack + share * step.slack,
            hinge: self.hinge + share * step.hinge,
        }
    }

    fn gap(self) -> f64 {
        self.alpha * self.slack + self.room * self.hinge
    }

    fn stiffness(self) -> f64 {
        self.room * self.alpha / (self.hinge * self.alpha + self.slack * self.room)
    }

    /// One over the share of `step` that would bring a variable to zero.
    fn urgency(self, step: Self) -> f64 {
        -(step.alpha / self.alpha)
            .min(step.room / self.room)
            .min(step.slack / self.slack)
            .min(step.hinge / self.hinge)
    }
}

/// The slopes followed by the offset, and αy for each row, given centred rows.
pub(super) fn solve(
    x: &Matrix,
    signs: &[f64],
    costs: &[f64],
) -> Result<(Vec<f64>, Vec<f64>), Error> {
    let count = x.nrows();
    let width = x.ncols();
    // With each row times its sign, and the signs as a last column, the margins are one product.
    let signed = Matrix::fill_columns(count, width + 1, |j, column| {
        column
            .iter_mut()
            .enumerate()
            .for_each(|(row, out)| *out = signs[row] * if j < width { x[(row, j)] } else { 1.0 });
    });
    let mut rows: Vec<Row> = costs
        .iter()
        .map(|cost| Row {
            alpha: cost / 2.0,
            room: cost / 2.0,
            slack: 1.0,
            hinge: 2.0,
        })
        .collect();
    let mut theta = vec![0.0; width + 1];
    let mut relative_gap = f64::INFINITY;
    let mut infeasibility = 1.0;
    for _ in 0..MAX_STEPS {
        core_linalg::checkpoint();
        let gap: f64 = rows.iter().map(|row| row.gap()).sum();
        let objective = dot(&theta[..width], &theta[..width]) / 2.0
            + rows
                .iter()
                .zip(costs)
                .map(|(row, cost)| cost * row.hinge)
                .sum::<f64>();
        relative_gap = (gap / objective).max(infeasibility);
        let Some(factor) = (relative_gap > CONVERGED)
            .then(|| factor(&signed, &rows))
            .flatten()
        else {
            break;
        };
        let (_, probe, reach) = direction(&signed, &factor, &theta, &rows, |_| (0.0, 0.0));
        let reached: f64 = rows
            .iter()
            .zip(&probe)
            .map(|(row, step)| row.moved(reach.min(1.0), *step).gap())
            .sum();
        let aim = (reached / gap).powi(3) * gap / (2 * count) as f64;
        let targets = |at: usize| {
            (
                aim - probe[at].alpha * probe[at].slack,
                aim - probe[at].room * probe[at].hinge,
            )
        };
        let (step, steps, reach) = direction(&signed, &factor, &theta, &rows, targets);
        let share = (0.995 * reach).min(1.0);
        add_scaled(&mut theta, share, &step);
        rows.iter_mut()
            .zip(steps)
            .for_each(|(row, step)| *row = row.moved(share, step));
        infeasibility *= 1.0 - share;
    }
    if relative_gap > ACCEPTABLE || core_linalg::first_non_finite(&theta).is_some() {
        return Err(NOT_CONVERGED);
    }
    // Of each pair of variables one is vanishing, which says whether α is at a limit.
    let largest = rows.iter().map(|row| row.alpha).fold(0.0, f64::max);
    let settle = |((row, cost), sign): ((&Row, &f64), &f64)| match (
        row.alpha < row.slack * largest.min(*cost),
        row.room < row.hinge * cost,
    ) {
        (true, _) => 0.0,
        (_, true) => sign * cost,
        _ => sign * row.alpha,
    };
    Ok((
        theta,
        rows.iter().zip(costs).zip(signs).map(settle).collect(),
    ))
}

/// The factor of ZᵀDZ plus the identity on the slopes; `None` once rounding has made that singular.
fn factor(signed: &Matrix, rows: &[Row]) -> Option<Cholesky> {
    let side = signed.ncols();
    let block = chunk_rows(signed.ncols());
    let parts = Sample::new(signed.as_ref(), None, None).map_chunks(
        rows.len().div_ceil(8).max(block),
        |_, run| {
            let mut sum = Matrix::zeros(side, side);
            for start in run.clone().step_by(block) {
                let roots: Vec<f64> = rows[start..run.end.min(start + block)]
                    .iter()
                    .map(|row| row.stiffness().sqrt())
                    .collect();
                let scaled = Matrix::from_fn(roots.len(), side, |row, j| {
                    roots[row] * signed[(start + row, j)]
                });
                add_scaled(sum.values_mut(), 1.0, gram(scaled.as_ref()).values());
            }
            sum
        },
    );
    let mut system = Matrix::from_fn(side, side, |i, j| f64::from(i == j && j + 1 < side));
    parts
        .iter()
        .for_each(|part| add_scaled(system.values_mut(), 1.0, part.values()));
    Cholesky::new(system.as_ref(), 0.0).ok()
}

/// The Newton step toward these products αs and (c − α)ξ, and the share of it that reaches a boundary.
fn direction(
    signed: &Matrix,
    factor: &Cholesky,
    theta: &[f64],
    rows: &[Row],
    targets: impl Fn(usize) -> (f64, f64) + Sync,
) -> (Vec<f64>, Vec<Row>, f64) {
    // The start satisfies the margin equations and every step keeps them, so they leave no residual.
    let pull = |at: usize| {
        targets(at).0 / rows[at].alpha - rows[at].slack - targets(at).1 / rows[at].room
            + rows[at].hinge
    };
    let loads: Vec<f64> = (0..rows.len())
        .into_par_iter()
        .with_min_len(4096)
        .map(|at| rows[at].alpha + rows[at].stiffness() * pull(at))
        .collect();
    let slopes = theta.len() - 1;
    let side: Vec<f64> = (0..=slopes)
        .map(|j| dot(signed.column(j), &loads) - if j < slopes { theta[j] } else { 0.0 })
        .collect();
    let step = factor.solve(&side);
    let mut changes = vec![0.0; rows.len()];
    step.iter()
        .enumerate()
        .for_each(|(j, &step)| add_scaled(&mut changes, step, signed.column(j)));
    let of_row = |(at, row): (usize, &Row)| {
        let alpha = row.stiffness() * (pull(at) - changes[at]);
        let (for_slack, for_hinge) = targets(at);
        let slack = (for_slack - row.slack * alpha) / row.alpha - row.slack;
        Row {
            alpha,
            room: -alpha,
            slack,
            hinge: (for_hinge + row.hinge * alpha) / row.room - row.hinge,
        }
    };
    let steps: Vec<Row> = rows
        .par_iter()
        .enumerate()
        .with_min_len(4096)
        .map(of_row)
        .collect();
    let urgency = rows
        .par_iter()
        .zip(&steps)
        .with_min_len(4096)
        .map(|(row, step)| row.urgency(*step))
        .reduce(|| 0.0, f64::max);
    (step, steps, urgency.recip())
}
