//! Variables written into the design matrix.

use std::borrow::Cow;

use rayon::prelude::*;
use risk::Matrix;

use super::complete::Gaps;
use crate::Error;
use crate::column::{Column, Content, Labels};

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
    /// Numbers that are still in the file, and the rows that have none.
    Deferred(Vec<usize>),
}

impl<'a> Values<'a> {
    pub(super) fn numbers(column: Column<'a>, content: Content, remedy: &'static str) -> Result<Self, Error> {
        match column.deferred_gaps() {
            Some(gaps) => Ok(Self::Deferred(gaps.to_vec())),
            None => column.into_numbers(content, remedy).map(Self::Numbers),
        }
    }
}

impl Variable<'_> {
    pub(super) fn into_owned(self) -> Variable<'static> {
        let values = match self.values {
            Values::Numbers(values) => Values::Numbers(values.into_owned().into()),
            Values::Labels(labels) => Values::Labels(labels),
            Values::Deferred(gaps) => Values::Deferred(gaps),
        };
        Variable { column: self.column, values }
    }

    pub(super) fn gaps(&self) -> Gaps {
        match &self.values {
            Values::Numbers(values) => Gaps::in_numbers(self.column, values),
            Values::Labels(labels) => Gaps::in_options(self.column, &labels.codes),
            Values::Deferred(rows) => Gaps { column: self.column, rows: rows.clone() },
        }
    }

    pub(super) fn width(&self) -> usize {
        match &self.values {
            Values::Numbers(_) | Values::Deferred(_) => 1,
            Values::Labels(labels) => labels.levels.len().saturating_sub(1),
        }
    }

    /// Fills its zeroed columns. A row without a level stays at the baseline.
    pub(super) fn write(&self, rows: &[usize], columns: &mut [f64]) {
        match &self.values {
            Values::Deferred(_) => unreachable!("a batch of the file stands in for it"),
            Values::Numbers(values) if values.len() == rows.len() => columns.copy_from_slice(values),
            Values::Numbers(values) => columns.iter_mut().zip(rows).for_each(|(cell, &row)| *cell = values[row]),
            Values::Labels(labels) => {
                for (position, &row) in rows.iter().enumerate() {
                    if let Some(level @ 1..) = labels.codes[row] {
                        columns[(level as usize - 1) * rows.len() + position] = 1.0;
                    }
                }
            }
        }
    }
}

pub(super) fn gaps(variables: &[Variable]) -> Vec<Gaps> {
    variables.par_iter().map(Variable::gaps).collect()
}

/// The matrix's pages are first touched as each variable is freed, so the two are never both whole in memory.
pub(super) fn matrix(variables: Vec<Variable>, rows: &[usize]) -> Matrix {
    let width: usize = variables.iter().map(Variable::width).sum();
    let mut matrix = Matrix::zeros(rows.len(), width);
    let shares = share_out(&mut matrix, &variables);
    variables.into_par_iter().zip(shares).for_each(|(variable, columns)| variable.write(rows, columns));
    matrix
}

/// Each variable's columns of the matrix.
pub(super) fn share_out<'m>(matrix: &'m mut Matrix, variables: &[Variable]) -> Vec<&'m mut [f64]> {
    let (rows, mut rest) = (matrix.nrows(), matrix.values_mut());
    variables.iter().filter_map(|variable| rest.split_off_mut(..variable.width() * rows)).collect()
}
