//! The plots of fitted models, their tuning and their scores. The command's reports and the reproduction suite share them.
//!
//! Each is small whatever the data's size, and one that does not apply is `None`.
//!
//! ```
//! use outsample::prelude::*;
//!
//! let x = Matrix::from_fn(40, 3, |i, j| ((i * i * (j + 1)) as f64).sin());
//! let model = Ridge::default().tuned(KFold::new(5)).fit(&Dataset::new(&x, x.column(0))?)?;
//! let section = report::Section::new("Tuning").blocks(figures::cv_curves(model.tuning()).into_iter().map(report::Block::Plot));
//! assert!(report::Document::new("Ridge").section(section).to_html().contains("chosen"));
//! # Ok::<(), Error>(())
//! ```

mod forecasts;
mod models;
mod validation;

pub use forecasts::{calibration, predicted_against_actual, roc};
pub use models::{coefficient_intervals, coefficient_path, largest_first, rounds, scree, search_trace, tree};
pub use validation::{cv_curves, folds_in_time, ranking};

/// The most rows in a plot of named things.
const MOST_NAMES: usize = 20;

/// At most about `most` of the items, evenly spaced, with both ends.
fn thinned<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let (step, last) = (items.len().div_ceil(most).max(1), items.len().saturating_sub(1));
    items.into_iter().enumerate().filter(move |(at, _)| at % step == 0 || *at == last).map(|(_, item)| item)
}
