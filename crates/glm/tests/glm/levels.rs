//! Terms of many levels, taken as codes, against the same 0/1 columns laid out.

use glm::prelude::*;
use glm::risk::{Kind, Setting};
use glm::{Family, GlmModel};
use sim::Random;

use crate::{assert_each_near, outcomes};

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
fn twins(family: Family, factors: Factors) -> [Dataset<'static>; 2] {
    let (schema, codes, latent) = table(factors, 1200, 420);
    let y = outcomes(family, &latent);
    let dense = Dataset::from_schema(
        laid_out(&schema),
        schema.indicators(codes.as_ref()),
        Some(&y),
    )
    .unwrap();
    [Dataset::coded(schema, codes, Some(&y)).unwrap(), dense].map(|data| {
        let data = data.with_weights(&weights(1200)).unwrap();
        if family == Family::Poisson {
            data
        } else {
            data.into_classes().unwrap()
        }
    })
}

#[test]
fn codes_give_the_grid_and_the_optimum_of_the_columns() {
    for factors in ALL {
        let cases = [
            (Family::Logistic, Logistic::default().ridge()),
            (
                Family::Logistic,
                Logistic::default().lasso().unpenalized(["x", "day"]),
            ),
            (Family::Probit, Probit::default().intercept(false).ridge()),
            (Family::Poisson, Poisson::default().elastic_net(0.5)),
        ];
        for (family, learner) in cases {
            let [coded, dense] = twins(family, factors);
            let grid = learner.grid(&dense).unwrap();
            assert_each_near(
                &lambdas(&learner.grid(&coded).unwrap()),
                &lambdas(&grid),
                1e-6,
            );
            let [found, expected] = [&coded, &dense]
                .map(|data| learner.fit_path(data, &grid[40..41]).unwrap().remove(0));
            let eta = |model: &GlmModel| model.equations()[0].evaluate(dense.x()).unwrap().values;
            let gaps = eta(&found)
                .into_iter()
                .zip(eta(&expected))
                .zip(weights(1200));
            let gap = gaps
                .map(|((found, expected), weight)| weight * (found - expected).abs())
                .fold(0.0, f64::max);
            assert!(gap < 1e-5, "{factors:?}, {learner:?}: {gap}");
        }
    }
}

#[test]
fn codes_give_the_tuning_curve_of_the_columns() {
    let learner = Logistic::default()
        .ridge()
        .lambda_grid([2000.0, 300.0, 50.0])
        .tuned(KFold::new(3));
    let curve = |data| -> Vec<f64> {
        learner
            .fit(&data)
            .unwrap()
            .tuning()
            .curve()
            .iter()
            .map(|point| point.loss)
            .collect()
    };
    let [found, expected] = twins(Family::Logistic, Factors::Crossed).map(curve);
    assert_each_near(&found, &expected, 1e-4);
}

#[test]
fn an_unpenalised_level_of_one_class_is_a_separation() {
    let [coded, _] = twins(Family::Logistic, Factors::One);
    let outcome = Logistic::default()
        .ridge()
        .lambda(1.0)
        .unpenalized(["shop"])
        .fit(&coded);
    assert!(matches!(outcome, Err(Error::Separation { columns, .. }) if columns == ["shop"]));
}

#[test]
fn levels_too_many_to_lay_out_are_fitted_from_codes() {
    let (schema, codes, latent) = table(Factors::One, 20_000, 8000);
    let classes = |y: Vec<f64>| {
        Dataset::coded(schema.clone(), codes.clone(), Some(&y))
            .unwrap()
            .into_classes()
            .unwrap()
    };
    let data = classes(outcomes(Family::Logistic, &latent));
    let model = Logistic::default()
        .ridge()
        .lambda(5000.0)
        .fit(&data)
        .unwrap();
    let all = model.forecast_for(&data).unwrap();
    let first = model
        .forecast(schema.indicators(codes.as_ref().subrows(0, 50)).as_ref())
        .unwrap();
    assert!((0..50).all(|row| all.probability(row, 1) == first.probability(row, 1)));
}
