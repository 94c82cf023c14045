//! Early stopping: boosting on several folds side by side, until their pooled held-out loss stops falling.
//!
//! Cost: the rounds, on each fold. Invariant: a fold's bins and trees know nothing of its test rows.

use rayon::prelude::*;
use risk::authoring::FoldLosses;
use risk::{Dataset, Error, Estimate, Forecast, Metric};

use super::booster::{Booster, Prepared};
use super::settings::Settings;
use crate::checks::MAX_MEMBERS;

/// It stops when rounds whose rates add up to this have brought no progress. That is enough to pass a chance rise in the loss.
const PATIENCE: f64 = 2.0;
/// It waits at least this many rounds, at any rate.
const LEAST_PATIENCE: usize = 20;
/// Progress is a fall of this share of the loss. A slower fall is not worth its rounds.
const LEAST_IMPROVEMENT: f64 = 5e-4;
/// And by this share of the starting loss, or a noiseless target would never stop.
const NEGLIGIBLE: f64 = 2e-6;
/// Rounds that each fold runs before they are pooled, so that the threads seldom wait.
const STRIDE: usize = 10;

/// One split of the rows.
pub(super) struct Fold {
    /// `Err` with the forecast, if the training rows hold one class.
    rows: Result<Prepared, Forecast>,
    outcomes: Dataset<'static>,
}

/// How boosting went on some folds.
pub(super) struct Stopped {
    /// The best number of rounds.
    pub rounds: usize,
    /// The mean held-out loss after each number of rounds, from none.
    pub losses: Vec<f64>,
    /// The same, as each fold's totals.
    pub folds: Vec<FoldLosses>,
    /// Each fold's forecast after the best number.
    pub forecasts: Vec<Forecast>,
}

impl Fold {
    pub fn new(
        settings: &Settings,
        data: &Dataset<'_>,
        train_rows: &[usize],
        test_rows: &[usize],
    ) -> Result<Self, Error> {
        let prepare = |training: &Dataset<'_>| {
            training.check_outcomes()?;
            Prepared::new(settings, training, Some(&data.select(test_rows)))
        };
        let rows = match data.on_rows(train_rows, prepare) {
            Ok(prepared) => Ok(prepared),
            Err(error) => Err(Forecast::of_lone_class(data, test_rows.len(), error)?),
        };
        Ok(Self {
            rows,
            outcomes: data.select_outcomes(test_rows),
        })
    }

    pub fn test_size(&self) -> usize {
        self.outcomes.nrows()
    }
}

impl Stopped {
    pub fn loss(&self) -> f64 {
        self.losses[self.rounds]
    }

    /// How far its loss is below that of another run on the same folds, in standard errors.
    pub fn lead_over(&self, other: &Self, folds: &[Fold], metric: Metric) -> Result<f64, Error> {
        let mut gains = Vec::new();
        for ((fold, own), other) in folds.iter().zip(&self.forecasts).zip(&other.forecasts) {
            let losses = metric
                .by_row(other, &fold.outcomes)?
                .into_iter()
                .zip(metric.by_row(own, &fold.outcomes)?);
            gains.extend(
                losses
                    .enumerate()
                    .map(|(row, (other, own))| fold.outcomes.weight(row) * (other - own)),
            );
        }
        Ok(Estimate::of(&gains).map_or(0.0, |gain| gain.mean / gain.std_error))
    }
}

/// `report` hears of the rounds done, and of the fewest that it will run.
pub(super) fn stop_early(
    settings: &Settings,
    folds: &[Fold],
    metric: Metric,
    report: impl Fn(usize, usize),
) -> Result<Stopped, Error> {
    let weight: f64 = folds.iter().map(|fold| fold.outcomes.total_weight()).sum();
    if weight == 0.0 {
        return Err(Error::Empty);
    }
    let patience = LEAST_PATIENCE.max((PATIENCE / settings.learning_rate) as usize);
    let mut boosters: Vec<Result<Booster<'_>, &Forecast>> = folds
        .iter()
        .map(|fold| fold.rows.as_ref().map(|rows| Booster::new(settings, rows)))
        .collect();
    let mut stopped = Stopped {
        rounds: 0,
        losses: Vec::new(),
        folds: folds
            .iter()
            .map(|fold| FoldLosses {
                weight: fold.outcomes.total_weight(),
                totals: Vec::new(),
            })
            .collect(),
        forecasts: Vec::new(),
    };
    let mut last_progress = 0;
    loop {
        let first = stopped.losses.len();
        let advance = |(booster, fold): (&mut Result<Booster<'_>, &Forecast>, &Fold)| {
            (first..first + STRIDE)
                .map(|round| {
                    let forecast = match booster {
                        Ok(booster) => {
                            if round > 0 {
                                booster.round();
                            }
                            booster.held_out()?
                        }
                        Err(certain) => certain.clone(),
                    };
                    Ok((metric.total(&forecast, &fold.outcomes)?, forecast))
                })
                .collect::<Result<Vec<_>, Error>>()
        };
        let strides: Vec<_> = boosters
            .par_iter_mut()
            .zip(folds)
            .with_max_len(1)
            .map(advance)
            .collect();
        let strides = strides.into_iter().collect::<Result<Vec<_>, _>>()?;
        for (step, round) in (first..first + STRIDE).enumerate() {
            stopped
                .folds
                .iter_mut()
                .zip(&strides)
                .for_each(|(fold, stride)| fold.totals.push(stride[step].0));
            let loss = strides.iter().map(|stride| stride[step].0).sum::<f64>() / weight;
            stopped.losses.push(loss);
            if loss
                < stopped.losses[last_progress] * (1.0 - LEAST_IMPROVEMENT)
                    - NEGLIGIBLE * stopped.losses[0]
            {
                last_progress = round;
            }
            if round == 0 || loss < stopped.loss() {
                stopped.rounds = round;
                stopped.forecasts = strides
                    .iter()
                    .map(|stride| stride[step].1.clone())
                    .collect();
            }
            if round >= MAX_MEMBERS.min(last_progress + patience) {
                return Ok(stopped);
            }
        }
        report(first + STRIDE, last_progress + patience);
    }
}
