//! Standard errors by a named method, with no test beforehand and no floor.
//!
//! Clustered: (N − 1)/(N − K)·G/(G − 1)·Σψ² over the G clusters. Two ways: the sum of each way's, less that of their intersection
//! (Cameron, Gelbach and Miller, 2011). Newey–West: Bartlett's weights on each date's ψ, which in a panel is Driscoll and Kraay's.
//! Cost: one pass for each clustering, O(nk). Invariant: each equals statsmodels' to rounding.

use core_linalg::StdErrors;
use serde::{Deserialize, Serialize};

use super::clusters::{Clusters, Influences, clustered_variances, std_errors};
use super::{Allowance, Dependence};
use crate::long_run::bartlett_variance;
use crate::{Dataset, Error, label_horizon};

/// Standard errors that allow each row its own variance. For clustered ones, see [`Dataset::clustered_by`].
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

/// The errors that the data's clusterings or a [`Robust::Hac`] ask for, if either does. The fit has these `equations`, and `parameters`
/// in all.
///
/// # Errors
/// Those of `influences`; [`Error::InvalidParameter`] if both are asked for, or there are too few clusters or dates.
pub fn requested_errors(
    data: &Dataset<'_>,
    robust: Option<Robust>,
    equations: usize,
    parameters: f64,
    influences: &Influences<'_>,
) -> Result<Option<(Dependence, Vec<StdErrors>)>, Error> {
    let (allowance, variances) = match (robust, data.clusterings()) {
        (Some(Robust::Hac { lags }), []) => newey_west(data, lags, parameters, influences)?,
        (_, []) => return Ok(None),
        (None, _) => clustered(data, parameters, influences)?,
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

fn clustered(
    data: &Dataset<'_>,
    parameters: f64,
    influences: &Influences<'_>,
) -> Result<(Allowance, Vec<f64>), Error> {
    let ways: Vec<Clusters> = data
        .clusterings()
        .iter()
        .map(|way| Clusters::new(data, &way.of_row))
        .collect();
    let fewest = ways.iter().map(|way| way.count).min().unwrap_or(0);
    if fewest < 2 {
        return Err(Error::parameter(
            "the number of clusters",
            fewest,
            "at least 2; cluster by a column that varies",
        ));
    }
    let variances_of = |clusters: &Clusters| {
        Ok::<_, Error>(clustered_variances(&clusters.influences(influences)?))
    };
    let mut variances = variances_of(&ways[0])?;
    if let [first, second] = &ways[..] {
        let others = variances_of(second)?
            .into_iter()
            .zip(variances_of(&first.crossed(second, data))?);
        for (variance, (other, shared)) in variances.iter_mut().zip(others) {
            // The difference can be negative, and the larger one-way variance then stands in.
            *variance = Some(*variance + other - shared)
                .filter(|&sum| sum > 0.0)
                .unwrap_or(variance.max(other));
        }
    }
    let factor = (data.observations() - 1.0) / (data.observations() - parameters);
    variances
        .iter_mut()
        .for_each(|variance| *variance *= factor);
    let names: Vec<&str> = data
        .clusterings()
        .iter()
        .map(|way| way.name.as_str())
        .collect();
    let allowance = Allowance {
        method: format!("clustered by {}", names.join(" and ")),
        clusters: Some(fewest),
        dfs: vec![fewest - 1; variances.len()],
        ..Allowance::default()
    };
    Ok((allowance, variances))
}

fn newey_west(
    data: &Dataset<'_>,
    given: Option<usize>,
    parameters: f64,
    influences: &Influences<'_>,
) -> Result<(Allowance, Vec<f64>), Error> {
    let dates = Clusters::of_times(data);
    let by_rule = || {
        Ok::<_, Error>(
            ((1.3 * (dates.count as f64).sqrt()) as usize)
                .max(label_horizon(data)?.unwrap_or(0).saturating_mul(2))
                .min(dates.count - 1),
        )
    };
    let lags = given.map_or_else(by_rule, Ok)?;
    if lags >= dates.count || dates.count < 2 {
        return Err(Error::parameter(
            "lags",
            lags,
            format!(
                "under the number of dates, which is {} and must be at least 2",
                dates.count
            ),
        ));
    }
    let factor = if given.is_some() {
        1.0
    } else {
        data.observations() / (data.observations() - parameters)
    };
    let by_date = dates.influences(influences)?;
    let variances: Vec<f64> = (0..by_date.ncols())
        .map(|j| factor * bartlett_variance(by_date.column(j), lags))
        .collect();
    let is_panel = (0..data.nrows())
        .filter(|&row| data.weight(row) > 0.0)
        .count()
        > dates.count;
    let df = match given {
        None => Some((3 * dates.count / (2 * (lags + 1))).min(dates.count - 1)),
        Some(_) => is_panel.then_some(dates.count - 1),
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
