//! A job's result as typed values. Serialised, it is the command's JSON, in which a section that does not apply is left out.

mod backtest;
mod build;

pub use backtest::{
    BacktestFigures, BacktestResult, HindsightResult, PerformanceResult, RefitResult,
    WithinDatesResult,
};

use outsample::risk::authoring::Whole;
use outsample::risk::{
    Coefficient, Estimate, Metric, PartialDependence, Scores, Setting, Step, Task, Threshold,
    TreeRule, Unproven,
};
use outsample::{Goal, Validation, Verdict};
use serde::{Serialize, Serializer};
use serde_json::Value;
use table::RowCounts;

use crate::ModelSpec;

/// The result of any job.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum JobResult {
    /// Of `fit` or `select`.
    Fit(Box<FitResult>),
    /// Of `compare`.
    Compare(Box<CompareResult>),
    /// Of `compare`, asked only to rank.
    Rank(Box<RankResult>),
    /// Of `backtest`.
    Backtest(Box<BacktestResult>),
    /// Of `pca`.
    Pca(PcaResult),
}

/// Values by name, in order. They serialise as an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Named<T>(pub Vec<(String, T)>);

/// One fitted model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FitResult {
    /// Its title or, in a comparison, its name.
    pub model: String,
    /// The target's name.
    pub target: String,
    /// The target's classes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// What became of the table's rows.
    pub rows: RowCounts,
    /// The terms that a search chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected: Option<Vec<String>>,
    /// Present if an exact search gave up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unproven: Option<Unproven>,
    /// The moves of a stepwise search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<Step>>,
    /// Each term's probability of belonging to an averaged model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inclusion: Option<Named<f64>>,
    /// Its coefficients.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coefficients: Vec<Coefficient>,
    /// A tree's nodes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<TreeRule>,
    /// Each term's permutation importance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importances: Option<Named<f64>>,
    /// With those, the partial dependence on the chief terms.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partial_dependence: Vec<PartialDependence>,
    /// For two classes, what each threshold does on unseen rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<Vec<Threshold>>,
    /// Figures for each round of boosting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<Named<Vec<f64>>>,
    /// Figures about the whole fit.
    pub statistics: Named<Option<Whole>>,
    /// How the rows were split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validation: Option<Validation>,
    /// The curve that chose its setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<TuningResult>,
    /// Its scores on the rows that it was fitted to.
    pub train: ScoreResult,
    /// Its scores on the folds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cv: Option<ScoreResult>,
    /// Its scores on the reserved rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<ScoreResult>,
    /// What a reader should know.
    pub notes: Vec<String>,
    /// Where the time went.
    pub seconds: Named<f64>,
}

/// The scores of some rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScoreResult {
    /// Their number.
    pub rows: usize,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// What only folds have.
    #[serde(flatten)]
    pub folds: Option<FoldScores>,
    /// The mean cost, if the model decides by costs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_cost: Option<f64>,
}

/// See [`CrossValidation`](outsample::risk::CrossValidation).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FoldScores {
    /// The rank correlation of the forecasts less their folds' training means.
    pub net_ic: Option<f64>,
    /// The standard error of the loss.
    pub std_error: Option<f64>,
    /// Each fold's loss.
    pub fold_losses: Vec<f64>,
}

/// A cross-validation curve.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TuningResult {
    /// The loss that was minimised.
    pub metric: Metric,
    /// The chosen setting.
    pub chosen: Named<Whole>,
    /// Every setting.
    pub curve: Vec<CurveResult>,
}

/// A setting and its held-out loss.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CurveResult {
    /// The setting.
    #[serde(flatten)]
    pub setting: Named<Whole>,
    /// Its loss.
    pub loss: f64,
    /// The standard error of that.
    pub std_error: Option<f64>,
}

/// A comparison.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CompareResult {
    /// The target's name.
    pub target: String,
    /// Whether it is a number or a class.
    pub task: Task,
    /// What became of the table's rows.
    pub rows: RowCounts,
    /// How they were split.
    pub validation: Option<Validation>,
    /// The loss that ranked the models.
    pub metric: Metric,
    /// The name of the model that the folds prefer.
    pub chosen: String,
    /// Whether it has been shown to beat the baseline.
    pub skill: bool,
    /// How it did on unseen rows.
    pub verdict: Verdict,
    /// The backtest that the verdict rests on, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backtest: Option<BacktestFigures>,
    /// On a panel, the answer for ranking the rows of a date. All else here is about the level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_dates: Option<WithinDatesResult>,
    /// Which question the model that is saved answers.
    pub saves: Goal,
    /// The words of a command that fits that model to every row.
    pub refit: Option<Vec<String>>,
    /// The chosen model's importances, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importances: Option<Named<f64>>,
    /// The models, best first, and then those that were left out.
    pub models: Vec<ComparedModel>,
    /// What was done to the tables.
    pub notes: Vec<String>,
}

/// A comparison that was asked only to rank.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RankResult {
    /// The target's name.
    pub target: String,
    /// What became of the table's rows.
    pub rows: RowCounts,
    /// The answer.
    pub within_dates: WithinDatesResult,
    /// The words of a command that fits the chosen model to every row.
    pub refit: Option<Vec<String>>,
    /// What was done to the table.
    pub notes: Vec<String>,
}

/// One model of a comparison.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum ComparedModel {
    /// It was fitted.
    Ranked {
        /// Its fit.
        #[serde(flatten)]
        fit: Box<FitResult>,
        /// The kind of model and its setting.
        title: String,
        /// What to give `fit` for the same model.
        spec: Option<ModelSpec>,
        /// Its losses.
        ranking: Ranking,
    },
    /// It was left out.
    Skipped {
        /// Its name.
        model: String,
        /// Why.
        skipped: String,
    },
}

/// See [`Ranked`](outsample::Ranked).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// Its loss on the folds.
    pub loss: f64,
    /// The standard error of that.
    pub std_error: Option<f64>,
    /// Its loss on unseen rows.
    pub honest_loss: Option<Estimate>,
    /// The baseline's loss there less its own.
    pub gain: Option<Estimate>,
}

/// Principal components.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PcaResult {
    /// What became of the table's rows.
    pub rows: RowCounts,
    /// The components, largest first.
    pub components: Vec<Component>,
    /// What a reader should know.
    pub notes: Vec<String>,
    /// Where the time went.
    pub seconds: Named<f64>,
}

/// One principal component.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Component {
    /// Its variance.
    pub variance: f64,
    /// Its share of all the variance.
    pub share: f64,
    /// Each column's loading.
    pub loadings: Named<f64>,
}

impl JobResult {
    /// The command's JSON.
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).expect("every key is text")
    }
}

impl Named<Whole> {
    fn of_setting(setting: &Setting) -> Self {
        Self::of(setting.values().map(|(name, value)| (name, Whole(value))))
    }
}

impl<T> Named<T> {
    fn of<N: ToString>(pairs: impl IntoIterator<Item = (N, T)>) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.to_string(), value))
                .collect(),
        )
    }

    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value)
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
