//! Models' total losses on rows that stay in their partitions. Cost: one pass.

use serde::{Deserialize, Serialize};

use crate::parts::{Forecaster, Label, Part, Parts, Pass, Sums};
use crate::{CrossSections, Error, FoldLosses, Forecast, Metric, WithinDates};

#[derive(Serialize, Deserialize)]
struct Totalling {
    metric: Metric,
    centres: bool,
}

learn::pass_kind!("losses", Totalling);

impl Pass for Totalling {
    type Answer = Sums<(u32, u32)>;

    fn map(&self, part: &Part) -> Result<Self::Answer, Error> {
        let keys: Vec<(u32, u32)> = part
            .forecasters
            .iter()
            .copied()
            .zip(part.blocks.iter().copied())
            .collect();
        let mut found = Vec::new();
        let mut totals = Vec::new();
        for (key, rows) in pieces(part, &keys) {
            let data = &rows.data;
            let total = |mut forecast: Forecast| {
                if self.centres {
                    forecast.values = WithinDates::centred(
                        &forecast.values,
                        data.weights(),
                        &CrossSections::of(data)?,
                    );
                }
                self.metric.total(&forecast, data)
            };
            found.push(key);
            totals.push(data.total_weight());
            for forecast in rows.forecasts.iter().cloned() {
                totals.push(total(forecast)?);
            }
        }
        Ok(Sums::new(found, 1 + part.forecasts.len(), totals))
    }

    fn merge(&self, earlier: Self::Answer, later: Self::Answer) -> Result<Self::Answer, Error> {
        earlier.merge(later)
    }
}

/// Each key in order, with its rows.
pub(super) fn pieces<'p, K: Ord + Copy>(
    part: &'p Part,
    keys: &'p [K],
) -> impl Iterator<Item = (K, Part)> + 'p {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by_key(|&row| keys[row]);
    let runs: Vec<Vec<usize>> = order
        .chunk_by(|&a, &b| keys[a] == keys[b])
        .map(<[usize]>::to_vec)
        .collect();
    runs.into_iter()
        .map(|rows| (keys[rows[0]], part.select(&rows)))
}

/// Refuses a loss that compares each row with all the others, and says whether it compares the rows of a date.
pub(super) fn needs_whole_dates(metric: Metric, parts: &Parts) -> Result<bool, Error> {
    let is_panel = || {
        Ok::<_, Error>(parts.outline().is_dated() && CrossSections::of(&parts.cells()?)?.is_panel())
    };
    match metric {
        Metric::Ic if is_panel()? => Ok(true),
        _ if metric.compares_rows() => Err(Error::NeedsRows {
            what: "choosing by this ⟨metric⟩",
        }),
        _ => Ok(false),
    }
}

/// For each forecaster and each of its blocks, each model's total loss. If it `centres`, only a forecast's differences within a date count.
///
/// # Errors
/// The engine's; [`Error::NeedsRows`] for the AUC, or the IC of rows that are no panel.
pub fn losses_of_parts(
    parts: &Parts,
    forecasters: &[Forecaster],
    metric: Metric,
    centres: bool,
) -> Result<Vec<Vec<FoldLosses>>, Error> {
    let mut forecast = parts.forecast(forecasters.to_vec());
    if needs_whole_dates(metric, parts)? || centres {
        forecast = forecast.with_whole(&Label::Time)?;
    }
    let sums = forecast.run(Totalling { metric, centres })?;
    let of_forecaster = |(position, forecaster): (u32, &Forecaster)| {
        let of_block = |&block: &usize| match sums.keys().binary_search(&(position, block as u32)) {
            Ok(at) => FoldLosses {
                weight: sums.of(at)[0],
                totals: sums.of(at)[1..].to_vec(),
            },
            Err(_) => FoldLosses {
                weight: 0.0,
                totals: vec![0.0; forecaster.models.len()],
            },
        };
        forecaster.blocks.iter().map(of_block).collect()
    };
    Ok((0..).zip(forecasters).map(of_forecaster).collect())
}
