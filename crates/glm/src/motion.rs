//! How η moved in one step, as the four extremes from which convergence and separation are judged.
//!
//! Cost: O(n) an equation. Invariant: the motion of all the rows is that of their blocks, joined.

use core_linalg::Matrix;

use crate::Family;
use crate::problem::Problem;

/// Each is over the rows of positive weight.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Motion {
    /// The largest change in η.
    pub change: f64,
    /// The largest change relative to 1 + |η|.
    pub drift: f64,
    /// The least margin: how far the new η favours a row's outcome; negative when it leans against it.
    pub margin: f64,
    /// The same for the change.
    pub margin_of_change: f64,
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            change: 0.0,
            drift: 0.0,
            margin: f64::INFINITY,
            margin_of_change: f64::INFINITY,
        }
    }
}

impl Motion {
    /// For the rows from `first` on. η has a column for each class of a multinomial model, and otherwise one.
    pub fn of(problem: &Problem<'_>, first: usize, before: &Matrix, after: &Matrix) -> Self {
        let mut motion = Self::default();
        for row in (0..after.nrows()).filter(|row| problem.weight(first + row) > 0.0) {
            let y = problem.y[first + row];
            let change = |class: usize| after[(row, class)] - before[(row, class)];
            for class in 0..after.ncols() {
                motion.change = motion.change.max(change(class).abs());
                motion.drift = motion
                    .drift
                    .max(change(class).abs() / (1.0 + before[(row, class)].abs()));
            }
            motion.margin = motion
                .margin
                .min(margin(problem.family, y, after.ncols(), |class| {
                    after[(row, class)]
                }));
            motion.margin_of_change =
                motion
                    .margin_of_change
                    .min(margin(problem.family, y, after.ncols(), change));
        }
        motion
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            change: self.change.max(other.change),
            drift: self.drift.max(other.drift),
            margin: self.margin.min(other.margin),
            margin_of_change: self.margin_of_change.min(other.margin_of_change),
        }
    }
}

fn margin(family: Family, y: f64, equations: usize, eta: impl Fn(usize) -> f64) -> f64 {
    if equations > 1 {
        let rivals = (0..equations)
            .filter(|&class| class != y as usize)
            .map(&eta);
        eta(y as usize) - rivals.fold(f64::NEG_INFINITY, f64::max)
    } else if family == Family::Poisson {
        if y == 0.0 { -eta(0) } else { -eta(0).abs() }
    } else {
        (2.0 * y - 1.0) * eta(0)
    }
}
