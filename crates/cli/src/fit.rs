//! `outsample fit`: read, assess one learner, save and print.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use outsample::risk::{Error, RegressionRoute};
use outsample::{AnyLearner, Folding, Preprocessing, Protocol, Reserved};
use table::Task;

use crate::options::{DataOptions, FormatOptions, OutputOptions, TargetOptions, ValidationOptions};
use crate::progress::ProgressBar;
use crate::render::{self, FitResult};
use crate::{Usage, files};

/// A model's own options, and those that every model takes.
#[derive(Args)]
pub struct Fit<M: Args> {
    #[command(flatten)]
    pub model: M,

    #[command(flatten)]
    pub options: FitOptions,
}

#[derive(Args)]
pub struct FitOptions {
    #[command(flatten)]
    target: TargetOptions,

    #[command(flatten)]
    data: DataOptions,

    #[command(flatten)]
    validation: ValidationOptions,

    #[command(flatten)]
    output: OutputOptions,

    /// Write the model, with all its preprocessing, for `outsample predict`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    format: FormatOptions,
}

impl FitOptions {
    pub fn intercept(&self) -> bool {
        !self.target.no_intercept
    }

    pub fn standardize(&self) -> bool {
        !self.data.no_standardize
    }

    pub fn has_costs(&self) -> bool {
        self.target.costs.is_some()
    }

    /// The folds, for a learner that holds rows out by itself.
    pub fn folding(&self, seed: u64) -> Folding {
        self.validation.folding(seed)
    }

    pub fn protocol(&self, tunes: bool, seed: u64) -> Result<Protocol, Usage> {
        self.validation.protocol(tunes, seed)
    }

    /// Runs a learner whose own task is `task`.
    pub fn run(&self, learner: AnyLearner, task: Task, protocol: &Protocol) -> anyhow::Result<()> {
        let roles = self.validation.assign(self.target.assign(self.data.roles(), task));
        let learner = match (task, roles.task) {
            (Task::Regression, Task::Classification) => AnyLearner::new(RegressionRoute(learner)),
            (Task::Classification, Task::Regression) => {
                Err(Usage("this model only classifies; drop --task".to_owned()))?
            }
            _ => learner,
        };
        Usage::first_of([(
            self.has_costs() && [task, roles.task].contains(&Task::Regression),
            "--costs needs a classifier with probabilities",
        )])?;
        let learner =
            self.target.cost_matrix()?.into_iter().fold(learner, |learner, costs| AnyLearner::new(costs.over(learner)));
        let learner = Preprocessing { keep_baseline: !self.intercept(), ..self.data.preprocessing() }.then(learner);
        files::check_paths([&self.data.path].into_iter().chain(&self.validation.test), &self.save)?;

        let started = Instant::now();
        let training = self.format.read(&self.data.path)?.encode(&roles)?;
        let test =
            self.validation.test.as_ref().map(|path| self.format.read(path)?.encode_like(&training)).transpose()?;
        let read_seconds = started.elapsed().as_secs_f64();

        self.validation.check_metric(training.data.schema())?;
        let reserved = match (&test, self.validation.test_fraction) {
            (Some(test), _) => Reserved::Rows(&test.data),
            (None, Some(fraction)) => Reserved::Fraction(fraction),
            (None, None) => Reserved::Nothing,
        };
        let bar = ProgressBar::new();
        let assessment =
            protocol.assess(&learner, &training.data.clone().with_progress(&|progress| bar.show(progress)), reserved);
        drop(bar);
        let assessment = assessment.map_err(|error| {
            let source = if matches!(error, Error::InTest { .. }) { test.as_ref() } else { Some(&training) };
            render::locate(&error, |row| source?.locate(row))
        })?;

        if let Some(path) = &self.save {
            let json = assessment.model.to_json()?;
            files::write(path, |file| writeln!(file, "{json}"))?;
        }
        let result = FitResult { training: &training, test: test.as_ref(), assessment: &assessment, read_seconds };
        self.output.print(&result.json(), |all| result.document(all))
    }
}
