//! Panels without dates whose entities are named by a categorical term, such as a ticker.
//!
//! The response is compared with its previous value at the same level, which needs no fixed number of rows a date.
//! Cost: O(nk). Invariant: a level's own mean, or a trend along the file, is never taken for a series.

use super::serial::{responses, significant, subtract_group_means, subtract_trend};
use super::stacked::SHORTEST_HISTORY;
use crate::{Dataset, Error, Kind};

/// How the series of a term's levels lie in the file.
pub(super) enum Layout {
    /// Their rows alternate, date by date.
    Interleaved,
    /// One follows another. They have positions only if all are equally long.
    Stacked(Option<Vec<i64>>),
}

/// The first term whose levels each hold a series of the response.
pub(super) fn find<'a>(data: &'a Dataset<'_>) -> Result<Option<(&'a str, Layout)>, Error> {
    let terms = data.schema().terms().iter().enumerate();
    let mut terms = terms
        .filter(|(_, term)| matches!(term.kind, Kind::Categorical { .. }))
        .peekable();
    if terms.peek().is_none() || data.groups().is_some() {
        return Ok(None);
    }
    let response = responses(data)?.next().unwrap_or_default();
    for (index, term) in terms {
        if let Some(layout) = layout(&response, &levels(data, index)?) {
            return Ok(Some((&term.name, layout)));
        }
    }
    Ok(None)
}

fn levels(data: &Dataset<'_>, term: usize) -> Result<Vec<usize>, Error> {
    let mut levels = vec![0; data.nrows()];
    let column = data.schema().coded_columns_of(term).start;
    data.for_each_coded_batch(|codes, first| {
        levels[first..]
            .iter_mut()
            .zip(codes.col(column).iter())
            .for_each(|(level, &code)| *level = code as usize);
        Ok(())
    })?;
    Ok(levels)
}

fn layout(response: &[f64], levels: &[usize]) -> Option<Layout> {
    let mut values = response.to_vec();
    subtract_trend(&mut values);
    subtract_group_means(&mut values, levels);
    let mut latest = vec![None; levels.iter().max()? + 1];
    let product: f64 = values
        .iter()
        .zip(levels)
        .filter_map(|(&value, &level)| Some(latest[level].replace(value)? * value))
        .sum();
    let correlation = product / core_linalg::dot(&values, &values);
    if correlation.is_nan() || correlation <= significant(values.len()) {
        return None;
    }
    let runs: Vec<usize> = levels.chunk_by(|a, b| a == b).map(<[usize]>::len).collect();
    if runs.len() > latest.iter().flatten().count() {
        return Some(Layout::Interleaved);
    }
    let is_panel = runs.len() > 2
        && levels.len() >= SHORTEST_HISTORY * runs.len()
        && restarts(response, levels);
    let positions = || {
        (0..levels.len())
            .map(|row| (row % runs[0]) as i64)
            .collect()
    };
    is_panel.then(|| Layout::Stacked(runs.iter().all(|&run| run == runs[0]).then(positions)))
}

/// Whether the response jumps where the level changes, as it would not between the eras of one series.
fn restarts(response: &[f64], levels: &[usize]) -> bool {
    let mean_step = |from: usize, wanted: &dyn Fn(usize) -> bool| {
        let rows = (from..response.len()).filter(|&row| wanted(row));
        let (sum, count) = rows.fold((0.0, 0.0), |(sum, count), row| {
            (
                sum + (response[row] - response[row - from]).powi(2),
                count + 1.0,
            )
        });
        sum / count
    };
    let across = mean_step(1, &|row| levels[row] != levels[row - 1]);
    let within = mean_step(1, &|row| levels[row] == levels[row - 1]);
    // A jump counts if it is nearer, in ratio, to the distance between far rows than to that between neighbours.
    across * across > within * mean_step(response.len() / 3, &|_| true)
}
