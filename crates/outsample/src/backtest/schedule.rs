//! Which dates each refit trains on and forecasts.
//!
//! The first choice needs a past too, so the history holds a rehearsal: a fit to its first half, scored on its second.
//! Invariant: every label of a training date has ended before the first date that the refit forecasts.

use std::ops::Range;

use risk::{Error, RowOrder};

use super::Backtest;
use super::gap::Gap;
use super::panel::Panel;

/// The default history is a fifth of the dates, so this makes sixteen refits.
const REFITS_A_HISTORY: usize = 4;
/// The rehearsal is scored in this many blocks, so that one model's lead over another has a standard error.
const REHEARSAL_BLOCKS: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Dates {
    pub train: Range<usize>,
    pub test: Range<usize>,
}

pub(super) struct Schedule {
    /// The rehearsal, and then the refits whose forecasts count.
    pub refits: Vec<Dates>,
    /// The dates at which any of those spans starts or ends. They bound the blocks.
    cuts: Vec<usize>,
    pub gap: Gap,
    pub refit_every: usize,
}

impl Schedule {
    pub fn new(backtest: &Backtest, panel: &Panel<'_>, gap: Gap) -> Result<Self, Error> {
        if backtest.window == Some(0) || backtest.refit_every == Some(0) {
            return Err(Error::parameter(
                "the window, or the dates between refits,",
                0,
                "at least 1",
            ));
        }
        let count = panel.dates.count();
        let reaches = reaches(panel, gap.dates);
        let ended_before = |date: usize| reaches.partition_point(|&reach| reach < date);
        let training_for = |date: usize| {
            backtest
                .window
                .map_or(0, |window| ended_before(date).saturating_sub(window))
                ..ended_before(date)
        };
        // The rehearsal needs a date to train on, and a later one whose label has ended too.
        let after = |date: usize| reaches.get(date).unwrap_or(&date).saturating_add(1);
        let mut needed = after(after(0));
        if gap.is_estimated {
            needed = needed.max(gap.dates.saturating_mul(3));
        }
        let history = backtest
            .min_history
            .unwrap_or(backtest.history_of(&panel.dates).max(needed));
        if history < needed && needed < count {
            return Err(Error::TooFewDates {
                needed,
                found: history,
                what: "dates of history",
                remedy: "raise ⟨min-history⟩, or give a shorter ⟨gap⟩",
            });
        }
        if history.max(needed) >= count {
            return Err(Error::TooFewDates {
                needed: history.max(needed).saturating_add(1),
                what: "dates in all",
                found: count,
                remedy: "add dates, or shorten ⟨gap⟩ or ⟨min-history⟩",
            });
        }
        let known = ended_before(history);
        let middle = (known + after(0) - 1)
            .div_ceil(2)
            .clamp(after(0), known - 1);
        let refit_every = backtest
            .refit_every
            .unwrap_or(history.div_ceil(REFITS_A_HISTORY));
        let tests = (history..count)
            .step_by(refit_every)
            .map(|start| start..count.min(start.saturating_add(refit_every)));
        let refits: Vec<Dates> = std::iter::once(middle..known)
            .chain(tests)
            .map(|test| Dates {
                train: training_for(test.start),
                test,
            })
            .collect();
        let mut cuts: Vec<usize> = refits
            .iter()
            .flat_map(|Dates { train, test }| [train.start, train.end, test.start, test.end])
            .collect();
        cuts.extend(
            (0..REHEARSAL_BLOCKS).map(|block| middle + block * (known - middle) / REHEARSAL_BLOCKS),
        );
        cuts.push(0);
        cuts.sort_unstable();
        cuts.dedup();
        Ok(Self {
            refits,
            cuts,
            gap,
            refit_every,
        })
    }

    /// The dates whose forecasts count.
    pub fn forecast_dates(&self) -> Range<usize> {
        self.refits[1].test.start..self.cuts[self.cuts.len() - 1]
    }

    pub fn order(&self) -> RowOrder {
        RowOrder::Dated {
            gap: self.gap.dates,
        }
    }

    pub fn block_count(&self) -> usize {
        self.cuts.len() - 1
    }

    pub fn dates_of(&self, block: usize) -> Range<usize> {
        self.cuts[block]..self.cuts[block + 1]
    }

    /// The blocks of one of the refits' spans.
    pub fn blocks_of(&self, dates: &Range<usize>) -> Range<usize> {
        self.block_at(dates.start)..self.block_at(dates.end)
    }

    pub fn block_at(&self, date: usize) -> usize {
        self.cuts.partition_point(|&cut| cut <= date) - 1
    }
}

/// For each date, the last date that its labels, or any before them, depend on.
fn reaches(panel: &Panel<'_>, gap: usize) -> Vec<usize> {
    let mut latest = 0;
    let reach = |date: usize| {
        let last_end = panel
            .data
            .label_ends()
            .and_then(|ends| panel.dates.rows(date).iter().map(|&row| ends[row]).max());
        latest = latest
            .max(date.saturating_add(gap))
            .max(last_end.map_or(0, |end| panel.dates.date_at(end)));
        latest
    };
    (0..panel.dates.count()).map(reach).collect()
}
