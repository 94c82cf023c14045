use glm::prelude::*;
use glm::{Family, GlmModel, PenalizedGlm};
use proptest::prelude::*;

use crate::{I, SEPARABLE, classes, random_data, scores};

/// Checks each equation's optimality conditions from the raw rows; column 0 has no penalty if `frees_first`.
#[track_caller]
fn assert_optimal(
    model: &GlmModel,
    data: &Dataset<'_>,
    (lambda, alpha): (f64, f64),
    frees_first: bool,
) {
    let sds = Standardize.learn(data).unwrap().sds().to_vec();
    let first_class = data
        .schema()
        .classes()
        .len()
        .saturating_sub(model.equations().len());
    let tolerance = 1e-6 * data.observations();
    for (index, equation) in model.equations().iter().enumerate() {
        let score = scores(model, data, first_class + index);
        assert!(
            score[0].abs() < tolerance,
            "the intercept's score is {}",
            score[0]
        );
        for (j, slope) in equation.standardized_slopes().into_iter().enumerate() {
            let lambda = if j == 0 && frees_first { 0.0 } else { lambda };
            let pull = 2.0 * score[j + 1] / sds[j] - 2.0 * lambda * (1.0 - alpha) * slope;
            let miss = if slope == 0.0 {
                pull.abs() - lambda * alpha
            } else {
                (pull - lambda * alpha * slope.signum()).abs()
            };
            assert!(
                miss < tolerance,
                "column {j} misses by {miss} at λ = {lambda}"
            );
        }
    }
}

fn learner(family: Family, alpha: f64) -> PenalizedGlm {
    if family == Family::Poisson {
        Poisson::default().elastic_net(alpha)
    } else {
        Logistic::default().elastic_net(alpha)
    }
}

proptest! {
    #[test]
    fn every_fit_on_a_path_meets_its_kkt_conditions(
        (family, count) in prop::sample::select(vec![(Family::Logistic, 2), (Family::Logistic, 3), (Family::Poisson, 2)]),
        columns in prop::sample::select(vec![1, 5, 30, 300]),
        alpha in prop::sample::select(vec![1.0, 0.4, 0.0]),
        frees_first: bool,
        seed: u64,
    ) {
        let weights: Vec<f64> = (0..70).map(|row| 1.0 + f64::from(row % 3)).collect();
        let data = random_data(family, count, (70, columns), seed)
            .with_weights(&weights)
            .unwrap();
        let learner = learner(family, alpha).unpenalized(frees_first.then_some("x0"));
        let grid: Vec<_> = learner
            .grid(&data)
            .unwrap()
            .into_iter()
            .step_by(11)
            .collect();
        for (model, setting) in learner.fit_path(&data, &grid).unwrap().iter().zip(&grid) {
            assert_optimal(
                model,
                &data,
                (setting.get("lambda").unwrap(), alpha),
                frees_first,
            );
        }
    }
}

#[test]
fn the_lasso_grid_starts_where_the_first_column_enters() {
    let data = random_data(Family::Probit, 2, (100, 4), 0);
    let lasso = Probit::default().lasso();
    let largest = lasso.grid(&data).unwrap()[0].get("lambda").unwrap();
    let support = |share: f64| {
        lasso
            .clone()
            .lambda(share * largest)
            .fit(&data)
            .unwrap()
            .equations()[0]
            .support()
            .len()
    };
    assert_eq!([support(1.0), support(0.999)], [0, 1]);
}

#[test]
fn a_vanishing_penalty_is_maximum_likelihood() {
    let data = random_data(Family::Probit, 2, (200, 3), 1);
    let expected = Probit::default().fit(&data).unwrap().equations()[0].slopes();
    for learner in [
        Probit::default().ridge().lambda(0.0),
        Probit::default().ridge().lambda(1e-9),
        Probit::default().lasso().lambda(1e-9),
    ] {
        crate::assert_each_near(
            &learner.fit(&data).unwrap().equations()[0].slopes(),
            &expected,
            1e-5,
        );
    }
}

#[test]
fn any_penalty_tames_separation() {
    let data = classes(&[I], SEPARABLE);
    for (lambda, alpha) in [(1.0, 0.0), (1e-4, 0.0), (1e-4, 1.0)] {
        assert_optimal(
            &learner(Family::Logistic, alpha)
                .lambda(lambda)
                .fit(&data)
                .unwrap(),
            &data,
            (lambda, alpha),
            false,
        );
    }
    assert!(matches!(
        Logistic::default().ridge().lambda(0.0).fit(&data),
        Err(Error::Separation { .. })
    ));
    assert!(matches!(
        Logistic::default()
            .ridge()
            .lambda(1.0)
            .fit(&data)
            .unwrap()
            .std_errors(),
        Err(Error::Unsupported { .. })
    ));
}

#[test]
fn the_tuning_curve_is_that_of_finely_solved_paths() {
    let data = random_data(Family::Logistic, 2, (300, 12), 0);
    let lasso = Logistic::default().lasso();
    let splits = KFold::new(3).split(&data).unwrap();
    let grid = lasso.grid(&data).unwrap();
    let fine =
        glm::risk::authoring::losses_by_refitting(&lasso, &data, &splits, &grid, Metric::LogLoss)
            .unwrap();
    for (coarse, fine) in lasso
        .losses(&data, &splits, &grid, Metric::LogLoss)
        .unwrap()
        .iter()
        .zip(fine)
    {
        crate::assert_each_near(&coarse.totals, &fine.totals, 1e-5);
    }
}

#[test]
fn a_penalty_is_tuned_on_three_classes_that_are_separated() {
    let x = Matrix::from_fn(30, 3, |i, j| 1.5 + 1.49 * ((i * i * (j + 2)) as f64).sin());
    let classes: Vec<usize> = x.column(0).iter().map(|&value| value as usize).collect();
    let data = Dataset::classified(&x, &classes).unwrap();
    for alpha in [0.0, 0.5, 1.0] {
        let penalized = Logistic::default().elastic_net(alpha);
        let tuned = penalized.clone().tuned(KFold::new(10)).fit(&data).unwrap();
        let weakest = penalized.lambda(1e-9).fit(&data).unwrap();
        assert_eq!(tuned.predict(x.as_ref()).unwrap(), data.y().unwrap());
        assert_eq!(weakest.predict(x.as_ref()).unwrap(), data.y().unwrap());
    }
}
