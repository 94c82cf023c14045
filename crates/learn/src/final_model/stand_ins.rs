//! Training values that stand in for what a new row lacks: the median for a number, and a spread of levels for an unseen one.
//!
//! Cost: one pass over a sample of the training rows. Invariant: each level is drawn as often as its share says, to within one draw.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::transform::coded_medians;
use crate::{Dataset, Error, Schema, random_stream};

/// A row with an unseen level is forecast this many times. Their mean is within a thirtieth of one level's effect of the
/// mean over all levels.
pub(super) const DRAWS: usize = 32;

/// One for each coded column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StandIns(Vec<StandIn>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StandIn {
    Nothing,
    Median(f64),
    Levels([u32; DRAWS]),
}

impl StandIns {
    /// With medians only if it `fills_gaps`.
    pub fn of(training: &Dataset<'_>, fills_gaps: bool) -> Result<Self, Error> {
        let schema = training.schema();
        let mut columns = vec![StandIn::Nothing; schema.coded_width()];
        if fills_gaps {
            let medians = coded_medians(training)?.into_iter();
            columns = medians
                .map(|(median, _)| StandIn::Median(median.unwrap_or(0.0)))
                .collect();
        }
        let categorical = schema
            .terms()
            .iter()
            .enumerate()
            .filter_map(|(index, term)| {
                Some((
                    schema.coded_columns_of(index).start,
                    vec![0.0; term.levels()?.len()],
                ))
            });
        let mut weights: Vec<(usize, Vec<f64>)> = categorical.collect();
        if !weights.is_empty() {
            training.for_each_coded_batch(|codes, first| {
                for (j, of_level) in &mut weights {
                    (first..)
                        .zip(codes.col(*j).iter())
                        .for_each(|(row, &level)| of_level[level as usize] += training.weight(row));
                }
                Ok(())
            })?;
        }
        for (j, of_level) in weights {
            columns[j] = StandIn::Levels(draw(&of_level, j));
        }
        Ok(Self(columns))
    }

    /// The stand-ins for the terms of `part`, which are among those of `whole`.
    pub fn of_part(&self, whole: &Schema, part: &Schema) -> Result<Self, Error> {
        let mut columns = Vec::new();
        for term in part.terms() {
            columns.extend_from_slice(&self.0[whole.coded_columns_of(whole.term(&term.name)?)]);
        }
        Ok(Self(columns))
    }

    /// A copy of the codes with a median in each gap that has one.
    pub fn filled(&self, codes: MatRef<'_, f64>) -> Matrix {
        let mut filled = Matrix::from_view(codes);
        for (j, stand_in) in self.0.iter().enumerate() {
            if let StandIn::Median(median) = *stand_in {
                filled
                    .column_mut(j)
                    .iter_mut()
                    .filter(|value| value.is_nan())
                    .for_each(|value| *value = median);
            }
        }
        filled
    }

    /// [`DRAWS`] copies of each of these rows, side by side, with the draws in place of its `unseen` terms' levels.
    pub fn completions(
        &self,
        schema: &Schema,
        codes: &Matrix,
        rows: &[usize],
        unseen: &[Vec<Arc<str>>],
    ) -> Matrix {
        let mut copies = Matrix::from_fn(DRAWS * rows.len(), codes.ncols(), |copy, j| {
            codes[(rows[copy / DRAWS], j)]
        });
        for (index, term) in schema
            .terms()
            .iter()
            .enumerate()
            .filter(|(_, term)| term.levels().is_some())
        {
            let j = schema.coded_columns_of(index).start;
            let StandIn::Levels(levels) = &self.0[j] else {
                continue;
            };
            for (draws, &row) in copies.column_mut(j).chunks_mut(DRAWS).zip(rows) {
                if unseen[row].iter().any(|name| **name == term.name) {
                    draws.copy_from_slice(&levels.map(f64::from));
                }
            }
        }
        copies
    }

    pub fn validate(&self, schema: &Schema) -> Result<(), String> {
        core_linalg::expect_length("stand-ins", self.0.len(), schema.coded_width())?;
        let suits = |(index, term): (usize, &crate::Term)| {
            self.0[schema.coded_columns_of(index)]
                .iter()
                .all(|stand_in| match (stand_in, term.levels()) {
                    (StandIn::Levels(drawn), Some(levels)) => {
                        drawn.iter().all(|&level| (level as usize) < levels.len())
                    }
                    (StandIn::Nothing | StandIn::Median(_), None) => true,
                    _ => false,
                })
        };
        if schema.terms().iter().enumerate().all(suits) {
            Ok(())
        } else {
            Err("a stand-in does not suit its column".to_owned())
        }
    }
}

/// Levels at even steps through the weight, the heaviest first, and shuffled so that two columns' draws are unrelated.
fn draw(weights: &[f64], column: usize) -> [u32; DRAWS] {
    let mut levels: Vec<usize> = (0..weights.len()).collect();
    levels.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let mut total = 0.0;
    let through: Vec<f64> = levels
        .iter()
        .map(|&level| {
            total += weights[level];
            total
        })
        .collect();
    let mut drawn = std::array::from_fn(|step| {
        let wanted = total * (step as f64 + 0.5) / DRAWS as f64;
        levels[through.partition_point(|&weight| weight < wanted)] as u32
    });
    drawn.shuffle(&mut random_stream(0, column as u64));
    drawn
}
