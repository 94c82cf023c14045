//! Filling each missing number with the training median, and adding a 0/1 column that says where that was done.
//!
//! That a value is missing often says more than the value would have. Cost: O(nk).
//! Invariant: no row is lost, and only columns with gaps among the training rows get an indicator.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, expect_length};
use rayon::prelude::*;
use serde::Serialize;

use super::impute::{fill, median};
use super::{Mapping, Transform};
use crate::{Dataset, Error, Kind, Schema, Term, list_names};

/// This many rows place a median to within a hundredth of a standard deviation, and spare a streamed file being held.
const SAMPLED_ROWS: usize = 1 << 15;

/// [`Impute`](crate::Impute), with an indicator for each column that had gaps.
///
/// ```
/// use risk::prelude::*;
///
/// let x = Matrix::from_columns(&[[20.0, f64::NAN, 40.0]]);
/// let data = Dataset::incomplete(Schema::new(vec![Term::numeric("age")]), &x, None)?;
/// let filling = risk::FillGaps.learn(&data)?;
/// assert_eq!(filling.output().columns(), ["age", "age (missing)"]);
/// assert_eq!(filling.apply(data.x())?.values(), [20.0, 30.0, 40.0, 0.0, 1.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FillGaps;

/// The training medians, and the columns that get an indicator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Filling {
    schema: Arc<Schema>,
    /// For each coded column; `None` if it had no value at all, and so maps to 0.
    medians: Vec<Option<f64>>,
    /// The coded columns that had gaps.
    incomplete: Vec<usize>,
}

core_linalg::checked_deserialize!(Filling {
    schema,
    medians,
    incomplete
});
crate::mapping_kind!("filling", Filling);

/// Each coded column's median, and whether it has gaps, among a sample of the rows.
pub(crate) fn coded_medians(data: &Dataset<'_>) -> Result<Vec<(Option<f64>, bool)>, Error> {
    let sample = data.thinned(SAMPLED_ROWS);
    let codes = sample.codes()?;
    let describe = |j: usize| {
        let column = codes.view().col(j);
        (
            median(column.iter().copied(), sample.weights()),
            column.has_nan(),
        )
    };
    Ok((0..data.schema().coded_width())
        .into_par_iter()
        .map(describe)
        .collect())
}

impl Transform for FillGaps {
    type Mapping = Filling;

    fn learn(&self, data: &Dataset<'_>) -> Result<Filling, Error> {
        let (medians, has_gaps): (Vec<_>, Vec<bool>) = coded_medians(data)?.into_iter().unzip();
        Ok(Filling {
            schema: Arc::clone(data.schema()),
            incomplete: (0..medians.len()).filter(|&j| has_gaps[j]).collect(),
            medians,
        })
    }
}

impl Filling {
    fn incomplete_names(&self) -> Vec<String> {
        let coded = self.schema.as_coded();
        self.incomplete
            .iter()
            .map(|&j| coded.columns()[j].clone())
            .collect()
    }

    fn map_codes(&self, codes: MatRef<'_, f64>) -> Matrix {
        let mut filled = fill(codes, &self.medians);
        for &j in &self.incomplete {
            let gaps: Vec<f64> = codes
                .col(j)
                .iter()
                .map(|value| f64::from(value.is_nan()))
                .collect();
            filled.push_column(&gaps);
        }
        filled
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("medians", self.medians.len(), self.schema.coded_width())?;
        if self.incomplete.iter().all(|&j| j < self.medians.len()) {
            Ok(())
        } else {
            Err("a column with gaps does not exist".to_owned())
        }
    }
}

impl Mapping for Filling {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn output(&self) -> Arc<Schema> {
        let indicator = |name: String| Term {
            name: format!("{name} (missing)"),
            kind: Kind::TwoValued,
        };
        let indicators = self.incomplete_names().into_iter().map(indicator);
        Arc::new(
            self.schema.with_terms(
                self.schema
                    .terms()
                    .iter()
                    .cloned()
                    .chain(indicators)
                    .collect(),
            ),
        )
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check_allowing_missing(x)?;
        Ok(self
            .output()
            .indicators(self.map_codes(self.schema.codes(x).as_ref()).as_ref()))
    }

    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.schema.check_codes_match(data.schema())?;
        let filling = self.clone();
        data.with_mapped_codes(self.output(), move |codes| Ok(filling.map_codes(codes)))
    }

    fn accepts_missing(&self) -> bool {
        true
    }

    fn describe(&self) -> Option<String> {
        let names = list_names(&self.incomplete_names())?;
        Some(format!(
            "Missing values of {names} take the training rows' median, and a 0/1 column marks them."
        ))
    }
}
