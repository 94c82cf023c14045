//! How rows are reserved and folded.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use outsample::risk::{DEFAULT_FOLDS, KFold, Metric, PurgedKFold, SafeDefault, Schema, Scheme, WalkForward};
use outsample::{Folding, Protocol};
use table::Roles;

use crate::Usage;

#[derive(Args)]
#[command(next_help_heading = "Validation")]
pub struct ValidationOptions {
    /// A file of reserved rows, scored once
    #[arg(long, value_name = "FILE", conflicts_with = "test_fraction")]
    pub test: Option<PathBuf>,

    /// Reserve this share of the rows: the latest if they are ordered, otherwise a random draw
    #[arg(long, value_name = "F", value_parser = fraction)]
    pub test_fraction: Option<f64>,

    /// The cross-validation scheme [default: one that is safe for these rows]
    #[arg(long, value_name = "SCHEME")]
    cv: Option<SchemeName>,

    /// The number of folds [default: 10]
    #[arg(long, value_name = "M", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    folds: Option<usize>,

    /// A column that gives each row's fold
    #[arg(long, value_name = "COL", conflicts_with_all = ["cv", "folds", "gap", "window", "group"])]
    fold_column: Option<String>,

    /// Cross-validate the tuning itself, for an honest error without reserved rows
    #[arg(long)]
    nested: bool,

    /// The column that orders the rows; equal times stay together [default: a lone date column]
    #[arg(long, value_name = "COL")]
    time: Option<String>,

    /// Distinct times (or rows) to leave out between training and test rows
    #[arg(long, value_name = "G")]
    gap: Option<usize>,

    /// Walk forward, training each fold and the final model on this many of the latest times (or rows)
    #[arg(long, value_name = "W", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    window: Option<usize>,

    /// A column whose equal values stay on one side of every split
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    /// Take the simplest setting within one standard error of the best
    #[arg(long)]
    one_se: bool,

    /// The loss to tune on [default: the model's usual one]
    #[arg(long)]
    metric: Option<MetricName>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SchemeName {
    Kfold,
    Loo,
    WalkForward,
    Purged,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    Mspe,
    Mae,
    ErrorRate,
    LogLoss,
    Brier,
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| *share > 0.0 && *share < 1.0).ok_or("give a number between 0 and 1")
}

impl ValidationOptions {
    /// Adds the time, group and fold columns to `roles`.
    pub fn assign(&self, roles: Roles) -> Roles {
        Roles { time: self.time.clone(), group: self.group.clone(), fold: self.fold_column.clone(), ..roles }
    }

    /// The protocol for a learner that does or does not have something to tune.
    pub fn protocol(&self, tunes: bool, seed: u64) -> Result<Protocol, Usage> {
        self.check(tunes)?;
        let shapes_folds =
            self.cv.is_some() || self.fold_column.is_some() || self.folds.is_some() || self.window.is_some();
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
            learner_splits: false,
            importances: false,
        })
    }

    /// Refuses a metric for classes when the target is a number, and the other way round.
    pub fn check_metric(&self, schema: &Schema) -> Result<(), Usage> {
        match (
            self.metric.map(|metric| matches!(metric, MetricName::Mspe | MetricName::Mae)),
            schema.classes().is_empty(),
        ) {
            (Some(false), true) => Err(Usage("the target is a number, so --metric must be mspe or mae".to_owned())),
            (Some(true), false) => {
                Err(Usage("the target is a class, so --metric must be error-rate, log-loss or brier".to_owned()))
            }
            _ => Ok(()),
        }
    }

    pub fn folding(&self, seed: u64) -> Folding {
        let (folds, gap) = (self.folds.unwrap_or(DEFAULT_FOLDS), self.gap.unwrap_or(0));
        Folding::Named(match self.cv {
            _ if self.fold_column.is_some() => Scheme::GivenFolds,
            Some(SchemeName::Kfold) => Scheme::KFold(KFold::new(folds).seed(seed)),
            Some(SchemeName::Loo) => Scheme::LeaveOneOut,
            Some(SchemeName::Purged) => Scheme::Purged(PurgedKFold::new(folds).gap(gap)),
            Some(SchemeName::WalkForward) => {
                Scheme::WalkForward(self.window.into_iter().fold(WalkForward::new(folds).gap(gap), WalkForward::window))
            }
            Some(SchemeName::None) | None => {
                let safe = self.folds.into_iter().fold(SafeDefault::default().seed(seed), SafeDefault::folds);
                let safe = self.gap.into_iter().fold(safe, SafeDefault::gap);
                return Folding::Safe(self.window.into_iter().fold(safe, SafeDefault::window));
            }
        })
    }

    /// Refuses an option that would otherwise be ignored.
    fn check(&self, tunes: bool) -> Result<(), Usage> {
        use SchemeName::{Kfold, Loo, Purged};
        let is_off = self.cv == Some(SchemeName::None);
        Usage::first_of([
            (
                !tunes && (self.one_se || self.metric.is_some()),
                "--one-se and --metric steer tuning, and there is nothing to tune",
            ),
            (
                is_off && self.gap.is_some() && self.test_fraction.is_none(),
                "--gap needs folds or --test-fraction; drop --cv none",
            ),
            (self.folds == Some(1) && matches!(self.cv, Some(Kfold | Purged)), "--folds must be at least 2"),
            (is_off && tunes, "--cv none leaves nothing to tune by; give each of the model's options one value"),
            (
                is_off && (self.nested || self.folds.is_some()),
                "--nested and --folds need cross-validation; drop --cv none",
            ),
            (self.cv == Some(Loo) && self.folds.is_some(), "--cv loo makes a fold of each row; drop --folds"),
            (
                matches!(self.cv, Some(Kfold | Loo)) && self.gap.is_some(),
                "--gap needs ordered folds; use --cv walk-forward or --cv purged",
            ),
            (
                matches!(self.cv, Some(Kfold | Loo | Purged | SchemeName::None)) && self.window.is_some(),
                "--window needs --cv walk-forward",
            ),
        ])
    }
}
