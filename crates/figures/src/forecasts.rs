//! Forecasts beside what happened. `rows` says which rows they are, such as "test rows".

use outsample::risk::{self, Dataset, Forecast};
use report::{Plot, Series};

use crate::thinned;

const MOST_POINTS: usize = 1500;
const MOST_CLASSES: usize = 7;
const BINS: usize = 10;

/// For a number: each row, or an even sample of them, and the line that a calibrated forecast follows.
pub fn predicted_against_actual(
    forecast: &Forecast,
    data: &Dataset<'_>,
    rows: &str,
) -> Option<Plot> {
    let y = data
        .y()
        .ok()
        .filter(|_| data.schema().classes().is_empty())?;
    let target = data.schema().response();
    let points: Vec<(f64, f64)> = forecast
        .values
        .iter()
        .copied()
        .zip(y.iter().copied())
        .collect();
    let ends = [f64::min, f64::max].map(|end| {
        forecast
            .values
            .iter()
            .copied()
            .reduce(end)
            .map_or((0.0, 0.0), |end| (end, end))
    });
    let label = if points.len() > MOST_POINTS {
        "a sample of the rows"
    } else {
        "rows"
    };
    let plot = Plot::new(format!("Predicted against actual, on {rows}"))
        .x_label(format!("predicted {target}"))
        .y_label(format!("actual {target}"));
    Some(
        plot.series(Series::points(thinned(points, MOST_POINTS)).label(label))
            .series(Series::line(ends).label("actual = predicted")),
    )
}

/// The positive one of two classes, or each of a few.
fn shown_classes<'a>(data: &'a Dataset<'_>) -> impl Iterator<Item = (usize, &'a String)> {
    let classes = data.schema().classes();
    classes
        .iter()
        .enumerate()
        .skip(usize::from(classes.len() == 2))
        .take(MOST_CLASSES)
}

fn with_diagonal(plot: Plot, series: Vec<Series>, label: &str) -> Option<Plot> {
    (!series.is_empty()).then(|| {
        plot.all_series(series)
            .series(Series::line([(0.0, 0.0), (1.0, 1.0)]).label(label).faint())
    })
}

/// For probabilities: the ROC curve of each class against the rest.
pub fn roc(forecast: &Forecast, data: &Dataset<'_>, rows: &str) -> Option<Plot> {
    let curve = |(class, name): (usize, &String)| {
        let points = thinned(risk::roc_curve(forecast, data, class).ok()?, 400);
        Some(
            Series::line(points.map(|at| (at.false_positive_rate, at.true_positive_rate)))
                .label(format!("{} = {name}", data.schema().response())),
        )
    };
    let plot = Plot::new(format!("ROC curve, on {rows}"))
        .x_label("false positive rate")
        .y_label("true positive rate");
    with_diagonal(
        plot,
        shown_classes(data).filter_map(curve).collect(),
        "chance",
    )
}

/// For probabilities: how often each class came, in bins of its predicted probability, with a standard error.
pub fn calibration(forecast: &Forecast, data: &Dataset<'_>, rows: &str) -> Option<Plot> {
    let series = |(class, name): (usize, &String)| {
        let bins =
            risk::calibration(forecast, data, class, BINS.min(data.nrows().div_ceil(15))).ok()?;
        let errors = bins
            .iter()
            .map(|bin| (bin.observed * (1.0 - bin.observed) / bin.weight).sqrt());
        Some(
            Series::points(bins.iter().map(|bin| (bin.predicted, bin.observed)))
                .error_bars(errors)
                .label(format!("{} = {name}", data.schema().response())),
        )
    };
    let plot = Plot::new(format!("Calibration, on {rows}"))
        .x_label("predicted probability")
        .y_label("observed share");
    with_diagonal(
        plot,
        shown_classes(data).filter_map(series).collect(),
        "ideal",
    )
}
