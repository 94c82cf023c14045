#![doc = include_str!("../README.md")]

pub mod authoring;

// Each group imports only from those above it.

// Scores of forecasts.
mod long_run;
mod score;

// What ties rows together, and the splitters that respect it.
mod split;
mod structure;

// Estimates of prediction risk, and standard errors that allow for dependence.
mod digest;
mod errors;
mod importance;
mod levels;
mod optimism;
mod partial_dependence;
mod sweep;
mod validate;

use authoring::*;
pub use core_linalg::Interrupt;
pub use digest::Digest;
pub use errors::Robust;
pub use importance::permutation_importance;
pub use learn::parts;
pub use learn::{
    Action, AllLevels, AnyLearner, AnyMapping, AnyModel, AtSetting, Baseline, BaselineModel,
    Coefficient, CoefficientTable, CurvePoint, Dataset, Equation, Error, EveryLevel, Expand,
    Expansion, Fence, FillGaps, Filling, FinalModel, Forecast, HigherIsBetter, INTERCEPT,
    Imputation, Impute, Inference, Interval, Kind, Learner, LevelColumns, Likelihood,
    LikelihoodRatio, LowerIsBetter, Mapping, MatRef, Matrix, Metric, Model, OddsRatio, OwnColumns,
    Pipeline, PipelineModel, Predictors, Progress, RegressionRoute, RegressionRouteModel, RowOrder,
    Schema, Selection, Setting, Simpler, Source, Spelling, Split, Splits, Splitter,
    Standardization, Standardize, Statistic, Step, Subset, Summary, Task, Term, Transform,
    TreeRule, Trial, Tunable, Tuned, TunedModel, Tuning, Unproven, format_number, mapping_kind,
    model_kind, posterior_weights, view,
};
pub use learn::{
    ByDate, Clustering, CrossSections, DateMeans, DateStep, DateTransform, Lender, LentMatrix,
    SideColumns, WithinDates,
};
pub use long_run::{MeanTest, ShortHistory};
pub use optimism::{Optimism, simulate_optimism};
pub use partial_dependence::{PartialDependence, TermValues, partial_dependence};
pub use score::{
    CalibrationBin, ClassificationScores, DatedIc, Estimate, Gains, Judged, Judging,
    RegressionScores, RocPoint, Scores, Threshold, calibration, clark_west_terms,
    error_without_skill, evaluate, information_coefficient, losses_of_parts, mean_over_time,
    roc_curve, thresholds,
};
pub use search::{
    AveragedModel, Averaging, Criterion, DEFAULT_WORK_LIMIT, Search, SearchMethod, SelectedModel,
};
pub use split::{
    CombinatorialPurged, DEFAULT_FOLDS, GivenFolds, HoldOut, KFold, LeaveOneOut, PurgedKFold,
    SafeDefault, Scheme, SchemeChoice, WalkForward,
};
pub use structure::{
    Finding, Persistence, Structure, first_dates, label_horizon, label_horizon_of_parts,
};
pub use sweep::Sweep;
pub use validate::{CrossValidation, cross_validate};

/// What most programs need.
pub mod prelude {
    pub use crate::{
        AnyLearner, AnyModel, Baseline, CombinatorialPurged, Criterion, Dataset, Digest, Error,
        Expand, GivenFolds, HoldOut, Impute, KFold, Learner, LeaveOneOut, Mapping, MatRef, Matrix,
        Metric, Model, PurgedKFold, RegressionRoute, SafeDefault, Schema, Scores, Search,
        SearchMethod, Simpler, Splitter, Standardize, Sweep, Term, Transform, Tunable, WalkForward,
        cross_validate, evaluate, view,
    };
}
