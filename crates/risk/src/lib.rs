#![doc = include_str!("../README.md")]

mod any;
pub mod authoring;
mod baseline;
mod clusters;
mod data;
mod distribution;
mod equation;
mod error;
mod forecast;
mod importance;
mod labels;
mod learner;
mod likelihood;
mod names;
mod optimism;
mod random;
mod regression_route;
mod score;
mod search;
mod split;
mod summary;
mod transform;
mod tune;
mod validate;
pub mod view;

pub use any::{AnyLearner, AnyMapping, AnyModel};
use authoring::*;
pub use baseline::{Baseline, BaselineModel};
pub use core_linalg::{MatRef, Matrix, Source};
pub use data::{Dataset, Digest, Kind, Predictors, Schema, Task, Term};
pub use equation::Equation;
pub use error::Error;
pub use forecast::{Forecast, Interval};
pub use importance::permutation_importance;
pub use learner::{Learner, Model, Progress};
pub use likelihood::{HigherIsBetter, Likelihood, LikelihoodRatio, LowerIsBetter, posterior_weights};
pub use optimism::{Estimate, Optimism, simulate_optimism};
pub use regression_route::{RegressionRoute, RegressionRouteModel};
pub use score::{
    CalibrationBin, ClassificationScores, DatedIc, Metric, RegressionScores, RocPoint, Scores, agreement, calibration,
    evaluate, information_coefficient, mean_over_time, roc_curve,
};
pub use search::{
    Action, AveragedModel, Averaging, Criterion, DEFAULT_WORK_LIMIT, Search, SearchMethod, SelectedModel, Selection,
    Step, Subset,
};
pub use split::{
    DEFAULT_FOLDS, GivenFolds, HoldOut, KFold, LeaveOneOut, PurgedKFold, SafeDefault, Scheme, SchemeChoice, Split,
    Splits, Splitter, WalkForward,
};
pub use summary::{
    Coefficient, CoefficientTable, INTERCEPT, Inference, OddsRatio, Statistic, Summary, TreeRule, format_number,
};
pub use transform::{
    AllLevels, Expand, Expansion, Imputation, Impute, LevelColumns, Mapping, Pipeline, PipelineModel, Standardization,
    Standardize, Transform,
};
pub use tune::{CurvePoint, Setting, Simpler, Sweep, Tunable, Tuned, TunedModel, Tuning};
pub use validate::{CrossValidation, cross_validate};

/// What most programs need.
pub mod prelude {
    pub use crate::{
        AnyLearner, AnyModel, Baseline, Criterion, Dataset, Digest, Error, Expand, GivenFolds, HoldOut, Impute, KFold,
        Learner, LeaveOneOut, Mapping, MatRef, Matrix, Metric, Model, PurgedKFold, RegressionRoute, SafeDefault,
        Schema, Scores, Search, SearchMethod, Simpler, Splitter, Standardize, Sweep, Term, Transform, Tunable,
        WalkForward, cross_validate, evaluate, view,
    };
}
