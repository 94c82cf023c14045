//! What fits and predictions allocate. The count is for the whole process, so there is only one test.

use outsample::prelude::*;
use outsample_benches::{classification, regression};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The result of `work`, and the most bytes that it held at once.
fn measure<T>(work: impl FnOnce() -> T) -> (T, usize) {
    HEAP.reset_peak_usage();
    let before = HEAP.peak_usage();
    (work(), HEAP.peak_usage() - before)
}

#[test]
fn one_row_takes_no_memory_and_a_fit_takes_under_half_the_data() {
    let numbers = regression(300, 50);
    let classes = classification(300, 50);
    // A pool of this thread alone leaves no other to allocate meanwhile.
    let alone = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    alone.install(|| {
        let linear = Ols::default().fit(&numbers).unwrap();
        let logistic = Logistic::default()
            .ridge()
            .lambda(1.0)
            .fit(&classes)
            .unwrap();
        let tree = Tree::default().unpruned().fit(&classes).unwrap();
        let expected = [
            linear.predict(numbers.x()).unwrap(),
            logistic
                .forecast(numbers.x())
                .unwrap()
                .probabilities
                .unwrap()
                .column(1)
                .to_vec(),
            tree.predict(numbers.x()).unwrap(),
        ];
        for (at, row) in numbers.x().row_iter().enumerate() {
            let row: Vec<f64> = row.iter().copied().collect();
            let found = measure(|| {
                [
                    linear.predict_row(&row),
                    logistic.mean_of_row(&row),
                    tree.predict_row(&row),
                ]
            });
            assert_eq!(found, (expected.each_ref().map(|values| Ok(values[at])), 0));
        }
        assert!(
            tree.predict_row(&[1.0]).is_err() && logistic.mean_of_row(&[f64::NAN; 50]).is_err()
        );
    });

    let numbers = regression(100_000, 50);
    let classes = classification(100_000, 50);
    let folds = KFold::new(10);
    let pair = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    let fits = [
        (
            "least squares",
            &numbers,
            AnyLearner::new(Ols::default().robust(Robust::Hc3)),
        ),
        (
            "ridge",
            &numbers,
            AnyLearner::new(Ridge::default().tuned(folds)),
        ),
        (
            "lasso",
            &numbers,
            AnyLearner::new(Lasso::default().tuned(folds)),
        ),
        (
            "PCR",
            &numbers,
            AnyLearner::new(Pcr::default().tuned(folds)),
        ),
        ("logistic", &classes, AnyLearner::new(Logistic::default())),
        (
            "lasso-logistic",
            &classes,
            AnyLearner::new(
                Logistic::default()
                    .lasso()
                    .lambda_grid([3e4, 2e4])
                    .tuned(folds),
            ),
        ),
    ];
    for (name, data, learner) in fits {
        let (_, bytes) = measure(|| pair.install(|| learner.fit(data).unwrap()));
        let share = bytes as f64 / (8 * data.nrows() * data.ncols()) as f64;
        println!("{name}: {share:.2}");
        assert!(share < 0.5, "{name} takes {share} of the data");
    }
}
