//! The standard errors that dated, grouped or panel rows call for when no method is named.
//!
//! Groups and a label horizon that were declared are always allowed for. Entities, copies and dates are allowed for if they refute the
//! usual variance V: were it right, G·Σψ²/V over G clusters would be χ² on G − 1. Over time, a coefficient whose ψ is correlated from
//! date to date gets the cosine estimate, and any other is clustered by date. The two ways add up as in two-way clustering.
//! Cost: up to three passes, O(nk). Invariant: no standard error is made smaller.

use core_linalg::{Matrix, StdErrors};

use super::clusters::{Clusters, Sandwich, clustered_variances, std_errors, variances};
use super::{Allowance, Dependence};
use crate::long_run::{
    correlation_time, cosine_count, cosine_variance, follows_itself, longest_horizon,
};
use crate::parts::Label;
use crate::{Dataset, Error, RowOrder, ShortHistory, chi_squared_upper_tail};

/// The chance that independent rows of one variance refute the usual errors.
const FALSE_ALARM: f64 = 0.01;
/// With fewer, the tests would have under three degrees of freedom, and next to no power.
const FEWEST_CLUSTERS: usize = 4;
/// Neighbouring dates are joined into at most this many spans, which bounds the memory.
const MOST_SPANS: usize = 2048;
/// Many short spans make the sharper test of dependence, and a few long ones hold all of a slow one.
const TESTED_SPANS: [usize; 2] = [128, 16];
/// The most groups and spans that are crossed to find what the two ways share.
const CROSSED_GROUPS: usize = 1024;
const CROSSED_SPANS: usize = 16;
/// A fit to overlapping labels takes about this many horizons' worth of variation out of its residuals. The factor T/(T − 4h) puts it
/// back, as n/(n − k) does for independent rows. The reproduction suite measures the size of the tests that result.
const HORIZONS_FITTED: f64 = 4.0;

/// One way in which the rows err together.
struct Way {
    clusters: Clusters,
    variances: Vec<f64>,
    dfs: Vec<usize>,
    /// Where the residuals are correlated, and the method.
    words: [&'static str; 2],
    /// For time, whether each coefficient has the cosine estimate.
    is_slow: Vec<bool>,
    short_history: Option<ShortHistory>,
    /// For time, whether some lasting correlation is left for the groups to allow for.
    leans_on_groups: bool,
}

fn declares_overlap(data: &Dataset<'_>) -> bool {
    data.horizon().is_some_and(|horizon| horizon > 1)
}

/// See [`Residuals::allow_for_dependence`](super::Residuals::allow_for_dependence).
pub(super) fn allow_for_dependence(
    rows: &dyn Sandwich,
    usual: &[StdErrors],
) -> Result<(Dependence, Vec<StdErrors>), Error> {
    let data = rows.outline();
    let floor = variances(usual);
    let enough_of = |label: Option<Label>| {
        let clusters = label.map(|label| Clusters::of(rows, label)).transpose()?;
        Ok::<_, Error>(clusters.filter(|clusters| clusters.count() >= FEWEST_CLUSTERS))
    };
    let groups = enough_of(
        data.groups()
            .map(|_| Label::Group)
            .or(data.entities().map(|_| Label::Entity)),
    )?;
    let dates = enough_of(data.times().map(|_| Label::Time))?;
    if groups.is_none() && dates.is_none() {
        return Ok((Dependence::Unknown, usual.to_vec()));
    }
    let mut along = dates
        .map(|dates| over_time(rows, dates, groups.is_some(), &floor))
        .transpose()?
        .flatten();
    // A sorted cross-section refutes the usual errors too, through whatever the model leaves out.
    let is_only_ordered =
        matches!(data.order(), Some(RowOrder::Series { .. })) && !declares_overlap(data);
    let is_sorted = along.is_some() && is_only_ordered && !rows.is_series()?;
    along.take_if(|_| is_sorted);
    let is_needed = along.as_ref().is_some_and(|way| way.leans_on_groups);
    let across = groups
        .map(|groups| within_groups(rows, groups, is_needed, &floor))
        .transpose()?
        .flatten();
    let mut combined = floor.clone();
    if let (Some(across), Some(along)) = (&across, &along) {
        let shared = shared_variances(rows, across, along, &floor)?;
        combined = (0..floor.len())
            .map(|j| floor[j].max(across.variances[j] + along.variances[j] - shared[j]))
            .collect();
    }
    let ways: Vec<Way> = across.into_iter().chain(along).collect();
    if ways.is_empty() {
        return Ok((
            if is_sorted {
                Dependence::Sorted {}
            } else {
                Dependence::Absent
            },
            usual.to_vec(),
        ));
    }
    for way in &ways {
        combined
            .iter_mut()
            .zip(&way.variances)
            .for_each(|(variance, own)| *variance = variance.max(*own));
    }
    let phrase = |part: usize| {
        ways.iter()
            .map(|way| way.words[part])
            .collect::<Vec<_>>()
            .join(" and ")
    };
    let allowance = Allowance {
        method: phrase(1),
        reason: Some(format!("The rows err together {}", phrase(0))),
        ties_rows: true,
        clusters: ways
            .iter()
            .filter(|way| !way.is_slow.contains(&true))
            .map(|way| way.clusters.count())
            .min(),
        lags: None,
        dfs: (0..floor.len())
            .map(|j| ways.iter().map(|way| way.dfs[j]).min().unwrap_or(0))
            .collect(),
        short_history: ways.iter().find_map(|way| way.short_history),
    };
    Ok((allowance.into(), std_errors(&combined, usual.len())))
}

fn within_groups(
    rows: &dyn Sandwich,
    clusters: Clusters,
    is_needed: bool,
    usual: &[f64],
) -> Result<Option<Way>, Error> {
    let data = rows.outline();
    let by_group = rows.variances(&clusters, None)?;
    let is_declared = data.groups().is_some() && !data.groups_are_copies();
    Ok(
        (is_declared || is_needed || refutes(&by_group, clusters.count(), usual)).then(|| Way {
            variances: by_group,
            dfs: vec![clusters.count() - 1; usual.len()],
            clusters,
            words: if data.groups().is_some() {
                ["within groups", "clustered by group"]
            } else {
                ["within entities", "clustered by entity"]
            },
            is_slow: Vec::new(),
            short_history: None,
            leans_on_groups: false,
        }),
    )
}

fn over_time(
    rows: &dyn Sandwich,
    dates: Clusters,
    has_groups: bool,
    usual: &[f64],
) -> Result<Option<Way>, Error> {
    let is_declared = declares_overlap(rows.outline());
    let spans = dates.joined(MOST_SPANS);
    let by_span = rows.influences(&spans)?;
    let is_refuted = |&count: &usize| {
        let longer = joined(&by_span, count);
        refutes(&clustered_variances(&longer), longer.nrows(), usual)
    };
    if !is_declared && !TESTED_SPANS.iter().any(is_refuted) {
        return Ok(None);
    }

    let label_span = rows.label_horizon()?.unwrap_or(1);
    let mut way = Way {
        variances: clustered_variances(&by_span),
        dfs: vec![spans.count() - 1; usual.len()],
        clusters: spans,
        words: ["within dates", "clustered by date"],
        is_slow: vec![false; usual.len()],
        short_history: None,
        leans_on_groups: false,
    };
    for j in (0..usual.len()).filter(|&j| usual[j] > 0.0) {
        let series = by_span.column(j);
        let is_correlated = follows_itself(series);
        let lasting = if is_correlated {
            correlation_time(series) * dates.count() as f64 / series.len() as f64
        } else {
            1.0
        };
        // Where the labels' own span is known, a noisy estimate may lower the degrees of freedom, but never costs the test.
        let longest = if label_span > 1 {
            longest_horizon(dates.count())
        } else {
            usize::MAX
        };
        let horizon = label_span.max(longest.min(lasting as usize));
        match cosine_count(dates.count(), horizon) {
            Ok(cosines) => {
                let variance = cosine_variance(series, cosines);
                // A weak correlation that lasts can hide from the first lag, and shows in the long run.
                let is_larger = chi_squared_upper_tail(
                    cosines as f64 * variance / way.variances[j],
                    cosines as f64,
                ) < FALSE_ALARM;
                way.is_slow[j] = is_declared || is_correlated || is_larger;
                if way.is_slow[j] {
                    let fitted = HORIZONS_FITTED * horizon as f64 / dates.count() as f64;
                    way.variances[j] = way.variances[j].max(variance / (1.0 - fitted.min(0.5)));
                    way.dfs[j] = cosines;
                }
            }
            // In a short panel of lasting levels, what lasts is each entity's own, and two-way clustering is the usual answer.
            Err(_) if is_correlated && has_groups && label_span == 1 => way.leans_on_groups = true,
            Err(short) if is_declared || is_correlated => {
                way.is_slow[j] = true;
                way.variances[j] = way.variances[j].max(cosine_variance(series, 1));
                way.dfs[j] = 0;
                way.short_history = Some(
                    way.short_history
                        .filter(|other| other.horizon > horizon)
                        .unwrap_or(short),
                );
            }
            Err(_) => {}
        }
    }
    if way.is_slow.contains(&true) {
        way.words = ["over time", "equal-weighted cosine estimates over time"];
    }
    Ok(Some(way))
}

/// What each coefficient's two variances both count: a group's own rows over a long span, or a row alone if time is cut by date.
fn shared_variances(
    rows: &dyn Sandwich,
    across: &Way,
    along: &Way,
    usual: &[f64],
) -> Result<Vec<f64>, Error> {
    let slow_dfs = along
        .dfs
        .iter()
        .zip(&along.is_slow)
        .filter(|&(&df, &is_slow)| is_slow && df > 0);
    let Some(cosines) = slow_dfs.map(|(&df, _)| df).min() else {
        return Ok(usual.to_vec());
    };
    let spans = along.clusters.joined(cosines.min(CROSSED_SPANS));
    let by_cell = rows.variances(&across.clusters.joined(CROSSED_GROUPS), Some(&spans))?;
    Ok((0..usual.len())
        .map(|j| {
            if along.is_slow[j] {
                by_cell[j]
            } else {
                usual[j]
            }
        })
        .collect())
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

/// Whether some coefficient's variance over this many clusters is more than its `usual` one allows.
fn refutes(clustered: &[f64], clusters: usize, usual: &[f64]) -> bool {
    let df = (clusters - 1) as f64;
    let tests = (2 * usual.len()) as f64;
    let mut pairs = clustered.iter().zip(usual);
    pairs.any(|(clustered, &usual)| {
        usual > 0.0 && chi_squared_upper_tail(df * clustered / usual, df) < FALSE_ALARM / tests
    })
}
