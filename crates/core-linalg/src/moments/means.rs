//! Weighted column means, kept as origin + offset.
//!
//! A mean near 1.7e9 rounds at 2e-7, which would spoil the differences of means that a merge needs.
//! The offset holds what the origin rounded away. Cost: O(n) a column; O(parts) a column to pool.

use pulp::{Arch, Simd};
use serde::{Deserialize, Serialize};

use crate::kernels::{dot_with, largest_magnitude_with};
use crate::{Matrix, expect_length};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Means {
    pub weight: f64,
    /// Rows of positive weight.
    pub rows: usize,
    pub columns: Vec<ColumnMean>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ColumnMean {
    pub origin: f64,
    pub offset: f64,
    /// The largest absolute value, which tells a column of zeros from one whose squares underflow.
    pub largest: f64,
}

impl ColumnMean {
    pub fn value(self) -> f64 {
        self.origin + self.offset
    }

    /// `value` less the mean, without the mean's rounding error.
    #[inline(always)]
    pub fn deviation(self, value: f64) -> f64 {
        (value - self.origin) - self.offset
    }
}

/// Subtracts the weighted mean from `values`, in place. `shares` are the weights over their sum.
#[pulp::with_simd(centre = Arch::new())]
#[inline(always)]
pub(crate) fn centre_with<S: Simd>(simd: S, values: &mut [f64], shares: &[f64]) -> ColumnMean {
    let largest = largest_magnitude_with(simd, values);
    let origin = dot_with(simd, values, shares);
    values.iter_mut().for_each(|value| *value -= origin);
    let offset = dot_with(simd, values, shares);
    values.iter_mut().for_each(|value| *value -= offset);
    ColumnMean {
        origin,
        offset,
        largest,
    }
}

impl Means {
    /// The totals of these weights, with room for the columns' means, and each weight's share.
    pub fn start(weights: &[f64], width: usize) -> (Self, Vec<f64>) {
        let weight: f64 = weights.iter().sum();
        let rows = weights.iter().filter(|&&weight| weight > 0.0).count();
        let shares = weights
            .iter()
            .map(|part| if rows == 0 { 0.0 } else { part / weight })
            .collect();
        (
            Self {
                weight,
                rows,
                columns: vec![ColumnMean::default(); width],
            },
            shares,
        )
    }

    /// The means of all the parts together, and a row for each part: √weight · (its mean − the pooled mean).
    ///
    /// The Gram matrix of those rows is the between-parts share of the pooled cross-products.
    pub fn pool(parts: &[&Self], width: usize) -> (Self, Matrix) {
        let parts: Vec<&Self> = parts.iter().copied().filter(|part| part.rows > 0).collect();
        let weights: Vec<f64> = parts.iter().map(|part| part.weight).collect();
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let (mut pooled, shares) = Self::start(&weights, width);
        pooled.rows = parts.iter().map(|part| part.rows).sum();
        let mut gaps = Matrix::zeros(parts.len(), width);
        for (j, mean) in pooled.columns.iter_mut().enumerate() {
            let part_means = || parts.iter().map(|part| part.columns[j]);
            mean.largest = part_means().fold(0.0, |largest, part| part.largest.max(largest));
            mean.origin = part_means()
                .zip(&shares)
                .map(|(part, share)| share * part.origin)
                .sum();
            let column = gaps.column_mut(j);
            column
                .iter_mut()
                .zip(part_means())
                .for_each(|(gap, part)| *gap = (part.origin - mean.origin) + part.offset);
            mean.offset = column
                .iter()
                .zip(&shares)
                .map(|(gap, share)| gap * share)
                .sum();
            column
                .iter_mut()
                .zip(&roots)
                .for_each(|(gap, root)| *gap = (*gap - mean.offset) * root);
        }
        (pooled, gaps)
    }

    pub fn validate(&self, width: usize) -> Result<(), String> {
        if self.weight < 0.0 || (self.weight > 0.0) != (self.rows > 0) {
            return Err(format!("{} rows cannot weigh {}", self.rows, self.weight));
        }
        expect_length("means", self.columns.len(), width)
    }
}
