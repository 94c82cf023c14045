//! `compare` must not claim skill on noise, however its rows are laid out, and must find a weak signal that is real.

use anyhow::Result;
use outsample::prelude::*;
use outsample::sim::{FactorDesign, FactorModel, OverlappingLabels, Random};

use super::traps::TRAPS;
use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "skill",
    title: "When compare claims skill",
    run,
};

const LABELS: OverlappingLabels = OverlappingLabels {
    features: 3,
    horizon: 10,
};
const DAYS: usize = 1000;
const ASSETS: usize = 4;
const PANEL_DAYS: usize = 400;

#[derive(Clone, Copy)]
enum Layout {
    Series,
    ByDate,
    ByAsset,
}

fn noise(layout: Layout, is_dated: bool, random: &mut Random) -> Result<Dataset<'static>> {
    let (sample, days) = match layout {
        Layout::Series => (LABELS.draw(DAYS, random), DAYS),
        _ => (LABELS.draw_panel(ASSETS, PANEL_DAYS, random), PANEL_DAYS),
    };
    let mut rows: Vec<usize> = (0..sample.y.len()).collect();
    if matches!(layout, Layout::ByDate) {
        rows.sort_by_key(|row| row % days);
    }
    let data = Dataset::new(sample.x, &sample.y)?.select(&rows);
    Ok(if is_dated {
        data.with_times(
            &rows
                .iter()
                .map(|row| (row % days) as i64)
                .collect::<Vec<_>>(),
        )?
    } else {
        data
    })
}

fn claims_skill(candidates: &[Candidate], folds: Folding, data: &Dataset) -> Result<f64> {
    let comparison = Comparison {
        candidates: Some(candidates.to_vec()),
        folds,
        ..Comparison::default()
    };
    Ok(f64::from(comparison.run(data, None)?.verdict.skill))
}

fn run(lab: &Lab) -> Result<Findings> {
    let cheap = [
        Candidate::new("ridge", Ridge::default().lambda_grid([1e1, 1e3, 1e5])),
        Candidate::new("knn", Knn::default().neighbor_grid([5, 25])),
    ];
    let repeats = lab.repeats(500, 60);
    let layouts = [
        ("one series", Layout::Series),
        ("panel by date", Layout::ByDate),
        ("panel by asset", Layout::ByAsset),
    ];
    let mut checks = Vec::new();
    let mut all = Vec::new();
    for ((name, layout), is_dated) in layouts
        .into_iter()
        .flat_map(|layout| [(layout, true), (layout, false)])
    {
        let label = format!("{name}, {}", if is_dated { "dated" } else { "undated" });
        let claims = lab.simulate(&label, repeats, |random| {
            claims_skill(
                &cheap,
                Folding::default(),
                &noise(layout, is_dated, random)?,
            )
        })?;
        let share = claims.mean(|&claim| claim);
        checks.push(if lab.is_quick() {
            Check::estimate(label, share)
        } else {
            Check::below(label, 0.05, share)
        });
        all.extend_from_slice(&claims);
    }
    let trap_repeats = lab.repeats(200, 20);
    let mut found_in_traps = Vec::new();
    for trap in &TRAPS {
        let claims = lab.simulate(trap.name, trap_repeats, |random| {
            trap.claims_skill(0.0, random)
        })?;
        let share = claims.mean(|&claim| claim);
        checks.push(if lab.is_quick() {
            Check::estimate(trap.name, share)
        } else {
            Check::below(trap.name, 0.05, share)
        });
        all.extend_from_slice(&claims);
        let with_signal = format!("{}, with a signal", trap.name);
        found_in_traps.extend_from_slice(&lab.simulate(
            &with_signal,
            lab.repeats(20, 10),
            |random| trap.claims_skill(1.5, random),
        )?);
    }
    checks.push(Check::below(
        "all of them",
        0.05,
        crate::frame::Draws::from_iter(all).mean(|&claim| claim),
    ));
    let shuffled = Folding::Named(outsample::risk::Scheme::KFold(KFold::new(10)));
    let fooled = lab.simulate("shuffled", 20, |random| {
        claims_skill(&cheap, shuffled, &noise(Layout::Series, false, random)?)
    })?;
    checks.push(Check::estimate(
        "for contrast, with shuffled folds",
        fooled.mean(|&claim| claim),
    ));

    let lasso = [Candidate::new(
        "lasso",
        Lasso::default().lambda_grid([600.0, 300.0, 150.0, 75.0]),
    )];
    let draws = lab.repeats(60, 50);
    let found = lab.simulate("600 factors", draws, |random| {
        let sample = FactorModel::new(&FactorDesign::book(), random)?.draw(2000, random);
        claims_skill(
            &lasso,
            Folding::default(),
            &Dataset::new(&sample.x, &sample.y)?,
        )
    })?;
    let design = format!(
        "Noise whose labels overlap by {} days: a series of {DAYS} days, and a panel of {ASSETS} assets over {PANEL_DAYS} whose features \
         and returns are partly market-wide. Ridge and nearest neighbours are compared on each, {repeats} times, and {trap_repeats} times \
         on each of five tables with a trap. Then the traps get a signal, and the \
         lasso meets the 600 factors on 2000 rows, {draws} times.",
        LABELS.horizon
    );
    Ok(Findings::new(design)
        .checks("Share that claim skill on noise", checks)
        .checks(
            "Share that miss a real signal",
            [
                Check::below("600 factors", 0.1, found.mean(|claim| 1.0 - claim)),
                Check::below(
                    "the five traps",
                    0.1,
                    crate::frame::Draws::from_iter(found_in_traps).mean(|claim| 1.0 - claim),
                ),
            ],
        ))
}
