//! Forecasts as CSV.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use job::{ForecastColumn, report};
use rayon::prelude::*;

/// The rows that one thread spells out at a time, and that all do before any are written.
const PIECE: usize = 1 << 13;
const PIECES: usize = 16;

pub fn is_terminal(output: &Path) -> bool {
    report::is_standard_output(output) && io::stdout().is_terminal()
}

/// The user's text, as a cell that no spreadsheet or terminal will act on.
pub fn text(cell: &str, is_terminal: bool) -> String {
    report::spreadsheet_safe(&if is_terminal {
        report::visible(cell)
    } else {
        cell.into()
    })
    .into_owned()
}

/// Whole columns under their headings. Spelling the numbers takes longer than a backtest's fits, so threads share it.
pub fn write_columns(
    columns: &[ForecastColumn],
    is_terminal: bool,
    to: &mut dyn Write,
) -> io::Result<()> {
    let labels: Vec<Vec<String>> = columns
        .iter()
        .map(|column| {
            column
                .classes
                .iter()
                .map(|label| text(label, is_terminal))
                .collect()
        })
        .collect();
    let rows = columns.first().map_or(0, |column| column.values.len());
    let piece = |first: &usize| -> io::Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        if *first == 0 {
            csv.write_record(
                columns
                    .iter()
                    .map(|column| text(&column.heading, is_terminal)),
            )?;
        }
        let mut number = String::new();
        for row in *first..rows.min(first + PIECE) {
            for (column, labels) in columns.iter().zip(&labels) {
                let value = column.values[row];
                number.clear();
                if labels.is_empty() && !value.is_nan() {
                    write!(number, "{value:?}").map_err(io::Error::other)?;
                }
                csv.write_field(
                    labels
                        .get(value as usize)
                        .filter(|_| !value.is_nan())
                        .unwrap_or(&number),
                )?;
            }
            csv.write_record(None::<&[u8]>)?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    };
    for firsts in (0..rows).step_by(PIECE).collect::<Vec<_>>().chunks(PIECES) {
        firsts
            .par_iter()
            .map(piece)
            .collect::<io::Result<Vec<_>>>()?
            .iter()
            .try_for_each(|bytes| to.write_all(bytes))?;
    }
    Ok(())
}
