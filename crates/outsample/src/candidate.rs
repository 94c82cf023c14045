//! A learner that a comparison or a backtest tries, and why one may be left out.

use std::collections::HashSet;
use std::fmt;

use risk::{AnyLearner, AnyModel, Dataset, Error, Task, Tunable};

use crate::Folding;
use crate::catalogue::{self, Context, Entry, ModelSpec, Recipe};

/// A model that takes under this many seconds of one core is not worth dropping early.
pub(crate) const NEGLIGIBLE: f64 = 0.15;

/// A learner with a name.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(crate) name: String,
    pub(crate) recipe: Recipe,
    pub(crate) spec: Option<ModelSpec>,
    /// Roughly the seconds of one core that it will take.
    pub(crate) seconds: f64,
    /// Whether it was not asked for, and is costly enough to face a first heat.
    pub(crate) may_be_dropped: bool,
    /// It is tuned and scored by fits to one date in this many.
    pub(crate) stride: usize,
}

/// Why a model has no place in a ranking. It displays as a clause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Omission {
    /// It was not asked for, and would take about this many seconds of one core.
    TooSlow(f64),
    /// It was not asked for, and on the first folds that it tried it was clearly worse than another model, and no help to it.
    Hopeless {
        /// The number of those folds.
        folds: usize,
        /// The other model.
        leader: String,
        /// Its loss there, over the other's.
        ratio: f64,
    },
    /// It could not be fitted.
    Failed(Error),
    /// The rows stay in their partitions, and it needs them all in one place.
    NeedsRows,
    /// Its code panicked.
    Panicked,
}

/// The name of each model that was left out, with the reason.
pub(crate) type LeftOut = Vec<(String, Omission)>;

impl From<Error> for Omission {
    fn from(error: Error) -> Self {
        match error {
            Error::NeedsRows {
                what: Error::THIS_MODEL,
            } => Self::NeedsRows,
            error => Self::Failed(error),
        }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (amount, unit) = match *self {
            Self::Failed(ref error) => return error.fmt(f),
            Self::Hopeless {
                folds,
                ref leader,
                ratio,
            } => {
                let tried = if folds == 1 {
                    "one fold".to_owned()
                } else {
                    format!("{folds} folds")
                };
                let behind = if ratio.is_finite() {
                    format!("{ratio:.2} times")
                } else {
                    "above".to_owned()
                };
                return write!(
                    f,
                    "it was dropped after {tried}, with a loss {behind} that of {leader}; name it to run it in full"
                );
            }
            Self::NeedsRows => {
                return f.write_str(
                    "it needs all its rows on one machine, and is never fitted to a sample unasked",
                );
            }
            Self::Panicked => return f.write_str("it stopped with a fault in its own code"),
            Self::TooSlow(seconds @ ..100.0) => (seconds, "seconds"),
            Self::TooSlow(seconds @ ..6000.0) => (seconds / 60.0, "minutes"),
            Self::TooSlow(seconds) => (seconds / 3600.0, "hours"),
        };
        write!(
            f,
            "it would take roughly {amount:.0} {unit} of one core; name it to run it anyway"
        )
    }
}

impl Candidate {
    /// Any learner. One that predicts classes without probabilities counts as certain of each.
    pub fn new(
        name: impl Into<String>,
        learner: impl Tunable<Model: Into<AnyModel>> + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            recipe: Recipe::new(Task::Either, AnyLearner::new(learner)),
            spec: None,
            seconds: NEGLIGIBLE,
            may_be_dropped: false,
            stride: 1,
        }
    }

    /// The [catalogue]'s model of this name, with the parameters that a comparison gives it on data like these; `None`
    /// for a name that is not there.
    pub fn named(name: &str, data: &Dataset<'_>, folds: Folding, seed: u64) -> Option<Self> {
        let entry =
            Entry::among(catalogue::MODELS.iter().chain([&catalogue::BASELINE]), name).ok()?;
        let for_classes = !data.schema().classes().is_empty();
        let context = Context {
            for_classes,
            folds,
            seed,
            ..Context::default()
        };
        Self::of_spec(entry.for_comparison(data.nrows(), for_classes), &context)
    }

    pub(crate) fn of_spec(spec: ModelSpec, context: &Context) -> Option<Self> {
        Some(Self {
            name: spec.name.clone(),
            recipe: spec.build(context).ok()?,
            spec: Some(spec),
            seconds: NEGLIGIBLE,
            may_be_dropped: false,
            stride: 1,
        })
    }

    /// Refuses two of one name, and the names of the baseline and the blend.
    pub(crate) fn check_names(candidates: &[Self]) -> Result<(), Error> {
        let mut names = HashSet::from([catalogue::BASELINE.name, catalogue::BLEND.name]);
        match candidates
            .iter()
            .find(|candidate| !names.insert(&candidate.name))
        {
            Some(repeat) => Err(Error::DuplicateName {
                name: repeat.name.clone(),
            }),
            None => Ok(()),
        }
    }

    /// A model that faces a first heat is usually dropped there, after about a quarter of its work.
    pub(crate) fn likely_seconds(&self) -> f64 {
        self.seconds * if self.may_be_dropped { 0.25 } else { 1.0 }
    }
}
