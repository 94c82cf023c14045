//! Renders a document as one HTML page, or as one element of another page.
//!
//! Invariant: only our own style sheet bypasses escaping, and nothing refers outside the page.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Block, Column, Document, Section, Table, Tone, plot, visible};

const STYLE: &str = include_str!("page.css");

/// With fewer headings, the reader sees them all without a table of contents.
const LEAST_HEADINGS_FOR_CONTENTS: usize = 3;

pub(crate) fn page(document: &Document) -> Markup {
    let sections = || document.sections.iter().zip(1..);
    let headings: Vec<_> = sections()
        .filter_map(|(section, number)| Some((section.heading.as_ref()?, number)))
        .collect();
    let has_contents = headings.len() >= LEAST_HEADINGS_FOR_CONTENTS;
    html! {
        (DOCTYPE)
        html lang="en-GB" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (visible(&document.title)) }
                style { (PreEscaped(STYLE)) (PreEscaped(plot::STYLE)) }
            }
            body.with-contents[has_contents] {
                (header(document))
                    @if has_contents {
                    nav aria-label="Contents" {
                        ol {
                            @for (heading, number) in headings {
                                li { a href={ "#section-" (number) } { (visible(heading)) } }
                            }
                        }
                    }
                }
                main {
                    @for (section, number) in sections() {
                        section id={ "section-" (number) } {
                            (contents(section))
                        }
                    }
                }
            }
        }
    }
}

/// The page's rules are nested in the element's class, which stands in for the page's root and body.
pub(crate) fn element(document: &Document) -> Markup {
    // All the plots would fill ten screens, so only the first section of them is open.
    let has_plots = |section: &Section| {
        section
            .blocks
            .iter()
            .any(|block| matches!(block, Block::Plot(_)))
    };
    let first_with_plots = document.sections.iter().position(has_plots);
    let rules = STYLE.replace(":root", "&").replace("\nbody", "\n&");
    let style = format!(
        ".outsample.report {{ {rules} {} {} }}",
        plot::STYLE,
        include_str!("element.css")
    );
    html! {
        // Jupyter's MathJax, versions 2 and 3, would set the text between two dollar signs as mathematics.
        div.outsample.report.tex2jax_ignore.mathjax_ignore {
            style { (PreEscaped(style)) }
            (header(document))
            @for (index, each) in document.sections.iter().enumerate() {
                section {
                    @if let Some(heading) = &each.heading && has_plots(each) && Some(index) > first_with_plots {
                        details { summary { (visible(heading)) } @for part in &each.blocks { (block(part)) } }
                    } @else {
                        (contents(each))
                    }
                }
            }
        }
    }
}

fn header(document: &Document) -> Markup {
    html! {
        header {
            h1 { (visible(&document.title)) }
            @if let Some(subtitle) = &document.subtitle { p { (visible(subtitle)) } }
        }
    }
}

fn contents(section: &Section) -> Markup {
    html! {
        @if let Some(heading) = &section.heading { h2 { (visible(heading)) } }
        @for each in &section.blocks { (block(each)) }
    }
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Paragraph(text) => html! { p { (visible(text)) } },
        Block::Note(text) => html! { p.note role="note" { (visible(text)) } },
        Block::List(items) => html! { ul.items { @for item in items { li { (visible(item)) } } } },
        Block::Facts(facts) => html! {
            dl { @for (key, value) in facts { dt { (visible(key)) } dd { (visible(value)) } } }
        },
        Block::Preformatted(text) => {
            html! { pre { @for line in text.lines() { (visible(line)) "\n" } } }
        }
        Block::Table(contents) => table(contents),
        Block::Plot(contents) => plot::figure(contents),
        Block::Tree(contents) => crate::tree::figure(contents),
    }
}

fn table(table: &Table) -> Markup {
    html! {
        figure {
            @if let Some(caption) = &table.caption { figcaption { (visible(caption)) } }
            div.scrolls {
                table {
                    @if table.has_headings() {
                        thead {
                            tr {
                                @for column in &table.columns {
                                    th scope="col" class=[classes(column, Tone::Plain)] { (visible(&column.heading)) }
                                }
                            }
                        }
                    }
                    tbody {
                        @for row in &table.rows {
                            tr {
                                @for (cell, column) in row.iter().zip(&table.columns) {
                                    td class=[classes(column, cell.tone)] { (visible(&cell.text)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn classes(column: &Column, tone: Tone) -> Option<String> {
    let tone = match tone {
        Tone::Plain => None,
        Tone::Good => Some("good"),
        Tone::Bad => Some("bad"),
        Tone::Muted => Some("muted"),
    };
    let classes: Vec<_> = column
        .right_aligned
        .then_some("right")
        .into_iter()
        .chain(tone)
        .collect();
    (!classes.is_empty()).then(|| classes.join(" "))
}
