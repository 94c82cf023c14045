use core_linalg::Cholesky;
use glm::prelude::*;
use glm::{Family, GlmModel};
use proptest::prelude::*;

use crate::{I, OVERLAPPING, SEPARABLE, assert_each_near, classes, deviance, random_data, scores};

fn coefficients(model: &GlmModel) -> Vec<f64> {
    model
        .equations()
        .iter()
        .flat_map(|equation| [equation.intercept()].into_iter().chain(equation.slopes()))
        .collect()
}

fn std_errors(model: &GlmModel) -> Vec<f64> {
    model
        .std_errors()
        .unwrap()
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

/// Textbook Newton steps from zero for a multinomial model: the coefficients, standard errors and number of steps.
fn plain_newton(data: &Dataset<'_>) -> (Vec<f64>, Vec<f64>, usize) {
    let width = data.ncols() + 1;
    let equations = data.schema().classes().len() - 1;
    let value = |row: usize, at: usize| {
        if at.is_multiple_of(width) {
            1.0
        } else {
            data.x()[(row, at % width - 1)]
        }
    };
    let mut beta = vec![0.0; width * equations];
    for steps in 1.. {
        let odds = Matrix::from_fn(data.nrows(), equations, |row, class| {
            (class * width..(class + 1) * width)
                .map(|at| beta[at] * value(row, at))
                .sum::<f64>()
                .exp()
        });
        let p = |row: usize, at: usize| {
            odds[(row, at / width)] / (1.0 + odds.row(row).iter().sum::<f64>())
        };
        let sum = |term: &dyn Fn(usize) -> f64| (0..data.nrows()).map(term).sum::<f64>();
        let is_in =
            |row: usize, at: usize| f64::from(data.y().unwrap()[row] as usize == at / width + 1);
        let gradient: Vec<f64> = (0..beta.len())
            .map(|at| sum(&|row| value(row, at) * (is_in(row, at) - p(row, at))))
            .collect();
        let entry = |a, b| {
            sum(&|row| {
                value(row, a)
                    * value(row, b)
                    * p(row, a)
                    * (f64::from(a / width == b / width) - p(row, b))
            })
        };
        let information =
            Cholesky::new(Matrix::from_fn(beta.len(), beta.len(), entry).as_ref(), 0.0).unwrap();
        let step = information.solve(&gradient);
        beta.iter_mut()
            .zip(&step)
            .for_each(|(beta, step)| *beta += step);
        if core_linalg::dot(&step, &gradient) < 1e-15 {
            let inverse = information.inverse_factor();
            return (
                beta,
                inverse
                    .as_ref()
                    .row_iter()
                    .map(|row| row.norm_l2())
                    .collect(),
                steps,
            );
        }
    }
    unreachable!()
}

proptest! {
    #[test]
    fn irls_takes_newtons_steps_to_newtons_answer(
        count in 2..4usize,
        columns in 1..4usize,
        seed: u64,
    ) {
        let data = random_data(Family::Logistic, count, (120, columns), seed);
        let (model, (beta, errors, steps)) =
            (Logistic::default().fit(&data).unwrap(), plain_newton(&data));
        prop_assert!(
            coefficients(&model)
                .iter()
                .zip(beta)
                .all(|(found, expected)| (found - expected).abs() < 1e-9)
        );
        assert_each_near(&std_errors(&model), &errors, 1e-7);
        prop_assert!(
            (model.summary().statistic("iterations").unwrap() as usize).abs_diff(steps) <= 1
        );
    }

    #[test]
    fn residuals_are_orthogonal_to_every_column_at_the_optimum(columns in 1..6usize, seed: u64) {
        let weights: Vec<f64> = (0..150).map(|row| f64::from(row % 4)).collect();
        let draw = |family| {
            random_data(family, 2, (150, columns), seed)
                .with_counts(&weights)
                .unwrap()
        };
        let labelled = draw(Family::Logistic);
        let counted = draw(Family::Poisson);
        for score in [
            scores(&Logistic::default().fit(&labelled).unwrap(), &labelled, 1),
            scores(&Poisson::default().fit(&counted).unwrap(), &counted, 0),
        ] {
            prop_assert!(score.iter().all(|score| score.abs() < 1e-9), "{score:?}");
        }
    }

    #[test]
    fn one_binary_predictor_gives_the_odds_ratio_of_its_table(
        cells in prop::array::uniform4(1.0..200.0f64),
    ) {
        let data = classes(&[[0.0, 0.0, 1.0, 1.0]], [0.0, 1.0, 0.0, 1.0])
            .with_counts(&cells)
            .unwrap();
        let ratio = |extra: f64| {
            (cells[0] + extra) * (cells[3] + extra) / (cells[1] + extra) / (cells[2] + extra)
        };
        let row = Logistic::default()
            .fit(&data)
            .unwrap()
            .summary()
            .coefficients
            .remove(1);
        let woolf = cells.iter().map(|cell| cell.recip()).sum::<f64>().sqrt();
        assert_each_near(
            &[
                row.odds.unwrap().odds_ratio.unwrap(),
                row.inference.unwrap().std_error.unwrap(),
            ],
            &[ratio(0.0), woolf],
            1e-8,
        );
        assert_each_near(
            &[row.odds.unwrap().odds_ratio_high.unwrap()],
            &[ratio(0.0) * (1.959963984540054 * woolf).exp()],
            1e-8,
        );
        // Firth's correction adds a half to each cell, and probit fits the same two proportions.
        assert_each_near(
            &[coefficients(&Logistic::default().firth(true).fit(&data).unwrap())[1].exp()],
            &[ratio(0.5)],
            1e-7,
        );
        let probit = Probit::default()
            .fit(&data)
            .unwrap()
            .forecast(data.x())
            .unwrap()
            .probabilities
            .unwrap();
        assert_each_near(&[probit[(2, 1)]], &[cells[3] / (cells[2] + cells[3])], 1e-9);
    }
}

#[test]
fn offsets_units_and_copies_change_nothing() {
    for (column, unit) in [
        (I, 1.0),
        (I.map(|i| 1.7e9 + i), 1.0),
        (I.map(|i| 1e-6 * i), 1e6),
    ] {
        let model = Logistic::default()
            .fit(&classes(&[column], OVERLAPPING))
            .unwrap();
        assert_each_near(
            &[
                coefficients(&model)[1],
                std_errors(&model)[1],
                deviance(&model),
            ],
            &[0.594084360 * unit, 0.43224158 * unit, 8.449581075],
            1e-6,
        );
    }
    let model = Logistic::default()
        .fit(&classes(&[I, I.map(|i| 2.0 * i)], OVERLAPPING))
        .unwrap();
    assert_each_near(
        &coefficients(&model),
        &[-2.079295261, 0.594084360, 0.0],
        1e-6,
    );
    assert_each_near(
        &[model.std_errors().unwrap()[0][1].unwrap(), deviance(&model)],
        &[0.43224158, 8.449581075],
        1e-6,
    );
    assert_eq!(
        (
            model.summary().coefficient("x1").unwrap().estimate,
            model.summary().statistic("rank")
        ),
        (None, Some(2.0))
    );
}

#[test]
fn firth_is_finite_on_a_perfect_predictor() {
    let model = Logistic::default()
        .firth(true)
        .fit(&classes(&[SEPARABLE], SEPARABLE))
        .unwrap();
    assert_each_near(
        &coefficients(&model),
        &[-(9.0_f64.ln()), 81.0_f64.ln()],
        1e-6,
    );
}

#[test]
fn the_poisson_likelihood_and_its_test_match_the_group_means() {
    let data = Dataset::new(
        Matrix::from_columns(&[[0.0, 0.0, 1.0, 1.0]]),
        &[0.0, 4.0, 3.0, 9.0],
    )
    .unwrap();
    let summary = Poisson::default().fit(&data).unwrap().summary();
    let log_mass = |count: u32, mean: f64| {
        f64::from(count) * mean.ln() - mean - (1..=count).map(|i| f64::from(i).ln()).sum::<f64>()
    };
    let at = |low: f64, high: f64| {
        log_mass(0, low) + log_mass(4, low) + log_mass(3, high) + log_mass(9, high)
    };
    let ratio = 2.0 * (at(2.0, 6.0) - at(4.0, 4.0));
    let found = ["log_likelihood", "aic", "lr_statistic", "lr_p_value"]
        .map(|name| summary.statistic(name).unwrap());
    assert_each_near(
        &found,
        &[
            at(2.0, 6.0),
            4.0 - 2.0 * at(2.0, 6.0),
            ratio,
            glm::risk::authoring::normal_two_sided(ratio.sqrt()),
        ],
        1e-9,
    );
}

#[test]
fn a_warm_start_on_many_rows_reaches_the_same_optimum() {
    let data = random_data(Family::Logistic, 2, (40_000, 3), 0);
    let score = scores(&Logistic::default().fit(&data).unwrap(), &data, 1);
    assert!(score.iter().all(|score| score.abs() < 1e-7), "{score:?}");
}

#[test]
fn an_ill_conditioned_design_fits_as_its_well_conditioned_twin() {
    let base = random_data(Family::Logistic, 2, (300, 1), 0);
    let fit = |offset: f64| {
        let x = Matrix::from_fn(300, 3, |i, j| {
            (base.x()[(i, 0)] + offset).powi(j as i32 + 1)
        });
        deviance(
            &Logistic::default()
                .fit(
                    &Dataset::from_schema(
                        base.schema()
                            .with_terms(["a", "b", "c"].map(Term::numeric).into()),
                        x,
                        base.y().ok(),
                    )
                    .unwrap(),
                )
                .unwrap(),
        )
    };
    assert_each_near(&[fit(2000.0)], &[fit(0.0)], 1e-7);
}

#[test]
fn unsuitable_outcomes_are_typed_errors() {
    assert!(matches!(
        Logistic::default().fit(&classes(&[I], [1.0; 8])),
        Err(Error::OneClass { .. })
    ));
    let counts = |y: [f64; 8]| {
        Poisson::default().fit(&Dataset::new(Matrix::from_columns(&[I]), &y).unwrap())
    };
    assert!(matches!(
        counts(I.map(|i| 4.5 - i)),
        Err(Error::InvalidValue { row: 5, .. })
    ));
    assert!(matches!(counts([0.0; 8]), Err(Error::Lacks { .. })));
    let three = random_data(Family::Logistic, 3, (50, 1), 0);
    assert!(matches!(
        Probit::default().fit(&three),
        Err(Error::Unsupported { .. })
    ));
    assert!(matches!(
        Logistic::default().firth(true).fit(&three),
        Err(Error::Unsupported { .. })
    ));
    assert!(matches!(
        Logistic::default().fit(&random_data(Family::Logistic, 2, (10, 12), 0)),
        Err(Error::Underdetermined { .. })
    ));
}

#[test]
fn a_class_missing_from_a_fold_gets_probability_zero() {
    let data = classes(
        &[std::array::from_fn(|row| row as f64)],
        [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0],
    );
    let result = cross_validate(
        &Logistic::default().ridge().lambda(1.0),
        &data,
        &KFold::new(3).contiguous(),
    )
    .unwrap();
    let probabilities = result.forecast.probabilities.unwrap();
    assert!((0..9).all(|row| probabilities[(row, row / 3)] == 0.0
        && (probabilities.row(row).iter().sum::<f64>() - 1.0).abs() < 1e-12));
    assert_eq!(
        result.absent_classes,
        [1, 2, 3].map(|fold| (fold, (fold - 1).to_string()))
    );
}

#[test]
fn one_rare_class_never_stops_a_run() {
    let data = classes(&[I], [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    let result = cross_validate(&Logistic::default(), &data, &LeaveOneOut).unwrap();
    assert_eq!(
        (
            result.forecast.probabilities.unwrap().row(3),
            result.absent_classes
        ),
        (vec![1.0, 0.0], vec![(4, "1".to_owned())])
    );
    assert!(
        Logistic::default()
            .lasso()
            .tuned(LeaveOneOut)
            .fit(&data)
            .is_ok()
    );
}
