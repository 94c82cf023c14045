//! Every model that can be asked for by name: its task, parameters, defaults, cost and help.
//!
//! `fit`, `select` and `compare` all build their learners here, so a name means one model everywhere.
//!
//! ```
//! use outsample::catalogue::{Context, ModelSpec};
//! use outsample::prelude::*;
//!
//! let ridge = ModelSpec::new("ridge").with("lambda", 4.0).build(&Context::default())?.learner;
//! let data = Dataset::new(Matrix::from_columns(&[[-1.0, 1.0, -1.0, 1.0]]), &[0.0, 4.0, 2.0, 6.0])?;
//! assert_eq!(ridge.fit(&data)?, Ridge::default().lambda(4.0).fit(&data)?.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod blend;
mod cost;
mod densities;
mod entry;
mod inference;
mod kernels;
mod parameter;
mod regressions;
mod selection;
mod trees;

use std::collections::BTreeMap;

use arguments::Arguments;
pub use blend::{BASELINE, BLEND};
pub use cost::Shape;
pub use entry::{Context, Entry, NamedColumns, Recipe, Targets};
pub use inference::FAMA_MACBETH;
pub use parameter::{Domain, Parameter, Usage, span_seconds};
use risk::{AnyLearner, RegressionRoute, Setting, Task};
pub use selection::SELECT;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The models, in the order in which help lists them.
pub const MODELS: &[Entry] = &[
    regressions::OLS,
    regressions::RIDGE,
    regressions::LASSO,
    regressions::ELASTIC_NET,
    regressions::PCR,
    regressions::LOGISTIC,
    regressions::PROBIT,
    regressions::POISSON,
    densities::LDA,
    densities::QDA,
    densities::FISHER,
    kernels::KERNEL_FISHER,
    densities::NAIVE_BAYES,
    trees::TREE,
    kernels::KNN,
    kernels::SVM,
    trees::BAGGING,
    trees::FOREST,
    trees::ADABOOST,
    trees::BOOSTING,
    kernels::NETWORK,
];

/// A model's name, and the parameters that are not left at their defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelSpec {
    /// That of one of the [`MODELS`], or of [`FAMA_MACBETH`], [`BLEND`], [`BASELINE`] or [`SELECT`].
    pub name: String,
    /// Values by name, such as `"min-leaf": [5, 20]`.
    #[serde(default)]
    pub parameters: BTreeMap<String, Value>,
}

impl Entry {
    /// The entry with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<&'static Self, Usage> {
        Self::among(Self::all_to_fit().chain([&SELECT]), name)
    }

    /// The [`MODELS`], and the others that `fit` takes.
    pub fn all_to_fit() -> impl Iterator<Item = &'static Self> + Clone {
        MODELS.iter().chain([&FAMA_MACBETH, &BLEND, &BASELINE])
    }

    /// The one of these entries that has this name.
    ///
    /// # Errors
    /// If none has.
    pub fn among(
        entries: impl Iterator<Item = &'static Self> + Clone,
        name: &str,
    ) -> Result<&'static Self, Usage> {
        entries
            .clone()
            .find(|entry| entry.name == name)
            .ok_or_else(|| {
                let names: Vec<&str> = entries.map(|entry| entry.name).collect();
                Usage(format!(
                    "there is no model {name:?}; give one of {}",
                    names.join(", ")
                ))
            })
    }

    /// The model with the parameters that a comparison gives it on this many rows.
    pub fn for_comparison(&self, rows: usize, for_classes: bool) -> ModelSpec {
        let parameters = (self.compared)(rows, for_classes)
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value));
        ModelSpec {
            name: self.name.to_owned(),
            parameters: parameters.collect(),
        }
    }
}

impl ModelSpec {
    /// The model at its defaults.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parameters: BTreeMap::new(),
        }
    }

    /// The same model with a value, or a list of them to tune over, for one parameter.
    pub fn with(mut self, parameter: &str, value: impl Into<Value>) -> Self {
        self.parameters.insert(parameter.to_owned(), value.into());
        self
    }

    /// The same model with the values that tuning chose.
    pub fn at(self, setting: &Setting) -> Self {
        setting.values().fold(self, |spec, (name, value)| {
            if value == f64::from(value as u32) {
                spec.with(name, value as u32)
            } else {
                spec.with(name, value)
            }
        })
    }

    /// Its learner. A model of a number that is asked for classes regresses their 0/1 labels.
    ///
    /// # Errors
    /// If the model or a parameter is unknown, a value is out of range, or two parameters clash.
    pub fn build(&self, context: &Context) -> Result<Recipe, Usage> {
        let entry = Entry::named(&self.name)?;
        let recipe = (entry.build)(
            &Arguments::new(entry.name, &entry.parameters(), &self.parameters)?,
            context,
        )?;
        Usage::refuse(
            !context.intercept && !recipe.has_intercept,
            "this model has no intercept to leave out; drop ⟨no-intercept⟩",
        )?;
        if recipe.task == Task::Regression && context.for_classes {
            return Ok(Recipe {
                learner: AnyLearner::new(RegressionRoute::new(recipe.learner)),
                is_least_squares: false,
                ..recipe
            });
        }
        Ok(recipe)
    }
}
