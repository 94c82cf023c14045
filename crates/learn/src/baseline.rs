//! The model that ignores its predictors: the mean, or the classes' shares.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, expect_length};
use serde::Serialize;

use crate::parts::{Parts, Path, Side};
use crate::{
    Dataset, Error, Forecast, Learner, Model, Schema, Setting, Statistic, Summary, Tunable,
};

/// What any other learner must beat.
///
/// ```
/// use risk::prelude::*;
///
/// let data = Dataset::new(Matrix::zeros(3, 0), &[1.0, 2.0, 6.0])?;
/// assert_eq!(cross_validate(&Baseline, &data, &LeaveOneOut)?.forecast.values, [4.0, 3.5, 1.5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Baseline;

/// The training mean, or each class's training share.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BaselineModel {
    schema: Arc<Schema>,
    means: Vec<f64>,
}

core_linalg::checked_deserialize!(BaselineModel { schema, means });
crate::model_kind!("baseline", BaselineModel);

impl Learner for Baseline {
    type Model = BaselineModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<BaselineModel, Error> {
        let mean = data.response_mean()?;
        let shares = |weights: Vec<f64>| {
            weights
                .iter()
                .map(|weight| weight / weights.iter().sum::<f64>())
                .collect()
        };
        Ok(BaselineModel {
            schema: Arc::clone(data.schema()),
            means: data.class_weights().map_or(vec![mean], shares),
        })
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<BaselineModel>>, Error> {
        let fit = |side: &Side| {
            let totals = parts.select(&side.train).totals()?;
            Ok(Path::of(BaselineModel {
                schema: Arc::clone(parts.schema()),
                means: totals.means()?,
            }))
        };
        sides.iter().map(fit).collect()
    }
}

impl Tunable for Baseline {}

impl BaselineModel {
    fn forecast_rows(&self, rows: usize) -> Result<Forecast, Error> {
        Forecast::from_outputs(
            Matrix::from_fn(rows, self.means.len(), |_, output| self.means[output]),
            self.schema.classes().len(),
        )
    }

    fn validate(&self) -> Result<(), String> {
        expect_length(
            "means",
            self.means.len(),
            self.schema.classes().len().max(1),
        )?;
        let are_shares = self.schema.classes().is_empty()
            || self.means.iter().all(|share| (0.0..=1.0).contains(share));
        if are_shares {
            Ok(())
        } else {
            Err("a class's share is not between 0 and 1".to_owned())
        }
    }
}

impl Model for BaselineModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema.check(x)?;
        self.forecast_rows(x.nrows())
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        Error::check_shape("columns", self.schema.width(), data.ncols())?;
        self.forecast_rows(data.nrows())
    }

    fn accepts_missing(&self) -> bool {
        true
    }

    fn summary(&self) -> Summary {
        let (title, mean) = match self.schema.classes() {
            [] => (
                "The training mean",
                Some(Statistic::new("mean", "mean", self.means[0])),
            ),
            _ => ("The commonest class", None),
        };
        Summary {
            title: title.to_owned(),
            statistics: mean.into_iter().collect(),
            ..Summary::default()
        }
    }
}
