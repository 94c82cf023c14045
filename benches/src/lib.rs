//! Data for the benchmarks.

use outsample::prelude::*;
use outsample::sim::{Covariance, LinearModel, Random};

/// A regression on correlated columns, the first ten of which matter.
///
/// # Panics
/// If there are no rows.
pub fn regression(rows: usize, columns: usize) -> Dataset<'static> {
    let slopes = (0..columns)
        .map(|j| if j < 10 { 0.3 } else { 0.0 })
        .collect();
    let covariance = Covariance::autoregressive(columns, 0.5).expect("0.5 is a valid correlation");
    let truth = LinearModel::new(slopes, 1.0)
        .and_then(|model| model.with_covariance(covariance))
        .expect("the shapes agree");
    let sample = truth.draw(rows, &mut Random::new(0, 0));
    Dataset::new(sample.x, &sample.y).expect("there are rows")
}

/// The same columns, with the sign of the response as the class.
///
/// # Panics
/// If there are no rows.
pub fn classification(rows: usize, columns: usize) -> Dataset<'static> {
    let data = regression(rows, columns);
    let signs: Vec<f64> = data
        .y()
        .expect("there is a response")
        .iter()
        .map(|&y| f64::from(y > 0.0))
        .collect();
    data.with_response(&signs)
        .and_then(Dataset::into_classes)
        .expect("the shapes agree")
}
