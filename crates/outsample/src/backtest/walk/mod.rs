//! Each model taken through the schedule: fitted at every setting, scored on the dates that follow, and set by its own past.

mod moments;
mod refits;
mod rows;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use moments::Summarized;
use refits::{Fitter, InMemory};
pub(super) use refits::{Path, Refits, usable_settings};
use risk::authoring::wire;
use risk::{
    AnyModel, CrossSections, Dataset, DateMeans, Error, Forecast, Matrix, Metric, Progress,
    Setting, WithinDates,
};
use rows::ByRows;

use super::choice::Ledger;
use super::panel::Panel;
use super::schedule::{Dates, Schedule};
use super::{Backtest, Goal};
use crate::meter::Meter;
use crate::{AnyLearner, Candidate, Omission};

/// What all the models of a backtest share.
pub(super) struct Course<'a> {
    pub backtest: &'a Backtest,
    pub panel: &'a Panel<'a>,
    pub schedule: &'a Schedule,
    pub metric: Metric,
    /// Each row's forecast by the mean, or the classes' shares, of its refit's training rows.
    pub baseline: Matrix,
    /// Its loss on each block.
    pub baseline_losses: Vec<f64>,
    /// The rows as least squares takes them, once some model has.
    linear: OnceLock<Dataset<'a>>,
}

/// One model's way through the schedule.
pub(super) struct Walk {
    pub candidate: Candidate,
    /// What is fitted, with its preprocessing, to rows like the backtest's.
    pub learner: AnyLearner,
    pub ledger: Ledger,
    /// Its setting at each refit after the rehearsal, and then the one that all the dates prefer. It is `None` where it had no fit.
    pub settings: Vec<Option<usize>>,
    /// Each row's forecast: a column of numbers, or one for each class.
    pub outputs: Matrix,
    /// Whether it was fitted to a sample of the dates.
    pub is_thinned: bool,
    /// The first refit that failed, and how many did.
    pub failures: Option<(Error, usize)>,
}

/// A candidate's name, and its walk or why it has none.
pub(super) type Entry = (String, Result<Walk, Omission>);

impl<'a> Course<'a> {
    pub fn new(
        backtest: &'a Backtest,
        panel: &'a Panel<'a>,
        schedule: &'a Schedule,
        metric: Metric,
    ) -> Result<Self, Error> {
        let mut course = Self {
            backtest,
            panel,
            schedule,
            metric,
            baseline: baseline(panel, schedule)?,
            baseline_losses: vec![0.0; schedule.block_count()],
            linear: OnceLock::new(),
        };
        for block in schedule
            .refits
            .iter()
            .flat_map(|refit| schedule.blocks_of(&refit.test))
        {
            let rows = panel.labelled(schedule.dates_of(block));
            let forecast = forecast_of(&course.baseline, &rows, panel.classes())?;
            course.baseline_losses[block] =
                course.loss(forecast, &panel.target.select_outcomes(&rows))?;
        }
        Ok(course)
    }

    pub fn walk(&self, candidates: &[Candidate]) -> Result<Vec<Entry>, Error> {
        let mut meter = Meter::new(self.panel.data, candidates.len() as f64);
        let mut summaries = Summarized::for_each_design(self, candidates)?;
        let mut walks = Vec::new();
        for (position, candidate) in candidates.iter().enumerate() {
            let summary = summaries
                .iter_mut()
                .find(|summary| summary.serves(position));
            let walk = |report: &(dyn Fn(Progress) + Sync)| match summary {
                Some(summary) => summary.walk(position, candidate, report),
                None => ByRows::new(self, candidate)?.walk(candidate, report),
            };
            // A learner may be the user's own, and its fault must not cost the others.
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                meter.during(Some(&candidate.name), 1.0, walk)
            }));
            // An interrupt unwinds too, and must go on doing so.
            core_linalg::checkpoint();
            walks.push((
                candidate.name.clone(),
                outcome.map_or(Err(Omission::Panicked), |walk| {
                    walk.map_err(Omission::Failed)
                }),
            ));
        }
        for summary in summaries {
            summary.forecast(&mut walks)?;
        }
        Ok(walks)
    }

    /// Least squares takes no gaps, so each is its date's mean. To rank, it has every predictor less that mean.
    fn linear(&self) -> Result<&Dataset<'a>, Error> {
        if let Some(rows) = self.linear.get() {
            return Ok(rows);
        }
        let Panel {
            target,
            dates,
            goal,
            ..
        } = self.panel;
        let rows = match goal {
            Goal::Rank => DateMeans::of(target, dates)?.centring(target)?,
            Goal::Level if target.has_missing() => DateMeans::of(target, dates)?.filling(target)?,
            Goal::Level => target.clone(),
        };
        Ok(self.linear.get_or_init(|| rows))
    }

    /// A forecast's total loss. To rank, only its differences within each date count.
    fn loss(&self, mut forecast: Forecast, outcomes: &Dataset<'_>) -> Result<f64, Error> {
        if outcomes.nrows() == 0 {
            return Ok(0.0);
        }
        if self.panel.goal == Goal::Rank {
            forecast.values = WithinDates::centred(
                &forecast.values,
                outcomes.weights(),
                &CrossSections::of(outcomes)?,
            );
        }
        self.metric
            .total(&forecast.with_probabilities(self.panel.classes()), outcomes)
    }

    /// Takes a model through the refits, and gives `use_model` each one's position and chosen fit.
    pub fn run(
        &self,
        candidate: &Candidate,
        fitter: &impl Refits,
        report: &(dyn Fn(Progress) + Sync),
        mut use_model: impl FnMut(usize, AnyModel, &mut Matrix) -> Result<(), Error>,
    ) -> Result<Walk, Error> {
        let Schedule { refits, .. } = self.schedule;

        let mut walk = Walk {
            candidate: candidate.clone(),
            learner: self.learner(candidate, self.panel.data),
            ledger: Ledger::new(self.grid(fitter)?, self.schedule.block_count()),
            settings: Vec::new(),
            outputs: self.baseline.clone(),
            is_thinned: false,
            failures: None,
        };
        let mut usable = Vec::new();
        let positions: Vec<usize> = (0..refits.len()).collect();
        // No fit waits for a choice, so several are made at once.
        for batch in positions.chunks(fitter.at_once()) {
            report(Progress {
                stage: "refitting",
                done: batch[0],
                total: refits.len(),
            });
            let paths = fitter.paths(batch[0]..batch[0] + batch.len(), &walk.ledger.grid);
            for (&position, path) in batch.iter().zip(paths) {
                let refit = &refits[position];
                let mut path = path.unwrap_or_else(|error| {
                    if position > 0 {
                        walk.failures.get_or_insert((error, 0)).1 += 1;
                    }
                    self.path_of_baseline(refit, walk.ledger.grid.len())
                });
                if position > 0 {
                    let setting = walk.ledger.best(
                        self.schedule.block_at(refit.train.end),
                        &path.usable,
                        self.metric,
                    )?;
                    if let Some(setting) = setting {
                        use_model(
                            position,
                            path.models.swap_remove(setting),
                            &mut walk.outputs,
                        )?;
                    }
                    walk.settings.push(setting);
                }
                self.schedule
                    .blocks_of(&refit.test)
                    .zip(path.losses)
                    .for_each(|(block, losses)| walk.ledger.losses[block] = losses);
                usable = path.usable;
            }
        }
        walk.settings.push(
            walk.ledger
                .best(self.schedule.block_count(), &usable, self.metric)?,
        );
        match walk.failures {
            Some((error, count)) if count + 1 == refits.len() => Err(error),
            _ => Ok(walk),
        }
    }

    /// The candidate with its preprocessing, for rows like `data`.
    pub fn learner(&self, candidate: &Candidate, data: &Dataset<'_>) -> AnyLearner {
        let preprocessing = &self.backtest.preprocessing;
        match self.panel.goal {
            Goal::Level => preprocessing.ahead_of(&candidate.recipe, data),
            Goal::Rank => preprocessing.ranking(&candidate.recipe, data),
        }
    }

    /// Some refits of one model, as a message for the process that asked for them.
    pub fn work(
        &self,
        candidate: &Candidate,
        refits: Range<usize>,
        grid: &[Setting],
    ) -> Result<Vec<u8>, Error> {
        let paths =
            match Summarized::for_each_design(self, std::slice::from_ref(candidate))?.first() {
                Some(summary) => InMemory::new(self, candidate, &summary.fitter(candidate))
                    .paths_here(refits, grid),
                None => InMemory::new(self, candidate, &ByRows::new(self, candidate)?)
                    .paths_here(refits, grid),
            };
        wire::encode(&paths.into_iter().map(Result::ok).collect::<Vec<_>>())
    }

    /// The settings, from the first refit that can say what they should be.
    fn grid(&self, fitter: &impl Refits) -> Result<Vec<Setting>, Error> {
        let mut grids = self.schedule.refits[1..]
            .iter()
            .map(|refit| fitter.grid(refit));
        let first = grids.next().ok_or(Error::Empty)?;
        first.or_else(|error| grids.find_map(Result::ok).ok_or(error))
    }

    /// What stands for a refit that failed.
    fn path_of_baseline(&self, refit: &Dates, settings: usize) -> Path {
        let losses = self
            .schedule
            .blocks_of(&refit.test)
            .map(|block| vec![self.baseline_losses[block]; settings]);
        Path {
            models: Vec::new(),
            usable: Vec::new(),
            losses: losses.collect(),
        }
    }
}

fn baseline(panel: &Panel<'_>, schedule: &Schedule) -> Result<Matrix, Error> {
    let y = panel.target.y()?;
    let classes = panel.classes();
    let mut outputs = Matrix::zeros(y.len(), classes.max(1));
    if panel.goal == Goal::Rank {
        return Ok(outputs);
    }
    // Each block's weight, and then its total of the response or of each class.
    let of_block = |block: usize| {
        let mut totals = vec![0.0; outputs.ncols() + 1];
        for row in panel.labelled(schedule.dates_of(block)) {
            let (place, value) = if classes == 0 {
                (1, y[row])
            } else {
                (1 + y[row] as usize, 1.0)
            };
            totals[0] += panel.weights[row];
            totals[place] += panel.weights[row] * value;
        }
        totals
    };
    let blocks: Vec<Vec<f64>> = (0..schedule.block_count()).map(of_block).collect();
    for refit in &schedule.refits {
        let total = |place: usize| {
            blocks[schedule.blocks_of(&refit.train)]
                .iter()
                .map(|totals| totals[place])
                .sum::<f64>()
        };
        for j in 0..outputs.ncols() {
            let mean = if total(0) > 0.0 {
                total(j + 1) / total(0)
            } else {
                f64::from(classes > 0) / outputs.ncols() as f64
            };
            panel
                .dates
                .rows_during(refit.test.clone())
                .iter()
                .for_each(|&row| outputs[(row, j)] = mean);
        }
    }
    Ok(outputs)
}

/// The forecast that these rows of some outputs make.
pub(super) fn forecast_of(
    outputs: &Matrix,
    rows: &[usize],
    classes: usize,
) -> Result<Forecast, Error> {
    Forecast::from_outputs(
        outputs.select(rows, &(0..outputs.ncols()).collect::<Vec<_>>()),
        classes,
    )
}

/// Puts a forecast of these rows among the outputs.
fn write(
    forecast: Forecast,
    rows: impl Iterator<Item = usize>,
    classes: usize,
    outputs: &mut Matrix,
) {
    let own = forecast.into_outputs(classes);
    for (at, row) in rows.enumerate() {
        (0..own.ncols()).for_each(|j| outputs[(row, j)] = own[(at, j)]);
    }
}
