//! What a generator draws.

use crate::{Matrix, Random};

/// Independent rows of predictors and response, with the signal behind the response.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The predictors, a row for each observation.
    pub x: Matrix,
    /// The response.
    pub y: Vec<f64>,
    /// The response without its noise: the prediction of someone who knows the model and any hidden factors.
    pub oracle: Vec<f64>,
}

impl Sample {
    /// For two classes, the error rate that these predictions would have on fresh labels at the same rows.
    pub fn expected_error(&self, predictions: &[f64]) -> f64 {
        self.oracle
            .iter()
            .zip(predictions)
            .map(|(chance, class)| (class - chance).abs())
            .sum::<f64>()
            / self.y.len() as f64
    }

    /// For two classes, that of the Bayes rule.
    pub fn bayes_error(&self) -> f64 {
        self.expected_error(
            &self
                .oracle
                .iter()
                .map(|chance| chance.round())
                .collect::<Vec<_>>(),
        )
    }

    pub(crate) fn with_noise(
        x: Matrix,
        oracle: Vec<f64>,
        noise_sd: f64,
        random: &mut Random,
    ) -> Self {
        let y = oracle
            .iter()
            .map(|signal| signal + noise_sd * random.normal())
            .collect();
        Self { x, y, oracle }
    }
}
