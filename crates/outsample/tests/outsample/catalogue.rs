//! A name means one model.

use outsample::catalogue::{Context, MODELS, ModelSpec};
use outsample::prelude::*;

use crate::contract::{Task, example};

#[test]
fn the_lasso_of_classes_is_logistic_in_a_fit_and_in_a_comparison() {
    let data = example(Task::TwoClasses);
    let comparison = Comparison::default();
    let candidates = Candidate::named("lasso", &data, comparison.folds, 0).map(|lasso| vec![lasso]);
    let compared = Comparison {
        candidates,
        ..comparison
    }
    .run(&data, None)
    .unwrap();
    let lasso = compared
        .ranking
        .iter()
        .find(|ranked| ranked.name == "lasso")
        .unwrap();

    let context = Context {
        for_classes: true,
        ..Context::default()
    };
    let learner = ModelSpec::new("lasso")
        .with("lambda", 1.0)
        .build(&context)
        .unwrap()
        .learner;
    for model in [&learner.fit(&data).unwrap(), &lasso.assessment.model] {
        assert!(model.summary().title.to_lowercase().contains("logistic"));
        let probabilities = model.forecast(data.x()).unwrap().probabilities.unwrap();
        assert!(
            probabilities
                .values()
                .iter()
                .all(|p| (0.0..=1.0).contains(p))
        );
    }
}

#[test]
fn every_model_builds_at_its_defaults_and_refuses_a_parameter_that_it_lacks() {
    for entry in MODELS {
        let context = Context {
            for_classes: entry.name != "poisson",
            ..Context::default()
        };
        assert!(
            ModelSpec::new(entry.name).build(&context).is_ok(),
            "{}",
            entry.name
        );
        let unknown = ModelSpec::new(entry.name).with("colour", 1).build(&context);
        assert!(unknown.is_err_and(|usage| usage.to_string().contains("colour")));
    }
}
