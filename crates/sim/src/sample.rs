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
    pub(crate) fn with_noise(x: Matrix, oracle: Vec<f64>, noise_sd: f64, random: &mut Random) -> Self {
        let y = oracle.iter().map(|signal| signal + noise_sd * random.normal()).collect();
        Self { x, y, oracle }
    }
}
