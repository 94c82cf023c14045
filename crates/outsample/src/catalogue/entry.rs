//! What the catalogue knows of one model, and what building it takes and gives.

use risk::{AnyLearner, AnyModel, EveryLevel, Task, Tunable};
use serde_json::Value;

use super::{Arguments, Parameter, Shape, Usage};
use crate::{Backfill, Blend, Folding};

/// The parameters that a comparison sets, given the number of rows and whether the target is a class.
type Compared = fn(usize, bool) -> Vec<(&'static str, Value)>;
type Build = fn(&Arguments, &Context) -> Result<Recipe, Usage>;

/// One model of the catalogue.
#[derive(Clone, Copy)]
pub struct Entry {
    /// Its name.
    pub name: &'static str,
    /// One line of help.
    pub about: &'static str,
    /// In groups, since models share some.
    parameters: &'static [&'static [Parameter]],
    pub(super) build: Build,
    pub(super) compared: Compared,
    /// In nanoseconds.
    cost: Option<fn(&Shape) -> f64>,
}

impl Entry {
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        parameters: &'static [&'static [Parameter]],
        build: Build,
    ) -> Self {
        Self {
            name,
            about,
            parameters,
            build,
            compared: |_, _| Vec::new(),
            cost: None,
        }
    }

    pub(super) const fn compared_with(self, compared: Compared) -> Self {
        Self { compared, ..self }
    }

    pub(super) const fn costing(self, cost: fn(&Shape) -> f64) -> Self {
        Self {
            cost: Some(cost),
            ..self
        }
    }

    /// Its parameters.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.parameters.concat()
    }

    /// Roughly the seconds of one core that it takes to tune and refit, if it is a model that is tried unasked.
    pub fn seconds(&self, shape: &Shape) -> Option<f64> {
        self.cost.map(|cost| cost(shape) / 1e9)
    }
}

/// What a model must know of the job around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Context {
    /// Whether the target is a class.
    pub for_classes: bool,
    /// Whether to fit an intercept.
    pub intercept: bool,
    /// Whether a method that would standardise the columns does so.
    pub standardize: bool,
    /// Whether probabilities are needed, as they are to decide by costs.
    pub needs_probabilities: bool,
    /// The folds, for a model that holds rows out by itself.
    pub folds: Folding,
    /// The seed of its random choices.
    pub seed: u64,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            for_classes: false,
            intercept: true,
            standardize: true,
            needs_probabilities: false,
            folds: Folding::default(),
            seed: 0,
        }
    }
}

/// A learner, and what a job must know of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// The learner.
    pub learner: AnyLearner,
    /// What the model predicts unless it is told otherwise.
    pub task: Task,
    /// The targets that it can be fitted to, within its task.
    pub targets: Targets,
    /// Whether it gives probabilities, if it is fitted to classes.
    pub gives_probabilities: bool,
    /// Whether it heeds [`Context::intercept`].
    pub has_intercept: bool,
    /// Whether it holds rows out by itself.
    pub learner_splits: bool,
    /// Whether its coefficients and tests are its point, so that by default it leaves incomplete rows out, as R does.
    pub is_for_inference: bool,
    /// The columns that its parameters name.
    pub columns: NamedColumns,
    /// Whether it is a least-squares fit, which the rows' means and cross-products suffice for.
    pub(crate) is_least_squares: bool,
    /// Whether it takes missing numbers as they are.
    pub(crate) takes_missing: bool,
    /// For a penalised model, the levels that need columns.
    pub(crate) every_level: Option<EveryLevel>,
    /// For a blend, each member with its weight.
    pub(crate) members: Vec<(f64, Recipe)>,
    /// For a blend that is a [`Backfill`](crate::Backfill), the period and the members for earlier rows.
    pub(crate) earlier: Option<(String, Vec<(f64, Recipe)>)>,
}

/// A limit on a model's target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Targets {
    /// There is none.
    Any,
    /// It has just two classes.
    TwoClasses,
    /// It is never negative.
    Counts,
}

/// Columns to which a model gives a part of their own. Whoever reads the table must supply them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamedColumns {
    /// Those to [cluster by](risk::Dataset::clustered_by).
    pub clusters: Vec<String>,
    /// Categorical terms whose fixed effects are absorbed.
    pub absorbed: Vec<String>,
    /// The numeric term that is an exposure or a number of trials.
    pub size: Option<String>,
    /// Whether a panel's entities must not be predictors, since the model is fitted to one date at a time.
    pub spares_entities: bool,
}

impl Recipe {
    /// For a least-squares fit.
    pub(super) fn by_least_squares(self) -> Self {
        Self {
            is_least_squares: true,
            ..self
        }
    }

    pub(super) fn limited_to(self, targets: Targets) -> Self {
        Self { targets, ..self }
    }

    /// For Fisher's rules, which part two classes and assume no distribution.
    pub(super) fn of_fisher(self) -> Self {
        Self {
            gives_probabilities: false,
            ..self.limited_to(Targets::TwoClasses)
        }
    }

    pub(crate) fn new(task: Task, learner: AnyLearner) -> Self {
        Self {
            learner,
            task,
            targets: Targets::Any,
            gives_probabilities: true,
            learner_splits: false,
            is_for_inference: false,
            columns: NamedColumns::default(),
            is_least_squares: false,
            takes_missing: false,
            every_level: None,
            members: Vec::new(),
            earlier: None,
            has_intercept: false,
        }
    }

    /// For a learner that heeds [`Context::intercept`].
    pub(super) fn linear(task: Task, learner: AnyLearner) -> Self {
        Self {
            has_intercept: true,
            ..Self::new(task, learner)
        }
    }

    /// For a blend, the learner that is made of `learner_of` each member.
    pub(crate) fn blended(&self, learner_of: &dyn Fn(&Self) -> AnyLearner) -> Option<AnyLearner> {
        let blend = |members: &[(f64, Self)]| {
            any(Blend::new(
                members
                    .iter()
                    .map(|(weight, member)| (*weight, learner_of(member))),
            ))
        };
        let later = (!self.members.is_empty()).then(|| blend(&self.members))?;
        Some(match &self.earlier {
            Some((period, members)) => any(Backfill {
                period: period.clone(),
                earlier: blend(members),
                later,
            }),
            None => later,
        })
    }

    /// For an unpenalised regression.
    pub(super) fn for_inference(task: Task, learner: AnyLearner) -> Self {
        Self {
            is_for_inference: true,
            ..Self::linear(task, learner)
        }
    }

    /// For a learner that needs no help with missing numbers, as one made of trees does not.
    pub(super) fn of_trees(task: Task, learner: AnyLearner) -> Self {
        Self {
            takes_missing: true,
            ..Self::new(task, learner)
        }
    }
}

/// A learner with its type hidden.
pub(super) fn any(learner: impl Tunable<Model: Into<AnyModel>> + 'static) -> AnyLearner {
    AnyLearner::new(learner)
}
