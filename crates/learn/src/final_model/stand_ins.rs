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

/// This many rows place a median to about a fiftieth of a standard deviation. More would cost a fifth of a tall linear fit,
/// for gaps that may never come.
const SAMPLED_ROWS: usize = 1 << 12;

/// One for each coded column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StandIns(Vec<StandIn>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StandIn {
    Nothing,
    Median(f64),
    Levels {
        drawn: [u32; DRAWS],
        /// In order, the levels that the schema names but no training row has, as when only later rows do.
        absent: Vec<u32>,
    },
}

/// Each categorical term's coded column, and the weight of each of its levels.
pub(crate) type LevelWeights = Vec<(usize, Vec<f64>)>;

pub(crate) fn level_weights(data: &Dataset<'_>) -> Result<LevelWeights, Error> {
    let schema = data.schema();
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
    let mut weights: LevelWeights = categorical.collect();
    if !weights.is_empty() {
        data.for_each_coded_batch(|codes, first| {
            for (j, of_level) in &mut weights {
                (first..)
                    .zip(codes.col(*j).iter())
                    .for_each(|(row, &level)| of_level[level as usize] += data.weight(row));
            }
            Ok(())
        })?;
    }
    Ok(weights)
}

impl StandIns {
    /// With medians only if it `fills_gaps`.
    pub fn of(
        training: &Dataset<'_>,
        weights: &LevelWeights,
        fills_gaps: bool,
    ) -> Result<Self, Error> {
        let schema = training.schema();
        let mut columns = vec![StandIn::Nothing; schema.coded_width()];
        if fills_gaps {
            let medians = coded_medians(&training.thinned(SAMPLED_ROWS))?.into_iter();
            columns = medians
                .map(|(median, _)| StandIn::Median(median.unwrap_or(0.0)))
                .collect();
        }
        for &(j, ref of_level) in weights {
            let absent = (0..).zip(of_level).filter(|(_, weight)| **weight == 0.0);
            columns[j] = StandIn::Levels {
                drawn: draw(of_level, j),
                absent: absent.map(|(level, _)| level).collect(),
            };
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

    pub fn has_absent_levels(&self) -> bool {
        self.0.iter().any(
            |stand_in| matches!(stand_in, StandIn::Levels { absent, .. } if !absent.is_empty()),
        )
    }

    /// The rows of `codes` with a level that is absent from training or `marked` as unseen, each with those levels' columns.
    pub fn unseen(
        &self,
        schema: &Schema,
        codes: &Matrix,
        marked: &[Vec<Arc<str>>],
    ) -> Vec<(usize, Vec<usize>)> {
        let mut of_row = vec![Vec::new(); codes.nrows()];
        for (index, term) in schema.terms().iter().enumerate() {
            for j in schema.coded_columns_of(index) {
                let StandIn::Levels { absent, .. } = &self.0[j] else {
                    continue;
                };
                for (row, &level) in codes.column(j).iter().enumerate() {
                    let mut names = marked.get(row).into_iter().flatten();
                    if names.any(|name| **name == term.name)
                        || absent.binary_search(&(level as u32)).is_ok()
                    {
                        of_row[row].push(j);
                    }
                }
            }
        }
        let rows = of_row.into_iter().enumerate();
        rows.filter(|(_, columns)| !columns.is_empty()).collect()
    }

    /// [`DRAWS`] copies of each `unseen` row, side by side, with the draws in place of its levels in those columns.
    pub fn completions(&self, codes: &Matrix, unseen: &[(usize, Vec<usize>)]) -> Matrix {
        Matrix::from_fn(DRAWS * unseen.len(), codes.ncols(), |copy, j| {
            let (row, columns) = &unseen[copy / DRAWS];
            match &self.0[j] {
                StandIn::Levels { drawn, .. } if columns.contains(&j) => {
                    f64::from(drawn[copy % DRAWS])
                }
                _ => codes[(*row, j)],
            }
        })
    }

    pub fn validate(&self, schema: &Schema) -> Result<(), String> {
        core_linalg::expect_length("stand-ins", self.0.len(), schema.coded_width())?;
        let suits = |(index, term): (usize, &crate::Term)| {
            self.0[schema.coded_columns_of(index)]
                .iter()
                .all(|stand_in| match (stand_in, term.levels()) {
                    (StandIn::Levels { drawn, .. }, Some(levels)) => {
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
