//! A backtest's forecasts, and the scores on principal components, as tables.

use std::collections::HashMap;

use outsample::Backtested;
use outsample::risk::Matrix;
use table::Encoded;

use crate::outcome::Work;
use crate::{Error, ForecastColumn, Outcome};

pub(crate) const MODEL: &str = "model";
pub(crate) const TRAINED_THROUGH: &str = "trained_through";

/// Where the cells of a table of results come from, so that a front end can give them as the caller's own table has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources {
    /// For each row, the [number](Encoded::source_rows) of the caller's row.
    pub rows: Vec<usize>,
    /// The columns that only repeat the caller's cells: each one's heading, the caller's column, and the numbers of the rows.
    pub copies: Vec<(String, String, Vec<usize>)>,
}

impl Outcome<'_> {
    /// The sources of a backtest's [forecasts](Outcome::forecasts), or of the [scores](Outcome::scores).
    pub fn sources(&self) -> Sources {
        let table = &self.input.training;
        let numbers: Vec<usize> = table.source_rows.iter().collect();
        let Work::Backtest(backtested, _) = &self.work else {
            return Sources {
                rows: numbers,
                copies: Vec::new(),
            };
        };
        let rows: Vec<usize> = backtested.rows.iter().map(|&row| numbers[row]).collect();
        let dates = backtested.cross_sections();
        let mut row_of_date = vec![0; dates.times().len()];
        for (&date, &number) in dates.of_row().iter().zip(&numbers) {
            row_of_date[date as usize] = number;
        }
        let last_trained = |&row: &usize| {
            let refit = &backtested.refits[backtested.refit_of(row)];
            row_of_date[dates.date_at(refit.trained_through)]
        };
        let last_trained = backtested.rows.iter().map(last_trained).collect();
        let classes = classes_of(backtested, table);
        let repeated = [
            table.time_column(),
            table.entity_column(),
            Some(table.data.schema().response()),
        ];
        let copy = |name: &str| (heading_of(name, classes), name.to_owned(), rows.clone());
        let mut copies: Vec<_> = repeated.into_iter().flatten().map(copy).collect();
        if let Some(time) = table.time_column() {
            copies.push((TRAINED_THROUGH.to_owned(), time.to_owned(), last_trained));
        }
        Sources { rows, copies }
    }

    /// For principal components, each one's value at each row that was used, headed `PC1` and so on.
    ///
    /// # Errors
    /// [`Error::Model`].
    pub fn scores(&self) -> Result<Option<Vec<ForecastColumn>>, Error> {
        let Work::Pca(components) = &self.work else {
            return Ok(None);
        };
        let scores = components
            .data
            .try_x()
            .and_then(|x| components.model.scores(x))
            .map_err(|error| self.input.locate(error))?;
        Ok(Some(score_columns(&scores)))
    }

    /// For a backtest, a row for each of the table's from the first forecast date on, in the table's order: its time and entity,
    /// `prediction` and any probabilities, the target, `model`, and `trained_through`.
    pub fn forecasts(&self) -> Option<Vec<ForecastColumn>> {
        let Work::Backtest(backtested, _) = &self.work else {
            return None;
        };
        let table = &self.input.training;
        let schema = table.data.schema();
        let each = |value: &dyn Fn(usize) -> f64| {
            backtested
                .rows
                .iter()
                .map(|&row| value(row))
                .collect::<Vec<f64>>()
        };
        let show = |&time: &i64| table.show_time(time).unwrap_or_default();
        let dates = backtested.cross_sections();
        let mut y = table.data.y().ok()?.to_vec();
        table.unlabelled.iter().for_each(|&row| y[row] = f64::NAN);
        let refits = each(&|row| backtested.refit_of(row) as f64);

        let classes = classes_of(backtested, table);
        let forecast = ForecastColumn::of(backtested.forecast.clone(), classes);
        let provenance = [
            ForecastColumn::labels(
                MODEL,
                refits.clone(),
                backtested
                    .refits
                    .iter()
                    .map(|refit| refit.model.clone())
                    .collect(),
            ),
            ForecastColumn::labels(
                TRAINED_THROUGH,
                refits,
                backtested
                    .refits
                    .iter()
                    .map(|refit| show(&refit.trained_through))
                    .collect(),
            ),
        ];
        let apart = |column: ForecastColumn| ForecastColumn {
            heading: heading_of(&column.heading, classes),
            ..column
        };
        let time = ForecastColumn::labels(
            table.time_column()?,
            each(&|row| f64::from(dates.of_row()[row])),
            dates.times().iter().map(show).collect(),
        );
        let mut columns: Vec<ForecastColumn> = [time]
            .into_iter()
            .chain(entities(table, &backtested.rows))
            .map(apart)
            .collect();
        let target = apart(ForecastColumn::labels(
            schema.response(),
            each(&|row| y[row]),
            schema.classes().to_vec(),
        ));
        columns.extend(forecast.into_iter().chain([target]).chain(provenance));
        Some(columns)
    }
}

/// The heading for one of the table's own columns, whose name may be that of a forecast's column.
pub(crate) fn heading_of(name: &str, classes: &[String]) -> String {
    let is_probability = name
        .strip_prefix("p_")
        .is_some_and(|class| classes.iter().any(|known| known == class));
    if is_probability || ["prediction", MODEL, TRAINED_THROUGH].contains(&name) {
        format!("{name}_in_data")
    } else {
        name.to_owned()
    }
}

/// Two classes that were ranked have a score, and no class.
pub(crate) fn classes_of<'t>(backtested: &Backtested, table: &'t Encoded) -> &'t [String] {
    if backtested.forecast.probabilities.is_some() {
        table.data.schema().classes()
    } else {
        &[]
    }
}

pub(crate) fn score_columns(scores: &Matrix) -> Vec<ForecastColumn> {
    let column = |index: usize| {
        ForecastColumn::numbers(&format!("PC{}", index + 1), scores.column(index).to_vec())
    };
    (0..scores.ncols()).map(column).collect()
}

fn entities(table: &Encoded, rows: &[usize]) -> Option<ForecastColumn> {
    let keys = table.data.entities()?;
    let (heading, names) = table.entity_names()?;
    let mut labels = Vec::new();
    let mut places = HashMap::new();
    let place = |&row: &usize| {
        *places.entry(keys[row]).or_insert_with(|| {
            labels.push(names.get(&keys[row]).cloned().unwrap_or_default());
            (labels.len() - 1) as f64
        })
    };
    let values = rows.iter().map(place).collect();
    Some(ForecastColumn::labels(heading, values, labels))
}
