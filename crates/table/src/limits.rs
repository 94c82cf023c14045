//! Sizes past which a file is refused, each checked before the memory is asked for.

use crate::Error;

pub(crate) struct Limit {
    pub(crate) most: usize,
    what: &'static str,
    remedy: &'static str,
}

const GIB: usize = 1 << 30;

pub(crate) const FILE_BYTES: Limit = Limit {
    most: GIB.saturating_mul(32),
    what: "bytes",
    remedy: "take a sample of it, or save it as Parquet",
};
pub(crate) const STREAM_BYTES: Limit = Limit {
    most: GIB.saturating_mul(4),
    what: "bytes from a pipe",
    remedy: "save it to a file first",
};
pub(crate) const WORKBOOK_BYTES: Limit = Limit {
    most: GIB,
    what: "bytes once unpacked",
    remedy: "save the sheet as CSV or Parquet",
};
const STRAY_CELLS: &str =
    "clear any stray cell far from the table, or save the sheet as CSV or Parquet";
pub(crate) const SHEET_CELLS: Limit = Limit {
    most: 100_000_000,
    what: "cells in a sheet's rectangle",
    remedy: STRAY_CELLS,
};
pub(crate) const EMPTY_SHEET_CELLS: Limit = Limit {
    most: 30_000_000,
    what: "empty cells in a sheet's rectangle",
    remedy: STRAY_CELLS,
};
pub(crate) const COLUMNS: Limit = Limit {
    most: 1_000_000,
    what: "columns",
    remedy: "keep fewer, or check ⟨separator⟩",
};
pub(crate) const ROWS: Limit = Limit {
    most: 200_000_000,
    what: "rows",
    remedy: "take a sample of them",
};
pub(crate) const CELLS: Limit = Limit {
    most: 2_000_000_000,
    what: "cells",
    remedy: "take a sample of the rows, or keep fewer columns",
};

/// A longer cell is nearly always a quotation that was never closed.
pub(crate) const CELL_BYTES: usize = 1 << 20;
/// Each level's name is held in the schema, and saved with the model.
pub(crate) const LEVELS: usize = 1_000_000;
/// A forecast has a probability for each class on each row.
pub(crate) const CLASSES: usize = 1_000;

impl Limit {
    pub(crate) fn check(&self, file: &str, size: usize) -> Result<(), Error> {
        if size <= self.most {
            return Ok(());
        }
        Err(Error::TooLarge {
            file: file.to_owned(),
            what: self.what,
            limit: self.most,
            remedy: self.remedy,
        })
    }
}

/// An allocation that fails would end the process, so a large one is asked about first.
pub(crate) fn check_memory(file: &str, bytes: usize) -> Result<(), Error> {
    risk::authoring::kernels::check_memory(bytes / 8).map_err(|_| Error::Dataset {
        file: file.to_owned(),
        cause: Box::new(risk::Error::OutOfMemory { bytes }),
    })
}

pub(crate) fn check_shape(file: &str, rows: usize, columns: usize) -> Result<(), Error> {
    COLUMNS.check(file, columns)?;
    ROWS.check(file, rows)?;
    CELLS.check(file, rows.saturating_mul(columns))
}
