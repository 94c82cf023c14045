//! The folds that a learner holds out for itself, to stop early or to calibrate.

use risk::{Dataset, Error, Splitter};

/// Each fold costs another fit, and five are the usual price of a cross-validation.
const MAX_FOLDS: usize = 5;

/// Only one number is being chosen. This many rows measure a squared error to about 3%, which is √(2/2000).
const ENOUGH_HELD_OUT: f64 = 2000.0;

/// Calls `use_fold(training rows, test rows)` on the splitter's folds until enough rows are held out. It returns how
/// many it held out, which is 0 for a fold that it could not use. The last folds come first, since on ordered rows they
/// train on the most history.
///
/// Returns the number of folds used. That is 0 if the rows allow none, as when a gap fills a rolling window.
pub(crate) fn use_last_folds(
    splitter: &dyn Splitter,
    data: &Dataset<'_>,
    mut use_fold: impl FnMut(&[usize], &[usize]) -> Result<f64, Error>,
) -> Result<usize, Error> {
    let splits = match splitter.split_coarsely(data) {
        Ok(splits) => splits,
        Err(
            Error::NoTrainingRows { .. } | Error::TooManyFolds { .. } | Error::Indivisible { .. },
        ) => return Ok(0),
        Err(error) => return Err(error),
    };
    let mut held_out = 0.0;
    let mut used = 0;
    for index in (0..splits.count()).rev().take(MAX_FOLDS) {
        let split = splits.get(index);
        let gained = use_fold(&split.train_rows(), &split.test_rows())?;
        used += usize::from(gained > 0.0);
        held_out += gained;
        if held_out >= ENOUGH_HELD_OUT {
            break;
        }
    }
    Ok(used)
}
