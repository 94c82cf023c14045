//! How a model's forecast moves with one term.

use outsample::risk::{PartialDependence, Schema, TermValues};
use report::{Plot, Series};

/// More classes than this would not be told apart by their colours.
const MOST_CLASSES: usize = 7;

/// The mean forecast at each value of the term: a line over numbers, or a dot for each level.
pub fn partial_dependence(dependence: &PartialDependence, schema: &Schema) -> Plot {
    let classes = schema.classes();
    let measure = match classes {
        [] => format!("mean forecast of {}", schema.response()),
        [_, later] => format!("mean probability of {later}"),
        _ => "mean probability".to_owned(),
    };
    // Of two classes, the first only mirrors the second.
    let shown = dependence
        .means
        .iter()
        .enumerate()
        .skip(usize::from(classes.len() == 2))
        .take(MOST_CLASSES);
    let series = |(class, means): (usize, &Vec<f64>)| {
        let means = means.iter().copied();
        let series = match &dependence.values {
            TermValues::Numbers(values) => Series::line(values.iter().copied().zip(means)),
            TermValues::Levels(_) => Series::estimates(means.enumerate(), []),
        };
        if classes.len() > 2 {
            series.label(&classes[class])
        } else {
            series
        }
    };
    let plot = Plot::new(format!("Partial dependence on {}", dependence.term))
        .all_series(shown.map(series));
    match &dependence.values {
        TermValues::Numbers(_) => plot.x_label(&dependence.term).y_label(measure),
        TermValues::Levels(levels) => plot.rows(levels).x_label(measure),
    }
}
