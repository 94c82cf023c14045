//! The linear models against known answers, and against the theorems that define them.

mod cross_validation;
mod least_squares;
mod levels;
mod near_dependence;
mod selection;
mod shrinkage;
mod theorems;

use linear::prelude::*;
use sim::Random;

const I: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
const Z: [f64; 8] = [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0];
const Y: [f64; 8] = [1.0, 3.0, 2.0, 5.0, 4.0, 7.0, 6.0, 9.0];

fn rowwise(value: impl Fn(usize) -> f64) -> [f64; 8] {
    std::array::from_fn(value)
}

fn table(columns: &[[f64; 8]], y: [f64; 8]) -> Dataset<'static> {
    Dataset::new(Matrix::from_columns(columns), &y).unwrap()
}

/// Correlated columns of different means and scales, and a noisy linear response.
fn random_data(rows: usize, columns: usize, seed: u64) -> Dataset<'static> {
    let draws = Random::new(seed, 0).normal_matrix(rows, columns + 2);
    let x = Matrix::from_fn(rows, columns, |i, j| {
        (1 + j % 4) as f64 * (draws[(i, j)] + 0.6 * draws[(i, columns)]) + j as f64
    });
    let y: Vec<f64> = (0..rows)
        .map(|i| 3.0 + x[(i, 0)] - 0.4 * x[(i, columns - 1)] + draws[(i, columns + 1)])
        .collect();
    Dataset::new(x, &y).unwrap()
}

fn fitted(learner: &impl Learner, data: &Dataset<'_>) -> Vec<f64> {
    learner.fit(data).unwrap().predict(data.x()).unwrap()
}

/// Compares each value to its own size.
#[track_caller]
fn assert_each_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs(),
            "{found} is not {expected}"
        );
    }
}

/// The largest difference, as a share of the largest expected value.
fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let largest = |values: &mut dyn Iterator<Item = f64>| {
        values.map(f64::abs).max_by(f64::total_cmp).unwrap()
    };
    largest(&mut found.iter().zip(expected).map(|(a, b)| a - b))
        / largest(&mut expected.iter().copied()).max(f64::MIN_POSITIVE)
}
