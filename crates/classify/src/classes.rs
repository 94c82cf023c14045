//! The classes that a fit saw, their priors, and turning their scores into probabilities.
//!
//! Invariant: a class without training rows gets probability 0, and keeps its column.

use core_linalg::{Marginals, Matrix, Sample, exp, softmax, vectorized};
use risk::{Dataset, Error, Forecast, Schema};

/// The rows of a learner that predicts either classes or a number.
pub(crate) fn labelled_sample<'a>(data: &'a Dataset<'_>) -> Result<Sample<'a>, Error> {
    if data.schema().classes().is_empty() {
        data.regression_sample()
    } else {
        data.classification_sample()
    }
}

/// The rows of positive weight.
pub(crate) fn used_rows(data: &Dataset<'_>) -> Vec<usize> {
    (0..data.nrows())
        .filter(|&row| data.weight(row) > 0.0)
        .collect()
}

/// The classes of positive weight, ascending.
pub(crate) fn present(data: &Dataset<'_>) -> Result<Vec<usize>, Error> {
    let weights = data.class_weights()?;
    Ok((0..weights.len())
        .filter(|&class| weights[class] > 0.0)
        .collect())
}

/// The two classes of a method that takes no more.
pub(crate) fn only_two(data: &Dataset<'_>) -> Result<[usize; 2], Error> {
    data.classification_sample()?;
    match data.schema().classes().len() {
        2 => Ok([0, 1]),
        _ => Err(Error::Unsupported {
            what: "rule for more than two classes",
            remedy: "fit LDA or a support vector machine",
        }),
    }
}

/// Checks priors, one for each of `classes`, and scales them to sum to 1.
pub(crate) fn normalized_priors(priors: &[f64], classes: usize) -> Result<Vec<f64>, Error> {
    let total: f64 = priors.iter().sum();
    if priors.len() != classes || !total.is_finite() || priors.iter().any(|&prior| prior <= 0.0) {
        return Err(Error::parameter(
            "priors",
            format!("{priors:?}"),
            format!("{classes} positive numbers, one for each class"),
        ));
    }
    Ok(priors.iter().map(|prior| prior / total).collect())
}

/// The log prior of each present class: as given, or else its share of the rows.
pub(crate) fn log_priors(data: &Dataset<'_>, given: Option<&[f64]>) -> Result<Vec<f64>, Error> {
    let weights = data.class_weights()?;
    let priors = match given {
        Some(given) => normalized_priors(given, weights.len())?,
        None => weights,
    };
    let total = priors.iter().sum::<f64>();
    let classes = present(data)?;
    Ok(classes
        .into_iter()
        .map(|class| (priors[class] / total).ln())
        .collect())
}

/// The forecast from log probabilities, each up to a constant for its row: a list for each of the `present` classes.
pub(crate) fn from_log_scores(
    schema: &Schema,
    present: &[usize],
    scores: &[Vec<f64>],
) -> Result<Forecast, Error> {
    let mut probabilities = Matrix::zeros(scores[0].len(), schema.classes().len());
    let mut shares = vec![0.0; present.len()];
    for row in 0..probabilities.nrows() {
        shares
            .iter_mut()
            .zip(scores)
            .for_each(|(share, scores)| *share = scores[row]);
        softmax(&mut shares);
        present
            .iter()
            .zip(&shares)
            .for_each(|(&class, &probability)| probabilities[(row, class)] = probability);
    }
    Forecast::from_probabilities(probabilities)
}

/// Checks a stored list of present classes.
pub(crate) fn check_present(schema: &Schema, present: &[usize]) -> Result<(), String> {
    let is_sound = present.len() >= 2 && present.is_sorted_by(|a, b| a < b);
    if is_sound && present.iter().all(|&class| class < schema.classes().len()) {
        Ok(())
    } else {
        Err("the fitted classes are not those of the target".to_owned())
    }
}

/// As [`check_present`], for a model that may predict a number instead.
pub(crate) fn check_present_or_none(schema: &Schema, present: &[usize]) -> Result<(), String> {
    if present.is_empty() && schema.classes().is_empty() {
        Ok(())
    } else {
        check_present(schema, present)
    }
}

/// The scores that such a model needs: one for a number, the log odds for two classes, and one each for more.
pub(crate) fn outputs_for(classes: usize) -> usize {
    if classes > 2 { classes } else { 1 }
}

/// The forecast from those scores.
pub(crate) fn from_outputs(
    schema: &Schema,
    present: &[usize],
    outputs: &[Vec<f64>],
) -> Result<Forecast, Error> {
    match present.len() {
        0 => Forecast::from_values(outputs[0].clone()),
        2 => from_log_scores(
            schema,
            present,
            &[vec![0.0; outputs[0].len()], outputs[0].clone()],
        ),
        _ => from_log_scores(schema, present, outputs),
    }
}

/// A response as an iterative solver wants it.
pub(crate) struct Targets {
    /// The present classes; none for a number.
    pub classes: Vec<usize>,
    /// Each row's place among those classes, or its response in standard deviations about the mean.
    pub values: Vec<f64>,
    /// That mean and standard deviation; 0 and 1 for classes.
    pub level: f64,
    pub unit: f64,
}

impl Targets {
    pub fn of(data: &Dataset<'_>) -> Result<Self, Error> {
        let y = data.y()?.iter();
        if !data.schema().classes().is_empty() {
            let classes = present(data)?;
            let values = y
                .map(|&class| classes.binary_search(&(class as usize)).unwrap_or(0) as f64)
                .collect();
            return Ok(Self {
                classes,
                values,
                level: 0.0,
                unit: 1.0,
            });
        }
        let response = data.select_terms(&[]);
        let spread = Marginals::of(response.regression_sample()?)
            .map_err(|failure| response.schema().explain(failure))?;
        let level = spread.mean(0);
        let unit = spread.sd(0);
        Ok(Self {
            classes: Vec::new(),
            values: y
                .map(|y| if unit > 0.0 { (y - level) / unit } else { 0.0 })
                .collect(),
            level,
            unit,
        })
    }
}

/// Replaces each log odds by its probability.
pub(crate) fn squash(values: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            for value in values {
                *value = 1.0 / (1.0 + exp(-*value));
            }
        },
    );
}
