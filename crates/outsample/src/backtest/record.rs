//! How some forecasts did on each date.
//!
//! Cost: a sort of each date's rows. Invariant: nothing depends on the order of the rows, since tied forecasts share their places.

use rayon::prelude::*;
use risk::authoring::ranks::rank_correlation;
use risk::{Error, Matrix};
use serde::{Deserialize, Serialize};

use super::Goal;
use super::panel::Panel;

/// One date's results, on its rows that have labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The date.
    pub time: i64,
    /// The number of those rows.
    pub rows: usize,
    /// Spearman's correlation of forecast and outcome, if both vary.
    pub ic: Option<f64>,
    /// For a target that persists, the same of its last known value.
    pub last_known_ic: Option<f64>,
    /// The mean outcome of each equal group by forecast, the lowest first; empty if the rows are too few, or the forecast is constant.
    pub quantiles: Vec<f64>,
    /// The share of the top group that was not in it on the date before.
    pub turnover: Option<f64>,
    /// Whether the baseline is a last known value.
    pub(super) persists: bool,
    pub(super) weight: f64,
    /// The weighted sums of the forecast's squared errors, of the baseline's, and of the Clark–West terms.
    pub(super) squares: f64,
    pub(super) baseline_squares: f64,
    pub(super) clark_west: f64,
}

impl Record {
    /// The baseline's mean squared error less the forecast's.
    pub fn gain(&self) -> f64 {
        (self.baseline_squares - self.squares) / self.weight
    }

    /// The top group's mean outcome less the bottom one's.
    pub fn long_short(&self) -> Option<f64> {
        Some(self.quantiles.last()? - self.quantiles.first()?)
    }
}

/// The records of some dates in a row, and the entities in the top group on the first and on the last, ascending.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Run {
    pub records: Vec<Record>,
    first_top: Vec<u64>,
    last_top: Vec<u64>,
}

impl Run {
    /// These dates and then the `later` ones, the first of which now has a turnover.
    pub fn then(mut self, mut later: Self) -> Self {
        let Some(next) = later.records.first_mut() else {
            return self;
        };
        if self.records.is_empty() {
            return later;
        }
        let newcomers = later
            .first_top
            .iter()
            .filter(|entity| self.last_top.binary_search(entity).is_err());
        next.turnover = (!self.last_top.is_empty() && !later.first_top.is_empty())
            .then(|| newcomers.count() as f64 / later.first_top.len() as f64);
        self.records.append(&mut later.records);
        Self {
            last_top: later.last_top,
            ..self
        }
    }
}

/// What forecasts are set against.
pub(super) struct Judge<'j, 'a> {
    pub panel: &'j Panel<'a>,
    pub dates: std::ops::Range<usize>,
    /// Each row's forecast by the baseline, or its last known value.
    pub baseline: &'j Matrix,
    pub persists: bool,
    pub quantiles: usize,
}

impl Judge<'_, '_> {
    /// The record of each date that has labels.
    pub fn records(&self, outputs: &Matrix) -> Result<Run, Error> {
        let y = self.panel.data.y()?;
        let each: Vec<_> = self
            .dates
            .clone()
            .into_par_iter()
            .filter_map(|date| self.record(outputs, y, date))
            .collect();
        let of_date = |(record, top): (Record, Vec<u64>)| Run {
            records: vec![record],
            first_top: top.clone(),
            last_top: top,
        };
        Ok(each
            .into_iter()
            .map(of_date)
            .fold(Run::default(), Run::then))
    }

    /// With the record, the entities of its top group, ascending.
    fn record(&self, outputs: &Matrix, y: &[f64], date: usize) -> Option<(Record, Vec<u64>)> {
        let panel = self.panel;
        let rows = Some(panel.labelled(date..date + 1)).filter(|rows| !rows.is_empty())?;
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<f64>>();
        let weights = pick(&panel.weights);
        let outcomes = pick(y);
        let mut record = Record {
            time: panel.dates.times()[date],
            rows: rows.len(),
            ic: None,
            last_known_ic: None,
            quantiles: Vec::new(),
            turnover: None,
            persists: self.persists,
            weight: weights.iter().sum(),
            squares: 0.0,
            baseline_squares: 0.0,
            clark_west: 0.0,
        };
        for j in 0..outputs.ncols() {
            let truth = outcomes.iter().map(|&outcome| {
                if panel.classes() == 0 {
                    outcome
                } else {
                    f64::from(outcome as usize == j)
                }
            });
            let [truth, forecast, baseline] = [
                truth.collect(),
                pick(outputs.column(j)),
                pick(self.baseline.column(j)),
            ]
            .map(|values| self.relative(values, &weights));
            for (at, weight) in weights.iter().enumerate() {
                record.squares += weight * (truth[at] - forecast[at]).powi(2);
                record.baseline_squares += weight * (truth[at] - baseline[at]).powi(2);
                record.clark_west +=
                    weight * (forecast[at] - baseline[at]) * (truth[at] - baseline[at]);
            }
        }
        if panel.classes() > 2 || !panel.is_ranked {
            return Some((record, Vec::new()));
        }
        // Of two classes, the later one's probability orders the rows.
        let scores = pick(outputs.column(outputs.ncols() - 1));
        record.ic = rank_correlation(&scores, &outcomes, Some(&weights));
        if self.persists {
            record.last_known_ic =
                rank_correlation(&pick(self.baseline.column(0)), &outcomes, Some(&weights));
        }
        let mut top = Vec::new();
        if rows.len() >= self.quantiles && scores.iter().any(|&score| score != scores[0]) {
            let entity = |at: usize| panel.data.entities().map(|entities| entities[rows[at]]);
            let mut order: Vec<usize> = (0..rows.len()).collect();
            order.sort_unstable_by(|&a, &b| {
                scores[a]
                    .total_cmp(&scores[b])
                    .then_with(|| entity(a).cmp(&entity(b)))
            });
            record.quantiles = self.group_means(&order, &scores, &outcomes, &weights);
            top.extend(
                (0..order.len())
                    .filter(|&place| self.group(place, order.len()) + 1 == self.quantiles)
                    .filter_map(|place| entity(order[place])),
            );
            top.sort_unstable();
        }
        Some((record, top))
    }

    /// To rank, only differences within the date count.
    fn relative(&self, mut values: Vec<f64>, weights: &[f64]) -> Vec<f64> {
        if self.panel.goal == Goal::Rank {
            let mean = core_linalg::dot(&values, weights) / weights.iter().sum::<f64>();
            values.iter_mut().for_each(|value| *value -= mean);
        }
        values
    }

    /// The group of the row at this place among `count` in order, as pandas' `qcut` has it.
    fn group(&self, place: usize, count: usize) -> usize {
        (place * self.quantiles)
            .div_ceil(count - 1)
            .saturating_sub(1)
    }

    fn group_means(
        &self,
        order: &[usize],
        scores: &[f64],
        outcomes: &[f64],
        weights: &[f64],
    ) -> Vec<f64> {
        let mut totals = vec![[0.0; 2]; self.quantiles];
        let mut place = 0;
        for tied in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
            let count = tied.len() as f64;
            let weight: f64 = tied.iter().map(|&at| weights[at] / count).sum();
            let sum: f64 = tied
                .iter()
                .map(|&at| weights[at] * outcomes[at] / count)
                .sum();
            for _ in tied {
                let total = &mut totals[self.group(place, order.len())];
                *total = [total[0] + sum, total[1] + weight];
                place += 1;
            }
        }
        totals.iter().map(|[sum, weight]| sum / weight).collect()
    }
}
