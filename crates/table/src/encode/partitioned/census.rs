//! What only every row can tell: the levels, the classes, and how many rows each partition has to use.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::reading::{Field, Reading};
use super::repeats::Repeats;
use crate::column::{Labels, Spellings};
use crate::encode::design::Values;
use crate::{Error, Table, limits};

/// The census of one or more partitions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Census {
    pub(super) partitions: Vec<Counted>,

    /// By each categorical predictor's position.
    pub(super) levels: BTreeMap<usize, Tally>,
    pub(super) classes: Tally,
    pub(super) folds: Tally,
    /// The name of each key, which only a backtest's forecasts need.
    pub(super) entities: HashMap<u64, String>,
    /// For each doubtful column.
    pub(super) repeats: Vec<Repeats>,
    /// How many rows each column's gaps would cost.
    pub(super) gaps: BTreeMap<String, usize>,
    /// Whether a number is missing from a row that is used.
    pub(super) has_missing: bool,
}

/// One partition's usable rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Counted {
    pub index: usize,
    pub rows: usize,
    /// All its rows.
    pub read: usize,
    pub fingerprint: u64,
}

/// A column's spellings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// Each one's rows, and whether any of them is used.
    spellings: BTreeMap<String, (usize, bool)>,
    /// Whether a row that is used has none.
    pub has_gap: bool,
}

impl Tally {
    fn of(labels: &Labels, rows: &[usize]) -> Self {
        let mut counts = vec![(0, false); labels.levels.len()];
        labels
            .codes
            .iter()
            .flatten()
            .for_each(|&code| counts[code as usize].0 += 1);
        rows.iter()
            .filter_map(|&row| labels.codes[row])
            .for_each(|code| counts[code as usize].1 = true);
        Self {
            spellings: labels.levels.iter().cloned().zip(counts).collect(),
            has_gap: rows.iter().any(|&row| labels.codes[row].is_none()),
        }
    }

    fn add(&mut self, other: Self) {
        for (spelling, (rows, is_used)) in other.spellings {
            let own = self.spellings.entry(spelling).or_default();
            *own = (own.0 + rows, own.1 || is_used);
        }
        self.has_gap |= other.has_gap;
    }

    /// The sorted levels that are used.
    pub fn levels(&self, spellings: Spellings) -> Vec<String> {
        let mut labels = Labels::of_tally(
            self.spellings
                .iter()
                .map(|(text, (rows, _))| (text.as_str(), *rows)),
            spellings,
        );
        let used: Vec<usize> = self
            .spellings
            .values()
            .enumerate()
            .filter(|(_, (_, is_used))| *is_used)
            .map(|(at, _)| at)
            .collect();
        labels.keep_levels_of(&used);
        labels.levels
    }
}

fn is_counted(field: &Field) -> bool {
    !field.is_clean
}

impl Reading {
    /// The columns that a census reads.
    pub fn census_columns(&self) -> Vec<String> {
        [self.columns(is_counted), self.doubtful.clone()].concat()
    }

    /// The census of the partition at `index`.
    ///
    /// # Errors
    /// If it lacks a column, or a cell does not fit its column.
    pub fn census(&self, table: Table, index: usize) -> Result<Census, Error> {
        let (origin, cells) = table.into_held()?;
        let read = self.read(&origin, &cells, is_counted)?;
        let rows = &read.rows;
        let mut levels = BTreeMap::new();
        let mut has_missing = false;
        for (position, variable) in &read.predictors {
            match &variable.values {
                Values::Labels(labels) => drop(levels.insert(*position, Tally::of(labels, rows))),
                Values::Numbers(values) => {
                    has_missing |= rows.iter().any(|&row| values[row].is_nan())
                }
                Values::Lent(_) | Values::Deferred(_) => {
                    unreachable!("a partition's cells are held")
                }
            }
        }
        let classes = match read.target.as_ref().map(|target| &target.values) {
            Some(Values::Labels(labels)) => Tally::of(labels, rows),
            _ => Tally::default(),
        };
        let gaps = read.gaps.iter().filter(|gaps| !gaps.rows.is_empty());
        Ok(Census {
            partitions: vec![Counted {
                index,
                rows: rows.len(),
                read: origin.nrows(),
                fingerprint: read.fingerprint(),
            }],
            repeats: self
                .doubtful
                .iter()
                .map(|name| {
                    Ok(Repeats::of(
                        &cells[origin.require(name, "as the other partitions have")?],
                    ))
                })
                .collect::<Result<_, Error>>()?,
            levels,
            classes,
            folds: read
                .folds
                .as_ref()
                .map(|labels| Tally::of(labels, rows))
                .unwrap_or_default(),
            entities: read
                .side
                .entity_names(&origin)
                .filter(|_| self.keeps_unlabelled)
                .map(|(_, names)| names)
                .unwrap_or_default(),
            gaps: gaps
                .map(|gaps| (origin.name(gaps.column).to_owned(), gaps.rows.len()))
                .collect(),
            has_missing,
        })
    }

    /// The census of some partitions and then some `later` ones, of the table that has this `name`.
    ///
    /// # Errors
    /// [`Error::TooManyLevels`].
    pub fn merge(&self, name: &str, mut census: Census, later: Census) -> Result<Census, Error> {
        census.partitions.extend(later.partitions);
        census
            .repeats
            .iter_mut()
            .zip(&later.repeats)
            .for_each(|(own, more)| own.add(more));
        for (position, tally) in later.levels {
            let own = census.levels.entry(position).or_default();
            own.add(tally);
            // The merging stops here, before the levels fill a machine.
            check_levels(
                name,
                &self.predictors[position].name,
                own.spellings.len(),
                limits::LEVELS,
            )?;
        }
        census.classes.add(later.classes);
        census.folds.add(later.folds);
        census.entities.extend(later.entities);
        later
            .gaps
            .into_iter()
            .for_each(|(column, rows)| *census.gaps.entry(column).or_default() += rows);
        census.has_missing |= later.has_missing;
        Ok(census)
    }
}

pub(super) fn check_levels(
    file: &str,
    column: &str,
    levels: usize,
    limit: usize,
) -> Result<(), Error> {
    if levels <= limit {
        return Ok(());
    }
    Err(Error::TooManyLevels {
        file: file.to_owned(),
        column: column.to_owned(),
        levels,
        limit,
        remedy: "check the column, or leave it out with ⟨drop⟩",
    })
}
