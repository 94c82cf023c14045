//! The options that several commands share, and what each group means to the library.

mod data;
mod format;
mod output;
mod validation;

pub use data::{DataOptions, TargetOptions};
pub use format::FormatOptions;
pub use output::OutputOptions;
pub use validation::{ValidationOptions, fraction};
