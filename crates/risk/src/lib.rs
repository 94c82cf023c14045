//! Datasets, learners, pipelines, splitters and cross-validation that does not leak.
//!
//! A [`Learner`] is a plain value whose `fit` returns a separate [`Model`]. Transforms and tuning
//! each turn a learner into a learner, so whatever is learned is learned inside the fold, and nested
//! cross-validation is just [`cross_validate`] on a tuned learner.
//!
//! ```
//! use risk::prelude::*;
//!
//! let x = Matrix::zeros(12, 0);
//! let dates = [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6];
//! let data = Dataset::new(&x, &[0.0; 12])?.with_times(&dates)?;
//! let splits = WalkForward::new(2).gap(1).split(&data)?;
//! assert_eq!(splits.get(0).train_rows(), [0, 1]);
//! assert_eq!(splits.get(0).test_rows(), [4, 5, 6, 7]);
//! # Ok::<(), Error>(())
//! ```

mod baseline;
mod data;
mod distribution;
mod equation;
mod error;
mod learner;
mod likelihood;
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

pub use baseline::{Baseline, BaselineModel};
pub use core_linalg::{MatRef, Matrix, Source};
pub use data::{Dataset, Digest, FromMoments, Kind, Predictors, Schema, Term};
pub use distribution::{chi_squared_upper_tail, f_upper_tail, normal_two_sided, t_critical, t_two_sided};
pub use equation::{ColumnFacts, Equation};
pub use error::Error;
pub use learner::{Forecast, Learner, Model, Progress, Refitter, held_out_by_refitting};
pub use likelihood::{HigherIsBetter, Likelihood, LikelihoodRatio, LowerIsBetter, posterior_weights};
pub use optimism::{Estimate, Optimism, simulate_optimism};
pub use random::random_stream;
pub use regression_route::{RegressionRoute, RegressionRouteModel};
pub use score::{
    CalibrationBin, ClassificationScores, DatedIc, Metric, RegressionScores, RocPoint, Scores, agreement, calibration,
    evaluate, information_coefficient, mean_over_time, roc_curve,
};
pub use search::{
    Action, AveragedModel, Averaging, Branch, Criterion, DEFAULT_WORK_LIMIT, Deviance, DropCost, HeldOutLoss, Search,
    SearchMethod, SelectedModel, Selection, Step, Subset, SubsetFit, SubsetFitter,
};
pub use split::{
    DEFAULT_FOLDS, GivenFolds, HoldOut, KFold, LeaveOneOut, PurgedKFold, SafeDefault, Scheme, SchemeChoice,
    SharedSplitter, Split, Splits, Splitter, WalkForward,
};
pub use summary::{
    Coefficient, CoefficientTable, INTERCEPT, Inference, OddsRatio, Statistic, Summary, TreeRule, WaldTest, Whole,
    format_number, list_names,
};
pub use transform::{
    BaselineColumn, Expand, Expansion, Imputation, Impute, KeepBaseline, MAX_CELLS, MAX_EXPANDED_COLUMNS, Mapping,
    Pipeline, PipelineModel, Standardization, Standardize, Transform,
};
pub use tune::{
    CurvePoint, FoldLosses, Rule, Setting, Simpler, Sweep, Tunable, Tuned, TunedModel, Tuning, fit_setting,
    losses_by_forecasting, losses_by_refitting, tune_step_by_step,
};
pub use validate::{CrossValidation, cross_validate};

/// What most programs need.
pub mod prelude {
    pub use crate::{
        Baseline, Criterion, Dataset, Digest, Error, Expand, GivenFolds, HoldOut, Impute, KFold, Learner, LeaveOneOut,
        Mapping, MatRef, Matrix, Metric, Model, PurgedKFold, RegressionRoute, SafeDefault, Schema, Scores, Search,
        SearchMethod, Simpler, Splitter, Standardize, Sweep, Term, Transform, Tunable, WalkForward, cross_validate,
        evaluate,
    };
}
