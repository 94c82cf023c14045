//! Your own memory as a matrix, without a copy. Datasets and models all take these views.
//!
//! ```
//! use risk::prelude::*;
//!
//! let values = vec![1.0, 10.0, 2.0, 20.0, 3.0, 30.0];
//! let data = Dataset::new(view::row_major(&values, 2)?, &[0.5, 0.7, 0.6])?;
//! assert_eq!((data.x()[(2, 1)], data.x().as_ptr()), (30.0, values.as_ptr()));
//! # Ok::<(), Error>(())
//! ```

use crate::{Error, MatRef};

/// One row after another, as C and NumPy keep them.
///
/// # Errors
/// [`Error::InvalidParameter`] unless the values fill whole rows of this many columns.
pub fn row_major(values: &[f64], columns: usize) -> Result<MatRef<'_, f64>, Error> {
    Ok(MatRef::from_row_major_slice(
        values,
        rows_in(values, columns)?,
        columns,
    ))
}

/// One column after another, as R and Fortran keep them.
///
/// # Errors
/// As [`row_major`].
pub fn column_major(values: &[f64], columns: usize) -> Result<MatRef<'_, f64>, Error> {
    Ok(MatRef::from_column_major_slice(
        values,
        rows_in(values, columns)?,
        columns,
    ))
}

/// An array of `ndarray` 0.17, or any slice of one. It needs the feature `ndarray`.
///
/// ```
/// use ndarray::{array, s};
/// use risk::prelude::*;
///
/// let table = array![[1.0, 10.0, 0.5], [2.0, 20.0, 0.7]];
/// let data = Dataset::new(view::ndarray(table.slice(s![.., ..2])), &table.column(2).to_vec())?;
/// assert_eq!((data.x()[(1, 1)], data.x().as_ptr()), (20.0, table.as_ptr()));
/// # Ok::<(), Error>(())
/// ```
#[cfg(feature = "ndarray")]
pub fn ndarray<'a>(array: impl ndarray::AsArray<'a, f64, ndarray::Ix2>) -> MatRef<'a, f64> {
    faer_ext::IntoFaer::into_faer(array.into())
}

fn rows_in(values: &[f64], columns: usize) -> Result<usize, Error> {
    let requirement = || format!("a positive number that divides the {} values", values.len());
    let rows = values
        .len()
        .checked_div(columns)
        .filter(|rows| rows * columns == values.len());
    rows.ok_or_else(|| Error::parameter("the number of columns", columns, requirement()))
}
