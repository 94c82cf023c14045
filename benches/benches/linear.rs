//! The linear models at tall, square and wide shapes.

use std::hint::black_box;

use criterion::Criterion;
use outsample::prelude::*;
use outsample::risk::authoring::kernels::{LeastSquares, Moments};
use outsample_benches::regression;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    least_squares(&mut criterion);
    tuning(&mut criterion);
    criterion.final_summary();
}

fn least_squares(criterion: &mut Criterion) {
    let data = regression(200_000, 50);
    let sample = data.regression_sample().unwrap();
    let model = Ols::default().fit(&data).unwrap();
    let mut group = criterion.benchmark_group("least squares, 200000 × 50");
    group.bench_function("moments", |bencher| {
        bencher.iter(|| Moments::of(sample).unwrap())
    });
    group.bench_function("fit", |bencher| {
        bencher.iter(|| Ols::default().fit(&data).unwrap())
    });
    group.bench_function("fit by QR", |bencher| {
        bencher.iter(|| LeastSquares::from_rows(sample, true).unwrap())
    });
    group.bench_function("predict", |bencher| {
        bencher.iter(|| model.predict(data.x()).unwrap())
    });
    group.bench_function("predict one row", |bencher| {
        bencher.iter(|| model.predict_row(black_box(&[0.5; 50])).unwrap())
    });
}

fn tuning(criterion: &mut Criterion) {
    for (rows, columns) in [(50_000, 100), (1000, 400), (200, 2000)] {
        let data = regression(rows, columns);
        let folds = KFold::new(10);
        let mut group = criterion.benchmark_group(format!("10-fold tuning, {rows} × {columns}"));
        let learners = [
            ("ridge", AnyLearner::new(Ridge::default())),
            ("lasso", AnyLearner::new(Lasso::default())),
            ("elastic net", AnyLearner::new(ElasticNet::default())),
            ("pcr", AnyLearner::new(Pcr::default())),
        ];
        for (name, learner) in learners {
            let tuned = learner.tuned(folds);
            group.bench_function(name, |bencher| bencher.iter(|| tuned.fit(&data).unwrap()));
        }
    }
}
