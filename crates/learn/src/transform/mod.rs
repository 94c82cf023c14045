//! Transforms of the predictors. One ahead of a learner is a learner, so whatever it learns is
//! learned from each fold's training rows alone.

mod all_levels;
mod by_date;
mod every_level;
mod expand;
mod fill_gaps;
mod impute;
mod pipeline;
mod standardize;

use std::sync::Arc;

use core_linalg::{MatRef, Matrix};

pub use all_levels::{AllLevels, LevelColumns};

pub use by_date::{ByDate, DateStep, DateTransform};
pub use every_level::{EveryLevel, OwnColumns};
pub use expand::{Expand, Expansion};
pub use fill_gaps::{FillGaps, Filling};
pub(crate) use fill_gaps::{SAMPLED_ROWS, coded_medians};
pub use impute::{Imputation, Impute};
pub use pipeline::{Pipeline, PipelineModel};
pub use standardize::{Standardization, Standardize};

use crate::parts::{Parts, Side};
use crate::{AnyMapping, Dataset, Error, Learner, Schema, Splits};

/// A way to learn a [`Mapping`] of the predictors.
pub trait Transform: Send + Sync {
    /// What it learns.
    type Mapping: Mapping + Clone;

    /// Whether the mapping depends on the rows' values. If not, it is applied once, before splitting.
    const LEARNS_FROM_ROWS: bool = true;

    /// Learns the mapping from these rows.
    ///
    /// # Errors
    /// If a parameter is out of range, or the data do not suit it.
    fn learn(&self, data: &Dataset<'_>) -> Result<Self::Mapping, Error>;

    /// One mapping for all these splits of `data`, if there is one that saves learning it in each. It must not learn from their test rows.
    ///
    /// # Errors
    /// As [`Transform::learn`].
    fn learn_once(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
    ) -> Result<Option<Self::Mapping>, Error> {
        let _ = splits;
        (!Self::LEARNS_FROM_ROWS)
            .then(|| self.learn(data))
            .transpose()
    }

    /// As [`Transform::learn_once`], from rows that stay in their partitions. For a single side there is always a mapping.
    ///
    /// # Errors
    /// As [`Transform::learn`]; by default, [`Error::NeedsRows`] if it learns from rows.
    fn learn_from_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
    ) -> Result<Option<Self::Mapping>, Error> {
        let _ = sides;
        if Self::LEARNS_FROM_ROWS {
            return Err(Error::NeedsRows {
                what: "this transform",
            });
        }
        self.learn(parts.outline()).map(Some)
    }

    /// The learner that applies this transform and hands the result to `learner`.
    fn then<L: Learner>(self, learner: L) -> Pipeline<Self, L>
    where
        Self: Sized,
    {
        Pipeline::new(self, learner)
    }
}

/// A fixed function from each row of predictors to a new row.
pub trait Mapping: Send + Sync + 'static {
    /// The columns that it takes.
    fn input(&self) -> &Arc<Schema>;

    /// The columns that it gives.
    fn output(&self) -> Arc<Schema> {
        Arc::clone(self.input())
    }

    /// The new rows, all finite.
    ///
    /// # Errors
    /// [`Error::Shape`], [`Error::NonFinite`] or [`Error::Overflow`].
    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error>;

    /// Itself in a form that can be sent to a table's partitions, if it has one.
    fn erased(&self) -> Option<AnyMapping> {
        None
    }

    /// Whether it takes NaN for a missing value.
    fn accepts_missing(&self) -> bool {
        false
    }

    /// A sentence on what it does, for a model's summary.
    fn describe(&self) -> Option<String>;

    /// The same data with the new predictors.
    ///
    /// # Errors
    /// As [`Mapping::apply`].
    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error>
    where
        Self: Clone,
    {
        let mapping = self.clone();
        data.mapped(self.output(), move |x| mapping.apply(x))
    }
}

/// Passes on a mapping's result unless some value overflowed.
fn check_overflow(x: Matrix, output: impl FnOnce() -> Arc<Schema>) -> Result<Matrix, Error> {
    match core_linalg::first_non_finite(x.values()) {
        Some(cell) => Err(Error::Overflow {
            what: format!("`{}`", output().columns()[cell / x.nrows()]),
            row: cell % x.nrows(),
        }),
        None => Ok(x),
    }
}
