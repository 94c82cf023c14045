//! From a table and its columns' roles to a dataset.

mod assign;
mod complete;
mod design;
mod features;
mod matching;
mod period;
mod rows;
mod side;
mod target;
mod training;

use std::borrow::Cow;
use std::sync::Arc;

use risk::{Dataset, Schema};
use serde::Serialize;

use crate::column::{Cells, Column};
use crate::origin::Origin;
use crate::read::Batches;
use crate::{Error, Missing, RowNumbers, limits};
use design::Variable;
pub use rows::EncodedRows;

/// The last level of a categorical predictor that has missing values, under [`Missing::Impute`].
pub const MISSING_LEVEL: &str = "(missing)";

/// A dataset, and an account of how it was made from a file.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// The usable rows, in file order.
    pub data: Dataset<'static>,
    /// How many rows there were, and how many are left.
    pub rows: RowCounts,
    /// Sentences on whatever was left out or decided for the user.
    pub notes: Vec<String>,
    /// The line or row of the file, from 1, that each row of `data` came from.
    pub source_rows: RowNumbers,
    file: String,
    unit: &'static str,
    missing: Missing,
    weights: Option<(String, side::Weighting)>,
    time: Option<(String, side::Clock)>,
}

/// What became of a table's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RowCounts {
    /// Those in the file, without the header and blank rows.
    pub read: usize,
    /// Those in the dataset.
    pub used: usize,
    /// Those left out for a missing value.
    pub dropped: usize,
}

impl Encoded {
    /// Where a row of `data` came from, as in "shops.csv, line 12".
    pub fn locate(&self, row: usize) -> Option<String> {
        self.source_rows.get(row).map(|number| format!("{}, {} {number}", self.file, self.unit))
    }

    /// The column that orders the rows, whether it was named or found.
    pub fn time_column(&self) -> Option<&str> {
        self.time.as_ref().map(|(name, _)| name.as_str())
    }

    /// One of `data`'s times as the date or number that it stands for. The times themselves only keep the order.
    pub fn show_time(&self, time: i64) -> Option<String> {
        self.time.as_ref().map(|(_, clock)| clock.show(time))
    }
}

/// A table's columns, each to be taken once.
struct Unclaimed<'a> {
    origin: &'a Origin,
    cells: Vec<Option<Cow<'a, Cells>>>,
}

impl<'a> Unclaimed<'a> {
    fn new(origin: &'a Origin, cells: impl Iterator<Item = Cow<'a, Cells>>) -> Self {
        Self { origin, cells: cells.map(Some).collect() }
    }

    fn take(&mut self, index: usize) -> Option<Result<Column<'a>, Error>> {
        self.cells[index].take().map(|cells| Column::new(self.origin, index, cells))
    }

    /// A column by name. One already taken, by a name that differs only in case, counts as absent.
    fn take_named(&mut self, name: &str, purpose: &str) -> Result<Column<'a>, Error> {
        let index = self.origin.require(name, purpose)?;
        self.take(index).unwrap_or_else(|| Err(self.origin.unknown(name, purpose)))
    }
}

/// The data are streamed if there is a file to go back to, unless medians are needed, which take whole columns.
fn dataset(
    origin: &Origin,
    schema: Schema,
    (batches, predictors): (Option<Arc<Batches>>, Vec<Variable<'_>>),
    (rows, y): (&[usize], Option<Vec<f64>>),
    missing: Missing,
) -> Result<Dataset<'static>, Error> {
    let y = y.as_deref();
    if missing == Missing::Impute || batches.is_none() {
        limits::ENCODED_CELLS.check(&origin.file, schema.width().saturating_mul(rows.len()))?;
        schema.check_memory(rows.len()).map_err(|cause| rejected(origin, cause))?;
    }
    let data = match (missing, batches) {
        (Missing::Impute, _) => Dataset::incomplete(schema, design::matrix(predictors, rows), y),
        (_, None) => Dataset::from_schema(schema, design::matrix(predictors, rows), y),
        (_, batches) => Dataset::streamed(schema, EncodedRows::new(origin, batches, predictors, rows), y),
    };
    data.map_err(|cause| rejected(origin, cause))
}

fn rejected(origin: &Origin, cause: risk::Error) -> Error {
    Error::Dataset { file: origin.file.clone(), cause: Box::new(cause) }
}

fn row_counts(origin: &Origin, rows: &[usize]) -> RowCounts {
    RowCounts { read: origin.lines.len(), used: rows.len(), dropped: origin.lines.len() - rows.len() }
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
