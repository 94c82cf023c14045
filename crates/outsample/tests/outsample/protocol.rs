use outsample::prelude::*;
use outsample::sim::Random;

use crate::contract::{Task, example};

fn ridge() -> AnyLearner {
    AnyLearner::new(Ridge::default())
}

#[test]
fn a_tuned_model_has_a_cross_validated_score_only_when_nested() {
    let data = example(Task::Regression);
    let plain =
        Protocol { cross_validate: true, ..Protocol::default() }.assess(&ridge(), &data, Reserved::Nothing).unwrap();
    assert!(plain.summary.tuning.is_some() && plain.cv.is_none());
    let nested = Protocol { nested: true, ..Protocol::default() }.assess(&ridge(), &data, Reserved::Nothing).unwrap();
    assert_eq!(nested.cv, cross_validate(&ridge().tuned(KFold::new(10)), &data, &KFold::new(10)).ok());
}

#[test]
fn nothing_is_split_without_a_reason() {
    let result = Protocol::default()
        .assess(&AnyLearner::new(Ols::default()), &example(Task::Regression), Reserved::Nothing)
        .unwrap();
    assert!(result.validation.is_none() && result.cv.is_none() && result.test.is_none());
}

#[test]
fn the_latest_dates_are_reserved_and_never_fitted() {
    let data = example(Task::Regression).with_times(&(0..90).rev().collect::<Vec<_>>()).unwrap();
    let protocol = Protocol { folds: outsample::Folding::Safe(SafeDefault::default().gap(2)), ..Protocol::default() };
    let result = protocol.assess(&AnyLearner::new(Ols::default()), &data, Reserved::Fraction(0.2)).unwrap();
    assert_eq!(result.model, Ols::default().fit(&data.select(&(20..90).collect::<Vec<_>>())).unwrap().into());
    assert_eq!(result.test.unwrap().rows, 18);
}

#[test]
fn nested_default_folds_leave_room_for_a_long_gap() {
    let mut random = Random::new(0, 0);
    let y: Vec<f64> = random.normals(460, 1.0).windows(61).map(|returns| returns.iter().sum()).collect();
    let data =
        Dataset::new(random.normal_matrix(400, 2), &y).unwrap().with_times(&(0..400).collect::<Vec<_>>()).unwrap();
    let result = Protocol { nested: true, ..Protocol::default() }.assess(&ridge(), &data, Reserved::Nothing).unwrap();
    let validation = result.validation.unwrap();
    assert!(validation.gap > 18 && validation.folds == Some(result.cv.unwrap().fold_losses.len()), "{validation:?}");
}
