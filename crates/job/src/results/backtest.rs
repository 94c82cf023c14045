//! The result of a backtest, and of a comparison's question about ranking.

use outsample::risk::Metric;
use outsample::risk::authoring::Whole;
use outsample::{Backtested, Goal, Hindsight, Performance, RankVerdict, Record};
use serde::Serialize;
use table::{Encoded, RowCounts};

use super::Named;

const DAYS_A_YEAR: f64 = 365.25;

/// A backtest.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BacktestResult {
    /// The target's name.
    pub target: String,
    /// What became of the table's rows.
    pub rows: RowCounts,
    /// What was done, and how it did.
    #[serde(flatten)]
    pub backtest: BacktestFigures,
    /// What a reader should know.
    pub notes: Vec<String>,
    /// Where the time went.
    pub seconds: Named<f64>,
}

/// See [`Backtested`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BacktestFigures {
    /// What the forecasts are for.
    pub goal: Goal,
    /// The loss that made the choices.
    pub metric: Metric,
    /// The dates left out before each refit's forecasts.
    pub gap: usize,
    /// The dates that a label is taken to span.
    pub horizon: usize,
    /// The dates before the first forecast.
    pub min_history: usize,
    /// The dates from one refit to the next.
    pub refit_every: usize,
    /// The rows that have a forecast.
    pub forecasts: usize,
    /// How the choices made from the past did.
    #[serde(flatten)]
    pub overall: PerformanceResult,
    /// The same in each calendar year.
    pub by_year: Named<PerformanceResult>,
    /// How each model would have done alone.
    pub by_model: Named<PerformanceResult>,
    /// The models that could never be fitted, each with the reason.
    pub left_out: Named<String>,
    /// The best model and setting in hindsight.
    pub hindsight: Option<HindsightResult>,
    /// The refits.
    pub refits: Vec<RefitResult>,
}

/// How some forecasts did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PerformanceResult {
    /// The figures.
    #[serde(flatten)]
    pub performance: Performance,
    /// The long–short spread's yearly Sharpe ratio, if the times are dates and the target can be negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sharpe: Option<f64>,
}

/// See [`Hindsight`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HindsightResult {
    /// The model, and its gain beside the honest one.
    #[serde(flatten)]
    pub best: Hindsight,
    /// Its setting.
    pub setting: Named<Whole>,
}

/// See [`Refit`](outsample::Refit).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RefitResult {
    /// The first date that it forecasts.
    pub from: String,
    /// The last date that it was trained on.
    pub trained_through: String,
    /// The model that the past preferred.
    pub model: String,
    /// Its setting.
    pub setting: Named<Whole>,
}

/// Whether the rows of a date can be ranked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WithinDatesResult {
    /// The model that all the dates prefer.
    pub chosen: Option<String>,
    /// Whether the backtest's forecasts are shown to rank.
    pub skill: bool,
    /// Their mean rank IC by date.
    pub ic: Option<f64>,
    /// The two-sided p-value of the test behind `skill`, unless the history is too short for one.
    pub p_value: Option<f64>,
    /// That backtest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backtest: Option<BacktestFigures>,
    /// Why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

impl WithinDatesResult {
    pub(super) fn of(
        verdict: Result<&RankVerdict<'_>, &outsample::Error>,
        table: &Encoded,
    ) -> Self {
        let performance = verdict.ok().map(|ranks| &ranks.backtested.performance);
        Self {
            chosen: verdict
                .ok()
                .and_then(RankVerdict::chosen)
                .map(|chosen| chosen.name.clone()),
            skill: verdict.is_ok_and(|ranks| ranks.skill),
            ic: performance
                .and_then(|performance| performance.ic)
                .map(|ic| ic.mean),
            p_value: performance
                .and_then(|performance| performance.ic_gain.or(performance.ic)?.p_value),
            backtest: verdict
                .ok()
                .map(|ranks| BacktestFigures::of(&ranks.backtested, table)),
            skipped: verdict
                .err()
                .map(|error| crate::Spelling::Flags.spell(&error.to_string())),
        }
    }
}

impl BacktestFigures {
    pub(crate) fn of(backtested: &Backtested, table: &Encoded) -> Self {
        let show = |time: i64| table.show_time(time).unwrap_or_default();
        // A target that is never negative, such as sales, is no return.
        let is_return = table
            .data
            .y()
            .is_ok_and(|y| y.iter().any(|&value| value < 0.0));
        let dates_a_year = dates_a_year(backtested, table).filter(|_| is_return);
        let result = |performance: Performance| PerformanceResult {
            sharpe: dates_a_year.and_then(|dates| backtested.sharpe(&performance, dates)),
            performance,
        };
        let year = |record: &Record| {
            show(record.time)
                .split('-')
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        let dated = if table.has_dates() {
            &backtested.records[..]
        } else {
            &[]
        };
        let years = dated.chunk_by(|a, b| year(a) == year(b)).map(|records| {
            (
                year(&records[0]),
                result(Performance::of(records, backtested.horizon)),
            )
        });
        let refit = |refit: &outsample::Refit| RefitResult {
            from: show(refit.from),
            trained_through: show(refit.trained_through),
            model: refit.model.clone(),
            setting: Named::of_setting(&refit.setting),
        };
        Self {
            goal: backtested.goal,
            metric: backtested.metric,
            gap: backtested.gap,
            horizon: backtested.horizon,
            min_history: backtested.history,
            refit_every: backtested.refit_every,
            forecasts: backtested.count,
            overall: result(backtested.performance.clone()),
            by_year: Named::of(years),
            by_model: Named::of(
                backtested
                    .models
                    .iter()
                    .map(|model| (&model.name, result(model.performance.clone()))),
            ),
            left_out: Named::of(
                backtested
                    .left_out
                    .iter()
                    .map(|(name, why)| (name, crate::Spelling::Flags.spell(&why.to_string()))),
            ),
            hindsight: backtested.hindsight.clone().map(|best| HindsightResult {
                setting: Named::of_setting(&best.setting),
                best,
            }),
            refits: backtested.refits.iter().map(refit).collect(),
        }
    }
}

fn dates_a_year(backtested: &Backtested, table: &Encoded) -> Option<f64> {
    let times = Some(backtested.cross_sections().times()).filter(|_| table.has_dates())?;
    let days = table.time_as_number(*times.last()?)? - table.time_as_number(times[0])?;
    Some((times.len() - 1) as f64 * DAYS_A_YEAR / days)
}
