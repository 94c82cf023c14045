//! Views of one class's forecast probabilities: how well they rank, whether they mean what they say, and where to cut them.
//!
//! Cost: one sort. Invariant: rows of equal probability are never told apart.

use serde::Serialize;

use super::check_forecast;
use crate::{Dataset, Error, Forecast};

/// The rates from calling a row positive when its probability is at least the threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RocPoint {
    /// The threshold.
    pub threshold: f64,
    /// The share of the other classes' weight that is called positive.
    pub false_positive_rate: f64,
    /// The share of the class's own weight that is.
    pub true_positive_rate: f64,
}

/// What comes of flagging the rows whose probability is at least a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The threshold.
    pub threshold: f64,
    /// The share of all the weight that is flagged.
    pub flagged: f64,
    /// The share of the flagged weight that is in the class.
    pub precision: f64,
    /// The share of the class's weight that is flagged.
    pub recall: f64,
    /// The share of the other classes' weight that is.
    pub false_positive_rate: f64,
}

/// The shares of the rows that a table of thresholds flags. Fixed probabilities would flag nothing of a rare class.
const FLAGGED: [f64; 9] = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9];

/// Some rows of similar probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that are in the class.
    pub observed: f64,
    /// Their weight.
    pub weight: f64,
}

/// The rows that share one probability.
struct Level {
    probability: f64,
    inside: f64,
    outside: f64,
}

/// The distinct probabilities of `class`, ascending.
fn levels(forecast: &Forecast, data: &Dataset<'_>, class: usize) -> Result<Vec<Level>, Error> {
    check_forecast(forecast, data)?;
    let lacks = Error::NoProbabilities {
        needed_for: "this curve",
    };
    let table = forecast.probabilities.as_ref().ok_or(lacks)?;
    let y = data.y()?;
    if class >= table.ncols() {
        return Err(Error::parameter(
            "class",
            class,
            format!("an index below {}", table.ncols()),
        ));
    }
    let mut rows: Vec<usize> = (0..y.len()).filter(|&row| data.weight(row) > 0.0).collect();
    rows.sort_by(|&a, &b| table[(a, class)].total_cmp(&table[(b, class)]));
    let level = |tied: &[usize]| {
        let weight = |inside: bool| {
            tied.iter()
                .filter(|&&row| (y[row] as usize == class) == inside)
                .map(|&row| data.weight(row))
                .sum()
        };
        Level {
            probability: table[(tied[0], class)],
            inside: weight(true),
            outside: weight(false),
        }
    };
    Ok(rows
        .chunk_by(|&a, &b| table[(a, class)] == table[(b, class)])
        .map(level)
        .collect())
}

/// The ROC curve of `class` against the rest, from the highest threshold down. It sets out from (0, 0).
///
/// # Errors
/// [`Error::NoProbabilities`]; [`Error::Lacks`] without rows on both sides.
pub fn roc_curve(
    forecast: &Forecast,
    data: &Dataset<'_>,
    class: usize,
) -> Result<Vec<RocPoint>, Error> {
    let mut inside = 0.0;
    let mut outside = 0.0;
    let above = |level: &Level| {
        (inside, outside) = (inside + level.inside, outside + level.outside);
        (level.probability, inside, outside)
    };
    let totals: Vec<(f64, f64, f64)> = levels(forecast, data, class)?
        .iter()
        .rev()
        .map(above)
        .collect();
    if inside == 0.0 || outside == 0.0 {
        return Err(Error::Lacks {
            what: "rows both in and out of that class",
            remedy: "a ROC curve needs some of each",
        });
    }
    let point = |(threshold, hits, alarms): (f64, f64, f64)| RocPoint {
        threshold,
        false_positive_rate: alarms / outside,
        true_positive_rate: hits / inside,
    };
    Ok(totals.into_iter().map(point).collect())
}

/// The thresholds of `class` that flag from a hundredth to nine tenths of the rows, the highest first.
///
/// # Errors
/// As [`roc_curve`].
pub fn thresholds(
    forecast: &Forecast,
    data: &Dataset<'_>,
    class: usize,
) -> Result<Vec<Threshold>, Error> {
    let curve = roc_curve(forecast, data, class)?;
    let share = data.class_weights()?[class] / data.total_weight();
    let flagged = |point: &RocPoint| {
        share * point.true_positive_rate + (1.0 - share) * point.false_positive_rate
    };
    let first_past = |wanted: f64| {
        curve.get(curve.partition_point(|point| flagged(point) < wanted * (1.0 - 1e-12)))
    };
    let mut points: Vec<&RocPoint> = FLAGGED.into_iter().filter_map(first_past).collect();
    points.dedup();
    let threshold = |point: &RocPoint| Threshold {
        threshold: point.threshold,
        flagged: flagged(point),
        precision: share * point.true_positive_rate / flagged(point),
        recall: point.true_positive_rate,
        false_positive_rate: point.false_positive_rate,
    };
    Ok(points.into_iter().map(threshold).collect())
}

/// Predicted against observed frequency of `class`, in at most `bins` bins of about equal weight.
///
/// # Errors
/// [`Error::NoProbabilities`]; [`Error::InvalidParameter`] for no bins.
pub fn calibration(
    forecast: &Forecast,
    data: &Dataset<'_>,
    class: usize,
    bins: usize,
) -> Result<Vec<CalibrationBin>, Error> {
    if bins == 0 {
        return Err(Error::parameter("bins", 0, "at least 1"));
    }
    let levels = levels(forecast, data, class)?;
    let weight = |level: &Level| level.inside + level.outside;
    let total = levels.iter().map(weight).sum::<f64>();
    let mut below = 0.0;
    let place = |level| {
        below += weight(level);
        (
            ((below - weight(level) / 2.0) / total * bins as f64) as usize,
            level,
        )
    };
    let placed: Vec<(usize, &Level)> = levels.iter().map(place).collect();
    let bin = |members: &[(usize, &Level)]| {
        let sum = |part: &dyn Fn(&Level) -> f64| {
            members.iter().map(|(_, level)| part(level)).sum::<f64>()
        };
        let total = sum(&weight);
        let predicted = sum(&|level| level.probability * weight(level));
        CalibrationBin {
            predicted: predicted / total,
            observed: sum(&|level| level.inside) / total,
            weight: total,
        }
    };
    Ok(placed.chunk_by(|a, b| a.0 == b.0).map(bin).collect())
}
