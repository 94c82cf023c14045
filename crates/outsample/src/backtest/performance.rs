//! The figures that sum up some dates' records. Each date counts the same, except in R² and the Clark–West test, where each row does.

use risk::authoring::means::{mean_and_sd, weighted_mean};
use risk::{MeanTest, ShortHistory};
use serde::Serialize;

use super::Record;

/// How some forecasts did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// The dates that have labels.
    pub dates: usize,
    /// Their labelled rows.
    pub labelled_rows: usize,
    /// In a panel, the rank IC by date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ic: Option<OverTime>,
    /// For a target that persists, that IC less the last known value's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ic_gain: Option<OverTime>,
    /// Each group's mean outcome, the lowest forecasts first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantiles: Vec<f64>,
    /// The top group's less the bottom one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub long_short: Option<OverTime>,
    /// The mean share of the top group that changes from one date to the next, if the entities are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turnover: Option<f64>,
    /// The share of the baseline's squared error that the forecasts remove. To rank, both are taken within dates.
    pub r2: Option<f64>,
    /// Whether they know anything that the baseline does not.
    pub clark_west: Option<SkillTest>,
    /// Against a last known value, whether their squared error is lower. A forecast that is far worse than that value may still know
    /// something that it does not, so this test is the one that counts there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diebold_mariano: Option<SkillTest>,
    /// Why there are no standard errors or tests, if that is so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short_history: Option<ShortHistory>,
}

/// A figure that each date has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OverTime {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation, with divisor n − 1.
    pub sd: Option<f64>,
    /// The information ratio: the mean over the standard deviation.
    pub ir: Option<f64>,
    /// The mean's standard error, which allows for overlap.
    pub std_error: Option<f64>,
    /// Two-sided, against a mean of 0.
    pub p_value: Option<f64>,
}

/// A one-sided test that forecasts are better than a baseline: Clark and West's (2007), or Diebold and Mariano's (1995).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SkillTest {
    /// The t statistic.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// One-sided, since only a positive statistic shows skill.
    pub p_value: f64,
    /// What the statistic exceeds by chance one time in forty.
    pub critical_value: f64,
}

impl OverTime {
    fn of(series: impl Iterator<Item = f64>, horizon: usize) -> Option<Self> {
        let series: Vec<f64> = series.collect();
        let (mean, sd) = mean_and_sd(&series)?;
        let test = MeanTest::of(&series, horizon).ok();
        Some(Self {
            mean,
            sd,
            ir: sd.map(|sd| mean / sd).filter(|ratio| ratio.is_finite()),
            std_error: test.map(|test| test.std_error),
            p_value: test.map(|test| test.p_value()),
        })
    }

    /// Whether the mean is positive, at the two-sided 5% level.
    pub fn is_positive(&self) -> bool {
        self.mean > 0.0 && self.p_value.is_some_and(|p_value| p_value < 0.05)
    }
}

impl Performance {
    /// Of these dates, whose labels span `horizon` dates each.
    pub fn of(records: &[Record], horizon: usize) -> Self {
        Self::with_floor(records, horizon, 0.0)
    }

    /// The same, where the Clark–West terms' mean has a standard error of at least `floor`.
    pub(super) fn with_floor(records: &[Record], horizon: usize, floor: f64) -> Self {
        let total = |part: fn(&Record) -> f64| records.iter().map(part).sum::<f64>();
        let sorted: Vec<&Record> = records
            .iter()
            .filter(|record| !record.quantiles.is_empty())
            .collect();
        let group_mean = |group: usize| {
            sorted
                .iter()
                .map(|record| record.quantiles[group])
                .sum::<f64>()
                / sorted.len() as f64
        };
        let mean_weight = total(|record| record.weight) / records.len() as f64;
        let test_of = |part: fn(&Record) -> f64| {
            MeanTest::of(
                &records
                    .iter()
                    .map(|record| part(record) / mean_weight)
                    .collect::<Vec<_>>(),
                horizon,
            )
        };
        let test = test_of(|record| record.clark_west);
        let persists = records.iter().any(|record| record.persists);
        let of_losses = persists
            .then(|| test_of(|record| record.baseline_squares - record.squares).ok())
            .flatten();
        let one_sided = |test: MeanTest| {
            let test = MeanTest {
                std_error: test.std_error.max(floor),
                ..test
            };
            let statistic = test.statistic()?;
            let tail = test.p_value() / 2.0;
            Some(SkillTest {
                statistic,
                df: test.df,
                p_value: if statistic > 0.0 { tail } else { 1.0 - tail },
                critical_value: test.critical_value(),
            })
        };
        Self {
            dates: records.len(),
            labelled_rows: records.iter().map(|record| record.rows).sum(),
            ic: OverTime::of(records.iter().filter_map(|record| record.ic), horizon),
            ic_gain: OverTime::of(
                records
                    .iter()
                    .filter_map(|record| Some(record.ic.unwrap_or(0.0) - record.last_known_ic?)),
                horizon,
            ),
            quantiles: (0..sorted.first().map_or(0, |record| record.quantiles.len()))
                .map(group_mean)
                .collect(),
            long_short: OverTime::of(records.iter().filter_map(Record::long_short), horizon),
            turnover: weighted_mean(
                &records
                    .iter()
                    .filter_map(|record| record.turnover)
                    .collect::<Vec<_>>(),
                None,
            ),
            r2: Some(
                1.0 - total(|record| record.squares) / total(|record| record.baseline_squares),
            )
            .filter(|share| share.is_finite()),
            clark_west: test.ok().and_then(one_sided),
            diebold_mariano: of_losses.and_then(one_sided),
            short_history: test.err(),
        }
    }

    /// Whether the forecasts are shown to rank the rows of a date better than chance or, if the target persists, than its last value.
    pub fn ranks(&self) -> bool {
        self.ic_gain.or(self.ic).is_some_and(|ic| ic.is_positive())
    }

    /// The test that decides whether they beat the baseline.
    pub fn deciding_test(&self) -> Option<SkillTest> {
        self.diebold_mariano.or(self.clark_west)
    }

    /// Whether they have a lower squared error than the baseline, and pass that test.
    pub fn beats_baseline(&self) -> bool {
        self.r2 > Some(0.0)
            && self
                .deciding_test()
                .is_some_and(|test| test.statistic > test.critical_value)
    }
}
