//! Whether a forecast knows anything that a baseline does not, allowing for rows that share their errors.
//!
//! Values are averaged within each time, and the standard error of their mean is Newey and West's:
//! √[(γ₀ + 2Σ(1 − l/(L + 1))γₗ)/n]. Cost: O(n log n). Invariant: with no lags and no times it is the usual sd/√n.

use super::check_forecast;
use crate::long_run::bartlett_variance;
use crate::{Dataset, Error, Forecast};
use learn::labels::number_in_order;

/// A mean and its standard error.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error.
    pub std_error: f64,
}

impl Estimate {
    /// From independent repeats, of which there must be two.
    pub fn of(repeats: &[f64]) -> Option<Self> {
        let (mean, sd) = super::mean_and_sd(repeats)?;
        Some(Self {
            mean,
            std_error: sd? / (repeats.len() as f64).sqrt(),
        })
    }
}

/// The weighted mean of a value for each row, with a standard error that allows for dependence within a time or group, and
/// over `lags` times or rows. `None` if there are not two of those.
///
/// # Panics
/// If there is not one value for each row.
pub fn mean_over_time(values: &[f64], data: &Dataset<'_>, lags: usize) -> Option<Estimate> {
    assert_eq!(values.len(), data.nrows());
    let unit_of_row = match (data.times(), data.groups()) {
        (Some(times), _) => number_in_order(times).0,
        (None, Some(groups)) if lags == 0 => number_in_order(groups).0,
        _ => (0..values.len()).collect(),
    };
    let mean = super::weighted_mean(values, data.weights())?;
    let mut totals = vec![0.0; unit_of_row.iter().max()? + 1];
    let mut weights = totals.clone();
    // Counted copies are separate observations, so a row's sum over them varies as √count.
    let is_counted = totals.len() == values.len() && lags == 0 && !data.weights_are_relative();
    for (row, &unit) in unit_of_row.iter().enumerate() {
        totals[unit] += (values[row] - mean)
            * if is_counted {
                data.weight(row).sqrt()
            } else {
                data.weight(row)
            };
        weights[unit] += data.weight(row);
    }
    let units = if is_counted {
        data.observations()
    } else {
        weights.iter().filter(|&&weight| weight > 0.0).count() as f64
    };
    let lags = lags.min(totals.len() - 1);
    let variance = bartlett_variance(&totals, lags) * units / (units - 1.0);
    (units > 1.0).then(|| Estimate {
        mean,
        std_error: variance.sqrt() / weights.iter().sum::<f64>(),
    })
}

/// For each row, (ŷ − baseline)(y − baseline); for classes, summed over their probabilities. This is half of
/// Clark and West's (2007) adjusted loss differential, whose mean is positive when the forecast has information.
///
/// # Errors
/// [`Error::Shape`].
pub fn clark_west_terms(
    forecast: &Forecast,
    baseline: &Forecast,
    data: &Dataset<'_>,
) -> Result<Vec<f64>, Error> {
    check_forecast(forecast, data)?;
    check_forecast(baseline, data)?;
    let y = data.y()?;
    let classes = data.schema().classes().len();
    let of_class = |row: usize, class: usize| {
        let expected = baseline.probability(row, class);
        (forecast.probability(row, class) - expected)
            * (f64::from(y[row] as usize == class) - expected)
    };
    let of_row = |row: usize| match classes {
        0 => (forecast.values[row] - baseline.values[row]) * (y[row] - baseline.values[row]),
        _ => (0..classes).map(|class| of_class(row, class)).sum(),
    };
    Ok((0..y.len()).map(of_row).collect())
}

/// The standard error that the mean of [`clark_west_terms`] would have on independent rows if the baseline were the truth. Rows that
/// happen to lack a rare class, or a rare large number, would show far less. For a number, `variance` is that about the baseline.
pub fn error_without_skill(
    forecast: &Forecast,
    baseline: &Forecast,
    data: &Dataset<'_>,
    variance: f64,
) -> f64 {
    let classes = data.schema().classes().len();
    let of_row = |row: usize| {
        let moment = |power: i32| -> f64 {
            let term = |class: usize| {
                baseline.probability(row, class)
                    * (forecast.probability(row, class) - baseline.probability(row, class))
                        .powi(power)
            };
            (0..classes).map(term).sum()
        };
        let of_term = if classes == 0 {
            variance * (forecast.values[row] - baseline.values[row]).powi(2)
        } else {
            moment(2) - moment(1).powi(2)
        };
        of_term * data.weight(row).powi(2) / data.copies(row)
    };
    (0..data.nrows())
        .filter(|&row| data.weight(row) > 0.0)
        .map(of_row)
        .sum::<f64>()
        .sqrt()
        / data.total_weight()
}
