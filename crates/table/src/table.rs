//! A file's cells, before any column has a role.

use std::borrow::Cow;
use std::path::Path;

use crate::column::{Cells, Column};
use crate::origin::Origin;
use crate::read::{self, Body};
use crate::{Error, Format};

/// The named columns of a file.
#[derive(Debug)]
pub struct Table {
    pub(crate) origin: Origin,
    pub(crate) cells: Vec<Cells>,
    /// A text file's rows, kept because parsing loses how a number was written.
    pub(crate) body: Option<Body>,
}

impl Table {
    /// Reads delimited text, Parquet or an xlsx workbook, told apart by their content. `-` is standard input.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, empty, ragged or past a limit, or repeats a column name.
    pub fn read(path: &Path, format: &Format) -> Result<Self, Error> {
        read::table(path, format)
    }

    /// The number of rows, without the header and blank rows.
    pub fn nrows(&self) -> usize {
        self.origin.lines.len()
    }

    /// The columns' names, trimmed. An unnamed first column is called `(column 1)`, and so on.
    pub fn names(&self) -> &[String] {
        &self.origin.names.all
    }

    /// A column as the file spells it, trimmed, so that an identifier such as `000123` stays whole.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`] or [`Error::UnsupportedType`].
    pub fn text(&self, column: &str) -> Result<Vec<String>, Error> {
        let index = self.origin.require(column, "to carry through")?;
        let cells = match (&self.cells[index], &self.body) {
            (Cells::Numbers(_), Some(body)) => Cow::Owned(body.column_as_text(index)?),
            (cells, _) => Cow::Borrowed(cells),
        };
        let column = Column::new(&self.origin, index, cells)?;
        Ok((0..self.nrows()).map(|row| column.show(row)).collect())
    }
}
