//! The plain engine, whose partitions are all in this process.

use std::sync::Arc;

use super::{Engine, Label, Parcel, Part, Parts, Request};
use crate::{Dataset, Error};

/// Partitions in memory. It shows what any [`Engine`] must do, and lets a small table meet the code for a large one.
#[derive(Debug)]
pub struct Held(Vec<Part>);

impl Held {
    /// The rows of `data`, cut into partitions of at most this many.
    ///
    /// # Errors
    /// As [`Parts::new`].
    pub fn parts(data: &Dataset<'_>, partition_rows: usize) -> Result<Parts, Error> {
        let rows: Vec<usize> = (0..data.nrows()).collect();
        let groups = data.groups().map(|groups| {
            (
                Label::Group,
                groups.iter().map(|&group| group as u64).collect(),
            )
        });
        let wide = |numbers: &[u32]| numbers.iter().copied().map(u64::from).collect();
        let folds = data.folds().map(|folds| (Label::Fold, wide(folds)));
        let clusters = data
            .clusterings()
            .iter()
            .map(|way| (Label::Cluster(way.name.clone()), wide(&way.of_row)));
        let whole = Part {
            keys: groups.into_iter().chain(folds).chain(clusters).collect(),
            ..Part::new(Dataset::concat(&[data])?, 0, 0)
        };
        let partition = |(index, rows)| Part {
            index,
            ..whole.select(rows)
        };
        let engine = Self(
            rows.chunks(partition_rows)
                .enumerate()
                .map(partition)
                .collect(),
        );
        Parts::new(Arc::new(engine), &whole, data.nrows(), data.has_missing())
    }
}

impl Engine for Held {
    fn run(&self, request: &Request) -> Result<Option<Vec<u8>>, Error> {
        let mut parcels = Vec::new();
        for part in &self.0 {
            let data = if request.reads_predictors() {
                part.data.clone()
            } else {
                part.data.select_terms(&[])
            };
            parcels.extend(request.map(Part {
                data,
                ..part.clone()
            })?);
        }
        parcels.sort_by_key(|parcel| parcel.shard);

        let mut answers = Vec::new();
        for of_shard in parcels.chunk_by(|a, b| a.shard == b.shard) {
            let messages: Vec<&[u8]> = of_shard
                .iter()
                .map(|Parcel { message, .. }| &message[..])
                .collect();
            answers.extend(if of_shard[0].is_answer {
                request.merge(&messages)?
            } else {
                request.finish(&messages)?
            });
        }
        request.merge(&answers.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }
}
