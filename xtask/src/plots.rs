//! The plots that several experiments draw.

use anyhow::Result;
use outsample::linear::{PcaModel, PenalizedModel};
use outsample::risk::{CurvePoint, Tuning};
use report::{Plot, Series};

/// Root MSPE against the tuned parameter, with one standard error either side.
pub fn cv_curve(title: &str, tuning: &Tuning, parameter: &'static str) -> Result<Plot> {
    // The far end of a grid can be many times worse than the best, which would flatten the part that matters.
    let chosen = tuning.chosen_point();
    let mut points: Vec<(f64, &CurvePoint)> = Vec::new();
    for point in tuning.curve().iter().filter(|point| point.loss <= 1.5 * chosen.loss) {
        points.push((point.setting.get(parameter)?, point));
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let curve = Series::line(points.iter().map(|(value, point)| (*value, point.loss.sqrt())))
        .band(points.iter().map(|(_, point)| point.std_error.unwrap_or(f64::NAN) / (2.0 * point.loss.sqrt())));
    let plot = Plot::new(title).x_label(parameter).y_label("cross-validated root MSPE").series(curve);
    Ok(plot.vertical_line(chosen.setting.get(parameter)?, "chosen"))
}

/// The standardised slope of each predictor that ever enters the path, against λ.
pub fn coefficient_path(title: &str, path: &[PenalizedModel]) -> Plot {
    let slopes: Vec<Vec<f64>> = path.iter().map(|model| model.standardized_slopes()).collect();
    let entered = (0..slopes.first().map_or(0, Vec::len)).filter(|&j| slopes.iter().any(|slopes| slopes[j] != 0.0));
    let line = |j: usize| Series::line(path.iter().zip(&slopes).map(|(model, slopes)| (model.lambda(), slopes[j])));
    Plot::new(title).x_label("lambda").log_x().y_label("standardised slope").all_series(entered.map(line))
}

/// Each component's share of the variance.
pub fn scree(title: &str, pca: &PcaModel) -> Plot {
    let bars = Series::bars(pca.shares().iter().zip(1..).map(|(share, number)| (f64::from(number), 100.0 * share)));
    Plot::new(title).x_label("principal component").y_label("share of the variance (%)").series(bars)
}
