//! The losses that tuning can minimise. Each is a mean over rows, so folds add up.
//!
//! Cost: O(n), and a sort for the AUC. Invariant: a certain mistake is dear, but finite.

use serde::{Deserialize, Serialize};

use crate::ranks::ranks;
use crate::{CrossSections, Dataset, Error, Forecast, Schema, check_forecast};

/// A loss for one row; lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The squared error.
    Mspe,
    /// The absolute error.
    Mae,
    /// 1 for a wrong class, 0 for the right one.
    ErrorRate,
    /// −log of the probability given to the true class, floored at 2⁻⁵² so that one certain mistake is not infinite.
    LogLoss,
    /// Half the squared distance between the probabilities and the truth; for two classes, (p − y)². A model without
    /// probabilities counts as certain, so its score is its error rate.
    Brier,
    /// One less the area under the ROC curve, for two classes. It compares rows, so each fold has its own, and one that
    /// lacks a class scores ½. A row's loss is its influence on the whole (DeLong and others, 1988).
    Auc,
    /// One less the rank IC, which is Spearman's correlation of forecast and outcome, for a number. In a panel it is taken within
    /// each date, and otherwise within each fold. A constant forecast has an IC of 0.
    Ic,
}

impl Metric {
    /// The MSPE for a number, the error rate for a class.
    pub fn usual_for(schema: &Schema) -> Self {
        if schema.classes().is_empty() {
            Self::Mspe
        } else {
            Self::ErrorRate
        }
    }

    /// The MSPE for a number, the Brier score for a class. Only the true mean or probabilities minimise these.
    pub fn proper_for(schema: &Schema) -> Self {
        if schema.classes().is_empty() {
            Self::Mspe
        } else {
            Self::Brier
        }
    }

    /// Its name in prose.
    pub fn label(self) -> &'static str {
        match self {
            Self::Mspe => "MSPE",
            Self::Mae => "mean absolute error",
            Self::ErrorRate => "error rate",
            Self::LogLoss => "log loss",
            Self::Brier => "Brier score",
            Self::Auc => "1 − AUC",
            Self::Ic => "1 − rank IC",
        }
    }

    /// Whether a row's loss depends on the rows beside it.
    pub fn compares_rows(self) -> bool {
        matches!(self, Self::Auc | Self::Ic)
    }

    /// The weighted sum of this loss over the rows of `data`.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] if it does not suit the response; [`Error::NoProbabilities`]; [`Error::Shape`].
    pub fn total(self, forecast: &Forecast, data: &Dataset<'_>) -> Result<f64, Error> {
        self.with_loss(forecast, data, |loss| {
            (0..data.nrows())
                .map(|row| data.weight(row) * loss(row))
                .sum()
        })
    }

    /// This loss at each row.
    ///
    /// # Errors
    /// As [`Metric::total`].
    pub fn by_row(self, forecast: &Forecast, data: &Dataset<'_>) -> Result<Vec<f64>, Error> {
        self.with_loss(forecast, data, |loss| (0..data.nrows()).map(loss).collect())
    }

    /// [`Metric::by_row`] for rows that are the test rows of some folds of these `sizes`, one after another. The AUC and the IC then
    /// compare only rows of one fold.
    ///
    /// # Errors
    /// As [`Metric::total`].
    pub fn by_row_of_folds(
        self,
        forecast: &Forecast,
        data: &Dataset<'_>,
        sizes: &[usize],
    ) -> Result<Vec<f64>, Error> {
        if !self.compares_rows() {
            return self.by_row(forecast, data);
        }
        check_forecast(forecast, data)?;
        Error::check_shape("rows in the folds", data.nrows(), sizes.iter().sum())?;
        let mut losses = Vec::new();
        for size in sizes {
            let rows = losses.len()..losses.len() + size;
            losses.extend(self.by_row(
                &forecast.of_rows(rows.clone()),
                &data.select_outcomes(&rows.collect::<Vec<_>>()),
            )?);
        }
        Ok(losses)
    }

    /// Gives `each` the function from a row to its loss.
    fn with_loss<T>(
        self,
        forecast: &Forecast,
        data: &Dataset<'_>,
        each: impl FnOnce(&dyn Fn(usize) -> f64) -> T,
    ) -> Result<T, Error> {
        check_forecast(forecast, data)?;
        let y = data.y()?;
        let values = &forecast.values;
        let classes = data.schema().classes().len();
        let unsuitable =
            |requirement| Err(Error::parameter("the metric", self.label(), requirement));
        match (self, classes, &forecast.probabilities) {
            (Self::Mspe, 0, _) => Ok(each(&|row| (y[row] - values[row]).powi(2))),
            (Self::Mae, 0, _) => Ok(each(&|row| (y[row] - values[row]).abs())),
            (Self::Ic, 0, _) => {
                let products = rank_products(values, y, data);
                Ok(each(&|row| 1.0 - products[row]))
            }
            (_, 0, _) => unsuitable(
                "the MSPE, the mean absolute error or the IC, since the target is a number",
            ),
            (Self::Mspe | Self::Mae | Self::Ic, ..) => {
                unsuitable("the error rate, log loss or Brier score, since the target is a class")
            }
            (Self::ErrorRate, ..) | (Self::Brier, _, None) => {
                Ok(each(&|row| f64::from(y[row] != values[row])))
            }
            (Self::Auc, 2, _) => {
                let losses = misranking(forecast, data)?;
                Ok(each(&|row| losses[row]))
            }
            (Self::Auc, ..) => unsuitable("another, since the AUC is for two classes"),
            (_, _, None) => Err(Error::NoProbabilities {
                needed_for: "the log loss",
            }),
            (Self::LogLoss, _, Some(p)) => Ok(each(&|row| {
                -p[(row, y[row] as usize)].max(f64::EPSILON).ln()
            })),
            (Self::Brier, _, Some(p)) => Ok(each(&|row| {
                (0..classes)
                    .map(|class| (p[(row, class)] - f64::from(class == y[row] as usize)).powi(2))
                    .sum::<f64>()
                    / 2.0
            })),
        }
    }
}

/// Each row's product of standardised ranks, whose weighted mean over a date, or over all the rows, is their rank IC.
fn rank_products(values: &[f64], y: &[f64], data: &Dataset<'_>) -> Vec<f64> {
    let dates = data
        .times()
        .map(CrossSections::new)
        .filter(CrossSections::is_panel);
    let dates = dates.unwrap_or_else(|| CrossSections::new(&vec![0; y.len()]));
    let mut products = vec![0.0; y.len()];
    for rows in (0..dates.count()).map(|date| dates.rows(date)) {
        let weights: Vec<f64> = rows.iter().map(|&row| data.weight(row)).collect();
        let total: f64 = weights.iter().sum();
        let centred_ranks = |all: &[f64]| -> Vec<f64> {
            let own: Vec<f64> = rows.iter().map(|&row| all[row]).collect();
            ranks(&own, Some(&weights))
                .into_iter()
                .map(|rank| rank - total / 2.0)
                .collect()
        };
        let squares = |ranks: &[f64]| -> f64 {
            ranks
                .iter()
                .zip(&weights)
                .map(|(rank, weight)| weight * rank * rank)
                .sum()
        };
        let forecast = centred_ranks(values);
        let outcome = centred_ranks(y);
        let scale = (squares(&forecast) * squares(&outcome)).sqrt() / total;
        if scale > 0.0 {
            for (at, &row) in rows.iter().enumerate() {
                products[row] = forecast[at] * outcome[at] / scale;
            }
        }
    }
    products
}

/// A value for each row whose weighted mean is 1 − AUC, and whose spread gives that mean's standard error.
fn misranking(forecast: &Forecast, data: &Dataset<'_>) -> Result<Vec<f64>, Error> {
    let y = data.y()?;
    let totals = data.class_weights()?;
    if totals.contains(&0.0) {
        return Ok(vec![0.5; y.len()]);
    }
    let chance = |row: usize| forecast.probability(row, 1);
    let mut order: Vec<usize> = (0..y.len()).collect();
    order.sort_by(|&a, &b| chance(a).total_cmp(&chance(b)));
    // The share of the other class that is on the wrong side of each row, a tie counting half.
    let mut wrong = vec![0.0; y.len()];
    let mut below = [0.0; 2];
    for tied in order.chunk_by(|&a, &b| chance(a) == chance(b)) {
        let before = below;
        tied.iter()
            .for_each(|&row| below[y[row] as usize] += data.weight(row));
        let share_below = |class: usize| before[class].midpoint(below[class]) / totals[class];
        for &row in tied {
            wrong[row] = if y[row] == 0.0 {
                share_below(1)
            } else {
                1.0 - share_below(0)
            };
        }
    }
    let loss = (0..y.len())
        .map(|row| y[row] * data.weight(row) * wrong[row])
        .sum::<f64>()
        / totals[1];
    let influence =
        |row: usize| (wrong[row] - loss) * (totals[0] + totals[1]) / totals[y[row] as usize];
    Ok((0..y.len()).map(|row| loss + influence(row)).collect())
}
