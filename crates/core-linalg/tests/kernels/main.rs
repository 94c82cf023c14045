//! Each fast kernel against a slow, obvious twin or a defining property.

mod lasso;
mod moments;
mod symmetric;

use core_linalg::{Matrix, Preparation};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

fn normals(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| StandardNormal.sample(&mut generator))
}

/// Columns that share a common factor this strongly, and a response that follows the first two.
fn regression(rows: usize, columns: usize, common: f64, seed: u64) -> (Matrix, Vec<f64>) {
    let draws = normals(rows, columns + 2, seed);
    let x = Matrix::from_fn(rows, columns, |i, j| {
        draws[(i, j)] + common * draws[(i, columns)]
    });
    let y = (0..rows)
        .map(|i| 2.0 * x[(i, 0)] - x[(i, 1 % columns)] + draws[(i, columns + 1)])
        .collect();
    (x, y)
}

fn unscaled() -> Preparation {
    Preparation {
        intercept: true,
        standardize: false,
        unpenalized: Vec::new(),
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let size = expected
        .iter()
        .fold(f64::MIN_POSITIVE, |size, value| value.abs().max(size));
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * size,
            "entry {at}: {found} is not {expected}"
        );
    }
}
