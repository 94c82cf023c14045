use proptest::prelude::*;
use risk::prelude::*;
use risk::{Forecast, information_coefficient, simulate_optimism};

use crate::{ScaledMean, assert_near, outcomes};

fn scores(predictions: &[f64], data: &Dataset<'_>, training_mean: f64) -> risk::RegressionScores {
    Scores::of(
        &Forecast::from_values(predictions.to_vec()).unwrap(),
        data,
        training_mean,
    )
    .unwrap()
    .regression()
    .unwrap()
    .clone()
}

#[test]
fn r_squared_is_about_the_training_mean() {
    let found = scores(&[2.0, 2.0, 5.0], &outcomes(&[1.0, 2.0, 3.0]), 1.0);
    assert_near(found.mspe, 5.0 / 3.0);
    assert_near(found.r2.unwrap(), 0.0);
    // Ranks (1.5, 1.5, 3) against (1, 2, 3).
    assert_near(found.ic.unwrap(), 0.75_f64.sqrt());
}

#[test]
fn undefined_scores_are_none() {
    let found = scores(&[0.2, 0.3], &outcomes(&[0.1, 0.1]), 0.1);
    assert_eq!((found.r2, found.ic, found.ic_by_date), (None, None, None));
    assert!(information_coefficient(&[1.0, f64::NAN], &[1.0, 2.0]).is_err());
}

#[test]
fn the_ic_is_also_taken_within_each_date() {
    let data = outcomes(&[1.0, 10.0, 2.0, 20.0, 3.0, 30.0, 7.0])
        .with_times(&[1, 2, 1, 2, 1, 2, 3])
        .unwrap();
    let dated = scores(&[1.0, 6.0, 2.0, 4.0, 3.0, 5.0, 0.0], &data, 0.0)
        .ic_by_date
        .unwrap();
    assert_eq!(dated.dates, 2);
    assert_near(dated.mean, (1.0 - 0.5) / 2.0);
    assert_near(dated.sd.unwrap(), 1.5 / 2.0_f64.sqrt());
}

proptest! {
    #[test]
    fn counts_score_like_repeated_rows(
        rows in prop::collection::vec((0..6, 0..6, 1..4usize), 8..30),
    ) {
        let (predictions, y, counts): (Vec<f64>, Vec<f64>, Vec<f64>) = rows
            .iter()
            .map(|&(p, y, count)| (f64::from(p), f64::from(y), count as f64))
            .collect();
        let repeat = |values: &[f64]| {
            values
                .iter()
                .zip(&rows)
                .flat_map(|(&value, row)| vec![value; row.2])
                .collect::<Vec<_>>()
        };
        let weighted = scores(
            &predictions,
            &outcomes(&y).with_counts(&counts).unwrap(),
            0.5,
        );
        let repeated = scores(&repeat(&predictions), &outcomes(&repeat(&y)), 0.5);
        assert_near(weighted.mspe, repeated.mspe);
        assert_near(weighted.r2.unwrap(), repeated.r2.unwrap());
        assert_near(weighted.ic.unwrap_or(9.0), repeated.ic.unwrap_or(9.0));
    }

    #[test]
    fn auc_is_the_share_of_pairs_in_order(
        rows in prop::collection::vec((1..8, any::<bool>()), 2..40),
    ) {
        let (p, labels): (Vec<f64>, Vec<bool>) = rows
            .iter()
            .map(|&(p, label)| (f64::from(p) / 8.0, label))
            .chain([(0.5, true), (0.25, false)])
            .unzip();
        let data = Dataset::classified(Matrix::zeros(p.len(), 0), &labels).unwrap();
        let forecast = Forecast::from_probabilities(Matrix::from_fn(p.len(), 2, |row, class| {
            if class == 1 { p[row] } else { 1.0 - p[row] }
        }));
        let scores = Scores::of(&forecast.unwrap(), &data, 0.0).unwrap();
        let scores = scores.classification().unwrap();

        let side = |label: bool| {
            p.iter()
                .zip(&labels)
                .filter(move |(_, actual)| **actual == label)
                .map(|(p, _)| *p)
        };
        let wins: Vec<f64> = side(true)
            .flat_map(|a| side(false).map(move |b| f64::from(a > b) + f64::from(a == b) / 2.0))
            .collect();
        assert_near(
            scores.auc.unwrap(),
            wins.iter().sum::<f64>() / wins.len() as f64,
        );
        let missed = || side(true).map(|p| 1.0 - p).chain(side(false));
        assert_near(
            scores.log_loss.unwrap(),
            missed().map(|p| -(1.0 - p).ln()).sum::<f64>() / p.len() as f64,
        );
        assert_near(
            scores.brier.unwrap(),
            missed().map(|p| p * p).sum::<f64>() / p.len() as f64,
        );
        assert_near(
            scores.confusion[0][1],
            side(false).filter(|&p| p > 0.5).count() as f64,
        );
        assert_near(
            scores.errors,
            scores.confusion[0][1] + scores.confusion[1][0],
        );
    }
}

#[test]
fn simulated_degrees_of_freedom_are_the_trace_of_the_smoother() {
    // Predicting 0.6 of the mean is a linear smoother with trace 0.6.
    let found = simulate_optimism(
        &ScaledMean(0.6),
        &outcomes(&[0.5, -0.5, 0.0, 0.2]),
        2.0,
        4000,
        0,
    )
    .unwrap();
    assert!(
        (found.effective_df.mean - 0.6).abs() < 4.0 * found.effective_df.std_error
            && found.effective_df.std_error < 0.02
    );
    assert!(
        (found.optimism.mean - 2.0 * 0.6 * 4.0).abs() < 4.0 * found.optimism.std_error
            && found.optimism.std_error < 0.3
    );
}

#[test]
fn each_loss_and_the_agreement_follow_their_formulas() {
    let numbers = Forecast::from_values(vec![3.0, 0.0]).unwrap();
    assert_eq!(
        Metric::Mae.by_row(&numbers, &outcomes(&[1.0, 5.0])),
        Ok(vec![2.0, 5.0])
    );

    let data = outcomes(&[0.0, 1.0, 1.0]).into_classes().unwrap();
    let chances = |later: [f64; 3]| {
        Forecast::from_probabilities(Matrix::from_columns(&[later.map(|p| 1.0 - p), later]))
            .unwrap()
    };
    let forecast = chances([0.5, 1e-9, 0.0]);
    let baseline = chances([0.25; 3]);
    let losses = Metric::LogLoss.by_row(&forecast, &data).unwrap();
    losses
        .into_iter()
        .zip([0.5, 1e-9, f64::EPSILON])
        .for_each(|(loss, chance)| assert_near(loss, -chance.ln()));
    // Each of the two classes adds (p − 0.25)(y − 0.25).
    let leanings = risk::clark_west_terms(&forecast, &baseline, &data).unwrap();
    [0, 2]
        .into_iter()
        .zip([-0.125, -0.375])
        .for_each(|(row, expected)| assert_near(leanings[row], expected));
}
