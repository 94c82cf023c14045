//! Tuning as a learner: choose by cross-validation, then refit.

use std::ops::Deref;

use core_linalg::{MatRef, Matrix};
use serde::{Deserialize, Serialize};

use super::{Tunable, fit_setting};
use crate::{
    Dataset, Error, Forecast, Interval, Learner, Likelihood, Metric, Model, Schema, SharedSplitter,
    Splitter, Statistic, Summary,
};
use crate::{Rule, Tuning};

/// A learner that tunes another; made by [`Tunable::tuned`]. Cross-validating it is nested cross-validation.
#[derive(Clone, Debug)]
pub struct Tuned<L> {
    learner: L,
    splitter: SharedSplitter,
    rule: Rule,
}

impl<L> Tuned<L> {
    pub(super) fn new(learner: L, splitter: impl Splitter + 'static) -> Self {
        Self {
            learner,
            splitter: SharedSplitter::new(splitter),
            rule: Rule::default(),
        }
    }

    /// Takes the simplest setting within one standard error of the best.
    pub fn one_se(self, one_se: bool) -> Self {
        Self {
            rule: Rule {
                one_se,
                ..self.rule
            },
            ..self
        }
    }

    /// Minimises this loss in place of the learner's usual one.
    pub fn metric(self, metric: Metric) -> Self {
        Self {
            rule: Rule {
                metric: Some(metric),
                ..self.rule
            },
            ..self
        }
    }
}

impl<L: Tunable> Learner for Tuned<L> {
    type Model = TunedModel<L::Model>;

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        self.rule
            .metric
            .unwrap_or_else(|| self.learner.usual_metric(data))
    }

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        let (tuning, model) = self
            .learner
            .tune(data, &self.splitter.split(data)?, self.rule)?;
        let refit = |rows: Vec<usize>| {
            data.on_rows(&rows, |window| {
                fit_setting(&self.learner, window, tuning.chosen())
            })
        };
        Ok(TunedModel {
            model: self.splitter.final_rows(data).map_or(Ok(model), refit)?,
            tuning,
        })
    }
}

impl<L: Tunable> Tunable for Tuned<L> {}

/// The refitted model, with the curve that chose its setting. It forecasts just as that model does, and so
/// dereferences to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TunedModel<M> {
    tuning: Tuning,
    model: M,
}

impl<M> TunedModel<M> {
    /// A model, and the curve that chose its setting.
    pub fn new(tuning: Tuning, model: M) -> Self {
        Self { tuning, model }
    }

    /// The curve and the choice.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The same tuning around a converted model.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> TunedModel<N> {
        TunedModel {
            tuning: self.tuning,
            model: convert(self.model),
        }
    }
}

impl<M> Deref for TunedModel<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.model
    }
}

impl<M: Model> Model for TunedModel<M> {
    fn schema(&self) -> &Schema {
        self.model.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.model.forecast(x)
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.model.forecast_for(data)
    }

    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        self.model.prediction_intervals(x, level)
    }

    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        self.model.intervals_for(data, level)
    }

    fn decide(&self, probabilities: Matrix) -> Result<Forecast, Error> {
        self.model.decide(probabilities)
    }

    fn accepts_missing(&self) -> bool {
        self.model.accepts_missing()
    }

    fn summary(&self) -> Summary {
        Summary {
            tuning: Some(self.tuning.clone()),
            ..self.model.summary()
        }
    }

    fn likelihood(&self) -> Result<Option<Likelihood>, Error> {
        self.model.likelihood()
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        self.model.diagnostics(training)
    }

    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        self.model.importances(training)
    }
}

crate::model_kind!("tuned", TunedModel<M>);
