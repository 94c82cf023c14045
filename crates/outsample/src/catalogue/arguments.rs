//! A model's parameters with their values, and the learners that a list of values makes.

use std::collections::BTreeMap;

use risk::{AnyLearner, Simpler, Sweep};
use serde_json::Value;

use super::{Parameter, Usage};

/// Checked values by name, with the defaults filled in. Each is held as a list.
pub(super) struct Arguments(BTreeMap<String, Vec<Value>>);

/// A parameter, and how one of its values sets a learner.
pub(super) type Setter<L> = (&'static str, Simpler, fn(L, f64) -> L);

impl Arguments {
    pub fn new(
        model: &str,
        parameters: &[Parameter],
        given: &BTreeMap<String, Value>,
    ) -> Result<Self, Usage> {
        if let Some(name) = given.keys().find(|name| {
            parameters
                .iter()
                .all(|parameter| parameter.name() != **name)
        }) {
            return Err(Usage(format!("{model} has no parameter ⟨{name}⟩")));
        }
        let mut values = BTreeMap::new();
        for parameter in parameters {
            let value = match (given.get(&parameter.name()), parameter.default) {
                (Some(value), _) => parameter.checked(value)?,
                (None, Some(default)) => parameter.domain.parse(default).map_err(Usage)?,
                (None, None) => continue,
            };
            match value {
                Value::Bool(false) => None,
                Value::Array(list) => values.insert(parameter.name(), list),
                single => values.insert(parameter.name(), vec![single]),
            };
        }
        Ok(Self(values))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.0.get(name).into_iter().flatten()
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.values(name).filter_map(Value::as_f64).collect()
    }

    pub fn counts(&self, name: &str) -> Vec<usize> {
        self.values(name)
            .filter_map(Value::as_u64)
            .map(|count| count as usize)
            .collect()
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.counts(name).pop()
    }

    pub fn words(&self, name: &str) -> Vec<&str> {
        self.values(name).filter_map(Value::as_str).collect()
    }

    pub fn word(&self, name: &str) -> Option<&str> {
        self.words(name).pop()
    }

    /// The learner with `set` applied to the parameter's numbers, if it has any.
    pub fn with_numbers<L>(&self, name: &str, learner: L, set: fn(L, Vec<f64>) -> L) -> L {
        if self.has(name) {
            set(learner, self.numbers(name))
        } else {
            learner
        }
    }

    /// The same for whole numbers.
    pub fn with_counts<L>(&self, name: &str, learner: L, set: fn(L, Vec<usize>) -> L) -> L {
        if self.has(name) {
            set(learner, self.counts(name))
        } else {
            learner
        }
    }

    /// `finish` of `base` at every combination of the parameters' values. One without values leaves `base` as it is.
    pub fn grid<L: Clone>(
        &self,
        base: L,
        setters: &[Setter<L>],
        finish: &dyn Fn(L) -> AnyLearner,
    ) -> AnyLearner {
        let Some((&(name, simpler, set), rest)) = setters.split_first() else {
            return finish(base);
        };
        let at = |value: f64| self.grid(set(base.clone(), value), rest, finish);
        match self.numbers(name)[..] {
            [] => self.grid(base.clone(), rest, finish),
            [only] => at(only),
            ref values => AnyLearner::new(Sweep::new(name, values, simpler, at)),
        }
    }
}
