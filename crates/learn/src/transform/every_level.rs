//! A column for every level, which a penalty needs.
//!
//! With a baseline, a penalty pulls each level toward whichever comes first in the alphabet. With a column each, it pulls
//! them toward their common middle. Cost: O(nk). Invariant: renaming levels only reorders the columns.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix};
use serde::Serialize;

use super::{Mapping, Transform};
use crate::{AnyMapping, Dataset, Error, Kind, Schema};

/// The baseline that takes the first level's place. No row has it.
const NO_LEVEL: &str = "";

/// Gives the first level of each categorical term a column too. Put it ahead of a penalised learner.
///
/// ```
/// use risk::prelude::*;
///
/// let schema = Schema::new(vec![Term::categorical("size", ["L", "M", "S"])]);
/// let data = Dataset::coded(schema, Matrix::from_columns(&[[0.0, 1.0, 2.0]]), None)?;
/// assert_eq!(risk::EveryLevel::default().learn(&data)?.output().columns(), ["size=L", "size=M", "size=S"]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EveryLevel {
    /// The terms that are left out of the penalty, and so keep their baseline.
    pub unpenalized: Vec<String>,
    /// Whether the model has no intercept. With one, a term of two levels treats both alike as it is.
    pub lacks_intercept: bool,
}

/// The terms whose every level has its own column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OwnColumns {
    schema: Arc<Schema>,
    terms: Vec<usize>,
}

core_linalg::checked_deserialize!(OwnColumns { schema, terms });
crate::mapping_kind!("every_level", OwnColumns);

impl EveryLevel {
    /// The positions of the terms that it would change.
    pub fn terms_of(&self, schema: &Schema) -> Vec<usize> {
        // A name that is not there is for the learner to refuse.
        let unpenalized = schema.terms_named(&self.unpenalized).unwrap_or_default();
        let fewest = if self.lacks_intercept { 2 } else { 3 };
        let has_enough = |term: usize| {
            schema.terms()[term]
                .levels()
                .is_some_and(|levels| levels.len() >= fewest)
        };
        (0..schema.terms().len())
            .filter(|term| has_enough(*term) && !unpenalized.contains(term))
            .collect()
    }
}

impl Transform for EveryLevel {
    type Mapping = OwnColumns;

    const LEARNS_FROM_ROWS: bool = false;

    fn learn(&self, data: &Dataset<'_>) -> Result<OwnColumns, Error> {
        Ok(OwnColumns {
            schema: Arc::clone(data.schema()),
            terms: self.terms_of(data.schema()),
        })
    }
}

impl OwnColumns {
    fn map_codes(&self, codes: MatRef<'_, f64>) -> Matrix {
        let mut shifted = Matrix::from_view(codes);
        for &term in &self.terms {
            let column = shifted.column_mut(self.schema.coded_columns_of(term).start);
            column.iter_mut().for_each(|code| *code += 1.0);
        }
        shifted
    }

    fn validate(&self) -> Result<(), String> {
        let has_levels = |&term: &usize| {
            self.schema
                .terms()
                .get(term)
                .is_some_and(|term| term.levels().is_some())
        };
        if self.terms.is_sorted_by(|a, b| a < b) && self.terms.iter().all(has_levels) {
            Ok(())
        } else {
            Err("a term with levels does not exist".to_owned())
        }
    }
}

impl Mapping for OwnColumns {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn output(&self) -> Arc<Schema> {
        let mut terms = self.schema.terms().to_vec();
        for &term in &self.terms {
            if let Kind::Categorical { levels } = &mut terms[term].kind {
                levels.insert(0, NO_LEVEL.to_owned());
            }
        }
        Arc::new(self.schema.with_terms(terms))
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        Ok(self
            .output()
            .indicators(self.map_codes(self.schema.codes(x).as_ref()).as_ref()))
    }

    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.schema.check_codes_match(data.schema())?;
        data.check_no_missing()?;
        let columns = self.clone();
        data.with_mapped_codes(self.output(), move |codes| Ok(columns.map_codes(codes)))
    }

    fn erased(&self) -> Option<AnyMapping> {
        Some(AnyMapping::erase(self.clone()))
    }

    fn describe(&self) -> Option<String> {
        None
    }
}
