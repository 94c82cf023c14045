//! Splitters, which divide rows into training and test sets and never see a model.
//!
//! Every splitter here keeps the rows of one time, and of one group, on one side. So k-fold on
//! grouped data is grouped k-fold, and on classes it is stratified.

mod combinatorial;
mod folds;
mod hold_out;
mod k_fold;
mod safe_default;
mod strata;
mod timeline;
mod walk;

pub use combinatorial::CombinatorialPurged;
pub use folds::DEFAULT_FOLDS;
use folds::{Folds, even_part};
pub use hold_out::HoldOut;
pub use k_fold::{GivenFolds, KFold, LeaveOneOut};
pub use safe_default::{SafeDefault, SchemeChoice};
pub use walk::{PurgedKFold, WalkForward};

use crate::parts::{Folded, Parts};
use crate::{Dataset, Error, Splits, Splitter};

/// Any of the cross-validation splitters, for choosing one at run time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scheme {
    /// See [`KFold`].
    KFold(KFold),
    /// See [`LeaveOneOut`].
    LeaveOneOut,
    /// See [`GivenFolds`].
    GivenFolds,
    /// See [`WalkForward`].
    WalkForward(WalkForward),
    /// See [`PurgedKFold`].
    Purged(PurgedKFold),
    /// See [`CombinatorialPurged`].
    Combinatorial(CombinatorialPurged),
}

impl Scheme {
    /// The scheme's name, as the command spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::KFold(_) => "kfold",
            Self::LeaveOneOut => "loo",
            Self::GivenFolds => "fold-column",
            Self::WalkForward(_) => "walk-forward",
            Self::Purged(_) => "purged",
            Self::Combinatorial(_) => "combinatorial",
        }
    }

    /// The times or rows left between training and test rows, for a scheme that respects order.
    pub fn gap(&self) -> Option<usize> {
        match self {
            Self::WalkForward(scheme) => Some(scheme.gap),
            Self::Purged(scheme) => Some(scheme.gap),
            Self::Combinatorial(scheme) => Some(scheme.gap),
            Self::KFold(_) | Self::LeaveOneOut | Self::GivenFolds => None,
        }
    }

    /// The most times or rows that it trains on.
    pub fn window(&self) -> Option<usize> {
        match self {
            Self::WalkForward(scheme) => scheme.window,
            _ => None,
        }
    }

    /// The number of splits, if it does not depend on the data.
    pub fn count(&self) -> Option<usize> {
        match self {
            Self::KFold(KFold { folds, .. })
            | Self::Purged(PurgedKFold { folds, .. })
            | Self::WalkForward(WalkForward { folds, .. }) => folds.exactly(),
            Self::Combinatorial(scheme) => scheme.count(),
            Self::LeaveOneOut | Self::GivenFolds => None,
        }
    }

    /// The same scheme for use inside a fold, where it makes fewer folds if the rows allow no more.
    pub fn lenient(self) -> Self {
        match self {
            Self::KFold(scheme) => Self::KFold(KFold {
                folds: scheme.folds.at_most(),
                ..scheme
            }),
            Self::Purged(scheme) => Self::Purged(PurgedKFold {
                folds: scheme.folds.at_most(),
                ..scheme
            }),
            Self::WalkForward(scheme) => Self::WalkForward(scheme.lenient()),
            Self::LeaveOneOut | Self::GivenFolds | Self::Combinatorial(_) => self,
        }
    }

    /// The rows in partitions that a final model is fitted to: all of them, or the latest window.
    ///
    /// # Errors
    /// As [`Parts::units`].
    pub fn final_parts(&self, parts: &Parts) -> Result<Parts, Error> {
        if self.window().is_none() {
            return Ok(parts.clone());
        }
        let units = parts.units()?;
        let Some(latest) = self.final_rows(&units.rows) else {
            return Ok(parts.clone());
        };
        let mut blocks = vec![0; units.rows.nrows()];
        latest.into_iter().for_each(|unit| blocks[unit] = 1);
        Ok(units.in_blocks(&blocks, 2)?.select(&[1]))
    }

    /// The way to reserve test rows that goes with this scheme: the latest, behind the same gap, if
    /// it respects order, and otherwise a random draw.
    pub fn hold_out(&self, fraction: f64, seed: u64) -> HoldOut {
        self.gap().map_or(HoldOut::random(fraction, seed), |gap| {
            HoldOut::latest(fraction, gap)
        })
    }
}

impl Splitter for Scheme {
    fn split_parts(&self, parts: &Parts) -> Result<Folded, Error> {
        match self {
            Self::KFold(scheme) => scheme.split_parts(parts),
            Self::GivenFolds => GivenFolds.split_parts(parts),
            _ => parts.units()?.divide(|units| self.split(units)),
        }
    }

    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::KFold(scheme) => scheme.split(data),
            Self::LeaveOneOut => LeaveOneOut.split(data),
            Self::GivenFolds => GivenFolds.split(data),
            Self::WalkForward(scheme) => scheme.split(data),
            Self::Purged(scheme) => scheme.split(data),
            Self::Combinatorial(scheme) => scheme.split(data),
        }
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        if *self == Self::LeaveOneOut {
            LeaveOneOut.split_coarsely(data)
        } else {
            self.lenient().split(data)
        }
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        match self {
            Self::WalkForward(scheme) => scheme.final_rows(data),
            _ => None,
        }
    }
}
