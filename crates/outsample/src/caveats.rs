//! What a reader must be told about the rows and the scores.

use std::fmt;

use risk::{Dataset, Forecast, Scheme, Summary};

use crate::Plan;

/// Rows without any dependence get twice the first lag as their gap.
const NEEDLESS_GAP: usize = 2;
/// With more copies than this to a row, on average, the table is one of frequencies and not of observations.
const COPIES_OF_A_FREQUENCY_TABLE: f64 = 3.0;

/// A reason to read a result with care. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant is documented, and its words show what its fields hold"
)]
pub enum Caveat {
    /// The standard errors presume independent rows, and the rows are not.
    UncheckedErrors,
    /// Some coefficients have no test, for this reason.
    Untested { reason: String },
    /// The folds leave no gap between rows that need one.
    NoGap { needed: usize },
    /// Some test rows are dated no later than the training rows.
    EarlyTestRows { early: usize, rows: usize },
    /// The rows are a table of frequencies, which no fold divides.
    WholeCounts,
    /// A classifier gives every training row the same class.
    OneClassPredicted { class: String },
}

impl Caveat {
    /// Those of a model with this summary and this forecast of its training rows.
    pub(crate) fn of_fit(plan: &Plan<'_>, summary: &Summary, fitted: &Forecast) -> Vec<Self> {
        let data = &plan.training;
        let mut caveats = Vec::from_iter(
            summary
                .untested
                .clone()
                .map(|reason| Self::Untested { reason }),
        );
        if plan.scheme().is_some()
            && data.observations() > COPIES_OF_A_FREQUENCY_TABLE * data.nrows() as f64
        {
            caveats.push(Self::WholeCounts);
        }
        if let [first, rest @ ..] = &fitted.values[..]
            && let Some(class) = data.schema().classes().get(*first as usize)
            && rest.iter().all(|value| value == first)
        {
            caveats.push(Self::OneClassPredicted {
                class: class.clone(),
            });
        }
        let is_inferred = summary
            .coefficients
            .iter()
            .any(|row| row.inference.is_some_and(|test| test.std_error.is_some()));
        let is_averaged = summary
            .selection
            .as_ref()
            .is_some_and(|search| search.inclusion.is_some());
        if (is_inferred || is_averaged)
            && !summary.allows_for_dependence
            && !plan.rows_are_independent()
        {
            caveats.push(Self::UncheckedErrors);
        }
        if let Some(scheme) = plan.scheme()
            && scheme != Scheme::GivenFolds
            && scheme
                .gap()
                .is_none_or(|gap| gap == 0 && data.label_ends().is_none())
            && let Some(needed) = plan
                .structure
                .order()
                .gap()
                .filter(|&gap| gap > NEEDLESS_GAP)
        {
            caveats.push(Self::NoGap { needed });
        }
        caveats
    }

    pub(crate) fn of_test(training: &Dataset<'_>, test: &Dataset<'_>) -> Option<Self> {
        let last = training
            .times()
            .filter(|_| training.is_dated())?
            .iter()
            .max()?;
        let early = test.times()?.iter().filter(|&time| time <= last).count();
        (early > 0).then_some(Self::EarlyTestRows {
            early,
            rows: test.nrows(),
        })
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UncheckedErrors => write!(
                f,
                "These standard errors presume independent rows, but the rows are ordered or grouped, so the errors may be \
                 far too small. Either such errors were asked for, or there are under four dates or groups."
            ),
            Self::Untested { reason } => write!(
                f,
                "Some coefficients have no standard error or test, because {reason}. Use a longer history or, for a series that trends, its changes. ⟨robust hac⟩ gives errors regardless."
            ),
            Self::NoGap { needed } => write!(
                f,
                "The target resembles its own past, and these folds leave no gap, so their scores may be far too good. \
                 The default folds would leave a gap of {needed}."
            ),
            Self::EarlyTestRows { early, rows } => write!(
                f,
                "{early} of the {rows} reserved rows are dated no later than the training rows, so their scores may be too good."
            ),
            Self::WholeCounts => write!(
                f,
                "A counted row stays whole in a fold, so each fold is tested on combinations that it never saw, and the \
                 held-out scores may be far too poor. If the counts are of separate observations, give a row for each."
            ),
            Self::OneClassPredicted { class } => {
                write!(
                    f,
                    "It predicts `{class}` for every training row. If missing another class costs more, give the costs."
                )
            }
        }
    }
}
