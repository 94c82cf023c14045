//! A learner or a splitter that wraps another keeps what that one promises.

use outsample::prelude::*;
use outsample::sim::Random;

/// A slope of 1 for 200 dates, and then one of −1 for 100.
fn drifting() -> Dataset<'static> {
    let mut random = Random::new(0, 0);
    let x: Vec<f64> = (0..300).map(|_| random.normal()).collect();
    let slope = |row: usize| if row < 200 { 1.0 } else { -1.0 };
    let y: Vec<f64> = (0..300)
        .map(|row| slope(row) * x[row] + 0.1 * random.normal())
        .collect();
    let times: Vec<i64> = (0..300).collect();
    Dataset::new(Matrix::from_columns(&[x]), &y)
        .unwrap()
        .with_times(&times)
        .unwrap()
}

#[test]
fn a_model_tuned_in_a_window_is_refitted_on_the_latest_window() {
    let data = drifting();
    let latest = data.select(&(250..300).collect::<Vec<_>>());
    let expected = Ridge::default()
        .lambda(1.0)
        .fit(&latest)
        .unwrap()
        .predict(data.x())
        .unwrap();
    for folding in [
        Folding::Safe(SafeDefault::default().window(50)),
        Folding::Named(outsample::risk::Scheme::WalkForward(
            WalkForward::new(4).window(50),
        )),
    ] {
        let model = Ridge::default()
            .lambda_grid([1.0, 1e6])
            .tuned(folding)
            .fit(&data)
            .unwrap();
        let found = model.predict(data.x()).unwrap();
        assert!(
            found
                .iter()
                .zip(&expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-9)
        );
    }
}

#[test]
fn a_tuned_model_has_the_likelihood_of_the_model_that_it_holds() {
    let tuned = Ols::default()
        .tuned(KFold::new(5))
        .fit(&drifting())
        .unwrap();
    let inner = Model::likelihood(&*tuned).unwrap();
    assert!(inner.is_some());
    assert_eq!(Model::likelihood(&tuned).unwrap(), inner);
}
