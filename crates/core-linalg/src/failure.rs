//! The ways a kernel can fail. Kernels know positions; the `risk` crate turns them into names and remedies.

/// The longest side of a square matrix that a kernel will allocate (3.2 GB).
pub const MAX_SQUARE_SIDE: usize = 20_000;

/// Why a kernel could not give an answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// A column's squares overflow or underflow.
    #[error("column {column} is too large or too small to square")]
    Magnitude {
        /// The position in `[X y]`.
        column: usize,
    },
    /// A symmetric matrix is not positive definite, to rounding error.
    #[error("the matrix is singular at pivot {pivot}")]
    Singular {
        /// The first row that depends on those before it.
        pivot: usize,
    },
    /// An iteration stopped short of its certificate.
    #[error("{solver} did not converge")]
    NotConverged {
        /// The method's name.
        solver: &'static str,
    },
    /// A [`Source`](crate::Source) failed.
    #[error("the rows could not be read: {cause}")]
    Unreadable {
        /// The source's own account.
        cause: String,
    },
    /// The method needs a square matrix past [`MAX_SQUARE_SIDE`].
    #[error("a {side} × {side} matrix is past the limit of {MAX_SQUARE_SIDE} a side")]
    TooLarge {
        /// The side that was asked for.
        side: usize,
    },
}

/// Refuses a square matrix past [`MAX_SQUARE_SIDE`] before it is allocated.
///
/// # Errors
/// [`Failure::TooLarge`].
pub fn check_side(side: usize) -> Result<(), Failure> {
    if side > MAX_SQUARE_SIDE { Err(Failure::TooLarge { side }) } else { Ok(()) }
}
