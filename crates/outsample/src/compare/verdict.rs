//! Whether the chosen model has skill: it must beat the baseline on the folds and on unseen rows, and there pass Clark
//! and West's test. For a level that persists, the baseline there is the last known value. On dated rows the unseen rows are a
//! backtest's, which has its own test.
//!
//! Newey and West's standard error is too small, and noisy, when its lags are a share b of the series. So the critical
//! value is 2 + 3b, the leading terms of Kiefer and Vogelsang's (2005) critical value for the same kernel.

use std::collections::HashSet;

use risk::{
    CrossValidation, Dataset, Error, Estimate, Forecast, Matrix, Metric, Persistence, Scores,
    ShortHistory, clark_west_terms, error_without_skill, mean_over_time,
};
use serde::Serialize;

use super::ranked::{BASELINE, Ranked};
use crate::{Backtested, Plan};

/// Ordered rows that are reserved may hold only a handful of independent spans, which pass any test by luck too often. The folds
/// span four times as many, so they must pass it too, at the one-sided 5% level.
const BAR_ON_FOLDS: f64 = 1.645;
/// A backtest speaks for its own models. The chosen one shares its verdict unless, on the reserved rows, it is worse than the baseline
/// by this many standard errors.
const CLEARLY_WORSE: f64 = 2.0;

/// The rows that a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Rows set aside before anything was fitted.
    Reserved,
    /// Outer folds, in each of which the models were tuned and chosen among afresh.
    Nested,
    /// The forecasts of a [`Backtest`](crate::Backtest) over the whole history.
    Backtest,
}

/// The answer of a comparison, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// The chosen model beats the baseline.
    Skill,
    /// Every model was left out, so there was only the baseline.
    NothingFitted,
    /// No model beats the baseline even on the folds.
    BaselineWins,
    /// The unseen rows are of one date or group, or their history is too short, so nothing can be tested.
    Untestable,

    /// It leads on the unseen rows, but there or on the folds by no more than luck could give.
    CouldBeLuck,
    /// It does no better than the baseline on the unseen rows.
    NoBetter,
}

/// How the choice did on rows that had no part in it. Standard errors allow for the dependence that the folds' gap implies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it has been shown to beat the baseline.
    pub skill: bool,
    /// What the figures below come to.
    pub conclusion: Conclusion,
    /// Which rows these are.
    pub evidence: Evidence,
    /// Their number.
    pub rows: usize,
    /// For a target that persists, where its last known value is. That value is then the baseline of the gains and the test.
    pub last_known: Option<Persistence>,
    /// Its scores on them.
    pub scores: Scores,
    /// Its loss.
    pub loss: Option<Estimate>,
    /// The baseline's loss less its own.
    pub gain: Option<Estimate>,
    /// The Clark–West t statistic: the mean of [`risk::clark_west_terms`], in its standard errors. Against a last known value it is Diebold and
    /// Mariano's, which is that of the gain itself.
    pub statistic: Option<f64>,
    /// What that must exceed: 2, and more when the rows span few gaps.
    #[serde(rename = "bar")]
    pub critical_value: f64,
    /// In a panel, the mean information coefficient within a date.
    pub ic_by_date: Option<Estimate>,
    /// Why a backtest has no test, if that is so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short_history: Option<ShortHistory>,
}

/// The rows that no choice has seen, and how to average over them.
struct Unseen<'a> {
    evidence: Evidence,
    data: Dataset<'a>,
    /// The number of the rows that each fitted model forecast.
    fold_sizes: Vec<usize>,
    metric: Metric,
    /// The lags of the Newey–West errors.
    lags: usize,
}

impl Unseen<'_> {
    fn forecast_of<'r>(&self, ranked: &'r Ranked) -> Option<(&'r Forecast, &'r Scores)> {
        match self.evidence {
            Evidence::Reserved | Evidence::Backtest => ranked
                .assessment
                .test
                .as_ref()
                .map(|test| (&test.forecast, &test.scores)),
            Evidence::Nested => ranked
                .assessment
                .cv
                .as_ref()
                .map(|cv| (&cv.forecast, &cv.scores)),
        }
    }

    /// The last known value at each row. A row without one takes the `chosen` forecast, and so gains nothing.
    fn last_known(
        &self,
        persistence: &Persistence,
        plan: &Plan<'_>,
        chosen: &Forecast,
    ) -> Result<Forecast, Error> {
        // A separate file of undated rows follows on from the training rows.
        let following;
        let mut rows = &self.data;
        if rows.times().is_none() {
            let next = plan
                .whole
                .times()
                .and_then(|times| times.iter().max())
                .map_or(0, |last| last + 1);
            following = rows
                .clone()
                .with_times(&(next..).take(rows.nrows()).collect::<Vec<_>>())?;
            rows = &following;
        }
        let known = persistence
            .last_known(rows, &[&plan.whole, rows])?
            .into_iter()
            .zip(&chosen.values);
        let values = known
            .map(|(known, &chosen)| if known.is_nan() { chosen } else { known })
            .collect();
        Forecast::from_values(values)
    }

    fn losses(&self, forecast: &Forecast) -> Result<Vec<f64>, Error> {
        self.metric.by_row_of_folds(
            &forecast
                .clone()
                .with_probabilities(self.data.schema().classes().len()),
            &self.data,
            &self.fold_sizes,
        )
    }

    fn mean(&self, values: &[f64]) -> Option<Estimate> {
        mean_over_time(values, &self.data, self.lags)
    }

    /// A forecast's mean loss, and its mean gain on a baseline with these losses.
    fn loss_and_gain(
        &self,
        forecast: &Forecast,
        baseline: &[f64],
    ) -> Result<(Option<Estimate>, Option<Estimate>), Error> {
        let losses = self.losses(forecast)?;
        let gains: Vec<f64> = baseline
            .iter()
            .zip(&losses)
            .map(|(baseline, loss)| baseline - loss)
            .collect();
        Ok((self.mean(&losses), self.mean(&gains)))
    }

    /// `variance` is that of a number about the baseline, if the training rows tell it.
    fn clark_west(
        &self,
        forecast: &Forecast,
        baseline: &Forecast,
        variance: Option<f64>,
    ) -> Result<Option<f64>, Error> {
        let least = error_without_skill(forecast, baseline, &self.data, variance.unwrap_or(0.0));
        Ok(statistic(
            self.mean(&clark_west_terms(forecast, baseline, &self.data)?),
            least,
        ))
    }

    fn critical_value(&self) -> f64 {
        let dates = self.data.times().map_or(self.data.nrows(), |times| {
            times.iter().collect::<HashSet<_>>().len()
        });
        critical_value(self.lags, dates)
    }
}

pub(super) fn critical_value(lags: usize, dates: usize) -> f64 {
    2.0 + 3.0 * (lags as f64 / dates as f64).min(1.0)
}

pub(super) fn ic_by_date(scores: &Scores, lags: usize) -> Option<Estimate> {
    let ic = scores.regression()?.ic_by_date.as_ref()?;
    mean_over_time(
        &ic.each,
        &Dataset::new(Matrix::zeros(ic.dates, 0), &ic.each).ok()?,
        lags,
    )
}

/// The Clark–West statistic, whose standard error is at `least` so much.
pub(super) fn statistic(terms: Option<Estimate>, least: f64) -> Option<f64> {
    terms
        .map(|terms| terms.mean / terms.std_error.max(least))
        .filter(|statistic| !statistic.is_nan())
}

/// The variance of a number about the baseline, if the training rows tell it. On ordered rows it may have moved, and the folds are tested too.
pub(super) fn variance_without_skill(
    ranking: &[Ranked],
    lags: usize,
) -> Result<Option<f64>, Error> {
    let scores = baseline_of(ranking)?.assessment.train.scores.regression();
    Ok(scores.filter(|_| lags == 0).map(|scores| scores.mspe))
}

/// Gives each model its loss on unseen rows, and judges the first. `outer` is the nested cross-validation of the choice.
pub(super) fn judge(
    plan: &Plan<'_>,
    outer: Option<CrossValidation>,
    backtested: Option<&Backtested>,
    metric: Metric,
    ranking: &mut [Ranked],
) -> Result<Verdict, Error> {
    let (evidence, data, fold_sizes) = match (&outer, &plan.test) {
        (Some(outer), _) => (
            Evidence::Nested,
            plan.training.select(&outer.rows),
            plan.outer_splits()?.test_sizes(),
        ),
        (None, Some(test)) => (Evidence::Reserved, test.clone(), vec![test.nrows()]),
        (None, None) => return Err(Error::Empty),
    };
    let unseen = Unseen {
        evidence,
        data,
        fold_sizes,
        metric,
        lags: plan.lags(),
    };
    let (forecast, scores) = match &outer {
        Some(outer) => (&outer.forecast, &outer.scores),
        None => unseen.forecast_of(&ranking[0]).ok_or(Error::Empty)?,
    };
    let (forecast, scores) = (&forecast.clone(), scores.clone());
    let last_known = Persistence::of(&plan.training, plan.training.horizon())?;
    let baseline = match &last_known {
        Some(persistence) => unseen.last_known(persistence, plan, forecast)?,
        None => unseen
            .forecast_of(baseline_of(ranking)?)
            .ok_or(Error::Empty)?
            .0
            .clone(),
    };
    let variance = variance_without_skill(ranking, unseen.lags)?;
    let baseline_losses = unseen.losses(&baseline)?;
    for ranked in ranking.iter_mut() {
        if let Some((forecast, _)) = unseen.forecast_of(ranked) {
            (ranked.honest_loss, ranked.gain) = unseen.loss_and_gain(forecast, &baseline_losses)?;
        }
    }
    let verdict = if let Some(backtested) = backtested {
        of_backtest(plan, backtested, metric)?
    } else {
        let (loss, gain) = unseen.loss_and_gain(forecast, &baseline_losses)?;
        let statistic = match last_known {
            Some(_) => gain
                .map(|gain| gain.mean / gain.std_error)
                .filter(|ratio| !ratio.is_nan()),
            None => unseen.clark_west(forecast, &baseline, variance)?,
        };
        Verdict {
            skill: false,
            conclusion: Conclusion::BaselineWins,
            evidence,
            rows: unseen.data.nrows(),
            // A level orders a date's rows whatever the model knows.
            ic_by_date: ic_by_date(&scores, unseen.lags).filter(|_| last_known.is_none()),
            last_known,
            scores,
            loss,
            gain,
            statistic,
            critical_value: unseen.critical_value(),
            short_history: None,
        }
    };
    let last_known = verdict.last_known.clone();
    concluded(verdict, ranking, unseen.lags, || {
        statistic_on_folds(plan, metric, ranking, last_known.as_ref())
    })
}

/// The verdict with its conclusion drawn. `on_folds` gives the chosen model's Clark–West statistic there.
pub(super) fn concluded(
    mut verdict: Verdict,
    ranking: &[Ranked],
    lags: usize,
    on_folds: impl FnOnce() -> Result<Option<f64>, Error>,
) -> Result<Verdict, Error> {
    if ranking.len() == 1 {
        verdict.conclusion = Conclusion::NothingFitted;
    } else if ranking[0].name != BASELINE {
        let is_confirmed = match verdict.evidence {
            Evidence::Reserved if lags > 0 => on_folds()? > Some(BAR_ON_FOLDS),
            Evidence::Backtest => ranking[0]
                .gain
                .is_none_or(|gain| gain.mean > -CLEARLY_WORSE * gain.std_error),
            _ => true,
        };
        verdict.conclusion = conclude(&verdict, is_confirmed);
        verdict.skill = verdict.conclusion == Conclusion::Skill;
    }
    Ok(verdict)
}

/// The figures of a backtest of all the plan's rows, with no conclusion drawn.
fn of_backtest(plan: &Plan<'_>, backtested: &Backtested, metric: Metric) -> Result<Verdict, Error> {
    let Backtested {
        rows,
        forecast,
        baseline,
        ..
    } = backtested;
    let data = plan.whole.select_outcomes(rows);
    let unseen = Unseen {
        evidence: Evidence::Backtest,
        fold_sizes: vec![data.nrows()],
        data,
        metric,
        lags: plan.lags(),
    };
    let (loss, gain) = unseen.loss_and_gain(forecast, &unseen.losses(baseline)?)?;
    let scores = Scores::against(forecast, &unseen.data, |at| {
        backtested.refits[backtested.refit_of(rows[at])].training_mean
    })?;
    Ok(with_figures(
        backtested,
        scores,
        [loss, gain],
        unseen.critical_value(),
    ))
}

/// The same, given its forecasts' scores, their loss and gain, and the critical value to show if it has no test of its own.
pub(super) fn with_figures(
    backtested: &Backtested,
    scores: Scores,
    [loss, gain]: [Option<Estimate>; 2],
    critical_value: f64,
) -> Verdict {
    let performance = &backtested.performance;
    let ic = performance.ic.filter(|_| backtested.last_known.is_none());
    Verdict {
        skill: false,
        conclusion: Conclusion::BaselineWins,
        evidence: Evidence::Backtest,
        rows: backtested.count,
        last_known: backtested.last_known.clone(),
        scores,
        loss,
        gain,
        statistic: performance.deciding_test().map(|test| test.statistic),
        critical_value: performance
            .deciding_test()
            .map_or(critical_value, |test| test.critical_value),
        ic_by_date: ic.and_then(|ic| {
            Some(Estimate {
                mean: ic.mean,
                std_error: ic.std_error?,
            })
        }),
        short_history: performance.short_history,
    }
}

/// The Clark–West statistic of the chosen model's forecasts of the folds. It is flattered by the choice.
fn statistic_on_folds(
    plan: &Plan<'_>,
    metric: Metric,
    ranking: &[Ranked],
    last_known: Option<&Persistence>,
) -> Result<Option<f64>, Error> {
    let splits = plan.splits()?;
    let data = match last_known {
        Some(_) => plan.training.select(
            &splits
                .iter()
                .flat_map(|split| split.test_rows())
                .collect::<Vec<_>>(),
        ),
        None => plan.held_out_outcomes(splits),
    };
    let folds = Unseen {
        evidence: Evidence::Nested,
        data,
        fold_sizes: splits.test_sizes(),
        metric,
        lags: plan.lags(),
    };
    let forecast = Forecast::concat(&ranking[0].held_out);
    let baseline = match last_known {
        Some(persistence) => folds.last_known(persistence, plan, &forecast)?,
        None => Forecast::concat(&baseline_of(ranking)?.held_out),
    };
    folds.clark_west(&forecast, &baseline, None)
}

fn baseline_of(ranking: &[Ranked]) -> Result<&Ranked, Error> {
    ranking
        .iter()
        .find(|ranked| ranked.name == BASELINE)
        .ok_or(Error::Empty)
}

/// For a model that beat the baseline on the folds.
fn conclude(verdict: &Verdict, is_confirmed: bool) -> Conclusion {
    match verdict.gain.filter(|_| verdict.short_history.is_none()) {
        None => Conclusion::Untestable,
        Some(gain)
            if gain.mean > 0.0
                && verdict.statistic > Some(verdict.critical_value)
                && is_confirmed =>
        {
            Conclusion::Skill
        }

        Some(gain) if gain.mean > 0.0 => Conclusion::CouldBeLuck,
        _ => Conclusion::NoBetter,
    }
}
