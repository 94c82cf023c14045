//! Lays a document out as plain text.
//!
//! Invariant: no line ends in a space or holds a control character.

mod table;
mod wrap;

use crate::{Block, Column, Document, Section, Table, visible};
use wrap::wrap;

const INDENT: &str = "  ";
const NOTE_LABEL: &str = "Note: ";

pub(crate) fn document(document: &Document, width: usize) -> String {
    let titles = [&document.title].into_iter().chain(&document.subtitle);
    let head = titles
        .flat_map(|title| wrap(&visible(title), width))
        .collect();
    let sections = document
        .sections
        .iter()
        .map(|section| section_lines(section, width));
    join(separated([head].into_iter().chain(sections)))
}

pub(crate) fn section(section: &Section, width: usize) -> String {
    join(section_lines(section, width))
}

fn section_lines(section: &Section, width: usize) -> Vec<String> {
    let indent = if section.heading.is_some() {
        INDENT
    } else {
        ""
    };
    let body = separated(
        section
            .blocks
            .iter()
            .map(|block| block_lines(block, width.saturating_sub(indent.len()))),
    );
    // A section of plots alone would leave a heading over nothing.
    if body.is_empty() {
        return body;
    }
    let heading = section
        .heading
        .iter()
        .flat_map(|heading| wrap(&visible(heading), width));
    heading
        .chain(body.iter().map(|line| format!("{indent}{line}")))
        .collect()
}

fn block_lines(block: &Block, width: usize) -> Vec<String> {
    match block {
        Block::Paragraph(text) => wrap(&visible(text), width),
        Block::Note(text) => {
            let hang = NOTE_LABEL.len();
            let lines = wrap(&visible(text), width.saturating_sub(hang))
                .into_iter()
                .enumerate();
            lines
                .map(|(i, line)| format!("{:hang$}{line}", if i == 0 { NOTE_LABEL } else { "" }))
                .collect()
        }
        Block::List(items) => {
            let item = |text: &String| {
                let lines = wrap(&visible(text), width.saturating_sub(2))
                    .into_iter()
                    .enumerate();
                lines.map(|(at, line)| format!("{} {line}", if at == 0 { '-' } else { ' ' }))
            };
            items.iter().flat_map(item).collect()
        }
        Block::Facts(facts) => {
            let rows = facts.iter().map(|(key, value)| [key, value]);
            table::lines(
                &Table::new([Column::left(""), Column::left("")]).rows(rows),
                width,
            )
        }
        Block::Preformatted(text) => text
            .lines()
            .map(|line| visible(line).into_owned())
            .collect(),
        Block::Table(table) => table::lines(table, width),
        Block::Plot(_) | Block::Tree(_) => Vec::new(),
    }
}

/// The groups that are not empty, with a blank line between each and the next.
fn separated(groups: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    groups
        .filter(|group| !group.is_empty())
        .collect::<Vec<_>>()
        .join(&String::new())
}

fn join(lines: Vec<String>) -> String {
    lines
        .iter()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}
