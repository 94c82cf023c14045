//! Encoding any one partition as a part of the whole table.

use std::collections::BTreeMap;
use std::sync::Arc;

use risk::parts::{Label, Part};
use risk::{Dataset, Matrix, Schema};
use serde::{Deserialize, Serialize};

use super::census::Counted;
use super::reading::{Field, Read, Reading};
use crate::column::{Labels, LevelIndex};
use crate::encode::design::{Values, Variable};
use crate::encode::side::Weighting;
use crate::encode::{MISSING_LEVEL, pick, rejected};
use crate::origin::{Lines, Origin};
use crate::{Error, Table};

/// All that a worker must know of the whole table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    /// How the columns are read.
    pub reading: Reading,
    schema: Arc<Schema>,
    folds: Vec<String>,
    /// By each partition's index. One without usable rows is left out.
    partitions: BTreeMap<usize, Start>,
}

/// Where a partition starts among the usable rows and among them all, and its fingerprint. A tuple keeps the message short.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Start(usize, usize, u64);

/// A partition, encoded.
#[derive(Debug)]
pub struct EncodedPart {
    /// Its usable rows. Relative weights are as the table gives them, since their mean is not known here.
    pub part: Part,
    /// Where they are.
    pub places: Places,
}

/// Where a partition's usable rows came from.
#[derive(Debug)]
pub struct Places {
    lines: Lines,
    /// The first one's position among the table's usable rows.
    pub first: usize,
    /// The number of the table's rows, usable or not, in earlier partitions.
    pub earlier_rows: usize,
    /// Each one's position in the partition.
    pub rows: Vec<usize>,
}

impl Places {
    /// Where the row at this position among the table's usable ones is, if it is one of these.
    pub fn locate(&self, position: usize) -> Option<String> {
        let (file, number) = self.lines.locate(position.checked_sub(self.first)?)?;
        Some(format!("{file}, {} {number}", self.lines.unit))
    }
}

impl Layout {
    pub(super) fn new(
        reading: Reading,
        schema: Arc<Schema>,
        folds: Vec<String>,
        counted: &[Counted],
    ) -> Self {
        let mut partitions = BTreeMap::new();
        let mut used = 0;
        let mut read = 0;
        for counted in counted {
            if counted.rows > 0 {
                partitions.insert(counted.index, Start(used, read, counted.fingerprint));
            }
            used += counted.rows;
            read += counted.read;
        }
        Self {
            reading,
            schema,
            folds,
            partitions,
        }
    }

    /// The partitions that have some of the first `count` usable rows, ascending.
    pub fn partitions(&self, count: usize) -> Vec<usize> {
        self.partitions
            .iter()
            .filter(|(_, Start(first, ..))| *first < count)
            .map(|(&index, _)| index)
            .collect()
    }

    /// The position of each of those partitions' first usable row.
    pub fn starts(&self) -> Vec<usize> {
        self.partitions
            .values()
            .map(|&Start(first, ..)| first)
            .collect()
    }

    /// Whether the rows have weights that are not counts.
    pub fn has_relative_weights(&self) -> bool {
        matches!(self.reading.weights, Some((_, Weighting::Relative)))
    }

    /// The columns that a partition must have, with or without its predictors.
    pub fn columns(&self, has_predictors: bool) -> Vec<String> {
        self.reading
            .columns(|field| self.reads(field, has_predictors))
    }

    /// A predictor whose gaps cost rows is read even when it is not wanted.
    fn reads(&self, field: &Field, has_predictors: bool) -> bool {
        has_predictors || !(field.is_clean || self.reading.missing.keeps_rows())
    }

    /// Encodes the one of the [partitions](Layout::partitions) at `index`.
    ///
    /// # Errors
    /// [`Error::Unsteady`] if its rows are not those of the census.
    pub fn partition(
        &self,
        table: Table,
        index: usize,
        has_predictors: bool,
    ) -> Result<EncodedPart, Error> {
        let (origin, cells) = table.into_held()?;
        let read = self
            .reading
            .read(&origin, &cells, |field| self.reads(field, has_predictors))?;
        let known = self
            .partitions
            .get(&index)
            .filter(|Start(.., fingerprint)| *fingerprint == read.fingerprint());
        let &Start(first, earlier_rows, _) = known.ok_or_else(|| unsteady(&origin))?;
        let places = Places {
            lines: origin.lines.pick(&read.rows),
            first,
            earlier_rows,
            rows: read.rows.clone(),
        };
        // Passes number the partitions among those that have rows.
        let place = self.partitions.range(..index).count();
        Ok(EncodedPart {
            part: self.part(&origin, read, has_predictors, place, first)?,
            places,
        })
    }

    pub(super) fn example(&self, excerpt: Table) -> Result<Part, Error> {
        let (origin, cells) = excerpt.into_held()?;
        self.part(
            &origin,
            self.reading.read(&origin, &cells, |_| true)?,
            true,
            0,
            0,
        )
    }

    fn part(
        &self,
        origin: &Origin,
        mut read: Read<'_>,
        has_predictors: bool,
        index: usize,
        first: usize,
    ) -> Result<Part, Error> {
        let rows = std::mem::take(&mut read.rows);
        let is_labelled: Vec<bool> = rows
            .iter()
            .map(|row| read.unlabelled.binary_search(row).is_err())
            .collect();
        let mut y = None;
        if let Some(mut target) = read.target {
            adopt(origin, &mut target, self.schema.classes(), &rows)?;
            let values = y.insert(vec![0.0; rows.len()]);
            target.values.write(&rows, values);
            values
                .iter_mut()
                .filter(|value| value.is_nan())
                .for_each(|value| *value = 0.0);
        }
        let mut schema = Arc::clone(&self.schema);
        if !has_predictors {
            schema = Arc::new(schema.select_terms(&[]));
            read.predictors.clear();
        }
        for (position, variable) in &mut read.predictors {
            adopt(
                origin,
                variable,
                schema.terms()[*position].levels().unwrap_or_default(),
                &rows,
            )?;
        }
        let codes = matrix(&read.predictors, &rows);
        let dataset = || {
            let mut data =
                Dataset::coded((*schema).clone(), codes, y.as_deref())?.within(&schema)?;
            if let Some(weights) = read.side.weights() {
                data = data.standing_for(&schema, &pick(weights, &rows));
            }
            if let Some((_, keys)) = read.side.entities() {
                data = data.with_entities(&pick(keys, &rows))?;
            }
            read.side.attach_times(data, &rows)
        };
        let data = dataset().map_err(|cause| rejected(origin, cause))?;

        let mut keys = Vec::new();
        for (tie, of_row) in self.reading.ties.iter().zip(&read.ties) {
            let own = rows
                .iter()
                .zip(first as u64..)
                .map(|(&row, position)| of_row[row].unwrap_or(position));
            keys.push((tie.label.clone(), own.collect()));
        }
        if let Some(mut labels) = read.folds {
            recode(&mut labels, &self.folds, &rows).ok_or_else(|| unsteady(origin))?;
            keys.push((
                Label::Fold,
                rows.iter()
                    .map(|&row| labels.codes[row].map_or(0, u64::from))
                    .collect(),
            ));
        }
        Ok(Part {
            keys,
            is_labelled,
            ..Part::new(data, index, first)
        })
    }
}

/// Every pass makes it again, so a whole column is copied without first being zeroed.
fn matrix(predictors: &[(usize, Variable<'_>)], rows: &[usize]) -> Matrix {
    let mut codes = Vec::with_capacity(rows.len() * predictors.len());
    for (_, variable) in predictors {
        match &variable.values {
            Values::Numbers(values) if values.len() == rows.len() => {
                codes.extend_from_slice(values)
            }
            values => {
                let first = codes.len();
                codes.resize(first + rows.len(), 0.0);
                values.write(rows, &mut codes[first..]);
            }
        }
    }
    Matrix::from_values(rows.len(), predictors.len(), codes)
}

/// Codes a variable's labels, if it has any, by the table's `levels`.
fn adopt(
    origin: &Origin,
    variable: &mut Variable<'_>,
    levels: &[String],
    rows: &[usize],
) -> Result<(), Error> {
    match &mut variable.values {
        Values::Labels(labels) => recode(labels, levels, rows).ok_or_else(|| unsteady(origin)),
        _ => Ok(()),
    }
}

/// It fails if one of these `rows` has a level that is not among the `levels`.
fn recode(labels: &mut Labels, levels: &[String], rows: &[usize]) -> Option<()> {
    labels.keep_levels_of(rows);
    let known = LevelIndex::new(levels);
    let find = |level: &str| known.find(level).map(|code| code as u32);
    let adopted: Vec<u32> = labels
        .levels
        .iter()
        .map(|level| find(level))
        .collect::<Option<_>>()?;
    let missing = find(MISSING_LEVEL);
    labels
        .codes
        .iter_mut()
        .for_each(|code| *code = code.map(|code| adopted[code as usize]).or(missing));
    Some(())
}

fn unsteady(origin: &Origin) -> Error {
    Error::Unsteady {
        file: origin.file.clone(),
    }
}
