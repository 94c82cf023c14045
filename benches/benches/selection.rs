//! Subset searches over least squares and logistic regression.

use criterion::Criterion as Bench;
use outsample::prelude::*;
use outsample_benches::{classification, regression};

fn main() {
    let mut bench = Bench::default().sample_size(10).configure_from_args();
    let ols = Search::new(Ols::default());
    let logistic = Search::new(Logistic::default());
    let cases = [
        (
            "best subset, 1000 × 40",
            regression(1000, 40),
            AnyLearner::new(ols.clone()),
        ),
        (
            "best subset, 1000 × 60",
            regression(1000, 60),
            AnyLearner::new(ols.clone()),
        ),
        (
            "backward, 2000 × 300",
            regression(2000, 300),
            AnyLearner::new(ols.clone().method(SearchMethod::Backward)),
        ),
        (
            "forward, 200 × 5000",
            regression(200, 5000),
            AnyLearner::new(ols.method(SearchMethod::Forward)),
        ),
        (
            "Zheng–Loh, 2000 × 300",
            regression(2000, 300),
            AnyLearner::new(ZhengLoh::default()),
        ),
        (
            "best logistic subset, 2000 × 20",
            classification(2000, 20),
            AnyLearner::new(logistic),
        ),
    ];
    for (name, data, search) in cases {
        bench.bench_function(name, |bencher| bencher.iter(|| search.fit(&data).unwrap()));
    }
    bench.final_summary();
}
