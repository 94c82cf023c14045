//! The path for wide data: solve on a few candidate columns, then check several λ against all columns at once.
//!
//! Reading every column is the main cost, O(nk), and one matrix product does it for a whole batch
//! of λ. Invariant: a solution is accepted only after that check; a failed one is solved again with
//! the offending columns among the candidates.

use super::active_set::ActiveSet;
use super::quadratic::{RowQuadratic, residuals};
use super::{Penalty, Solution, dual};
use crate::{Failure, Matrix, dot, product};

/// The most λ checked by one product.
const BATCH: usize = 8;

/// A batch ends once the threshold has fallen to this share of where it began, as its candidates are then stale.
const BATCH_SPAN: f64 = 0.7;

pub(super) fn path(
    rows: &Matrix,
    squares: Vec<f64>,
    cross: Vec<f64>,
    penalties: &[Penalty],
) -> Result<Vec<Solution>, Failure> {
    let count = squares.len();
    let all: Vec<usize> = (0..count).collect();
    let response = rows.column(count);
    let mut solver = ActiveSet::new(squares, dot(response, response));
    let mut urgency: Vec<f64> = cross.iter().map(|product| product.abs()).collect();
    let mut gradient = cross;
    let mut required = Vec::new();
    let mut solutions: Vec<Solution> = Vec::with_capacity(penalties.len());
    while let Some(first) = penalties.get(solutions.len()) {
        if first.ridge > 0.0 && solver.columns().len() > rows.nrows() {
            return dual::finish_path(rows, solutions, solver.solution(), penalties);
        }
        let candidates = choose_candidates(&urgency, solver.columns(), &required);
        let quadratic = RowQuadratic {
            rows,
            candidates: &candidates,
        };
        let batch = penalties[solutions.len()..]
            .iter()
            .take(BATCH)
            .take_while(|next| next.threshold >= BATCH_SPAN * first.threshold);
        let mut states = Vec::new();
        let mut batch_residuals = Matrix::zeros(rows.nrows(), 0);
        for &penalty in batch {
            solver.solve(&quadratic, penalty, &mut gradient)?;
            batch_residuals.push_column(&residuals(rows, solver.solution()));
            states.push((solver.clone(), penalty));
        }
        let gradients = product(
            rows.as_ref().subcols(0, count).transpose(),
            batch_residuals.as_ref(),
        );

        let is_missed = |j: &usize| candidates.binary_search(j).is_err();
        let failed = states
            .iter()
            .enumerate()
            .position(|(at, (state, penalty))| {
                state
                    .violators(&all, *penalty, gradients.column(at))
                    .iter()
                    .any(is_missed)
            });
        solutions.extend(
            states[..failed.unwrap_or(states.len())]
                .iter()
                .map(|(state, _)| state.solution()),
        );
        let resume = failed.unwrap_or(states.len() - 1);
        // Unchecked solutions are nearly right, so their gradients show which columns enter next.
        urgency.fill(0.0);
        for (at, (_, penalty)) in states.iter().enumerate().skip(resume) {
            let scale = penalty.threshold.recip();
            urgency
                .iter_mut()
                .zip(gradients.column(at))
                .for_each(|(urgency, g)| *urgency = urgency.max(g.abs() * scale));
        }
        let penalty = states[resume].1;
        solver = states.swap_remove(resume).0;
        gradient.copy_from_slice(gradients.column(resume));
        // Without progress the candidates only grow, which bounds the number of retries.
        required = if failed == Some(0) {
            candidates
        } else {
            Vec::new()
        };
        required.extend(
            solver
                .violators(&all, penalty, &gradient)
                .into_iter()
                .take(rows.nrows().max(required.len())),
        );
    }
    Ok(solutions)
}

/// The active and required columns and the most urgent of the others, ascending.
fn choose_candidates(urgency: &[f64], active: &[usize], required: &[usize]) -> Vec<usize> {
    let mut candidates: Vec<usize> = (0..urgency.len()).collect();
    let wanted = 128 + 3 * active.len();
    if wanted < candidates.len() {
        candidates.select_nth_unstable_by(wanted, |&a, &b| {
            urgency[b].total_cmp(&urgency[a]).then(a.cmp(&b))
        });
        candidates.truncate(wanted);
    }
    candidates.extend(active.iter().chain(required));
    candidates.sort_unstable();
    candidates.dedup();
    candidates
}
