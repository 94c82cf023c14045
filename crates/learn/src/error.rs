//! The one error type of every model crate. Each variant carries its facts and names a remedy.

/// Why data could not be accepted, or a model fitted or applied. Rows count from 0, folds from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant is documented, and its message shows what its fields hold"
)]
pub enum Error {
    /// A value is NaN or infinite.
    #[error(
        "row {row} of `{column}` is {value}; every value must be finite, so mend or drop that row"
    )]
    NonFinite {
        row: usize,
        column: String,
        value: f64,
    },

    /// A value is declared missing, and nothing imputes it.
    #[error(
        "row {row} of `{column}` is missing; drop the row, or put `Impute` ahead of the learner"
    )]
    Missing { row: usize, column: String },

    /// No row has any weight.
    #[error("there are no rows to work with; give at least one row of positive weight")]
    Empty,

    /// A [`Source`](crate::Source) failed.
    #[error("the rows could not be read from their source: {cause}")]
    Unreadable { cause: String },

    /// A `Digest`, or a table that stays in [partitions](crate::parts), cannot serve this.
    #[error(
        "{what} would need all the rows on one machine; give it rows that fit there, such as a sample of your choosing"
    )]
    NeedsRows { what: &'static str },

    /// A message came from a process that runs another release.
    #[error(
        "one machine of the cluster runs {sent}, and another {own}; install the same version on them all"
    )]
    OtherVersion { sent: String, own: &'static str },

    /// A worker found that its rows do not suit a model.
    #[error("{message}")]
    OnWorker { message: String },

    /// A cluster did not do what it was asked.
    #[error("the cluster failed: {cause}")]
    Cluster { cause: String },

    /// Two lengths disagree.
    #[error("expected {expected} {what} but found {found}; make the shapes agree")]
    Shape {
        what: &'static str,
        expected: usize,
        found: usize,
    },

    /// No term has this name.
    #[error("there is no column `{name}`; {}", suggest(closest.as_deref()))]
    UnknownColumn {
        name: String,
        closest: Option<String>,
    },

    /// Two terms, or two candidates, share a name.
    #[error("the name `{name}` is used twice; rename one of them")]
    DuplicateName { name: String },

    /// A weight or count is negative or not finite.
    #[error("row {row} has weight {value}; weights and counts must be finite and not negative")]
    InvalidWeight { row: usize, value: f64 },

    /// A label's span runs backward.
    #[error("row {row} has a label that ends before it starts; check the label spans")]
    InvalidSpan { row: usize },

    /// The start of a backtest's history does not show how far its labels reach.
    #[error(
        "the target resembles itself for about {lag} dates, which the first dates are too few to show; say how many dates ahead it looks with ⟨gap⟩"
    )]
    UnknownHorizon { lag: usize },

    /// A backtest has too few dates for its history and its gap.
    #[error("a backtest needs at least {needed} {what}, and has {found}; {remedy}")]
    TooFewDates {
        what: &'static str,
        needed: usize,
        found: usize,
        remedy: &'static str,
    },

    /// A date has too few rows for a transform within dates.
    #[error(
        "the date of row {row} has {found} of the {needed} or more rows that this model needs to compare them; give all the rows of that date"
    )]
    SmallCrossSection {
        row: usize,
        found: usize,
        needed: usize,
    },

    /// A finite value does not suit the method, as a negative count does not.
    #[error("row {row} of `{column}` is {value}, but {requirement}")]
    InvalidValue {
        row: usize,
        column: String,
        value: f64,
        requirement: &'static str,
    },

    /// A parameter is out of range.
    #[error("`{name}` is {value}, but it must be {requirement}")]
    InvalidParameter {
        name: &'static str,
        value: String,
        requirement: String,
    },

    /// A parameter has no value, or several.
    #[error("`{name}` needs one value; set it, or choose it by cross-validation with `tuned`")]
    Untuned { name: &'static str },

    /// The counts average under 1, so they are more likely relative weights.
    #[error(
        "the counts sum to {total}, less than one for each of the {rows} rows that have any; give them as relative weights"
    )]
    FractionalCounts { total: f64, rows: usize },

    /// The data lack something that the method needs.
    #[error("the data have no {what}; {remedy}")]
    Lacks {
        what: &'static str,
        remedy: &'static str,
    },

    /// A regression was given classes.
    #[error(
        "`{response}` holds classes, but this model predicts a number; use a classifier, or regress the 0/1 label"
    )]
    NeedsNumbers { response: String },

    /// A classifier was given numbers.
    #[error(
        "`{response}` holds numbers, but this needs classes; fit a regression, or declare the target to be categorical"
    )]
    NeedsClasses { response: String },

    /// Only one class has rows.
    #[error(
        "every row of `{response}` is `{class}`; a classifier needs rows from at least two classes"
    )]
    OneClass { response: String, class: String },

    /// There are too few rows, dates or groups for the folds.
    #[error("{folds} folds need at least {needed} {units}, and there are {found}; use fewer folds")]
    TooManyFolds {
        folds: usize,
        needed: usize,
        found: usize,
        units: &'static str,
    },

    /// The rows all belong together.
    #[error(
        "a split needs at least two {units}, and there are fewer; add rows, or keep fewer of them together"
    )]
    Indivisible { units: &'static str },

    /// A gap or the groups left a fold nothing to train on.
    #[error("fold {fold} has no training rows left; {remedy}")]
    NoTrainingRows { fold: usize, remedy: &'static str },

    /// Another error arose in a fold; see [`Error::cause`].
    #[error("in fold {fold} of {folds}{}: {cause}", if cause.is_about_folds() { ", splitting its training rows again" } else { "" })]
    InFold {
        fold: usize,
        folds: usize,
        cause: Box<Error>,
    },

    /// Another error arose in the reserved rows.
    #[error("in the test data: {cause}")]
    InTest { cause: Box<Error> },

    /// There are more coefficients than rows.
    #[error(
        "{coefficients} coefficients cannot be estimated from {rows} rows without a penalty; fit ridge or the lasso, with lambda above 0"
    )]
    Underdetermined { coefficients: usize, rows: usize },

    /// There are as many coefficients as rows, so there is no inference.
    #[error(
        "the {rank} coefficients use up every row, so nothing is left to estimate the noise; add rows or drop columns"
    )]
    NoResidualDf { rank: usize },

    /// One row cannot be left out.
    #[error(
        "row {row} alone decides a coefficient (its leverage is 1), so {what} is undefined; {remedy}"
    )]
    FullLeverage {
        row: usize,
        what: &'static str,
        remedy: &'static str,
    },

    /// A column's squares overflow or underflow.
    #[error(
        "the values of `{column}` are too large or too small to square (beyond about 1e±150); rescale that column"
    )]
    Magnitude { column: String },

    /// λ is too small to make the problem solvable.
    #[error(
        "the penalty is lost in rounding beside these collinear columns; standardise them, raise lambda, or set it to 0"
    )]
    PenaltyTooSmall,

    /// A prediction, or a step toward it, is not finite.
    #[error(
        "{what} overflows for row {row}; check that row for extreme values, or rescale its columns"
    )]
    Overflow { what: String, row: usize },

    /// The model predicts classes without probabilities.
    #[error("{needed_for} needs probabilities, and this model gives none; choose one that does")]
    NoProbabilities { needed_for: &'static str },
    /// The model cannot do what was asked.
    #[error("this model has no {what}; {remedy}")]
    Unsupported {
        what: &'static str,
        remedy: &'static str,
    },

    /// No maximum-likelihood estimate exists.
    #[error(
        "the outcomes are {} by {}, so the likelihood has no maximum; {remedy}",
        if *complete { "completely separated" } else { "separated (quasi-completely)" },
        crate::list_names(columns).unwrap_or_else(|| "the intercept".to_owned())
    )]
    Separation {
        columns: Vec<String>,
        complete: bool,
        remedy: &'static str,
    },

    /// An exact search passed its work limit.
    #[error(
        "an exact search of {terms} terms would pass its work limit; cap the size, search stepwise, fit the lasso, or ask for fewer subsets"
    )]
    SearchTooLarge { terms: usize },

    /// A discriminant's covariance matrix has no inverse.
    #[error(
        "`{column}` is {} within {}, so the covariance is singular; use shrinkage (`auto` picks the amount), or drop that column",
        if *is_constant { "constant" } else { "a combination of earlier columns" },
        class.as_ref().map_or_else(|| "classes".to_owned(), |class| format!("class `{class}`"))
    )]
    SingularCovariance {
        class: Option<String>,
        column: String,
        is_constant: bool,
    },

    /// A class of QDA has no spread.
    #[error(
        "class `{class}` has one distinct row, and so no covariance of its own; merge or drop that class, or fit LDA"
    )]
    LoneRow { class: String },

    /// No hard margin exists.
    #[error(
        "the classes overlap, or all but touch, so there is no hard margin; give a cost, or use another kernel"
    )]
    Inseparable,

    /// AdaBoost's first round learned nothing.
    #[error(
        "the first round's error rate is {error:.3}, no better than chance, so there is nothing to boost; use deeper trees"
    )]
    NoBetterThanChance { error: f64 },

    /// The rows are a panel whose dates cannot be recovered.
    #[error(
        "`{column}` shows a panel stacked asset by asset, with histories that do not line up, so folds of rows would leak; \
         give the dates as the time, or name a scheme"
    )]
    UndatedPanel { column: String },

    /// A solver stopped short of an optimum.
    #[error("{solver} did not converge; {remedy}")]
    NotConverged {
        solver: &'static str,
        remedy: &'static str,
    },

    /// The system refused the memory, before any was used.
    #[error("this would need {:.1} GB of memory, which the system will not give; use fewer rows, columns, levels or powers", *bytes as f64 / 1e9)]
    OutOfMemory { bytes: usize },
    /// A stated limit was passed, before anything was allocated.
    #[error("this would need {size} {what}, past the limit of {limit}; {remedy}")]
    TooLarge {
        what: &'static str,
        size: usize,
        limit: usize,
        remedy: &'static str,
    },
}

fn suggest(closest: Option<&str>) -> String {
    closest.map_or_else(
        || "check the spelling".to_owned(),
        |name| format!("did you mean `{name}`?"),
    )
}

impl Error {
    /// The error for ranking the rows of a date where there are too few.
    pub fn not_a_panel() -> Self {
        Self::Lacks {
            what: "dates with five rows or more to rank",
            remedy: "⟨goal rank⟩ is for a panel, so leave it off",
        }
    }

    /// An error about a batch of `count` rows, renumbered for data in which that batch starts at row `first`.
    pub fn within(self, first: usize, count: usize) -> Self {
        self.among(&(first..first + count).collect::<Vec<_>>())
    }

    /// What [`Error::NeedsRows`] says of a learner that has no way to fit rows in partitions.
    pub const THIS_MODEL: &str = "this model";

    /// The failure of a pass that only reads.
    pub fn unreadable(failure: core_linalg::Failure) -> Self {
        match failure {
            core_linalg::Failure::Unreadable { cause } => Self::Unreadable { cause },
            core_linalg::Failure::OutOfMemory { bytes } => Self::OutOfMemory { bytes },
            other => Self::Unreadable {
                cause: other.to_string(),
            },
        }
    }

    /// An [`Error::UnknownColumn`] that suggests the closest of the `known` names, if one is close.
    pub fn unknown_column<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let wanted = name.to_lowercase();
        let likeness =
            |known: &'a str| (strsim::jaro_winkler(&wanted, &known.to_lowercase()), known);
        let closest = known
            .into_iter()
            .map(likeness)
            .filter(|(likeness, _)| *likeness > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        Self::UnknownColumn {
            name: name.to_owned(),
            closest: closest.map(|(_, known)| known.to_owned()),
        }
    }

    /// An [`Error::InvalidParameter`].
    pub fn parameter(
        name: &'static str,
        value: impl ToString,
        requirement: impl Into<String>,
    ) -> Self {
        Self::InvalidParameter {
            name,
            value: value.to_string(),
            requirement: requirement.into(),
        }
    }

    /// The error itself, without the folds or test data that it happened in.
    pub fn cause(&self) -> &Self {
        match self {
            Self::InFold { cause, .. } | Self::InTest { cause } => cause.cause(),
            other => other,
        }
    }

    /// The row that the error is about, if it is about one.
    pub fn row(&self) -> Option<usize> {
        self.clone().row_mut().copied()
    }

    /// For an error that arose in a selection of `rows`: the same error, numbered as in the whole data.
    pub fn among(mut self, rows: &[usize]) -> Self {
        if let Some(row) = self.row_mut() {
            *row = rows.get(*row).copied().unwrap_or(*row);
        }
        self
    }

    fn is_about_folds(&self) -> bool {
        matches!(
            self,
            Self::InFold { .. }
                | Self::TooManyFolds { .. }
                | Self::NoTrainingRows { .. }
                | Self::Indivisible { .. }
        )
    }

    fn row_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::InFold { cause, .. } | Self::InTest { cause } => cause.row_mut(),
            Self::NonFinite { row, .. }
            | Self::Missing { row, .. }
            | Self::InvalidWeight { row, .. }
            | Self::InvalidSpan { row }
            | Self::SmallCrossSection { row, .. }
            | Self::InvalidValue { row, .. }
            | Self::FullLeverage { row, .. }
            | Self::Overflow { row, .. } => Some(row),
            _ => None,
        }
    }

    /// Checks that there are as many of `what` as `expected`.
    ///
    /// # Errors
    /// [`Error::Shape`].
    pub fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::Shape {
                what,
                expected,
                found,
            })
        }
    }
}
