//! What a driver asks of every partition of a table, and how a worker does it. An engine need know nothing of what is inside.

use std::sync::Arc;

use outsample::risk::authoring::wire;
use outsample::risk::parts::{Parcel, Request};
use serde::{Deserialize, Serialize};
use table::partitioned::{Census, EncodedPart, Excerpt, Layout, Piece, Reading};
use table::{Format, Table};

use crate::{Data, Error, spec};

/// One pass over a table's partitions.
///
/// An engine [maps](Order::map) each of its [partitions](Order::partitions). If it has [shards](Order::shards), the engine gathers each
/// one's parcels in the partitions' order and [finishes](Order::finish) them. It then [merges](Order::merge) the answers, in order, in
/// a tree of any shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    /// What messages call the table.
    pub(crate) name: String,
    pub(crate) reading: spec::Reading,
    /// The number of the table's partitions, empty or not.
    pub(crate) count: usize,
    pub(crate) step: Step,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Step {
    Excerpt,
    Census(Box<Reading>),
    Pass(Arc<Layout>, Request),
}

/// One partition's rows.
#[derive(Debug)]
pub enum Partition {
    /// Some rows of a Parquet file, which are yet to be read.
    Piece(Piece),
    /// Rows in memory.
    Data(Data),
}

impl Order {
    /// It as a message, which only this release reads.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn to_message(&self) -> Result<Vec<u8>, Error> {
        Ok(wire::encode(self)?)
    }

    /// The order in such a message.
    ///
    /// # Errors
    /// [`Error::Model`] if another release wrote it.
    pub fn from_message(message: &[u8]) -> Result<Self, Error> {
        Ok(wire::decode(message)?)
    }

    /// The partitions to map, ascending.
    pub fn partitions(&self) -> Vec<usize> {
        match &self.step {
            Step::Pass(layout, request) => layout.partitions(request.end()),
            Step::Excerpt | Step::Census(_) => (0..self.count).collect(),
        }
    }

    /// The only columns that it reads, unless it reads them all.
    pub fn columns(&self) -> Option<Vec<String>> {
        match &self.step {
            Step::Excerpt => None,
            Step::Census(reading) => Some(reading.census_columns()),
            Step::Pass(layout, request) => Some(layout.columns(request.reads_predictors())),
        }
    }

    /// The number of shards that it regroups the rows into, if it does.
    pub fn shards(&self) -> Option<usize> {
        match &self.step {
            Step::Pass(_, request) => request.shards(),
            Step::Excerpt | Step::Census(_) => None,
        }
    }

    /// What the partition at `index` gives. An empty one gives nothing.
    ///
    /// # Errors
    /// [`Error::Table`] or [`Error::Model`], with the place of any row at fault.
    pub fn map(&self, index: usize, partition: Partition) -> Result<Vec<Parcel>, Error> {
        let table = match partition.read(self.columns().as_deref(), &self.format()?) {
            Err(table::Error::Empty { .. }) if !matches!(self.step, Step::Pass(..)) => {
                return Ok(Vec::new());
            }
            table => table?,
        };
        let message = match &self.step {
            Step::Excerpt => wire::encode(&Excerpt::of(table, index, self.count)?)?,
            Step::Census(reading) => wire::encode(&reading.census(table, index)?)?,
            Step::Pass(layout, request) => {
                let EncodedPart { part, places } =
                    layout.partition(table, index, request.reads_predictors())?;
                return request
                    .map(part)
                    .map_err(|cause| Error::of_model(cause, |row| places.locate(row)));
            }
        };
        Ok(vec![Parcel {
            shard: 0,
            is_answer: true,
            message,
        }])
    }

    /// The answer for a shard, from its parcels.
    ///
    /// # Errors
    /// As [`Order::map`].
    pub fn finish(&self, parcels: &[Parcel]) -> Result<Option<Vec<u8>>, Error> {
        let messages: Vec<&[u8]> = parcels.iter().map(|parcel| &parcel.message[..]).collect();
        match (&self.step, parcels.first()) {
            (
                Step::Pass(_, request),
                Some(Parcel {
                    is_answer: false, ..
                }),
            ) => Ok(request.finish(&messages)?),
            _ => self.merge(&messages),
        }
    }

    /// One answer for several, which are in order.
    ///
    /// # Errors
    /// If the partitions differ in their columns, or the answer would pass a limit.
    pub fn merge(&self, answers: &[&[u8]]) -> Result<Option<Vec<u8>>, Error> {
        match &self.step {
            _ if answers.len() < 2 => Ok(answers.first().map(|answer| answer.to_vec())),
            Step::Excerpt => merged(answers, Excerpt::merge),
            Step::Census(reading) => merged(answers, |census: Census, later| {
                reading.merge(&self.name, census, later)
            }),
            Step::Pass(_, request) => Ok(request.merge(answers)?),
        }
    }

    /// A partition is always held whole.
    pub(crate) fn format(&self) -> Result<Format, Error> {
        Ok(Format {
            memory: None,
            ..self.reading.format(spec::Reading::FITTING_MEGABYTES)?
        })
    }
}

impl Partition {
    /// A file's other `columns` are left unread.
    pub(super) fn read(
        self,
        columns: Option<&[String]>,
        format: &Format,
    ) -> Result<Table, table::Error> {
        match self {
            Self::Piece(piece) => piece.read(columns, format),
            Self::Data(data) => data.read(format),
        }
    }
}

fn merged<T: Serialize + serde::de::DeserializeOwned>(
    answers: &[&[u8]],
    merge: impl Fn(T, T) -> Result<T, table::Error>,
) -> Result<Option<Vec<u8>>, Error> {
    let mut all = wire::decode(answers[0])?;
    for answer in &answers[1..] {
        all = merge(all, wire::decode(answer)?)?;
    }
    Ok(Some(wire::encode(&all)?))
}
