//! What the protocol reports about one model.

use risk::{AnyModel, CrossValidation, Forecast, Scores, Statistic, Summary};
use serde::Serialize;

/// A fitted model and everything measured about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assessment {
    /// The model, fitted to all the training rows, or to the latest window of them.
    pub model: AnyModel,
    /// Its summary, with the diagnostics where they are fair estimates of out-of-sample error.
    pub summary: Summary,
    /// Errors estimated by leaving out single rows; see [`Model::diagnostics`](risk::Model::diagnostics). They are optimistic
    /// after tuning or a search. They would leak on ordered or grouped rows, which therefore have none.
    pub diagnostics: Vec<Statistic>,
    /// Each term's importance, if that was asked for.
    pub importances: Option<Vec<(String, f64)>>,
    /// The scheme, if anything was split.
    pub validation: Option<Validation>,
    /// Scores on the rows that it was fitted to, which flatter it.
    pub train: Scored,
    /// Cross-validation of the whole procedure.
    pub cv: Option<CrossValidation>,
    /// Scores on the reserved rows.
    pub test: Option<Scored>,
    /// Where the time went.
    pub seconds: Seconds,
}

/// Scores, and how many rows they are over.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scored {
    /// The number of rows.
    pub rows: usize,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// What was scored.
    #[serde(skip)]
    pub forecast: Forecast,
}

/// How the rows were split, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// See [`Scheme::name`](risk::Scheme::name).
    pub scheme: &'static str,
    /// The number of folds; `None` if rows were only reserved.
    pub folds: Option<usize>,
    /// The times or rows left out between training and test rows.
    pub gap: usize,
    /// The most times or rows that a fold, and the final model, is trained on.
    pub window: Option<usize>,
    /// How rows were reserved from the data: `"latest"` or `"random"`.
    pub reserved: Option<&'static str>,
    /// Why this scheme.
    pub reason: String,
}

/// Wall-clock time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Seconds {
    /// From the data to the fitted model and its inference: expansion, folds, tuning and refit.
    pub fit: f64,
    /// Predicting the reserved rows.
    pub predict: f64,
    /// All other scoring.
    pub score: f64,
}
