//! A transform followed by a learner. The learner's own fast paths survive the composition.

use core_linalg::{MatRef, Matrix, expect_length};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Mapping, Transform};
use crate::parts::{Parts, Path, Side};
use crate::{
    AnyMapping, AnyModel, Dataset, Error, FoldLosses, Forecast, Interval, Learner, Likelihood,
    Metric, Model, Rule, SavedMapping, Schema, Setting, Splits, Statistic, Summary, Trial, Tunable,
    Tuning, trial_step_by_step, tune_step_by_step,
};

/// A learner made by [`Transform::then`].
#[derive(Clone, Debug)]
pub struct Pipeline<T, L> {
    transform: T,
    learner: L,
}

impl<T: Transform, L: Sync> Pipeline<T, L> {
    pub(super) fn new(transform: T, learner: L) -> Self {
        Self { transform, learner }
    }

    fn prepare<'a>(&self, data: &Dataset<'a>) -> Result<(T::Mapping, Dataset<'a>), Error> {
        let mapping = self.transform.learn(data)?;
        let transformed = mapping.transform(data)?;
        Ok((mapping, transformed))
    }

    /// Runs `work` on transformed data, with one result a split. A mapping that learns from rows is
    /// learned again from each split's training rows.
    fn across<R: Send + Serialize + DeserializeOwned>(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        stage: &'static str,
        work: impl Fn(&Dataset<'_>, &Splits) -> Result<Vec<R>, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        if let Some(mapping) = self.transform.learn_once(data, splits)? {
            return work(&mapping.transform(data)?, splits);
        }
        let each = splits.map_anywhere(data, stage, |split| {
            let mapping = data.on_rows(&split.train_rows(), |training| {
                self.transform.learn(training)
            })?;
            work(&mapping.transform(&data.quiet())?, &split.alone())
        })?;
        Ok(each.into_iter().flatten().collect())
    }
}

impl<T: Transform, L: Learner> Learner for Pipeline<T, L> {
    type Model = PipelineModel<T::Mapping, L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        let (mapping, data) = self.prepare(data)?;
        Ok(PipelineModel {
            model: self.learner.fit(&data)?,
            mapping,
        })
    }

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        self.learner.usual_metric(data)
    }

    fn held_out(&self, data: &Dataset<'_>, splits: &Splits) -> Result<Vec<Forecast>, Error> {
        self.across(data, splits, "cross-validating", |data, splits| {
            self.learner.held_out(data, splits)
        })
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        grid: &[Setting],
    ) -> Result<Vec<Path<Self::Model>>, Error> {
        let Some(mapping) = self.transform.learn_from_parts(parts, sides)? else {
            let each = sides
                .chunks(1)
                .map(|side| Ok(self.fit_parts(parts, side, grid)?.remove(0)));
            return each.collect();
        };
        let paths = self
            .learner
            .fit_parts(&parts.mapped(&mapping)?, sides, grid)?;
        Path::map_all(paths, |model| {
            Ok(PipelineModel {
                mapping: mapping.clone(),
                model,
            })
        })
    }
}

impl<T: Transform, L: Tunable> Tunable for Pipeline<T, L> {
    fn has_choices(&self) -> bool {
        self.learner.has_choices()
    }

    fn grid(&self, data: &Dataset<'_>) -> Result<Vec<Setting>, Error> {
        self.learner.grid(&self.prepare(data)?.1)
    }

    fn grid_of_parts(&self, parts: &Parts) -> Result<Vec<Setting>, Error> {
        let mapping = self.transform.learn_from_parts(parts, &[parts.whole()])?;
        self.learner
            .grid_of_parts(&parts.mapped(&mapping.ok_or(Error::Empty)?)?)
    }

    fn beyond(&self, data: &Dataset<'_>, grid: &[Setting], best: &Setting) -> Vec<Setting> {
        self.learner.beyond(data, grid, best)
    }

    fn held_out_at(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        setting: &Setting,
    ) -> Result<Vec<Forecast>, Error> {
        self.across(data, splits, "cross-validating", |data, splits| {
            self.learner.held_out_at(data, splits, setting)
        })
    }

    fn trial(&self, data: &Dataset<'_>, splits: &Splits, rule: Rule) -> Result<Trial, Error> {
        match self.transform.learn_once(data, splits)? {
            Some(mapping) => self.learner.trial(&mapping.transform(data)?, splits, rule),
            None => trial_step_by_step(self, data, splits, rule),
        }
    }

    fn fit_path(&self, data: &Dataset<'_>, grid: &[Setting]) -> Result<Vec<Self::Model>, Error> {
        let (mapping, data) = self.prepare(data)?;
        let models = self.learner.fit_path(&data, grid)?;
        Ok(models
            .into_iter()
            .map(|model| PipelineModel {
                mapping: mapping.clone(),
                model,
            })
            .collect())
    }

    fn losses(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        grid: &[Setting],
        metric: Metric,
    ) -> Result<Vec<FoldLosses>, Error> {
        self.across(data, splits, "tuning", |data, splits| {
            self.learner.losses(data, splits, grid, metric)
        })
    }

    fn tune(
        &self,
        data: &Dataset<'_>,
        splits: &Splits,
        rule: Rule,
    ) -> Result<(Tuning, Self::Model), Error> {
        if T::LEARNS_FROM_ROWS {
            return tune_step_by_step(self, data, splits, rule);
        }
        let (mapping, data) = self.prepare(data)?;
        let (tuning, model) = self.learner.tune(&data, splits, rule)?;
        Ok((tuning, PipelineModel { mapping, model }))
    }
}

/// A learned mapping and the model fitted to its output.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PipelineModel<P, M> {
    mapping: P,
    model: M,
}

core_linalg::checked_deserialize!(PipelineModel<P: Mapping, M: Model> { mapping, model });

impl<P: Mapping, M: Model> PipelineModel<P, M> {
    /// A mapping ahead of a model that was fitted to its output.
    ///
    /// # Errors
    /// [`Error::Shape`] if the model takes other columns.
    pub fn new(mapping: P, model: M) -> Result<Self, Error> {
        Error::check_shape(
            "columns after the transform",
            model.schema().width(),
            mapping.output().width(),
        )?;
        Ok(Self { mapping, model })
    }

    /// The learned mapping.
    pub fn mapping(&self) -> &P {
        &self.mapping
    }

    /// The model, which takes the mapping's output.
    pub fn inner(&self) -> &M {
        &self.model
    }

    fn validate(&self) -> Result<(), String> {
        let given = self.mapping.output();
        let taken = self.model.schema();
        expect_length(
            "classes after the transform",
            taken.classes().len(),
            self.mapping.input().classes().len(),
        )?;
        expect_length("columns after the transform", taken.width(), given.width())
    }
}

impl<P: Mapping + Clone, M: Model> Model for PipelineModel<P, M> {
    fn schema(&self) -> &Schema {
        self.mapping.input()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.model.forecast(self.mapping.apply(x)?.as_ref())
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.model.forecast_for(&self.mapping.transform(data)?)
    }

    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        self.model
            .prediction_intervals(self.mapping.apply(x)?.as_ref(), level)
    }

    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        self.model
            .intervals_for(&self.mapping.transform(data)?, level)
    }

    fn decide(&self, probabilities: Matrix) -> Result<Forecast, Error> {
        self.model.decide(probabilities)
    }

    fn accepts_missing(&self) -> bool {
        self.mapping.accepts_missing()
    }

    fn summary(&self) -> Summary {
        let mut summary = self.model.summary();
        summary.notes.splice(0..0, self.mapping.describe());
        summary
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.model.likelihood()
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        self.model.diagnostics(&self.mapping.transform(training)?)
    }

    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        self.model.importances(&self.mapping.transform(training)?)
    }
}

crate::model_kind!(@saved "pipeline", PipelineModel<AnyMapping, AnyModel>);
crate::model_kind!(@display PipelineModel<P, M>, P: Mapping + Clone, M: Model);

impl<P: SavedMapping, M: Into<AnyModel>> From<PipelineModel<P, M>> for AnyModel {
    fn from(PipelineModel { mapping, model }: PipelineModel<P, M>) -> Self {
        Self::erase(PipelineModel::<_, Self> {
            mapping: AnyMapping::erase(mapping),
            model: model.into(),
        })
    }
}
