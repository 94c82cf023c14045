//! The two layouts of the same predictors.
//!
//! As *indicators*, a categorical term is a 0/1 column for each level after the first. As *codes* it is one column that
//! holds each row's level, so its cost follows the rows and not rows × levels. Other terms are the same in both.

use std::ops::Range;

use core_linalg::{MatRef, Matrix, Sample};

use super::{Kind, Schema};
use crate::Error;

impl Schema {
    /// The number of columns when each categorical term is one code a row.
    pub fn coded_width(&self) -> usize {
        self.coded_bounds[self.terms().len()]
    }

    /// The coded columns of the term at this position.
    pub fn coded_columns_of(&self, term: usize) -> Range<usize> {
        self.coded_bounds[term]..self.coded_bounds[term + 1]
    }

    /// Whether any term is categorical. If none is, codes and indicators are the same matrix.
    pub fn has_levels(&self) -> bool {
        self.terms().iter().any(|term| term.levels().is_some())
    }

    /// The indicators of some coded rows.
    pub fn indicators(&self, codes: MatRef<'_, f64>) -> Matrix {
        let rows = Sample::new(codes, None, None);
        let mut x = Matrix::zeros(codes.nrows(), self.width());
        for (index, term) in self.terms().iter().enumerate() {
            let columns = self.columns_of(index);
            let coded = self.coded_columns_of(index);
            if term.levels().is_none() {
                columns
                    .zip(coded)
                    .for_each(|(j, source)| rows.read_column(source, x.column_mut(j)));
                continue;
            }
            for (row, &code) in codes
                .col(coded.start)
                .iter()
                .enumerate()
                .filter(|(_, code)| **code >= 1.0)
            {
                x[(row, columns.start + code as usize - 1)] = 1.0;
            }
        }
        x
    }

    /// The codes of some rows of indicators. Of a term's columns, the last that is over ½ gives the level.
    pub fn codes(&self, x: MatRef<'_, f64>) -> Matrix {
        let rows = Sample::new(x, None, None);
        Matrix::fill_columns(x.nrows(), self.coded_width(), |j, codes| {
            let term = self.coded_bounds.partition_point(|&start| start <= j) - 1;
            let columns = self.columns_of(term);
            if self.terms()[term].levels().is_none() {
                return rows.read_column(columns.start + j - self.coded_bounds[term], codes);
            }
            for (level, column) in (1..).zip(columns) {
                let members = codes
                    .iter_mut()
                    .zip(x.col(column).iter())
                    .filter(|(_, value)| **value > 0.5);
                members.for_each(|(code, _)| *code = f64::from(level));
            }
        })
    }

    /// Checks that the codes of `other` can be read as this schema's.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn check_codes_match(&self, other: &Self) -> Result<(), Error> {
        Error::check_shape("columns", self.width(), other.width())?;
        Error::check_shape("columns of codes", self.coded_width(), other.coded_width())?;
        let counts = |schema: &Self| -> Vec<_> {
            schema
                .terms()
                .iter()
                .map(|term| term.levels().map(<[_]>::len))
                .collect()
        };
        if !self.has_levels() || counts(self) == counts(other) {
            Ok(())
        } else {
            Err(Error::parameter(
                "the data's terms",
                "of other kinds",
                "those that the model was fitted to",
            ))
        }
    }

    /// The same terms with each categorical one as a single column of numbers.
    pub(crate) fn as_coded(&self) -> Self {
        let mut terms = self.terms().to_vec();
        terms
            .iter_mut()
            .filter(|term| term.levels().is_some())
            .for_each(|term| term.kind = Kind::Numeric);
        self.with_terms(terms)
    }

    /// Checks that each categorical term's column names one of its levels in every row.
    pub(super) fn check_levels(&self, codes: MatRef<'_, f64>) -> Result<(), Error> {
        for (index, term) in self.terms().iter().enumerate() {
            let Some(levels) = term.levels() else {
                continue;
            };
            let column = codes.col(self.coded_columns_of(index).start);
            let is_level =
                |code: &f64| code.fract() == 0.0 && (0.0..levels.len() as f64).contains(code);
            if let Some(row) = column.iter().position(|code| !is_level(code)) {
                let requirement = "it must be the index of a level";
                return Err(Error::InvalidValue {
                    row,
                    column: term.name.clone(),
                    value: column[row],
                    requirement,
                });
            }
        }
        Ok(())
    }
}
