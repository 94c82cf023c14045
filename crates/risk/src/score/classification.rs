//! Scores for a class forecast. AUC is the chance that a positive row outranks a negative one, ties counting half.
//!
//! Cost: O(n log n). Invariant: the confusion matrix sums to the total weight.

use serde::{Serialize, Serializer};

use super::{Metric, for_each_rank};
use crate::{Dataset, Error, Forecast};
use learn::Whole;

/// How well classes were predicted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassificationScores {
    /// The weight of the rows that were misclassified.
    #[serde(serialize_with = "whole")]
    pub errors: f64,
    /// Their share of all the weight.
    pub error_rate: f64,
    /// The weight of each true class (row) given each predicted class (column).
    #[serde(serialize_with = "whole_rows")]
    pub confusion: Vec<Vec<f64>>,
    /// See [`Metric::LogLoss`]; `None` without probabilities.
    pub log_loss: Option<f64>,
    /// See [`Metric::Brier`]; `None` without probabilities.
    pub brier: Option<f64>,
    /// The area under the ROC curve, for probabilities of two classes that both occur.
    pub auc: Option<f64>,
}

impl ClassificationScores {
    pub(super) fn of(forecast: &Forecast, data: &Dataset<'_>) -> Result<Self, Error> {
        let y = data.y()?;
        let totals = data.class_weights()?;
        let weight: f64 = totals.iter().sum();
        if weight == 0.0 {
            return Err(Error::Empty);
        }

        let mean = |metric: Metric| {
            forecast
                .probabilities
                .as_ref()
                .map(|_| Ok(metric.total(forecast, data)? / weight))
                .transpose()
        };
        let errors = Metric::ErrorRate.total(forecast, data)?;
        let (log_loss, brier): (Result<_, Error>, Result<_, Error>) =
            (mean(Metric::LogLoss), mean(Metric::Brier));
        let auc = match (&forecast.probabilities, &totals[..]) {
            (Some(probabilities), &[negative, positive]) if negative > 0.0 && positive > 0.0 => {
                let mut rank_sum = 0.0;
                let add = |row: usize, rank: f64| rank_sum += y[row] * data.weight(row) * rank;
                for_each_rank(probabilities.column(1), data.weights(), add);
                Some((rank_sum / positive - positive / 2.0) / negative)
            }
            _ => None,
        };
        Ok(Self {
            errors,
            error_rate: errors / weight,
            confusion: confusion(forecast, data)?,
            log_loss: log_loss?,
            brier: brier?,
            auc,
        })
    }
}

pub(super) fn confusion(forecast: &Forecast, data: &Dataset<'_>) -> Result<Vec<Vec<f64>>, Error> {
    let classes = data.schema().classes().len();
    let mut confusion = vec![vec![0.0; classes]; classes];
    for (row, (&truth, &predicted)) in data.y()?.iter().zip(&forecast.values).enumerate() {
        confusion[truth as usize][predicted as usize] += data.weight(row);
    }
    Ok(confusion)
}

fn whole<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    Whole(*value).serialize(to)
}

fn whole_rows<S: Serializer>(rows: &[Vec<f64>], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        rows.iter()
            .map(|row| row.iter().copied().map(Whole).collect::<Vec<_>>()),
    )
}
