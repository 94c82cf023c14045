//! The network's penalised loss and its gradient, by back-propagation.
//!
//! The loss is the summed log loss or squared error, plus decay × the sum of all squared weights.
//! Cost: O(nkp) for p hidden units. Invariant: blocks of rows are added in order.

use core_linalg::{MatRef, Matrix, Sample, add_scaled, dot, product, softmax};

use crate::classes::{outputs_for, squash};

/// Rows whose hidden units stay in cache between the forward and the backward pass.
const BLOCK: usize = 512;

pub(super) struct Loss<'a> {
    /// The predictors, then a column of ones.
    pub x: &'a Matrix,
    /// A number, or each row's place among the classes.
    pub targets: &'a [f64],
    pub weights: &'a [f64],
    /// 0 for a number.
    pub classes: usize,
    pub hidden: usize,
    pub decay: f64,
}

impl Loss<'_> {
    pub fn parameters(&self) -> usize {
        self.x.ncols() * self.hidden + (self.hidden + 1) * outputs_for(self.classes)
    }

    /// The weights into the hidden units and into the outputs: a column for each, with its bias last.
    pub fn layers<'w>(&self, weights: &'w [f64]) -> [MatRef<'w, f64>; 2] {
        let (inner, outer) = weights.split_at(self.x.ncols() * self.hidden);
        [
            MatRef::from_column_major_slice(inner, self.x.ncols(), self.hidden),
            MatRef::from_column_major_slice(outer, self.hidden + 1, outputs_for(self.classes)),
        ]
    }

    pub fn evaluate(&self, weights: &[f64]) -> (f64, Vec<f64>) {
        let [inner, outer] = self.layers(weights);
        let parts = Sample::new(self.x.as_ref(), None, None).map_chunks(BLOCK, |_, rows| {
            let x = self.x.as_ref().subrows(rows.start, rows.len());
            let mut units = product(x, inner);
            squash(units.values_mut());
            units.push_column(&vec![1.0; rows.len()]);
            let mut errors = product(units.as_ref(), outer);
            let loss = self.differentiate(&mut errors, rows.start);
            let mut hidden_deltas =
                product(errors.as_ref(), outer.subrows(0, self.hidden).transpose());
            hidden_deltas
                .values_mut()
                .iter_mut()
                .zip(units.values())
                .for_each(|(hidden_deltas, unit)| *hidden_deltas *= unit * (1.0 - unit));
            (
                loss,
                [
                    product(x.transpose(), hidden_deltas.as_ref()).values(),
                    product(units.as_ref().transpose(), errors.as_ref()).values(),
                ]
                .concat(),
            )
        });
        let mut total = self.decay * dot(weights, weights);
        let mut gradient: Vec<f64> = weights
            .iter()
            .map(|weight| 2.0 * self.decay * weight)
            .collect();
        for (loss, part) in parts {
            total += loss;
            add_scaled(&mut gradient, 1.0, &part);
        }
        (total, gradient)
    }

    /// Replaces the outputs of the rows from `first` on by the loss's slopes in them, and returns that loss.
    fn differentiate(&self, outputs: &mut Matrix, first: usize) -> f64 {
        let mut loss = 0.0;
        let mut probabilities = vec![0.0; self.classes];
        let count = outputs.ncols();
        for row in 0..outputs.nrows() {
            let target = self.targets[first + row];
            let weight = self.weights[first + row];
            let output = outputs[(row, 0)];
            if self.classes == 0 {
                loss += weight * (output - target).powi(2);
                outputs[(row, 0)] = 2.0 * weight * (output - target);
            } else if self.classes == 2 {
                let odds = (-output.abs()).exp();
                loss += weight * ((1.0 + odds).ln() + output.max(0.0) - target * output);
                outputs[(row, 0)] =
                    weight * ([odds, 1.0][usize::from(output > 0.0)] / (1.0 + odds) - target);
            } else {
                (0..count).for_each(|class| probabilities[class] = outputs[(row, class)]);
                loss += weight * (softmax(&mut probabilities) - outputs[(row, target as usize)]);
                (0..count).for_each(|class| {
                    outputs[(row, class)] =
                        weight * (probabilities[class] - f64::from(class == target as usize))
                });
            }
        }
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let x = Matrix::from_fn(600, 3, |i, j| ((i * (j + 2)) as f64).sin());
        let weights: Vec<f64> = (0..600).map(|row| f64::from(row % 4) / 100.0).collect();
        for classes in [0, 2, 3] {
            let targets: Vec<f64> = (0..600).map(|row| (row % classes.max(2)) as f64).collect();
            let loss = Loss {
                x: &x,
                targets: &targets,
                weights: &weights,
                classes,
                hidden: 2,
                decay: 0.3,
            };
            let point: Vec<f64> = (0..loss.parameters()).map(|at| (at as f64).cos()).collect();
            for (at, slope) in loss.evaluate(&point).1.into_iter().enumerate() {
                let nudged = |by: f64| {
                    loss.evaluate(
                        &point
                            .iter()
                            .enumerate()
                            .map(|(index, w)| w + by * f64::from(index == at))
                            .collect::<Vec<_>>(),
                    )
                    .0
                };
                assert!(
                    ((nudged(1e-5) - nudged(-1e-5)) / 2e-5 - slope).abs() < 1e-7,
                    "weight {at} with {classes} classes"
                );
            }
        }
    }
}
