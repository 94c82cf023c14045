//! What the user says about a file: how it is written, and what each column is for.

pub use risk::Task;
use serde::{Deserialize, Serialize};

/// How a file is written and read. Whatever is `None` is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct Format {
    /// The byte between the cells of a text file.
    pub separator: Option<u8>,
    /// A text file's encoding, by its WHATWG label, such as `gbk` or `windows-1252`.
    pub encoding: Option<String>,
    /// The decimal mark, `.` or `,`.
    pub decimal: Option<char>,
    /// How to read a date such as 01/02/2024.
    pub dates: Option<DateOrder>,
    /// The name of a workbook's sheet; by default, the first visible one that has rows.
    pub sheet: Option<String>,
    /// A Parquet or UTF-8 text file whose cells would take more than this many bytes, at eight each, is read in
    /// batches and gives a [streamed](risk::Dataset::streamed) dataset. By default none is.
    pub memory: Option<usize>,
}

/// Which comes first in a date of three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 01/02/2024 is 1 February.
    DayFirst,
    /// 01/02/2024 is 2 January.
    MonthFirst,
    /// 24/01/02 is 2 January 2024.
    YearFirst,
}

/// What each column is for. Names match whatever their padding and, failing an exact match, their case.
/// In a list, a name that holds commas may be given in pieces.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// The response; `None` for predictors alone.
    pub target: Option<String>,
    /// The predictors; by default, every column that has no other role. They stay in file order.
    pub features: Option<Vec<String>>,
    /// Columns to ignore.
    pub drop: Vec<String>,
    /// Columns whose values are levels, exactly as written, even if they look like numbers or dates.
    pub categorical: Vec<String>,
    /// Columns that are quantities, although they are padded with zeros or stored as strings.
    pub numeric: Vec<String>,
    /// How many copies each row stands for.
    pub counts: Option<String>,
    /// Each row's relative weight.
    pub weights: Option<String>,
    /// Dates or numbers that order the rows; by default, a lone date column.
    pub time: Option<String>,
    /// Labels of rows that must stay on one side of a split.
    pub group: Option<String>,
    /// The asset or subject of each row of a panel; by default, a column that plainly is one.
    pub entity: Option<String>,
    /// The last time that each row's target depends on.
    pub label_end: Option<String>,
    /// Labels to cluster standard errors by. Such a column is a predictor only if it is named as one too.
    pub clusters: Vec<String>,
    /// Categorical predictors that may also be the time, the group or a cluster.
    pub absorbed: Vec<String>,
    /// A numeric predictor that every row must have, such as an exposure.
    pub size: Option<String>,
    /// For a backtest, what comes before its first forecast. Rows that have no target yet are then kept, and no later row decides
    /// whether the entities are a predictor.
    pub history: Option<History>,
    /// Whether the entities are never a predictor unless they are named as one, as suits a model of one date at a time.
    pub spares_entities: bool,
    /// Each row's fold.
    pub fold: Option<String>,
    /// What to do about missing values.
    pub missing: Missing,
    /// Whether to leave out a row number, and to take a column of repeated subjects for the group. It suits a model that is to
    /// predict. A column that is named in `features`, `categorical` or `numeric` is spared.
    pub finds_identifiers: bool,
    /// Whether a few values of a predictor or the target that lie far from all its others count as missing.
    pub masks_extremes: bool,
    /// Whether the target is a number or a class.
    pub task: Task,
    /// The class to put last, which makes it the positive one of two.
    pub positive: Option<String>,
}

/// The length of a backtest's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// [The usual share](risk::CrossSections::usual_history) of the dates.
    Usual,
    /// A number of distinct times.
    Dates(usize),
    /// A span of calendar time.
    Seconds(u64),
}

/// What to do with a row that lacks a value. An infinite predictor counts as missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Leave it out, unless that would lose over half the rows.
    #[default]
    Drop,
    /// Keep it if only predictors are missing: a number becomes NaN, for [`risk::Impute`] to fill,
    /// and a level becomes [`MISSING_LEVEL`](crate::MISSING_LEVEL).
    Impute,
    /// As `Impute`, for a learner that takes gaps as they are, or for [`risk::FillGaps`]. A large file can then stay on disk.
    Keep,
    /// Stop at the first such cell.
    Error,
}

impl Missing {
    /// Whether a row is kept when only its predictors have gaps.
    pub fn keeps_rows(self) -> bool {
        matches!(self, Self::Impute | Self::Keep)
    }
}
