//! Terms of many levels, taken as codes, against the same 0/1 columns laid out.

use linear::prelude::*;
use linear::risk::{Kind, Setting};
use sim::Random;

use crate::{assert_each_near, distance};

/// How the categorical terms relate.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Factors {
    One,
    /// Its first level has no rows, so its columns add up to the constant.
    WithoutFirstLevel,
    Crossed,
    /// Each level of the large term lies within one level of the smaller.
    Nested,
}

const ALL: [Factors; 4] = [
    Factors::One,
    Factors::WithoutFirstLevel,
    Factors::Crossed,
    Factors::Nested,
];

/// Two numbers, of which one is constant within shops, a term of three levels, and one or two of many; and a noisy sum.
fn table(factors: Factors, rows: usize, shops: usize) -> (Schema, Matrix, Vec<f64>) {
    let mut random = Random::new(7, 0);
    let effects = random.normal_matrix(shops, 3);
    let mut codes = Matrix::zeros(
        rows,
        if matches!(factors, Factors::Crossed | Factors::Nested) {
            5
        } else {
            4
        },
    );
    let mut sums = Vec::new();
    for row in 0..rows {
        let first = usize::from(factors == Factors::WithoutFirstLevel);
        let shop = first + (random.uniform().powf(1.3) * (shops - first) as f64) as usize;
        let region = if factors == Factors::Nested {
            shop % 40
        } else {
            (random.uniform() * 40.0) as usize
        };
        let x = random.normal();
        let cells = [
            100.0 + 5.0 * x,
            shop as f64,
            effects[(shop, 1)],
            (row % 3) as f64,
            region as f64,
        ];
        (0..codes.ncols()).for_each(|j| codes[(row, j)] = cells[j]);
        sums.push(
            0.7 * x
                + 0.6 * effects[(shop, 0)]
                + 0.3 * cells[2]
                + 0.4 * effects[(region, 2)]
                + random.normal(),
        );
    }
    let levels = |name: &str, count: usize| {
        Term::categorical(name, (0..count).map(|level| level.to_string()))
    };
    let terms = [
        Term::numeric("x"),
        levels("shop", shops),
        Term::numeric("size"),
        levels("day", 3),
        levels("region", 40),
    ];
    (Schema::new(terms[..codes.ncols()].to_vec()), codes, sums)
}

/// The same 0/1 columns, as terms that are not known to be categorical.
fn laid_out(schema: &Schema) -> Schema {
    let plain = |(index, term): (usize, &Term)| match term.levels() {
        Some(_) => {
            let columns = schema.columns()[schema.columns_of(index)].to_vec();
            Term {
                name: term.name.clone(),
                kind: Kind::Group { columns },
            }
        }
        None => term.clone(),
    };
    Schema::new(schema.terms().iter().enumerate().map(plain).collect())
}

fn weights(rows: usize) -> Vec<f64> {
    (0..rows)
        .map(|row| {
            if row % 17 == 0 {
                0.0
            } else {
                1.0 + (row as f64).sin().powi(2)
            }
        })
        .collect()
}

fn lambdas(grid: &[Setting]) -> Vec<f64> {
    grid.iter()
        .map(|setting| setting.get_lambda().unwrap())
        .collect()
}

/// The data as codes, and laid out.
fn twins(factors: Factors) -> [Dataset<'static>; 2] {
    let (schema, codes, y) = table(factors, 1500, 420);
    let dense = Dataset::from_schema(
        laid_out(&schema),
        schema.indicators(codes.as_ref()),
        Some(&y),
    )
    .unwrap();
    [Dataset::coded(schema, codes, Some(&y)).unwrap(), dense]
        .map(|data| data.with_weights(&weights(1500)).unwrap())
}

#[test]
fn codes_give_the_grid_and_the_optimum_of_the_columns() {
    for factors in ALL {
        let [coded, dense] = twins(factors);
        for alpha in [0.0, 0.5, 1.0] {
            let net = ElasticNet::default().alpha(alpha);
            let variants = [
                net.clone(),
                net.clone().intercept(false),
                net.clone().standardize(false),
                net.unpenalized(["size", "day"]),
            ];
            for learner in variants {
                let grid = learner.grid(&dense).unwrap();
                assert_each_near(
                    &lambdas(&learner.grid(&coded).unwrap()),
                    &lambdas(&grid),
                    1e-8,
                );
                let some = [10, 50, 99].map(|at| grid[at].clone());
                let expected = learner.fit_path(&dense, &some).unwrap();
                for (found, expected) in learner
                    .fit_path(&coded, &some)
                    .unwrap()
                    .iter()
                    .zip(expected)
                {
                    // Where levels add up to others, the lasso's fit is unique though its slopes need not be.
                    let fitted = |model: &linear::PenalizedModel| -> Vec<f64> {
                        let values = model.predict(dense.x()).unwrap();
                        (0..values.len())
                            .map(|row| values[row] * dense.weight(row))
                            .collect()
                    };
                    let (gap, tolerance) = match alpha {
                        1.0 => (
                            distance(&fitted(found), &fitted(&expected)),
                            if factors == Factors::Nested {
                                1e-4
                            } else {
                                1e-6
                            },
                        ),
                        _ => (distance(&found.slopes(), &expected.slopes()), 1e-6),
                    };
                    assert!(
                        gap < tolerance,
                        "{factors:?}, {learner:?} at {}: {gap}",
                        found.lambda()
                    );
                }
            }
        }
    }
}

#[test]
fn unpenalised_levels_are_fixed_effects() {
    for factors in [Factors::One, Factors::WithoutFirstLevel, Factors::Crossed] {
        let [coded, dense] = twins(factors);
        for alpha in [0.0, 1.0] {
            let learner = ElasticNet::default()
                .alpha(alpha)
                .unpenalized(["shop"])
                .lambda(50.0);
            let [found, expected] =
                [&coded, &dense].map(|data| learner.fit(data).unwrap().slopes());
            assert!(
                distance(&found, &expected) < 1e-6,
                "{factors:?}, alpha {alpha}"
            );
        }
    }
}

#[test]
fn codes_give_the_tuning_curve_and_held_out_forecasts_of_the_columns() {
    for factors in [Factors::One, Factors::Crossed] {
        let [coded, dense] = twins(factors);
        let learner = ElasticNet::default()
            .lambda_grid([400.0, 100.0, 20.0])
            .tuned(KFold::new(3));
        let curve = |data| -> Vec<f64> {
            learner
                .fit(data)
                .unwrap()
                .tuning()
                .curve()
                .iter()
                .map(|point| point.loss)
                .collect()
        };
        assert_each_near(&curve(&coded), &curve(&dense), 1e-6);
        let splits = KFold::new(3).split(&dense).unwrap();
        let [found, expected] = [&coded, &dense].map(|data| {
            Ridge::default()
                .lambda(100.0)
                .held_out(data, &splits)
                .unwrap()
        });
        assert!(distance(&found[1].values, &expected[1].values) < 1e-8);
    }
}

#[test]
fn the_ridge_hat_matrix_follows_from_one_factor_and_is_left_out_for_two() {
    let ridge = Ridge::default().lambda(300.0).unpenalized(["x"]);
    let figures = |data: Dataset<'_>| {
        let model = ridge.fit(&data).unwrap();
        [
            model.effective_df().unwrap(),
            model.leave_one_out_mspe(&data).unwrap(),
        ]
    };
    let [found, expected] = twins(Factors::One).map(figures);
    assert_each_near(&found, &expected, 1e-9);
    let [crossed, _] = twins(Factors::Crossed);
    assert!(
        ridge
            .fit(&crossed)
            .unwrap()
            .diagnostics(&crossed)
            .unwrap()
            .is_empty()
    );
}

#[test]
fn fractions_in_a_categorical_term_are_not_taken_for_codes() {
    let (schema, codes, y) = table(Factors::One, 1500, 420);
    let mut x = schema.indicators(codes.as_ref());
    x[(3, 9)] = 0.4;
    let slopes = |schema| {
        Ridge::default()
            .lambda(10.0)
            .fit(&Dataset::from_schema(schema, &x, Some(&y)).unwrap())
            .unwrap()
            .slopes()
    };
    assert_eq!(slopes(laid_out(&schema)), slopes(schema));
}

#[test]
fn levels_too_many_to_lay_out_are_fitted_from_codes() {
    let (schema, codes, y) = table(Factors::One, 20_000, 8000);
    let data = Dataset::coded(schema, codes.clone(), Some(&y)).unwrap();
    let model = Ridge::default().lambda(5000.0).fit(&data).unwrap();
    let fitted = model.forecast_for(&data).unwrap().values;
    // At the optimum a level's residuals sum to λ times its column's variance times its slope.
    let members: Vec<usize> = (0..y.len()).filter(|&row| codes[(row, 1)] == 1.0).collect();
    let share = members.len() as f64 / y.len() as f64;
    let total: f64 = members.iter().map(|&row| y[row] - fitted[row]).sum();
    assert_each_near(
        &[total],
        &[5000.0 * share * (1.0 - share) * model.slopes()[1]],
        1e-9,
    );
    let first = data.schema().indicators(codes.as_ref().subrows(0, 50));
    assert_eq!(model.predict(first.as_ref()).unwrap(), fitted[..50]);

    let squared = Expand::default()
        .degree(2)
        .then(Ridge::default().lambda(1.0));
    let pipeline = squared.fit(&data).unwrap();
    assert_eq!(
        pipeline.predict(first.as_ref()).unwrap(),
        pipeline.forecast_for(&data).unwrap().values[..50]
    );
}
