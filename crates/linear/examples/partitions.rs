//! Fits a tuned lasso to partitions that are never in one place: `cargo run --example partitions`.
//!
//! A cluster engine would run `summarize` on its workers and `merge` in its reduce step. Only the text travels.

use linear::prelude::*;

const FOLDS: usize = 5;
const ROWS: usize = 20_000;

/// A worker's job: one pass over its own rows, giving a few kilobytes.
fn summarize(partition: usize) -> Result<String, Box<dyn std::error::Error>> {
    let wave =
        |row: usize, j: usize| (((partition * ROWS + row) * (row + 1) * (j + 1)) as f64).sin();
    let x = Matrix::from_fn(ROWS, 6, wave);
    let y: Vec<f64> = (0..ROWS)
        .map(|row| 2.0 * x[(row, 1)] - x[(row, 4)] + wave(row, 10))
        .collect();
    // These rows are independent. Rows that share a date or a group must share a fold.
    let digest = Digest::by_fold(&Dataset::new(&x, &y)?, FOLDS, |row| row % FOLDS)?;
    Ok(serde_json::to_string(&digest)?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut whole: Digest = serde_json::from_str(&summarize(0)?)?;
    for partition in 1..8 {
        whole = whole.merge(&serde_json::from_str(&summarize(partition)?)?)?;
    }
    let lasso = whole.tune(&Lasso::default(), true)?;
    println!("{lasso}\n{}", whole.fit(&Ols::default())?);
    Ok(())
}
