use classify::prelude::*;
use proptest::prelude::*;

use crate::{
    I, OVERLAPPING, SEPARABLE, Y, at_any_thread_count, classes, numbers, random_data, training_loss,
};

proptest! {
    #[test]
    fn adaboosts_training_error_is_under_its_bound(seed: u64) {
        let data = random_data(2, (60, 3), seed);
        let model = AdaBoost::default().rounds(30).fit(&data)?;
        let mut bound = 1.0;
        for (error, weighted) in model.training_errors().iter().zip(model.weighted_errors()) {
            bound *= 2.0 * (weighted * (1.0 - weighted)).sqrt();
            prop_assert!(*error <= bound + 1e-12);
        }
        prop_assert_eq!(model.errors_by_round(&data)?, model.training_errors());
        prop_assert_eq!(
            model.training_errors().last(),
            Some(&training_loss(&model, &data))
        );
    }

    #[test]
    fn adaboost_equals_the_algorithm_written_out(count in 2..4usize, seed: u64) {
        let data = random_data(count, (60, 2), seed);
        let learner = NaiveBayes::default();
        let mut weights = vec![1.0; 60];
        let model = AdaBoost::new(learner.clone()).rounds(3).fit(&data)?;
        for found in model.says() {
            let predictions = learner
                .fit(&data.clone().with_weights(&weights)?)?
                .predict(data.x())?;
            let wrong: Vec<usize> = (0..60)
                .filter(|&row| predictions[row] != data.y().unwrap()[row])
                .collect();
            let error =
                wrong.iter().map(|&row| weights[row]).sum::<f64>() / weights.iter().sum::<f64>();
            let say = ((1.0 - error) / error).ln() + (count as f64 - 1.0).ln();
            prop_assert!((found - say).abs() < 1e-9);
            wrong.iter().for_each(|&row| weights[row] *= say.exp());
        }
    }
}

#[test]
fn adaboost_stops_at_perfection_refuses_chance_and_survives_a_wild_rate() {
    let separable = classes(&[I], &SEPARABLE);
    let model = AdaBoost::default().fit(&separable).unwrap();
    assert!(
        model.says().len() == 1
            && model.says()[0].is_finite()
            && training_loss(&model, &separable) == 0.0
    );

    let xor = classes(
        &[[0.0, 0.0, 1.0, 1.0], [0.0, 1.0, 0.0, 1.0]],
        &[0.0, 1.0, 1.0, 0.0],
    );
    assert!(matches!(
        AdaBoost::default().fit(&xor),
        Err(Error::NoBetterThanChance { .. })
    ));

    let overlapping = classes(&[I], &OVERLAPPING);
    let model = AdaBoost::default()
        .learning_rate(5.0)
        .rounds(100)
        .fit(&overlapping)
        .unwrap();
    assert!(model.weighted_errors()[0] == 0.25 && model.says().iter().all(|say| say.is_finite()));
    assert!(
        model
            .forecast(overlapping.x())
            .unwrap()
            .probabilities
            .unwrap()
            .values()
            .iter()
            .all(|p| (0.0..=1.0).contains(p))
    );
}

#[test]
fn a_row_in_every_bag_has_no_out_of_bag_prediction() {
    let data = numbers(&[I], &Y.map(|y| 100.0 + y));
    for seed in 0..10 {
        let forest = Forest::default().trees(2).seed(seed).fit(&data).unwrap();
        let found = forest.out_of_bag(&data).unwrap();
        // The responses all differ, so a full tree gives back just those that were in its bag.
        let is_in_both = |row: usize| {
            forest
                .members()
                .iter()
                .all(|tree| tree.predict_row(&[I[row]]) == Ok(100.0 + Y[row]))
        };
        assert!(
            found.unscored > 0
                && (0..8).all(|row| found.predictions[row].is_none() == is_in_both(row))
        );
        assert!(
            forest
                .out_of_bag(&data.select(&[7, 6, 5, 4, 3, 2, 1, 0]))
                .is_err(),
            "these rows were not bagged"
        );
        let scored: Vec<(f64, f64)> = found
            .predictions
            .iter()
            .zip(data.y().unwrap())
            .filter_map(|(forecast, y)| Some(((*forecast)?, *y)))
            .collect();
        assert!(
            found.unscored == 8 - scored.len()
                && scored
                    .iter()
                    .all(|(forecast, _)| (101.0..=109.0).contains(forecast))
        );
        let mspe = scored
            .iter()
            .map(|(forecast, y)| (forecast - y).powi(2))
            .sum::<f64>()
            / scored.len() as f64;
        assert!((found.loss.unwrap() - mspe).abs() < 1e-12);
    }
}

#[test]
fn the_out_of_bag_error_is_near_that_on_fresh_rows_and_importance_finds_the_signal() {
    let all = random_data(2, (6000, 4), 0);
    let data = all.select(&(0..2000).collect::<Vec<_>>());
    let fresh = all.select(&(2000..6000).collect::<Vec<_>>());
    let model = Forest::default().trees(80).fit(&data).unwrap();
    // Four standard errors of the difference.
    assert!(
        (model.out_of_bag(&data).unwrap().loss.unwrap() - training_loss(&model, &fresh)).abs()
            < 0.045
    );
    let importance = model
        .importances(&data)
        .unwrap()
        .into_iter()
        .map(|(_, rise)| rise)
        .collect::<Vec<_>>();
    assert!(
        importance[0] > importance[3]
            && importance[3] > 3.0 * importance[1].abs().max(importance[2].abs()),
        "{importance:?}"
    );
}

#[test]
fn a_bag_of_counted_rows_holds_as_many_draws_as_they_have_copies() {
    let data = numbers(&[I], &Y)
        .with_counts(&[1e6, 0.0, 3e6, 1.0, 1.0, 1.0, 1.0, 1.0])
        .unwrap();
    let model = Bagging::new(Tree::default().leaves(1))
        .bags(5)
        .fit(&data)
        .unwrap();
    for root in model
        .members()
        .iter()
        .map(|tree| tree.summary().rules.remove(0))
    {
        assert!(
            root.weight == 4_000_005.0 && (root.value - 1.75).abs() < 2e-3,
            "{root:?}"
        );
    }
}

#[test]
fn each_seed_repeats_its_bits_at_any_thread_count() {
    let data = random_data(3, (400, 5), 0);
    let results = |seed| {
        at_any_thread_count(|| {
            let forest = Forest::default().trees(60).seed(seed).fit(&data).unwrap();
            let bagged = Bagging::new(Tree::default().unpruned())
                .bags(60)
                .seed(seed)
                .fit(&data)
                .unwrap();
            [forest, bagged].map(|model| {
                (
                    model.forecast(data.x()),
                    model.out_of_bag(&data),
                    model.importances(&data),
                )
            })
        })
    };
    assert_ne!(results(0), results(1));
    at_any_thread_count(|| Boosting::default().rounds(60).fit(&data).unwrap());
}

#[test]
fn a_forests_probabilities_follow_the_class_shares_of_repeated_rows() {
    let (x, y): (Vec<f64>, Vec<f64>) = (0..1000)
        .map(|row| {
            (
                f64::from(row % 2),
                f64::from(row / 2 % 10 < 3 + 4 * (row % 2)),
            )
        })
        .unzip();
    let model = Forest::default().fit(&classes(&[x], &y)).unwrap();
    crate::assert_near(
        &[0.0, 1.0].map(|x| crate::probabilities(&model, &[x])[1]),
        &[0.3, 0.7],
        0.01,
    );
}

#[test]
fn the_learning_rate_scales_a_rounds_say() {
    let model = AdaBoost::default()
        .learning_rate(0.5)
        .rounds(1)
        .fit(&classes(&[I], &OVERLAPPING))
        .unwrap();
    crate::assert_near(model.says(), &[0.5 * 3_f64.ln()], 1e-12);
}

#[test]
fn a_vote_that_is_right_on_every_held_out_row_is_as_sure_as_laplaces_rule() {
    let labels = [0.0, 1.0].repeat(6);
    let data = classes(&[&labels], &labels)
        .with_folds(&[0, 0, 1, 1].repeat(3))
        .unwrap();
    let model = AdaBoost::default()
        .calibrated_on(GivenFolds)
        .fit(&data)
        .unwrap();
    crate::assert_near(
        &crate::probabilities(&model, &[1.0]),
        &[1.0 / 14.0, 13.0 / 14.0],
        1e-9,
    );
}

#[test]
fn a_forest_draws_the_square_root_of_its_columns() {
    let data = random_data(2, (60, 10), 0);
    assert_eq!(
        Forest::default().trees(5).fit(&data),
        Forest::default().trees(5).candidates(3).fit(&data)
    );
}

#[test]
fn adaboost_says_which_rows_calibrated_it() {
    let data = crate::random_data(2, (60, 2), 0);
    let note = |gap| {
        let learner = AdaBoost::default()
            .rounds(10)
            .calibrated_on(PurgedKFold::new(3).gap(gap));
        learner.fit(&data).unwrap().summary().notes.concat()
    };
    assert!(note(1).contains("on held-out folds"));
    assert!(note(60).contains("on the training rows"));
}
