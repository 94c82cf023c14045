//! From a path or Arrow batches to a table: which reader the data need, and what all readers' results then share.

mod archive;
mod arrays;
mod batches;
mod declared;
mod delimited;
mod encoding;
mod folder;
mod footer;
mod header;
mod input;
mod parquet;
mod record_batches;
mod records;
mod rows;
mod second_table;
mod separator;
mod text_batches;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
pub(crate) use batches::Batches;
use input::Input;
use parquet::Parquet;
use rayon::prelude::*;
use record_batches::RecordBatches;
use rows::Body;
use text_batches::TextBatches;

use crate::column::{Cells, Deferred, marks_shown};
use crate::origin::{Lines, Names, Origin};
use crate::spelling::{Mark, Marks};
use crate::{Error, Format, RowNumbers, Table};

/// The container of xls files and of encrypted workbooks.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// How a reader should take a column. A column that declares its type is read as that type, unless its spelling is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    Numbers,
    Text,
    /// Every cell as it is written, with all its digits and zeros.
    Spelling,
    Nothing,
}

/// Some rows of a table.
pub(crate) struct Scan {
    /// `None` for a column that is not wanted, or is not plain numbers after all.
    pub(crate) columns: Vec<Option<Cells>>,
    pub(crate) lines: Vec<usize>,
    /// The lines of the rows whose cells are all empty, which are not among the others.
    empty_lines: Vec<usize>,
}

/// The way back to a table's cells, since parsing loses how a number was written.
#[derive(Debug)]
pub(crate) enum Rest {
    Nothing,
    Text(Body),
    Typed(Batches),
    /// Some columns have been left in the file.
    Streamed(Arc<Batches>),
}

/// What a reader finds.
struct Contents {
    header: Vec<String>,
    cells: Vec<Cells>,
    lines: RowNumbers,
    empty_lines: Vec<usize>,
    /// In a text file, the decimal mark that plain numbers were taken to have.
    mark: Option<Mark>,
    rest: Rest,
    notes: Vec<String>,
    /// Each file of a folder, with its number of rows.
    parts: Vec<(String, usize)>,
}

pub(crate) fn from_path(path: &Path, format: &Format) -> Result<Table, Error> {
    let decimal = format.decimal.map(decimal_mark).transpose()?;
    if path.is_dir() {
        let file = path.display().to_string();
        let folder = folder::list_parts(path)?;
        let parquet = Parquet::open(&file, folder.parts, format.memory.unwrap_or(usize::MAX))?;
        let parts = parquet.part_sizes();
        let contents = Contents { parts, notes: folder.note.into_iter().collect(), ..read_parquet(&file, parquet)? };
        return contents.into_table(file, format);
    }
    let input = archive::unpack(Input::open(path)?)?;
    read_file(&input, format, decimal)?.into_table(input.name, format)
}

pub(crate) fn from_batches(name: &str, batches: Vec<RecordBatch>, format: &Format) -> Result<Table, Error> {
    let batches = RecordBatches::new(name, batches)?;
    let header = batches.header.clone();
    let rows = batches.rows;
    Contents::held(name, Batches::Arrow(batches), header, rows)?.into_table(name.to_owned(), format)
}

fn read_file(input: &Input, format: &Format, decimal: Option<Mark>) -> Result<Contents, Error> {
    let file = &input.name;
    let memory = format.memory.unwrap_or(usize::MAX);
    if input.starts_with(parquet::MAGIC)? {
        return read_parquet(file, Parquet::open(file, vec![(input.clone(), Vec::new())], memory)?);
    }
    if input.starts_with(archive::ZIP)? || input.starts_with(COMPOUND_FILE)? {
        let bytes = input.read_all()?;
        return guarded(file, workbook::KIND, || workbook::read(&bytes, file, format.sheet.as_deref()));
    }
    if let Some((text, top)) = TextBatches::open(input, format, decimal, memory)? {
        match Contents::streamed(file, Batches::Text(text), top.header, &top.wants) {
            // It only began as UTF-8, and its encoding is told from the whole.
            Err(Error::Encoding { .. }) => {}
            contents => return Ok(Contents { mark: Some(top.layout.mark), notes: top.notes, ..contents? }),
        }
    }
    delimited::read(input.read_all()?, file, format, decimal)
}

fn read_parquet(file: &str, parquet: Parquet) -> Result<Contents, Error> {
    let header = parquet.header.clone();
    let rows = parquet.rows;
    if parquet.is_batched() {
        let wants = vec![Want::Numbers; header.len()];
        Contents::streamed(file, Batches::Parquet(parquet), header, &wants)
    } else {
        Contents::held(file, Batches::Parquet(parquet), header, rows)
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
    /// The wanted columns of a table of this many rows, read again; none if there is no way back.
    pub(crate) fn fetch(&self, file: &str, rows: usize, wants: &[Want]) -> Result<Vec<Option<Cells>>, Error> {
        match self {
            Self::Text(body) if wants.iter().any(|&want| want != Want::Nothing) => Ok(body.scan(wants)?.columns),
            Self::Nothing | Self::Text(_) => Ok(vec![None; wants.len()]),
            Self::Typed(batches) => batches.fetch(file, rows, wants),
            Self::Streamed(batches) => batches.fetch(file, rows, wants),
        }
    }
}

impl Contents {
    fn new(header: Vec<String>, cells: Vec<Cells>, lines: RowNumbers, rest: Rest) -> Self {
        Self { header, cells, lines, empty_lines: Vec::new(), mark: None, rest, notes: Vec::new(), parts: Vec::new() }
    }

    fn held(file: &str, batches: Batches, header: Vec<String>, rows: usize) -> Result<Self, Error> {
        let cells = batches.fetch(file, rows, &vec![Want::Numbers; header.len()])?.into_iter().flatten().collect();
        Ok(Self::new(header, cells, (1..=rows).collect(), Rest::Typed(batches)))
    }

    fn streamed(file: &str, batches: Batches, header: Vec<String>, wants: &[Want]) -> Result<Self, Error> {
        let survey = batches.survey(file, wants)?;
        let rest = Rest::Streamed(Arc::new(batches));
        Ok(Self { empty_lines: survey.empty_lines, ..Self::new(header, survey.cells, survey.lines, rest) })
    }

    fn into_table(mut self, file: String, format: &Format) -> Result<Table, Error> {
        if self.lines.is_empty() || self.header.is_empty() {
            return Err(Error::Empty { file });
        }
        let decimal = format.decimal.map(decimal_mark).transpose()?;
        let names = Names::new(&file, &self.header)?;
        let marks = self.settle_marks(&file, decimal)?;
        let is_untyped = self.mark.is_some() || matches!(self.rest, Rest::Nothing);
        let unit = if self.mark.is_some() { "line" } else { "row" };
        let origin = Origin {
            empty_rows: self.lines.counts_below(&self.empty_lines),
            lines: Lines { file: file.clone(), unit, numbers: self.lines, parts: self.parts },
            file,
            names,
            decimal,
            marks,
            dates: format.dates,
            notes: self.notes,
        };
        if is_untyped {
            second_table::refuse(&origin, &self.cells)?;
        }
        Ok(Table { origin, cells: self.cells, rest: self.rest })
    }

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
            let want = |cells: &Cells| if cells.is_parsed() { Want::Spelling } else { Want::Nothing };
            let spelled = self.rest.fetch(file, self.lines.len(), &self.cells.iter().map(want).collect::<Vec<_>>())?;
            for (cells, spelled) in self.cells.iter_mut().zip(spelled) {
                if let Some(spelled) = spelled {
                    *cells = spelled;
                }
            }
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
        marks_shown(self.cells.par_iter().filter_map(Cells::as_text))
    }
}
