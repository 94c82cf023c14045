//! The named checks that every learner must pass.

use ndarray::{Array2, s};
use outsample::prelude::*;
use outsample::risk::Forecast;
use outsample::sim::Random;

const ROWS: usize = 90;
const COLUMNS: usize = 4;

#[derive(Clone, Copy)]
pub enum Task {
    Regression,
    Counts,
    TwoClasses,
    ThreeClasses,
}

impl Task {
    /// The rows, in four folds, with a response of this kind that rises with `signal`.
    pub fn dataset(self, x: Matrix, signal: &[f64]) -> Dataset<'static> {
        let cut = |cuts: &[f64]| -> (Vec<f64>, usize) {
            (
                signal
                    .iter()
                    .map(|y| cuts.partition_point(|cut| cut < y) as f64)
                    .collect(),
                cuts.len() + 1,
            )
        };
        let (y, classes) = match self {
            Self::Regression => (signal.to_vec(), 0),
            Self::Counts => (
                signal
                    .iter()
                    .map(|y| (0.5 * y + 1.0).exp().floor())
                    .collect(),
                0,
            ),
            Self::TwoClasses => cut(&[0.2]),
            Self::ThreeClasses => cut(&[-0.6, 0.6]),
        };
        let terms = (0..x.ncols())
            .map(|j| Term::numeric(format!("x{j}")))
            .collect();
        let schema =
            Schema::new(terms).with_classes((0..classes).map(|class| class.to_string()).collect());
        let folds: Vec<usize> = (0..y.len()).map(|row| row % 4).collect();
        Dataset::from_schema(schema, x, Some(&y))
            .unwrap()
            .with_folds(&folds)
            .unwrap()
    }
}

pub fn example(task: Task) -> Dataset<'static> {
    let mut random = Random::new(0, 0);
    let x = random.normal_matrix(ROWS, COLUMNS);
    let y: Vec<f64> = (0..ROWS)
        .map(|i| x[(i, 0)] - 0.5 * x[(i, 1)] + 0.8 * random.normal())
        .collect();
    task.dataset(x, &y)
}

/// What a learner is excused from.
#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// It draws at random, or its optimum is local or loose, so the order of the rows can show.
    Chance,
    /// It depends on where each column's zero is, as powers do, and a fit without an intercept.
    Origin,
    /// It ignores the columns.
    Featureless,
}

pub fn honours_contract(learner: &AnyLearner, task: Task, quirk: Option<Quirk>) {
    let data = example(task);
    let model = learner.fit(&data).unwrap();
    let forecast = model.forecast(data.x()).unwrap();
    assert_eq!(
        model.forecast_for(&data).unwrap(),
        forecast,
        "a dataset is forecast otherwise than its matrix"
    );
    if quirk != Some(Quirk::Featureless) {
        learns_something(&model, &data);
    }
    repeats_its_bits_at_any_thread_count(learner, &data, &model);
    predicts_a_row_the_same_in_any_batch(&model, &data, &forecast);
    ignores_the_layout_in_memory(learner, &data, &forecast);
    ignores_rows_without_weight(learner, &data);
    holds_out_as_a_plain_refit_would(learner, &data);
    fits_streamed_rows_as_it_fits_held_ones(learner, &data, &forecast);
    refuses_bad_rows_at_predict(&model, &data);
    saves_and_loads(&model, &data, &forecast);
    keeps_a_column_for_an_absent_class(learner, &data);
    assert!(learner.fit(&data.select(&[])).is_err(), "fitted to no rows");
    if quirk != Some(Quirk::Chance) {
        ignores_row_order(learner, &data, &forecast);
        treats_counts_as_copies(learner, &data);
    }
}

/// All the numbers in a forecast.
pub fn numbers(forecast: &Forecast) -> Vec<f64> {
    forecast
        .values
        .iter()
        .chain(forecast.probabilities.iter().flat_map(Matrix::values))
        .copied()
        .collect()
}

#[track_caller]
fn assert_alike(found: &Forecast, expected: &Forecast, claim: &str) {
    let found = numbers(found);
    let expected = numbers(expected);
    assert!(
        found.len() == expected.len()
            && found
                .iter()
                .zip(&expected)
                .all(|(a, b)| (a - b).abs() < 1e-6),
        "{claim}"
    );
}

fn fits_streamed_rows_as_it_fits_held_ones(
    learner: &AnyLearner,
    data: &Dataset<'_>,
    expected: &Forecast,
) {
    let streamed = || crate::streaming::in_batches(data, 23).0;
    assert_alike(
        &learner
            .fit(&streamed())
            .unwrap()
            .forecast_for(&streamed())
            .unwrap(),
        expected,
        "streaming changes the fit",
    );
}

fn learns_something(model: &AnyModel, data: &Dataset<'_>) {
    let baseline = match data.class_weights() {
        Ok(weights) => 1.0 - weights.into_iter().fold(0.0, f64::max) / ROWS as f64,
        Err(_) => data
            .y()
            .unwrap()
            .iter()
            .map(|y| (y - data.response_mean().unwrap()).powi(2) / ROWS as f64)
            .sum(),
    };
    assert!(
        evaluate(model, data, data).unwrap().loss() < baseline,
        "no better than a constant"
    );
    assert_eq!(model.schema(), &**data.schema());
    assert!(
        model.to_string().starts_with(&model.summary().title) && !model.to_string().contains("NaN")
    );
}

fn repeats_its_bits_at_any_thread_count(
    learner: &AnyLearner,
    data: &Dataset<'_>,
    model: &AnyModel,
) {
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        assert_eq!(
            &pool.install(|| learner.fit(data)).unwrap(),
            model,
            "{threads} threads changed the model"
        );
    }
}

fn predicts_a_row_the_same_in_any_batch(model: &AnyModel, data: &Dataset<'_>, forecast: &Forecast) {
    let x = Matrix::from_view(data.x());
    for row in [0, 41, ROWS - 1] {
        let alone = model
            .forecast(MatRef::from_row_major_slice(&x.row(row), 1, COLUMNS))
            .unwrap();
        assert_eq!(
            alone.values,
            [forecast.values[row]],
            "row {row} depends on its batch"
        );
        assert_eq!(
            alone.probabilities.map(|p| p.row(0)),
            forecast.probabilities.as_ref().map(|p| p.row(row))
        );
    }
    assert!(
        model
            .predict(Matrix::zeros(0, COLUMNS).as_ref())
            .unwrap()
            .is_empty()
    );
}

fn ignores_row_order(learner: &AnyLearner, data: &Dataset<'_>, forecast: &Forecast) {
    let reversed = data.select(&(0..ROWS).rev().collect::<Vec<_>>());
    assert_alike(
        &learner.fit(&reversed).unwrap().forecast(data.x()).unwrap(),
        forecast,
        "row order changed the fit",
    );
}

fn treats_counts_as_copies(learner: &AnyLearner, data: &Dataset<'_>) {
    let counts: Vec<f64> = (0..ROWS).map(|row| (row % 3) as f64).collect();
    let copies: Vec<usize> = (0..ROWS).flat_map(|row| vec![row; row % 3]).collect();
    let forecast =
        |training: &Dataset<'_>| learner.fit(training).unwrap().forecast(data.x()).unwrap();
    assert_alike(
        &forecast(&data.clone().with_counts(&counts).unwrap()),
        &forecast(&data.select(&copies)),
        "counts are not copies",
    );
}

fn ignores_rows_without_weight(learner: &AnyLearner, data: &Dataset<'_>) {
    let weights: Vec<f64> = (0..ROWS).map(|row| (row % 5) as f64).collect();
    let forecast = |shift: f64| {
        let x = Matrix::from_fn(ROWS, COLUMNS, |i, j| {
            data.x()[(i, j)] + shift * f64::from(weights[i] == 0.0)
        });
        let moved =
            Dataset::from_schema(Schema::clone(data.schema()), x, Some(data.y().unwrap())).unwrap();
        let training = moved
            .with_folds(data.folds().unwrap())
            .unwrap()
            .with_weights(&weights)
            .unwrap();
        learner.fit(&training).unwrap().forecast(data.x()).unwrap()
    };
    assert_alike(
        &forecast(0.7),
        &forecast(0.0),
        "a row without weight changed the fit",
    );
}

fn holds_out_as_a_plain_refit_would(learner: &AnyLearner, data: &Dataset<'_>) {
    let splits = GivenFolds.split(data).unwrap();
    for (split, held_out) in splits.iter().zip(learner.held_out(data, &splits).unwrap()) {
        let refit = learner.fit(&data.select(&split.train_rows())).unwrap();
        assert_alike(
            &held_out,
            &refit.forecast(data.select(&split.test_rows()).x()).unwrap(),
            "the fast path differs",
        );
    }
}

fn keeps_a_column_for_an_absent_class(learner: &AnyLearner, data: &Dataset<'_>) {
    if data.schema().classes().len() == 3 {
        let others: Vec<usize> = (0..ROWS)
            .filter(|&row| data.y().unwrap()[row] != 1.0)
            .collect();
        let forecast = learner
            .fit(&data.select(&others))
            .unwrap()
            .forecast(data.x())
            .unwrap();
        assert!(
            !forecast.values.contains(&1.0) && forecast.values.contains(&2.0),
            "the classes are not aligned"
        );
        assert!(
            forecast
                .probabilities
                .is_none_or(|table| table.column(1) == [0.0; ROWS]),
            "an absent class is possible"
        );
    }
}

fn refuses_bad_rows_at_predict(model: &AnyModel, data: &Dataset<'_>) {
    for bad in [f64::INFINITY, f64::NAN]
        .into_iter()
        .filter(|bad| !(bad.is_nan() && model.accepts_missing()))
    {
        let mut x = Matrix::from_view(data.x());
        x[(5, 1)] = bad;
        assert!(
            matches!(model.predict(x.as_ref()), Err(Error::NonFinite { row: 5, column, .. }) if column == "x1")
        );
    }
    assert!(matches!(
        model.predict(data.x().subcols(0, 2)),
        Err(Error::Shape {
            expected: COLUMNS,
            found: 2,
            ..
        })
    ));
    if let Ok(extreme) =
        model.forecast(Matrix::from_fn(2, COLUMNS, |i, _| [f64::MAX, f64::MIN][i]).as_ref())
    {
        assert!(
            numbers(&extreme).iter().all(|value| value.is_finite()),
            "an extreme row gave NaN or infinity"
        );
    }
}

fn ignores_the_layout_in_memory(learner: &AnyLearner, data: &Dataset<'_>, expected: &Forecast) {
    let by_rows: Vec<f64> = (0..ROWS * COLUMNS)
        .map(|at| data.x()[(at / COLUMNS, at % COLUMNS)])
        .collect();
    // Every other column of an array that is upside down: neither stride is 1.
    let spaced = Array2::from_shape_fn((ROWS, 2 * COLUMNS), |(i, j)| {
        data.x()[(ROWS - 1 - i, j / 2)]
    });
    for x in [
        view::row_major(&by_rows, COLUMNS).unwrap(),
        view::ndarray(spaced.slice(s![..;-1, ..;2])),
    ] {
        let viewed = Dataset::from_schema(Schema::clone(data.schema()), x, data.y().ok()).unwrap();
        assert_eq!(viewed.x().as_ptr(), x.as_ptr(), "the matrix was copied");
        let model = learner
            .fit(&viewed.with_folds(data.folds().unwrap()).unwrap())
            .unwrap();
        assert_alike(
            &model.forecast(x).unwrap(),
            expected,
            "the layout changed the fit",
        );
    }
}

fn saves_and_loads(model: &AnyModel, data: &Dataset<'_>, forecast: &Forecast) {
    let json = outsample::to_json(model).unwrap();
    let loaded = outsample::from_json(json.as_bytes()).unwrap();
    assert_eq!(
        (&loaded, &loaded.forecast(data.x()).unwrap()),
        (model, forecast)
    );
    crate::damage::is_refused_or_harmless(&json, data.x());
}
