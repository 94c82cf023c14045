//! Filling each missing number with the training median, and adding a 0/1 column that says where that was done.
//!
//! That a value is missing often says more than the value would have. Cost: O(nk).
//! Invariant: no row is lost, and only columns with gaps among the training rows get an indicator.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample, expect_length};
use rayon::prelude::*;
use serde::Serialize;

use super::impute::{fill_column, median};
use super::{Mapping, Transform};
use crate::parts::{Parts, Side};
use crate::{AnyMapping, Dataset, Error, Kind, Schema, Splits, Term, list_names};

/// This many rows place a median to within a hundredth of a standard deviation, and spare a streamed file being held.
pub(crate) const SAMPLED_ROWS: usize = 1 << 15;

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

    /// Where every split trains on some rows that are enough for the medians, as the earliest of a large panel are, those serve all the
    /// splits. An indicator of gaps that only later rows have is constant until then, and changes no fit.
    fn learn_once(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Option<Filling>, Error> {
        if splits.get(0).train_size() + splits.get(0).test_size() == data.nrows()
            && splits.count() > 1
        {
            // Such splits test every row, and so share none.
            return Ok(None);
        }
        let shared = splits.shared_training_rows();
        if shared.len() < SAMPLED_ROWS {
            return Ok(None);
        }
        let early = data.on_rows(&shared, |rows| self.learn(rows))?;
        early.for_all(|| self.learn(data))
    }

    fn learn_from_parts(&self, parts: &Parts, sides: &[Side]) -> Result<Option<Filling>, Error> {
        let learn = |parts: &Parts| self.learn(&parts.sample()?.rows.data);
        let shared = parts.select(&Side::shared_training(sides));
        match sides {
            [_] => learn(&shared).map(Some),
            _ if shared.nrows()? < SAMPLED_ROWS => Ok(None),
            _ => learn(&shared)?.for_all(|| learn(parts)),
        }
    }
}

impl Filling {
    /// Its medians, with the indicators of the filling of `all` the rows. A column that starts late has no median yet.
    fn for_all(self, all: impl FnOnce() -> Result<Self, Error>) -> Result<Option<Self>, Error> {
        let medians = self.medians;
        (!medians.contains(&None))
            .then(|| Ok(Self { medians, ..all()? }))
            .transpose()
    }

    fn incomplete_names(&self) -> Vec<String> {
        let coded = self.schema.as_coded();
        self.incomplete
            .iter()
            .map(|&j| coded.columns()[j].clone())
            .collect()
    }

    fn map_codes(&self, codes: MatRef<'_, f64>) -> Matrix {
        let rows = Sample::new(codes, None, None);
        Matrix::fill_columns(
            codes.nrows(),
            codes.ncols() + self.incomplete.len(),
            |j, column| match j.checked_sub(codes.ncols()) {
                None => fill_column(rows, j, self.medians[j], column),
                Some(marked) => {
                    rows.read_column(self.incomplete[marked], column);
                    column
                        .iter_mut()
                        .for_each(|value| *value = f64::from(value.is_nan()));
                }
            },
        )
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

    fn erased(&self) -> Option<AnyMapping> {
        Some(AnyMapping::erase(self.clone()))
    }

    fn describe(&self) -> Option<String> {
        let names = list_names(&self.incomplete_names())?;
        Some(format!(
            "Missing values of {names} take the training rows' median, and a 0/1 column marks them."
        ))
    }
}
