//! What each generator says about itself, against Monte Carlo.

use core_linalg::LeastSquares;
use sim::{
    Covariance, EntityMeans, FactorDesign, FactorModel, LinearModel, Matrix, NormalMeans, Random,
    Sample,
};

/// A correct generator misses by this many standard errors in one comparison of 150,000; this file makes about 70.
const STANDARD_ERRORS: f64 = 4.5;
const DRAWS: usize = 50_000;

#[track_caller]
fn assert_mean(draws: impl IntoIterator<Item = f64>, truth: f64) {
    let draws: Vec<_> = draws.into_iter().collect();
    let count = draws.len() as f64;
    let mean = draws.iter().sum::<f64>() / count;
    let standard_error =
        (draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
            .sqrt();
    assert!(
        (mean - truth).abs() <= STANDARD_ERRORS * standard_error,
        "{mean} ± {standard_error} against {truth}"
    );
}

fn squared_errors(sample: &Sample, intercept: f64, slopes: &[f64]) -> Vec<f64> {
    let predict = |i| {
        intercept
            + slopes
                .iter()
                .enumerate()
                .map(|(j, slope)| slope * sample.x[(i, j)])
                .sum::<f64>()
    };
    sample
        .y
        .iter()
        .enumerate()
        .map(|(i, y)| (y - predict(i)).powi(2))
        .collect()
}

fn oracle_errors(sample: &Sample) -> impl Iterator<Item = f64> {
    sample
        .y
        .iter()
        .zip(&sample.oracle)
        .map(|(y, oracle)| (y - oracle).powi(2))
}

#[test]
fn draws_have_the_moments_of_their_distributions() {
    let mut random = Random::new(1, 0);
    assert_mean(random.normals(DRAWS, 3.0), 0.0);
    assert_mean(random.normals(DRAWS, 3.0).iter().map(|z| z * z), 9.0);
    assert_mean(random.uniforms(DRAWS).iter().map(|u| u * u), 1.0 / 3.0);
}

#[test]
fn replicates_are_uncorrelated() {
    let [mut first, mut second] = [0, 1].map(|replicate| Random::new(2, replicate));
    assert_mean((0..DRAWS).map(|_| first.normal() * second.normal()), 0.0);
}

#[test]
fn predictors_have_the_stated_covariance_and_risk() {
    let general = [[4.0, 1.0, -0.5], [1.0, 2.0, 0.3], [-0.5, 0.3, 0.5]];
    let cases = [
        (
            Ok(Covariance::identity(3)),
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        ),
        (
            Covariance::correlated_pair(3, 2, 0, 0.7),
            [[1.0, 0.0, 0.7], [0.0, 1.0, 0.0], [0.7, 0.0, 1.0]],
        ),
        (
            Covariance::equicorrelated(3, -0.4),
            [[1.0, -0.4, -0.4], [-0.4, 1.0, -0.4], [-0.4, -0.4, 1.0]],
        ),
        (
            Covariance::autoregressive(3, -0.5),
            [[1.0, -0.5, 0.25], [-0.5, 1.0, -0.5], [0.25, -0.5, 1.0]],
        ),
        (Covariance::new(&Matrix::from_columns(&general)), general),
    ];
    for (replicate, (covariance, entries)) in (0..).zip(cases) {
        let model = LinearModel::new(vec![1.0, -0.5, 0.0], 0.7)
            .unwrap()
            .with_intercept(2.0)
            .unwrap();
        let model = model.with_covariance(covariance.unwrap()).unwrap();
        let sample = model.draw(DRAWS, &mut Random::new(3, replicate));
        for (a, b) in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)] {
            assert_mean(
                sample
                    .x
                    .column(a)
                    .iter()
                    .zip(sample.x.column(b))
                    .map(|(a, b)| a * b),
                entries[a][b],
            );
        }
        let slopes = [0.2, 0.3, -0.6];
        assert_mean(
            squared_errors(&sample, 1.5, &slopes),
            model.exact_risk(1.5, &slopes).unwrap(),
        );
        assert_mean(oracle_errors(&sample), model.oracle_risk());
        assert_eq!(
            model.exact_risk(2.0, model.slopes()),
            Ok(model.oracle_risk())
        );
    }
}

#[test]
fn factor_model_risks_hold_before_and_after_drift() {
    let mut random = Random::new(4, 0);
    let design = FactorDesign {
        predictors: 12,
        factors: 3,
        noise_sd: 0.3,
        ..FactorDesign::book()
    };
    let model = FactorModel::new(&design, &mut random).unwrap();
    let later = model.drifted(&[1.5; 12]).unwrap();
    for (model, mean) in [(model, 0.0), (later, 1.5)] {
        let sample = model.draw(DRAWS, &mut random);
        assert_mean(sample.x.column(7).iter().copied(), mean);
        assert_mean(oracle_errors(&sample), model.oracle_risk());
        for (intercept, slopes) in [(0.0, vec![0.0; 12]), (0.4, random.normals(12, 0.15))] {
            assert_mean(
                squared_errors(&sample, intercept, &slopes),
                model.exact_risk(intercept, &slopes).unwrap(),
            );
        }
    }
}

#[test]
fn the_books_design_has_its_variances_on_average_over_loadings() {
    let model = |replicate| {
        FactorModel::new(&FactorDesign::book(), &mut Random::new(5, replicate)).unwrap()
    };
    let from_factors = 0.0625 + 0.0225;
    let from_predictors = (0.0036 + 0.0025 + 0.0016 + 0.0016 + 0.0009) * 1.64;
    let risks = (0..500).map(|replicate| model(replicate).exact_risk(0.0, &[0.0; 600]).unwrap());
    assert_mean(risks, 1.0 + from_factors + from_predictors);
    let entries =
        (0..500).map(|replicate| model(replicate).draw(1, &mut Random::new(6, replicate)).x);
    assert_mean(
        entries.map(|x| x.values().iter().map(|x| x * x).sum::<f64>() / 600.0),
        1.64,
    );
}

#[test]
fn normal_means_risks_hold_near_and_far_from_zero() {
    let mut random = Random::new(7, 0);
    for spread in [0.0, 2.0, 60.0, 1e9] {
        let problem = NormalMeans::new(random.normals(10, spread), 2.0).unwrap();
        let draws: Vec<_> = (0..DRAWS).map(|_| problem.draw(&mut random)).collect();
        assert_mean(
            draws.iter().map(|z| problem.loss(z).unwrap()),
            problem.unshrunk_risk(),
        );
        let shrunk_loss = |z: &Vec<f64>| {
            let factor = 1.0 - 8.0 * 4.0 / z.iter().map(|z| z * z).sum::<f64>();
            problem
                .loss(&z.iter().map(|z| factor * z).collect::<Vec<_>>())
                .unwrap()
        };
        assert_mean(
            draws.iter().map(shrunk_loss),
            problem.james_stein_risk().unwrap(),
        );
    }
}

#[test]
fn james_stein_risk_matches_its_closed_form_for_four_means() {
    for distance in [0.1f64, 1.0, 7.0, 50.0, 1e4, 1e6] {
        let exact = 4.0 + 4.0 * (-distance * distance / 2.0).exp_m1() / (distance * distance);
        let risk = NormalMeans::new(vec![distance, 0.0, 0.0, 0.0], 1.0)
            .unwrap()
            .james_stein_risk()
            .unwrap();
        assert!(
            (risk - exact).abs() < 1e-13,
            "{distance}: {risk} against {exact}"
        );
    }
}

#[test]
fn entity_averages_cost_one_over_the_periods() {
    let mut random = Random::new(8, 0);
    let panel = EntityMeans::new(vec![-3.0, 0.0, 5.0], 2.0).unwrap();
    let risks = (0..DRAWS).map(|_| {
        let history = panel.draw(4, &mut random);
        panel
            .exact_risk(&[0, 1, 2].map(|entity| history.column(entity).iter().sum::<f64>() / 4.0))
            .unwrap()
    });
    assert_mean(risks, panel.sample_mean_risk(4).unwrap());
    let future = panel.draw(DRAWS, &mut random);
    let errors = (0..DRAWS).map(|period| {
        future
            .row(period)
            .iter()
            .map(|y| (y - 1.0).powi(2))
            .sum::<f64>()
            / 3.0
    });
    assert_mean(errors, panel.exact_risk(&[1.0; 3]).unwrap());
}

#[test]
fn least_squares_risks_hold_with_few_rows() {
    let rows = 20;
    let mut random = Random::new(9, 0);
    let fit = |sample: Sample, intercept| {
        let rows = core_linalg::Sample::new(sample.x.as_ref(), Some(&sample.y), None);
        LeastSquares::fit(rows, intercept).unwrap().predictor
    };

    let model = LinearModel::new(vec![1.0, -0.5, 0.0], 0.7)
        .unwrap()
        .with_intercept(0.5)
        .unwrap();
    let fits = (0..DRAWS / 10).map(|_| fit(model.draw(rows, &mut random), false));
    let risks = fits.map(|fit| model.exact_risk(0.0, &fit.slopes()).unwrap());
    assert_mean(
        risks,
        model.least_squares_risk_without_intercept(rows).unwrap(),
    );
    assert!(model.least_squares_risk_without_intercept(4).is_err());

    let design = FactorDesign {
        predictors: 5,
        factors: 3,
        noise_sd: 0.1,
        ..FactorDesign::book()
    };
    let model = FactorModel::new(&design, &mut random).unwrap();
    let fits = (0..DRAWS / 10).map(|_| fit(model.draw(rows, &mut random), true));
    let risks = fits.map(|fit| model.exact_risk(fit.intercept(), &fit.slopes()).unwrap());
    assert_mean(risks, model.least_squares_risk(rows).unwrap());
    assert!(model.least_squares_risk(7).is_err());
}
