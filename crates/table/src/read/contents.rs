//! What every reader finds, and the checks that make it a table.

use std::sync::Arc;

use rayon::prelude::*;

use super::declared::Declared;
use super::{Batches, Body, Want, second_table};
use crate::column::{Cells, Deferred, marks_shown};
use crate::origin::{Lines, Names, Origin};
use crate::spelling::{Mark, Marks};
use crate::{Error, Format, RowNumbers, Table};

/// The way back to a table's cells, since parsing loses how a number was written.
#[derive(Debug)]
pub(crate) enum Rest {
    Nothing,
    Text(Body),
    Typed(Batches),
    /// The columns that follow this many of a lent matrix.
    Beside(usize, Box<Rest>),
    /// Some columns have been left in the file.
    Streamed(Arc<Batches>),
}

/// What a reader finds.
pub(super) struct Contents {
    pub(super) header: Vec<String>,
    pub(super) cells: Vec<Cells>,
    pub(super) lines: RowNumbers,
    pub(super) empty_lines: Vec<usize>,
    /// In a text file, the decimal mark that plain numbers were taken to have.
    pub(super) mark: Option<Mark>,
    pub(super) rest: Rest,
    pub(super) notes: Vec<String>,
    /// Each file of a folder, with its number of rows.
    pub(super) parts: Vec<(String, usize)>,
}

impl Rest {
    fn is_duration(&self, column: usize) -> bool {
        let declared = match self {
            Self::Nothing | Self::Text(_) => None,
            Self::Typed(batches) => batches.declared(column),
            Self::Streamed(batches) => batches.declared(column),
            Self::Beside(lent, rest) => return column >= *lent && rest.is_duration(column - lent),
        };
        matches!(declared, Some(Declared::Duration { .. }))
    }

    /// The wanted columns of a table of this many rows, read again; none if there is no way back.
    pub(crate) fn fetch(
        &self,
        file: &str,
        rows: usize,
        wants: &[Want],
    ) -> Result<Vec<Option<Cells>>, Error> {
        match self {
            Self::Text(body) if wants.iter().any(|&want| want != Want::Nothing) => {
                Ok(body.scan(wants)?.columns)
            }
            Self::Nothing | Self::Text(_) => Ok(vec![None; wants.len()]),
            Self::Typed(batches) => batches.fetch(file, rows, wants),
            Self::Streamed(batches) => batches.fetch(file, rows, wants),
            Self::Beside(lent, rest) => {
                let mut cells = vec![None; *lent];
                cells.extend(rest.fetch(file, rows, &wants[*lent..])?);
                Ok(cells)
            }
        }
    }
}

impl Contents {
    pub(super) fn new(
        header: Vec<String>,
        cells: Vec<Cells>,
        lines: RowNumbers,
        rest: Rest,
    ) -> Self {
        Self {
            header,
            cells,
            lines,
            empty_lines: Vec::new(),
            mark: None,
            rest,
            notes: Vec::new(),
            parts: Vec::new(),
        }
    }

    pub(super) fn held(
        file: &str,
        batches: Batches,
        header: Vec<String>,
        rows: usize,
    ) -> Result<Self, Error> {
        let cells = batches
            .fetch(file, rows, &vec![Want::Numbers; header.len()])?
            .into_iter()
            .flatten()
            .collect();
        Ok(Self::new(
            header,
            cells,
            (1..rows + 1).into(),
            Rest::Typed(batches),
        ))
    }

    pub(super) fn streamed(
        file: &str,
        batches: Batches,
        header: Vec<String>,
        wants: &[Want],
    ) -> Result<Self, Error> {
        let survey = batches.survey(file, wants)?;
        let rest = Rest::Streamed(Arc::new(batches));
        Ok(Self {
            empty_lines: survey.empty_lines,
            ..Self::new(header, survey.cells, survey.lines, rest)
        })
    }

    pub(super) fn into_table(mut self, file: String, format: &Format) -> Result<Table, Error> {
        if self.lines.is_empty() || self.header.is_empty() {
            return Err(Error::Empty { file });
        }
        let decimal = format.decimal.map(decimal_mark).transpose()?;
        let names = Names::new(&file, &self.header)?;
        let marks = self.settle_marks(&file, decimal)?;
        let is_untyped = self.mark.is_some() || matches!(self.rest, Rest::Nothing);
        let unit = if self.mark.is_some() { "line" } else { "row" };
        let origin = Origin {
            empty_rows: self.lines.counts_below(&self.empty_lines),
            lines: Lines {
                file: file.clone(),
                unit,
                numbers: self.lines,
                parts: self.parts,
                first: 1,
            },
            file,
            names,
            decimal,
            marks,
            dates: format.dates,
            durations: (0..self.header.len())
                .filter(|&column| self.rest.is_duration(column))
                .collect(),
            index: Vec::new(),
            keys: Vec::new(),
            lent: None,
            notes: self.notes,
        };
        if is_untyped {
            let wants = second_table::wants(&origin, &self.cells);
            replace_cells(
                &mut self.cells,
                self.rest.fetch(&origin.file, origin.nrows(), &wants)?,
            );
            second_table::refuse(&origin, &self.cells)?;
        }
        Ok(Table {
            origin,
            cells: self.cells,
            rest: self.rest,
        })
    }

    /// Finds which decimal marks the file uses.
    fn settle_marks(&mut self, file: &str, named: Option<Mark>) -> Result<Marks, Error> {
        let mut marks = self.marks_in_text();
        let Some(mark) = self.mark else {
            return Ok(marks);
        };
        let shows_other = if mark == Mark::Point {
            marks.comma
        } else {
            marks.point
        };
        if shows_other && named.is_none() {
            // What passed for a plain 1.234 may after all be over a thousand.
            let want = |cells: &Cells| {
                if cells.is_parsed() {
                    Want::Spelling
                } else {
                    Want::Nothing
                }
            };
            let spelled = self.rest.fetch(
                file,
                self.lines.len(),
                &self.cells.iter().map(want).collect::<Vec<_>>(),
            )?;
            replace_cells(&mut self.cells, spelled);
            return Ok(self.marks_in_text());
        }
        let has_fraction = |cells: &Cells| match cells {
            Cells::Numbers(values) => values.iter().any(|value| value.fract().abs() > 0.0),
            Cells::Deferred(Deferred::Numbers { has_fraction, .. }) => *has_fraction,
            _ => false,
        };
        let assumed = if mark == Mark::Point {
            &mut marks.point
        } else {
            &mut marks.comma
        };
        *assumed = *assumed || self.cells.iter().any(has_fraction);
        Ok(marks)
    }

    fn marks_in_text(&self) -> Marks {
        marks_shown(self.cells.par_iter().filter_map(Cells::as_text))
    }
}

fn replace_cells(columns: &mut [Cells], fetched: Vec<Option<Cells>>) {
    for (cells, fetched) in columns.iter_mut().zip(fetched) {
        if let Some(fetched) = fetched {
            *cells = fetched;
        }
    }
}

pub(super) fn decimal_mark(mark: char) -> Result<Mark, Error> {
    match mark {
        '.' => Ok(Mark::Point),
        ',' => Ok(Mark::Comma),
        _ => Err(Error::InvalidOption {
            option: "⟨decimal⟩",
            value: mark.into(),
            remedy: "give `.` or `,`".into(),
        }),
    }
}
