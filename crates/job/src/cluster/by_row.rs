//! A backtest's forecasts, or the scores on principal components, made where the rows are and only when they are wanted.

use std::collections::HashMap;
use std::sync::Arc;

use outsample::linear::PcaModel;
use outsample::risk::authoring::wire;
use outsample::risk::parts::Part;
use outsample::risk::{Forecast, Matrix};
use outsample::{Backtested, Refit};
use serde::{Deserialize, Serialize};
use table::Encoded;
use table::partitioned::{Layout, Places};

use super::order::{Order, Partition};
use crate::forecasts::{MODEL, TRAINED_THROUGH, classes_of, heading_of, score_columns};
use crate::{Error, ForecastColumn};

/// The way to a table of results that has a row for each of some of the user's. Its labels are the same in every partition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ByRow {
    /// Its answers, left unmerged, each give some [rows](ByRow::rows).
    pub order: Order,
    layout: Arc<Layout>,
    contents: Contents,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Contents {
    Scores(Box<PcaModel>),
    Forecasts(Box<Forecasts>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Forecasts {
    time: String,
    has_dates: bool,
    /// Its column, and each key's name.
    entity: Option<(String, HashMap<u64, String>)>,
    target: String,
    target_classes: Vec<String>,
    forecast_classes: Vec<String>,
    /// Each refit's model, and the last time that it was trained on.
    refits: Vec<(String, i64)>,
}

impl ByRow {
    pub(super) fn scores(order: Order, layout: Arc<Layout>, model: PcaModel) -> Self {
        Self {
            order,
            layout,
            contents: Contents::Scores(Box::new(model)),
        }
    }

    pub(super) fn forecasts(
        order: Order,
        layout: Arc<Layout>,
        backtested: &Backtested,
        table: &Encoded,
    ) -> Self {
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
            layout,
            contents: Contents::Forecasts(Box::new(forecasts)),
        }
    }

    /// The headings of the columns that hold dates, as days since 1970 on the table's own clock. The rows' own come first.
    pub fn date_columns(&self) -> Vec<String> {
        match &self.contents {
            Contents::Forecasts(forecasts) if forecasts.has_dates => vec![
                forecasts.heading(&forecasts.time),
                TRAINED_THROUGH.to_owned(),
            ],
            _ => Vec::new(),
        }
    }

    /// The columns that only repeat the user's cells: each one's heading, and the user's column.
    pub fn copies(&self) -> Vec<(String, String)> {
        let Contents::Forecasts(forecasts) = &self.contents else {
            return Vec::new();
        };
        let names = [
            Some(&forecasts.time),
            forecasts.entity.as_ref().map(|(name, _)| name),
            Some(&forecasts.target),
        ];
        names
            .into_iter()
            .flatten()
            .map(|name| (forecasts.heading(name), name.clone()))
            .collect()
    }

    /// For each of the order's partitions, the position of its first row among the table's usable ones.
    pub fn starts(&self) -> Vec<usize> {
        self.layout.starts()
    }

    /// Where the usable rows of the partition at `index` are.
    ///
    /// # Errors
    /// As [`Order::map`].
    pub fn places(&self, index: usize, partition: Partition) -> Result<Places, Error> {
        let table = partition.read(Some(&self.layout.columns(false)), &self.order.format()?)?;
        Ok(self.layout.partition(table, index, false)?.places)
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
                forecasts.columns(part.as_ref(), &self.layout)?
            }
        };
        Ok((columns, part.map(|part| part.positions).unwrap_or_default()))
    }
}

impl Forecasts {
    fn heading(&self, column: &str) -> String {
        heading_of(column, &self.forecast_classes)
    }

    fn columns(&self, part: Option<&Part>, layout: &Layout) -> Result<Vec<ForecastColumn>, Error> {
        let number = |time: i64| layout.reading.time_as_number(time).unwrap_or(f64::NAN);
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
            &self.heading(&self.time),
            times.iter().map(|&time| number(time)).collect(),
        )];
        if let Some((name, names)) = &self.entity {
            let (known, labels): (Vec<u64>, Vec<String>) =
                names.iter().map(|(&key, name)| (key, name.clone())).unzip();
            let places: HashMap<u64, f64> = known.into_iter().zip((0..).map(f64::from)).collect();
            let values = keys
                .iter()
                .map(|key| places.get(key).copied().unwrap_or(f64::NAN));
            columns.push(ForecastColumn::labels(
                &self.heading(name),
                values.collect(),
                labels,
            ));
        }
        columns.extend(ForecastColumn::of(forecast, classes));
        columns.extend([
            ForecastColumn::labels(&self.heading(&self.target), y, self.target_classes.clone()),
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
