//! What an experiment works with: seeded repeats, the data folder and the progress bar.
//!
//! Invariant: a draw depends only on the seed, the experiment's name, the stage's name and the repeat's number, so
//! neither the thread count nor the other experiments can change it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use outsample::risk::Progress;
use outsample::sim::Random;
use rayon::prelude::*;

use super::Draws;

/// The options that experiments see.
#[derive(clap::Args, Clone, Default)]
pub struct Settings {
    /// The seed of every simulation
    #[arg(long, value_name = "N", default_value_t)]
    pub seed: u64,
    /// The folder of data sets that are not shipped; see docs/reproduction.md
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Use fewer repeats, and leave out the slowest fits
    #[arg(long)]
    pub quick: bool,
}

impl Settings {
    pub fn describe(&self) -> String {
        format!(
            "{} run with seed {}.",
            if self.quick { "A quick" } else { "A full" },
            self.seed
        )
    }
}

pub struct Lab {
    experiment: &'static str,
    settings: Settings,
    /// On standard error, and hidden off a terminal.
    bar: ProgressBar,
}

impl Lab {
    pub(super) fn new(experiment: &'static str, settings: &Settings) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {bar:24} {pos}/{len} {elapsed} {wide_msg}")
                .expect("the template is valid");
        let bar = ProgressBar::new(0)
            .with_style(style)
            .with_prefix(experiment)
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(250));
        Self {
            experiment,
            settings: settings.clone(),
            bar,
        }
    }

    pub fn is_quick(&self) -> bool {
        self.settings.quick
    }

    /// The number of repeats for this run.
    pub fn repeats(&self, full: usize, quick: usize) -> usize {
        if self.is_quick() { quick } else { full }
    }

    /// The folder given by `--data`.
    pub fn data_folder(&self) -> Option<&Path> {
        self.settings.data.as_deref()
    }

    /// A stream for something that is drawn once, such as a simulation's true parameters.
    pub fn random(&self, stage: &str) -> Random {
        self.stream(stage, 0)
    }

    /// Runs `repeat` in parallel, each time on a stream of its own. Stages with different names are independent.
    pub fn simulate<T: Send>(
        &self,
        stage: &str,
        repeats: usize,
        repeat: impl Fn(&mut Random) -> Result<T> + Sync,
    ) -> Result<Draws<T>> {
        ensure!(
            repeats >= 2,
            "{stage}: a standard error needs at least two repeats"
        );
        self.show(stage, 0, repeats);
        let run = |number: usize| {
            let result = repeat(&mut self.stream(stage, number as u64));
            self.bar.inc(1);
            result.with_context(|| format!("{stage}, repeat {number}"))
        };
        // Collecting straight into a `Result` would report whichever error came first in time.
        let results: Vec<Result<T>> = (1..=repeats).into_par_iter().map(run).collect();
        results.into_iter().collect()
    }

    /// Shows the progress of work outside a simulation; for `Dataset::with_progress`.
    pub fn progress(&self, Progress { stage, done, total }: Progress) {
        self.show(stage, done, total);
    }

    fn show(&self, stage: &str, done: usize, total: usize) {
        self.bar.set_message(stage.to_owned());
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }

    fn stream(&self, stage: &str, number: u64) -> Random {
        Random::new(
            self.settings.seed,
            fnv1a(&format!("{}/{stage}", self.experiment)).wrapping_add(number),
        )
    }
}

/// The standard library's hasher may change between releases, and every figure would change with it.
fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_experiments_stages_and_repeats_never_share_a_stream() {
        let mut values = Vec::new();
        for (seed, experiment, stage) in [
            (0, "a", "k = 1"),
            (0, "a", "k = 2"),
            (0, "b", "k = 1"),
            (1, "a", "k = 1"),
        ] {
            let lab = Lab::new(
                experiment,
                &Settings {
                    seed,
                    ..Settings::default()
                },
            );
            values.push(lab.random(stage).uniform());
            values.extend(
                lab.simulate(stage, 50, |random| Ok(random.uniform()))
                    .unwrap()
                    .iter(),
            );
        }
        values.sort_by(f64::total_cmp);
        assert!(values.windows(2).all(|pair| pair[0] < pair[1]));
    }
}
