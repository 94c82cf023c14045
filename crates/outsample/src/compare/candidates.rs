//! The learners that a comparison tries, and which models of the catalogue it tries unasked.

use std::collections::HashSet;
use std::fmt;

use risk::{AnyLearner, AnyModel, Dataset, Error, Splits, Task, Tunable};

use super::{BASELINE, BLEND, Comparison};
use crate::catalogue::{self, Context, Entry, ModelSpec, Recipe, Shape};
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

/// It wins on most tables, so it is never dropped early, and may take this many times the budget.
const FAVOURITE: &str = "boosting";
const FAVOURITES_BUDGETS: f64 = 20.0;
/// A model that takes under this many seconds of one core is not worth dropping early.
const NEGLIGIBLE: f64 = 0.15;

/// A learner with a name.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) name: String,
    pub(super) recipe: Recipe,
    pub(super) spec: Option<ModelSpec>,
    /// Roughly the seconds of one core that it will take.
    pub(super) seconds: f64,
    /// Whether it was not asked for, and is costly enough to face a first heat.
    pub(super) may_be_dropped: bool,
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
    /// Its code panicked.
    Panicked,
}

/// The name of each model that was left out, with the reason.
pub(super) type LeftOut = Vec<(String, Omission)>;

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
        }
    }

    /// The [catalogue]'s model of this name, with the parameters that a comparison gives it on data like these; `None`
    /// for a name that is not there.
    pub fn named(name: &str, data: &Dataset<'_>, folds: Folding, seed: u64) -> Option<Self> {
        let entry =
            Entry::among(catalogue::MODELS.iter().chain([&catalogue::BASELINE]), name).ok()?;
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
            recipe,
            spec: Some(spec),
            seconds: NEGLIGIBLE,
            may_be_dropped: false,
        })
    }

    /// A model that faces a first heat is usually dropped there, after about a quarter of its work.
    pub(super) fn likely_seconds(&self) -> f64 {
        self.seconds * if self.may_be_dropped { 0.25 } else { 1.0 }
    }

    /// The baseline and then the comparison's models, and any usual ones that would be far too slow.
    pub(super) fn for_plan(
        comparison: &Comparison,
        plan: &Plan<'_>,
        is_nested: bool,
    ) -> Result<(Vec<Self>, LeftOut), Error> {
        let data = &plan.training;
        let shape = shape(data, plan.splits()?, &comparison.preprocessing)?;
        let named = |name: &&str| Self::named(name, data, comparison.folds, comparison.seed);
        let usual = if shape.classes == 0.0 {
            &FOR_NUMBERS[..]
        } else {
            &FOR_CLASSES[..]
        };
        let mut models = comparison
            .candidates
            .clone()
            .unwrap_or_else(|| usual.iter().filter_map(named).collect());
        let mut names = HashSet::from([BASELINE, BLEND]);
        if let Some(repeat) = models.iter().find(|model| !names.insert(&model.name)) {
            return Err(Error::DuplicateName {
                name: repeat.name.clone(),
            });
        }
        for model in &mut models {
            let entry = model
                .spec
                .as_ref()
                .and_then(|spec| Entry::named(&spec.name).ok());
            model.seconds = entry
                .and_then(|entry| entry.seconds(&shape))
                .unwrap_or(NEGLIGIBLE);
            model.may_be_dropped = comparison.candidates.is_none()
                && model.name != FAVOURITE
                && model.seconds > NEGLIGIBLE;
        }
        let cells = shape.rows * shape.columns.min(MOST_CELLS_OF_A_TERM * shape.terms);
        let budget = BUDGET + BUDGET_PER_MILLION_CELLS * cells / 1e6;
        let whole_cost = |model: &Self| model.seconds * if is_nested { shape.fits } else { 1.0 };
        let is_too_slow = |model: &mut Self| {
            let budgets = if model.name == FAVOURITE {
                FAVOURITES_BUDGETS
            } else {
                1.0
            };
            comparison.candidates.is_none() && whole_cost(model) > budget * budgets
        };
        let too_slow = models
            .extract_if(.., is_too_slow)
            .map(|model| (model.name.clone(), Omission::TooSlow(whole_cost(&model))))
            .collect();
        let baseline = named(&BASELINE).map(|baseline| Self {
            seconds: 1e-3,
            ..baseline
        });
        Ok((baseline.into_iter().chain(models).collect(), too_slow))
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
