//! Fits a table to the terminal: first by wrapping its text, then by continuing it in further panels.

use unicode_width::UnicodeWidthStr;

use super::separated;
use super::wrap::{narrowest, widest_word, wrap};
use crate::{Table, visible};

const GAP: &str = "  ";

/// Wrapped any narrower, text is harder to read than a table in two panels.
const LEAST_TEXT_WIDTH: usize = 12;

pub(super) fn lines(table: &Table, width: usize) -> Vec<String> {
    let columns: Vec<_> = (0..table.columns.len())
        .map(|j| Measured::new(table, j))
        .collect();
    let caption = table
        .caption
        .iter()
        .flat_map(|caption| wrap(&visible(caption), width));
    let panels = panels(&columns, width);
    caption
        .chain(separated(
            panels.iter().map(|panel| panel_lines(table, panel, width)),
        ))
        .collect()
}

/// A column's printable text, with the widths at which it can be set.
struct Measured {
    heading: String,
    cells: Vec<String>,
    right_aligned: bool,
    /// Nothing wraps at this width.
    natural: usize,
    /// Only the heading wraps at this width.
    whole_cells: usize,
    /// No word is broken at this width.
    whole_words: usize,
    least: usize,
}

impl Measured {
    fn new(table: &Table, j: usize) -> Self {
        let heading = visible(&table.columns[j].heading).into_owned();
        let cells: Vec<_> = table
            .rows
            .iter()
            .map(|row| visible(&row[j].text).into_owned())
            .collect();
        let right_aligned = table.columns[j].right_aligned;
        let widest = |measure: fn(&str) -> usize| {
            let measure_cell = if right_aligned { str::width } else { measure };
            cells
                .iter()
                .map(|cell| measure_cell(cell))
                .fold(measure(&heading), usize::max)
        };
        let natural = widest(str::width);
        let whole_words = widest(widest_word);
        let whole_cells = cells
            .iter()
            .map(|cell| cell.width())
            .fold(whole_words, usize::max);
        let legible = LEAST_TEXT_WIDTH.min(if right_aligned { whole_words } else { natural });
        let least = widest(narrowest).max(legible);
        Self {
            heading,
            cells,
            right_aligned,
            natural,
            whole_cells,
            whole_words,
            least,
        }
    }
}

fn total_width(widths: impl Iterator<Item = usize>) -> usize {
    widths
        .map(|width| width + GAP.len())
        .sum::<usize>()
        .saturating_sub(GAP.len())
}

/// Groups the columns into panels that fit. Each starts with the first column, which names the rows.
fn panels(columns: &[Measured], width: usize) -> Vec<Vec<&Measured>> {
    let Some((first, others)) = columns.split_first() else {
        return Vec::new();
    };
    let mut panels = Vec::new();
    let mut panel = vec![first];
    for column in others {
        if panel.len() > 1
            && total_width(panel.iter().chain([&column]).map(|column| column.least)) > width
        {
            panels.push(std::mem::replace(&mut panel, vec![first]));
        }
        panel.push(column);
    }
    panels.push(panel);
    panels
}

/// Narrows the widest column a step at a time: first by wrapping headings, then cells, and last by breaking words.
fn fitted_widths(panel: &[&Measured], width: usize) -> Vec<usize> {
    let mut widths: Vec<_> = panel.iter().map(|column| column.natural).collect();
    while total_width(widths.iter().copied()) > width {
        let shrinkable = (0..panel.len()).filter(|&j| widths[j] > panel[j].least);
        let ease = |&j: &usize| {
            (
                widths[j] > panel[j].whole_cells,
                widths[j] > panel[j].whole_words,
                widths[j],
            )
        };
        let Some(j) = shrinkable.max_by_key(ease) else {
            break;
        };
        widths[j] -= 1;
    }
    widths
}

fn panel_lines(table: &Table, panel: &[&Measured], width: usize) -> Vec<String> {
    let widths = fitted_widths(panel, width);
    let mut lines = Vec::new();
    if table.has_headings() {
        lines.extend(row_lines(panel, &widths, |column| &column.heading));
        lines.push("─".repeat(total_width(widths.iter().copied())));
    }
    lines.extend(
        (0..table.rows.len()).flat_map(|i| row_lines(panel, &widths, |column| &column.cells[i])),
    );
    lines
}

fn row_lines(
    panel: &[&Measured],
    widths: &[usize],
    text: impl Fn(&Measured) -> &str,
) -> Vec<String> {
    let cells: Vec<_> = panel
        .iter()
        .zip(widths)
        .map(|(column, &width)| wrap(text(column), width))
        .collect();
    let height = cells.iter().map(Vec::len).fold(1, usize::max);
    let padded = |line: usize, j: usize| {
        let text = cells[j].get(line).map_or("", String::as_str);
        let padding = " ".repeat(widths[j].saturating_sub(text.width()));
        if panel[j].right_aligned {
            padding + text
        } else {
            format!("{text}{padding}")
        }
    };
    (0..height)
        .map(|line| {
            (0..panel.len())
                .map(|j| padded(line, j))
                .collect::<Vec<_>>()
                .join(GAP)
        })
        .collect()
}
