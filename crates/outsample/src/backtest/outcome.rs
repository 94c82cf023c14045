//! What a backtest gives: the choice at each refit, the forecasts, and how they did.

use std::sync::Arc;

use risk::{
    CrossSections, Error, Forecast, Matrix, Metric, Persistence, Setting, Tunable,
    error_without_skill,
};
use serde::Serialize;

use super::choice::best_model;
use super::record::Judge;
use super::schedule::Schedule;
use super::walk::{Course, Entry, Walk, forecast_of};
use super::{Goal, Performance, Record};
use crate::candidate::LeftOut;
use crate::catalogue::{BASELINE, ModelSpec};
use crate::{AnyLearner, Omission};

/// What a backtest found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backtested {
    /// What the forecasts are for.
    pub goal: Goal,
    /// The loss that made the choices.
    pub metric: Metric,
    /// The dates left out before each refit's forecasts, besides those whose label spans had not ended.
    pub gap: usize,
    /// Whether that came from the history, and was not given.
    pub gap_is_estimated: bool,
    /// The dates that a label is taken to span, in the tests.
    pub horizon: usize,
    /// The dates that the labels are seen to span, if the gap that was given is shorter, and so leaks.
    pub unheeded_overlap: Option<usize>,
    /// The dates before the first forecast.
    pub history: usize,
    /// The dates from one refit to the next.
    pub refit_every: usize,
    /// The refits, in order.
    pub refits: Vec<Refit>,
    /// The number of rows that have a forecast.
    pub count: usize,
    /// Those rows, ascending. Of [rows in partitions](crate::BacktestedParts), none is listed here.
    pub rows: Vec<usize>,
    /// Their forecast, each by the model that its refit chose.
    pub forecast: Forecast,
    /// What it is set against: the mean of that refit's training rows, or else the last known value.
    pub baseline: Forecast,
    /// For a target that persists, where its last known value is.
    pub last_known: Option<Persistence>,
    /// How it did on each date that has labels.
    pub records: Vec<Record>,
    /// How it did over them all.
    pub performance: Performance,
    /// The models, each with how it would have done alone.
    pub models: Vec<Entrant>,
    /// The others, each with the reason.
    pub left_out: Vec<(String, Omission)>,
    /// The position among `models` of the one that all the dates prefer, which the next refit would use.
    pub preferred: Option<usize>,
    /// The best model and setting in hindsight, unless no forecast has a label.
    pub hindsight: Option<Hindsight>,
    dates: Arc<CrossSections>,
}

/// One refit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refit {
    /// The first time that it forecasts.
    pub from: i64,
    /// The last time that it was trained on.
    pub trained_through: i64,
    /// The model that the past preferred; the baseline if none could be fitted.
    pub model: String,
    /// That model's setting.
    pub setting: Setting,
    /// For the level of a number, the mean of the rows that it was trained on.
    pub training_mean: f64,
}

/// One model of a backtest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entrant {
    /// Its name.
    pub name: String,
    /// How it did on every date, with its setting chosen from the past.
    pub performance: Performance,
    /// The setting that all the dates prefer.
    pub setting: Option<Setting>,
    /// Whether it was fitted to an even sample of the dates, as a model that was not asked for is on many rows.
    pub is_thinned: bool,
    /// The first refit's error, if it failed in any, and how many those were.
    pub failures: Option<(Error, usize)>,
    learner: AnyLearner,
    spec: Option<ModelSpec>,
}

/// The model and setting that did best over all the forecast dates, which nobody could have known to pick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hindsight {
    /// Its name.
    pub model: String,
    /// Its setting.
    #[serde(skip)]
    pub setting: Setting,
    /// The share of the baseline's loss that it removed.
    pub gain: f64,
    /// The share that the choices made from the past removed.
    pub honest_gain: f64,
}

impl Entrant {
    /// Its learner at its [`setting`](Entrant::setting).
    pub fn tuned_learner(&self) -> Option<AnyLearner> {
        Some(AnyLearner::new(
            self.learner.clone().at(self.setting.clone()?),
        ))
    }

    /// The same as a specification, unless it is a learner of your own.
    pub fn tuned_spec(&self) -> Option<ModelSpec> {
        Some(self.spec.clone()?.at(self.setting.as_ref()?))
    }
}

/// The models' walks, and the one that each refit chose.
pub(super) struct Choices {
    pub walks: Vec<Walk>,
    left_out: LeftOut,
    /// A position among the walks for each refit after the rehearsal, unless none had a fit.
    pub winners: Vec<Option<usize>>,
}

/// How the forecasts did.
pub(super) struct Results {
    /// Those of the models that were chosen.
    pub records: Vec<Record>,
    /// Those of each model alone.
    pub by_model: Vec<Vec<Record>>,
    /// The least that the standard error of the Clark–West test can be.
    pub floor: f64,
}

impl Choices {
    pub fn new(schedule: &Schedule, outcomes: Vec<Entry>) -> Result<Self, Error> {
        let (walks, left_out) = sort_out(outcomes)?;
        let refits = schedule.refits[1..].iter().enumerate();
        let winners = refits
            .map(|(turn, refit)| best_at(&walks, turn, schedule.block_at(refit.train.end)))
            .collect();
        Ok(Self {
            walks,
            left_out,
            winners,
        })
    }

    fn winning_walks(&self) -> Vec<Option<&Walk>> {
        self.winners
            .iter()
            .map(|winner| winner.map(|position| &self.walks[position]))
            .collect()
    }
}

/// The position of the walk that this many blocks prefer, each at its setting of one turn.
fn best_at(walks: &[Walk], turn: usize, blocks: usize) -> Option<usize> {
    best_model(
        walks.iter().map(|walk| (&walk.ledger, walk.settings[turn])),
        blocks,
    )
}

impl Backtested {
    pub(super) fn new(
        course: &Course<'_>,
        outcomes: Vec<Entry>,
        quantiles: usize,
    ) -> Result<Self, Error> {
        let Course {
            panel, schedule, ..
        } = course;
        let choices = Choices::new(schedule, outcomes)?;
        let refits = &schedule.refits[1..];
        let winners = choices.winning_walks();

        let mut outputs = course.baseline.clone();
        for (refit, walk) in refits
            .iter()
            .zip(&winners)
            .filter_map(|(refit, walk)| Some((refit, (*walk)?)))
        {
            for j in 0..outputs.ncols() {
                panel
                    .dates
                    .rows_during(refit.test.clone())
                    .iter()
                    .for_each(|&row| outputs[(row, j)] = walk.outputs[(row, j)]);
            }
        }

        let (last_known, baseline) = last_known(course, &outputs)?.unzip();
        let baseline = baseline.as_ref().unwrap_or(&course.baseline);
        let judge = Judge {
            panel,
            dates: schedule.forecast_dates(),
            baseline,
            persists: last_known.is_some(),
            quantiles,
        };
        let by_model = choices
            .walks
            .iter()
            .map(|walk| Ok(judge.records(&walk.outputs)?.records));
        let results = Results {
            records: judge.records(&outputs)?.records,
            by_model: by_model.collect::<Result<_, Error>>()?,
            floor: floor(course, &outputs)?,
        };
        let rows = panel.rows(schedule.forecast_dates());
        Ok(Self {
            forecast: forecast_of(&outputs, &rows, panel.classes())?,
            baseline: forecast_of(baseline, &rows, panel.classes())?,
            rows,
            last_known,
            ..Self::without_rows(course, choices, results)?
        })
    }

    /// All but each row's forecast.
    pub(super) fn without_rows(
        course: &Course<'_>,
        choices: Choices,
        results: Results,
    ) -> Result<Self, Error> {
        let Course {
            panel, schedule, ..
        } = course;
        let refits = &schedule.refits[1..];
        let walks = &choices.walks;
        let winners = choices.winning_walks();
        let horizon = schedule.gap.horizon;
        let entrant = |(walk, records): (&Walk, &Vec<Record>)| Entrant {
            name: walk.candidate.name.clone(),
            performance: Performance::of(records, horizon),
            setting: walk.settings[refits.len()].map(|setting| walk.ledger.grid[setting].clone()),
            is_thinned: walk.is_thinned,
            failures: walk.failures.clone(),
            learner: walk.learner.clone(),
            spec: walk.candidate.spec.clone(),
        };
        let refit = |(turn, walk): (usize, &Option<&Walk>)| Refit {
            from: panel.dates.times()[refits[turn].test.start],
            training_mean: course.baseline[(panel.dates.rows(refits[turn].test.start)[0], 0)],
            trained_through: panel.dates.times()[refits[turn].train.end - 1],
            model: walk
                .map_or(BASELINE.name, |walk| &walk.candidate.name)
                .to_owned(),
            setting: walk
                .and_then(|walk| Some(walk.ledger.grid[walk.settings[turn]?].clone()))
                .unwrap_or_default(),
        };
        let no_forecast = forecast_of(&course.baseline, &[], panel.classes())?;
        Ok(Self {
            goal: panel.goal,
            metric: course.metric,
            gap: schedule.gap.dates,
            gap_is_estimated: schedule.gap.is_estimated,
            horizon,
            unheeded_overlap: schedule.gap.unheeded,
            history: schedule.forecast_dates().start,
            refit_every: schedule.refit_every,
            refits: winners.iter().enumerate().map(refit).collect(),
            count: panel.dates.size_during(schedule.forecast_dates()),
            rows: Vec::new(),
            forecast: no_forecast.clone(),
            baseline: no_forecast,
            performance: Performance::with_floor(&results.records, horizon, results.floor),
            records: results.records,
            models: walks.iter().zip(&results.by_model).map(entrant).collect(),
            last_known: None,
            left_out: choices.left_out.clone(),
            preferred: best_at(walks, refits.len(), schedule.block_count()),
            hindsight: hindsight(course, walks, &winners),
            dates: Arc::clone(&panel.dates),
        })
    }

    /// The rows of each date of the data.
    pub fn cross_sections(&self) -> &CrossSections {
        &self.dates
    }

    /// The position among the [`refits`](Backtested::refits) of the one that forecast a row of the data.
    ///
    /// # Panics
    /// If the row has no forecast.
    pub fn refit_of(&self, row: usize) -> usize {
        (self.dates.of_row()[row] as usize - self.history) / self.refit_every
    }

    /// The long–short spread's Sharpe ratio, given how many dates make a year. A position is held for one label's horizon.
    pub fn sharpe(&self, performance: &Performance, dates_a_year: f64) -> Option<f64> {
        Some(performance.long_short?.ir? * (dates_a_year / self.horizon as f64).sqrt())
    }
}

/// The walks and the models that have none. If no model has, the first one's error is the backtest's.
fn sort_out(outcomes: Vec<Entry>) -> Result<(Vec<Walk>, LeftOut), Error> {
    let mut walks = Vec::new();
    let mut left_out = Vec::new();
    for (name, outcome) in outcomes {
        match outcome {
            Ok(walk) => walks.push(walk),
            Err(omission) => left_out.push((name, omission)),
        }
    }
    match (&walks[..], left_out.first()) {
        ([], Some((_, Omission::Failed(error)))) => Err(error.clone()),
        ([], Some((_, Omission::NeedsRows))) => Err(Error::NeedsRows {
            what: "each of these models",
        }),
        ([], _) => Err(Error::Lacks {
            what: "model that can be fitted",
            remedy: "name another",
        }),
        _ => Ok((walks, left_out)),
    }
}

/// If the target persists, its last known value at each row. A row without one takes its own forecast, and so gains nothing.
fn last_known(
    course: &Course<'_>,
    outputs: &Matrix,
) -> Result<Option<(Persistence, Matrix)>, Error> {
    let panel = course.panel;
    let count = panel.dates.count();

    let Some(persistence) = Persistence::of(
        &panel.data.select(&panel.labelled(0..panel.early_dates())),
        course.schedule.gap.known_horizon(),
    )?
    else {
        return Ok(None);
    };
    let known = persistence.last_known(
        panel.data,
        &[&panel.data.select_outcomes(&panel.labelled(0..count))],
    )?;
    let values = known
        .into_iter()
        .zip(outputs.column(0))
        .map(|(known, &own)| if known.is_nan() { own } else { known });
    Ok(Some((
        persistence,
        Matrix::from_values(outputs.nrows(), 1, values.collect()),
    )))
}

/// For classes, the least that the standard error of the Clark–West test can be.
fn floor(course: &Course<'_>, outputs: &Matrix) -> Result<f64, Error> {
    let Course {
        panel, schedule, ..
    } = course;
    if panel.classes() == 0 {
        return Ok(0.0);
    }
    let rows = panel.labelled(schedule.forecast_dates());
    let [forecast, baseline] =
        [outputs, &course.baseline].map(|outputs| forecast_of(outputs, &rows, panel.classes()));
    Ok(error_without_skill(
        &forecast?,
        &baseline?,
        &panel.data.select_outcomes(&rows),
        0.0,
    ))
}

fn hindsight(course: &Course<'_>, walks: &[Walk], winners: &[Option<&Walk>]) -> Option<Hindsight> {
    let schedule = course.schedule;
    let blocks = schedule.blocks_of(&schedule.forecast_dates());
    let baseline: f64 = course.baseline_losses[blocks.clone()].iter().sum();
    let pairs = walks
        .iter()
        .flat_map(|walk| (0..walk.ledger.grid.len()).map(move |setting| (walk, setting)));
    let totals = pairs.map(|(walk, setting)| {
        (
            walk,
            setting,
            blocks
                .clone()
                .map(|block| walk.ledger.loss(block, setting))
                .sum::<f64>(),
        )
    });
    let (walk, setting, best) = totals.min_by(|a, b| a.2.total_cmp(&b.2))?;
    let of_refit = |(turn, walk): (usize, &Option<&Walk>)| -> f64 {
        let loss = |block: usize| {
            walk.and_then(|walk| Some(walk.ledger.loss(block, walk.settings[turn]?)))
                .unwrap_or(course.baseline_losses[block])
        };
        schedule
            .blocks_of(&schedule.refits[turn + 1].test)
            .map(loss)
            .sum()
    };
    let honest: f64 = winners.iter().enumerate().map(of_refit).sum();
    (baseline > 0.0).then(|| Hindsight {
        model: walk.candidate.name.clone(),
        setting: walk.ledger.grid[setting].clone(),
        gain: 1.0 - best / baseline,
        honest_gain: 1.0 - honest / baseline,
    })
}
