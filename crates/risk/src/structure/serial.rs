//! How strongly a response resembles its own past: autocorrelations of its ranks, or of its class
//! indicators, averaged per time and less a piecewise linear trend.
//!
//! Removing the trend keeps a file that is merely sorted from passing for a series.
//! Cost: O(n log n). Invariant: a response with nothing left after the trend has no autocorrelation.

use std::ops::Range;

use core_linalg::{Cholesky, Matrix, dot, lagged_products};

use crate::score::ranks;
use crate::{Dataset, Error};
use learn::labels::number_in_order;
use learn::ranks::RankScale;

/// Ten pieces follow a sorted file's drift, and leave alone any cycle shorter than the longest gap, a tenth of the rows.
const TREND_PIECES: usize = 10;

/// Ranks with a smaller share of their variance beside the trend are taken for row numbers.
const LEAST_BESIDE_TREND: f64 = 1e-4;

/// The commonest classes tell the story; indicators of hundreds of rare ones would only cost time.
const MAX_INDICATORS: usize = 20;

/// Dated rows are ranked against a sample of this many, which needs no sort of them all and serves a cluster too.
pub(super) const RANKED_ROWS: usize = 1 << 16;

/// The autocorrelation that a series of this length must pass to count as ordered: three standard errors
/// above 0.1, below which a neighbour explains under 1% of a row.
pub(super) fn significant(length: usize) -> f64 {
    0.1 + 3.0 / (length as f64).sqrt()
}

/// A band of lags whose autocorrelations together stand far above its neighbours'. When a panel's dates have unequal
/// numbers of rows, its one strong lag is spread over such a band.
pub(super) fn raised_band(correlations: &[f64], length: usize) -> Option<Range<usize>> {
    let running =
        |total: &mut f64, correlation: &f64| Some(std::mem::replace(total, *total + correlation));
    let below: Vec<f64> = correlations
        .iter()
        .chain([&0.0])
        .scan(0.0, running)
        .collect();
    let stands_out = |band: &Range<usize>| {
        let sum = |start: usize| below[start + band.len()] - below[start];
        let excess = sum(band.start) - (sum(band.start - band.len()) + sum(band.end)) / 2.0;
        // The excess has variance 1.5·width/n. It takes 4.5 standard errors, since thousands of bands are tried.
        excess > 0.1 + 4.5 * (1.5 * band.len() as f64 / length as f64).sqrt()
    };
    let bands = |width: usize| {
        (width + 1..correlations.len().saturating_sub(2 * width))
            .map(move |start| start..start + width)
    };
    (1..=8).flat_map(|power| bands(1 << power)).find(stands_out)
}

/// The autocorrelation at each lag from 0 to a tenth of the series.
pub(super) fn autocorrelations(data: &Dataset<'_>) -> Result<Vec<f64>, Error> {
    let dated = data.times().map(number_in_order);
    let length = dated
        .as_ref()
        .map_or(data.nrows(), |(_, distinct)| distinct.len());
    let averaged = |mut series: Vec<f64>| {
        match (&dated, data.groups()) {
            (Some((position_of_row, _)), _) => {
                series = means_by_position(&series, position_of_row, length)
            }
            (None, Some(groups)) => subtract_group_means(&mut series, groups),
            (None, None) => {}
        }
        series
    };
    Ok(pooled_autocorrelations(
        responses(data)?.map(averaged),
        length,
    ))
}

/// The same of some series of this length, taken together.
pub(super) fn pooled_autocorrelations(
    all: impl Iterator<Item = Vec<f64>>,
    length: usize,
) -> Vec<f64> {
    let mut products = vec![0.0; length / 10 + 1];
    let mut size = 0.0;
    for mut series in all {
        size += dot(&series, &series);
        subtract_trend(&mut series);
        core_linalg::add_scaled(&mut products, 1.0, &lagged_products(&series, length / 10));
    }
    let variance = products[0];
    let correlation = |product: &f64| {
        if variance > 1e-20 * size {
            product / variance
        } else {
            0.0
        }
    };
    products.iter().map(correlation).collect()
}

fn means_by_position(values: &[f64], position_of_row: &[usize], length: usize) -> Vec<f64> {
    let mut rows_at = vec![0.0; length];
    let mut means = vec![0.0; length];
    position_of_row
        .iter()
        .for_each(|&position| rows_at[position] += 1.0);
    values
        .iter()
        .zip(position_of_row)
        .for_each(|(value, &position)| means[position] += value / rows_at[position]);
    means
}

/// The ranks of a number, or an indicator of each class, the commonest first. Each is made when it is wanted.
pub(super) fn responses<'a>(
    data: &'a Dataset<'_>,
) -> Result<impl Iterator<Item = Vec<f64>> + 'a, Error> {
    let y = data.y()?;
    let classes = commonest_classes(&data.class_weights().unwrap_or_default());
    let ranked = classes.is_empty().then(|| match data.times() {
        Some(_) if y.len() > RANKED_ROWS => {
            let sample: Vec<f64> = (0..RANKED_ROWS)
                .map(|at| y[at * y.len() / RANKED_ROWS])
                .collect();
            let scale = RankScale::new(&sample, None, false);
            y.iter().map(|&value| scale.rank(value)).collect()
        }
        Some(_) => ranks(y, None),
        None => ranks_unless_growing(y),
    });
    let indicator = move |class: usize| {
        y.iter()
            .map(|&label| f64::from(label as usize == class))
            .collect()
    };
    Ok(ranked.into_iter().chain(classes.into_iter().map(indicator)))
}

/// The classes whose indicators are looked at, given their weights.
pub(super) fn commonest_classes(weights: &[f64]) -> Vec<usize> {
    let mut classes: Vec<usize> = (0..weights.len()).collect();
    classes.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    // Of two classes, each indicator is the other's mirror image.
    classes.truncate(if classes.len() == 2 {
        1
    } else {
        MAX_INDICATORS
    });
    classes
}

/// The ranks of values in their order. If these keep growing or falling, their ranks are little more than row numbers and show
/// nothing about the trend, so the values are kept.
pub(super) fn ranks_unless_growing(values: &[f64]) -> Vec<f64> {
    let ranked = ranks(values, None);
    let mean = ranked.iter().sum::<f64>() / ranked.len() as f64;
    let squares: f64 = ranked.iter().map(|rank| (rank - mean).powi(2)).sum();
    let mut left = ranked.clone();
    subtract_trend(&mut left);
    if dot(&left, &left) < LEAST_BESIDE_TREND * squares {
        values.to_vec()
    } else {
        ranked
    }
}

/// Folds keep a group whole, so what its rows share cannot leak and is not a sign of order.
pub(super) fn subtract_group_means(values: &mut [f64], groups: &[usize]) {
    let mut totals = vec![(0.0, 0.0); groups.iter().max().map_or(0, |last| last + 1)];
    values.iter().zip(groups).for_each(|(value, &group)| {
        totals[group] = (totals[group].0 + value, totals[group].1 + 1.0)
    });
    values
        .iter_mut()
        .zip(groups)
        .for_each(|(value, &group)| *value -= totals[group].0 / totals[group].1);
}

/// Subtracts the least-squares linear spline with evenly spaced knots; a short series gets fewer pieces.
pub(super) fn subtract_trend(series: &mut [f64]) {
    core_linalg::checkpoint();
    let length = series.len();
    let pieces = (series.len() / 3).clamp(1, TREND_PIECES);
    // A position lies between two knots, and is this share of the way to the second.
    let locate = |position: usize| {
        let place = position as f64 * pieces as f64 / length.saturating_sub(1).max(1) as f64;
        let knot = (place as usize).min(pieces - 1);
        (knot, place - knot as f64)
    };
    let mut products = Matrix::zeros(pieces + 1, pieces + 1);
    let mut sums = vec![0.0; pieces + 1];
    for (position, value) in series.iter().enumerate() {
        let (knot, share) = locate(position);
        products[(knot, knot)] += (1.0 - share) * (1.0 - share);
        products[(knot + 1, knot)] += share * (1.0 - share);
        products[(knot + 1, knot + 1)] += share * share;
        sums[knot] += (1.0 - share) * value;
        sums[knot + 1] += share * value;
    }
    let Ok(factor) = Cholesky::new(products.as_ref(), 0.0) else {
        // Only a series of one point is singular, and it is all trend.
        return series.fill(0.0);
    };
    let heights = factor.solve(&sums);
    for (position, value) in series.iter_mut().enumerate() {
        let (knot, share) = locate(position);
        *value -= (1.0 - share) * heights[knot] + share * heights[knot + 1];
    }
}

/// Whether the rows are simply sorted by the response: it is monotone, or the classes' longest runs hold 90% of them.
pub(super) fn is_sorted_by_response(data: &Dataset<'_>) -> Result<bool, Error> {
    let y = data.y()?;
    let mut longest = vec![0; data.schema().classes().len()];
    if !longest.is_empty() {
        y.chunk_by(|a, b| a == b)
            .for_each(|run| longest[run[0] as usize] = run.len().max(longest[run[0] as usize]));
    }
    Ok(y.is_sorted()
        || y.iter().rev().is_sorted()
        || 10 * longest.iter().sum::<usize>() >= 9 * y.len())
}
