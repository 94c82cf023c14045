//! What a reader must be told when the rows are not independent.

use risk::{Dataset, Error, SafeDefault, Scheme};

pub(crate) const DEPENDENT_INFERENCE: &str = "Standard errors, p-values and criteria such as BIC assume independent rows. These are ordered or grouped, so the evidence may be far weaker, and only cross-validation can judge a choice of terms.";

pub(crate) const DEPENDENT_IMPORTANCES: &str = "The importances assume independent rows. These are ordered or grouped, so a column that merely tells neighbours apart can seem to matter.";

/// Whether a row could be left out alone without its neighbours giving it away.
pub(crate) fn rows_are_independent(data: &Dataset<'_>, scheme: Option<Scheme>) -> Result<bool, Error> {
    let is_declared =
        data.groups().is_some() || data.times().is_some() || scheme.is_some_and(|scheme| scheme.gap().is_some());
    Ok(!is_declared && SafeDefault::default().choose(data)?.scheme.gap().is_none())
}

/// A sentence if some test rows are dated no later than the training rows.
pub(crate) fn overlap(training: &Dataset<'_>, test: &Dataset<'_>) -> Option<String> {
    let last = training.times()?.iter().max()?;
    let early = test.times()?.iter().filter(|&time| time <= last).count();
    (early > 0).then(|| format!("{early} of the {} test rows are dated no later than the training rows, so their scores may flatter the model.", test.nrows()))
}
