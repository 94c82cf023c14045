//! How a comparison chooses: blends, early drops, growing grids, and what the verdict is measured against.

use std::sync::Mutex;

use outsample::prelude::*;
use outsample::risk::{Persistence, Progress};
use outsample::sim::{OverlappingLabels, Random};
use outsample::{BLEND, Evidence, Omission};

fn table(rows: usize, columns: usize, y: impl Fn(&[f64], f64) -> f64) -> Dataset<'static> {
    let mut random = Random::new(0, 0);
    let x = random.normal_matrix(rows, columns);
    let y: Vec<f64> = (0..rows)
        .map(|row| y(&x.row(row), random.normal()))
        .collect();
    Dataset::new(x, &y).unwrap()
}

fn among(candidates: impl IntoIterator<Item = Candidate>) -> Comparison {
    Comparison {
        candidates: Some(candidates.into_iter().collect()),
        ..Comparison::default()
    }
}

fn line_and_stump() -> Comparison {
    among([
        Candidate::new("ols", Ols::default()),
        Candidate::new("stump", Tree::default().max_depth(1).unpruned()),
    ])
}

#[test]
fn the_blend_wins_when_its_members_know_different_things_and_not_otherwise() {
    let data = table(1500, 9, |x, noise| {
        0.35 * x[1..].iter().sum::<f64>() + 4.0 * f64::from(x[0] > 1.5) + 0.3 * noise
    });
    let result = line_and_stump().run(&data, None).unwrap();
    let blend = result.chosen();
    assert_eq!(blend.name, BLEND);
    let test = result.plan.test.as_ref().unwrap();
    let of = |name: &str| {
        &result
            .ranking
            .iter()
            .find(|ranked| ranked.name == name)
            .unwrap()
            .assessment
            .test
            .as_ref()
            .unwrap()
            .forecast
            .values
    };
    let mean = |row: usize| {
        blend
            .members
            .iter()
            .map(|(name, weight)| weight * of(name)[row])
            .sum::<f64>()
    };
    assert!((0..test.nrows()).all(|row| (of(BLEND)[row] - mean(row)).abs() < 1e-12));

    let linear = table(1500, 9, |x, noise| x[0] + x[1] + noise);
    assert_eq!(
        line_and_stump().run(&linear, None).unwrap().chosen().name,
        "ols"
    );
}

#[test]
fn the_final_model_is_fitted_to_every_row() {
    let data = table(300, 2, |x, noise| x[0] + noise);
    let result = among([Candidate::new("ridge", Ridge::default())])
        .run(&data, None)
        .unwrap();
    let lambda = result
        .chosen()
        .assessment
        .summary
        .tuning
        .as_ref()
        .unwrap()
        .chosen()
        .get("lambda")
        .unwrap();
    assert_eq!(
        result.final_model(true).unwrap().predict(data.x()),
        Ridge::default()
            .lambda(lambda)
            .fit(&data)
            .unwrap()
            .predict(data.x())
    );
}

#[test]
fn a_costly_model_that_is_hopeless_is_dropped_and_progress_only_rises() {
    let shown = Mutex::new(Vec::new());
    let record = |progress: Progress<'_>| shown.lock().unwrap().push(progress.done);
    let data = table(2500, 3, |x, noise| x[0] + x[1] + x[2] + 0.1 * noise).with_progress(&record);
    let result = Comparison::default().run(&data, None).unwrap();
    let (_, why) = result
        .left_out
        .iter()
        .find(|(name, _)| name == "forest")
        .unwrap();
    assert!(
        matches!(why, Omission::Hopeless { ratio, .. } if *ratio > 2.0),
        "{why}"
    );
    let mut shown = shown.lock().unwrap().clone();
    // Two threads may hand in their reports out of turn.
    assert!(shown.windows(2).all(|pair| pair[1] + 100 >= pair[0]));
    shown.dedup();
    assert!(shown.len() > 20);
}

#[test]
fn a_grid_grows_when_its_end_wins_unless_it_was_given() {
    let data = table(60, 70, |x, noise| 300.0 * x[0] + x[1] + 0.1 * noise);
    let grid: Vec<f64> = Lasso::default()
        .grid(&data)
        .unwrap()
        .iter()
        .map(|setting| setting.get("lambda").unwrap())
        .collect();
    let tuning = |lasso: Lasso| {
        lasso
            .tuned(KFold::new(5))
            .fit(&data)
            .unwrap()
            .tuning()
            .clone()
    };
    let [grown, given] = [Lasso::default(), Lasso::default().lambda_grid(grid)].map(tuning);
    assert!(given.curve().len() == 100 && given.chosen_point().loss > 5.0);
    assert!(grown.curve()[..100] == *given.curve() && grown.chosen_point().loss < 0.1);
}

#[test]
fn the_auc_loss_is_one_less_the_share_of_ordered_pairs_and_leave_one_out_has_none() {
    let data = table(40, 1, |x, noise| f64::from(x[0] + noise > 0.3))
        .into_classes()
        .unwrap();
    let data = data
        .with_counts(
            &(0..40)
                .map(|row| f64::from(1 + row % 3))
                .collect::<Vec<_>>(),
        )
        .unwrap();
    let forecast = Tree::default()
        .max_depth(2)
        .unpruned()
        .fit(&data)
        .unwrap()
        .forecast_for(&data)
        .unwrap();
    let y = data.y().unwrap();
    let pairs = || {
        (0..40)
            .flat_map(|a| (0..40).map(move |b| (a, b)))
            .filter(|&(a, b)| y[a] > y[b])
    };
    let weight = |(a, b): (usize, usize)| data.weight(a) * data.weight(b);
    let misordered = |(a, b)| {
        0.5 + 0.5
            * f64::from(
                forecast
                    .probability(b, 1)
                    .total_cmp(&forecast.probability(a, 1)) as i8,
            )
    };
    let expected = pairs()
        .map(|pair| weight(pair) * misordered(pair))
        .sum::<f64>()
        / pairs().map(weight).sum::<f64>();
    assert!(
        (Metric::Auc.total(&forecast, &data).unwrap() / data.total_weight() - expected).abs()
            < 1e-12
    );

    let auc = |splitter: &dyn Splitter| {
        cross_validate(&Baseline, &data, splitter)
            .unwrap()
            .scores
            .classification()
            .unwrap()
            .auc
    };
    assert_eq!([auc(&LeaveOneOut), auc(&KFold::new(10))], [None, Some(0.5)]);
}

/// Tomorrow's price, from today's and from news that moves it by `signal`.
fn prices(signal: f64) -> Dataset<'static> {
    let mut random = Random::new(1, 0);
    let news = random.normals(800, 1.0);
    let mut prices = vec![100.0];
    news.iter()
        .for_each(|news| prices.push(prices[prices.len() - 1] + signal * news + random.normal()));
    let data = Dataset::new(Matrix::from_columns(&[&prices[..800], &news]), &prices[1..]).unwrap();
    data.with_times(&(0..800).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_level_that_persists_must_beat_its_last_known_value() {
    let verdict = |data: &Dataset<'_>| {
        among([Candidate::new("ols", Ols::default())])
            .run(data, None)
            .unwrap()
            .verdict
    };
    let [noise, signal] = [0.0, 1.0].map(|signal| verdict(&prices(signal)));
    assert_eq!(noise.last_known, Some(Persistence::Column("x0".to_owned())));
    assert!(!noise.skill && noise.scores.regression().unwrap().r2 > Some(0.8) && signal.skill);

    // With only the logarithm of today's price, the value comes from the row before.
    let data = prices(0.0);
    let logged = Dataset::new(
        Matrix::from_fn(800, 1, |row, _| data.x()[(row, 0)].ln()),
        data.y().unwrap(),
    )
    .unwrap();
    let disguised = verdict(&logged.with_times(data.times().unwrap()).unwrap());
    assert_eq!(
        (disguised.last_known, disguised.skill),
        (Some(Persistence::Lag(1)), false)
    );
    let copying =
        |verdict: &outsample::Verdict| verdict.loss.unwrap().mean + verdict.gain.unwrap().mean;
    let steps = (160..800).map(|row| (data.y().unwrap()[row] - data.x()[(row, 0)]).powi(2));
    assert!((copying(&noise) - steps.sum::<f64>() / 640.0).abs() < 1e-9);
}

#[test]
fn overlapping_labels_are_not_a_level_since_the_last_one_is_not_yet_known() {
    let sample = OverlappingLabels {
        features: 2,
        horizon: 20,
    }
    .draw(1000, &mut Random::new(0, 0));
    let data = Dataset::new(sample.x, &sample.y)
        .unwrap()
        .with_times(&(0..1000).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(
        [None, Some(20)].map(|gap| Persistence::of(&data, gap).unwrap()),
        [None, None]
    );
}

#[test]
fn nesting_takes_the_verdict_from_the_outer_folds() {
    let data = table(300, 2, |x, noise| x[0] + noise);
    let verdict = |nested| {
        Comparison {
            nested,
            ..line_and_stump()
        }
        .run(&data, None)
        .unwrap()
        .verdict
    };
    assert_eq!(
        [false, true]
            .map(verdict)
            .map(|verdict| (verdict.evidence, verdict.rows)),
        [(Evidence::Reserved, 60), (Evidence::Nested, 240)]
    );
}

#[test]
fn the_last_known_value_is_the_latest_that_a_column_shows_however_it_is_rounded() {
    let mut random = Random::new(0, 0);
    let mut walk = vec![100.0];
    (0..1000).for_each(|day| walk.push(walk[day] + random.normal()));
    // Five assets take their histories from different stretches, and the target is `ahead` days on.
    let of = |ahead: usize, columns: &[&dyn Fn(usize) -> f64], gap: Option<usize>| {
        let day = |row: usize| 10 + 190 * (row % 5) + row / 5;
        let y: Vec<f64> = (0..750).map(|row| walk[day(row) + ahead]).collect();
        let data = Dataset::new(
            Matrix::from_fn(750, columns.len(), |row, j| columns[j](day(row))),
            &y,
        )
        .unwrap();
        let data = data
            .with_times(&(0..750).map(|row| row / 5).collect::<Vec<_>>())
            .unwrap();
        Persistence::of(
            &data
                .with_entities(&(0..750).map(|row| row % 5).collect::<Vec<_>>())
                .unwrap(),
            gap,
        )
        .unwrap()
    };
    let cents = |day: usize| (100.0 * walk[day]).round() / 100.0;
    let logged = |day: usize| walk[day].ln();
    assert_eq!(
        of(1, &[&|day| walk[day - 4], &cents], None),
        Some(Persistence::Column("x1".to_owned()))
    );
    assert_eq!(of(1, &[&logged], Some(20)), Some(Persistence::Lag(1)));
    assert_eq!(of(7, &[&logged], None), Some(Persistence::Lag(7)));
    assert_eq!(
        [None, Some(3)].map(|gap| of(1, &[], gap)),
        [1, 3].map(|lag| Some(Persistence::Lag(lag)))
    );
}

#[test]
fn reserved_rows_without_the_rare_class_show_no_skill() {
    // The model is surer than the baseline that the common class will come, and on these rows it does.
    let training = Dataset::classified(
        Matrix::from_fn(200, 1, |row, _| f64::from(row < 20)),
        &(0..200).map(|row| row < 4).collect::<Vec<_>>(),
    )
    .unwrap();
    let test = training.select(&(100..180).collect::<Vec<_>>());
    let comparison = Comparison {
        folds: Folding::Named(outsample::risk::Scheme::KFold(KFold::new(4))),
        ..line_and_stump()
    };
    let verdict = comparison
        .run(&training, Some(Reserved::Rows(&test)))
        .unwrap()
        .verdict;
    // Were the baseline right, the mean of 80 terms would be √(80 × 0.02/0.98) of its standard errors.
    assert!(
        (verdict.statistic.unwrap() - (80.0 * 0.02 / 0.98_f64).sqrt()).abs() < 1e-9
            && !verdict.skill
    );
}

#[test]
fn copies_stay_together_although_each_has_a_number_of_its_own() {
    let mut random = Random::new(0, 0);
    let originals = random.normal_matrix(100, 2);
    let mut rows: Vec<usize> = (0..300).map(|row| row % 100).collect();
    rows.sort_by_cached_key(|_| random.uniform().to_bits());
    let x = Matrix::from_fn(300, 2, |row, j| {
        if j == 0 {
            (1e8 * random.uniform()).floor()
        } else {
            originals[(rows[row], 0)]
        }
    });
    let data = Dataset::new(
        x,
        &rows
            .iter()
            .map(|&row| originals[(row, 1)])
            .collect::<Vec<_>>(),
    )
    .unwrap();
    assert_eq!(
        outsample::risk::Structure::of(&data).unwrap().finding(),
        &outsample::risk::Finding::Copies { count: 200 }
    );
}
