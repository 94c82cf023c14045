//! The learners that a comparison tries, and which models of the catalogue it tries unasked.

use std::fmt;

use risk::{AnyLearner, AnyModel, Dataset, Error, Splits, Tunable};

use crate::catalogue::{self, Context, Entry, ModelSpec, Shape};
use crate::{Folding, Plan, Preprocessing};

/// In the order in which they win a tie, the simplest first.
const FOR_NUMBERS: [&str; 8] = [
    "ols", "ridge", "lasso", "pcr", "tree", "knn", "forest", "boosting",
];
const FOR_CLASSES: [&str; 10] = [
    "logistic",
    "ridge",
    "lasso",
    "lda",
    "qda",
    "naive-bayes",
    "tree",
    "knn",
    "forest",
    "boosting",
];

/// The seconds of one core that a model may take unasked. A large table gets more for each million cells, so that it
/// still meets a model whose cost only follows its size.
const BUDGET: f64 = 30.0;
const BUDGET_PER_MILLION_CELLS: f64 = 7.0;
/// A term counts as at most this many cells a row, since its levels are not laid out.
const MOST_CELLS_OF_A_TERM: f64 = 8.0;

/// A learner with a name.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) name: String,
    pub(super) learner: AnyLearner,
    pub(super) spec: Option<ModelSpec>,
    pub(super) takes_missing: bool,
}

/// Why a model has no place in a ranking. It displays as a clause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Omission {
    /// It was not asked for, and would take about this many seconds of one core.
    TooSlow(f64),
    /// It could not be fitted.
    Failed(Error),
    /// Its code panicked.
    Panicked,
}

/// The name of each model that was left out, with the reason.
pub(super) type LeftOut = Vec<(String, Omission)>;

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (amount, unit) = match *self {
            Self::Failed(ref error) => return error.fmt(f),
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
            learner: AnyLearner::new(learner),
            spec: None,
            takes_missing: false,
        }
    }

    /// The [catalogue]'s model of this name, with the parameters that a comparison gives it on data like these; `None`
    /// for a name that is not there.
    pub fn named(name: &str, data: &Dataset<'_>, folds: Folding, seed: u64) -> Option<Self> {
        let entry = catalogue::MODELS.iter().find(|entry| entry.name == name)?;
        let for_classes = !data.schema().classes().is_empty();
        let spec = entry.for_comparison(data.nrows(), for_classes);
        let recipe = spec
            .build(&Context {
                for_classes,
                folds,
                seed,
                ..Context::default()
            })
            .ok()?;
        Some(Self {
            name: name.to_owned(),
            learner: recipe.learner,
            spec: Some(spec),
            takes_missing: recipe.takes_missing,
        })
    }

    /// The models that suit a plan's data, and those that would be far too slow.
    pub(super) fn usual(
        plan: &Plan<'_>,
        preprocessing: &Preprocessing,
        is_nested: bool,
        folds: Folding,
        seed: u64,
    ) -> Result<(Vec<Self>, LeftOut), Error> {
        let data = &plan.training;
        let shape = shape(data, plan.splits()?, preprocessing)?;
        let cells = shape.rows * shape.columns.min(MOST_CELLS_OF_A_TERM * shape.terms);
        let budget = BUDGET + BUDGET_PER_MILLION_CELLS * cells / 1e6;
        let names = if shape.classes == 0.0 {
            &FOR_NUMBERS[..]
        } else {
            &FOR_CLASSES[..]
        };
        let mut usual = Vec::new();
        let mut slow = Vec::new();
        for entry in names.iter().filter_map(|name| Entry::named(name).ok()) {
            let seconds =
                entry.seconds(&shape).unwrap_or(0.0) * if is_nested { shape.fits } else { 1.0 };
            if seconds <= budget {
                usual.extend(Self::named(entry.name, data, folds, seed));
            } else {
                slow.push((entry.name.to_owned(), Omission::TooSlow(seconds)));
            }
        }
        Ok((usual, slow))
    }
}

fn shape(
    data: &Dataset<'_>,
    splits: &Splits,
    preprocessing: &Preprocessing,
) -> Result<Shape, Error> {
    let (first_row, _) = preprocessing.apply(&data.select(&[0]))?;
    let fitted: usize = splits.iter().map(|split| split.train_size()).sum();
    Ok(Shape::new(
        first_row.schema(),
        data.nrows(),
        1.0 + fitted as f64 / data.nrows() as f64,
        splits.count(),
    ))
}
