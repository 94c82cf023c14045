//! What the earliest dates of a panel show of its entities. No row that will judge a model, or that a backtest forecasts, has a say.

use std::collections::HashMap;
use std::ops::Range;

use risk::CrossSections;
use risk::authoring::labels::distinct;
use risk::authoring::ranks::rank_correlation;

use super::design::Values;
use crate::History;

/// Up to this many entities cost a model little as a predictor, and are too few for their levels to be tested.
const FEW_ENTITIES: usize = 30;
/// Entities keep their levels if their early means are correlated this much with later ones, and by three standard errors.
const LASTING: f64 = 0.5;
const STANDARD_ERRORS: f64 = 3.0;
/// Outside a backtest, a short panel gives this many dates, up to half of them.
const FEWEST_DATES: usize = 6;

pub(super) struct EarlyRows {
    dates: CrossSections,
    /// How many of the dates are early.
    count: usize,
}

impl EarlyRows {
    /// For a backtest they are the first half of its `history`, whose labels have ended by the first forecast.
    pub fn new(times: &[Option<i64>], history: Option<History>) -> Self {
        let dates = CrossSections::new(
            &times
                .iter()
                .map(|time| time.unwrap_or(i64::MAX))
                .collect::<Vec<_>>(),
        );
        let count = match history {
            None => dates
                .usual_history()
                .max(FEWEST_DATES.min(dates.count() / 2)),
            Some(History::Usual) => dates.usual_history() / 2,
            Some(History::Dates(count)) => count / 2,
            Some(History::Seconds(seconds)) => dates
                .date_at(dates.times()[0].saturating_add_unsigned(seconds.saturating_mul(500_000))),
        };
        Self {
            count: count.clamp(1, dates.count()),
            dates,
        }
    }

    /// Whether these rows have few distinct `keys`.
    pub fn has_few<K: Ord + Copy>(&self, keys: &[K]) -> bool {
        distinct(
            &self
                .dates
                .rows_during(0..self.count)
                .iter()
                .map(|&row| keys[row])
                .collect::<Vec<_>>(),
        )
        .len()
            <= FEW_ENTITIES
    }

    /// Whether each entity keeps a level of the target of its own, as a shop does and a stock's return does not.
    pub fn keep_their_levels(&self, keys: &[u64], target: &Values<'_>) -> bool {
        // A third of the dates lies between the two spans, so that overlapping labels do not tie them.
        let span = (self.count / 3).max(1).min(self.count / 2);
        let [first, last] =
            [0..span, self.count - span..self.count].map(|during| self.means(during, keys, target));
        let (first, last): (Vec<f64>, Vec<f64>) = first
            .iter()
            .filter_map(|(key, mean)| Some((mean, last.get(key)?)))
            .unzip();
        let bar = LASTING.max(STANDARD_ERRORS / (first.len() as f64).sqrt());
        rank_correlation(&first, &last, None).is_some_and(|correlation| correlation > bar)
    }

    fn means(&self, during: Range<usize>, keys: &[u64], target: &Values<'_>) -> HashMap<u64, f64> {
        let value = |row: usize| match target {
            Values::Numbers(values) => Some(values[row]).filter(|value| !value.is_nan()),
            Values::Labels(labels) => labels.codes[row].map(|code| f64::from(code == 0)),
            Values::Lent(_) | Values::Deferred(_) => None,
        };
        let mut totals: HashMap<u64, [f64; 2]> = HashMap::new();
        for (row, value) in self
            .dates
            .rows_during(during)
            .iter()
            .filter_map(|&row| Some((row, value(row)?)))
        {
            let [sum, count] = totals.entry(keys[row]).or_default();
            *sum += value;
            *count += 1.0;
        }
        totals
            .into_iter()
            .map(|(key, [sum, count])| (key, sum / count))
            .collect()
    }
}
