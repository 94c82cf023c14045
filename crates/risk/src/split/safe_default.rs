//! The scheme to use when none is named: one that does not leak if the rows turn out to be ordered.

use super::serial::{autocorrelations, is_sorted_by_response};
use super::{Folds, KFold, PurgedKFold, Scheme, Splits, Splitter, WalkForward};
use crate::{Dataset, Error};

/// The number of folds when none is given.
pub const DEFAULT_FOLDS: usize = 10;

/// Fewer rows than this cannot show whether they are a series.
const SHORTEST_SERIES: usize = 30;

/// An autocorrelation this small counts as having died out.
const FADED: f64 = 0.05;

/// Looks at the data and picks a splitter.
///
/// Dated rows get walk-forward folds. Undated rows whose response is autocorrelated get contiguous,
/// purged folds. Both leave a gap of twice the lag at which that autocorrelation dies out. All other
/// rows get shuffled folds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SafeDefault {
    folds: Option<usize>,
    gap: Option<usize>,
    window: Option<usize>,
    seed: u64,
}

/// A scheme, and why it was chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct SchemeChoice {
    /// The splitter.
    pub scheme: Scheme,
    /// A clause for the user, such as "the rows are dated".
    pub reason: String,
}

impl SafeDefault {
    /// Uses this many folds; otherwise 10, or as many as the data allow.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds: Some(folds), ..self }
    }

    /// Uses this gap and does not estimate one. It also declares the rows to be ordered.
    pub fn gap(self, gap: usize) -> Self {
        Self { gap: Some(gap), ..self }
    }

    /// Walks forward, training on at most this many of the latest times.
    pub fn window(self, window: usize) -> Self {
        Self { window: Some(window), ..self }
    }

    /// Shuffles with this seed, if the rows are shuffled.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The scheme for these data.
    ///
    /// # Errors
    /// [`Error::Lacks`] if they have no response.
    pub fn choose(&self, data: &Dataset<'_>) -> Result<SchemeChoice, Error> {
        if data.times().is_some() || self.window.is_some() {
            return self.walk_forward(data);
        }
        let folds = self.fold_count();
        let choice = |scheme, reason: &str| Ok(SchemeChoice { scheme, reason: reason.to_owned() });
        let shuffled = |reason| choice(Scheme::KFold(KFold { folds, seed: Some(self.seed) }), reason);
        let purged = |gap, reason: &str| choice(Scheme::Purged(PurgedKFold { folds, gap, embargo: 0 }), reason);
        if let Some(gap) = self.gap {
            return purged(gap, "a gap was given, so the rows are taken to be in order");
        }
        if data.nrows() < SHORTEST_SERIES {
            return shuffled("there are no dates, and too few rows to be a series");
        }
        if is_sorted_by_response(data)? {
            return shuffled("there are no dates, and the rows are sorted by the target");
        }
        let correlations = autocorrelations(data)?;
        let period = strongest_lag(&correlations);
        if correlations[period] <= 0.1 + 3.0 / (data.nrows() as f64).sqrt() {
            return shuffled("there are no dates, and the target shows no order");
        }
        let reason =
            format!("the target is correlated {:.2} with itself at lag {period}, as in a series", correlations[period]);
        purged(estimate_gap(&correlations, period), &reason)
    }

    fn walk_forward(&self, data: &Dataset<'_>) -> Result<SchemeChoice, Error> {
        let ordered = match data.times() {
            Some(_) => "the rows are dated",
            None => "a window was given, so the rows are taken to be in order",
        };
        let (gap, reason) = match self.gap {
            Some(gap) => (gap, ordered.to_owned()),
            None => {
                let correlations = autocorrelations(data)?;
                let period = if data.times().is_some() { 1 } else { strongest_lag(&correlations) };
                (
                    estimate_gap(&correlations, period),
                    format!("{ordered} (the gap is set by the target's autocorrelation)"),
                )
            }
        };
        let scheme = Scheme::WalkForward(WalkForward::skipping_short(self.fold_count(), gap, self.window));
        Ok(SchemeChoice { scheme, reason })
    }

    fn fold_count(&self) -> Folds {
        self.folds.map_or(Folds::AtMost(DEFAULT_FOLDS), Folds::Exactly)
    }
}

impl Splitter for SafeDefault {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        self.choose(data)?.scheme.split(data)
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        WalkForward::new(1).window(self.window?).final_rows(data)
    }
}

/// The first positive lag with the largest autocorrelation. In a panel it is the number of assets.
fn strongest_lag(correlations: &[f64]) -> usize {
    (2..correlations.len()).fold(1, |best, lag| if correlations[lag] > correlations[best] { lag } else { best })
}

/// Twice the first multiple of the period at which the autocorrelation has faded, capped at the last lag.
fn estimate_gap(correlations: &[f64], period: usize) -> usize {
    let cap = correlations.len() - 1;
    (period..=cap).step_by(period).find(|&lag| correlations[lag] <= FADED).map_or(cap, |lag| cap.min(2 * lag))
}
