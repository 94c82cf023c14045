//! A column of numbers that is read where it lies, in a matrix that the caller has lent.

use risk::LentMatrix;

use super::{Cells, first_infinite};

/// Enough values to show nearly any measurement not to be a key or a date.
const SAMPLED: usize = 200;

/// Its values are finite or NaN, and not all NaN.
#[derive(Clone, Debug)]
pub(crate) struct LentColumn {
    matrix: LentMatrix,
    /// The rows that have no value.
    pub(crate) gaps: Vec<usize>,
}

impl LentColumn {
    /// The cells of one column of `matrix`. They are copied only if something is to be said of them or mended.
    pub(crate) fn cells(matrix: &LentMatrix, column: usize) -> Cells {
        let mut lent = Self {
            matrix: matrix.columns(column..column + 1),
            gaps: Vec::new(),
        };
        if !matrix.is_finite() {
            let values = lent.to_vec();
            lent.gaps
                .extend((0..values.len()).filter(|&row| values[row].is_nan()));
            if lent.gaps.len() == values.len() || first_infinite(&values).is_some() {
                return Cells::Numbers(values);
            }
        }
        Cells::Lent(lent)
    }

    pub(crate) fn get(&self, row: usize) -> f64 {
        self.matrix.view()[(row, 0)]
    }

    /// Writes the value of each of these rows.
    pub(crate) fn write(&self, rows: &[usize], values: &mut [f64]) {
        let column = self.matrix.view().col(0);
        for (value, &row) in values.iter_mut().zip(rows) {
            *value = column[row];
        }
    }

    pub(crate) fn to_vec(&self) -> Vec<f64> {
        self.matrix.view().col(0).iter().copied().collect()
    }

    /// Values from rows spread over the whole column, unless one of them has a fraction.
    pub(crate) fn whole_sample(&self) -> Option<Vec<f64>> {
        let column = self.matrix.view().col(0);
        (0..column.nrows())
            .step_by(column.nrows().div_ceil(SAMPLED))
            .map(|row| column[row])
            .map(|value| (value.is_nan() || value.fract() == 0.0).then_some(value))
            .collect()
    }
}
