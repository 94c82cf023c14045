//! The first rows of each numeric column, which is as much as the detectors need.

use std::ops::ControlFlow;

use crate::{Dataset, Error, Kind};

/// Enough rows to hold several assets' daily histories.
pub(super) const SCANNED_ROWS: usize = 50_000;
/// Columns are copied together up to this many cells (16 MB), since each copy may be a pass over a file.
const COPIED_CELLS: usize = 1 << 21;

/// Gives `visit` each numeric term's position and first rows, until it breaks with a value.
pub(super) fn scan_heads<T>(
    data: &Dataset<'_>,
    mut visit: impl FnMut(usize, &[f64]) -> Result<ControlFlow<T>, Error>,
) -> Result<Option<T>, Error> {
    let terms = data.schema().terms();
    let numeric: Vec<usize> = (0..terms.len())
        .filter(|&term| terms[term].kind == Kind::Numeric)
        .collect();
    for group in numeric.chunks(COPIED_CELLS / data.nrows().clamp(1, SCANNED_ROWS)) {
        let heads = data.head_of_terms(group, SCANNED_ROWS)?;
        for (at, &term) in group.iter().enumerate() {
            if let ControlFlow::Break(found) = visit(term, heads.column(at))? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}
