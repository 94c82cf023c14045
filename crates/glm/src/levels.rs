//! Data with categorical terms of many levels: when to take them as codes, and when to refuse them.

use core_linalg::Layout;
use risk::{Dataset, Error, Schema};

/// Where the schema's terms lie among its 0/1 columns and among its codes.
pub(crate) fn layout(schema: &Schema) -> Layout {
    let terms = schema.terms().iter().enumerate();
    Layout::new(
        terms.map(|(index, term)| (schema.columns_of(index).len(), term.levels().is_some())),
    )
}

/// Whether a fit should take the data as codes, and not as 0/1 columns.
pub(crate) fn fits_by_codes(data: &Dataset<'_>, layout: &Layout) -> Result<bool, Error> {
    // Codes are held in memory, so a file that is too large for that stays with cross-products while those are feasible.
    if !layout.has_many_levels()
        || (data.reads_source() && layout.factor_columns() <= Layout::MOST_CROSSED_LEVELS)
    {
        return Ok(false);
    }
    // Columns that were handed over as a matrix may hold fractions, as a digest's sigma points do.
    Ok(data.is_streamed() || layout.is_one_hot(data.try_x()?))
}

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
