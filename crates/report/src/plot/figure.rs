//! Frames a plot's marks with a title, legend, grid and labels.
//!
//! Everything is placed in percentages and the browser sets the text, so the plot follows the page's width while its
//! lettering keeps one size. A picture drawn at a fixed size and scaled down would be illegible on a phone.

use maud::{Markup, html};

use super::axis::{Axis, Tick};
use super::marks::{Canvas, hue_class};
use super::{Dimension, Plot, Shape};
use crate::visible;

/// About as many characters as fit along the horizontal axis on a phone.
const NARROW_AXIS_CHARACTERS: usize = 40;

/// The characters of a row's name that leave a phone room for the plot.
const LONGEST_NAME: usize = 24;

pub(crate) fn figure(plot: &Plot) -> Markup {
    let canvas = Canvas::new(plot);
    let all_points: usize = plot.series.iter().map(|series| series.points.len()).sum();
    let omitted = all_points - canvas.drawn_points;
    html! {
        figure.plot {
            figcaption { (visible(&plot.title)) }
            @if canvas.drawn_points == 0 && plot.rows.is_empty() {
                p.omitted { "There is nothing to draw." }
            } @else {
                (legend(plot))
                (chart(plot, &canvas))
            }
            @if omitted > 0 {
                p.omitted {
                    "Not drawn: " (omitted) " of " (all_points) " points, not finite or not positive on a log axis."
                }
            }
        }
    }
}

fn legend(plot: &Plot) -> Markup {
    let swatch = |shape| match shape {
        Shape::Line => "line",
        Shape::Points | Shape::Estimates => "dots",
        Shape::Bars | Shape::Spans => "bars",
    };
    html! {
        @if plot.series.iter().any(|series| series.label.is_some()) {
            ul.legend {
                @for (index, series) in plot.series.iter().enumerate() {
                    @if let Some(label) = &series.label {
                        li { i.(hue_class(index, series)).(swatch(series.shape)) {} (visible(label)) }
                    }
                }
            }
        }
    }
}

fn chart(plot: &Plot, canvas: &Canvas) -> Markup {
    let x_ticks = canvas.x.ticks();
    let y_ticks = if plot.rows.is_empty() {
        canvas.y.ticks()
    } else {
        row_ticks(plot, canvas)
    };
    let height = (!plot.rows.is_empty())
        .then(|| format!("height: {:.1}rem", 1.0 + 1.6 * plot.rows.len() as f64));
    let gutter = format!("padding-left: {}ch", longest_label(&y_ticks) + 2);
    let x_ticks_crowd = x_ticks.len() * (longest_label(&x_ticks) + 2) > NARROW_AXIS_CHARACTERS;
    html! {
        div.axis-label { (visible(&plot.y.label)) }
        div.frame style=(gutter) {
            svg style=[height] role="img" aria-label=(visible(&plot.title)) {
                @for tick in &y_ticks {
                    @let y = percent(1.0 - tick.position);
                    line.grid x2="100%" y1=(y) y2=(y) {}
                    text x="-8" y=(y) dy=".35em" text-anchor="end" { (tick.label) }
                }
                @for (i, tick) in x_ticks.iter().enumerate() {
                    @let x = percent(tick.position);
                    line.grid x1=(x) x2=(x) y2="100%" {}
                    text.optional[x_ticks_crowd && i % 2 == 1] x=(x) y="100%" dy="1.4em" text-anchor="middle" {
                        (tick.label)
                    }
                }
                line.baseline x2="100%" y1="100%" y2="100%" {}
                (canvas.draw())
                (reference_lines(plot, canvas))
            }
        }
        div.axis-label.x style=(gutter) { (visible(&plot.x.label)) }
    }
}

fn row_ticks(plot: &Plot, canvas: &Canvas) -> Vec<Tick> {
    let tick = |(row, name): (usize, &String)| {
        let name: Vec<char> = visible(name).chars().collect();
        // Names often differ only at one end, so the middle goes.
        let label = match name.len() {
            ..=LONGEST_NAME => name.iter().collect(),
            length => name[..LONGEST_NAME / 2]
                .iter()
                .chain(&['…'])
                .chain(&name[length + 1 - LONGEST_NAME / 2..])
                .collect(),
        };
        Tick {
            position: canvas.y.position_or_end(-(row as f64)),
            label,
        }
    };
    plot.rows.iter().enumerate().map(tick).collect()
}

/// Neighbouring labels stay apart: those of vertical lines step down, those of horizontal lines alternate ends.
fn reference_lines(plot: &Plot, canvas: &Canvas) -> Markup {
    let vertical = placed_references(&plot.x, &canvas.x);
    let horizontal = placed_references(&plot.y, &canvas.y);
    html! {
        @for &(x, _) in &vertical { line.reference x1=(percent(x)) x2=(percent(x)) y2="100%" {} }
        @for &(y, _) in &horizontal { line.reference x2="100%" y1=(percent(1.0 - y)) y2=(percent(1.0 - y)) {} }
        @for (i, &(x, label)) in vertical.iter().enumerate() {
            @let (dx, anchor) = if x > 0.5 { (-6, "end") } else { (6, "start") };
            text.reference x=(percent(x)) dx=(dx) y=(14 + 16 * i) text-anchor=(anchor) { (visible(label)) }
        }
        @for (i, &(y, label)) in horizontal.iter().enumerate() {
            @let (x, anchor) = if i % 2 == 0 { ("99%", "end") } else { ("1%", "start") };
            text.reference x=(x) y=(percent(1.0 - y)) dy="-5" text-anchor=(anchor) { (visible(label)) }
        }
    }
}

/// The positions and labels of an axis's reference lines, in order along it.
fn placed_references<'a>(dimension: &'a Dimension, axis: &Axis) -> Vec<(f64, &'a str)> {
    let references = dimension.references.iter();
    let mut placed: Vec<_> = references
        .filter_map(|(value, label)| Some((axis.position(*value)?, &**label)))
        .collect();
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed
}

fn longest_label(ticks: &[Tick]) -> usize {
    ticks
        .iter()
        .map(|tick| unicode_width::UnicodeWidthStr::width(&*tick.label))
        .max()
        .unwrap_or(0)
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
