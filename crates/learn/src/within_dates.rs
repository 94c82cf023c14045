//! Learning to rank the rows of a date: y − ȳₜ is regressed on x, or on x − x̄ₜ, where ȳₜ and x̄ₜ are the means of date t.
//!
//! What all the rows of a date share, such as the market's move, then neither adds noise nor earns credit. A linear function of x
//! ranks a date's rows just as it ranks x − x̄ₜ, so the model needs no other row to score one. Cost: one more pass, O(nk).
//! Invariant: a row's new values depend on no later date.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample};
use rayon::prelude::*;

use crate::parts::{Parts, Path, Side};
use crate::{
    AnyLearner, AnyModel, CrossSections, Dataset, Error, FinalModel, FoldLosses, Forecast, Learner,
    Metric, Model, Setting, Splits, Tunable,
};

/// A target is held within this many standard deviations of its date's mean. Returns have fat tails, and a rank cares nothing
/// for how far out an extreme is.
const CLIPPED_AT: f64 = 3.0;

/// Each numeric predictor's mean at each date.
///
/// A date at which a predictor has no value takes its latest mean. Dates before its first value take that first mean, which
/// is no leak: a model of those dates alone sees a constant, whatever it is.
#[derive(Clone, Debug)]
pub struct DateMeans {
    dates: Arc<CrossSections>,
    /// For each coded column; empty for a categorical one.
    means: Arc<Vec<Vec<f64>>>,
}

impl DateMeans {
    /// One pass over the predictors of `data`, whose cross-sections are `dates`.
    ///
    /// # Errors
    /// [`Error::Unreadable`].
    pub fn of(data: &Dataset<'_>, dates: &Arc<CrossSections>) -> Result<Self, Error> {
        Self::following(data, dates, &vec![None; data.schema().coded_width()])
    }

    /// The same for some of a table's dates. A column starts from its entry of `latest`, if it has one.
    pub(crate) fn following(
        data: &Dataset<'_>,
        dates: &Arc<CrossSections>,
        latest: &[Option<f64>],
    ) -> Result<Self, Error> {
        let carried_forward = |(totals, latest): (Vec<Mean>, &Option<f64>)| {
            let mut latest = latest
                .or_else(|| totals.iter().find_map(Mean::value))
                .unwrap_or(0.0);
            let carry = |total: &Mean| {
                latest = total.value().unwrap_or(latest);
                latest
            };
            totals.iter().map(carry).collect()
        };
        let totals = Self::totals(data, dates)?.into_iter();
        Ok(Self {
            dates: Arc::clone(dates),
            means: Arc::new(totals.zip(latest).map(carried_forward).collect()),
        })
    }

    /// Each coded column's first mean and its last, if it has any.
    pub(crate) fn ends(data: &Dataset<'_>) -> Result<Vec<Option<[f64; 2]>>, Error> {
        let ends = |totals: &Vec<Mean>| {
            Some([
                totals.iter().find_map(Mean::value)?,
                totals.iter().rev().find_map(Mean::value)?,
            ])
        };
        Ok(Self::totals(data, &CrossSections::of(data)?)?
            .iter()
            .map(ends)
            .collect())
    }

    fn totals(data: &Dataset<'_>, dates: &CrossSections) -> Result<Vec<Vec<Mean>>, Error> {
        let mut totals = vec![Vec::new(); data.schema().coded_width()];
        for j in data.schema().numeric_codes() {
            totals[j] = vec![Mean::default(); dates.count()];
        }
        data.for_each_coded_batch(|batch, first| {
            let rows = Sample::new(batch, None, None);
            let numeric = totals
                .par_iter_mut()
                .enumerate()
                .filter(|(_, totals)| !totals.is_empty());
            numeric.for_each_init(Vec::new, |scratch, (j, totals)| {
                let mut values = rows.column(j, scratch);
                let mut row = first;
                for run in dates.of_row()[first..first + batch.nrows()].chunk_by(|a, b| a == b) {
                    let own = values.split_off(..run.len()).unwrap_or_default();
                    totals[run[0] as usize].add(own, data.weights().map(|weights| &weights[row..]));
                    row += run.len();
                }
            });
            Ok(())
        })?;
        Ok(totals)
    }

    /// The rows that these are the means of, with each gap at its date's mean.
    ///
    /// # Errors
    /// [`Error::Unreadable`].
    pub fn filling<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.applied(
            data,
            |value, mean| if value.is_nan() { mean } else { value },
        )
    }

    /// The same with the means subtracted, so that a gap is 0.
    ///
    /// # Errors
    /// [`Error::Unreadable`].
    pub fn centring<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        self.applied(
            data,
            |value, mean| if value.is_nan() { 0.0 } else { value - mean },
        )
    }

    fn applied<'a>(
        &self,
        data: &Dataset<'a>,
        apply: impl Fn(f64, f64) -> f64 + Send + Sync + 'static,
    ) -> Result<Dataset<'a>, Error> {
        Error::check_shape("rows", self.dates.of_row().len(), data.nrows())?;
        let Self { dates, means } = self.clone();
        let map = move |codes: MatRef<'_, f64>, first: usize| {
            let rows = Sample::new(codes, None, None);
            Ok(Matrix::fill_columns(
                codes.nrows(),
                codes.ncols(),
                |j, column| {
                    rows.read_column(j, column);
                    if !means[j].is_empty() {
                        for (value, &date) in column.iter_mut().zip(&dates.of_row()[first..]) {
                            *value = apply(*value, means[j][date as usize]);
                        }
                    }
                },
            ))
        };
        data.with_placed_codes(Arc::clone(data.schema()), map)
    }
}

/// A weighted mean, taken about the first value so that equal values have exactly their own mean.
#[derive(Clone, Copy, Default)]
struct Mean {
    origin: f64,
    sum: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, values: &[f64], weights: Option<&[f64]>) {
        if self.weight == 0.0 {
            self.origin = values
                .iter()
                .copied()
                .find(|value| !value.is_nan())
                .unwrap_or(0.0);
        }
        let Self {
            origin,
            mut sum,
            mut weight,
        } = *self;
        for (at, &value) in values.iter().enumerate() {
            let is_present = !value.is_nan();
            let own = f64::from(is_present) * weights.map_or(1.0, |weights| weights[at]);
            sum += own * if is_present { value - origin } else { 0.0 };
            weight += own;
        }
        *self = Self {
            origin,
            sum,
            weight,
        };
    }

    fn value(&self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.origin + self.sum / self.weight)
    }
}

/// The learner that fits another to each row's target less its date's mean. Its forecasts are scores that rank the rows of one
/// date, and say nothing of their level.
#[derive(Clone, Debug)]
pub struct WithinDates {
    /// A learner of a number.
    pub learner: AnyLearner,
    /// Whether the learner is linear in the predictors, and so should have them less their dates' means too.
    pub is_linear: bool,
}

impl WithinDates {
    /// `values` less the weighted mean of their date. A row without weight gets 0.
    pub fn centred(values: &[f64], weights: Option<&[f64]>, dates: &CrossSections) -> Vec<f64> {
        by_date(values, weights, dates, centre)
    }

    /// The target that is learned: [centred](Self::centred), with its extremes pulled in.
    pub fn target(y: &[f64], weights: Option<&[f64]>, dates: &CrossSections) -> Vec<f64> {
        by_date(y, weights, dates, |values, weights| {
            centre(values, weights);
            let squares: f64 = values
                .iter()
                .zip(weights)
                .map(|(value, weight)| weight * value * value)
                .sum();
            let limit = CLIPPED_AT * (squares / weights.iter().sum::<f64>()).sqrt();
            values
                .iter_mut()
                .for_each(|value| *value = value.max(-limit).min(limit));
            centre(values, weights);
        })
    }

    fn dates_of(data: &Dataset<'_>) -> Result<CrossSections, Error> {
        if data.schema().classes().len() > 2 {
            return Err(Error::NeedsNumbers {
                response: data.schema().response().to_owned(),
            });
        }
        Some(CrossSections::of(data)?)
            .filter(CrossSections::is_panel)
            .ok_or_else(Error::not_a_panel)
    }

    fn prepare_parts(&self, parts: &Parts) -> Result<Parts, Error> {
        let dates = Self::dates_of(&parts.cells()?)?;
        let rows = parts
            .with_ranking_target()?
            .with_means_removed(dates.count() - 1);
        if self.is_linear {
            rows.centred_by_date()
        } else {
            Ok(rows)
        }
    }

    fn prepare<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        let dates = Arc::new(Self::dates_of(data)?);
        let rows = data
            .clone()
            .with_response(&Self::target(data.y()?, data.weights(), &dates))?;
        // An intercept counts for one of the means.
        let rows = rows.with_means_removed(dates.count() - 1);
        if self.is_linear {
            DateMeans::of(data, &dates)?.centring(&rows)
        } else {
            Ok(rows)
        }
    }

    /// A linear model saw no gaps, and must be able to score a row that has some.
    fn ready(model: AnyModel, data: &Dataset<'_>) -> Result<AnyModel, Error> {
        if data.has_missing() && !model.accepts_missing() {
            Ok(FinalModel::new(model, data, true)?.into())
        } else {
            Ok(model)
        }
    }
}

/// `change` applied to the values and weights of each date's rows of positive weight.
fn by_date(
    values: &[f64],
    weights: Option<&[f64]>,
    dates: &CrossSections,
    change: impl Fn(&mut [f64], &[f64]),
) -> Vec<f64> {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let mut changed = vec![0.0; values.len()];
    for date in 0..dates.count() {
        let rows: Vec<usize> = dates
            .rows(date)
            .iter()
            .copied()
            .filter(|&row| weight(row) > 0.0)
            .collect();
        let mut own: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
        change(
            &mut own,
            &rows.iter().map(|&row| weight(row)).collect::<Vec<_>>(),
        );
        rows.iter()
            .zip(own)
            .for_each(|(&row, value)| changed[row] = value);
    }
    changed
}

fn centre(values: &mut [f64], weights: &[f64]) {
    let mut mean = Mean::default();
    mean.add(values, Some(weights));
    let mean = mean.value().unwrap_or(0.0);
    values.iter_mut().for_each(|value| *value -= mean);
}

impl Learner for WithinDates {
    type Model = AnyModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<AnyModel, Error> {
        Self::ready(self.learner.fit(&self.prepare(data)?)?, data)
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        self.learner.held_out(&self.prepare(data)?, splits)
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        grid: &[Setting],
    ) -> Result<Vec<Path<AnyModel>>, Error> {
        let prepared = self.prepare_parts(parts)?;
        let mut paths = self.learner.fit_parts(&prepared, sides, grid)?;
        paths
            .iter_mut()
            .for_each(|path| path.rows = Some(prepared.clone()));
        let must_fill = parts.outline().has_missing() && !sides.iter().any(Side::is_fold);
        Path::map_all(paths, |model| {
            if must_fill && !model.accepts_missing() {
                Ok(FinalModel::of_parts(model, parts, true)?.into())
            } else {
                Ok(model)
            }
        })
    }
}

impl Tunable for WithinDates {
    fn has_choices(&self) -> bool {
        self.learner.has_choices()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.learner.grid(&self.prepare(data)?)
    }

    fn grid_of_parts(&self, parts: &Parts) -> Result<Vec<Setting>, Error> {
        self.learner.grid_of_parts(&self.prepare_parts(parts)?)
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        self.learner.beyond(data, grid, best)
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<AnyModel>, Error> {
        self.learner
            .fit_path(&self.prepare(data)?, grid)?
            .into_iter()
            .map(|model| Self::ready(model, data))
            .collect()
    }

    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        self.learner
            .losses(&self.prepare(data)?, splits, grid, metric)
    }

    fn held_out_at(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        setting: &Setting,
    ) -> Result<Vec<Forecast>, Error> {
        self.learner
            .held_out_at(&self.prepare(data)?, splits, setting)
    }
}
