//! Hostile numbers for every learner. On each awkward table it must give the answer that it gives in ordinary units,
//! or the same error; only near the ends of the range of `f64` may it ask for a column to be rescaled.

use std::mem::discriminant;

use outsample::prelude::*;
use outsample::sim::Random;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use crate::contract::{Quirk, Task, numbers};

const ROWS: usize = 60;
const WIDEST: usize = 20;
const QUERIES: usize = 12;
const STEPS: f64 = (1 << 20) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Plain,
    DuplicateColumn,
    ConstantColumn,
    AllConstant,
    MoreColumnsThanRows,
    OneRow,
    OneOutcome,
    ZeroWeights,
}

use Shape::*;

/// A column's offset, and the power of ten that it is then multiplied by.
type Unit = (f64, i32);

const ORDINARY: [Unit; WIDEST] = [(0.0, 0); WIDEST];

fn units(offset: f64) -> impl Strategy<Value = Vec<Unit>> {
    let offsets = || prop_oneof![Just(0.0), Just(offset), Just(-offset)];
    let within = |most: i32| {
        prop::collection::vec(
            (
                offsets(),
                prop_oneof![-most..=most, Just(most), Just(-most)],
            ),
            WIDEST,
        )
    };
    prop_oneof![within(30), within(130), within(150)]
}

#[derive(Clone, Copy)]
struct Table {
    task: Task,
    shape: Shape,
    seed: u64,
}

impl Table {
    /// The training data, and some other rows. Values are multiples of 2⁻²⁰, so that an offset of 1e9 loses no digit;
    /// the other rows lie off that grid, so that none is on a tree's threshold.
    fn draw(self, units: &[Unit]) -> (Dataset<'static>, Matrix) {
        let mut random = Random::new(self.seed, 0);
        let normal = random.normal_matrix(ROWS + QUERIES, WIDEST);
        let noise = random.normals(ROWS, 1.5);
        let (rows, columns) = match self.shape {
            MoreColumnsThanRows => (16, WIDEST),
            OneRow => (1, 4),
            DuplicateColumn | ConstantColumn => (ROWS, 5),
            _ => (ROWS, 4),
        };
        let value = |i: usize, j: usize| {
            let cell = match (self.shape, j) {
                (DuplicateColumn, 4) => normal[(i, 0)],
                (ConstantColumn, 4) | (AllConstant, _) if i < ROWS => 3.0,
                (ZeroWeights, _) if i < ROWS && !has_weight(i) => 1e6 * normal[(i, j)],
                _ => normal[(i, j)],
            };
            let on_grid = ((cell * STEPS).round() + if i < ROWS { 0.0 } else { 0.25 }) / STEPS;
            (on_grid + units[j].0) * 10_f64.powi(units[j].1)
        };
        let signal = |i: usize| {
            if self.shape == OneOutcome {
                1.0
            } else {
                normal[(i, 0)] - 0.5 * normal[(i, 1)] + noise[i]
            }
        };
        let mut data = self.task.dataset(
            Matrix::from_fn(rows, columns, value),
            &(0..rows).map(signal).collect::<Vec<_>>(),
        );
        if self.shape == ZeroWeights {
            data = data
                .with_weights(
                    &(0..rows)
                        .map(|i| f64::from(has_weight(i)))
                        .collect::<Vec<_>>(),
                )
                .unwrap();
        }
        (
            data,
            Matrix::from_fn(QUERIES, columns, |i, j| value(ROWS + i, j)),
        )
    }
}

fn has_weight(row: usize) -> bool {
    !row.is_multiple_of(5)
}

/// The probabilities, or else the predictions. Whatever is fitted must also print and save.
fn answer(
    learner: &AnyLearner,
    (data, queries): &(Dataset<'_>, Matrix),
) -> Result<Vec<f64>, Error> {
    let model = learner.fit(data)?;
    assert!(
        !model.to_string().contains("NaN") && outsample::to_json(&model).is_ok(),
        "{model}"
    );
    let forecast = model.forecast(queries.as_ref())?;
    assert!(numbers(&forecast).iter().all(|value| value.is_finite()));
    Ok(forecast
        .probabilities
        .map_or(forecast.values, |table| table.values().to_vec()))
}

fn agree(
    found: &Result<Vec<f64>, Error>,
    expected: &Result<Vec<f64>, Error>,
    tolerance: f64,
) -> bool {
    match (found, expected) {
        (Ok(found), Ok(expected)) => found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= tolerance * (1.0 + b.abs())),
        (Err(found), Err(expected)) => {
            discriminant(found.cause()) == discriminant(expected.cause())
        }
        _ => false,
    }
}

/// What the answer must be, where that is known without the learner's own method.
fn check_known_answer(
    learner: &AnyLearner,
    table: Table,
    quirk: Option<Quirk>,
    found: &Result<Vec<f64>, Error>,
) {
    let (data, queries) = table.draw(&ORDINARY);
    let is_class = !data.schema().classes().is_empty();
    let expected = match (table.shape, quirk) {
        (OneRow | OneOutcome, _) if is_class => {
            return assert!(found.is_err(), "fitted to one class");
        }
        (OneRow | OneOutcome | AllConstant, None) if !is_class && found.is_ok() => {
            Ok(vec![data.response_mean().unwrap(); QUERIES])
        }
        (ConstantColumn, None) => answer(
            learner,
            &Table {
                shape: Plain,
                ..table
            }
            .draw(&ORDINARY),
        ),
        (ZeroWeights, None | Some(Quirk::Origin)) => answer(
            learner,
            &(
                data.select(&(0..ROWS).filter(|&i| has_weight(i)).collect::<Vec<_>>()),
                queries,
            ),
        ),
        _ => return,
    };
    assert!(
        agree(found, &expected, 1e-6),
        "{:?}: {found:?} is not {expected:?}",
        table.shape
    );
}

pub fn withstands_hostile_numbers(learner: &AnyLearner, task: Task, quirk: Option<Quirk>) {
    // Squares and products double a column's power of ten.
    let (offset, safe_power) = if quirk == Some(Quirk::Origin) {
        (0.0, 30)
    } else {
        (1e9, 130)
    };
    // A value of 1e9 that is then rescaled is rounded by 1e-7 of its column's spread.
    let tolerance = if quirk == Some(Quirk::Chance) {
        2e-2
    } else {
        1e-4
    };
    let config = Config {
        cases: Config::default().cases / 8,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&(any::<u64>(), units(offset)), |(seed, units)| {
        for shape in [
            Plain,
            DuplicateColumn,
            ConstantColumn,
            AllConstant,
            MoreColumnsThanRows,
            OneRow,
            OneOutcome,
            ZeroWeights,
        ] {
            let table = Table { task, shape, seed };
            let expected = answer(learner, &table.draw(&ORDINARY));
            let found = answer(learner, &table.draw(&units));
            check_known_answer(learner, table, quirk, &expected);
            let is_excused = units.iter().any(|unit| unit.1.abs() > safe_power)
                && found.as_ref().is_err_and(|error| {
                    matches!(
                        error.cause(),
                        Error::Magnitude { .. } | Error::Overflow { .. }
                    )
                });
            prop_assert!(
                is_excused || agree(&found, &expected, tolerance),
                "{shape:?}: {found:?} is not {expected:?}"
            );
        }
        // A response in such units, or columns past all of them, need only give finite numbers or an error.
        let (data, queries) = Table {
            task,
            shape: Plain,
            seed,
        }
        .draw(&ORDINARY);
        let y: Vec<f64> = data
            .y()
            .unwrap()
            .iter()
            .map(|y| (y + units[0].0) * 10_f64.powi(units[0].1))
            .collect();
        let _ = answer(learner, &(data.with_response(&y).unwrap(), queries));
        let _ = answer(
            learner,
            &Table {
                task,
                shape: Plain,
                seed,
            }
            .draw(&[(0.0, 300), (0.0, -300), (0.0, 0), (0.0, 0)]),
        );
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
