//! The changes that a worker makes to a partition before a pass sees it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blocking::Blocking;
use super::shards::Shards;
use super::{Label, Part};
use crate::{AnyMapping, AnyModel, CrossSections, DateMeans, Error, Mapping, Model, WithinDates};

/// Some models, and the rows that they are to forecast.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forecaster {
    /// The blocks of those rows, ascending.
    pub blocks: Vec<usize>,
    /// The models. Every forecaster of a pass has as many.
    pub models: Vec<AnyModel>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Change {
    /// Gives each row its block.
    Divide(Arc<Blocking>),
    /// Keeps the rows of these ascending blocks.
    Keep(Vec<usize>),
    Labelled,
    /// From here on, a part is a shard.
    Regroup(Arc<Shards>),
    Map(AnyMapping),
    Terms(Vec<usize>),
    WeightsOver(f64),
    NumericResponse,
    /// Each run of this many rows gets a time.
    Number(usize),
    /// The time of each of the table's rows.
    Times(Arc<[i64]>),
    /// The first of the table's rows that each is a copy of.
    Copies(Arc<[usize]>),
    /// Each label lasts this long.
    EndAfter(i64),
    RankingTarget,
    CentreByDate,
    /// With the latest mean of each column before each shard.
    FillByDate(Arc<Vec<Vec<Option<f64>>>>),
    Forecast(Vec<Forecaster>),
}

impl Change {
    pub fn is_of_predictors(&self) -> bool {
        matches!(
            self,
            Self::Map(_) | Self::Terms(_) | Self::CentreByDate | Self::FillByDate(_)
        )
    }

    pub fn regroups(&self) -> bool {
        matches!(self, Self::Regroup(_))
    }

    /// The changed rows, unless none is left.
    pub fn apply(&self, part: Part) -> Result<Option<Part>, Error> {
        Ok(match self {
            Self::Divide(blocking) => Some(Part {
                blocks: blocking.blocks_of(&part),
                ..part
            }),
            Self::Keep(blocks) => part.filter(|part, row| is_among(blocks, part.blocks[row])),
            Self::Labelled => part.filter(|part, row| part.is_labelled[row]),
            Self::Forecast(forecasters) => forecast(forecasters, &part)?,
            Self::Copies(all) => {
                let originals: Vec<usize> = part.positions.iter().map(|&row| all[row]).collect();
                let mut keys = part.keys;
                keys.push((
                    Label::Group,
                    originals.iter().map(|&row| row as u64).collect(),
                ));
                Some(Part {
                    data: part.data.with_copies(&originals)?,
                    keys,
                    ..part
                })
            }
            _ => {
                let data = self
                    .changed_data(&part)
                    .map_err(|error| error.among(&part.positions))?;
                Some(Part { data, ..part })
            }
        })
    }

    fn changed_data(&self, part: &Part) -> Result<crate::Dataset<'static>, Error> {
        let data = part.data.clone();
        let dates = || CrossSections::of(&part.data).map(Arc::new);
        match self {
            Self::Map(mapping) => mapping.transform(&data),
            Self::Terms(terms) => Ok(data.select_terms(terms)),
            Self::WeightsOver(mean) => Ok(data.with_weights_over(*mean)),
            Self::NumericResponse => data.with_response(part.data.y()?),
            Self::Number(span) => data.with_times(
                &part
                    .positions
                    .iter()
                    .map(|row| (row / span) as i64)
                    .collect::<Vec<_>>(),
            ),
            Self::Times(all) => data.with_times(
                &part
                    .positions
                    .iter()
                    .map(|&row| all[row])
                    .collect::<Vec<_>>(),
            ),
            Self::EndAfter(length) => {
                let dates = dates()?;
                let starts: Vec<i64> = dates
                    .of_row()
                    .iter()
                    .map(|&date| dates.times()[date as usize])
                    .collect();
                let ends: Vec<i64> = starts
                    .iter()
                    .map(|time| time.saturating_add(*length))
                    .collect();
                data.with_label_spans(&starts, &ends)
            }
            Self::RankingTarget => data.with_response(&WithinDates::target(
                part.data.y()?,
                Some(&part.labelled_weights()),
                &*dates()?,
            )),
            Self::CentreByDate => DateMeans::of(&data, &dates()?)?.centring(&data),
            Self::FillByDate(latest) => {
                DateMeans::following(&data, &dates()?, &latest[part.index])?.filling(&data)
            }
            Self::Divide(_)
            | Self::Keep(_)
            | Self::Labelled
            | Self::Copies(_)
            | Self::Regroup(_)
            | Self::Forecast(_) => Ok(data),
        }
    }
}

fn is_among(blocks: &[usize], block: u32) -> bool {
    blocks.binary_search(&(block as usize)).is_ok()
}

/// See [`Parts::forecast`](super::Parts::forecast).
pub(super) fn forecast(forecasters: &[Forecaster], part: &Part) -> Result<Option<Part>, Error> {
    let mut each = Vec::new();
    for (position, Forecaster { blocks, models }) in (0..).zip(forecasters) {
        let rows: Vec<usize> = (0..part.nrows())
            .filter(|&row| is_among(blocks, part.blocks[row]))
            .collect();
        if rows.is_empty() {
            continue;
        }
        let outcomes = part.of_rows(&rows, part.data.select_outcomes(&rows));
        let data = if rows.len() == part.nrows() {
            part.data.clone()
        } else {
            part.data.select(&rows)
        };
        let forecasts = models
            .iter()
            .map(|model| model.forecast_for(&data))
            .collect::<Result<_, _>>();
        each.push(Part {
            forecasts: forecasts.map_err(|error: Error| error.among(&outcomes.positions))?,
            forecasters: vec![position; rows.len()],
            ..outcomes
        });
    }
    (!each.is_empty()).then(|| Part::concat(each)).transpose()
}
