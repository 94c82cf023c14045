//! A pass over a table's partitions, and the three steps that an engine runs it by: map, finish and merge.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Part;
use super::change::Change;
use crate::{Error, wire};

/// A way to sum up some rows, part by part. Name it with [`pass_kind!`](crate::pass_kind).
pub trait Pass {
    /// What it makes of some rows. Its size must not grow with their number.
    type Answer: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The answer for one part, which has rows.
    ///
    /// # Errors
    /// If the rows do not suit it.
    fn map(&self, part: &Part) -> Result<Self::Answer, Error>;

    /// The answer for the rows behind `earlier`, followed by those behind `later`.
    ///
    /// # Errors
    /// If it would be too large.
    fn merge(&self, earlier: Self::Answer, later: Self::Answer) -> Result<Self::Answer, Error>;
}

/// A [`Pass`] whose answers are [messages](crate::wire).
#[typetag::serde]
#[doc(hidden)]
pub trait AnyPass: Send + Sync + 'static {
    fn map_to_message(&self, part: &Part) -> Result<Vec<u8>, Error>;
    fn merge_messages(&self, first: &[u8], others: &[&[u8]]) -> Result<Vec<u8>, Error>;
}

/// Names a [`Pass`](crate::parts::Pass) in messages, as [`model_kind!`](crate::model_kind) does a model. It must have serde's two traits.
#[macro_export]
macro_rules! pass_kind {
    ($kind:literal, $pass:ty) => {
        const _: () = {
            use $crate::parts::{AnyPass, Part, Pass};
            use $crate::{Error, typetag, wire};

            #[typetag::serde(name = $kind)]
            impl AnyPass for $pass {
                fn map_to_message(&self, part: &Part) -> Result<Vec<u8>, Error> {
                    wire::encode(&Pass::map(self, part)?)
                }

                fn merge_messages(&self, first: &[u8], others: &[&[u8]]) -> Result<Vec<u8>, Error> {
                    let add =
                        |answer, other: &&[u8]| Pass::merge(self, answer, wire::decode(other)?);
                    wire::encode(&others.iter().try_fold(wire::decode(first)?, add)?)
                }
            }
        };
    };
}

/// Where a table's partitions are, and what runs passes over them.
pub trait Engine: Send + Sync {
    /// [Maps](Request::map) every partition. If the request has [shards](Request::shards), it then gathers the parcels of each, in the
    /// partitions' order, and [finishes](Request::finish) them. It gives the answers [merged](Request::merge) in order, if there are any.
    ///
    /// # Errors
    /// Those of any step; [`Error::Cluster`].
    fn run(&self, request: &Request) -> Result<Option<Vec<u8>>, Error>;
}

/// A pass, and the changes to make to the rows ahead of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    changes: Vec<Change>,
    reads_predictors: bool,
    end: usize,
    pass: Arc<dyn AnyPass>,
}

/// What a partition gives.
#[derive(Clone, Debug)]
pub struct Parcel {
    /// The shard that it is for; 0 if the request has none.
    pub shard: usize,
    /// Whether it holds an answer, and not rows that must first join the rest of their shard.
    pub is_answer: bool,
    /// Its contents.
    pub message: Vec<u8>,
}

impl Request {
    pub(super) fn new(
        changes: Vec<Change>,
        reads_predictors: bool,
        end: usize,
        pass: impl AnyPass,
    ) -> Self {
        Self {
            changes,
            reads_predictors,
            end,
            pass: Arc::new(pass),
        }
    }

    /// Whether the partitions must have their predictors.
    pub fn reads_predictors(&self) -> bool {
        self.reads_predictors
    }

    /// The place in the table from which on partitions may be skipped.
    pub fn end(&self) -> usize {
        self.end
    }

    /// The number of shards that it regroups the rows into, if it does.
    pub fn shards(&self) -> Option<usize> {
        match self.changes.get(self.regrouping()) {
            Some(Change::Regroup(shards)) => Some(shards.count()),
            _ => None,
        }
    }

    /// What one partition gives. An error's row is a place in the table.
    ///
    /// # Errors
    /// The pass's, or a change's.
    pub fn map(&self, part: Part) -> Result<Vec<Parcel>, Error> {
        let (before, after) = self.changes.split_at(self.regrouping());
        let Some(part) = apply(before, part)? else {
            return Ok(Vec::new());
        };
        let pieces = match after.first() {
            Some(Change::Regroup(shards)) => shards.cut(part),
            _ => vec![(0, true, part)],
        };
        let mut parcels = Vec::new();
        for (shard, is_answer, piece) in pieces {
            let message = if is_answer {
                self.answer(piece)?
            } else {
                Some(wire::encode(&piece)?)
            };
            parcels.extend(message.map(|message| Parcel {
                shard,
                is_answer,
                message,
            }));
        }
        Ok(parcels)
    }

    /// The answer for a shard, from the messages of the parcels that hold its rows.
    ///
    /// # Errors
    /// As [`Request::map`].
    pub fn finish(&self, pieces: &[&[u8]]) -> Result<Option<Vec<u8>>, Error> {
        let pieces = pieces.iter().map(|piece| wire::decode(piece));
        self.answer(Part::concat(pieces.collect::<Result<_, _>>()?)?)
    }

    /// One answer for several, which are in order.
    ///
    /// # Errors
    /// The pass's.
    pub fn merge(&self, answers: &[&[u8]]) -> Result<Option<Vec<u8>>, Error> {
        answers
            .split_first()
            .map(|(first, others)| self.pass.merge_messages(first, others))
            .transpose()
    }

    fn answer(&self, part: Part) -> Result<Option<Vec<u8>>, Error> {
        let answer = |part: Part| {
            self.pass
                .map_to_message(&part)
                .map_err(|error| error.among(&part.positions))
        };
        apply(&self.changes[self.regrouping()..], part)?
            .map(answer)
            .transpose()
    }

    /// The number of changes that come before any regrouping.
    fn regrouping(&self) -> usize {
        self.changes
            .iter()
            .take_while(|change| !change.regroups())
            .count()
    }
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Request")
    }
}

/// The changed rows, unless none is left.
fn apply(changes: &[Change], mut part: Part) -> Result<Option<Part>, Error> {
    for change in changes {
        match change.apply(part)? {
            Some(changed) => part = changed,
            None => return Ok(None),
        }
    }
    Ok(Some(part))
}
