//! The form that results take.

use std::path::PathBuf;

use clap::Args;
use report::Document;
use serde::Serialize;

use crate::files;
use crate::progress::ProgressBar;
use crate::render::{self, View};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Print one JSON object, with every number in full
    #[arg(long)]
    json: bool,

    /// List every coefficient or component, however many
    #[arg(long, conflicts_with = "json")]
    all: bool,

    /// Also write one self-contained HTML page, with plots
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

impl OutputOptions {
    /// Writes any report, then prints the JSON or the document.
    pub fn deliver(
        &self,
        bar: &ProgressBar,
        json: &impl Serialize,
        document: impl Fn(View) -> Document,
    ) -> anyhow::Result<()> {
        if let Some(path) = &self.report {
            let page = document(View { all: self.all, has_plots: true }).to_html();
            files::write(path, |file| file.write_all(page.as_bytes()))?;
        }
        bar.clear();
        let plain = || document(View { all: self.all, has_plots: false }).to_terminal(render::terminal_width());
        Ok(render::print(&if self.json { render::json_text(json)? } else { plain() })?)
    }
}
