//! `outsample predict`: a saved model's forecast as CSV, one row for each input row.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ArgMatches;
use job::spec::{Forecasting, Reading};
use job::{Data, ForecastColumn, Predictions, outsample};

use crate::flags::group;
use crate::{files, sheet};

pub fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let [saved, data] =
        ["saved", "data"].map(|name| matches.get_one::<PathBuf>(name).expect("it is required"));
    let output = matches.get_one::<PathBuf>("output");
    files::check_paths([saved, data], output)?;
    let source = if saved == Path::new("-") {
        Path::new("/dev/stdin")
    } else {
        saved
    };
    let model =
        outsample::load(source).with_context(|| format!("cannot load {}", saved.display()))?;
    let reading = group(Reading::OPTIONS, matches)?;
    let predictions = Predictions::new(
        &model,
        Data::Path(data.clone()),
        &reading,
        &group(Forecasting::OPTIONS, matches)?,
    )?;
    let (kept_names, kept): (Vec<&str>, Vec<_>) = predictions.kept()?.into_iter().unzip();
    let headings = predictions.headings()?;
    predictions
        .notes()
        .iter()
        .for_each(|note| crate::tell(&format!("note: {note}")));

    let output = output.map_or(Path::new("-"), PathBuf::as_path);
    let is_terminal = sheet::is_terminal(output);
    let mut fault = None;
    let written = files::write(output, |to| {
        let mut sheet = Sheet {
            csv: csv::Writer::from_writer(to),
            is_terminal,
            kept,
            width: headings.len(),
            rows_written: 0,
        };
        let names = kept_names
            .into_iter()
            .chain(headings.iter().map(String::as_str));
        // A fault in the data is not the output's, but it must still stop the file from being kept.
        sheet.fill(names, &predictions).map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|error| io::Error::other(fault.insert(error).to_string()))
        })
    });
    fault.map_or(written, Err)
}

/// The output, a row at a time.
struct Sheet<'a, K> {
    csv: csv::Writer<&'a mut dyn Write>,
    is_terminal: bool,
    /// The cells still to come of each column that is copied through.
    kept: Vec<K>,
    /// The number of the forecast's columns.
    width: usize,
    rows_written: usize,
}

impl<K: Iterator<Item = String>> Sheet<'_, K> {
    fn fill<'h>(
        &mut self,
        headings: impl Iterator<Item = &'h str>,
        predictions: &Predictions,
    ) -> anyhow::Result<()> {
        // The headings wait for the first batch, so that a fault in a small table prints nothing.
        let mut headings = Some(
            headings
                .map(|heading| self.text(heading))
                .collect::<Vec<_>>(),
        );
        predictions.for_each_batch(|rows, columns| -> anyhow::Result<()> {
            headings
                .take()
                .map_or(Ok(()), |headings| self.write(headings))?;
            for (position, &row) in rows.iter().enumerate() {
                self.skip_to(row)?;
                self.write_row(
                    columns
                        .iter()
                        .map(|column| self.cell(column, position))
                        .collect(),
                )?;
            }
            Ok(())
        })?;
        headings.map_or(Ok(()), |headings| self.write(headings))?;
        self.skip_to(predictions.nrows())?;
        Ok(self.csv.flush()?)
    }

    /// Gives empty cells to the rows before this one that have no forecast.
    fn skip_to(&mut self, row: usize) -> io::Result<()> {
        (self.rows_written..row).try_for_each(|_| self.write_row(vec![String::new(); self.width]))
    }

    fn cell(&self, column: &ForecastColumn, position: usize) -> String {
        let value = column.values[position];
        if column.classes.is_empty() {
            format!("{value:?}")
        } else {
            self.text(&column.classes[value as usize])
        }
    }

    fn write_row(&mut self, forecast: Vec<String>) -> io::Result<()> {
        let kept: Vec<String> = self.kept.iter_mut().filter_map(Iterator::next).collect();
        self.rows_written += 1;
        self.write(
            kept.iter()
                .map(|cell| self.text(cell))
                .chain(forecast)
                .collect(),
        )
    }

    fn text(&self, cell: &str) -> String {
        sheet::text(cell, self.is_terminal)
    }

    /// The csv crate's own conversion would hide a closed pipe.
    fn write(&mut self, record: Vec<String>) -> io::Result<()> {
        self.csv
            .write_record(record)
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })
    }
}
