//! One partition's rows, as a worker has them.

use serde::{Deserialize, Serialize};

use crate::data::packed;
use crate::{Dataset, Error, Forecast};

/// Something that sorts a table's rows into sets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Label {
    /// Their times.
    Time,
    /// Their entities.
    Entity,
    /// Their groups.
    Group,
    /// Their given folds.
    Fold,
    /// The way of clustering that has this name.
    Cluster(String),
}

/// Some rows of a table that stays in partitions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    /// The rows. Their groups, folds and clusters are among the `keys`.
    #[serde(with = "packed")]
    pub data: Dataset<'static>,
    /// The partition's place in the table or, for rows that were [regrouped](super::Parts::with_whole), their shard's.
    pub index: usize,
    /// Each row's place in the table.
    pub positions: Vec<usize>,
    /// Each row's group, fold or cluster, as a number that is the same in every partition.
    pub keys: Vec<(Label, Vec<u64>)>,
    /// Whether each row has an outcome. The response of any other is a placeholder.
    pub is_labelled: Vec<bool>,
    /// Each row's block.
    pub blocks: Vec<u32>,
    /// Once the rows are [forecast](super::Parts::forecast), each one's forecaster.
    pub forecasters: Vec<u32>,
    /// And what its first model, its second and so on made of it.
    pub forecasts: Vec<Forecast>,
}

impl Part {
    /// The partition at `index`, whose rows come after `first` others. They all have outcomes.
    pub fn new(data: Dataset<'static>, index: usize, first: usize) -> Self {
        let rows = data.nrows();
        Self {
            data,
            index,
            positions: (first..first + rows).collect(),
            keys: Vec::new(),
            is_labelled: vec![true; rows],
            blocks: vec![0; rows],
            forecasters: vec![0; rows],
            forecasts: Vec::new(),
        }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.positions.len()
    }

    /// Each row's key, if the rows have that label. The keys of times sort as the times do.
    pub fn keys(&self, label: &Label) -> Option<Vec<u64>> {
        match label {
            Label::Time => Some(
                self.data
                    .times()?
                    .iter()
                    .map(|&time| key_of_time(time))
                    .collect(),
            ),
            Label::Entity => self.data.entities().map(<[u64]>::to_vec),
            _ => self
                .keys
                .iter()
                .find(|(own, _)| own == label)
                .map(|(_, keys)| keys.clone()),
        }
    }

    /// The rows that `keep` holds for, if there are any.
    pub fn filter(self, keep: impl Fn(&Self, usize) -> bool) -> Option<Self> {
        let rows: Vec<usize> = (0..self.nrows()).filter(|&row| keep(&self, row)).collect();
        match rows.len() {
            0 => None,
            count if count == self.nrows() => Some(self),
            _ => Some(self.select(&rows)),
        }
    }

    /// A copy of some rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.of_rows(rows, self.data.select(rows))
    }

    /// Some rows, which `data` holds.
    pub(super) fn of_rows(&self, rows: &[usize], data: Dataset<'static>) -> Self {
        fn pick<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| all[row]).collect()
        }
        Self {
            data,
            index: self.index,
            positions: pick(&self.positions, rows),
            keys: self
                .keys
                .iter()
                .map(|(label, keys)| (label.clone(), pick(keys, rows)))
                .collect(),
            is_labelled: pick(&self.is_labelled, rows),
            blocks: pick(&self.blocks, rows),
            forecasters: pick(&self.forecasters, rows),
            forecasts: self
                .forecasts
                .iter()
                .map(|forecast| forecast.select(rows))
                .collect(),
        }
    }

    /// The rows of one or more parts, one after another.
    ///
    /// # Errors
    /// [`Error::Empty`] if there are none.
    pub fn concat(mut all: Vec<Self>) -> Result<Self, Error> {
        if all.len() < 2 {
            return all.pop().ok_or(Error::Empty);
        }
        fn join<T: Copy>(all: &[Part], own: impl Fn(&Part) -> &[T]) -> Vec<T> {
            all.iter().flat_map(own).copied().collect()
        }
        let keys = |(at, (label, _)): (usize, &(Label, _))| {
            (label.clone(), join(&all, |part| &part.keys[at].1))
        };
        let forecast = |model: usize| {
            Forecast::concat(
                &all.iter()
                    .map(|part| part.forecasts[model].clone())
                    .collect::<Vec<_>>(),
            )
        };
        Ok(Self {
            data: Dataset::concat(&all.iter().map(|part| &part.data).collect::<Vec<_>>())?,
            index: all[0].index,
            positions: join(&all, |part| &part.positions),
            keys: all[0].keys.iter().enumerate().map(keys).collect(),
            is_labelled: join(&all, |part| &part.is_labelled),
            blocks: join(&all, |part| &part.blocks),
            forecasters: join(&all, |part| &part.forecasters),
            forecasts: (0..all[0].forecasts.len()).map(forecast).collect(),
        })
    }

    /// The rows with their groups, folds and clusters.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] for a third way of clustering.
    pub fn to_dataset(&self) -> Result<Dataset<'static>, Error> {
        self.keys
            .iter()
            .try_fold(self.data.clone(), |data, (label, keys)| match label {
                Label::Group if data.groups_are_copies() => {
                    data.with_copies(&keys.iter().map(|&key| key as usize).collect::<Vec<_>>())
                }
                Label::Group => data.with_groups(keys),
                Label::Fold => data.with_folds(keys),
                Label::Cluster(name) => data.clustered_by(name, keys),
                Label::Time | Label::Entity => Ok(data),
            })
    }

    /// Each row's weight, or 0 if it has no outcome.
    pub fn labelled_weights(&self) -> Vec<f64> {
        (0..self.nrows())
            .map(|row| f64::from(self.is_labelled[row]) * self.data.weight(row))
            .collect()
    }

    /// Each row's class, or 0 for a number.
    pub(super) fn strata(&self) -> Vec<usize> {
        match self.data.y() {
            Ok(y) if !self.data.schema().classes().is_empty() => {
                y.iter().map(|&class| class as usize).collect()
            }
            _ => vec![0; self.nrows()],
        }
    }
}

/// Flipping the sign bit keeps the order.
pub(super) fn key_of_time(time: i64) -> u64 {
    (time ^ i64::MIN) as u64
}

pub(super) fn time_of_key(key: u64) -> i64 {
    key as i64 ^ i64::MIN
}
