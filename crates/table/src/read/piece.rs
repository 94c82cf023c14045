//! A folder of Parquet parts, cut into pieces that a worker can hold.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::declared::Declared;
use super::folder::{Key, list_parts};
use super::input::Input;
use super::parquet::open_parts;
use super::parquet_part::{Part, Place};
use super::{Contents, Rest, Want};
use crate::origin::{Lines, Names, Origin};
use crate::{Error, Format, Table};

/// These take 128 MB, and a pass over them about three times that.
const MOST_CELLS: usize = 1 << 24;

/// Some consecutive rows of one Parquet file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    file: String,
    keys: Vec<Key>,
    rows: Range<usize>,
    file_rows: usize,
}

impl Piece {
    /// The pieces of a folder, in the order in which [`Table::read`] takes its rows. Only footers are read.
    ///
    /// # Errors
    /// As that function.
    pub fn list(folder: &Path) -> Result<Vec<Self>, Error> {
        let (parts, header) = open_parts(&folder.display().to_string(), list_parts(folder)?.parts)?;
        let cut = |part: &Part| {
            let count = (part.rows * header.len())
                .div_ceil(MOST_CELLS)
                .min(part.rows);
            let key = |(name, place): &(String, Place)| match place {
                Place::Key(value) => Some((name.clone(), value.clone())),
                Place::Stored { .. } => None,
            };
            let piece = |at: usize| Self {
                file: part.input.name.clone(),
                keys: part.columns.iter().filter_map(key).collect(),
                rows: at * part.rows / count..(at + 1) * part.rows / count,
                file_rows: part.rows,
            };
            (0..count).map(piece).collect::<Vec<_>>()
        };
        Ok(parts.iter().flat_map(cut).collect())
    }

    /// Its rows, with only these `columns` if any are named.
    ///
    /// # Errors
    /// As [`Table::read`].
    pub fn read(&self, columns: Option<&[String]>, format: &Format) -> Result<Table, Error> {
        let file = self.file.clone();
        let part = Part::open(Input::open(Path::new(&file))?, self.keys.clone())?;
        if part.rows != self.file_rows {
            return Err(Error::Changed { file });
        }
        let header: Vec<String> = part.columns.iter().map(|(name, _)| name.clone()).collect();
        let names = Names::new(&file, &header)?;
        let mut wants = vec![
            if columns.is_some() {
                Want::Nothing
            } else {
                Want::Numbers
            };
            header.len()
        ];
        for column in columns
            .into_iter()
            .flatten()
            .filter_map(|name| names.find(name))
        {
            wants[column] = Want::Numbers;
        }
        let read: Vec<usize> = (0..header.len())
            .filter(|&column| wants[column] != Want::Nothing)
            .collect();
        let contents = Contents::new(
            read.iter()
                .map(|&column| names.all[column].clone())
                .collect(),
            part.read(self.rows.clone(), &wants)?
                .into_iter()
                .flatten()
                .collect(),
            (self.rows.start + 1..self.rows.end + 1).into(),
            Rest::Beside(read.len(), Box::new(Rest::Nothing)),
        );
        let table = contents.into_table(file, format)?;
        let is_duration = |column: usize| {
            matches!(
                &part.columns[column].1,
                Place::Stored {
                    declared: Declared::Duration { .. },
                    ..
                }
            )
        };
        let durations = (0..read.len())
            .filter(|&at| is_duration(read[at]))
            .collect();
        Ok(Table {
            origin: Origin {
                durations,
                ..table.origin
            },
            ..table
        })
    }
}

impl Table {
    /// Typed cells that were read elsewhere.
    pub(crate) fn of_cells(
        header: Vec<String>,
        cells: Vec<crate::column::Cells>,
        lines: Lines,
        format: &Format,
    ) -> Result<Self, Error> {
        let rest = Rest::Beside(cells.len(), Box::new(Rest::Nothing));
        let mut table = Contents::new(header, cells, lines.numbers.clone(), rest)
            .into_table(lines.file.clone(), format)?;
        table.origin.lines = lines;
        Ok(table)
    }
}
