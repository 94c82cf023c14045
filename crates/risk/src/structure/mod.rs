//! What ties a dataset's rows together: dates, the order of a series, or copies.
//!
//! It is looked for in this order, and the first that holds is the answer:
//!
//! 1. What the data carry or the user declares.
//! 2. What a column shows: the dates of a stacked panel.
//! 3. What only the order of the rows suggests: a series.
//! 4. Copies of rows.
//!
//! Cost: O(n log n), and at most two passes over the predictors. Invariant: the targets of the latest rows, if those are to be
//! reserved, have no say in the gap.

mod columns;
mod entities;
mod finding;
mod histories;
mod of_parts;
mod persistence;
mod repeats;
mod serial;
mod sorting;
mod stacked;

use std::ops::Range;
use std::sync::Arc;

use entities::Layout;
pub use finding::Finding;
pub use histories::label_horizon;
use learn::labels::{distinct, number_in_order};
pub(crate) use of_parts::is_series_of_parts;
pub use of_parts::{first_dates, label_horizon_of_parts};
pub use persistence::Persistence;
use serial::{autocorrelations, is_sorted_by_response, raised_band, significant};
pub(crate) use sorting::is_series;

use crate::{Dataset, Error, RowOrder};

/// Below this many rows only an autocorrelation over 0.65 would be significant, so none is looked for.
const SHORTEST_SERIES: usize = 30;
/// An autocorrelation this small counts as having died out: a neighbour then explains a quarter of a percent of a row.
const FADED: f64 = 0.05;
/// A band of lags that sums to this many times the strongest lag holds correlation that no one lag does.
const SPREAD: f64 = 1.5;

/// What ties some rows together. Folds, reserved rows, standard errors and the verdict all read this one value.
///
/// ```
/// use risk::prelude::*;
/// use risk::{RowOrder, Structure};
///
/// let wave: Vec<f64> = (0..500).map(|row| (f64::from(row) / 5.0).sin()).collect();
/// let structure = Structure::of(&Dataset::new(Matrix::zeros(500, 0), &wave)?)?;
/// assert!(matches!(structure.order(), RowOrder::Series { .. }));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    order: RowOrder,
    finding: Finding,
    links: Links,
}

/// What was found to tie rows together that carried no such mark.
#[derive(Clone, Debug, PartialEq)]
enum Links {
    Nothing,
    Times(Arc<[i64]>),
    Groups(Arc<[usize]>),
}

/// The rows that structure is sought in.
struct Detector<'d, 'a> {
    data: &'d Dataset<'a>,
    is_declared_ordered: bool,
    reserved: Option<f64>,
}

impl Structure {
    /// The structure of these rows.
    ///
    /// # Errors
    /// [`Error::Lacks`] if they have no response; [`Error::Unreadable`].
    pub fn of(data: &Dataset<'_>) -> Result<Self, Error> {
        Self::settle(data, false, None)
    }

    /// As [`Structure::of`], for rows that may be declared to be in order, and of which a share may be about to be
    /// `reserved`. Data that [carry their order](Dataset::order) are not looked at again.
    ///
    /// # Errors
    /// As that function.
    pub fn settle(
        data: &Dataset<'_>,
        is_declared_ordered: bool,
        reserved: Option<f64>,
    ) -> Result<Self, Error> {
        match data.order() {
            Some(order) => Ok(Self::new(order, Finding::Settled)),
            None => Detector {
                data,
                is_declared_ordered,
                reserved,
            }
            .run(),
        }
    }

    fn new(order: RowOrder, finding: Finding) -> Self {
        Self {
            order,
            finding,
            links: Links::Nothing,
        }
    }

    /// What the order of the rows means.
    pub fn order(&self) -> RowOrder {
        self.order
    }

    /// What showed it.
    pub fn finding(&self) -> &Finding {
        &self.finding
    }

    /// The rows that this was found in, carrying it: their order, and any dates or groups that they lacked.
    ///
    /// # Errors
    /// [`Error::Shape`] if they are other rows.
    pub fn attach<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        match &self.links {
            Links::Nothing => self.attach_order(data),
            Links::Times(times) => Ok(data.clone().with_times(times)?.with_order(self.order)),
            Links::Groups(groups) => Ok(data.clone().with_copies(groups)?.with_order(self.order)),
        }
    }

    /// As [`Structure::attach`], without tying any rows together, so that a splitter divides them as it would have.
    ///
    /// # Errors
    /// As that method.
    pub fn attach_order<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        match self.order.gap() {
            // Each row's place serves as its time, which is what standard errors are clustered by.
            Some(gap) if !data.has_times_or_groups() => {
                let places: Vec<i64> = (0..data.nrows() as i64).collect();
                Ok(data
                    .clone()
                    .with_times(&places)?
                    .with_order(RowOrder::Series { gap }))
            }
            _ => Ok(data.clone().with_order(self.order)),
        }
    }
}

impl Detector<'_, '_> {
    fn run(&self) -> Result<Structure, Error> {
        let data = self.data;
        if let Some(gap) = data.label_ends().and(data.horizon()) {
            return Ok(Structure::new(RowOrder::Dated { gap }, Finding::LabelSpans));
        }
        if data.times().is_some() {
            return Ok(Structure::new(self.dated_order(data)?, Finding::Dated));
        }
        if let Some((column, places)) = stacked::recover_dates(data)? {
            return self.panel(column, places);
        }
        let unordered = match data.nrows() {
            ..SHORTEST_SERIES => Some(Finding::TooFewRows),
            _ => is_sorted_by_response(data)?.then_some(Finding::Sorted),
        };
        let entities = if unordered.is_none() {
            entities::find(data)?
        } else {
            None
        };
        let interleaved = match entities {
            Some((column, Layout::Stacked(places))) => {
                return self.panel(column.to_owned(), places);
            }
            Some((column, Layout::Interleaved)) => Some(column),
            None => None,
        };
        match unordered {
            Some(finding) if !self.is_declared_ordered => self.copies(finding),
            _ => self.series(interleaved),
        }
    }

    /// The outcomes of the rows that come before any that will be reserved.
    fn earlier<'a>(&self, data: &Dataset<'a>) -> Dataset<'a> {
        let Some(share) = self.reserved.filter(|_| data.nrows() > 1) else {
            return data.clone();
        };
        let rows: Vec<usize> = match data.times() {
            Some(times) => {
                let dates = distinct(times);
                let first_reserved = dates.get(start_of_latest(share, dates.len()));
                (0..times.len())
                    .filter(|&row| first_reserved.is_none_or(|first| times[row] < **first))
                    .collect()
            }
            None => (0..start_of_latest(share, data.nrows())).collect(),
        };
        data.select_outcomes(&rows)
    }

    fn dated_order(&self, dated: &Dataset<'_>) -> Result<RowOrder, Error> {
        let earlier = self.earlier(dated);
        // The dates' means may hide an overlap that each entity shows, and a short history caps the estimate.
        let overlap = label_horizon(&earlier)?.unwrap_or(0);
        Ok(RowOrder::Dated {
            gap: estimate_gap(&autocorrelations(&earlier)?, 1).max(overlap),
        })
    }

    /// For rows that line up in blocks. Their `places` are dates only if the target depends on its past.
    fn panel(&self, column: String, places: Option<Vec<i64>>) -> Result<Structure, Error> {
        let data = self.data;
        let Some(places) = places else {
            let gap = estimate_gap(&autocorrelations(&self.earlier(data))?, 1);
            return Ok(Structure::new(
                RowOrder::Series { gap },
                Finding::UnalignedPanel { column },
            ));
        };
        let dated = data.clone().with_times(&places)?;
        let (positions, dates) = number_in_order(&places);
        let follows_past = |data: &Dataset<'_>, length: usize| {
            Ok::<_, Error>(
                autocorrelations(data)?
                    .get(1)
                    .is_some_and(|&first| first > significant(length)),
            )
        };
        if self.is_declared_ordered
            || data.groups().is_some()
            || follows_past(data, data.nrows())?
            || follows_past(&dated, dates.len())?
        {
            let order = self.dated_order(&dated)?;
            return Ok(Structure {
                order,
                finding: Finding::StackedPanel { column },
                links: Links::Times(places.into()),
            });
        }
        let links = Links::Groups(positions.into());
        Ok(Structure {
            order: RowOrder::Unordered,
            finding: Finding::RepeatedSequence { column },
            links,
        })
    }

    /// `interleaved` names a column within whose levels the target follows its past.
    fn series(&self, interleaved: Option<&str>) -> Result<Structure, Error> {
        let earlier = self.earlier(self.data);
        let correlations = autocorrelations(&earlier)?;
        let lag = strongest_lag(&correlations);
        let strongest = correlations.get(lag).copied().unwrap_or(0.0);
        let is_significant = strongest > significant(earlier.nrows());
        let is_spread = |band: &Range<usize>| {
            correlations[band.clone()].iter().sum::<f64>() > SPREAD * strongest
        };
        // In an unbalanced panel no single lag measures how long the dependence lasts, so it gets the widest gap.
        let widest = correlations.len() - 1;
        let (gap, finding) = match (raised_band(&correlations, earlier.nrows()), interleaved) {
            (Some(band), _) if is_spread(&band) || !is_significant => {
                (widest, Finding::UnbalancedPanel { lag: band.start })
            }
            _ if is_significant => (
                estimate_gap(&correlations, lag),
                Finding::Series {
                    correlation: strongest,
                    lag,
                },
            ),
            (_, Some(column)) => (
                widest,
                Finding::SeriesWithinLevels {
                    column: column.to_owned(),
                },
            ),
            _ if self.is_declared_ordered => {
                (estimate_gap(&correlations, 1), Finding::DeclaredOrdered)
            }
            _ => return self.copies(Finding::NoOrder),
        };
        let finding = if self.is_declared_ordered {
            Finding::DeclaredOrdered
        } else {
            finding
        };
        Ok(Structure::new(RowOrder::Series { gap }, finding))
    }

    fn copies(&self, otherwise: Finding) -> Result<Structure, Error> {
        let copies = if self.data.groups().is_none() {
            repeats::find(self.data)?
        } else {
            None
        };
        Ok(match copies {
            Some((count, first)) => Structure {
                order: RowOrder::Unordered,
                finding: Finding::Copies { count },
                links: Links::Groups(first.into()),
            },
            None => Structure::new(RowOrder::Unordered, otherwise),
        })
    }
}

/// Where the latest `share` of this many positions starts. Of two or more, each side gets at least one.
pub(crate) fn start_of_latest(share: f64, length: usize) -> usize {
    length
        - ((share * length as f64).round() as usize)
            .max(1)
            .min(length - 1)
}

/// The first positive lag with the largest autocorrelation. In a panel it is the number of assets.
fn strongest_lag(correlations: &[f64]) -> usize {
    (2..correlations.len()).fold(1, |best, lag| {
        if correlations[lag] > correlations[best] {
            lag
        } else {
            best
        }
    })
}

/// Twice the first multiple of the period at which the autocorrelation has faded, capped at the last lag. Doubling allows
/// for the estimate's noise, and for the downward bias that removing a trend gives it.
fn estimate_gap(correlations: &[f64], period: usize) -> usize {
    let cap = correlations.len() - 1;
    (period..=cap)
        .step_by(period)
        .find(|&lag| correlations[lag] <= FADED)
        .map_or(cap, |lag| cap.min(2 * lag))
}
