//! Whether undated rows whose target resembles its neighbours are a series, and not a cross-section that was sorted.
//!
//! Sorting moves a column one way, or in a few steps. A series wanders: it goes up and down, and follows its past even about a
//! flexible trend. Cost: O(n log n) for each column that is tried.

use std::ops::ControlFlow;

use core_linalg::lagged_products;

use super::columns::{SCANNED_ROWS, scan_heads};
use super::histories::label_horizon;
use super::serial::{significant, subtract_trend};
use crate::score::ranks;
use crate::{Dataset, Error};

/// A column that is sorted in runs takes nearly all its steps one way. Even a growing economy shrinks in over a tenth of its quarters.
const FEWEST_REVERSALS: f64 = 0.1;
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
    let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
    let falls = values.windows(2).filter(|pair| pair[1] < pair[0]).count();
    if rises + falls < FEWEST_STEPS
        || (rises.min(falls) as f64) < FEWEST_REVERSALS * (rises + falls) as f64
    {
        return false;
    }
    let mut series = ranks(values, None);
    subtract_trend(&mut series);
    // In a panel without dates, the lag that matters is the number of assets.
    let products = lagged_products(&series, series.len() / 10);
    products[1..]
        .iter()
        .any(|&product| product > significant(series.len()) * products[0])
}
