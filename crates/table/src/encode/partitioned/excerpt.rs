//! Some rows of each partition, from which the columns' roles are decided. Their number does not grow with the table.

use serde::{Deserialize, Serialize};

use super::witnesses;
use crate::column::{Cells, Dates, Texts};
use crate::origin::Lines;
use crate::table::Need;
use crate::{Error, Format, Table};

/// An excerpt has about this many rows, or fewer if they would pass this many cells.
const ROWS: usize = 1 << 16;
const CELLS: usize = 1 << 21;
/// Rows are taken in runs, in which a row number still counts up and a date still has several entities.
const RUN: usize = 64;

/// Runs of rows from all over one or more partitions, and the rows that show what those could miss.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    names: Vec<String>,
    columns: Vec<Kept>,
    /// Each row's partition, among the `sources`, and its number there.
    places: Vec<(usize, usize)>,
    sources: Vec<String>,
    is_in_run: Vec<bool>,
    durations: Vec<usize>,
    index: Vec<usize>,
    /// The rows that it was taken from.
    pub(super) total: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Kept {
    Numbers(Vec<f64>),
    Dates(Dates),
    Text(Texts),
    Unsupported,
}

impl Kept {
    fn of(cells: &Cells, rows: &[usize]) -> Self {
        match cells {
            Cells::Numbers(values) => Self::Numbers(rows.iter().map(|&row| values[row]).collect()),
            Cells::Dates(Dates { micros, zone }) => Self::Dates(Dates {
                micros: rows.iter().map(|&row| micros[row]).collect(),
                zone: zone.clone(),
            }),
            Cells::Text(texts) => Self::Text(
                Texts::exactly(rows.iter().map(|&row| Some(texts.get(row)))).typed(texts.typing),
            ),
            Cells::Lent(_) | Cells::Deferred(_) | Cells::Unsupported(_) => Self::Unsupported,
        }
    }

    fn into_cells(self) -> Cells {
        match self {
            Self::Numbers(values) => Cells::Numbers(values),
            Self::Dates(dates) => Cells::Dates(dates),
            Self::Text(texts) => Cells::Text(texts),
            Self::Unsupported => Cells::Unsupported("values that are no numbers, text or dates"),
        }
    }
}

impl Excerpt {
    /// That of the partition at `index` among this many.
    ///
    /// # Errors
    /// If its cells cannot be read.
    pub fn of(table: Table, index: usize, partitions: usize) -> Result<Self, Error> {
        let (origin, cells) = table.into_held()?;
        let total = origin.nrows();
        let all_runs = (CELLS / cells.len()).clamp(ROWS / 16, ROWS) / RUN;
        let runs = (index + 1) * all_runs / partitions - index * all_runs / partitions;
        let in_runs: Vec<usize> = if runs * RUN >= total {
            (0..total).collect()
        } else {
            (0..runs)
                .flat_map(|run| (run * total / runs..).take(RUN))
                .collect()
        };
        let rows = with_witnesses(&cells, &in_runs);
        Ok(Self {
            columns: cells.iter().map(|cells| Kept::of(cells, &rows)).collect(),
            places: rows
                .iter()
                .map(|&row| (0, origin.lines.locate(row).map_or(0, |(_, number)| number)))
                .collect(),
            sources: vec![origin.file],
            is_in_run: rows
                .iter()
                .map(|row| in_runs.binary_search(row).is_ok())
                .collect(),
            names: origin.names.all,
            durations: origin.durations,
            index: origin.index,
            total,
        })
    }

    /// That of its partitions and then the `later` ones.
    ///
    /// # Errors
    /// [`Error::PartsDiffer`].
    pub fn merge(mut self, mut later: Self) -> Result<Self, Error> {
        let differ = |difference: String| Error::PartsDiffer {
            first: self.sources[0].clone(),
            second: later.sources[0].clone(),
            difference,
        };
        let absent = |own: &[String], other: &[String]| {
            own.iter().find(|name| !other.contains(name)).cloned()
        };
        if self.names != later.names
            && let Some(name) =
                absent(&self.names, &later.names).or_else(|| absent(&later.names, &self.names))
        {
            return Err(differ(format!("whether they have the column `{name}`")));
        }
        let mut cells = Vec::new();
        for (column, (name, own)) in self
            .names
            .iter()
            .zip(std::mem::take(&mut self.columns))
            .enumerate()
        {
            let place = if later.names[column] == *name {
                Some(column)
            } else {
                later.names.iter().position(|other| other == name)
            };
            let more = std::mem::replace(
                &mut later.columns[place.unwrap_or(column)],
                Kept::Unsupported,
            );
            let joined = join(own.into_cells(), more.into_cells());
            cells.push(joined.ok_or_else(|| differ(format!("the type of `{name}`")))?);
        }
        self.places.extend(
            later
                .places
                .iter()
                .map(|&(source, number)| (self.sources.len() + source, number)),
        );
        self.sources.extend(later.sources);
        self.is_in_run.extend(later.is_in_run);

        let in_runs: Vec<usize> = (0..self.places.len())
            .filter(|&row| self.is_in_run[row])
            .collect();
        let rows = with_witnesses(&cells, &in_runs);
        Ok(Self {
            columns: cells.iter().map(|cells| Kept::of(cells, &rows)).collect(),
            places: rows.iter().map(|&row| self.places[row]).collect(),
            is_in_run: rows.iter().map(|&row| self.is_in_run[row]).collect(),
            total: self.total + later.total,
            ..self
        })
    }

    pub(super) fn nrows(&self) -> usize {
        self.places.len()
    }

    /// Its rows as a table of this `name`, whose messages give each row's own partition and number.
    pub(super) fn to_table(&self, name: &str, format: &Format) -> Result<Table, Error> {
        let mut numbers = Vec::new();
        let mut parts = Vec::new();
        let mut before = 0;
        for of_source in self.places.chunk_by(|a, b| a.0 == b.0) {
            let (source, last) = of_source[of_source.len() - 1];
            numbers.extend(of_source.iter().map(|(_, number)| before + number));
            parts.push((self.sources[source].clone(), last + 1));
            before += last + 1;
        }
        let lines = Lines {
            file: name.to_owned(),
            unit: "row",
            numbers: numbers.into_iter().collect(),
            parts,
            first: 0,
        };
        let cells = self.columns.iter().cloned().map(Kept::into_cells).collect();
        let mut table = Table::of_cells(self.names.clone(), cells, lines, format)?;
        table.origin.durations.clone_from(&self.durations);
        table.origin.index.clone_from(&self.index);
        Ok(table)
    }
}

impl Table {
    /// Its parts, with every column's cells in memory.
    pub(super) fn into_held(self) -> Result<(crate::origin::Origin, Vec<Cells>), Error> {
        let needs = vec![Need::Values; self.cells.len()];
        self.into_parts(&needs)
    }
}

/// These rows and the witnesses of every column, ascending.
fn with_witnesses(cells: &[Cells], rows: &[usize]) -> Vec<usize> {
    let mut all = rows.to_vec();
    all.extend(
        cells
            .iter()
            .flat_map(|cells| witnesses::of_column(cells, rows)),
    );
    all.sort_unstable();
    all.dedup();
    all
}

/// A column that is empty throughout a partition may have lost its type there.
fn join(mut earlier: Cells, mut later: Cells) -> Option<Cells> {
    let blank = |cells: &Cells, like: &Cells| {
        let rows = match cells {
            Cells::Numbers(values) if values.iter().all(|value| value.is_nan()) => values.len(),
            Cells::Text(texts) if texts.iter().all(str::is_empty) => texts.iter().len(),
            _ => return None,
        };
        Some(like.clone().gather(std::iter::repeat_n(None, rows)))
    };
    if let Some(cells) = blank(&later, &earlier) {
        later = cells;
    } else if let Some(cells) = blank(&earlier, &later) {
        earlier = cells;
    }
    earlier.append(later).map(|()| earlier)
}
