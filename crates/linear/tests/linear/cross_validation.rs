use linear::prelude::*;
use linear::risk::Splits;
use linear::risk::authoring::{Rule, losses_by_refitting, tune_step_by_step};
use proptest::prelude::*;

use crate::{Y, assert_each_near, distance, random_data, table};

fn assert_curves_agree(learner: &impl Tunable, data: &Dataset<'_>, splits: &Splits) {
    let grid: Vec<_> = learner.grid(data).unwrap();
    let slow = losses_by_refitting(learner, data, splits, &grid, Metric::Mspe).unwrap();
    for (fast, slow) in learner
        .losses(data, splits, &grid, Metric::Mspe)
        .unwrap()
        .iter()
        .zip(&slow)
    {
        assert!(
            distance(&fast.totals, &slow.totals) < 1e-7 && (fast.weight - slow.weight).abs() < 1e-9
        );
    }
    let shared = learner.tune(data, splits, Rule::default());
    let separate = tune_step_by_step(learner, data, splits, Rule::default());
    assert!(
        distance(
            &shared.unwrap().1.predict(data.x()).unwrap(),
            &separate.unwrap().1.predict(data.x()).unwrap()
        ) < 1e-7
    );
}

fn held_out_bits(learner: &impl Learner, data: &Dataset<'_>) -> Vec<f64> {
    learner
        .held_out(data, &KFold::new(4).contiguous().split(data).unwrap())
        .unwrap()
        .remove(0)
        .values
}

proptest! {
    #[test]
    fn fold_moments_give_the_same_curve_as_plain_refits(
        rows in 20..70usize,
        columns in 1..30usize,
        scheme in 0..4usize,
        seed: u64,
    ) {
        let weights: Vec<f64> = (0..rows).map(|row| 1.0 + (row % 3) as f64).collect();
        let data = random_data(rows, columns, seed)
            .with_weights(&weights)
            .unwrap();
        let schemes: [&dyn Splitter; 4] = [
            &KFold::new(4).seed(seed),
            &WalkForward::new(2).gap(1),
            &PurgedKFold::new(3).gap(2),
            &LeaveOneOut,
        ];
        let splits = schemes[scheme].split(&data).unwrap();
        let lambdas = [300.0, 30.0, 10.0, 3.0, 1.0, 0.3];
        assert_curves_agree(&Ridge::default().lambda_grid(lambdas), &data, &splits);
        assert_curves_agree(
            &Lasso::default().lambda_grid(lambdas).intercept(false),
            &data,
            &splits,
        );
        assert_curves_agree(
            &ElasticNet::default()
                .lambda_grid(lambdas)
                .unpenalized(["x0"]),
            &data,
            &splits,
        );
        assert_curves_agree(
            &Pcr::default().component_grid(0..=columns.min(4)),
            &data,
            &splits,
        );
    }

    #[test]
    fn changing_a_held_out_row_changes_no_model_on_that_folds_path(
        columns in 2..50usize,
        row in 0..10usize,
        seed: u64,
    ) {
        // Changing the row's response by ±d raises the fold's two losses by 2d² in all, unless its models moved.
        let data = random_data(40, columns, seed);
        let splits = KFold::new(4).contiguous();
        let curve = |shift: f64| {
            let y: Vec<f64> = (0..40)
                .map(|i| data.y().unwrap()[i] + shift * f64::from(i == row))
                .collect();
            let shifted = data.clone().with_response(&y).unwrap();
            let lasso = Lasso::default().lambda_grid([30.0, 3.0, 0.3]);
            let splits = splits.split(&shifted).unwrap();
            lasso
                .losses(
                    &shifted,
                    &splits,
                    &lasso.grid(&shifted).unwrap(),
                    Metric::Mspe,
                )
                .unwrap()
                .remove(0)
                .totals
        };
        let both: Vec<f64> = curve(10.0)
            .iter()
            .zip(curve(-10.0))
            .map(|(up, down)| (up + down) / 2.0 - 100.0)
            .collect();
        assert_each_near(&both, &curve(0.0), 1e-8);
    }

    #[test]
    fn changing_a_held_out_row_never_changes_that_folds_model(columns in 2..9usize, seed: u64) {
        let data = random_data(40, columns, seed);
        let x = Matrix::from_fn(
            40,
            columns,
            |i, j| if i == 0 { 1e6 } else { data.x()[(i, j)] },
        );
        let y: Vec<f64> = (0..40)
            .map(|i| if i == 0 { -1e6 } else { data.y().unwrap()[i] })
            .collect();
        let changed = Dataset::new(&x, &y).unwrap();
        type Curve<'a> = &'a dyn Fn(&Dataset<'_>) -> Vec<f64>;
        let learners: [Curve<'_>; 5] = [
            &|data| held_out_bits(&Ols::default(), data),
            &|data| held_out_bits(&Ridge::default().lambda(3.0), data),
            &|data| held_out_bits(&Lasso::default().tuned(KFold::new(3)), data),
            &|data| held_out_bits(&Pcr::default().components(1), data),
            &|data| {
                held_out_bits(
                    &Standardize.then(Ridge::default().lambda(3.0).standardize(false)),
                    data,
                )
            },
        ];
        for predictions in learners {
            prop_assert_eq!(&predictions(&data)[1..], &predictions(&changed)[1..]);
        }
    }

    #[test]
    fn the_leave_one_out_shortcut_equals_n_refits(
        rows in 14..40usize,
        columns in 1..30usize,
        lambda in 0.5..50.0,
        seed: u64,
    ) {
        let weights: Vec<f64> = (0..rows).map(|row| 1.0 + (row % 3) as f64).collect();
        let data = random_data(rows, columns, seed)
            .with_weights(&weights)
            .unwrap();
        let ridge = Ridge::default()
            .lambda(lambda)
            .standardize(false)
            .unpenalized(["x0"]);
        let refits = cross_validate(&ridge, &data, &LeaveOneOut)
            .unwrap()
            .scores
            .loss();
        assert_each_near(
            &[ridge.fit(&data).unwrap().leave_one_out_mspe(&data).unwrap()],
            &[refits],
            1e-8,
        );
        if columns + 4 < rows {
            let refits = cross_validate(&Ols::default(), &data, &LeaveOneOut)
                .unwrap()
                .scores
                .loss();
            assert_each_near(
                &[Ols::default()
                    .fit(&data)
                    .unwrap()
                    .leave_one_out_mspe(&data)
                    .unwrap()],
                &[refits],
                1e-8,
            );
        }
    }
}

#[test]
fn scaling_never_sees_the_held_out_rows() {
    let data = table(&[[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 100.0]], Y);
    let result = cross_validate(
        &Ridge::default().lambda(6.0),
        &data,
        &KFold::new(4).contiguous(),
    )
    .unwrap();
    assert_each_near(
        &result.forecast.values[6..],
        &[5.466666667, 53.809523810],
        1e-9,
    );
    assert_each_near(&result.fold_losses[3..], &[1004.088934], 1e-9);
}

#[test]
fn a_nearly_exact_fit_is_scored_from_its_rows() {
    let data = random_data(200, 3, 0);
    let y: Vec<f64> = (0..200)
        .map(|i| data.x()[(i, 0)] + 1e-9 * (i as f64).sin())
        .collect();
    let model = Ridge::default()
        .lambda_grid([0.0, 1e-9])
        .tuned(KFold::new(4))
        .fit(&data.with_response(&y).unwrap())
        .unwrap();
    assert!(
        model
            .tuning()
            .curve()
            .iter()
            .all(|point| (1e-19..1e-18).contains(&point.loss)),
        "{:?}",
        model.tuning()
    );
}

#[test]
fn small_folds_of_many_columns_equal_refits_even_with_an_outlier() {
    let x = Matrix::from_fn(400, 260, |i, j| {
        if (i, j) == (5, 9) {
            1e6
        } else {
            ((i * i * (j + 1) + j) as f64).sin()
        }
    });
    let data = Dataset::new(
        &x,
        &(0..400)
            .map(|i| x[(i, 0)] + (i as f64).cos())
            .collect::<Vec<_>>(),
    )
    .unwrap();
    let ridge = Ridge::default().lambda(3.0);
    let splits = KFold::new(5).split(&data).unwrap();
    for (split, found) in splits.iter().zip(ridge.held_out(&data, &splits).unwrap()) {
        let expected = ridge
            .fit(&data.select(&split.train_rows()))
            .unwrap()
            .forecast_for(&data.select(&split.test_rows()));
        assert!(
            found
                .values
                .iter()
                .zip(expected.unwrap().values)
                .all(|(a, b)| (a - b).abs() < 1e-9 * (1.0 + b.abs()))
        );
    }
}
