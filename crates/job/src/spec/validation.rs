//! How rows are reserved and folded.

use outsample::catalogue::Domain::{self, Choice, Fraction, Text};
use outsample::catalogue::{Usage, span_seconds};
use outsample::risk::{
    CombinatorialPurged, DEFAULT_FOLDS, KFold, Metric, PurgedKFold, SafeDefault, Schema, Scheme,
    WalkForward,
};
use outsample::{Folding, Protocol};
use serde::{Deserialize, Serialize};

use table::Encoded;

use super::group::options;

options! {
    /// How a model is tuned and judged.
    Validation {
        /// Reserve this share of the rows: the latest if they are ordered, otherwise a random draw
        test_fraction: Option<f64> = one("F", Fraction),
        /// The cross-validation scheme (default: one that is safe for these rows)
        cv: Option<SchemeName> = one("SCHEME", Choice(&["kfold", "loo", "walk-forward", "purged", "combinatorial", "none"])),
        /// The number of folds (default: 10; 5 when compare shuffles 500 rows or more; 6 spans, tested in pairs, for combinatorial)
        folds: Option<usize> = one("M", Domain::COUNT),
        /// A column that gives each row's fold
        fold_column: Option<String> = one("COL", Text),
        /// Cross-validate the tuning itself, for an honest error without reserved rows
        nested: bool = flag(),
        /// The column that orders the rows; equal times stay together (default: a lone date column)
        time: Option<String> = one("COL", Text),
        /// The column that names each row's asset or subject in a panel (default: one that plainly does)
        entity: Option<String> = one("COL", Text),
        /// How far ahead the target looks, in distinct times (or rows) or as a span such as 20d. That much is left out between training
        /// and test rows, and standard errors allow for it (default: estimated)
        gap: Option<Extent> = one("G", Domain::Extent(0)),
        /// The column of the last time that each row's target depends on, where that varies
        label_end: Option<String> = one("COL", Text),
        /// Walk forward, training each fold and the final model on this many of the latest times (or rows), or on a span such as 2y
        window: Option<Extent> = one("W", Domain::Extent(1)),
        /// A column whose equal values stay on one side of every split
        group: Option<String> = one("COL", Text),
        /// Take the simplest setting within one standard error of the best
        one_se: bool = flag(),
        /// The loss to tune on (default: the model's usual one)
        metric: Option<MetricName> = one("METRIC", Choice(&["mspe", "mae", "ic", "error-rate", "log-loss", "brier", "auc"])),
        /// Measure how much each column matters, by shuffling it among rows that the model has not seen
        importance: bool = flag(),
    }
}

/// The length of a gap or a window.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Extent {
    /// A number of distinct times, or of rows.
    Count(usize),
    /// A span of calendar time, such as `20d`.
    Span(String),
}

impl Extent {
    /// A span as the most distinct times that it covers in these rows, which is at least `least`.
    pub(crate) fn counted(
        &self,
        option: &str,
        least: usize,
        rows: &Encoded,
    ) -> Result<usize, Usage> {
        match self {
Self::Count(count) => Ok(*count),
Self::Span(span) => span_seconds(span).and_then(|seconds| rows.times_within(seconds)).map(|count| count.max(least)).ok_or_else(|| {
Usage(format!(
"⟨{option} {span}⟩ is a span of time, but the rows have no dates; give a number of periods or rows, or name a column of dates with ⟨time⟩"
))
}),
}
    }
}

/// A span is counted once the rows are read. Until then any count serves to check the other options.
fn count(extent: Option<&Extent>) -> Option<usize> {
    extent.map(|extent| {
        if let Extent::Count(count) = extent {
            *count
        } else {
            1
        }
    })
}

/// A cross-validation scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SchemeName {
    /// Shuffled folds.
    Kfold,
    /// A fold for each row.
    Loo,
    /// Each fold trains on the past.
    WalkForward,
    /// Contiguous folds that train on both sides.
    Purged,
    /// Every pair of contiguous spans is tested in turn.
    Combinatorial,
    /// No folds.
    None,
}

/// A [`Metric`], as an option spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MetricName {
    /// The mean squared prediction error.
    Mspe,
    /// The mean absolute error.
    Mae,
    /// One less the rank IC, which in a panel is taken by date.
    Ic,
    /// The share of wrong classes.
    ErrorRate,
    /// The log loss.
    LogLoss,
    /// The Brier score.
    Brier,
    /// One less the area under the ROC curve.
    Auc,
}

impl From<MetricName> for Metric {
    fn from(name: MetricName) -> Self {
        match name {
            MetricName::Mspe => Self::Mspe,
            MetricName::Mae => Self::Mae,
            MetricName::Ic => Self::Ic,
            MetricName::ErrorRate => Self::ErrorRate,
            MetricName::LogLoss => Self::LogLoss,
            MetricName::Brier => Self::Brier,
            MetricName::Auc => Self::Auc,
        }
    }
}

impl Validation {
    /// The options that a backtest takes. Its schedule does the work of the others.
    pub const OF_BACKTEST: [&str; 6] = ["time", "entity", "gap", "label-end", "window", "metric"];

    /// The number of splits that it makes, if that does not depend on the data.
    pub fn split_count(&self) -> Option<usize> {
        match self.folding(0) {
            Folding::Named(scheme) => scheme.count(),
            Folding::Safe(_) => None,
        }
    }

    /// The same, with each span of time as the most distinct times that it covers in these rows.
    pub(crate) fn with_spans_counted(&self, rows: &Encoded) -> Result<Self, Usage> {
        let counted = |name: &str, least: usize, extent: &Option<Extent>| {
            extent
                .as_ref()
                .map(|extent| extent.counted(name, least, rows).map(Extent::Count))
                .transpose()
        };
        Ok(Self {
            gap: counted("gap", 0, &self.gap)?,
            window: counted("window", 1, &self.window)?,
            ..self.clone()
        })
    }

    /// The protocol for a learner that does or does not have something to tune.
    pub(crate) fn protocol(&self, tunes: bool, seed: u64) -> Result<Protocol, Usage> {
        self.check(tunes)?;
        let shapes_folds = self.cv.is_some()
            || self.fold_column.is_some()
            || self.folds.is_some()
            || self.window.is_some();
        let gap_is_for_folds = self.gap.is_some() && self.test_fraction.is_none();
        Ok(Protocol {
            folds: self.folding(seed),
            cross_validate: (shapes_folds || gap_is_for_folds) && self.cv != Some(SchemeName::None),
            nested: self.nested,
            one_se: self.one_se,
            metric: self.metric.map(Metric::from),
            importances: self.importance,
            seed,
            ..Protocol::default()
        })
    }

    /// Refuses a metric for classes when the target is a number, and the other way round.
    pub(crate) fn check_metric(&self, schema: &Schema) -> Result<(), Usage> {
        let Some(metric) = self.metric else {
            return Ok(());
        };
        let is_for_numbers = matches!(metric, MetricName::Mspe | MetricName::Mae | MetricName::Ic);
        if schema.classes().is_empty() {
            Usage::refuse(
                !is_for_numbers,
                "the target is a number, so ⟨metric⟩ must be mspe, mae or ic",
            )
        } else {
            Usage::refuse(
                is_for_numbers,
                "the target is a class, so ⟨metric⟩ must be error-rate, log-loss, brier or auc",
            )?;
            Usage::refuse(
                metric == MetricName::Auc && schema.classes().len() > 2,
                "⟨metric auc⟩ is for two classes; use brier or log-loss",
            )
        }
    }

    pub(crate) fn folding(&self, seed: u64) -> Folding {
        let folds = self.folds.unwrap_or(DEFAULT_FOLDS);
        let gap = count(self.gap.as_ref()).unwrap_or(0);
        Folding::Named(match (self.cv, count(self.window.as_ref())) {
            _ if self.fold_column.is_some() => Scheme::GivenFolds,
            (Some(SchemeName::Kfold), _) => Scheme::KFold(KFold::new(folds).seed(seed)),
            (Some(SchemeName::Loo), _) => Scheme::LeaveOneOut,
            (Some(SchemeName::Purged), _) => Scheme::Purged(PurgedKFold::new(folds).gap(gap)),
            (Some(SchemeName::Combinatorial), _) => Scheme::Combinatorial(
                self.folds
                    .map_or_else(CombinatorialPurged::default, CombinatorialPurged::new)
                    .gap(gap),
            ),
            (Some(SchemeName::WalkForward), None) => {
                Scheme::WalkForward(WalkForward::new(folds).gap(gap))
            }
            (Some(SchemeName::WalkForward), Some(window)) => {
                Scheme::WalkForward(WalkForward::new(folds).gap(gap).window(window))
            }
            (Some(SchemeName::None) | None, _) => return Folding::Safe(self.safe_default(seed)),
        })
    }

    fn safe_default(&self, seed: u64) -> SafeDefault {
        let mut safe = SafeDefault::default().seed(seed);
        if let Some(folds) = self.folds {
            safe = safe.folds(folds);
        }
        if let Some(gap) = count(self.gap.as_ref()) {
            safe = safe.gap(gap);
        }
        if let Some(window) = count(self.window.as_ref()) {
            safe = safe.window(window);
        }
        safe
    }

    /// Refuses an option that would otherwise be ignored.
    fn check(&self, tunes: bool) -> Result<(), Usage> {
        use SchemeName::{Combinatorial, Kfold, Loo, Purged};
        let is_off = self.cv == Some(SchemeName::None);
        let shapes_folds = self.cv.is_some()
            || self.folds.is_some()
            || self.gap.is_some()
            || self.window.is_some()
            || self.group.is_some();
        let faults = [
            (
                self.fold_column.is_some() && shapes_folds,
                "⟨fold-column⟩ cannot be used with ⟨cv⟩, ⟨folds⟩, ⟨gap⟩, ⟨window⟩ or ⟨group⟩",
            ),
            (
                !tunes && (self.one_se || self.metric.is_some()),
                "⟨one-se⟩ and ⟨metric⟩ steer tuning, and there is nothing to tune",
            ),
            (
                is_off && self.gap.is_some() && self.test_fraction.is_none(),
                "⟨gap⟩ needs folds or ⟨test-fraction⟩; drop ⟨cv none⟩",
            ),
            (
                self.folds == Some(1) && matches!(self.cv, Some(Kfold | Purged)),
                "⟨folds⟩ must be at least 2",
            ),
            (
                is_off && tunes,
                "⟨cv none⟩ leaves nothing to tune by; give each of the model's options one value",
            ),
            (
                is_off && (self.nested || self.folds.is_some()),
                "⟨nested⟩ and ⟨folds⟩ need cross-validation; drop ⟨cv none⟩",
            ),
            (
                self.cv == Some(Loo)
                    && self
                        .metric
                        .is_some_and(|metric| Metric::from(metric).compares_rows()),
                "this ⟨metric⟩ compares the rows of a fold, and ⟨cv loo⟩ leaves one in each; use other folds",
            ),
            (
                self.cv == Some(Loo) && self.folds.is_some(),
                "⟨cv loo⟩ makes a fold of each row; drop ⟨folds⟩",
            ),
            (
                matches!(self.cv, Some(Kfold | Loo)) && self.gap.is_some(),
                "⟨gap⟩ needs ordered folds; use ⟨cv walk-forward⟩ or ⟨cv purged⟩",
            ),
            (
                matches!(
                    self.cv,
                    Some(Kfold | Loo | Purged | Combinatorial | SchemeName::None)
                ) && self.window.is_some(),
                "⟨window⟩ needs ⟨cv walk-forward⟩",
            ),
        ];
        faults
            .into_iter()
            .try_for_each(|(holds, message)| Usage::refuse(holds, message))
    }
}
