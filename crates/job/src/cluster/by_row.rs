//! A backtest's forecasts, or the scores on principal components, made where the rows are and only when they are wanted.

use std::collections::HashMap;

use outsample::linear::PcaModel;
use outsample::risk::authoring::wire;
use outsample::risk::parts::Part;
use outsample::risk::{Forecast, Matrix};
use outsample::{Backtested, Refit};
use serde::{Deserialize, Serialize};
use table::Encoded;

use super::order::{Order, Step};
use crate::forecasts::{
    MODEL, TRAINED_THROUGH, classes_of, entity_column, heading_of, score_columns,
};
use crate::{Error, ForecastColumn};

/// The way to a table of results that has a row for each of some of the user's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ByRow {
    /// Its answers, left unmerged, each give some [rows](ByRow::rows).
    pub order: Order,
    contents: Contents,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Contents {
    Scores(Box<PcaModel>),
    Forecasts(Forecasts),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Forecasts {
    time: String,
    has_dates: bool,
    entity: Option<(String, HashMap<u64, String>)>,
    target: String,
    target_classes: Vec<String>,
    forecast_classes: Vec<String>,
    /// Each refit's model, and the last time that it was trained on.
    refits: Vec<(String, i64)>,
}

impl ByRow {
    pub(super) fn scores(order: Order, model: PcaModel) -> Self {
        Self {
            order,
            contents: Contents::Scores(Box::new(model)),
        }
    }

    pub(super) fn forecasts(order: Order, backtested: &Backtested, table: &Encoded) -> Self {
        let schema = table.data.schema();
        let refit = |refit: &Refit| (refit.model.clone(), refit.trained_through);
        let forecasts = Forecasts {
            time: table.time_column().unwrap_or_default().to_owned(),
            has_dates: table.has_dates(),
            entity: table.entity_names().cloned(),
            target: schema.response().to_owned(),
            target_classes: schema.classes().to_vec(),
            forecast_classes: classes_of(backtested, table).to_vec(),
            refits: backtested.refits.iter().map(refit).collect(),
        };
        Self {
            order,
            contents: Contents::Forecasts(forecasts),
        }
    }

    /// It as a message, which only this release reads.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn to_message(&self) -> Result<Vec<u8>, Error> {
        Ok(wire::encode(self)?)
    }

    /// The value in such a message.
    ///
    /// # Errors
    /// [`Error::Model`] if another release wrote it.
    pub fn from_message(message: &[u8]) -> Result<Self, Error> {
        Ok(wire::decode(message)?)
    }

    /// The headings of the columns that hold dates, as days since 1970 on the table's own clock.
    pub fn date_columns(&self) -> Vec<String> {
        match &self.contents {
            Contents::Forecasts(forecasts) if forecasts.has_dates => {
                vec![
                    heading_of(&forecasts.time, &forecasts.forecast_classes),
                    TRAINED_THROUGH.to_owned(),
                ]
            }
            _ => Vec::new(),
        }
    }

    /// The columns for one answer to its order, and each row's position among the table's usable ones. With no answer they are empty.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn rows(&self, answer: Option<&[u8]>) -> Result<(Vec<ForecastColumn>, Vec<usize>), Error> {
        let part: Option<Part> = answer.map(wire::decode).transpose()?;
        let columns = match (&self.contents, &part) {
            (Contents::Scores(model), Some(part)) => {
                score_columns(&model.scores(part.data.try_x()?)?)
            }
            (Contents::Scores(model), None) => {
                score_columns(&Matrix::zeros(0, model.variances().len()))
            }
            (Contents::Forecasts(forecasts), _) => {
                forecasts.columns(part.as_ref(), |time| self.number(time))?
            }
        };
        Ok((columns, part.map(|part| part.positions).unwrap_or_default()))
    }

    fn number(&self, time: i64) -> f64 {
        match &self.order.step {
            Step::Pass(layout, _) => layout.reading.time_as_number(time).unwrap_or(f64::NAN),
            Step::Excerpt | Step::Census(_) => f64::NAN,
        }
    }
}

impl Forecasts {
    fn columns(
        &self,
        part: Option<&Part>,
        number: impl Fn(i64) -> f64,
    ) -> Result<Vec<ForecastColumn>, Error> {
        let classes = &self.forecast_classes;
        let times = part.and_then(|part| part.data.times()).unwrap_or_default();
        let keys = part
            .and_then(|part| part.data.entities())
            .unwrap_or_default();
        let refits = part.map_or(&[][..], |part| &part.forecasters);
        let mut y = Vec::new();
        let mut forecast = Forecast {
            values: Vec::new(),
            probabilities: Some(Matrix::zeros(0, classes.len())),
        };
        if let Some(part) = part {
            y.extend(
                part.data
                    .y()?
                    .iter()
                    .zip(&part.is_labelled)
                    .map(|(&y, &is_known)| if is_known { y } else { f64::NAN }),
            );
            forecast = part.forecasts[0].clone();
        }

        let mut columns = vec![ForecastColumn::numbers(
            &heading_of(&self.time, classes),
            times.iter().map(|&time| number(time)).collect(),
        )];
        if let Some((name, names)) = &self.entity {
            columns.push(entity_column(
                &heading_of(name, classes),
                keys.iter().copied(),
                names,
            ));
        }
        columns.extend(ForecastColumn::of(forecast, classes));
        columns.extend([
            ForecastColumn::labels(
                &heading_of(&self.target, classes),
                y,
                self.target_classes.clone(),
            ),
            ForecastColumn::labels(
                MODEL,
                refits.iter().copied().map(f64::from).collect(),
                self.refits.iter().map(|(model, _)| model.clone()).collect(),
            ),
            ForecastColumn::numbers(
                TRAINED_THROUGH,
                refits
                    .iter()
                    .map(|&refit| number(self.refits[refit as usize].1))
                    .collect(),
            ),
        ]);
        Ok(columns)
    }
}
