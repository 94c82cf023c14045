//! The standard errors that a panel, a series or weights call for unasked, and a comparison's two questions.

use outsample::prelude::*;
use outsample::risk::{Inference, MeanTest, label_horizon};
use outsample::sim::{FactorPanel, OverlappingLabels, Random};
use outsample::{Caveat, Conclusion, Evidence};

pub fn panel(design: FactorPanel, seed: u64) -> Dataset<'static> {
    let sample = design.draw(&mut Random::new(seed, 0));
    Dataset::new(sample.x, &sample.y)
        .unwrap()
        .with_times(&sample.times)
        .unwrap()
        .with_entities(&sample.assets)
        .unwrap()
}

fn assessed(data: &Dataset<'_>) -> outsample::Assessment {
    Protocol::default()
        .assess(&AnyLearner::new(Ols::default()), data, Reserved::Nothing)
        .unwrap()
}

fn slope_test(data: &Dataset<'_>) -> Inference {
    assessed(data)
        .summary
        .coefficient("x0")
        .unwrap()
        .inference
        .unwrap()
}

fn error_by(ols: Ols, data: &Dataset<'_>) -> f64 {
    ols.fit(data).unwrap().std_errors().unwrap()[1].unwrap()
}

fn series(days: usize, horizon: usize, seed: u64) -> Dataset<'static> {
    let sample = OverlappingLabels {
        features: 1,
        horizon,
    }
    .draw(days, &mut Random::new(seed, 0));
    Dataset::new(sample.x, &sample.y)
        .unwrap()
        .with_times(&(0..days as i64).collect::<Vec<_>>())
        .unwrap()
}

#[test]
fn the_cosine_estimate_is_its_definition() {
    let values = Random::new(0, 0).normals(300, 1.0);
    let test = MeanTest::of(&values, 20).unwrap();
    let transform = |wave: usize| -> f64 {
        (0..300)
            .map(|at| {
                values[at] * (std::f64::consts::PI * wave as f64 * (at as f64 + 0.5) / 300.0).cos()
            })
            .sum()
    };
    let variance = (1..=5)
        .map(|wave| 2.0 * transform(wave).powi(2))
        .sum::<f64>()
        / 5.0;
    assert_eq!(test.df, 5);
    assert!((test.std_error - variance.sqrt() / 300.0).abs() < 1e-12);
}

#[test]
fn overlapping_labels_show_their_horizon_and_other_targets_show_none() {
    for seed in 0..10 {
        assert_eq!(label_horizon(&series(400, 15, seed)).unwrap(), Some(15));
        assert_eq!(label_horizon(&series(400, 1, seed)).unwrap(), None);
        assert_eq!(
            label_horizon(&panel(
                FactorPanel {
                    assets: 40,
                    dates: 30,
                    factors: 1,
                    horizon: 10,
                    ic: 0.0
                },
                seed
            ))
            .unwrap(),
            Some(10)
        );
        let steps = Random::new(seed, 1).normals(400, 1.0);
        let walk: Vec<f64> = (0..400).map(|day| steps[..day].iter().sum()).collect();
        let season: Vec<f64> = (0..400)
            .map(|day| (day as f64 / 5.0).sin() + 0.05 * steps[day])
            .collect();
        for y in [walk, season] {
            assert_eq!(
                label_horizon(&series(400, 1, 0).with_response(&y).unwrap()).unwrap(),
                None
            );
        }
    }
}

#[test]
fn a_firm_effect_gets_errors_clustered_by_firm() {
    let mut random = Random::new(0, 0);
    let mut with_effect = || {
        let effects = random.normals(60, 1.0);
        (0..600)
            .map(|row| effects[row % 60] + random.normal())
            .collect::<Vec<f64>>()
    };
    let firms: Vec<u64> = (0..600).map(|row| row % 60).collect();
    let data = Dataset::new(Matrix::from_columns(&[with_effect()]), &with_effect()).unwrap();
    let data = data
        .with_times(&(0..600).map(|row| row / 60).collect::<Vec<_>>())
        .unwrap()
        .with_entities(&firms)
        .unwrap();
    let asked = error_by(
        Ols::default(),
        &data.clone().clustered_by("firm", &firms).unwrap(),
    );
    assert!(
        (slope_test(&data).std_error.unwrap() / asked - (598.0_f64 / 599.0).sqrt()).abs() < 1e-9
    );
}

#[test]
fn a_history_of_few_horizons_gets_no_test_and_says_why() {
    let short = assessed(&series(100, 1, 0).with_horizon(20));
    assert_eq!(
        short.summary.coefficient("x0").unwrap().inference,
        Some(Inference::default())
    );
    assert!(
        matches!(&short.caveats[..], [Caveat::Untested { reason }] if reason.contains("needs 120 dates, and the history has 100"))
    );
    assert_eq!(slope_test(&series(250, 60, 0)).p_value, None);
    assert!(slope_test(&series(250, 20, 0)).p_value.is_some());
}

#[test]
fn label_spans_widen_the_errors_as_a_declared_horizon_does() {
    let data = series(600, 10, 0);
    let days: Vec<i64> = (0..600).map(|day| 7 * day).collect();
    let spanned = data
        .clone()
        .with_label_spans(
            &days,
            &days.iter().map(|day| day + 7 * 25).collect::<Vec<_>>(),
        )
        .unwrap();
    assert_eq!(
        slope_test(&spanned),
        slope_test(&data.clone().with_horizon(25))
    );
    assert_ne!(slope_test(&spanned), slope_test(&data));
}

#[test]
fn a_cross_section_that_was_sorted_in_runs_keeps_its_errors() {
    let mut random = Random::new(0, 0);
    let x = random.normals(3000, 1.0);
    let y: Vec<f64> = x.iter().map(|x| x + random.normal()).collect();
    let data = Dataset::new(Matrix::from_columns(&[x]), &y).unwrap();
    let mut order: Vec<usize> = (0..3000).collect();
    order
        .chunks_mut(150)
        .for_each(|run| run.sort_by(|&a, &b| y[a].total_cmp(&y[b])));
    let sorted = slope_test(&data.select(&order)).std_error.unwrap();
    assert!((sorted / error_by(Ols::default(), &data) - 1.0).abs() < 1e-9);
}

/// Noise of variance 1/w if the weights are precisions, and otherwise 1.
fn weighted(are_precisions: bool, seed: u64) -> (Dataset<'static>, Vec<f64>) {
    let mut random = Random::new(seed, 0);
    let weights: Vec<f64> = (0..2000).map(|row| [3.0, 300.0][row % 2]).collect();
    let y: Vec<f64> = weights
        .iter()
        .map(|weight| random.normal() / if are_precisions { weight.sqrt() } else { 1.0 })
        .collect();
    (
        Dataset::new(random.normal_matrix(2000, 1), &y)
            .unwrap()
            .with_weights(&weights)
            .unwrap(),
        weights,
    )
}

#[test]
fn sampling_weights_get_a_sandwich_and_precisions_do_not() {
    let (sampled, _) = weighted(false, 0);
    assert_eq!(
        error_by(Ols::default(), &sampled),
        error_by(Ols::default().robust(Robust::Hc3), &sampled)
    );
    let (precise, _) = weighted(true, 0);
    assert_eq!(
        error_by(Ols::default(), &precise),
        error_by(Ols::default().classical_errors(true), &precise)
    );
}

#[test]
fn an_interval_follows_its_rows_weight_just_when_the_weights_are_precisions() {
    let learners = [
        AnyLearner::new(Ols::default()),
        AnyLearner::new(Ridge::default()),
    ];
    for (learner, are_precisions) in learners
        .iter()
        .flat_map(|learner| [(learner, true), (learner, false)])
    {
        let (training, weights) = weighted(are_precisions, 0);
        let plan = Protocol::default()
            .plan(learner, &training, Reserved::Nothing)
            .unwrap();
        let model = Protocol::default()
            .assess_on(learner, &plan)
            .unwrap()
            .final_model(learner, &plan, true)
            .unwrap();
        // Each kind of row comes alone, so its weight cannot be told from the others' in its batch.
        for first in [0, 1] {
            let rows: Vec<usize> = (first..2000).step_by(2).collect();
            let new = weighted(are_precisions, 1)
                .0
                .select(&rows)
                .with_weights(&vec![weights[first]; 1000])
                .unwrap();
            let intervals = model.intervals_for(&new, 0.9).unwrap();
            let covered = intervals
                .iter()
                .zip(new.y().unwrap())
                .filter(|(interval, y)| (interval.low..=interval.high).contains(y))
                .count();
            assert!(
                (860..=940).contains(&covered),
                "{covered} of 1000, {are_precisions}"
            );
        }
    }
}

fn linear() -> Comparison {
    Comparison {
        candidates: Some(vec![
            Candidate::named("ridge", &series(9, 1, 0), Folding::default(), 0).unwrap(),
        ]),
        ..Comparison::default()
    }
}

#[test]
fn a_panel_of_stocks_can_be_ranked_and_saves_the_model_that_does_it() {
    let design = FactorPanel {
        assets: 100,
        dates: 400,
        factors: 5,
        horizon: 5,
        ic: 0.08,
    };
    let sample = design.draw(&mut Random::new(0, 0));
    // A market that swamps the level.
    let market = Random::new(0, 1).normals(400, 1.0);
    let y: Vec<f64> = sample
        .y
        .iter()
        .zip(&sample.times)
        .map(|(y, &date)| y + market[date as usize])
        .collect();
    let data = panel(design, 0).with_response(&y).unwrap();
    let compared = linear().run(&data, None).unwrap();
    assert_eq!(
        (compared.verdict.evidence, compared.verdict.skill),
        (Evidence::Backtest, false)
    );
    assert!(compared.final_ranking().is_some_and(|ranks| ranks.skill));
    let today: Vec<usize> = (39_900..40_000).collect();
    let scores = compared
        .final_model(true)
        .unwrap()
        .predict(data.select(&today).x())
        .unwrap();
    let demeaned = |values: &[f64]| -> Vec<f64> {
        values
            .chunks(100)
            .flat_map(|date| {
                date.iter()
                    .map(|value| value - date.iter().sum::<f64>() / 100.0)
            })
            .collect()
    };
    let within = Matrix::from_columns(
        &(0..5)
            .map(|j| demeaned(sample.x.column(j)))
            .collect::<Vec<_>>(),
    );
    let plain = Ols::default()
        .fit(&Dataset::new(within, &demeaned(&y)).unwrap())
        .unwrap();
    assert!(
        outsample::risk::information_coefficient(
            &scores,
            &plain.predict(data.select(&today).x()).unwrap()
        )
        .unwrap()
            > Some(0.99)
    );
    assert!(
        Comparison {
            level_only: true,
            ..linear()
        }
        .run(&data, None)
        .unwrap()
        .within_dates
        .is_none()
    );
}

#[test]
fn a_panel_whose_level_can_be_predicted_saves_the_model_of_the_level() {
    let data = panel(
        FactorPanel {
            assets: 20,
            dates: 200,
            factors: 2,
            horizon: 1,
            ic: 0.0,
        },
        0,
    );
    let mut random = Random::new(1, 0);
    let weather = random.normals(200, 1.0);
    let x = Matrix::from_fn(4000, 2, |row, j| [weather[row / 20], random.normal()][j]);
    let y: Vec<f64> = (0..4000)
        .map(|row| 100.0 + 10.0 * x[(row, 0)] + 3.0 * x[(row, 1)] + random.normal())
        .collect();
    let shops = data.with_columns(x).unwrap().with_response(&y).unwrap();
    let compared = linear().run(&shops, None).unwrap();
    assert!(compared.verdict.skill && compared.final_ranking().is_none());
    assert!(
        compared
            .within_dates
            .as_ref()
            .unwrap()
            .as_ref()
            .unwrap()
            .skill
    );
    assert!(
        evaluate(&compared.final_model(true).unwrap(), &shops, &shops)
            .unwrap()
            .loss()
            < 1.1
    );
}

#[test]
fn a_comparison_on_a_history_of_few_horizons_claims_nothing() {
    let data = panel(
        FactorPanel {
            assets: 30,
            dates: 130,
            factors: 3,
            horizon: 20,
            ic: 0.9,
        },
        0,
    );
    let compared = linear().run(&data, None).unwrap();
    assert_eq!(compared.verdict.conclusion, Conclusion::Untestable);
    assert_eq!(
        compared.verdict.short_history.map(|short| short.horizon),
        Some(20)
    );
    assert!(!compared.within_dates.unwrap().unwrap().skill);
}

#[test]
fn a_growing_series_is_a_series_although_it_seldom_falls() {
    let growing = |seed: u64| {
        let steps = Random::new(seed, 0).normals(600, 1.0);
        (0..600)
            .map(|day| 1.6 * day as f64 + steps[..day].iter().sum::<f64>())
            .collect::<Vec<f64>>()
    };
    let data = Dataset::new(Matrix::from_columns(&[growing(0)]), &growing(1)).unwrap();
    assert!(
        slope_test(&data)
            .std_error
            .is_none_or(|error| error > 3.0 * error_by(Ols::default(), &data))
    );
}

#[test]
fn a_short_panel_of_lasting_levels_is_clustered_both_ways_and_not_refused() {
    let mut random = Random::new(0, 0);
    let mut trending = || {
        let slopes = random.normals(12, 1.0);
        (0..240)
            .map(|row| (2.0 + slopes[row % 12]) * (row / 12) as f64 + random.normal())
            .collect::<Vec<f64>>()
    };
    let data = Dataset::new(Matrix::from_columns(&[trending()]), &trending()).unwrap();
    let firms: Vec<u64> = (0..240).map(|row| row % 12).collect();
    let data = data
        .with_times(&(0..240).map(|row| row / 12).collect::<Vec<_>>())
        .unwrap()
        .with_entities(&firms)
        .unwrap();
    assert!(
        slope_test(&data).std_error
            > Some(
                0.99 * error_by(
                    Ols::default(),
                    &data.clone().clustered_by("firm", &firms).unwrap()
                )
            )
    );
}

#[test]
fn least_squares_within_dates_counts_the_means_that_were_taken_out() {
    let data = panel(
        FactorPanel {
            assets: 5,
            dates: 40,
            factors: 1,
            horizon: 1,
            ic: 0.0,
        },
        0,
    );
    let within = outsample::risk::WithinDates {
        learner: AnyLearner::new(Ols::default()),
        is_linear: true,
    };
    assert_eq!(
        within
            .fit(&data)
            .unwrap()
            .summary()
            .statistic("residual_df"),
        Some(200.0 - 40.0 - 1.0)
    );
}

#[test]
fn the_interval_of_a_count_widens_with_its_exposure_and_stops_at_zero() {
    let counted = |seed: u64| {
        let mut random = Random::new(seed, 0);
        let sizes: Vec<f64> = (0..2000).map(|row| [10.0, 1000.0][row % 2]).collect();
        let y: Vec<f64> = sizes
            .iter()
            .map(|&size| {
                random
                    .uniforms(size as usize)
                    .iter()
                    .filter(|&&draw| draw < 0.1)
                    .count() as f64
            })
            .collect();
        Dataset::new(Matrix::from_columns(&[sizes]), &y).unwrap()
    };
    let training = counted(0);
    let learner = AnyLearner::new(Poisson::default().out_of("x0"));
    let protocol = Protocol {
        cross_validate: true,
        folds: Folding::Named(outsample::risk::Scheme::KFold(KFold::new(5))),
        ..Protocol::default()
    };
    let plan = protocol
        .plan(&learner, &training, Reserved::Nothing)
        .unwrap();
    let model = protocol
        .assess_on(&learner, &plan)
        .unwrap()
        .final_model(&learner, &plan, false)
        .unwrap();
    let new = counted(1);
    let intervals = model.intervals_for(&new, 0.9).unwrap();
    let covered = (1..2000)
        .step_by(2)
        .filter(|&row| (intervals[row].low..=intervals[row].high).contains(&new.y().unwrap()[row]))
        .count();
    assert!(
        (780..=960).contains(&covered) && intervals[0].low == 0.0 && intervals[0].high < 3.5,
        "{covered} {:?}",
        intervals[0]
    );
}
