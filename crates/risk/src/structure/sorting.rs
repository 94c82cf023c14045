//! Whether undated rows whose target resembles its neighbours are a series, and not a cross-section that was sorted.
//!
//! Sorting moves a column one way, or in a few steps. A series wanders: it goes up and down, and follows its past even about a
//! flexible trend. Cost: O(n log n) for each column that is tried.

use std::ops::ControlFlow;

use core_linalg::lagged_products;

use super::columns::{SCANNED_ROWS, scan_heads};
use super::histories::label_horizon;
use super::serial::{ranks_unless_growing, significant, subtract_trend};
use crate::{Dataset, Error};

/// A column that is sorted in runs takes nearly all its steps one way, and its few steps back are leaps to the start of the next run.
/// A growing series may seldom fall either, but its falls are about the size of its rises.
const FEWEST_REVERSALS: f64 = 0.1;
const LEAP: f64 = 5.0;
/// Sorted by kind, a column has about one step for each kind, which could happen to go either way.
const FEWEST_STEPS: usize = 20;

/// Whether the labels overlap, or the target wanders and so does some predictor. Without one that does, the slopes' usual standard
/// errors are right even in a series. A table of counts is never a series.
pub(crate) fn is_series(data: &Dataset<'_>) -> Result<bool, Error> {
    let y = data.y()?;
    if (data.weights().is_some() && !data.weights_are_relative())
        || !wanders(&y[..y.len().min(SCANNED_ROWS)])
    {
        return Ok(false);
    }
    let first_that_wanders = |_, head: &[f64]| {
        Ok(if wanders(head) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    };
    Ok(data.ncols() == 0
        || label_horizon(data)?.is_some()
        || scan_heads(data, first_that_wanders)?.is_some())
}

fn wanders(values: &[f64]) -> bool {
    let steps = |sign: f64| -> Vec<f64> {
        values
            .windows(2)
            .map(|pair| sign * (pair[1] - pair[0]))
            .filter(|&step| step > 0.0)
            .collect()
    };
    let mut ways = [steps(1.0), steps(-1.0)];
    ways.sort_by_key(Vec::len);
    let [back, on] = ways.each_ref().map(Vec::len);
    if back + on < FEWEST_STEPS || back < 2 {
        return false;
    }
    let [step_back, step_on] = ways.map(|mut steps| {
        let middle = steps.len() / 2;
        *steps.select_nth_unstable_by(middle, f64::total_cmp).1
    });
    if (back as f64) < FEWEST_REVERSALS * (back + on) as f64 && step_back > LEAP * step_on {
        return false;
    }
    let mut series = ranks_unless_growing(values);
    subtract_trend(&mut series);
    // In a panel without dates, the lag that matters is the number of assets.
    let products = lagged_products(&series, series.len() / 10);
    products[1..]
        .iter()
        .any(|&product| product > significant(series.len()) * products[0])
}
