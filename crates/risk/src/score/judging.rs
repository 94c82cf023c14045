//! The scores of models on rows that stay in their partitions.
//!
//! Losses are summed over every row, and the IC by date is exact. The pooled IC and the AUC need each row's rank among them all, and
//! take its rank within a sample. Cost: one pass, after the sample's. Invariant: if the sample is whole, they are exact too.

use core_linalg::{Moments, Sample, add_scaled};
use learn::ranks::RankScale;
use serde::{Deserialize, Serialize};

use super::classification::confusion;
use super::losses::{needs_whole_dates, pieces};
use super::regression::ic_of_each_date;
use super::{ClassificationScores, Gains, RegressionScores, Scores};
use crate::parts::{Forecaster, Label, Part, Parts, Pass};
use crate::{CrossSections, Error, FoldLosses, Forecast, Matrix, Metric};

/// What is to be judged.
#[derive(Clone, Debug)]
pub struct Judging<'a> {
    /// The rows.
    pub parts: &'a Parts,
    /// The models, and the blocks that each set of them forecasts.
    pub forecasters: Vec<Forecaster>,
    /// For each forecaster, the mean of the rows that it was trained on.
    pub training_means: Vec<f64>,
    /// For a comparison, its loss and the position of the model that the others are set against.
    pub against: Option<(Metric, usize)>,
}

/// How the models did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judged {
    /// The number of rows that were forecast.
    pub rows: usize,
    /// Each model's scores.
    pub scores: Vec<Scores>,
    /// For several forecasters of a number, each model's [net IC](crate::CrossValidation::net_ic).
    pub net_ics: Vec<Option<f64>>,
    /// For each forecaster that has rows, each model's MSPE or error rate.
    pub usual_losses: Vec<FoldLosses>,
    /// The same for a comparison's loss.
    pub losses: Vec<FoldLosses>,
    /// For a comparison, the models' gains.
    pub gains: Option<Gains>,
    /// The forecasts of the rows' [sample](Parts::sample), if any of it was forecast.
    pub sample: Option<Part>,
}

#[derive(Serialize, Deserialize)]
struct Tallying {
    training_means: Vec<f64>,
    against: Option<(Metric, usize)>,
    by_date: bool,
    /// A forecast that is this near its training mean is that mean.
    rounding: f64,
    /// For each model, the scale of each of its [`Tallying::ranked`] columns.
    scales: Vec<Vec<RankScale>>,
}

learn::pass_kind!("scores", Tallying);

#[derive(Serialize, Deserialize)]
struct Tally {
    rows: usize,
    /// The weighted sums of the response, and of its squared distance from the training mean.
    outcomes: [f64; 2],
    /// By forecaster: the usual losses, the comparison's, the log losses and the Brier scores.
    losses: Vec<[FoldLosses; 4]>,
    models: Vec<ModelTally>,
    gains: Option<Gains>,
}

#[derive(Serialize, Deserialize)]
struct ModelTally {
    confusion: Vec<Vec<f64>>,
    ranks: Moments,
    ic_by_date: Vec<f64>,
}

impl Tallying {
    /// The columns whose ranks are correlated: the outcome and the forecast, and for folds the forecast less its training mean.
    fn ranked(&self, part: &Part, forecast: &Forecast) -> Result<Vec<Vec<f64>>, Error> {
        let y = part.data.y()?.to_vec();
        let net = |(value, &forecaster): (&f64, &u32)| {
            Some(value - self.training_means[forecaster as usize])
                .filter(|net| net.abs() > self.rounding)
                .unwrap_or(0.0)
        };
        Ok(
            match (part.data.schema().classes().len(), &forecast.probabilities) {
                (0, _) if self.training_means.len() == 1 => vec![y, forecast.values.clone()],
                (0, _) => vec![
                    y,
                    forecast.values.clone(),
                    forecast
                        .values
                        .iter()
                        .zip(&part.forecasters)
                        .map(net)
                        .collect(),
                ],
                (2, Some(probabilities)) => vec![y, probabilities.column(1).to_vec()],
                _ => Vec::new(),
            },
        )
    }

    fn of_model(&self, part: &Part, model: usize) -> Result<ModelTally, Error> {
        let data = &part.data;
        let forecast = &part.forecasts[model];
        let columns = self.ranked(part, forecast)?;
        let scales = &self.scales[model];
        let ranks = Matrix::fill_columns(part.nrows(), scales.len(), |j, ranks| {
            ranks
                .iter_mut()
                .zip(&columns[j])
                .for_each(|(rank, &value)| *rank = scales[j].rank(value));
        });
        let has_classes = !data.schema().classes().is_empty();
        let by_date = |times| {
            Ok::<_, Error>(ic_of_each_date(
                &forecast.values,
                data.y()?,
                data.weights(),
                times,
            ))
        };
        Ok(ModelTally {
            confusion: has_classes
                .then(|| confusion(forecast, data))
                .transpose()?
                .unwrap_or_default(),
            ranks: Moments::of(Sample::new(ranks.as_ref(), None, data.weights()))
                .map_err(Error::unreadable)?,
            ic_by_date: data
                .times()
                .filter(|_| self.by_date)
                .map(by_date)
                .transpose()?
                .unwrap_or_default(),
        })
    }
}

impl Pass for Tallying {
    type Answer = Tally;

    fn map(&self, part: &Part) -> Result<Tally, Error> {
        let schema = part.data.schema();
        let none = FoldLosses {
            weight: 0.0,
            totals: vec![0.0; part.forecasts.len()],
        };
        let mut tally = Tally {
            rows: part.nrows(),
            outcomes: [0.0; 2],
            losses: vec![std::array::from_fn(|_| none.clone()); self.training_means.len()],
            models: (0..part.forecasts.len())
                .map(|model| self.of_model(part, model))
                .collect::<Result<_, _>>()?,
            gains: None,
        };
        for (forecaster, rows) in pieces(part, &part.forecasters) {
            let data = &rows.data;
            let mean = self.training_means[forecaster as usize];
            for (row, y) in data.y()?.iter().enumerate() {
                tally.outcomes[0] += data.weight(row) * y;
                tally.outcomes[1] += data.weight(row) * (y - mean).powi(2);
            }
            let has_chances = rows
                .forecasts
                .iter()
                .all(|forecast| forecast.probabilities.is_some());
            let metrics = [
                Some(Metric::usual_for(schema)),
                self.against.map(|(metric, _)| metric),
                has_chances.then_some(Metric::LogLoss),
                has_chances.then_some(Metric::Brier),
            ];
            for (losses, metric) in tally.losses[forecaster as usize].iter_mut().zip(metrics) {
                if let Some(metric) = metric {
                    losses.weight = data.total_weight();
                    losses.totals = rows
                        .forecasts
                        .iter()
                        .map(|forecast| metric.total(forecast, data))
                        .collect::<Result<_, _>>()?;
                }
            }
            let gains = self
                .against
                .map(|(metric, baseline)| Gains::of(&rows, metric, baseline))
                .transpose()?;
            tally.gains = merged(tally.gains, gains)?;
        }
        Ok(tally)
    }

    fn merge(&self, mut earlier: Tally, later: Tally) -> Result<Tally, Error> {
        earlier.rows += later.rows;
        add_scaled(&mut earlier.outcomes, 1.0, &later.outcomes);
        for (losses, more) in earlier
            .losses
            .iter_mut()
            .flatten()
            .zip(later.losses.iter().flatten())
        {
            losses.weight += more.weight;
            add_scaled(&mut losses.totals, 1.0, &more.totals);
        }
        for (model, more) in earlier.models.iter_mut().zip(later.models) {
            model
                .confusion
                .iter_mut()
                .zip(&more.confusion)
                .for_each(|(row, more)| add_scaled(row, 1.0, more));
            model.ranks.absorb(&more.ranks);
            model.ic_by_date.extend(more.ic_by_date);
        }
        Ok(Tally {
            gains: merged(earlier.gains, later.gains)?,
            ..earlier
        })
    }
}

fn merged(earlier: Option<Gains>, later: Option<Gains>) -> Result<Option<Gains>, Error> {
    match (earlier, later) {
        (Some(earlier), Some(later)) => earlier.merge(later).map(Some),
        (earlier, later) => Ok(earlier.or(later)),
    }
}

impl Judging<'_> {
    /// Scores the models.
    ///
    /// # Errors
    /// The engine's or the models'; [`Error::Empty`] if no row has weight.
    pub fn run(self) -> Result<Judged, Error> {
        let parts = self.parts;
        let schema = parts.schema();
        let has_ics = schema.classes().is_empty() && parts.outline().is_dated() && {
            let dates = CrossSections::of(&parts.cells()?)?;
            dates.size_during(0..dates.count()) > dates.count()
        };
        self.against
            .map(|(metric, _)| needs_whole_dates(metric, parts))
            .transpose()?;

        let sampled = parts.sample()?;
        let sample = sampled.forecast(&self.forecasters)?;
        let models = self.forecasters.first().ok_or(Error::Empty)?.models.len();
        let largest = self
            .training_means
            .iter()
            .chain(sampled.rows.data.y()?)
            .fold(0.0, |largest, y| y.abs().max(largest));
        let mut tallying = Tallying {
            training_means: self.training_means,
            against: self.against,
            by_date: has_ics,
            rounding: 64.0 * f64::EPSILON * largest,
            scales: vec![Vec::new(); models],
        };
        if let Some(rows) = &sample {
            let scale =
                |values: &Vec<f64>| RankScale::new(values, rows.data.weights(), sampled.is_whole);
            let scales = rows
                .forecasts
                .iter()
                .map(|forecast| Ok(tallying.ranked(rows, forecast)?.iter().map(scale).collect()));
            tallying.scales = scales.collect::<Result<_, Error>>()?;
        }

        let mut forecast = parts.forecast(self.forecasters);
        if has_ics {
            forecast = forecast.with_whole(&Label::Time)?;
        }
        let tally = forecast.run(tallying)?;
        let by_forecaster = |kind: usize| {
            tally
                .losses
                .iter()
                .map(|losses| losses[kind].clone())
                .filter(|fold| fold.weight > 0.0)
                .collect()
        };
        Ok(Judged {
            rows: tally.rows,
            scores: (0..models)
                .map(|model| tally.scores(model, parts))
                .collect::<Result<_, _>>()?,
            net_ics: tally
                .models
                .iter()
                .map(|model| model.correlation(2))
                .collect(),
            usual_losses: by_forecaster(0),
            losses: by_forecaster(1),
            gains: tally.gains.clone(),
            sample,
        })
    }
}

impl Tally {
    fn scores(&self, model: usize, parts: &Parts) -> Result<Scores, Error> {
        let total = |kind: usize| {
            self.losses
                .iter()
                .map(|losses| losses[kind].totals[model])
                .sum::<f64>()
        };
        let weight_of = |kind: usize| {
            Some(
                self.losses
                    .iter()
                    .map(|losses| losses[kind].weight)
                    .sum::<f64>(),
            )
            .filter(|&weight| weight > 0.0)
        };
        let weight = weight_of(0).ok_or(Error::Empty)?;
        let own = &self.models[model];
        if parts.schema().classes().is_empty() {
            let [mean, baseline] = self.outcomes.map(|sum| sum / weight);
            let scores = RegressionScores::of_means(
                parts.schema(),
                [total(0) / weight, baseline],
                mean,
                own.ic_by_date.clone(),
            )?;
            return Ok(Scores::Regression(RegressionScores {
                ic: own.correlation(1),
                ..scores
            }));
        }
        Ok(Scores::Classification(ClassificationScores {
            errors: total(0),
            error_rate: total(0) / weight,
            confusion: own.confusion.clone(),
            log_loss: weight_of(2).map(|weight| total(2) / weight),
            brier: weight_of(3).map(|weight| total(3) / weight),
            auc: own.auc(),
        }))
    }
}

impl ModelTally {
    /// The covariances of the ranks, if column `j` and the outcome both vary.
    fn covariance(&self, j: usize) -> Option<Matrix> {
        let marginals = self.ranks.marginals().ok()?;
        (j < marginals.width() && marginals.sd(0) > 0.0 && marginals.sd(j) > 0.0)
            .then(|| self.ranks.covariance())
    }

    fn correlation(&self, j: usize) -> Option<f64> {
        let covariance = self.covariance(j)?;
        Some(
            (covariance[(0, j)] / covariance[(0, 0)].sqrt() / covariance[(j, j)].sqrt())
                .clamp(-1.0, 1.0),
        )
    }

    /// ½ plus the classes' difference in mean rank. Their own ranks are ½ apart.
    fn auc(&self) -> Option<f64> {
        self.covariance(0)?;
        let covariance = self.ranks.covariance();
        Some((0.5 + 0.5 * covariance[(0, 1)] / covariance[(0, 0)]).clamp(0.0, 1.0))
    }
}
