//! The standard errors of least squares, where they are not the classical ones.
//!
//! Cost: a few passes, O(nk), and O(nk²) for HC1 and HC3. Invariant: the estimates do not change.

use core_linalg::{Matrix, StdErrors};
use risk::authoring::{Allowance, allow_for_dependence, are_sampling_weights, requested_errors};
use risk::{Dataset, Error, Robust};

use super::OlsModel;
use crate::leave_one_out::{deleted_residuals, observation_share};

impl OlsModel {
    /// With `robust` errors, or those that the data's clusterings ask for. `nested` degrees of freedom are not counted against them.
    pub(super) fn with_requested_errors(
        mut self,
        data: &Dataset<'_>,
        robust: Option<Robust>,
        nested: usize,
    ) -> Result<Self, Error> {
        let parameters = data.observations() - self.checked_df()? - nested as f64;
        let residuals = self.residuals(data)?;
        let requested = requested_errors(data, robust, 1, parameters, &|of_row, count| {
            self.influences(data, &residuals, of_row, count)
        })?;
        if let Some((dependence, mut errors)) = requested {
            self.dependence = dependence;
            self.std_errors = errors.pop();
        } else if let Some(robust) = robust {
            self.std_errors = Some(self.errors_by_row(data, &residuals, robust)?);
            self.robust = Some(robust);
        }
        self.weight_unit = self
            .weight_unit
            .filter(|_| !has_sampling_weights(data, &residuals));
        Ok(self)
    }

    /// With the errors that the rows' weights, dates and groups call for.
    pub(super) fn with_errors_to_suit(mut self, data: &Dataset<'_>) -> Result<Self, Error> {
        if !data.has_times_or_groups() && !data.weights_are_relative() {
            return Ok(self);
        }
        let residuals = self.residuals(data)?;
        if has_sampling_weights(data, &residuals) {
            // HC3 needs every leverage to be known, and under 1.
            let has_leverages = self.absorbed == 0
                && crate::leave_one_out::indispensable_rows(data, &self.hat_values(data)?)
                    .is_empty();
            let robust = if has_leverages {
                Robust::Hc3
            } else {
                Robust::Hc1
            };
            self.std_errors = Some(self.errors_by_row(data, &residuals, robust)?);
            self.dependence = Allowance::for_sampling_weights(robust).into();
            self.weight_unit = None;
        }
        let (dependence, mut errors) =
            allow_for_dependence(data, &[self.reported_errors()?], &|of_row, count| {
                self.influences(data, &residuals, of_row, count)
            })?;
        if dependence.changes_errors() {
            self.std_errors = errors.pop();
        }
        self.dependence = self.dependence.then(dependence);
        Ok(self)
    }

    fn errors_by_row(
        &self,
        data: &Dataset<'_>,
        residuals: &[f64],
        robust: Robust,
    ) -> Result<StdErrors, Error> {
        let inflation = (data.observations() / self.checked_df()?).sqrt();
        let mut scores = if robust == Robust::Hc3 {
            deleted_residuals(
                data,
                residuals.to_vec(),
                &self.hat_values(data)?,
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
        self.inverse
            .sandwich_errors(data.regression_rows()?, &scores)
            .map_err(|failure| data.schema().explain(failure))
    }

    fn influences(
        &self,
        data: &Dataset<'_>,
        residuals: &[f64],
        cluster_of_row: &[u32],
        clusters: usize,
    ) -> Result<Matrix, Error> {
        let scores: Vec<f64> = residuals
            .iter()
            .enumerate()
            .map(|(row, residual)| data.weight(row) * residual)
            .collect();
        let sums =
            self.inverse
                .cluster_sums(data.unlabelled_rows()?, &scores, cluster_of_row, clusters);
        Ok(self.inverse.coefficients(
            sums.map_err(|failure| data.schema().explain(failure))?
                .as_ref(),
        ))
    }
}

fn has_sampling_weights(data: &Dataset<'_>, residuals: &[f64]) -> bool {
    are_sampling_weights(data, |row| data.weight(row) * residuals[row].powi(2))
}
