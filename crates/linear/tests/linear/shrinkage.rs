use linear::prelude::*;

use crate::{I, Y, Z, assert_each_near, distance, fitted, random_data, rowwise, table};

#[test]
fn the_ridge_penalty_is_not_rescaled() {
    for unit in [1.0, 10.0] {
        let model = Ridge::default()
            .lambda(8.0)
            .fit(&table(&[I], Y.map(|y| unit * y)))
            .unwrap();
        assert_each_near(
            &[model.slopes()[0], model.effective_df().unwrap()],
            &[unit * 85.0 / 168.0, 1.5],
            1e-9,
        );
        assert_each_near(
            &model.standardized_slopes(),
            &[unit * 85.0 / 168.0 * 5.25_f64.sqrt()],
            1e-9,
        );
    }
}

#[test]
fn the_lasso_is_exactly_zero_above_its_largest_lambda() {
    let largest = 85.0 / 5.25_f64.sqrt();
    for offset in [0.0, 100.0] {
        let data = table(&[I.map(|i| offset + i)], Y);
        assert_each_near(
            &[Lasso::default().grid(&data).unwrap()[0]
                .get("lambda")
                .unwrap()],
            &[largest],
            1e-12,
        );
        let empty = Lasso::default()
            .lambda(largest * 1.000001)
            .fit(&data)
            .unwrap();
        assert_eq!((empty.slopes()[0], empty.intercept()), (0.0, 4.625));
        let half = Lasso::default().lambda(largest / 2.0).fit(&data).unwrap();
        assert_each_near(
            &[half.intercept(), half.slopes()[0]],
            &[4.625 - (offset + 3.5) * 85.0 / 168.0, 85.0 / 168.0],
            1e-9,
        );
    }
}

#[test]
fn the_lasso_reaches_the_optimum_on_nearly_identical_columns() {
    let data = table(
        &[I, rowwise(|row| I[row] + 0.01 * Z[row])],
        rowwise(|row| Y[row] + 10.0 * Z[row]),
    );
    let model = Lasso::default().lambda(0.001).fit(&data).unwrap();
    assert_each_near(&model.slopes(), &[-912.115830, 913.107074], 1e-6);
    let penalty: f64 = model
        .standardized_slopes()
        .iter()
        .map(|slope| 0.001 * slope.abs())
        .sum();
    assert_each_near(
        &[8.0 * evaluate(&model, &data, &data).unwrap().loss() + penalty],
        &[9.956665526],
        1e-6,
    );
}

#[test]
fn no_penalty_is_least_squares() {
    let data = table(&[I, Z], rowwise(|row| Y[row] + 10.0 * Z[row]));
    for model in [
        Ridge::default().lambda(0.0).fit(&data),
        Lasso::default().lambda(0.0).fit(&data),
    ] {
        let model = model.unwrap();
        assert_each_near(&model.slopes(), &[0.993975903614, 9.246987951807], 1e-9);
        assert_each_near(
            &[
                model.intercept(),
                8.0 * evaluate(&model, &data, &data).unwrap().loss(),
            ],
            &[1.522590361446, 5.748493975904],
            1e-9,
        );
    }
}

#[test]
fn duplicate_columns_share_one_slope_and_are_reported() {
    let model = Lasso::default()
        .lambda(85.0 / (2.0 * 5.25_f64.sqrt()))
        .fit(&table(&[I, I], Y))
        .unwrap();
    assert!(model.slopes().iter().all(|&slope| slope >= 0.0));
    assert_each_near(&[model.slopes().iter().sum()], &[85.0 / 168.0], 1e-9);
    assert!(model.to_string().contains("`x1` = `x0`"));
    assert_eq!(
        model.support(),
        [0],
        "the first of the copies takes the slope, on every run"
    );
    assert_each_near(
        &model.predict(table(&[I, I], Y).x()).unwrap(),
        &I.map(|i| 4.625 + (i - 3.5) * 85.0 / 168.0),
        1e-9,
    );

    let wide = random_data(6, 12, 0);
    let x = Matrix::from_fn(6, 13, |i, j| {
        if j == 12 {
            5.0 - 2.0 * wide.x()[(i, 3)]
        } else {
            wide.x()[(i, j)]
        }
    });
    let notes = Ridge::default()
        .lambda(1.0)
        .fit(&Dataset::new(&x, wide.y().unwrap()).unwrap())
        .unwrap()
        .summary()
        .notes;
    assert!(
        matches!(&notes[..], [note] if note.ends_with(": `x12` = `x3`.")),
        "{notes:?}"
    );
}

#[test]
fn unpenalised_columns_keep_their_least_squares_fit() {
    for (rows, columns) in [(50, 6), (12, 30)] {
        let data = random_data(rows, columns, 1);
        let expected = fitted(&Ols::default(), &data.select_terms(&[0, 2]));
        assert!(
            distance(
                &fitted(
                    &Lasso::default().lambda(1e9).unpenalized(["x2", "x0"]),
                    &data
                ),
                &expected
            ) < 1e-12
        );
        assert!(
            distance(
                &fitted(
                    &Ridge::default().lambda(1e15).unpenalized(["x2", "x0"]),
                    &data
                ),
                &expected
            ) < 1e-10
        );

        let model = ElasticNet::default()
            .lambda(2.0)
            .unpenalized(["x2"])
            .fit(&data)
            .unwrap();
        let residuals = data
            .y()
            .unwrap()
            .iter()
            .zip(model.predict(data.x()).unwrap())
            .map(|(y, fitted)| y - fitted);
        assert!(
            residuals
                .zip(data.x().col(2).iter())
                .map(|(residual, x)| residual * x)
                .sum::<f64>()
                .abs()
                < 1e-9
        );
    }
}

#[test]
fn the_default_grids_reach_a_good_fit_in_any_units() {
    for unit in [1e-6, 1.0, 1e6] {
        let data = random_data(200, 5, 2);
        let data = data
            .clone()
            .with_response(
                &data
                    .y()
                    .unwrap()
                    .iter()
                    .map(|y| unit * y)
                    .collect::<Vec<_>>(),
            )
            .unwrap();
        let folds = KFold::new(5);
        let ols = fitted(&Ols::default(), &data);
        assert!(distance(&fitted(&Ridge::default().tuned(folds), &data), &ols) < 0.1);
        assert!(distance(&fitted(&Lasso::default().tuned(folds), &data), &ols) < 0.1);
        assert!(
            distance(&fitted(&ElasticNet::default().tuned(folds), &data), &ols) < 0.1,
            "unit {unit}"
        );
    }
}

#[test]
fn bad_parameters_are_typed_errors() {
    let data = table(&[I, I], Y);
    assert_eq!(
        Ridge::default().fit(&data),
        Err(Error::Untuned { name: "lambda" })
    );
    assert!(matches!(
        Lasso::default().lambda(-1.0).fit(&data),
        Err(Error::InvalidParameter { name: "lambda", .. })
    ));
    assert!(matches!(
        ElasticNet::default().lambda(1.0).alpha(f64::NAN).fit(&data),
        Err(Error::InvalidParameter { name: "alpha", .. })
    ));
    assert!(matches!(
        Pcr::default().components(3).fit(&data),
        Err(Error::InvalidParameter {
            name: "components",
            ..
        })
    ));
    assert!(matches!(
        Ridge::default().lambda(1.0).unpenalized(["x9"]).fit(&data),
        Err(Error::UnknownColumn { .. })
    ));
    assert!(matches!(
        Ridge::default()
            .lambda_grid([])
            .tuned(KFold::new(2))
            .fit(&data),
        Err(Error::InvalidParameter { .. })
    ));
    assert_eq!(
        Ridge::default().lambda(1e-14).fit(&data),
        Err(Error::PenaltyTooSmall)
    );
}

#[test]
fn components_do_not_depend_on_offsets_or_row_order() {
    for (offset, reversed) in [(0.0, false), (1.7e9, false), (0.0, true)] {
        let x = Matrix::from_fn(40, 2, |row, column| {
            let j = if reversed { 39 - row } else { row };
            offset + (j % 5 + column * (j % 2)) as f64
        });
        let data = Dataset::new(
            &x,
            &(0..40)
                .map(|row| f64::from(row * row % 7))
                .collect::<Vec<_>>(),
        )
        .unwrap();
        let pca = Pca::default().standardize(false).fit(&data).unwrap();
        assert_each_near(pca.variances(), &[4.12890244, 0.12109756], 1e-6);
        assert_each_near(pca.loadings().column(0), &[0.684697639, 0.728827238], 1e-6);
        assert!(
            distance(
                &fitted(&Pcr::default().components(2), &data),
                &fitted(&Ols::default(), &data)
            ) < 1e-9
        );
    }
}

#[test]
fn james_stein_follows_its_formula_in_each_variant() {
    let z = [3.0, 1.0, 1.0, -1.0];
    assert_each_near(
        &JamesStein::default().shrink(&z, 3.0).unwrap().estimates,
        &z.map(|z| z / 2.0),
        1e-14,
    );
    assert_each_near(
        &JamesStein::default()
            .toward_grand_mean(true)
            .shrink(&z, 2.0)
            .unwrap()
            .estimates,
        &[2.5, 1.0, 1.0, -0.5],
        1e-14,
    );
    assert_each_near(
        &[JamesStein::default()
            .positive_part(false)
            .shrink(&z, 12.0)
            .unwrap()
            .factor],
        &[-1.0],
        1e-14,
    );
    assert_eq!(JamesStein::default().shrink(&z, 12.0).unwrap().factor, 0.0);
    assert!(JamesStein::default().shrink(&z[..2], 1.0).is_err());
}

#[test]
fn one_huge_column_does_not_lift_the_unstandardised_grids() {
    let base = random_data(200, 4, 3);
    let x = Matrix::from_fn(200, 4, |i, j| {
        base.x()[(i, j)] * if j == 1 { 1e7 } else { 1.0 }
    });
    let data = Dataset::new(&x, base.y().unwrap()).unwrap();
    let ols = fitted(&Ols::default(), &data);
    assert!(
        distance(
            &fitted(
                &Ridge::default().standardize(false).tuned(KFold::new(5)),
                &data
            ),
            &ols
        ) < 0.1
    );
    assert!(
        distance(
            &fitted(
                &ElasticNet::default()
                    .standardize(false)
                    .tuned(KFold::new(5)),
                &data
            ),
            &ols
        ) < 0.1
    );
}

#[test]
fn pcr_reports_the_components_that_exist() {
    assert_eq!(
        Pcr::default()
            .components(9)
            .fit(&random_data(5, 12, 0))
            .unwrap()
            .components(),
        4
    );
}

#[test]
fn the_default_grids_run_from_the_mean_down_as_far_as_they_say() {
    let ends = |grid: Vec<linear::risk::Setting>| [0, 99].map(|at| grid[at].get_lambda().unwrap());
    for (data, depth) in [
        (random_data(40, 5, 0), 1e-4),
        (random_data(20, 50, 0), 1e-2),
    ] {
        let [top, bottom] = ends(Lasso::default().grid(&data).unwrap());
        assert_each_near(&[bottom / top], &[depth], 1e-9);
        let net = ElasticNet::default().alpha(0.25);
        let sizes = [1.001, 0.999].map(|share| {
            net.clone()
                .lambda(share * ends(net.grid(&data).unwrap())[0])
                .fit(&data)
                .unwrap()
                .support()
                .len()
        });
        assert_eq!(sizes, [0, 1]);
        let flattest = Ridge::default()
            .lambda(ends(Ridge::default().grid(&data).unwrap())[0])
            .fit(&data)
            .unwrap();
        assert!(flattest.effective_df() < Some(1.011));
    }
}
