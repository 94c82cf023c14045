use glm::prelude::*;
use glm::risk::{SearchMethod, calibration, roc_curve};
use glm::{Family, GlmModel};
use proptest::prelude::*;

use crate::{assert_each_near, random_data};

/// Logistic regression without its bounds and warm starts, so that a search refits every subset.
struct Plain;

impl Learner for Plain {
    type Model = GlmModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<GlmModel, Error> {
        Logistic::default().fit(data)
    }
}

proptest! {
    #[test]
    fn bounds_and_warm_starts_change_no_search(count in 2..4usize, by_aic: bool, seed: u64) {
        let data = random_data(Family::Logistic, count, (120, 5), seed);
        let criterion = if by_aic {
            Criterion::Aic
        } else {
            Criterion::Bic
        };
        let fast = Search::new(Logistic::default()).criterion(criterion.clone());
        let slow = Search::new(Plain).criterion(criterion);
        for (fast, slow) in fast
            .top(&data, 3)
            .unwrap()
            .iter()
            .zip(slow.top(&data, 3).unwrap())
        {
            prop_assert_eq!(&fast.terms, &slow.terms);
            assert_each_near(&[fast.score], &[slow.score], 1e-10);
        }
        prop_assert_eq!(
            fast.method(SearchMethod::Both).select(&data).unwrap().names,
            slow.method(SearchMethod::Both).select(&data).unwrap().names
        );
    }

    #[test]
    fn the_area_under_the_roc_curve_is_the_auc_and_the_fit_is_calibrated_overall(seed: u64) {
        let data = random_data(Family::Logistic, 2, (100, 2), seed);
        let model = Logistic::default().fit(&data).unwrap();
        let forecast = model.forecast(data.x()).unwrap();
        let mut area = 0.0;
        let mut last = (0.0, 0.0);
        for point in roc_curve(&forecast, &data, 1).unwrap() {
            area +=
                (point.false_positive_rate - last.0) * (point.true_positive_rate + last.1) / 2.0;
            last = (point.false_positive_rate, point.true_positive_rate);
        }
        assert_each_near(
            &[area],
            &[evaluate(&model, &data, &data)
                .unwrap()
                .classification()
                .unwrap()
                .auc
                .unwrap()],
            1e-12,
        );

        let bins = calibration(&forecast, &data, 1, 4).unwrap();
        prop_assert!(
            bins.len() == 4
                && bins.iter().all(|bin| bin.weight == 25.0)
                && bins.is_sorted_by(|a, b| a.predicted < b.predicted)
        );
        prop_assert!(
            bins.iter()
                .map(|bin| bin.predicted - bin.observed)
                .sum::<f64>()
                .abs()
                < 1e-10
        );
    }
}

/// Noisy classes with a dummy that is 1 on these rows alone.
fn with_rare_level(rare: &[usize]) -> Dataset<'static> {
    let x = Matrix::from_fn(120, 3, |i, j| {
        if j == 2 {
            f64::from(rare.contains(&i))
        } else {
            ((i * i * (j + 1)) as f64).sin()
        }
    });
    let labels: Vec<bool> = (0..120)
        .map(|i| {
            if i < 2 {
                i == 0
            } else {
                x[(i, 0)] + (i as f64).cos() > 0.0
            }
        })
        .collect();
    Dataset::classified(x, &labels).unwrap()
}

#[test]
fn a_separated_candidate_stops_a_search_only_if_it_wins() {
    let data = with_rare_level(&[0]);
    assert!(matches!(
        Logistic::default().fit(&data),
        Err(Error::Separation { .. })
    ));
    for method in [
        SearchMethod::Best,
        SearchMethod::Forward,
        SearchMethod::Backward,
        SearchMethod::Both,
    ] {
        assert_eq!(
            Search::new(Logistic::default())
                .method(method)
                .fit(&data)
                .unwrap()
                .selection()
                .names,
            ["x0"]
        );
    }
    let positives: Vec<usize> = (0..120)
        .filter(|&row| data.y().unwrap()[row] == 1.0)
        .collect();
    assert!(matches!(
        Search::new(Logistic::default()).fit(&with_rare_level(&positives)),
        Err(Error::Separation { .. })
    ));
}

#[test]
fn a_level_that_separates_one_fold_stops_no_cross_validation() {
    let data = with_rare_level(&[0, 1])
        .with_folds(&(0..120).map(|row| row % 4).collect::<Vec<_>>())
        .unwrap();
    assert!(
        cross_validate(&Logistic::default(), &data, &GivenFolds)
            .unwrap()
            .scores
            .loss()
            < 0.4
    );
}
