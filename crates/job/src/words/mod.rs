//! An outcome as a document, which a front end shows in a terminal or writes as HTML.

mod compare;
mod fit;
mod pca;
mod pictures;
mod scores;
mod selection;

use outsample::risk::Spelling;
use report::{Block, Document, Section};

use crate::Outcome;
use crate::outcome::Work;

/// How much a document shows, and to whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// Whether it has every row of a long list.
    pub all: bool,
    /// Whether it has plots, which take time to make and which only HTML shows.
    pub has_plots: bool,
    /// How it writes options.
    pub spelling: Spelling,
}

impl Outcome<'_> {
    /// The outcome in words, tables and plots.
    pub fn document(&self, view: View) -> Document {
        match &self.work {
            Work::Fit(fitted) => self.view_of_fit(fitted).document(view),
            Work::Compare(compared) => compare::CompareView {
                outcome: self,
                compared,
            }
            .document(view),
            Work::Pca(components) => pca::PcaView {
                model: &components.model,
                rows: &self.input.training.rows,
                notes: &components.notes,
            }
            .document(view),
        }
    }
}

impl View {
    fn paragraph(self, text: &str) -> Block {
        Block::Paragraph(self.spelling.spell(text))
    }

    fn notes(self, notes: &[String]) -> Option<Section> {
        (!notes.is_empty())
            .then(|| Section::new("Notes").blocks(notes.iter().map(|note| self.paragraph(note))))
    }
}

/// "1 row", "2 rows".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
