//! Transforms and losses within dates, and combinatorial folds.

use outsample::prelude::*;
use outsample::risk::{ByDate, DateStep, Forecast, information_coefficient};
use outsample::sim::FactorPanel;

use crate::panels::panel;

const NAN: f64 = f64::NAN;

#[test]
fn each_step_has_its_definition_and_leaves_gaps_and_levels_alone() {
    let schema = Schema::new(vec![
        Term::numeric("x"),
        Term::categorical("kind", ["a", "b"]),
    ]);
    let kinds = [0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0];
    let data = Dataset::coded(
        schema,
        Matrix::from_columns(&[[1.0, 0.1, 1.0, NAN, 0.1, 4.0, 0.1], kinds]),
        None,
    )
    .unwrap();
    let data = data.with_times(&[5, 2, 5, 5, 2, 5, 2]).unwrap();
    let sd = 3.0_f64.sqrt();
    let cases = [
        (DateStep::Demean, [-1.0, 2.0, 0.0]),
        (DateStep::Zscore, [-1.0 / sd, 2.0 / sd, 0.0]),
        (DateStep::Rank, [1.0 / 3.0 - 0.5, 2.5 / 3.0 - 0.5, 0.0]),
        (DateStep::Winsorize, [1.0, 3.94, 0.1]),
    ];
    for (step, [low, high, constant]) in cases {
        let transformed = ByDate(vec![step])
            .learn(&data)
            .unwrap()
            .transform(&data)
            .unwrap();
        let codes = Matrix::from_view(transformed.codes().unwrap().view());
        let mut pairs = codes
            .column(0)
            .iter()
            .zip([low, constant, low, NAN, constant, high, constant]);
        assert!(
            pairs.all(|(found, expected)| (found - expected).abs() < 1e-12
                || (found.is_nan() && expected.is_nan())),
            "{step:?}: {codes:?}"
        );
        assert_eq!(codes.column(1), kinds);
    }
}

#[test]
fn a_model_that_ranks_its_predictors_needs_dates_and_enough_rows_of_each() {
    let data = panel(
        FactorPanel {
            assets: 80,
            dates: 5,
            factors: 2,
            horizon: 1,
            ic: 0.5,
        },
        0,
    );
    let model = ByDate(vec![DateStep::Rank])
        .then(Ols::default())
        .fit(&data)
        .unwrap();
    let first = |rows: usize| {
        Dataset::unlabelled(data.x().subrows(0, rows))
            .unwrap()
            .with_times(&vec![0; rows])
            .unwrap()
    };
    assert_eq!(
        model.forecast_for(&first(80)).unwrap().values,
        model.forecast_for(&data).unwrap().values[..80]
    );
    assert_eq!(
        model.forecast_for(&first(7)).err(),
        Some(Error::SmallCrossSection {
            row: 0,
            found: 7,
            needed: 8
        })
    );
    assert!(matches!(
        model.forecast(data.x()),
        Err(Error::Lacks { what: "dates", .. })
    ));
}

#[test]
fn the_ic_as_a_loss_is_the_mean_of_each_dates_rank_correlation() {
    let data = panel(
        FactorPanel {
            assets: 9,
            dates: 4,
            factors: 1,
            horizon: 1,
            ic: 0.5,
        },
        0,
    );
    let values: Vec<f64> = data.x().col(0).iter().map(|value| value.round()).collect();
    let each = values
        .chunks(9)
        .zip(data.y().unwrap().chunks(9))
        .map(|(values, y)| information_coefficient(values, y).unwrap().unwrap_or(0.0));
    let mean = each.sum::<f64>() / 4.0;
    assert!(
        (Metric::Ic
            .total(&Forecast::from_values(values).unwrap(), &data)
            .unwrap()
            / 36.0
            - (1.0 - mean))
            .abs()
            < 1e-12
    );
}

#[test]
fn combinatorial_folds_test_every_row_equally_often_and_touch_no_test_label() {
    let starts: Vec<i64> = (0..120).map(|row| row / 2).collect();
    let ends: Vec<i64> = (0..120).map(|row| row / 2 + row % 4).collect();
    let data = Dataset::unlabelled(Matrix::zeros(120, 0))
        .unwrap()
        .with_label_spans(&starts, &ends)
        .unwrap();
    let splits = CombinatorialPurged::new(6).tested(3).split(&data).unwrap();
    let mut times_tested = [0; 120];
    for split in splits.iter() {
        let test = split.test_rows();
        test.iter().for_each(|&row| times_tested[row] += 1);
        let is_clear = |&row: &usize| {
            test.iter()
                .all(|&other| ends[row] < starts[other] || starts[row] > ends[other])
        };
        assert_eq!(
            split.train_rows(),
            (0..120)
                .filter(is_clear)
                .filter(|row| test.iter().all(|&other| starts[other] != starts[*row]))
                .collect::<Vec<_>>()
        );
    }
    assert_eq!((splits.count(), times_tested), (20, [10; 120]));
    assert!(CombinatorialPurged::new(2).split(&data).is_err());
    assert!(matches!(
        CombinatorialPurged::new(50).split(&data),
        Err(Error::TooLarge { .. })
    ));
}
