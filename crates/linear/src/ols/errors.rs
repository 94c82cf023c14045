//! The standard errors of least squares, where they are not the classical ones.
//!
//! Cost: a few passes, O(nk), and O(nk²) for HC1 and HC3. Invariant: the estimates do not change.

use core_linalg::{Matrix, StdErrors};
use risk::authoring::{
    Allowance, InMemory, Residuals, RowScores, Sandwich, are_sampling_weights, typetag,
};
use risk::{Dataset, Error, Robust};
use serde::{Deserialize, Serialize};

use super::OlsModel;
use crate::leave_one_out::{deleted_residuals, observation_share};

impl OlsModel {
    /// With `robust` errors, or those that the rows' clusterings ask for. `nested` degrees of freedom are not counted against them.
    pub(super) fn with_requested_errors(
        mut self,
        residuals: &impl Residuals,
        robust: Option<Robust>,
        nested: usize,
    ) -> Result<Self, Error> {
        let df = self.checked_df()?;
        let parameters = self.observations - df - nested as f64;
        if let Some((dependence, mut errors)) = residuals.requested_errors(robust, 1, parameters)? {
            self.dependence = dependence;
            self.std_errors = errors.pop();
        } else if let Some(robust) = robust {
            self.std_errors = residuals.errors_by_row(robust, df)?.pop();
            self.robust = Some(robust);
        }
        if residuals.has_sampling_weights()? {
            self.weight_unit = None;
        }
        Ok(self)
    }

    /// With the errors that the rows' weights, dates and groups call for.
    pub(super) fn with_errors_to_suit(mut self, residuals: &impl Residuals) -> Result<Self, Error> {
        if residuals.has_sampling_weights()? {
            let df = self.checked_df()?;
            let by_row = |robust| Ok((robust, residuals.errors_by_row(robust, df)?));
            // HC3 needs every leverage to be known, and under 1.
            let (robust, mut errors) = match (self.absorbed == 0).then(|| by_row(Robust::Hc3)) {
                None | Some(Err(Error::FullLeverage { .. })) => by_row(Robust::Hc1)?,
                Some(found) => found?,
            };
            self.std_errors = errors.pop();
            self.dependence = Allowance::for_sampling_weights(robust).into();
            self.weight_unit = None;
        }
        let (dependence, mut errors) =
            residuals.allow_for_dependence(&[self.reported_errors()?])?;
        if dependence.changes_errors() {
            self.std_errors = errors.pop();
        }
        self.dependence = self.dependence.then(dependence);
        Ok(self)
    }
}

/// A fit, as the workers of a cluster need it.
#[derive(Serialize, Deserialize)]
pub(super) struct Scoring(pub OlsModel);

#[typetag::serde(name = "ols")]
impl RowScores for Scoring {
    fn scores(&self, data: &Dataset<'_>) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let rows = OfRows::new(&self.0, data)?;
        Ok((
            rows.scores(),
            (0..data.nrows()).map(|row| data.weight(row)).collect(),
        ))
    }
}

/// The residuals of rows in memory.
pub(super) struct OfRows<'a> {
    model: &'a OlsModel,
    data: &'a Dataset<'a>,
    residuals: Vec<f64>,
}

impl<'a> OfRows<'a> {
    pub fn new(model: &'a OlsModel, data: &'a Dataset<'a>) -> Result<Self, Error> {
        Ok(Self {
            model,
            data,
            residuals: model.residuals(data)?,
        })
    }

    fn scores(&self) -> Vec<f64> {
        self.residuals
            .iter()
            .enumerate()
            .map(|(row, residual)| self.data.weight(row) * residual)
            .collect()
    }

    fn squared(&self, row: usize) -> f64 {
        self.data.weight(row) * self.residuals[row].powi(2)
    }

    fn influences(&self, cluster_of_row: &[u32], clusters: usize) -> Result<Matrix, Error> {
        let inverse = &self.model.inverse;
        let sums = inverse.cluster_sums(
            self.data.unlabelled_rows()?,
            &self.scores(),
            cluster_of_row,
            clusters,
        );
        Ok(inverse.coefficients(
            sums.map_err(|failure| self.data.schema().explain(failure))?
                .as_ref(),
        ))
    }
}

impl Residuals for OfRows<'_> {
    fn with_sandwich<T>(&self, work: impl FnOnce(&dyn Sandwich) -> T) -> T {
        work(&InMemory {
            data: self.data,
            influences: &|of_row, count| self.influences(of_row, count),
        })
    }

    fn errors_by_row(&self, robust: Robust, residual_df: f64) -> Result<Vec<StdErrors>, Error> {
        let Self {
            model,
            data,
            residuals,
        } = self;
        let inflation = (data.observations() / residual_df).sqrt();
        let mut scores = if robust == Robust::Hc3 {
            deleted_residuals(
                data,
                residuals.clone(),
                &model.hat_values(data)?,
                ("HC3", "use HC1, or drop that row"),
            )?
        } else {
            residuals
                .iter()
                .map(|residual| residual * inflation)
                .collect()
        };
        // A row's copies err independently, whereas a relative weight multiplies one error.
        for (row, score) in scores.iter_mut().enumerate() {
            *score *= data.weight(row) * observation_share(data, row).sqrt();
        }
        let errors = model
            .inverse
            .sandwich_errors(data.regression_rows()?, &scores);
        Ok(vec![
            errors.map_err(|failure| data.schema().explain(failure))?,
        ])
    }

    fn has_sampling_weights(&self) -> Result<bool, Error> {
        are_sampling_weights(self.data, |row| self.squared(row))
    }

    fn pearson(&self) -> Result<f64, Error> {
        Ok((0..self.data.nrows()).map(|row| self.squared(row)).sum())
    }
}
