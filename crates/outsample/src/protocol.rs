//! The honest protocol: reserve test rows, tune by cross-validation, refit, and score the reserved rows once.

use std::time::Instant;

use risk::{
    CrossValidation, Dataset, Error, Learner, Metric, Model, SafeDefault, Scheme, SchemeChoice, Scores, Splits,
    Splitter, Statistic, Summary, Tunable, cross_validate, evaluate,
};
use serde::Serialize;

use crate::{AnyLearner, AnyModel, caveats};

/// How a learner is tuned and judged. The default tunes on safe folds if it must, and does nothing more.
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
    /// Whether to measure [`AnyModel::importances`].
    pub importances: bool,
    /// The seed for drawing reserved rows.
    pub seed: u64,
}

/// Where the folds come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Folding {
    /// A scheme picked by looking at the data.
    Safe(SafeDefault),
    /// This scheme.
    Named(Scheme),
}

impl Default for Folding {
    fn default() -> Self {
        Self::Safe(SafeDefault::default())
    }
}

/// For a learner that makes folds of its own, such as a search by cross-validation.
impl Splitter for Folding {
    fn split(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::Safe(default) => default.split(data),
            Self::Named(scheme) => scheme.lenient().split(data),
        }
    }

    fn split_coarsely(&self, data: &Dataset<'_>) -> Result<Splits, Error> {
        match self {
            Self::Safe(default) => default.choose(data)?.scheme.split_coarsely(data),
            Self::Named(scheme) => scheme.split_coarsely(data),
        }
    }
}

/// The rows that take no part in fitting or tuning.
#[derive(Clone, Copy, Debug)]
pub enum Reserved<'a> {
    /// There are none.
    Nothing,
    /// This share of the data: the latest rows if they are ordered, and otherwise a random draw.
    Fraction(f64),
    /// Separate data with the same columns.
    Rows(&'a Dataset<'a>),
}

/// A fitted model and everything measured about it.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The model, fitted to all the training rows, or to the latest window of them.
    pub model: AnyModel,
    /// Its summary, with the diagnostics where they are fair estimates of out-of-sample error.
    pub summary: Summary,
    /// Errors estimated by leaving out single rows; see [`Model::diagnostics`]. They are optimistic
    /// after tuning or a search. They would leak on ordered or grouped rows, which therefore have none.
    pub diagnostics: Vec<Statistic>,
    /// Each term's importance, if that was asked for.
    pub importances: Option<Vec<(String, f64)>>,
    /// The scheme, if anything was split.
    pub validation: Option<Validation>,
    /// Scores on the rows that it was fitted to, which flatter it.
    pub train: Scored,
    /// Cross-validation of the whole procedure.
    pub cv: Option<CrossValidation>,
    /// Scores on the reserved rows.
    pub test: Option<Scored>,
    /// Where the time went.
    pub seconds: Seconds,
}

/// Scores, and how many rows they are over.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scored {
    /// The number of rows.
    pub rows: usize,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
}

/// How the rows were split, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    /// See [`Scheme::name`].
    pub scheme: &'static str,
    /// The number of folds; `None` if rows were only reserved.
    pub folds: Option<usize>,
    /// The times or rows left out between training and test rows.
    pub gap: usize,
    /// The most times or rows that a fold, and the final model, is trained on.
    pub window: Option<usize>,
    /// How rows were reserved from the data: `"latest"` or `"random"`.
    pub reserved: Option<&'static str>,
    /// Why this scheme.
    pub reason: String,
}

/// Wall-clock time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Seconds {
    /// From the data to the fitted model and its inference: expansion, folds, tuning and refit.
    pub fit: f64,
    /// Predicting the reserved rows.
    pub predict: f64,
    /// All other scoring.
    pub score: f64,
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
        let started = Instant::now();
        let splits_rows = learner.has_choices() || self.nested || self.cross_validate;
        let choose = || splits_rows.then(|| self.choose(data)).transpose();
        match reserved {
            Reserved::Nothing => self.fit_and_score(learner, data, None, choose()?, started),
            Reserved::Rows(test) => self.fit_and_score(learner, data, Some(test), choose()?, started),
            Reserved::Fraction(fraction) => self.reserve_and_score(learner, data, fraction, started),
        }
    }

    fn reserve_and_score(
        &self,
        learner: &AnyLearner,
        data: &Dataset<'_>,
        fraction: f64,
        started: Instant,
    ) -> Result<Assessment, Error> {
        let choice = self.choose(data)?;
        // Given folds do not say whether the rows are ordered.
        let order = if choice.scheme == Scheme::GivenFolds {
            SafeDefault::default().choose(data)?.scheme
        } else {
            choice.scheme
        };
        let hold_out = order.hold_out(fraction, self.seed);
        let (train_rows, test_rows) = hold_out.rows(data)?;
        let (mut training, test) = (data.select(&train_rows).reporting_like(data), data.select(&test_rows));
        if let Some(weights) = training.weights().filter(|_| data.weights_are_relative()).map(<[f64]>::to_vec) {
            // Not even the reserved rows' weights may reach the model.
            training = training.with_weights(&weights)?;
        }
        let mut result = self.fit_and_score(learner, &training, Some(&test), Some(choice), started).map_err(
            |error| match error {
                Error::InTest { cause } => cause.among(&test_rows),
                other => other.among(&train_rows),
            },
        )?;
        if let Some(validation) = &mut result.validation {
            validation.reserved = Some(if hold_out.is_latest() { "latest" } else { "random" });
        }
        Ok(result)
    }

    fn fit_and_score(
        &self,
        learner: &AnyLearner,
        training: &Dataset<'_>,
        test: Option<&Dataset<'_>>,
        choice: Option<SchemeChoice>,
        started: Instant,
    ) -> Result<Assessment, Error> {
        let (tunes, scheme) = (learner.has_choices(), choice.as_ref().map(|choice| choice.scheme));
        let tuned = |scheme: Option<Scheme>| {
            scheme.filter(|_| tunes).map_or_else(|| learner.clone(), |scheme| self.tuned(learner, scheme))
        };
        let window = scheme.and_then(|scheme| scheme.final_rows(training)).map(|rows| training.select(&rows));
        let fitted_rows = window.as_ref().unwrap_or(training);
        let model = tuned(scheme).fit(if tunes { training } else { fitted_rows })?;
        let mut summary = model.summary();
        let chooses = tunes || summary.selection.is_some();
        let fitted = Instant::now();
        let in_test = |cause| Error::InTest { cause: Box::new(cause) };
        let forecast = test.map(|test| model.forecast(test.x())).transpose().map_err(in_test)?;
        let predicted = Instant::now();

        let mean = fitted_rows.response_mean()?;
        summary.notes.extend(test.and_then(|test| caveats::overlap(training, test)));
        let score = |(test, forecast): (&Dataset<'_>, _)| {
            Ok(Scored { rows: test.nrows(), scores: Scores::of(&forecast, test, mean)? })
        };
        let test = test.zip(forecast).map(score).transpose().map_err(in_test)?;
        let train = Scored { rows: fitted_rows.nrows(), scores: evaluate(&model, fitted_rows, fitted_rows)? };
        let are_independent = caveats::rows_are_independent(training, scheme)?;
        let diagnostics = if are_independent { model.diagnostics(fitted_rows)? } else { Vec::new() };
        let importances = self.importances.then(|| model.importances(fitted_rows)).transpose()?;
        summary.statistics.extend(diagnostics.iter().filter(|_| !chooses));
        if !are_independent {
            let has_inference = summary.coefficients.iter().any(|row| row.inference.is_some());
            summary.notes.extend(has_inference.then(|| caveats::DEPENDENT_INFERENCE.to_owned()));
            summary.notes.extend(self.importances.then(|| caveats::DEPENDENT_IMPORTANCES.to_owned()));
        }
        let outer = scheme
            .filter(|_| self.nested || (self.cross_validate && !chooses))
            .map(|scheme| self.outer_scheme(scheme, chooses));
        let inner = scheme.map(Scheme::lenient);
        let cv = outer.map(|scheme| cross_validate(&tuned(inner), training, &scheme)).transpose()?;
        let folds = outer
            .or(scheme.filter(|_| tunes || self.cross_validate))
            .map(|scheme| scheme.split(training))
            .transpose()?
            .map(|splits| splits.count());
        let validation = choice.map(|SchemeChoice { scheme, reason }| Validation {
            scheme: scheme.name(),
            folds,
            gap: scheme.gap().unwrap_or(0),
            window: scheme.window(),
            reserved: None,
            reason,
        });
        let seconds = Seconds {
            fit: (fitted - started).as_secs_f64(),
            predict: (predicted - fitted).as_secs_f64(),
            score: predicted.elapsed().as_secs_f64(),
        };
        Ok(Assessment { model, summary, diagnostics, importances, validation, train, cv, test, seconds })
    }

    fn choose(&self, data: &Dataset<'_>) -> Result<SchemeChoice, Error> {
        match self.folds {
            Folding::Safe(default) => default.choose(data),
            Folding::Named(scheme) => Ok(SchemeChoice { scheme, reason: "it was asked for".to_owned() }),
        }
    }

    fn tuned(&self, learner: &AnyLearner, scheme: Scheme) -> AnyLearner {
        let tuned = learner.clone().tuned(scheme).one_se(self.one_se);
        AnyLearner::new(match self.metric {
            Some(metric) => tuned.metric(metric),
            None => tuned,
        })
    }

    /// A default walk-forward fold must have room for the inner folds' gap.
    fn outer_scheme(&self, scheme: Scheme, chooses: bool) -> Scheme {
        match (scheme, self.folds, scheme.gap()) {
            (Scheme::WalkForward(folds), Folding::Safe(_), Some(gap)) if chooses => {
                Scheme::WalkForward(folds.min_history(gap.saturating_add(1).saturating_mul(2)))
            }
            _ => scheme,
        }
    }
}
