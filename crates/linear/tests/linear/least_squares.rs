use linear::prelude::*;

use crate::{I, Y, Z, assert_each_near, distance, random_data, rowwise, table};

fn slope_error(model: &linear::OlsModel) -> f64 {
    model.std_errors().unwrap()[1].unwrap()
}

#[test]
fn a_timestamp_is_as_good_a_column_as_its_offset() {
    let model = Ols::default()
        .fit(&table(&[I.map(|i| 1.7e9 + i)], Y))
        .unwrap();
    assert_each_near(
        &[model.slopes()[0], slope_error(&model), model.rss()],
        &[85.0 / 84.0, 0.165100349704, 6.869047619048],
        1e-9,
    );
}

#[test]
fn rank_does_not_depend_on_units() {
    for unit in [1.0, 1e6, 8.64e13, 1e-12, 1e150, 1e-150] {
        let model = Ols::default()
            .fit(&table(
                &[I.map(|i| unit * i), Z],
                rowwise(|row| Y[row] + 10.0 * Z[row]),
            ))
            .unwrap();
        assert_each_near(
            &model.slopes(),
            &[0.993975903614 / unit, 9.246987951807],
            1e-9,
        );
        assert_each_near(&[model.rss()], &[5.748493975904], 1e-9);
    }
}

#[test]
fn the_later_of_dependent_columns_is_aliased_and_reported() {
    let model = Ols::default()
        .fit(&table(&[I, Z, rowwise(|row| I[row] + Z[row])], Y))
        .unwrap();
    assert_eq!((model.aliased(), model.residual_df()), (vec!["x2"], 5.0));
    assert_each_near(&[model.intercept()], &[1.522590361446], 1e-9);
    assert_each_near(
        &model.slopes(),
        &[0.993975903614, -0.753012048193, 0.0],
        1e-9,
    );
    let summary = model.summary();
    let row = summary.coefficient("x2").unwrap();
    assert_eq!(
        (row.estimate, row.inference),
        (None, Some(Default::default()))
    );
    assert!(
        summary
            .to_string()
            .contains("Aliased, as combinations of earlier columns, and so left out: `x2`.")
    );
}

#[test]
fn columns_after_an_aliased_one_are_still_fitted() {
    let base = random_data(3000, 5, 0);
    let x = base.x();
    let padded = Matrix::from_fn(3000, 8, |i, j| match j {
        1 => 1.7e9 + 0.1 * x[(i, 0)],
        4 => 0.3 * x[(i, 1)] - 0.7 * x[(i, 2)],
        5 => 4.0,
        _ => x[(i, [0, 9, 1, 2, 9, 9, 3, 4][j])],
    });
    let plain = Ols::default().fit(&base).unwrap();
    let model = Ols::default()
        .fit(&Dataset::new(&padded, base.y().unwrap()).unwrap())
        .unwrap();
    assert_eq!(model.aliased(), ["x1", "x4", "x5"]);
    assert!(
        distance(
            &model.predict(padded.as_ref()).unwrap(),
            &plain.predict(x).unwrap()
        ) < 1e-12
    );
    assert_each_near(
        &model
            .std_errors()
            .unwrap()
            .into_iter()
            .flatten()
            .collect::<Vec<_>>(),
        &plain
            .std_errors()
            .unwrap()
            .into_iter()
            .flatten()
            .collect::<Vec<_>>(),
        1e-10,
    );
}

#[test]
fn a_column_that_varies_by_one_rounding_is_constant() {
    let data = table(&[I, Z.map(|z| if z == 1.0 { 0.1 + 0.2 } else { 0.3 })], Y);
    let model = Ols::default().fit(&data).unwrap();
    assert_each_near(&model.slopes(), &[85.0 / 84.0, 0.0], 1e-9);
    assert_each_near(
        &[model.std_errors().unwrap()[1].unwrap(), model.rss()],
        &[0.165100349704, 6.869047619048],
        1e-9,
    );
    assert_eq!(model.aliased(), ["x1"]);
    for model in [
        Ridge::default().lambda(1.0).fit(&data).unwrap(),
        Lasso::default().lambda(1.0).fit(&data).unwrap(),
    ] {
        assert_eq!(model.slopes()[1], 0.0);
        assert!(
            model
                .to_string()
                .contains("Constant, and so left out: `x1`.")
        );
    }
}

#[test]
fn a_saturated_fit_has_coefficients_but_no_inference() {
    let model = Ols::default()
        .fit(&table(&[I, Z], Y).select(&[0, 1, 2]))
        .unwrap();
    assert_each_near(
        &[model.intercept(), model.slopes()[0], model.slopes()[1]],
        &[4.0, -1.0, -3.0],
        1e-9,
    );
    assert_eq!(model.std_errors(), Err(Error::NoResidualDf { rank: 3 }));
    assert_eq!(model.likelihood(), Err(Error::NoResidualDf { rank: 3 }));
    assert!(
        model
            .summary()
            .coefficients
            .iter()
            .all(|row| row.inference.unwrap().p_value.is_none())
    );
    assert_eq!(
        Ols::default().fit(&table(&[I, Z], Y).select(&[0, 1])),
        Err(Error::Underdetermined {
            coefficients: 3,
            rows: 2
        })
    );
}

#[test]
fn a_constant_response_has_no_slope_and_no_tests() {
    let summary = Ols::default()
        .fit(&table(&[I], [0.1; 8]))
        .unwrap()
        .summary();
    let slope = summary.coefficient("x0").unwrap();
    assert_eq!(
        (slope.estimate, slope.inference.unwrap().p_value),
        (Some(0.0), None)
    );
    assert_eq!(
        ["r_squared", "f_statistic", "aic"].map(|name| summary.statistic(name)),
        [None; 3]
    );
}

#[test]
fn counts_add_observations_and_relative_weights_do_not() {
    let weights = [2.0, 1.0, 0.0, 3.0, 1.0, 1.0, 2.0, 1.0];
    let counted = Ols::default()
        .fit(&table(&[I], Y).with_counts(&weights).unwrap())
        .unwrap();
    assert_each_near(
        &[counted.intercept(), counted.slopes()[0]],
        &[1.529411764706, 0.925696594427],
        1e-9,
    );
    assert_each_near(
        &[slope_error(&counted), counted.residual_df()],
        &[0.121927979365, 9.0],
        1e-9,
    );
    for unit in [1.0, 1e-9, 1e12] {
        let relative = Ols::default()
            .fit(
                &table(&[I], Y)
                    .with_weights(&weights.map(|weight| unit * weight))
                    .unwrap(),
            )
            .unwrap();
        assert_each_near(
            &[slope_error(&relative), relative.residual_df()],
            &[0.163583550132, 5.0],
            1e-9,
        );
        // Row i is normal with variance σ²/wᵢ, at the maximum-likelihood σ².
        let rows = || (0..8).filter(|&row| weights[row] > 0.0);
        let squared =
            |row: usize| weights[row] * (Y[row] - 1.529411764706 - 0.925696594427 * I[row]).powi(2);
        let variance = rows().map(squared).sum::<f64>() / 7.0;
        let density = |row: usize| {
            -0.5 * ((std::f64::consts::TAU * variance / weights[row]).ln()
                + squared(row) / variance)
        };
        assert_each_near(
            &[relative.likelihood().unwrap().unwrap().log_likelihood],
            &[rows().map(density).sum()],
            1e-9,
        );
    }
}

#[test]
fn the_criteria_count_the_variance_as_a_parameter() {
    let fit = Ols::default()
        .fit(&table(&[I], Y))
        .unwrap()
        .likelihood()
        .unwrap()
        .unwrap();
    assert_each_near(
        &[fit.log_likelihood, fit.aic().0, fit.bic().0],
        &[-10.741843969577, 27.483687939, 27.722012564],
        1e-9,
    );
}

#[test]
fn robust_errors_and_intervals_match_the_one_predictor_formulas() {
    let data = table(&[I], Y);
    let residual = |row: usize| Y[row] - 4.625 - 85.0 / 84.0 * (I[row] - 3.5);
    let leverage = |x: f64| 1.0 / 8.0 + (x - 3.5).powi(2) / 42.0;
    let sandwich = |inflation: &dyn Fn(usize) -> f64, influence: &dyn Fn(f64) -> f64| {
        (0..8)
            .map(|row| (influence(I[row]) * residual(row)).powi(2) * inflation(row))
            .sum::<f64>()
            .sqrt()
    };
    let cases: [(Robust, &dyn Fn(usize) -> f64); 2] = [
        (Robust::Hc1, &|_| 8.0 / 6.0),
        (Robust::Hc3, &|row| (1.0 - leverage(I[row])).powi(-2)),
    ];
    for (robust, inflation) in cases {
        let errors: Vec<f64> = Ols::default()
            .robust(robust)
            .fit(&data)
            .unwrap()
            .std_errors()
            .unwrap()
            .into_iter()
            .flatten()
            .collect();
        let expected = [
            sandwich(inflation, &|x| 0.125 - 3.5 * (x - 3.5) / 42.0),
            sandwich(inflation, &|x| (x - 3.5) / 42.0),
        ];
        assert_each_near(&errors, &expected, 1e-12);
    }
    let interval = Ols::default()
        .fit(&data)
        .unwrap()
        .prediction_intervals(Matrix::from_columns(&[[10.0]]).as_ref(), 0.95)
        .unwrap()[0];
    let margin = 2.446911851145 * (6.869047619048 / 6.0 * (1.0 + leverage(10.0))).sqrt();
    assert_each_near(
        &[
            interval.high - interval.prediction,
            interval.prediction - interval.low,
        ],
        &[margin; 2],
        1e-9,
    );
}

#[test]
fn weighted_robust_errors_are_those_of_the_equivalent_unweighted_rows() {
    let weights: [f64; 8] = [2.0, 1.0, 4.0, 3.0, 1.0, 1.0, 2.0, 1.0];
    let copies: Vec<usize> = (0..8)
        .flat_map(|row| vec![row; weights[row] as usize])
        .collect();
    let scaled = |values: [f64; 8]| rowwise(|row| values[row] * weights[row].sqrt());
    for robust in [Robust::Hc1, Robust::Hc3] {
        let errors = |ols: Ols, data: Dataset<'_>| {
            ols.robust(robust)
                .fit(&data)
                .unwrap()
                .std_errors()
                .unwrap()
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
        };
        let data = table(&[I], Y);
        let ols = Ols::default();
        assert_each_near(
            &errors(ols, data.clone().with_counts(&weights).unwrap()),
            &errors(ols, data.select(&copies)),
            1e-10,
        );
        let whitened = table(&[scaled([1.0; 8]), scaled(I)], scaled(Y));
        assert_each_near(
            &errors(ols, data.with_weights(&weights).unwrap()),
            &errors(ols.intercept(false), whitened),
            1e-10,
        );
    }
}

#[test]
fn a_row_with_its_own_column_has_no_hc3_error_and_is_left_out_by_a_refit() {
    let data = table(&[I, rowwise(|row| f64::from(row == 5))], Y);
    assert!(matches!(
        Ols::default().robust(Robust::Hc3).fit(&data),
        Err(Error::FullLeverage { row: 5, .. })
    ));
    let refits = cross_validate(&Ols::default(), &data, &LeaveOneOut)
        .unwrap()
        .scores
        .loss();
    assert!(
        (Ols::default()
            .fit(&data)
            .unwrap()
            .leave_one_out_mspe(&data)
            .unwrap()
            / refits
            - 1.0)
            .abs()
            < 1e-9
    );
}

#[test]
fn refinement_recovers_an_ill_conditioned_polynomial_exactly() {
    // Tenth differences of a degree-9 polynomial vanish, so these large residuals are orthogonal to every column.
    let binomial = [
        1.0, -10.0, 45.0, -120.0, 210.0, -252.0, 210.0, -120.0, 45.0, -10.0, 1.0,
    ];
    let x = Matrix::from_fn(22, 9, |i, j| (i as f64).powi(j as i32 + 1));
    let y: Vec<f64> = (0..22)
        .map(|i| 1.0 + x.row(i).iter().sum::<f64>() + 1e4 * binomial[i % 11])
        .collect();
    let model = Ols::default().fit(&Dataset::new(&x, &y).unwrap()).unwrap();
    assert_each_near(&model.slopes(), &[1.0; 9], 1e-12);
    assert_each_near(&[model.intercept()], &[1.0], 1e-12);
}

#[test]
fn adjusted_r_squared_and_the_f_test_have_their_closed_forms() {
    let summary = Ols::default().fit(&table(&[I, Z], Y)).unwrap().summary();
    // With two slopes, P(F > f) is the unexplained share to the power df/2.
    let unexplained: f64 = 5.748493975904 / 49.875;
    let found =
        ["adj_r_squared", "f_statistic", "f_p_value"].map(|name| summary.statistic(name).unwrap());
    assert_each_near(
        &found,
        &[
            1.0 - unexplained * 7.0 / 5.0,
            (1.0 / unexplained - 1.0) * 2.5,
            unexplained.powf(2.5),
        ],
        1e-9,
    );
}
