//! From a path to a table: which reader a file needs, and what all readers' results then share.

mod bytes;
mod delimited;
mod header;
mod parquet;
mod records;
mod rows;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;

pub(crate) use rows::Body;

use crate::column::{Cells, marks_shown};
use crate::origin::{Names, Origin};
use crate::spelling::{Mark, Marks};
use crate::{Error, Format, Table};

/// What a reader finds.
struct Contents {
    header: Vec<String>,
    cells: Vec<Cells>,
    lines: Vec<usize>,
    body: Option<Body>,
    notes: Vec<String>,
}

pub(crate) fn table(path: &Path, format: &Format) -> Result<Table, Error> {
    let decimal = format.decimal.map(decimal_mark).transpose()?;
    let file = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
    let mut contents = if bytes::is_parquet(path) {
        guarded(&file, parquet::KIND, || parquet::read(path, &file))?
    } else {
        let bytes = bytes::read(path, &file)?;
        if bytes::is_workbook(&bytes) {
            guarded(&file, workbook::KIND, || workbook::read(&bytes, &file, format.sheet.as_deref()))?
        } else {
            delimited::read(bytes, &file, format, decimal)?
        }
    };
    if contents.lines.is_empty() || contents.header.is_empty() {
        return Err(Error::Empty { file });
    }
    let names = Names::new(&file, &contents.header)?;
    let marks = contents.settle_marks(decimal)?;
    let Contents { cells, lines, body, notes, .. } = contents;
    let unit = if body.is_some() { "line" } else { "row" };
    Ok(Table { origin: Origin { file, names, unit, lines, decimal, marks, dates: format.dates, notes }, cells, body })
}

fn decimal_mark(mark: char) -> Result<Mark, Error> {
    match mark {
        '.' => Ok(Mark::Point),
        ',' => Ok(Mark::Comma),
        _ => Err(Error::InvalidOption { option: "--decimal", value: mark.into(), remedy: "give `.` or `,`".into() }),
    }
}

/// The libraries for binary formats trust some of the offsets in a file, and panic when those are damaged.
fn guarded(file: &str, kind: &'static str, read: impl FnOnce() -> Result<Contents, Error>) -> Result<Contents, Error> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged(file, kind, "its parts do not agree")))
}

fn damaged(file: &str, kind: &'static str, cause: impl ToString) -> Error {
    Error::Damaged { file: file.to_owned(), kind, cause: cause.to_string() }
}

impl Contents {
    /// Finds which decimal marks the file uses.
    fn settle_marks(&mut self, named: Option<Mark>) -> Result<Marks, Error> {
        let mut marks = self.marks_in_text();
        let Some(body) = &self.body else { return Ok(marks) };
        let (assumed, other) = match body.mark {
            Mark::Point => (&mut marks.point, marks.comma),
            Mark::Comma => (&mut marks.comma, marks.point),
        };
        if other && named.is_none() {
            // What passed for a plain 1.234 may after all be over a thousand.
            body.reread_as_text(&mut self.cells, |_| true)?;
            return Ok(self.marks_in_text());
        }
        let has_fraction = |cells: &Cells| match cells {
            Cells::Numbers(values) => values.iter().any(|value| value.fract().abs() > 0.0),
            _ => false,
        };
        *assumed = *assumed || self.cells.iter().any(has_fraction);
        Ok(marks)
    }

    fn marks_in_text(&self) -> Marks {
        marks_shown(
            self.cells.par_iter().filter_map(|cells| if let Cells::Text(texts) = cells { Some(texts) } else { None }),
        )
    }
}
