//! A Parquet table of one file or many, whose parts must agree in their columns.

use std::collections::HashMap;

use rayon::prelude::*;

use super::declared::Declared;
use super::folder::Key;
use super::input::Input;
use super::parquet_part::{Part, Place};
use super::{Scan, Visitor, Want};
use crate::error::excerpt;
use crate::{Error, limits};

pub(super) const MAGIC: &[u8] = b"PAR1";
/// A page often holds 131,072 numbers, and is unpacked again for each batch that touches it.
const BATCH_ROWS: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Parquet {
    parts: Vec<Part>,
    pub(super) header: Vec<String>,
    pub(super) rows: usize,
    batch_rows: usize,
}

impl Parquet {
    /// Reads the footers. A table whose cells would pass `memory` bytes is scanned in batches.
    pub(super) fn open(
        file: &str,
        inputs: Vec<(Input, Vec<Key>)>,
        memory: usize,
    ) -> Result<Self, Error> {
        let (parts, header) = open_parts(file, inputs)?;
        let rows = parts
            .iter()
            .fold(0_usize, |sum, part| sum.saturating_add(part.rows));
        limits::ROWS.check(file, rows)?;
        let is_large = rows.saturating_mul(8 * header.len()) > memory;
        // A batch of eight columns then fills the memory allowed, and a tiny allowance still makes headway. A large allowance gives
        // an eighth of itself to longer batches, which unpack fewer pages twice.
        let batch_rows = if is_large {
            (memory / 64)
                .clamp(64, BATCH_ROWS)
                .max(memory / 64 / header.len().max(1))
                .min(rows)
        } else {
            rows
        };
        limits::check_shape(file, batch_rows, header.len())?;
        Ok(Self {
            parts,
            header,
            rows,
            batch_rows,
        })
    }

    pub(super) fn is_batched(&self) -> bool {
        self.batch_rows < self.rows
    }

    pub(super) fn declared(&self, column: usize) -> Option<&Declared> {
        match &self.parts[0].columns[column].1 {
            Place::Stored { declared, .. } => Some(declared),
            Place::Key(_) => None,
        }
    }

    /// Each part's name and number of rows.
    pub(super) fn part_sizes(&self) -> Vec<(String, usize)> {
        self.parts
            .iter()
            .map(|part| (part.input.name.clone(), part.rows))
            .collect()
    }

    pub(super) fn scan(&self, wants: &mut [Want], visit: &mut Visitor<'_>) -> Result<(), Error> {
        let mut next_line = 1;
        for part in &self.parts {
            for first in (0..part.rows).step_by(self.batch_rows) {
                risk::authoring::kernels::checkpoint();
                let rows = first..part.rows.min(first + self.batch_rows);
                let lines = (next_line..next_line + rows.len()).collect();
                next_line += rows.len();
                if visit(
                    Scan {
                        columns: part.read(rows, wants)?,
                        lines,
                        empty_lines: Vec::new(),
                    },
                    wants,
                )
                .is_break()
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// The parts that have rows, and their columns' names.
pub(super) fn open_parts(
    file: &str,
    inputs: Vec<(Input, Vec<Key>)>,
) -> Result<(Vec<Part>, Vec<String>), Error> {
    let parts: Vec<_> = inputs
        .into_par_iter()
        .map(|(input, keys)| Part::open(input, keys))
        .collect();
    let mut parts: Vec<Part> = parts.into_iter().collect::<Result<_, _>>()?;
    parts.retain(|part| part.rows > 0);
    let first = parts.first().filter(|part| !part.columns.is_empty());
    let first = first.ok_or_else(|| Error::Empty {
        file: file.to_owned(),
    })?;
    let header: Vec<String> = first.columns.iter().map(|(name, _)| name.clone()).collect();
    align(&mut parts, &header)?;
    Ok((parts, header))
}

/// Puts every part's columns in one order, and gives a column of nulls the kind that it has in the other parts.
fn align(parts: &mut [Part], header: &[String]) -> Result<(), Error> {
    let first_name = parts[0].input.name.clone();
    let differ = |first: &str, part: &Part, column: &str, how: &str| Error::PartsDiffer {
        first: first.to_owned(),
        second: part.input.name.clone(),
        difference: format!("{how} `{}`", excerpt(column)),
    };
    let order: HashMap<&String, usize> = header.iter().zip(0..).collect();
    for part in &mut parts[1..] {
        part.columns
            .sort_by_key(|(name, _)| order.get(name).copied().unwrap_or(usize::MAX));
        let name_at = |at: usize| part.columns.get(at).map(|(name, _)| name);
        if let Some(at) =
            (0..header.len().max(part.columns.len())).find(|&at| name_at(at) != header.get(at))
        {
            let column = header.get(at).or(name_at(at)).map_or("", String::as_str);
            return Err(differ(
                &first_name,
                part,
                column,
                "whether they have the column",
            ));
        }
    }
    for (column, name) in header.iter().enumerate() {
        let typed = parts.iter().find_map(|part| match &part.columns[column].1 {
            Place::Stored { declared, .. } if *declared != Declared::Null => {
                Some((part.input.name.clone(), declared.clone()))
            }
            _ => None,
        });
        let Some((source, common)) = typed else {
            continue;
        };
        for part in parts.iter_mut() {
            match &mut part.columns[column].1 {
                Place::Stored {
                    declared: declared @ Declared::Null,
                    ..
                } => *declared = common.clone(),
                Place::Stored { declared, .. } if declared.is_like(&common) => {}
                _ => return Err(differ(&source, part, name, "the type of")),
            }
        }
    }
    Ok(())
}
