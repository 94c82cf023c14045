//! Fama and MacBeth's regression: least squares on the rows of each date, and the mean of those dates' coefficients.
//!
//! A coefficient's standard error is that of a mean over time. Cost: O(nk²), and O(k³) a date.
//! Invariant: a date counts the same however many rows it has.

use std::sync::Arc;

use core_linalg::{LinearPredictor, Marginals, expect_length};
use rayon::prelude::*;
use risk::authoring::{ColumnFacts, WaldTest};
use risk::{
    CrossSections, Dataset, Equation, Error, Forecast, Inference, Learner, MatRef, Matrix,
    MeanTest, Model, Schema, ShortHistory, Statistic, Summary, Tunable, label_horizon,
    mean_over_time,
};
use serde::{Deserialize, Serialize};

use crate::as_equation::linear_model;
use crate::training::{Needs, TrainingSet};

/// The mean of each date's least-squares coefficients. A date with no more rows than coefficients is left out, and so is a slope at a
/// date where its column is constant or aliased.
///
/// ```
/// use linear::prelude::*;
///
/// let x = Matrix::from_columns(&[[0.0, 1.0, 2.0, 0.0, 1.0, 2.0]]);
/// let data = Dataset::new(&x, &[0.0, 1.0, 2.0, 5.0, 8.0, 11.0])?.with_times(&[1, 1, 1, 2, 2, 2])?;
/// assert!((FamaMacBeth::default().fit(&data)?.slopes()[0] - 2.0).abs() < 1e-12); // the mean of 1 and 3
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FamaMacBeth {
    lags: Option<usize>,
}

impl FamaMacBeth {
    /// Gives Newey–West errors with this many lags, and tests on one degree of freedom fewer than there are dates. With 0 they are
    /// sd/√T. Otherwise the errors are a [`MeanTest`]'s, which allows for the labels' overlap.
    pub fn lags(self, lags: usize) -> Self {
        Self { lags: Some(lags) }
    }

    fn test(
        &self,
        series: &[f64],
        horizon: usize,
    ) -> Result<Result<MeanTest, ShortHistory>, Error> {
        let Some(lags) = self.lags else {
            return Ok(MeanTest::of(series, horizon));
        };
        let estimate = mean_over_time(
            series,
            &Dataset::new(Matrix::zeros(series.len(), 0), series)?,
            lags,
        );
        let test = estimate.map(|estimate| MeanTest {
            mean: estimate.mean,
            std_error: estimate.std_error,
            df: series.len() - 1,
        });
        Ok(test.ok_or(ShortHistory {
            dates: series.len(),
            horizon: 1,
        }))
    }
}

/// One date's intercept and slopes, and its R².
type DateFit = (Vec<Option<f64>>, Option<f64>);

fn fit_date(data: &Dataset<'_>) -> Result<Option<DateFit>, Error> {
    let fit = match TrainingSet::of(data, Needs::CROSS_PRODUCTS)?.least_squares(true) {
        Err(Error::Underdetermined { .. } | Error::Empty) => return Ok(None),
        fit => fit?,
    };
    let slopes = fit.predictor.slopes();
    let mut coefficients = vec![None; slopes.len() + 1];
    coefficients[0] = Some(fit.intercept);
    fit.inverse
        .columns()
        .iter()
        .for_each(|&j| coefficients[j + 1] = Some(slopes[j]));
    let r_squared = Some(1.0 - fit.rss / fit.marginals.norm(slopes.len(), true).powi(2))
        .filter(|share| share.is_finite());
    Ok((fit.marginals.rows() > fit.inverse.rank()).then_some((coefficients, r_squared)))
}

impl Learner for FamaMacBeth {
    type Model = FamaMacBethModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<FamaMacBethModel, Error> {
        let dates = CrossSections::of(data)?;
        let marginals = Marginals::of(data.regression_rows()?)
            .map_err(|failure| data.schema().explain(failure))?;
        // Each date's rows are picked out, so a file is read once and not for every date.
        data.codes()?;
        let fits = (0..dates.count())
            .into_par_iter()
            .map(|date| data.on_rows(dates.rows(date), fit_date));
        let fits: Vec<DateFit> = fits
            .collect::<Vec<_>>()
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?;
        if fits.is_empty() {
            return Err(Error::Lacks {
                what: "date with more rows than coefficients",
                remedy: "Fama–MacBeth is for a panel; use fewer predictors, or fit ols",
            });
        }
        if let Some(lags) = self.lags.filter(|&lags| lags >= fits.len()) {
            return Err(Error::parameter(
                "lags",
                lags,
                format!("under the number of dates, which is {}", fits.len()),
            ));
        }
        let horizon = label_horizon(data)?.unwrap_or(1);
        let mut means = Vec::new();
        let mut tests = Vec::new();
        for j in 0..=data.ncols() {
            let series: Vec<f64> = fits
                .iter()
                .filter_map(|(coefficients, _)| coefficients[j])
                .collect();
            means.push(series.iter().sum::<f64>() / series.len().max(1) as f64);
            tests.push(match series[..] {
                [] => Tested::NeverEstimated,
                _ => self
                    .test(&series, horizon)?
                    .map_or_else(Tested::TooShort, |test| {
                        Tested::Error(test.std_error, test.df)
                    }),
            });
        }
        let predictor = LinearPredictor::new(
            data.ncols(),
            means[0],
            (0..data.ncols()).map(|j| (j, 0.0, means[j + 1])),
        );
        let shares: Vec<f64> = fits
            .iter()
            .filter_map(|(_, r_squared)| *r_squared)
            .collect();
        Ok(FamaMacBethModel {
            equation: Equation::new(
                Arc::new(ColumnFacts::new(data.schema(), &marginals, true)),
                predictor,
                Some(means[0]),
            )?,
            tests,
            lags: self.lags,
            dates: fits.len(),
            skipped_dates: dates.count() - fits.len(),
            mean_r_squared: risk::authoring::means::weighted_mean(&shares, None),
        })
    }
}

impl Tunable for FamaMacBeth {}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tested {
    /// A standard error, and its degrees of freedom.
    Error(f64, usize),
    TooShort(ShortHistory),
    NeverEstimated,
}

/// A fitted Fama–MacBeth regression. It dereferences to its [`Equation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FamaMacBethModel {
    equation: Equation,
    /// The intercept's, and then each slope's.
    tests: Vec<Tested>,
    lags: Option<usize>,
    dates: usize,
    skipped_dates: usize,
    mean_r_squared: Option<f64>,
}

core_linalg::checked_deserialize!(FamaMacBethModel {
    equation,
    tests,
    lags,
    dates,
    skipped_dates,
    mean_r_squared
});
linear_model!("fama_macbeth", FamaMacBethModel);

impl FamaMacBethModel {
    fn validate(&self) -> Result<(), String> {
        expect_length(
            "tests",
            self.tests.len(),
            self.equation.schema().width() + 1,
        )
    }
}

impl Model for FamaMacBethModel {
    fn schema(&self) -> &Schema {
        self.equation.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.equation.evaluate(x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        crate::levels::forecast_for(&self.equation, data)
    }

    fn summary(&self) -> Summary {
        let method = self.lags.map_or_else(
            || "equal-weighted cosine estimates over time".to_owned(),
            |lags| format!("Newey–West, with {lags} lags"),
        );
        let mut summary = Summary {
            title: format!("Fama–MacBeth regression; its standard errors are {method}"),
            coefficients: self.equation.coefficients(),
            statistics: vec![
                Statistic::new("dates", "dates", self.dates as f64),
                Statistic::new("mean_r_squared", "mean R²", self.mean_r_squared),
            ],
            allows_for_dependence: true,
            ..Summary::default()
        };
        let mut left_out = Vec::new();
        for (row, test) in summary.coefficients.iter_mut().zip(&self.tests) {
            row.inference = Some(Inference::default());
            match *test {
                Tested::Error(error, df) => {
                    row.inference = row
                        .estimate
                        .map(|mean| WaldTest::new(df.max(1) as f64).infer(mean, error))
                }
                Tested::TooShort(short) => summary.untested = Some(short.to_string()),
                Tested::NeverEstimated => {
                    (row.estimate, row.standardized) = (None, None);
                    left_out.push(row.term.clone());
                }
            }
        }
        summary
            .notes
            .extend(risk::authoring::list_names(&left_out).map(|names| {
                format!("Constant or aliased within every date, and so left out: {names}.")
            }));
        if self.skipped_dates > 0 {
            summary.notes.push(format!(
                "Left out {} of the dates, with no more rows than coefficients.",
                self.skipped_dates
            ));
        }
        summary
    }
}
