//! The honest protocol: reserve test rows, tune by cross-validation, refit, and score the reserved rows once.

use std::time::Instant;

use risk::{
    Dataset, Error, Learner, Metric, Model, SafeDefault, Scheme, Scores, Splitter, Tunable, cross_validate,
    permutation_importance,
};

use crate::{AnyLearner, Assessment, Folding, Plan, Reserved, Scored, Seconds, Validation, caveats};

/// How a learner is tuned and judged. The default tunes on safe folds if it must, and does nothing more.
///
/// ```
/// use outsample::prelude::*;
///
/// let x = Matrix::from_fn(60, 3, |i, j| ((i * i * (j + 1)) as f64).sin());
/// let (data, lasso) = (Dataset::new(&x, x.column(0))?, AnyLearner::new(Lasso::default()));
/// let result = Protocol { nested: true, ..Protocol::default() }.assess(&lasso, &data, Reserved::Nothing)?;
/// assert!(result.cv.is_some_and(|cv| cv.scores.loss() < 0.01));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Protocol {
    /// Where the folds come from.
    pub folds: Folding,
    /// Whether folds are wanted. A learner that neither tunes nor searches is then cross-validated.
    pub cross_validate: bool,
    /// Whether to cross-validate any learner, repeating its tuning or search inside each fold.
    pub nested: bool,
    /// Whether to take the simplest setting within one standard error of the best.
    pub one_se: bool,
    /// The loss to tune on, in place of the learner's usual one.
    pub metric: Option<Metric>,
    /// Whether the learner holds rows out by itself, as in early stopping, so that the scheme should be reported.
    pub learner_splits: bool,
    /// Whether to measure a bagged model's [`importances`](Model::importances); on ordered or grouped rows, by folds.
    pub importances: bool,
    /// The seed for drawing reserved rows.
    pub seed: u64,
}

impl Protocol {
    /// Fits and judges `learner`.
    ///
    /// # Errors
    /// The splitter's or the learner's.
    pub fn assess(
        &self,
        learner: &AnyLearner,
        data: &Dataset<'_>,
        reserved: Reserved<'_>,
    ) -> Result<Assessment, Error> {
        self.assess_on(learner, &self.plan(learner, data, reserved)?)
    }

    /// Divides the data as [`Protocol::assess`] would.
    ///
    /// # Errors
    /// The splitter's.
    pub fn plan<'a>(
        &self,
        learner: &AnyLearner,
        data: &Dataset<'a>,
        reserved: Reserved<'a>,
    ) -> Result<Plan<'a>, Error> {
        let splits_rows = learner.has_choices()
            || self.learner_splits
            || self.nested
            || self.cross_validate
            || matches!(reserved, Reserved::Fraction(_));
        Plan::new(data, reserved, splits_rows.then_some(self.folds), self.seed)
    }

    /// Fits and judges `learner` on data that are already divided.
    ///
    /// # Errors
    /// As [`Protocol::assess`].
    pub fn assess_on(&self, learner: &AnyLearner, plan: &Plan<'_>) -> Result<Assessment, Error> {
        self.assess_unnumbered(learner, plan).map_err(|error| plan.renumber(error))
    }

    /// As [`Protocol::assess_on`], with an error's row numbered within the plan's training or test rows.
    pub(crate) fn assess_unnumbered(&self, learner: &AnyLearner, plan: &Plan<'_>) -> Result<Assessment, Error> {
        let (training, test, started) = (&plan.training, plan.test.as_ref(), Instant::now() - plan.took);
        let (tunes, scheme) = (learner.has_choices(), plan.scheme());
        let tuned = |scheme: Option<Scheme>| {
            scheme.filter(|_| tunes).map_or_else(|| learner.clone(), |scheme| self.tuned(learner, scheme))
        };
        let fit =
            |training: &Dataset<'_>| match scheme.and_then(|scheme| scheme.final_rows(training)).filter(|_| !tunes) {
                Some(window) => tuned(scheme).fit(&training.select(&window)),
                None => tuned(scheme).fit(training),
            };
        let mut model = fit(training)?;
        let (mut summary, mut fit_time) = (model.summary(), started.elapsed());
        let are_independent = caveats::rows_are_independent(training, scheme);
        // Rows that prove to be a series are fitted again with their order as their dates, for the model to check against.
        let is_undated = training.times().is_none() && training.groups().is_none();
        let dated = (!are_independent && is_undated && caveats::presumes_independence(&summary))
            .then(|| dated_by_order(training, scheme))
            .transpose()?;
        if let Some(dated) = &dated {
            let restarted = Instant::now();
            model = fit(dated)?;
            (summary, fit_time) = (model.summary(), fit_time + restarted.elapsed());
        }
        let training = dated.as_ref().unwrap_or(training);
        let window = scheme.and_then(|scheme| scheme.final_rows(training)).map(|rows| training.select(&rows));
        let (fitted_rows, chooses) = (window.as_ref().unwrap_or(training), tunes || summary.selection.is_some());
        let fitted = Instant::now();

        let in_test = |cause| Error::InTest { cause: Box::new(cause) };
        let forecast = test.map(|test| model.forecast_for(test)).transpose().map_err(in_test)?;
        let predicted = Instant::now();

        let mean = fitted_rows.response_mean()?;
        summary.notes.extend(test.and_then(|test| caveats::overlap(training, test)));
        let score = |(test, forecast): (&Dataset<'_>, _)| {
            Ok(Scored { rows: test.nrows(), scores: Scores::of(&forecast, test, mean)?, forecast })
        };
        let test = test.zip(forecast).map(score).transpose().map_err(in_test)?;
        let diagnostics = if are_independent { model.diagnostics(fitted_rows)? } else { Vec::new() };
        let train = score((fitted_rows, model.forecast_for(fitted_rows)?))?;
        summary.notes.extend(scheme.and_then(|_| caveats::whole_counts(training)));
        summary.notes.extend(caveats::one_sided(&train.forecast, training.schema()));
        let importances = match (self.importances, are_independent) {
            (false, _) => None,
            (true, true) => Some(model.importances(fitted_rows)?),
            (true, false) => Some(self.held_out_importances(&tuned(scheme.map(Scheme::lenient)), training)?),
        };
        summary.statistics.extend(diagnostics.iter().filter(|_| !chooses));
        if !are_independent {
            summary.notes.extend(caveats::unchecked(&summary));
            summary.notes.extend(scheme.and_then(|scheme| caveats::no_gap(training, scheme)));
        }
        let outer = scheme
            .filter(|_| self.nested || (self.cross_validate && !chooses))
            .map(|scheme| self.outer_scheme(scheme, chooses));
        let inner = scheme.map(Scheme::lenient);
        let cv = outer.map(|scheme| cross_validate(&tuned(inner), training, &scheme)).transpose()?;
        let folds = outer
            .or(scheme.filter(|_| tunes || self.cross_validate || self.learner_splits))
            .map(|scheme| scheme.split(training))
            .transpose()?
            .map(|splits| splits.count());
        let validation = plan.folds.clone().map(|(scheme, reason)| Validation {
            scheme: scheme.name(),
            folds,
            gap: scheme.gap().unwrap_or(0),
            window: scheme.window(),
            reserved: plan.draw.as_ref().map(|draw| if draw.is_latest { "latest" } else { "random" }),
            reason,
        });
        let seconds = Seconds {
            fit: fit_time.as_secs_f64(),
            predict: (predicted - fitted).as_secs_f64(),
            score: started.elapsed().saturating_sub(fit_time + (predicted - fitted)).as_secs_f64(),
        };
        Ok(Assessment { model, summary, diagnostics, importances, validation, train, cv, test, seconds })
    }

    /// Rows left out of a bag would be given away by their neighbours, so these come from whole folds.
    fn held_out_importances(&self, learner: &AnyLearner, data: &Dataset<'_>) -> Result<Vec<(String, f64)>, Error> {
        let folds = self.folds.split_coarsely(data)?.map(data, "measuring importances", |split| {
            let model = data.on_rows(&split.train_rows(), |training| learner.fit(training))?;
            let rises = |test: &Dataset<'_>| {
                (test.total_weight() > 0.0).then(|| permutation_importance(&model, test, self.seed)).transpose()
            };
            data.on_rows(&split.test_rows(), rises)
        })?;
        let folds: Vec<Vec<f64>> = folds.into_iter().flatten().collect();
        let mean = |term: usize| folds.iter().map(|rises| rises[term] / folds.len() as f64).sum();
        Ok(data.schema().terms().iter().enumerate().map(|(at, term)| (term.name.clone(), mean(at))).collect())
    }

    fn tuned(&self, learner: &AnyLearner, scheme: Scheme) -> AnyLearner {
        let tuned = learner.clone().tuned(scheme).one_se(self.one_se);
        AnyLearner::new(match self.metric {
            Some(metric) => tuned.metric(metric),
            None => tuned,
        })
    }

    /// A default walk-forward fold must have room for the inner folds' gap.
    pub(crate) fn outer_scheme(&self, scheme: Scheme, chooses: bool) -> Scheme {
        match (scheme, self.folds, scheme.gap()) {
            (Scheme::WalkForward(folds), Folding::Safe(_), Some(gap)) if chooses => {
                Scheme::WalkForward(folds.min_history(gap.saturating_add(1).saturating_mul(2)))
            }
            _ => scheme,
        }
    }
}

/// The rows with the dates of the panel that they prove to be, or else with their positions.
fn dated_by_order<'a>(data: &Dataset<'a>, scheme: Option<Scheme>) -> Result<Dataset<'a>, Error> {
    let choice = scheme.is_none().then(|| SafeDefault::default().choose(data).ok()).flatten();
    match choice.map(|choice| choice.link(data)).transpose()? {
        Some(panel) if panel.times().is_some() => Ok(panel),
        _ => data.clone().with_times(&(0..data.nrows() as i64).collect::<Vec<_>>()),
    }
}
