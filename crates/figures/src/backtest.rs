//! A backtest over time.

use outsample::{Backtested, Record};
use report::{Plot, Series};

use crate::{TimeAxis, thinned};

/// The most points on a line, which is about one for each pixel.
const MOST_POINTS: usize = 800;
/// A moving mean covers this share of the dates.
const SMOOTHED_SHARE: usize = 10;

fn points(
    backtested: &Backtested,
    axis: TimeAxis<'_>,
    figure: impl Fn(&Record) -> Option<f64>,
) -> Option<Vec<(f64, f64)>> {
    let points: Vec<(f64, f64)> = backtested
        .records
        .iter()
        .filter_map(|record| Some(((axis.place)(record.time), figure(record)?)))
        .collect();
    (points.len() > 1).then_some(points)
}

fn running_total(points: Vec<(f64, f64)>) -> Series {
    let add = |total: &mut f64, (x, y): (f64, f64)| {
        *total += y;
        Some((x, *total))
    };
    Series::line(thinned(
        points.into_iter().scan(0.0, add).collect(),
        MOST_POINTS,
    ))
}

/// In a panel, each date's rank IC and its moving mean.
pub fn ic_over_time(backtested: &Backtested, axis: TimeAxis<'_>) -> Option<Plot> {
    let each = points(backtested, axis, |record| record.ic)?;
    let span = each.len().div_ceil(SMOOTHED_SHARE);
    let mean = |window: &[(f64, f64)]| {
        (
            window[span - 1].0,
            window.iter().map(|(_, ic)| ic).sum::<f64>() / span as f64,
        )
    };
    let means: Vec<(f64, f64)> = thinned(each.windows(span).collect(), MOST_POINTS)
        .map(mean)
        .collect();
    let plot = axis
        .plot("Rank IC over time")
        .y_label("rank IC")
        .horizontal_line(0.0, "");
    let plot = plot.series(
        Series::line(thinned(each, MOST_POINTS))
            .faint()
            .label("each date"),
    );
    Some(plot.series(Series::line(means).label(format!("mean of the last {span} dates"))))
}

/// In a panel, the running total of the long–short spread. Each date counts for its share of a label's horizon, so overlapping labels
/// are counted once.
pub fn cumulative_spread(backtested: &Backtested, axis: TimeAxis<'_>) -> Option<Plot> {
    let each = points(backtested, axis, |record| {
        Some(record.long_short()? / backtested.horizon as f64)
    })?;
    Some(
        axis.plot("Cumulative long–short spread, before costs")
            .y_label("top group less bottom group")
            .horizontal_line(0.0, "")
            .series(running_total(each)),
    )
}

/// The running total of the baseline's squared error less the forecast's. It rises while the forecast is the better.
pub fn cumulative_gain(backtested: &Backtested, axis: TimeAxis<'_>) -> Option<Plot> {
    let each = points(backtested, axis, |record| Some(record.gain()))?;
    Some(
        axis.plot("Cumulative gain on the baseline")
            .y_label("fall in squared error")
            .horizontal_line(0.0, "")
            .series(running_total(each)),
    )
}

/// In a panel, each group's mean outcome less that of all the groups.
pub fn quantile_bars(backtested: &Backtested) -> Option<Plot> {
    let means = Some(&backtested.performance.quantiles).filter(|means| !means.is_empty())?;
    let overall = means.iter().sum::<f64>() / means.len() as f64;
    let bars = (1..)
        .zip(means)
        .map(|(group, mean)| (f64::from(group), mean - overall));
    let plot = Plot::new("Mean outcome by forecast quantile")
        .x_label("group, from the lowest forecasts to the highest");
    Some(
        plot.y_label("less the mean of all groups")
            .series(Series::bars(bars)),
    )
}
