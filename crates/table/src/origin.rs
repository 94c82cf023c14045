//! All that is known about a table apart from its cells: its file, names, line numbers and habits.

use std::collections::HashMap;

use risk::LentMatrix;

use crate::error::{excerpt, list};
use crate::spelling::{Mark, Marks, name_key};
use crate::{DateOrder, Error, Place, RowNumbers};

#[derive(Debug)]
pub(crate) struct Origin {
    pub(crate) file: String,
    pub(crate) names: Names,
    pub(crate) lines: Lines,
    /// For each row whose cells are all empty, how many others are above it. It is no observation, but has its forecast.
    pub(crate) empty_rows: Vec<usize>,
    /// The decimal mark that the user named.
    pub(crate) decimal: Option<Mark>,
    /// The decimal marks that the file's columns show.
    pub(crate) marks: Marks,
    pub(crate) dates: Option<DateOrder>,
    /// The columns that the file declares to be durations.
    pub(crate) durations: Vec<usize>,
    /// The columns that a pandas frame holds in its index.
    pub(crate) index: Vec<usize>,
    /// The columns that are marked as [keys](crate::KEY_MARK).
    pub(crate) keys: Vec<usize>,
    /// The caller's matrix, which holds the table's first columns.
    pub(crate) lent: Option<LentMatrix>,
    /// What was chosen for the user in reading the file, such as its sheet or encoding.
    pub(crate) notes: Vec<String>,
}

impl Origin {
    pub(crate) fn place(&self, row: usize, column: usize) -> Box<Place> {
        let (file, number) = self.lines.locate(row).unwrap_or((&self.file, 0));
        Box::new(Place {
            file: file.to_owned(),
            unit: self.lines.unit,
            number,
            column: self.name(column).to_owned(),
        })
    }

    pub(crate) fn nrows(&self) -> usize {
        self.lines.numbers.len()
    }

    /// Every row below the header: its position among the rows that have cells, or `None` for an empty one.
    pub(crate) fn with_empty_rows(&self) -> impl Iterator<Item = Option<usize>> + '_ {
        let mut empty = self.empty_rows.iter().peekable();
        let mut rows = (0..self.nrows()).peekable();
        std::iter::from_fn(move || {
            match empty.next_if(|&&above| rows.peek().is_none_or(|&row| above <= row)) {
                Some(_) => Some(None),
                None => rows.next().map(Some),
            }
        })
    }

    /// A list of names, with the pieces of any name that holds commas joined again.
    pub(crate) fn rejoin(&self, pieces: &[String]) -> Vec<String> {
        risk::authoring::rejoin_names(pieces, |name| self.names.find(name).is_some())
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        &self.names.all[column]
    }

    /// The position of a column, which is wanted for `purpose`, such as "for ⟨target⟩".
    pub(crate) fn require(&self, name: &str, purpose: &str) -> Result<usize, Error> {
        self.names
            .find(name)
            .ok_or_else(|| self.unknown(name, purpose))
    }

    pub(crate) fn unknown(&self, name: &str, purpose: &str) -> Error {
        let hint =
            match risk::Error::unknown_column(name, self.names.all.iter().map(String::as_str)) {
                risk::Error::UnknownColumn {
                    closest: Some(closest),
                    ..
                } => {
                    format!("did you mean `{}`?", excerpt(&closest))
                }
                _ if self.notes.is_empty() => format!("its columns are {}", list(&self.names.all)),
                // The wrong sheet or encoding first shows as a column that cannot be found.
                _ => format!(
                    "its columns are {}. {}",
                    list(&self.names.all),
                    self.notes.join(" ")
                ),
            };
        Error::UnknownColumn {
            file: self.file.clone(),
            name: name.into(),
            purpose: purpose.into(),
            hint,
        }
    }
}

/// Where some rows are.
#[derive(Clone, Debug)]
pub(crate) struct Lines {
    pub(crate) file: String,
    /// `line` in a text file, and otherwise `row`.
    pub(crate) unit: &'static str,
    /// The line or row that each starts on, counted on through the parts of a folder.
    pub(crate) numbers: RowNumbers,
    /// Each file of a folder, with its number of rows.
    pub(crate) parts: Vec<(String, usize)>,
    /// The number of each part's first row.
    pub(crate) first: usize,
}

impl Lines {
    /// A row's file, and its number there.
    pub(crate) fn locate(&self, row: usize) -> Option<(&str, usize)> {
        let mut number = self.numbers.get(row)?;
        for (part, rows) in &self.parts {
            if number < self.first + rows {
                return Some((part, number));
            }
            number -= rows;
        }
        Some((&self.file, number))
    }

    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        Self {
            file: self.file.clone(),
            unit: self.unit,
            numbers: self.numbers.pick(rows),
            parts: self.parts.clone(),
            first: self.first,
        }
    }
}

/// Distinct column names, indexed so that a very wide table is matched in linear time.
#[derive(Debug)]
pub(crate) struct Names {
    pub(crate) all: Vec<String>,
    exact: HashMap<String, usize>,
    /// `None` where two names differ only in case, so that neither may stand for the other.
    loose: HashMap<String, Option<usize>>,
}

impl Names {
    pub(crate) fn new(file: &str, header: &[String]) -> Result<Self, Error> {
        let mut names = Self {
            all: Vec::new(),
            exact: HashMap::new(),
            loose: HashMap::new(),
        };
        for (column, name) in header.iter().enumerate() {
            let name = if name.trim().is_empty() {
                placeholder(column)
            } else {
                name.trim().to_owned()
            };
            if let Some(first) = names.exact.insert(name.clone(), column) {
                return Err(Error::DuplicateName {
                    file: file.into(),
                    name,
                    first: first + 1,
                    second: column + 1,
                });
            }
            names
                .loose
                .entry(name_key(&name))
                .and_modify(|only| *only = None)
                .or_insert(Some(column));
            names.all.push(name);
        }
        Ok(names)
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.exact
            .get(name.trim())
            .copied()
            .or_else(|| *self.loose.get(&name_key(name))?)
    }

    /// Whether a column has no name, or only the one that pandas, Dask or R gives an index.
    pub(crate) fn is_unnamed(&self, column: usize) -> bool {
        let name = &self.all[column];
        let is_numbered = |prefix| {
            name.strip_prefix(prefix)
                .is_some_and(|number: &str| number.trim_end_matches('_').parse::<f64>().is_ok())
        };
        *name == placeholder(column)
            || name == "__null_dask_index__"
            || ["Unnamed: ", "__index_level_", "..."]
                .into_iter()
                .any(is_numbered)
    }
}

fn placeholder(column: usize) -> String {
    format!("(column {})", column + 1)
}
