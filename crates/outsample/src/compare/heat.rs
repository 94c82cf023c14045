//! A first heat on the last few folds, after which a costly model that cannot win or help is dropped.
//!
//! Mixing a share w of a challenger into the leader is best at w = Σ d·e/Σ d², where e is the leader's error and d the two's
//! difference. The challenger has the lower squared error just when w is over ½. Cost: O(n).
//! Invariant: the rule reads forecasts, never a clock, so the same data always meet the same models.

use std::ops::Range;

use risk::{Dataset, Error, Forecast, Splits, mean_over_time};

use super::weights::errors;

/// A heat has enough folds for this many rows, but never over two in five, or it would save little.
const HEAT_ROWS: usize = 1000;
/// A challenger that would get less of a blend than this adds next to nothing to it.
const USEFUL_SHARE: f64 = 0.2;

/// The positions of the heat's splits, if there are enough for one. On ordered rows the last have the most history.
pub(super) fn positions(splits: &Splits) -> Option<Range<usize>> {
    let count = splits.count();
    let wanted = HEAT_ROWS
        .div_ceil(splits.get(count - 1).test_size())
        .min(2 * count / 5);
    (wanted > 0).then(|| count - wanted..count)
}

/// Whether the challenger is worse than the leader by two standard errors, and of no use in a blend with it.
pub(super) fn is_hopeless(
    challenger: &Forecast,
    leader: &Forecast,
    outcomes: &Dataset<'_>,
    lags: usize,
) -> Result<bool, Error> {
    let [challenger, leader] = [errors(challenger, outcomes)?, errors(leader, outcomes)?];
    // Each row's d·e and d², without its weight.
    let products = |row: usize| {
        let scale = outcomes.weight(row).max(f64::MIN_POSITIVE);
        (0..leader.ncols()).fold([0.0; 2], |[cross, squares], output| {
            let difference = leader[(row, output)] - challenger[(row, output)];
            [
                cross + difference * leader[(row, output)] / scale,
                squares + difference * difference / scale,
            ]
        })
    };
    let products: Vec<[f64; 2]> = (0..outcomes.nrows()).map(products).collect();
    let excess_over = |share: f64| {
        mean_over_time(
            &products
                .iter()
                .map(|[cross, squares]| cross - share * squares)
                .collect::<Vec<_>>(),
            outcomes,
            lags,
        )
    };
    Ok(
        excess_over(0.5).is_some_and(|excess| excess.mean < -2.0 * excess.std_error)
            && excess_over(USEFUL_SHARE).is_some_and(|excess| excess.mean < 0.0),
    )
}
