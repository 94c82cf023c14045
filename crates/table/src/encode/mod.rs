//! From a table and its columns' roles to a dataset.

mod assign;
mod complete;
mod design;
mod early_rows;
mod entities;
mod extremes;
mod features;
mod keys;
mod matching;
mod numbering;
pub mod partitioned;
mod period;
mod rows;
mod screening;
mod side;
mod sides_of_new_rows;
mod subjects;

mod target;
mod training;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use risk::{CrossSections, Dataset, LentMatrix, Schema};
use serde::Serialize;

use crate::column::{Cells, Column, Spellings};
use crate::origin::{Lines, Origin};
use crate::read::Batches;
use crate::{Error, Missing, RowNumbers};
use design::{Values, Variable};
use rows::StreamedRows;

/// The last level of a categorical predictor that has missing values, where their rows are kept.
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
    /// The line or row that each row of `data` came from. Those of a file count from 1, and those in memory from 0.
    pub source_rows: RowNumbers,
    /// The row numbers and subjects that [`Roles::finds_identifiers`](crate::Roles::finds_identifiers) took from the predictors.
    pub identifiers: Vec<String>,
    /// The entities' column, if [`Roles::finds_identifiers`](crate::Roles::finds_identifiers) made it a categorical predictor.
    pub kept_entity: Option<String>,
    /// The rows of `data` that [have no target yet](crate::Roles::history), ascending. Their response is a placeholder.
    pub unlabelled: Vec<usize>,
    lines: Lines,
    missing: Missing,
    masks_extremes: bool,
    weights: Option<(String, side::Weighting)>,
    time: Option<(String, side::Clock)>,
    /// Its column's name, and the name of each key.
    entity: Option<(String, HashMap<u64, String>)>,
    /// The column that groups the rows, whether it was named or found.
    group: Option<String>,
    /// The position among the notes of any on the rows that were left out.
    place_of_gaps_note: usize,
}

/// The rows of a table that a model can forecast.
#[derive(Clone, Debug)]
pub struct EncodedRows {
    /// Their predictors, unless there are no such rows.
    pub data: Option<Dataset<'static>>,
    /// Their positions among all the rows below the header, from 0.
    pub rows: RowNumbers,
    /// Sentences on missing values and unseen levels.
    pub notes: Vec<String>,
    /// The position of the one that only says that rows with gaps get a forecast.
    pub routine_note: Option<usize>,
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
        self.lines
            .locate(row)
            .map(|(file, number)| format!("{file}, {} {number}", self.lines.unit))
    }

    /// The column that orders the rows, whether it was named or found.
    pub fn time_column(&self) -> Option<&str> {
        self.time.as_ref().map(|(name, _)| name.as_str())
    }

    /// The column that names a panel's entities, whether it was named or found.
    pub fn entity_column(&self) -> Option<&str> {
        self.entity.as_ref().map(|(name, _)| name.as_str())
    }

    /// That column's name, and the name of each of `data`'s [entities](Dataset::entities).
    pub fn entity_names(&self) -> Option<&(String, HashMap<u64, String>)> {
        self.entity.as_ref()
    }

    /// Whether the times are dates, and not plain numbers.
    pub fn has_dates(&self) -> bool {
        self.time
            .as_ref()
            .is_some_and(|(_, clock)| !matches!(clock, side::Clock::Numbers))
    }

    /// One of `data`'s times as the number that it stands for. A date counts the days since 1970, on its own clock.
    pub fn time_as_number(&self, time: i64) -> Option<f64> {
        self.time.as_ref().map(|(_, clock)| clock.as_number(time))
    }

    /// Each of `data`'s times, this many seconds on; `None` unless they are dates.
    pub fn times_after(&self, seconds: u64) -> Option<Vec<i64>> {
        let span = i64::try_from(seconds)
            .unwrap_or(i64::MAX)
            .saturating_mul(1_000_000);
        Some(
            self.data
                .times()
                .filter(|_| self.has_dates())?
                .iter()
                .map(|time| time.saturating_add(span))
                .collect(),
        )
    }

    /// The most distinct times that follow one of `data`'s within a span of this many seconds; `None` unless they are dates.
    pub fn times_within(&self, seconds: u64) -> Option<usize> {
        let dates = CrossSections::new(self.data.times()?);
        let following = |(&date, end): (&u32, i64)| dates.date_at(end) - date as usize;
        dates
            .of_row()
            .iter()
            .zip(self.times_after(seconds)?)
            .map(following)
            .max()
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
        Self {
            origin,
            cells: cells.map(Some).collect(),
        }
    }

    fn take(&mut self, index: usize) -> Option<Result<Column<'a>, Error>> {
        self.cells[index]
            .take()
            .map(|cells| Column::new(self.origin, index, cells))
    }

    /// A column's labels, which leaves it to be taken.
    fn labels(&self, index: usize) -> Result<Variable<'static>, Error> {
        let cells = self.cells[index]
            .as_deref()
            .expect("labels are read before any column is taken");
        let labels =
            Column::new(self.origin, index, Cow::Borrowed(cells))?.labels(Spellings::Merge);
        Ok(Variable {
            column: index,
            values: Values::Labels(labels),
        })
    }

    /// A column by name. One already taken, by a name that differs only in case, counts as absent.
    fn take_named(&mut self, name: &str, purpose: &str) -> Result<Column<'a>, Error> {
        let index = self.origin.require(name, purpose)?;
        self.take(index)
            .unwrap_or_else(|| Err(self.origin.unknown(name, purpose)))
    }
}

/// A table's usable rows, before they are laid out.
struct Usable<'a> {
    origin: &'a Origin,
    schema: Schema,
    predictors: Vec<Variable<'a>>,
    rows: &'a [usize],
}

impl Usable<'_> {
    /// The rows in memory or, given a file to go back to, streamed from it.
    fn dataset(
        self,
        batches: Option<Arc<Batches>>,
        y: Option<&[f64]>,
    ) -> Result<Dataset<'static>, Error> {
        if batches.is_some() {
            return self.streamed(batches, y, &[]);
        }
        if let Some(matrix) = self.in_place() {
            return Dataset::incomplete(self.schema, matrix, y)
                .map_err(|cause| rejected(self.origin, cause));
        }
        crate::limits::check_memory(
            &self.origin.file,
            8 * self.rows.len() * self.predictors.len(),
        )?;
        Dataset::coded(self.schema, design::matrix(self.predictors, self.rows), y)
            .map_err(|cause| rejected(self.origin, cause))
    }

    fn in_place(&self) -> Option<LentMatrix> {
        design::in_place(self.origin.lent.as_ref()?, &self.predictors, self.rows)
    }

    /// The rows and some empty ones, laid out a batch at a time.
    fn streamed(
        self,
        batches: Option<Arc<Batches>>,
        y: Option<&[f64]>,
        empty_rows: &[usize],
    ) -> Result<Dataset<'static>, Error> {
        let has_gap = |variable: &Variable<'_>| {
            !matches!(variable.values, Values::Labels(_))
                && variable
                    .gaps()
                    .rows
                    .iter()
                    .any(|row| self.rows.binary_search(row).is_ok())
        };
        let has_missing = !empty_rows.is_empty() || self.predictors.iter().any(has_gap);
        let source =
            StreamedRows::new(self.origin, batches, self.predictors, self.rows, empty_rows);
        Dataset::streamed_codes(self.schema, source, y, has_missing)
            .map_err(|cause| rejected(self.origin, cause))
    }
}

fn rejected(origin: &Origin, cause: risk::Error) -> Error {
    Error::Dataset {
        file: origin.file.clone(),
        cause: Box::new(cause),
    }
}

fn row_counts(origin: &Origin, rows: &[usize]) -> RowCounts {
    RowCounts {
        read: origin.nrows(),
        used: rows.len(),
        dropped: origin.nrows() - rows.len(),
    }
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
