//! Choosing a setting on a grid that grows while its end wins.
//!
//! Invariant: a grid grows only by settings that lower the held-out loss, so growing never makes a choice worse on the folds.

use super::Tunable;
use crate::{Dataset, Error, FoldLosses, Metric, Setting, Tuning};

/// Three extensions take a penalty down six more decades, to where rounding takes over.
const MOST_EXTENSIONS: usize = 3;
/// A step that lowers the loss by less than this share has reached a plateau, as when a penalty has all but vanished.
const LEAST_FALL: f64 = 5e-4;

/// The curve over `grid` and any settings [beyond](Tunable::beyond) it, and the choice. `losses` scores a list of settings.
///
/// # Errors
/// Those of `losses` on `grid`, and of [`Tuning::choose`].
pub fn choose_growing<L: Tunable + ?Sized>(
    learner: &L,
    data: &Dataset<'_>,
    mut grid: Vec<Setting>,
    losses: impl Fn(&[Setting]) -> Result<Vec<FoldLosses>, Error>,
    metric: Metric,
    one_se: bool,
) -> Result<Tuning, Error> {
    let mut folds = losses(&grid)?;
    for _ in 0..MOST_EXTENSIONS {
        let so_far = Tuning::choose(&grid, &folds, metric, false)?;
        let best = so_far.chosen_point();
        let is_clear = so_far
            .curve()
            .iter()
            .all(|point| point == best || best.loss < (1.0 - LEAST_FALL) * point.loss);
        let further = if is_clear {
            learner.beyond(data, &grid, &best.setting)
        } else {
            Vec::new()
        };
        if further.is_empty() {
            break;
        }
        // Nobody asked for these settings, so a solver that cannot reach them only ends the search.
        let Ok(more) = losses(&further) else { break };
        let is_better = Tuning::choose(&further, &more, metric, false)
            .is_ok_and(|tuning| tuning.chosen_point().loss < best.loss);
        if !is_better {
            break;
        }
        grid.extend(further);
        folds
            .iter_mut()
            .zip(more)
            .for_each(|(fold, more)| fold.totals.extend(more.totals));
    }
    Tuning::choose(&grid, &folds, metric, one_se)
}
