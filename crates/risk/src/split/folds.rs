//! How many folds to make, and where they fall.

use crate::Error;

/// The number of folds when none is given.
pub const DEFAULT_FOLDS: usize = 10;

/// How many folds to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Folds {
    Exactly(usize),
    /// Fewer when the data, or a training set within them, allow no more.
    AtMost(usize),
}

impl Folds {
    pub(super) fn at_most(self) -> Self {
        let (Self::Exactly(folds) | Self::AtMost(folds)) = self;
        Self::AtMost(folds)
    }

    pub(super) fn exactly(self) -> Option<usize> {
        match self {
            Self::Exactly(folds) => Some(folds),
            Self::AtMost(_) => None,
        }
    }

    /// The number for `found` units, when `spare` of them must be left over for training alone.
    pub(super) fn resolve(
        self,
        spare: usize,
        found: usize,
        units: &'static str,
    ) -> Result<usize, Error> {
        let least = 2 - spare;
        let folds = match self {
            Self::Exactly(folds) => folds,
            Self::AtMost(folds) => folds.min(found.saturating_sub(spare)).max(least),
        };
        let needed = folds.saturating_add(spare);
        if folds < least {
            Err(Error::parameter(
                "folds",
                folds,
                format!("at least {least}"),
            ))
        } else if found < 2 {
            Err(Error::Indivisible { units })
        } else if needed > found {
            Err(Error::TooManyFolds {
                folds,
                needed,
                found,
                units,
            })
        } else {
            Ok(folds)
        }
    }
}

/// The positions that make up part `part` when `total` are cut into `parts`, the longer parts first.
pub(super) fn even_part(total: usize, parts: usize, part: usize) -> std::ops::Range<usize> {
    let start = |part: usize| part * (total / parts) + part.min(total % parts);
    start(part)..start(part + 1)
}
