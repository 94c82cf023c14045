//! Whether a linear fit should take categorical terms as codes.

use core_linalg::Layout;

use crate::{Dataset, Error, Schema};

/// Where the schema's terms lie among its 0/1 columns and among its codes.
pub fn layout(schema: &Schema) -> Layout {
    let terms = schema.terms().iter().enumerate();
    Layout::new(
        terms.map(|(index, term)| (schema.columns_of(index).len(), term.levels().is_some())),
    )
}

/// Whether a fit should take the data as codes, and not as 0/1 columns.
///
/// # Errors
/// [`Error::Unreadable`].
pub fn fits_by_codes(data: &Dataset<'_>, layout: &Layout) -> Result<bool, Error> {
    // Codes are held in memory, so a file that is too large for that stays with cross-products while those are feasible.
    if !layout.has_many_levels()
        || (data.reads_source() && layout.factor_columns() <= Layout::MOST_CROSSED_LEVELS)
    {
        return Ok(false);
    }
    // Columns that were handed over as a matrix may hold fractions, as a digest's sigma points do.
    Ok(data.is_streamed() || layout.is_one_hot(data.try_x()?))
}
