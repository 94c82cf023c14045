//! Standardising: (x − mean)/sd with the training rows' weighted mean and sd, divisor n.
//!
//! Cost: O(nk). Invariant: a column that was constant in training maps to exactly 0.

use std::sync::Arc;

use core_linalg::{Marginals, MatRef, Matrix, Sample, expect_length};
use serde::Serialize;

use super::{Mapping, Transform, check_overflow};
use crate::{Dataset, Error, Kind, Schema, Term};

/// Gives every column mean 0 and standard deviation 1. The penalised models do this themselves.
///
/// ```
/// use risk::prelude::*;
///
/// let data = Dataset::unlabelled(Matrix::from_columns(&[[10.0, 30.0]]))?;
/// assert_eq!(Standardize.learn(&data)?.apply(data.x())?.values(), [-1.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standardize;

/// The training means and standard deviations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standardization {
    schema: Arc<Schema>,
    means: Vec<f64>,
    sds: Vec<f64>,
}

core_linalg::checked_deserialize!(Standardization { schema, means, sds });
crate::mapping_kind!("standardization", Standardization);

impl Transform for Standardize {
    type Mapping = Standardization;

    fn learn(&self, data: &Dataset<'_>) -> Result<Standardization, Error> {
        let marginals = Marginals::of(data.unlabelled_rows()?)
            .map_err(|failure| data.schema().explain(failure))?;
        let (means, sds) = (0..data.ncols())
            .map(|j| (marginals.mean(j), marginals.sd(j)))
            .unzip();
        Ok(Standardization {
            schema: Arc::clone(data.schema()),
            means,
            sds,
        })
    }
}

impl Standardization {
    /// Each column's mean.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Each column's standard deviation; 0 for a constant one.
    pub fn sds(&self) -> &[f64] {
        &self.sds
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("means", self.means.len(), self.schema.width())?;
        expect_length("standard deviations", self.sds.len(), self.schema.width())
    }
}

impl Mapping for Standardization {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// A categorical term's columns are no longer 0 and 1, so they become a plain group.
    fn output(&self) -> Arc<Schema> {
        let convert = |(index, term): (usize, &Term)| match term.kind {
            Kind::Categorical { .. } => {
                let columns = self.schema.columns()[self.schema.columns_of(index)].to_vec();
                Term {
                    name: term.name.clone(),
                    kind: Kind::Group { columns },
                }
            }
            _ => term.clone(),
        };
        Arc::new(
            self.schema.with_terms(
                self.schema
                    .terms()
                    .iter()
                    .enumerate()
                    .map(convert)
                    .collect(),
            ),
        )
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        let rows = Sample::new(x, None, None);
        let standardized = Matrix::fill_columns(x.nrows(), x.ncols(), |j, column| {
            if self.sds[j] > 0.0 {
                rows.read_column(j, column);
                column
                    .iter_mut()
                    .for_each(|value| *value = (*value - self.means[j]) / self.sds[j]);
            }
        });
        check_overflow(standardized, || self.output())
    }

    fn describe(&self) -> Option<String> {
        Some(
            "The predictors are standardised by the training rows' means and standard deviations."
                .to_owned(),
        )
    }
}
