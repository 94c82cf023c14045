//! Combinatorial purged folds, after López de Prado (2018).

use super::timeline::Timeline;
use super::{Folds, Splits, Splitter, even_part};
use crate::{Dataset, Error};

/// Each split is a fit, and there are over this many from 15 spans taken 4 at a time.
const MOST_SPLITS: usize = 1000;

/// Cuts the dates into equal spans, and tests on every choice of a few of them. Each split trains on the other spans, less every row
/// whose label overlaps a test span. A row is therefore tested several times, by different models.
///
/// ```
/// use risk::prelude::*;
///
/// let splits = CombinatorialPurged::new(4).gap(1).split(&Dataset::unlabelled(Matrix::zeros(12, 0))?)?;
/// assert_eq!(splits.count(), 6);
/// assert_eq!((splits.get(1).train_rows(), splits.get(1).test_rows()), (vec![4, 10, 11], vec![0, 1, 2, 6, 7, 8]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CombinatorialPurged {
    spans: Folds,
    tested: usize,
    pub(super) gap: usize,
    embargo: usize,
}

impl Default for CombinatorialPurged {
    /// Six spans, which make fifteen splits.
    fn default() -> Self {
        Self::new(6)
    }
}

impl CombinatorialPurged {
    /// This many spans, tested two at a time, and purged by the data's label spans if they have any.
    pub fn new(spans: usize) -> Self {
        Self {
            spans: Folds::Exactly(spans),
            tested: 2,
            gap: 0,
            embargo: 0,
        }
    }

    /// Tests on this many spans at a time.
    pub fn tested(self, tested: usize) -> Self {
        Self { tested, ..self }
    }

    /// Takes every label to reach at least this many times ahead, which clears as many on each side.
    pub fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// Also leaves out this many times after each purged window.
    pub fn embargo(self, embargo: usize) -> Self {
        Self { embargo, ..self }
    }

    pub(super) fn count(&self) -> Option<usize> {
        Some(self.count_of(self.spans.exactly()?) as usize)
    }

    /// The ways to choose the tested spans among this many.
    fn count_of(&self, spans: usize) -> f64 {
        (0..self.tested).fold(1.0, |count, taken| {
            count * spans.saturating_sub(taken) as f64 / (taken + 1) as f64
        })
    }
}

impl Splitter for CombinatorialPurged {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        let line = Timeline::of(data, self.gap);
        let spans = self.spans.resolve(0, line.length, line.name)?;
        if !(1..spans).contains(&self.tested) {
            return Err(Error::parameter(
                "folds",
                spans,
                format!(
                    "more than the {} that are tested at a time, of which there must be one",
                    self.tested
                ),
            ));
        }
        let count = self.count_of(spans);
        if count > MOST_SPLITS as f64 {
            return Err(Error::TooLarge {
                what: "combinatorial splits",
                size: count as usize,
                limit: MOST_SPLITS,
                remedy: "use fewer folds",
            });
        }
        let pair = |(fold, choice): (usize, Vec<usize>)| {
            let tests: Vec<_> = choice
                .into_iter()
                .map(|span| even_part(line.length, spans, span))
                .collect();
            line.purge_around(fold, 0..line.length, &tests, self.embargo)
        };
        let pairs = choices(spans, self.tested)
            .enumerate()
            .map(pair)
            .collect::<Result<Vec<_>, _>>()?;
        Splits::from_rows(data.nrows(), &pairs)
    }
}

/// Every ascending choice of `size` of the numbers below `count`, in dictionary order.
fn choices(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors(Some((0..size).collect()), move |last: &Vec<usize>| {
        let place = (0..size).rfind(|&place| last[place] + size - place < count)?;
        Some(
            last[..place]
                .iter()
                .copied()
                .chain(last[place] + 1..)
                .take(size)
                .collect(),
        )
    })
}
