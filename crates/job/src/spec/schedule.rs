//! When a backtest refits, and how it sorts each date's rows.

use outsample::catalogue::{Domain, span_seconds};
use table::History;

use super::Extent;
use super::group::options;

options! {
    /// A backtest's own options.
    Schedule {
        /// The dates from one refit to the next, or a span such as 1mo (default: a quarter of the history)
        refit_every: Option<Extent> = one("N", Domain::Extent(1)),
        /// The dates before the first forecast, or a span such as 2y (default: a fifth of them all)
        min_history: Option<Extent> = one("N", Domain::Extent(1)),
        /// The number of equal groups that each date's rows are sorted into by their forecasts (default: 5)
        quantiles: Option<usize> = one("Q", Domain::Whole(2, 1000)),
    }
}

impl Schedule {
    pub(crate) fn history(&self) -> History {
        match &self.min_history {
            None => History::Usual,
            Some(Extent::Count(dates)) => History::Dates(*dates),
            Some(Extent::Span(span)) => span_seconds(span).map_or(History::Usual, History::Seconds),
        }
    }
}
