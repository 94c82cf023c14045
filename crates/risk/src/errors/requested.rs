//! Standard errors by a named method, with no test beforehand and no floor.
//!
//! Clustered: (N − 1)/(N − K)·G/(G − 1)·Σψ² over the G clusters. Two ways: the sum of each way's, less that of their intersection
//! (Cameron, Gelbach and Miller, 2011). Newey–West: Bartlett's weights on each date's ψ, which in a panel is Driscoll and Kraay's.
//! Cost: one pass for each clustering, O(nk). Invariant: each equals statsmodels' to rounding.

use core_linalg::StdErrors;
use serde::{Deserialize, Serialize};

use super::clusters::{Clusters, Sandwich, std_errors};
use super::{Allowance, Dependence};
use crate::Error;
use crate::long_run::bartlett_variance;
use crate::parts::Label;

/// Standard errors that allow each row its own variance. For clustered ones, see [`Dataset::clustered_by`](crate::Dataset::clustered_by).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Robust {
    /// Squared residuals, scaled by n/(n − rank).
    Hc1,
    /// Squared leave-one-out residuals, which is safer in small samples.
    Hc3,
    /// Newey and West's, which also allow for correlation over time; in a panel, Driscoll and Kraay's. Undated rows are taken in order.
    Hac {
        /// The last lag with weight. Given, there is no small-sample factor. By default it is 1.3√T, or twice the label's horizon if
        /// that is more, with the factor N/(N − K) and tests on 1.5T/(L + 1) degrees of freedom.
        lags: Option<usize>,
    },
}

/// See [`Residuals::requested_errors`](super::Residuals::requested_errors).
pub(super) fn requested_errors(
    rows: &dyn Sandwich,
    robust: Option<Robust>,
    equations: usize,
    parameters: f64,
) -> Result<Option<(Dependence, Vec<StdErrors>)>, Error> {
    let (allowance, variances) = match (robust, rows.outline().clusterings()) {
        (Some(Robust::Hac { lags }), []) => newey_west(rows, lags, parameters)?,
        (_, []) => return Ok(None),
        (None, _) => clustered(rows, parameters)?,
        (Some(_), _) => {
            return Err(Error::parameter(
                "robust",
                "set",
                "left out when the errors are clustered",
            ));
        }
    };
    Ok(Some((
        Allowance {
            ties_rows: true,
            ..allowance
        }
        .into(),
        std_errors(&variances, equations),
    )))
}

fn clustered(rows: &dyn Sandwich, parameters: f64) -> Result<(Allowance, Vec<f64>), Error> {
    let names: Vec<&str> = rows
        .outline()
        .clusterings()
        .iter()
        .map(|way| way.name.as_str())
        .collect();
    let ways = names
        .iter()
        .map(|&name| Clusters::of(rows, Label::Cluster(name.to_owned())));
    let ways: Vec<Clusters> = ways.collect::<Result<_, _>>()?;
    let fewest = ways.iter().map(Clusters::count).min().unwrap_or(0);
    if fewest < 2 {
        return Err(Error::parameter(
            "the number of clusters",
            fewest,
            "at least 2; cluster by a column that varies",
        ));
    }
    let mut variances = rows.variances(&ways[0], None)?;
    if let [first, second] = &ways[..] {
        let others = rows
            .variances(second, None)?
            .into_iter()
            .zip(rows.variances(first, Some(second))?);
        for (variance, (other, shared)) in variances.iter_mut().zip(others) {
            // The difference can be negative, and the larger one-way variance then stands in.
            *variance = Some(*variance + other - shared)
                .filter(|&sum| sum > 0.0)
                .unwrap_or(variance.max(other));
        }
    }
    let (observations, _) = rows.sizes()?;
    let factor = (observations - 1.0) / (observations - parameters);
    variances
        .iter_mut()
        .for_each(|variance| *variance *= factor);

    let allowance = Allowance {
        method: format!("clustered by {}", names.join(" and ")),
        clusters: Some(fewest),
        dfs: vec![fewest - 1; variances.len()],
        ..Allowance::default()
    };
    Ok((allowance, variances))
}

fn newey_west(
    rows: &dyn Sandwich,
    given: Option<usize>,
    parameters: f64,
) -> Result<(Allowance, Vec<f64>), Error> {
    let dates = Clusters::of(rows, Label::Time)?;
    let (observations, weighed_rows) = rows.sizes()?;
    let by_rule = || {
        Ok::<_, Error>(
            ((1.3 * (dates.count() as f64).sqrt()) as usize)
                .max(rows.label_horizon()?.unwrap_or(0).saturating_mul(2))
                .min(dates.count() - 1),
        )
    };
    let lags = given.map_or_else(by_rule, Ok)?;
    if lags >= dates.count() || dates.count() < 2 {
        return Err(Error::parameter(
            "lags",
            lags,
            format!(
                "under the number of dates, which is {} and must be at least 2",
                dates.count()
            ),
        ));
    }
    let factor = if given.is_some() {
        1.0
    } else {
        observations / (observations - parameters)
    };
    let by_date = rows.influences(&dates)?;
    let variances: Vec<f64> = (0..by_date.ncols())
        .map(|j| factor * bartlett_variance(by_date.column(j), lags))
        .collect();
    let is_panel = weighed_rows > dates.count();
    let df = match given {
        None => Some((3 * dates.count() / (2 * (lags + 1))).min(dates.count() - 1)),
        Some(_) => is_panel.then_some(dates.count() - 1),
    };
    let allowance = Allowance {
        method: format!(
            "{}, with {lags} lag{}",
            if is_panel {
                "Driscoll–Kraay"
            } else {
                "Newey–West"
            },
            if lags == 1 { "" } else { "s" }
        ),
        lags: Some(lags),
        dfs: df.map_or_else(Vec::new, |df| vec![df; variances.len()]),
        ..Allowance::default()
    };
    Ok((allowance, variances))
}
