//! The variance of the sum of a series whose terms are correlated over time.
//!
//! Bartlett's weights give Newey and West's estimate, γ₀ + 2Σ(1 − l/(L + 1))γₗ. It is too small on a short history, and its own noise
//! is not in the usual critical values. So tests use the equal-weighted cosine estimate of Lazarus, Lewis, Stock and Watson (2018):
//! the mean square of the series' first ν cosine transforms, with Student's t on ν degrees of freedom.
//! Cost: O(T log T) and O(Tν). Invariant: with ν = T − 1, the second is the usual variance of independent terms.

use std::f64::consts::PI;
use std::fmt;

use core_linalg::{dot, lagged_products};
use learn::{t_critical, t_two_sided};
use serde::Serialize;

/// Each cosine takes this many label horizons of history. The shortest wave then spans six, where overlapping labels still have
/// nine tenths of their long-run variance.
const HORIZONS_A_COSINE: usize = 3;
/// With one degree of freedom a test needs t = 12.7, and is no test.
const FEWEST_COSINES: usize = 2;
/// The authors' rule, 0.4·T^⅔, gives a short series so few cosines that it would have no power at all.
const LEAST_BY_RULE: usize = 8;
/// More would lower a critical value by about 1%.
const MOST_COSINES: usize = 100;

/// Newey and West's estimate, for a series with mean zero.
pub(crate) fn bartlett_variance(series: &[f64], lags: usize) -> f64 {
    let products = lagged_products(series, lags.min(series.len() - 1));
    let tapered = products
        .iter()
        .enumerate()
        .skip(1)
        .map(|(lag, product)| (1.0 - lag as f64 / (lags as f64 + 1.0)) * product);
    (products[0] + 2.0 * tapered.sum::<f64>()).max(0.0)
}

/// The estimate from this many cosines. The series' mean does not matter.
pub(crate) fn cosine_variance(series: &[f64], cosines: usize) -> f64 {
    let step = PI / series.len() as f64;
    let transform = |wave: usize| -> f64 {
        // The wave is turned a step at a time, which spares a cosine for each term.
        let (turn_sin, turn_cos) = (wave as f64 * step).sin_cos();
        let (mut sin, mut cos) = (wave as f64 * step / 2.0).sin_cos();
        let mut sum = 0.0;
        for value in series {
            sum += value * cos;
            (sin, cos) = (
                sin * turn_cos + cos * turn_sin,
                cos * turn_cos - sin * turn_sin,
            );
        }
        sum
    };
    (1..=cosines)
        .map(|wave| 2.0 * transform(wave).powi(2))
        .sum::<f64>()
        / cosines as f64
}

/// The number of cosines for this many dates, whose labels each span `horizon` of them.
pub(crate) fn cosine_count(dates: usize, horizon: usize) -> Result<usize, ShortHistory> {
    let room = if horizon > 1 {
        dates / horizon.saturating_mul(HORIZONS_A_COSINE)
    } else {
        dates.saturating_sub(1)
    };
    let by_rule = (0.4 * (dates as f64).powf(2.0 / 3.0)) as usize;
    Some(by_rule.clamp(LEAST_BY_RULE, MOST_COSINES).min(room))
        .filter(|&count| count >= FEWEST_COSINES)
        .ok_or(ShortHistory { dates, horizon })
}

/// The longest horizon that leaves this many dates a test.
pub(crate) fn longest_horizon(dates: usize) -> usize {
    dates / (HORIZONS_A_COSINE * FEWEST_COSINES)
}

/// How many terms of a series with mean zero are worth one independent term: 1 + 2Σρₗ, up to the first lag that is not positive.
pub(crate) fn correlation_time(series: &[f64]) -> f64 {
    let products = lagged_products(series, series.len() / 2);
    let positive = products[1..].iter().take_while(|&&product| product > 0.0);
    1.0 + 2.0 * positive.map(|product| product / products[0]).sum::<f64>()
}

/// Whether a series with mean zero follows its previous term by more than two standard errors.
pub(crate) fn follows_itself(series: &[f64]) -> bool {
    dot(&series[1..], &series[..series.len() - 1])
        > 2.0 * dot(series, series) / (series.len() as f64).sqrt()
}

/// Why a history is too short for a valid test. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct ShortHistory {
    /// The dates that there are.
    pub dates: usize,
    /// How many dates stay correlated with one another.
    pub horizon: usize,
}

impl fmt::Display for ShortHistory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dates, horizon } = *self;
        if horizon <= 1 {
            return write!(
                f,
                "a test needs {} dates, and the history has {dates}",
                FEWEST_COSINES + 1
            );
        }
        let needed = horizon.saturating_mul(HORIZONS_A_COSINE * FEWEST_COSINES);
        write!(
            f,
            "the errors stay correlated for about {horizon} dates, so a valid test needs {needed} dates, and the history has {dates}"
        )
    }
}

/// A test that a series' mean is zero, which allows for correlation over time.
///
/// ```
/// let test = risk::MeanTest::of(&[1.0, 3.0, 2.0, 6.0], 1).expect("four dates are enough");
/// assert!((test.std_error - (14.0_f64 / 12.0).sqrt()).abs() < 1e-12); // sd/√n, on so few independent dates
/// assert!(risk::MeanTest::of(&[0.1; 100], 20).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MeanTest {
    /// The mean.
    pub mean: f64,
    /// Its standard error.
    pub std_error: f64,
    /// The degrees of freedom of their ratio.
    pub df: usize,
}

impl MeanTest {
    /// The test of one value a date, where a label spans `horizon` dates. If the values stay correlated for over twice that, which
    /// is more than the estimate's noise explains, it uses fewer cosines.
    ///
    /// # Errors
    /// If the dates are under six horizons.
    pub fn of(series: &[f64], horizon: usize) -> Result<Self, ShortHistory> {
        let mut df = cosine_count(series.len(), horizon)?;
        let count = series.len() as f64;
        let mean = series.iter().sum::<f64>() / count;
        let deviations: Vec<f64> = series.iter().map(|value| value - mean).collect();
        let lasting = if follows_itself(&deviations) {
            correlation_time(&deviations) as usize
        } else {
            1
        };
        if lasting > horizon.saturating_mul(2) {
            df = cosine_count(series.len(), lasting).unwrap_or(FEWEST_COSINES);
        }
        Ok(Self {
            mean,
            std_error: cosine_variance(&deviations, df).sqrt() / count,
            df,
        })
    }

    /// The mean over its standard error; `None` if every value is 0.
    pub fn statistic(&self) -> Option<f64> {
        Some(self.mean / self.std_error)
            .filter(|ratio| !ratio.is_nan())
            .map(|ratio| ratio.clamp(f64::MIN, f64::MAX))
    }

    /// The two-sided p-value.
    pub fn p_value(&self) -> f64 {
        self.statistic()
            .map_or(1.0, |statistic| t_two_sided(statistic, self.df as f64))
    }

    /// What the statistic exceeds by chance one time in forty.
    pub fn critical_value(&self) -> f64 {
        t_critical(0.95, self.df as f64)
    }

    /// Whether the statistic exceeds that.
    pub fn is_positive(&self) -> bool {
        self.statistic() > Some(self.critical_value())
    }
}
