//! Refusing categorical terms whose levels are too many to cross.

use core_linalg::Layout;
use risk::authoring::layout;
use risk::{Error, Schema};

/// Refuses data whose levels are too many for a fit that needs the information between them, in this many equations.
pub(crate) fn check_crossable(schema: &Schema, equations: usize) -> Result<(), Error> {
    let size = layout(schema).factor_columns() * equations;
    if size <= Layout::MOST_CROSSED_LEVELS {
        return Ok(());
    }
    let remedy = if equations > 1 {
        "with more than two classes, drop the term with most levels, or fit trees"
    } else {
        "add a penalty with lambda above 0, or drop the term with most levels"
    };
    let what = "coefficients for the levels of categorical terms";
    Err(Error::TooLarge {
        what,
        size,
        limit: Layout::MOST_CROSSED_LEVELS,
        remedy,
    })
}
