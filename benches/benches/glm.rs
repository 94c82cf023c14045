//! Generalised linear models, by maximum likelihood and along a penalised path.

use criterion::Criterion;
use outsample::prelude::*;
use outsample_benches::classification;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let tall = classification(200_000, 50);
    let square = classification(5000, 100);
    let wide = classification(200, 2000);
    let lasso = Logistic::default().lasso().tuned(KFold::new(10));
    let cases = [
        (
            "logistic, 200000 × 50",
            &tall,
            AnyLearner::new(Logistic::default()),
        ),
        (
            "probit, 200000 × 50",
            &tall,
            AnyLearner::new(Probit::default()),
        ),
        (
            "Firth, 5000 × 100",
            &square,
            AnyLearner::new(Logistic::default().firth(true)),
        ),
        (
            "tuned lasso, 5000 × 100",
            &square,
            AnyLearner::new(lasso.clone()),
        ),
        ("tuned lasso, 200 × 2000", &wide, AnyLearner::new(lasso)),
    ];
    for (name, data, learner) in cases {
        criterion.bench_function(name, |bencher| bencher.iter(|| learner.fit(data).unwrap()));
    }
    criterion.final_summary();
}
