//! What a model does with new rows: gaps, unseen levels and intervals; and what it is shown to rely on.

use outsample::catalogue::{Context, ModelSpec};
use outsample::prelude::*;
use outsample::risk::{FinalModel, TermValues, partial_dependence, permutation_importance};
use outsample::sim::Random;
use outsample::{Preprocessing, from_json, to_json};

/// y = 2x + the town's effect, where the towns have these names and hold a half, a quarter and a quarter of the rows.
fn towns(names: [&str; 3]) -> Dataset<'static> {
    let mut sorted = names;
    sorted.sort_unstable();
    let town = |row: usize| [0, 0, 1, 2][row % 4];
    let code = |row: usize| {
        sorted
            .iter()
            .position(|name| *name == names[town(row)])
            .unwrap() as f64
    };
    let codes = Matrix::from_fn(
        64,
        2,
        |row, j| if j == 0 { (row / 4) as f64 } else { code(row) },
    );
    let y: Vec<f64> = (0..64)
        .map(|row| 2.0 * codes[(row, 0)] + [0.0, 8.0, 40.0][town(row)])
        .collect();
    Dataset::coded(
        Schema::new(vec![Term::numeric("x"), Term::categorical("town", sorted)]),
        codes,
        Some(&y),
    )
    .unwrap()
}

#[test]
fn an_unseen_level_gets_the_mean_over_the_levels_and_a_gap_the_median() {
    let data = towns(["a", "b", "c"]);
    let model = FinalModel::new(Ols::default().fit(&data).unwrap().into(), &data, true).unwrap();
    let model = from_json(to_json(&model.into()).unwrap().as_bytes()).unwrap();
    let codes = Matrix::from_columns(&[[1.0, 1.0, f64::NAN], [0.0, 0.0, 2.0]]);
    let new = Dataset::coded(Schema::clone(data.schema()), codes, None)
        .unwrap()
        .with_unseen_levels([("town", vec![1])]);
    let found = model.forecast_for(&new).unwrap().values;
    for (found, expected) in found.iter().zip([2.0, 2.0 + 12.0, 15.0 + 40.0]) {
        assert!((found - expected).abs() < 1e-9, "{found}");
    }
    assert!(
        model
            .downcast_ref::<outsample::linear::OlsModel>()
            .is_some()
    );
}

#[test]
fn a_level_that_only_other_rows_have_is_a_typical_one_whatever_it_is_called() {
    for names in [["a", "b", "c"], ["c", "b", "a"]] {
        let data = towns(names);
        let known: Vec<usize> = (0..64).filter(|row| row % 4 == 1 || row % 4 == 2).collect();
        let training = data.select(&known);
        let model = FinalModel::new(
            Ols::default().fit(&training).unwrap().into(),
            &training,
            false,
        )
        .unwrap();
        assert_eq!(model.predict(Matrix::zeros(0, 3).as_ref()), Ok(Vec::new()));
        let new = data.select(&[6, 7]);
        let expected = [2.0 + 8.0, 2.0 + 4.0];
        for found in [
            model.forecast_for(&new).unwrap().values,
            model.predict(new.x()).unwrap(),
        ] {
            assert!(
                (0..2).all(|row| (found[row] - expected[row]).abs() < 1e-9),
                "{found:?}"
            );
        }
    }
}

#[test]
fn a_penalised_fit_does_not_depend_on_what_levels_are_called() {
    for (name, intercept) in [("ridge", true), ("lasso", true), ("ridge", false)] {
        let fitted = |names| {
            let data = towns(names);
            let recipe = ModelSpec::new(name)
                .with("lambda", 40.0)
                .build(&Context {
                    intercept,
                    ..Context::default()
                })
                .unwrap();
            let steps = Preprocessing {
                all_levels: !intercept,
                ..Preprocessing::default()
            };
            steps
                .ahead_of(&recipe, &data)
                .fit(&data)
                .unwrap()
                .forecast_for(&data)
                .unwrap()
                .values
        };
        let [first, last] = [["a", "b", "c"], ["y", "z", "a"]].map(fitted);
        assert!(
            first.iter().zip(last).all(|(a, b)| (a - b).abs() < 1e-6),
            "{name}"
        );
    }
}

#[test]
fn a_gap_that_carries_the_signal_is_used_by_a_linear_model() {
    let x = Matrix::from_fn(40, 1, |row, _| {
        if row % 4 == 0 {
            f64::NAN
        } else {
            (row % 7) as f64
        }
    });
    let y: Vec<f64> = (0..40).map(|row| f64::from(row % 4 == 0)).collect();
    let data = Dataset::incomplete(Schema::new(vec![Term::numeric("x")]), x, Some(&y)).unwrap();
    let recipe = ModelSpec::new("ols").build(&Context::default()).unwrap();
    let model = Preprocessing::default()
        .ahead_of(&recipe, &data)
        .fit(&data)
        .unwrap();
    assert!(evaluate(&model, &data, &data).unwrap().loss() < 1e-20);
}

#[test]
fn conformal_intervals_cover_heavy_tailed_errors() {
    let draw = |seed: u64| {
        let mut random = Random::new(seed, 0);
        let x = random.normal_matrix(4000, 1);
        let y: Vec<f64> = x
            .column(0)
            .iter()
            .map(|x| x + random.normal().powi(3))
            .collect();
        Dataset::new(x, &y).unwrap()
    };
    let (training, new) = (draw(0), draw(1));
    let comparison = Comparison {
        candidates: Some(vec![Candidate::new("ridge", Ridge::default())]),
        ..Comparison::default()
    };
    let model = comparison
        .run(&training, None)
        .unwrap()
        .final_model(true)
        .unwrap();
    for level in [0.5, 0.9] {
        let intervals = model.intervals_for(&new, level).unwrap();
        let covered = intervals
            .iter()
            .zip(new.y().unwrap())
            .filter(|(interval, y)| (interval.low..=interval.high).contains(y));
        // Three standard errors of the two samples, at one half.
        assert!((covered.count() as f64 / 4000.0 - level).abs() < 0.036);
    }
    assert!(
        model.intervals_for(&new, 0.9999).is_err(),
        "no error reaches that far"
    );
}

#[test]
fn a_logistic_interval_is_walds_for_a_share() {
    // 10 of 40, whose log odds have variance 1/10 + 1/30.
    let x = Matrix::from_fn(80, 1, |row, _| f64::from(row >= 40));
    let data = Dataset::classified(
        x,
        &(0..80)
            .map(|row| row % (4 - 2 * (row / 40)) == 0)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    let interval = Logistic::default()
        .fit(&data)
        .unwrap()
        .prediction_intervals(data.x(), 0.95)
        .unwrap()[0];
    let margin = 1.959_963_984_540_054 * (1.0 / 10.0 + 1.0 / 30.0_f64).sqrt();
    for (found, shift) in [
        (interval.low, -margin),
        (interval.prediction, 0.0),
        (interval.high, margin),
    ] {
        assert!((found - 1.0 / (1.0 + 3.0 * (-shift).exp())).abs() < 1e-7);
    }
}

#[test]
fn the_partial_dependence_of_an_additive_model_is_its_terms_function() {
    let data = towns(["a", "b", "c"]);
    let model = Ols::default().fit(&data).unwrap();
    let [on_x, on_town] = [0, 1].map(|term| partial_dependence(&model, &data, term).unwrap());
    assert_eq!(
        on_town.values,
        TermValues::Levels(["a", "b", "c"].map(String::from).to_vec())
    );
    let expected = (0..16)
        .map(|x| 12.0 + 2.0 * f64::from(x))
        .chain([15.0, 23.0, 55.0]);
    assert!(
        on_x.means[0]
            .iter()
            .chain(&on_town.means[0])
            .zip(expected)
            .all(|(found, expected)| (found - expected).abs() < 1e-9)
    );
}

#[test]
fn a_column_that_moves_only_a_small_risk_is_still_important() {
    let mut random = Random::new(0, 0);
    let x = random.normal_matrix(3000, 3);
    let labels: Vec<bool> = x
        .column(1)
        .iter()
        .map(|&x| random.uniform() < if x > 0.5 { 0.2 } else { 0.01 })
        .collect();
    let data = Dataset::classified(x, &labels).unwrap();
    let forest = Forest::new(Tree::default().min_leaf(50))
        .trees(20)
        .fit(&data)
        .unwrap();
    let out_of_bag: Vec<f64> = forest
        .importances(&data)
        .unwrap()
        .into_iter()
        .map(|(_, rise)| rise)
        .collect();
    for rises in [
        out_of_bag,
        permutation_importance(&Lda::default().fit(&data).unwrap(), &data, 0).unwrap(),
    ] {
        assert!(
            rises[1] > 5.0 * rises[0].abs().max(rises[2].abs()),
            "{rises:?}"
        );
    }
}
