//! Why a file could not be used. Each message names the place, the cause and a remedy.
//!
//! A remedy names an option in angle brackets, as in ⟨drop⟩, for each front end to spell in its own way.

use std::fmt;

/// Where a cell is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub file: String,
    /// `line` in a text file, otherwise `row`.
    pub unit: &'static str,
    /// The line or row: from 1, as an editor or spreadsheet shows it, or from 0 for a table in memory.
    pub number: usize,
    /// The column's name.
    pub column: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {} {}, column `{}`",
            self.file,
            self.unit,
            self.number,
            excerpt(&self.column)
        )
    }
}

/// Why a file could not be read or encoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant is documented, and its message shows what its fields hold"
)]
pub enum Error {
    /// Two passes over a file disagreed.
    #[error("{file} changed while it was being read; run again once it is complete")]
    Changed { file: String },

    /// A partition came out otherwise when it was computed again.
    #[error(
        "{file} has other rows, or another order, each time that it is computed; persist the table, or write it to Parquet"
    )]
    Unsteady { file: String },

    /// The file could not be opened or read.
    #[error("cannot read {file}: {cause}; check the path and its permissions")]
    Io { file: String, cause: std::io::Error },

    /// A Parquet file or workbook does not parse.
    #[error("{file} is not a readable {kind} ({cause}); save it again")]
    Damaged {
        file: String,
        kind: &'static str,
        cause: String,
    },

    /// The bytes are in no format that is read.
    #[error(
        "{file} is not text; unpack it if it is compressed other than by gzip or zip, \
         or name its encoding with ⟨encoding⟩, such as utf-16le"
    )]
    NotText { file: String },

    /// A zip archive holds more than one file.
    #[error(
        "{file} holds several files, {members}; unpack it, and give the one that has the table"
    )]
    SeveralFiles { file: String, members: String },

    /// A folder holds no Parquet file.
    #[error(
        "{file} is a folder without Parquet files; give one file, or a folder of Parquet parts"
    )]
    NoParts { file: String },

    /// A folder keeps old versions of its rows beside the current ones.
    #[error(
        "{file} is a Delta, Iceberg or Hudi table, whose files include rows that have been deleted; \
         export its current version as plain Parquet"
    )]
    VersionedFolder { file: String },

    /// The parts of a table have different columns.
    #[error(
        "{first} and {second} differ in {difference}; write every part with the same columns and types"
    )]
    PartsDiffer {
        first: String,
        second: String,
        difference: String,
    },

    /// Another table follows the first.
    #[error(
        "{file}, {unit} {number}: a second table starts here, or a row that does not fit the first; \
         keep one table in the file, with one row of names"
    )]
    SecondTable {
        file: String,
        unit: &'static str,
        number: usize,
    },

    /// A column is named as a date, and is written in no known way.
    #[error(
        "{place}: `{}` is not a date in any known spelling, and rows that are dated must not be shuffled; \
         write it like 2024-01-31, or give the column to ⟨categorical⟩ or ⟨drop⟩ if it does not order the rows",
        excerpt(cell)
    )]
    UnknownDate { place: Box<Place>, cell: String },

    /// The text is not valid in its encoding.
    #[error(
        "{file} is not valid {encoding}; name its encoding with ⟨encoding⟩, such as gbk or windows-1252"
    )]
    Encoding {
        file: String,
        encoding: &'static str,
    },

    /// A [`Format`](crate::Format) or [`Roles`](crate::Roles) value is not one that is known.
    #[error("{option} cannot be `{}`; {remedy}", excerpt(value))]
    InvalidOption {
        option: &'static str,
        value: String,
        remedy: String,
    },

    /// There is no row below the header.
    #[error(
        "{file} has no rows of data; it needs a row of column names and at least one row below it"
    )]
    Empty { file: String },

    /// The first row is data.
    #[error("{file} starts with numbers where the column names should be; add a row of names")]
    NoHeader { file: String },

    /// Two columns share a name.
    #[error(
        "{file}: columns {first} and {second} are both called `{}`; rename one of them",
        excerpt(name)
    )]
    DuplicateName {
        file: String,
        name: String,
        first: usize,
        second: usize,
    },

    /// A row has more or fewer cells than the header.
    #[error(
        "{file}, line {line}: the header has {expected} cells but this row has {found}, when split at {separator:?}; \
         mend or delete the row, quote any cell that holds the separator, or name another with ⟨separator⟩"
    )]
    Ragged {
        file: String,
        line: usize,
        expected: usize,
        found: usize,
        separator: char,
    },

    /// A quoted cell never ends.
    #[error(
        "{file}, line {line}: a quotation mark opens a cell and is never closed; close or remove it"
    )]
    OpenQuote { file: String, line: usize },

    /// A cell passes the limit on length.
    #[error(
        "{file}, line {line}: a cell is longer than the limit of {limit} bytes; look for a stray quotation mark"
    )]
    LongCell {
        file: String,
        line: usize,
        limit: usize,
    },

    /// The file passes a limit on size.
    #[error("{file} is past the limit of {limit} {what}; {remedy}")]
    TooLarge {
        file: String,
        what: &'static str,
        limit: usize,
        remedy: &'static str,
    },

    /// No column has this name.
    #[error("{file} has no column `{}` {purpose}; {}", excerpt(name), hint)]
    UnknownColumn {
        file: String,
        name: String,
        purpose: String,
        hint: String,
    },

    /// One column was given two roles.
    #[error(
        "{file}: column `{}` is given to both {first} and {second}; keep one role",
        excerpt(column)
    )]
    TwoRoles {
        file: String,
        column: String,
        first: &'static str,
        second: &'static str,
    },

    /// A Parquet column holds lists, records or bytes.
    #[error(
        "{file}: column `{}` holds {kind}, not numbers, text or dates; leave it out with ⟨drop⟩",
        excerpt(column)
    )]
    UnsupportedType {
        file: String,
        column: String,
        kind: &'static str,
    },

    /// A cell is not what the rest of its column is.
    #[error("{place}: `{}` is not {expected}; {remedy}", excerpt(cell))]
    InvalidCell {
        place: Box<Place>,
        cell: String,
        expected: &'static str,
        remedy: &'static str,
    },

    /// A cell is infinite.
    #[error(
        "{place}: `{}` is infinite; every value must be finite, so mend or empty the cell",
        excerpt(cell)
    )]
    Infinite { place: Box<Place>, cell: String },

    /// Nothing settles the decimal mark.
    #[error(
        "{place}: the mark in `{}` may be a decimal mark or may separate thousands; name the decimal mark with \
         ⟨decimal .⟩ or ⟨decimal ,⟩",
        excerpt(cell)
    )]
    AmbiguousNumber { place: Box<Place>, cell: String },

    /// Nothing settles whether the day, the month or the year comes first.
    #[error(
        "{place}: `{}` can be read in more than one order, and no other date in the column tells which; give {orders}",
        excerpt(cell)
    )]
    AmbiguousDate {
        place: Box<Place>,
        cell: String,
        orders: String,
    },

    /// A column of durations meets a model that was fitted to plain numbers.
    #[error(
        "in {file}, `{}` holds durations, but the model took it as plain numbers and does not know their unit; store it as numbers in that unit, or fit the model again",
        excerpt(column)
    )]
    UnknownUnit { file: String, column: String },

    /// The table ends in a row of totals.
    #[error(
        "{place}: `{}` marks a row of totals, which is not an observation; delete the row",
        excerpt(cell)
    )]
    Totals { place: Box<Place>, cell: String },

    /// More than one column could be the time.
    #[error(
        "{file} has several date columns, {columns}; name the one that orders the rows with ⟨time⟩"
    )]
    SeveralDates { file: String, columns: String },

    /// A value is missing, and that was to be an error.
    #[error("{place}: the value is missing; fill it in, or use ⟨missing drop⟩ or ⟨missing impute⟩")]
    MissingValue { place: Box<Place> },

    /// Dropping incomplete rows would lose over half of them.
    #[error(
        "{file}: {dropped} of {read} rows have a missing value, in {columns}, which is too many to lose; {remedy}"
    )]
    TooManyMissing {
        file: String,
        dropped: usize,
        read: usize,
        columns: String,
        remedy: &'static str,
    },

    /// A column passes the limit on levels or classes.
    #[error(
        "{file}: column `{}` has {levels} distinct values, past the limit of {limit}; {remedy}",
        excerpt(column)
    )]
    TooManyLevels {
        file: String,
        column: String,
        levels: usize,
        limit: usize,
        remedy: &'static str,
    },

    /// A regression's target holds classes.
    #[error(
        "{file}: the target `{}` holds classes, such as `{}`, but a regression needs numbers; \
         use a classifier, or ⟨task classification⟩",
        excerpt(column),
        excerpt(example)
    )]
    TextTarget {
        file: String,
        column: String,
        example: String,
    },

    /// A classifier's target holds measurements.
    #[error(
        "{file}: the target `{}` takes {values} numeric values, but a classifier needs classes; fit a regression, \
         or if they are classes, give it to ⟨categorical⟩",
        excerpt(column)
    )]
    NumericTarget {
        file: String,
        column: String,
        values: usize,
    },

    /// A test row has a class that no training row had.
    #[error(
        "{place}: the class `{}` is not among the training rows' classes, {known}; mend or delete the row",
        excerpt(cell)
    )]
    UnseenClass {
        place: Box<Place>,
        cell: String,
        known: String,
    },

    /// A weight or count is negative.
    #[error("{place}: {value} is negative; a weight or count must be zero or more")]
    NegativeWeight { place: Box<Place>, value: f64 },

    /// The cells were read, but do not make a valid dataset.
    #[error("{file}: {cause}")]
    Dataset {
        file: String,
        cause: Box<risk::Error>,
    },
}

/// A file's text made fit for a message: short, on one line, and unable to steer a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    /// With its place and remedy, the message then still fits on a few lines.
    const SHOWN: usize = 60;
    let mut shown = String::new();
    for (position, character) in text.chars().take(SHOWN + 1).enumerate() {
        match character {
            _ if position == SHOWN => shown.push('…'),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// The first few names, as in "`a`, `b` and 3 more".
pub(crate) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names
        .into_iter()
        .map(|name| excerpt(name.as_ref()))
        .collect();
    risk::authoring::list_names(&names).unwrap_or_default()
}

/// "1 row" or "3 rows".
pub(crate) fn count_rows(count: usize) -> String {
    format!("{count} {}", if count == 1 { "row" } else { "rows" })
}
