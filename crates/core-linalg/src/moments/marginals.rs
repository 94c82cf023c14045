//! Each column's weighted mean and spread: sd = √(Σw(x − x̄)² / Σw).
//!
//! Cost: O(nk). Invariant: a column is constant when it varies by no more than the rounding of its
//! own values, whatever its scale.

use rayon::prelude::*;

use super::means::{ColumnMean, Means, centre};
use crate::{Failure, Rows, Sample, dot};

/// A stretch of one column this long stays in the fastest cache while it is centred.
const CHUNK_ROWS: usize = 2048;

/// Values whose squares fall below the normal floating-point numbers.
const SMALLEST_SQUARABLE: f64 = 1e-153;

/// The means and sums of squares of the columns of `[X y]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Marginals {
    means: Means,
    squares: Vec<f64>,
}

impl Marginals {
    /// One pass over the sample.
    ///
    /// # Errors
    /// [`Failure::Magnitude`] if a column cannot be squared; [`Failure::Unreadable`].
    pub fn of<'a>(rows: impl Into<Rows<'a>>) -> Result<Self, Failure> {
        let rows = rows.into();
        let chunks = rows.map_chunks(CHUNK_ROWS, |chunk, _| of_chunk(chunk))?;
        let (means, gaps) = Means::pool(
            &chunks.iter().map(|(means, _)| means).collect::<Vec<_>>(),
            rows.width(),
        );
        let squares = |j: usize| {
            let between = if gaps.nrows() > 1 {
                dot(gaps.column(j), gaps.column(j))
            } else {
                0.0
            };
            between + chunks.iter().map(|(_, squares)| squares[j]).sum::<f64>()
        };
        Self::new(means, (0..rows.width()).map(squares).collect())
    }

    pub(super) fn new(means: Means, squares: Vec<f64>) -> Result<Self, Failure> {
        let is_unusable = |(mean, squares): (&ColumnMean, &f64)| {
            let raw_squares = squares + means.weight * mean.value() * mean.value();
            !raw_squares.is_finite() || (mean.largest > 0.0 && mean.largest < SMALLEST_SQUARABLE)
        };
        match means.columns.iter().zip(&squares).position(is_unusable) {
            Some(column) => Err(Failure::Magnitude { column }),
            None => Ok(Self { means, squares }),
        }
    }

    /// The number of columns, the response included.
    pub fn width(&self) -> usize {
        self.squares.len()
    }

    /// The sum of the weights.
    pub fn weight(&self) -> f64 {
        self.means.weight
    }

    /// The number of rows of positive weight.
    pub fn rows(&self) -> usize {
        self.means.rows
    }

    /// The mean of column `j`.
    pub fn mean(&self, j: usize) -> f64 {
        self.means.columns[j].value()
    }

    /// The standard deviation of column `j`, with divisor n; exactly 0 for a constant column.
    pub fn sd(&self, j: usize) -> f64 {
        let sd = (self.squares[j] / self.weight()).sqrt();
        if sd > 4.0 * f64::EPSILON * self.mean(j).abs() {
            sd
        } else {
            0.0
        }
    }

    /// What standardising divides column `j` by. Without an intercept a constant column is a real
    /// predictor, and its value is its only scale.
    pub fn scale(&self, j: usize) -> f64 {
        [self.sd(j), self.mean(j).abs()]
            .into_iter()
            .find(|&scale| scale > 0.0)
            .unwrap_or(1.0)
    }

    /// The length of column `j`: about its mean with an intercept, about zero without.
    ///
    /// It is 0 exactly when the column can explain nothing.
    pub fn norm(&self, j: usize, intercept: bool) -> f64 {
        match intercept {
            true if self.sd(j) == 0.0 => 0.0,
            true => self.squares[j].sqrt(),
            false => self.squares[j]
                .sqrt()
                .hypot(self.weight().sqrt() * self.mean(j)),
        }
    }

    /// The first `predictors` columns that can explain something.
    pub fn informative(&self, predictors: usize, intercept: bool) -> Vec<usize> {
        (0..predictors)
            .filter(|&j| self.norm(j, intercept) > 0.0)
            .collect()
    }

    /// The same rows with no columns yet.
    pub(crate) fn without_columns(&self) -> Self {
        Self {
            means: Means {
                columns: Vec::new(),
                ..self.means
            },
            squares: Vec::new(),
        }
    }

    /// Appends column `j` of other marginals of the same rows.
    pub(crate) fn push_column_of(&mut self, other: &Self, j: usize) {
        self.means.columns.push(other.means.columns[j]);
        self.squares.push(other.squares[j]);
    }

    /// Appends a 0/1 column for each level after the first, given every level's weight.
    pub(crate) fn push_indicators(&mut self, level_weights: &[f64]) {
        // With their own sum as the total, a level that holds every row is exactly constant.
        let total: f64 = level_weights.iter().sum();
        for &weight in &level_weights[1..] {
            self.means.columns.push(ColumnMean {
                origin: weight / total,
                offset: 0.0,
                largest: f64::from(weight > 0.0),
            });
            self.squares.push(weight * ((total - weight) / total));
        }
    }

    /// What is subtracted from column `j` before fitting.
    pub(crate) fn centre(&self, j: usize, intercept: bool) -> ColumnMean {
        if intercept {
            self.means.columns[j]
        } else {
            ColumnMean::default()
        }
    }
}

/// The means of some rows, and their sums of squares about those means.
fn of_chunk(sample: Sample<'_>) -> (Means, Vec<f64>) {
    let weights = sample.weights();
    let (mut means, shares) = Means::start(&weights, sample.width());
    let columns = means
        .columns
        .par_iter_mut()
        .enumerate()
        .with_min_len((1 << 17) / (sample.nrows() + 1) + 1);
    let squares = columns.map_init(
        || vec![0.0; sample.nrows()],
        |values, (j, mean)| {
            sample.read_column(j, values);
            *mean = centre(values, &shares);
            values.iter_mut().for_each(|value| *value *= *value);
            dot(values, &weights)
        },
    );
    let squares = squares.collect();
    (means, squares)
}
