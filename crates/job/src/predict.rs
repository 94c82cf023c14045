//! A saved model's forecast of a table: one row for each of the table's, a batch at a time.

use outsample::AnyModel;
use outsample::risk::{
    AnyMapping, Dataset, DateTransform, FinalModel, Forecast, Interval, Mapping, Matrix, Model,
    PipelineModel, SelectedModel,
};
use table::{EncodedRows, Table};

use crate::spec::{Forecasting, Reading};
use crate::{Data, Error};

pub(crate) const TYPICAL_LEVEL: &str =
    "An unseen level gets the mean forecast over the training rows' levels.";
const FIRST_LEVEL: &str = "This model treats an unseen level as its column's first level. Fit it again, and it will average over the known levels instead.";

/// A model, and the rows that it is to forecast.
#[derive(Debug)]
pub struct Predictions {
    model: AnyModel,
    name: String,
    is_file: bool,
    table: Table,
    predictors: EncodedRows,
    options: Forecasting,
}

/// One column of a forecast, for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct ForecastColumn {
    /// Such as `prediction`, `p_` and a class, `lower` or `upper`.
    pub heading: String,
    /// A value for each row, or NaN for an empty cell.
    pub values: Vec<f64>,
    /// What the values index, if they are classes or other labels.
    pub classes: Vec<String>,
}

impl ForecastColumn {
    pub(crate) fn numbers(heading: &str, values: Vec<f64>) -> Self {
        Self::labels(heading, values, Vec::new())
    }

    pub(crate) fn labels(heading: &str, values: Vec<f64>, classes: Vec<String>) -> Self {
        Self {
            heading: heading.to_owned(),
            values,
            classes,
        }
    }

    /// `prediction`, and any probabilities.
    pub(crate) fn of(forecast: Forecast, classes: &[String]) -> Vec<Self> {
        let mut columns = vec![Self::labels(
            "prediction",
            forecast.values,
            classes.to_vec(),
        )];
        if let Some(probabilities) = forecast.probabilities {
            let column = |(index, class)| {
                Self::numbers(&format!("p_{class}"), probabilities.column(index).to_vec())
            };
            columns.extend(classes.iter().enumerate().map(column));
        }
        columns
    }
}

/// The model itself or, after a search, the model of the chosen columns. New rows need not have the others.
pub(crate) fn model_of_needed_columns(model: &AnyModel) -> Result<AnyModel, outsample::Error> {
    let Some(selected) = model.downcast_ref::<SelectedModel<AnyModel>>() else {
        return Ok(model.clone());
    };
    match model.downcast_ref::<FinalModel>() {
        Some(whole) => Ok(whole.around(selected.inner().clone())?.into()),
        None => Ok(selected.inner().clone()),
    }
}

/// A model's transform within dates, if it has one, and the rest of it. A date's rows go through the first together, and can then be
/// forecast a batch at a time.
fn take_apart(model: &AnyModel) -> (Option<&DateTransform>, &AnyModel) {
    let pipeline = model.downcast_ref::<PipelineModel<AnyMapping, AnyModel>>();
    let parts = pipeline
        .and_then(|pipeline| Some((Some(pipeline.mapping().downcast_ref()?), pipeline.inner())));
    parts.unwrap_or((None, model))
}

/// If a model transforms each date's rows together: the column of those dates, and whether all of a day's times are one date.
pub fn whole_dates(model: &AnyModel) -> Option<(String, bool)> {
    let (by_date, inner) = take_apart(model);
    let sides = inner.schema().side_columns();
    by_date
        .and(sides.time.clone())
        .map(|time| (time, sides.counts_days))
}

impl Predictions {
    /// Reads the rows. Columns are matched by name, and others are ignored.
    ///
    /// # Errors
    /// [`Error::Usage`] or [`Error::Table`].
    pub fn new(
        model: &AnyModel,
        data: Data,
        reading: &Reading,
        options: &Forecasting,
    ) -> Result<Self, Error> {
        let (by_date, model) = take_apart(model);
        let model =
            model_of_needed_columns(model).map_err(|cause| Error::of_model(cause, |_| None))?;
        let name = data.name();
        let is_file = matches!(data, Data::Path(_));
        let table = data.read(&reading.format(Reading::PREDICTING_MEGABYTES)?)?;
        let mut predictors = table.predictors(model.schema(), model.accepts_missing())?;
        if predictors
            .data
            .as_ref()
            .is_some_and(|data| data.unseen_levels().is_some())
        {
            let is_final = model.downcast_ref::<FinalModel>().is_some();
            predictors
                .notes
                .push(if is_final { TYPICAL_LEVEL } else { FIRST_LEVEL }.to_owned());
        }
        if let (Some(_), [_, later]) = (options.interval, model.schema().classes()) {
            predictors.notes.push(format!(
                "`lower` and `upper` bound the probability of `{later}`."
            ));
        }
        let options = Forecasting {
            keep: table.rejoin(&options.keep),
            ..options.clone()
        };
        let mut predictions = Self {
            model,
            name,
            is_file,
            table,
            predictors,
            options,
        };
        if let Some(transform) = by_date {
            predictions.transform_by_date(transform)?;
        }
        if predictions.options.interval.is_some() {
            predictions.weigh()?;
        }
        Ok(predictions)
    }

    /// A row without a date then has no forecast.
    fn transform_by_date(&mut self, transform: &DateTransform) -> Result<(), Error> {
        let schema = self.model.schema();
        let (Some(times), Some(mut data)) = (
            self.table.times(schema.side_columns())?,
            self.predictors.data.take(),
        ) else {
            return Err(Error::of_model(
                outsample::Error::Lacks {
                    what: "rows with dates",
                    remedy: "this model transforms each date's rows together",
                },
                |_| None,
            ));
        };
        let dated: Vec<(usize, usize, i64)> = self
            .predictors
            .rows
            .iter()
            .enumerate()
            .filter_map(|(row, place)| Some((row, place, times[place]?)))
            .collect();
        if dated.len() < data.nrows() {
            self.predictors.notes.push(format!(
                "No prediction for {} of the rows, which have no date.",
                data.nrows() - dated.len()
            ));
            data = data.select(&dated.iter().map(|&(row, ..)| row).collect::<Vec<_>>());
            self.predictors.rows = dated.iter().map(|&(_, place, _)| place).collect();
        }
        if !dated.is_empty() {
            let times: Vec<i64> = dated.iter().map(|&(.., time)| time).collect();
            let transformed = data
                .with_times(&times)
                .and_then(|data| transform.for_terms(schema).transform(&data));
            self.predictors.data = Some(transformed.map_err(|cause| self.locate(cause))?);
        }
        Ok(())
    }

    /// Gives the rows their own weights, if the model was fitted with relative ones. A row without one has the training rows' mean.
    fn weigh(&mut self) -> Result<(), Error> {
        let sides = self.model.schema().side_columns();
        let Some(name) = &sides.weights else {
            return Ok(());
        };
        let Some(all) = self.table.weights(sides)? else {
            self.predictors.notes.push(format!(
                "There is no column `{name}`, so each interval is for a row of the mean weight."
            ));
            return Ok(());
        };
        let weights: Vec<f64> = self
            .predictors
            .rows
            .iter()
            .map(|place| all[place].max(0.0))
            .collect();
        if let Some(data) = self
            .predictors
            .data
            .take_if(|_| weights.iter().any(|&weight| weight > 0.0))
        {
            self.predictors.data = Some(
                data.with_weights(&weights)
                    .map_err(|cause| self.locate(cause))?,
            );
        }
        Ok(())
    }

    fn locate(&self, cause: outsample::Error) -> Error {
        Error::of_model(cause, |row| {
            let position = self.predictors.rows.get(row)?;
            Some(if self.is_file {
                format!("{}, data row {}", self.name, position + 1)
            } else {
                format!("{}, row {position}", self.name)
            })
        })
    }

    /// The number of the table's rows, with a forecast or without.
    pub fn nrows(&self) -> usize {
        self.table.nrows()
    }

    /// Sentences on missing values and unseen levels.
    pub fn notes(&self) -> &[String] {
        &self.predictors.notes
    }

    /// Those of the notes that are more than routine.
    pub fn cautions(&self) -> impl Iterator<Item = &String> {
        let notes = self.notes().iter().enumerate();
        notes
            .filter(|&(position, _)| Some(position) != self.predictors.routine_note)
            .map(|(_, note)| note)
    }

    /// Each column that is copied through, with its cells as the table spells them.
    ///
    /// # Errors
    /// [`Error::Table`].
    pub fn kept(&self) -> Result<Vec<(&str, impl Iterator<Item = String>)>, Error> {
        self.options
            .keep
            .iter()
            .map(|name| Ok((name.as_str(), self.table.text(name)?)))
            .collect()
    }

    /// The headings of the forecast's columns.
    ///
    /// # Errors
    /// [`Error::Model`] if the model cannot give what was asked for.
    pub fn headings(&self) -> Result<Vec<String>, Error> {
        let columns = self.empty_columns()?.into_iter();
        Ok(columns.map(|column| column.heading).collect())
    }

    /// The whole forecast, with NaN in the rows that have none.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn to_columns(&self) -> Result<Vec<ForecastColumn>, Error> {
        let mut whole = self.empty_columns()?;
        for column in &mut whole {
            column.values = vec![f64::NAN; self.nrows()];
        }
        self.for_each_batch(|rows, columns| {
            for (whole, batch) in whole.iter_mut().zip(columns) {
                for (&row, &value) in rows.iter().zip(&batch.values) {
                    whole.values[row] = value;
                }
            }
            Ok::<(), Error>(())
        })?;
        Ok(whole)
    }

    fn empty_columns(&self) -> Result<Vec<ForecastColumn>, Error> {
        empty_forecast(&self.model, &self.options)
    }

    /// Gives `visit` each batch: the positions of its rows in the table, ascending, and their forecast. A row that is in
    /// no batch has no forecast.
    ///
    /// # Errors
    /// The first of `visit`'s; [`Error::Model`].
    pub fn for_each_batch<E: From<Error>>(
        &self,
        mut visit: impl FnMut(&[usize], &[ForecastColumn]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(data) = &self.predictors.data else {
            return Ok(());
        };
        let mut positions = self.predictors.rows.iter();
        let mut visitor_error = None;
        let pass = data.for_each_part(|part: &Dataset<'_>, _| {
            let columns = columns_of(
                &self.model,
                &self.options,
                self.model.forecast_for(part)?,
                |level| self.model.intervals_for(part, level),
            )?;
            visitor_error = visit(
                &positions.by_ref().take(part.nrows()).collect::<Vec<_>>(),
                &columns,
            )
            .err();
            // Any error ends the pass; it is the visitor's own that is returned.
            if visitor_error.is_some() {
                Err(outsample::Error::Empty)
            } else {
                Ok(())
            }
        });
        if let Some(error) = visitor_error {
            return Err(error);
        }
        Ok(pass.map_err(|cause| self.locate(cause))?)
    }
}

/// The columns that a model's forecast has, with no rows.
///
/// # Errors
/// [`Error::Model`] if the model cannot give what was asked for.
pub fn empty_forecast(
    model: &AnyModel,
    options: &Forecasting,
) -> Result<Vec<ForecastColumn>, Error> {
    let (_, model) = take_apart(model);
    let no_rows = Matrix::zeros(0, model.schema().width());
    let forecast = model.forecast(no_rows.as_ref())?;
    Ok(columns_of(model, options, forecast, |level| {
        model.prediction_intervals(no_rows.as_ref(), level)
    })?)
}

/// `intervals` gives those of the forecast's rows at a level.
fn columns_of(
    model: &AnyModel,
    options: &Forecasting,
    forecast: Forecast,
    intervals: impl FnOnce(f64) -> Result<Vec<Interval>, outsample::Error>,
) -> Result<Vec<ForecastColumn>, outsample::Error> {
    let mut columns = ForecastColumn::of(forecast, model.schema().classes());
    if let Some(level) = options.interval {
        let (low, high) = intervals(level)?
            .iter()
            .map(|interval| (interval.low, interval.high))
            .unzip();
        columns.extend([
            ForecastColumn::numbers("lower", low),
            ForecastColumn::numbers("upper", high),
        ]);
    }
    Ok(columns)
}
