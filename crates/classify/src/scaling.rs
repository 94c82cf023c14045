//! The standardising that distance-based methods do by default.
//!
//! (x − mean)/sd, with the training rows' figures. Cost: O(nk). Invariant: they are kept even where they are not applied.

use std::sync::Arc;

use core_linalg::{LinearPredictor, MatRef, Matrix, expect_length, hash_number};
use risk::{
    Coefficient, Dataset, Error, INTERCEPT, Mapping, Schema, Standardization, Standardize,
    Transform,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scaling {
    moments: Standardization,
    standardize: bool,
}

impl Scaling {
    pub fn learn(data: &Dataset<'_>, standardize: bool) -> Result<Self, Error> {
        Ok(Self {
            moments: Standardize.learn(data)?,
            standardize,
        })
    }

    pub fn schema(&self) -> &Arc<Schema> {
        self.moments.input()
    }

    pub fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        if self.standardize {
            self.moments.apply(x)
        } else {
            self.schema().check(x).map(|()| Matrix::from_view(x))
        }
    }

    /// A hash of a row that no change of its columns' units or offsets alters.
    pub fn hash_of(&self, x: MatRef<'_, f64>, row: usize) -> u64 {
        let columns = x
            .row(row)
            .iter()
            .zip(self.moments.means().iter().zip(self.moments.sds()));
        let steps = columns
            .filter(|(_, (_, sd))| **sd > 0.0)
            .map(|(value, (mean, sd))| ((value - mean) / sd * 64.0).round());
        steps.fold(0, hash_number)
    }

    /// The sum of the columns' variances once scaled.
    pub fn total_variance(&self) -> f64 {
        self.moments
            .sds()
            .iter()
            .map(|&sd| {
                if self.standardize {
                    f64::from(sd > 0.0)
                } else {
                    sd * sd
                }
            })
            .sum()
    }

    /// A function of the scaled columns, in the original units.
    pub fn coefficients(&self, predictor: &LinearPredictor) -> Vec<Coefficient> {
        let row = |term: &str, estimate| Coefficient {
            term: term.to_owned(),
            estimate: Some(estimate),
            ..Coefficient::default()
        };
        let mut rows = vec![row(INTERCEPT, predictor.intercept())];
        for (j, scaled) in predictor.slopes().into_iter().enumerate() {
            let mean = self.moments.means()[j];
            let sd = self.moments.sds()[j];
            let is_scaled = self.standardize && sd > 0.0;
            let centre = if is_scaled { mean } else { 0.0 };
            let slope = if is_scaled { scaled / sd } else { scaled };
            rows[0].estimate = rows[0].estimate.map(|intercept| intercept - slope * centre);
            rows.push(Coefficient {
                standardized: Some(slope * sd),
                ..row(&self.schema().columns()[j], slope)
            });
        }
        rows
    }

    pub fn note(&self) -> Option<String> {
        self.moments.describe().filter(|_| self.standardize)
    }

    pub fn check_width(&self, width: usize) -> Result<(), String> {
        expect_length("columns", width, self.schema().width())
    }
}
