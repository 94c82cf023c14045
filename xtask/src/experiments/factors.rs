//! 600 predictors that share 8 hidden styles and carry a weak signal: least squares does worse than the mean, and
//! shrinkage comes near the oracle. Each fit is judged by its exact risk, which has none of a test set's noise.

use anyhow::{Context, Result};
use outsample::linear::Equation;
use outsample::prelude::*;
use outsample::risk::Tuning;
use outsample::sim::{FactorDesign, FactorModel, Random};
use report::Plot;

use super::common::{cv_curve, lasso_path, ols_refuses};
use crate::frame::{Check, Draws, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "factors",
    title: "600 factors",
    run,
};

const ROWS: usize = 1000;
const FEW_ROWS: usize = 300;
const FOLDS: usize = 10;
const METHODS: [&str; 3] = ["ridge", "lasso", "PCR"];

/// A ridge penalty that suits this design and owes nothing to any one sample.
const FIXED_LAMBDA: f64 = 10_000.0;

fn run(lab: &Lab) -> Result<Findings> {
    let design = FactorDesign::book();
    let truth = population(&mut lab.random("loadings"))?;
    let many = lab.simulate("1000 rows", lab.repeats(6, 4), |random| {
        Trial::run(ROWS, random)
    })?;
    let few = lab.simulate("300 rows", 24, |random| Trial::run(FEW_ROWS, random))?;
    let example = draw(&truth, ROWS, &mut lab.random("example"))?;
    let pca = Pca::default().components(30).fit(&example)?;
    let shares = pca.shares();

    let introduction = format!(
        "{} predictors share {} hidden styles; {ROWS} training rows are drawn {} times, and {FEW_ROWS} rows {} times. \
         Ridge, the lasso and PCR are tuned by {FOLDS}-fold CV. Our MSPEs are exact risks, averaged over the draws; \
         the book's come from one test set, which moves a root MSPE by about 0.02.",
        design.predictors,
        design.factors,
        many.len(),
        few.len(),
    );
    let styles = [
        Check::exact(
            "with over 1% of the variance",
            8.0,
            shares.iter().filter(|&&share| share > 0.01).count() as f64,
        ),
        Check::shown(
            "share of the first eight (%)",
            100.0 * shares.iter().take(8).sum::<f64>(),
        )
        .book("58.9"),
    ];
    Ok(Findings::new(introduction)
        .checks("Least squares", least_squares(lab, &truth)?)
        .checks("Shrinkage", shrinkage(&truth, &many)?)
        .checks("Principal components", styles)
        .checks("With 300 rows", few_rows(&draw(&truth, FEW_ROWS, &mut lab.random("few rows"))?, &few))
        .checks("Ridge's tuned CV figure", optimism(lab, &many)?)
        .note(
            "The optimism is how much further the CV figure falls below the folds' exact risk at the chosen λ than \
             at a fixed one, where it is unbiased. It is smaller than the luck of one draw, so the book's gap \
             between 1.015 and 1.029 does not measure it.",
        )
        .checks("Standardising with the test rows too", leak(lab)?)
        .note(
            "Ridge at a fixed λ. Under drift each predictor's mean moves by N(0, 1) between the training and test \
             rows. Movement is the root mean square change in the predictions, as a percentage of their spread.",
        )
        .plots(tuning_plots(&many[0], &example)?)
        .plots([figures::scree(&pca)]))
}

/// The size of the signal varies with the loadings, and a weak one would last through every repeat that shared them.
/// So each repeat behind a close ordering draws its own.
fn population(random: &mut Random) -> Result<FactorModel> {
    Ok(FactorModel::new(&FactorDesign::book(), random)?)
}

fn draw(truth: &FactorModel, rows: usize, random: &mut Random) -> Result<Dataset<'static>> {
    let sample = truth.draw(rows, random);
    Ok(Dataset::new(sample.x, &sample.y)?)
}

fn risk(truth: &FactorModel, model: &Equation) -> Result<f64> {
    Ok(truth.exact_risk(model.intercept(), &model.slopes())?)
}

fn risk_of_mean(truth: &FactorModel, training: &Dataset) -> Result<f64> {
    Ok(truth.exact_risk(training.response_mean()?, &vec![0.0; training.ncols()])?)
}

/// The three methods, tuned on one training set. The arrays follow [`METHODS`].
struct Trial {
    risk_of_mean: f64,
    risks: [f64; 3],
    tunings: [Tuning; 3],
    ridge_ic: f64,
}

impl Trial {
    fn run(rows: usize, random: &mut Random) -> Result<Self> {
        let truth = &population(random)?;
        let training = draw(truth, rows, random)?;
        let test = draw(truth, ROWS, random)?;
        let ridge = Ridge::default().tuned(KFold::new(FOLDS)).fit(&training)?;
        let lasso = Lasso::default().tuned(KFold::new(FOLDS)).fit(&training)?;
        let pcr = Pcr::default()
            .component_grid(0..=50)
            .tuned(KFold::new(FOLDS))
            .fit(&training)?;
        let scores = evaluate(&ridge, &training, &test)?;
        Ok(Self {
            risk_of_mean: risk_of_mean(truth, &training)?,
            risks: [
                risk(truth, &ridge)?,
                risk(truth, &lasso)?,
                risk(truth, &pcr)?,
            ],
            tunings: [ridge.tuning(), lasso.tuning(), pcr.tuning()].map(Tuning::clone),
            ridge_ic: scores
                .regression()
                .and_then(|scores| scores.ic)
                .context("ridge predicted a constant")?,
        })
    }
}

/// The exact value depends on the loadings, so these repeats share them; the ordering is never close.
fn least_squares(lab: &Lab, truth: &FactorModel) -> Result<[Check; 3]> {
    let risks = lab.simulate("least squares", lab.repeats(48, 24), |random| {
        let training = draw(truth, ROWS, random)?;
        let model = Ols::default().fit(&training)?;
        Ok((risk(truth, &model)?, risk_of_mean(truth, &training)?))
    })?;
    Ok([
        Check::theory(
            "MSPE",
            truth.least_squares_risk(ROWS)?,
            risks.mean(|(ols, _)| *ols),
        )
        .book("1.603²"),
        Check::positive("MSPE, OLS − the mean", risks.mean(|(ols, mean)| ols - mean)),
        Check::estimate(
            "out-of-sample R²",
            risks.mean(|(ols, mean)| 1.0 - ols / mean),
        )
        .book("-1.24"),
    ])
}

fn shrinkage(truth: &FactorModel, trials: &Draws<Trial>) -> Result<Vec<Check>> {
    let mut checks = vec![
        Check::shown("root MSPE, oracle", truth.oracle_risk().sqrt()).book("1.021"),
        Check::estimate(
            "root MSPE, the mean",
            trials.mean(|trial| trial.risk_of_mean.sqrt()),
        )
        .book("1.071"),
    ];
    for (method, (name, book)) in METHODS.iter().zip(["1.029", "1.031", "1.030"]).enumerate() {
        let root_mspe = trials.mean(|trial| trial.risks[method].sqrt());
        checks.push(Check::estimate(format!("root MSPE, {name}"), root_mspe).book(book));
    }
    checks.extend(gains_over_the_mean(trials));
    let counts = trials
        .iter()
        .map(|trial| trial.tunings[2].chosen().get("components"));
    let counts: Draws<f64> = counts.collect::<Result<_, _>>()?;
    checks.extend([
        Check::estimate(
            "R², ridge",
            trials.mean(|trial| 1.0 - trial.risks[0] / trial.risk_of_mean),
        )
        .book("0.075"),
        Check::estimate(
            "IC on test rows, ridge",
            trials.mean(|trial| trial.ridge_ic),
        )
        .book("0.28"),
        Check::estimate("components chosen, PCR", counts.mean(|&count| count)).book("8"),
    ]);
    Ok(checks)
}

fn gains_over_the_mean(trials: &Draws<Trial>) -> impl Iterator<Item = Check> {
    METHODS.iter().enumerate().map(|(method, name)| {
        let gain = trials.mean(|trial| trial.risk_of_mean - trial.risks[method]);
        Check::positive(format!("MSPE, the mean − {name}"), gain)
    })
}

fn few_rows(example: &Dataset, trials: &Draws<Trial>) -> Vec<Check> {
    [ols_refuses(example)]
        .into_iter()
        .chain(gains_over_the_mean(trials))
        .collect()
}

fn optimism(lab: &Lab, trials: &Draws<Trial>) -> Result<[Check; 2]> {
    let optimism = lab.simulate("optimism", 48, tuning_optimism)?;
    let tuned_figure = trials.mean(|trial| trial.tunings[0].chosen_point().loss.sqrt());
    Ok([
        Check::estimate("root MSPE at the chosen λ", tuned_figure).book("1.015"),
        Check::positive(
            "optimism in MSPE, with 300 rows",
            optimism.mean(|&optimism| optimism),
        ),
    ])
}

/// Exact risk minus CV loss at the chosen λ, less the same at a fixed λ. That second term has mean zero, and takes
/// away the noise of the rows, which is many times the optimism.
fn tuning_optimism(random: &mut Random) -> Result<f64> {
    let truth = &population(random)?;
    let training = &draw(truth, FEW_ROWS, random)?;
    let tuned = Ridge::default().tuned(KFold::new(FOLDS)).fit(training)?;
    let both = Ridge::default().lambda_grid([tuned.lambda(), FIXED_LAMBDA]);
    let grid = both.grid(training)?;
    let mut optimism = -tuned.tuning().chosen_point().loss;
    for split in KFold::new(FOLDS).split(training)?.iter() {
        let kept = training.select(&split.train_rows());
        let held_out = training.select(&split.test_rows());
        let path = both.fit_path(&kept, &grid)?;
        let fixed_gap = risk(truth, &path[1])? - evaluate(&path[1], &kept, &held_out)?.loss();
        optimism += (risk(truth, &path[0])? - fixed_gap) * held_out.nrows() as f64
            / training.nrows() as f64;
    }
    Ok(optimism)
}

/// Ridge on one test set, standardised by the training rows alone and by all the rows.
struct Leak {
    honest_mspe: f64,
    leaky_mspe: f64,
    /// The root mean square change in the predictions, as a percentage of the honest ones' distance from the mean.
    movement: f64,
}

impl Leak {
    fn measure(training: &Dataset, test: &Dataset) -> Result<Self> {
        let ridge = Ridge::default().lambda(FIXED_LAMBDA);
        let honest = ridge.fit(training)?.predict(test.x())?;

        // The mistake has to be made by hand: the library would otherwise centre and scale again on the training rows.
        let x = training.x();
        let test_x = test.x();
        let rows = training.nrows();
        let stacked = |i, j| {
            if i < rows {
                x[(i, j)]
            } else {
                test_x[(i - rows, j)]
            }
        };
        let everything =
            Dataset::unlabelled(Matrix::from_fn(rows + test.nrows(), x.ncols(), stacked))?;
        let scaling = Standardize.learn(&everything)?;
        let mean = training.response_mean()?;
        let centred: Vec<f64> = training.y()?.iter().map(|y| y - mean).collect();
        let model = ridge
            .intercept(false)
            .standardize(false)
            .fit(&Dataset::new(scaling.apply(x)?, &centred)?)?;
        let leaky: Vec<f64> = model
            .predict(scaling.apply(test_x)?.as_ref())?
            .iter()
            .map(|rest| mean + rest)
            .collect();

        let mean_square = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64
        };
        Ok(Self {
            honest_mspe: mean_square(&honest, test.y()?),
            leaky_mspe: mean_square(&leaky, test.y()?),
            movement: 100.0
                * (mean_square(&honest, &leaky) / mean_square(&honest, &vec![mean; honest.len()]))
                    .sqrt(),
        })
    }
}

fn leak(lab: &Lab) -> Result<[Check; 4]> {
    let leaks = lab.simulate("standardising", 16, |random| {
        let truth = &population(random)?;
        let training = draw(truth, ROWS, random)?;
        let drifted = truth.drifted(&random.normals(training.ncols(), 1.0))?;
        let steady = Leak::measure(&training, &draw(truth, ROWS, random)?)?;
        Ok((
            steady,
            Leak::measure(&training, &draw(&drifted, ROWS, random)?)?,
        ))
    })?;
    Ok([
        Check::below(
            "no drift: movement (%)",
            10.0,
            leaks.mean(|(steady, _)| steady.movement),
        ),
        Check::positive(
            "drift: further movement (%)",
            leaks.mean(|(steady, drift)| drift.movement - steady.movement),
        ),
        Check::estimate(
            "no drift: change in MSPE",
            leaks.mean(|(steady, _)| steady.leaky_mspe - steady.honest_mspe),
        ),
        Check::estimate(
            "drift: change in MSPE",
            leaks.mean(|(_, drift)| drift.leaky_mspe - drift.honest_mspe),
        ),
    ])
}

fn tuning_plots(trial: &Trial, example: &Dataset) -> Result<[Plot; 4]> {
    let [ridge, lasso, pcr] = &trial.tunings;
    Ok([
        cv_curve("Ridge, on the first draw", ridge)?,
        cv_curve("Lasso, on the first draw", lasso)?,
        cv_curve("PCR, on the first draw", pcr)?,
        lasso_path(example, lasso)?,
    ])
}
