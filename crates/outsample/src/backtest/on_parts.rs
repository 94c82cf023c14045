//! A backtest of rows that stay in their partitions. Its schedule is settled on their cells, and each date is scored where it is whole.
//!
//! Cost: least squares takes one pass for all its refits, and one more scores every model. Invariant: as for rows in memory.

use std::ops::Range;
use std::sync::Arc;

use risk::authoring::pass_kind;
use risk::parts::{self, Forecaster, Label, Part, Parts, Pass, Request, Side};
use risk::{
    AnyModel, Baseline, CrossSections, Dataset, Error, Learner, Matrix, Metric, Persistence,
    Progress, Setting, Tunable, error_without_skill, first_dates,
};
use serde::{Deserialize, Serialize};

use super::outcome::{Choices, Results};
use super::panel::Panel;
use super::record::{Judge, Run};
use super::schedule::Dates;
use super::walk::{Course, Path, Refits, Walk, usable_settings};
use super::{Backtest, Backtested, FINE_STEPS, Goal, Steps};
use crate::meter::Meter;
use crate::on_parts::tuning::losses_by_block;
use crate::{AnyLearner, Candidate};

/// What a backtest of rows in partitions found, and the way to its forecasts.
#[derive(Clone, Debug)]
pub struct BacktestedParts {
    /// All but each row's forecast.
    pub backtested: Backtested,
    /// The rows as its models take them.
    pub(crate) rows: Parts,
    /// For each refit, the model that it chose and the baseline.
    pub(crate) forecasters: Vec<Forecaster>,
}

impl BacktestedParts {
    /// The request whose answers, left unmerged, are [`Part`]s. In them a row's forecaster is its refit, and its first forecast the chosen one.
    pub fn forecasts(&self) -> Request {
        let chosen = |Forecaster { blocks, models }: &Forecaster| Forecaster {
            blocks: blocks.clone(),
            models: models[..1].to_vec(),
        };
        self.rows
            .forecast(self.forecasters.iter().map(chosen).collect())
            .collecting()
    }
}

/// A target that persists must beat each entity's last known value, which a partition does not have.
pub(crate) fn refuse_persistence(parts: &Parts, gap: Option<usize>) -> Result<(), Error> {
    match Persistence::of_parts(parts, gap)? {
        Some(_) => Err(Error::NeedsRows {
            what: "the target is a level that persists, so predict its change instead; to judge the level against its last known value",
        }),
        None => Ok(()),
    }
}

impl Backtest {
    /// As [`Backtest::run`], for rows in partitions. Long work reports to `progress`.
    ///
    /// # Errors
    /// As that method; [`Error::NeedsRows`] for a target that persists.
    pub fn run_on_parts(
        &self,
        parts: &Parts,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<BacktestedParts, Error> {
        self.run_parts_in(FINE_STEPS, parts, progress)
    }

    pub(crate) fn run_parts_in(
        &self,
        steps: Steps,
        parts: &Parts,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<BacktestedParts, Error> {
        CrossSections::of(parts.outline())?;
        let units = parts.units()?;
        let cells = units.rows.clone().with_progress(progress);
        self.on_course(steps, &cells, &[], Some(parts), |mut course, candidates| {
            let Course {
                panel, schedule, ..
            } = course;
            refuse_persistence(
                &first_dates(parts, panel.early_dates())?.labelled(),
                schedule.gap.known_horizon(),
            )?;
            let blocks: Vec<u32> = panel
                .dates
                .of_row()
                .iter()
                .map(|&date| schedule.block_at(date as usize) as u32)
                .collect();
            let is_linear = candidates
                .iter()
                .any(|candidate| self.preprocessing.keeps_linear(&candidate.recipe));
            let rows = Rows::new(
                &units.in_blocks(&blocks, schedule.block_count())?,
                panel.goal,
                is_linear,
            )?;

            let baselines = rows.baselines(&mut course)?;
            let (choices, fits) = walk(&course, &rows, candidates, parts.outline())?;
            let forecaster = |(turn, refit): (usize, &Dates)| {
                let baseline = &baselines[turn + 1];
                let of_walk =
                    |walk: usize| fits[walk][turn + 1].as_ref().unwrap_or(baseline).clone();
                let chosen = choices.winners[turn].map_or_else(|| baseline.clone(), of_walk);
                Forecaster {
                    blocks: schedule.blocks_of(&refit.test).collect(),
                    models: [chosen, baseline.clone()]
                        .into_iter()
                        .chain((0..fits.len()).map(of_walk))
                        .collect(),
                }
            };
            let mut forecasters: Vec<Forecaster> = schedule.refits[1..]
                .iter()
                .enumerate()
                .map(forecaster)
                .collect();
            let recording = Recording {
                goal: panel.goal,
                is_ranked: panel.is_ranked,
                quantiles: self.quantiles(),
            };
            let results = rows
                .forecast
                .forecast(forecasters.clone())
                .with_whole(&Label::Time)?
                .run(recording)?
                .into();
            forecasters
                .iter_mut()
                .for_each(|forecaster| forecaster.models.truncate(2));
            Ok(BacktestedParts {
                backtested: Backtested::without_rows(&course, choices, results)?,
                rows: rows.forecast,
                forecasters,
            })
        })
    }
}

/// A backtest's rows, in its blocks.
struct Rows {
    /// The labelled ones, with the response that is learned.
    learned: Parts,
    /// All of them, with the same predictors and the response that was given.
    forecast: Parts,
    /// Whether the predictors are less their dates' means, so that a linear forecast is too.
    are_centred: bool,
}

impl Rows {
    fn new(parts: &Parts, goal: Goal, is_linear: bool) -> Result<Self, Error> {
        let learned = match goal {
            Goal::Rank if is_linear => parts.with_ranking_target()?.centred_by_date()?,
            Goal::Rank => parts.with_ranking_target()?,
            Goal::Level if is_linear && parts.outline().has_missing() => parts.filled_by_date()?,
            Goal::Level => parts.clone(),
        };
        Ok(Self {
            forecast: learned.with_given_response(),
            learned: learned.labelled(),
            are_centred: goal == Goal::Rank && is_linear,
        })
    }

    /// Each refit's baseline. The course, which had only the cells' means, gets its losses.
    fn baselines(&self, course: &mut Course<'_>) -> Result<Vec<AnyModel>, Error> {
        let sides: Vec<Side> = course
            .schedule
            .refits
            .iter()
            .map(|refit| side_of(course, refit))
            .collect();
        let outcomes = self.learned.outcomes();
        let paths = parts::Path::map_all(Baseline.fit_parts(&outcomes, &sides, &[])?, |model| {
            Ok(AnyModel::from(model))
        })?;
        let losses = losses_by_block(
            &outcomes,
            &sides,
            &paths,
            course.metric,
            course.panel.goal == Goal::Rank,
        )?;
        for (&block, losses) in sides
            .iter()
            .flat_map(|side| &side.test)
            .zip(losses.iter().flatten())
        {
            course.baseline_losses[block] = losses.totals[0];
        }
        // The models forecast rows that have predictors.
        let paths = Baseline.fit_parts(&self.learned, &sides, &[])?;
        Ok(paths
            .into_iter()
            .flat_map(|path| path.models)
            .map(Into::into)
            .collect())
    }
}

fn side_of(course: &Course<'_>, refit: &Dates) -> Side {
    Side {
        train: course.schedule.blocks_of(&refit.train).collect(),
        test: course.schedule.blocks_of(&refit.test).collect(),
    }
}

/// For each walk, the model that it chose at each refit, where it had one.
type Fits = Vec<Vec<Option<AnyModel>>>;

fn walk(
    course: &Course<'_>,
    rows: &Rows,
    candidates: &[Candidate],
    outline: &Dataset<'_>,
) -> Result<(Choices, Fits), Error> {
    let mut meter = Meter::new(course.panel.data, candidates.len() as f64);
    let probe = match course.panel.goal {
        Goal::Rank => rows.learned.sample()?.rows.data,
        Goal::Level => rows.learned.outline().clone(),
    };
    let mut entries = Vec::new();
    let mut fits = Vec::new();
    for candidate in candidates {
        let learner = course
            .backtest
            .preprocessing
            .ahead_of(&candidate.recipe, rows.learned.outline());
        let refits = OnParts {
            course,
            rows,
            learner,
            probe: &probe,
        };
        let mut own = vec![None; course.schedule.refits.len()];
        let walk = meter.during(Some(&candidate.name), 1.0, |report| {
            course.run(candidate, &refits, report, |refit, model, _| {
                own[refit] = Some(model);
                Ok(())
            })
        });
        let walk = walk.map(|walk| Walk {
            learner: course.learner(candidate, outline),
            ..walk
        });
        fits.extend(walk.is_ok().then_some(own));
        entries.push((candidate.name.clone(), walk.map_err(Into::into)));
    }
    Ok((Choices::new(course.schedule, entries)?, fits))
}

struct OnParts<'r, 'a> {
    course: &'r Course<'a>,
    rows: &'r Rows,
    learner: AnyLearner,
    /// Rows on which to see whether a model tells any apart.
    probe: &'r Dataset<'r>,
}

impl OnParts<'_, '_> {
    fn path(&self, refit: &Dates, grid: &[Setting]) -> Result<Path, Error> {
        let Course { panel, metric, .. } = self.course;
        let sides = [side_of(self.course, refit)];
        let mut paths = self.learner.fit_parts(&self.rows.learned, &sides, grid)?;
        let is_centred = self.rows.are_centred && *metric == Metric::Mspe;
        let losses = losses_by_block(
            &self.rows.learned,
            &sides,
            &paths,
            *metric,
            panel.goal == Goal::Rank && !is_centred,
        )?;
        let models = paths.remove(0).models;
        Ok(Path {
            usable: usable_settings(&models, panel.goal, self.probe)?,
            losses: losses
                .into_iter()
                .flatten()
                .map(|block| block.totals)
                .collect(),
            models,
        })
    }
}

impl Refits for OnParts<'_, '_> {
    fn grid(&self, refit: &Dates) -> Result<Vec<Setting>, Error> {
        self.learner
            .grid_of_parts(&self.rows.learned.select(&side_of(self.course, refit).train))
    }

    fn at_once(&self) -> usize {
        1
    }

    fn paths(&self, refits: Range<usize>, grid: &[Setting]) -> Vec<Result<Path, Error>> {
        self.course.schedule.refits[refits]
            .iter()
            .map(|refit| self.path(refit, grid))
            .collect()
    }
}

/// Each date's record for the chosen model, which is first, and for each model after the baseline, which is second.
#[derive(Serialize, Deserialize)]
struct Recording {
    goal: Goal,
    is_ranked: bool,
    quantiles: usize,
}

pass_kind!("records", Recording);

#[derive(Serialize, Deserialize)]
struct Recorded {
    runs: Vec<Run>,
    /// The labelled rows' weight, and the square of that times their [`error_without_skill`].
    floor: [f64; 2],
}

impl Pass for Recording {
    type Answer = Recorded;

    fn map(&self, part: &Part) -> Result<Recorded, Error> {
        let data = &part.data;
        let unlabelled: Vec<usize> = (0..part.nrows())
            .filter(|&row| !part.is_labelled[row])
            .collect();
        let dates = Arc::new(CrossSections::of(data)?);
        let panel = Panel {
            is_ranked: self.is_ranked,
            ..Panel::new(data, &unlabelled, dates, self.goal)?
        };
        let outputs: Vec<Matrix> = part
            .forecasts
            .iter()
            .map(|forecast| forecast.clone().into_outputs(panel.classes()))
            .collect();
        let judge = Judge {
            panel: &panel,
            dates: 0..panel.dates.count(),
            baseline: &outputs[1],
            persists: false,
            quantiles: self.quantiles,
        };
        let runs = outputs[..1]
            .iter()
            .chain(&outputs[2..])
            .map(|outputs| judge.records(outputs));

        let mut floor = [0.0; 2];
        if let Some(rows) = (panel.classes() > 0)
            .then(|| part.clone().filter(|_, row| panel.weights[row] > 0.0))
            .flatten()
        {
            let weight = rows.data.total_weight();
            floor = [
                weight,
                (weight
                    * error_without_skill(&rows.forecasts[0], &rows.forecasts[1], &rows.data, 0.0))
                .powi(2),
            ];
        }
        Ok(Recorded {
            runs: runs.collect::<Result<_, _>>()?,
            floor,
        })
    }

    fn merge(&self, earlier: Recorded, later: Recorded) -> Result<Recorded, Error> {
        Ok(Recorded {
            runs: earlier
                .runs
                .into_iter()
                .zip(later.runs)
                .map(|(earlier, later)| earlier.then(later))
                .collect(),
            floor: [0, 1].map(|at| earlier.floor[at] + later.floor[at]),
        })
    }
}

impl From<Recorded> for Results {
    fn from(
        Recorded {
            runs,
            floor: [weight, squares],
        }: Recorded,
    ) -> Self {
        let mut records = runs.into_iter().map(|run| run.records);
        Self {
            records: records.next().unwrap_or_default(),
            by_model: records.collect(),
            floor: if weight > 0.0 {
                squares.sqrt() / weight
            } else {
                0.0
            },
        }
    }
}
