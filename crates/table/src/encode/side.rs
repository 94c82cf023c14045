//! The columns that travel beside the predictors: weights, times, label ends, groups, clusters, folds and entities.

use std::borrow::Cow;
use std::collections::HashMap;

use risk::{Dataset, SideColumns};
use serde::{Deserialize, Serialize};

use super::complete::Gaps;
use super::design::{Values, Variable};
use super::{entities, pick, rejected};
use crate::Error;
use crate::column::{Column, Content, DateForm, Spellings};
use crate::origin::Origin;
use crate::spelling::{offset_seconds, show_date, show_number};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Weighting {
    Counts,
    Relative,
}

const DAY: i64 = 86_400_000_000;

/// What a dataset's times stand for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Clock {
    /// Microseconds since 1970, and the zone that they are shown in.
    Dates(#[serde(with = "jiff::fmt::serde::tz::optional")] Option<jiff::tz::TimeZone>),
    /// The same, at the start of each stamp's own day.
    Days,
    /// A double's bits, arranged to sort as it does.
    Numbers,
}

impl Clock {
    pub(super) fn as_number(&self, time: i64) -> f64 {
        match self {
            Self::Dates(zone) => {
                (time + 1_000_000 * offset_seconds(time, zone.as_ref())) as f64 / DAY as f64
            }
            Self::Days => time as f64 / DAY as f64,
            Self::Numbers => f64::from_bits(flip_negative(time) as u64),
        }
    }

    pub(super) fn show(&self, time: i64) -> String {
        match self {
            Self::Dates(zone) => show_date(time, zone.as_ref()),
            Self::Days => show_date(time, None),
            Self::Numbers => show_number(self.as_number(time)),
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
    label_ends: Option<(usize, Clock, Vec<Option<i64>>)>,
    clusters: Vec<(usize, Vec<Option<u32>>)>,
    entities: Option<(usize, Vec<u64>, HashMap<u64, String>)>,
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

    /// As [`Side::read_times`], given whether they are dates and in what form.
    pub(super) fn read_times_in(
        &mut self,
        column: Column<'a>,
        form: Option<DateForm>,
    ) -> Result<(), Error> {
        let index = column.index();
        match form {
            Some(form) => {
                self.times = Some((index, Clock::Dates(column.zone()), column.dates_in(form)?))
            }
            None => self.number_times(
                index,
                &column.into_numbers(Content::Numbers, "mend or empty the cell")?,
            ),
        }
        Ok(())
    }

    /// Takes the times of `ends` for the ends of the labels.
    pub(super) fn end_labels_at(&mut self, ends: Self) {
        self.label_ends = ends.times;
    }

    pub(super) fn read_label_ends(&mut self, column: Column<'a>) -> Result<(), Error> {
        let mut ends = Self::default();
        ends.read_times(column)?;
        self.end_labels_at(ends);
        Ok(())
    }

    /// Refuses label ends that are not on the rows' own clock, or that come before their rows.
    pub(super) fn check_label_ends(&self, origin: &Origin) -> Result<(), Error> {
        let Some((index, clock, ends)) = &self.label_ends else {
            return Ok(());
        };
        let invalid = |remedy: &str| Error::InvalidOption {
            option: "⟨label-end⟩",
            value: origin.name(*index).to_owned(),
            remedy: remedy.to_owned(),
        };
        let (_, own_clock, times) = self.times.as_ref().ok_or_else(|| {
            invalid("the rows have no times of their own; name their column with ⟨time⟩")
        })?;
        if matches!(clock, Clock::Numbers) != matches!(own_clock, Clock::Numbers) {
            return Err(invalid(
                "it and ⟨time⟩ must both hold dates, or both numbers",
            ));
        }
        match times
            .iter()
            .zip(ends)
            .position(|(time, end)| end.is_some() && end < time)
        {
            Some(row) => Err(Error::InvalidCell {
                place: origin.place(row, *index),
                cell: clock.show(ends[row].unwrap_or_default()),
                expected: "the row's own time or a later one",
                remedy: "mend the cell, or check ⟨time⟩ and ⟨label-end⟩",
            }),
            None => Ok(()),
        }
    }

    /// Gives each of these rows, whose labels are not known, an end if it has none.
    pub(super) fn end_labels_of(&mut self, rows: &[usize]) {
        if let (Some((.., ends)), Some((.., times))) = (&mut self.label_ends, &self.times) {
            rows.iter()
                .for_each(|&row| ends[row] = ends[row].or(times[row]));
        }
    }

    pub(super) fn cluster_by(&mut self, variable: Variable<'_>) {
        if let Values::Labels(labels) = variable.values {
            self.clusters.push((variable.column, labels.codes));
        }
    }

    pub(super) fn weights(&self) -> Option<&[f64]> {
        self.weights.as_ref().map(|(.., weights)| &weights[..])
    }

    /// What a model should remember of these columns.
    pub(super) fn columns(&self, origin: &Origin) -> SideColumns {
        let time = self.time_column(origin);
        SideColumns {
            weights: self
                .weight_column(origin)
                .filter(|(_, weighting)| matches!(weighting, Weighting::Relative))
                .map(|(name, _)| name),
            counts_days: matches!(time, Some((_, Clock::Days))),
            time: time.map(|(name, _)| name),
        }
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

    pub(super) fn name_entities(&mut self, variable: &Variable<'_>) {
        let (keys, names) = entities::keys(&variable.values);
        self.entities = Some((variable.column, keys, names));
    }

    /// The entities' column, and each row's key.
    pub(super) fn entities(&self) -> Option<(usize, &[u64])> {
        self.entities
            .as_ref()
            .map(|(index, keys, _)| (*index, &keys[..]))
    }

    pub(super) fn entity_names(&self, origin: &Origin) -> Option<(String, HashMap<u64, String>)> {
        self.entities
            .as_ref()
            .map(|(index, _, names)| (origin.name(*index).to_owned(), names.clone()))
    }

    pub(super) fn group_by(&mut self, index: usize, codes: Vec<Option<u32>>) {
        self.groups = Some((index, codes));
    }

    pub(super) fn group_index(&self) -> Option<usize> {
        self.groups.as_ref().map(|(index, _)| *index)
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
            .chain(&self.label_ends)
            .map(|(index, _, times)| Gaps::in_options(*index, times));
        let labels = self
            .groups
            .iter()
            .chain(&self.folds)
            .chain(&self.clusters)
            .map(|(index, codes)| Gaps::in_options(*index, codes));
        weights.chain(times).chain(labels).collect()
    }

    /// Gives `data` the times and label ends of these rows.
    pub(super) fn attach_times(
        &self,
        data: Dataset<'static>,
        rows: &[usize],
    ) -> Result<Dataset<'static>, risk::Error> {
        let times = |(.., all): &(_, _, Vec<Option<i64>>)| {
            rows.iter().filter_map(|&row| all[row]).collect::<Vec<_>>()
        };
        match (
            self.times.as_ref().map(times),
            self.label_ends.as_ref().map(times),
        ) {
            (Some(starts), Some(ends)) => data.with_label_spans(&starts, &ends),
            (Some(starts), None) => data.with_times(&starts),
            (None, _) => Ok(data),
        }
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
            data = self.attach_times(data, rows)?;
            for (index, clusters) in &self.clusters {
                data = data.clustered_by(origin.name(*index), &codes(clusters))?;
            }
            if let Some((_, groups)) = &self.groups {
                data = data.with_groups(&codes(groups))?;
            }
            if let Some((_, keys)) = self.entities() {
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
