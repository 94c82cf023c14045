//! A backtest against the loop that it replaces, and against a changed future.

use outsample::prelude::*;
use outsample::risk::information_coefficient;
use outsample::sim::{FactorPanel, Random};
use outsample::{Backtested, Goal};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::panels::panel;

const ASSETS: usize = 10;
const DATES: usize = 150;
const HORIZON: usize = 4;
const HISTORY: usize = 60;
const DESIGN: FactorPanel = FactorPanel {
    assets: ASSETS,
    dates: DATES,
    factors: 3,
    horizon: HORIZON,
    ic: 0.4,
};

fn named(names: &[&str]) -> Option<Vec<Candidate>> {
    names
        .iter()
        .map(|name| Candidate::named(name, &panel(DESIGN, 0), Folding::default(), 0))
        .collect()
}

fn usual() -> Backtest {
    Backtest {
        candidates: named(&["ols"]),
        gap: Some(HORIZON),
        min_history: Some(HISTORY),
        refit_every: Some(25),
        ..Backtest::default()
    }
}

fn rows_of(dates: std::ops::Range<usize>) -> Vec<usize> {
    (dates.start * ASSETS..dates.end * ASSETS).collect()
}

fn forecasts_through(result: &Backtested, date: usize) -> &[f64] {
    &result.forecast.values[..(date + 1 - HISTORY) * ASSETS]
}

/// The panel with gaps, and as it would be if all that is unknown on `today` were different: the later predictors, and the labels
/// that have not ended.
fn two_futures(seed: u64, today: usize, is_weighted: bool) -> [Dataset<'static>; 2] {
    let sample = DESIGN.draw(&mut Random::new(seed, 0));
    [false, true].map(|is_changed| {
        let mut random = Random::new(seed, 1);
        let is_new = |row: usize, reach: usize| is_changed && row / ASSETS + reach > today;
        let x = Matrix::from_fn(sample.y.len(), 3, |row, j| {
            match (random.uniform(), is_new(row, 0)) {
                (..0.1, false) | (0.7.., true) => f64::NAN,
                (draw, true) => 50.0 * draw - sample.x[(row, j)],
                _ => sample.x[(row, j)],
            }
        });
        let y: Vec<f64> = (0..sample.y.len())
            .map(|row| {
                if is_new(row, HORIZON + 1) {
                    0.01 - 1.5 * sample.y[row]
                } else {
                    sample.y[row]
                }
            })
            .collect();
        let schema = Schema::new(["a", "b", "c"].map(Term::numeric).to_vec());
        let data = Dataset::incomplete(schema, x, Some(&y))
            .unwrap()
            .with_times(&sample.times)
            .unwrap()
            .with_entities(&sample.assets)
            .unwrap();
        let counts: Vec<f64> = (0..y.len())
            .map(|row| {
                if is_new(row, 0) {
                    9.0
                } else {
                    (1 + row % 3) as f64
                }
            })
            .collect();
        if is_weighted {
            data.with_counts(&counts).unwrap()
        } else {
            data
        }
    })
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_forecast_depends_on_anything_after_its_date(
        seed in 0..1000_u64,
        today in HISTORY..DATES - 1,
        models in prop::sample::select(vec![vec!["ridge", "lasso"], vec!["ols", "pcr", "boosting"], vec!["lasso", "knn", "tree"]]),
        goal in prop::sample::select(vec![Goal::Level, Goal::Rank]),
        gap in prop::option::of(Just(HORIZON)),
        window in prop::option::of(20..50_usize),
        refit_every in prop::option::of(9..40_usize),
        metric in prop::option::weighted(0.25, Just(Metric::Ic)),
        is_weighted: bool,
    ) {
        let backtest = Backtest { candidates: named(&models), goal: Some(goal), gap, window, refit_every, metric, ..usual() };
        let [before, after] = two_futures(seed, today, is_weighted).map(|data| backtest.run(&data, &[]).unwrap());
        prop_assert_eq!(forecasts_through(&before, today), forecasts_through(&after, today));
        prop_assert_ne!(before.performance, after.performance);
    }
}

#[test]
fn the_forecasts_are_those_of_the_plain_loop_from_moments_or_from_rows() {
    let data = panel(DESIGN, 1);
    for (window, metric) in [
        (None, None),
        (Some(30), None),
        (Some(30), Some(Metric::Mae)),
    ] {
        let result = Backtest {
            goal: Some(Goal::Level),
            window,
            metric,
            ..usual()
        }
        .run(&data, &[])
        .unwrap();
        let mut expected = Vec::new();
        for start in (HISTORY..DATES).step_by(25) {
            let end = start - HORIZON;
            let model = Ols::default()
                .fit(&data.select(&rows_of(window.map_or(0, |window| end - window)..end)))
                .unwrap();
            expected.extend(
                model
                    .predict(data.select(&rows_of(start..DATES.min(start + 25))).x())
                    .unwrap(),
            );
        }
        assert_eq!(result.rows, rows_of(HISTORY..DATES));
        assert!(
            result
                .forecast
                .values
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-12)
        );
        assert_eq!(
            (result.refits[1].from, result.refits[1].trained_through),
            (85, 80)
        );
    }
}

#[test]
fn the_figures_follow_from_the_forecasts() {
    let data = panel(DESIGN, 2);
    let result = Backtest {
        quantiles: Some(2),
        ..usual()
    }
    .run(&data, &[])
    .unwrap();
    let dates = result
        .forecast
        .values
        .chunks(ASSETS)
        .zip(data.y().unwrap()[HISTORY * ASSETS..].chunks(ASSETS));
    let mut totals = [0.0; 3];
    let mut held: Vec<usize> = Vec::new();
    for (forecast, y) in dates {
        let mut order: Vec<usize> = (0..ASSETS).collect();
        order.sort_by(|&a, &b| forecast[b].total_cmp(&forecast[a]));
        let mean = |assets: &[usize]| assets.iter().map(|&asset| y[asset]).sum::<f64>() / 5.0;
        totals[0] += information_coefficient(forecast, y).unwrap().unwrap() / 90.0;
        totals[1] += (mean(&order[..5]) - mean(&order[5..])) / 90.0;
        totals[2] += held
            .iter()
            .filter(|asset| !order[..5].contains(asset))
            .count() as f64
            / 5.0
            / 89.0;
        held = order[..5].to_vec();
    }
    let performance = &result.performance;
    let found = [
        performance.ic.unwrap().mean,
        performance.long_short.unwrap().mean,
        performance.turnover.unwrap(),
    ];
    assert!(
        found
            .iter()
            .zip(totals)
            .all(|(found, expected)| (found - expected).abs() < 1e-12),
        "{found:?} {totals:?}"
    );
    assert!(performance.ranks());
}

#[test]
fn the_order_of_the_rows_and_the_number_of_threads_change_nothing() {
    let data = panel(DESIGN, 3);
    let backtest = Backtest {
        candidates: named(&["ridge", "tree"]),
        ..usual()
    };
    let run = |threads: usize, data: &Dataset<'_>| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| backtest.run(data, &[]).unwrap())
    };
    let result = run(1, &data);
    assert_eq!(result.forecast, run(3, &data).forecast);
    let mut by_asset = rows_of(0..DATES);
    by_asset.sort_by_key(|row| row % ASSETS);
    let [sorted, stacked] = [result, run(2, &data.select(&by_asset))]
        .map(|result| result.performance.long_short.unwrap().mean);
    assert!((sorted - stacked).abs() < 1e-12);
}

#[test]
fn rows_without_labels_are_forecast_and_teach_nothing() {
    let data = panel(DESIGN, 4);
    let unlabelled: Vec<usize> = rows_of(DATES - HORIZON..DATES)
        .into_iter()
        .chain((0..900).step_by(7))
        .collect();
    let mut y = data.y().unwrap().to_vec();
    unlabelled.iter().for_each(|&row| y[row] = 1e6);
    for goal in [Goal::Level, Goal::Rank] {
        let backtest = Backtest {
            candidates: named(&["ridge", "boosting"]),
            goal: Some(goal),
            ..usual()
        };
        let [plain, wild] = [data.clone(), data.clone().with_response(&y).unwrap()]
            .map(|data| backtest.run(&data, &unlabelled).unwrap());
        assert_eq!(
            (&plain.forecast, &plain.performance),
            (&wild.forecast, &wild.performance)
        );
        assert_eq!(
            (plain.rows.len(), plain.performance.dates),
            (900, 90 - HORIZON)
        );
    }
}

#[test]
fn a_date_is_trained_on_only_once_all_its_labels_have_ended() {
    let data = panel(DESIGN, 5);
    let times = data.times().unwrap().to_vec();
    let ends: Vec<i64> = times
        .iter()
        .enumerate()
        .map(|(row, time)| if row == 70 * ASSETS { 85 } else { time + 2 })
        .collect();
    let result = Backtest {
        gap: None,
        ..usual()
    }
    .run(&data.with_label_spans(&times, &ends).unwrap(), &[])
    .unwrap();
    assert_eq!(
        result
            .refits
            .iter()
            .map(|refit| refit.trained_through)
            .collect::<Vec<_>>(),
        [57, 69, 107, 132]
    );
}

#[test]
fn a_single_series_gets_its_r_squared_and_the_clark_west_test() {
    let mut random = Random::new(0, 0);
    let x = random.normal_matrix(500, 1);
    let y: Vec<f64> = x
        .values()
        .iter()
        .map(|x| 0.4 * x + random.normal())
        .collect();
    let data = Dataset::new(x, &y)
        .unwrap()
        .with_times(&(0..500).collect::<Vec<_>>())
        .unwrap();
    let result = Backtest {
        gap: Some(0),
        refit_every: Some(1),
        ..usual()
    }
    .run(&data, &[])
    .unwrap();
    let squares = |forecast: &dyn Fn(usize) -> f64| {
        (HISTORY..500)
            .map(|day| (y[day] - forecast(day)).powi(2))
            .sum::<f64>()
    };
    let r2 = 1.0
        - squares(&|day| result.forecast.values[day - HISTORY])
            / squares(&|day| y[..day].iter().sum::<f64>() / day as f64);
    assert_eq!((result.goal, result.performance.ic), (Goal::Level, None));
    assert!(
        (result.performance.r2.unwrap() - r2).abs() < 1e-12 && result.performance.beats_baseline()
    );
    let hindsight = result.hindsight.unwrap();
    assert!((hindsight.honest_gain - r2).abs() < 1e-9);
}

#[test]
fn a_gap_that_the_history_cannot_show_is_asked_for_and_one_too_short_is_flagged() {
    let data = panel(
        FactorPanel {
            horizon: 20,
            ..DESIGN
        },
        6,
    );
    let run = |gap, min_history| {
        Backtest {
            gap,
            min_history,
            ..usual()
        }
        .run(&data, &[])
    };
    assert_eq!(
        run(None, None).err(),
        Some(Error::UnknownHorizon { lag: 20 })
    );
    assert_eq!(run(None, Some(90)).unwrap().gap, 20);
    assert_eq!(run(Some(5), None).unwrap().unheeded_overlap, Some(20));
    assert!(matches!(
        run(Some(20), Some(30)),
        Err(Error::TooFewDates {
            needed: 42,
            found: 30,
            ..
        })
    ));
    assert!(matches!(
        run(Some(usize::MAX), None),
        Err(Error::TooFewDates { found: DATES, .. })
    ));
}

#[test]
fn a_model_that_cannot_be_fitted_costs_the_others_nothing() {
    let data = panel(DESIGN, 7);
    let result = Backtest {
        candidates: named(&["ols", "lda"]),
        ..usual()
    }
    .run(&data, &[])
    .unwrap();
    assert_eq!(
        (result.left_out[0].0.as_str(), result.forecast),
        ("lda", usual().run(&data, &[]).unwrap().forecast)
    );
    assert!(
        Backtest {
            candidates: named(&["lda"]),
            ..usual()
        }
        .run(&data, &[])
        .is_err()
    );
}
