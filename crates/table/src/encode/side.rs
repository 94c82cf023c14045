//! The columns that travel beside the predictors: weights, times, groups, folds and entities.

use std::borrow::Cow;

use risk::Dataset;

use super::complete::Gaps;
use super::{pick, rejected};
use crate::Error;
use crate::column::{Column, Content, Spellings};
use crate::origin::Origin;
use crate::spelling::{offset_seconds, show_date, show_number};

#[derive(Clone, Copy, Debug)]
pub(super) enum Weighting {
    Counts,
    Relative,
}

const DAY: i64 = 86_400_000_000;

/// What a dataset's times stand for.
#[derive(Clone, Debug)]
pub(super) enum Clock {
    /// Microseconds since 1970, and the zone that they are shown in.
    Dates(Option<jiff::tz::TimeZone>),
    /// The same, at the start of each stamp's own day.
    Days,
    /// A double's bits, arranged to sort as it does.
    Numbers,
}

impl Clock {
    pub(super) fn show(&self, time: i64) -> String {
        match self {
            Self::Dates(zone) => show_date(time, zone.as_ref()),
            Self::Days => show_date(time, None),
            Self::Numbers => show_number(f64::from_bits(flip_negative(time) as u64)),
        }
    }
}

/// Makes the bits of doubles sort as integers, and is its own inverse.
fn flip_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// Each with its position in the table.
#[derive(Default)]
pub(super) struct Side<'a> {
    weights: Option<(usize, Weighting, Cow<'a, [f64]>)>,
    times: Option<(usize, Clock, Vec<Option<i64>>)>,
    groups: Option<(usize, Vec<Option<u32>>)>,
    folds: Option<(usize, Vec<Option<u32>>)>,
    entities: Option<(usize, Vec<u64>)>,
}

impl<'a> Side<'a> {
    pub(super) fn read_weights(
        &mut self,
        origin: &Origin,
        column: Column<'a>,
        weighting: Weighting,
    ) -> Result<(), Error> {
        let index = column.index();
        let weights = column.into_numbers(Content::Numbers, "mend or empty the cell")?;
        if let Some(row) = weights.iter().position(|&weight| weight < 0.0) {
            return Err(Error::NegativeWeight {
                place: origin.place(row, index),
                value: weights[row],
            });
        }
        self.weights = Some((index, weighting, weights));
        Ok(())
    }

    pub(super) fn read_times(&mut self, column: Column<'a>) -> Result<(), Error> {
        let index = column.index();
        let content = column.content();
        if matches!(content, Content::Numbers | Content::Codes) {
            self.number_times(
                index,
                &column.into_numbers(content, "mend or empty the cell")?,
            );
        } else {
            self.times = Some((index, Clock::Dates(column.zone()), column.dates()?));
        }
        Ok(())
    }

    pub(super) fn number_times(&mut self, index: usize, values: &[f64]) {
        // Adding zero turns −0 into 0.
        let time =
            |value: &f64| (!value.is_nan()).then(|| flip_negative((value + 0.0).to_bits() as i64));
        self.times = Some((index, Clock::Numbers, values.iter().map(time).collect()));
    }

    /// The start of each row's day where it was stamped, if the times are dates.
    pub(super) fn days(&self) -> Option<Vec<Option<i64>>> {
        let Some((_, Clock::Dates(zone), times)) = &self.times else {
            return None;
        };
        let day = |time: i64| {
            (time + 1_000_000 * offset_seconds(time, zone.as_ref())).div_euclid(DAY) * DAY
        };
        Some(times.iter().map(|time| time.map(day)).collect())
    }

    pub(super) fn count_days(&mut self, days: Vec<Option<i64>>) {
        self.times = self
            .times
            .take()
            .map(|(index, ..)| (index, Clock::Days, days));
    }

    pub(super) fn time_index(&self) -> Option<usize> {
        self.times.as_ref().map(|(index, ..)| *index)
    }

    pub(super) fn name_entities(&mut self, index: usize, keys: Vec<u64>) {
        self.entities = Some((index, keys));
    }

    pub(super) fn entity_column(&self, origin: &Origin) -> Option<String> {
        self.entities
            .as_ref()
            .map(|(index, _)| origin.name(*index).to_owned())
    }

    pub(super) fn group_by(&mut self, index: usize, codes: Vec<Option<u32>>) {
        self.groups = Some((index, codes));
    }

    pub(super) fn read_groups(&mut self, column: &Column) {
        self.groups = Some((column.index(), column.labels(Spellings::Merge).codes));
    }

    pub(super) fn read_folds(&mut self, column: &Column) {
        self.folds = Some((column.index(), column.labels(Spellings::Merge).codes));
    }

    pub(super) fn weight_column(&self, origin: &Origin) -> Option<(String, Weighting)> {
        self.weights
            .as_ref()
            .map(|(index, weighting, _)| (origin.name(*index).to_owned(), *weighting))
    }

    pub(super) fn times(&self) -> Option<&[Option<i64>]> {
        self.times.as_ref().map(|(.., times)| &times[..])
    }

    pub(super) fn time_column(&self, origin: &Origin) -> Option<(String, Clock)> {
        self.times
            .as_ref()
            .map(|(index, clock, _)| (origin.name(*index).to_owned(), clock.clone()))
    }

    /// The first and last times, as in "2024-01-02 to 2024-12-31".
    pub(super) fn time_span(&self) -> Option<String> {
        let (_, clock, times) = self.times.as_ref()?;
        let present = || times.iter().flatten().copied();
        Some(format!(
            "{} to {}",
            clock.show(present().min()?),
            clock.show(present().max()?)
        ))
    }

    pub(super) fn gaps(&self) -> Vec<Gaps> {
        let weights = self
            .weights
            .iter()
            .map(|(index, _, weights)| Gaps::in_numbers(*index, weights));
        let times = self
            .times
            .iter()
            .map(|(index, _, times)| Gaps::in_options(*index, times));
        let labels = self
            .groups
            .iter()
            .chain(&self.folds)
            .map(|(index, codes)| Gaps::in_options(*index, codes));
        weights.chain(times).chain(labels).collect()
    }

    /// Gives `data` the values of these rows, none of which has a gap.
    pub(super) fn attach(
        &self,
        origin: &Origin,
        data: Dataset<'static>,
        rows: &[usize],
    ) -> Result<Dataset<'static>, Error> {
        let codes = |all: &[Option<u32>]| {
            rows.iter()
                .map(|&row| all[row].unwrap_or_default())
                .collect::<Vec<_>>()
        };
        let attach = |mut data: Dataset<'static>| {
            data = match &self.weights {
                Some((_, Weighting::Counts, counts)) => data.with_counts(&pick(counts, rows))?,
                Some((_, Weighting::Relative, weights)) => {
                    data.with_weights(&pick(weights, rows))?
                }
                None => data,
            };
            if let Some((_, _, times)) = &self.times {
                data = data.with_times(
                    &rows
                        .iter()
                        .filter_map(|&row| times[row])
                        .collect::<Vec<_>>(),
                )?;
            }
            if let Some((_, groups)) = &self.groups {
                data = data.with_groups(&codes(groups))?;
            }
            if let Some((_, keys)) = &self.entities {
                data = data.with_entities(&pick(keys, rows))?;
            }
            match &self.folds {
                Some((_, folds)) => data.with_folds(&codes(folds)),
                None => Ok(data),
            }
        };
        attach(data).map_err(|cause| rejected(origin, cause))
    }
}
