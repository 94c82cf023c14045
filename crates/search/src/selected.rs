//! What a search chose, and the model fitted to it.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, expect_length};
use serde::Serialize;

use crate::criterion::CP;
use learn::{
    Dataset, Error, Forecast, Interval, Learner, Model, Schema, Selection, Statistic, Summary,
};

/// A model of the chosen terms that takes rows of all of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SelectedModel<M> {
    schema: Arc<Schema>,
    selection: Selection,
    model: M,
}

core_linalg::checked_deserialize!(SelectedModel<M: Model> { schema, selection, model });

impl<M: Model> SelectedModel<M> {
    pub(crate) fn new(schema: &Arc<Schema>, selection: Selection, model: M) -> Self {
        Self {
            schema: Arc::clone(schema),
            selection,
            model,
        }
    }

    /// Fits `learner` to the terms that were chosen on these data.
    ///
    /// # Errors
    /// The learner's.
    pub fn fit(
        learner: &impl Learner<Model = M>,
        data: &Dataset<'_>,
        selection: Selection,
    ) -> Result<Self, Error> {
        Error::check_shape(
            "terms, as in the selection,",
            selection.candidates,
            data.schema().terms().len(),
        )?;
        let model = learner
            .fit(&data.select_terms(&selection.chosen.terms))
            .map_err(|error| match error {
                Error::Separation {
                    columns, complete, ..
                } => Error::Separation {
                    columns,
                    complete,
                    remedy: SEPARATED_CHOICE,
                },
                other => other,
            })?;
        Ok(Self::new(data.schema(), selection, model))
    }

    /// What was chosen, and how.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The model, which takes the chosen terms alone.
    pub fn inner(&self) -> &M {
        &self.model
    }

    fn selected_columns(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        Ok(self.schema.project(&self.selection.chosen.terms, x))
    }

    /// The same selection around a converted model.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> SelectedModel<N> {
        SelectedModel {
            schema: self.schema,
            selection: self.selection,
            model: convert(self.model),
        }
    }

    fn validate(&self) -> Result<(), String> {
        check_member(&self.schema, &self.selection.chosen.terms, &self.model)
    }
}

/// Checks that a stored model is one of these terms of the schema.
pub(crate) fn check_member(
    schema: &Schema,
    terms: &[usize],
    model: &impl Model,
) -> Result<(), String> {
    if terms.iter().any(|&term| term >= schema.terms().len()) {
        return Err("a selected term does not exist".to_owned());
    }
    expect_length(
        "classes in the selected model",
        model.schema().classes().len(),
        schema.classes().len(),
    )?;
    expect_length(
        "selected columns",
        model.schema().width(),
        schema.columns_of_all(terms).len(),
    )
}

const SEPARATED_CHOICE: &str = "the search chose them for that, so cap the size, drop what separates them, or use Firth's correction";

pub(crate) const NOT_CAUSAL: &str = "Selection is about prediction: a kept term is not thereby a cause, nor a dropped one harmless.";

impl<M: Model> Model for SelectedModel<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.model.forecast(self.selected_columns(x)?.as_ref())
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        if data.schema().terms().len() != self.schema.terms().len() {
            return self.forecast(data.try_x()?);
        }
        self.model
            .forecast_for(&data.select_terms(&self.selection.chosen.terms))
    }

    fn intervals_for(&self, data: &Dataset<'_>, level: f64) -> Result<Vec<Interval>, Error> {
        if data.schema().terms().len() != self.schema.terms().len() {
            return self.prediction_intervals(data.try_x()?, level);
        }
        self.model
            .intervals_for(&data.select_terms(&self.selection.chosen.terms), level)
    }

    fn prediction_intervals(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Interval>, Error> {
        self.model
            .prediction_intervals(self.selected_columns(x)?.as_ref(), level)
    }

    fn summary(&self) -> Summary {
        let mut summary = Summary {
            selection: Some(self.selection.clone()),
            ..self.model.summary()
        };
        summary.statistics.extend(
            (self.selection.criterion == CP)
                .then(|| Statistic::new("cp", CP, self.selection.chosen.score)),
        );
        summary.notes.extend_from_slice(&self.selection.notes);
        if summary
            .coefficients
            .iter()
            .any(|row| row.inference.is_some())
        {
            let caveat = "The p-values and intervals are post-selection: the same rows chose the terms, so they overstate the evidence.";
            summary.notes.push(caveat.to_owned());
        }
        summary.notes.push(NOT_CAUSAL.to_owned());
        summary
    }

    fn diagnostics(&self, training: &Dataset<'_>) -> Result<Vec<Statistic>, Error> {
        Error::check_shape(
            "terms",
            self.schema.terms().len(),
            training.schema().terms().len(),
        )?;
        self.model
            .diagnostics(&training.select_terms(&self.selection.chosen.terms))
    }

    fn importances(&self, training: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        Error::check_shape(
            "terms",
            self.schema.terms().len(),
            training.schema().terms().len(),
        )?;
        self.model
            .importances(&training.select_terms(&self.selection.chosen.terms))
    }
}

learn::model_kind!("selected", SelectedModel<M>);
