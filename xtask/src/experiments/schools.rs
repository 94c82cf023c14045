//! Stock and Watson's chapter 14: predicting California schools' test scores from 817 predictors, then from 2065.

use std::path::Path;

use anyhow::{Result, ensure};
use outsample::prelude::*;
use outsample::risk::{Progress, Tuning};
use report::Plot;
use table::{Format, Roles, Table};

use super::common::{cv_curve, lasso_path, ols_refuses};
use crate::frame::{Check, Draws, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "schools",
    title: "California schools",
    run,
};

const SOURCE: &str = "The schools files are not shipped. James Stock and Mark Watson compiled them for Introduction to \
    Econometrics, 4th edition, and github.com/osmdogan/datasets has a copy. docs/reproduction.md says how to make the \
    four CSV files; give their folder with --data DIR.";

const FOLDS: usize = 10;
const BOOK_RIDGE_LAMBDA: f64 = 2233.0;
const BOOK_LASSO_LAMBDA: f64 = 4527.0;
const BOOK_COMPONENTS: usize = 46;

fn run(lab: &Lab) -> Result<Findings> {
    let Some(folder) = lab.data_folder() else {
        return Ok(Findings::not_run(SOURCE));
    };
    let progress = |progress: outsample::risk::Progress| lab.progress(progress);
    let main = Halves::read(folder, "schools")?.with_progress(&progress);
    let large = main.expanded(&Expand::default().degree(3).interactions(true))?;

    let design = format!(
        "Test scores of {} schools, and of {} more to test on. The {} variables, with their squares, cubes and pair \
         products, give {} predictors. The {FOLDS} folds are contiguous, as in the book.",
        large.training.nrows(),
        large.test.nrows(),
        main.training.ncols(),
        large.training.ncols(),
    );
    let pca = Pca::default().components(50).fit(&large.training)?;
    let tuned = Method::tune_all(&large, GivenFolds)?;
    let findings = Findings::new(design)
        .checks(
            "Root MSPE at the book's settings",
            book_table(&main, &large)?,
        )
        .checks("The book's lasso", lasso_selection(&large.training)?)
        .checks("Share of the variance (%)", scree_shares(&pca.shares()))
        .checks("Our own tuning", cv_minima(&tuned)?)
        .note("The curves are flat near their minima, so another λ predicts almost as well.")
        .plots(tuning_plots(&tuned, &large.training)?)
        .plots([figures::scree(&pca)]);
    if lab.is_quick() {
        return Ok(findings.note("A quick run leaves out the 2065 predictors."));
    }
    let all_variables = Halves::read(folder, "schools65")?.with_progress(&progress);
    Ok(findings.checks("More predictors than rows", very_large(&all_variables, &tuned)?).note(
        "The choice of the 27 further variables is a reconstruction, which gives the book's count. Tuning is on 5 \
         folds. A gain is the fall in MSPE on the test half, and counts if it is over two of its standard errors.",
    ))
}

struct Halves<'a> {
    training: Dataset<'a>,
    test: Dataset<'a>,
}

impl<'a> Halves<'a> {
    fn read(folder: &Path, stem: &str) -> Result<Self> {
        let read = |half| {
            Table::read(
                &folder.join(format!("{stem}-{half}.csv")),
                &Format::default(),
            )
        };
        let training = read("train")?.encode(&Roles {
            target: Some("testscore".into()),
            ..Roles::default()
        })?;
        let test = read("test")?.encode_like(&training)?.data;
        // The book's last fold takes all the rows that are left over: nine of 196, then 202.
        let rows = training.data.nrows();
        let folds: Vec<usize> = (0..rows)
            .map(|row| (row / (rows / FOLDS).max(1)).min(FOLDS - 1))
            .collect();
        Ok(Self {
            training: training.data.with_folds(&folds)?,
            test,
        })
    }

    fn with_progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self {
            training: self.training.with_progress(progress),
            ..self
        }
    }

    fn expanded(&self, expand: &Expand) -> Result<Self> {
        let expansion = expand.learn(&self.training)?;
        Ok(Self {
            training: expansion.transform(&self.training)?,
            test: expansion.transform(&self.test)?,
        })
    }

    fn first_terms(&self, count: usize) -> Result<Self> {
        ensure!(
            self.training.schema().terms().len() >= count,
            "the schools files have too few columns"
        );
        let terms: Vec<usize> = (0..count).collect();
        Ok(Self {
            training: self.training.select_terms(&terms),
            test: self.test.select_terms(&terms),
        })
    }

    /// One row of the book's table: root MSPE by cross-validation, then on the test half.
    fn table_row(&self, name: &str, learner: &impl Learner, book: [&str; 2]) -> Result<[Check; 2]> {
        let validated = cross_validate(learner, &self.training, &GivenFolds)?
            .scores
            .loss()
            .sqrt();
        let tested = evaluate(&learner.fit(&self.training)?, &self.training, &self.test)?
            .loss()
            .sqrt();
        Ok([
            Check::printed(format!("{name}: CV"), book[0], validated),
            Check::printed(format!("{name}: test"), book[1], tested),
        ])
    }
}

/// A method tuned on our default grid and refitted.
struct Method {
    name: &'static str,
    tuning: Tuning,
    /// The squared error at each test row.
    test_errors: Vec<f64>,
}

impl Method {
    fn tune(
        name: &'static str,
        learner: impl Tunable,
        data: &Halves,
        folds: impl Splitter + 'static,
    ) -> Result<Self> {
        let model = learner.tuned(folds).fit(&data.training)?;
        let predictions = model.predict(data.test.x())?;
        let test_errors = predictions
            .iter()
            .zip(data.test.y()?)
            .map(|(ours, y)| (y - ours).powi(2))
            .collect();
        Ok(Self {
            name,
            tuning: model.tuning().clone(),
            test_errors,
        })
    }

    fn tune_all(data: &Halves, folds: impl Splitter + Copy + 'static) -> Result<[Self; 3]> {
        Ok([
            Self::tune("ridge", Ridge::default(), data, folds)?,
            Self::tune("lasso", Lasso::default(), data, folds)?,
            Self::tune("PCR", Pcr::default(), data, folds)?,
        ])
    }
}

fn book_table(main: &Halves, large: &Halves) -> Result<Vec<Check>> {
    let small = main.first_terms(4)?;
    let rows = [
        small.table_row("OLS on 4 variables", &Ols::default(), ["53.60", "52.89"])?,
        large.table_row("OLS", &Ols::default(), ["78.23", "64.36"])?,
        large.table_row(
            "ridge",
            &Ridge::default().lambda(BOOK_RIDGE_LAMBDA),
            ["39.54", "38.85"],
        )?,
        large.table_row(
            "lasso",
            &Lasso::default().lambda(BOOK_LASSO_LAMBDA),
            ["39.69", "39.11"],
        )?,
        large.table_row(
            "PCR",
            &Pcr::default().components(BOOK_COMPONENTS),
            ["39.72", "39.46"],
        )?,
    ];
    Ok(rows.into_iter().flatten().collect())
}

fn lasso_selection(training: &Dataset) -> Result<[Check; 2]> {
    let model = Lasso::default().lambda(BOOK_LASSO_LAMBDA).fit(training)?;
    let not_products = model
        .support()
        .iter()
        .filter(|&&j| !training.schema().columns()[j].contains(':'));
    Ok([
        Check::exact("predictors kept", 56.0, model.support().len() as f64),
        Check::exact(
            "of them, not interactions",
            4.0,
            not_products.count() as f64,
        ),
    ])
}

fn scree_shares(shares: &[f64]) -> [Check; 4] {
    let percent = |skipped, count| 100.0 * shares.iter().skip(skipped).take(count).sum::<f64>();
    [
        Check::printed("first component", "17.9", percent(0, 1)),
        Check::printed("second component", "10.9", percent(1, 1)),
        Check::printed("first ten", "63.2", percent(0, 10)),
        Check::printed("first forty", "91.7", percent(0, 40)),
    ]
}

fn cv_minima([ridge, lasso, pcr]: &[Method; 3]) -> Result<[Check; 5]> {
    let lowest = |method: &Method| method.tuning.chosen_point().loss.sqrt();
    Ok([
        Check::shown("ridge: λ", ridge.tuning.chosen().get("lambda")?)
            .book(&BOOK_RIDGE_LAMBDA.to_string()),
        Check::printed("ridge: lowest CV root MSPE", "39.5", lowest(ridge)),
        Check::shown("lasso: λ", lasso.tuning.chosen().get("lambda")?)
            .book(&BOOK_LASSO_LAMBDA.to_string()),
        Check::printed("lasso: lowest CV root MSPE", "39.7", lowest(lasso)),
        Check::exact(
            "PCR: components",
            BOOK_COMPONENTS as f64,
            pcr.tuning.chosen().get("components")?,
        ),
    ])
}

fn tuning_plots([ridge, lasso, pcr]: &[Method; 3], training: &Dataset) -> Result<[Plot; 4]> {
    Ok([
        cv_curve("Ridge", &ridge.tuning)?.vertical_line(BOOK_RIDGE_LAMBDA, "book"),
        cv_curve("Lasso", &lasso.tuning)?.vertical_line(BOOK_LASSO_LAMBDA, "book"),
        cv_curve("Principal components regression", &pcr.tuning)?,
        lasso_path(training, &lasso.tuning)?.vertical_line(BOOK_LASSO_LAMBDA, "book"),
    ])
}

fn very_large(all_variables: &Halves, with_fewer: &[Method; 3]) -> Result<Vec<Check>> {
    // The 38 main variables, then 22 about the zip code, then 5 indicators.
    let names = all_variables.training.schema().columns();
    ensure!(
        names.len() == 65,
        "schools65-train.csv has {} predictors, not 65",
        names.len()
    );
    let numeric = &names[..60];
    let zip_code = &names[38..60];
    let indicators = &names[60..];
    let expand = Expand::default()
        .degree(3)
        .interactions(true)
        .only(numeric)
        .cross(indicators, zip_code);
    let data = all_variables.expanded(&expand)?;

    let mut checks = vec![
        Check::exact("predictors", 2065.0, data.training.ncols() as f64),
        ols_refuses(&data.training),
    ];
    // The book's ten folds would cost three times as much, only to choose a point on a flat curve.
    for (more, fewer) in Method::tune_all(&data, KFold::new(5).contiguous())?
        .iter()
        .zip(with_fewer)
    {
        let errors = Draws::from_iter(fewer.test_errors.iter().zip(&more.test_errors));
        let mspe = errors.mean(|(_, more)| **more);
        let gain = errors.mean(|(fewer, more)| *fewer - *more);
        checks.push(Check::shown(
            format!("{}: test root MSPE", more.name),
            mspe.value.sqrt(),
        ));
        let limit = 2.0 * gain.std_error;
        let ours = format!("{:.1}", gain.value);
        let label = format!("{}: gain over 817 predictors", more.name);
        checks.push(
            Check::claim(label, format!("< {limit:.1}"), ours, gain.value < limit).book("none"),
        );
    }
    Ok(checks)
}
