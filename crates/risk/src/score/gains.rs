//! Each model's loss, its gain on a baseline and its Clark–West terms, summed so as to give [`mean_over_time`] of rows in partitions.
//!
//! Dated or grouped rows are summed by date or group. For independent rows, Σc(v − v̄)² comes from Σc, Σcv and Σcv², where c is a row's
//! count or its squared relative weight.

use core_linalg::add_scaled;
use serde::{Deserialize, Serialize};

use super::{Estimate, clark_west_terms, error_without_skill, mean_over_time};
use crate::parts::{Label, Part, Sums};
use crate::{Dataset, Error, Matrix, Metric};

/// The sums start with the weight, Σc and the observations, and go on with Σwv, Σcv and Σcv² for each value v.
const SUMS: usize = 3;
/// A model's values are its loss, its gain and its Clark–West terms.
const VALUES: usize = 3;

/// How some models did against one of them, over time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gains {
    sums: Sums<u64>,
    are_independent: bool,
    /// For each model, the square of [`error_without_skill`] times the weight, at a variance of 1.
    floors: Vec<f64>,
}

impl Gains {
    /// Those of one forecaster's rows.
    pub(super) fn of(part: &Part, metric: Metric, baseline: usize) -> Result<Self, Error> {
        let data = &part.data;
        let classes = data.schema().classes().len();
        let losses = |model: usize| {
            metric.by_row(
                &part.forecasts[model].clone().with_probabilities(classes),
                data,
            )
        };
        let baseline_losses = losses(baseline)?;
        let baseline = &part.forecasts[baseline];
        let mut values = Vec::new();
        let mut floors = Vec::new();
        for (model, forecast) in part.forecasts.iter().enumerate() {
            let own = losses(model)?;
            let gains = baseline_losses
                .iter()
                .zip(&own)
                .map(|(baseline, own)| baseline - own)
                .collect();
            values.extend([own, gains, clark_west_terms(forecast, baseline, data)?]);
            let weight = data.total_weight();
            floors.push(if weight > 0.0 {
                (weight * error_without_skill(forecast, baseline, data, 1.0)).powi(2)
            } else {
                0.0
            });
        }

        let units = part.keys(&Label::Time).or_else(|| part.keys(&Label::Group));
        let are_independent = units.is_none();
        let sums = Sums::by_key(
            &units.unwrap_or_else(|| vec![0; part.nrows()]),
            SUMS * (1 + values.len()),
            |row, sums| {
                let weight = data.weight(row);
                let share = if data.weights_are_relative() {
                    weight * weight
                } else {
                    weight
                };
                let of_values = values
                    .iter()
                    .map(|values| values[row])
                    .flat_map(|value| [weight * value, share * value, share * value * value]);
                let terms = [weight, share, data.copies(row)]
                    .into_iter()
                    .chain(of_values);
                sums.iter_mut()
                    .zip(terms)
                    .for_each(|(sum, term)| *sum += term);
            },
        );
        Ok(Self {
            sums,
            are_independent,
            floors,
        })
    }

    pub(super) fn merge(mut self, other: Self) -> Result<Self, Error> {
        add_scaled(&mut self.floors, 1.0, &other.floors);
        Ok(Self {
            sums: self.sums.merge(other.sums)?,
            ..self
        })
    }

    /// A model's mean loss.
    pub fn loss(&self, model: usize, lags: usize) -> Option<Estimate> {
        self.mean(VALUES * model, lags)
    }

    /// The baseline's loss less the model's.
    pub fn gain(&self, model: usize, lags: usize) -> Option<Estimate> {
        self.mean(VALUES * model + 1, lags)
    }

    /// The mean of its [`clark_west_terms`].
    pub fn clark_west(&self, model: usize, lags: usize) -> Option<Estimate> {
        self.mean(VALUES * model + 2, lags)
    }

    /// Its [`error_without_skill`]. For classes, the variance must be 1.
    pub fn error_without_skill(&self, model: usize, variance: f64) -> f64 {
        (variance * self.floors[model]).sqrt() / self.sums.column(0).iter().sum::<f64>()
    }

    /// The number of dates or groups, unless the rows are independent.
    pub fn units(&self) -> Option<usize> {
        (!self.are_independent).then(|| self.sums.keys().len())
    }

    fn mean(&self, value: usize, lags: usize) -> Option<Estimate> {
        let first = SUMS * (1 + value);
        if self.are_independent {
            let sums = self.sums.of(0);
            let (&[weight, share, count], &[total, cross, squares]) =
                (sums.first_chunk()?, sums[first..].first_chunk()?);
            let mean = total / weight;
            let variance = (squares - 2.0 * mean * cross + mean * mean * share).max(0.0) * count
                / (count - 1.0);
            return (count > 1.0).then(|| Estimate {
                mean,
                std_error: variance.sqrt() / weight,
            });
        }
        let weights = self.sums.column(0);
        let mean = |(total, &weight): (f64, &f64)| if weight > 0.0 { total / weight } else { 0.0 };
        let means: Vec<f64> = self
            .sums
            .column(first)
            .into_iter()
            .zip(&weights)
            .map(mean)
            .collect();
        let units = Dataset::unlabelled(Matrix::zeros(means.len(), 0))
            .ok()?
            .with_weights(&weights)
            .ok()?;
        mean_over_time(&means, &units, lags)
    }
}
