//! A learner held at one setting of its grid.

use super::{Tunable, fit_setting};
use crate::parts::{Parts, Path, Side};
use crate::{Dataset, Error, Forecast, Learner, Metric, Setting, Splits};

/// A learner with nothing left to choose; made by [`Tunable::at`].
#[derive(Clone, Debug)]
pub struct AtSetting<L> {
    pub(super) learner: L,
    pub(super) setting: Setting,
}

impl<L: Tunable> Learner for AtSetting<L> {
    type Model = L::Model;

    fn fit(&self, data: &Dataset<'_>) -> Result<L::Model, Error> {
        fit_setting(&self.learner, data, &self.setting)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<L::Model>>, Error> {
        self.learner
            .fit_parts(parts, sides, std::slice::from_ref(&self.setting))
    }

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        self.learner.usual_metric(data)
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        self.learner.held_out_at(data, splits, &self.setting)
    }
}

impl<L: Tunable> Tunable for AtSetting<L> {}
