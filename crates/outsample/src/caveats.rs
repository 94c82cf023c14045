//! What a reader must be told about the rows and the scores.

use risk::{Dataset, Forecast, SafeDefault, Schema, Scheme};

pub(crate) const DEPENDENT_INFERENCE: &str = "Standard errors, p-values and criteria such as BIC assume independent rows. These are ordered or grouped, so the evidence may be far weaker, and only cross-validation can judge a choice of terms.";

pub(crate) const DEPENDENT_IMPORTANCES: &str = "The importances assume independent rows. These are ordered or grouped, so a column that merely tells neighbours apart can seem to matter.";

/// Whether a row could be left out alone without its neighbours giving it away.
pub(crate) fn rows_are_independent(data: &Dataset<'_>, scheme: Option<Scheme>) -> bool {
    let is_declared =
        data.groups().is_some() || data.times().is_some() || scheme.is_some_and(|scheme| scheme.gap().is_some());
    !is_declared && SafeDefault::default().choose(data).is_ok_and(|choice| choice.scheme.gap().is_none())
}

/// A sentence if some test rows are dated no later than the training rows.
pub(crate) fn overlap(training: &Dataset<'_>, test: &Dataset<'_>) -> Option<String> {
    let last = training.times()?.iter().max()?;
    let early = test.times()?.iter().filter(|&time| time <= last).count();
    (early > 0).then(|| format!("{early} of the {} test rows are dated no later than the training rows, so their scores may flatter the model.", test.nrows()))
}

/// A sentence if the rows are a table of frequencies, which no fold divides.
pub(crate) fn whole_counts(data: &Dataset<'_>) -> Option<String> {
    let sentence = "A counted row stays whole in a fold, so held-out scores are for combinations never seen, and may be far too \
                    gloomy. If the counts are of separate observations, give a row for each.";
    (data.observations() > 3.0 * data.nrows() as f64).then(|| sentence.to_owned())
}

/// A sentence if a classifier gives every row the same class.
pub(crate) fn one_sided(forecast: &Forecast, schema: &Schema) -> Option<String> {
    let first = *forecast.values.first()?;
    let class = schema.classes().get(first as usize).filter(|_| forecast.values.iter().all(|&value| value == first))?;
    Some(format!("It predicts `{class}` for every training row. If other mistakes cost more, decide by costs."))
}
