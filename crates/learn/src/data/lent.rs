//! A matrix that stays in its owner's memory, such as a NumPy array.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use core_linalg::{MatRef, hash_number};
use rayon::prelude::*;

use super::schema::is_all_finite;

/// Whatever keeps a matrix alive and unchanged.
pub trait Lender: Send + Sync {
    /// The matrix, row- or column-major.
    fn view(&self) -> MatRef<'_, f64>;
}

/// Some consecutive columns of a [`Lender`]'s matrix. Unlike a borrowed view, it has no lifetime. Cloning copies no values.
///
/// ```
/// use learn::{Dataset, LentMatrix, Matrix};
///
/// let lent = LentMatrix::new(Matrix::from_columns(&[[1.0, 2.0], [3.0, 5.0]]));
/// let data: Dataset<'static> = Dataset::new(lent.columns(1..2), &[0.0, 1.0])?;
/// assert_eq!(data.x().as_ptr(), lent.view().col(1).as_ptr());
/// # Ok::<(), learn::Error>(())
/// ```
#[derive(Clone)]
pub struct LentMatrix {
    lender: Arc<dyn Lender>,
    columns: Range<usize>,
    is_finite: bool,
}

impl Lender for core_linalg::Matrix {
    fn view(&self) -> MatRef<'_, f64> {
        self.as_ref()
    }
}

impl LentMatrix {
    /// The whole matrix. It is looked through once, here, for values that are not finite.
    pub fn new(lender: impl Lender + 'static) -> Self {
        Self {
            columns: 0..lender.view().ncols(),
            is_finite: is_all_finite(lender.view()),
            lender: Arc::new(lender),
        }
    }

    /// The values.
    ///
    /// # Panics
    /// If it was given columns that the matrix lacks.
    pub fn view(&self) -> MatRef<'_, f64> {
        self.lender
            .view()
            .subcols(self.columns.start, self.columns.len())
    }

    /// Some of its columns.
    pub fn columns(&self, columns: Range<usize>) -> Self {
        let first = self.columns.start;
        Self {
            columns: first + columns.start..first + columns.end,
            ..self.clone()
        }
    }

    /// A hash of the values, by which a later change to them can be told.
    pub fn fingerprint(&self) -> u64 {
        let x = self.view();
        let lanes = if x.row_stride() == 1 {
            x
        } else {
            x.transpose()
        };
        let of_lane = |lane: usize| {
            lanes
                .col(lane)
                .iter()
                .copied()
                .fold(lane as u64, hash_number)
        };
        (0..lanes.ncols())
            .into_par_iter()
            .map(of_lane)
            .reduce(|| 0, u64::wrapping_add)
    }

    /// Whether every value of the lender's whole matrix is finite.
    pub fn is_finite(&self) -> bool {
        self.is_finite
    }
}

impl fmt::Debug for LentMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LentMatrix")
            .field("shape", &self.view().shape())
            .finish_non_exhaustive()
    }
}
