use core_linalg::{dot, gram, product};
use linear::prelude::*;
use proptest::prelude::*;
use sim::Random;

use crate::{distance, fitted, random_data};

/// The hat matrix, a column at a time: the fit to each unit response.
fn hat_matrix(data: &Dataset<'_>) -> Matrix {
    let unit = |row: usize| {
        data.clone()
            .with_response(
                &(0..data.nrows())
                    .map(|i| f64::from(i == row))
                    .collect::<Vec<_>>(),
            )
            .unwrap()
    };
    Matrix::from_columns(
        &(0..data.nrows())
            .map(|row| fitted(&Ols::default(), &unit(row)))
            .collect::<Vec<_>>(),
    )
}

proptest! {
    #[test]
    fn the_hat_matrix_of_a_subset_has_its_size_as_trace(
        subset in prop::sample::subsequence((0..8).collect::<Vec<_>>(), 0..=8),
        seed: u64,
    ) {
        let data = random_data(25, 8, seed).select_terms(&subset);
        let trace: f64 = Ols::default()
            .fit(&data)
            .unwrap()
            .hat_values(&data)
            .unwrap()
            .iter()
            .sum();
        prop_assert!((trace - (subset.len() + 1) as f64).abs() < 1e-10);
    }

    #[test]
    fn the_hat_matrix_is_a_symmetric_projection(columns in 1..6usize, seed: u64) {
        let data = random_data(12, columns, seed);
        let hat = hat_matrix(&data);
        prop_assert!(
            distance(
                Matrix::from_view(hat.as_ref().transpose()).values(),
                hat.values()
            ) < 1e-10
        );
        prop_assert!(distance(product(hat.as_ref(), hat.as_ref()).values(), hat.values()) < 1e-10);
        let leverages = Ols::default()
            .fit(&data)
            .unwrap()
            .hat_values(&data)
            .unwrap();
        prop_assert!(
            distance(&leverages, &hat.diagonal()) < 1e-10
                && leverages.iter().all(|h| (0.0..=1.0).contains(h))
        );
    }

    #[test]
    fn rss_never_rises_when_a_predictor_is_added(seed: u64) {
        let data = random_data(15, 10, seed);
        let rss = |size: usize| {
            Ols::default()
                .fit(&data.select_terms(&(0..size).collect::<Vec<_>>()))
                .unwrap()
                .rss()
        };
        prop_assert!((0..10).all(|size| rss(size + 1) <= rss(size) * (1.0 + 1e-12)));
    }

    #[test]
    fn only_least_squares_survives_a_recombination_of_columns(seed: u64) {
        let data = random_data(40, 5, seed);
        let entries = Random::new(seed, 1).normal_matrix(5, 5);
        // Unit lower triangular: invertible, and it leaves no pure copy of the column that matters most.
        let mixer = Matrix::from_fn(5, 5, |i, j| {
            if i > j {
                2.0 + entries[(i, j)].abs()
            } else {
                f64::from(i == j)
            }
        });
        let mixed = Dataset::new(product(data.x(), mixer.as_ref()), data.y().unwrap()).unwrap();
        prop_assert!(
            distance(
                &fitted(&Ols::default(), &mixed),
                &fitted(&Ols::default(), &data)
            ) < 1e-9
        );
        let ridge = Ridge::default().lambda(20.0);
        let lasso = Lasso::default().lambda(10.0);
        let pcr = Pcr::default().components(2);
        prop_assert!(distance(&fitted(&ridge, &mixed), &fitted(&ridge, &data)) > 1e-4);
        prop_assert!(distance(&fitted(&lasso, &mixed), &fitted(&lasso, &data)) > 1e-4);
        prop_assert!(distance(&fitted(&pcr, &mixed), &fitted(&pcr, &data)) > 1e-4);
    }

    #[test]
    fn ridge_without_penalty_and_pcr_with_every_component_are_least_squares(
        columns in 1..8usize,
        seed: u64,
    ) {
        let data = random_data(30, columns, seed);
        let ols = fitted(&Ols::default(), &data);
        prop_assert!(distance(&fitted(&Ridge::default().lambda(0.0), &data), &ols) < 1e-12);
        prop_assert!(distance(&fitted(&Ridge::default().lambda(1e-9), &data), &ols) < 1e-8);
        prop_assert!(distance(&fitted(&Pcr::default().components(columns), &data), &ols) < 1e-12);
        prop_assert!(distance(&fitted(&Pca::default().then(Ols::default()), &data), &ols) < 1e-10);
    }

    #[test]
    fn pcr_is_least_squares_on_the_leading_scores(
        rows in 8..30usize,
        columns in 4..30usize,
        count in 1..4usize,
        seed: u64,
    ) {
        let data = random_data(rows, columns, seed);
        let composed = Pca::default().components(count).then(Ols::default());
        prop_assert!(
            distance(
                &fitted(&Pcr::default().components(count), &data),
                &fitted(&composed, &data)
            ) < 1e-9
        );
    }

    #[test]
    fn ridge_shrinks_each_component_by_its_share(
        columns in 1..8usize,
        lambda in 0.1..300.0,
        seed: u64,
    ) {
        let data = random_data(30, columns, seed);
        let pca = Pca::default().fit(&data).unwrap();
        let ridge = Ridge::default().lambda(lambda).fit(&data).unwrap();
        let along = |slopes: Vec<f64>| {
            (0..columns)
                .map(|j| dot(pca.loadings().column(j), &slopes))
                .collect::<Vec<_>>()
        };
        let shares: Vec<f64> = pca
            .variances()
            .iter()
            .map(|variance| 30.0 * variance / (30.0 * variance + lambda))
            .collect();
        let ols = along(Ols::default().fit(&data).unwrap().standardized_slopes());
        let expected: Vec<f64> = ols
            .iter()
            .zip(&shares)
            .map(|(slope, share)| slope * share)
            .collect();
        prop_assert!(distance(&along(ridge.standardized_slopes()), &expected) < 1e-9);
        prop_assert!(
            (ridge.effective_df().unwrap() - 1.0 - shares.iter().sum::<f64>()).abs() < 1e-9
        );
    }

    #[test]
    fn ridge_in_its_primal_and_dual_forms_agrees(
        rows in 4..20usize,
        columns in 1..30usize,
        lambda in 0.1..100.0,
        seed: u64,
    ) {
        // With n ≤ k it is solved on the n × n side. Each row's count, spelled out as copies, forces the k × k side.
        let data = random_data(rows, columns, seed);
        let copies = 8;
        let dual = Ridge::default()
            .lambda(lambda)
            .fit(
                &data
                    .clone()
                    .with_counts(&vec![copies as f64; rows])
                    .unwrap(),
            )
            .unwrap();
        let primal = Ridge::default()
            .lambda(lambda)
            .fit(&data.select(&(0..copies * rows).map(|at| at % rows).collect::<Vec<_>>()));
        prop_assert!(distance(&dual.slopes(), &primal.unwrap().slopes()) < 1e-8);
    }

    #[test]
    fn a_weighted_standardised_lasso_meets_its_kkt_conditions(
        rows in 6..40usize,
        columns in 2..50usize,
        lambda in 0.5..40.0,
        seed: u64,
    ) {
        let counts: Vec<f64> = (0..rows).map(|row| 1.0 + (row % 3) as f64).collect();
        let data = random_data(rows, columns, seed)
            .with_counts(&counts)
            .unwrap();
        let model = Lasso::default()
            .lambda(lambda)
            .unpenalized(["x0"])
            .fit(&data)?;
        let sds = Standardize.learn(&data)?;
        let residuals: Vec<f64> = model
            .predict(data.x())?
            .iter()
            .enumerate()
            .map(|(i, fit)| counts[i] * (data.y().unwrap()[i] - fit))
            .collect();
        for (j, slope) in model.slopes().into_iter().enumerate() {
            let pull = 2.0 * dot(sds.apply(data.x())?.column(j), &residuals) / lambda;
            let miss = if j == 0 {
                pull.abs()
            } else if slope == 0.0 {
                pull.abs() - 1.0
            } else {
                (pull - slope.signum()).abs()
            };
            prop_assert!(miss < 1e-7, "column {j} misses by {miss}");
        }
    }

    #[test]
    fn the_lasso_on_orthogonal_columns_is_soft_thresholding(lambda in 0.1..60.0, seed: u64) {
        // Columns of a Hadamard matrix: mean 0, standard deviation 1, and orthogonal.
        let x = Matrix::from_fn(16, 10, |i, j| {
            if (i & (j + 1)).count_ones().is_multiple_of(2) {
                1.0
            } else {
                -1.0
            }
        });
        let data = Dataset::new(&x, &Random::new(seed, 0).normals(16, 4.0)).unwrap();
        let threshold: f64 = lambda / 32.0;
        let ols = Ols::default().fit(&data).unwrap().slopes();
        let found = Lasso::default().lambda(lambda).fit(&data).unwrap().slopes();
        for (found, ols) in found.iter().zip(ols) {
            let expected = (ols.abs() - threshold).max(0.0).copysign(ols);
            prop_assert!((found - expected).abs() < 1e-10);
        }
    }

    #[test]
    fn component_scores_are_uncorrelated_and_their_variances_sum_to_k(
        rows in 4..30usize,
        columns in 1..30usize,
        seed: u64,
    ) {
        let data = random_data(rows, columns, seed);
        let pca = Pca::default().fit(&data).unwrap();
        let count = pca.variances().len();
        prop_assert_eq!(count, columns.min(rows - 1));
        let expected = Matrix::from_fn(count, count, |i, j| {
            if i == j {
                rows as f64 * pca.variances()[i]
            } else {
                0.0
            }
        });
        prop_assert!(
            distance(
                gram(pca.scores(data.x()).unwrap().as_ref()).values(),
                expected.values()
            ) < 1e-10
        );
        prop_assert!((pca.variances().iter().sum::<f64>() - columns as f64).abs() < 1e-10);
    }
}
