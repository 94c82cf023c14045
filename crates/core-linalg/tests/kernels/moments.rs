use core_linalg::{
    Failure, LeastSquares, LinearPredictor, Marginals, MatRef, Matrix, MomentTree, Moments, Sample,
    ledoit_wolf, squared_errors, squared_errors_from_moments,
};
use proptest::prelude::*;

use crate::{assert_close, normals, regression};

fn plain_covariance(x: &Matrix, weights: &[f64], rows: &[usize]) -> Matrix {
    let mean_of = |term: &dyn Fn(usize) -> f64| {
        rows.iter().map(|&i| weights[i] * term(i)).sum::<f64>()
            / rows.iter().map(|&i| weights[i]).sum::<f64>()
    };
    let means: Vec<f64> = (0..x.ncols()).map(|j| mean_of(&|i| x[(i, j)])).collect();
    Matrix::from_fn(x.ncols(), x.ncols(), |a, b| {
        mean_of(&|i| (x[(i, a)] - means[a]) * (x[(i, b)] - means[b]))
    })
}

proptest! {
    #[test]
    fn merged_moments_equal_one_pass_moments(
        rows in 80..3000usize,
        columns in 1..6usize,
        blocks in 2..40usize,
        seed: u64,
    ) {
        let x = normals(rows, columns, seed);
        let weights: Vec<f64> = (0..rows).map(|i| (i / blocks % 3) as f64 * 0.7).collect();
        let sample = Sample::new(x.as_ref(), None, Some(&weights));
        let block_of_row: Vec<u32> = (0..rows).map(|i| (i % blocks) as u32).collect();
        let tree = MomentTree::new(Moments::of_blocks(sample, &block_of_row, blocks).unwrap());
        let held = seed as usize % blocks;
        let kept: Vec<usize> = (0..rows).filter(|i| i % blocks != held).collect();
        let expected = plain_covariance(&x, &weights, &kept);
        assert_close(
            tree.merge(&[0..held, held + 1..blocks])
                .covariance()
                .values(),
            expected.values(),
            1e-12,
        );
        let merged = tree.merge(&[0..held, held + 1..blocks]);
        let weight = kept.iter().map(|&i| weights[i]).sum::<f64>();
        assert_close(
            &[merged.weight() / weight, merged.mean(0)],
            &[
                1.0,
                kept.iter().map(|&i| weights[i] * x[(i, 0)]).sum::<f64>() / weight,
            ],
            1e-12,
        );
        assert_close(
            Moments::of(sample.with_rows(&kept))
                .unwrap()
                .covariance()
                .values(),
            expected.values(),
            1e-12,
        );
    }

    #[test]
    fn least_squares_from_moments_equals_qr(
        rows in 30..2500usize,
        columns in 1..8usize,
        intercept: bool,
        seed: u64,
    ) {
        let (x, y) = regression(rows, columns, 0.5, seed);
        let weights: Vec<f64> = (0..rows).map(|i| 1.0 + (i % 4) as f64).collect();
        let sample = Sample::new(x.as_ref(), Some(&y), Some(&weights));
        let quick = LeastSquares::from_moments(&Moments::of(sample).unwrap(), intercept)
            .unwrap()
            .expect("well conditioned");
        let careful = LeastSquares::from_rows(sample, intercept).unwrap();
        assert_close(
            &quick.predictor.slopes(),
            &careful.predictor.slopes(),
            1e-11,
        );
        assert_close(&[quick.intercept, 1.0], &[careful.intercept, 1.0], 1e-11);
        assert_close(&[quick.rss], &[careful.rss], 1e-11);
        assert_close(
            &quick.inverse.unit_errors().slopes,
            &careful.inverse.unit_errors().slopes,
            1e-11,
        );
    }

    #[test]
    fn both_ways_of_scoring_equal_plain_residuals(rows in 5..1500usize, seed: u64) {
        let (x, y) = regression(rows, 4, 0.5, seed);
        let sample = Sample::new(x.as_ref(), Some(&y), None);
        let predictors = [
            LinearPredictor::new(4, 0.3, []),
            LinearPredictor::new(4, -1.0, [(0, 0.5, 2.0), (3, 1.0, 0.1)]),
            LinearPredictor::new(4, 2.0, [(0, -4.0, 1.0), (1, 0.0, -1.0)]),
        ];
        let plain = |predictor: &LinearPredictor| {
            (0..rows)
                .map(|i| (y[i] - predictor.predict_row(&x.row(i))).powi(2))
                .sum()
        };
        let expected: Vec<f64> = predictors.iter().map(plain).collect();
        assert_close(
            &squared_errors(&predictors, sample).unwrap(),
            &expected,
            1e-12,
        );
        assert_close(
            &squared_errors_from_moments(&predictors, &Moments::of(sample).unwrap()).unwrap(),
            &expected,
            1e-12,
        );
    }
}

#[test]
fn a_huge_offset_costs_a_merge_no_digits() {
    let small = Matrix::from_fn(5000, 2, |i, j| ((i * (j + 3)) % 17) as f64 / 8.0);
    let shifted = Matrix::from_fn(5000, 2, |i, j| small[(i, j)] + 1.7e12);
    let sample = Sample::new(shifted.as_ref(), None, None);
    let parts = [0..7, 7..3001, 3001..5000].map(|run| Moments::of(sample.slice(run)).unwrap());
    let expected = plain_covariance(&small, &[1.0; 5000], &(0..5000).collect::<Vec<_>>());
    assert_close(
        Moments::merge(&parts.each_ref()).covariance().values(),
        expected.values(),
        1e-13,
    );
}

#[test]
fn a_row_major_view_gives_the_same_bits() {
    let x = normals(700, 3, 1);
    let by_row: Vec<f64> = (0..700).flat_map(|i| x.row(i)).collect();
    let of = |view| Moments::of(Sample::new(view, None, None)).unwrap();
    assert_eq!(
        of(x.as_ref()),
        of(MatRef::from_row_major_slice(&by_row, 700, 3))
    );
}

#[test]
fn a_quadratic_form_that_cancels_is_refused() {
    let x = normals(100, 2, 2);
    let y: Vec<f64> = (0..100).map(|i| x[(i, 0)] + 1e-7 * x[(i, 1)]).collect();
    let moments = Moments::of(Sample::new(x.as_ref(), Some(&y), None)).unwrap();
    assert_eq!(
        squared_errors_from_moments(&[LinearPredictor::new(2, 0.0, [(0, 0.0, 1.0)])], &moments),
        None
    );
}

#[test]
fn moments_survive_serialisation_and_a_damaged_copy_does_not_load() {
    let moments = Moments::of(Sample::new(normals(20, 3, 3).as_ref(), None, None)).unwrap();
    let mut json = serde_json::to_value(&moments).unwrap();
    assert_eq!(
        serde_json::from_str::<Moments>(&json.to_string()).unwrap(),
        moments
    );
    json["means"]["columns"].as_array_mut().unwrap().pop();
    assert!(serde_json::from_value::<Moments>(json).is_err());
}

#[test]
fn columns_that_cannot_be_squared_are_named() {
    for scale in [1e160, 1e-170] {
        let x = Matrix::from_columns(&[[1.0, 2.0, 4.0], [scale, -scale, 0.0]]);
        let sample = Sample::new(x.as_ref(), None, None);
        assert_eq!(Marginals::of(sample), Err(Failure::Magnitude { column: 1 }));
        assert_eq!(
            Moments::of(sample).unwrap().marginals(),
            Err(Failure::Magnitude { column: 1 })
        );
    }
}

#[test]
fn ledoit_wolf_equals_its_definition() {
    let rows = 40;
    let columns = 6;
    let (x, _) = regression(rows, columns, 0.8, 4);
    let s = plain_covariance(&x, &vec![1.0; rows], &(0..rows).collect::<Vec<_>>());
    let mean_variance = s.diagonal().iter().sum::<f64>() / columns as f64;
    let target = |a, b| if a == b { mean_variance } else { 0.0 };
    let distance_from_s = |entry: &dyn Fn(usize, usize) -> f64| {
        Matrix::from_fn(columns, columns, |a, b| (entry(a, b) - s[(a, b)]).powi(2))
            .values()
            .iter()
            .sum::<f64>()
    };
    let centred = |i, j| x[(i, j)] - x.column(j).iter().sum::<f64>() / rows as f64;
    let noise: f64 = (0..rows)
        .map(|i| distance_from_s(&|a, b| centred(i, a) * centred(i, b)))
        .sum();
    let intensity = noise / (rows * rows) as f64 / distance_from_s(&target);
    assert!(intensity > 0.0 && intensity < 1.0);

    let shrunk = ledoit_wolf(Sample::new(x.as_ref(), None, None)).unwrap();
    let expected = Matrix::from_fn(columns, columns, |a, b| {
        (1.0 - intensity) * s[(a, b)] + intensity * target(a, b)
    });
    assert_close(&[shrunk.intensity], &[intensity], 1e-12);
    assert_close(shrunk.covariance.values(), expected.values(), 1e-12);
}

#[test]
fn the_whole_less_a_part_is_the_rest_unless_that_would_cancel() {
    let x = Matrix::from_fn(40, 3, |i, j| {
        1e9 * j as f64 + ((i * i * (j + 1)) as f64).sin() + 1e4 * f64::from(i + j == 41)
    });
    let weights: Vec<f64> = (0..40).map(|i| f64::from(i % 4)).collect();
    let all = Sample::new(x.as_ref(), None, Some(&weights));
    let of = |rows: std::ops::Range<usize>| Moments::of(all.slice(rows)).unwrap();
    let rest = of(0..40).without(of(0..7)).unwrap();
    let direct = of(7..40);
    assert_close(
        rest.covariance().values(),
        direct.covariance().values(),
        1e-12,
    );
    assert_close(
        &[rest.weight(), rest.mean(0), rest.mean(1)],
        &[direct.weight(), direct.mean(0), direct.mean(1)],
        1e-14,
    );
    assert_eq!(
        of(0..40).without(of(35..40)),
        None,
        "the last row holds nearly all of a column's spread"
    );
}

#[test]
fn the_log_determinant_counts_the_intercepts_column() {
    // For the columns 1 and x, the determinant is Σw·Σwx² − (Σwx)² = 6·57 − 15².
    let x = Matrix::from_columns(&[[0.0, 3.0, 4.0]]);
    let weights = [2.0, 1.0, 3.0];
    let fit = LeastSquares::fit(
        Sample::new(x.as_ref(), Some(&[1.0, 0.0, 2.0]), Some(&weights)),
        true,
    )
    .unwrap();
    assert_close(&[fit.inverse.log_determinant()], &[117_f64.ln()], 1e-12);
}
