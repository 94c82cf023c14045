//! A linear model's coefficients as a matrix.

use std::collections::{HashMap, HashSet};

use outsample::AnyModel;
use outsample::risk::{INTERCEPT, Model};

/// The coefficients of each equation: the only one or, for three classes or more, one for each class.
#[derive(Clone, Debug, PartialEq)]
pub struct Slopes {
    /// Each numeric feature, and each level of a categorical one.
    pub names: Vec<String>,
    /// Each equation's slope on each of those. It is 0 for what the model leaves out, such as a baseline level.
    pub slopes: Vec<Vec<f64>>,
    /// Each equation's intercept.
    pub intercepts: Vec<f64>,
}

impl Slopes {
    /// Those of a model that was given these `features`; `None` if it has no coefficients.
    pub fn of(model: &AnyModel, features: &[String]) -> Option<Self> {
        let coefficients = Some(model.summary().coefficients).filter(|rows| !rows.is_empty())?;
        let schema = model.schema();
        let levels: HashMap<&str, &[String]> = schema
            .terms()
            .iter()
            .filter_map(|term| Some((term.name.as_str(), term.levels()?)))
            .collect();
        let mut names = Vec::new();
        for feature in features.iter().map(|feature| feature.trim()) {
            match levels.get(feature) {
                Some(levels) => {
                    names.extend(levels.iter().map(|level| format!("{feature}={level}")))
                }
                None => names.push(feature.to_owned()),
            }
        }
        let estimates: HashMap<(Option<&String>, &str), f64> = coefficients
            .iter()
            .filter_map(|row| Some(((row.class.as_ref(), row.term.as_str()), row.estimate?)))
            .collect();
        let named: HashSet<Option<&String>> =
            coefficients.iter().map(|row| row.class.as_ref()).collect();
        let equations: Vec<Option<&String>> = if named.len() == 1 {
            named.into_iter().collect()
        } else {
            schema.classes().iter().map(Some).collect()
        };
        let estimate = |class, name: &str| estimates.get(&(class, name)).copied().unwrap_or(0.0);
        let row = |&class| names.iter().map(|name| estimate(class, name)).collect();
        Some(Self {
            slopes: equations.iter().map(row).collect(),
            intercepts: equations
                .iter()
                .map(|&class| estimate(class, INTERCEPT))
                .collect(),
            names,
        })
    }
}
