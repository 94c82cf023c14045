//! Turns series into SVG paths on a square canvas, which the page stretches to fit.
//!
//! Strokes do not stretch with it, so a dot is drawn as a round-capped stroke of no length.

use maud::{Markup, html};

use super::axis::{Axis, Scale};
use super::{Plot, Series, Shape};

/// The canvas's side: whole coordinates on it are finer than any screen's pixels.
const SIDE: f64 = 10_000.0;
/// The number of `hue-` classes in the style sheet.
const HUES: usize = 8;
/// The share of the gap between neighbouring x values that their bars fill.
const BAR_FILL: f64 = 0.8;
/// The share of a row's height that its marks fill.
const SPAN_FILL: f64 = 0.62;
/// With more dots than this in a series, they are drawn small and faint.
const MOST_BOLD_DOTS: usize = 60;

pub(super) fn hue_class(index: usize, series: &Series) -> String {
    if series.is_faint {
        "faint".to_owned()
    } else {
        format!("hue-{}", index % HUES)
    }
}

/// A plot with its axes fitted to its contents.
pub(super) struct Canvas<'a> {
    plot: &'a Plot,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// The width of all the bars at one x, in transformed units.
    bar_group_width: f64,
    pub(super) drawn_points: usize,
}

impl<'a> Canvas<'a> {
    pub(super) fn new(plot: &'a Plot) -> Self {
        let mut xs = Vec::new();
        let mut ys = Vec::new();
        let mut bar_centres = Vec::new();
        for series in &plot.series {
            for (i, &(x, y)) in series.points.iter().enumerate() {
                let Some(centre) = plot.x.scale.transform(x) else {
                    continue;
                };
                if plot.y.scale.transform(y).is_none() {
                    continue;
                }
                xs.push(x);
                ys.push(y);
                ys.extend(series.interval(i).into_iter().flatten());
                if series.shape == Shape::Bars {
                    bar_centres.push(centre);
                    // A log axis has no zero, so it leaves room for the shortest bar instead.
                    ys.push(if plot.y.scale == Scale::Log {
                        y / 2.0
                    } else {
                        0.0
                    });
                }
            }
        }
        let drawn_points = xs.len();
        xs.extend(
            plot.series
                .iter()
                .flat_map(|series| &series.strokes)
                .flat_map(|(_, ends)| ends),
        );
        ys.extend(
            (!plot.rows.is_empty())
                .then_some([0.4, 0.6 - plot.rows.len() as f64])
                .into_iter()
                .flatten(),
        );
        xs.extend(plot.x.references.iter().map(|&(x, _)| x));
        ys.extend(plot.y.references.iter().map(|&(y, _)| y));
        let whole_xs = xs.iter().all(|x| x.fract() == 0.0);
        let whole_ys = ys.iter().all(|y| y.fract() == 0.0);

        bar_centres.sort_by(f64::total_cmp);
        let gaps = bar_centres
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .filter(|&gap| gap > 0.0);
        let bar_group_width = BAR_FILL * gaps.reduce(f64::min).unwrap_or(1.0);
        let bar_edges = bar_centres
            .iter()
            .flat_map(|centre| [-0.5, 0.5].map(|side| centre + side * bar_group_width));
        xs.extend(bar_edges.map(|edge| plot.x.scale.invert(edge)));

        let x = Axis::spanning(plot.x.scale, xs.into_iter(), whole_xs);
        let y = Axis::spanning(plot.y.scale, ys.into_iter(), whole_ys);
        Self {
            plot,
            x,
            y,
            bar_group_width,
            drawn_points,
        }
    }

    pub(super) fn draw(&self) -> Markup {
        let mut layers: Vec<(usize, &Series)> = self.plot.series.iter().enumerate().collect();
        layers.sort_by_key(|(_, series)| !series.is_faint);
        html! {
            svg viewBox={ "0 0 " (SIDE) " " (SIDE) } preserveAspectRatio="none" {
                @for (index, series) in layers {
                    g.(hue_class(index, series)) { (self.draw_series(index, series)) }
                }
            }
        }
    }

    fn draw_series(&self, index: usize, series: &Series) -> Markup {
        let [left, right] = self.bar_offsets(index);
        let lift = self.lift(index);
        let place = |i: usize| {
            let x = series.points[i].0;
            let y = series.points[i].1 + lift;
            let beside = |offset: f64| {
                let scale = self.plot.x.scale;
                Some(
                    self.x
                        .position_or_end(scale.invert(scale.transform(x)? + offset)),
                )
            };
            let interval = series
                .interval(i)
                .map(|ends| ends.map(|end| self.y.position_or_end(end)));
            Some(Placed {
                left: beside(left)?,
                right: beside(right)?,
                y: self.y.position(y)?,
                interval,
            })
        };
        let placed: Vec<_> = (0..series.points.len()).map(place).collect();
        let points = || placed.iter().flatten();

        let (mut band, mut whiskers, mut bars, mut line, mut dots) = Default::default();
        if series.spread.as_ref().is_some_and(|spread| spread.shaded) {
            for run in placed.split(|point| point.is_none_or(|point| point.interval.is_none())) {
                let edge = |end: usize| {
                    run.iter()
                        .flatten()
                        .filter_map(move |p| Some((p.x(), p.interval?[end])))
                };
                trace(&mut band, edge(0).chain(edge(1).rev()));
            }
        } else {
            for point in points() {
                trace(
                    &mut whiskers,
                    point
                        .interval
                        .into_iter()
                        .flatten()
                        .map(|end| (point.x(), end)),
                );
            }
        }
        match series.shape {
            Shape::Spans => {}
            Shape::Points | Shape::Estimates => {
                points().for_each(|point| trace(&mut dots, [(point.x(), point.y); 2]))
            }
            Shape::Bars => {
                let zero = self.y.position_or_end(0.0);
                for &Placed { left, right, y, .. } in points() {
                    trace(
                        &mut bars,
                        [(left, zero), (left, y), (right, y), (right, zero)],
                    );
                }
            }
            Shape::Line => {
                for run in placed.split(Option::is_none) {
                    match run {
                        [Some(alone)] => trace(&mut dots, [(alone.x(), alone.y); 2]),
                        _ => trace(
                            &mut line,
                            run.iter().flatten().map(|point| (point.x(), point.y)),
                        ),
                    }
                }
            }
        }
        for &(y, ends) in &series.strokes {
            let [left, right] = ends.map(|end| self.x.position_or_end(end));
            let at = |offset: f64| self.y.position_or_end(y + offset);
            if series.shape == Shape::Spans {
                let low = at(-0.5 * SPAN_FILL);
                let high = at(0.5 * SPAN_FILL);
                trace(
                    &mut bars,
                    [(left, low), (left, high), (right, high), (right, low)],
                );
            } else {
                trace(&mut whiskers, [(left, at(lift)), (right, at(lift))]);
            }
        }
        let dots_class = if points().count() > MOST_BOLD_DOTS {
            "dots dense"
        } else {
            "dots"
        };
        let layers = [
            ("band", band),
            ("bars", bars),
            ("whiskers", whiskers),
            ("line", line),
            (dots_class, dots),
        ];
        html! { @for (class, path) in layers { @if !path.is_empty() { path class=(class) d=(path) {} } } }
    }

    /// How far above its row a series of estimates sits, to clear the others.
    fn lift(&self, index: usize) -> f64 {
        let count = |series: &[Series]| {
            series
                .iter()
                .filter(|series| series.shape == Shape::Estimates)
                .count() as f64
        };
        let all = &self.plot.series;
        count(&all[index..=index])
            * SPAN_FILL
            * (0.5 - (count(&all[..index]) + 0.5) / count(all).max(1.0))
    }

    /// The edges of a series' bars relative to their x values, in transformed units; zero for other shapes.
    fn bar_offsets(&self, index: usize) -> [f64; 2] {
        let all = &self.plot.series;
        if all[index].shape != Shape::Bars {
            return [0.0; 2];
        }
        let count_bars = |series: &[Series]| {
            series
                .iter()
                .filter(|series| series.shape == Shape::Bars)
                .count() as f64
        };
        let slot = count_bars(&all[..index]);
        [slot, slot + 1.0].map(|edge| (edge / count_bars(all) - 0.5) * self.bar_group_width)
    }
}

/// A point in axis positions. Only a bar has distinct left and right edges.
#[derive(Clone, Copy)]
struct Placed {
    left: f64,
    right: f64,
    y: f64,
    interval: Option<[f64; 2]>,
}

impl Placed {
    fn x(&self) -> f64 {
        self.left.midpoint(self.right)
    }
}

/// Appends one connected stroke to SVG path data.
fn trace(path: &mut String, positions: impl IntoIterator<Item = (f64, f64)>) {
    for (i, (x, y)) in positions.into_iter().enumerate() {
        let command = if i == 0 { 'M' } else { ' ' };
        path.push_str(&format!("{command}{:.0},{:.0}", SIDE * x, SIDE * (1.0 - y)));
    }
}
