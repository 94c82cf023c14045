//! The honest protocol: reserve test rows, tune by cross-validation, refit, and score the reserved rows once.

use std::time::Instant;

use risk::{
    CrossValidation, Dataset, Error, Learner, Metric, Model, SafeDefault, Scheme, SchemeChoice, Scores, Splitter,
    Summary, Tunable, cross_validate, evaluate,
};
use serde::Serialize;

use crate::{AnyLearner, AnyModel};

/// How a learner is tuned and judged. The default tunes on safe folds if it must, and does nothing more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Protocol {
    /// Where the folds come from.
    pub folds: Folding,
    /// Whether to cross-validate a learner that has nothing to tune.
    pub cross_validate: bool,
    /// Whether to cross-validate any learner, repeating its tuning inside each fold.
    pub nested: bool,
    /// Whether to take the simplest setting within one standard error of the best.
    pub one_se: bool,
    /// The loss to tune on, in place of the learner's usual one.
    pub metric: Option<Metric>,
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
    /// The model, fitted to all the training rows.
    pub model: AnyModel,
    /// Its summary, diagnostics included.
    pub summary: Summary,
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
        let tunes = learner.has_choices();
        let validates = self.nested || (self.cross_validate && !tunes);
        let splits_rows = tunes || validates || matches!(reserved, Reserved::Fraction(_));
        let choice = splits_rows.then(|| self.choose(data)).transpose()?;
        let (training, test) = match (reserved, &choice) {
            (Reserved::Fraction(fraction), Some(choice)) => {
                let (training, test) = choice.scheme.hold_out(fraction, self.seed).divide(data)?;
                (training, Some(test))
            }
            (Reserved::Rows(test), _) => (data.clone(), Some(test.clone())),
            _ => (data.clone(), None),
        };
        let learner = choice
            .as_ref()
            .filter(|_| tunes)
            .map_or_else(|| learner.clone(), |choice| self.tuned(learner, choice.scheme));
        let model = learner.fit(&training)?;
        let mut summary = model.summary();
        let fitted = Instant::now();
        let forecast = test.as_ref().map(|test| model.forecast(test.x())).transpose()?;
        let predicted = Instant::now();

        let score = |(test, forecast): (Dataset<'_>, _)| {
            Scores::of(&forecast, &test, training.response_mean()?).map(|scores| Scored { rows: test.nrows(), scores })
        };
        let test = test.zip(forecast).map(score).transpose()?;
        let train = Scored { rows: training.nrows(), scores: evaluate(&model, &training, &training)? };
        summary.statistics.extend(model.diagnostics(&training)?);
        let outer = choice.as_ref().filter(|_| validates).map(|choice| self.outer_scheme(choice.scheme, tunes));
        let cv = outer.map(|scheme| cross_validate(&learner, &training, &scheme)).transpose()?;
        let describe = |SchemeChoice { scheme, reason }| {
            let folds = (tunes || validates).then(|| outer.unwrap_or(scheme).split(&training)).transpose()?;
            Ok(Validation {
                scheme: scheme.name(),
                folds: folds.map(|splits| splits.count()),
                gap: scheme.gap().unwrap_or(0),
                reason,
            })
        };
        let validation: Result<_, Error> = choice.map(describe).transpose();
        let seconds = Seconds {
            fit: (fitted - started).as_secs_f64(),
            predict: (predicted - fitted).as_secs_f64(),
            score: predicted.elapsed().as_secs_f64(),
        };
        Ok(Assessment { model, summary, validation: validation?, train, cv, test, seconds })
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
    fn outer_scheme(&self, scheme: Scheme, tunes: bool) -> Scheme {
        match (scheme, self.folds, scheme.gap()) {
            (Scheme::WalkForward(folds), Folding::Safe(_), Some(gap)) if tunes => {
                Scheme::WalkForward(folds.min_history(gap.saturating_add(1).saturating_mul(2)))
            }
            _ => scheme,
        }
    }
}
