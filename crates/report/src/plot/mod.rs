//! What a plot shows, in the data's own units.

mod axis;
mod calendar;
mod figure;
mod marks;

use axis::Scale;
pub(crate) use figure::figure;

pub(crate) const STYLE: &str = include_str!("plot.css");

/// Series and reference lines on one pair of axes, which span whatever is drawn.
///
/// A point that is not finite, or not positive on a log axis, is left out: it breaks its line, and a remark under the
/// plot counts it.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Plot {
    title: String,
    x: Dimension,
    y: Dimension,
    series: Vec<Series>,
    /// The names down the side, if it has rows and not a vertical scale.
    rows: Vec<String>,
}

/// The settings of one axis.
#[derive(Clone, Debug, Default, PartialEq)]
struct Dimension {
    label: String,
    scale: Scale,
    references: Vec<(f64, String)>,
}

impl Plot {
    /// An empty plot with linear axes.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            x: Dimension::default(),
            y: Dimension::default(),
            series: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Names the horizontal axis.
    pub fn x_label(mut self, label: impl Into<String>) -> Self {
        self.x.label = label.into();
        self
    }

    /// Names the vertical axis.
    pub fn y_label(mut self, label: impl Into<String>) -> Self {
        self.y.label = label.into();
        self
    }

    /// Makes the horizontal axis logarithmic.
    pub fn log_x(mut self) -> Self {
        self.x.scale = Scale::Log;
        self
    }

    /// Labels the horizontal axis with dates. Its values are then days since 1970.
    pub fn dates_x(mut self) -> Self {
        self.x.scale = Scale::Dates;
        self
    }

    /// Makes the vertical axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.y.scale = Scale::Log;
        self
    }

    /// Names rows, from the top, in place of a vertical scale; for [`Series::estimates`] and [`Series::spans`].
    pub fn rows(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            rows: names.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Replaces the title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    /// Adds a series in the next of eight colours.
    pub fn series(self, series: Series) -> Self {
        self.all_series([series])
    }

    /// Adds several series.
    pub fn all_series(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    /// Adds a dashed vertical line at `x`. The label may be empty.
    pub fn vertical_line(mut self, x: f64, label: impl Into<String>) -> Self {
        self.x.references.push((x, label.into()));
        self
    }

    /// Adds a dashed horizontal line at `y`. The label may be empty.
    pub fn horizontal_line(mut self, y: f64, label: impl Into<String>) -> Self {
        self.y.references.push((y, label.into()));
        self
    }
}

/// Points (x, y) and the way to draw them.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Series {
    shape: Shape,
    points: Vec<(f64, f64)>,
    spread: Option<Spread>,
    label: Option<String>,
    /// Horizontal strokes, each as its height and its two ends.
    strokes: Vec<(f64, [f64; 2])>,
    is_faint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Line,
    Points,
    Bars,
    Estimates,
    Spans,
}

/// An interval y ± half-width about each point.
#[derive(Clone, Debug, PartialEq)]
struct Spread {
    half_widths: Vec<f64>,
    shaded: bool,
}

impl Series {
    /// A line through the points, in the order given.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Shape::Line, points)
    }

    /// A dot at each point.
    pub fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Shape::Points, points)
    }

    /// A bar from zero to each point. Several series of bars stand side by side.
    pub fn bars(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Shape::Bars, points)
    }

    /// A dot for each (row, value), and a whisker for each (row, ends). Several such series share a row without overlap.
    pub fn estimates(
        values: impl IntoIterator<Item = (usize, f64)>,
        intervals: impl IntoIterator<Item = (usize, [f64; 2])>,
    ) -> Self {
        let points = values
            .into_iter()
            .map(|(row, value)| (value, -(row as f64)));
        Self {
            strokes: Self::spans(intervals).strokes,
            ..Self::new(Shape::Estimates, points)
        }
    }

    /// A horizontal bar for each (row, ends).
    pub fn spans(spans: impl IntoIterator<Item = (usize, [f64; 2])>) -> Self {
        Self {
            strokes: spans
                .into_iter()
                .map(|(row, ends)| (-(row as f64), ends))
                .collect(),
            ..Self::new(Shape::Spans, [])
        }
    }

    /// Draws it thin and grey, as background.
    pub fn faint(self) -> Self {
        Self {
            is_faint: true,
            ..self
        }
    }

    fn new(shape: Shape, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            shape,
            points: points.into_iter().collect(),
            spread: None,
            label: None,
            strokes: Vec::new(),
            is_faint: false,
        }
    }

    /// Names the series in the legend.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
            ..self
        }
    }

    /// Draws a whisker over y ± half-width at each point that has a finite half-width, in place of any band.
    pub fn error_bars(self, half_widths: impl IntoIterator<Item = f64>) -> Self {
        self.with_spread(half_widths, false)
    }

    /// Shades y ± half-width along the points that have a finite half-width, in place of any error bars.
    pub fn band(self, half_widths: impl IntoIterator<Item = f64>) -> Self {
        self.with_spread(half_widths, true)
    }

    fn with_spread(self, half_widths: impl IntoIterator<Item = f64>, shaded: bool) -> Self {
        let half_widths = half_widths.into_iter().take(self.points.len()).collect();
        Self {
            spread: Some(Spread {
                half_widths,
                shaded,
            }),
            ..self
        }
    }

    /// The lower and upper ends of the interval about point `i`.
    fn interval(&self, i: usize) -> Option<[f64; 2]> {
        let half_width = self.spread.as_ref()?.half_widths.get(i)?.abs();
        let y = self.points[i].1;
        half_width
            .is_finite()
            .then_some([y - half_width, y + half_width])
    }
}
