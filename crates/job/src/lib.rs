#![doc = include_str!("../README.md")]

// In the order of a job's path. Each module imports only from those above it.
mod error;
pub mod spec;

mod input;

mod invocation;
mod outcome;
pub mod refit;
pub mod results;
mod words;

mod forecasts;
mod predict;
mod run;

pub mod cluster;
pub mod estimator;

pub use error::Error;
pub use forecasts::Sources;
pub use input::{Data, Input};
pub use outcome::Outcome;
pub use outsample::catalogue::{self, ModelSpec, Usage};
pub use outsample::risk::Spelling;
pub use predict::{ForecastColumn, Predictions, empty_forecast, whole_dates};
pub use spec::{Action, Job};
pub use table::arrow_array;
pub use words::View;
pub use {outsample, report, table};
