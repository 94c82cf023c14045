//! What can be wrong with a generator's parameters, and the checks that find it.

/// A parameter that describes no distribution, or a predictor that does not match its generator.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A list or matrix has the wrong size.
    #[error("expected {expected} {what}, found {found}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// How many there should be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// A value is outside its range.
    #[error("{name} must be {requirement}, not {value}")]
    InvalidParameter {
        /// The parameter.
        name: &'static str,
        /// The values that it may take.
        requirement: &'static str,
        /// The value given.
        value: f64,
    },
    /// A correlated pair does not name two of the predictors.
    #[error(
        "a correlated pair needs two different indices below {predictors}, not {first} and {second}"
    )]
    Pair {
        /// One index.
        first: usize,
        /// The other.
        second: usize,
        /// The number of predictors.
        predictors: usize,
    },
    /// A covariance matrix differs from its transpose.
    #[error(
        "the covariance differs between ({row}, {column}) and ({column}, {row}); fill both triangles alike"
    )]
    NotSymmetric {
        /// The row of the entry below the diagonal.
        row: usize,
        /// Its column.
        column: usize,
    },
    /// A covariance matrix is singular or indefinite.
    #[error(
        "the covariance is not positive definite at predictor {predictor}; weaken its correlations"
    )]
    NotPositiveDefinite {
        /// The first predictor that has no variance left, given those before it.
        predictor: usize,
    },
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::Shape {
            what,
            expected,
            found,
        })
    }
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    requirement: &'static str,
    value: f64,
) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::InvalidParameter {
            name,
            requirement,
            value,
        })
    }
}

pub(crate) fn check_finite(name: &'static str, values: &[f64]) -> Result<(), Error> {
    values
        .iter()
        .try_for_each(|&value| require(value.is_finite(), name, "finite", value))
}

pub(crate) fn check_sd(name: &'static str, sd: f64) -> Result<(), Error> {
    require(
        sd.is_finite() && sd >= 0.0,
        name,
        "finite and not negative",
        sd,
    )
}
