//! Data with categorical terms of many levels, taken as codes.
//!
//! Invariant: codes and 0/1 columns give the same forecasts, to the bit.

use core_linalg::{Layout, LinearPredictor, Sample};
use risk::authoring::{fits_by_codes, layout};
use risk::{Dataset, Equation, Error, Forecast, Predictors};

/// A dataset's rows, with each categorical term as one code a row.
pub(crate) struct CodedRows<'a> {
    pub layout: Layout,
    codes: Predictors<'a>,
    y: &'a [f64],
    weights: Option<&'a [f64]>,
}

impl<'a> CodedRows<'a> {
    /// `None` unless the data have so many levels that a fit should take them as codes.
    pub fn of(data: &'a Dataset<'_>) -> Result<Option<Self>, Error> {
        let layout = layout(data.schema());
        if !fits_by_codes(data, &layout)? {
            return Ok(None);
        }
        Ok(Some(Self {
            layout,
            codes: data.codes()?,
            y: data.y()?,
            weights: data.weights(),
        }))
    }

    pub fn sample(&self) -> Sample<'_> {
        Sample::new(self.codes.view(), Some(self.y), self.weights)
    }

    pub fn predict(&self, predictor: &LinearPredictor, rows: &[usize]) -> Vec<f64> {
        predictor.predict_codes(&self.layout, self.sample().with_rows(rows))
    }

    /// The predictor's weighted squared error on these rows.
    pub fn squared_error(&self, predictor: &LinearPredictor, rows: &[usize]) -> f64 {
        let weights = self.sample().with_rows(rows).weights();
        let errors = self
            .predict(predictor, rows)
            .into_iter()
            .zip(rows)
            .map(|(fitted, &row)| self.y[row] - fitted);
        errors
            .zip(weights)
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(error, weight)| weight * error * error)
            .sum()
    }
}

/// The equation's value at each row of `data`, without laying out 0/1 columns that the data do not hold.
pub(crate) fn forecast_for(equation: &Equation, data: &Dataset<'_>) -> Result<Forecast, Error> {
    if !data.is_streamed() {
        return equation.evaluate(data.try_x()?);
    }
    data.check_no_missing()?;
    let layout = layout(equation.schema());
    Forecast::by_codes(equation.schema(), data, |codes| {
        Forecast::from_values(
            equation
                .predictor()
                .predict_codes(&layout, Sample::new(codes, None, None)),
        )
    })
}
