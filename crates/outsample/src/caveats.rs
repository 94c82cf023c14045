//! What a reader must be told about the rows and the scores.

use risk::{Dataset, Forecast, SafeDefault, Schema, Scheme, Summary};

/// A gap this short is what rows without any dependence get.
const NEEDLESS_GAP: usize = 2;

/// The gap that the default folds would leave, if they would take the rows to be ordered.
pub(crate) fn safe_gap(data: &Dataset<'_>) -> Option<usize> {
    SafeDefault::default().choose(data).map_or(Some(0), |choice| choice.scheme.gap())
}

/// Whether a row could be left out alone without its neighbours giving it away.
pub(crate) fn rows_are_independent(data: &Dataset<'_>, scheme: Option<Scheme>) -> bool {
    let is_declared =
        data.groups().is_some() || data.times().is_some() || scheme.is_some_and(|scheme| scheme.gap().is_some());
    !is_declared && safe_gap(data).is_none()
}

/// Whether the summary has standard errors or a criterion that presume independent rows.
pub(crate) fn presumes_independence(summary: &Summary) -> bool {
    let is_inferred = summary.coefficients.iter().any(|row| row.inference.is_some());
    let is_averaged = summary.selection.as_ref().is_some_and(|search| search.inclusion.is_some());
    (is_inferred || is_averaged) && !summary.allows_for_dependence
}

/// A sentence if it does, for rows that are not independent.
pub(crate) fn unchecked(summary: &Summary) -> Option<String> {
    let sentence = "These standard errors presume independent rows, and the rows are ordered or grouped, so the evidence may be \
                    far weaker. They were kept as asked, or because there are under four dates or groups to check them by.";
    presumes_independence(summary).then(|| sentence.to_owned())
}

/// A sentence if a scheme leaves no gap between rows that need one.
pub(crate) fn no_gap(data: &Dataset<'_>, scheme: Scheme) -> Option<String> {
    let has_none = scheme != Scheme::GivenFolds && scheme.gap().unwrap_or(0) == 0;
    let gap = has_none.then(|| safe_gap(data))?.filter(|&gap| gap > NEEDLESS_GAP)?;
    Some(format!(
        "The target resembles its own past, and these folds leave no gap, so their scores may be far too good. \
         The default folds would leave a gap of {gap}."
    ))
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
