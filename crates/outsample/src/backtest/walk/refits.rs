//! One model's refits, each at every setting: made here, or by a cluster's workers.

use std::ops::Range;

use rayon::prelude::*;
use risk::{AnyModel, Dataset, Error, Forecast, Model, Setting, Tunable};
use serde::{Deserialize, Serialize};

use super::Course;
use crate::backtest::schedule::Dates;
use crate::tasks::Work;
use crate::{AnyLearner, Candidate, Cluster, Goal};

/// This many training rows are forecast to see whether a model tells any apart.
const PROBED_ROWS: usize = 256;
/// A cluster is asked for this many refits at a time, which bounds the models that are held here.
const REFITS_SENT: usize = 64;

/// One refit's model at every setting.
#[derive(Serialize, Deserialize)]
pub(in crate::backtest) struct Path {
    pub models: Vec<AnyModel>,
    /// The settings that may be chosen.
    pub usable: Vec<usize>,
    /// For each of its test blocks.
    pub losses: Vec<Vec<f64>>,
}

/// A way to make one model's refits.
pub(in crate::backtest) trait Refits {
    /// The settings that suit one refit's rows.
    fn grid(&self, refit: &Dates) -> Result<Vec<Setting>, Error>;

    /// How many to make at once.
    fn at_once(&self) -> usize;

    /// Those at these positions in the schedule.
    fn paths(&self, refits: Range<usize>, grid: &[Setting]) -> Vec<Result<Path, Error>>;
}

/// A way to fit one model to some dates of rows in memory, and to score it on others.
pub(super) trait Fitter: Sync {
    /// Whether the refits share most of their work, and so are one task.
    const SHARES_WORK: bool;

    /// The rows to fit, or made-up ones that stand for them.
    fn training(&self, refit: &Dates) -> Result<Dataset<'_>, Error>;

    fn learner(&self) -> &AnyLearner;

    /// Each model's loss on a block.
    fn losses(&self, models: &[AnyModel], block: usize) -> Result<Vec<f64>, Error>;
}

/// The refits that a [`Fitter`] makes.
pub(super) struct InMemory<'r, 'a, F> {
    course: &'r Course<'a>,
    candidate: &'r Candidate,
    fitter: &'r F,
}

/// The settings that may be chosen. To rank, a model that has shrunk to nothing may have the lowest loss, but it orders none of the `rows`.
pub(in crate::backtest) fn usable_settings(
    models: &[AnyModel],
    goal: Goal,
    rows: &Dataset<'_>,
) -> Result<Vec<usize>, Error> {
    let mut usable: Vec<usize> = (0..models.len()).collect();
    if goal == Goal::Rank {
        let probe = rows.thinned(PROBED_ROWS);
        let forecasts: Vec<Forecast> = models
            .iter()
            .map(|model| model.forecast_for(&probe))
            .collect::<Result<_, _>>()?;
        let varies = |&setting: &usize| {
            forecasts[setting]
                .values
                .iter()
                .any(|&value| value != forecasts[setting].values[0])
        };
        if usable.iter().any(varies) {
            usable.retain(varies);
        }
    }
    Ok(usable)
}

impl<'r, 'a, F: Fitter> InMemory<'r, 'a, F> {
    pub fn new(course: &'r Course<'a>, candidate: &'r Candidate, fitter: &'r F) -> Self {
        Self {
            course,
            candidate,
            fitter,
        }
    }

    pub fn paths_here(&self, refits: Range<usize>, grid: &[Setting]) -> Vec<Result<Path, Error>> {
        refits
            .into_par_iter()
            .map(|position| self.path(position, grid))
            .collect()
    }

    /// A worker can make only the catalogue's models.
    fn cluster(&self) -> Option<&Cluster> {
        self.course
            .backtest
            .cluster
            .as_ref()
            .filter(|_| self.candidate.spec.is_some())
    }

    fn path(&self, position: usize, grid: &[Setting]) -> Result<Path, Error> {
        let refit = &self.course.schedule.refits[position];
        let training = self.fitter.training(refit)?;
        let models = self.fitter.learner().fit_path(&training, grid)?;
        let usable = usable_settings(&models, self.course.panel.goal, &training)?;
        let losses = self
            .course
            .schedule
            .blocks_of(&refit.test)
            .map(|block| self.fitter.losses(&models, block));
        Ok(Path {
            usable,
            losses: losses.collect::<Result<_, _>>()?,
            models,
        })
    }
}

impl<F: Fitter> Refits for InMemory<'_, '_, F> {
    fn grid(&self, refit: &Dates) -> Result<Vec<Setting>, Error> {
        self.fitter.learner().grid(&self.fitter.training(refit)?)
    }

    /// Here, that bounds how many copies of the rows are alive.
    fn at_once(&self) -> usize {
        self.cluster()
            .map_or_else(rayon::current_num_threads, |_| REFITS_SENT)
    }

    fn paths(&self, refits: Range<usize>, grid: &[Setting]) -> Vec<Result<Path, Error>> {
        let length = if F::SHARES_WORK { refits.len() } else { 1 };
        let work = |first: usize| Work::Refits {
            goal: self.course.panel.goal,
            model: self.candidate.name.clone(),
            refits: first..first + length,
            grid: grid.to_vec(),
        };
        let sent = self.cluster().and_then(|cluster| {
            cluster.results::<Vec<Option<Path>>>(refits.clone().step_by(length).map(work))
        });
        match sent {
            Some(paths) => refits
                .zip(paths.into_iter().flatten())
                .map(|(position, path)| path.map_or_else(|| self.path(position, grid), Ok))
                .collect(),
            None => self.paths_here(refits, grid),
        }
    }
}
