//! Whether a target is taken as a number or as a class.

use serde::{Deserialize, Serialize};

/// Whether the target is a number or a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// A number.
    Regression,
    /// A class.
    Classification,
    /// A class when it is text, boolean or two-valued, and otherwise a number.
    #[default]
    Either,
}
