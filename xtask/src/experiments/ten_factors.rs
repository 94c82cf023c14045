//! Choosing among ten factors: AIC, Cp and leave-one-out keep spare ones at any n, while BIC finds the true three.

use anyhow::Result;
use outsample::linear::OlsModel;
use outsample::prelude::*;
use outsample::risk::SelectedModel;
use outsample::sim::{Covariance, LinearModel};
use report::{Plot, Series};

use crate::frame::{Check, Draws, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "ten-factors",
    title: "Choosing among ten factors",
    run,
};

/// The book's number, in a quick run too: with fewer, BIC's rare mistakes would have no usable standard error.
const REPEATS: usize = 300;
const TRUE_TERMS: [usize; 3] = [0, 1, 2];

const CRITERIA: [Criterion; 5] = [
    Criterion::TrainingError,
    Criterion::Cp,
    Criterion::Aic,
    Criterion::Bic,
    Criterion::LeaveOneOut,
];
const AIC: usize = 2;
const BIC: usize = 3;

/// For each number of rows and each criterion: the mean size, the share that hit the true model, and the risk.
const BOOK: [(usize, [[&str; 3]; 5]); 2] = [
    (
        200,
        [
            ["10.00", "0.00", "1.0608"],
            ["3.94", "0.20", "1.0488"],
            ["4.02", "0.19", "1.0488"],
            ["2.45", "0.25", "1.0473"],
            ["3.99", "0.19", "1.0490"],
        ],
    ),
    (
        2000,
        [
            ["10.00", "0.00", "1.0054"],
            ["4.06", "0.32", "1.0038"],
            ["4.06", "0.32", "1.0038"],
            ["3.04", "0.96", "1.0021"],
            ["4.06", "0.32", "1.0038"],
        ],
    ),
];

/// Three real factors, and a useless fourth that is correlated with the first.
pub fn sparse_truth(factors: usize) -> Result<LinearModel> {
    let mut slopes = vec![0.0; factors];
    slopes[..3].copy_from_slice(&[0.40, 0.25, 0.15]);
    truth_with(slopes)
}

fn truth_with(slopes: Vec<f64>) -> Result<LinearModel> {
    let covariance = Covariance::correlated_pair(slopes.len(), 0, 3, 0.7)?;
    Ok(LinearModel::new(slopes, 1.0)?.with_covariance(covariance)?)
}

/// What one search made of one sample.
struct Choice {
    terms: Vec<usize>,
    risk: f64,
}

impl Choice {
    fn by(
        search: &impl Learner<Model = SelectedModel<OlsModel>>,
        data: &Dataset,
        truth: &LinearModel,
    ) -> Result<Self> {
        let model = search.fit(data)?;
        let terms = model.selection().chosen.terms.clone();
        let mut slopes = vec![0.0; data.ncols()];
        terms
            .iter()
            .zip(model.inner().slopes())
            .for_each(|(&term, slope)| slopes[term] = slope);
        Ok(Self {
            terms,
            risk: truth.exact_risk(model.inner().intercept(), &slopes)?,
        })
    }

    fn figures(&self) -> [f64; 3] {
        [
            self.terms.len() as f64,
            f64::from(self.terms == TRUE_TERMS),
            self.risk,
        ]
    }
}

const FIGURES: [&str; 3] = ["factors kept", "share exactly right", "risk"];

fn run(lab: &Lab) -> Result<Findings> {
    let mut findings = Findings::new(format!(
        "Slopes (0.40, 0.25, 0.15, 0, …), σ = 1, and a correlation of 0.7 between the first factor and the fourth. \
         Each of five criteria takes the best of all 1024 subsets, {REPEATS} times. Risks are exact."
    ));
    let mut plots = Vec::new();
    for (rows, book) in BOOK {
        let choices = choose(
            lab,
            &format!("n = {rows}"),
            &sparse_truth(10)?,
            rows,
            &CRITERIA,
        )?;
        let mut checks = Vec::new();
        for (at, criterion) in CRITERIA.iter().enumerate() {
            checks.extend((0..3).map(|figure| {
                let label = FIGURES[figure];
                let ours = choices.mean(|choice| choice[at].figures()[figure]);
                Check::redrawn(
                    format!("{}: {label}", criterion.label()),
                    book[at][figure],
                    ours,
                )
            }));
        }
        let excess_risk = |worse: usize, better: usize| {
            choices.mean(|choice| choice[worse].risk - choice[better].risk)
        };
        checks.push(Check::positive(
            "risk of training error less AIC's",
            excess_risk(0, AIC),
        ));
        checks.extend(
            (rows == 2000)
                .then(|| Check::positive("risk of AIC less BIC's", excess_risk(AIC, BIC))),
        );
        findings = findings.checks(&format!("n = {rows}"), checks);
        plots.push(inclusion_plot(rows, &choices));
    }
    Ok(findings
        .checks(
            "All ten slopes 0.08: risk of BIC less AIC's",
            [weak_factors(lab, 200)?, weak_factors(lab, 2000)?],
        )
        .checks("30 factors, n = 2000", thirty_factors(lab)?)
        .plots(plots))
}

fn choose(
    lab: &Lab,
    stage: &str,
    truth: &LinearModel,
    rows: usize,
    by: &[Criterion],
) -> Result<Draws<Vec<Choice>>> {
    let searches: Vec<_> = by
        .iter()
        .map(|criterion| Search::new(Ols::default()).criterion(criterion.clone()))
        .collect();
    lab.simulate(stage, REPEATS, |random| {
        let sample = truth.draw(rows, random);
        let data = Dataset::new(&sample.x, &sample.y)?;
        searches
            .iter()
            .map(|search| Choice::by(search, &data, truth))
            .collect()
    })
}

/// When every factor matters a little, BIC's heavier penalty throws signal away.
fn weak_factors(lab: &Lab, rows: usize) -> Result<Check> {
    let truth = truth_with(vec![0.08; 10])?;
    let choices = choose(
        lab,
        &format!("weak, n = {rows}"),
        &truth,
        rows,
        &CRITERIA[AIC..=BIC],
    )?;
    Ok(Check::positive(
        format!("n = {rows}"),
        choices.mean(|choice| choice[1].risk - choice[0].risk),
    ))
}

fn thirty_factors(lab: &Lab) -> Result<Vec<Check>> {
    let truth = sparse_truth(30)?;
    let forward = Search::new(Ols::default()).method(SearchMethod::Forward);
    let choices = lab.simulate("30 factors", REPEATS, |random| {
        let sample = truth.draw(2000, random);
        let data = Dataset::new(&sample.x, &sample.y)?;
        let full = Ols::default().fit(&data)?;
        let searched = [
            Choice::by(&forward, &data, &truth)?,
            Choice::by(&ZhengLoh::default(), &data, &truth)?,
        ];
        Ok((
            searched,
            truth.exact_risk(full.intercept(), &full.slopes())?,
        ))
    })?;
    let mut checks = Vec::new();
    for (at, name) in ["forward BIC", "Zheng–Loh"].into_iter().enumerate() {
        let mean = |figure: usize| choices.mean(|(searched, _)| searched[at].figures()[figure]);
        checks.extend(
            (0..3).map(|figure| {
                Check::estimate(format!("{name}: {}", FIGURES[figure]), mean(figure))
            }),
        );
        let gain = choices.mean(|(searched, full)| full - searched[at].risk);
        checks.push(Check::positive(
            format!("{name}: gain over the full model"),
            gain,
        ));
    }
    Ok(checks)
}

fn inclusion_plot(rows: usize, choices: &Draws<Vec<Choice>>) -> Plot {
    let series = |at: usize| {
        let share = |term: usize| {
            choices
                .mean(|choice| f64::from(choice[at].terms.contains(&term)))
                .value
        };
        Series::points((0..10).map(|term| (term as f64 + 1.0, share(term))))
            .label(CRITERIA[at].label())
    };
    Plot::new(format!("How often each factor is kept, n = {rows}"))
        .x_label("factor; the first three matter")
        .y_label("share of repeats")
        .all_series([AIC, BIC].map(series))
}
