use core_linalg::{LinearPredictor, Matrix, Moments, Problem, Sample, dot};
use proptest::prelude::*;

use crate::{assert_close, regression, unscaled};

/// Checks the optimality conditions from the raw rows.
#[track_caller]
fn assert_optimal(x: &Matrix, y: &[f64], fit: &LinearPredictor, lambda: f64, alpha: f64) {
    let residuals: Vec<f64> = y
        .iter()
        .zip(fit.predict(x.as_ref()))
        .map(|(y, fitted)| y - fitted)
        .collect();
    assert!(
        residuals.iter().sum::<f64>().abs() < 1e-8,
        "the residuals do not sum to zero"
    );
    for (j, slope) in fit.slopes().into_iter().enumerate() {
        let pull = (2.0 * dot(x.column(j), &residuals) - 2.0 * lambda * (1.0 - alpha) * slope)
            / (lambda * alpha);
        let miss = if slope == 0.0 {
            pull.abs() - 1.0
        } else {
            (pull - slope.signum()).abs()
        };
        assert!(miss < 1e-6, "column {j} misses by {miss} at λ = {lambda}");
    }
}

fn both_forms(x: &Matrix, y: &[f64]) -> [Problem; 2] {
    let sample = Sample::new(x.as_ref(), Some(y), None);
    let from_moments = Problem::from_moments(&Moments::of(sample).unwrap(), x.ncols(), &unscaled());
    [
        from_moments.unwrap(),
        Problem::from_rows(sample, &unscaled()).unwrap(),
    ]
}

fn coordinate_descent(x: &Matrix, y: &[f64], lambda: f64, alpha: f64) -> Vec<f64> {
    let centred = |values: &[f64]| {
        values
            .iter()
            .map(|value| value - values.iter().sum::<f64>() / y.len() as f64)
            .collect::<Vec<_>>()
    };
    let columns: Vec<Vec<f64>> = (0..x.ncols()).map(|j| centred(x.column(j))).collect();
    let mut slopes = vec![0.0; x.ncols()];
    let mut residuals = centred(y);
    for (j, column) in columns.iter().enumerate().cycle().take(2000 * x.ncols()) {
        let score = dot(column, &residuals) + dot(column, column) * slopes[j];
        let next = (score.abs() - lambda * alpha / 2.0)
            .max(0.0)
            .copysign(score)
            / (dot(column, column) + lambda * (1.0 - alpha));
        residuals
            .iter_mut()
            .zip(column)
            .for_each(|(residual, value)| *residual -= (next - slopes[j]) * value);
        slopes[j] = next;
    }
    slopes
}

proptest! {
    #[test]
    fn every_fit_meets_its_kkt_conditions(
        rows in 3..60usize,
        columns in 1..400usize,
        common in prop::sample::select(vec![0.0, 1.0, 30.0]),
        alpha in prop::sample::select(vec![1.0, 1.0, 0.9, 0.5, 0.02]),
        seed: u64,
    ) {
        let (x, y) = regression(rows, columns, common, seed);
        for problem in both_forms(&x, &y) {
            let lambdas =
                [0.01, 1.5, 0.5, 0.1, 1e-4].map(|share| share * problem.lambda_max() / alpha);
            for (fit, lambda) in problem
                .elastic_net(alpha, &lambdas)
                .unwrap()
                .iter()
                .zip(lambdas)
            {
                assert_optimal(&x, &y, fit, lambda, alpha);
            }
        }
    }

    #[test]
    fn dependent_and_tied_columns_do_not_stall_the_solver(
        rows in 4..30usize,
        columns in 2..200usize,
        seed: u64,
    ) {
        // Coarse values give exact ties, and the added columns are copies and sums of others.
        let (base, y) = regression(rows, columns, 0.5, seed);
        let coarse = |i, j: usize| base[(i, j % columns)].round().clamp(-1.0, 1.0);
        let x = Matrix::from_fn(rows, 3 * columns, |i, j| {
            coarse(i, j)
                + if j >= 2 * columns {
                    coarse(i, j + 1)
                } else {
                    0.0
                }
        });
        let y: Vec<f64> = y.iter().map(|y| y.round()).collect();
        for problem in both_forms(&x, &y)
            .iter()
            .filter(|problem| problem.lambda_max() > 1e-6)
        {
            let lambdas = [0.5, 0.05, 1e-4].map(|share| share * problem.lambda_max());
            for (fit, lambda) in problem
                .elastic_net(1.0, &lambdas)
                .unwrap()
                .iter()
                .zip(lambdas)
            {
                assert_optimal(&x, &y, fit, lambda, 1.0);
            }
        }
    }

    #[test]
    fn the_active_set_method_equals_coordinate_descent(
        columns in 1..8usize,
        alpha in 0.1..=1.0,
        seed: u64,
    ) {
        let (x, y) = regression(40, columns, 0.5, seed);
        for problem in both_forms(&x, &y) {
            let lambda = 0.1 * problem.lambda_max();
            let fit = problem.elastic_net(alpha, &[lambda]).unwrap().remove(0);
            assert_close(
                &fit.slopes(),
                &coordinate_descent(&x, &y, lambda, alpha),
                1e-8,
            );
        }
    }
}

#[test]
fn screening_misses_no_column_on_a_long_wide_path() {
    let (x, y) = regression(80, 4000, 0.7, 0);
    let problem = Problem::from_rows(Sample::new(x.as_ref(), Some(&y), None), &unscaled()).unwrap();
    let lambdas: Vec<f64> = (0..60)
        .map(|step| problem.lambda_max() * 0.9_f64.powi(step))
        .collect();
    for alpha in [1.0, 0.2] {
        for (fit, &lambda) in problem
            .elastic_net(alpha, &lambdas)
            .unwrap()
            .iter()
            .zip(&lambdas)
        {
            assert_optimal(&x, &y, fit, lambda, alpha);
        }
    }
}
