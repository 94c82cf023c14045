//! Wasserman's chapter 22 on the heart-disease data: training errors, and the tree that cross-validation prunes to six leaves.

use anyhow::{Context, Result};
use outsample::prelude::*;
use report::{Plot, Series};

use super::common::packaged;
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "coris-classifiers",
    title: "Heart disease by classifiers",
    run,
};

const SHUFFLES: usize = 200;
const BOOK_CUTS: [&str; 5] = [
    "age ≤ 31.5",
    "age ≤ 50.5",
    "typea ≤ 68.5",
    "famhist = Absent",
    "tobacco ≤ 7.605",
];

fn errors(learner: &impl Learner, data: &Dataset) -> Result<f64> {
    Ok((evaluate(&learner.fit(data)?, data, data)?.loss() * data.nrows() as f64).round())
}

fn run(lab: &Lab) -> Result<Findings> {
    let data = packaged("coris.csv", "chd")?.into_classes()?;
    let on = |names: [&str; 2]| {
        anyhow::Ok(
            data.select_terms(&[data.schema().term(names[0])?, data.schema().term(names[1])?]),
        )
    };
    let pressure = on(["sbp", "tobacco"])?;
    let smoking = on(["tobacco", "age"])?;
    let tree = Tree::default()
        .impurity(Impurity::Entropy)
        .min_leaf(5)
        .min_split(10)
        .min_gain(0.01);
    let full = tree.clone().unpruned();
    let quadratic = Expand::default()
        .degree(2)
        .interactions(true)
        .then(Logistic::default());
    let rate = |errors: f64| errors / data.nrows() as f64;
    let lda = errors(&Lda::default(), &data)?;
    let qda = errors(&Qda::default(), &data)?;
    let rates = [
        Check::printed(
            "QDA on sbp and tobacco",
            "0.31",
            rate(errors(&Qda::default(), &pressure)?),
        ),
        Check::differs("LDA", "0.27", rate(lda)),
        Check::differs("QDA", "0.26", rate(qda)),
        Check::printed(
            "logistic",
            "0.27",
            rate(errors(&Logistic::default(), &data)?),
        ),
        Check::printed(
            "linear regression",
            "0.26",
            rate(errors(&RegressionRoute::new(Ols::default()), &data)?),
        ),
        Check::printed(
            "logistic, with squares and products",
            "0.22",
            rate(errors(&quadratic, &data)?),
        ),
        Check::printed("tree", "0.21", rate(errors(&full, &data)?)),
        Check::printed(
            "tree on tobacco and age",
            "0.29",
            rate(errors(&full, &smoking)?),
        ),
    ];
    let recomputed = |label: &str, expected: f64, ours: f64| {
        Check::claim(
            label,
            expected.to_string(),
            ours.to_string(),
            ours == expected,
        )
    };
    let counts = [
        Check::exact(
            "LDA on sbp and tobacco",
            141.0,
            errors(&Lda::default(), &pressure)?,
        ),
        recomputed("LDA", 117.0, lda),
        recomputed("QDA", 111.0, qda),
        recomputed(
            "tree of six leaves",
            106.0,
            errors(&tree.clone().leaves(6), &data)?,
        ),
    ];

    // One set of folds is too noisy to choose among sizes, so the curve is averaged over many.
    let curves = lab.simulate("shuffles", SHUFFLES, |random| {
        let folds = KFold::new(10).seed(random.uniform().to_bits());
        Ok(tree
            .clone()
            .tuned(folds)
            .fit(&data)?
            .tuning()
            .curve()
            .to_vec())
    })?;
    let point = |at: usize| {
        anyhow::Ok((
            curves[0][at].setting.get("leaves")?,
            curves.mean(|curve| curve[at].loss).value,
        ))
    };
    let curve: Vec<(f64, f64)> = (0..curves[0].len()).map(point).collect::<Result<_>>()?;
    let best = curve
        .iter()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0.0, |(leaves, _)| *leaves);
    let pruned = tree.leaves(6).fit(&data)?;
    let rules = pruned.summary().rules;
    let has_cut = |cut: &str| rules.iter().any(|rule| rule.condition == cut);
    let cuts = BOOK_CUTS.map(|cut| {
        Check::claim(
            cut,
            "a split",
            if has_cut(cut) { "a split" } else { "absent" },
            has_cut(cut),
        )
    });
    let plot = Plot::new(format!("10-fold CV, averaged over {SHUFFLES} shuffles"))
        .x_label("leaves")
        .y_label("error rate");
    Ok(Findings::new(
        "Training errors on the 462 men, from all nine predictors unless it says otherwise. Trees split by entropy.",
    )
    .checks("Error rate", rates)
    .checks("Errors", counts)
    .note("Two of the book's rates do not come out. The counts expected here are those of R's MASS and rpart.")
    .checks("The pruned tree", [Check::exact("leaves with the lowest CV error", 6.0, best)].into_iter().chain(cuts))
    .tree(figures::tree(&pruned.summary()).context("the tree has no nodes")?)
    .plots([plot.series(Series::line(curve))]))
}
