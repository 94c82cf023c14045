//! The cross-validation curve and the choice made on it.
//!
//! A setting's loss is the mean over all held-out rows; its standard error is sd(fold losses)/√folds.
//! Invariant: the choice does not depend on the order of the grid, and ties go to the simpler model.

use serde::{Deserialize, Serialize};

use crate::means::standard_error;
use crate::{Error, Metric, Setting};

/// Losses this close, relatively, differ only by rounding.
const TIE: f64 = 1e-12;

/// How a setting is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// The loss to minimise; the learner's usual one if `None`.
    pub metric: Option<Metric>,
    /// Whether to take the simplest setting within one standard error of the best.
    pub one_se: bool,
}

/// One split's held-out loss at each setting of a grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoldLosses {
    /// The weight of its test rows.
    pub weight: f64,
    /// The weighted sum of their losses, for each setting.
    pub totals: Vec<f64>,
}

/// A setting and its held-out loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The setting.
    pub setting: Setting,
    /// The mean loss over all held-out rows.
    pub loss: f64,
    /// Its standard error, when there are at least two folds.
    pub std_error: Option<f64>,
}

/// A cross-validation curve and the setting chosen on it.
///
/// The loss at the chosen setting is optimistic, because it was chosen for being low. For an honest
/// figure, score reserved rows or `cross_validate` the tuned learner.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuning {
    metric: Metric,
    one_se: bool,
    folds: usize,
    curve: Vec<CurvePoint>,
    chosen: usize,
}

core_linalg::checked_deserialize!(Tuning {
    metric,
    one_se,
    folds,
    curve,
    chosen
});

impl Tuning {
    /// Builds the curve from each fold's losses and chooses on it.
    ///
    /// # Errors
    /// [`Error::Empty`] if no test row has weight; [`Error::InvalidParameter`] if the grid is empty or a loss overflows.
    pub fn choose(
        grid: &[Setting],
        folds: &[FoldLosses],
        metric: Metric,
        one_se: bool,
    ) -> Result<Self, Error> {
        let folds: Vec<&FoldLosses> = folds.iter().filter(|fold| fold.weight > 0.0).collect();
        if folds.is_empty() {
            return Err(Error::Empty);
        }
        folds.iter().try_for_each(|fold| {
            Error::check_shape("losses in a fold", grid.len(), fold.totals.len())
        })?;
        let weight: f64 = folds.iter().map(|fold| fold.weight).sum();
        let point = |(index, setting): (usize, &Setting)| CurvePoint {
            setting: setting.clone(),
            loss: folds.iter().map(|fold| fold.totals[index] / weight).sum(),
            std_error: standard_error(
                &folds
                    .iter()
                    .map(|fold| fold.totals[index] / fold.weight)
                    .collect::<Vec<_>>(),
            ),
        };
        let curve: Vec<CurvePoint> = grid.iter().enumerate().map(point).collect();
        if let Some(point) = curve.iter().find(|point| !point.loss.is_finite()) {
            return Err(Error::parameter(
                "the held-out loss",
                point.loss,
                "finite; check the data for extreme values",
            ));
        }
        let simplest_within = |limit: f64| {
            let within =
                (0..curve.len()).filter(|&index| curve[index].loss <= limit + TIE * limit.abs());
            within.min_by(|&a, &b| curve[a].setting.compare_complexity(&curve[b].setting))
        };
        let lowest = curve
            .iter()
            .map(|point| point.loss)
            .fold(f64::INFINITY, f64::min);
        let best = simplest_within(lowest)
            .ok_or_else(|| Error::parameter("the grid", "empty", "at least one setting"))?;
        let allowance = curve[best].std_error.filter(|_| one_se).unwrap_or(0.0);
        let chosen = simplest_within(lowest + allowance).unwrap_or(best);
        Ok(Self {
            metric,
            one_se,
            folds: folds.len(),
            curve,
            chosen,
        })
    }

    /// The chosen setting.
    pub fn chosen(&self) -> &Setting {
        &self.chosen_point().setting
    }

    /// The chosen setting with its (optimistic) loss.
    pub fn chosen_point(&self) -> &CurvePoint {
        &self.curve[self.chosen]
    }

    /// Every setting with its loss, in the grid's order.
    pub fn curve(&self) -> &[CurvePoint] {
        &self.curve
    }

    /// The loss that was minimised.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// A sentence on what was chosen, and how.
    pub fn describe(&self) -> String {
        let count = self.curve.len();
        let metric = self.metric.label();
        let folds = self.folds;
        let rule = if self.one_se {
            "the simplest within one standard error of the lowest"
        } else {
            "the lowest"
        };
        let complexity = |point: &CurvePoint| point.setting.compare_complexity(self.chosen());
        let is_at_edge = count > 2 && self.curve.iter().all(|point| complexity(point).is_le());
        let edge = if is_at_edge {
            " It is the most flexible setting tried."
        } else {
            ""
        };
        format!(
            "Chose {} from a grid of {count}: {rule} held-out {metric} over {folds} folds.{edge}",
            self.chosen()
        )
    }

    fn validate(&self) -> Result<(), String> {
        if self.chosen < self.curve.len() {
            Ok(())
        } else {
            Err("the chosen setting is not on the curve".to_owned())
        }
    }
}
