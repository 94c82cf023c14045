//! A weighted mean of several models' forecasts.
//!
//! Cost: that of its members. Invariant: the weights are positive and sum to 1, so probabilities stay probabilities.

use std::sync::Arc;

use core_linalg::{add_scaled, expect_length};
use risk::Setting;
use risk::parts::{Parts, Path, Side};
use risk::{
    AnyLearner, AnyModel, Dataset, Error, Forecast, Learner, MatRef, Matrix, Model, Schema,
    Summary, Tunable, format_number,
};
use serde::Serialize;

/// Learners whose forecasts are averaged with fixed weights. A [`Comparison`](crate::Comparison) chooses such weights.
///
/// ```
/// use outsample::prelude::*;
///
/// let data = Dataset::new(Matrix::from_columns(&[[0.0, 1.0]]), &[0.0, 4.0])?;
/// let blend = outsample::Blend::new([(1.0, AnyLearner::new(Ols::default())), (3.0, AnyLearner::new(Baseline))]);
/// assert_eq!(blend.fit(&data)?.predict(data.x())?, [1.5, 2.5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Blend(Vec<(f64, AnyLearner)>);

/// Fitted models and their weights. A member without probabilities counts as certain of its class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BlendModel {
    schema: Arc<Schema>,
    weights: Vec<f64>,
    members: Vec<AnyModel>,
}

core_linalg::checked_deserialize!(BlendModel {
    schema,
    weights,
    members
});
risk::model_kind!("blend", BlendModel);

impl Blend {
    /// These learners, each with its weight. The weights are scaled to sum to 1.
    pub fn new(members: impl IntoIterator<Item = (f64, AnyLearner)>) -> Self {
        Self(members.into_iter().collect())
    }
}

impl Learner for Blend {
    type Model = BlendModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<BlendModel, Error> {
        let fit = |(weight, learner): &(f64, AnyLearner)| Ok((*weight, learner.fit(data)?));
        BlendModel::new(
            data.schema(),
            self.0.iter().map(fit).collect::<Result<_, Error>>()?,
        )
    }

    fn fit_parts(
        &self,
        parts: &Parts,
        sides: &[Side],
        _: &[Setting],
    ) -> Result<Vec<Path<BlendModel>>, Error> {
        let mut members = vec![Vec::new(); sides.len()];
        for (weight, learner) in &self.0 {
            let paths = learner.fit_parts(parts, sides, &learner.grid_of_parts(parts)?)?;
            for (members, path) in members.iter_mut().zip(paths) {
                members.push((*weight, Path::only(vec![path])?));
            }
        }
        members
            .into_iter()
            .map(|members| BlendModel::new(parts.schema(), members).map(Path::of))
            .collect()
    }
}

impl Tunable for Blend {}

/// The weighted sum of one or more forecasts of the same rows.
pub(crate) fn mix(
    forecasts: impl IntoIterator<Item = (f64, Forecast)>,
    classes: usize,
) -> Result<Forecast, Error> {
    let mut total: Option<Matrix> = None;
    for (weight, forecast) in forecasts {
        let outputs = forecast.into_outputs(classes);
        let total = total.get_or_insert_with(|| Matrix::zeros(outputs.nrows(), outputs.ncols()));
        add_scaled(total.values_mut(), weight, outputs.values());
    }
    Forecast::from_outputs(total.ok_or(Error::Empty)?, classes)
}

impl BlendModel {
    pub(crate) fn new(schema: &Arc<Schema>, members: Vec<(f64, AnyModel)>) -> Result<Self, Error> {
        let (given, members): (Vec<f64>, _) = members.into_iter().unzip();
        let total: f64 = given.iter().sum();
        if !total.is_normal() || given.iter().any(|&weight| weight <= 0.0) {
            return Err(Error::parameter(
                "a blend's weights",
                format!("{given:?}"),
                "one or more finite, positive numbers",
            ));
        }
        Ok(Self {
            schema: Arc::clone(schema),
            weights: given.iter().map(|weight| weight / total).collect(),
            members,
        })
    }

    /// Each member, with its weight.
    pub fn members(&self) -> impl Iterator<Item = (f64, &AnyModel)> {
        self.weights.iter().copied().zip(&self.members)
    }

    fn mixed(
        &self,
        forecast: impl Fn(&AnyModel) -> Result<Forecast, Error>,
    ) -> Result<Forecast, Error> {
        let forecasts: Vec<Forecast> = self
            .members
            .iter()
            .map(forecast)
            .collect::<Result<_, _>>()?;
        mix(
            self.weights.iter().copied().zip(forecasts),
            self.schema.classes().len(),
        )
    }

    fn validate(&self) -> Result<(), String> {
        expect_length("weights", self.weights.len(), self.members.len())?;
        if self.weights.iter().any(|&weight| weight <= 0.0)
            || (self.weights.iter().sum::<f64>() - 1.0).abs() > 1e-9
        {
            return Err("the weights are not shares".to_owned());
        }
        let is_alike = |member: &AnyModel| {
            member.schema().terms() == self.schema.terms()
                && member.schema().classes() == self.schema.classes()
        };
        if self.members.iter().all(is_alike) {
            Ok(())
        } else {
            Err("a member has other columns or classes".to_owned())
        }
    }
}

impl Model for BlendModel {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.mixed(|member| member.forecast(x))
    }

    fn forecast_for(&self, data: &Dataset<'_>) -> Result<Forecast, Error> {
        self.mixed(|member| member.forecast_for(data))
    }

    fn accepts_missing(&self) -> bool {
        self.members.iter().all(Model::accepts_missing)
    }

    fn summary(&self) -> Summary {
        let part = |(weight, member): (f64, &AnyModel)| {
            format!(
                "{}% {}",
                format_number(100.0 * weight),
                member.summary().title
            )
        };
        if let [only] = &self.members[..] {
            return only.summary();
        }
        Summary {
            title: format!("Blend of {} models", self.members.len()),
            notes: vec![format!(
                "The blend is {}.",
                self.members().map(part).collect::<Vec<_>>().join("; ")
            )],
            ..Summary::default()
        }
    }
}
