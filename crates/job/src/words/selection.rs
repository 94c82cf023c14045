//! What a search did.

use outsample::risk::Selection;
use report::{Block, Column, Section, Table};

use super::View;

/// A longer list shows this many rows unless all are asked for.
const SHOWN: usize = 12;

pub fn section(selection: &Selection, view: View) -> Section {
    let limit = if view.all { usize::MAX } else { SHOWN };
    let steps = selection
        .steps
        .as_ref()
        .filter(|steps| !steps.is_empty())
        .map(|steps| {
            let rows = steps.iter().enumerate().take(limit).map(|(index, step)| {
                [
                    (index + 1).to_string(),
                    step.to_string(),
                    format_score(step.score),
                ]
            });
            Table::new([
                Column::right("step"),
                Column::left("move"),
                Column::right(&selection.criterion),
            ])
            .rows(rows)
        });
    let inclusion = selection.inclusion.clone().map(|mut terms| {
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rows = terms
            .into_iter()
            .take(limit)
            .map(|(term, probability)| [term, format!("{probability:.3}")]);
        Table::new([
            Column::left("term"),
            Column::right("probability of belonging"),
        ])
        .rows(rows)
    });
    let rows = selection
        .steps
        .as_ref()
        .map_or(0, Vec::len)
        .max(selection.inclusion.as_ref().map_or(0, Vec::len));
    let omitted = (rows > limit)
        .then(|| format!("These are the first {limit} of {rows}. ⟨all⟩ lists every one."));
    Section::new("Search")
        .paragraph(selection.describe())
        .blocks(steps.into_iter().chain(inclusion).map(Block::Table))
        .blocks(omitted.map(|sentence| view.paragraph(&sentence)))
}

/// Successive scores differ only in their later digits.
fn format_score(score: f64) -> String {
    match score.abs() {
        100.0..1e9 => format!("{score:.2}"),
        1e-2..100.0 => format!("{score:.5}"),
        _ => format!("{score:.5e}"),
    }
}
