//! The learners that promise to stream never hold the rows, and give what they give in memory.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use outsample::prelude::*;
use outsample::risk::Source;
use outsample::sim::Random;
use outsample::{Protocol, Reserved};
use serde_json::Value;

use crate::contract::{Task, example};

struct Batched {
    x: Matrix,
    length: usize,
    passes: Arc<AtomicUsize>,
}

impl Source for Batched {
    fn nrows(&self) -> usize {
        self.x.nrows()
    }

    fn ncols(&self) -> usize {
        self.x.ncols()
    }

    fn read(
        &self,
        visit: &mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>,
    ) -> Result<(), String> {
        self.passes.fetch_add(1, Ordering::Relaxed);
        let batch = |start: usize| {
            self.x
                .as_ref()
                .subrows(start, self.length.min(self.nrows() - start))
        };
        let _ = (0..self.nrows())
            .step_by(self.length)
            .map(batch)
            .try_for_each(visit);
        Ok(())
    }
}

/// The same data from a source, and the count of passes begun over it.
pub fn in_batches(data: &Dataset<'_>, length: usize) -> (Dataset<'static>, Arc<AtomicUsize>) {
    let passes = Arc::new(AtomicUsize::new(0));
    let source = Batched {
        x: Matrix::from_view(data.x()),
        length,
        passes: Arc::clone(&passes),
    };
    let mut streamed =
        Dataset::streamed(Schema::clone(data.schema()), source, data.y().ok()).unwrap();
    streamed = data
        .folds()
        .into_iter()
        .try_fold(streamed, Dataset::with_folds)
        .unwrap();
    streamed = data
        .weights()
        .into_iter()
        .try_fold(streamed, Dataset::with_counts)
        .unwrap();
    passes.store(0, Ordering::Relaxed);
    (streamed, passes)
}

#[track_caller]
pub fn assert_same_numbers(found: &Value, expected: &Value, tolerance: f64) {
    match (found, expected) {
        (Value::Number(a), Value::Number(b)) => {
            let a = a.as_f64().unwrap();
            let b = b.as_f64().unwrap();
            assert!(
                (a - b).abs() <= tolerance * (1.0 + b.abs()),
                "{a} is not {b}"
            );
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter()
                .zip(b)
                .for_each(|(a, b)| assert_same_numbers(a, b, tolerance));
        }
        (Value::Object(a), Value::Object(b)) if a.keys().eq(b.keys()) => {
            a.values()
                .zip(b.values())
                .for_each(|(a, b)| assert_same_numbers(a, b, tolerance));
        }
        _ => assert_eq!(found, expected),
    }
}

/// With a far-off column, a copy of a column, a constant, and counts.
pub fn awkward(task: Task) -> Dataset<'static> {
    let data = example(task);
    let x = Matrix::from_fn(data.nrows(), 6, |i, j| {
        [0.0, 1e3, 0.0, 0.0, 0.0, 7.0][j] + f64::from(j < 5) * data.x()[(i, j % 4)]
    });
    let schema = data
        .schema()
        .with_terms((0..6).map(|j| Term::numeric(format!("x{j}"))).collect());
    let counts: Vec<f64> = (0..data.nrows())
        .map(|row| (row % 7).min(3) as f64)
        .collect();
    let rebuilt = Dataset::from_schema(schema, x, data.y().ok()).unwrap();
    rebuilt
        .with_counts(&counts)
        .unwrap()
        .with_folds(data.folds().unwrap())
        .unwrap()
}

#[test]
fn the_whole_protocol_streams() {
    let learners = [
        (
            Task::Regression,
            AnyLearner::new(Ols::default().robust(Robust::Hc1)),
        ),
        (Task::Regression, AnyLearner::new(Ridge::default())),
        (
            Task::Regression,
            AnyLearner::new(Expand::default().degree(2).then(ElasticNet::default())),
        ),
        (Task::Regression, AnyLearner::new(Pcr::default())),
        (
            Task::Regression,
            AnyLearner::new(Search::new(Ols::default())),
        ),
        (Task::ThreeClasses, AnyLearner::new(Lda::default())),
        (Task::TwoClasses, AnyLearner::new(Logistic::default())),
        (Task::Counts, AnyLearner::new(Poisson::default())),
    ];
    for (task, learner) in learners {
        let held = awkward(task);
        let protocol = Protocol {
            nested: true,
            ..Protocol::default()
        };
        let results = |data: &Dataset<'_>| {
            let plan = protocol
                .plan(&learner, data, Reserved::Fraction(0.2))
                .unwrap();
            let assessment = protocol.assess_on(&learner, &plan).unwrap();
            assert_eq!(plan.training.is_streamed(), data.is_streamed());
            let estimates: Vec<_> = assessment
                .summary
                .coefficients
                .iter()
                .map(|row| row.estimate)
                .collect();
            let diagnostics: Vec<_> = assessment
                .diagnostics
                .iter()
                .map(|statistic| statistic.value)
                .collect();
            serde_json::json!([
                estimates,
                diagnostics,
                assessment.train,
                assessment.test,
                assessment.cv.unwrap().scores.loss()
            ])
        };
        let (streamed, _) = in_batches(&held, 17);
        assert_same_numbers(&results(&streamed), &results(&held), 1e-7);
        assert!(streamed.is_streamed());
    }
}

#[test]
fn tuning_takes_one_pass_and_logistic_regression_one_a_step() {
    let (data, passes) = in_batches(&example(Task::Regression), 17);
    Lasso::default().tuned(GivenFolds).fit(&data).unwrap();
    assert_eq!(passes.load(Ordering::Relaxed), 1);

    Lasso::default()
        .tuned(GivenFolds)
        .metric(Metric::Mae)
        .fit(&data)
        .unwrap();
    assert_eq!(
        passes.swap(0, Ordering::Relaxed),
        1 + 2 + 2 * 4,
        "the grid, the refit, and two for each fold"
    );
    Search::new(Ols::default())
        .criterion(Criterion::cross_validation(GivenFolds))
        .fit(&data)
        .unwrap();
    assert_eq!(passes.load(Ordering::Relaxed), 4);

    let (data, passes) = in_batches(&example(Task::TwoClasses), 17);
    let statistics = Logistic::default().fit(&data).unwrap().summary().statistics;
    let steps = statistics
        .iter()
        .find(|statistic| statistic.name == "iterations")
        .unwrap()
        .value
        .unwrap();
    assert_eq!(
        passes.load(Ordering::Relaxed),
        steps as usize + 1,
        "the last is for the columns' own means"
    );
}

#[test]
fn a_warm_start_from_a_thin_sample_leads_to_the_same_optimum() {
    let mut random = Random::new(0, 0);
    let x = random.normal_matrix(33_000, 16);
    let labels: Vec<bool> = (0..x.nrows())
        .map(|i| x[(i, 0)] - x[(i, 5)] + 2.0 * random.normal() > 0.5)
        .collect();
    let data = Dataset::classified(&x, &labels).unwrap();
    for rows in [data.clone(), in_batches(&data, 5000).0] {
        // At the optimum, the residuals are orthogonal to every column.
        let fitted = Logistic::default()
            .fit(&rows)
            .unwrap()
            .forecast(x.as_ref())
            .unwrap();
        let score = |j: usize| {
            (0..x.nrows())
                .map(|i| x[(i, j)] * (f64::from(labels[i]) - fitted.probability(i, 1)))
                .sum::<f64>()
        };
        assert!((0..16).all(|j| score(j).abs() < 1e-8));
    }
}

#[test]
fn a_bad_value_in_a_late_batch_is_named() {
    let x = Matrix::from_fn(
        60,
        1,
        |row, _| if row == 50 { f64::NAN } else { row as f64 },
    );
    let source = Batched {
        x,
        length: 20,
        passes: Arc::default(),
    };
    let data = Dataset::streamed(
        Schema::new(vec![Term::numeric("size")]),
        source,
        Some(&[1.0; 60]),
    )
    .unwrap();
    for error in [
        Ols::default().fit(&data).unwrap_err(),
        Tree::default().unpruned().fit(&data).unwrap_err(),
    ] {
        assert!(
            error.to_string().contains("row 50 of `size` is NaN"),
            "{error}"
        );
    }
}

#[test]
fn rows_that_cannot_be_read_are_an_error_and_never_an_empty_matrix() {
    struct Gone;

    impl Source for Gone {
        fn nrows(&self) -> usize {
            50
        }

        fn ncols(&self) -> usize {
            1
        }

        fn read(
            &self,
            _: &mut dyn FnMut(MatRef<'_, f64>) -> ControlFlow<()>,
        ) -> Result<(), String> {
            Err("the disk is gone".to_owned())
        }
    }

    let y: Vec<f64> = (0..50).map(f64::from).collect();
    let schema = Schema::clone(Dataset::new(Matrix::zeros(50, 1), &y).unwrap().schema());
    let data = Dataset::streamed(schema, Gone, Some(&y)).unwrap();
    let errors = [
        data.try_x().err(),
        Ols::default().fit(&data).err(),
        Knn::default().neighbors(3).fit(&data).err(),
    ];
    for error in errors {
        assert!(error.unwrap().to_string().contains("the disk is gone"));
    }
}
