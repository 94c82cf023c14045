//! `outsample predict`: a saved model's forecast as CSV, one row for each input row.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use outsample::AnyModel;
use outsample::risk::{Error, MatRef, Model};
use report::spreadsheet_safe;

use crate::options::{FormatOptions, fraction};
use crate::{files, render};

#[derive(Args)]
pub struct PredictCommand {
    /// A model written by --save
    saved: PathBuf,

    /// The new rows; columns are matched by name, and others are ignored
    data: PathBuf,

    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Columns to copy into the output, such as an identifier
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    keep: Vec<String>,

    /// Add a prediction interval at this level, such as 0.95 (least squares; assumes one error variance, at average weight)
    #[arg(long, value_name = "LEVEL", value_parser = fraction)]
    interval: Option<f64>,

    #[command(flatten)]
    format: FormatOptions,
}

/// A column of the forecast, with a value for each row that could be predicted.
struct Column {
    heading: String,
    values: Vec<f64>,
    /// What the values index, if they are classes.
    classes: Vec<String>,
}

impl PredictCommand {
    pub fn run(self) -> anyhow::Result<()> {
        files::check_paths([&self.saved, &self.data], &self.output)?;
        let unreadable = || format!("cannot load {}", self.saved.display());
        let model =
            AnyModel::from_json(&std::fs::read(&self.saved).with_context(unreadable)?).with_context(unreadable)?;
        let model = model.without_unused_terms();
        let table = self.format.read(&self.data)?;
        let kept: Vec<Vec<String>> = self.keep.iter().map(|name| table.text(name)).collect::<Result<_, _>>()?;
        let predictors = table.predictors(model.schema(), model.imputes())?;
        let place = |row: usize| Some(format!("{}, data row {}", self.data.display(), predictors.rows.get(row)? + 1));
        let columns = self.forecast(model, predictors.x.as_ref()).map_err(|error| render::locate(&error, place))?;
        predictors.notes.iter().for_each(|note| render::tell(&format!("note: {note}")));

        let write = |to: &mut dyn Write| self.write_csv(to, table.nrows(), &kept, &predictors.rows, &columns);
        match &self.output {
            Some(path) => files::write(path, write),
            None => Ok(write(&mut io::stdout().lock())?),
        }
    }

    fn forecast(&self, model: &AnyModel, x: MatRef<'_, f64>) -> Result<Vec<Column>, Error> {
        let numbers = |heading: &str, values| Column { heading: heading.to_owned(), values, classes: Vec::new() };
        let (forecast, classes) = (model.forecast(x)?, model.schema().classes());
        let mut columns = vec![Column { classes: classes.to_vec(), ..numbers("prediction", forecast.values) }];
        if let Some(probabilities) = forecast.probabilities {
            let column = |(index, class)| numbers(&format!("p_{class}"), probabilities.column(index).to_vec());
            columns.extend(classes.iter().enumerate().map(column));
        }
        if let Some(level) = self.interval {
            let (low, high) =
                model.prediction_intervals(x, level)?.iter().map(|interval| (interval.low, interval.high)).unzip();
            columns.extend([numbers("lower", low), numbers("upper", high)]);
        }
        Ok(columns)
    }

    /// Writes `rows` records; those not among `predicted` get empty cells.
    fn write_csv(
        &self,
        to: &mut dyn Write,
        rows: usize,
        kept: &[Vec<String>],
        predicted: &[usize],
        columns: &[Column],
    ) -> io::Result<()> {
        let is_terminal = self.output.is_none() && io::IsTerminal::is_terminal(&io::stdout());
        let text =
            |cell: &str| spreadsheet_safe(&if is_terminal { report::visible(cell) } else { cell.into() }).into_owned();
        let mut csv = csv::Writer::from_writer(to);
        // The csv crate's own conversion would hide a closed pipe.
        let mut write = |record: Vec<String>| {
            csv.write_record(record).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })
        };
        write(
            self.keep.iter().chain(columns.iter().map(|column| &column.heading)).map(|heading| text(heading)).collect(),
        )?;
        let mut predicted = predicted.iter().enumerate().peekable();
        for row in 0..rows {
            let position = predicted.next_if(|&(_, &own)| own == row).map(|(position, _)| position);
            let cell = |column: &Column| match position.map(|position| column.values[position]) {
                None => String::new(),
                Some(value) if column.classes.is_empty() => format!("{value:?}"),
                Some(class) => text(&column.classes[class as usize]),
            };
            write(kept.iter().map(|column| text(&column[row])).chain(columns.iter().map(cell)).collect())?;
        }
        csv.flush()
    }
}
