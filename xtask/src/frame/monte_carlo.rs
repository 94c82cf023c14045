//! Means over the repeats of a simulation, and how far chance can move them.

use std::ops::Deref;

use outsample::risk::authoring::{normal_two_sided, t_critical};

/// How many Monte Carlo standard errors a mean may lie from its exact value.
///
/// A correct suite of 150 random checks should fail on fewer than 1 seed in 200, which leaves each check 1 in 30,000:
/// 4.15 standard errors of a normal mean. Five is 1 in 1.7 million. The factor of 58 between them is for skew, since
/// losses have a long right tail and a sample that misses it understates both its mean and its standard error.
pub const STANDARD_ERRORS: f64 = 5.0;

/// What the independent repeats of one simulation gave, in order.
pub struct Draws<T>(Vec<T>);

impl<T> Draws<T> {
    /// The mean of a quantity over the repeats. Take a difference inside `quantity`, so that shared noise cancels.
    pub fn mean(&self, quantity: impl Fn(&T) -> f64) -> Mean {
        let (values, repeats): (Vec<f64>, _) = (self.iter().map(quantity).collect(), self.len());
        let value = values.iter().sum::<f64>() / repeats as f64;
        let variance = values
            .iter()
            .map(|each| (each - value).powi(2))
            .sum::<f64>()
            / (repeats as f64 - 1.0);
        Mean {
            value,
            std_error: (variance / repeats as f64).sqrt(),
            repeats,
        }
    }
}

impl<T> FromIterator<T> for Draws<T> {
    fn from_iter<I: IntoIterator<Item = T>>(draws: I) -> Self {
        Self(draws.into_iter().collect())
    }
}

impl<T> Deref for Draws<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A Monte Carlo mean.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    pub std_error: f64,
    repeats: usize,
}

impl Mean {
    /// How far one more draw may lie from this mean, if it has `noise` of its own besides the repeats' spread.
    pub fn tolerance_for_one(&self, noise: f64) -> f64 {
        STANDARD_ERRORS * (self.std_error * (self.repeats as f64 + 1.0).sqrt()).hypot(noise)
    }

    /// [`STANDARD_ERRORS`], widened to the same tail of Student's t because the standard error is itself estimated.
    pub fn tolerance(&self) -> f64 {
        t_critical(
            1.0 - normal_two_sided(STANDARD_ERRORS),
            self.repeats as f64 - 1.0,
        ) * self.std_error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_has_the_textbook_standard_error() {
        let mean = Draws(vec![1.0, 2.0, 3.0, 6.0]).mean(|&value| value);
        assert_eq!(mean.value, 3.0);
        assert!((mean.std_error - (14.0f64 / 3.0 / 4.0).sqrt()).abs() < 1e-15);
    }

    #[test]
    fn the_tolerance_widens_when_repeats_are_few() {
        let tolerance = |repeats| {
            Mean {
                value: 0.0,
                std_error: 1.0,
                repeats,
            }
            .tolerance()
        };
        assert!((tolerance(100_000) - STANDARD_ERRORS).abs() < 1e-3);
        // With two degrees of freedom, P(|T| > t) is nearly 1/t².
        assert!((tolerance(3) * normal_two_sided(STANDARD_ERRORS).sqrt() - 1.0).abs() < 1e-3);
    }
}
