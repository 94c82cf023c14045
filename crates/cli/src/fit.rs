//! `outsample fit`: read, assess one learner, save and print.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use outsample::risk::{RegressionRoute, Tunable};
use outsample::{AnyLearner, AnyModel, Folding, Preprocessing, Protocol, Reserved};
use report::Document;
use serde_json::Value;
use table::{Roles, Task};

use crate::input::Input;
use crate::models::MakeRecipe;
use crate::options::{DataOptions, FormatOptions, OutputOptions, TargetOptions, ValidationOptions};
use crate::progress::ProgressBar;
use crate::render::{FitResult, View};
use crate::{Usage, files};

/// A model's own options, and those that every model takes.
#[derive(Args)]
pub struct Fit<M: Args> {
    #[command(flatten)]
    model: M,
    #[command(flatten)]
    options: FitOptions,
}

impl<M: Args> Fit<M> {
    pub fn run(&self, task: Task, recipe: MakeRecipe<M>) -> anyhow::Result<()> {
        let Recipe { learner, has_intercept, learner_splits, importances } = recipe(&self.model, &self.options)?;
        Usage::first_of([(
            !self.options.intercept() && !has_intercept,
            "this model has no intercept to leave out; drop --no-intercept",
        )])?;
        let protocol = Protocol { learner_splits, importances, ..self.options.protocol(learner.has_choices())? };
        self.options.run(learner, task, &protocol)
    }
}

/// A learner, and what the command must know of it.
pub struct Recipe {
    pub learner: AnyLearner,
    pub has_intercept: bool,
    /// Whether it holds rows out by itself.
    pub learner_splits: bool,
    pub importances: bool,
}

impl Recipe {
    pub fn new(learner: impl Tunable<Model: Into<AnyModel>> + 'static) -> Self {
        Self { learner: AnyLearner::new(learner), has_intercept: false, learner_splits: false, importances: false }
    }

    /// For a learner that heeds `--no-intercept`.
    pub fn linear(learner: impl Tunable<Model: Into<AnyModel>> + 'static) -> Self {
        Self { has_intercept: true, ..Self::new(learner) }
    }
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
    #[arg(from_global)]
    pub seed: u64,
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
    pub fn folding(&self) -> Folding {
        self.validation.folding(self.seed)
    }

    pub fn protocol(&self, tunes: bool) -> Result<Protocol, Usage> {
        self.validation.protocol(tunes, self.seed)
    }

    pub fn preprocessing(&self) -> Preprocessing {
        Preprocessing { all_levels: !self.intercept(), ..self.data.preprocessing() }
    }

    fn roles(&self, task: Task) -> Roles {
        self.validation.assign(self.target.assign(self.data.roles(), task))
    }

    /// Checks where the results will go, and reads the files for a model whose own task is `task`.
    pub fn read(&self, task: Task) -> anyhow::Result<Input> {
        files::check_paths(
            [&self.data.path].into_iter().chain(&self.validation.test),
            self.save.iter().chain(&self.output.report),
        )?;
        let started = Instant::now();
        let training = self.format.read(&self.data.path, |table| table.encode(&self.roles(task)))?;
        let test = self
            .validation
            .test
            .as_ref()
            .map(|path| self.format.read(path, |table| table.encode_like(&training)))
            .transpose()?;
        self.validation.check_metric(training.data.schema())?;
        Ok(Input {
            training,
            test,
            test_fraction: self.validation.test_fraction,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// Saves the model, and writes and prints the result, as asked.
    pub fn deliver(
        &self,
        model: &AnyModel,
        bar: &ProgressBar,
        json: &Value,
        document: impl Fn(View) -> Document,
    ) -> anyhow::Result<()> {
        if let Some(path) = &self.save {
            let json = outsample::to_json(model)?;
            files::write(path, |file| writeln!(file, "{json}"))?;
        }
        self.output.deliver(bar, json, document)
    }

    /// Runs a learner whose own task is `task`.
    pub fn run(&self, learner: AnyLearner, task: Task, protocol: &Protocol) -> anyhow::Result<()> {
        let asked = self.roles(task).task;
        Usage::first_of([
            (task == Task::Classification && asked == Task::Regression, "this model only classifies; drop --task"),
            (
                self.has_costs() && [task, asked].contains(&Task::Regression),
                "--costs needs a classifier with probabilities",
            ),
        ])?;
        let learner = if (task, asked) == (Task::Regression, Task::Classification) {
            AnyLearner::new(RegressionRoute::new(learner))
        } else {
            learner
        };
        let learner =
            self.target.cost_matrix()?.into_iter().fold(learner, |learner, costs| AnyLearner::new(costs.over(learner)));
        let (learner, input) = (&self.preprocessing().then(learner), &self.read(task)?);
        input.work_on(|data, bar| {
            let plan = &protocol
                .plan(learner, data, input.reserved().unwrap_or(Reserved::Nothing))
                .map_err(|error| input.locate(&error))?;
            let assessment = &protocol.assess_on(learner, plan).map_err(|error| input.locate(&error))?;
            let result = FitResult { input, plan, learner, assessment, costs: self.target.cost_matrix()? };
            self.deliver(&assessment.model, bar, &result.json(), |view| result.document(view))
        })
    }
}
