//! Eleven classifiers on a weak, curved signal, against the Bayes error that none can beat.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::{LogitModel, Random, Sample};

use crate::frame::{Check, Draws, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "classifiers",
    title: "Classifiers against the Bayes error",
    run,
};

const ROWS: usize = 3000;
const TEST_ROWS: usize = 20_000;
const BOOK_TEST_ROWS: f64 = 100_000.0;

pub fn draw(rows: usize, random: &mut Random) -> Sample {
    LogitModel::new(5, |x: &[f64]| {
        0.6 * x[0] - 0.5 * (x[1] * x[1] - 1.0) + 0.4 * x[0] * x[1]
    })
    .draw(rows, random)
}

/// Each with the book's training and test error.
fn contestants() -> [(&'static str, AnyLearner, [&'static str; 2]); 11] {
    let tree = Tree::default().unpruned();
    let quadratic = Expand::default().degree(2).interactions(true);
    [
        ("LDA", AnyLearner::new(Lda::default()), ["0.396", "0.398"]),
        (
            "logistic",
            AnyLearner::new(Logistic::default()),
            ["0.396", "0.398"],
        ),
        ("QDA", AnyLearner::new(Qda::default()), ["0.338", "0.350"]),
        (
            "quadratic logistic",
            AnyLearner::new(quadratic.then(Logistic::default())),
            ["0.338", "0.349"],
        ),
        (
            "naive Bayes",
            AnyLearner::new(NaiveBayes::default()),
            ["0.350", "0.355"],
        ),
        (
            "full tree",
            AnyLearner::new(tree.clone()),
            ["0.000", "0.427"],
        ),
        (
            "depth-4 tree",
            AnyLearner::new(tree.clone().max_depth(4)),
            ["0.336", "0.362"],
        ),
        (
            "200 bagged trees",
            AnyLearner::new(Bagging::new(tree)),
            ["0.000", "0.378"],
        ),
        (
            "200 AdaBoost stumps",
            AnyLearner::new(AdaBoost::default()),
            ["0.338", "0.356"],
        ),
        (
            "RBF SVM",
            AnyLearner::new(Svm::default().cost(1.0)),
            ["0.324", "0.355"],
        ),
        (
            "50-NN",
            AnyLearner::new(Knn::default().standardize(false).neighbors(50)),
            ["0.343", "0.363"],
        ),
    ]
}

const LDA: usize = 0;
const QDA: usize = 2;
const FULL_TREE: usize = 5;
const BAGGING: usize = 7;
const SVM: usize = 9;

struct Contest {
    bayes: f64,
    /// Each contestant's training and test error.
    errors: Vec<[f64; 2]>,
}

fn contests(lab: &Lab, rows: usize, repeats: usize) -> Result<Draws<Contest>> {
    lab.simulate(&format!("n = {rows}"), repeats, |random| {
        let sample = draw(rows, random);
        let test = draw(TEST_ROWS, random);
        let data = Dataset::new(&sample.x, &sample.y)?.into_classes()?;
        let errors = |(_, learner, _): (_, AnyLearner, _)| {
            let model = learner.fit(&data)?;
            Ok([
                evaluate(&model, &data, &data)?.loss(),
                test.expected_error(&model.predict(test.x.as_ref())?),
            ])
        };
        Ok(Contest {
            bayes: test.bayes_error(),
            errors: contestants()
                .into_iter()
                .map(errors)
                .collect::<Result<_>>()?,
        })
    })
}

fn run(lab: &Lab) -> Result<Findings> {
    let repeats = lab.repeats(8, 4);
    let small = contests(lab, ROWS, repeats)?;
    let noise = |rows: f64| (0.35 * 0.65 / rows).sqrt();
    let table = |column: usize, noise: f64| {
        let row = |(at, (name, _, book)): (usize, (&str, _, [&str; 2]))| {
            Check::one_draw(
                name,
                book[column],
                small.mean(|contest| contest.errors[at][column]),
                noise,
            )
        };
        contestants()
            .into_iter()
            .enumerate()
            .map(row)
            .collect::<Vec<_>>()
    };
    let bayes = Check::one_draw(
        "the Bayes rule",
        "0.347",
        small.mean(|contest| contest.bayes),
        noise(BOOK_TEST_ROWS),
    );
    let gain = |worse: usize, better: usize| {
        small.mean(|contest| contest.errors[worse][1] - contest.errors[better][1])
    };
    let findings = Findings::new(format!(
        "Five standard normals, with log odds 0.6x₀ − 0.5(x₁² − 1) + 0.4x₀x₁. {ROWS} training rows are drawn {repeats} times. \
         A test error is the one expected, given the true probabilities, on {TEST_ROWS} fresh rows."
    ))
    .checks("Training error", table(0, noise(ROWS as f64)))
    .checks("Test error", [bayes].into_iter().chain(table(1, noise(BOOK_TEST_ROWS))))
    .checks("Test error saved", [Check::positive("by QDA over LDA", gain(LDA, QDA)), Check::positive("by bagging the tree", gain(FULL_TREE, BAGGING))]);
    if lab.is_quick() {
        return Ok(findings.note("A quick run leaves out the 30,000 rows."));
    }
    let large = contests(lab, 10 * ROWS, 2)?;
    let excess = |draws: &Draws<Contest>, at: usize| {
        draws.mean(|contest| contest.errors[at][1] - contest.bayes)
    };
    let row = |(at, (name, ..)): (usize, (&str, _, _))| match at {
        QDA | SVM => Check::below(
            name,
            (excess(&small, at).value * 1e4).round() / 1e4,
            excess(&large, at),
        ),
        LDA => Check::positive(
            "LDA, less 0.04",
            large.mean(|contest| contest.errors[at][1] - contest.bayes - 0.04),
        ),
        _ => Check::estimate(name, excess(&large, at)),
    };
    Ok(findings
        .checks("Excess over the Bayes error, 30,000 rows", contestants().into_iter().enumerate().map(row))
        .note("More rows shrink a flexible rule's excess below what it was at 3000, but cannot cure a linear rule's bias."))
}
