//! A categorical term as one code a row, against the same term as 0/1 columns.

use classify::prelude::*;

use crate::{assert_near, random_data};

/// A categorical term between two numbers, with a group of columns after them.
fn coded(classes: usize, rows: usize, levels: usize) -> Dataset<'static> {
    let numbers = random_data(classes, (rows, 4), 0);
    let y = numbers.y().unwrap();
    let code = |i: usize| (i * 7919 % (levels - 1) + usize::from(y[i] > 0.5)) as f64;
    let codes = Matrix::from_fn(rows, 5, |i, j| {
        if j == 1 {
            code(i)
        } else {
            numbers.x()[(i, j.saturating_sub(1))]
        }
    });
    let group = classify::risk::Kind::Group {
        columns: vec!["p".into(), "q".into()],
    };
    let terms = vec![
        Term::numeric("a"),
        Term::categorical("g", (0..levels).map(|level| format!("l{level}"))),
        Term::numeric("b"),
        Term {
            name: "pair".into(),
            kind: group,
        },
    ];
    Dataset::coded(numbers.schema().with_terms(terms), codes, Some(y)).unwrap()
}

fn learners() -> Vec<AnyLearner> {
    vec![
        AnyLearner::new(Tree::default().tuned(KFold::new(3))),
        AnyLearner::new(Forest::default().trees(3)),
        AnyLearner::new(
            Boosting::default()
                .learning_rate(0.5)
                .stopping_on(KFold::new(2)),
        ),
        AnyLearner::new(AdaBoost::default().rounds(5).calibrated_on(KFold::new(2))),
        AnyLearner::new(
            Costs::of_two(1.0, 2.0)
                .unwrap()
                .over(Forest::default().trees(2)),
        ),
        AnyLearner::new(NaiveBayes::default()),
    ]
}

#[test]
fn codes_and_indicators_give_the_same_models_and_forecasts() {
    let data = coded(2, 200, 14);
    let dense =
        Dataset::from_schema(Schema::clone(data.schema()), data.x(), data.y().ok()).unwrap();
    for learner in learners()
        .into_iter()
        .chain([AnyLearner::new(Bagging::new(Lda::default()).bags(2))])
    {
        let model = learner.fit(&data).unwrap();
        assert_eq!(model, learner.fit(&dense).unwrap());
        assert_eq!(model.forecast_for(&data), model.forecast(dense.x()));
        assert_eq!(model.forecast_for(&dense), model.forecast(dense.x()));
        assert_eq!(model.diagnostics(&data), model.diagnostics(&dense));
        assert_eq!(model.importances(&data), model.importances(&dense));
    }
}

#[test]
fn a_whole_tree_recalls_each_row_in_either_layout() {
    let data = coded(0, 200, 10);
    let tree = Tree::default().unpruned().fit(&data).unwrap();
    let x = Matrix::from_view(data.x());
    let one_by_one: Vec<f64> = (0..200)
        .map(|row| tree.predict_row(&x.row(row)).unwrap())
        .collect();
    assert_eq!(one_by_one, data.y().unwrap());
    assert_eq!(tree.forecast_for(&data).unwrap().values, one_by_one);
    let rules = tree.summary().rules;
    for opening in ["a ≤", "g in {", "b ≤", "q ≤"] {
        assert!(
            rules.iter().any(|rule| rule.condition.starts_with(opening)),
            "{opening}"
        );
    }
}

#[test]
fn levels_too_many_to_lay_out_are_fitted_and_scored() {
    // As indicators these would take 16 GB.
    let data = coded(2, 20_000, 100_000);
    let first_rows = data.select(&[0, 1, 2]);
    for learner in learners() {
        let model = learner.fit(&data).unwrap();
        assert_eq!(
            model.forecast_for(&data).unwrap().values[..3],
            model.predict(first_rows.x()).unwrap()
        );
        model.diagnostics(&data).unwrap();
    }
}

#[test]
fn a_blend_of_levels_reaches_members_that_can_use_it() {
    let data = coded(0, 100, 3);
    let model = Bagging::new(Impute.then(Knn::default().neighbors(3)))
        .bags(3)
        .fit(&data)
        .unwrap();
    let blend = Matrix::from_fn(1, 6, |_, _| 0.45);
    let total: f64 = model
        .members()
        .iter()
        .map(|member| member.predict(blend.as_ref()).unwrap()[0])
        .sum();
    assert_near(
        &model.predict(blend.as_ref()).unwrap(),
        &[total / 3.0],
        1e-12,
    );
}

#[test]
fn leaves_of_many_classes_give_the_shares_of_their_rows() {
    let data = random_data(40, (400, 3), 0);
    let tree = Tree::default().min_leaf(7).unpruned().fit(&data).unwrap();
    for tree in [tree.pruned(5), tree] {
        let leaves = tree.leaf_of_rows(data.x()).unwrap();
        let share = |row: usize, class: usize| {
            let labels = || {
                (0..400)
                    .filter(|&other| leaves[other] == leaves[row])
                    .map(|other| data.y().unwrap()[other])
            };
            labels().filter(|&label| label as usize == class).count() as f64
                / labels().count() as f64
        };
        assert_eq!(
            tree.forecast(data.x()).unwrap().probabilities,
            Some(Matrix::from_fn(400, 40, share))
        );
    }
}
