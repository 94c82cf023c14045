//! Each numeric predictor transformed among the rows of its own date.
//!
//! Cost: O(nk), and a sort of each date's values to rank or winsorise. Invariant: a row's new values depend on its own date's
//! predictors alone, so nothing leaks between dates. A missing value stays missing, and weights play no part.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Mapping, Transform};
use crate::means::mean_and_sd;
use crate::ranks::ranks;
use crate::{CrossSections, Dataset, Error, Schema};

/// Winsorising pulls in this share of the values at each end.
const TAIL: f64 = 0.01;
/// A date to forecast needs a tenth of the usual rows, and five at least, unless some training date had fewer.
const FEWEST_ROWS: usize = 5;
const FEWEST_SHARE: usize = 10;

/// One thing to do to the values of a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateStep {
    /// Its rank among the n values, as (rank − ½)/n − ½. Ties share their mean rank.
    Rank,
    /// Less the mean, over the standard deviation with divisor n − 1.
    Zscore,
    /// Less the mean.
    Demean,
    /// Held between the 1st and 99th percentiles, as R's `quantile` gives them.
    Winsorize,
}

/// These steps, in order, on each numeric predictor within each date.
///
/// ```
/// use risk::prelude::*;
/// use risk::{ByDate, DateStep};
///
/// let x = Matrix::from_columns(&[[1.0, 3.0, 10.0, 20.0]]);
/// let data = Dataset::unlabelled(&x)?.with_times(&[1, 1, 2, 2])?;
/// let demeaned = ByDate(vec![DateStep::Demean]).learn(&data)?.transform(&data)?;
/// assert_eq!(demeaned.x().col(0).iter().copied().collect::<Vec<_>>(), [-1.0, 1.0, -5.0, 5.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ByDate(pub Vec<DateStep>);

/// The steps of [`ByDate`], and how many rows a date needs. It takes a dated [`Dataset`], never a bare matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DateTransform {
    schema: Arc<Schema>,
    steps: Vec<DateStep>,
    fewest_rows: usize,
}

crate::mapping_kind!("by_date", DateTransform);

impl Transform for ByDate {
    type Mapping = DateTransform;
    const LEARNS_FROM_ROWS: bool = false;

    fn learn(&self, data: &Dataset<'_>) -> Result<DateTransform, Error> {
        let dates = CrossSections::of(data)?;
        let usual = dates.typical_size();
        if usual < 2 {
            return Err(Error::Lacks {
                what: "dates with several rows",
                remedy: "⟨by-date⟩ is for a panel, so leave it off",
            });
        }
        let sizes = (0..dates.count()).map(|date| dates.size_during(date..date + 1));
        Ok(DateTransform {
            schema: Arc::clone(data.schema()),
            steps: self.0.clone(),
            fewest_rows: sizes
                .fold(FEWEST_ROWS.max(usual / FEWEST_SHARE), usize::min)
                .max(2),
        })
    }
}

impl DateStep {
    fn apply(self, values: &mut [f64]) {
        let Some((mean, sd)) = mean_and_sd(values) else {
            return;
        };
        // The mean of equal values may differ from them by rounding, which a z-score would blow up.
        let is_constant = values.iter().all(|&value| value == values[0]);
        match self {
            Self::Zscore | Self::Demean if is_constant => values.fill(0.0),
            Self::Zscore => values
                .iter_mut()
                .for_each(|value| *value = (*value - mean) / sd.unwrap_or(1.0)),
            Self::Demean => values.iter_mut().for_each(|value| *value -= mean),
            Self::Rank => {
                let count = values.len() as f64;
                let ranks = ranks(values, None);
                values
                    .iter_mut()
                    .zip(ranks)
                    .for_each(|(value, rank)| *value = rank / count - 0.5);
            }
            Self::Winsorize => {
                let mut sorted = values.to_vec();
                sorted.sort_unstable_by(f64::total_cmp);
                let [low, high] = [TAIL, 1.0 - TAIL].map(|share| quantile(&sorted, share));
                values
                    .iter_mut()
                    .for_each(|value| *value = value.max(low).min(high));
            }
        }
    }

    fn participle(self) -> &'static str {
        match self {
            Self::Rank => "ranked",
            Self::Zscore => "standardised",
            Self::Demean => "demeaned",
            Self::Winsorize => "winsorised at 1% and 99%",
        }
    }
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let below = sorted[place.floor() as usize];
    below + place.fract() * (sorted[place.ceil() as usize] - below)
}

impl DateTransform {
    /// The same steps for a model that takes only some of the terms.
    pub fn for_terms(&self, schema: &Schema) -> Self {
        Self {
            schema: Arc::new(schema.clone()),
            ..self.clone()
        }
    }

    fn transform_column(&self, column: &mut [f64], dates: &CrossSections) {
        for date in 0..dates.count() {
            let rows: Vec<usize> = dates
                .rows(date)
                .iter()
                .copied()
                .filter(|&row| !column[row].is_nan())
                .collect();
            let mut values: Vec<f64> = rows.iter().map(|&row| column[row]).collect();
            self.steps.iter().for_each(|step| step.apply(&mut values));
            rows.iter()
                .zip(values)
                .for_each(|(&row, value)| column[row] = value);
        }
    }
}

impl Mapping for DateTransform {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        if x.nrows() == 0 {
            return Ok(Matrix::from_view(x));
        }
        Err(Error::Lacks {
            what: "dates",
            remedy: "this model transforms each date's rows together, so give `forecast_for` a dated dataset",
        })
    }

    /// Rows with a response are history, which is taken as it is. Among rows to forecast, a date that has too few is an error.
    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.schema.check_codes_match(data.schema())?;
        let dates = CrossSections::of(data)?;
        let mut cross_sections = (0..dates.count()).map(|date| dates.rows(date));
        if data.y().is_err()
            && let Some(rows) = cross_sections.find(|rows| rows.len() < self.fewest_rows)
        {
            return Err(Error::SmallCrossSection {
                row: rows[0],
                found: rows.len(),
                needed: self.fewest_rows,
            });
        }
        let width = self.schema.coded_width();
        core_linalg::check_memory(data.nrows().saturating_mul(width)).map_err(Error::unreadable)?;
        let mut codes = Matrix::zeros(data.nrows(), width);
        data.for_each_coded_batch(|batch, first| {
            codes
                .as_mut()
                .subrows_mut(first, batch.nrows())
                .copy_from(batch);
            Ok(())
        })?;
        let numeric = self.schema.numeric_codes();
        let columns = codes
            .values_mut()
            .par_chunks_mut(data.nrows().max(1))
            .enumerate();
        columns
            .filter(|(j, _)| numeric.binary_search(j).is_ok())
            .for_each(|(_, column)| self.transform_column(column, &dates));
        Ok(data.with_codes(codes))
    }

    fn accepts_missing(&self) -> bool {
        true
    }

    fn describe(&self) -> Option<String> {
        let steps: Vec<&str> = self.steps.iter().map(|step| step.participle()).collect();
        Some(format!(
            "Each numeric predictor is {} within its date.",
            steps.join(" and then ")
        ))
    }
}
