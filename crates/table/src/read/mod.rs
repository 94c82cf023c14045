//! From a path or Arrow batches to a table: which reader the data need.

mod archive;
mod arrays;
mod batches;
mod contents;
mod declared;
mod delimited;
mod encoding;
mod folder;
mod footer;
mod header;
mod input;
mod memory;
mod parquet;
mod parquet_part;
mod piece;
mod record_batches;
mod records;
mod rows;
mod second_table;
mod separator;
mod text_batches;
mod workbook;

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub(crate) use batches::Batches;
pub(crate) use contents::Rest;
use contents::{Contents, decimal_mark};
use input::Input;
pub use memory::KEY_MARK;
pub(crate) use memory::{from_batches, from_matrix};
use parquet::Parquet;
pub use piece::Piece;
use rows::Body;
use text_batches::TextBatches;

use crate::column::Cells;
use crate::spelling::Mark;
use crate::{Error, Format, Table};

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

/// Takes each batch of a pass, and may change what is wanted of the batches after it.
type Visitor<'a> = dyn FnMut(Scan, &mut [Want]) -> ControlFlow<()> + 'a;

pub(crate) fn from_path(path: &Path, format: &Format) -> Result<Table, Error> {
    let decimal = format.decimal.map(decimal_mark).transpose()?;
    if path.is_dir() {
        let file = path.display().to_string();
        let folder = folder::list_parts(path)?;
        let parquet = Parquet::open(&file, folder.parts, format.memory.unwrap_or(usize::MAX))?;
        let parts = parquet.part_sizes();
        let contents = Contents {
            parts,
            notes: folder.note.into_iter().collect(),
            ..read_parquet(&file, parquet)?
        };
        return contents.into_table(file, format);
    }
    let input = archive::unpack(Input::open(path)?)?;
    read_file(&input, format, decimal)?.into_table(input.name, format)
}

fn read_file(input: &Input, format: &Format, decimal: Option<Mark>) -> Result<Contents, Error> {
    let file = &input.name;
    let memory = format.memory.unwrap_or(usize::MAX);
    if input.starts_with(parquet::MAGIC)? {
        return read_parquet(
            file,
            Parquet::open(file, vec![(input.clone(), Vec::new())], memory)?,
        );
    }
    if input.starts_with(archive::ZIP)? || input.starts_with(COMPOUND_FILE)? {
        let bytes = input.read_all()?;
        return guarded(file, workbook::KIND, || {
            workbook::read(&bytes, file, format.sheet.as_deref())
        });
    }
    if let Some((text, top)) = TextBatches::open(input, format, decimal, memory)? {
        match Contents::streamed(file, Batches::Text(text), top.header, &top.wants) {
            // It only began as UTF-8, and its encoding is told from the whole.
            Err(Error::Encoding { .. }) => {}
            contents => {
                return Ok(Contents {
                    mark: Some(top.layout.mark),
                    notes: top.notes,
                    ..contents?
                });
            }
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

/// The libraries for binary formats trust some of the offsets in a file, and panic when those are damaged.
fn guarded<T>(
    file: &str,
    kind: &'static str,
    read: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(damaged(file, kind, "its parts do not agree")))
}

fn damaged(file: &str, kind: &'static str, cause: impl ToString) -> Error {
    Error::Damaged {
        file: file.to_owned(),
        kind,
        cause: cause.to_string(),
    }
}
