//! What must hold for any input. The parsers of one cell are private to `table`, so their source is compiled in here.

pub mod cells;
pub mod dates;
pub mod saved_models;
#[allow(
    dead_code,
    unused_imports,
    reason = "what reads typed columns has no text to fuzz"
)]
#[path = "../../../crates/table/src/spelling/mod.rs"]
mod spelling;
pub mod tables;

use table::DateOrder;
