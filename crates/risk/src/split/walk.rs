//! Splitters for ordered rows. Gaps, windows and embargoes count distinct times, or rows when there are no times.

use super::timeline::Timeline;
use super::{Folds, Splits, Splitter, even_part};
use crate::{Dataset, Error};

/// Trains on the past and tests on what follows, as scikit-learn's `TimeSeriesSplit` does, over distinct times.
///
/// ```
/// use risk::prelude::*;
///
/// let splits = WalkForward::new(2).gap(1).split(&Dataset::unlabelled(Matrix::zeros(6, 0))?)?;
/// assert_eq!((splits.get(1).train_rows(), splits.get(1).test_rows()), (vec![0, 1, 2], vec![4, 5]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkForward {
    pub(super) folds: Folds,
    pub(super) gap: usize,
    pub(super) window: Option<usize>,
    min_history: usize,
    skips_short: bool,
}

impl WalkForward {
    /// This many test spans of equal length, the last ending with the data, each trained on all before it.
    pub fn new(folds: usize) -> Self {
        Self {
            folds: Folds::Exactly(folds),
            gap: 0,
            window: None,
            min_history: 0,
            skips_short: false,
        }
    }

    /// Leaves out this many times before each test span. Make it at least the label's horizon.
    pub fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// Trains on at most this many of the latest times. A tuned model is refitted on as many.
    pub fn window(self, window: usize) -> Self {
        Self {
            window: Some(window),
            ..self
        }
    }

    /// Skips the early folds that have fewer than this many times to train on.
    pub fn min_history(self, min_history: usize) -> Self {
        Self {
            min_history,
            ..self
        }
    }

    pub(super) fn lenient(self) -> Self {
        Self {
            folds: self.folds.at_most(),
            min_history: self.min_history.max(1),
            ..self
        }
    }

    /// The default scheme, which also skips a fold with under half as much history as test span.
    pub(super) fn skipping_short(folds: Folds, gap: usize, window: Option<usize>) -> Self {
        Self {
            folds,
            gap,
            window,
            min_history: 0,
            skips_short: true,
        }
    }
}

impl Splitter for WalkForward {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        if self.window == Some(0) {
            return Err(Error::parameter("window", 0, "at least 1"));
        }
        let line = Timeline::of(data, self.gap);
        let folds = self.folds.resolve(1, line.length, line.name)?;
        let span = line.length / (folds + 1);
        let min_history = self.min_history.max(if self.skips_short {
            span.div_ceil(2)
        } else {
            0
        });
        let mut pairs = Vec::new();
        for fold in 0..folds {
            let start = line.length - (folds - fold) * span;
            let history = start.saturating_sub(self.gap);
            let labelled = history
                .min(start.saturating_sub(data.label_ends().and(data.horizon()).unwrap_or(0)));
            if labelled >= min_history || fold + 1 == folds {
                let first = self
                    .window
                    .map_or(0, |window| history.saturating_sub(window));
                pairs.push(line.purge(fold, first..history, start..start + span, 0)?);
            }
        }
        Splits::from_rows(data.nrows(), &pairs)
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        Timeline::of(data, 0).latest(self.window?)
    }
}

/// Contiguous folds that train on both sides of the test span, less every row whose label overlaps it.
///
/// ```
/// use risk::prelude::*;
///
/// let splits = PurgedKFold::new(3).gap(1).split(&Dataset::unlabelled(Matrix::zeros(6, 0))?)?;
/// assert_eq!((splits.get(1).train_rows(), splits.get(1).test_rows()), (vec![0, 5], vec![2, 3]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PurgedKFold {
    pub(super) folds: Folds,
    pub(super) gap: usize,
    pub(super) embargo: usize,
}

impl PurgedKFold {
    /// This many folds, purged by the data's label spans if they have any.
    pub fn new(folds: usize) -> Self {
        Self {
            folds: Folds::Exactly(folds),
            gap: 0,
            embargo: 0,
        }
    }

    /// Takes every label to reach at least this many times ahead, which clears as many on each side.
    pub fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// Also leaves out this many times after the purged window.
    pub fn embargo(self, embargo: usize) -> Self {
        Self { embargo, ..self }
    }
}

impl Splitter for PurgedKFold {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        let line = Timeline::of(data, self.gap);
        let folds = self.folds.resolve(0, line.length, line.name)?;
        let pair = |fold| {
            line.purge(
                fold,
                0..line.length,
                even_part(line.length, folds, fold),
                self.embargo,
            )
        };
        Splits::from_rows(
            data.nrows(),
            &(0..folds).map(pair).collect::<Result<Vec<_>, _>>()?,
        )
    }
}
