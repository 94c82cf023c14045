//! Choosing the size of the trees, the rate and the rounds.
//!
//! Quick runs at a high rate climb a ladder of sizes while the held-out loss falls. The winner's rounds show how far the model
//! must travel, and the rate is set to cover that in a few hundred. One run at that size and rate then finds the rounds.
//! Cost: about three quick runs on a few folds, and one full run on all. Invariant: what was given is not tuned.

use risk::{Dataset, Error, Metric, Progress};

use super::settings::Settings;
use super::stopping::{Fold, Stopped, stop_early};

/// The loss is flat enough in the size that steps of about 2½ miss the best by little.
const SIZES: [usize; 7] = [2, 5, 12, 30, 75, 190, 480];
/// The climb starts no higher than this place, since large trees are slow to try.
const LARGEST_START: usize = 3;
/// The rate of the quick runs, and the highest that is chosen.
const QUICK_RATE: f64 = 0.2;
/// Below this rate, smaller steps no longer help.
const LOWEST_RATE: f64 = 0.02;
/// The rounds that the rate aims for. Twice as many gain under 1%.
const AIMED_ROUNDS: f64 = 700.0;
/// Smaller trees must lead by this many standard errors. The quick runs favour them, with fewer rows and a higher rate than the
/// final fit will have.
const BAR_TO_SHRINK: f64 = 1.5;
/// The quick runs use this many folds, or fewer if those hold out enough rows to tell sizes apart.
const QUICK_FOLDS: usize = 4;
const ENOUGH_HELD_OUT: usize = 1500;

/// About the share of the time that the quick runs take.
const QUICK_SHARE: f64 = 0.3;

/// What is left to be chosen, besides the rounds.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub leaves: bool,
    pub learning_rate: bool,
}

/// The settings, and their run on all the `folds`. On ordered rows, those with the most history come last.
pub(super) fn tune(
    mut settings: Settings,
    open: Open,
    folds: &[Fold],
    metric: Metric,
    data: &Dataset<'_>,
) -> Result<(Settings, Stopped), Error> {
    let mut expected_rounds = 0;
    if open.leaves || open.learning_rate {
        let (leaves, rounds) = quick_runs(settings, open, last_few(folds), metric, data)?;
        settings.leaves = leaves;
        let distance = QUICK_RATE * rounds as f64;
        if open.learning_rate {
            settings.learning_rate =
                ((distance / AIMED_ROUNDS).clamp(LOWEST_RATE, QUICK_RATE) * 100.0).round() / 100.0;
        }
        expected_rounds = (distance / settings.learning_rate) as usize;
    }
    let report = |done: usize, least: usize| {
        let share = done as f64 / least.max(expected_rounds) as f64;
        show(data, QUICK_SHARE + (1.0 - QUICK_SHARE) * share);
    };
    Ok((settings, stop_early(&settings, folds, metric, report)?))
}

fn show(data: &Dataset<'_>, share_done: f64) {
    data.report(Progress::of_share("tuning", share_done));
}

fn last_few(folds: &[Fold]) -> &[Fold] {
    let last = |count: usize| &folds[folds.len().saturating_sub(count)..];
    let is_enough =
        |count: &usize| last(*count).iter().map(Fold::test_size).sum::<usize>() >= ENOUGH_HELD_OUT;
    last((1..QUICK_FOLDS).find(is_enough).unwrap_or(QUICK_FOLDS))
}

/// The best size, and its rounds at the quick rate.
fn quick_runs(
    settings: Settings,
    open: Open,
    folds: &[Fold],
    metric: Metric,
    data: &Dataset<'_>,
) -> Result<(usize, usize), Error> {
    let mut runs = 0;
    let mut run = |leaves: usize| {
        runs += 1;
        // Their number is not known, so each takes half of what is left of their share.
        let report = |done: usize, least: usize| {
            show(
                data,
                QUICK_SHARE * (1.0 - 0.5_f64.powi(runs) * (2.0 - done as f64 / least as f64)),
            )
        };
        stop_early(
            &Settings {
                leaves,
                learning_rate: QUICK_RATE,
                ..settings
            },
            folds,
            metric,
            report,
        )
    };
    if !open.leaves {
        return Ok((settings.leaves, run(settings.leaves)?.rounds));
    }
    let sizes = &SIZES[..SIZES
        .partition_point(|&size| size <= settings.most_leaves(data))
        .max(1)];
    // The best size grows about as the root of the rows.
    let start = sizes
        .partition_point(|&size| size as f64 <= data.observations().sqrt() / 2.0)
        .clamp(1, LARGEST_START + 1)
        - 1;
    let mut best = (start, run(sizes[start])?);
    for (step, bar) in [(1, 0.0), (-1, BAR_TO_SHRINK)] {
        while let Some(next) = best
            .0
            .checked_add_signed(step)
            .filter(|&next| next < sizes.len())
        {
            let stopped = run(sizes[next])?;
            let is_better = stopped.lead_over(&best.1, folds, metric)? > bar;
            if !is_better {
                break;
            }
            best = (next, stopped);
        }
        if best.0 != start {
            break;
        }
    }
    Ok((sizes[best.0], best.1.rounds))
}
