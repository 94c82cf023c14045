//! Two equally likely normal classes with one covariance Σ, whose means are ∓δ/2. The log odds are xᵀΣ⁻¹δ.
//!
//! Cost: O(nk²) to draw n rows. Invariant: a sample's `oracle` is each row's true probability of class 1.

use crate::error::{check_finite, check_length};
use crate::vector::dot;
use crate::{Covariance, Error, Matrix, Random, Sample};

/// The model under which linear discriminant analysis is the Bayes rule.
///
/// ```
/// let classes = sim::NormalClasses::new(vec![1.0, 0.0], sim::Covariance::identity(2))?;
/// assert_eq!(classes.log_odds_slopes(), [1.0, 0.0]);
/// # Ok::<(), sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NormalClasses {
    shift: Vec<f64>,
    covariance: Covariance,
}

impl NormalClasses {
    /// Classes whose means differ by `shift`.
    ///
    /// # Errors
    /// If a value is not finite, or the sizes differ.
    pub fn new(shift: Vec<f64>, covariance: Covariance) -> Result<Self, Error> {
        check_finite("each shift", &shift)?;
        check_length(
            "predictors in the covariance",
            shift.len(),
            covariance.predictors(),
        )?;
        Ok(Self { shift, covariance })
    }

    /// Σ⁻¹δ.
    pub fn log_odds_slopes(&self) -> Vec<f64> {
        self.covariance.solve(&self.shift)
    }

    /// Draws independent rows, with y either 0 or 1.
    pub fn draw(&self, rows: usize, random: &mut Random) -> Sample {
        let noise = self.covariance.draw(rows, random);
        let slopes = self.log_odds_slopes();
        let y: Vec<f64> = (0..rows)
            .map(|_| f64::from(random.uniform() < 0.5))
            .collect();
        let x = Matrix::from_fn(rows, self.shift.len(), |i, j| {
            noise[(i, j)] + (y[i] - 0.5) * self.shift[j]
        });
        let oracle = (0..rows)
            .map(|i| 1.0 / (1.0 + (-dot(&x.row(i), &slopes)).exp()))
            .collect();
        Sample { x, y, oracle }
    }
}
