//! What a reader must be told about the rows and the scores.

use risk::{Dataset, Forecast, SafeDefault, Schema, Scheme, Summary};

/// Sentences on whatever in the summary presumes independent rows.
pub(crate) fn dependence(summary: &Summary) -> impl Iterator<Item = String> {
    let is_unchecked = !summary.allows_for_dependence && summary.coefficients.iter().any(|row| row.inference.is_some());
    let inference = "These standard errors presume independent rows, and these rows are ordered or grouped, so the evidence may be \
                     far weaker. Least squares and two-class or count models allow for that by default, given the time or the groups.";
    let has_criterion =
        summary.selection.as_ref().is_some_and(|search| !search.criterion.starts_with("cross-validated"));
    let selection = "The criterion presumes independent rows. These are ordered or grouped, so it may keep terms that predict \
                     nothing; choose by cross-validation.";
    [(is_unchecked, inference), (has_criterion, selection)]
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, text)| text.to_owned())
}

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
