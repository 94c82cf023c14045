//! On a panel, each of `compare`'s two verdicts must seldom claim skill on noise, and must find a signal that is real.

use anyhow::{Context, Result};
use outsample::prelude::*;
use outsample::sim::{FactorPanel, Random};

use crate::frame::{Check, Experiment, Findings, Lab};

pub const EXPERIMENT: Experiment = Experiment {
    name: "panels",
    title: "The two verdicts on a panel",
    run,
};

const NOISE: FactorPanel = FactorPanel {
    assets: 30,
    dates: 750,
    factors: 8,
    horizon: 20,
    ic: 0.0,
};
const SHORT_NOISE: FactorPanel = FactorPanel {
    dates: 250,
    ..NOISE
};
const WEAK: FactorPanel = FactorPanel {
    assets: 200,
    ic: 0.05,
    ..NOISE
};
const STRONG: FactorPanel = FactorPanel { ic: 0.5, ..NOISE };

/// Labels that do not overlap, of which a factor explains about half.
const SHOPS: FactorPanel = FactorPanel {
    dates: 250,
    horizon: 1,
    ..NOISE
};
const SHOPS_LEVEL: f64 = 0.02;

/// What one comparison came to.
struct Verdicts {
    level: f64,
    rank: f64,
    /// What the best model and setting in hindsight add to the R² within dates of the choice made from the past.
    flattery: f64,
}

/// With a `level`, the target also has that much of the first factor as it is, whose shared part then moves a whole date.
fn verdicts(design: FactorPanel, level: f64, random: &mut Random) -> Result<Verdicts> {
    let mut panel = design.draw(random);
    panel
        .y
        .iter_mut()
        .zip(panel.x.column(0))
        .for_each(|(y, x)| *y += level * x);
    let data = Dataset::new(panel.x, &panel.y)?
        .with_times(&panel.times)?
        .with_entities(&panel.assets)?;
    let candidates = ["ridge", "lasso"]
        .iter()
        .map(|name| Candidate::named(name, &data, Folding::default(), 0))
        .collect();
    let compared = Comparison {
        candidates,
        ..Comparison::default()
    }
    .run(&data, None)?;
    let ranks = compared.within_dates.context("the rows are no panel")??;
    let hindsight = ranks.backtested.hindsight.context("nothing was scored")?;
    Ok(Verdicts {
        level: f64::from(compared.verdict.skill),
        rank: f64::from(ranks.skill),
        flattery: hindsight.gain - hindsight.honest_gain,
    })
}

fn run(lab: &Lab) -> Result<Findings> {
    let null_repeats = lab.repeats(600, 40);
    let signal_repeats = lab.repeats(100, 10);
    let simulate = |label: &str, design: FactorPanel, repeats: usize| {
        lab.simulate(label, repeats, |random| verdicts(design, 0.0, random))
    };
    let shops = lab.simulate("shops", signal_repeats, |random| {
        verdicts(SHOPS, SHOPS_LEVEL, random)
    })?;
    let noise = simulate("noise", NOISE, null_repeats)?;
    let short = simulate("a year of noise", SHORT_NOISE, null_repeats)?;
    let weak = simulate("a weak signal", WEAK, signal_repeats)?;
    let strong = simulate("a strong signal", STRONG, signal_repeats)?;
    // A quick run has too few draws to hold a share to its bound.
    let below = |label: &str, bound: f64, share| {
        if lab.is_quick() {
            Check::estimate(label, share)
        } else {
            Check::below(label, bound, share)
        }
    };
    let claims = [
        below("level, 750 dates", 0.05, noise.mean(|found| found.level)),
        below("ranking, 750 dates", 0.05, noise.mean(|found| found.rank)),
        below("level, 250 dates", 0.05, short.mean(|found| found.level)),
        below("ranking, 250 dates", 0.05, short.mean(|found| found.rank)),
    ];
    let misses = [
        below(
            "ranking, an IC of 0.05",
            0.6,
            weak.mean(|found| 1.0 - found.rank),
        ),
        Check::estimate("level, an IC of 0.05", weak.mean(|found| 1.0 - found.level)),
        Check::below(
            "ranking, an IC of 0.5",
            0.1,
            strong.mean(|found| 1.0 - found.rank),
        ),
        Check::estimate(
            "level, an IC of 0.5",
            strong.mean(|found| 1.0 - found.level),
        ),
        below("level, shops", 0.1, shops.mean(|found| 1.0 - found.level)),
        Check::below("ranking, shops", 0.1, shops.mean(|found| 1.0 - found.rank)),
    ];
    let design = format!(
        "Ridge and the lasso are compared on panels of {} slow factors, whose labels overlap by {} dates and share a market move. With no \
         signal there are {} assets, {null_repeats} times over. Then {} assets get an IC of {}, and {} assets one of {}, over {} dates, \
         {signal_repeats} times each. There are as many panels of shops, whose target does not overlap and is half explained by one factor.",
        NOISE.factors,
        NOISE.horizon,
        NOISE.assets,
        WEAK.assets,
        WEAK.ic,
        STRONG.assets,
        STRONG.ic,
        NOISE.dates
    );
    Ok(Findings::new(design)
        .checks("Share that claim skill on noise", claims)
        .checks("Share that miss a real signal", misses)
        .checks(
            "R² that hindsight adds",
            [Check::positive(
                "on noise, 750 dates",
                noise.mean(|found| found.flattery),
            )],
        ))
}
