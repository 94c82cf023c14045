//! The time to predict one row of 50 columns.

use std::hint::black_box;

use criterion::Criterion;
use outsample::prelude::*;
use outsample_benches::{classification, regression};

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default().configure_from_args();
    let numbers = regression(20_000, 50);
    let classes = classification(20_000, 50);
    let linear = Ols::default().fit(&numbers)?;
    let logistic = Logistic::default().fit(&classes)?;
    let tree = Tree::default().min_leaf(20).unpruned().fit(&classes)?;
    // With one fixed row the processor would learn the tree's branches.
    let rows: Vec<Vec<f64>> = numbers
        .x()
        .row_iter()
        .take(4096)
        .map(|row| row.iter().copied().collect())
        .collect();
    let mut time = |name: &str, predict: &dyn Fn(&[f64]) -> Result<f64, Error>| {
        let mut rows = rows.iter().cycle();
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| rows.next().map(|row| predict(black_box(row))))
        });
    };
    time("one row, linear", &|row| linear.predict_row(row));
    time("one row, logistic", &|row| logistic.mean_of_row(row));
    time("one row, tree", &|row| tree.predict_row(row));
    criterion.final_summary();
    Ok(())
}
