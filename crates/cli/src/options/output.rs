//! The form that results take.

use clap::Args;
use report::Document;
use serde::Serialize;

use crate::render;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Print one JSON object, with every number in full
    #[arg(long)]
    json: bool,

    /// List every coefficient or component, however many
    #[arg(long, conflicts_with = "json")]
    all: bool,
}

impl OutputOptions {
    /// Prints the JSON or the document. The latter is told whether to list everything.
    pub fn print(&self, json: &impl Serialize, document: impl FnOnce(bool) -> Document) -> anyhow::Result<()> {
        let text =
            if self.json { render::json_text(json)? } else { document(self.all).to_terminal(render::terminal_width()) };
        Ok(render::print(&text)?)
    }
}
