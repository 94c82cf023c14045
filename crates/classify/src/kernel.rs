//! Kernels, and the two things done with them: a block of the kernel matrix, and weighted sums along its rows.
//!
//! Cost: O(k) an entry. Invariant: a row's sum has the same bits in any batch.

use std::fmt;
use std::sync::Arc;

use core_linalg::{MatRef, Matrix, exp, vectorized};
use rayon::prelude::*;
use risk::{Error, format_number};
use serde::{Deserialize, Serialize};

use crate::checks::positive;
use crate::points::{Column, LANES, Lanes, Points, Queries, point, products, squared_distances};

/// Rows that meet a block of points while it is in the fastest cache.
const BATCH: usize = 32;

/// A similarity between two rows. Where it has a γ, the learner holds that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kernel {
    /// exp(−γ‖x − x′‖²).
    #[default]
    Rbf,
    /// ⟨x, x′⟩.
    Linear,
    /// (γ⟨x, x′⟩ + offset)^degree.
    Polynomial {
        /// The power.
        degree: u8,
        /// The constant.
        offset: f64,
    },
    /// tanh(γ⟨x, x′⟩ + offset), which is not positive semidefinite.
    Sigmoid {
        /// The constant.
        offset: f64,
    },
    /// Made by [`Kernel::custom`]. A function cannot be saved, so saving its model is an error.
    #[serde(skip)]
    Custom(CustomKernel),
}

type Similarity = dyn Fn(&[f64], &[f64]) -> f64 + Send + Sync;

/// A function of two rows.
#[derive(Clone)]
pub struct CustomKernel(Arc<Similarity>);

impl fmt::Debug for CustomKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomKernel")
    }
}

impl PartialEq for CustomKernel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Kernel {
    /// Your own symmetric function of two rows, which it gets after any standardising.
    pub fn custom(similarity: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::Custom(CustomKernel(Arc::new(similarity)))
    }

    /// The similarity of every two rows of `x`.
    ///
    /// # Errors
    /// [`Error::InvalidParameter`]; [`Error::Overflow`] if an entry is not finite.
    pub fn gram(&self, gamma: f64, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        ScaledKernel::new(self, Some(gamma), 1.0)?.matrix(
            &Points::all(x),
            x,
            &(0..x.nrows()).collect::<Vec<_>>(),
        )
    }
}

/// A kernel with its γ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScaledKernel {
    pub kind: Kernel,
    gamma: f64,
}

impl ScaledKernel {
    /// By default γ is one over the columns' total variance, which is 1/k once they are standardised.
    pub fn new(kernel: &Kernel, gamma: Option<f64>, total_variance: f64) -> Result<Self, Error> {
        match *kernel {
            Kernel::Polynomial { degree: 0, .. } => {
                return Err(Error::parameter("the kernel's degree", 0, "at least 1"));
            }
            Kernel::Polynomial { offset, .. } | Kernel::Sigmoid { offset }
                if !offset.is_finite() =>
            {
                return Err(Error::parameter("the kernel's offset", offset, "finite"));
            }
            _ => {}
        }
        let usual = if total_variance > 0.0 {
            total_variance.recip()
        } else {
            1.0
        };
        Ok(Self {
            kind: kernel.clone(),
            gamma: positive("gamma", gamma.unwrap_or(usual))?,
        })
    }

    pub fn describe(&self) -> String {
        let gamma = format_number(self.gamma);
        match self.kind {
            Kernel::Rbf => format!("RBF kernel, gamma = {gamma}"),
            Kernel::Linear => "linear kernel".to_owned(),
            Kernel::Polynomial { degree, .. } => {
                format!("polynomial kernel of degree {degree}, gamma = {gamma}")
            }
            Kernel::Sigmoid { .. } => format!("sigmoid kernel, gamma = {gamma}"),
            Kernel::Custom(_) => "custom kernel".to_owned(),
        }
    }

    #[inline(always)]
    fn against(&self, block: &[Column], row: &[f64]) -> Lanes {
        let mut values = if matches!(self.kind, Kernel::Rbf) {
            squared_distances(block, row)
        } else {
            products(block, row)
        };
        match &self.kind {
            Kernel::Linear => {}
            Kernel::Rbf => {
                for value in &mut values {
                    *value = exp(-self.gamma * *value);
                }
            }
            Kernel::Polynomial { degree, offset } => {
                let bases = values.map(|value| self.gamma * value + offset);
                values = bases;
                for _ in 1..*degree {
                    values
                        .iter_mut()
                        .zip(&bases)
                        .for_each(|(value, base)| *value *= base);
                }
            }
            Kernel::Sigmoid { offset } => {
                for value in &mut values {
                    *value = 1.0 - 2.0 / (exp(2.0 * (self.gamma * *value + offset)) + 1.0);
                }
            }
            Kernel::Custom(CustomKernel(similarity)) => {
                values = std::array::from_fn(|lane| similarity(&point(block, lane), row))
            }
        }
        values
    }

    /// The kernel with a row for each point, and a column for each of these rows of `x`.
    pub fn matrix(
        &self,
        points: &Points,
        x: MatRef<'_, f64>,
        rows: &[usize],
    ) -> Result<Matrix, Error> {
        let matrix = Matrix::fill_columns(points.count(), rows.len(), |at, column| {
            let query = Queries::new(x, [rows[at]].into_iter());
            vectorized(
                #[inline(always)]
                || {
                    for (block, out) in column.chunks_mut(LANES).enumerate() {
                        out.copy_from_slice(
                            &self.against(points.block(block), query.row(0))[..out.len()],
                        );
                    }
                },
            );
        });
        match core_linalg::first_non_finite(matrix.values()) {
            Some(cell) => Err(Error::Overflow {
                what: "the kernel".to_owned(),
                row: rows[cell / points.count()],
            }),
            None => Ok(matrix),
        }
    }

    /// Σⱼ coefficientⱼ·K(pointⱼ, row), for each of these rows of `x`.
    pub fn sums(
        &self,
        points: &Points,
        coefficients: &[f64],
        x: MatRef<'_, f64>,
        rows: &[usize],
    ) -> Vec<f64> {
        let padded =
            |block: &[f64]| std::array::from_fn(|lane| block.get(lane).copied().unwrap_or(0.0));
        let coefficients: Vec<Lanes> = coefficients.chunks(LANES).map(padded).collect();
        let mut sums = vec![0.0; rows.len()];
        sums.par_chunks_mut(BATCH)
            .zip(rows.par_chunks(BATCH))
            .with_min_len(1 + 64 / (points.blocks() + 1))
            .for_each(|(sums, rows)| {
                core_linalg::checkpoint();
                let queries = Queries::new(x, rows.iter().copied());
                let mut partial = [[0.0; 8]; BATCH];
                vectorized(
                    #[inline(always)]
                    || {
                        for (block, coefficients) in coefficients.iter().enumerate() {
                            for (at, partial) in partial.iter_mut().enumerate().take(rows.len()) {
                                let values = self.against(points.block(block), queries.row(at));
                                for (values, coefficients) in values
                                    .as_chunks::<8>()
                                    .0
                                    .iter()
                                    .zip(coefficients.as_chunks::<8>().0)
                                {
                                    for lane in 0..8 {
                                        partial[lane] =
                                            values[lane].mul_add(coefficients[lane], partial[lane]);
                                    }
                                }
                            }
                        }
                    },
                );
                sums.iter_mut()
                    .zip(partial)
                    .for_each(|(sum, partial)| *sum = partial.iter().sum());
            });
        sums
    }
}

/// The function x ↦ offset + Σⱼ coefficientⱼ·K(centreⱼ, x).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KernelExpansion {
    pub kernel: ScaledKernel,
    /// A row for each coefficient.
    pub centres: Arc<Matrix>,
    pub coefficients: Vec<f64>,
    pub offset: f64,
}

impl KernelExpansion {
    pub fn evaluate(&self, x: MatRef<'_, f64>) -> Vec<f64> {
        let points = Points::all(Matrix::as_ref(&self.centres));
        let rows: Vec<usize> = (0..x.nrows()).collect();
        self.kernel
            .sums(&points, &self.coefficients, x, &rows)
            .into_iter()
            .map(|sum| sum + self.offset)
            .collect()
    }

    pub fn validate(&self, width: usize) -> Result<(), String> {
        core_linalg::expect_length(
            "columns in the kernel's centres",
            self.centres.ncols(),
            width,
        )?;
        core_linalg::expect_length(
            "kernel coefficients",
            self.coefficients.len(),
            self.centres.nrows(),
        )
    }
}
