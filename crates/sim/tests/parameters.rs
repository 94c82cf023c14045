//! Seeds fix the draws, and bad parameters are errors.

use sim::{
    Covariance, EntityMeans, Error, FactorDesign, FactorModel, LinearModel, Matrix, NormalMeans,
    Random,
};

/// Fails when a dependency changes its streams, which would silently change every published simulation.
#[test]
fn draws_are_pinned() {
    let mut random = Random::new(42, 0);
    assert_eq!(
        [
            random.uniform(),
            random.normal(),
            Random::new(42, 1).normal()
        ],
        [0.6818961923066714, 1.3340706102318078, 0.619082468652957]
    );
}

#[test]
fn a_replicate_is_the_same_on_any_thread() {
    let draw = |replicate| {
        LinearModel::new(vec![1.0, 2.0], 1.0)
            .unwrap()
            .draw(5, &mut Random::new(9, replicate))
    };
    let elsewhere = std::thread::spawn(move || draw(3)).join().unwrap();
    assert_ne!(draw(2), elsewhere);
    assert_eq!(draw(3), elsewhere);
}

#[test]
fn a_matrix_that_is_no_covariance_is_refused() {
    let refusal =
        |columns: &[[f64; 2]]| Covariance::new(&Matrix::from_columns(columns)).unwrap_err();
    assert_eq!(
        refusal(&[[1.0, 1.0], [1.0, 1.0]]),
        Error::NotPositiveDefinite { predictor: 1 }
    );
    assert_eq!(
        refusal(&[[-1.0, 0.0], [0.0, 1.0]]),
        Error::NotPositiveDefinite { predictor: 0 }
    );
    assert_eq!(
        refusal(&[[1.0, 0.5], [0.0, 1.0]]),
        Error::NotSymmetric { row: 1, column: 0 }
    );
    assert!(matches!(
        refusal(&[[1.0, 0.0]]),
        Error::Shape {
            expected: 2,
            found: 1,
            ..
        }
    ));
    assert!(matches!(
        refusal(&[[1.0, 0.0], [0.0, f64::NAN]]),
        Error::InvalidParameter { .. }
    ));
    assert_eq!(
        Covariance::equicorrelated(3, -0.5),
        Err(Error::NotPositiveDefinite { predictor: 2 })
    );
    assert!(matches!(
        Covariance::autoregressive(3, 1.0),
        Err(Error::InvalidParameter { .. })
    ));
    assert!(matches!(
        Covariance::correlated_pair(3, 0, 3, 0.5),
        Err(Error::Pair { .. })
    ));
    assert!(matches!(
        Covariance::correlated_pair(3, 1, 1, 0.5),
        Err(Error::Pair { .. })
    ));
}

#[test]
fn mismatched_lengths_are_refused() {
    let linear = LinearModel::new(vec![1.0; 3], 1.0).unwrap();
    let factor = FactorModel::new(&FactorDesign::book(), &mut Random::new(0, 0)).unwrap();
    assert_eq!(
        linear.exact_risk(0.0, &[1.0]).unwrap_err().to_string(),
        "expected 3 slopes, found 1"
    );
    for refusal in [
        linear.with_covariance(Covariance::identity(1)).err(),
        factor.exact_risk(0.0, &[1.0]).err(),
        factor.drifted(&[1.0]).err(),
        NormalMeans::new(vec![0.0; 3], 1.0)
            .unwrap()
            .loss(&[1.0])
            .err(),
        EntityMeans::new(vec![0.0; 3], 1.0)
            .unwrap()
            .exact_risk(&[1.0])
            .err(),
    ] {
        assert!(
            matches!(refusal, Some(Error::Shape { found: 1, .. })),
            "{refusal:?}"
        );
    }
}

#[test]
fn values_out_of_range_are_refused() {
    let factor = |design| FactorModel::new(&design, &mut Random::new(0, 0)).err();
    for refusal in [
        LinearModel::new(vec![f64::NAN], 1.0).err(),
        LinearModel::new(vec![1.0], -1.0).err(),
        LinearModel::new(vec![1.0], 1.0)
            .unwrap()
            .with_intercept(f64::INFINITY)
            .err(),
        factor(FactorDesign {
            predictors: 4,
            ..FactorDesign::book()
        }),
        factor(FactorDesign {
            factors: 1,
            ..FactorDesign::book()
        }),
        factor(FactorDesign {
            idiosyncratic_sd: f64::NAN,
            ..FactorDesign::book()
        }),
        NormalMeans::new(vec![0.0; 3], 0.0).err(),
        NormalMeans::new(vec![0.0; 2], 1.0)
            .unwrap()
            .james_stein_risk()
            .err(),
        EntityMeans::new(Vec::new(), 1.0).err(),
        EntityMeans::new(vec![0.0], 1.0)
            .unwrap()
            .sample_mean_risk(0)
            .err(),
    ] {
        assert!(
            matches!(refusal, Some(Error::InvalidParameter { .. })),
            "{refusal:?}"
        );
    }
}
