//! Standard errors for dated or grouped rows. With ψ a cluster's influence on a coefficient, its variance
//! is G/(G − 1)·Σψ² over the G clusters, and its tests have G − 1 degrees of freedom.
//!
//! A cluster is a group, or a long span of time. The classical variance V is kept unless the rows refute it: were it
//! right, G·Σψ²/V would be χ² on G − 1. Cost: one pass, O(nk). Invariant: no standard error is made smaller.

use core_linalg::{Matrix, StdErrors, as_column};
use serde::{Deserialize, Serialize};

use crate::{Dataset, Error, Statistic, Structure, chi_squared_upper_tail};
use learn::labels::{distinct, positions};

/// The chance that independent rows of one variance refute the classical errors.
const FALSE_ALARM: f64 = 0.01;
/// With fewer, the tests would have under three degrees of freedom, and next to no power.
const FEWEST_CLUSTERS: usize = 4;
/// More groups than this are pooled, which keeps them independent and bounds the memory.
const MOST_GROUPS: usize = 1024;
/// Many short spans make the sharper test; a few long ones hold all of a slow dependence, and give the errors.
const SHORT_SPANS: usize = 128;
const LONG_SPANS: usize = 16;

/// What a fit found out about its rows' dependence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependence {
    /// Nothing: the rows have too few dates and groups to tell, or it did not look.
    #[default]
    Unknown,
    /// The dates and groups show none.
    Absent,
    /// The errors are clustered by this many groups.
    WithinGroups(u16),
    /// The errors are clustered by this many spans of time.
    OverTime(u16),
}

impl Dependence {
    fn clusters(self) -> Option<f64> {
        let (Self::WithinGroups(count) | Self::OverTime(count)) = self else {
            return None;
        };
        Some(f64::from(count))
    }

    /// The degrees of freedom of the tests, if the errors are clustered.
    pub fn df(self) -> Option<f64> {
        self.clusters().map(|count| (count - 1.0).max(1.0))
    }

    /// The number of clusters, if there are any.
    pub fn statistic(self) -> Option<Statistic> {
        self.clusters()
            .map(|count| Statistic::new("clusters", "clusters", count))
    }

    /// A sentence on clustered errors.
    pub fn note(self) -> Option<String> {
        let (where_correlated, clusters) = match self {
            Self::Unknown | Self::Absent => return None,
            Self::WithinGroups(_) => ("within groups", "group".to_owned()),
            Self::OverTime(spans) => ("over time", format!("period, in {spans} periods")),
        };
        Some(format!(
            "The residuals are correlated {where_correlated}, so the standard errors are clustered by {clusters}. \
There is then no test of the whole model."
        ))
    }
}

/// The standard errors of each equation to report, given the `usual` ones. `influences(cluster_of_row, clusters)` has a row for
/// each cluster, with its influence on each equation's slopes and then its intercept.
///
/// # Errors
/// Those of `influences`.
pub fn allow_for_dependence(
    data: &Dataset<'_>,
    usual: &[StdErrors],
    influences: impl Fn(&[u16], usize) -> Result<Matrix, Error>,
) -> Result<(Dependence, Vec<StdErrors>), Error> {
    let by_group = data
        .groups()
        .map(|groups| clusters_of(data, groups, |at, _| at % MOST_GROUPS));
    let by_time = data
        .times()
        .map(|times| clusters_of(data, times, |at, count| at * count.min(SHORT_SPANS) / count));
    let [by_group, by_time] = [by_group, by_time].map(|clustering| {
        clustering
            .filter(|(_, count)| *count >= FEWEST_CLUSTERS)
            .map(|(cluster_of_row, count)| influences(&cluster_of_row, count))
            .transpose()
    });
    let by_group = by_group?;
    let by_time = by_time?;
    if by_group.is_none() && by_time.is_none() {
        return Ok((Dependence::Unknown, usual.to_vec()));
    }
    let flat: Vec<f64> = usual
        .iter()
        .flat_map(|errors| errors.slopes.iter().chain([&errors.intercept]).copied())
        .collect();
    let mut found = Vec::new();
    if let Some(influences) = by_group.filter(|influences| refutes(influences, &flat)) {
        found.push((
            Dependence::WithinGroups(influences.nrows() as u16),
            influences,
        ));
    }
    if let Some(short) =
        by_time.filter(|short| refutes(short, &flat) || refutes(&joined(short, LONG_SPANS), &flat))
    {
        let long = joined(&short, long_spans(data)?);
        found.push((Dependence::OverTime(long.nrows() as u16), long));
    }
    // Where both the groups and the dates show dependence, each coefficient takes its larger error.
    let largest = |j: usize| {
        found
            .iter()
            .map(|(_, influences)| clustered_error(influences, j))
            .fold(flat[j], f64::max)
    };
    let of_equation = |(at, errors): (usize, &StdErrors)| {
        let columns = at * (errors.slopes.len() + 1)..(at + 1) * (errors.slopes.len() + 1) - 1;
        StdErrors {
            intercept: largest(columns.end),
            slopes: columns.map(largest).collect(),
        }
    };
    let fewest = found
        .iter()
        .min_by_key(|(_, influences)| influences.nrows());
    Ok((
        fewest.map_or(Dependence::Absent, |(dependence, _)| *dependence),
        usual.iter().enumerate().map(of_equation).collect(),
    ))
}

/// The mean ratio of the slopes' variances to their `classical` ones, after Rao and Scott; without slopes, the intercepts'.
pub fn variance_inflation(reported: &[StdErrors], classical: &[StdErrors]) -> f64 {
    let entries = |errors: &StdErrors| {
        if errors.slopes.is_empty() {
            vec![errors.intercept]
        } else {
            errors.slopes.clone()
        }
    };
    let pairs = reported
        .iter()
        .flat_map(entries)
        .zip(classical.iter().flat_map(entries));
    let ratios: Vec<f64> = pairs
        .map(|(reported, classical)| (reported / classical).powi(2))
        .filter(|ratio| ratio.is_normal())
        .collect();
    if ratios.is_empty() {
        1.0
    } else {
        ratios.iter().sum::<f64>() / ratios.len() as f64
    }
}

/// As many spans as leaves each twice as long as the gap that the folds would take.
fn long_spans(data: &Dataset<'_>) -> Result<usize, Error> {
    let gap = Structure::of(data)?.order().gap().unwrap_or(0).max(1);
    Ok(
        (distinct(data.times().unwrap_or_default()).len() / (2 * gap))
            .clamp(FEWEST_CLUSTERS, LONG_SPANS),
    )
}

/// Each row's cluster and their number, given `place(position, count)` of each label that has rows with weight.
fn clusters_of<L: Ord + Copy>(
    data: &Dataset<'_>,
    labels: &[L],
    place: fn(usize, usize) -> usize,
) -> (Vec<u16>, usize) {
    let with_weight = || {
        (0..labels.len())
            .filter(|&row| data.weight(row) > 0.0)
            .map(|row| labels[row])
            .collect()
    };
    let used: Option<Vec<L>> = data.weights().map(|_| with_weight());
    let known = distinct(used.as_deref().unwrap_or(labels));
    let clusters: Vec<u16> = positions(labels, &known)
        .map(|at| place(at.min(known.len() - 1), known.len()) as u16)
        .collect();
    let count = clusters
        .iter()
        .max()
        .map_or(0, |&last| usize::from(last) + 1);
    (clusters, count)
}

/// The influences of at most `count` clusters, each made of neighbouring ones.
fn joined(influences: &Matrix, count: usize) -> Matrix {
    let count = count.min(influences.nrows());
    Matrix::fill_columns(count, influences.ncols(), |j, sums| {
        influences
            .column(j)
            .iter()
            .enumerate()
            .for_each(|(at, influence)| sums[at * count / influences.nrows()] += influence);
    })
}

fn clustered_error(influences: &Matrix, j: usize) -> f64 {
    let count = influences.nrows() as f64;
    as_column(influences.column(j)).norm_l2() * (count / (count - 1.0)).sqrt()
}

/// Whether some coefficient varies between the clusters by more than its `usual` standard error allows.
fn refutes(influences: &Matrix, usual: &[f64]) -> bool {
    let df = (influences.nrows() - 1) as f64;
    let tests = (2 * usual.len()) as f64;
    let p_value = |j: usize| {
        chi_squared_upper_tail(df * (clustered_error(influences, j) / usual[j]).powi(2), df)
    };
    (0..usual.len()).any(|j| usual[j] > 0.0 && p_value(j) < FALSE_ALARM / tests)
}
