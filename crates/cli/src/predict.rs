//! `outsample predict`: a saved model's forecast as CSV, one row for each input row.

use std::io::{self, Write};

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use outsample::AnyModel;
use outsample::risk::{Dataset, Error, Matrix, Model, SelectedModel};
use report::spreadsheet_safe;
use table::EncodedRows;

use crate::options::{FormatOptions, fraction};
use crate::{files, render};

/// A file larger than this is read in batches.
const HELD_MEGABYTES: usize = 16;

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
        let model = outsample::load(&self.saved).with_context(|| format!("cannot load {}", self.saved.display()))?;
        // The file need not have the columns that a selection dropped.
        let model = model.downcast_ref::<SelectedModel<AnyModel>>().map_or(&model, SelectedModel::inner);
        let table = self.format.read_within(&self.data, HELD_MEGABYTES)?;
        let kept: Vec<_> = self.keep.iter().map(|name| table.text(name)).collect::<Result<_, _>>()?;
        let predictors = table.predictors(model.schema(), model.accepts_missing())?;
        predictors.notes.iter().for_each(|note| render::tell(&format!("note: {note}")));

        let mut fault = None;
        let write = |to: &mut dyn Write| {
            let is_terminal = self.output.is_none() && io::IsTerminal::is_terminal(&io::stdout());
            let sheet = Sheet { csv: csv::Writer::from_writer(to), is_terminal, kept, rows_written: 0 };
            // A fault in the data is not the output's, but it must still stop the file from being kept.
            self.write(model, &predictors, table.nrows(), sheet).map_err(|error| {
                error.downcast().unwrap_or_else(|error| io::Error::other(fault.insert(error).to_string()))
            })
        };
        let written = match &self.output {
            Some(path) => files::write(path, write),
            None => write(&mut io::stdout().lock()).map_err(Into::into),
        };
        fault.map_or(written, Err)
    }

    /// Writes `rows` records; those that have no predictors get empty cells.
    fn write(
        &self,
        model: &AnyModel,
        predictors: &EncodedRows,
        rows: usize,
        mut sheet: Sheet<'_, impl Iterator<Item = String>>,
    ) -> anyhow::Result<()> {
        let mut predicted = predictors.rows.iter();
        let mut outcome = Ok(());
        let forecast = |x: &Dataset<'_>, first: usize| {
            let place = |row: usize| {
                Some(format!("{}, data row {}", self.data.display(), predictors.rows.get(first + row)? + 1))
            };
            self.forecast(model, x).map_err(|error| render::locate(&error, place))
        };
        let zeros = Matrix::zeros(1, model.schema().coded_width());
        let blank = forecast(&Dataset::coded(model.schema().clone(), zeros, None)?, 0)?;
        sheet.write_headings(self.keep.iter().chain(blank.iter().map(|column| &column.heading)))?;
        let mut write_batch = |x: &Dataset<'_>, done: usize| -> anyhow::Result<()> {
            let columns = forecast(x, done)?;
            for (position, row) in (0..x.nrows()).zip(&mut predicted) {
                sheet.skip_to(row, &columns)?;
                sheet.write_row(&columns, Some(position))?;
            }
            Ok(())
        };
        let read = predictors.data.iter().try_for_each(|data| {
            data.for_each_part(|x, done| {
                outcome = write_batch(x, done);
                if outcome.is_ok() { Ok(()) } else { Err(Error::Empty) }
            })
        });
        outcome?;
        read?;
        sheet.skip_to(rows, &blank)?;
        Ok(sheet.csv.flush()?)
    }

    fn forecast(&self, model: &AnyModel, x: &Dataset<'_>) -> Result<Vec<Column>, Error> {
        let numbers = |heading: &str, values| Column { heading: heading.to_owned(), values, classes: Vec::new() };
        let (forecast, classes) = (model.forecast_for(x)?, model.schema().classes());
        let mut columns = vec![Column { classes: classes.to_vec(), ..numbers("prediction", forecast.values) }];
        if let Some(probabilities) = forecast.probabilities {
            let column = |(index, class)| numbers(&format!("p_{class}"), probabilities.column(index).to_vec());
            columns.extend(classes.iter().enumerate().map(column));
        }
        if let Some(level) = self.interval {
            let (low, high) = model
                .prediction_intervals(x.try_x()?, level)?
                .iter()
                .map(|interval| (interval.low, interval.high))
                .unzip();
            columns.extend([numbers("lower", low), numbers("upper", high)]);
        }
        Ok(columns)
    }
}

/// The output, a row at a time.
struct Sheet<'a, K> {
    csv: csv::Writer<&'a mut dyn Write>,
    is_terminal: bool,
    /// The cells still to come of each column that is copied through.
    kept: Vec<K>,
    rows_written: usize,
}

impl<K: Iterator<Item = String>> Sheet<'_, K> {
    fn write_headings<'h>(&mut self, headings: impl Iterator<Item = &'h String>) -> io::Result<()> {
        self.write(headings.map(|heading| self.text(heading)).collect())
    }

    fn skip_to(&mut self, row: usize, columns: &[Column]) -> io::Result<()> {
        (self.rows_written..row).try_for_each(|_| self.write_row(columns, None))
    }

    fn write_row(&mut self, columns: &[Column], position: Option<usize>) -> io::Result<()> {
        let kept: Vec<String> = self.kept.iter_mut().filter_map(Iterator::next).collect();
        let cell = |column: &Column| match position.map(|position| column.values[position]) {
            None => String::new(),
            Some(value) if column.classes.is_empty() => format!("{value:?}"),
            Some(class) => self.text(&column.classes[class as usize]),
        };
        let record = kept.iter().map(|cell| self.text(cell)).chain(columns.iter().map(cell)).collect();
        self.rows_written += 1;
        self.write(record)
    }

    fn text(&self, cell: &str) -> String {
        spreadsheet_safe(&if self.is_terminal { report::visible(cell) } else { cell.into() }).into_owned()
    }

    /// The csv crate's own conversion would hide a closed pipe.
    fn write(&mut self, record: Vec<String>) -> io::Result<()> {
        self.csv.write_record(record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}
