//! A column for the baseline level, which a model without an intercept needs.
//!
//! Invariant: the first categorical term's columns then sum to 1 in every row.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample};
use serde::{Deserialize, Serialize};

use super::{Mapping, Transform};
use crate::{AnyMapping, Dataset, Error, Kind, Schema, Term};

/// Gives every level of the first categorical term its own column, as R does for `y ~ 0 + …`.
///
/// Put it ahead of a learner that fits no intercept, or that term's baseline level is held at zero.
///
/// ```
/// use risk::prelude::*;
///
/// let schema = Schema::new(vec![Term::categorical("side", ["buy", "sell"])]);
/// let data = Dataset::from_schema(schema, Matrix::from_columns(&[[0.0, 1.0]]), None)?;
/// assert_eq!(risk::AllLevels.learn(&data)?.output().columns(), ["side=buy", "side=sell"]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AllLevels;

/// The columns that [`AllLevels`] applies to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelColumns {
    schema: Arc<Schema>,
}

crate::mapping_kind!("all_levels", LevelColumns);

impl Transform for AllLevels {
    type Mapping = LevelColumns;
    const LEARNS_FROM_ROWS: bool = false;

    fn learn(&self, data: &Dataset<'_>) -> Result<LevelColumns, Error> {
        data.check_no_missing()?;
        Ok(LevelColumns {
            schema: Arc::clone(data.schema()),
        })
    }
}

impl LevelColumns {
    /// The position and levels of the first categorical term.
    fn term(&self) -> Option<(usize, &[String])> {
        self.schema
            .terms()
            .iter()
            .enumerate()
            .find_map(|(index, term)| match &term.kind {
                Kind::Categorical { levels } if !levels.is_empty() => Some((index, &levels[..])),
                _ => None,
            })
    }
}

impl Mapping for LevelColumns {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn output(&self) -> Arc<Schema> {
        let mut terms = self.schema.terms().to_vec();
        if let Some((index, levels)) = self.term() {
            let Term { name, kind } = &mut terms[index];
            *kind = Kind::Group {
                columns: levels
                    .iter()
                    .map(|level| format!("{name}={level}"))
                    .collect(),
            };
        }
        Arc::new(self.schema.with_terms(terms))
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        let Some(others) = self.term().map(|(index, _)| self.schema.columns_of(index)) else {
            return Ok(Matrix::from_view(x));
        };
        let rows = Sample::new(x, None, None);
        Ok(Matrix::fill_columns(
            x.nrows(),
            x.ncols() + 1,
            |j, column| {
                if j == others.start {
                    column.iter_mut().enumerate().for_each(|(row, out)| {
                        *out = 1.0 - others.clone().map(|j| x[(row, j)]).sum::<f64>()
                    });
                } else {
                    rows.read_column(j - usize::from(j > others.start), column);
                }
            },
        ))
    }

    fn erased(&self) -> Option<AnyMapping> {
        Some(AnyMapping::erase(self.clone()))
    }

    fn describe(&self) -> Option<String> {
        let name = &self.schema.terms()[self.term()?.0].name;
        Some(format!(
            "Without an intercept, every level of `{name}` has its own coefficient."
        ))
    }
}
