#![doc = include_str!("../README.md")]

mod document;
mod file;
mod html;
mod plot;
mod table;
mod terminal;
mod tree;
mod untrusted;

pub use document::{Block, Document, Section};
pub use file::{check_writable, destination, is_standard_output, write_atomically};
pub use plot::{Plot, Series};
pub use table::{Cell, Column, Table, Tone};
pub use tree::{TreeDrawing, TreeNode};
pub use untrusted::{spreadsheet_safe, visible};
