//! The checks that several experiments make.

use outsample::prelude::*;

use crate::frame::Check;

/// With more coefficients than rows, least squares must say so and not pick one of its many solutions.
pub fn ols_refuses(data: &Dataset) -> Check {
    let (ours, holds) = match Ols::default().fit(data) {
        Err(Error::Underdetermined { .. }) => ("refused".to_owned(), true),
        Err(other) => (other.to_string(), false),
        Ok(_) => ("fitted".to_owned(), false),
    };
    Check::claim("OLS has no unique fit", "refused", ours, holds)
}
