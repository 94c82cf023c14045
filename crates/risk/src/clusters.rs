//! Standard errors for dated or grouped rows. With ψ the move that a cluster's scores make in a coefficient, its variance
//! is G/(G − 1)·Σψ² over the G clusters, and its tests have G − 1 degrees of freedom.
//!
//! A cluster is a group, or a long span of time. The classical variance V is kept unless the rows refute it: were it
//! right, G·Σψ²/V would be χ² on G − 1. Cost: one pass, O(nk). Invariant: no standard error is made smaller.

use core_linalg::{InverseGram, Matrix, Spreads, as_column};
use serde::{Deserialize, Serialize};

use crate::labels::{distinct, positions};
use crate::{Dataset, Error, Statistic, chi_squared_upper_tail};

/// The chance that independent rows of one variance refute the classical errors.
const FALSE_ALARM: f64 = 0.01;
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
        let (Self::WithinGroups(count) | Self::OverTime(count)) = self else { return None };
        Some(f64::from(count))
    }

    /// The degrees of freedom of the tests, if the errors are clustered.
    pub fn df(self) -> Option<f64> {
        self.clusters().map(|count| (count - 1.0).max(1.0))
    }

    /// The number of clusters, if there are any.
    pub fn statistic(self) -> Option<Statistic> {
        self.clusters().map(|count| Statistic::new("clusters", "clusters", count))
    }

    /// A sentence on clustered errors.
    pub fn note(self) -> Option<String> {
        let (rows, clusters) = match self {
            Self::Unknown | Self::Absent => return None,
            Self::WithinGroups(_) => ("in a group", "group".to_owned()),
            Self::OverTime(spans) => ("close in time", format!("{spans} spans of time")),
        };
        Some(format!(
            "Rows {rows} err together, so classical standard errors would be too small. These are clustered by {clusters}, \
             and there is no test of the whole model."
        ))
    }
}

/// The standard errors to report, given the `classical` ones. `scores` gives each row's weighted residual or, in
/// general, the slope of its log-likelihood in its linear predictor, on the scale of `inverse`.
///
/// # Errors
/// Those of `scores`; [`Error::Unreadable`].
pub fn allow_for_dependence(
    data: &Dataset<'_>,
    inverse: &InverseGram,
    classical: Spreads,
    scores: impl FnOnce() -> Result<Vec<f64>, Error>,
) -> Result<(Dependence, Spreads), Error> {
    let by_group = data.groups().map(|groups| clusters_of(data, groups, |at, _| at % MOST_GROUPS));
    let by_time = data.times().map(|times| clusters_of(data, times, |at, count| at * count.min(SHORT_SPANS) / count));
    let [by_group, by_time] = [by_group, by_time].map(|own| own.filter(|(_, count)| *count >= FEWEST_CLUSTERS));
    if by_group.is_none() && by_time.is_none() {
        return Ok((Dependence::Unknown, classical));
    }
    let (scores, usual) = (scores()?, [&classical.slopes[..], &[classical.intercept]].concat());
    let influences = |(cluster_of_row, count): (Vec<u16>, usize)| {
        let moves = inverse.cluster_influences(data.unlabelled_rows()?, &scores, &cluster_of_row, count);
        moves.map_err(|failure| data.schema().explain(failure))
    };
    let mut found = Vec::new();
    if let Some(moves) = by_group.map(influences).transpose()?.filter(|moves| refutes(moves, &usual)) {
        found.push((Dependence::WithinGroups(moves.nrows() as u16), moves));
    }
    if let Some(short) = by_time.map(influences).transpose()? {
        let long = joined(&short, LONG_SPANS.min(short.nrows()));
        if refutes(&short, &usual) || refutes(&long, &usual) {
            found.push((Dependence::OverTime(long.nrows() as u16), long));
        }
    }
    // Where both the groups and the dates show dependence, each coefficient takes its larger error.
    let largest = |j: usize| found.iter().map(|(_, moves)| spread(moves, j)).fold(usual[j], f64::max);
    let spreads = Spreads { intercept: largest(usual.len() - 1), slopes: (0..usual.len() - 1).map(largest).collect() };
    let fewest = found.iter().min_by_key(|(_, moves)| moves.nrows());
    Ok((fewest.map_or(Dependence::Absent, |(dependence, _)| *dependence), spreads))
}

/// Each row's cluster and their number, given `place(position, count)` of each label that has rows with weight.
fn clusters_of<L: Ord + Copy>(data: &Dataset<'_>, labels: &[L], place: fn(usize, usize) -> usize) -> (Vec<u16>, usize) {
    let with_weight = || (0..labels.len()).filter(|&row| data.weight(row) > 0.0).map(|row| labels[row]).collect();
    let used: Option<Vec<L>> = data.weights().map(|_| with_weight());
    let known = distinct(used.as_deref().unwrap_or(labels));
    let clusters: Vec<u16> =
        positions(labels, &known).map(|at| place(at.min(known.len() - 1), known.len()) as u16).collect();
    let count = clusters.iter().max().map_or(0, |&last| usize::from(last) + 1);
    (clusters, count)
}

/// The moves of `count` clusters, each made of neighbouring ones.
fn joined(moves: &Matrix, count: usize) -> Matrix {
    Matrix::fill_columns(count, moves.ncols(), |j, sums| {
        moves.column(j).iter().enumerate().for_each(|(at, own)| sums[at * count / moves.nrows()] += own);
    })
}

fn spread(moves: &Matrix, j: usize) -> f64 {
    let count = moves.nrows() as f64;
    as_column(moves.column(j)).norm_l2() * (count / (count - 1.0)).sqrt()
}

/// Whether some coefficient varies between the clusters by more than its `usual` standard error allows.
fn refutes(moves: &Matrix, usual: &[f64]) -> bool {
    let (df, tests) = ((moves.nrows() - 1) as f64, (2 * usual.len()) as f64);
    let p_value = |j: usize| chi_squared_upper_tail(df * (spread(moves, j) / usual[j]).powi(2), df);
    (0..usual.len()).any(|j| usual[j] > 0.0 && p_value(j) < FALSE_ALARM / tests)
}
