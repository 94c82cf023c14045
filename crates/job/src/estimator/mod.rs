//! A job as one step of someone else's pipeline, as scikit-learn's estimators and splitters are.
//!
//! The caller has chosen the columns and will do the scoring. So no row is dropped for a missing predictor, no column of
//! numbers is taken for an identifier, and nothing is measured.

mod slopes;

use outsample::catalogue::{BASELINE, Entry, MODELS, Parameter, Recipe, SELECT, Targets, Usage};
use outsample::risk::{Dataset, FinalModel, Learner, Splits, Task, Tunable};
use outsample::{AnyModel, Reserved};
use serde_json::{Map, Value};
pub use slopes::Slopes;
use table::{Missing, Roles};

use crate::spec::{Validation, options_of};
use crate::{Action, Data, Error, Input, Job, ModelSpec};

/// The training rows and the test rows of each split.
pub type RowPairs = Vec<(Vec<usize>, Vec<usize>)>;

/// The options that every estimator has, beside its model's.
const SHARED: [&str; 9] = [
    "categorical",
    "no-standardize",
    "cv",
    "folds",
    "gap",
    "window",
    "metric",
    "one-se",
    "seed",
];

/// One kind of estimator: a model and a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    /// The name of a model, `select` or `compare`.
    pub verb: &'static str,
    /// One line of help.
    pub about: &'static str,
    /// Whether it predicts classes, and not a number.
    pub for_classes: bool,
}

/// A model that has been fitted and not judged.
#[derive(Clone, Debug)]
pub struct Estimated {
    /// It is ready for new rows, whatever they lack.
    pub model: AnyModel,
    /// What was done to the table.
    pub notes: Vec<String>,
}

impl Kind {
    /// Each model of the catalogue for each task that it has, and then the search and the comparison for both.
    pub fn all() -> Vec<Self> {
        let suits_task = |kind: &Self| match kind.recipe(&Map::new()).map(|recipe| recipe.task) {
            Some(Task::Regression) => !kind.for_classes,
            Some(Task::Classification) => kind.for_classes,
            _ => true,
        };
        let both = Self::of_task(false).zip(Self::of_task(true));
        both.flat_map(<[Self; 2]>::from)
            .filter(suits_task)
            .collect()
    }

    /// The kind with this verb.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(verb: &str, for_classes: bool) -> Result<Self, Usage> {
        Self::of_task(for_classes)
            .find(|kind| kind.verb == verb)
            .ok_or_else(|| Usage(format!("there is no estimator {verb:?}")))
    }

    fn of_task(for_classes: bool) -> impl Iterator<Item = Self> {
        let comparison = (
            "compare",
            "The best of several models, or a blend of them, chosen by cross-validation",
        );
        let entries = MODELS.iter().chain([&SELECT]);
        entries
            .map(|entry| (entry.name, entry.about))
            .chain([comparison])
            .map(move |(verb, about)| Self {
                verb,
                about,
                for_classes,
            })
    }

    /// Its options.
    pub fn options(&self) -> Vec<Parameter> {
        let own = Entry::named(self.verb).map_or(vec![crate::spec::MODELS], Entry::parameters);
        let recipe = self.recipe(&Map::new());
        let is_shared = |option: &Parameter| match option.name().as_str() {
            "no-intercept" => recipe.as_ref().is_some_and(|recipe| recipe.has_intercept),
            "no-standardize" => recipe.is_some(),
            "costs" => self.for_classes,
            name => SHARED.contains(&name),
        };
        let all = options_of(self.verb).unwrap_or_default();
        own.into_iter()
            .chain(all.into_iter().filter(is_shared))
            .collect()
    }

    /// The targets that it can be fitted to.
    pub fn targets(&self) -> Targets {
        self.recipe(&Map::new())
            .map_or(Targets::Any, |recipe| recipe.targets)
    }

    /// Whether it gives probabilities, with these values for its options.
    pub fn gives_probabilities(&self, values: &Map<String, Value>) -> bool {
        self.for_classes
            && self
                .recipe(values)
                .is_none_or(|recipe| recipe.gives_probabilities)
    }

    fn recipe(&self, values: &Map<String, Value>) -> Option<Recipe> {
        self.job(values).ok()?.recipe()
    }

    fn job(&self, values: &Map<String, Value>) -> Result<Job, Usage> {
        let mut job = Job::specify(self.verb, values)?;
        job.columns.missing = Some(Missing::Keep);
        if let Action::Fit(model) = &mut job.action
            && self.for_classes
            && model.name == SELECT.name
        {
            let name = model.parameters.entry("model".to_owned());
            name.or_insert("logistic".into());
        }
        Ok(job)
    }

    /// Fits it. The target holds indices into `classes`, if it is for classes. It is tuned on `splits` if they are given.
    ///
    /// # Errors
    /// Any.
    pub fn fit(
        &self,
        values: &Map<String, Value>,
        data: Data,
        classes: Vec<String>,
        splits: Option<&RowPairs>,
    ) -> Result<Estimated, Error> {
        let job = self.job(values)?;
        job.check()?;
        let is_comparison = matches!(job.action, Action::Compare { .. });
        Usage::refuse(
            is_comparison && splits.is_some(),
            "a comparison makes its own folds; give ⟨cv⟩ the name of a scheme, such as ⟨cv walk-forward⟩",
        )?;
        let Validation {
            folds, gap, window, ..
        } = &job.validation;
        Usage::refuse(
            splits.is_some() && (folds.is_some() || gap.is_some() || window.is_some()),
            "⟨cv⟩ gives the splits themselves; drop ⟨folds⟩, ⟨gap⟩ and ⟨window⟩",
        )?;
        let roles = match (is_comparison, self.for_classes) {
            (true, true) => job.roles(Task::Classification),
            (true, false) => job.roles(Task::Regression),
            // The indices of classes are read as the numbers that they are.
            (false, _) => Roles {
                finds_identifiers: false,
                ..job.roles(Task::Regression)
            },
        };
        let mut input = job.read_for(&roles, data, None)?;
        if self.for_classes {
            let data = input.training.data.clone().with_classes(classes);
            input.training.data = data.map_err(|error| input.locate(error))?;
        }
        let mut notes: Vec<String> = input.notes().collect();
        if job.columns.counts.is_some() {
            notes.push(
                "The weights are whole numbers with a 1 among them, so they count copies of rows."
                    .to_owned(),
            );
        }
        let model = match &job.action {
            Action::Fit(model) => {
                let job = job.with_spans_counted(&input)?;
                fit(&job, model, &input, splits).or_else(|error| {
                    let (model, note) = remedy(&job, model, &error).ok_or(error)?;
                    notes.push(note.to_owned());
                    fit(&job, &model, &input, splits)
                })?
            }
            _ => job
                .run_on(input, &|_| {})?
                .final_model()?
                .expect("a comparison has a model"),
        };
        Ok(Estimated { model, notes })
    }
}

/// The model to fit in place of one that has no estimate, and a sentence that says so. A fold of small data often has none,
/// and a pipeline cannot stop for the user to choose.
fn remedy(job: &Job, model: &ModelSpec, error: &Error) -> Option<(ModelSpec, &'static str)> {
    let Error::Model { cause, .. } = error else {
        return None;
    };
    let (option, value, note) = match cause.cause() {
        outsample::Error::Separation { .. } => (
            "ridge-if-separated",
            Value::from(true),
            "The classes are separated, so the slopes were given a slight ridge penalty.",
        ),
        outsample::Error::SingularCovariance { .. } => (
            "shrinkage",
            Value::from("auto"),
            "The covariance is singular, so it was shrunk, as with ⟨shrinkage auto⟩.",
        ),
        _ => return None,
    };
    let mended = model.clone().with(option, value);
    let is_open = !model.parameters.contains_key(option);
    (is_open && mended.build(&job.context(true)).is_ok()).then_some((mended, note))
}

/// Whether a caller's weights count copies of rows, as scikit-learn takes whole numbers to. Market values and volumes are whole
/// too, but seldom have a 1 among them. As counts they would shrink a tree's leaves to single rows, and make every bag alike.
pub fn are_counts(weights: &[f64]) -> bool {
    weights.contains(&1.0) && weights.iter().all(|weight| weight.fract() == 0.0)
}

fn fit(
    job: &Job,
    model: &ModelSpec,
    input: &Input,
    splits: Option<&RowPairs>,
) -> Result<AnyModel, Error> {
    let data = &input.training.data;
    let (learner, protocol) = job.learner(model, data)?;
    Usage::refuse(
        splits.is_some() && input.training.rows.dropped > 0,
        "some rows have no date or no weight, so the splits of ⟨cv⟩ do not fit them; leave those rows out",
    )?;
    let ready = |model, rows: &Dataset<'_>| Ok(FinalModel::new(model, rows, true)?.into());
    let fitted = match splits {
        Some(pairs) if learner.has_choices() => Splits::from_rows(data.nrows(), pairs)
            .and_then(|splits| ready(protocol.fit_on_splits(&learner, data, splits)?, data)),
        None if protocol.splits_rows(&learner) => protocol
            .plan(&learner, data, Reserved::Nothing)
            .and_then(|plan| {
                ready(
                    protocol.fit(&learner, &plan)?,
                    &plan.window_of(&plan.training),
                )
            }),
        // Settling the rows' structure takes twice as long as a tall least-squares fit, and only folds need it.
        _ => learner.fit(data).and_then(|model| ready(model, data)),
    };
    fitted.map_err(|error| input.locate(error))
}

/// The splits that `fit` would make of a table in memory, with these values for its options, and whether its rows have times.
///
/// # Errors
/// Any.
pub fn split(values: &Map<String, Value>, data: Data) -> Result<(RowPairs, bool), Error> {
    let job = Job::specify(BASELINE.name, values)?;
    let input = job.read(data, None)?;
    let data = &input.training.data;
    let (learner, mut protocol) = job
        .with_spans_counted(&input)?
        .learner(&ModelSpec::new(BASELINE.name), data)?;
    protocol.cross_validate = true;
    let splits = protocol
        .plan(&learner, data, Reserved::Nothing)
        .and_then(|plan| plan.splits().cloned())
        .map_err(|error| input.locate(error))?;
    let numbers: Vec<usize> = input.training.source_rows.iter().collect();
    let in_table = |rows: Vec<usize>| rows.into_iter().map(|row| numbers[row]).collect();
    let pairs = splits
        .iter()
        .map(|split| (in_table(split.train_rows()), in_table(split.test_rows())));
    Ok((pairs.collect(), data.times().is_some()))
}
