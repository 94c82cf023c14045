use outsample::Folding;
use outsample::prelude::*;
use outsample::risk::Scheme;
use outsample::sim::Random;

use crate::contract::{Task, example};

fn ridge() -> AnyLearner {
    AnyLearner::new(Ridge::default())
}

#[test]
fn a_tuned_model_has_a_cross_validated_score_only_when_nested() {
    let data = example(Task::Regression);
    let plain = Protocol {
        cross_validate: true,
        ..Protocol::default()
    }
    .assess(&ridge(), &data, Reserved::Nothing)
    .unwrap();
    assert!(plain.summary.tuning.is_some() && plain.cv.is_none());
    let nested = Protocol {
        nested: true,
        ..Protocol::default()
    }
    .assess(&ridge(), &data, Reserved::Nothing)
    .unwrap();
    assert_eq!(
        nested.cv,
        cross_validate(&ridge().tuned(KFold::new(10)), &data, &KFold::new(10)).ok()
    );
}

#[test]
fn nothing_is_split_without_a_reason() {
    let result = Protocol::default()
        .assess(
            &AnyLearner::new(Ols::default()),
            &example(Task::Regression),
            Reserved::Nothing,
        )
        .unwrap();
    assert!(result.validation.is_none() && result.cv.is_none() && result.test.is_none());
}

#[test]
fn the_latest_dates_are_reserved_and_never_fitted() {
    let data = example(Task::Regression)
        .with_times(&(0..90).rev().collect::<Vec<_>>())
        .unwrap();
    let protocol = Protocol {
        folds: Folding::Safe(SafeDefault::default().gap(2)),
        ..Protocol::default()
    };
    let result = protocol
        .assess(
            &AnyLearner::new(Ols::default()),
            &data,
            Reserved::Fraction(0.2),
        )
        .unwrap();
    assert_eq!(
        result.model,
        Ols::default()
            .fit(&data.select(&(20..90).collect::<Vec<_>>()).with_horizon(2))
            .unwrap()
            .into()
    );
    assert_eq!(result.test.unwrap().rows, 18);
}

#[test]
fn nested_default_folds_leave_room_for_a_long_gap() {
    let mut random = Random::new(0, 0);
    let y: Vec<f64> = random
        .normals(460, 1.0)
        .windows(61)
        .map(|returns| returns.iter().sum())
        .collect();
    let data = Dataset::new(random.normal_matrix(400, 2), &y)
        .unwrap()
        .with_times(&(0..400).collect::<Vec<_>>())
        .unwrap();
    let result = Protocol {
        nested: true,
        ..Protocol::default()
    }
    .assess(&ridge(), &data, Reserved::Nothing)
    .unwrap();
    let validation = result.validation.unwrap();
    assert!(
        validation.gap > 18 && validation.folds == Some(result.cv.unwrap().fold_losses.len()),
        "{validation:?}"
    );
}

#[test]
fn a_rolling_window_also_limits_the_final_model() {
    let data = example(Task::Regression);
    let latest = data.select(&(60..90).collect::<Vec<_>>());
    let protocol = Protocol {
        folds: Folding::Safe(SafeDefault::default().gap(0).window(30)),
        cross_validate: true,
        ..Protocol::default()
    };
    let plain = protocol
        .assess(&AnyLearner::new(Ols::default()), &data, Reserved::Nothing)
        .unwrap();
    assert_eq!(
        (plain.summary.coefficients, plain.train.rows),
        (
            Ols::default().fit(&latest).unwrap().summary().coefficients,
            30
        )
    );
    let tuned = protocol.assess(&ridge(), &data, Reserved::Nothing).unwrap();
    let refit = Ridge::default()
        .lambda(
            tuned
                .summary
                .tuning
                .unwrap()
                .chosen()
                .get("lambda")
                .unwrap(),
        )
        .fit(&latest)
        .unwrap();
    assert_eq!(tuned.model.predict(data.x()), refit.predict(data.x()));
}

#[test]
fn given_folds_do_not_shuffle_the_reserved_dates_and_their_weights_do_not_reach_the_model() {
    let weights: Vec<f64> = (1..=90).map(f64::from).collect();
    let data = example(Task::Regression)
        .with_times(&(0..90).collect::<Vec<_>>())
        .unwrap()
        .with_weights(&weights)
        .unwrap();
    let learner = Ridge::default().lambda(50.0);
    let protocol = Protocol {
        folds: Folding::Named(Scheme::GivenFolds),
        ..Protocol::default()
    };
    let result = protocol
        .assess(
            &AnyLearner::new(learner.clone()),
            &data,
            Reserved::Fraction(0.5),
        )
        .unwrap();
    assert_eq!(result.validation.unwrap().reserved, Some("latest"));
    let rows = result.train.rows;
    let alone = learner
        .fit(
            &data
                .select(&(0..rows).collect::<Vec<_>>())
                .with_weights(&weights[..rows])
                .unwrap(),
        )
        .unwrap();
    assert!(
        (result.summary.coefficient("x0").unwrap().estimate.unwrap() - alone.slopes()[0]).abs()
            < 1e-12
    );
}

#[test]
fn inner_folds_give_way_where_a_training_set_is_short() {
    let data = example(Task::Regression)
        .with_groups(&(0..90).map(|row| row % 10).collect::<Vec<_>>())
        .unwrap();
    for (scheme, data) in [
        (Scheme::KFold(KFold::new(10)), data),
        (
            Scheme::WalkForward(WalkForward::new(4).gap(5)),
            example(Task::Regression),
        ),
    ] {
        let protocol = Protocol {
            folds: Folding::Named(scheme),
            nested: true,
            ..Protocol::default()
        };
        let result = protocol.assess(&ridge(), &data, Reserved::Nothing).unwrap();
        assert_eq!(
            result.cv.unwrap().fold_losses.len(),
            scheme.split(&data).unwrap().count()
        );
    }
}

#[test]
fn dependent_rows_and_overlapping_test_dates_are_pointed_out() {
    let plain = example(Task::Regression);
    let ols = AnyLearner::new(Ols::default());
    let dated = plain
        .clone()
        .with_times(&(0..90).collect::<Vec<_>>())
        .unwrap();
    let caveats = |learner: &AnyLearner, data: &Dataset<'_>| {
        Protocol::default()
            .assess(learner, data, Reserved::Rows(data))
            .unwrap()
            .caveats
    };
    assert_eq!(caveats(&ols, &plain), []);
    assert_eq!(
        caveats(&ols, &dated),
        [outsample::Caveat::EarlyTestRows {
            early: 90,
            rows: 90
        }]
    );
    for unchecked in [
        AnyLearner::new(Ols::default().classical_errors(true)),
        AnyLearner::new(Search::new(Ols::default().classical_errors(true)).averaged()),
    ] {
        assert!(caveats(&unchecked, &dated).contains(&outsample::Caveat::UncheckedErrors));
    }
}

#[test]
fn the_reserved_rows_have_no_say_in_the_gap() {
    let wave = |row: i32, period: f64| (f64::from(row) / period).sin();
    let gap = |late_period: f64, is_dated: bool| {
        let y: Vec<f64> = (0..2000)
            .map(|row| wave(row, if row < 1000 { 3.0 } else { late_period }))
            .collect();
        let mut data = Dataset::new(Matrix::zeros(2000, 0), &y).unwrap();
        if is_dated {
            data = data.with_times(&(0..2000).collect::<Vec<_>>()).unwrap();
        }
        let comparison = Comparison::default();
        let plan = comparison
            .plan(&data, Some(Reserved::Fraction(0.5)))
            .unwrap();
        plan.scheme().unwrap().gap().unwrap()
    };
    for is_dated in [false, true] {
        assert!(gap(3.0, is_dated) > 0);
        assert_eq!(gap(3.0, is_dated), gap(25.0, is_dated));
    }
}

#[test]
fn copies_of_rows_do_not_cost_an_unsplit_fit_its_diagnostics() {
    let plain = example(Task::Regression);
    let copied = plain.select(&(0..90).chain([7, 31, 64, 12, 80]).collect::<Vec<_>>());
    let finding = outsample::risk::Structure::of(&copied)
        .unwrap()
        .finding()
        .clone();
    assert_eq!(finding, outsample::risk::Finding::Copies { count: 5 });
    let ols = AnyLearner::new(Ols::default());
    let assessment = Protocol::default()
        .assess(&ols, &copied, Reserved::Nothing)
        .unwrap();
    assert!(assessment.summary.statistic("loo_mspe").is_some());
}
