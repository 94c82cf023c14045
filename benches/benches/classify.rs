//! Each classifier's fit, and its forecast of as many rows.

use criterion::Criterion;
use outsample::prelude::*;
use outsample_benches::classification;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let cases = [
        ("LDA", (100_000, 50), AnyLearner::new(Lda::default())),
        ("QDA", (100_000, 50), AnyLearner::new(Qda::default())),
        (
            "kernel Fisher",
            (1000, 20),
            AnyLearner::new(KernelFisher::default().shrinkage(1.0)),
        ),
        (
            "naive Bayes",
            (100_000, 50),
            AnyLearner::new(NaiveBayes::default()),
        ),
        (
            "tree",
            (100_000, 20),
            AnyLearner::new(Tree::default().min_leaf(20).unpruned()),
        ),
        (
            "forest",
            (20_000, 20),
            AnyLearner::new(Forest::default().trees(50)),
        ),
        (
            "AdaBoost",
            (20_000, 20),
            AnyLearner::new(AdaBoost::default()),
        ),
        (
            "boosting",
            (100_000, 20),
            AnyLearner::new(Boosting::default().rounds(100)),
        ),
        (
            "RBF SVM",
            (10_000, 20),
            AnyLearner::new(Svm::default().cost(1.0)),
        ),
        (
            "linear SVM",
            (100_000, 20),
            AnyLearner::new(Svm::default().kernel(Kernel::Linear).cost(1.0)),
        ),
        (
            "kNN",
            (50_000, 5),
            AnyLearner::new(Knn::default().neighbors(25)),
        ),
        (
            "kNN",
            (10_000, 50),
            AnyLearner::new(Knn::default().neighbors(25)),
        ),
        (
            "network",
            (5000, 20),
            AnyLearner::new(Network::default().hidden(8)),
        ),
    ];
    for (name, (rows, columns), learner) in cases {
        let data = classification(rows, columns);
        let mut group = criterion.benchmark_group(format!("{name}, {rows} × {columns}"));
        group.bench_function("fit", |bencher| {
            bencher.iter(|| learner.fit(&data).unwrap())
        });
        let model = std::cell::LazyCell::new(|| learner.fit(&data).unwrap());
        group.bench_function("forecast", |bencher| {
            bencher.iter(|| model.forecast(data.x()).unwrap())
        });
    }
    criterion.final_summary();
}
