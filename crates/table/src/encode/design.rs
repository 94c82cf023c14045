//! Variables written into a matrix of codes, which has one column for each.

use std::borrow::Cow;

use rayon::prelude::*;
use risk::{LentMatrix, Matrix};

use super::MISSING_LEVEL;
use super::complete::Gaps;
use crate::Error;
use crate::column::{Column, Content, Labels, LentColumn, first_infinite};

/// A column of the table that has been given its meaning.
#[derive(Debug)]
pub(super) struct Variable<'a> {
    pub(super) column: usize,
    pub(super) values: Values<'a>,
}

#[derive(Debug)]
pub(super) enum Values<'a> {
    Numbers(Cow<'a, [f64]>),
    Labels(Labels),
    Lent(LentColumn),
    /// Numbers that are still in the file, and the rows that have none.
    Deferred(Vec<usize>),
}

impl<'a> Values<'a> {
    pub(super) fn numbers(
        column: Column<'a>,
        content: Content,
        remedy: &'static str,
    ) -> Result<Self, Error> {
        if let Some(lent) = column.as_lent() {
            return Ok(Self::Lent(lent.clone()));
        }
        match column.deferred_gaps() {
            Some(gaps) => Ok(Self::Deferred(gaps.to_vec())),
            None => column
                .into_extended_numbers(content, remedy)
                .map(Self::Numbers),
        }
    }

    /// Makes its infinite values missing, and gives the first row that had one.
    pub(super) fn clear_infinite(&mut self) -> Option<(usize, f64)> {
        let Self::Numbers(values) = self else {
            return None;
        };
        let row = first_infinite(values)?;
        let first = values[row];
        values
            .to_mut()
            .iter_mut()
            .filter(|value| value.is_infinite())
            .for_each(|value| *value = f64::NAN);
        Some((row, first))
    }

    /// Writes the value or level of each of these ascending rows. A row without a level has the first.
    pub(super) fn write(&self, rows: &[usize], codes: &mut [f64]) {
        match self {
            Self::Deferred(_) => unreachable!("a batch of the file stands in for it"),
            Self::Lent(column) => column.write(rows, codes),
            Self::Numbers(values) if values.len() == rows.len() => codes.copy_from_slice(values),
            Self::Numbers(values) => codes
                .iter_mut()
                .zip(rows)
                .for_each(|(code, &row)| *code = values[row]),
            Self::Labels(labels) => codes
                .iter_mut()
                .zip(rows)
                .for_each(|(code, &row)| *code = labels.codes[row].map_or(0.0, f64::from)),
        }
    }

    /// What stands for an empty cell.
    pub(super) fn missing_code(&self) -> f64 {
        match self {
            Self::Labels(labels) => labels
                .levels
                .iter()
                .position(|level| level == MISSING_LEVEL)
                .unwrap_or(0) as f64,
            _ => f64::NAN,
        }
    }
}

impl Variable<'_> {
    pub(super) fn into_owned(self) -> Variable<'static> {
        let values = match self.values {
            Values::Numbers(values) => Values::Numbers(values.into_owned().into()),
            Values::Labels(labels) => Values::Labels(labels),
            Values::Lent(column) => Values::Lent(column),
            Values::Deferred(gaps) => Values::Deferred(gaps),
        };
        Variable {
            column: self.column,
            values,
        }
    }

    pub(super) fn gaps(&self) -> Gaps {
        match &self.values {
            Values::Numbers(values) => Gaps::in_numbers(self.column, values),
            Values::Labels(labels) => Gaps::in_options(self.column, &labels.codes),
            Values::Lent(LentColumn { gaps: rows, .. }) | Values::Deferred(rows) => Gaps {
                column: self.column,
                rows: rows.clone(),
            },
        }
    }
}

pub(super) fn gaps(variables: &[Variable]) -> Vec<Gaps> {
    variables.par_iter().map(Variable::gaps).collect()
}

/// The columns of the table's `lent` matrix, if the variables are just some consecutive ones, on all its rows.
pub(super) fn in_place(
    lent: &LentMatrix,
    variables: &[Variable],
    rows: &[usize],
) -> Option<LentMatrix> {
    let x = lent.view();
    let first = variables.first()?.column;
    let columns = first..first + variables.len();
    let is_unchanged = |(variable, column): (&Variable, usize)| {
        variable.column == column
            && match &variable.values {
                Values::Lent(_) => true,
                Values::Numbers(values) => {
                    let bits = |value: &f64| value.to_bits();
                    values.iter().map(bits).eq(x.col(column).iter().map(bits))
                }
                Values::Labels(_) | Values::Deferred(_) => false,
            }
    };
    // Where every column has been copied already, the copy is the quicker to fit.
    let saves_a_copy = variables
        .iter()
        .any(|variable| matches!(variable.values, Values::Lent(_)));
    let is_in_place = saves_a_copy
        && rows.len() == x.nrows()
        && columns.end <= x.ncols()
        && variables.iter().zip(columns.clone()).all(is_unchanged);
    is_in_place.then(|| lent.columns(columns))
}

/// The matrix's pages are first touched as each variable is freed, so the two are never both whole in memory.
pub(super) fn matrix(variables: Vec<Variable>, rows: &[usize]) -> Matrix {
    let mut matrix = Matrix::zeros(rows.len(), variables.len());
    let columns = matrix.values_mut().par_chunks_mut(rows.len().max(1));
    variables
        .into_par_iter()
        .zip(columns)
        .for_each(|(variable, codes)| variable.values.write(rows, codes));
    matrix
}
