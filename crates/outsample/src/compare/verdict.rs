//! Whether the chosen model has skill: it must beat the baseline on the folds and on unseen rows, and there lean the
//! right way by over two standard errors.
//!
//! Newey and West's standard error is too small, and noisy, when its lags are a share b of the series. So the bar is
//! 2 + 3b, the leading terms of Kiefer and Vogelsang's (2005) critical value for the same kernel.

use std::collections::HashSet;

use risk::{CrossValidation, Dataset, Error, Estimate, Forecast, Matrix, Metric, Scores, agreement, mean_over_time};
use serde::Serialize;

use super::{BASELINE, Ranked};
use crate::Plan;
use crate::caveats::safe_gap;

/// The rows that a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Rows set aside before anything was fitted.
    Reserved,
    /// Outer folds, in each of which the models were tuned and chosen among afresh.
    Nested,
}

/// How the choice did on rows that had no part in it. Standard errors allow for the dependence that the folds' gap implies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it has been shown to beat the baseline.
    pub skill: bool,
    /// Which rows these are.
    pub evidence: Evidence,
    /// Their number.
    pub rows: usize,
    /// Its scores on them.
    pub scores: Scores,
    /// Its loss.
    pub loss: Option<Estimate>,
    /// The baseline's loss less its own.
    pub gain: Option<Estimate>,
    /// The mean of [`risk::agreement`], in its standard errors.
    pub statistic: Option<f64>,
    /// What that must exceed: 2, and more when the rows span few gaps.
    pub bar: f64,
    /// In a panel, the mean information coefficient within a date.
    pub ic_by_date: Option<Estimate>,
}

impl Verdict {
    /// Whether the forecasts order the rows of a date better than chance, by the same bar as skill. Shocks to a whole
    /// market can hide skill in the level and leave this plain to see.
    pub fn ranks_within_dates(&self) -> bool {
        self.ic_by_date.is_some_and(|ic| ic.mean > self.bar * ic.std_error)
    }
}

pub(super) fn judge(
    plan: &Plan<'_>,
    outer: Option<CrossValidation>,
    metric: Metric,
    ranking: &mut [Ranked],
) -> Result<Verdict, Error> {
    let on_test =
        |ranked: &Ranked| ranked.assessment.test.as_ref().map(|test| (test.forecast.clone(), test.scores.clone()));
    let on_folds = |ranked: &Ranked| ranked.assessment.cv.as_ref().map(|cv| (cv.forecast.clone(), cv.scores.clone()));
    let (evidence, data, chosen, result_of): (_, Dataset<'_>, _, &dyn Fn(&Ranked) -> _) = match (&plan.test, outer) {
        (None, Some(outer)) => {
            (Evidence::Nested, plan.training.select(&outer.rows), Some((outer.forecast, outer.scores)), &on_folds)
        }
        (test, _) => (Evidence::Reserved, test.clone().ok_or(Error::Empty)?, on_test(&ranking[0]), &on_test),
    };
    // Folds without a gap do not make the rows independent.
    let gap = plan.scheme().and_then(|scheme| scheme.gap()).filter(|&gap| gap > 0);
    let (lags, classes) = (gap.or_else(|| safe_gap(&plan.training)).unwrap_or(0), data.schema().classes().len());
    let (mean, losses) = (
        |values: &[f64]| mean_over_time(values, &data, lags),
        |forecast: Forecast| metric.by_row(&forecast.with_probabilities(classes), &data),
    );
    let baseline = ranking.iter().find(|ranked| ranked.name == BASELINE).and_then(result_of);
    let ((forecast, scores), (baseline, _)) = chosen.zip(baseline).ok_or(Error::Empty)?;
    let baseline_losses = losses(baseline.clone())?;
    let gain_of =
        |own: &[f64]| mean(&baseline_losses.iter().zip(own).map(|(baseline, own)| baseline - own).collect::<Vec<_>>());
    for ranked in ranking.iter_mut() {
        if let Some(own) = result_of(ranked).map(|(forecast, _)| losses(forecast)).transpose()? {
            (ranked.honest_loss, ranked.gain) = (mean(&own), gain_of(&own));
        }
    }
    let leaning = mean(&agreement(&forecast, &baseline, &data)?);
    let statistic = leaning.map(|leaning| leaning.mean / leaning.std_error).filter(|statistic| !statistic.is_nan());
    let own = losses(forecast)?;
    let span = data.times().map_or(data.nrows(), |times| times.iter().collect::<HashSet<_>>().len());
    let (gain, bar) = (gain_of(&own), 2.0 + 3.0 * (lags as f64 / span as f64).min(1.0));
    let skill = ranking[0].name != BASELINE && gain.is_some_and(|gain| gain.mean > 0.0) && statistic > Some(bar);
    let ic_by_date = scores
        .regression()
        .and_then(|scores| scores.ic_by_date.as_ref())
        .and_then(|ic| mean_over_time(&ic.each, &Dataset::new(Matrix::zeros(ic.dates, 0), &ic.each).ok()?, lags));
    Ok(Verdict { ic_by_date, skill, evidence, rows: data.nrows(), scores, loss: mean(&own), gain, statistic, bar })
}
