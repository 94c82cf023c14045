//! The named checks that every learner must pass.

use outsample::prelude::*;
use outsample::risk::Forecast;
use outsample::sim::Random;
use serde_json::Value;

const ROWS: usize = 90;
const COLUMNS: usize = 4;

#[derive(Clone, Copy)]
pub enum Task {
    Regression,
    Counts,
    TwoClasses,
    ThreeClasses,
}

pub fn example(task: Task) -> Dataset<'static> {
    let mut random = Random::new(0, 0);
    let x = random.normal_matrix(ROWS, COLUMNS);
    let y: Vec<f64> = (0..ROWS).map(|i| x[(i, 0)] - 0.5 * x[(i, 1)] + 0.8 * random.normal()).collect();
    let labels = |cuts: &[f64]| y.iter().map(|y| cuts.partition_point(|cut| cut < y)).collect::<Vec<_>>();
    let data = match task {
        Task::Regression => Dataset::new(x, &y),
        Task::Counts => Dataset::new(x, &y.iter().map(|y| (0.5 * y + 1.0).exp().floor()).collect::<Vec<_>>()),
        Task::TwoClasses => Dataset::classified(x, &labels(&[0.2])),
        Task::ThreeClasses => Dataset::classified(x, &labels(&[-0.6, 0.6])),
    };
    data.unwrap().with_folds(&(0..ROWS).map(|row| row % 4).collect::<Vec<_>>()).unwrap()
}

/// For a learner whose fit is fixed by its rows, whatever their order.
pub fn honours_contract(learner: &AnyLearner, task: Task) {
    honours_contract_by_chance(learner, task);
    let data = example(task);
    ignores_row_order(learner, &data, &learner.fit(&data).unwrap().forecast(data.x()).unwrap());
    treats_counts_as_copies(learner, &data);
}

/// For a learner that draws rows at random, or whose optimum is local or loose, so that their order can show.
pub fn honours_contract_by_chance(learner: &AnyLearner, task: Task) {
    let data = example(task);
    let model = learner.fit(&data).unwrap();
    let forecast = model.forecast(data.x()).unwrap();
    learns_something(&model, &data);
    repeats_its_bits_at_any_thread_count(learner, &data, &model);
    predicts_a_row_the_same_in_any_batch(&model, &data, &forecast);
    ignores_rows_without_weight(learner, &data);
    holds_out_as_a_plain_refit_would(learner, &data);
    fits_streamed_rows_as_it_fits_held_ones(learner, &data, &forecast);
    refuses_bad_rows_at_predict(&model, &data);
    survives_awkward_training_rows(learner, &data);
    saves_and_loads(&model, &data, &forecast);
}

/// All the numbers in a forecast.
fn numbers(forecast: &Forecast) -> Vec<f64> {
    forecast.values.iter().chain(forecast.probabilities.iter().flat_map(Matrix::values)).copied().collect()
}

#[track_caller]
fn assert_alike(found: &Forecast, expected: &Forecast, claim: &str) {
    let (found, expected) = (numbers(found), numbers(expected));
    assert!(found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6), "{claim}");
}

fn fits_streamed_rows_as_it_fits_held_ones(learner: &AnyLearner, data: &Dataset<'_>, expected: &Forecast) {
    let streamed = || crate::streaming::in_batches(data, 23).0;
    assert_alike(
        &learner.fit(&streamed()).unwrap().forecast_for(&streamed()).unwrap(),
        expected,
        "streaming changes the fit",
    );
}

fn learns_something(model: &AnyModel, data: &Dataset<'_>) {
    let baseline = match data.class_weights() {
        Ok(weights) => 1.0 - weights.into_iter().fold(0.0, f64::max) / ROWS as f64,
        Err(_) => data.y().unwrap().iter().map(|y| (y - data.response_mean().unwrap()).powi(2) / ROWS as f64).sum(),
    };
    assert!(evaluate(model, data, data).unwrap().loss() < baseline, "no better than a constant");
    assert_eq!(model.schema(), &**data.schema());
    assert!(model.to_string().starts_with(&model.summary().title) && !model.to_string().contains("NaN"));
}

fn repeats_its_bits_at_any_thread_count(learner: &AnyLearner, data: &Dataset<'_>, model: &AnyModel) {
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(&pool.install(|| learner.fit(data)).unwrap(), model, "{threads} threads changed the model");
    }
}

fn predicts_a_row_the_same_in_any_batch(model: &AnyModel, data: &Dataset<'_>, forecast: &Forecast) {
    let x = Matrix::from_view(data.x());
    for row in [0, 41, ROWS - 1] {
        let alone = model.forecast(MatRef::from_row_major_slice(&x.row(row), 1, COLUMNS)).unwrap();
        assert_eq!(alone.values, [forecast.values[row]], "row {row} depends on its batch");
        assert_eq!(alone.probabilities.map(|p| p.row(0)), forecast.probabilities.as_ref().map(|p| p.row(row)));
    }
    assert!(model.predict(Matrix::zeros(0, COLUMNS).as_ref()).unwrap().is_empty());
}

fn ignores_row_order(learner: &AnyLearner, data: &Dataset<'_>, forecast: &Forecast) {
    let reversed = data.select(&(0..ROWS).rev().collect::<Vec<_>>());
    assert_alike(&learner.fit(&reversed).unwrap().forecast(data.x()).unwrap(), forecast, "row order changed the fit");
}

fn treats_counts_as_copies(learner: &AnyLearner, data: &Dataset<'_>) {
    let counts: Vec<f64> = (0..ROWS).map(|row| (row % 3) as f64).collect();
    let copies: Vec<usize> = (0..ROWS).flat_map(|row| vec![row; row % 3]).collect();
    let forecast = |training: &Dataset<'_>| learner.fit(training).unwrap().forecast(data.x()).unwrap();
    assert_alike(
        &forecast(&data.clone().with_counts(&counts).unwrap()),
        &forecast(&data.select(&copies)),
        "counts are not copies",
    );
}

fn ignores_rows_without_weight(learner: &AnyLearner, data: &Dataset<'_>) {
    let weights: Vec<f64> = (0..ROWS).map(|row| (row % 5) as f64).collect();
    let forecast = |shift: f64| {
        let x = Matrix::from_fn(ROWS, COLUMNS, |i, j| data.x()[(i, j)] + shift * f64::from(weights[i] == 0.0));
        let moved = Dataset::from_schema(Schema::clone(data.schema()), x, Some(data.y().unwrap())).unwrap();
        let training = moved.with_folds(data.folds().unwrap()).unwrap().with_weights(&weights).unwrap();
        learner.fit(&training).unwrap().forecast(data.x()).unwrap()
    };
    assert_alike(&forecast(0.7), &forecast(0.0), "a row without weight changed the fit");
}

fn holds_out_as_a_plain_refit_would(learner: &AnyLearner, data: &Dataset<'_>) {
    let splits = GivenFolds.split(data).unwrap();
    for (split, held_out) in splits.iter().zip(learner.held_out(data, &splits).unwrap()) {
        let refit = learner.fit(&data.select(&split.train_rows())).unwrap();
        assert_alike(&held_out, &refit.forecast(data.select(&split.test_rows()).x()).unwrap(), "the fast path differs");
    }
}

fn refuses_bad_rows_at_predict(model: &AnyModel, data: &Dataset<'_>) {
    for bad in [f64::INFINITY, f64::NAN].into_iter().filter(|bad| !(bad.is_nan() && model.imputes())) {
        let mut x = Matrix::from_view(data.x());
        x[(5, 1)] = bad;
        assert!(matches!(model.predict(x.as_ref()), Err(Error::NonFinite { row: 5, column, .. }) if column == "x1"));
    }
    assert!(matches!(model.predict(data.x().subcols(0, 2)), Err(Error::Shape { expected: COLUMNS, found: 2, .. })));
    if let Ok(extreme) = model.forecast(Matrix::from_fn(2, COLUMNS, |i, _| [f64::MAX, f64::MIN][i]).as_ref()) {
        assert!(numbers(&extreme).iter().all(|value| value.is_finite()), "an extreme row gave NaN or infinity");
    }
}

/// Each gives finite predictions or a typed error, and never a panic.
fn survives_awkward_training_rows(learner: &AnyLearner, data: &Dataset<'_>) {
    assert!(learner.fit(&data.select(&[])).is_err(), "fitted to no rows");
    let reshaped = |entry: &dyn Fn(usize, usize) -> f64| {
        let x = Matrix::from_fn(ROWS, COLUMNS, entry);
        let rebuilt = Dataset::from_schema(Schema::clone(data.schema()), x, Some(data.y().unwrap())).unwrap();
        rebuilt.with_folds(data.folds().unwrap()).unwrap()
    };
    let awkward = [
        data.select(&[0]),
        data.select(&[0, 1, 2]),
        data.select(&[7; 12]),
        reshaped(&|_, _| 3.0),
        reshaped(&|i, j| data.x()[(i, j / 2)]),
        reshaped(&|i, j| data.x()[(i, j)] * [1e150, 1e-150, 1.0, 1e9][j]),
        reshaped(&|i, j| data.x()[(i, j)] * 1e300),
    ];
    for training in awkward {
        if let Ok(model) = learner.fit(&training) {
            assert!(numbers(&model.forecast(training.x()).unwrap()).iter().all(|value| value.is_finite()));
            assert!(!model.to_string().contains("NaN") && model.to_json().is_ok(), "{model}");
        }
    }
}

fn saves_and_loads(model: &AnyModel, data: &Dataset<'_>, forecast: &Forecast) {
    let json = model.to_json().unwrap();
    let loaded = AnyModel::from_json(json.as_bytes()).unwrap();
    assert_eq!((&loaded, &loaded.forecast(data.x()).unwrap()), (model, forecast));

    // However a file is damaged, it fails to load or else works without a panic.
    let original: Value = serde_json::from_str(&json).unwrap();
    let mut places = Vec::new();
    collect_places(&original["model"], "/model".to_owned(), &mut places);
    for place in places {
        let mut damaged = original.clone();
        match damaged.pointer_mut(&place).unwrap() {
            Value::Array(items) => drop(items.pop()),
            number => *number = Value::from(1_000_003),
        }
        if let Ok(model) = AnyModel::from_json(damaged.to_string().as_bytes()) {
            let _ = (model.forecast(data.x()), model.to_string());
        }
    }
}

/// The JSON pointers of each list and whole number, looking into only the ends of a list.
fn collect_places(value: &Value, place: String, places: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| collect_places(field, format!("{place}/{key}"), places))
        }
        Value::Array(items) => {
            let ends = items.iter().enumerate().filter(|&(at, _)| at == 0 || at + 1 == items.len());
            ends.for_each(|(at, item)| collect_places(item, format!("{place}/{at}"), places));
            places.push(place);
        }
        Value::Number(number) if number.is_u64() => places.push(place),
        _ => {}
    }
}
