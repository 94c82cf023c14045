//! A file too large to hold: one look through it, after which its numbers are read again whenever they are needed.
//!
//! Invariant: a column that is fetched has the cells that reading the whole file would have given it.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::declared::Declared;
use super::parquet::Parquet;
use super::record_batches::RecordBatches;
use super::text_batches::TextBatches;
use super::{Scan, Visitor, Want};
use crate::column::{Cells, Content, Deferred, text_content};
use crate::{Error, RowNumbers, limits};

/// The values kept from the top of a numeric column, which are enough to rule out nearly any column as dates.
const HEAD: usize = 1000;

#[derive(Debug)]
pub(crate) enum Batches {
    Parquet(Parquet),
    Text(TextBatches),
    Arrow(RecordBatches),
}

/// Every column, with plain numbers and words left in the file, and the rows' lines.
pub(super) struct Survey {
    pub(super) cells: Vec<Cells>,
    pub(super) lines: RowNumbers,
    pub(super) empty_lines: Vec<usize>,
}

/// What the batches so far have shown of a column.
enum Finding {
    Deferred(Deferred),
    /// It must be held, and read in this way.
    Held(Want),
    Unsupported(&'static str),
}

impl Batches {
    pub(crate) fn scan(
        &self,
        wants: &[Want],
        visit: &mut dyn FnMut(Scan) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.scan_adapting(&mut wants.to_vec(), &mut |scan, _| visit(scan))
    }

    pub(super) fn declared(&self, column: usize) -> Option<&Declared> {
        match self {
            Self::Parquet(parquet) => parquet.declared(column),
            Self::Text(_) => None,
            Self::Arrow(batches) => Some(&batches.declared[column]),
        }
    }

    fn scan_adapting(&self, wants: &mut [Want], visit: &mut Visitor<'_>) -> Result<(), Error> {
        match self {
            Self::Parquet(parquet) => parquet.scan(wants, visit),
            Self::Text(text) => text.scan(wants, visit),
            Self::Arrow(batches) => {
                batches.scan(wants, visit);
                Ok(())
            }
        }
    }

    pub(super) fn survey(&self, file: &str, wants: &[Want]) -> Result<Survey, Error> {
        let mut findings = Vec::new();
        let mut lines = RowNumbers::default();
        let mut empty_lines = Vec::new();
        self.scan_adapting(&mut wants.to_vec(), &mut |scan, wants| {
            if lines.is_empty() {
                findings = scan.columns.iter().map(Finding::begin).collect();
            }
            if !scan.lines.is_empty() {
                findings
                    .par_iter_mut()
                    .zip(scan.columns)
                    .zip(wants)
                    .for_each(|((finding, cells), want): ((&mut Finding, _), _)| {
                        finding.update(cells, lines.len());
                        *want = if finding.is_numbers() {
                            Want::Numbers
                        } else {
                            Want::Nothing
                        };
                    });
            }
            lines.extend(scan.lines);
            empty_lines.extend(scan.empty_lines);
            if lines.len() > limits::ROWS.most {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        limits::ROWS.check(file, lines.len())?;
        let want = |finding: &Finding| {
            if let Finding::Held(want) = finding {
                *want
            } else {
                Want::Nothing
            }
        };
        let held = self.fetch(
            file,
            lines.len(),
            &findings.iter().map(want).collect::<Vec<_>>(),
        )?;
        let settle = |(finding, held)| match finding {
            Finding::Deferred(deferred) => Some(Cells::Deferred(deferred)),
            Finding::Held(_) => held,
            Finding::Unsupported(kind) => Some(Cells::Unsupported(kind)),
        };
        let cells: Option<Vec<Cells>> = findings.into_iter().zip(held).map(settle).collect();
        Ok(Survey {
            cells: cells.ok_or_else(|| Error::Changed {
                file: file.to_owned(),
            })?,
            lines,
            empty_lines,
        })
    }

    /// All the cells of each wanted column, in one pass.
    pub(crate) fn fetch(
        &self,
        file: &str,
        rows: usize,
        wants: &[Want],
    ) -> Result<Vec<Option<Cells>>, Error> {
        let wanted: Vec<usize> = (0..wants.len())
            .filter(|&column| wants[column] != Want::Nothing)
            .collect();
        let mut cells: Vec<Option<Cells>> = vec![None; wants.len()];
        if wanted.is_empty() {
            return Ok(cells);
        }
        limits::check_shape(file, rows, wanted.len())?;
        limits::check_memory(file, 8 * rows * wanted.len())?;
        let mut seen = 0;
        let mut is_whole = true;
        self.scan(wants, &mut |Scan {
                                   columns: mut batch,
                                   lines,
                                   ..
                               }| {
            for &column in &wanted {
                is_whole &= match (batch[column].take(), &mut cells[column]) {
                    (None, _) => false,
                    (Some(next), Some(earlier)) => earlier.append(next).is_some(),
                    (Some(next), first) => {
                        if let Cells::Numbers(values) = first.insert(next) {
                            values.reserve_exact(rows.saturating_sub(values.len()));
                        }
                        true
                    }
                };
            }
            seen += lines.len();
            if is_whole {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if is_whole && seen == rows {
            Ok(cells)
        } else {
            Err(Error::Changed {
                file: file.to_owned(),
            })
        }
    }
}

impl Finding {
    fn begin(first: &Option<Cells>) -> Self {
        match first {
            Some(Cells::Numbers(values)) => {
                let head = values[..values.len().min(HEAD)].to_vec();
                Self::Deferred(Deferred::Numbers {
                    head,
                    gaps: Vec::new(),
                    has_fraction: false,
                })
            }
            Some(Cells::Text(texts)) if text_content(texts) == Content::Words => {
                Self::Deferred(Deferred::Words)
            }
            Some(Cells::Unsupported(kind)) => Self::Unsupported(kind),
            _ => Self::Held(Want::Text),
        }
    }

    /// Whether it has been plain numbers so far. Only then can later batches change the finding.
    fn is_numbers(&self) -> bool {
        matches!(
            self,
            Self::Deferred(Deferred::Numbers { .. }) | Self::Held(Want::Numbers)
        )
    }

    fn update(&mut self, batch: Option<Cells>, first_row: usize) {
        match (&mut *self, batch) {
            (
                Self::Deferred(Deferred::Numbers {
                    gaps, has_fraction, ..
                }),
                Some(Cells::Numbers(values)),
            ) => {
                *has_fraction =
                    *has_fraction || values.iter().any(|value| value.fract().abs() > 0.0);
                // Not stopping early lets the common, clean case vectorise.
                if values
                    .iter()
                    .fold(false, |found, value| found | !value.is_finite())
                {
                    gaps.extend(
                        (first_row..)
                            .zip(&values)
                            .filter(|(_, value)| value.is_nan())
                            .map(|(row, _)| row),
                    );
                    if values.iter().any(|value| value.is_infinite()) {
                        *self = Self::Held(Want::Numbers);
                    }
                }
            }
            (Self::Held(Want::Numbers), Some(Cells::Numbers(_))) => {}
            (Self::Deferred(Deferred::Numbers { .. }) | Self::Held(Want::Numbers), _) => {
                *self = Self::Held(Want::Text)
            }
            _ => {}
        }
    }
}
