//! What an experiment hands back: tables of checks, prose and plots, in the order that they are to be read.

use report::{Block, Plot, Table, TreeDrawing};

use super::check::{Check, Verdict};

#[must_use]
pub struct Findings {
    pub(super) blocks: Vec<Block>,
    pub(super) verdicts: Vec<Verdict>,
    pub(super) was_run: bool,
}

impl Findings {
    /// Opens with a description of the experiment's design.
    pub fn new(design: impl Into<String>) -> Self {
        Self {
            blocks: vec![Block::Paragraph(design.into())],
            verdicts: Vec::new(),
            was_run: true,
        }
    }

    /// An experiment that lacks its data, with the way to get them. It does not fail the suite.
    pub fn not_run(remedy: impl Into<String>) -> Self {
        Self {
            was_run: false,
            ..Self::new(remedy)
        }
    }

    /// Appends a table; `heading` stands over the checks' labels.
    pub fn checks(mut self, heading: &str, checks: impl IntoIterator<Item = Check>) -> Self {
        let rows = checks
            .into_iter()
            .inspect(|check| self.verdicts.push(check.verdict))
            .map(Check::cells);
        self.blocks
            .push(Block::Table(Table::new(Check::columns(heading)).rows(rows)));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.blocks.push(Block::Note(text.into()));
        self
    }

    pub fn tree(mut self, tree: TreeDrawing) -> Self {
        self.blocks.push(Block::Tree(tree));
        self
    }

    /// Appends plots, which only the HTML report shows.
    pub fn plots(mut self, plots: impl IntoIterator<Item = Plot>) -> Self {
        self.blocks.extend(plots.into_iter().map(Block::Plot));
        self
    }
}
