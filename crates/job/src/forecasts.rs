//! A backtest's forecasts as a table.

use std::collections::HashMap;

use outsample::Backtested;
use table::Encoded;

use crate::outcome::Work;
use crate::{ForecastColumn, Outcome};

impl Outcome<'_> {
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

        let forecast =
            ForecastColumn::of(backtested.forecast.clone(), classes_of(backtested, table));
        let provenance = [
            ForecastColumn::labels(
                "model",
                refits.clone(),
                backtested
                    .refits
                    .iter()
                    .map(|refit| refit.model.clone())
                    .collect(),
            ),
            ForecastColumn::labels(
                "trained_through",
                refits,
                backtested
                    .refits
                    .iter()
                    .map(|refit| show(&refit.trained_through))
                    .collect(),
            ),
        ];
        // One of the table's own columns may have one of those headings.
        let apart = |mut column: ForecastColumn| {
            if forecast
                .iter()
                .chain(&provenance)
                .any(|own| own.heading == column.heading)
            {
                column.heading.push_str("_in_data");
            }
            column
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

/// Two classes that were ranked have a score, and no class.
fn classes_of<'t>(backtested: &Backtested, table: &'t Encoded) -> &'t [String] {
    if backtested.forecast.probabilities.is_some() {
        table.data.schema().classes()
    } else {
        &[]
    }
}

fn entities(table: &Encoded, rows: &[usize]) -> Option<ForecastColumn> {
    let keys = table.data.entities()?;
    let mut names = Vec::new();
    let mut places = HashMap::new();
    let place = |&row: &usize| {
        *places.entry(keys[row]).or_insert_with(|| {
            names.push(table.show_entity(keys[row]).unwrap_or_default().to_owned());
            (names.len() - 1) as f64
        })
    };
    let values = rows.iter().map(place).collect();
    Some(ForecastColumn::labels(
        table.entity_column()?,
        values,
        names,
    ))
}
