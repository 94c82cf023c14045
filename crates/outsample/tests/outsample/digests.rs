//! Partitions that are digested apart, sent as text and merged give the fit to all their rows.

use outsample::prelude::*;
use outsample::risk::authoring::{FromMoments, Rule};
use serde_json::json;

use crate::contract::{Task, example};
use crate::streaming::{assert_same_numbers, awkward};

fn digest(data: &Dataset<'_>) -> Digest {
    let of_part = |rows: std::ops::Range<usize>| {
        let part = data.select(&rows.clone().collect::<Vec<_>>());
        let text = serde_json::to_string(
            &Digest::by_fold(&part, 4, |row| (rows.start + row) % 4).unwrap(),
        )
        .unwrap();
        serde_json::from_str::<Digest>(&text).unwrap()
    };
    [0..2, 2..41, 41..90]
        .map(of_part)
        .into_iter()
        .reduce(|all, part| all.merge(&part).unwrap())
        .unwrap()
}

fn assert_fits_as_the_rows_do(learner: &impl FromMoments, task: Task) {
    for data in [example(task), awkward(task)] {
        let [found, expected] = [digest(&data).fit(learner), learner.fit(&data)].map(|model| {
            let model = model.unwrap();
            let errors: Vec<_> = model
                .summary()
                .coefficients
                .iter()
                .map(|row| row.inference.as_ref().map(|inference| inference.std_error))
                .collect();
            let forecast = model.forecast(data.x()).unwrap();
            json!([
                forecast.values,
                forecast.probabilities,
                errors,
                model.summary().notes
            ])
        });
        assert_same_numbers(&found, &expected, 1e-8);
    }
}

#[test]
fn every_learner_that_needs_only_moments_fits_from_them() {
    assert_fits_as_the_rows_do(&Ols::default(), Task::Regression);
    assert_fits_as_the_rows_do(&Ols::default().intercept(false), Task::Regression);
    assert_fits_as_the_rows_do(&Ridge::default().lambda(3.0), Task::Regression);
    assert_fits_as_the_rows_do(&ElasticNet::default().lambda(3.0), Task::Regression);
    assert_fits_as_the_rows_do(&Pcr::default().components(2), Task::Regression);
    assert_fits_as_the_rows_do(&Search::new(Ols::default()), Task::Regression);
    assert_fits_as_the_rows_do(&Lda::default(), Task::ThreeClasses);
}

#[test]
fn tuning_gives_the_curve_of_the_rows() {
    let data = example(Task::Regression);
    let lasso = Lasso::default();
    let found = digest(&data).tune(&lasso, true).unwrap();
    let (expected, _) = lasso
        .tune(
            &data,
            &GivenFolds.split(&data).unwrap(),
            Rule {
                metric: None,
                one_se: true,
            },
        )
        .unwrap();
    assert_same_numbers(&json!(found.tuning()), &json!(expected), 1e-9);
}

#[test]
fn whatever_needs_the_rows_is_refused() {
    let numbers = digest(&example(Task::Regression));
    let classes = digest(&example(Task::TwoClasses));
    let errors = [
        numbers.fit(&Ols::default().robust(Robust::Hc1)).err(),
        numbers
            .fit(&Search::new(Ols::default()).criterion(Criterion::LeaveOneOut))
            .err(),
        classes
            .fit(&Lda::default().shrinkage(Shrinkage::Auto))
            .err(),
        Digest::of(&example(Task::Regression).with_weights(&[2.0; 90]).unwrap()).err(),
        Digest::of(&example(Task::Regression).select(&[0, 1, 2]))
            .unwrap()
            .fit(&Ols::default())
            .err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| matches!(error, Some(Error::NeedsRows { .. }))),
        "{errors:?}"
    );
    assert!(numbers.merge(&classes).is_err());
}

#[test]
fn a_digest_of_another_version_is_refused() {
    let mut text = serde_json::to_value(digest(&example(Task::Regression))).unwrap();
    text["version"] = json!(99);
    let error = serde_json::from_value::<Digest>(text).unwrap_err();
    assert!(error.to_string().contains("version 99"), "{error}");
}
