//! From a path to a table: which reader a file needs, and what all readers' results then share.

mod batches;
mod bytes;
mod delimited;
mod header;
mod parquet;
mod records;
mod rows;
mod text_batches;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use batches::Batches;
use parquet::Parquet;
use rows::Body;
use text_batches::TextBatches;

use crate::column::{Cells, Deferred, marks_shown};
use crate::origin::{Names, Origin};
use crate::spelling::{Mark, Marks};
use crate::{Error, Format, RowNumbers, Table};

/// How a reader should take a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    Numbers,
    Text,
    Nothing,
}

/// The columns, with `None` for those not wanted or not after all plain numbers, and each row's line.
type Scan = (Vec<Option<Cells>>, Vec<usize>);

/// What is kept of a file besides its cells.
#[derive(Debug)]
pub(crate) enum Rest {
    Nothing,
    /// A text file's rows, because parsing loses how a number was written.
    Text(Body),
    /// The way back to the columns that were left in the file.
    File(Arc<Batches>),
}

/// What a reader finds.
struct Contents {
    header: Vec<String>,
    cells: Vec<Cells>,
    lines: RowNumbers,
    /// In a text file, the decimal mark that plain numbers were taken to have.
    mark: Option<Mark>,
    rest: Rest,
    notes: Vec<String>,
}

pub(crate) fn table(path: &Path, format: &Format) -> Result<Table, Error> {
    let decimal = format.decimal.map(decimal_mark).transpose()?;
    let file = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
    let mut contents = contents(path, &file, format, decimal)?;
    if contents.lines.is_empty() || contents.header.is_empty() {
        return Err(Error::Empty { file });
    }
    let names = Names::new(&file, &contents.header)?;
    let marks = contents.settle_marks(&file, decimal)?;
    let Contents { cells, lines, mark, rest, notes, .. } = contents;
    let unit = if mark.is_some() { "line" } else { "row" };
    Ok(Table { origin: Origin { file, names, unit, lines, decimal, marks, dates: format.dates, notes }, cells, rest })
}

fn contents(path: &Path, file: &str, format: &Format, decimal: Option<Mark>) -> Result<Contents, Error> {
    let memory = format.memory.unwrap_or(usize::MAX);
    let surveyed = |batches: Batches, header, wants: &[Want], mark, notes| {
        let (cells, lines) = batches.survey(file, wants)?;
        Ok(Contents { header, cells, lines, mark, rest: Rest::File(Arc::new(batches)), notes })
    };
    if bytes::is_parquet(path) {
        let parquet = Parquet::open(path, file, memory)?;
        if !parquet.is_batched() {
            return parquet.read();
        }
        let (header, wants) = (parquet.header(), parquet.wants());
        return surveyed(Batches::Parquet(parquet), header, &wants, None, Vec::new());
    }
    let can_be_reread = path != Path::new("-") && path.is_file();
    if let Some((text, top)) = can_be_reread.then(|| TextBatches::open(path, file, format, decimal, memory)).flatten() {
        match surveyed(Batches::Text(text), top.header, &top.wants, Some(top.layout.mark), top.notes) {
            // It only began as UTF-8, and its encoding is told from the whole.
            Err(Error::Encoding { .. }) => {}
            contents => return contents,
        }
    }
    let bytes = bytes::read(path, file)?;
    if bytes::is_workbook(&bytes) {
        guarded(file, workbook::KIND, || workbook::read(&bytes, file, format.sheet.as_deref()))
    } else {
        delimited::read(bytes, file, format, decimal)
    }
}

fn decimal_mark(mark: char) -> Result<Mark, Error> {
    match mark {
        '.' => Ok(Mark::Point),
        ',' => Ok(Mark::Comma),
        _ => Err(Error::InvalidOption { option: "--decimal", value: mark.into(), remedy: "give `.` or `,`".into() }),
    }
}

/// The libraries for binary formats trust some of the offsets in a file, and panic when those are damaged.
fn guarded<T>(file: &str, kind: &'static str, read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged(file, kind, "its parts do not agree")))
}

fn damaged(file: &str, kind: &'static str, cause: impl ToString) -> Error {
    Error::Damaged { file: file.to_owned(), kind, cause: cause.to_string() }
}

impl Rest {
    /// These ascending columns of a table of this shape as text, read again; none unless there is a file or its text.
    pub(crate) fn spelled(
        &self,
        file: &str,
        rows: usize,
        width: usize,
        columns: &[usize],
    ) -> Result<Vec<Cells>, Error> {
        let mut wants = vec![Want::Nothing; width];
        columns.iter().for_each(|&column| wants[column] = Want::Text);
        match self {
            Self::Nothing => Ok(Vec::new()),
            Self::Text(body) => Ok(body.scan(&wants)?.0.into_iter().flatten().collect()),
            Self::File(batches) => Ok(batches.fetch(file, rows, &wants)?.into_iter().flatten().collect()),
        }
    }
}

impl Contents {
    /// Finds which decimal marks the file uses.
    fn settle_marks(&mut self, file: &str, named: Option<Mark>) -> Result<Marks, Error> {
        let mut marks = self.marks_in_text();
        let Some(mark) = self.mark else { return Ok(marks) };
        let (assumed, other) = match mark {
            Mark::Point => (&mut marks.point, marks.comma),
            Mark::Comma => (&mut marks.comma, marks.point),
        };
        if other && named.is_none() {
            // What passed for a plain 1.234 may after all be over a thousand.
            let is_numeric =
                |cells: &Cells| matches!(cells, Cells::Numbers(_) | Cells::Deferred(Deferred::Numbers { .. }));
            let numeric: Vec<usize> = (0..self.cells.len()).filter(|&column| is_numeric(&self.cells[column])).collect();
            let texts = self.rest.spelled(file, self.lines.len(), self.cells.len(), &numeric)?;
            numeric.into_iter().zip(texts).for_each(|(column, text)| self.cells[column] = text);
            return Ok(self.marks_in_text());
        }
        let has_fraction = |cells: &Cells| match cells {
            Cells::Numbers(values) => values.iter().any(|value| value.fract().abs() > 0.0),
            Cells::Deferred(Deferred::Numbers { has_fraction, .. }) => *has_fraction,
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
