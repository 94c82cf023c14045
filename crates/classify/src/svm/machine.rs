//! One support vector machine, between two classes.
//!
//! f(x) = b + Σ αᵢyᵢK(xᵢ, x). Cost: O(k) a support vector. Invariant: f is positive for the later class.

use std::sync::Arc;

use core_linalg::{LinearPredictor, MatRef, Matrix, Sample, dot, expect_length};
use risk::{Dataset, Error};
use serde::{Deserialize, Serialize};

use super::calibrate::Sigmoid;
use super::{dual, primal};
use crate::kernel::Kernel;
use crate::kernel::{KernelExpansion, ScaledKernel};

/// With more columns than this, or than rows, a linear machine is cheaper in the dual.
const MAX_PRIMAL_COLUMNS: usize = 2000;

/// The machine for one pair of classes. Its decision value is positive for the later of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub(super) classes: [usize; 2],
    support: Vec<usize>,
    function: Function,
    margin: Option<f64>,
    pub(super) sigmoid: Option<Sigmoid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Function {
    Linear {
        predictor: LinearPredictor,
        coefficients: Vec<f64>,
    },
    Kernel(KernelExpansion),
}

impl Machine {
    /// Fits the rows of two classes, given all the rows once scaled.
    pub(super) fn fit(
        data: &Dataset<'_>,
        scaled: &Matrix,
        classes: [usize; 2],
        kernel: &ScaledKernel,
        cost: f64,
    ) -> Result<Self, Error> {
        let y = data.y()?;
        let columns: Vec<usize> = (0..scaled.ncols()).collect();
        let rows: Vec<usize> = (0..y.len())
            .filter(|&row| data.weight(row) > 0.0 && classes.contains(&(y[row] as usize)))
            .collect();
        let signs: Vec<f64> = rows
            .iter()
            .map(|&row| {
                if y[row] as usize == classes[1] {
                    1.0
                } else {
                    -1.0
                }
            })
            .collect();
        let costs: Vec<f64> = rows.iter().map(|&row| cost * data.weight(row)).collect();
        let mut x = Sample::new(scaled.as_ref(), None, None)
            .with_rows(&rows)
            .columns(&columns);
        let dual = |x: &Matrix| {
            dual::solve(kernel, x.as_ref(), &signs, &costs).map_err(|error| error.among(&rows))
        };
        let support_of = |beta: &[f64]| -> (Vec<usize>, Vec<f64>) {
            beta.iter()
                .copied()
                .enumerate()
                .filter(|(_, beta)| *beta != 0.0)
                .unzip()
        };

        let (support, function, squared_norm) = if kernel.kind == Kernel::Linear {
            // A shift changes no linear machine, and a large one would swamp its products.
            let centres: Vec<f64> = columns.iter().map(|&j| centre(x.column_mut(j))).collect();
            let (slopes, offset, beta) = if cost.is_finite()
                && x.ncols() < x.nrows().min(MAX_PRIMAL_COLUMNS)
            {
                primal::solve(&x, &signs, &costs)
                    .map(|(theta, beta)| (theta[..x.ncols()].to_vec(), theta[x.ncols()], beta))?
            } else {
                dual(&x).map(|found| {
                    (
                        columns
                            .iter()
                            .map(|&j| dot(x.column(j), &found.beta))
                            .collect(),
                        found.offset,
                        found.beta,
                    )
                })?
            };
            let predictor = LinearPredictor::new(
                x.ncols(),
                offset,
                columns.iter().map(|&j| (j, centres[j], slopes[j])),
            );
            let (support, coefficients) = support_of(&beta);
            (
                support,
                Function::Linear {
                    predictor,
                    coefficients,
                },
                dot(&slopes, &slopes),
            )
        } else {
            let dual::Solution {
                beta,
                offset,
                squared_norm,
            } = dual(&x)?;
            let (support, coefficients) = support_of(&beta);
            let centres = Arc::new(x.select(&support, &columns));
            (
                support,
                Function::Kernel(KernelExpansion {
                    kernel: kernel.clone(),
                    centres,
                    coefficients,
                    offset,
                }),
                squared_norm,
            )
        };
        let margin = Some(squared_norm.sqrt().recip()).filter(|margin| margin.is_finite());
        Ok(Self {
            classes,
            support: support.into_iter().map(|at| rows[at]).collect(),
            function,
            margin,
            sigmoid: None,
        })
    }

    /// The positions of its two classes in the schema.
    pub fn classes(&self) -> [usize; 2] {
        self.classes
    }

    /// The training rows that are support vectors, ascending.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// αᵢyᵢ for each support vector, with y = 1 for the later class.
    pub fn dual_coefficients(&self) -> &[f64] {
        match &self.function {
            Function::Linear { coefficients, .. }
            | Function::Kernel(KernelExpansion { coefficients, .. }) => coefficients,
        }
    }

    /// 1/‖a‖, in the units that it was fitted in; `None` if its decision value is constant.
    pub fn margin(&self) -> Option<f64> {
        self.margin
    }

    pub(super) fn linear(&self) -> Option<&LinearPredictor> {
        match &self.function {
            Function::Linear { predictor, .. } => Some(predictor),
            Function::Kernel(_) => None,
        }
    }

    pub(super) fn decide(&self, scaled: MatRef<'_, f64>) -> Vec<f64> {
        match &self.function {
            Function::Linear { predictor, .. } => predictor.predict(scaled),
            Function::Kernel(expansion) => expansion.evaluate(scaled),
        }
    }

    pub(super) fn validate(&self, width: usize) -> Result<(), String> {
        expect_length(
            "dual coefficients",
            self.dual_coefficients().len(),
            self.support.len(),
        )?;
        match &self.function {
            Function::Linear { predictor, .. } => {
                expect_length("columns", predictor.predictors(), width)
            }
            Function::Kernel(expansion) => expansion.validate(width),
        }
    }
}

/// Subtracts the mean, and returns it.
fn centre(column: &mut [f64]) -> f64 {
    let mean = column.iter().sum::<f64>() / column.len() as f64;
    column.iter_mut().for_each(|value| *value -= mean);
    mean
}
