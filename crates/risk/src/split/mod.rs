//! Splitters, which divide rows into training and test sets and never see a model.
//!
//! Every splitter here keeps the rows of one time, and of one group, on one side. So k-fold on
//! grouped data is grouped k-fold, and on classes it is stratified.

mod entities;
mod hold_out;
mod k_fold;
mod repeats;
mod safe_default;
mod serial;
mod splits;
mod stacked;
mod timeline;
mod units;
mod walk;

use std::sync::Arc;

pub use hold_out::HoldOut;
pub use k_fold::{GivenFolds, KFold, LeaveOneOut};
pub use safe_default::{DEFAULT_FOLDS, SafeDefault, SchemeChoice};
pub use splits::{Split, Splits};
pub use walk::{PurgedKFold, WalkForward};

use crate::{Dataset, Error};

/// A way to divide a dataset's rows.
pub trait Splitter: Send + Sync {
    /// The training and test rows of each split.
    ///
    /// # Errors
    /// If the data are too few for the scheme, or lack what it needs.
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error>;

    /// Splits for a learner's own use, as in early stopping or calibration, where one for each row would be wasted.
    ///
    /// # Errors
    /// As [`Splitter::split`].
    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        self.split(data)
    }

    /// The rows that the final model should be fitted to, if not all. A rolling window validates a
    /// model of the latest rows, so that is the model to keep.
    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        let _ = data;
        None
    }
}

/// A splitter that a learner holds. It dereferences to that splitter.
#[derive(Clone)]
pub struct SharedSplitter(Arc<dyn Splitter>);

impl SharedSplitter {
    /// Hides a splitter's type.
    pub fn new(splitter: impl Splitter + 'static) -> Self {
        Self(Arc::new(splitter))
    }
}

impl std::ops::Deref for SharedSplitter {
    type Target = dyn Splitter;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl std::fmt::Debug for SharedSplitter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Splitter")
    }
}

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
        }
    }

    /// The times or rows left between training and test rows, for a scheme that respects order.
    pub fn gap(&self) -> Option<usize> {
        match self {
            Self::WalkForward(scheme) => Some(scheme.gap),
            Self::Purged(scheme) => Some(scheme.gap),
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

    /// The same scheme for use inside a fold, where it makes fewer folds if the rows allow no more.
    pub fn lenient(self) -> Self {
        match self {
            Self::KFold(scheme) => Self::KFold(KFold { folds: scheme.folds.at_most(), ..scheme }),
            Self::Purged(scheme) => Self::Purged(PurgedKFold { folds: scheme.folds.at_most(), ..scheme }),
            Self::WalkForward(scheme) => Self::WalkForward(scheme.lenient()),
            Self::LeaveOneOut | Self::GivenFolds => self,
        }
    }

    /// The way to reserve test rows that goes with this scheme: the latest, behind the same gap, if
    /// it respects order, and otherwise a random draw.
    pub fn hold_out(&self, fraction: f64, seed: u64) -> HoldOut {
        self.gap().map_or(HoldOut::random(fraction, seed), |gap| HoldOut::latest(fraction, gap))
    }
}

impl Splitter for Scheme {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::KFold(scheme) => scheme.split(data),
            Self::LeaveOneOut => LeaveOneOut.split(data),
            Self::GivenFolds => GivenFolds.split(data),
            Self::WalkForward(scheme) => scheme.split(data),
            Self::Purged(scheme) => scheme.split(data),
        }
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        if *self == Self::LeaveOneOut { LeaveOneOut.split_coarsely(data) } else { self.lenient().split(data) }
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        match self {
            Self::WalkForward(scheme) => scheme.final_rows(data),
            _ => None,
        }
    }
}

/// How many folds to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Folds {
    Exactly(usize),
    /// Fewer when the data, or a training set within them, allow no more.
    AtMost(usize),
}

impl Folds {
    fn at_most(self) -> Self {
        let (Self::Exactly(folds) | Self::AtMost(folds)) = self;
        Self::AtMost(folds)
    }

    /// The number for `found` units, when `spare` of them must be left over for training alone.
    fn resolve(self, spare: usize, found: usize, units: &'static str) -> Result<usize, Error> {
        let least = 2 - spare;
        let folds = match self {
            Self::Exactly(folds) => folds,
            Self::AtMost(folds) => folds.min(found.saturating_sub(spare)).max(least),
        };
        let needed = folds.saturating_add(spare);
        if folds < least {
            Err(Error::parameter("folds", folds, format!("at least {least}")))
        } else if found < 2 {
            Err(Error::Indivisible { units })
        } else if needed > found {
            Err(Error::TooManyFolds { folds, needed, found, units })
        } else {
            Ok(folds)
        }
    }
}

/// The positions that make up part `part` when `total` are cut into `parts`, the longer parts first.
fn even_part(total: usize, parts: usize, part: usize) -> std::ops::Range<usize> {
    let start = |part: usize| part * (total / parts) + part.min(total % parts);
    start(part)..start(part + 1)
}
