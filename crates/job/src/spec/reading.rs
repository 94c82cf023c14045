//! How a file is read, for when that cannot be told from the file.

use outsample::catalogue::Domain::{self, Choice, Text};
use outsample::catalogue::Usage;
use table::{DateOrder, Format};

use super::group::options;

options! {
    /// How a file is written. Whatever is left out is detected.
    Reading {
        /// The character between cells, or `tab`
        separator: Option<String> = one("CHAR", Text),
        /// The text encoding, such as utf-8, windows-1252 or gbk
        encoding: Option<String> = one("NAME", Text),
        /// The decimal mark
        decimal: Option<char> = one("CHAR", Choice(&[".", ","])),
        /// How to read a date such as 03/04/20
        dates: Option<DateOrder> = one("ORDER", Choice(&["day-first", "month-first", "year-first"])),
        /// The sheet of a workbook
        sheet: Option<String> = one("NAME", Text),
        /// Read a file in batches if its cells would take more than this many megabytes (default: 800; 16 for predict)
        memory: Option<usize> = one("MB", Domain::NATURAL),
    }
}

impl Reading {
    /// Fitting makes several passes, and so would rather hold a file.
    pub(crate) const FITTING_MEGABYTES: usize = 800;
    /// Predicting makes one, so it holds no more than about a batch.
    pub(crate) const PREDICTING_MEGABYTES: usize = 16;

    pub(crate) fn format(&self, usual_megabytes: usize) -> Result<Format, Usage> {
        let separator = match self.separator.as_deref().map(str::as_bytes) {
            None => None,
            Some(b"tab" | b"\\t") => Some(b'\t'),
            Some(&[byte]) if !b"\"\r\n".contains(&byte) => Some(byte),
            Some(_) => {
                return Err(Usage(
                    "⟨separator⟩ takes one ASCII character, or `tab`".to_owned(),
                ));
            }
        };
        Ok(Format {
            separator,
            encoding: self.encoding.clone(),
            decimal: self.decimal,
            dates: self.dates,
            sheet: self.sheet.clone(),
            memory: Some(
                self.memory
                    .unwrap_or(usual_megabytes)
                    .saturating_mul(1_000_000),
            ),
        })
    }
}

options! {
    /// What is written beside a saved model's forecasts.
    Forecasting {
        /// Columns to copy into the output, such as an identifier
        keep: Vec<String> = list("A,B", Text),
        /// Add a prediction interval at this level, such as 0.95: for least squares, or any model of a number that had folds or reserved
        /// rows. For logistic regression of two classes it is an interval of the probability
        interval: Option<f64> = one("LEVEL", Domain::Fraction),
    }
}
