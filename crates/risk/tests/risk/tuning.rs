use std::sync::Mutex;

use risk::authoring::FoldLosses;
use risk::prelude::*;
use risk::{Progress, Setting, Tuning};

use crate::{ScaledMean, assert_near, outcomes};

fn shares() -> Sweep<ScaledMean> {
    Sweep::new("share", &[1.0, 0.5, 0.0], Simpler::Smaller, ScaledMean)
}

fn choose(points: &[(f64, f64)], one_se: bool) -> Tuning {
    let grid: Vec<Setting> = points
        .iter()
        .map(|&(lambda, _)| Setting::new("lambda", lambda, Simpler::Larger))
        .collect();
    // Two folds 1 apart have standard deviation √½, and so standard error ½.
    let fold = |shift: f64| FoldLosses {
        weight: 1.0,
        totals: points.iter().map(|(_, loss)| loss + shift).collect(),
    };
    Tuning::choose(&grid, &[fold(-0.5), fold(0.5)], Metric::Mspe, one_se).unwrap()
}

#[test]
fn the_one_se_rule_does_not_depend_on_the_order_of_the_grid() {
    let mut points = [(8.0, 5.0), (4.0, 3.4), (2.0, 3.1), (1.0, 3.0), (0.5, 3.2)];
    for _ in 0..2 {
        assert_eq!(
            [false, true].map(|one_se| choose(&points, one_se).chosen().get("lambda")),
            [Ok(1.0), Ok(4.0)]
        );
        assert_near(
            choose(&points, false).chosen_point().std_error.unwrap(),
            0.5,
        );
        points.reverse();
    }
}

#[test]
fn a_tie_goes_to_the_simpler_model() {
    assert_eq!(
        choose(&[(1.0, 3.0), (7.0, 3.0), (2.0, 3.0)], false)
            .chosen()
            .get("lambda"),
        Ok(7.0)
    );
}

#[test]
fn cross_validation_pools_rows_and_uses_each_folds_own_mean() {
    let result = cross_validate(
        &ScaledMean(0.0),
        &outcomes(&[1.0, 2.0, 3.0, 4.0, 6.0]),
        &KFold::new(2).contiguous(),
    )
    .unwrap();
    let scores = result.scores.regression().unwrap();
    assert_near(scores.mspe, 66.0 / 5.0);
    assert_near(
        scores.r2.unwrap(),
        1.0 - 66.0 / (16.0 + 9.0 + 4.0 + 4.0 + 16.0),
    );
    assert_near(result.std_error.unwrap(), (26.0 - 14.0 / 3.0) / 2.0);
}

#[test]
fn nested_cross_validation_repeats_the_tuning_on_each_folds_own_dates() {
    let y: Vec<f64> = (0..60)
        .map(|row| f64::from(row * 37 % 11) - 6.0 + f64::from(row) / 12.0)
        .collect();
    let data = outcomes(&y)
        .with_times(&(0..60).map(|row| row * 7 % 30).collect::<Vec<_>>())
        .unwrap();
    let folds = WalkForward::new(3).gap(1);
    let mut expected = Vec::new();
    let mut choices = Vec::new();
    for split in folds.split(&data).unwrap().iter() {
        let training = data.select(&split.train_rows());
        let loss = |share: &f64| {
            cross_validate(&ScaledMean(*share), &training, &folds)
                .unwrap()
                .scores
                .loss()
        };
        let best = [0.0, 0.5, 1.0]
            .into_iter()
            .min_by(|a, b| loss(a).total_cmp(&loss(b)))
            .unwrap();
        choices.push(best);
        expected.extend(vec![
            best * training.response_mean().unwrap();
            split.test_size()
        ]);
    }
    assert!(
        choices.iter().any(|&choice| choice != choices[0]),
        "the folds must disagree for this test to bite"
    );
    assert_eq!(
        cross_validate(&shares().tuned(folds), &data, &folds)
            .unwrap()
            .forecast
            .values,
        expected
    );
}

#[test]
fn several_values_must_be_tuned_before_they_are_fitted() {
    assert_eq!(
        shares().fit(&outcomes(&[1.0])).err(),
        Some(Error::Untuned { name: "share" })
    );
}

#[test]
fn an_error_names_its_fold() {
    let data = outcomes(&[1.0; 4])
        .with_counts(&[0.0, 0.0, 1.0, 1.0])
        .unwrap();
    let error = cross_validate(&ScaledMean(1.0), &data, &KFold::new(2).contiguous()).unwrap_err();
    assert_eq!(
        error,
        Error::InFold {
            fold: 2,
            folds: 2,
            cause: Box::new(Error::Empty)
        }
    );
}

#[test]
fn progress_counts_the_outer_folds_alone() {
    let seen = Mutex::new(Vec::new());
    let record = |progress: Progress| {
        seen.lock()
            .unwrap()
            .push((progress.stage.to_owned(), progress.done, progress.total))
    };
    let data = outcomes(&[1.0; 12]).with_progress(&record);
    cross_validate(&shares().tuned(KFold::new(2)), &data, &KFold::new(3)).unwrap();
    let mut seen = seen.into_inner().unwrap();
    seen.sort_unstable();
    assert_eq!(
        seen,
        [0, 1, 2, 3].map(|done| ("cross-validating".to_owned(), done, 3))
    );
}

#[test]
fn the_net_ic_of_a_model_of_the_mean_is_undefined() {
    let result = cross_validate(
        &ScaledMean(1.0),
        &outcomes(&[0.1, 0.7, 0.2, 0.9, 0.4]),
        &LeaveOneOut,
    )
    .unwrap();
    assert_near(result.scores.regression().unwrap().ic.unwrap(), -1.0);
    assert_eq!(result.net_ic, None);
}

#[test]
fn the_one_se_rule_allows_one_standard_error_and_no_more() {
    let chosen = |loss: f64| {
        choose(&[(4.0, loss), (1.0, 3.0)], true)
            .chosen()
            .get("lambda")
    };
    assert_eq!([3.49, 3.51].map(chosen), [Ok(4.0), Ok(1.0)]);
}

#[test]
fn every_held_out_loss_is_a_mean_over_rows_by_their_weight() {
    let folds = [
        FoldLosses {
            weight: 1.0,
            totals: vec![4.0],
        },
        FoldLosses {
            weight: 3.0,
            totals: vec![6.0],
        },
    ];
    assert_near(
        Tuning::choose(&[Setting::default()], &folds, Metric::Mspe, false)
            .unwrap()
            .chosen_point()
            .loss,
        2.5,
    );

    // Left out in turn, the rows are forecast by 3.25, 3 and 0.5.
    let data = outcomes(&[0.0, 1.0, 4.0])
        .with_counts(&[1.0, 1.0, 3.0])
        .unwrap();
    let result = cross_validate(&Baseline, &data, &LeaveOneOut).unwrap();
    let splits = LeaveOneOut.split(&data).unwrap();
    assert_near(
        result.loss_by(Metric::Mae, &data, &splits).unwrap().0,
        (3.25 + 2.0 + 3.0 * 3.5) / 5.0,
    );
}
