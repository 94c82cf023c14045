//! Splitters for ordered rows. Gaps, windows and embargoes count distinct times, or rows when there are no times.

use super::timeline::Timeline;
use super::{Splits, Splitter, check_folds, even_part};
use crate::{Dataset, Error};

/// Trains on the past and tests on what follows, as scikit-learn's `TimeSeriesSplit` does, over distinct times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkForward {
    folds: usize,
    pub(super) gap: usize,
    window: Option<usize>,
    skips_short: bool,
}

impl WalkForward {
    /// This many test spans of equal length, the last ending with the data, each trained on all before it.
    pub fn new(folds: usize) -> Self {
        Self { folds, gap: 0, window: None, skips_short: false }
    }

    /// Leaves out this many times before each test span. Make it at least the label's horizon.
    pub fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// Trains on at most this many of the latest times.
    pub fn window(self, window: usize) -> Self {
        Self { window: Some(window), ..self }
    }

    /// Skips an early fold that has under half as much history as test span.
    pub(super) fn skipping_short(self) -> Self {
        Self { skips_short: true, ..self }
    }
}

impl Splitter for WalkForward {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        if self.window == Some(0) {
            return Err(Error::parameter("window", 0, "at least 1"));
        }
        let line = Timeline::of(data, self.gap);
        check_folds(self.folds, 1, self.folds.saturating_add(1), line.length, line.name)?;
        let span = line.length / (self.folds + 1);
        let mut pairs = Vec::new();
        for fold in 0..self.folds {
            let start = line.length - (self.folds - fold) * span;
            let history = start.saturating_sub(self.gap);
            if !(self.skips_short && 2 * history < span && fold + 1 < self.folds) {
                let first = self.window.map_or(0, |window| history.saturating_sub(window));
                pairs.push(line.purge(fold, first..history, start..start + span, 0)?);
            }
        }
        Splits::from_rows(data.nrows(), &pairs)
    }
}

/// Contiguous folds that train on both sides of the test span, less every row whose label overlaps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PurgedKFold {
    folds: usize,
    pub(super) gap: usize,
    embargo: usize,
}

impl PurgedKFold {
    /// This many folds, purged by the data's label spans if they have any.
    pub fn new(folds: usize) -> Self {
        Self { folds, gap: 0, embargo: 0 }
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
        check_folds(self.folds, 2, self.folds, line.length, line.name)?;
        let pair = |fold| line.purge(fold, 0..line.length, even_part(line.length, self.folds, fold), self.embargo);
        Splits::from_rows(data.nrows(), &(0..self.folds).map(pair).collect::<Result<Vec<_>, _>>()?)
    }
}
