//! Datasets, splitters, scores, transforms and tuning, with a learner simple enough to check by hand.

mod datasets;
mod safe_default;
mod scores;
mod splitters;
mod transforms;
mod tuning;

use std::sync::Arc;

use risk::prelude::*;
use risk::{Forecast, Summary};

/// Predicts this share of the training mean, plus the first column if there is one.
#[derive(Clone, Copy)]
struct ScaledMean(f64);

struct Constant(Arc<Schema>, f64);

impl Learner for ScaledMean {
    type Model = Constant;

    fn fit(&self, data: &Dataset<'_>) -> Result<Constant, Error> {
        data.regression_sample()?;
        Ok(Constant(
            Arc::clone(data.schema()),
            self.0 * data.response_mean()?,
        ))
    }
}

impl Tunable for ScaledMean {}

impl Model for Constant {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.0.check(x)?;
        Forecast::from_values(
            x.row_iter()
                .map(|row| self.1 + row.iter().next().unwrap_or(&0.0))
                .collect(),
        )
    }

    fn summary(&self) -> Summary {
        Summary::default()
    }
}

/// A response without predictors.
fn outcomes(y: &[f64]) -> Dataset<'static> {
    Dataset::new(Matrix::zeros(y.len(), 0), y).unwrap()
}

fn blank(rows: usize) -> Dataset<'static> {
    outcomes(&vec![0.0; rows])
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-12 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}
