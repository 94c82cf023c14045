//! The classifiers against closed forms, slow twins and awkward inputs.

mod bayes;
mod boosting;
mod codes;
mod discriminants;
mod ensembles;
mod missing;
mod neighbors;
mod network;
mod svm;
mod trees;

use classify::prelude::*;
use sim::Random;

const I: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
const Y: [f64; 8] = [1.0, 3.0, 2.0, 5.0, 4.0, 7.0, 6.0, 9.0];
const OVERLAPPING: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0];
const SEPARABLE: [f64; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];

fn numbers(columns: &[impl AsRef<[f64]>], y: &[f64]) -> Dataset<'static> {
    Dataset::new(Matrix::from_columns(columns), y).unwrap()
}

fn classes(columns: &[impl AsRef<[f64]>], labels: &[f64]) -> Dataset<'static> {
    numbers(columns, labels).into_classes().unwrap()
}

/// Normal columns with a noisy, curved signal: cut into `count` classes of equal size, or left a number if that is 0.
fn random_data(count: usize, (rows, columns): (usize, usize), seed: u64) -> Dataset<'static> {
    let mut random = Random::new(seed, 0);
    let x = random.normal_matrix(rows, columns);
    let y: Vec<f64> = (0..rows)
        .map(|i| x[(i, 0)] + 0.5 * x[(i, columns - 1)].powi(2) + 0.7 * random.normal())
        .collect();
    let mut sorted = y.clone();
    sorted.sort_by(f64::total_cmp);
    let labels: Vec<usize> = y
        .iter()
        .map(|y| sorted.partition_point(|other| other < y) * count / rows)
        .collect();
    if count == 0 {
        Dataset::new(x, &y)
    } else {
        Dataset::classified(x, &labels)
    }
    .unwrap()
}

/// One categorical term, with each row's level.
fn levels(of_row: &[usize], count: usize, y: &[f64]) -> Dataset<'static> {
    let schema = Schema::new(vec![Term::categorical(
        "g",
        (0..count).map(|level| format!("l{level}")),
    )]);
    Dataset::from_schema(
        schema,
        Matrix::from_fn(of_row.len(), count - 1, |i, j| {
            f64::from(of_row[i] == j + 1)
        }),
        Some(y),
    )
    .unwrap()
}

fn probabilities(model: &impl Model, row: &[f64]) -> Vec<f64> {
    model
        .forecast(MatRef::from_row_major_slice(row, 1, row.len()))
        .unwrap()
        .probabilities
        .unwrap()
        .row(0)
}

fn training_loss(model: &impl Model, data: &Dataset<'_>) -> f64 {
    evaluate(model, data, data).unwrap().loss()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// The fit at 1 thread, having checked that 2 and 7 give the same bits.
fn at_any_thread_count<T: PartialEq + Send>(work: impl Fn() -> T + Sync) -> T {
    let with = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(&work)
    };
    let first = with(1);
    assert!(
        with(2) == first && with(7) == first,
        "the thread count changed the result"
    );
    first
}
