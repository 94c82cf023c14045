//! The structure of rows that stay in their partitions.
//!
//! Dates get the gap that they would in memory, from each date's sums and a sample of the entities' histories. Undated rows are judged by
//! the first of them. Cost: up to three passes, which read no predictor, or only the first partitions.

use std::sync::Arc;

use learn::ranks::RankScale;
use learn::shuffle::MOST_ROWS_LISTED;
use serde::{Deserialize, Serialize};

use super::columns::SCANNED_ROWS;
use super::histories::{Histories, sampled_rows};
use super::serial::{RANKED_ROWS, commonest_classes, pooled_autocorrelations};
use super::{Finding, Links, Structure, estimate_gap, is_series, label_horizon, start_of_latest};
use crate::parts::{Part, Parts, Pass, Sums};
use crate::{CrossSections, Error, RowOrder};

/// Undated rows are seen with their predictors up to this many cells (16 MB), and at least this many of them.
const SEEN_CELLS: usize = 1 << 21;
const FEWEST_SEEN: usize = 4096;

/// Each date's rows and the sum of their targets, and then that of their ranks or of each of some classes' indicators.
#[derive(Default, Serialize, Deserialize)]
struct SummingDates {
    scale: Option<RankScale>,
    classes: Vec<usize>,
}

learn::pass_kind!("date_sums", SummingDates);

impl Pass for SummingDates {
    type Answer = Sums<i64>;

    fn map(&self, part: &Part) -> Result<Sums<i64>, Error> {
        let y = part.data.y()?;
        let width = 2 + usize::from(self.scale.is_some()) + self.classes.len();
        Ok(Sums::by_key(
            part.data.times().unwrap_or_default(),
            width,
            |row, sums| {
                let rank = self.scale.iter().map(|scale| scale.rank(y[row]));
                let indicators = self
                    .classes
                    .iter()
                    .map(|&class| f64::from(y[row] as usize == class));
                let values = [1.0, y[row]].into_iter().chain(rank).chain(indicators);
                sums.iter_mut()
                    .zip(values)
                    .for_each(|(sum, value)| *sum += value);
            },
        ))
    }

    fn merge(&self, earlier: Sums<i64>, later: Sums<i64>) -> Result<Sums<i64>, Error> {
        earlier.merge(later)
    }
}

/// The rows that [`Histories`] samples.
#[derive(Serialize, Deserialize)]
struct SamplingHistories;

learn::pass_kind!("histories", SamplingHistories);

impl Pass for SamplingHistories {
    type Answer = Part;

    fn map(&self, part: &Part) -> Result<Part, Error> {
        let times = part.data.times().unwrap_or_default();
        Ok(part.select(&sampled_rows(&part.data, times, |row| part.positions[row])))
    }

    fn merge(&self, earlier: Part, later: Part) -> Result<Part, Error> {
        self.map(&Part::concat(vec![earlier, later])?)
    }
}

pub(super) fn histories(parts: &Parts) -> Result<Arc<Part>, Error> {
    parts.outcomes().recall(SamplingHistories)
}

impl Structure {
    /// As [`Structure::settle`], for rows in partitions.
    ///
    /// # Errors
    /// The engine's.
    pub fn of_parts(
        parts: &Parts,
        is_declared_ordered: bool,
        reserved: Option<f64>,
    ) -> Result<Self, Error> {
        let outline = parts.outline();
        if outline.order().is_some() || outline.label_ends().is_some() {
            return Self::settle(outline, is_declared_ordered, reserved);
        }
        if outline.times().is_none() {
            return Self::of_undated_parts(parts, is_declared_ordered, reserved);
        }
        // A declared horizon is the gap. An estimate would change nothing, and would cost passes.
        if let Some(gap) = outline.horizon().filter(|_| is_declared_ordered) {
            return Ok(Self::new(RowOrder::Dated { gap }, Finding::Dated));
        }

        let mut earlier = parts.clone();
        if let Some(share) = reserved {
            let count = CrossSections::of(&parts.cells()?)?.count();
            earlier = first_dates(parts, start_of_latest(share, count))?;
        }
        Ok(Self::new(
            RowOrder::Dated {
                gap: gap_of_dates(&earlier.outcomes())?,
            },
            Finding::Dated,
        ))
    }

    fn of_undated_parts(
        parts: &Parts,
        is_declared_ordered: bool,
        reserved: Option<f64>,
    ) -> Result<Self, Error> {
        let settle = |head: Part| Self::settle(&head.to_dataset()?, is_declared_ordered, reserved);
        let count =
            (SEEN_CELLS / parts.schema().terms().len().max(1)).clamp(FEWEST_SEEN, MOST_ROWS_LISTED);
        let seen = settle(parts.head(count)?)?;
        if parts.nrows()? <= count {
            return Ok(seen);
        }
        // Such ties cannot be followed through the other rows, and folds that ignored them would leak.
        let found = match seen.finding {
            Finding::Copies { .. } => {
                return Err(Error::Lacks {
                    what: "column that ties together the rows that are exact copies, and they are too many to match on a cluster",
                    remedy: "drop the copies, give their number as ⟨counts⟩, or name a ⟨group⟩ or a ⟨time⟩",
                });
            }
            Finding::StackedPanel { .. } | Finding::RepeatedSequence { .. } => {
                return Err(Error::Lacks {
                    what: "dates, though they look like a panel stacked entity by entity",
                    remedy: "name the column of dates with ⟨time⟩, or that of the entities with ⟨group⟩",
                });
            }
            Finding::UnalignedPanel { .. } | Finding::SeriesWithinLevels { .. } => seen,
            _ => settle(parts.outcomes().head(MOST_ROWS_LISTED)?)?,
        };
        let order = match found.order {
            RowOrder::Series { gap } => RowOrder::Series {
                gap: gap.div_ceil(Self::rows_to_a_time(parts)?),
            },
            order => order,
        };
        Ok(Self::new(order, found.finding))
    }

    /// How many of an undated series' rows share one time. It is 1 unless they are too many to list.
    ///
    /// # Errors
    /// The engine's.
    pub fn rows_to_a_time(parts: &Parts) -> Result<usize, Error> {
        Ok(parts.nrows()?.div_ceil(MOST_ROWS_LISTED))
    }

    /// As [`Structure::attach`], for rows in partitions.
    ///
    /// # Errors
    /// The engine's.
    pub fn attach_to_parts(&self, parts: &Parts) -> Result<Parts, Error> {
        let outline = parts.outline();
        // Grouped rows that can be listed are split by their own places.
        let is_listed = outline.groups().is_some() && parts.nrows()? <= MOST_ROWS_LISTED;
        let is_series = self.order.gap().is_some() && outline.times().is_none() && !is_listed;
        let parts = match &self.links {
            Links::Times(times) => parts.with_times(Arc::clone(times))?,
            Links::Groups(originals) => parts.with_copies(Arc::clone(originals))?,
            Links::Nothing if is_series => {
                parts.with_places_as_times(Self::rows_to_a_time(parts)?)?
            }
            Links::Nothing => parts.clone(),
        };
        Ok(parts.with_order(self.order))
    }
}

/// The rows of this many of the first dates.
///
/// # Errors
/// As [`Parts::units`].
pub fn first_dates(parts: &Parts, count: usize) -> Result<Parts, Error> {
    let units = parts.units()?;
    let dates = CrossSections::of(&units.rows)?;
    if count >= dates.count() {
        return Ok(parts.clone());
    }
    let blocks: Vec<u32> = dates
        .of_row()
        .iter()
        .map(|&date| u32::from(date as usize >= count))
        .collect();
    Ok(units.in_blocks(&blocks, 2)?.select(&[0]))
}

fn gap_of_dates(outcomes: &Parts) -> Result<usize, Error> {
    let mut summing = SummingDates::default();
    if outcomes.schema().classes().is_empty() {
        let sample = outcomes.thinned(RANKED_ROWS)?;
        summing.scale = Some(RankScale::new(sample.rows.data.y()?, None, sample.is_whole));
    } else {
        summing.classes = commonest_classes(&outcomes.totals()?.means()?);
    }
    let sums = outcomes.run(summing)?;
    let series = (2..sums.of(0).len()).map(|j| date_means(&sums, j));
    let estimated = estimate_gap(&pooled_autocorrelations(series, sums.keys().len()), 1);
    let overlap = match outcomes.outline().horizon() {
        None => overlap(outcomes, &sums)?,
        declared => declared,
    };
    Ok(estimated.max(overlap.unwrap_or(0)))
}

fn date_means(sums: &Sums<i64>, j: usize) -> Vec<f64> {
    sums.column(j)
        .iter()
        .zip(sums.column(0))
        .map(|(sum, rows)| sum / rows)
        .collect()
}

/// As [`label_horizon`], for rows in partitions.
///
/// # Errors
/// The engine's.
pub fn label_horizon_of_parts(parts: &Parts) -> Result<Option<usize>, Error> {
    let outcomes = parts.outcomes();
    match (parts.outline().horizon(), parts.outline().times()) {
        (Some(horizon), _) => Ok(Some(horizon)),
        (None, None) => label_horizon(&outcomes.head(SCANNED_ROWS)?.data),
        (None, Some(_)) => overlap(&outcomes, &*outcomes.recall(SummingDates::default())?),
    }
}

fn overlap(outcomes: &Parts, sums: &Sums<i64>) -> Result<Option<usize>, Error> {
    let means = date_means(sums, 1);
    if outcomes.outline().entities().is_none() {
        return Ok(Histories::of_series(means).overlap());
    }
    let sample = &histories(outcomes)?.data;
    let times = sample.times().unwrap_or_default();
    let mut y = sample.y()?.to_vec();
    if CrossSections::of(&outcomes.cells()?)?.is_panel() {
        y.iter_mut()
            .zip(times)
            .for_each(|(y, time)| *y -= means[sums.keys().partition_point(|known| known < time)]);
    }
    Ok(Histories::of(sample, times, &y).overlap())
}

/// As [`is_series`], which looks only at the first rows.
pub(crate) fn is_series_of_parts(parts: &Parts) -> Result<bool, Error> {
    is_series(&parts.head(SCANNED_ROWS)?.data)
}
