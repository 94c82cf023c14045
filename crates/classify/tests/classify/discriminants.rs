use classify::prelude::*;
use proptest::prelude::*;
use sim::Random;

use crate::{SEPARABLE, assert_near, classes, probabilities, random_data};

const U: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 2.0, 3.0, 4.0, 5.0];
const V: [f64; 8] = [1.0, 0.0, 0.0, 2.0, 3.0, 1.0, 2.0, 5.0];

/// The squared gap between the classes' means of these values, over their pooled variance.
fn rayleigh_quotient(values: &[f64], y: &[f64]) -> f64 {
    let mean = |class: f64| {
        let members = || values.iter().zip(y).filter(|(_, y)| **y == class);
        members().map(|(value, _)| value).sum::<f64>() / members().count() as f64
    };
    let means = [mean(0.0), mean(1.0)];
    let within: f64 = values
        .iter()
        .zip(y)
        .map(|(value, &class)| (value - means[class as usize]).powi(2))
        .sum();
    (means[0] - means[1]).powi(2) / (within / y.len() as f64)
}

proptest! {
    #[test]
    fn fishers_direction_is_the_best_and_is_lda_at_equal_priors(columns in 1..5usize, seed: u64) {
        let data = random_data(2, (61, columns), seed).select(&(0..50).collect::<Vec<_>>());
        let model = Fisher::default().fit(&data).unwrap();
        let y = data.y().unwrap();
        let best = rayleigh_quotient(&model.projection().evaluate(data.x()).unwrap().values, y);
        prop_assert!((best / model.rayleigh_quotient() - 1.0).abs() < 1e-9);
        // LDA's slopes are Σ⁻¹d, so its log odds differ between the means by dᵀΣ⁻¹d, the squared Mahalanobis distance.
        let odds = Lda::default().fit(&data)?.log_odds()[0]
            .evaluate(data.x())?
            .values;
        let mean = |class: f64| {
            (0..50)
                .filter(|&i| y[i] == class)
                .map(|i| odds[i])
                .sum::<f64>()
                / y.iter().filter(|&&label| label == class).count() as f64
        };
        prop_assert!(((mean(1.0) - mean(0.0)) / best - 1.0).abs() < 1e-9);
        let nudged: Vec<f64> = model
            .projection()
            .slopes()
            .iter()
            .zip(Random::new(seed, 1).normals(columns, 0.1))
            .map(|(w, by)| w + by)
            .collect();
        let other: Vec<f64> = (0..50)
            .map(|i| (0..columns).map(|j| nudged[j] * data.x()[(i, j)]).sum())
            .collect();
        prop_assert!(rayleigh_quotient(&other, y) <= best * (1.0 + 1e-9));
        prop_assert_eq!(
            model.predict(data.x())?,
            Lda::default()
                .priors([1.0, 1.0])
                .fit(&data)?
                .predict(data.x())?
        );
    }

    #[test]
    fn qda_on_classes_of_one_shape_is_lda(columns in 1..4usize, seed: u64) {
        let shape = Random::new(seed, 0).normal_matrix(20, columns);
        let x = Matrix::from_fn(100, columns, |i, j| {
            shape[(i % 20, j)] + (((i / 20).min(2) * (j + 1)) as f64).sqrt()
        });
        let data = Dataset::classified(x, &(0..100).map(|i| (i / 20).min(2)).collect::<Vec<_>>())?;
        let quadratic = Qda::default().fit(&data)?.forecast(data.x())?;
        let linear = Lda::default().fit(&data)?.forecast(data.x())?;
        assert_near(
            quadratic.probabilities.unwrap().values(),
            linear.probabilities.unwrap().values(),
            1e-9,
        );
    }

    #[test]
    fn kernel_fisher_with_a_linear_kernel_is_fisher(seed: u64) {
        let data = random_data(2, (40, 3), seed);
        let kernel = KernelFisher::default()
            .kernel(Kernel::Linear)
            .priors([0.3, 0.7])
            .shrinkage(1e-4)
            .fit(&data)?;
        let plain = Fisher::default()
            .priors([0.3, 0.7])
            .fit(&data)?
            .projection()
            .evaluate(data.x())?
            .values;
        // N is a sum over the rows where S_W is a mean.
        assert_near(
            &kernel
                .project(data.x())?
                .iter()
                .map(|value| 40.0 * value)
                .collect::<Vec<_>>(),
            &plain,
            1e-3,
        );
    }
}

#[test]
fn units_change_no_probability() {
    for unit in [1.0, 1e-3, 1e-5] {
        let data = classes(&[U, V].map(|column| column.map(|x| unit * x)), &SEPARABLE);
        assert_near(
            &probabilities(
                &Lda::default().fit(&data).unwrap(),
                &[3.0 * unit, 2.0 * unit],
            )[1..],
            &[0.689_974_481],
            1e-8,
        );
        assert_near(
            &probabilities(
                &Qda::default().fit(&data).unwrap(),
                &[2.5 * unit, 1.5 * unit],
            )[1..],
            &[0.395_616_160],
            1e-8,
        );
    }
}

#[test]
fn a_singular_covariance_names_its_class_and_column_and_shrinkage_cures_it() {
    let flat = classes(&[U, [1.0, 1.0, 1.0, 1.0, 3.0, 1.0, 2.0, 5.0]], &SEPARABLE);
    let perfect = classes(&[U, SEPARABLE], &SEPARABLE);
    let singular = |class: Option<&str>| Error::SingularCovariance {
        class: class.map(Into::into),
        column: "x1".into(),
        is_constant: true,
    };
    assert_eq!(Qda::default().fit(&flat).unwrap_err(), singular(Some("0")));
    assert_eq!(Lda::default().fit(&perfect).unwrap_err(), singular(None));
    assert!(
        [singular(None), singular(Some("0"))]
            .iter()
            .all(|error| error.to_string().contains("shrinkage"))
    );
    for shrinkage in [Shrinkage::Auto, Shrinkage::Fixed(0.1)] {
        assert!(Qda::default().shrinkage(shrinkage).fit(&flat).is_ok());
        assert_eq!(
            Lda::default()
                .shrinkage(shrinkage)
                .fit(&perfect)
                .unwrap()
                .predict(perfect.x())
                .unwrap(),
            SEPARABLE
        );
    }
    let wide = random_data(2, (20, 50), 0);
    assert!(matches!(
        Lda::default().fit(&wide),
        Err(Error::SingularCovariance {
            is_constant: false,
            ..
        })
    ));
    assert!(Lda::default().shrinkage(Shrinkage::Auto).fit(&wide).is_ok());
}

#[test]
fn a_column_that_others_determine_is_reported_and_changes_nothing() {
    let data = classes(
        &[U, V, std::array::from_fn(|i| U[i] + V[i]), [4.0; 8]],
        &SEPARABLE,
    );
    let model = Qda::default().fit(&data).unwrap();
    assert_near(
        &probabilities(&model, &[2.5, 1.5, 4.0, 4.0])[1..],
        &[0.395_616_160],
        1e-8,
    );
    assert!(model.to_string().contains("`x2`") && model.to_string().contains("`x3`"));
}

#[test]
fn a_class_of_one_row_is_named_since_no_shrinkage_can_help() {
    let data = classes(&[U, V], &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(
        Qda::default().shrinkage(Shrinkage::Auto).fit(&data),
        Err(Error::LoneRow { class: "1".into() })
    );
}

#[test]
fn shrinkage_scales_the_covariance_off_its_diagonal() {
    // Both columns have variance 2.5 within the classes and covariance 1.5, and the means differ by (2, −2).
    let class = |shift: f64| {
        [
            [2.0, -2.0, 1.0, -1.0].map(|x| x + shift),
            [2.0, -2.0, -1.0, 1.0].map(|x| x - shift),
        ]
    };
    let columns = [0, 1].map(|j| [class(0.0)[j], class(2.0)[j]].concat());
    let model = Lda::default()
        .shrinkage(Shrinkage::Fixed(0.4))
        .fit(&classes(&columns, &SEPARABLE))
        .unwrap();
    let slope = 2.0 / (2.5 - 0.6 * 1.5);
    assert_near(&model.log_odds()[0].slopes(), &[slope, -slope], 1e-12);
}

#[test]
fn priors_move_fishers_cut_as_they_move_ldas() {
    let data = random_data(2, (200, 2), 0);
    let lda = Lda::default()
        .priors([0.8, 0.2])
        .fit(&data)
        .unwrap()
        .predict(data.x());
    assert_eq!(
        Fisher::default()
            .priors([0.8, 0.2])
            .fit(&data)
            .unwrap()
            .predict(data.x()),
        lda
    );
    assert_ne!(Fisher::default().fit(&data).unwrap().predict(data.x()), lda);
}
