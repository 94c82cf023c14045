#![doc = include_str!("../README.md")]

// Each group imports only from those above it.

// Words and numbers.
mod distribution;
mod format;
pub mod labels;
pub mod means;
mod names;
mod progress;
mod random;
pub mod shuffle;

// Data.
mod data;
mod error;
pub mod view;
pub mod wire;

// What is said of rows: forecasts, losses and splits.
mod forecast;
mod likelihood;
mod metric;
pub mod ranks;
pub mod replay;
mod splits;
mod splitter;

// What a model says of itself.
mod curve;
mod equation;
mod selection;
mod setting;
mod summary;

// The traits, and the learners that wrap others.
mod any;
mod baseline;
mod final_model;
mod learner;
pub mod parts;
mod regression_route;
mod subset_fitter;
mod transform;
mod tune;
mod within_dates;

pub use any::{AnyLearner, AnyMapping, AnyModel, SavedMapping, SavedModel};
pub use baseline::{Baseline, BaselineModel};
pub use core_linalg::{MatRef, Matrix, Source};
pub use curve::{CurvePoint, FoldLosses, Rule, Tuning};
pub use data::{
    Clustering, CrossSections, Dataset, Fence, Kind, Lender, LentMatrix, Predictors, RowOrder,
    Schema, SideColumns, Task, Term, Units, with_schema_table,
};
pub use distribution::{
    chi_squared_upper_tail, f_upper_tail, normal_two_sided, t_critical, t_two_sided,
};
pub use equation::{ColumnFacts, Equation};
pub use error::Error;
pub use final_model::FinalModel;
pub use forecast::{Forecast, Interval, check_forecast};
pub use format::{format_number, list_names};
pub use learner::{
    FromMoments, Learner, Model, Refitter, forecast_as_dataset, held_out_by_refitting,
};
pub use likelihood::{
    HigherIsBetter, Likelihood, LikelihoodRatio, LowerIsBetter, posterior_weights,
};
pub use metric::Metric;
pub use names::{Spelling, rejoin_names};
pub use progress::Progress;
pub use random::random_stream;
pub use regression_route::{RegressionRoute, RegressionRouteModel};
pub use selection::{Action, Selection, Step, Subset, Unproven};
pub use setting::{Setting, Simpler};
pub use splits::{Split, Splits};
pub use splitter::{SharedSplitter, Splitter};
pub use subset_fitter::{Branch, Deviance, DropCost, HeldOutLoss, SubsetFit, SubsetFitter};
pub use summary::{
    Coefficient, CoefficientTable, INTERCEPT, Inference, OddsRatio, Statistic, Summary, TreeRule,
    WaldTest, Whole,
};
pub use transform::{
    AllLevels, ByDate, DateStep, DateTransform, EveryLevel, Expand, Expansion, FillGaps, Filling,
    Imputation, Impute, LevelColumns, Mapping, OwnColumns, Pipeline, PipelineModel,
    Standardization, Standardize, Transform,
};
pub use tune::{
    AtSetting, Trial, Tunable, Tuned, TunedModel, choose_growing, fit_setting,
    losses_by_forecasting, losses_by_refitting, trial_step_by_step, tune_step_by_step,
};
#[doc(hidden)]
pub use typetag;
pub use within_dates::{DateMeans, WithinDates};
