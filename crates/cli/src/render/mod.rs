//! Results as JSON or as a document, and the way out to the terminal.

mod compare;
mod fit;
mod pca;
mod pictures;
mod scores;
mod selection;

use std::io::{self, Write};

pub use compare::CompareResult;
pub use fit::FitResult;
pub use pca::PcaResult;

/// The width to wrap at when the output is not a terminal, and the most to use when it is.
const PAGE_WIDTH: usize = 100;

/// How much a document shows.
#[derive(Clone, Copy)]
pub struct View {
    /// Every row of a long list.
    pub all: bool,
    pub has_plots: bool,
}

pub fn terminal_width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(PAGE_WIDTH, |(width, _)| usize::from(width.0).min(PAGE_WIDTH))
}

pub fn json_text(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Writes a line to standard error. If that is closed, there is no one left to tell.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", report::visible(line));
}

/// A library error, with its count of rows replaced by a place in the user's file.
pub fn locate(error: &outsample::Error, place: impl Fn(usize) -> Option<String>) -> anyhow::Error {
    let message = error.to_string();
    anyhow::Error::msg(match error.row().and_then(|row| Some((row, place(row)?))) {
        Some((row, place)) => message.replacen(&format!("row {row}"), &format!("the row at {place}"), 1),
        None => message,
    })
}

fn notes_section(notes: Vec<String>) -> Option<report::Section> {
    (!notes.is_empty()).then(|| report::Section::new("Notes").paragraph(notes.join(" ")))
}

/// "1 row", "2 rows".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
