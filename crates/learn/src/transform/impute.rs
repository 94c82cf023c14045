//! Filling missing values with the training rows' weighted median.
//!
//! Cost: O(nk) without weights, O(nk log n) with. Invariant: counts give the median of the repeated rows.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample, expect_length};
use rayon::prelude::*;
use serde::Serialize;

use super::{Mapping, Transform};
use crate::parts::{Parts, Side};
use crate::{AnyMapping, Dataset, Error, Schema, list_names};

/// Replaces NaN by the column's median. Any learner can then take [`Dataset::incomplete`].
///
/// ```
/// use risk::prelude::*;
///
/// let (schema, x) = (Schema::new(vec![Term::numeric("age")]), Matrix::from_columns(&[[20.0, f64::NAN, 40.0]]));
/// let data = Dataset::incomplete(schema, &x, None)?;
/// assert_eq!(Impute.learn(&data)?.apply(data.x())?.values(), [20.0, 30.0, 40.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Impute;

/// The training medians.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Imputation {
    schema: Arc<Schema>,
    /// `None` for a column with no value at all, which can teach a model nothing and maps to 0.
    medians: Vec<Option<f64>>,
    incomplete: Vec<String>,
}

core_linalg::checked_deserialize!(Imputation {
    schema,
    medians,
    incomplete
});
crate::mapping_kind!("imputation", Imputation);

impl Transform for Impute {
    type Mapping = Imputation;

    fn learn(&self, data: &Dataset<'_>) -> Result<Imputation, Error> {
        let schema = data.schema();
        let codes = data.codes()?;
        let codes = codes.view();
        let of_term = |term: usize| -> Vec<Option<f64>> {
            match schema.terms()[term].levels() {
                // A missing level is a level of its own, so these columns have no gaps.
                Some(_) => vec![Some(0.0); schema.columns_of(term).len()],
                None => schema
                    .coded_columns_of(term)
                    .map(|j| median(codes.col(j).iter().copied(), data.weights()))
                    .collect(),
            }
        };
        let medians = (0..schema.terms().len())
            .into_par_iter()
            .flat_map_iter(of_term)
            .collect();
        let pairs = (0..schema.terms().len())
            .flat_map(|term| schema.columns_of(term).zip(schema.coded_columns_of(term)));
        let incomplete = pairs
            .filter(|&(_, j)| codes.col(j).has_nan())
            .map(|(j, _)| schema.columns()[j].clone())
            .collect();
        Ok(Imputation {
            schema: Arc::clone(schema),
            medians,
            incomplete,
        })
    }

    fn learn_from_parts(&self, parts: &Parts, sides: &[Side]) -> Result<Option<Imputation>, Error> {
        match sides {
            [side] => self
                .learn(&parts.select(&side.train).sample()?.rows.data)
                .map(Some),
            _ => Ok(None),
        }
    }
}

fn fill(x: MatRef<'_, f64>, medians: &[Option<f64>]) -> Matrix {
    let rows = Sample::new(x, None, None);
    Matrix::fill_columns(x.nrows(), x.ncols(), |j, column| {
        fill_column(rows, j, medians[j], column)
    })
}

/// Writes column `j` with its gaps at the median. Without a median, `column` is left at zero.
pub(super) fn fill_column(rows: Sample<'_>, j: usize, median: Option<f64>, column: &mut [f64]) {
    if let Some(median) = median {
        rows.read_column(j, column);
        column
            .iter_mut()
            .for_each(|value| *value = if value.is_nan() { median } else { *value });
    }
}

pub(super) fn median(values: impl Iterator<Item = f64>, weights: Option<&[f64]>) -> Option<f64> {
    let Some(weights) = weights else {
        let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        let count = values.len();
        let middle = values.len().checked_sub(1)? / 2;
        let (_, &mut lower, above) = values.select_nth_unstable_by(middle, f64::total_cmp);
        return Some(if count % 2 == 1 {
            lower
        } else {
            lower.midpoint(above.iter().copied().fold(f64::INFINITY, f64::min))
        });
    };
    let mut pairs: Vec<(f64, f64)> = values
        .zip(weights.iter().copied())
        .filter(|(value, weight)| !value.is_nan() && *weight > 0.0)
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let half = pairs.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let first_past = |limit: f64| {
        let mut below = 0.0;
        let found = pairs.iter().find(|(_, weight)| {
            below += weight;
            below > limit
        });
        found.map(|(value, _)| *value)
    };
    // When the weight splits evenly, to rounding, these are the two middle values.
    Some(first_past(half * (1.0 - 1e-12))?.midpoint(first_past(half * (1.0 + 1e-12))?))
}

impl Imputation {
    /// Each column's median; `None` if it had no values.
    pub fn medians(&self) -> &[Option<f64>] {
        &self.medians
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("medians", self.medians.len(), self.schema.width())
    }
}

impl Mapping for Imputation {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check_allowing_missing(x)?;
        Ok(fill(x, &self.medians))
    }

    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        Error::check_shape("columns", self.schema.width(), data.ncols())?;
        if !data.is_coded() {
            let imputation = self.clone();
            return data.mapped(self.output(), move |x| imputation.apply(x));
        }
        let of_term = |term: usize| match self.schema.terms()[term].levels() {
            Some(_) => &[Some(0.0)],
            None => &self.medians[self.schema.columns_of(term)],
        };
        let coded: Vec<Option<f64>> = (0..self.schema.terms().len())
            .flat_map(of_term)
            .copied()
            .collect();
        data.with_mapped_codes(self.output(), move |codes| Ok(fill(codes, &coded)))
    }

    fn accepts_missing(&self) -> bool {
        true
    }

    fn erased(&self) -> Option<AnyMapping> {
        Some(AnyMapping::erase(self.clone()))
    }

    fn describe(&self) -> Option<String> {
        let names = list_names(&self.incomplete)?;
        Some(format!(
            "Missing values of {names} take the training rows' median."
        ))
    }
}
