//! One Rust peer on one job: `peers LIBRARY METHOD FOLDER`. It prints the seconds and the test loss.
//!
//! Neither library gives standard errors or scales its columns, and neither is charged for that.

use std::path::Path;
use std::time::Instant;

use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, Array2};
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::linear_regression::{
    LinearRegression, LinearRegressionParameters, LinearRegressionSolverName,
};
use smartcore::linear::logistic_regression::LogisticRegression;
use smartcore::neighbors::knn_classifier::{KNNClassifier, KNNClassifierParameters};
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

struct Half {
    x: Array2<f64>,
    y: Vec<f64>,
}

fn read(folder: &Path, half: &str) -> Outcome<Half> {
    let width: usize = std::fs::read_to_string(folder.join("columns"))?
        .trim()
        .parse()?;
    let bytes = std::fs::read(folder.join(format!("{half}.f64")))?;
    let cells: Vec<f64> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&cell| f64::from_ne_bytes(cell))
        .collect();
    let rows = cells.len() / (width + 1);
    Ok(Half {
        x: Array2::from_shape_fn((rows, width), |(i, j)| cells[(j + 1) * rows + i]),
        y: cells[..rows].to_vec(),
    })
}

fn by_linfa(method: &str, train: Half, new: &Array2<f64>) -> Outcome<(Instant, Vec<f64>)> {
    let y = Array1::from(train.y);
    let width = new.ncols();
    let numbers = Dataset::new(train.x.clone(), y.clone());
    let classes = Dataset::new(train.x, y.mapv(|y| y > 0.5));
    let as_numbers =
        |classes: Array1<bool>| classes.iter().map(|&class| f64::from(class)).collect();
    let started = Instant::now();
    let predicted = match method {
        "ols" => linfa_linear::LinearRegression::new()
            .fit(&numbers)?
            .predict(new)
            .to_vec(),
        "logistic" => as_numbers(
            linfa_logistic::LogisticRegression::new()
                .alpha(0.0)
                .fit(&classes)?
                .predict(new),
        ),
        "tree" => as_numbers(
            linfa_trees::DecisionTree::params()
                .min_weight_leaf(20.0)
                .fit(&classes)?
                .predict(new),
        ),
        "svm" => {
            let machine = linfa_svm::Svm::<f64, bool>::params()
                .pos_neg_weights(1.0, 1.0)
                .eps(1e-3);
            as_numbers(
                machine
                    .gaussian_kernel(width as f64)
                    .fit(&classes)?
                    .predict(new),
            )
        }
        _ => return Err(format!("linfa has no entry for {method}").into()),
    };
    Ok((started, predicted))
}

fn by_smartcore(method: &str, train: Half, new: &Array2<f64>) -> Outcome<(Instant, Vec<f64>)> {
    let dense = |x: &Array2<f64>| {
        DenseMatrix::new(x.nrows(), x.ncols(), x.t().iter().copied().collect(), true)
    };
    let (x, new, classes): (_, _, Vec<u32>) = (
        dense(&train.x)?,
        dense(new)?,
        train.y.iter().map(|&y| y as u32).collect(),
    );
    let started = Instant::now();
    let predicted = match method {
        "ols" => {
            let by_qr =
                LinearRegressionParameters::default().with_solver(LinearRegressionSolverName::QR);
            return Ok((
                started,
                LinearRegression::fit(&x, &train.y, by_qr)?.predict(&new)?,
            ));
        }
        "logistic" => LogisticRegression::fit(&x, &classes, Default::default())?.predict(&new)?,
        "tree" => {
            let settings = DecisionTreeClassifierParameters::default().with_min_samples_leaf(20);
            DecisionTreeClassifier::fit(&x, &classes, settings)?.predict(&new)?
        }
        "forest" => {
            let settings = RandomForestClassifierParameters::default().with_n_trees(100);
            RandomForestClassifier::fit(&x, &classes, settings)?.predict(&new)?
        }
        "knn" => KNNClassifier::fit(&x, &classes, KNNClassifierParameters::default().with_k(51))?
            .predict(&new)?,
        _ => return Err(format!("smartcore has no entry for {method}").into()),
    };
    Ok((started, predicted.into_iter().map(f64::from).collect()))
}

fn main() -> Outcome<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [library, method, folder, ..] = &words[..] else {
        return Err("give LIBRARY METHOD FOLDER".into());
    };
    let train = read(Path::new(folder), "train")?;
    let test = read(Path::new(folder), "test")?;
    let peer = if library == "linfa" {
        by_linfa
    } else {
        by_smartcore
    };
    let (started, predicted) = peer(method, train, &test.x)?;
    let squares: f64 = predicted
        .iter()
        .zip(&test.y)
        .map(|(predicted, y)| (predicted - y).powi(2))
        .sum();
    println!(
        "{} {}",
        started.elapsed().as_secs_f64(),
        squares / test.y.len() as f64
    );
    Ok(())
}
