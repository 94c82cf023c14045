//! The job specification: a plain serde value that says all that is to be done, and nothing of where results go.
//!
//! Each group of options also lists them as `OPTIONS`, from which a front end makes its flags or keywords.

mod columns;
mod group;
mod reading;
mod schedule;
mod validation;
mod verb;

pub use columns::{Columns, Extremes, Target};
use outsample::Goal;
use outsample::catalogue::{Context, Entry, ModelSpec, NamedColumns, Parameter, Recipe, Usage};
use outsample::risk::{Task, Tunable};
pub use reading::{Forecasting, Reading};
pub use schedule::Schedule;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use table::{Missing, Roles};
pub use validation::{Extent, MetricName, SchemeName, Validation};
pub use verb::{BACKTEST_MODELS, COMPONENTS, MODELS, SEED, THREADS, options_of, value_of};

/// One job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// What to do.
    pub action: Action,
    /// What is predicted.
    #[serde(default)]
    pub target: Target,
    /// The predictors and the weights.
    #[serde(default)]
    pub columns: Columns,
    /// How a model is tuned and judged.
    #[serde(default)]
    pub validation: Validation,
    /// How a file is written.
    #[serde(default)]
    pub reading: Reading,
    /// The seed of every random choice.
    #[serde(default)]
    pub seed: u64,
}

/// What a job does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Action {
    /// Chooses among models.
    Compare {
        /// Their names, in place of those that suit the data.
        models: Option<Vec<String>>,
    },
    /// Refits on a schedule, and forecasts every row from its own past.
    Backtest {
        /// The names of the models to choose among, in place of the usual ones.
        models: Option<Vec<String>>,
        /// When it refits.
        #[serde(default)]
        schedule: Schedule,
    },
    /// Fits one model of the catalogue. A search over subsets is the one named `select`.
    Fit(ModelSpec),
    /// Finds principal components.
    Pca {
        /// How many to keep, in place of all.
        components: Option<usize>,
    },
}

/// A group of options, from values by name. A value that is not in `options` is left for another group.
///
/// # Errors
/// If a value is out of its option's range.
pub fn gather<T: DeserializeOwned>(
    options: &[Parameter],
    values: &Map<String, Value>,
) -> Result<T, Usage> {
    let mut fields = Map::new();
    for option in options {
        // This is how a group serialises an option that was left out.
        let is_given = |value: &&Value| {
            !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
        };
        if let Some(value) = values.get(&option.name()).filter(is_given) {
            fields.insert(option.name(), option.checked(value)?);
        }
    }
    serde_json::from_value(fields.into()).map_err(|error| Usage(error.to_string()))
}

fn check_ranges(options: &[Parameter], group: &impl Serialize) -> Result<(), Usage> {
    let Ok(Value::Object(values)) = serde_json::to_value(group) else {
        return Ok(());
    };
    gather::<Value>(options, &values).map(drop)
}

impl Job {
    /// The job with every option at its default.
    pub fn new(action: Action) -> Self {
        Self {
            action,
            target: Target::default(),
            columns: Columns::default(),
            validation: Validation::default(),
            reading: Reading::default(),
            seed: 0,
        }
    }

    /// The job that this JSON specifies.
    ///
    /// # Errors
    /// If it specifies none.
    pub fn from_json(json: &str) -> Result<Self, Usage> {
        serde_json::from_str(json)
            .map_err(|error| Usage(format!("this is not a job specification: {error}")))
    }

    /// Refuses a specification that makes no sense, before any data are read. Gives the task to read the target for.
    pub(crate) fn check(&self) -> Result<Task, Usage> {
        check_ranges(Target::OPTIONS, &self.target)?;
        check_ranges(Columns::OPTIONS, &self.columns)?;
        check_ranges(Validation::OPTIONS, &self.validation)?;
        self.columns.check()?;
        let has_costs = self.target.cost_matrix()?.is_some();
        let (usual, tunes) = match &self.action {
            Action::Pca { .. } => {
                let is_plain =
                    self.target == Target::default() && self.validation == Validation::default();
                Usage::refuse(
                    !is_plain || !self.columns.by_date.is_empty(),
                    "principal components have no target, no validation and no ⟨by-date⟩",
                )?;
                return Ok(Task::Either);
            }
            Action::Compare { models } | Action::Backtest { models, .. } => {
                models.iter().flatten().try_for_each(|name| {
                    Entry::among(outsample::catalogue::MODELS.iter(), name).map(drop)
                })?;
                Usage::refuse(
                    self.target.no_intercept || self.columns.no_standardize,
                    "⟨no-intercept⟩ and ⟨no-standardize⟩ suit only some models; give them to `fit`",
                )?;
                self.check_backtest()?;
                (Task::Either, true)
            }
            Action::Fit(model) => {
                let recipe = model.build(&self.context(false))?;
                self.check_recipe(&recipe)?;
                (recipe.task, recipe.learner.has_choices())
            }
        };
        Usage::refuse(
            self.target.target.is_none(),
            "name the column to predict with ⟨target⟩",
        )?;
        self.validation.protocol(tunes, self.seed)?;
        Usage::refuse(
            self.ranks() && has_costs,
            "⟨goal rank⟩ predicts no classes; drop ⟨costs⟩",
        )?;
        // Two classes are ranked by their 0/1 labels.
        let asked = self
            .target
            .task_given(if self.ranks() { Task::Either } else { usual });
        Usage::refuse(
            usual == Task::Classification && asked == Task::Regression,
            "this model only classifies; drop ⟨task⟩",
        )?;
        Usage::refuse(
            has_costs && [usual, asked].contains(&Task::Regression),
            "⟨costs⟩ needs a classifier with probabilities",
        )?;
        Ok(asked)
    }

    fn check_backtest(&self) -> Result<(), Usage> {
        let Action::Backtest { schedule, .. } = &self.action else {
            return Ok(());
        };
        check_ranges(Schedule::OPTIONS, schedule)?;
        let others: Vec<Parameter> = Validation::OPTIONS
            .iter()
            .filter(|option| !Validation::OF_BACKTEST.contains(&&*option.name()))
            .copied()
            .collect();
        if let Ok(Value::Object(values)) = serde_json::to_value(&self.validation) {
            let given: Validation = gather(&others, &values)?;
            Usage::refuse(
                given != Validation::default(),
                "a backtest has no folds and reserves no rows; of those options it takes only ⟨time⟩, ⟨entity⟩, ⟨gap⟩, ⟨label-end⟩, ⟨window⟩ and ⟨metric⟩",
            )?;
        }
        Usage::refuse(
            self.target.costs.is_some(),
            "a backtest gives probabilities, and takes no ⟨costs⟩",
        )?;
        Usage::refuse(
            self.columns.extremes == Some(Extremes::Missing),
            "⟨extremes missing⟩ reads the whole table, the future included; use ⟨by-date winsorize⟩ or ⟨by-date rank⟩",
        )
    }

    fn check_recipe(&self, recipe: &Recipe) -> Result<(), Usage> {
        let NamedColumns { absorbed, size, .. } = &recipe.columns;
        let expands = self.columns.preprocessing().expand.is_some();
        Usage::refuse(
            expands && (size.is_some() || !absorbed.is_empty()),
            "⟨degree⟩ and ⟨interactions⟩ would expand the columns of ⟨absorb⟩, ⟨exposure⟩ and ⟨trials⟩ too; add the columns that you want to the table",
        )?;
        Usage::refuse(
            size.is_some() && !self.columns.by_date.is_empty(),
            "⟨by-date⟩ would transform the column of ⟨exposure⟩ or ⟨trials⟩ too; drop it",
        )?;
        Usage::refuse(
            self.ranks() && (recipe.task == Task::Classification || size.is_some()),
            "⟨goal rank⟩ needs a model of a number, such as ridge or boosting",
        )
    }

    /// Whether only the order of each date's rows is asked for.
    pub(crate) fn ranks(&self) -> bool {
        self.target.goal == Some(Goal::Rank)
    }

    /// The model of a `fit`, as it would be for a number.
    pub(crate) fn recipe(&self) -> Option<Recipe> {
        if let Action::Fit(model) = &self.action {
            model.build(&self.context(false)).ok()
        } else {
            None
        }
    }

    pub(crate) fn context(&self, for_classes: bool) -> Context {
        Context {
            for_classes,
            intercept: !self.target.no_intercept,
            standardize: !self.columns.no_standardize,
            needs_probabilities: self.target.costs.is_some(),
            folds: self.validation.folding(self.seed),
            seed: self.seed,
        }
    }

    /// Whether the job is to forecast new rows, and not to describe or test these.
    pub(crate) fn predicts(&self) -> bool {
        match &self.action {
            Action::Compare { .. } | Action::Backtest { .. } => true,
            Action::Fit(_) => {
                self.ranks() || self.recipe().is_some_and(|recipe| !recipe.is_for_inference)
            }
            Action::Pca { .. } => false,
        }
    }

    pub(crate) fn missing(&self) -> Missing {
        self.columns.missing.unwrap_or(if self.predicts() {
            Missing::Keep
        } else {
            Missing::Drop
        })
    }

    pub(crate) fn roles(&self, task: Task) -> Roles {
        // A comparison is judged by mean losses, which one wild cell would swamp.
        let masks_unasked =
            matches!(self.action, Action::Compare { .. }) && self.missing() != Missing::Error;
        let Self {
            target,
            columns,
            validation,
            ..
        } = self.clone();
        let NamedColumns {
            clusters,
            absorbed,
            size,
            spares_entities,
        } = self
            .recipe()
            .map(|recipe| recipe.columns)
            .unwrap_or_default();
        Roles {
            clusters,
            absorbed,
            size,
            entity: validation.entity,
            label_end: validation.label_end,
            spares_entities,
            history: if let Action::Backtest { schedule, .. } = &self.action {
                Some(schedule.history())
            } else {
                None
            },
            target: target.target,
            positive: target.positive,
            task,
            features: columns.features,
            drop: columns.drop,
            categorical: columns.categorical,
            numeric: columns.numeric,
            counts: columns.counts,
            weights: columns.weights,
            missing: self.missing(),
            finds_identifiers: self.predicts(),
            masks_extremes: columns
                .extremes
                .map_or(masks_unasked, |extremes| extremes == Extremes::Missing),
            time: validation.time,
            group: validation.group,
            fold: validation.fold_column,
        }
    }
}
