//! Shrinking three or more means together beats taking each as it was measured, whatever their true values.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::NormalMeans;
use report::{Plot, Series};

use crate::frame::{Check, Draws, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "james-stein",
    title: "James–Stein shrinkage",
    run,
};

const MEANS: usize = 10;
const REPEATS: usize = 20_000;

/// Squared errors, summed over the means.
struct Losses {
    unshrunk: f64,
    plain: f64,
    positive_part: f64,
}

fn run(lab: &Lab) -> Result<Findings> {
    let truth = NormalMeans::new(lab.random("true means").normals(MEANS, 1.0), 1.0)?;
    let drawn = simulate(lab, "θ drawn", &truth)?;
    // Far from zero the factor is almost never negative, so the positive part is compared where it acts.
    let zero = NormalMeans::new(vec![0.0; MEANS], 1.0)?;
    let at_zero = simulate(lab, "θ = 0", &zero)?;

    let design = format!(
        "{MEANS} means θ are drawn once from N(0, 1), then each measured with unit noise, {REPEATS} times. \
         The gain depends on θ, so ours differs from the book's."
    );
    let checks = [
        Check::theory(
            "unshrunk",
            truth.unshrunk_risk(),
            drawn.mean(|loss| loss.unshrunk),
        )
        .book("10.01"),
        Check::theory(
            "James–Stein",
            truth.james_stein_risk()?,
            drawn.mean(|loss| loss.plain),
        ),
        Check::estimate("positive part", drawn.mean(|loss| loss.positive_part)).book("5.97"),
        Check::positive(
            "unshrunk − positive part",
            drawn.mean(|loss| loss.unshrunk - loss.positive_part),
        ),
        Check::theory(
            "θ = 0: James–Stein",
            zero.james_stein_risk()?,
            at_zero.mean(|loss| loss.plain),
        ),
        Check::positive(
            "θ = 0: James–Stein − positive part",
            at_zero.mean(|loss| loss.plain - loss.positive_part),
        ),
    ];
    Ok(Findings::new(design)
        .checks("Total squared error", checks)
        .plots([risk_by_distance(lab)?]))
}

fn simulate(lab: &Lab, stage: &str, truth: &NormalMeans) -> Result<Draws<Losses>> {
    lab.simulate(stage, REPEATS, |random| {
        let measured = truth.draw(random);
        let loss = |positive_part| -> Result<f64> {
            Ok(truth.loss(
                &JamesStein::default()
                    .positive_part(positive_part)
                    .shrink(&measured, 1.0)?
                    .estimates,
            )?)
        };
        Ok(Losses {
            unshrunk: truth.loss(&measured)?,
            plain: loss(false)?,
            positive_part: loss(true)?,
        })
    })
}

fn risk_by_distance(lab: &Lab) -> Result<Plot> {
    let truth_at =
        |distance: f64| NormalMeans::new(vec![distance / (MEANS as f64).sqrt(); MEANS], 1.0);
    let mut exact = Vec::new();
    let mut simulated = Vec::new();
    for distance in (0..=50).map(|step| f64::from(step) / 5.0) {
        exact.push((distance, truth_at(distance)?.james_stein_risk()?));
    }
    for distance in (0..=10).map(f64::from) {
        let losses = simulate(lab, &format!("‖θ‖ = {distance}"), &truth_at(distance)?)?;
        simulated.push((distance, losses.mean(|loss| loss.positive_part).value));
    }
    Ok(Plot::new("Risk as the true means move away from zero")
        .x_label("‖θ‖")
        .y_label("total squared error")
        .series(Series::line(exact).label("James–Stein, exact"))
        .series(Series::points(simulated).label("positive part, simulated"))
        .horizontal_line(truth_at(0.0)?.unshrunk_risk(), "unshrunk"))
}
