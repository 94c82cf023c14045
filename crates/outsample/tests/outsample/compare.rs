use outsample::prelude::*;
use outsample::risk::{Scheme, mean_over_time};
use outsample::sim::{LinearModel, OverlappingLabels, Random};
use outsample::{BASELINE, Evidence};

fn regression(rows: usize, slope: f64, seed: u64) -> Dataset<'static> {
    let sample = LinearModel::new(vec![slope, 0.0, 0.0], 1.0)
        .unwrap()
        .draw(rows, &mut Random::new(seed, 0));
    Dataset::new(sample.x, &sample.y).unwrap()
}

fn cheap() -> Comparison {
    let candidates = vec![
        Candidate::new("ols", Ols::default()),
        Candidate::new("lasso", Lasso::default()),
        Candidate::new("knn", Knn::default()),
    ];
    Comparison {
        candidates: Some(candidates),
        ..Comparison::default()
    }
}

#[test]
fn the_reserved_rows_change_no_model_and_no_choice() {
    let data = regression(300, 1.0, 0);
    let test = regression(100, 1.0, 1);
    let reversed = test
        .clone()
        .with_response(&test.y().unwrap().iter().map(|y| -y).collect::<Vec<_>>())
        .unwrap();
    let [fair, foul] =
        [&test, &reversed].map(|test| cheap().run(&data, Some(Reserved::Rows(test))).unwrap());
    for (ranked, other) in fair.ranking.iter().zip(&foul.ranking) {
        assert_eq!(
            (&ranked.name, ranked.fold_loss, &ranked.assessment.model),
            (&other.name, other.fold_loss, &other.assessment.model)
        );
    }
    assert_eq!((fair.verdict.skill, foul.verdict.skill), (true, false));
}

#[test]
fn a_small_table_is_nested_and_each_models_figure_is_that_of_plain_nesting() {
    let data = regression(60, 1.0, 0);
    let folds = KFold::new(4);
    let result = Comparison {
        folds: Folding::Named(Scheme::KFold(folds)),
        ..cheap()
    }
    .run(&data, None)
    .unwrap();
    let loss = |name| {
        result
            .ranking
            .iter()
            .find(|ranked| ranked.name == name)
            .unwrap()
            .honest_loss
            .unwrap()
            .mean
    };
    assert_eq!(
        (
            result.verdict.evidence,
            result.verdict.rows,
            result.verdict.skill
        ),
        (Evidence::Nested, 60, true)
    );
    assert!(
        (loss("lasso")
            - cross_validate(&Lasso::default().tuned(folds), &data, &folds)
                .unwrap()
                .scores
                .loss())
        .abs()
            < 1e-12
    );
    assert!(
        (loss(BASELINE)
            - cross_validate(&Ols::default(), &data.select_terms(&[]), &folds)
                .unwrap()
                .scores
                .loss())
        .abs()
            < 1e-12
    );
}

#[test]
fn a_model_that_fails_is_listed_and_one_that_ties_the_baseline_is_not_chosen() {
    let candidates = vec![
        Candidate::new("lda", Lda::default()),
        Candidate::new("empty", Lasso::default().lambda(1e9)),
    ];
    let result = Comparison {
        candidates: Some(candidates),
        ..Comparison::default()
    }
    .run(&regression(300, 1.0, 0), None)
    .unwrap();
    assert_eq!(
        (
            &*result.chosen().name,
            result.verdict.skill,
            &*result.left_out[0].0
        ),
        (BASELINE, false, "lda")
    );
}

fn panel() -> Dataset<'static> {
    let sample = OverlappingLabels {
        features: 3,
        horizon: 5,
    }
    .draw_panel(5, 200, &mut Random::new(0, 0));
    Dataset::new(sample.x, &sample.y).unwrap()
}

#[test]
fn a_stacked_panel_gets_the_folds_of_its_dates() {
    let dated = panel()
        .with_times(&(0..1000).map(|row| row % 200).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(
        SafeDefault::default().split(&panel()),
        SafeDefault::default().split(&dated)
    );
    let [recovered, given] = [panel(), dated].map(|data| cheap().run(&data, None).unwrap().verdict);
    assert_eq!(recovered, given);
}

#[test]
fn a_ragged_stacked_panel_asks_for_its_dates_unless_it_counts_them() {
    let rows: Vec<usize> = (0..1000)
        .filter(|row| row % 200 >= 7 * (row / 200))
        .collect();
    assert_eq!(
        SafeDefault::default().choose(&panel().select(&rows)),
        Err(Error::UndatedPanel {
            column: "x0".into()
        })
    );
    let counted = Dataset::new(
        Matrix::from_fn(1000, 1, |row, _| (row % 200) as f64),
        panel().y().unwrap(),
    )
    .unwrap()
    .select(&rows);
    let days: Vec<i64> = rows.iter().map(|&row| row as i64 % 200).collect();
    assert_eq!(
        SafeDefault::default().split(&counted),
        SafeDefault::default().split(&counted.clone().with_times(&days).unwrap())
    );
}

#[test]
fn replicates_of_a_designed_experiment_are_not_taken_for_a_panel() {
    let dose = Matrix::from_fn(400, 1, |row, _| (row % 50) as f64);
    let mut random = Random::new(0, 0);
    let y: Vec<f64> = dose
        .values()
        .iter()
        .map(|dose| (dose / 10.0).tanh() + 0.2 * random.normal())
        .collect();
    let data = Dataset::new(&dose, &y).unwrap();
    let structure = outsample::risk::Structure::of(&data).unwrap();
    assert!(!matches!(
        structure.order(),
        outsample::risk::RowOrder::Dated { .. }
    ));
}

#[test]
fn the_standard_error_over_time_is_newey_and_wests() {
    let values = [1.0, 3.0, 2.0, 6.0];
    let data = Dataset::new(Matrix::zeros(4, 0), &values).unwrap();
    let variance = |values: &[f64], data: &Dataset<'_>, lags| {
        mean_over_time(values, data, lags)
            .unwrap()
            .std_error
            .powi(2)
    };
    // The deviations (−2, 0, −1, 3) have products 14 at lag 0, −3 at lag 1 and 2 at lag 2.
    let expected = [14.0, 14.0 - 3.0, 14.0 - 4.0 + 4.0 / 3.0].map(|products: f64| products / 12.0);
    (0..3)
        .for_each(|lags| assert!((variance(&values, &data, lags) - expected[lags]).abs() < 1e-12));
    let twice = data.select(&[0, 1, 2, 3, 0, 1, 2, 3]);
    let counted = variance(&values, &data.clone().with_counts(&[2.0; 4]).unwrap(), 0);
    assert!((counted - variance(&values.repeat(2), &twice, 0)).abs() < 1e-12);
    assert!(
        (variance(
            &values.repeat(2),
            &twice.with_times(&[1, 2, 3, 4, 1, 2, 3, 4]).unwrap(),
            1
        ) - expected[1])
            .abs()
            < 1e-12
    );
}

#[test]
fn a_search_can_compete_and_names_must_differ() {
    let data = crate::contract::example(crate::contract::Task::Regression);
    let run = |names: [&str; 2]| {
        let candidates = vec![
            Candidate::new(names[0], Search::new(Ols::default())),
            Candidate::new(names[1], Knn::default()),
        ];
        Comparison {
            candidates: Some(candidates),
            ..Comparison::default()
        }
        .run(&data, Some(Reserved::Fraction(0.2)))
    };
    assert_eq!(run(["search", "knn"]).unwrap().chosen().name, "search");
    for names in [["twin", "twin"], ["search", "baseline"]] {
        assert_eq!(
            run(names).unwrap_err(),
            Error::DuplicateName {
                name: names[1].to_owned()
            }
        );
    }
}

#[test]
fn a_gain_within_the_noise_is_not_skill() {
    let verdict = |seed: u64| {
        let sample = outsample::sim::LinearModel::new(vec![0.15], 1.0)
            .unwrap()
            .draw(400, &mut outsample::sim::Random::new(seed, 0));
        let comparison = Comparison {
            candidates: Some(vec![Candidate::new("ols", Ols::default())]),
            ..Comparison::default()
        };
        comparison
            .run(&Dataset::new(sample.x, &sample.y).unwrap(), None)
            .unwrap()
            .verdict
    };
    let gaining: Vec<_> = (0..40)
        .map(verdict)
        .filter(|verdict| verdict.gain.unwrap().mean > 0.0)
        .collect();
    assert!(
        gaining
            .iter()
            .all(|verdict| verdict.skill == (verdict.statistic > Some(verdict.critical_value)))
    );
    assert!(
        gaining.iter().any(|verdict| verdict.skill) && gaining.iter().any(|verdict| !verdict.skill)
    );
}

#[test]
fn a_model_that_panics_costs_the_comparison_no_other() {
    struct Faulty;

    impl Learner for Faulty {
        type Model = outsample::linear::OlsModel;

        fn fit(&self, _: &Dataset<'_>) -> Result<Self::Model, Error> {
            panic!("a fault in a user's learner")
        }
    }

    impl Tunable for Faulty {}

    let candidates = Some(vec![
        Candidate::new("faulty", Faulty),
        Candidate::new("ols", Ols::default()),
    ]);
    let data = crate::contract::example(crate::contract::Task::Regression);
    let result = Comparison {
        candidates,
        ..Comparison::default()
    }
    .run(&data, None)
    .unwrap();
    assert_eq!(
        result.left_out,
        [("faulty".to_owned(), outsample::Omission::Panicked)]
    );
    assert!(result.ranking.iter().any(|ranked| ranked.name == "ols"));
}
