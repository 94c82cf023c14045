//! What the columns of a dataset mean: names, kinds, which move together, and the response's classes.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use core_linalg::{
    Failure, MAX_SQUARE_SIDE, MatRef, Matrix, Rows, Sample, Subspace, first_non_finite,
};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::schema_table;
use crate::Error;

/// What a term's columns hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// One column of numbers.
    Numeric,
    /// One column that takes only two values, so that its powers add nothing.
    TwoValued,
    /// A 0/1 column for each level after the first, which is the baseline.
    Categorical {
        /// Every level, the baseline first.
        levels: Vec<String>,
    },
    /// Columns that enter or leave a model together, such as a categorical term's products.
    Group {
        /// The columns' names.
        columns: Vec<String>,
    },
}

/// One or more adjacent columns that stand for one variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    /// The variable's name.
    pub name: String,
    /// What its columns hold.
    pub kind: Kind,
}

impl Term {
    /// One column of numbers.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Numeric,
        }
    }

    /// A 0/1 column for each level after the first.
    pub fn categorical(
        name: impl Into<String>,
        levels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Categorical {
                levels: levels.into_iter().map(Into::into).collect(),
            },
        }
    }

    /// Its levels, if it is categorical.
    pub fn levels(&self) -> Option<&[String]> {
        if let Kind::Categorical { levels } = &self.kind {
            Some(levels)
        } else {
            None
        }
    }

    fn column_names(&self) -> Vec<String> {
        match &self.kind {
            Kind::Numeric | Kind::TwoValued => vec![self.name.clone()],
            Kind::Categorical { levels } => levels
                .iter()
                .skip(1)
                .map(|level| format!("{}={level}", self.name))
                .collect(),
            Kind::Group { columns } => columns.clone(),
        }
    }
}

/// The terms of a dataset or model, and its response. Its clones share their memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    stored: Arc<Stored>,
    columns: Arc<Vec<String>>,
    /// Where each term starts, and then the width.
    bounds: Arc<Vec<usize>>,
    /// The same among the [codes](Schema::codes).
    pub(super) coded_bounds: Arc<Vec<usize>>,
}

/// The part of a schema that is saved. The rest follows from it, so the two cannot disagree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stored {
    terms: Vec<Term>,
    response: String,
    classes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    durations: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fences: Vec<Fence>,
    #[serde(default, skip_serializing_if = "SideColumns::is_empty")]
    sides: SideColumns,
}

/// The names of the columns that gave the training rows their weights and times, so that new rows can be read alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SideColumns {
    /// The column of relative weights.
    pub weights: Option<String>,
    /// The column of times.
    pub time: Option<String>,
    /// Whether each time was cut down to its day.
    pub counts_days: bool,
}

impl SideColumns {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The range outside which a term's value is taken for a slip or a code, and counts as missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fence {
    /// The term's name.
    pub term: String,
    /// The least value that is believed.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

// Neither end is ever NaN, which JSON cannot hold.
impl Eq for Fence {}

impl From<Stored> for Schema {
    fn from(stored: Stored) -> Self {
        let mut columns = Vec::new();
        let mut bounds = vec![0];
        let mut coded_bounds = vec![0];
        let mut coded_width = 0;
        for term in &stored.terms {
            let names = term.column_names();
            coded_width += if term.levels().is_some() {
                1
            } else {
                names.len()
            };
            columns.extend(names);
            bounds.push(columns.len());
            coded_bounds.push(coded_width);
        }
        Self {
            stored: stored.into(),
            columns: columns.into(),
            bounds: bounds.into(),
            coded_bounds: coded_bounds.into(),
        }
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match schema_table::position(self) {
            Some(position) => position.serialize(to),
            None => self.stored.serialize(to),
        }
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !schema_table::is_lent() {
            return Stored::deserialize(from).map(Self::from);
        }
        schema_table::at(usize::deserialize(from)?)
            .ok_or_else(|| serde::de::Error::custom("a schema is not in the file"))
    }
}

impl Schema {
    /// These terms, and a numeric response called `y`.
    pub fn new(terms: Vec<Term>) -> Self {
        Stored {
            terms,
            response: "y".to_owned(),
            classes: Vec::new(),
            durations: Vec::new(),
            fences: Vec::new(),
            sides: SideColumns::default(),
        }
        .into()
    }

    /// The same response with other terms.
    pub fn with_terms(&self, terms: Vec<Term>) -> Self {
        Stored {
            terms,
            response: self.stored.response.clone(),
            classes: self.stored.classes.clone(),
            durations: self.stored.durations.clone(),
            fences: self.stored.fences.clone(),
            sides: self.stored.sides.clone(),
        }
        .into()
    }

    /// Records where the rows' weights and times came from.
    pub fn with_side_columns(mut self, sides: SideColumns) -> Self {
        Arc::make_mut(&mut self.stored).sides = sides;
        self
    }

    /// Where the rows' weights and times came from.
    pub fn side_columns(&self) -> &SideColumns {
        &self.stored.sides
    }

    /// The positions of all the terms but these.
    pub fn terms_besides(&self, terms: &[usize]) -> Vec<usize> {
        (0..self.terms().len())
            .filter(|term| !terms.contains(term))
            .collect()
    }

    /// The places among the [codes](Schema::codes) of the terms that are one column of numbers.
    pub(crate) fn numeric_codes(&self) -> Vec<usize> {
        let terms = (0..self.terms().len()).filter(|&term| self.terms()[term].levels().is_none());
        terms.flat_map(|term| self.coded_columns_of(term)).collect()
    }

    /// Names the response.
    pub fn with_response_name(mut self, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.stored).response = name.into();
        self
    }

    /// Declares the response to be an index into these classes; none makes it a number.
    pub fn with_classes(mut self, classes: Vec<String>) -> Self {
        Arc::make_mut(&mut self.stored).classes = classes;
        self
    }

    /// Records that the terms with these names are lengths of time, in days.
    pub fn with_durations(mut self, terms: Vec<String>) -> Self {
        Arc::make_mut(&mut self.stored).durations = terms;
        self
    }

    /// The names of the terms that are lengths of time, in days. The unit of any other term is unknown.
    pub fn durations(&self) -> &[String] {
        &self.stored.durations
    }

    /// Records the ranges that a table's reader must hold some terms to.
    pub fn with_fences(mut self, fences: Vec<Fence>) -> Self {
        Arc::make_mut(&mut self.stored).fences = fences;
        self
    }

    /// The ranges of the terms whose training values included some far outside them.
    pub fn fences(&self) -> &[Fence] {
        &self.stored.fences
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The columns' names, such as `age` or `famhist=Present`.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The terms, in column order.
    pub fn terms(&self) -> &[Term] {
        &self.stored.terms
    }

    /// The columns of the term at this position.
    pub fn columns_of(&self, term: usize) -> Range<usize> {
        self.bounds[term]..self.bounds[term + 1]
    }

    /// The response's name.
    pub fn response(&self) -> &str {
        &self.stored.response
    }

    /// The response's classes, in order; empty when it is a number. Of two, the later is the positive one.
    pub fn classes(&self) -> &[String] {
        &self.stored.classes
    }

    /// The position of the term with this name.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`].
    pub fn term(&self, name: &str) -> Result<usize, Error> {
        let names = || self.terms().iter().map(|term| term.name.as_str());
        names()
            .position(|known| known == name)
            .ok_or_else(|| Error::unknown_column(name, names()))
    }

    /// The positions of the terms with these names. A name that holds commas may be given in pieces.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`].
    pub fn terms_named(&self, names: &[String]) -> Result<Vec<usize>, Error> {
        let known: HashSet<&str> = self.terms().iter().map(|term| term.name.as_str()).collect();
        crate::rejoin_names(names, |name| known.contains(name))
            .iter()
            .map(|name| self.term(name))
            .collect()
    }

    /// The columns of the named terms, ascending.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`].
    pub fn columns_named(&self, names: &[String]) -> Result<Vec<usize>, Error> {
        let mut columns = self.columns_of_all(&self.terms_named(names)?);
        columns.sort_unstable();
        columns.dedup();
        Ok(columns)
    }

    /// The columns of the terms at these positions, in that order.
    pub fn columns_of_all(&self, terms: &[usize]) -> Vec<usize> {
        terms
            .iter()
            .flat_map(|&term| self.columns_of(term))
            .collect()
    }

    /// The same response with the terms at these positions.
    pub fn select_terms(&self, terms: &[usize]) -> Self {
        self.with_terms(
            terms
                .iter()
                .map(|&term| self.terms()[term].clone())
                .collect(),
        )
    }

    /// A copy of those columns of `x`.
    pub fn project(&self, terms: &[usize], x: MatRef<'_, f64>) -> Matrix {
        Sample::new(x, None, None).columns(&self.columns_of_all(terms))
    }

    /// Checks that `x` has this schema's columns and only finite values.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::NonFinite`].
    pub fn check(&self, x: MatRef<'_, f64>) -> Result<(), Error> {
        self.check_cells(x, false)
    }

    /// As [`Schema::check`], but NaN may mark a missing value.
    ///
    /// # Errors
    /// [`Error::Shape`] or [`Error::NonFinite`].
    pub fn check_allowing_missing(&self, x: MatRef<'_, f64>) -> Result<(), Error> {
        self.check_cells(x, true)
    }

    fn check_cells(&self, x: MatRef<'_, f64>, allow_missing: bool) -> Result<(), Error> {
        Error::check_shape("columns", self.width(), x.ncols())?;
        // Only a failure needs the place.
        if is_all_finite(x) {
            return Ok(());
        }
        match find_cell(x, |value| {
            value.is_infinite() || (value.is_nan() && !allow_missing)
        }) {
            Some((row, j)) => Err(Error::NonFinite {
                row,
                column: self.columns[j].clone(),
                value: x[(row, j)],
            }),
            None => Ok(()),
        }
    }

    /// The terms whose every column is constant, or a copy of an earlier term of one column, given the empty fit on these columns.
    pub fn redundant_terms(&self, empty: &Subspace) -> Vec<usize> {
        // A copy of one column of a wider term is cheaper than that term, so it is not redundant.
        let stands_alone = |j: usize| {
            self.bounds.binary_search(&j).is_ok() && self.bounds.binary_search(&(j + 1)).is_ok()
        };
        let copies: HashSet<usize> = empty
            .repeats()
            .into_iter()
            .filter(|&(_, first)| stands_alone(first))
            .map(|(copy, _)| copy)
            .collect();
        (0..self.terms().len())
            .filter(|&term| {
                self.columns_of(term)
                    .all(|j| empty.explains(j) || copies.contains(&j))
            })
            .collect()
    }

    /// A kernel's failure on these columns, in the user's names and with a remedy.
    pub fn explain(&self, failure: Failure) -> Error {
        match failure {
            Failure::Magnitude { column } => Error::Magnitude {
                column: self
                    .columns
                    .get(column)
                    .unwrap_or(&self.stored.response)
                    .clone(),
            },
            Failure::Unreadable { cause } => Error::Unreadable { cause },
            Failure::OutOfMemory { bytes } => Error::OutOfMemory { bytes },
            Failure::Singular { .. } => Error::PenaltyTooSmall,
            Failure::NotConverged { solver } => Error::NotConverged {
                solver,
                remedy: "raise the penalty, standardise, or drop nearly identical columns",
            },
            Failure::TooLarge { side } => Error::TooLarge {
                what: "rows and columns in a square matrix",
                size: side,
                limit: MAX_SQUARE_SIDE,
                remedy: "use fewer columns, or fit the lasso",
            },
        }
    }

    /// Checks that this many rows of these columns can be held.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn check_memory(&self, rows: usize) -> Result<(), Error> {
        core_linalg::check_memory(rows.saturating_mul(self.width()))
            .map_err(|failure| self.explain(failure))
    }

    pub(crate) fn check_names_differ(&self) -> Result<(), Error> {
        let mut seen = HashSet::new();
        match self.terms().iter().find(|term| !seen.insert(&term.name)) {
            Some(term) => Err(Error::DuplicateName {
                name: term.name.clone(),
            }),
            None => Ok(()),
        }
    }

    /// This schema with the numeric columns marked that take at most two values in rows of this `layout`.
    pub(crate) fn marking_two_valued(
        &self,
        rows: Rows<'_>,
        layout: fn(&Self, usize) -> Range<usize>,
    ) -> Result<Self, Error> {
        let numeric =
            (0..self.terms().len()).filter(|&term| self.terms()[term].kind == Kind::Numeric);
        let (mut open, mut scratch): (Vec<(usize, Vec<f64>)>, _) =
            (numeric.map(|term| (term, Vec::new())).collect(), Vec::new());
        // A glance settles most columns, and so spares streamed rows a pass.
        let glance: Vec<usize> = (0..rows.nrows().min(16)).collect();
        for rows in [rows.with_rows(&glance), rows] {
            if open.is_empty() {
                break;
            }
            let pass = rows.for_each(|batch, _| {
                open.retain_mut(|(term, seen)| {
                    batch
                        .column(layout(self, *term).start, &mut scratch)
                        .iter()
                        .all(|value| {
                            seen.extend(
                                (!value.is_nan() && !seen.contains(value)).then_some(*value),
                            );
                            seen.len() <= 2
                        })
                });
                Ok(())
            });
            pass.map_err(|failure| self.explain(failure))?;
        }
        let mut marked = self.clone();
        open.iter().for_each(|&(term, _)| {
            Arc::make_mut(&mut marked.stored).terms[term].kind = Kind::TwoValued
        });
        Ok(marked)
    }
}

/// One pass, in the order of the memory.
pub(super) fn is_all_finite(x: MatRef<'_, f64>) -> bool {
    let lanes = if x.row_stride() == 1 {
        x
    } else {
        x.transpose()
    };
    let is_clean = |lane: usize| match lanes.col(lane).try_as_col_major() {
        Some(values) => first_non_finite(values.as_slice()).is_none(),
        None => lanes.col(lane).iter().all(|value| value.is_finite()),
    };
    (0..lanes.ncols())
        .into_par_iter()
        .with_min_len((1 << 18) / (lanes.nrows() + 1) + 1)
        .all(is_clean)
}

/// The first (row, column), column by column, whose value is wanted.
pub(crate) fn find_cell(
    x: MatRef<'_, f64>,
    is_wanted: impl Fn(f64) -> bool,
) -> Option<(usize, usize)> {
    (0..x.ncols()).find_map(|j| {
        x.col(j)
            .iter()
            .position(|&value| is_wanted(value))
            .map(|row| (row, j))
    })
}
