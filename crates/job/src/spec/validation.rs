//! How rows are reserved and folded.

use outsample::catalogue::Domain::{self, Choice, Fraction, Text};
use outsample::catalogue::Usage;
use outsample::risk::{
    DEFAULT_FOLDS, KFold, Metric, PurgedKFold, SafeDefault, Schema, Scheme, WalkForward,
};
use outsample::{Folding, Protocol};
use serde::{Deserialize, Serialize};

use super::group::options;

options! {
    /// How a model is tuned and judged.
    Validation {
        /// Reserve this share of the rows: the latest if they are ordered, otherwise a random draw
        test_fraction: Option<f64> = one("F", Fraction),
        /// The cross-validation scheme (default: one that is safe for these rows)
        cv: Option<SchemeName> = one("SCHEME", Choice(&["kfold", "loo", "walk-forward", "purged", "none"])),
        /// The number of folds (default: 10)
        folds: Option<usize> = one("M", Domain::COUNT),
        /// A column that gives each row's fold
        fold_column: Option<String> = one("COL", Text),
        /// Cross-validate the tuning itself, for an honest error without reserved rows
        nested: bool = flag(),
        /// The column that orders the rows; equal times stay together (default: a lone date column)
        time: Option<String> = one("COL", Text),
        /// Distinct times (or rows) to leave out between training and test rows
        gap: Option<usize> = one("G", Domain::NATURAL),
        /// Walk forward, training each fold and the final model on this many of the latest times (or rows)
        window: Option<usize> = one("W", Domain::COUNT),
        /// A column whose equal values stay on one side of every split
        group: Option<String> = one("COL", Text),
        /// Take the simplest setting within one standard error of the best
        one_se: bool = flag(),
        /// The loss to tune on (default: the model's usual one)
        metric: Option<MetricName> = one("METRIC", Choice(&["mspe", "mae", "error-rate", "log-loss", "brier"])),
    }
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
    /// The share of wrong classes.
    ErrorRate,
    /// The log loss.
    LogLoss,
    /// The Brier score.
    Brier,
}

impl Validation {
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
            metric: self.metric.map(|metric| match metric {
                MetricName::Mspe => Metric::Mspe,
                MetricName::Mae => Metric::Mae,
                MetricName::ErrorRate => Metric::ErrorRate,
                MetricName::LogLoss => Metric::LogLoss,
                MetricName::Brier => Metric::Brier,
            }),
            seed,
            ..Protocol::default()
        })
    }

    /// Refuses a metric for classes when the target is a number, and the other way round.
    pub(crate) fn check_metric(&self, schema: &Schema) -> Result<(), Usage> {
        let Some(metric) = self.metric else {
            return Ok(());
        };
        let is_for_numbers = matches!(metric, MetricName::Mspe | MetricName::Mae);
        if schema.classes().is_empty() {
            Usage::refuse(
                !is_for_numbers,
                "the target is a number, so ⟨metric⟩ must be mspe or mae",
            )
        } else {
            Usage::refuse(
                is_for_numbers,
                "the target is a class, so ⟨metric⟩ must be error-rate, log-loss or brier",
            )
        }
    }

    pub(crate) fn folding(&self, seed: u64) -> Folding {
        let folds = self.folds.unwrap_or(DEFAULT_FOLDS);
        let gap = self.gap.unwrap_or(0);
        Folding::Named(match (self.cv, self.window) {
            _ if self.fold_column.is_some() => Scheme::GivenFolds,
            (Some(SchemeName::Kfold), _) => Scheme::KFold(KFold::new(folds).seed(seed)),
            (Some(SchemeName::Loo), _) => Scheme::LeaveOneOut,
            (Some(SchemeName::Purged), _) => Scheme::Purged(PurgedKFold::new(folds).gap(gap)),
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
        if let Some(gap) = self.gap {
            safe = safe.gap(gap);
        }
        if let Some(window) = self.window {
            safe = safe.window(window);
        }
        safe
    }

    /// Refuses an option that would otherwise be ignored.
    fn check(&self, tunes: bool) -> Result<(), Usage> {
        use SchemeName::{Kfold, Loo, Purged};
        let is_off = self.cv == Some(SchemeName::None);
        let shapes_folds = self.cv.is_some()
            || self.folds.or(self.gap).or(self.window).is_some()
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
                self.cv == Some(Loo) && self.folds.is_some(),
                "⟨cv loo⟩ makes a fold of each row; drop ⟨folds⟩",
            ),
            (
                matches!(self.cv, Some(Kfold | Loo)) && self.gap.is_some(),
                "⟨gap⟩ needs ordered folds; use ⟨cv walk-forward⟩ or ⟨cv purged⟩",
            ),
            (
                matches!(self.cv, Some(Kfold | Loo | Purged | SchemeName::None))
                    && self.window.is_some(),
                "⟨window⟩ needs ⟨cv walk-forward⟩",
            ),
        ];
        faults
            .into_iter()
            .try_for_each(|(holds, message)| Usage::refuse(holds, message))
    }
}
