//! Choosing parameters by cross-validation, through a path so that each fold is fitted once for the whole grid.

mod fixed;
mod growing;
mod tuned;

pub use fixed::AtSetting;
pub use growing::choose_growing;
pub use tuned::{Tuned, TunedModel};

use crate::parts::Parts;
use crate::{
    Dataset, Error, FoldLosses, Forecast, Learner, Metric, Model, Rule, Setting, Splits, Splitter,
    Tuning, held_out_by_refitting,
};

/// A learner's best showing on some splits; made by [`Tunable::trial`].
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Trial {
    /// The curve and the choice, if it chose a setting on these splits.
    pub tuning: Option<Tuning>,
    /// Each split's forecast of its test rows, at that setting.
    pub forecasts: Vec<Forecast>,
}

/// A learner with a grid of settings to choose among.
///
/// The defaults describe a learner with nothing to choose, so `impl Tunable for Mine {}` is enough
/// to use one in a `Sweep`.
pub trait Tunable: Learner {
    /// Whether the grid may hold more than one setting.
    fn has_choices(&self) -> bool {
        false
    }

    /// The settings to try on these data.
    ///
    /// # Errors
    /// As [`Learner::fit`].
    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        let _ = data;
        Ok(vec![Setting::default()])
    }

    /// The same for rows that stay in their partitions.
    ///
    /// # Errors
    /// As [`Learner::fit_parts`].
    fn grid_of_parts(&self, parts: &Parts) -> Result<Vec<Setting>, Error> {
        let _ = parts;
        Ok(vec![Setting::default()])
    }

    /// Further settings to try, given that `best` has won on `grid`. There are none unless it is at an end of a grid that the
    /// learner chose itself.
    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        let _ = (data, grid, best);
        Vec::new()
    }

    /// A model for each setting, in order.
    ///
    /// # Errors
    /// As [`Learner::fit`].
    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<Self::Model>, Error> {
        grid.iter().map(|_| self.fit(data)).collect()
    }

    /// Each split's held-out loss at each setting. Override it only to reach the same answer faster.
    ///
    /// # Errors
    /// The first fold's error, as [`Error::InFold`].
    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        losses_by_refitting(self, data, splits, grid, metric)
    }

    /// Chooses a setting by its held-out loss and refits on all the rows. Override it only to share work between the two.
    ///
    /// # Errors
    /// As [`Tunable::losses`] and [`Tunable::fit_path`].
    fn tune(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        rule: Rule,
    ) -> Result<(Tuning, Self::Model), Error> {
        tune_step_by_step(self, data, splits, rule)
    }

    /// [`Learner::held_out`] at one setting. Override it only to reach the same answer faster.
    ///
    /// # Errors
    /// The first fold's error, as [`Error::InFold`].
    fn held_out_at(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        setting: &Setting,
    ) -> Result<Vec<Forecast>, Error> {
        held_out_by_refitting(data, splits, |rows| {
            data.on_rows(rows, |training| fit_setting(self, training, setting))
        })
    }

    /// Chooses any setting on the splits, and gives the held-out forecasts there. A learner that would hold rows out by itself
    /// may override this to use these splits instead.
    ///
    /// # Errors
    /// As [`Tunable::losses`].
    fn trial(&self, data: &Dataset<'_>, splits: &Splits, rule: Rule) -> Result<Trial, Error> {
        trial_step_by_step(self, data, splits, rule)
    }

    /// The learner that fits this one at one setting.
    fn at(self, setting: Setting) -> AtSetting<Self>
    where
        Self: Sized,
    {
        AtSetting {
            learner: self,
            setting,
        }
    }

    /// The learner that tunes this one on the folds of `splitter`, then refits.
    fn tuned(self, splitter: impl Splitter + 'static) -> Tuned<Self>
    where
        Self: Sized,
    {
        Tuned::new(self, splitter)
    }
}

/// The plain way to get [`Tunable::losses`]: copy each split's rows, fit the path, and score it.
///
/// # Errors
/// The first fold's error, as [`Error::InFold`].
pub fn losses_by_refitting(
    learner: &(impl Tunable + ?Sized),
    data: &Dataset<'_>,
    splits: &Splits,
    grid: &[Setting],
    metric: Metric,
) -> Result<Vec<FoldLosses>, Error> {
    let score = |models: Vec<_>, test: &Dataset<'_>| {
        if metric.compares_rows() {
            return models
                .iter()
                .map(|model| metric.total(&Model::forecast_for(model, test)?, test))
                .collect();
        }
        let mut totals = vec![0.0; models.len()];
        // Every model sees a batch while it is at hand, so streamed rows are read once.
        test.for_each_part(|part, first| {
            let outcomes = test.select_outcomes(&(first..first + part.nrows()).collect::<Vec<_>>());
            for (total, model) in totals.iter_mut().zip(&models) {
                *total += metric.total(&Model::forecast_for(model, part)?, &outcomes)?;
            }
            Ok(())
        })?;
        Ok(totals)
    };
    let fit = |rows: &[usize]| data.on_rows(rows, |training| learner.fit_path(training, grid));
    losses_by_forecasting(data, splits, grid.len(), metric, fit, score)
}

/// [`Tunable::losses`] for a learner that can `fit` something to a fold's training rows, and `score` all its `settings` from that.
///
/// # Errors
/// The first fold's error, as [`Error::InFold`].
pub fn losses_by_forecasting<F>(
    data: &Dataset<'_>,
    splits: &Splits,
    settings: usize,
    metric: Metric,
    fit: impl Fn(&[usize]) -> Result<F, Error> + Sync,
    score: impl Fn(F, &Dataset<'_>) -> Result<Vec<f64>, Error> + Sync,
) -> Result<Vec<FoldLosses>, Error> {
    splits.map_anywhere(data, "tuning", |split| {
        let rows = split.test_rows();
        let totals = match fit(&split.train_rows()) {
            Ok(fitted) => data.on_rows(&rows, |test| score(fitted, test))?,
            Err(error) => {
                let forecast = Forecast::of_lone_class(data, rows.len(), error)?;
                vec![metric.total(&forecast, &data.select_outcomes(&rows))?; settings]
            }
        };
        Ok(FoldLosses {
            weight: rows.iter().map(|&row| data.weight(row)).sum(),
            totals,
        })
    })
}

/// The plain way to do [`Tunable::tune`]: grid, losses, choice, refit.
///
/// # Errors
/// As each of those steps.
pub fn tune_step_by_step<L: Tunable + ?Sized>(
    learner: &L,
    data: &Dataset<'_>,
    splits: &Splits,
    rule: Rule,
) -> Result<(Tuning, L::Model), Error> {
    let tuning = choose_setting(learner, data, splits, rule)?;
    let model = fit_setting(learner, data, tuning.chosen())?;
    Ok((tuning, model))
}

/// The plain way to do [`Tunable::trial`].
///
/// # Errors
/// As that method.
pub fn trial_step_by_step<L: Tunable + ?Sized>(
    learner: &L,
    data: &Dataset<'_>,
    splits: &Splits,
    rule: Rule,
) -> Result<Trial, Error> {
    let tuning = learner
        .has_choices()
        .then(|| choose_setting(learner, data, splits, rule))
        .transpose()?;
    let forecasts = match &tuning {
        Some(tuning) => learner.held_out_at(data, splits, tuning.chosen())?,
        None => learner.held_out(data, splits)?,
    };
    Ok(Trial { tuning, forecasts })
}

fn choose_setting<L: Tunable + ?Sized>(
    learner: &L,
    data: &Dataset<'_>,
    splits: &Splits,
    rule: Rule,
) -> Result<Tuning, Error> {
    let metric = rule.metric.unwrap_or_else(|| learner.usual_metric(data));
    let losses = |grid: &[Setting]| learner.losses(data, splits, grid, metric);
    choose_growing(
        learner,
        data,
        learner.grid(data)?,
        losses,
        metric,
        rule.one_se,
    )
}

/// The model at one setting.
///
/// # Errors
/// As [`Tunable::fit_path`].
pub fn fit_setting<L: Tunable + ?Sized>(
    learner: &L,
    data: &Dataset<'_>,
    setting: &Setting,
) -> Result<L::Model, Error> {
    let path = learner.fit_path(data, std::slice::from_ref(setting))?;
    path.into_iter().next().ok_or(Error::Shape {
        what: "models on the path",
        expected: 1,
        found: 0,
    })
}
