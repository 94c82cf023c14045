//! A small document model, rendered for the terminal or as one self-contained HTML page.
//!
//! The crate knows no statistics: table cells hold text that the caller has already formatted. All text is treated
//! as untrusted, so a column named `<script>` or one holding a terminal escape stays text in either rendering.
//!
//! ```
//! use report::{Cell, Column, Document, Plot, Section, Series, Table};
//!
//! let scores = Table::new([Column::left("model"), Column::right("root MSPE")])
//!     .row(["OLS", "64.36"])
//!     .row([Cell::new("ridge"), Cell::good("38.85")]);
//! let curve = Plot::new("Cross-validation")
//!     .x_label("λ")
//!     .log_x()
//!     .series(Series::line([(10.0, 52.1), (2233.0, 39.5), (1e5, 44.0)]))
//!     .vertical_line(2233.0, "chosen");
//! let document = Document::new("Schools").section(Section::new("Test rows").table(scores).plot(curve));
//!
//! let text = "\
//! Schools
//!
//! Test rows
//!   model  root MSPE
//!   ────────────────
//!   OLS        64.36
//!   ridge      38.85
//! ";
//! assert_eq!(document.to_terminal(80), text);
//! assert!(document.to_html().contains("<svg"));
//! ```

mod document;
mod file;
mod html;
mod plot;
mod table;
mod terminal;
mod tree;
mod untrusted;

pub use document::{Block, Document, Section};
pub use file::write_atomically;
pub use plot::{Plot, Series};
pub use table::{Cell, Column, Table, Tone};
pub use tree::{TreeDrawing, TreeNode};
pub use untrusted::{spreadsheet_safe, visible};
