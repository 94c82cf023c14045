//! One point of a tuning grid: named numbers that know which way is simpler.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, format_number};

/// Which values of a parameter give the simpler model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Simpler {
    /// As with a penalty.
    Larger,
    /// As with a number of components.
    Smaller,
}

/// A value for each tuned parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting(Vec<Parameter>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parameter {
    name: String,
    value: f64,
    simpler: Simpler,
}

impl Setting {
    /// A value for one parameter.
    pub fn new(name: &str, value: f64, simpler: Simpler) -> Self {
        Self(vec![Parameter {
            name: name.to_owned(),
            value,
            simpler,
        }])
    }

    /// A value for the strength of a penalty, `lambda`.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`] unless it is finite and not negative.
    pub fn lambda(lambda: f64) -> Result<Self, Error> {
        let setting = Self::new("lambda", lambda, Simpler::Larger);
        setting.get_lambda().map(|_| setting)
    }

    /// The strength of the penalty.
    ///
    /// # Errors
    /// As [`Setting::lambda`] and [`Setting::get`].
    pub fn get_lambda(&self) -> Result<f64, Error> {
        match self.get("lambda")? {
            lambda if lambda >= 0.0 && lambda.is_finite() => Ok(lambda),
            lambda => Err(Error::parameter(
                "lambda",
                lambda,
                "finite and not negative",
            )),
        }
    }

    /// These parameters, then those of `other`. The earlier ones decide which setting is simpler.
    pub fn and(mut self, other: &Self) -> Self {
        self.0.extend_from_slice(&other.0);
        self
    }

    /// The value of a parameter.
    ///
    /// # Errors
    /// [`Error::Untuned`] if it has none.
    pub fn get(&self, name: &'static str) -> Result<f64, Error> {
        self.values()
            .find(|&(known, _)| known == name)
            .map(|(_, value)| value)
            .ok_or(Error::Untuned { name })
    }

    /// Each parameter's name and value.
    pub fn values(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0
            .iter()
            .map(|parameter| (parameter.name.as_str(), parameter.value))
    }

    /// If this setting is at an end of `grid` in the parameter `name`, the next `count` past it, each `ratio` times the one
    /// before. A ratio under 1 looks past the lower end.
    pub fn past_end(&self, grid: &[Self], name: &'static str, ratio: f64, count: i32) -> Vec<Self> {
        let Some(own) = self.0.iter().find(|parameter| parameter.name == name) else {
            return Vec::new();
        };
        let is_further = |value: f64| (value - own.value) * (ratio - 1.0) > 0.0;
        if grid
            .iter()
            .any(|other| other.get(name).is_ok_and(is_further))
        {
            return Vec::new();
        }
        (1..=count)
            .map(|step| Self::new(name, own.value * ratio.powi(step), own.simpler))
            .collect()
    }

    /// If this is the weakest penalty of `grid`, two more decades of them.
    pub fn weaker_penalties(&self, grid: &[Self]) -> Vec<Self> {
        self.past_end(grid, "lambda", 10_f64.powf(-0.1), 20)
    }

    /// `Less` when this setting is the simpler.
    pub(crate) fn compare_complexity(&self, other: &Self) -> Ordering {
        let compare = |(ours, other): (&Parameter, &Parameter)| match ours.simpler {
            Simpler::Larger => other.value.total_cmp(&ours.value),
            Simpler::Smaller => ours.value.total_cmp(&other.value),
        };
        self.0
            .iter()
            .zip(&other.0)
            .map(compare)
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self
            .values()
            .map(|(name, value)| format!("{name} = {}", format_number(value)))
            .collect();
        f.write_str(&parts.join(", "))
    }
}
