//! The scheme to use when none is named: one that does not leak if the rows turn out to be ordered.

use std::ops::Range;

use super::entities::{self, Layout};
use super::serial::{autocorrelations, is_sorted_by_response, raised_band, significant};
use super::{Folds, KFold, PurgedKFold, Scheme, Splits, Splitter, WalkForward, repeats, stacked};
use crate::labels::number_in_order;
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
/// rows get shuffled folds. An undated panel stacked asset by asset is dated by its ticker, or by the columns that its
/// assets share. Copies of one row stay together.
///
/// ```
/// use risk::prelude::*;
///
/// let data = Dataset::new(Matrix::zeros(4, 0), &[0.3, -0.1, 0.2, 0.0])?.with_times(&[1, 2, 3, 4])?;
/// assert_eq!(SafeDefault::default().choose(&data)?.scheme.name(), "walk-forward");
/// # Ok::<(), Error>(())
/// ```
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
    links: Links,
}

/// What was found to tie rows together that carried no such mark.
#[derive(Clone, Debug, PartialEq)]
enum Links {
    Nothing,
    Times(Vec<i64>),
    Groups(Vec<usize>),
}

impl SchemeChoice {
    /// A scheme that needs nothing added to the data.
    pub fn new(scheme: Scheme, reason: impl Into<String>) -> Self {
        Self { scheme, reason: reason.into(), links: Links::Nothing }
    }

    /// The data that this was chosen for, with any dates or groups that were found. The scheme needs them.
    ///
    /// # Errors
    /// [`Error::Shape`] if they are other data.
    pub fn link<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        match &self.links {
            Links::Nothing => Ok(data.clone()),
            Links::Times(times) => data.clone().with_times(times),
            Links::Groups(groups) => data.clone().with_groups(groups),
        }
    }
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
    /// [`Error::Lacks`] if they have no response; [`Error::UndatedPanel`] if they are a panel whose dates cannot be recovered.
    pub fn choose(&self, data: &Dataset<'_>) -> Result<SchemeChoice, Error> {
        if data.times().is_some() {
            return self.walk_forward(data);
        }
        if let Some((column, times)) = stacked::recover_dates(data)? {
            return self.by_position(data, times, &format!("`{column}` repeats one sequence"));
        }
        let could_be_series = data.nrows() >= SHORTEST_SERIES && !is_sorted_by_response(data)?;
        let entities = if could_be_series { entities::find(data)? } else { None };
        if let Some((column, Layout::Stacked(times))) = entities {
            let times = times.ok_or_else(|| Error::UndatedPanel { column: column.to_owned() })?;
            return self.by_position(data, times, &format!("each level of `{column}` holds a series of one length"));
        }
        if self.window.is_some() {
            return self.walk_forward(data);
        }
        if let Some(gap) = self.gap {
            return Ok(self.purged(gap, "a gap was given, so the rows are taken to be in order".to_owned()));
        }
        if data.nrows() < SHORTEST_SERIES {
            return self.shuffled(data, "there are no dates, and too few rows to be a series");
        }
        if !could_be_series {
            return self.shuffled(data, "there are no dates, and the rows are sorted by the target");
        }
        let correlations = autocorrelations(data)?;
        let (period, widest) = (strongest_lag(&correlations), correlations.len() - 1);
        let (strongest, band) = (correlations[period], raised_band(&correlations, data.nrows()));
        // In an unbalanced panel no single lag measures how long the dependence lasts, so it gets the widest gap.
        let is_spread = |band: &Range<usize>| correlations[band.clone()].iter().sum::<f64>() > 1.5 * strongest;
        Ok(match (band, entities) {
            (Some(band), _) if is_spread(&band) || strongest <= significant(data.nrows()) => self
                .purged(widest, format!("the target resembles itself about {} rows later, as in a panel", band.start)),
            _ if strongest > significant(data.nrows()) => self.purged(
                estimate_gap(&correlations, period),
                format!("the target is correlated {strongest:.2} with itself at lag {period}, as in a series"),
            ),
            (_, Some((column, _))) => {
                self.purged(widest, format!("the target follows its own past within each level of `{column}`"))
            }
            _ => return self.shuffled(data, "there are no dates, and the target shows no order"),
        })
    }

    fn purged(&self, gap: usize, reason: String) -> SchemeChoice {
        SchemeChoice::new(Scheme::Purged(PurgedKFold { folds: self.fold_count(), gap, embargo: 0 }), reason)
    }

    fn shuffled_scheme(&self) -> Scheme {
        Scheme::KFold(KFold { folds: self.fold_count(), seed: Some(self.seed) })
    }

    fn shuffled(&self, data: &Dataset<'_>, reason: &str) -> Result<SchemeChoice, Error> {
        let scheme = self.shuffled_scheme();
        Ok(match if data.groups().is_none() { repeats::find(data)? } else { None } {
            Some((count, first)) => SchemeChoice {
                scheme,
                reason: format!("{reason}; {count} rows repeat an earlier one, and stay with it"),
                links: Links::Groups(first),
            },
            None => SchemeChoice::new(scheme, reason),
        })
    }

    /// For rows that line up in blocks. Their positions are dates only if the target depends on its past.
    fn by_position(&self, data: &Dataset<'_>, times: Vec<i64>, sign: &str) -> Result<SchemeChoice, Error> {
        let dated = data.clone().with_times(&times)?;
        let (positions, distinct) = number_in_order(&times);
        let is_declared = self.gap.or(self.window).is_some() || data.groups().is_some();
        if is_declared || depends_on_past(data, &dated, distinct.len())? {
            let reason = format!("{sign}, as in a panel stacked asset by asset, and so gives the dates");
            return Ok(SchemeChoice { scheme: self.walk_forward(&dated)?.scheme, reason, links: Links::Times(times) });
        }
        let reason = format!("{sign}, so the rows at one place in it stay together");
        Ok(SchemeChoice { scheme: self.shuffled_scheme(), reason, links: Links::Groups(positions) })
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
        Ok(SchemeChoice::new(scheme, reason))
    }

    fn fold_count(&self) -> Folds {
        self.folds.map_or(Folds::AtMost(DEFAULT_FOLDS), Folds::Exactly)
    }
}

impl Splitter for SafeDefault {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        let choice = self.choose(data)?;
        choice.scheme.split(&choice.link(data)?)
    }

    fn final_rows(&self, data: &Dataset<'_>) -> Option<Vec<usize>> {
        WalkForward::new(1).window(self.window?).final_rows(data)
    }
}

/// Whether the target is correlated with the previous row's, or its mean with the previous date's.
fn depends_on_past<'a>(rows: &Dataset<'a>, dated: &Dataset<'a>, dates: usize) -> Result<bool, Error> {
    let passes =
        |data, length| Ok::<_, Error>(autocorrelations(data)?.get(1).is_some_and(|&first| first > significant(length)));
    Ok(passes(rows, rows.nrows())? || passes(dated, dates)?)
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
