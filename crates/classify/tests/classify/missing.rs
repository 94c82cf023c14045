//! Missing numbers in trees and boosting.

use classify::prelude::*;
use proptest::prelude::*;

use crate::{I, assert_near, at_any_thread_count, numbers, random_data};

const GAP: f64 = f64::NAN;

fn one_column(x: &[f64], y: Option<&[f64]>) -> Dataset<'static> {
    Dataset::incomplete(
        Schema::new(vec![Term::numeric("x0")]),
        Matrix::from_columns(&[x]),
        y,
    )
    .unwrap()
}

/// Random data that lack one value in four.
fn with_gaps(classes: usize, shape: (usize, usize), seed: u64) -> Dataset<'static> {
    let data = random_data(classes, shape, seed);
    // NaN of either sign is a gap.
    let cell = |i: usize, j: usize| {
        if (i + j).is_multiple_of(4) {
            [GAP, -GAP][i / 4 % 2]
        } else {
            data.x()[(i, j)]
        }
    };
    Dataset::incomplete(
        Schema::clone(data.schema()),
        Matrix::from_fn(shape.0, shape.1, cell),
        data.y().ok(),
    )
    .unwrap()
}

fn stumps() -> [AnyLearner; 2] {
    let boosting = Boosting::default()
        .rounds(1)
        .learning_rate(1.0)
        .min_leaf(1)
        .leaves(2);
    [
        AnyLearner::new(Tree::default().max_depth(1).unpruned()),
        AnyLearner::new(boosting),
    ]
}

/// The least sum of squares of any split, trying each threshold with the gaps on each side. For classes it is summed
/// over their indicators, which is the weighted Gini index.
fn best_by_trying_all(data: &Dataset<'_>) -> f64 {
    let y = data.y().unwrap();
    let squares = |values: Vec<f64>| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
    };
    let impurity = |rows: &[usize]| match data.schema().classes().len() {
        0 => squares(rows.iter().map(|&row| y[row]).collect()),
        classes => (0..classes)
            .map(|class| {
                squares(
                    rows.iter()
                        .map(|&row| f64::from(y[row] as usize == class))
                        .collect(),
                )
            })
            .sum(),
    };
    let mut best = f64::INFINITY;
    for column in data.x().col_iter() {
        for &threshold in column.iter().filter(|value| !value.is_nan()) {
            for gaps_go_right in [false, true] {
                let goes_right = |&row: &usize| {
                    if column[row].is_nan() {
                        gaps_go_right
                    } else {
                        column[row] > threshold
                    }
                };
                let (right, left): (Vec<usize>, Vec<usize>) = (0..y.len()).partition(goes_right);
                best = best.min(impurity(&left) + impurity(&right));
            }
        }
    }
    best
}

proptest! {
    #[test]
    fn a_stump_is_the_best_of_all_splits(
        seed: u64,
        classes in prop::sample::select(vec![0, 2, 3]),
    ) {
        let data = with_gaps(classes, (30, 2), seed);
        let y = data.y()?;
        for stump in &stumps()[..if classes == 0 { 2 } else { 1 }] {
            let forecast = stump.fit(&data)?.forecast_for(&data)?;
            let squares = |row: usize| match classes {
                0 => (y[row] - forecast.values[row]).powi(2),
                _ => (0..classes)
                    .map(|k| {
                        (f64::from(y[row] as usize == k) - forecast.probability(row, k)).powi(2)
                    })
                    .sum(),
            };
            assert_near(
                &[(0..30).map(squares).sum()],
                &[best_by_trying_all(&data)],
                1e-9,
            );
        }
    }

    #[test]
    fn boosting_with_gaps_equals_fitting_exact_trees_to_residuals(seed: u64) {
        let data = with_gaps(0, (200, 3), seed);
        let mut fitted = vec![data.response_mean()?; 200];
        for _ in 0..3 {
            let residuals: Vec<f64> = data
                .y()?
                .iter()
                .zip(&fitted)
                .map(|(y, fitted)| y - fitted)
                .collect();
            let tree = Tree::default()
                .min_leaf(20)
                .unpruned()
                .fit(&data.clone().with_response(&residuals)?)?;
            fitted
                .iter_mut()
                .zip(tree.forecast_for(&data)?.values)
                .for_each(|(fitted, step)| *fitted += 0.1 * step);
        }
        assert_near(
            &Boosting::default()
                .rounds(3)
                .fit(&data)?
                .forecast_for(&data)?
                .values,
            &fitted,
            1e-9,
        );
    }
}

#[test]
fn gaps_go_where_they_fit_and_the_rules_say_so() {
    let x = [0.0, 1.0, 2.0, 3.0, 4.0, GAP, GAP];
    let queries = one_column(&[-1e300, 1e300, GAP], None);
    for (y, expected, rules) in [
        (
            [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0],
            [0.0, 1.0, 0.0],
            ["x0 ≤ 0.5 or missing", "x0 > 0.5"],
        ),
        (
            [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0],
            [0.0, 1.0, 1.0],
            ["x0 ≤ 3.5", "x0 > 3.5 or missing"],
        ),
        (
            [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0],
            [0.0, 0.0, 1.0],
            ["x0 is present", "x0 is missing"],
        ),
    ] {
        let models = stumps().map(|stump| stump.fit(&one_column(&x, Some(&y))).unwrap());
        for model in &models {
            assert_near(
                &model.forecast_for(&queries).unwrap().values,
                &expected,
                1e-12,
            );
        }
        assert!(
            models[0].summary().rules[1..]
                .iter()
                .map(|rule| &rule.condition)
                .eq(rules)
        );
    }
}

#[test]
fn a_gap_at_a_node_that_saw_none_follows_the_heavier_side() {
    for (cut, heavier) in [(2.0, 1.0), (5.0, 0.0)] {
        let data = numbers(&[I], &I.map(|i| f64::from(i > cut)));
        for stump in stumps() {
            let model = stump.fit(&data).unwrap();
            assert_near(
                &model
                    .forecast_for(&one_column(&[GAP], None))
                    .unwrap()
                    .values,
                &[heavier],
                1e-12,
            );
            assert!(!model.to_string().contains("missing"));
        }
    }
}

#[test]
fn gaps_keep_a_bin_apart_from_many_values() {
    let x: Vec<f64> = (0..2000)
        .map(|row| if row < 100 { GAP } else { f64::from(row) })
        .collect();
    let y: Vec<f64> = x.iter().map(|x| f64::from(x.is_nan())).collect();
    let data = one_column(&x, Some(&y));
    assert_near(
        &stumps()[1]
            .fit(&data)
            .unwrap()
            .forecast_for(&data)
            .unwrap()
            .values,
        &y,
        1e-12,
    );
}

#[test]
fn ensembles_take_declared_gaps_but_not_nan_in_a_bare_matrix() {
    let data = with_gaps(2, (300, 3), 0);
    for learner in [
        AnyLearner::new(Tree::default().tuned(KFold::new(3))),
        AnyLearner::new(Forest::default().trees(10)),
        AnyLearner::new(AdaBoost::default().rounds(10)),
        AnyLearner::new(Boosting::default()),
    ] {
        let model = at_any_thread_count(|| learner.fit(&data).unwrap());
        assert!(model.accepts_missing() && evaluate(&model, &data, &data).unwrap().loss() < 0.35);
        assert!(matches!(
            model.forecast(data.x()),
            Err(Error::NonFinite { .. })
        ));
        model.diagnostics(&data).unwrap();
    }
    assert!(matches!(
        Bagging::new(Lda::default()).fit(&data),
        Err(Error::Missing { .. })
    ));
    assert!(matches!(
        NaiveBayes::default().fit(&data),
        Err(Error::Missing { .. })
    ));
}
