//! A file's cells, before any column has a role.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::column::{Cells, Column, Deferred};
use crate::origin::Origin;
use crate::read::{self, Batches, Rest, Want};
use crate::{Error, Format};

/// The named columns of a file.
#[derive(Debug)]
pub struct Table {
    pub(crate) origin: Origin,
    pub(crate) cells: Vec<Cells>,
    pub(crate) rest: Rest,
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
    pub fn text(&self, column: &str) -> Result<impl Iterator<Item = String> + use<'_>, Error> {
        let index = self.origin.require(column, "to carry through")?;
        let is_parsed = matches!(self.cells[index], Cells::Numbers(_) | Cells::Deferred(_));
        let spelled = is_parsed.then(|| self.rest.spelled(&self.origin.file, self.nrows(), self.cells.len(), &[index]));
        let spelled = spelled.transpose()?.and_then(|mut columns| columns.pop());
        let column = Column::new(&self.origin, index, spelled.map_or(Cow::Borrowed(&self.cells[index]), Cow::Owned))?;
        Ok((0..self.nrows()).map(move |row| column.show(row)))
    }

    /// The cells of each column that was left in the file and is `needed`.
    pub(crate) fn fetched(&self, needed: impl Fn(usize, &Deferred) -> bool) -> Result<Vec<Option<Cells>>, Error> {
        let Rest::File(batches) = &self.rest else { return Ok(vec![None; self.cells.len()]) };
        let want = |(column, cells): (usize, &Cells)| match cells {
            Cells::Deferred(own @ Deferred::Words) if needed(column, own) => Want::Text,
            Cells::Deferred(own) if needed(column, own) => Want::Numbers,
            _ => Want::Nothing,
        };
        batches.fetch(&self.origin.file, self.nrows(), &self.cells.iter().enumerate().map(want).collect::<Vec<_>>())
    }

    /// Its parts, with the `needed` columns fetched and any text of the file freed.
    pub(crate) fn into_parts(self, needed: impl Fn(usize, &Deferred) -> bool) -> Result<(Origin, Vec<Cells>), Error> {
        let fetched = self.fetched(needed)?;
        let cells = self.cells.into_iter().zip(fetched).map(|(own, fetched)| fetched.unwrap_or(own)).collect();
        Ok((self.origin, cells))
    }

    pub(crate) fn batches(&self) -> Option<Arc<Batches>> {
        if let Rest::File(batches) = &self.rest { Some(Arc::clone(batches)) } else { None }
    }
}
