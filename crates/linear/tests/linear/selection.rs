use linear::prelude::*;
use linear::risk::{
    Action, Forecast, LowerIsBetter, SearchMethod, Splits, Subset, posterior_weights,
};
use proptest::prelude::*;
use sim::{Covariance, LinearModel, Random};

use crate::{I, Y, Z, assert_each_near, distance, fitted, random_data, rowwise, table};

/// Least squares without its fast paths, so that a search refits every subset.
struct Plain;

impl Learner for Plain {
    type Model = linear::OlsModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        Ols::default().fit(data)
    }
}

fn search() -> Search<Ols> {
    Search::new(Ols::default())
}

fn criteria() -> impl Strategy<Value = Criterion> {
    let folds = Criterion::cross_validation(KFold::new(3));
    prop::sample::select(vec![
        Criterion::Bic,
        Criterion::Aic,
        Criterion::Cp,
        Criterion::LeaveOneOut,
        folds,
    ])
}

/// Weak signals in weighted rows, with a categorical term and, if asked, a column that is the sum of two others.
fn mixed_data(seed: u64, is_deficient: bool) -> Dataset<'static> {
    let draws = Random::new(seed, 0).normal_matrix(45, 8);
    let x = Matrix::from_fn(45, 8, |i, j| match j {
        2 | 3 => f64::from(i % 3 == j - 1),
        7 if is_deficient => draws[(i, 0)] + draws[(i, 1)] + 1.4 * draws[(i, 2)],
        _ => draws[(i, j)] + 0.7 * draws[(i, 2)],
    });
    let y: Vec<f64> = (0..45)
        .map(|i| 0.4 * (x[(i, 0)] + x[(i, 1)]) + 0.8 * x[(i, 3)] - 0.3 * x[(i, 5)] + draws[(i, 3)])
        .collect();
    let mut terms: Vec<Term> = ["a", "b", "d", "e", "f", "g"].map(Term::numeric).into();
    terms.insert(2, Term::categorical("c", ["p", "q", "r"]));
    let weights: Vec<f64> = (0..45).map(|row| 1.0 + f64::from(row % 4)).collect();
    Dataset::from_schema(Schema::new(terms), x, Some(&y))
        .unwrap()
        .with_weights(&weights)
        .unwrap()
}

#[track_caller]
fn assert_same(found: &[Subset], expected: &[Subset]) {
    let split = |subsets: &[Subset]| {
        subsets
            .iter()
            .map(|subset| (subset.terms.clone(), subset.score))
            .unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let ((terms, scores), (expected_terms, expected_scores)) = (split(found), split(expected));
    assert_eq!(terms, expected_terms);
    assert!(distance(&scores, &expected_scores) < 1e-9);
}

proptest! {
    #[test]
    fn branch_and_bound_equals_enumeration(
        criterion in criteria(),
        cap in 1..9usize,
        forces: bool,
        is_deficient: bool,
        seed: u64,
    ) {
        let data = mixed_data(seed, is_deficient);
        let forced = forces.then_some("e");
        let fast = search()
            .criterion(criterion.clone())
            .max_size(cap)
            .force(forced);
        let slow = Search::new(Plain)
            .criterion(criterion)
            .max_size(cap)
            .force(forced);
        assert_same(&fast.top(&data, 5).unwrap(), &slow.top(&data, 5).unwrap());
        assert_same(
            &fast.best_of_each_size(&data).unwrap(),
            &slow.best_of_each_size(&data).unwrap(),
        );
    }

    #[test]
    fn stepping_by_updates_equals_stepping_by_refits(
        criterion in criteria(),
        is_deficient: bool,
        seed: u64,
    ) {
        let data = mixed_data(seed, is_deficient);
        for method in [
            SearchMethod::Forward,
            SearchMethod::Backward,
            SearchMethod::Both,
            SearchMethod::Random { starts: 3, seed },
        ] {
            let fast = search()
                .method(method)
                .criterion(criterion.clone())
                .select(&data)
                .unwrap();
            let slow = Search::new(Plain)
                .method(method)
                .criterion(criterion.clone())
                .select(&data)
                .unwrap();
            assert_same(&[fast.chosen], &[slow.chosen]);
            let moves = |steps: Option<Vec<linear::risk::Step>>| {
                steps
                    .into_iter()
                    .flatten()
                    .map(|step| (step.action, step.term))
                    .collect::<Vec<_>>()
            };
            prop_assert_eq!(moves(fast.steps), moves(slow.steps));
        }
    }

    #[test]
    fn cp_ranks_subsets_as_aic_does_at_a_known_variance(seed: u64) {
        let data = random_data(30, 4, seed);
        let variance = Ols::default().fit(&data).unwrap().sigma().unwrap().powi(2);
        let known_variance_aic = |subset: &Subset| {
            let model = Ols::default()
                .fit(&data.select_terms(&subset.terms))
                .unwrap();
            30.0 * (std::f64::consts::TAU * variance).ln()
                + model.rss() / variance
                + 2.0 * model.rank() as f64
        };
        let ranked = search().criterion(Criterion::Cp).top(&data, 16).unwrap();
        prop_assert!(ranked.len() == 16 && ranked.iter().map(known_variance_aic).is_sorted());
    }

    #[test]
    fn zheng_loh_follows_its_definition(seed: u64) {
        let data = random_data(25, 7, seed);
        let full = Ols::default().fit(&data).unwrap();
        let wald = |j: usize| {
            full.summary().coefficients[j + 1]
                .inference
                .unwrap()
                .statistic
                .unwrap()
                .abs()
        };
        let mut order: Vec<usize> = (0..7).collect();
        order.sort_by(|&a, &b| wald(b).total_cmp(&wald(a)));
        let price = full.sigma().unwrap().powi(2) * 25_f64.ln();
        let score = |size: &usize| {
            Ols::default()
                .fit(&data.select_terms(&order[..*size]))
                .unwrap()
                .rss()
                + price * *size as f64
        };
        let mut expected = order[..(0..=7)
            .min_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap()]
            .to_vec();
        expected.sort_unstable();
        prop_assert_eq!(
            ZhengLoh::default()
                .fit(&data)
                .unwrap()
                .selection()
                .chosen
                .terms
                .clone(),
            expected
        );
    }
}

#[test]
fn the_forms_of_each_criterion_agree_on_which_model_is_better() {
    let data = table(&[I, Z], rowwise(|row| Y[row] + 10.0 * Z[row]));
    let [small, large] =
        [&[0][..], &[0, 1]].map(|terms| Ols::default().fit(&data.select_terms(terms)).unwrap());
    let [less, more] = [&small, &large].map(|model| model.likelihood().unwrap().unwrap());
    assert!(
        more.aic().beats(less.aic())
            && more.wasserman_aic().beats(less.wasserman_aic())
            && more.wasserman_bic().beats(less.wasserman_bic())
    );
    assert_each_near(
        &[large.step_aic().unwrap().0],
        &[8.0 * (5.748493975904_f64 / 8.0).ln() + 6.0],
        1e-9,
    );
    assert_each_near(
        &[Criterion::Bic
            .score(&Ols::default(), &data, &[0, 1])
            .unwrap()
            .0],
        &[more.bic().0],
        1e-12,
    );
    assert_each_near(
        &[less.test_against(&more).unwrap().statistic],
        &[8.0 * (small.rss() / large.rss()).ln()],
        1e-12,
    );
}

#[test]
fn a_copy_of_a_column_is_reported_and_not_searched() {
    let data = table(
        &[I, I.map(|i| 2.0 * i), Z, I.map(|i| i * i)],
        rowwise(|row| Y[row] + 10.0 * Z[row]),
    );
    let by_size = search()
        .criterion(Criterion::TrainingError)
        .best_of_each_size(&data)
        .unwrap();
    assert_same(
        &by_size[1..3],
        &[
            Subset {
                terms: vec![2],
                score: 46.75,
            },
            Subset {
                terms: vec![0, 2],
                score: 5.748493975904,
            },
        ],
    );
    let model = search().max_size(1).fit(&data).unwrap();
    assert_each_near(
        &[model.inner().intercept(), model.inner().slopes()[0]],
        &[5.25, 8.75],
        1e-9,
    );
    assert!(
        model.to_string().contains("not searched: `x1`")
            && model.summary().coefficient("x2").is_some()
    );
    for subset in &by_size {
        let refit = Ols::default()
            .fit(&data.select_terms(&subset.terms))
            .unwrap();
        let names = subset.terms.iter().map(|term| format!("x{term}"));
        let model = search()
            .force(names)
            .max_size(subset.terms.len())
            .fit(&data)
            .unwrap();
        assert_eq!(model.summary().coefficients, refit.summary().coefficients);
        assert_each_near(&[subset.score], &[refit.rss()], 1e-9);
    }
}

#[test]
fn the_exact_search_finds_a_pair_that_forward_search_misses() {
    let noise = [0.1, 0.0, -0.1, 0.0, 0.0, 0.1, 0.0, -0.1];
    let columns = [
        I,
        rowwise(|row| I[row] + Z[row]),
        [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0],
    ];
    let data = table(&columns, rowwise(|row| Z[row] + noise[row]));
    let by_rss = search().criterion(Criterion::TrainingError).max_size(2);
    let expected = [
        Subset {
            terms: vec![2],
            score: 0.874666666667,
        },
        Subset {
            terms: vec![0, 1],
            score: 0.032048192771,
        },
    ];
    assert_same(&by_rss.best_of_each_size(&data).unwrap()[1..], &expected);
    let forward = by_rss.method(SearchMethod::Forward).select(&data).unwrap();
    assert_same(
        &[forward.chosen],
        &[Subset {
            terms: vec![1, 2],
            score: 0.729381270903,
        }],
    );
    let variance = Ols::default().fit(&data).unwrap().sigma().unwrap().powi(2);
    assert_each_near(
        &[Criterion::Cp
            .score(&Ols::default(), &data, &[0, 1])
            .unwrap()
            .0
            / variance
            - 8.0],
        &[2.000718104],
        1e-9,
    );
}

#[test]
fn an_exact_fit_stops_at_the_columns_that_make_it() {
    let data = random_data(40, 8, 0);
    let y: Vec<f64> = (0..40)
        .map(|i| 0.3 * data.x()[(i, 2)] - 0.7 * data.x()[(i, 5)])
        .collect();
    let data = data.with_response(&y).unwrap();
    for method in [SearchMethod::Best, SearchMethod::Backward] {
        assert_eq!(
            search().method(method).select(&data).unwrap().names,
            ["x2", "x5"]
        );
    }
}

#[test]
fn forward_search_finds_the_signal_among_more_columns_than_rows() {
    let slopes = (0..500)
        .map(|j| if j % 200 == 7 { 2.0 } else { 0.0 })
        .collect();
    let sample = LinearModel::new(slopes, 0.5)
        .unwrap()
        .draw(60, &mut Random::new(0, 0));
    let data = Dataset::new(&sample.x, &sample.y).unwrap();
    let selection = search().method(SearchMethod::Both).select(&data).unwrap();
    let mut first: Vec<_> = selection
        .steps
        .unwrap()
        .into_iter()
        .take(3)
        .map(|step| (step.term, step.action))
        .collect();
    first.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(
        first,
        ["x207", "x407", "x7"].map(|name| (name.to_owned(), Action::Add))
    );
    assert!(selection.names.len() <= 14 && selection.notes[0].contains("capped at 14"));
    assert!(matches!(
        search().method(SearchMethod::Backward).select(&data),
        Err(Error::Underdetermined { .. })
    ));
    assert_eq!(
        search().top(&data, 2),
        Err(Error::SearchTooLarge { terms: 500 })
    );
}

#[test]
fn a_search_past_its_work_limit_brackets_the_optimum_and_one_within_it_beats_stepwise() {
    let slopes = (0..40)
        .map(|j| if j % 8 == 0 { 0.2 } else { 0.0 })
        .collect();
    let truth = LinearModel::new(slopes, 1.0)
        .unwrap()
        .with_covariance(Covariance::autoregressive(40, 0.8).unwrap())
        .unwrap();
    let sample = truth.draw(300, &mut Random::new(0, 0));
    let data = Dataset::new(&sample.x, &sample.y).unwrap();
    let exact = search().select(&data).unwrap();
    let unfinished = search().work_limit(100_000).select(&data).unwrap();
    let bound = unfinished.unproven.unwrap().lower_bound.unwrap();
    assert!(exact.unproven.is_none() && unfinished.notes[0].contains("unproven"));
    assert!(bound <= exact.chosen.score && exact.chosen.score <= unfinished.chosen.score + 1e-8);
    let score = |method| search().method(method).select(&data).unwrap().chosen.score;
    assert!(
        score(SearchMethod::Best)
            <= score(SearchMethod::Random {
                starts: 20,
                seed: 0
            }) + 1e-8
    );
}

#[test]
fn the_averaged_model_weighs_every_subset_by_its_bic() {
    let data = random_data(20, 3, 5);
    let subsets: Vec<Vec<usize>> = (0..8)
        .map(|mask| (0..3).filter(|j| mask >> j & 1 == 1).collect())
        .collect();
    let parts: Vec<Dataset<'_>> = subsets
        .iter()
        .map(|terms| data.select_terms(terms))
        .collect();
    let odds: Vec<f64> = parts
        .iter()
        .map(|part| {
            (-Ols::default()
                .fit(part)
                .unwrap()
                .likelihood()
                .unwrap()
                .unwrap()
                .bic()
                .0
                / 2.0)
                .exp()
        })
        .collect();
    let mean = |value: &dyn Fn(usize) -> f64| {
        (0..8).map(|at| odds[at] * value(at)).sum::<f64>() / odds.iter().sum::<f64>()
    };

    let model = search().averaged().fit(&data).unwrap();
    assert_each_near(
        &model.inclusion_probabilities(),
        &[0, 1, 2].map(|j| mean(&|at| f64::from(subsets[at].contains(&j)))),
        1e-9,
    );
    let expected: Vec<f64> = (0..20)
        .map(|row| mean(&|at| fitted(&Ols::default(), &parts[at])[row]))
        .collect();
    assert!(distance(&model.predict(data.x()).unwrap(), &expected) < 1e-9);
    let estimates: Vec<f64> = model
        .summary()
        .coefficients
        .iter()
        .map(|row| row.estimate.unwrap())
        .collect();
    assert_each_near(
        &[estimates[0]
            + (0..3)
                .map(|j| estimates[j + 1] * data.x()[(0, j)])
                .sum::<f64>()],
        &expected[..1],
        1e-9,
    );
    assert_eq!(posterior_weights(&[LowerIsBetter(1e6); 2]), [0.5, 0.5]);
}

#[test]
fn cross_validating_a_search_repeats_it_in_each_fold() {
    let noise = Random::new(0, 0).normal_matrix(60, 31);
    let data = Dataset::new(noise.as_ref().subcols(0, 30), noise.column(30)).unwrap();
    let (learner, splits): (_, Splits) = (
        search()
            .method(SearchMethod::Forward)
            .criterion(Criterion::Aic),
        KFold::new(5).split(&data).unwrap(),
    );
    let refit = |split: linear::risk::Split<'_>| {
        learner
            .fit(&data.select(&split.train_rows()))?
            .forecast(data.select(&split.test_rows()).x())
    };
    assert_eq!(
        learner.held_out(&data, &splits),
        splits
            .iter()
            .map(refit)
            .collect::<Result<Vec<Forecast>, _>>()
    );
    // Choosing first and validating afterwards would flatter pure noise.
    let chosen = data.select_terms(&learner.select(&data).unwrap().chosen.terms);
    let leaky = cross_validate(&Ols::default(), &chosen, &KFold::new(5))
        .unwrap()
        .scores
        .loss();
    assert!(
        cross_validate(&learner, &data, &KFold::new(5))
            .unwrap()
            .scores
            .loss()
            > leaky
    );
}

#[test]
fn a_learner_without_a_likelihood_is_searched_by_held_out_loss() {
    let data = random_data(60, 4, 1);
    let ridge = Search::new(Ridge::default().lambda(0.1));
    assert!(matches!(
        ridge.select(&data),
        Err(Error::InvalidParameter {
            name: "the criterion",
            ..
        })
    ));
    for criterion in [
        Criterion::LeaveOneOut,
        Criterion::cross_validation(KFold::new(5)),
    ] {
        assert_eq!(
            ridge
                .clone()
                .criterion(criterion)
                .max_size(2)
                .select(&data)
                .unwrap()
                .names,
            ["x0", "x3"]
        );
    }
}

#[test]
fn a_level_with_one_row_leaves_the_leave_one_out_criterion_equal_to_refits() {
    let x = Matrix::from_fn(30, 3, |i, j| {
        [(i as f64).sin(), f64::from(i % 2 == 1), f64::from(i == 4)][j]
    });
    let y: Vec<f64> = (0..30)
        .map(|i| 3.0 * x[(i, 1)] + ((i * i) as f64).cos())
        .collect();
    let schema = Schema::new(vec![
        Term::numeric("x"),
        Term::categorical("g", ["a", "b", "rare"]),
    ]);
    let data = Dataset::from_schema(schema, x, Some(&y)).unwrap();
    let chosen = search()
        .criterion(Criterion::LeaveOneOut)
        .select(&data)
        .unwrap()
        .chosen;
    let refits = cross_validate(
        &Ols::default(),
        &data.select_terms(&chosen.terms),
        &LeaveOneOut,
    )
    .unwrap();
    assert!(chosen.terms.contains(&1) && (chosen.score / refits.scores.loss() - 1.0).abs() < 1e-9);
}

#[test]
fn a_search_is_capped_before_the_rows_run_out() {
    let x = Matrix::from_fn(50, 47, |i, j| ((i * i * (j + 1) + j * j) as f64).sin());
    let data = Dataset::new(
        x,
        &(0..50)
            .map(|i| f64::from(i * i * i).cos())
            .collect::<Vec<_>>(),
    )
    .unwrap();
    assert!(
        search()
            .method(SearchMethod::Both)
            .select(&data)
            .unwrap()
            .names
            .len()
            <= 12
    );
}

#[test]
fn a_search_large_enough_to_fork_ranks_as_a_plain_list_would_on_any_number_of_threads() {
    let x = Matrix::from_fn(80, 46, |i, j| ((i * i * (j + 1) + 3 * j * j) as f64).sin());
    let data = Dataset::new(
        &x,
        &(0..80)
            .map(|i| f64::from(i * i * i).cos())
            .collect::<Vec<_>>(),
    )
    .unwrap();
    let search = Search::new(Ols::default())
        .max_size(3)
        .criterion(Criterion::TrainingError);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| search.top(&data, 200).unwrap())
    };
    let found = on(1);
    let ols = Ols::default();
    assert_eq!(found, on(4));
    let fitter = ols.subset_fitter(&data).unwrap().unwrap();
    let triples = (0..46).flat_map(|a| {
        (a..46).flat_map(move |b| (b..46).map(move |c| std::collections::BTreeSet::from([a, b, c])))
    });
    let sets: std::collections::BTreeSet<_> = triples.map(Vec::from_iter).collect();
    let mut all: Vec<_> = sets
        .into_iter()
        .map(|terms| (fitter.deviance(&terms).unwrap().value, terms))
        .collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(
        found
            .iter()
            .map(|subset| &subset.terms)
            .eq(all.iter().take(200).map(|(_, terms)| terms))
    );
}
