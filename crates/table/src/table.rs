//! A table's cells, before any column has a role.

use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use rayon::prelude::*;
use risk::LentMatrix;

use crate::column::{Cells, Column, Deferred};
use crate::origin::Origin;
use crate::read::{self, Batches, Rest, Want};
use crate::{Error, Format};

/// The named columns of a file, or of some Arrow batches.
#[derive(Debug)]
pub struct Table {
    pub(crate) origin: Origin,
    pub(crate) cells: Vec<Cells>,
    pub(crate) rest: Rest,
}

/// What must be in memory of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    /// Its cells, unless they are plain numbers that can be streamed.
    Words,
    Values,
    /// Its cells as they are written, since `250.1` and `250.10` may be different levels.
    Spelling,
    /// The same, whatever their type.
    Verbatim,
}

impl Table {
    /// Reads delimited text, Parquet or an xlsx workbook, told apart by their content and unpacked from gzip or zip.
    /// A folder is read as the parts of one Parquet table, and `-` is standard input.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, empty, ragged or past a limit, or repeats a column name.
    pub fn read(path: &Path, format: &Format) -> Result<Self, Error> {
        read::from_path(path, format)
    }

    /// The rows of some Arrow batches, which messages will call `name`. Their types are believed, as a Parquet file's are.
    ///
    /// # Errors
    /// If there are no rows, the batches' schemas differ, or a column name is repeated.
    pub fn from_batches(
        name: &str,
        batches: Vec<RecordBatch>,
        format: &Format,
    ) -> Result<Self, Error> {
        read::from_batches(name, batches, format)
    }

    /// The columns of a matrix, with these `names`, and then any `others`. Predictors that are consecutive columns of the
    /// matrix, with no row left out, are never copied into the dataset.
    ///
    /// # Errors
    /// If there are no rows, the parts' shapes disagree, or a column name is repeated.
    pub fn from_matrix(
        name: &str,
        matrix: LentMatrix,
        names: Vec<String>,
        others: Option<RecordBatch>,
        format: &Format,
    ) -> Result<Self, Error> {
        read::from_matrix(name, matrix, names, others, format)
    }

    /// The number of rows below the header, those whose cells are all empty included.
    pub fn nrows(&self) -> usize {
        self.origin.nrows() + self.origin.empty_rows.len()
    }

    /// The columns' names, trimmed. An unnamed first column is called `(column 1)`, and so on.
    pub fn names(&self) -> &[String] {
        &self.origin.names.all
    }

    /// A list of names, with the pieces of any name that holds commas joined again.
    pub fn rejoin(&self, pieces: &[String]) -> Vec<String> {
        self.origin.rejoin(pieces)
    }

    /// A column as the file spells it, so that a key such as `000123` or a date in a time zone still joins.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`] or [`Error::UnsupportedType`].
    pub fn text(&self, column: &str) -> Result<impl Iterator<Item = String> + use<'_>, Error> {
        let index = self.origin.require(column, "to carry through")?;
        let mut needs = vec![Need::Nothing; self.cells.len()];
        needs[index] = Need::Verbatim;
        let spelled = self.fetch(&needs)?.swap_remove(index);
        let column = Column::new(&self.origin, index, self.cells[index].or_fetched(spelled))?;
        Ok(self
            .origin
            .with_empty_rows()
            .map(move |row| row.map(|row| column.show(row)).unwrap_or_default()))
    }

    /// For each column, the cells that had to be read again to meet its `need`.
    pub(crate) fn fetch(&self, needs: &[Need]) -> Result<Vec<Option<Cells>>, Error> {
        let want = |(need, cells): (&Need, &Cells)| match (need, cells) {
            (Need::Nothing, _) | (_, Cells::Lent(_)) => Want::Nothing,
            (Need::Verbatim, _) => Want::Spelling,
            (_, Cells::Deferred(Deferred::Words)) => Want::Text,
            (Need::Values, Cells::Deferred(_)) => Want::Numbers,
            (Need::Spelling, _) if cells.is_parsed() => Want::Spelling,
            _ => Want::Nothing,
        };
        let wants: Vec<Want> = needs.iter().zip(&self.cells).map(want).collect();
        let mut fetched = self
            .rest
            .fetch(&self.origin.file, self.origin.nrows(), &wants)?;
        let is_copied = |need: &Need| !matches!(need, Need::Nothing | Need::Words);
        let copies = fetched.iter_mut().zip(needs).zip(&self.cells);
        let copies: Vec<_> = copies
            .filter_map(|((fetched, need), cells)| match cells {
                Cells::Lent(column) if is_copied(need) => Some((fetched, column)),
                _ => None,
            })
            .collect();
        copies
            .into_par_iter()
            .for_each(|(fetched, column)| *fetched = Some(Cells::Numbers(column.to_vec())));
        Ok(fetched)
    }

    /// Its parts, with each column's `need` met and any text of the file freed.
    pub(crate) fn into_parts(self, needs: &[Need]) -> Result<(Origin, Vec<Cells>), Error> {
        let fetched = self.fetch(needs)?;
        let cells = self
            .cells
            .into_iter()
            .zip(fetched)
            .map(|(held, fetched)| fetched.unwrap_or(held))
            .collect();
        Ok((self.origin, cells))
    }

    pub(crate) fn batches(&self) -> Option<Arc<Batches>> {
        if let Rest::Streamed(batches) = &self.rest {
            Some(Arc::clone(batches))
        } else {
            None
        }
    }
}
