//! Defaults on data that refute a method's usual assumptions.

use outsample::prelude::*;
use outsample::risk::authoring::t_critical;
use outsample::risk::{Scheme, Summary};
use outsample::sim::{OverlappingLabels, Random};

const GROUPS: usize = 32;
const SIZE: usize = 10;

/// One predictor, and noise of which this much is shared within each run of ten rows.
fn runs(shared: f64) -> (Vec<f64>, Vec<f64>, Vec<i64>) {
    let mut random = Random::new(0, 0);
    let levels = random.normals(GROUPS, 1.0);
    let shocks = random.normals(GROUPS, shared);
    let x: Vec<f64> = (0..GROUPS * SIZE)
        .map(|row| 2.0 + levels[row / SIZE] + 0.3 * random.normal())
        .collect();
    let y = (0..x.len())
        .map(|row| 0.5 * x[row] + shocks[row / SIZE] + random.normal())
        .collect();
    (
        x,
        y,
        (0..GROUPS * SIZE).map(|row| (row / SIZE) as i64).collect(),
    )
}

/// The sandwich for an intercept and one slope, written out, with clusters of `length` consecutive rows.
fn sandwich(x: &[f64], scores: &[f64], information: &[f64], length: usize) -> [f64; 2] {
    let [a, b, c] = [0, 1, 2].map(|power| {
        x.iter()
            .zip(information)
            .map(|(x, w)| w * x.powi(power))
            .sum::<f64>()
    });
    let count = (x.len() / length) as f64;
    [[c, -b], [-b, a]].map(|row| {
        let of_cluster = |(x, scores): (&[f64], &[f64])| {
            x.iter()
                .zip(scores)
                .map(|(x, score)| score * (row[0] + row[1] * x) / (a * c - b * b))
                .sum::<f64>()
                .powi(2)
        };
        (x.chunks(length)
            .zip(scores.chunks(length))
            .map(of_cluster)
            .sum::<f64>()
            * count
            / (count - 1.0))
            .sqrt()
    })
}

#[track_caller]
fn assert_errors(summary: &Summary, expected: [f64; 2], df: f64) {
    for (row, expected) in summary.coefficients.iter().zip(expected) {
        let test = row.inference.unwrap();
        assert!(
            (test.std_error.unwrap() / expected - 1.0).abs() < 1e-6,
            "{test:?} has not {expected}"
        );
        assert!(
            ((test.conf_high.unwrap() - row.estimate.unwrap()) / expected / t_critical(0.95, df)
                - 1.0)
                .abs()
                < 1e-6
        );
    }
}

#[test]
fn least_squares_clusters_its_errors_by_group_or_by_date() {
    let (x, y, labels) = runs(2.0);
    let data = Dataset::new(Matrix::from_columns(&[&x]), &y).unwrap();
    let plain = Ols::default().fit(&data).unwrap();
    let residuals: Vec<f64> = y
        .iter()
        .zip(plain.predict(data.x()).unwrap())
        .map(|(y, fit)| y - fit)
        .collect();
    let clusters = GROUPS;
    for data in [
        data.clone().with_groups(&labels).unwrap(),
        data.with_times(&labels).unwrap(),
    ] {
        let summary = Ols::default().fit(&data).unwrap().summary();
        assert_errors(
            &summary,
            sandwich(&x, &residuals, &vec![1.0; x.len()], x.len() / clusters),
            clusters as f64 - 1.0,
        );
        assert_eq!(
            (
                summary.statistic("clusters"),
                summary.statistic("f_p_value")
            ),
            (Some(clusters as f64), None)
        );
        assert_eq!(
            Ols::default()
                .classical_errors(true)
                .fit(&data)
                .unwrap()
                .summary(),
            plain.summary()
        );
    }
}

#[test]
fn dates_that_show_no_dependence_change_no_standard_error() {
    let (x, y, labels) = runs(0.0);
    let data = Dataset::new(Matrix::from_columns(&[&x]), &y).unwrap();
    let [plain, dated] = [data.clone(), data.with_times(&labels).unwrap()]
        .map(|data| Ols::default().fit(&data).unwrap().summary());
    assert_eq!(
        (
            &plain.coefficients,
            plain.allows_for_dependence,
            dated.allows_for_dependence
        ),
        (&dated.coefficients, false, true)
    );
}

#[test]
fn logistic_regression_clusters_its_errors() {
    let (x, y, labels) = runs(3.0);
    let up: Vec<bool> = y.iter().map(|&y| y > 1.0).collect();
    let data = Dataset::classified(Matrix::from_columns(&[&x]), &up)
        .unwrap()
        .with_groups(&labels)
        .unwrap();
    let model = Logistic::default().fit(&data).unwrap();
    let p: Vec<f64> = x
        .iter()
        .map(|&x| model.mean_of_row(&[x]).unwrap())
        .collect();
    let (scores, information): (Vec<f64>, Vec<f64>) = up
        .iter()
        .zip(p)
        .map(|(&y, p)| (f64::from(y) - p, p * (1.0 - p)))
        .unzip();
    assert_errors(
        &model.summary(),
        sandwich(&x, &scores, &information, SIZE),
        GROUPS as f64 - 1.0,
    );
}

#[test]
fn overdispersed_counts_get_quasi_poisson_errors() {
    // The two levels have means 10 and 20, and Pearson's statistic is 4·64/10 + 4·225/20.
    let x = Matrix::from_fn(8, 1, |i, _| f64::from(i >= 4));
    let data = Dataset::new(x, &[2.0, 18.0, 2.0, 18.0, 5.0, 35.0, 5.0, 35.0]).unwrap();
    let (dispersion, variances): (f64, [f64; 2]) =
        (70.6 / 6.0, [1.0 / 40.0, 1.0 / 40.0 + 1.0 / 80.0]);
    assert_errors(
        &Poisson::default().fit(&data).unwrap().summary(),
        variances.map(|variance| (dispersion * variance).sqrt()),
        6.0,
    );
    let classical = Poisson::default()
        .classical_errors(true)
        .fit(&data)
        .unwrap();
    assert_errors(
        &classical.summary(),
        variances.map(f64::sqrt),
        f64::INFINITY,
    );
}

#[test]
fn columns_that_only_tell_neighbours_apart_are_not_important_on_dated_rows() {
    let sample = OverlappingLabels {
        features: 3,
        horizon: 20,
    }
    .draw(1500, &mut Random::new(0, 0));
    let data = Dataset::new(&sample.x, &sample.y)
        .unwrap()
        .with_times(&(0..1500).collect::<Vec<_>>())
        .unwrap();
    let forest = Forest::default().trees(20);
    let protocol = Protocol {
        importances: true,
        ..Protocol::default()
    };
    let leaked = forest.fit(&data).unwrap().importances(&data).unwrap();
    let honest = protocol
        .assess(&AnyLearner::new(forest), &data, Reserved::Nothing)
        .unwrap()
        .importances
        .unwrap();
    assert!(
        honest
            .iter()
            .zip(&leaked)
            .all(|(honest, leaked)| honest.1.abs() < leaked.1 / 3.0),
        "{honest:?} {leaked:?}"
    );
}

#[test]
fn adaboost_without_training_errors_is_not_sure_of_itself() {
    let truth = outsample::sim::LogitModel::new(3, |x: &[f64]| 1.5 * x[0]);
    let mut random = Random::new(0, 0);
    let [training, test] = [400, 4000].map(|rows| truth.draw(rows, &mut random));
    let [training, test] = [training, test].map(|sample| {
        Dataset::new(sample.x, &sample.y)
            .unwrap()
            .into_classes()
            .unwrap()
    });
    let model = AdaBoost::new(Tree::default().max_depth(5).unpruned())
        .rounds(60)
        .fit(&training)
        .unwrap();
    assert_eq!(model.training_errors().last(), Some(&0.0));
    let scores = evaluate(&model, &training, &test).unwrap();
    assert!(
        scores.classification().unwrap().log_loss < Some(2_f64.ln()),
        "worse than a coin: {scores:?}"
    );
}

/// The errors of the multinomial model with one 0/1 column are those of log ratios of counts, in which the clusters'
/// influences have a closed form.
#[test]
fn multinomial_regression_clusters_its_errors() {
    let (_, y, labels) = runs(3.0);
    let (x, classes): (Vec<f64>, Vec<usize>) = y
        .iter()
        .enumerate()
        .map(|(row, &y)| {
            (
                f64::from(row >= 160),
                [0.0, 2.0].partition_point(|&cut| cut < y),
            )
        })
        .unzip();
    let data = Dataset::classified(Matrix::from_columns(&[&x]), &classes)
        .unwrap()
        .with_groups(&labels)
        .unwrap();
    let count =
        |rows: &[usize], class: usize| rows.iter().filter(|&&label| label == class).count() as f64;
    let squares = |half: &[usize], class: usize| {
        let influence =
            |group| count(group, class) / count(half, class) - count(group, 0) / count(half, 0);
        half.chunks(SIZE)
            .map(|group| influence(group).powi(2))
            .sum::<f64>()
            * 32.0
            / 31.0
    };
    let mut summary = Logistic::default().fit(&data).unwrap().summary();
    for class in [1, 2] {
        let first = squares(&classes[..160], class);
        let second = squares(&classes[160..], class);
        assert_errors(&summary, [first.sqrt(), (first + second).sqrt()], 31.0);
        summary.coefficients.drain(..2);
    }
}

#[test]
fn a_rate_weighted_by_its_exposure_has_the_errors_of_an_offset() {
    // Each level's rate is its events over its exposure: 30/3000 and 90/3000.
    let events = [14.0, 16.0, 24.0, 66.0];
    let exposure = [1000.0, 2000.0, 1000.0, 2000.0];
    let rates: Vec<f64> = events
        .iter()
        .zip(exposure)
        .map(|(events, exposure)| events / exposure)
        .collect();
    let data = Dataset::new(Matrix::from_columns(&[[0.0, 0.0, 1.0, 1.0]]), &rates)
        .unwrap()
        .with_weights(&exposure)
        .unwrap();
    let dispersion: f64 = (16.0 / 10.0 + 16.0 / 20.0 + 36.0 / 30.0 + 36.0 / 60.0) / 2.0;
    let expected =
        [1.0 / 30.0, 1.0 / 30.0 + 1.0 / 90.0].map(|variance: f64| (dispersion * variance).sqrt());
    assert_errors(
        &Poisson::default().fit(&data).unwrap().summary(),
        expected,
        2.0,
    );
}

fn overlapping_noise(seed: u64) -> Dataset<'static> {
    let sample = OverlappingLabels {
        features: 4,
        horizon: 20,
    }
    .draw(1500, &mut Random::new(seed, 0));
    Dataset::new(sample.x, &sample.y).unwrap()
}

#[test]
fn no_route_to_a_test_or_a_search_takes_a_series_of_noise_for_evidence() {
    let ols = Ols::default();
    let mut kept = [0; 3];
    let summary = |learner: AnyLearner, data: &Dataset<'_>| {
        Protocol::default()
            .assess(&learner, data, Reserved::Nothing)
            .unwrap()
            .summary
    };
    for data in (0..10).map(overlapping_noise) {
        assert!(summary(AnyLearner::new(ols), &data).allows_for_dependence);
        // These are given as they were asked for, and the protocol then warns of them.
        assert!(!summary(AnyLearner::new(ols.robust(Robust::Hc3)), &data).allows_for_dependence);
        let searches = [
            AnyLearner::new(Search::new(ols)),
            AnyLearner::new(ZhengLoh::default()),
            AnyLearner::new(Search::new(ols.classical_errors(true))),
        ];
        kept.iter_mut().zip(searches).for_each(|(kept, search)| {
            *kept += summary(search, &data).selection.unwrap().names.len()
        });
    }
    assert!(
        kept[0] <= 4 && kept[1] <= 4 && kept[2] >= 12,
        "of 40 noise terms they kept {kept:?}"
    );
}

#[test]
fn naming_folds_without_a_gap_neither_shuffles_the_reserved_dates_nor_lowers_the_bar() {
    let data = overlapping_noise(0)
        .with_times(&(0..1500).collect::<Vec<_>>())
        .unwrap();
    for scheme in [
        Scheme::KFold(KFold::new(5)),
        Scheme::WalkForward(WalkForward::new(5)),
    ] {
        let candidates = Some(vec![Candidate::new("knn", Knn::default().neighbors(5))]);
        let result = Comparison {
            candidates,
            folds: Folding::Named(scheme),
            ..Comparison::default()
        }
        .run(&data, None)
        .unwrap();
        assert!(
            result.plan.reserves_latest()
                && result.verdict.critical_value > 2.1
                && !result.verdict.skill
        );
        let caveats = &result.chosen().assessment.caveats;
        assert!(matches!(caveats[..], [outsample::Caveat::NoGap { .. }]));
    }
}

#[test]
fn independent_rows_seldom_lose_their_classical_errors() {
    let is_clustered = |seed: &u64| {
        let (mut random, labels): (_, Vec<i64>) = (Random::new(*seed, 0), (0..300).collect());
        let data = Dataset::new(random.normal_matrix(300, 4), &random.normals(300, 1.0))
            .unwrap()
            .with_times(&labels)
            .unwrap();
        Ols::default()
            .fit(&data)
            .unwrap()
            .summary()
            .statistic("clusters")
            .is_some()
    };
    assert!((0..400).filter(is_clustered).count() <= 20);
}

#[test]
fn clustering_never_shrinks_an_error() {
    // A column that varies within one group alone has scores that cancel there, and so a clustered error near 0.
    let (x, y, labels) = runs(2.0);
    let within: Vec<f64> = (0..x.len())
        .map(|row| if row < SIZE { row as f64 - 4.5 } else { 0.0 })
        .collect();
    let data = Dataset::new(Matrix::from_columns(&[x, within]), &y)
        .unwrap()
        .with_groups(&labels)
        .unwrap();
    let [clustered, classical] = [false, true].map(|keep| {
        Ols::default()
            .classical_errors(keep)
            .fit(&data)
            .unwrap()
            .std_errors()
            .unwrap()
    });
    assert!(clustered[1] > classical[1] && clustered[2] == classical[2]);
}

#[test]
fn counts_that_vary_twice_too_much_are_overdispersed() {
    let data = Dataset::new(Matrix::zeros(100, 0), &[4.0, 12.0].repeat(50)).unwrap();
    let dispersion = Poisson::default()
        .fit(&data)
        .unwrap()
        .summary()
        .statistic("dispersion");
    assert!(dispersion.is_some_and(|found| (found - 200.0 / 99.0).abs() < 1e-9));
}

#[test]
fn a_search_scores_subsets_by_the_quasi_likelihood() {
    let (x, y, labels) = runs(2.0);
    let data = Dataset::new(Matrix::from_columns(&[&x]), &y)
        .unwrap()
        .with_groups(&labels)
        .unwrap();
    let [clustered, plain] =
        [false, true].map(|keep| Ols::default().classical_errors(keep).fit(&data).unwrap());
    let inflation = (clustered.std_errors().unwrap()[1].unwrap()
        / plain.std_errors().unwrap()[1].unwrap())
    .powi(2);
    let fit = plain.likelihood().unwrap().unwrap();
    let rss = plain.rss();
    let expected = [
        (Criterion::Aic, -2.0 * fit.log_likelihood / inflation + 6.0),
        (Criterion::Cp, rss + 4.0 * inflation * rss / 318.0),
    ];
    for (criterion, expected) in expected {
        assert!(
            (criterion.score(&Ols::default(), &data, &[0]).unwrap().0 / expected - 1.0).abs()
                < 1e-9,
            "{criterion:?}"
        );
    }
}
