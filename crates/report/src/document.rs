//! What a report says, apart from how it is shown.

use crate::{Plot, Table, TreeDrawing, html, terminal};

/// A titled sequence of sections.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Document {
    pub(crate) title: String,
    pub(crate) subtitle: Option<String>,
    pub(crate) sections: Vec<Section>,
}

impl Document {
    /// A document with no sections yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: None,
            sections: Vec::new(),
        }
    }

    /// Sets the line under the title.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self {
            subtitle: Some(subtitle.into()),
            ..self
        }
    }

    /// Appends a section.
    pub fn section(self, section: Section) -> Self {
        self.sections([section])
    }

    /// Appends several sections.
    pub fn sections(mut self, sections: impl IntoIterator<Item = Section>) -> Self {
        self.sections.extend(sections);
        self
    }

    /// Plain text for a terminal `width` columns wide, without the plots.
    ///
    /// Prose and left-aligned cells wrap, and a table that is still too wide continues below with its first column
    /// repeated. Numbers, right-aligned cells and preformatted lines are never broken, even if they overrun.
    pub fn to_terminal(&self, width: usize) -> String {
        terminal::document(self, width)
    }

    /// One HTML page that needs neither a network nor scripts.
    pub fn to_html(&self) -> String {
        html::page(self).into_string()
    }

    /// The same as one element, whose style reaches nothing around it, for a page such as a notebook.
    pub fn to_html_element(&self) -> String {
        html::element(self).into_string()
    }
}

/// Blocks under one heading.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Section {
    pub(crate) heading: Option<String>,
    pub(crate) blocks: Vec<Block>,
}

impl Section {
    /// A section with no blocks yet.
    pub fn new(heading: impl Into<String>) -> Self {
        Self {
            heading: Some(heading.into()),
            blocks: Vec::new(),
        }
    }

    /// A section without a heading, such as the summary that follows the title.
    pub fn untitled() -> Self {
        Self {
            heading: None,
            blocks: Vec::new(),
        }
    }

    /// Appends blocks; an `Option` appends one or none.
    pub fn blocks(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    /// Appends a [`Block::Paragraph`].
    pub fn paragraph(self, text: impl Into<String>) -> Self {
        self.blocks([Block::Paragraph(text.into())])
    }

    /// Appends a [`Block::Note`].
    pub fn note(self, text: impl Into<String>) -> Self {
        self.blocks([Block::Note(text.into())])
    }

    /// Appends [`Block::Facts`].
    pub fn facts(
        self,
        facts: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.blocks([Block::Facts(
            facts
                .into_iter()
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
        )])
    }

    /// Appends a [`Block::Preformatted`].
    pub fn preformatted(self, text: impl Into<String>) -> Self {
        self.blocks([Block::Preformatted(text.into())])
    }

    /// Appends a table.
    pub fn table(self, table: Table) -> Self {
        self.blocks([Block::Table(table)])
    }

    /// Appends a plot.
    pub fn plot(self, plot: Plot) -> Self {
        self.blocks([Block::Plot(plot)])
    }

    /// This section alone, as [`Document::to_terminal`] shows it: for printing results as they arrive.
    pub fn to_terminal(&self, width: usize) -> String {
        terminal::section(self, width)
    }
}

/// One piece of a section.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Prose, wrapped to fit.
    Paragraph(String),
    /// A caveat, set apart from the prose.
    Note(String),
    /// Items of prose, each with a bullet.
    List(Vec<String>),
    /// Keys and their values, a pair to a line.
    Facts(Vec<(String, String)>),
    /// Text whose line breaks and indentation matter, such as the rules of a tree.
    Preformatted(String),
    /// A table.
    Table(Table),
    /// A plot, which only the HTML page shows.
    Plot(Plot),
    /// A drawing of a tree, likewise.
    Tree(TreeDrawing),
}
