//! The generalised linear models against closed forms, their optimality conditions, and plain refits.

mod levels;
mod likelihood;
mod near_dependence;
mod penalized;
mod selection;
mod separation;

use glm::Family;
use glm::prelude::*;
use sim::Random;

const I: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
const Z: [f64; 8] = [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0];
const OVERLAPPING: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0];
const SEPARABLE: [f64; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];

fn classes<const N: usize>(columns: &[[f64; N]], labels: [f64; N]) -> Dataset<'static> {
    Dataset::new(Matrix::from_columns(columns), &labels)
        .unwrap()
        .into_classes()
        .unwrap()
}

/// Correlated columns of different means and scales, and outcomes that lean on the first and last.
fn random_data(
    family: Family,
    classes: usize,
    (rows, columns): (usize, usize),
    seed: u64,
) -> Dataset<'static> {
    let mut random = Random::new(seed, 0);
    let draws = random.normal_matrix(rows, columns + 1);
    let x = Matrix::from_fn(rows, columns, |i, j| {
        (1 + j % 3) as f64 * (draws[(i, j)] + 0.5 * draws[(i, columns)]) + j as f64
    });
    let latent = |i: usize| 0.7 * draws[(i, 0)] - 0.5 * draws[(i, columns - 1)] + random.normal();
    let latent: Vec<f64> = (0..rows).map(latent).collect();
    match family {
        Family::Poisson => Dataset::new(
            x,
            &latent
                .iter()
                .map(|value| (0.6 * value + 0.5).exp().floor())
                .collect::<Vec<_>>(),
        ),
        _ => Dataset::classified(
            x,
            &latent
                .iter()
                .map(|value| {
                    [0.2, -0.7][..classes - 1]
                        .iter()
                        .filter(|cut| value > cut)
                        .count()
                })
                .collect::<Vec<_>>(),
        ),
    }
    .unwrap()
}

/// Σ w·x·(y − fitted) for the constant and then each column, for one class of a logistic model or for counts.
fn scores(model: &glm::GlmModel, data: &Dataset<'_>, class: usize) -> Vec<f64> {
    let forecast = model.forecast(data.x()).unwrap();
    let y = data.y().unwrap();
    let residual = |row: usize| match &forecast.probabilities {
        Some(p) => f64::from(y[row] as usize == class) - p[(row, class)],
        None => y[row] - forecast.values[row],
    };
    let value = |row: usize, j: usize| if j == 0 { 1.0 } else { data.x()[(row, j - 1)] };
    (0..=data.ncols())
        .map(|j| {
            (0..data.nrows())
                .map(|row| data.weight(row) * value(row, j) * residual(row))
                .sum()
        })
        .collect()
}

fn deviance(model: &glm::GlmModel) -> f64 {
    model.likelihood().unwrap().unwrap().deviance
}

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

/// Counts, or two classes, that rise with a latent variable.
fn outcomes(family: Family, latent: &[f64]) -> Vec<f64> {
    let outcome = |&value: &f64| {
        if family == Family::Poisson {
            (0.6 * value + 0.5).exp().floor()
        } else {
            f64::from(value > 0.2)
        }
    };
    latent.iter().map(outcome).collect()
}
