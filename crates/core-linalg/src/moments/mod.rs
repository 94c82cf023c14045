//! Mergeable moments: the weight W, the means x̄ and the centred cross-products C = Σw(x − x̄)(x − x̄)ᵀ.
//!
//! Parts merge as C = ΣCₚ + ΣWₚ(x̄ₚ − x̄)(x̄ₚ − x̄)ᵀ. Every term is positive semidefinite, so nothing
//! cancels; the whole less a part can, so that is checked.
//! Cost: O(nk²) to summarise, O(k²) a part to merge.
//! Invariant: merged moments equal those of one pass, to rounding.

mod marginals;
mod means;
mod pass;
mod sigma_points;
mod tree;

use serde::Serialize;

pub use marginals::Marginals;
use means::{ColumnMean, Means};
pub use tree::MomentTree;

use crate::failure::check_side;
use crate::{Failure, Matrix, Rows, add_gram_lower, add_scaled, expect_length};

/// A subtraction that leaves this share loses at most two digits.
const LEAST_SHARE_KEPT: f64 = 0.01;

/// Everything that a linear model needs to know about some rows of `[X y]`.
///
/// ```
/// use core_linalg::{Matrix, Moments, Sample};
///
/// let x = Matrix::from_columns(&[[1.0, 2.0, 3.0, 6.0]]);
/// let all = Sample::new(x.as_ref(), None, None);
/// let (first, second) = (Moments::of(all.slice(0..2))?, Moments::of(all.slice(2..4))?);
/// let merged = Moments::merge(&[&first, &second]);
/// assert_eq!(merged.mean(0), 3.0);
/// assert!((merged.covariance()[(0, 0)] - 3.5).abs() < 1e-14);
/// # Ok::<(), core_linalg::Failure>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moments {
    means: Means,
    /// Only the lower triangle is filled.
    products: Matrix,
}

crate::checked_deserialize!(Moments { means, products });

impl Moments {
    /// One parallel pass over the sample.
    ///
    /// # Errors
    /// [`Failure::TooLarge`] if there are too many columns; [`Failure::Unreadable`].
    pub fn of<'a>(rows: impl Into<Rows<'a>>) -> Result<Self, Failure> {
        Ok(Self::by_batch(rows.into(), None, 1)?.remove(0))
    }

    /// The moments of each of `blocks` sets of rows, in one parallel pass; row i is in `block_of_row[i]`.
    ///
    /// # Errors
    /// [`Failure::TooLarge`] if there are too many columns; [`Failure::Unreadable`].
    pub fn of_blocks<'a>(
        rows: impl Into<Rows<'a>>,
        block_of_row: &[u32],
        blocks: usize,
    ) -> Result<Vec<Self>, Failure> {
        Self::by_batch(rows.into(), Some(block_of_row), blocks)
    }

    fn by_batch(
        rows: Rows<'_>,
        block_of_row: Option<&[u32]>,
        blocks: usize,
    ) -> Result<Vec<Self>, Failure> {
        check_side(rows.width())?;
        let mut totals: Option<Vec<Self>> = None;
        rows.for_each(|batch, first| {
            let parts = pass::summarize(batch, block_of_row.map(|all| &all[first..]), blocks);
            match &mut totals {
                Some(totals) => totals
                    .iter_mut()
                    .zip(&parts)
                    .for_each(|(total, part)| total.absorb(part)),
                None => totals = Some(parts),
            }
            Ok(())
        })?;
        let empty = || Self::pool(&[], Matrix::zeros(rows.width(), rows.width()));
        Ok(totals.unwrap_or_else(|| vec![empty(); blocks]))
    }

    /// Adds the rows behind other moments of the same width.
    pub fn absorb(&mut self, other: &Self) {
        if other.means.rows > 0 {
            *self = Self::merge(&[self, other]);
        }
    }

    /// The moments of all the parts' rows together.
    ///
    /// # Panics
    /// If there are no parts, or they differ in width.
    pub fn merge(parts: &[&Self]) -> Self {
        let width = parts[0].width();
        assert!(
            parts.iter().all(|part| part.width() == width),
            "moments differ in width"
        );
        let mut products = Matrix::zeros(width, width);
        for j in 0..width {
            for part in parts {
                add_scaled(
                    &mut products.column_mut(j)[j..],
                    1.0,
                    &part.products.column(j)[j..],
                );
            }
        }
        Self::pool(
            &parts.iter().map(|part| &part.means).collect::<Vec<_>>(),
            products,
        )
    }

    /// The moments of the rows that `part` does not have, or `None` where that would cancel: if it holds nearly all the
    /// weight or of some column's spread.
    pub fn without(&self, part: Self) -> Option<Self> {
        let weight = self.weight() - part.weight();
        let mut products = part.products;
        let shift = part.means.weight / weight;
        let pairs = || self.means.columns.iter().zip(&part.means.columns);
        let gaps: Vec<f64> = pairs()
            .map(|(all, part)| all.deviation(part.origin) + part.offset)
            .collect();
        let columns = pairs().zip(&gaps).map(|((&all, _), gap)| ColumnMean {
            offset: all.offset - shift * gap,
            ..all
        });
        let means = Means {
            weight,
            rows: self.means.rows - part.means.rows,
            columns: columns.collect(),
        };
        for (j, gap) in gaps.iter().enumerate() {
            let column = &mut products.column_mut(j)[j..];
            column
                .iter_mut()
                .zip(&self.products.column(j)[j..])
                .for_each(|(entry, all)| *entry = all - *entry);
            add_scaled(column, -shift * self.weight() * gap, &gaps[j..]);
        }
        let is_kept = |j: usize| products[(j, j)] >= LEAST_SHARE_KEPT * self.products[(j, j)];
        (weight >= LEAST_SHARE_KEPT * self.weight() && (0..gaps.len()).all(is_kept))
            .then_some(Self { means, products })
    }

    /// Completes the summed within-part products with the spread between the parts' means.
    fn pool(parts: &[&Means], mut products: Matrix) -> Self {
        let (means, gaps) = Means::pool(parts, products.ncols());
        if gaps.nrows() > 1 {
            add_gram_lower(products.as_mut(), gaps.as_ref());
        }
        Self { means, products }
    }

    /// The moments of some ascending columns alone.
    pub fn select(&self, columns: &[usize]) -> Self {
        debug_assert!(columns.is_sorted());
        let means = Means {
            columns: columns.iter().map(|&j| self.means.columns[j]).collect(),
            ..self.means
        };
        Self {
            means,
            products: self.products.select(columns, columns),
        }
    }

    /// The number of columns, the response included.
    pub fn width(&self) -> usize {
        self.products.ncols()
    }

    /// The sum of the weights.
    pub fn weight(&self) -> f64 {
        self.means.weight
    }

    /// The mean of column `j`.
    pub fn mean(&self, j: usize) -> f64 {
        self.means.columns[j].value()
    }

    /// Each column's mean and spread.
    ///
    /// # Errors
    /// [`Failure::Magnitude`] if a column could not be squared.
    pub fn marginals(&self) -> Result<Marginals, Failure> {
        Marginals::new(self.means.clone(), self.products.diagonal())
    }

    /// The covariance matrix, with divisor n.
    pub fn covariance(&self) -> Matrix {
        let all: Vec<usize> = (0..self.width()).collect();
        self.scaled_products(&all, &vec![self.weight().sqrt(); all.len()], true)
    }

    /// The cross-products of some ascending `columns`, each divided by its scale: about the means
    /// with an intercept, about zero without.
    pub fn scaled_products(&self, columns: &[usize], scales: &[f64], intercept: bool) -> Matrix {
        debug_assert!(columns.is_sorted());
        let factors: Vec<f64> = scales.iter().map(|scale| scale.recip()).collect();
        let mut scaled = Matrix::zeros(columns.len(), columns.len());
        for (position, &j) in columns.iter().enumerate() {
            let source = self.products.column(j);
            let out = &mut scaled.column_mut(position)[position..];
            let mass = self.weight() * self.mean(j);
            for ((out, &i), factor) in out
                .iter_mut()
                .zip(&columns[position..])
                .zip(&factors[position..])
            {
                let product = if intercept {
                    source[i]
                } else {
                    source[i] + mass * self.mean(i)
                };
                *out = product * factor * factors[position];
            }
        }
        scaled.mirror_lower();
        scaled
    }

    /// The mean of column `j` less `centre`, without the mean's rounding error.
    pub(crate) fn mean_less(&self, j: usize, centre: f64) -> f64 {
        -self.means.columns[j].deviation(centre)
    }

    fn validate(&self) -> Result<(), String> {
        expect_length(
            "rows of cross-products",
            self.products.nrows(),
            self.width(),
        )?;
        self.means.validate(self.width())
    }
}
