//! A comparison or a backtest whose models, folds and refits run on other machines, each of which has all the rows.

use std::sync::Arc;

use outsample::risk::authoring::wire;
use outsample::risk::{Dataset, Progress};
use outsample::{Backtest, Cluster, Comparison, Plan, Task};
use serde::{Deserialize, Serialize};

use crate::run::Counted;
use crate::{Action, Error, Input, Job, Outcome};

/// Processes that do tasks.
pub trait Workers: Send + Sync {
    /// Has every one of them [open a session](Session::open) from this message and these rows. It is called once.
    fn brief(&self, message: Vec<u8>, rows: Vec<u8>);

    /// Has each task [done](Session::work), and gives what they return. It is called from several threads at once.
    fn run(&self, tasks: Vec<Vec<u8>>) -> Vec<Option<Vec<u8>>>;
}

/// What a worker needs besides the rows.
#[derive(Serialize, Deserialize)]
struct Briefing {
    /// With its spans of time counted.
    job: Job,
    schedule: Option<Counted>,
    period: Option<String>,
    unlabelled: Vec<usize>,
    test: Option<Vec<u8>>,
}

/// A worker's copy of a job and its rows.
#[derive(Debug)]
pub struct Session(Opened);

#[derive(Debug)]
enum Opened {
    Compare(Box<Comparison>, Box<Plan<'static>>),
    Backtest(Box<Backtest>, Box<Dataset<'static>>, Vec<usize>),
}

struct Messengers(Arc<dyn Workers>);

impl outsample::Workers for Messengers {
    fn run(&self, tasks: &[Task]) -> Vec<Option<Vec<u8>>> {
        match tasks.iter().map(wire::encode).collect() {
            Ok(messages) => self.0.run(messages),
            Err(_) => vec![None; tasks.len()],
        }
    }
}

impl Job {
    /// Whether [`Job::run_with`] has anything to give to workers.
    pub fn has_tasks(&self) -> bool {
        matches!(
            self.action,
            Action::Compare { .. } | Action::Backtest { .. }
        )
    }

    /// As [`Job::run_on`], and with the same result, but a comparison or a backtest gives its work to `workers`.
    ///
    /// # Errors
    /// As that method.
    pub fn run_with<'a>(
        &self,
        input: Input,
        workers: Arc<dyn Workers>,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Outcome<'a>, Error> {
        let rows = &input.training;
        let (data, schedule) = match &self.action {
            Action::Compare { .. } => (rows.data.clone(), None),
            Action::Backtest { schedule, .. } => (
                self.with_label_spans(rows.data.clone(), &input)?,
                Some(self.counted(schedule, rows)?),
            ),
            Action::Fit(_) | Action::Pca { .. } => return self.run_on(input, progress),
        };
        let briefing = Briefing {
            job: self.with_spans_counted(&input)?,
            schedule,
            period: rows.time_column().map(str::to_owned),
            unlabelled: rows.unlabelled.clone(),
            test: input
                .test
                .as_ref()
                .map(|test| test.data.to_message())
                .transpose()?,
        };
        workers.brief(wire::encode(&briefing)?, data.to_message()?);
        self.run_among(
            input,
            Some(Cluster(Arc::new(Messengers(workers)))),
            progress,
        )
    }
}

impl Session {
    /// The session that a [briefing](Workers::brief) describes.
    ///
    /// # Errors
    /// [`Error::Model`] if another release wrote it.
    pub fn open(message: &[u8], rows: &[u8]) -> Result<Self, Error> {
        let Briefing {
            job,
            schedule,
            period,
            unlabelled,
            test,
        } = wire::decode(message)?;
        let data = Dataset::from_message(rows)?;
        let models = match &job.action {
            Action::Compare { models } | Action::Backtest { models, .. } => models.as_deref(),
            Action::Fit(_) | Action::Pca { .. } => None,
        };
        if let Some(schedule) = schedule {
            return Ok(Self(Opened::Backtest(
                Box::new(job.backtest(models, schedule, &data)),
                Box::new(data),
                unlabelled,
            )));
        }
        let comparison = job.comparison(models, &data, period.as_deref())?;
        let plan = job.plan(
            &comparison,
            &data,
            test.as_deref().map(Dataset::from_message).transpose()?,
        )?;
        Ok(Self(Opened::Compare(Box::new(comparison), Box::new(plan))))
    }

    /// A task's result, or nothing if its model fails.
    ///
    /// # Errors
    /// As [`Session::open`].
    pub fn work(&self, task: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        let task = wire::decode(task)?;
        Ok(match &self.0 {
            Opened::Compare(comparison, plan) => comparison.work(plan, task),
            Opened::Backtest(backtest, data, unlabelled) => backtest.work(data, unlabelled, task),
        })
    }
}
