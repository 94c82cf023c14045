//! What showed the rows' structure, and how that is put to a reader.

use std::fmt;

/// The evidence for a [`Structure`](super::Structure). It displays as a clause, such as "the rows are dated".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant is documented, and its words show what its fields hold"
)]
pub enum Finding {
    /// The data came with it.
    Settled,
    /// The rows have times.
    Dated,
    /// The rows have times, and each label has a time at which it ends.
    LabelSpans,
    /// A gap or a window was given for rows without dates.
    DeclaredOrdered,
    /// A panel is stacked asset by asset, and a column shows each row's place in its asset's history.
    StackedPanel { column: String },
    /// A column runs through one sequence again and again, and the target ignores its own past.
    RepeatedSequence { column: String },
    /// A panel is stacked asset by asset, and its histories do not line up.
    UnalignedPanel { column: String },
    /// The target is autocorrelated.
    Series { correlation: f64, lag: usize },
    /// The target is autocorrelated over a band of lags, as in a panel whose dates have unequal numbers of rows.
    UnbalancedPanel { lag: usize },
    /// The target is autocorrelated within each level of a column.
    SeriesWithinLevels { column: String },
    /// Some rows are copies of others.
    Copies { count: usize },
    /// The rows are too few to show an order.
    TooFewRows,
    /// The rows are sorted by the target.
    Sorted,
    /// Nothing was found.
    NoOrder,
}

impl Finding {
    /// Whether only the target's autocorrelation suggests an order, which a user may know better.
    pub fn is_inferred_from_order(&self) -> bool {
        matches!(
            self,
            Self::Series { .. } | Self::UnbalancedPanel { .. } | Self::SeriesWithinLevels { .. }
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settled => write!(f, "the rows' structure was already known"),
            Self::Dated => write!(f, "the rows are dated"),
            Self::LabelSpans => write!(
                f,
                "the rows are dated; a row is trained on only if its label has ended"
            ),
            Self::DeclaredOrdered => write!(
                f,
                "a gap or a window was given, so the rows are taken to be in order"
            ),
            Self::StackedPanel { column } => {
                write!(
                    f,
                    "`{column}` shows a panel stacked asset by asset, and so gives each row's date"
                )
            }
            Self::RepeatedSequence { column } => {
                write!(
                    f,
                    "`{column}` repeats one sequence, so the rows at one place in it stay together"
                )
            }
            Self::UnalignedPanel { column } => {
                write!(f, "`{column}` shows a panel whose histories do not line up")
            }
            Self::Series { correlation, lag } => {
                write!(
                    f,
                    "the target is correlated {correlation:.2} with itself at lag {lag}, as in a series"
                )
            }
            Self::UnbalancedPanel { lag } => {
                write!(
                    f,
                    "the target is correlated with itself about {lag} rows later, as in a panel"
                )
            }
            Self::SeriesWithinLevels { column } => {
                write!(
                    f,
                    "the target follows its own past within each level of `{column}`"
                )
            }
            Self::Copies { count } => {
                write!(
                    f,
                    "there are no dates; {count} rows repeat an earlier one, and stay with it"
                )
            }
            Self::TooFewRows => write!(f, "there are no dates, and too few rows to be a series"),
            Self::Sorted => write!(
                f,
                "there are no dates, and the rows are sorted by the target"
            ),
            Self::NoOrder => write!(f, "there are no dates, and the target shows no order"),
        }
    }
}
