//! How the error of bagging and of boosting moves as members are added.

use anyhow::Result;
use outsample::prelude::*;
use report::{Plot, Series};

use super::classifiers::draw;
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "ensembles",
    title: "Bagging and boosting curves",
    run,
};

const MEMBERS: usize = 200;
const NAMES: [&str; 4] = [
    "bagging: test",
    "AdaBoost: training",
    "AdaBoost: test",
    "AdaBoost: bound on training",
];

fn run(lab: &Lab) -> Result<Findings> {
    let repeats = lab.repeats(12, 6);
    let draws = lab.simulate("curves", repeats, |random| {
        let sample = draw(2000, random);
        let test = draw(5000, random);
        let data = Dataset::new(&sample.x, &sample.y)?.into_classes()?;
        let fresh = Dataset::new(&test.x, &test.y)?.into_classes()?;
        let bagged = Bagging::new(Tree::default().unpruned())
            .bags(MEMBERS)
            .fit(&data)?;
        let mut votes = vec![0.0; test.y.len()];
        let mut bagging = Vec::new();
        for tree in bagged.members() {
            votes
                .iter_mut()
                .zip(tree.predict(fresh.x())?)
                .for_each(|(votes, class)| *votes += class - 0.5);
            bagging.push(
                test.expected_error(
                    &votes
                        .iter()
                        .map(|&votes| f64::from(votes > 0.0))
                        .collect::<Vec<_>>(),
                ),
            );
        }
        let boosted = AdaBoost::default().rounds(MEMBERS).fit(&data)?;
        let bounds = boosted.weighted_errors().iter().scan(1.0, |bound, error| {
            *bound *= 2.0 * (error * (1.0 - error)).sqrt();
            Some(*bound)
        });
        let curves = [
            bagging,
            boosted.training_errors().to_vec(),
            boosted.errors_by_round(&fresh)?,
            bounds.collect(),
        ];
        let gradient = Boosting::default().fit(&data)?;
        Ok((
            curves,
            test.expected_error(&gradient.predict(fresh.x())?),
            test.bayes_error(),
        ))
    })?;
    let at = |curve: &[f64], member: usize| curve[member.min(curve.len() - 1)];
    let fall = |which: usize| {
        Check::positive(
            NAMES[which],
            draws.mean(|(curves, ..)| curves[which][0] - at(&curves[which], MEMBERS)),
        )
    };
    let line = |which: usize| {
        let points = (0..MEMBERS).map(|member| {
            (
                member as f64 + 1.0,
                draws.mean(|(curves, ..)| at(&curves[which], member)).value,
            )
        });
        Series::line(points).label(NAMES[which])
    };
    let is_bounded = draws.iter().all(|(curves, ..)| {
        curves[1]
            .iter()
            .zip(&curves[3])
            .all(|(error, bound)| error <= bound)
    });
    let plot = Plot::new("Error against the number of members")
        .x_label("trees or rounds")
        .log_x()
        .y_label("error rate");
    Ok(Findings::new(format!(
        "The classifiers' signal on 2000 rows, {repeats} times: full trees bagged, and stumps boosted."
    ))
    .checks("Fall in error from 1 member to 200", (0..3).map(fall))
    .checks(
        "Boosting",
        [
            Check::claim(
                "training error under Π 2√(L(1 − L))",
                "always",
                if is_bounded { "always" } else { "not always" },
                is_bounded,
            ),
            Check::positive(
                "bagging less early-stopped boosting",
                draws.mean(|(curves, gradient, _)| at(&curves[0], MEMBERS) - gradient),
            ),
        ],
    )
    .plots([plot.all_series((0..3).map(line)).horizontal_line(draws.mean(|(.., bayes)| *bayes).value, "Bayes error")]))
}
